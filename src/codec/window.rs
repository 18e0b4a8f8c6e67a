//! A quick test for values that surely keep the rules of their field.
//!
//! For `range = 1..=600` the window is 1 and the 599 numbers after it, which one subtraction and
//! one comparison test. A value outside the window is not yet wrong: the full check decides.

use alloc::string::String;
use core::ops::Bound;

use crate::descriptor::shape::Shape;
use crate::{Field, Number, Rule, Value};

/// The numbers or lengths that pass. A part that the rules are not about holds nothing.
pub(super) struct Window {
    /// The bits of the least integer, as an `i64` or `u64` like the field, and how many pass.
    integers: (u64, u64),
    /// Neither end passes.
    floats: (f64, f64),
    /// Both ends pass.
    lengths: (usize, usize),
}

impl Window {
    const EMPTY: Self = Self { integers: (0, 0), floats: (0.0, 0.0), lengths: (1, 0) };

    pub(super) fn of(field: Field) -> Self {
        let mut rules = field.rules();
        match (rules.next(), rules.next()) {
            (Some(Rule::Len { min, max }), None) => {
                Self { lengths: (min, max.unwrap_or(usize::MAX)), ..Self::EMPTY }
            }
            (Some(Rule::Range { min, max }), None) => {
                let kind = field.ty().0.unwrapped().kind;
                let float = |bound, unbounded| match bound {
                    Bound::Included(bound) | Bound::Excluded(bound) => {
                        Number::to_float(bound, kind)
                    }
                    Bound::Unbounded => unbounded,
                };
                let floats = (float(min, f64::NEG_INFINITY), float(max, f64::INFINITY));
                let integers = integers(min, max, kind.is_signed()).unwrap_or_default();
                Self { integers, floats, ..Self::EMPTY }
            }
            _ => Self::EMPTY,
        }
    }

    /// The same test for text or a collection, or an option of one.
    #[inline]
    pub(super) fn holds(&self, value: Value<'_>) -> bool {
        let place = match value.0.shape() {
            Shape::Option(_) => value.0.payload(),
            _ => Some(value.0),
        };
        place.is_none_or(|place| match place.shape() {
            Shape::String => place.string().is_some_and(|text| text.is_in(self)),
            Shape::Vec(_) | Shape::List(_) | Shape::Map(_) => {
                place.len().is_some_and(|len| self.has_length(len))
            }
            _ => false,
        })
    }

    #[inline(always)]
    fn has_length(&self, len: usize) -> bool {
        self.lengths.0 <= len && len <= self.lengths.1
    }
}

/// The integers of 64 bits between the bounds.
fn integers(min: Bound<Number>, max: Bound<Number>, is_signed: bool) -> Option<(u64, u64)> {
    let (lowest, highest): (i128, i128) = match is_signed {
        true => (i64::MIN.into(), i64::MAX.into()),
        false => (0, u64::MAX.into()),
    };
    let integer = |bound| match bound {
        Number::Signed(number) => Some(number),
        Number::Unsigned(number) => number.try_into().ok(),
        Number::Float(_) => None,
    };
    let end = |bound, inwards: i128, unbounded| match bound {
        Bound::Included(bound) => integer(bound),
        Bound::Excluded(bound) => integer(bound)?.checked_add(inwards),
        Bound::Unbounded => Some(unbounded),
    };
    let (least, greatest) = (end(min, 1, lowest)?.max(lowest), end(max, -1, highest)?.min(highest));
    let further = u64::try_from(greatest.checked_sub(least)?).ok()?;
    Some((least as u64, further.saturating_add(1)))
}

/// A primitive of the fast path.
pub(super) trait Windowed {
    fn is_in(&self, window: &Window) -> bool;
}

macro_rules! windowed {
    ($($($ty:ty),+ => |$value:ident, $window:ident| $test:expr;)*) => {$($(
        #[allow(clippy::useless_conversion, reason = "the widest type shares the test")]
        impl Windowed for $ty {
            #[inline(always)]
            fn is_in(&self, $window: &Window) -> bool {
                let $value = self;
                $test
            }
        }
    )+)*};
}

windowed! {
    bool => |_value, _window| false;
    u8, u16, u32, u64 => |value, window| u64::from(*value).wrapping_sub(window.integers.0) < window.integers.1;
    i8, i16, i32, i64 => |value, window| (i64::from(*value) as u64).wrapping_sub(window.integers.0) < window.integers.1;
    f32, f64 => |value, window| window.floats.0 < f64::from(*value) && f64::from(*value) < window.floats.1;
    // A character has one to four bytes.
    String => |text, window| window.has_length(text.len()) && (text.len().div_ceil(4) >= window.lengths.0 || text.is_ascii());
}
