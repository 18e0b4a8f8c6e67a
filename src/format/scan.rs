//! What a format supplies to be read.

use alloc::borrow::Cow;

use super::{Expected, Format, Width};

/// Splits the input of a format into tokens. The engine does the rest.
///
/// Only [`token`](Self::token) is required. The methods that give an option are short cuts for what is usual.
/// Where one gives `None`, the engine goes back and asks `token`, so a short cut need not know
/// every spelling or explain a fault.
///
/// The engine goes back in the input to read flattened and tagged forms, so a token must not
/// depend on those before it. The [module](super) has an example.
pub trait Scan: Format {
    /// Whether each token's own bytes tell where it ends, as those of `12` in text do not. A stream
    /// can then give a value as soon as its last byte has come, and need not wait for another.
    const SELF_DELIMITING: bool = false;

    /// Passes the next token, and any padding before it.
    ///
    /// A format that describes itself may ignore what is `expected`. One that does not reads
    /// just that: it is never asked for [`Any`](Expected::Any), a unit, or the start of a struct,
    /// tuple or array, whose lengths the type tells.
    ///
    /// # Errors
    ///
    /// If the bytes are no token. The engine adds the path and the offset.
    fn token<'de>(input: &mut Input<'de>, expected: Expected) -> Result<Token<'de>, Malformed>;

    /// Passes what may follow the last value, such as a line break. By default nothing may.
    #[inline]
    fn padding(_: &mut Input<'_>) {}

    /// Whether an option is `None`. It passes the token that says so, or a [`Token::Some`].
    #[inline]
    fn none(input: &mut Input<'_>) -> Option<bool> {
        let mut ahead = *input;
        let token = Self::token(&mut ahead, Expected::Option).ok()?;
        if matches!(token, Token::Null | Token::Some) {
            *input = ahead;
        }
        (!matches!(token, Token::Tag(_))).then_some(matches!(token, Token::Null))
    }

    /// Passes a boolean.
    #[inline]
    fn boolean(input: &mut Input<'_>) -> Option<bool> {
        let Ok(Token::Bool(value)) = Self::token(input, Expected::Bool) else { return None };
        Some(value)
    }

    /// Passes an integer for an unsigned type. The engine checks that it fits.
    #[inline]
    fn unsigned(input: &mut Input<'_>, width: Width) -> Option<u64> {
        Self::token(input, Expected::Unsigned(width)).ok()?.integer()
    }

    /// Passes an integer for a signed type. The engine checks that it fits.
    #[inline]
    fn signed(input: &mut Input<'_>, width: Width) -> Option<i64> {
        Self::token(input, Expected::Signed(width)).ok()?.integer()
    }

    /// Passes a float for an `f32`.
    #[inline]
    fn f32(input: &mut Input<'_>) -> Option<f32> {
        let Ok(Token::F32(value)) = Self::token(input, Expected::F32) else { return None };
        Some(value)
    }

    /// Passes a float for an `f64`.
    #[inline]
    fn f64(input: &mut Input<'_>) -> Option<f64> {
        let Ok(Token::F64(value)) = Self::token(input, Expected::F64) else { return None };
        Some(value)
    }

    /// Passes text that the input holds as it is. The engine checks that it is UTF-8.
    #[inline]
    fn text<'de>(input: &mut Input<'de>) -> Option<&'de [u8]> {
        match Self::token(input, Expected::Text) {
            Ok(Token::Text(Cow::Borrowed(text))) => Some(text),
            _ => None,
        }
    }

    /// Passes the start of an array that tells its length, and gives that.
    #[inline]
    fn array(input: &mut Input<'_>) -> Option<usize> {
        let Ok(Token::Array(len)) = Self::token(input, Expected::Array) else { return None };
        len
    }

    /// Passes the start of a map that tells how many entries it has, and gives that.
    #[inline]
    fn map(input: &mut Input<'_>) -> Option<usize> {
        let Ok(Token::Map(len)) = Self::token(input, Expected::Map) else { return None };
        len
    }
}

