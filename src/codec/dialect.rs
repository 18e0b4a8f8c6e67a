//! What the reader asks of its input: JSON, a recording, or the tokens of a public format. All of
//! it is safe: an input that lies gives wrong data, and nothing worse.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};

use super::op::Op;
use super::plan::Plans;
use crate::Error;
use crate::impls::numeral::Numeral;
use crate::tokens::Expected;
pub(crate) use crate::tokens::{Bracket, Left};
use crate::value::scalar::Scalar;
use crate::wire::Model;

/// A kind of input, which can be read again from any value.
pub(crate) trait Dialect: Sized + 'static {
    /// Whether [`Scanner`](Self::Scanner) finds anything, so that the fast path is worth a try.
    const HAS_FAST_PATH: bool;
    /// Whether it is a format on the public traits. Those count parts, take a [`Hint`], and have
    /// what is [`Exotic`].
    const IS_TOKENIZED: bool = false;
    /// If not, only a hint tells what is next, and nothing can be skipped.
    const SELF_DESCRIBING: bool = true;
    /// Whether the readers of the rarer forms are linked only where a type needs them.
    const LINKS_BY_TYPE: bool = false;

    /// A key as the input most likely spells it, made once for each plan.
    type Key: Send + Sync;
    /// What the format keeps about each link, beside the engine's own facts.
    type Note: Send + Sync;
    /// It borrows for `'i`, and may lend text for `'de`.
    type Source<'i, 'de: 'i>: Source<'i, 'de>;
    type Scanner<'i>: FastScan<Self::Key>;

    /// The key that matches `name`, or else nothing at all.
    fn key(name: Option<&str>) -> Self::Key;

    fn note(model: &Model, op: Op) -> Self::Note;

    /// A `static` in a generic function is shared by all its instances, so each format has its own.
    fn plans() -> &'static Plans<Self>;

    /// Links all readers, where that [goes by type](Self::LINKS_BY_TYPE).
    #[inline]
    fn link_all() {}

    /// The number that all of `text` spells, as a key or under Go's `string` option.
    fn parse_number(text: &str) -> Option<Number<'_>>;

    /// The string that all of `text` spells, under Go's `string` option.
    fn parse_string(text: &str) -> Option<String>;
}

/// What the type that is being read would like next.
#[derive(Clone, Copy)]
pub(crate) enum Hint {
    Token(Expected),
    /// An array whose type tells its length.
    Parts(usize),
}

/// A token that JSON has nothing like.
pub(crate) enum Exotic<'i> {
    /// Its value follows.
    Tag(u64),
    Extension(i8, Cow<'i, [u8]>),
    Simple(u8),
}

/// What kind of value comes next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Number,
    Text,
    Array,
    Object,
    /// A `null`, a boolean, bytes that are no text, or no value at all.
    Other,
}

#[derive(Clone, Copy)]
pub(crate) enum Number<'i> {
    /// An integer in decimal digits.
    Integer(&'i str),
    /// Any other number in decimal digits, and the nearest `f64`, which may be infinite.
    Fraction(&'i str, f64),
    Binary(Scalar),
}

impl Number<'_> {
    /// An integer `is_exact` if it cannot be a float that was written without a point.
    pub(crate) fn numeral(self, is_exact: bool) -> Numeral {
        match self {
            Self::Integer(digits) if is_exact => Numeral::Integer(digits.into()),
            Self::Integer(digits) | Self::Fraction(digits, _) => Numeral::Digits(digits.into()),
            Self::Binary(Scalar::F32(float)) => Numeral::Float(float.into()),
            Self::Binary(Scalar::F64(float)) => Numeral::Float(float),
            Self::Binary(integer) => Numeral::Integer(integer.to_string()),
        }
    }
}

/// The nearest `f32` to the decimal that `wide` is nearest to, unless rounding twice could differ.
#[inline]
pub(crate) fn narrow(wide: f64) -> Option<f32> {
    const HALF: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1);
    (wide.to_bits() & (2 * HALF - 1) != HALF).then_some(wide as f32)
}

