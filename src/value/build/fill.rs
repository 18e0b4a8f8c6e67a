//! Values from nothing and from text: defaults and parsing, by a type's structure.

use core::num::IntErrorKind;

use super::assemble::closed;
use super::slot::{Filled, Slot};
use crate::descriptor::attr::find_attr;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::value::scalar::{Scalar, integer_range};
use crate::{Error, ErrorKind, Kind, Segment, Style, Type};

/// A struct that holds itself behind a `Box` has no default, and must not overflow the stack.
const DEEPEST_DEFAULT: usize = 128;

impl<'s> Slot<'s> {
    /// Writes the type's own default, or else builds one from those of its parts.
    pub(crate) fn default(self) -> Result<Filled<'s>, Error> {
        self.default_within(DEEPEST_DEFAULT)
    }

    /// The same for a type whose default has no parts, such as an option, a list or a map.
    pub(crate) fn blank(self) -> Result<Filled<'s>, Error> {
        self.native_default().map_err(|slot| no_default(slot.ty()))
    }

    fn default_within(self, depth: usize) -> Result<Filled<'s>, Error> {
        let slot = match self.native_default() {
            Ok(filled) => return Ok(filled),
            Err(slot) => slot,
        };
        let ty = slot.ty();
        let depth = depth
            .checked_sub(1)
            .ok_or_else(|| error!(TooDeep, "the default of `{ty}` never ends"))?;
        match *ty.shape() {
            Shape::Struct(ref record) if !record.is_open() && !ty.0.is_run_time() => {
                Err(closed(ty, record))
            }
            Shape::Struct(record) if record.has_drop => Err(error!(
                ReadOnly,
                "`{ty}` has a destructor but no `Default`; implement `Default` for it"
            )),
            Shape::Struct(_) => {
                let mut partial = slot.record()?;
                for field in ty.fields() {
                    if !field.is_exported() || find_attr!(field.declared(), Default(_)).is_some() {
                        partial.fill_with_default(field.index())?;
                    } else {
                        (partial.fill(field.index(), |slot| slot.default_within(depth)))
                            .map_err(|error| error.within(Segment::field(field.name())))?;
                    }
                }
                partial.finish()?.validated()
            }
            Shape::Array { len, .. } => {
                let mut sequence = slot.sequence()?;
                (0..len).try_for_each(|_| sequence.push(|slot| slot.default_within(depth)))?;
                sequence.finish()
            }
            Shape::Vec(_) => slot.sequence()?.finish(),
            Shape::Pointer(pointer) if matches!(pointer.target.get().shape, Shape::Slice(_)) => {
                slot.sequence()?.finish()
            }
            Shape::Pointer(_) if holds_text(ty) => slot.text(Default::default()),
            Shape::Pointer(_) | Shape::Cell(_) => slot.around(|slot| slot.default_within(depth)),
            _ => Err(no_default(ty)),
        }
    }

    /// Writes the value that `text` spells.
    pub(crate) fn parse(self, text: &str) -> Result<Filled<'s>, Error> {
        self.parsing(|slot| slot.parse_within(text, DEEPEST_DEFAULT))
    }

    /// The same for an integer type.
    #[cfg(feature = "json")]
    pub(crate) fn parse_integer(self, text: &str) -> Result<Filled<'s>, Error> {
        self.parsing(|slot| parse_integer(text, slot.ty()).and_then(|it| slot.scalar(it)))
    }

    /// Keeps a secret out of the error of `parse`.
    fn parsing(
        self,
        parse: impl FnOnce(Self) -> Result<Filled<'s>, Error>,
    ) -> Result<Filled<'s>, Error> {
        let tag = self.tag();
        parse(self).map_err(|error| match error.kind() {
            ErrorKind::Unsupported | ErrorKind::ReadOnly => error,
            _ => tag.secret_if(tag.ty().reaches_secret()).redact(error),
        })
    }

    fn parse_within(self, text: &str, depth: usize) -> Result<Filled<'s>, Error> {
        let ty = self.ty();
        if ty.kind().is_integer() {
            return self.scalar(parse_integer(text, ty)?);
        }
        let slot = match self.native_parse(text) {
            Ok(parsed) => {
                return finite(
                    parsed.map_err(|error| misspelled(text, ty, error.message()))?,
                    text,
                );
            }
            Err(slot) => slot,
        };
        let unsupported = || {
            error!(
                Unsupported,
                "`{ty}` cannot be parsed from text; a type of your own needs `FromStr`"
            )
        };
        let depth = depth.checked_sub(1).ok_or_else(unsupported)?;
        match ty.shape() {
            _ if find_attr!(ty.declared(), From(_)).is_some() => {
                match slot.by_proxy(|proxy| proxy.parse_within(text, depth)) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => Err(unsupported()),
                    parsed => parsed?.validated(),
                }
            }
            Shape::Pointer(_) if holds_text(ty) => slot.text(text.into()),
            Shape::Option(_) | Shape::Pointer(_) | Shape::Cell(_) => {
                slot.around(|slot| slot.parse_within(text, depth))
            }
            Shape::Any | Shape::SendAny => slot.write(alloc::string::String::from(text)),
            Shape::Enum(_) => slot.variant(ty.variant(text)?.index())?.finish()?.validated(),
            Shape::Struct(record) if record.style == Style::Tuple && record.fields().len() == 1 => {
                let mut newtype = slot.record()?;
                newtype.fill(0, |slot| slot.parse_within(text, depth))?;
                newtype.finish()?.validated()
            }
            _ => Err(unsupported()),
        }
    }
}

#[cold]
fn no_default(ty: Type) -> Error {
    error!(Unsupported, "`{ty}` has no default")
}

fn holds_text(pointer: Type) -> bool {
    pointer.held().is_some_and(|target| target.kind() == Kind::Str)
}

fn parse_integer(text: &str, ty: Type) -> Result<Scalar, Error> {
    let parsed = match text.starts_with('-') {
        true => text.parse().map(Scalar::Signed),
        false => text.parse().map(Scalar::Unsigned),
    };
    parsed.map_err(|error| match (error.kind(), integer_range(ty)) {
        (IntErrorKind::PosOverflow | IntErrorKind::NegOverflow, Some((min, max))) => {
            error!(Overflow, "the number does not fit in `{ty}`; use a value in {min}..={max}")
        }
        _ => misspelled(text, ty, error),
    })
}

/// `"1e999".parse()` gives infinity, which the text did not ask for.
fn finite<'s>(parsed: Filled<'s>, text: &str) -> Result<Filled<'s>, Error> {
    let ty = parsed.value().ty();
    let overflows = ty.kind().is_float()
        && parsed.value().to_f64()?.is_infinite()
        && text.contains(|c: char| c.is_ascii_digit());
    if overflows { Err(error!(Overflow, "the number does not fit in `{ty}`")) } else { Ok(parsed) }
}

#[cold]
fn misspelled(text: &str, ty: Type, reason: impl core::fmt::Display) -> Error {
    error!(Invalid, "cannot parse {:?} as `{ty}`: {reason}", crate::error::excerpt(text))
}

#[cfg(feature = "json")]
impl<'s> Slot<'s> {
    /// Writes a sequence of `u8`.
    pub(crate) fn bytes(self, bytes: &[u8]) -> Result<Filled<'s>, Error> {
        let mut sequence = self.sequence()?;
        bytes.iter().try_for_each(|&byte| sequence.push(|slot| slot.write(byte)))?;
        sequence.finish()
    }
}
