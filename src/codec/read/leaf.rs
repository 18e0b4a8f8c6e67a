//! Reading the forms without parts: scalars, text and raw JSON.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::failure::{Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, FastScan, Number, Source};
use crate::codec::linked::Readers;
use crate::codec::plan::{Plan, Program};
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::untyped::{Raw, is_sent};
use crate::value::build::slot::{Filled, Slot};
use crate::value::scalar::Scalar;
use crate::wire::Form;
use crate::{Any, Error, Kind, SendAny, Type};

impl<'de, 'i, F: Dialect> Parser<'de, 'i, F> {
    #[inline(never)]
    pub(super) fn leaf<'s>(
        &mut self,
        plan: &Plan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let ty = slot.ty();
        if let Some(hook) = plan.model.compact.filter(|_| !self.input.is_human_readable()) {
            return Readers::by_serde(self, &hook, plan.borrowing, slot, site, depth);
        }
        match (&plan.model.form, site) {
            (Form::Refused(error), _) => Err(error.clone().into()),
            (Form::Serde(hook), _) => {
                Readers::by_serde(self, hook, plan.borrowing, slot, site, depth)
            }
            (_, Site::Tail(_)) => Err(self.mismatch("no further elements", ty)),
            (Form::Untyped, _) => Readers::untyped(self, slot, site, depth),
            (Form::Raw | Form::Weak(_), _) => Readers::rare_form(self, plan, slot, site, depth),
            (_, Site::Entries { .. }) => Err(self.has_no_keys(ty)),
            (Form::Numeral, _) | (Form::Text, Site::Quoted) => {
                Readers::rare_form(self, plan, slot, site, depth)
            }
            (Form::Text, _) => self.text(plan, slot),
            (Form::Displayed, _) => Readers::displayed(self, plan, slot),
            _ if ty.kind() == Kind::Char => Ok(slot.scalar(self.character(ty)?)?),
            (_, Site::Input) => self.scalar(slot),
            (_, Site::Key) if self.input.peek() != Class::Text => self.scalar(slot),
            _ => self.quoted_scalar(slot),
        }
    }

    /// Reads a trait object, a string of bytes, or one of the leaves that few programs have.
    #[inline]
    pub(in crate::codec) fn rare_form<'s>(
        &mut self,
        plan: &Plan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match (&plan.program, &plan.model.form) {
            (Program::Interface, _) => self.interface(slot, site, depth),
            (Program::Sequence(_), _) => self.byte_string(slot),
            (_, Form::Raw) => self.raw(slot, site, depth),
            // As in serde: nothing would keep the target alive.
            (_, Form::Weak(_)) => self.pass(site, depth).and_then(|()| Ok(slot.default()?)),
            (_, Form::Numeral) => self.numeral(slot),
            _ => self.quoted_text(slot),
        }
    }

    /// Fills an `Any` or a `SendAny`.
    pub(in crate::codec) fn any_data<'s>(
        &mut self,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match is_sent(slot.ty()) {
            true => Ok(slot.store(self.untyped_from::<SendAny>(site, depth)?)?),
            false => Ok(slot.write(self.untyped_from::<Any>(site, depth)?)?),
        }
    }

    /// Passes the string that a `ty` needs.
    #[inline]
    pub(super) fn string(&mut self, ty: Type) -> Outcome<Cow<'i, str>> {
        match self.input.peek() {
            Class::Text => Ok(self.input.name()?),
            _ => Err(self.mismatch("a string", ty)),
        }
    }

    pub(in crate::codec) fn displayed<'s>(&mut self, plan: &Plan<F>, slot: Slot<'s>) -> Read<'s> {
        if let Some(bytes) = self.input.bytes() {
            return Ok(plan.model.parse_bytes(slot, &bytes)?);
        }
        let ty = slot.ty();
        let text = self.input.date().map_or_else(|| self.string(ty), |text| Ok(text.into()))?;
        Ok(slot.parse(&text)?)
    }

    fn text<'s>(&mut self, plan: &Plan<F>, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.offset());
        if self.input.peek() != Class::Text {
            return Err(self.mismatch("a string", ty));
        }
        match self.input.text()? {
            Cow::Borrowed(text) => {
                self.lender.lend(plan, slot, text).or_else(|slot| Ok(slot.text(text.into())?))
            }
            Cow::Owned(_) if matches!(ty.shape(), Shape::Pointer(pointer) if pointer.from_box.is_none()) => {
                Err(self.fail(start, || {
                    error!(
                        TypeMismatch,
                        "a `{ty}` cannot borrow a string that has escapes, or that the input does not keep"
                    ).advising("; use a `Cow<str>`")
                }))
            }
            Cow::Owned(text) => Ok(slot.text(text)?),
        }
    }

    /// Reads a sequence of `u8` from bytes or text.
    #[inline(never)]
    fn byte_string<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        match self.input.bytes() {
            Some(bytes) => Ok(slot.bytes(&bytes)?),
            None if self.input.peek() == Class::Text => {
                Ok(slot.bytes(self.input.name()?.as_bytes())?)
            }
            None => Err(self.mismatch("an array", slot.ty())),
        }
    }

    /// Go's `string` option on a string, which puts one JSON string inside another.
    fn quoted_text<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.offset());
        match F::parse_string(&self.string(ty)?) {
            Some(text) => Ok(slot.text(text)?),
            None => Err(self.fail(start, || {
                error!(TypeMismatch, "expected a JSON string inside the string for `{ty}`")
            })),
        }
    }

    fn character(&mut self, ty: Type) -> Outcome<Scalar> {
        let start = self.input.offset();
        self.string(ty)?.parse().map(Scalar::Char).map_err(|_| {
            self.fail(start, || {
                error!(TypeMismatch, "expected a string of one character for `{ty}`")
            })
        })
    }

    fn numeral<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        if self.input.peek() != Class::Number {
            return Err(self.mismatch("a number", slot.ty()));
        }
        Ok(slot.write(self.input.number()?.numeral(self.options.has_exact_integers))?)
    }

    /// A number or boolean in quotes, as a key or under Go's `string` option.
    fn quoted_scalar<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.offset());
        let read = match self.string(ty)? {
            // As in serde_json, it has no escapes.
            Cow::Owned(_) => None,
            Cow::Borrowed(text) if ty.kind() == Kind::Bool => {
                text.parse().ok().map(|value| slot.scalar(Scalar::Bool(value)))
            }
            Cow::Borrowed(text) => F::parse_number(text).and_then(|number| store(number, slot)),
        };
        let expected = || error!(TypeMismatch, "expected a `{ty}` inside this string");
        Ok(read.ok_or_else(|| self.fail(start, expected))??)
    }

    fn scalar<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.offset());
        if ty.kind() == Kind::Bool {
            let value = self.input.boolean().ok_or_else(|| self.mismatch("a boolean", ty))?;
            return Ok(slot.scalar(Scalar::Bool(value))?);
        }
        let short = (ty.kind().is_integer() && !F::IS_TOKENIZED)
            .then(|| self.scanner.unsigned::<u64>(start));
        if let Some((short, end)) = short.flatten() {
            self.input.seek(end);
            return Ok(slot.scalar(Scalar::Unsigned(short.into()))?);
        }
        if self.input.peek() == Class::Number
            && let Some(stored) = store(self.input.number()?, slot)
        {
            return Ok(stored?);
        }
        self.input.seek(start);
        Err(self.mismatch(if ty.kind().is_float() { "a number" } else { "an integer" }, ty))
    }

    /// Keeps JSON as it is, and turns any other format into JSON.
    fn raw<'s>(&mut self, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        if self.input.json(0, 0).is_none() {
            return slot.by_proxy(|slot| Ok(slot.write(self.untyped_from::<Any>(site, depth)?)?));
        }
        let mut pieces = Vec::new();
        let mut keep = |this: &mut Self| {
            let start = this.input.offset();
            if matches!(site, Site::Entries { .. }) {
                this.input.key()?;
            }
            this.skip(depth).map(|()| pieces.extend(this.input.json(start, this.input.offset())))
        };
        let text = match site {
            Site::Entries { first, .. } => {
                self.share_entries(first, keep)?;
                alloc::format!("{{{}}}", pieces.join(","))
            }
            _ => keep(self).map(|()| pieces.concat())?,
        };
        Ok(slot.write(Raw(text.into()))?)
    }

    /// Passes all that `site` stands for.
    pub(super) fn pass(&mut self, site: Site, depth: Depth) -> Outcome {
        match site {
            Site::Entries { first, .. } => self.share_entries(first, |_| Ok(())),
            Site::Tail(mut left) => {
                while self.input.more(Bracket::Array, &mut left)? {
                    self.skip(depth)?;
                }
                Ok(())
            }
            _ => self.skip(depth),
        }
    }
}