/// The same for the shortest digits of any float.
#[inline]
pub(crate) fn narrow_shortest(wide: f64) -> Option<f32> {
    narrow(wide).filter(|narrow| narrow.is_normal() || wide == 0.0)
}

/// A position in an input, for the general path. It handles all input, and explains what is wrong.
pub(crate) trait Source<'i, 'de>: Copy {
    fn offset(&self) -> usize;

    /// Moves to an earlier result of [`offset`](Self::offset), or to one of the scanner's.
    fn seek(&mut self, offset: usize);

    #[inline]
    fn at(mut self, offset: usize) -> Self {
        self.seek(offset);
        self
    }

    /// Whether the format is text. One that is not may give a struct as an array, and a variant by
    /// its index.
    fn is_human_readable(&self) -> bool;

    /// Holds until the next hint.
    #[inline(always)]
    fn hint(&mut self, _: Hint) {}

    /// Moves to the start of the next value.
    fn peek(&mut self) -> Class;

    /// The same, where nobody asks what that is.
    #[inline(always)]
    fn pad(&mut self) {
        self.peek();
    }

    /// Passes a `null`, if one is next.
    fn null(&mut self) -> bool;

    /// The same where an option is read. Otherwise it moves to the option's payload.
    #[inline]
    fn none(&mut self) -> Result<bool, Error> {
        Ok(self.null())
    }

    /// Passes an empty array or object, if one is next and the format writes a unit like that.
    fn empty(&mut self, _: Bracket) -> bool {
        false
    }

    fn boolean(&mut self) -> Option<bool>;

    /// Passes the number that [`peek`](Self::peek) has found.
    fn number(&mut self) -> Result<Number<'i>, Error>;

    /// Passes the text that [`peek`](Self::peek) has found.
    fn text(&mut self) -> Result<Cow<'de, str>, Error>;

    /// The same for text that is only looked at.
    fn name(&mut self) -> Result<Cow<'i, str>, Error>;

    /// The text that [`FastScan::name`] has found between two offsets.
    fn scanned_text(&self, _start: usize, _end: usize) -> Option<&'de str> {
        None
    }

    /// Passes a string of bytes, if one is next.
    fn bytes(&mut self) -> Option<Cow<'i, [u8]>> {
        None
    }

    /// The same for serde code, which may keep them.
    fn lent_bytes(&mut self) -> Option<Cow<'de, [u8]>> {
        self.bytes().map(|bytes| bytes.into_owned().into())
    }

    /// Passes such a token, if one is next. All other methods pass over tags.
    fn exotic(&mut self) -> Option<Exotic<'i>> {
        None
    }

    /// Whether a list or map that the scanner has opened may have so many parts.
    #[inline(always)]
    fn claim(&mut self, _: Left) -> bool {
        true
    }

    /// Passes a date or time that is no string, if one is next, and gives its text.
    fn date(&mut self) -> Option<&'i str> {
        None
    }

    /// Passes the opening that [`peek`](Self::peek) has found, and says whether anything is inside.
    /// If not, it passes the closing too. It sets `left`, which the caller keeps for `more`.
    fn open(&mut self, bracket: Bracket, left: &mut Left) -> bool;

    /// Moves to the next element or key and gives true, or passes the closing.
    fn more(&mut self, bracket: Bracket, left: &mut Left) -> Result<bool, Error>;

    /// Fails unless a key is next.
    fn start_key(&mut self) -> Result<(), Error>;

    /// Moves from the end of a key to its value.
    fn end_key(&mut self) -> Result<(), Error>;

    /// Passes a key, up to its value, and gives it if it is text.
    fn key(&mut self) -> Result<Option<Cow<'i, str>>, Error>;

    /// Passes one value and checks its syntax. It may nest `levels` deep.
    fn skip(&mut self, levels: u32) -> Result<(), Error>;

    /// The input between two offsets, if it is JSON.
    fn json(&self, start: usize, end: usize) -> Option<Cow<'de, str>>;

    /// What is next, such as "an array", if it is a value.
    fn describe(&self) -> Option<&'static str>;

    /// The error for what is next, which is no value, where `expected` belongs.
    fn unexpected(&self, expected: &str) -> Error;

    /// The text at `offset`, if well-formed text stands there.
    #[cold]
    fn name_at(&self, offset: usize) -> Option<Cow<'i, str>> {
        let mut scout = self.at(offset);
        (scout.peek() == Class::Text).then(|| scout.name().ok())?
    }

    /// The same, or else the digits of a binary number that stands there.
    #[cold]
    fn spelling_at(&self, offset: usize) -> Option<Cow<'i, str>> {
        self.name_at(offset)
    }

    /// The index of a field or variant at `offset`, if a binary number stands there.
    #[cold]
    fn index_at(&self, offset: usize) -> Option<usize> {
        let mut scout = self.at(offset);
        match (scout.peek() == Class::Number).then(|| scout.number().ok())? {
            Some(Number::Binary(number)) => number.integer(),
            _ => None,
        }
    }
}

