//! A struct or variant that outside data is building, and the calls into its members' hooks.

#![allow(unsafe_code)]

use core::ptr;

use super::body::{Absence, Arrangement, Body, Member, Role};
use super::marks::Marks;
use super::{Form, Model, Side, go};
use crate::descriptor::attr::find_attr;
use crate::descriptor::drop_each;
use crate::descriptor::record::FieldDef;
use crate::value::build::slot::{Fill, Filled, PayloadBuffer, Slot};
use crate::value::flags::Tag;
use crate::{Error, Kind, Segment, Value};

/// The fields of a body that are written so far.
///
/// Invariant: `base` is exclusive memory for the body's struct or payload, which may be built
/// from outside, and the fields in `filled` are owned at their offsets.
pub(crate) struct Written {
    pub(crate) body: &'static Body,
    pub(crate) base: *mut u8,
    pub(crate) filled: Marks,
}

impl Written {
    fn fields(&self) -> impl Iterator<Item = (*mut u8, &'static FieldDef)> {
        let all = self.body.record.all.iter().enumerate();
        all.filter(|(index, _)| self.filled.contains(*index))
            .map(|(_, def)| (self.base.wrapping_add(def.offset), def))
    }

    /// Whether it is known, without a search, that every field is written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_whole(&self) -> bool {
        self.filled.is_prefix(self.body.record.all.len())
    }

    /// As [`complete`](Self::complete), and quick where nothing is absent.
    ///
    /// # Safety
    ///
    /// `owner` must be the tag of what is being built.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn finish(&mut self, owner: Tag) -> Result<(), Error> {
        if !self.is_whole() {
            // SAFETY: the caller's obligation.
            return unsafe { self.complete(owner) };
        }
        self.filled.clear_prefix();
        Ok(())
    }

    /// Lets go of the fields.
    #[inline]
    fn release(&mut self) {
        self.filled = Marks::default();
    }

    fn drop_fields(&mut self) {
        let filled = core::mem::take(&mut self.filled);
        let all =
            self.body.record.all.iter().enumerate().filter(|(index, _)| filled.contains(*index));
        // SAFETY: by the invariant; `self` no longer counts them as filled.
        unsafe {
            drop_each(&mut all.map(|(_, def)| (self.base.wrapping_add(def.offset), def.descriptor)))
        }
    }

    /// The members that have no value and can get none.
    pub(crate) fn missing(&self) -> impl Iterator<Item = &'static Member> {
        let body = self.body;
        let absent =
            body.members.iter().filter(|member| !self.filled.contains(member.field.index()));
        absent.filter(move |member| body.absence(member) == Absence::Required)
    }

    /// # Safety
    ///
    /// The field at `index` must be vacant, `owner` must be the tag of what is being built, and
    /// the field must be exported unless `fill` writes the default that its author chose.
    #[inline]
    unsafe fn write<E>(&mut self, owner: Tag, index: usize, fill: impl Fill<E>) -> Result<(), E> {
        let def = &self.body.record.all[index];
        // SAFETY: the caller's obligation; the field's lifetimes are among its owner's.
        unsafe {
            Slot::run(self.base.wrapping_add(def.offset), owner.field(def).for_slot(), fill)
        }?;
        self.filled.insert(index);
        Ok(())
    }

    /// Gives every vacant field what its absence means. Then `base` holds the whole struct or
    /// payload, which the caller owns.
    ///
    /// # Safety
    ///
    /// `owner` must be the tag of what is being built.
    pub(crate) unsafe fn complete(&mut self, owner: Tag) -> Result<(), Error> {
        let body = self.body;
        let mut needs_struct_default = false;
        for (index, def) in body.record.all.iter().enumerate() {
            if self.filled.contains(index) {
                continue;
            }
            let (member, hook) = (body.members.get(index), find_attr!(def.attrs, Default(_)));
            if hook.is_none() && body.default.is_some() {
                needs_struct_default = true;
                continue;
            }
            // SAFETY: it is vacant, and gets the default that its author chose.
            let written = unsafe { self.write(owner, index, |slot| stand_in(body, index, slot)) };
            written.map_err(|error| match error.kind() {
                crate::ErrorKind::MissingField => error,
                _ => error.within(Segment::field(member.map_or(def.name, |member| member.key))),
            })?;
        }
        if needs_struct_default {
            self.adopt_default(owner)?;
        }
        self.release();
        Ok(())
    }

    /// Swaps the written fields into the struct's default, and moves that to `base`.
    fn adopt_default(&mut self, owner: Tag) -> Result<(), Error> {
        let Some(hook) = self.body.default else { return Ok(()) };
        // SAFETY: it is this struct's own hook.
        Slot::temporary(
            owner,
            |slot| unsafe { slot.by_hook(hook) },
            |mut whole| {
                let target = whole.value_mut().0.address().data;
                for (given, def) in self.fields() {
                    // SAFETY: both are exclusive values of this field.
                    unsafe {
                        ptr::swap_nonoverlapping(
                            given,
                            target.add(def.offset),
                            def.descriptor.layout.size(),
                        )
                    }
                }
                self.drop_fields();
                // SAFETY: `base` is vacant now, and takes the struct.
                unsafe { ptr::copy_nonoverlapping(whole.leak(), self.base, owner.ty().size()) };
                Ok(())
            },
        )
    }
}

