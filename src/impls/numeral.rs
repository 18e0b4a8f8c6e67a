//! A number on its way into a type that holds more digits than `f64`.

use alloc::string::String;

use crate::raw::attr::Attr;

/// A number as exactly as its format gives it.
pub(crate) enum Numeral {
    /// As JSON spells it.
    Digits(String),
    #[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "JSON gives digits"))]
    Float(f64),
}

opaque! {
    "rtype" Numeral [Attr::Numeral];
}
