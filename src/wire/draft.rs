//! A struct or variant that outside data is building, and what its absent members become.

use alloc::boxed::Box;

use super::body::{Absence, Arrangement, Body, Member, Role};
use super::linked::Rules;
use super::{Form, Model, Side, go};
use crate::descriptor::attr::find_attr;
use crate::value::build::assemble::{Defaults, Partial, RecordBuilder};
use crate::value::build::slot::{Fill, Filled, Slot};
use crate::value::flags::Tag;
use crate::{Any, Error, ErrorKind, Kind, Segment, Value};

/// The members of a body by what their absence means, where that saves a look at each.
pub(super) struct Absentees {
    /// Their indexes.
    required: Box<[usize]>,
    /// Of those that need nothing more than the call.
    defaults: Defaults,
    /// Whether the struct's default has all that can be absent, and no check could refuse it.
    takes_struct_default: bool,
}

impl Body {
    #[inline]
    fn absentees(&self) -> &'static Absentees {
        self.absentees.get_or_keep(|| {
            let is_plain = |member: &&Member| match self.absence(member) {
                Absence::FieldDefault => !member.may_refuse_default(),
                _ if find_attr!(member.field.declared(), Validate(_)).is_some() => false,
                Absence::Null => {
                    let model = member.node.model();
                    member.serde.is_none()
                        && matches!(model.form, Form::Option(_))
                        && !model.validates
                }
                _ => false,
            };
            let is_required = |member: &&Member| self.absence(member) == Absence::Required;
            let index = |member: &Member| member.field.index();
            let is_taken = |member: &Member| {
                self.absence(member) == Absence::StructDefault && !member.may_refuse_default()
            };
            Absentees {
                takes_struct_default: self.members.len() == self.record.all.len()
                    && self.members.iter().all(is_taken),
                required: self.members.iter().filter(is_required).map(index).collect(),
                defaults: Defaults::new(
                    self.record,
                    self.members.iter().filter(is_plain).map(index),
                ),
            }
        })
    }

    /// The members that the input must have.
    #[inline]
    pub(crate) fn required(&self) -> impl Iterator<Item = &Member> {
        self.absentees().required.iter().map(|&index| &self.members[index])
    }

    /// The first member that has no value in `fields`, and can get none.
    pub(crate) fn missing(&'static self, fields: &RecordBuilder<'_>) -> Option<&'static Member> {
        self.required().find(|member| !fields.is_filled(member.field.index()))
    }

    /// Gives every vacant field what its absence means. Then `fields` is whole.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn complete(&self, fields: &mut RecordBuilder<'_>) -> Result<(), Error> {
        if fields.is_whole() { Ok(()) } else { self.fill_absent(fields) }
    }

    fn fill_absent(&self, fields: &mut RecordBuilder<'_>) -> Result<(), Error> {
        self.absentees().defaults.fill(fields);
        if fields.is_whole() {
            return Ok(());
        }
        if self.absentees().takes_struct_default {
            return Rules::adopt_default(self, fields);
        }
        let mut needs_struct_default = false;
        for (index, def) in self.record.all.iter().enumerate() {
            if fields.is_filled(index) {
                continue;
            }
            let member = self.members.get(index);
            let absence =
                member.map_or_else(|| self.absence_of_skipped(def), |it| self.absence(it));
            let written = match (absence, member) {
                (Absence::StructDefault, _) => {
                    needs_struct_default = true;
                    continue;
                }
                (Absence::Required, Some(member)) => Err(self.missing_key(member, [])),
                (Absence::Null, Some(member)) => {
                    fields.fill(index, |slot| member.checked(member.null(slot)?))
                }
                _ => Rules::fill_default(self, fields, index),
            };
            written.map_err(|error| match error.kind() {
                ErrorKind::MissingField => error,
                _ => error.within(Segment::field(member.map_or(def.name, |member| member.key))),
            })?;
        }
        if needs_struct_default { Rules::adopt_default(self, fields) } else { Ok(()) }
    }

    pub(super) fn fill_default(
        &self,
        fields: &mut RecordBuilder<'_>,
        index: usize,
    ) -> Result<(), Error> {
        fields.fill_default(index, |value| self.check_default(index, value))
    }

    /// Takes the vacant fields from the struct's own default.
    pub(super) fn adopt_default(&self, fields: &mut RecordBuilder<'_>) -> Result<(), Error> {
        if self.absentees().takes_struct_default {
            return fields.adopt_default(None);
        }
        fields.adopt_default(Some(&|field, value| {
            let key = || Segment::field(self.members[field.index()].key);
            self.check_default(field.index(), value).map_err(|error| error.within(key()))
        }))
    }

    /// A field that reflection skips has no member, and no checks.
    fn check_default(&self, index: usize, value: Value<'_>) -> Result<(), Error> {
        self.members.get(index).map_or(Ok(()), |member| member.check_default(value))
    }

    /// The struct that absent fields are taken from, if it has one.
    pub(crate) fn default_value(&self) -> Option<Any> {
        self.has_default.then(|| Any::build(self.ty, |slot| slot.struct_default()).ok())?
    }
}

/// As [`Value::check_made`], which only a program with checks links.
#[inline]
pub(super) fn check_made(value: Value<'_>) -> Result<(), Error> {
    if value.ty().reaches_check() { Rules::validate(value) } else { Ok(()) }
}

/// Writes `None` inside whatever wraps the option.
fn null<'s>(model: &'static Model, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let filled = match (&model.form, model.wrapped()) {
        (_, Some(inner)) => wrap(model, slot, |slot| null(inner, slot)),
        (Form::Struct(body), None) => Draft::of_nothing(slot, body),
        (Form::Serde(hook), None) => hook.absent(slot),
        _ => slot.blank(),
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
        Ok(slot.blank()?)
    } else {
        slot.around(|slot| embed(body, is_there, slot, fill))
    }
}

