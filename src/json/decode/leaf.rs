//! Reading the forms without parts: scalars, text, raw JSON and what serde code reads.

use alloc::borrow::Cow;

use super::failure::{Failure, Outcome, Read};
use super::plan::Plan;
use super::{Parser, Source};
use crate::error::error;
use crate::impls::numeral::Numeral;
use crate::json::lex::Reader;
use crate::json::op::Room;
use crate::json::{Raw, serde_code};
use crate::raw::shape::Shape;
use crate::value::scalar::Scalar;
use crate::value::slot::Slot;
use crate::wire::{Form, SerdeHook};
use crate::{Kind, Type};

impl<'de> Parser<'de, '_> {
    #[inline(never)]
    pub(super) fn leaf<'s>(
        &mut self,
        plan: &Plan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let ty = slot.ty();
        match (&plan.model.form, source) {
            (Form::Refused(error), _) => Err(error.clone().into()),
            (_, Source::Tail) => Err(self.mismatch("no further elements", ty)),
            (Form::Untyped, _) => Ok(slot.write(self.untyped_from(source, room)?)?),
            (Form::Raw, _) => Ok(slot.write(Raw(self.source_text(source, room)?.into()))?),
            (Form::Serde(hook), _) => self.by_serde(*hook, slot, source, room),
            // As in serde: nothing would keep the target alive.
            (Form::Weak(_), _) => self.source_text(source, room).and_then(|_| Ok(slot.default()?)),
            (_, Source::Entries { .. }) => Err(self.has_no_keys(ty)),
            (Form::Numeral, _) => self.numeral(slot),
            (Form::Text, Source::Quoted) => self.quoted_text(slot),
            (Form::Text, _) => self.text(plan, slot),
            (Form::Displayed, _) => Ok(slot.parse(&self.string(ty)?)?),
            _ if ty.kind() == Kind::Char => Ok(slot.scalar(self.character(ty)?)?),
            (_, Source::Input) => self.scalar(slot),
            _ => self.quoted_scalar(slot),
        }
    }

    /// Passes the string that a `ty` needs.
    #[inline]
    pub(super) fn string(&mut self, ty: Type) -> Outcome<Cow<'de, str>> {
        if self.input.peek() == b'"' {
            Ok(self.input.string()?)
        } else {
            Err(self.mismatch("a string", ty))
        }
    }

    fn text<'s>(&mut self, plan: &Plan, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.at);
        match self.string(ty)? {
            Cow::Borrowed(text) => {
                Self::lend(plan, slot, text).unwrap_or_else(|slot| Ok(slot.text(text.into())?))
            }
            Cow::Owned(_) if matches!(ty.shape(), Shape::Pointer(pointer) if pointer.from_box.is_none()) => {
                Err(self.fail(start, || {
                    error!(
                        TypeMismatch,
                        "a `{ty}` cannot borrow a string that has escapes; use a `Cow<str>`"
                    )
                }))
            }
            Cow::Owned(text) => Ok(slot.text(text)?),
        }
    }

    /// Go's `string` option on a string, which puts one JSON string inside another.
    fn quoted_text<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.at);
        let outer = self.string(ty)?;
        let mut inner = Reader::new(&outer);
        match outer.starts_with('"').then(|| inner.string()) {
            Some(Ok(text)) if inner.at == outer.len() => Ok(slot.text(text.into_owned())?),
            _ => Err(self.fail(start, || {
                error!(TypeMismatch, "expected a JSON string inside the string for `{ty}`")
            })),
        }
    }

    fn character(&mut self, ty: Type) -> Outcome<Scalar> {
        let start = self.input.at;
        self.string(ty)?.parse().map(Scalar::Char).map_err(|_| {
            self.fail(start, || {
                error!(TypeMismatch, "expected a string of one character for `{ty}`")
            })
        })
    }

    fn numeral<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        match self.input.byte() {
            b'-' | b'0'..=b'9' => {
                Ok(slot.write(Numeral::Digits(self.input.number()?.text.into()))?)
            }
            _ => Err(self.mismatch("a number", slot.ty())),
        }
    }

    /// A number or boolean in quotes, as a key or under Go's `string` option.
    fn quoted_scalar<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.at);
        self.string(ty)?;
        let end = self.input.at;
        self.input.at = start + 1;
        let read =
            self.input.byte().is_ascii_graphic().then(|| self.quietly(|this| this.scalar(slot)));
        let is_whole = self.input.at + 1 == end;
        self.input.at = end;
        match read {
            Some(read @ (Ok(_) | Err(Failure(Some(_))))) if is_whole => read,
            _ => {
                Err(self
                    .fail(start, || error!(TypeMismatch, "expected a `{ty}` inside this string")))
            }
        }
    }

    fn scalar<'s>(&mut self, slot: Slot<'s>) -> Read<'s> {
        let (ty, before) = (slot.ty(), self.input);
        if ty.kind() == Kind::Bool {
            let value = self.input.boolean().ok_or_else(|| self.mismatch("a boolean", ty))?;
            return Ok(slot.scalar(Scalar::Bool(value))?);
        }
        let expected = if ty.kind().is_float() { "a number" } else { "an integer" };
        if !matches!(self.input.byte(), b'-' | b'0'..=b'9') {
            return Err(self.mismatch(expected, ty));
        }
        let short = ty.kind().is_integer().then(|| self.scanner.unsigned::<u64>(before.at));
        if let Some((short, end)) = short.flatten() {
            self.input.at = end;
            return Ok(slot.scalar(Scalar::Unsigned(short.into()))?);
        }
        let number = self.input.number()?;
        let scalar = match ty.kind() {
            Kind::F32 => Some(number.to_f32()).filter(|value| value.is_finite()).map(Scalar::F32),
            Kind::F64 => Some(number.to_f64()).filter(|value| value.is_finite()).map(Scalar::F64),
            // `-0` is a float, as it is to serde_json, which keeps the sign in an untagged enum.
            _ if number.is_integer && number.text != "-0" => return Ok(slot.parse(number.text)?),
            _ => {
                self.input = before;
                return Err(self.mismatch(expected, ty));
            }
        };
        let scalar = scalar.ok_or_else(|| error!(Overflow, "the number does not fit in `{ty}`"))?;
        Ok(slot.scalar(scalar)?)
    }

    /// `hook` must be that of the field, variant or type that `slot` is for.
    #[inline(never)]
    pub(super) fn by_serde<'s>(
        &mut self,
        hook: SerdeHook,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let is_secret = slot.ty().reaches_secret();
        let read = match source {
            Source::Entries { first, is_last } => {
                self.flattened_serde(hook, slot, first, is_last, room)
            }
            _ => serde_code::read(hook, &self.source_text(source, room)?, slot)
                .map_err(Failure::from),
        };
        read.map_err(|failure| failure.hidden_if(is_secret))
    }

    /// The JSON that `source` stands for.
    pub(super) fn source_text(&mut self, source: Source, room: Room) -> Outcome<Cow<'de, str>> {
        if let Source::Entries { first, .. } = source {
            return self.remaining_text(first, room).map(Cow::Owned);
        }
        if source == Source::Tail {
            let mut elements = alloc::vec::Vec::new();
            while self.input.more(b']')? {
                elements.push(self.source_text(Source::Input, room)?);
            }
            return Ok(alloc::format!("[{}]", elements.join(",")).into());
        }
        self.input.peek();
        let start = self.input.at;
        self.skip(room)?;
        Ok(Cow::Borrowed(&self.input.text[start..self.input.at]))
    }
}