/// A value without parts, or the start or end of one that has some.
///
/// ```
/// use rtype::format::Token;
///
/// // `[7]`, in a format that counts and in one that does not.
/// let counted = [Token::Array(Some(1)), Token::Unsigned(7)];
/// let ended = [Token::Array(None), Token::Unsigned(7), Token::End];
/// assert_eq!(counted[1], ended[1]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Token<'de> {
    /// A unit, or `None`.
    Null,
    /// Stands before the payload of an option, in a format that marks it.
    Some,
    /// `true` or `false`.
    Bool(bool),
    /// An integer that is not negative.
    Unsigned(u128),
    /// An integer of either sign.
    Signed(i128),
    /// A float of single precision.
    F32(f32),
    /// A float of double precision.
    F64(f64),
    /// A string. The engine checks that it is UTF-8. Only a borrowed one can fill a `&str`.
    Text(Cow<'de, [u8]>),
    /// Bytes that are no text.
    Bytes(Cow<'de, [u8]>),
    /// So many values follow, or else all up to an [`End`](Self::End). The engine does not trust
    /// the length.
    Array(Option<usize>),
    /// The same for entries, each a key and then a value. Any value can be a key.
    Map(Option<usize>),
    /// Ends an array or map that did not tell its length.
    End,
    /// Says more about the value that follows. A [`Tagged`](super::Tagged) keeps it, and other
    /// types pass over it.
    Tag(u64),
    /// See [`Extension`](super::Extension).
    Extension(i8, Cow<'de, [u8]>),
    /// See [`Simple`](super::Simple).
    Simple(u8),
}

impl Token<'_> {
    #[inline]
    fn integer<T: TryFrom<u128> + TryFrom<i128>>(&self) -> Option<T> {
        match *self {
            Self::Unsigned(value) => value.try_into().ok(),
            Self::Signed(value) => value.try_into().ok(),
            _ => None,
        }
    }
}

/// Why bytes are no token. The engine makes a `Syntax` error of it.
///
/// ```
/// use rtype::format::{Input, Malformed};
///
/// assert_eq!(Input::new(&[1]).take(2), Err(Malformed::Truncated));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Malformed {
    /// The input ends too early. A stream then waits for more.
    Truncated,
    /// With the message. It cannot quote the input, which may hold a secret.
    Invalid(&'static str),
}

/// What is left of the input. Copy it to look ahead.
///
/// ```
/// use rtype::format::{Input, Malformed};
///
/// let mut input = Input::new(&[2, b'h', b'i', 1, 0]);
/// let len = input.byte()?;
/// assert_eq!(input.take(len.into())?, b"hi");
/// assert_eq!(u16::from_be_bytes(input.array()?), 256);
/// assert!(input.rest().is_empty());
/// # Ok::<(), Malformed>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Input<'de>(&'de [u8]);

impl<'de> Input<'de> {
    /// All of `bytes`.
    #[inline]
    pub const fn new(bytes: &'de [u8]) -> Self {
        Self(bytes)
    }

    /// The bytes that are not passed yet.
    #[inline]
    pub const fn rest(&self) -> &'de [u8] {
        self.0
    }

    /// Passes one byte.
    ///
    /// # Errors
    ///
    /// `Truncated` at the end.
    #[inline]
    pub fn byte(&mut self) -> Result<u8, Malformed> {
        self.array().map(|[byte]| byte)
    }

    /// Passes `N` bytes.
    ///
    /// # Errors
    ///
    /// `Truncated` if fewer are left.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (&first, rest) = self.0.split_first_chunk().ok_or(Malformed::Truncated)?;
        self.0 = rest;
        Ok(first)
    }

    /// Passes `len` bytes.
    ///
    /// # Errors
    ///
    /// `Truncated` if fewer are left.
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'de [u8], Malformed> {
        let (first, rest) = self.0.split_at_checked(len).ok_or(Malformed::Truncated)?;
        self.0 = rest;
        Ok(first)
    }
}