/// Writes `number`, unless it is a float where an integer belongs.
fn store<'s>(number: Number<'_>, slot: Slot<'s>) -> Option<Result<Filled<'s>, Error>> {
    let ty = slot.ty();
    let finite = |is_finite: bool, scalar| match is_finite {
        true => Ok(scalar),
        false => Err(error!(Overflow, "the number does not fit in `{ty}`")),
    };
    let scalar = match (number, ty.kind()) {
        (Number::Fraction(_, float), Kind::F64) => finite(float.is_finite(), Scalar::F64(float)),
        (Number::Integer(digits), Kind::F64) => {
            digits.parse().map(|it: f64| finite(it.is_finite(), Scalar::F64(it))).ok()?
        }
        (Number::Integer(digits) | Number::Fraction(digits, _), Kind::F32) => {
            digits.parse().map(|it: f32| finite(it.is_finite(), Scalar::F32(it))).ok()?
        }
        (Number::Integer(digits), _) => return Some(slot.parse_integer(digits)),
        (Number::Binary(Scalar::Signed(number)), Kind::F32) => Ok(Scalar::F32(number as f32)),
        (Number::Binary(Scalar::Signed(number)), Kind::F64) => Ok(Scalar::F64(number as f64)),
        (Number::Binary(Scalar::Unsigned(number)), Kind::F32) => Ok(Scalar::F32(number as f32)),
        (Number::Binary(Scalar::Unsigned(number)), Kind::F64) => Ok(Scalar::F64(number as f64)),
        // As in serde, a binary float is narrowed even to infinity.
        (Number::Binary(Scalar::F64(float)), Kind::F32) => Ok(Scalar::F32(float as f32)),
        (Number::Binary(Scalar::F32(_) | Scalar::F64(_)), kind) if !kind.is_float() => return None,
        (Number::Binary(scalar), _) => Ok(scalar),
        (Number::Fraction(..), _) => return None,
    };
    Some(scalar.and_then(|scalar| slot.scalar(scalar)))
}
