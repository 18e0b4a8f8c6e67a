//! Making the value from the parts that a builder holds, and from defaults for the others.

use super::{Base, Builder, Content, Given, deeper, wraps};
use crate::descriptor::attr::find_attr;
use crate::descriptor::record::Record;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::value::build::assemble::{Partial, closed};
use crate::value::build::slot::{Filled, Slot};
use crate::{Error, Field, Kind, Segment, Type, ValueMut};

#[derive(Clone, Copy)]
pub(super) struct Mode {
    is_strict: bool,
    /// Counted anew, since a builder may have been swapped in from elsewhere.
    depth: usize,
}

impl Mode {
    pub(super) fn new(is_strict: bool) -> Self {
        Self { is_strict, depth: 0 }
    }

    fn deeper(self) -> Result<Self, Error> {
        Ok(Self { depth: deeper(self.depth)?, ..self })
    }
}

impl Builder {
    pub(super) fn fill(self, slot: Slot<'_>, mode: Mode) -> Result<Filled<'_>, Error> {
        let ty = slot.ty();
        // A part's builder can be swapped for one of another type.
        if self.ty() != ty {
            return Err(ty.mismatch(self.ty()));
        }
        let filled = match self.content {
            Content::Unset if mode.is_strict => empty(slot, mode),
            Content::Unset => unset(slot),
            Content::Whole(value) => slot.write(value),
            Content::Inner(Some(whole), inner) if inner.amends() => {
                let mut value = slot.write(whole)?;
                inner.overwrite_inside(value.value_mut(), mode).map(|()| value)
            }
            Content::Inner(_, inner) => slot.around(|slot| inner.fill(slot, mode.deeper()?)),
            Content::Fields(Base::Variant(variant), fields) => {
                fill_fields(slot.variant(variant.index())?, ty, &variant.def.record, fields, mode)
            }
            Content::Fields(Base::Whole(whole), fields) => {
                let mut value = slot.write(whole)?;
                overwrite_fields(value.value_mut(), fields, LeftOut::Kept, mode).map(|()| value)
            }
            Content::Fields(Base::Default, fields) => fill_struct(slot, fields, mode),
            Content::Elements(elements) => {
                let mut elements = elements.into_iter();
                return slot.elements(elements.len(), |slot| {
                    elements.next().expect("they were counted").fill(slot, mode.deeper()?)
                });
            }
            Content::Entries(entries) => {
                let (mut map, mode) = (slot.default()?, mode.deeper()?);
                for (key, step, value) in entries {
                    (map.value_mut().0)
                        .insert_entry_with(|slot| slot.write(key), |slot| value.fill(slot, mode))
                        .map_err(|error| error.within(step))?;
                }
                Ok(map)
            }
        };
        validated(filled?)
    }

    /// Puts this builder's parts over a part of an enclosing value.
    fn overwrite(
        self,
        mut target: ValueMut<'_>,
        left_out: LeftOut,
        mode: Mode,
    ) -> Result<(), Error> {
        match self.content {
            Content::Unset => Ok(()),
            Content::Fields(Base::Default, fields) => {
                overwrite_fields(target.reborrow(), fields, left_out, mode)?;
                target.value().check_own_rules()
            }
            Content::Inner(None, inner) if left_out == LeftOut::Kept && inner.amends() => {
                inner.overwrite_inside(target, mode)
            }
            _ => target.0.assign(|slot| self.fill(slot, mode)),
        }
    }

    /// Whether it has only some fields of a struct, which may lie behind options and the like.
    fn amends(&self) -> bool {
        match &self.content {
            Content::Fields(Base::Default, _) => true,
            Content::Inner(None, inner) => inner.amends(),
            _ => false,
        }
    }

    /// Puts this builder's parts over what an option, pointer or cell holds.
    fn overwrite_inside(self, mut wrapper: ValueMut<'_>, mode: Mode) -> Result<(), Error> {
        let mode = mode.deeper()?;
        let inner = match wrapper.kind() {
            Kind::Option if wrapper.value().option()?.is_none() => {
                return wrapper.0.assign(|slot| slot.around(|slot| self.fill(slot, mode)));
            }
            Kind::Option => wrapper.some_or_default(),
            Kind::Cell => wrapper.cell(),
            _ => wrapper.deref(),
        };
        self.overwrite(inner?, LeftOut::Kept, mode)
    }

    /// Whether its field counts as given.
    fn is_given(&self, mode: Mode) -> bool {
        !matches!(self.content, Content::Unset) || mode.is_strict && can_be_empty(self.ty())
    }
}

/// [`Filled::validated`], which is quicker for a value that has no fields.
#[inline]
pub(super) fn validated(filled: Filled<'_>) -> Result<Filled<'_>, Error> {
    match filled.value().ty().shape() {
        Shape::Struct(_) | Shape::Enum(_) => filled.validated(),
        _ => filled.value().check_type().map(|()| filled),
    }
}

/// What `ty` is behind its pointers and cells.
fn pointee(ty: Type) -> Type {
    let held = |ty: &Type| ty.held().filter(|_| wraps(*ty) && ty.kind() != Kind::Option);
    core::iter::successors(Some(ty), held).last().unwrap_or(ty)
}

/// Makes a value of which nothing was given, so that each field of a struct is left out.
pub(super) fn unset(slot: Slot<'_>) -> Result<Filled<'_>, Error> {
    let inner = pointee(slot.ty());
    if inner.kind() != Kind::Struct || inner.0.natives.default.is_none() {
        slot.default()
    } else if wraps(slot.ty()) {
        slot.around(unset)
    } else {
        fill_struct(slot, Given::new(), Mode::new(false))
    }
}

/// Whether a value of type `ty` is made of parts, so that giving none of them says something.
fn can_be_empty(ty: Type) -> bool {
    use Kind::{Array, List, Map, Option, Set, Slice, Struct, Tuple};
    matches!(pointee(ty).kind(), Array | List | Map | Option | Set | Slice | Struct | Tuple)
}

/// The strict form of [`unset`]: the value that has no parts.
fn empty(slot: Slot<'_>, mode: Mode) -> Result<Filled<'_>, Error> {
    let ty = slot.ty();
    match ty.kind() {
        _ if !can_be_empty(ty) => Err(error!(MissingField, "no `{ty}` was given; `set` one")),
        Kind::Struct | Kind::Tuple => fill_struct(slot, Given::new(), mode),
        Kind::Array => slot.sequence()?.finish(),
        Kind::Pointer | Kind::Cell if ty.held().is_some_and(Type::is_sized) => {
            slot.around(|slot| empty(slot, mode)?.validated())
        }
        Kind::Pointer | Kind::List | Kind::Set => slot.sequence()?.finish(),
        _ => slot.default(),
    }
}

fn fill_struct(slot: Slot<'_>, fields: Given, mode: Mode) -> Result<Filled<'_>, Error> {
    let ty = slot.ty();
    match ty.record() {
        Some(record) if mode.is_strict || ty.0.natives.default.is_none() => {
            match mode.is_strict || record.is_open() || ty.0.is_run_time() {
                true => fill_fields(slot.record()?, ty, record, fields, mode),
                false => Err(closed(ty, record)),
            }
        }
        _ => {
            let mut value = slot.default()?;
            overwrite_fields(value.value_mut(), fields, LeftOut::Defaulted, mode).map(|()| value)
        }
    }
}

fn take(given: &mut Given, index: usize) -> Option<Builder> {
    given.get_mut(index)?.take()
}

fn fill_fields<'s>(
    mut partial: Partial<'s>,
    ty: Type,
    record: &Record,
    mut given: Given,
    mode: Mode,
) -> Result<Filled<'s>, Error> {
    let has_default =
        mode.is_strict && ty.record().is_some() && find_attr!(ty.declared(), Default(_)).is_some();
    for (index, def) in record.all.iter().enumerate() {
        let within = |error: Error| error.within(Segment::field(def.name));
        let is_skipped = index >= record.fields().len();
        let has_own_default = || find_attr!(def.attrs, Default(_)).is_some();
        match take(&mut given, index).filter(|field| field.is_given(mode)) {
            Some(field) => {
                partial.fill(index, |slot| field.fill(slot, mode.deeper()?)).map_err(within)?
            }
            None if has_default && !(has_own_default() && (is_skipped || def.is_exported())) => {}
            // A private field is refused there, unless it is never read.
            None if !mode.is_strict || is_skipped || !def.is_exported() => {
                partial.fill_with_default(index)?
            }
            None if has_own_default() || may_be_absent(Field::direct(index, def)) => {
                partial.fill_with_default(index)?
            }
            None => return Err(within(missing(ty, record, def.name))),
        }
    }
    if has_default && !partial.is_whole() {
        partial.adopt_default(None)?;
    }
    partial.finish()
}

fn may_be_absent(field: Field) -> bool {
    let is_optional = matches!(pointee(field.ty()).kind(), Kind::Option | Kind::Weak);
    let omits = |option| matches!(option, "omitempty" | "omitzero");
    is_optional
        || find_attr!(field.declared(), SkipReading)
        || field.tag("json").is_some_and(|tag| tag == "-" || tag.split(',').skip(1).any(omits))
}

#[cold]
fn missing(ty: Type, record: &Record, name: &str) -> Error {
    error!(MissingField, "`{}` needs the field `{name}`; give it a value", ty.label(record))
}

/// Whether the `default` attribute of a field that is left out replaces the value that it has.
#[derive(Clone, Copy, PartialEq)]
enum LeftOut {
    Kept,
    Defaulted,
}

fn overwrite_fields(
    target: ValueMut<'_>,
    mut given: Given,
    left_out: LeftOut,
    mode: Mode,
) -> Result<(), Error> {
    for (field, mut value) in target.fields()?.filter(|(field, _)| field.is_exported()) {
        let builder = take(&mut given, field.index());
        let is_whole =
            builder.as_ref().is_some_and(|builder| matches!(builder.content, Content::Whole(_)));
        if left_out == LeftOut::Defaulted
            && !is_whole
            && find_attr!(field.declared(), Default(_)).is_some()
        {
            value.0.assign(|slot| slot.field_default(field))?;
        }
        let written =
            builder.map_or(Ok(()), |builder| builder.overwrite(value, left_out, mode.deeper()?));
        written.map_err(|error| error.within(Segment::field(field.name())))?;
    }
    Ok(())
}