/// The usual tokens, for the fast path.
///
/// Each method takes an offset and gives the one after its token. It gives `None` for anything
/// unusual, which is then left to the [`Source`].
#[allow(unused_variables, reason = "the defaults find nothing")]
pub(crate) trait FastScan<Key>: Copy {
    /// Passes the padding before a value, which is most likely none or little.
    fn space(&self, at: usize) -> usize {
        at
    }

    /// Passes the padding before an element, a key or a closing, which may well be long.
    fn gap(&self, at: usize) -> usize {
        at
    }

    fn open(&self, at: usize, bracket: Bracket) -> Option<(usize, Left)> {
        None
    }

    /// Passes the opening of an array whose type has `len` parts.
    #[inline(always)]
    fn open_tuple(&self, at: usize, len: usize) -> Option<(usize, Left)> {
        self.open(at, Bracket::Array)
    }

    fn close(&self, at: usize, bracket: Bracket, left: Left) -> Option<usize> {
        None
    }

    /// Passes what stands between two elements or entries, and begins the second.
    fn comma(&self, at: usize, left: &mut Left) -> Option<usize> {
        None
    }

    /// Passes what stands between a key and its value.
    fn colon(&self, at: usize) -> Option<usize> {
        None
    }

    /// Passes this very key, and its colon.
    fn key(&self, at: usize, key: &Key) -> Option<usize> {
        None
    }

    /// Passes a comma, this very key and its colon, up to the value. It gives the start of the key too.
    fn next_key(&self, at: usize, key: &Key) -> Option<(usize, usize)> {
        None
    }

    /// How much of the input is left, if that is known.
    fn rest(&self, at: usize) -> Option<usize> {
        None
    }

    /// Passes text that the input holds as it is.
    fn name(&self, at: usize) -> Option<(&[u8], usize)> {
        None
    }

    /// Passes what stands on either side of a number that is a key.
    fn quote(&self, at: usize) -> Option<usize> {
        None
    }

    /// Whether an option is `None`, which this passes. Otherwise it gives the start of the payload.
    fn none(&self, at: usize) -> Option<(bool, usize)> {
        None
    }

    fn boolean(&self, at: usize) -> Option<(bool, usize)> {
        None
    }

    fn unsigned<T: TryFrom<u64>>(&self, at: usize) -> Option<(T, usize)> {
        None
    }

    fn signed<T: TryFrom<i64>>(&self, at: usize) -> Option<(T, usize)> {
        None
    }

    fn f32(&self, at: usize) -> Option<(f32, usize)> {
        None
    }

    fn f64(&self, at: usize) -> Option<(f64, usize)> {
        None
    }

    /// The same without a call, for a loop that reads little else.
    #[inline(always)]
    fn inline_f64(&self, at: usize) -> Option<(f64, usize)> {
        self.f64(at)
    }

    /// Whether the number at `at` seems to be one for [`fraction`](Self::fraction).
    fn has_point(&self, at: usize) -> bool {
        false
    }

    /// Passes a number that is surely no integer.
    fn fraction(&self, at: usize) -> Option<(f64, usize)> {
        None
    }

    fn string(&self, at: usize) -> Option<(String, usize)> {
        None
    }
}

/// The scanner of a format without a fast path.
impl<Key> FastScan<Key> for () {}