/// A struct, tuple or variant that is being read.
pub(crate) struct Draft<'s> {
    body: &'static Body,
    partial: Partial<'s>,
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
        slot.decoded(body.variant.map(|variant| variant.index()))
            .map(|partial| Self { body, partial })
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

    #[inline(always)]
    pub(crate) fn fields(&mut self) -> &mut RecordBuilder<'s> {
        &mut self.partial
    }

    #[inline]
    pub(crate) fn is_filled(&self, index: usize) -> bool {
        self.partial.is_filled(index)
    }

    /// The first member that has no value, and can get none.
    pub(crate) fn missing(&self) -> Option<&'static Member> {
        self.body.missing(&self.partial)
    }

    /// Has `fill` make the member at `index`. Its validators are left to [`Member::checked`].
    #[inline(always)]
    pub(crate) fn fill<E: From<Error>>(
        &mut self,
        index: usize,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        match self.is_filled(index) {
            true => self.repeated(index),
            false => self.partial.fill(index, fill),
        }
    }

    #[cold]
    fn repeated<E: From<Error>>(&self, index: usize) -> Result<(), E> {
        Err(self.body.members[index].repeated().into())
    }

    /// Gives absent members their defaults. The type's own validators are left to
    /// [`Model::checked`].
    #[inline]
    pub(crate) fn finish(mut self) -> Result<Filled<'s>, Error> {
        self.body.complete(&mut self.partial)?;
        self.partial.finish_whole()
    }
}

impl Model {
    /// Writes an empty list or map.
    pub(crate) fn empty<'s>(&self, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
        match self.form {
            Form::Sequence(_) => slot.sequence()?.finish(),
            _ => slot.blank(),
        }
    }

    /// Writes a type that has a text form, from its compact form or from the bytes of that text.
    pub(crate) fn parse_bytes<'s>(
        &self,
        slot: Slot<'s>,
        bytes: &[u8],
    ) -> Result<Filled<'s>, Error> {
        let compact = slot.attempt(|slot| match self.is_bytes {
            true => slot.by_proxy(|slot| slot.bytes(bytes)),
            false => Err(crate::error::error!(
                TypeMismatch,
                "expected text for `{}`, found bytes",
                self.ty
            )),
        });
        compact.or_else(|(slot, error)| slot.parse(str::from_utf8(bytes).map_err(|_| error)?))
    }

    /// Runs the validators of the type itself on a value that was just read.
    #[inline]
    pub(crate) fn checked<'s>(&self, filled: Filled<'s>) -> Result<Filled<'s>, Error> {
        if self.validates {
            let value = filled.value();
            match self.form {
                Form::Proxy(_) | Form::Displayed => check_made(value),
                _ => Rules::check_type(value),
            }?;
        }
        Ok(filled)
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
        self.check(filled.value()).map(|()| filled)
    }

    #[inline]
    fn check(&self, value: Value<'_>) -> Result<(), Error> {
        if self.has_checks { Rules::check_field(value, self.field) } else { Ok(()) }
    }

    /// Whether [`check_default`](Self::check_default) has anything to check.
    pub(super) fn may_refuse_default(&self) -> bool {
        self.has_checks || self.field.ty().reaches_check()
    }

    /// Checks what a default has made for the field. No input can mend a field that is never read,
    /// so there only the field's own checks run.
    pub(super) fn check_default(&self, value: Value<'_>) -> Result<(), Error> {
        if !matches!(self.role, Role::Skipped) {
            check_made(value)?;
        }
        self.check(value)
    }

    /// Says whether `test` holds for the default of the field, if there is one.
    pub(super) fn test_default(&self, test: &dyn Fn(Value<'_>) -> bool) -> Option<bool> {
        match self.absence() {
            Absence::Required | Absence::Null => None,
            Absence::StructDefault => Slot::temporary(
                Tag::new(self.owner.ty.0, 0),
                |slot| slot.struct_default(),
                |whole| self.of(whole.value()).map(test),
            )
            .ok(),
            Absence::FieldDefault | Absence::TypeDefault => Slot::test_default(self.field, test),
        }
    }

    /// Whether `value`, which is this field, is left out.
    #[inline]
    pub(crate) fn is_omitted(&self, value: Value<'_>) -> bool {
        self.omit.test.is_some() && value.is_skipped_as(self.field)
            || (self.omit.if_empty || self.omit.if_zero) && Rules::omits_blank(self, value)
    }

    pub(super) fn omits_blank(&self, value: Value<'_>) -> bool {
        self.is_blank(value) && self.reads_back_blank()
    }

    /// Whether Go's `omitempty` or `omitzero` applies to `value`.
    #[inline]
    fn is_blank(&self, value: Value<'_>) -> bool {
        self.omit.if_empty && go::is_empty(value) || self.omit.if_zero && value.is_zero()
    }

    /// In Go an absent field is zero. Here a default can differ, and then a blank value is written.
    fn reads_back_blank(&self) -> bool {
        *self.reads_back_blank.get_or_init(|| {
            let is_read = !find_attr!(self.field.declared(), SkipReading);
            let differs =
                is_read && self.test_default(&|value| !self.is_blank(value)) == Some(true);
            if differs { &false } else { &true }
        })
    }

    #[cold]
    pub(crate) fn repeated(&self) -> Error {
        crate::error::error!(Duplicate, "the key `{}` is given twice", self.key)
            .because(|| crate::error::Reason::RepeatedKey(self.key))
    }
}
