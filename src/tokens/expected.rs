//! What a type tells a format about the next value.

/// What the type that is being read would like next.
///
/// ```
/// # #[cfg(feature = "json")] {
/// use rtype::format::{Expected, Input, Malformed, Token, Width};
///
/// fn token<'de>(input: &mut Input<'de>, expected: Expected) -> Result<Token<'de>, Malformed> {
///     match expected {
///         Expected::Bool => Ok(Token::Bool(input.byte()? != 0)),
///         Expected::Unsigned(Width::Bits8) => Ok(Token::Unsigned(input.byte()?.into())),
///         _ => Err(Malformed::Invalid("the format has no such type")),
///     }
/// }
///
/// assert_eq!(token(&mut Input::new(&[1]), Expected::Bool), Ok(Token::Bool(true)));
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expected {
    /// Whatever is there.
    Any,
    /// Whatever is there, only to find its end while more input may still arrive. A string that
    /// comes in pieces can be given as an array of those, so that none is passed twice.
    Extent,
    /// A unit.
    Unit,
    /// `None`, or else a payload and any mark before it.
    Option,
    /// A boolean.
    Bool,
    /// An unsigned integer. In a format that does not describe itself, the index of a variant is
    /// one of 32 bits.
    Unsigned(Width),
    /// A signed integer.
    Signed(Width),
    /// An `f32`.
    F32,
    /// An `f64`.
    F64,
    /// A string or a `char`.
    Text,
    /// A string of bytes.
    Bytes,
    /// The start of a list or set.
    Array,
    /// The start of a map.
    Map,
}

/// The size of an integer's type. A `usize` or `isize` has 64 bits on every machine.
///
/// ```
/// # #[cfg(feature = "json")]
/// assert_eq!(rtype::format::Width::Bits16.bits(), 16);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say all")]
pub enum Width {
    Bits8,
    Bits16,
    Bits32,
    Bits64,
    Bits128,
}

impl Width {
    /// How many bits that is.
    #[inline]
    pub const fn bits(self) -> u32 {
        8 << self as u32
    }
}
