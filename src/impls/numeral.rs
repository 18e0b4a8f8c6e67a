//! A number on its way into a type that holds more digits than `f64`.

use alloc::string::String;

use crate::descriptor::attr::Attr;

/// A number as exactly as its format gives it.
pub(crate) enum Numeral {
    /// As JSON spells it. Without a point it may still be a float, as JavaScript writes those.
    Digits(String),
    /// The digits of what is known to be an integer.
    Integer(String),
    Float(f64),
}

opaque! {
    "rtype" Numeral [Attr::Numeral];
}