impl Drop for Written {
    #[inline]
    fn drop(&mut self) {
        if !self.filled.is_empty() {
            self.drop_fields();
        }
    }
}

/// Writes what the absence of the field at `index` of `body` means. `slot` must be that field's.
fn stand_in<'s>(body: &Body, index: usize, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let (def, member) = (&body.record.all[index], body.members.get(index));
    let filled = match (
        find_attr!(def.attrs, Default(_)),
        member.map(|member| (member, body.absence(member))),
    ) {
        // SAFETY: it is this field's own hook.
        (Some(hook), _) => unsafe { slot.by_hook(hook) },
        (_, Some((member, Absence::Required))) => Err(body.missing_key(member, [])),
        (_, Some((member, Absence::Null))) => member.null(slot),
        _ => slot.default(),
    }?;
    match member {
        Some(member) => member.checked(filled),
        None => Ok(filled),
    }
}

/// Writes `None` inside whatever wraps the option.
fn null<'s>(model: &'static Model, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let filled = match (&model.form, model.wrapped()) {
        (_, Some(inner)) => wrap(model, slot, |slot| null(inner, slot)),
        (Form::Struct(body), None) => Draft::of_nothing(slot, body),
        _ => slot.default(),
    }?;
    model.checked(filled)
}

/// Writes the pointer, cell, newtype or proxied type that `model` is, around what `fill` makes.
#[inline]
pub(crate) fn wrap<'s, E: From<Error>>(
    model: &'static Model,
    slot: Slot<'s>,
    fill: impl Fill<E>,
) -> Result<Filled<'s>, E> {
    match &model.form {
        Form::Proxy(_) => slot.by_proxy(fill),
        Form::Struct(body) => Draft::of_content(slot, body, fill),
        _ => slot.around(fill),
    }
}

/// Writes the pointers and options of `slot` around the embedded `body` that `fill` makes. Unless
/// it `is_there`, an option is `None`.
pub(crate) fn embed<'s, E: From<Error>>(
    body: &Body,
    is_there: bool,
    slot: Slot<'s>,
    fill: impl Fill<E>,
) -> Result<Filled<'s>, E> {
    if slot.ty() == body.ty {
        Ok(Model::of(body.ty, Side::Read).checked(fill(slot)?)?)
    } else if !is_there && slot.ty().kind() == Kind::Option {
        Ok(slot.default()?)
    } else {
        slot.around(|slot| embed(body, is_there, slot, fill))
    }
}

/// A struct, tuple or variant that is being read.
pub(crate) struct Draft<'s> {
    pub(crate) written: Written,
    _buffer: PayloadBuffer,
    slot: Slot<'s>,
}

impl<'s> Draft<'s> {
    /// Starts on `body`, which must be from the reading model of the slot's type.
    #[inline]
    pub(crate) fn new(slot: Slot<'s>, body: &'static Body) -> Result<Self, Error> {
        if let Some(refusal) = &body.refusal {
            return Err(refusal.clone());
        }
        if slot.ty() != body.ty {
            return Err(slot.ty().mismatch(body.ty));
        }
        let payload_buffer = slot
            .payload_buffer(body.variant.map_or(body.ty.layout(), |variant| variant.def.payload))?;
        let written = Written { body, base: payload_buffer.data, filled: Marks::default() };
        Ok(Self { written, _buffer: payload_buffer, slot })
    }

