//! What the general writer does differently for a public format.

use super::plan::{Emitted, OwnForm};
use super::{Outcome, Writer};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Dialect, Number};
use crate::codec::op::Op;
use crate::codec::part::Part;
use crate::codec::write::forms::GeneralWriter;
use crate::codec::write::plan::{WriteLink, WritePlan};
use crate::codec::write::quoted;
use crate::error::error;
use crate::format::Emit;
use crate::format::Width::Bits64;
use crate::tokens::{Leaf, Opening, Position, Push};
use crate::untyped::{Binary, Bytes, Extension, Raw, Simple};
use crate::{Error, Segment, Value, json};

impl<F: Emit> GeneralWriter for Writer<'_, F> {
    type Target = Emitted<F>;

    const SELF_DESCRIBING: bool = F::SELF_DESCRIBING;

    #[inline]
    fn write_linked(
        &mut self,
        link: &WriteLink<Emitted<F>>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        match Part::of(value, link).filter(|_| self.refusal.is_none() && !value.flags().is_secret())
        {
            Some(part) if link.op == Op::Object => self.record(part, depth),
            Some(part) if link.op != Op::Other => self.plain(part, depth),
            _ => self.unlinked(link, value, depth),
        }
    }

    #[inline]
    fn write_whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.write_linked(&WritePlan::of(value.ty()).own, value, depth)
    }

    fn write_quoted(&mut self, leaf: Leaf<'_>) -> Outcome {
        let text = match leaf {
            Leaf::Text(text) => quoted::<json::Tokens>(text),
            Leaf::F32(float) => json::to_string(&float)?,
            Leaf::F64(float) => json::to_string(&float)?,
            _ => return self.value(Leaf::Shown(&leaf)),
        };
        self.value(Leaf::Text(&text))
    }

    #[inline]
    fn masks_secrets(&self) -> bool {
        self.masks_secrets
    }

    #[inline]
    fn may_omit(&self) -> bool {
        F::SELF_DESCRIBING && self.frames.last().is_none_or(|frame| !frame.hides_keys)
    }

    #[inline]
    fn has_own_form(plan: &WritePlan<Emitted<F>>) -> bool {
        plan.own.note.own_form.is_some()
    }

    #[inline(never)]
    fn write_own(
        &mut self,
        plan: &WritePlan<Emitted<F>>,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        match (plan.own.note.own_form, plan.model.compact) {
            (Some(OwnForm::Raw), _) => match Raw::text_of(value)? {
                digits if digits.starts_with(|it: char| it == '-' || it.is_ascii_digit()) => {
                    position.leaf(self, Leaf::Json(digits))
                }
                _ => self.wrapper(value, plan.model, position, depth),
            },
            (Some(OwnForm::Binary(Binary::Pairs)), _) => self.pairs(value, position, depth),
            _ if position != Position::Whole => {
                Err(position.refusal(&format_args!("`{}`", value.ty())))
            }
            (Some(OwnForm::Binary(binary)), _) => self.binary(binary, value, depth),
            (Some(OwnForm::Compact), Some(hook)) => self.by_serde(hook, value, position, depth),
            (Some(OwnForm::Compact), None) => value.with_proxy(plan.model.is_secret, |proxy| {
                self.value(Leaf::Bytes(proxy.as_bytes()?))
            })?,
            _ => self.value(Leaf::Bytes(value.as_bytes()?)),
        }
    }
}

impl<F: Emit> Writer<'_, F> {
    #[inline(never)]
    fn unlinked(
        &mut self,
        link: &WriteLink<Emitted<F>>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        self.refused()?;
        if link.ty == value.ty() {
            self.general(link.plan(), value, depth)
        } else {
            self.write_whole(value, depth)
        }
    }

    /// Writes `value`, which `plan` is for, by the general path.
    #[inline]
    pub(super) fn general(
        &mut self,
        plan: &WritePlan<Emitted<F>>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        self.form(plan, value, Position::Whole, depth)?;
        self.refused().map_err(|error| {
            error.hidden_if(value.flags().is_secret() || value.ty().reaches_secret())
        })
    }

    fn binary(&mut self, binary: Binary, value: Value<'_>, depth: Depth) -> Outcome {
        fn stored<T: 'static>(value: Value<'_>) -> Result<&T, Error> {
            value.0.stored().ok_or_else(|| value.ty().is_not("what its plan says"))
        }
        let Self { format, out, .. } = self;
        match binary {
            Binary::Bytes => format.bytes(out, &stored::<Bytes>(value)?.0),
            Binary::Simple => format.simple(out, stored::<Simple>(value)?.0),
            Binary::Extension => stored(value)
                .and_then(|Extension { kind, data }| format.extension(out, *kind, data)),
            Binary::Tagged | Binary::Pairs => {
                format.tag(out, value.field("tag")?.to_u64()?)?;
                self.write_whole(value.field("value")?, depth.nested()?)
            }
        }
    }

    fn pairs(&mut self, value: Value<'_>, position: Position, depth: Depth) -> Outcome {
        let pairs = value.field(0)?;
        self.enclosed(Opening::Map(pairs.0.len()), value, position, depth, |this, depth| {
            pairs.elements()?.enumerate().try_for_each(|(index, pair)| {
                this.start_key();
                this.write_whole(pair.field(0)?, depth)
                    .map(|()| this.end_key())
                    .and_then(|()| this.write_whole(pair.field(1)?, depth))
                    .map_err(|error| error.within(Segment::Index(index)))
            })
        })
    }
}

/// Writes the number that `digits` spell, as JSON does.
pub(super) fn number(digits: &str, write: impl FnOnce(Leaf<'_>) -> Outcome) -> Outcome {
    let too_large = || error!(Overflow, "the number is too large for this format");
    match json::Json::parse_number(digits) {
        Some(Number::Integer(digits)) => {
            match (digits.parse(), digits.parse(), digits.parse::<u128>()) {
                (Ok(value), ..) => write(Leaf::Unsigned(value, Bits64)),
                (_, Ok(value), _) => write(Leaf::Signed(value, Bits64)),
                (.., Ok(value)) => write(Leaf::WideUnsigned(&value)),
                _ => write(Leaf::WideSigned(&digits.parse().map_err(|_| too_large())?)),
            }
        }
        Some(Number::Fraction(_, float)) if float.is_finite() => write(Leaf::F64(float)),
        Some(_) => Err(too_large()),
        None => Err(raw_value()),
    }
}

#[cold]
pub(super) fn raw_value() -> Error {
    error!(Unsupported, "a `RawValue` is written only as JSON; use `json::Raw`")
}
