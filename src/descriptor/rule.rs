//! The rules that a field declares about its value.

use core::ops::Bound;

/// What `#[reflect(range = ..)]`, `len` or `pattern` demands of a field.
///
/// A rule is about what lies inside the field's options, pointers and newtypes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// The number lies between these bounds. NaN lies in no range.
    Range {
        /// The lower bound.
        min: Bound<Number>,
        /// The upper bound.
        max: Bound<Number>,
    },
    /// The text has so many characters, or the collection so many elements or entries.
    Len {
        /// The least length that is allowed.
        min: usize,
        /// The greatest length that is allowed.
        max: Option<usize>,
    },
    /// The text has a match, anywhere, for this regular expression of ECMA-262.
    Pattern(&'static str),
}

/// A bound of a [`Rule::Range`], of the same class as the number that it is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// For a signed integer.
    Signed(i128),
    /// For an unsigned integer.
    Unsigned(u128),
    /// For a float. The bound of an `f32` has the digits that it is written with: `0.1` stays `0.1`.
    Float(f64),
}