    /// Builds a newtype or transparent `body` around what `fill` makes, and runs the validators
    /// of that member.
    #[inline]
    pub(crate) fn of_content<E: From<Error>>(
        slot: Slot<'s>,
        body: &'static Body,
        fill: impl Fill<E>,
    ) -> Result<Filled<'s>, E> {
        let index = if let Arrangement::Transparent(index) = body.arrangement { index } else { 0 };
        let mut draft = Self::new(slot, body);
        let filled = match &mut draft {
            Ok(draft) => draft.fill(index, |slot| {
                fill(slot).and_then(|filled| Ok(body.members[index].checked(filled)?))
            }),
            Err(_) => Ok(()),
        };
        filled.and_then(move |()| Ok(draft?.finish()?))
    }

    /// Builds a newtype or transparent `body` whose member is optional, around `None`.
    pub(crate) fn of_nothing(slot: Slot<'s>, body: &'static Body) -> Result<Filled<'s>, Error> {
        let only = body.content().ok_or_else(|| body.ty.is_not("a newtype"))?;
        Self::of_content(slot, body, |slot| only.null(slot))
    }

    #[inline]
    pub(crate) fn is_filled(&self, index: usize) -> bool {
        self.written.filled.contains(index)
    }

    /// Has `fill` make the member at `index`. Its validators are left to [`Member::checked`].
    #[inline]
    pub(crate) fn fill<E: From<Error>>(
        &mut self,
        index: usize,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        match self.vacancy(index) {
            Some((data, tag)) => {
                // SAFETY: it is vacant, and exported since it is not skipped and the body has no
                // refusal. The field's lifetimes are among its owner's.
                unsafe { Slot::run(data, tag, fill) }.map(|()| self.written.filled.insert(index))
            }
            None => Err(self.written.body.members[index].repeated().into()),
        }
    }

    /// The memory of the member at `index`, unless it is filled or skipped.
    #[inline]
    fn vacancy(&self, index: usize) -> Option<(*mut u8, Tag)> {
        let Member { field, role, .. } = &self.written.body.members[index];
        let is_vacant = !self.is_filled(index) && !matches!(role, Role::Skipped);
        let data = self.written.base.wrapping_add(field.def.offset);
        is_vacant.then(|| (data, self.slot.tag().field(field.def).for_slot()))
    }

    /// Gives absent members their defaults. The type's own validators are left to
    /// [`Model::checked`].
    #[inline]
    pub(crate) fn finish(mut self) -> Result<Filled<'s>, Error> {
        // SAFETY: it is the slot's own tag.
        unsafe { self.written.finish(self.slot.tag()) }?;
        if let Some(variant) = self.written.body.variant {
            // SAFETY: the payload is complete, and `written` let go of it.
            unsafe { variant.def.construct.call(self.written.base, self.slot.as_ptr()) }?;
        }
        // SAFETY: the constructor wrote the enum, or the payload buffer was the struct's own memory.
        Ok(unsafe { self.slot.assume_filled() })
    }
}

impl<'s> Slot<'s> {
    /// Has `fill` try, and gives the slot back if it fails.
    #[inline]
    pub(crate) fn attempt<E>(self, fill: impl Fill<E>) -> Result<Filled<'s>, (Self, E)> {
        // SAFETY: this slot lends its own memory.
        match unsafe { Slot::run(self.as_ptr(), self.tag(), fill) } {
            // SAFETY: `run` wrote it.
            Ok(()) => Ok(unsafe { self.assume_filled() }),
            Err(error) => Err((self, error)),
        }
    }
}

impl Model {
    /// Writes an empty list or map.
    pub(crate) fn empty<'s>(&self, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
        match self.form {
            Form::Sequence(_) => slot.sequence()?.finish(),
            _ => slot.default(),
        }
    }

    /// Runs the validators of the type itself on a value that was just read.
    #[inline]
    pub(crate) fn checked<'s>(&self, filled: Filled<'s>) -> Result<Filled<'s>, Error> {
        if self.validates {
            let value = filled.value();
            // SAFETY: a type's validators take that type.
            unsafe { value.check(value.ty().attrs()) }?;
        }
        Ok(filled)
    }
}

impl Body {
    /// The struct that absent fields are taken from, if it has one.
    pub(crate) fn default_value(&self) -> Option<crate::Any> {
        let hook = self.default?;
        // SAFETY: it is this struct's own hook.
        crate::Any::build(self.ty, |slot| unsafe { slot.by_hook(hook) }).ok()
    }
}

impl Member {
    /// Writes the `None` of an optional member.
    fn null<'s>(&self, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
        match self.serde {
            Some(hook) => hook.absent(slot),
            None => null(self.node.model(), slot),
        }
    }

    /// Runs the validators of the field on a value that was just read for it.
    #[inline]
    pub(crate) fn checked<'s>(&self, filled: Filled<'s>) -> Result<Filled<'s>, Error> {
        let (value, attrs) = (filled.value(), self.field.attrs());
        if !attrs.is_empty() && self.holds(value) {
            // SAFETY: a field's validators take that field's type.
            unsafe { value.check(attrs) }?;
        }
        Ok(filled)
    }

    /// Whether `value`, which is this field, is left out.
    #[inline]
    pub(crate) fn is_omitted(&self, value: Value<'_>) -> bool {
        // SAFETY: the test takes this field's type.
        self.omit
            .test
            .is_some_and(|test| self.holds(value) && unsafe { test.call(value.0.address().data) })
            || self.omit.if_empty && go::is_empty(value)
            || self.omit.if_zero && value.is_zero()
    }

    #[inline]
    fn holds(&self, value: Value<'_>) -> bool {
        value.ty().same_values(self.field.ty())
    }

    #[cold]
    pub(crate) fn repeated(&self) -> Error {
        crate::error::error!(Duplicate, "the key `{}` is given twice", self.key)
    }
}
