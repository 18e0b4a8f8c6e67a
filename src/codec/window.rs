//! A quick test for values that surely keep the rules of their field.
//!
//! For `range = 1..=600` the window is 1 and the 599 numbers after it, which one subtraction and
//! one comparison test. A value outside the window is not yet wrong: the full check decides.

use alloc::string::String;
use core::ops::Bound;

use crate::descriptor::attr::Attr;
use crate::descriptor::rule::Matcher;
use crate::{Field, Number, Rule};

/// The numbers or the text that pass.
pub(super) struct Window {
    /// The bits of the least integer, as an `i64` or `u64` like the field, and how many pass.
    integers: (u64, u64),
    /// Neither end passes.
    floats: (f64, f64),
    /// Both ends pass.
    lengths: (usize, usize),
    pattern: Option<Matcher>,
}

impl Window {
    pub(super) fn of(field: Field) -> Self {
        let mut window =
            Self { integers: (0, 0), floats: (0.0, 0.0), lengths: (0, usize::MAX), pattern: None };
        for attr in field.declared() {
            let Attr::Rule(declared) = attr else { continue };
            match declared.rule {
                Rule::Len { min, max } => window.lengths = (min, max.unwrap_or(usize::MAX)),
                Rule::Pattern(_) => window.pattern = declared.matcher,
                Rule::Range { min, max } => {
                    let kind = declared.ty.unwrapped().kind;
                    let float = |bound, unbounded| match bound {
                        Bound::Included(bound) | Bound::Excluded(bound) => {
                            Number::to_float(bound, kind)
                        }
                        Bound::Unbounded => unbounded,
                    };
                    window.floats = (float(min, f64::NEG_INFINITY), float(max, f64::INFINITY));
                    window.integers = integers(min, max, kind.is_signed()).unwrap_or_default();
                    window.lengths = (1, 0);
                }
            }
        }
        window
    }

    #[inline(always)]
    pub(super) fn has_length(&self, len: usize) -> bool {
        self.lengths.0 <= len && len <= self.lengths.1
    }

    #[inline(always)]
    fn has_text(&self, text: &str) -> bool {
        // A character has one to four bytes.
        self.has_length(text.len())
            && (text.len().div_ceil(4) >= self.lengths.0 || text.is_ascii())
            && self.pattern.is_none_or(|matcher| matches(matcher, text))
    }
}

#[inline(never)]
fn matches(matcher: Matcher, text: &str) -> bool {
    matcher(text).unwrap_or(false)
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
    String => |text, window| window.has_text(text);
}
