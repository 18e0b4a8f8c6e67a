//! Checking a value against a declared rule.

use alloc::format;
use alloc::string::{String, ToString};
use core::cmp::Ordering;
use core::ops::Bound;

use super::scalar::Scalar;
use crate::descriptor::rule::DeclaredRule;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::{Error, Kind, Number, Rule, Value};

/// A value that leads back to itself through nothing but wrappers is given up after so many.
const MOST_WRAPPERS: usize = 256;

impl Value<'_> {
    /// Checks what lies inside the options, pointers and newtypes of this value. `None` passes.
    pub(super) fn check_rule(self, declared: &DeclaredRule) -> Result<(), Error> {
        let mut place = self.0;
        for _ in 0..MOST_WRAPPERS {
            let inner = match place.shape() {
                Shape::Option(_) => place.payload(),
                Shape::Pointer(_) => Some(place.target()?),
                Shape::Struct(_) if place.ty().0.newtype_field().is_some() => {
                    Some(place.struct_field_at(0).map_err(|_| self.unsuited())?)
                }
                _ => {
                    return Value(place).check_bare(declared).map_err(|error| {
                        if self.ty().reaches_secret() { error.redacted() } else { error }
                    });
                }
            };
            let Some(inner) = inner else { return Ok(()) };
            place = inner;
        }
        Err(self.unsuited())
    }

    #[inline]
    fn check_bare(self, declared: &DeclaredRule) -> Result<(), Error> {
        match declared.rule {
            Rule::Range { min, max } => {
                let number =
                    self.0.scalar().filter(|_| self.kind().is_integer() || self.kind().is_float());
                let number = number.ok_or_else(|| self.unsuited())?;
                let is_within = |bound: Bound<Number>, side| match bound {
                    Bound::Included(bound) => {
                        compare(number, bound).is_some_and(|it| it == side || it.is_eq())
                    }
                    Bound::Excluded(bound) => compare(number, bound) == Some(side),
                    Bound::Unbounded => true,
                };
                match is_within(min, Ordering::Greater) && is_within(max, Ordering::Less) {
                    true => Ok(()),
                    false => Err(out_of_range(self.kind(), min, max, number)),
                }
            }
            Rule::Len { min, max } => {
                let characters = self.0.text().map(|text| text.chars().count());
                let len = characters.or_else(|| self.0.len()).ok_or_else(|| self.unsuited())?;
                match min <= len && max.is_none_or(|max| len <= max) {
                    true => Ok(()),
                    false => Err(wrong_len(self.kind(), min, max, len)),
                }
            }
            Rule::Pattern(source) => {
                let (text, matcher) =
                    self.0.text().zip(declared.matcher).ok_or_else(|| self.unsuited())?;
                match matcher(text)? {
                    true => Ok(()),
                    false => Err(error!(
                        Invalid,
                        "expected text that matches `{source}`, found other text"
                    )),
                }
            }
        }
    }

    /// The compiler cannot tell this of a pointer that a newtype or an alias hides.
    #[cold]
    fn unsuited(self) -> Error {
        let ty = self.ty();
        error!(
            Unsupported,
            "the field's rule does not suit `{ty}`; `range` needs a number, `len` text or a collection, and `pattern` text"
        )
    }
}

/// Gives nothing for NaN.
#[inline]
fn compare(number: Scalar, bound: Number) -> Option<Ordering> {
    let (number, bound) = match number {
        Scalar::Signed(number) => (Number::Signed(number), bound),
        Scalar::Unsigned(number) => (Number::Unsigned(number), bound),
        Scalar::F32(number) => {
            (Number::Float(number.into()), Number::Float(bound.to_float(Kind::F32)))
        }
        Scalar::F64(number) => (Number::Float(number), Number::Float(bound.to_float(Kind::F64))),
        Scalar::Bool(_) | Scalar::Char(_) => return None,
    };
    number.compare(bound)
}

#[cold]
fn out_of_range(kind: Kind, min: Bound<Number>, max: Bound<Number>, found: Scalar) -> Error {
    let spell = |bound: Number| match bound.for_kind(kind) {
        Number::Signed(number) => number.to_string(),
        Number::Unsigned(number) => number.to_string(),
        Number::Float(number) => format!("{number:?}"),
    };
    let side = |bound: Bound<Number>, included: &str, excluded: &str| match bound {
        Bound::Included(bound) => Some(format!("{included} {}", spell(bound))),
        Bound::Excluded(bound) => Some(format!("{excluded} {}", spell(bound))),
        Bound::Unbounded => None,
    };
    let expected: String =
        match (side(min, "at least", "more than"), side(max, "at most", "less than")) {
            (Some(min), Some(max)) => format!("{min} and {max}"),
            (min, max) => min.or(max).unwrap_or_default(),
        };
    error!(Invalid, "expected {expected}, found {found}")
}

#[cold]
fn wrong_len(kind: Kind, min: usize, max: Option<usize>, found: usize) -> Error {
    let (one, many) = match kind {
        Kind::Str | Kind::String => ("character", "characters"),
        Kind::Map => ("entry", "entries"),
        _ => ("element", "elements"),
    };
    let unit = if max.unwrap_or(min) == 1 { one } else { many };
    let expected = match max {
        Some(max) if max == min => min.to_string(),
        Some(max) if min == 0 => format!("at most {max}"),
        Some(max) => format!("{min} to {max}"),
        None => format!("at least {min}"),
    };
    error!(Invalid, "expected {expected} {unit}, found {found}")
}
