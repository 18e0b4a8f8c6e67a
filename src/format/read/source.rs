//! The tokens of a format, for the general path.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use core::marker::PhantomData;

use super::extent::{Extent, STRAY_END, syntax, token};
use crate::Error;
use crate::codec::block::utf8;
use crate::codec::dialect::{Bracket, Class, Exotic, Hint, Left, Number, Source};
use crate::error::error;
use crate::format::{Expected, Input, Malformed, Scan, Token};
use crate::value::scalar::Scalar;

/// In a format that does not describe itself, so many elements of a document may have no bytes.
const MOST_EMPTY_PARTS: usize = 1 << 16;

pub(super) struct Cursor<'de, F> {
    bytes: &'de [u8],
    at: usize,
    hint: Hint,
    /// How many more parts the lists and maps may claim, in a format that does not describe itself.
    unclaimed: usize,
    max_levels: u32,
    format: PhantomData<fn() -> F>,
}

impl<F> Copy for Cursor<'_, F> {}

impl<F> Clone for Cursor<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

type Found<'de> = Result<(Token<'de>, usize), Malformed>;

impl<'de, F: Scan> Cursor<'de, F> {
    #[inline]
    pub(super) fn new(bytes: &'de [u8], max_levels: u32) -> Self {
        let (hint, unclaimed) = (Hint::Token(Expected::Any), bytes.len() + MOST_EMPTY_PARTS);
        Self { bytes, at: 0, hint, unclaimed, max_levels, format: PhantomData }
    }

    /// The first token of the next value, past its tags, and where that token ends.
    fn find(&self, hint: Hint) -> Found<'de> {
        let expected = match hint {
            Hint::Parts(len) if !F::SELF_DESCRIBING => {
                return Ok((Token::Array(Some(len)), self.at));
            }
            Hint::Token(Expected::Unit) if !F::SELF_DESCRIBING => {
                return Ok((Token::Null, self.at));
            }
            Hint::Token(Expected::Any) if !F::SELF_DESCRIBING => return Err(UNTOLD),
            Hint::Token(expected) => expected,
            Hint::Parts(_) => Expected::Any,
        };
        let mut at = self.at;
        loop {
            match token::<F>(self.bytes, at, expected)? {
                (Token::Tag(_), end) => at = end,
                (Token::Some, end) if F::SELF_DESCRIBING && expected != Expected::Option => {
                    at = end
                }
                (Token::Array(Some(len)) | Token::Map(Some(len)), _) if len > self.unclaimed => {
                    return Err(Malformed::Invalid(
                        "this length is more than an input of this size can hold",
                    ));
                }
                (Token::End, _) => return Err(STRAY_END),
                found => return Ok(found),
            }
        }
    }

    /// Passes the next token if `pick` finds something in it.
    #[inline]
    fn next_if<T>(&mut self, hint: Hint, pick: impl FnOnce(Token<'de>) -> Option<T>) -> Option<T> {
        let (token, end) = self.find(hint).ok()?;
        pick(token).inspect(|_| self.at = end)
    }

    /// Passes the end of an array or map that did not tell its length, if it is next.
    fn pass_end(&mut self) -> bool {
        let found = token::<F>(self.bytes, self.at, Expected::Extent);
        let Ok((Token::End, end)) = found else { return false };
        self.at = end;
        true
    }
}

const UNTOLD: Malformed =
    Malformed::Invalid("only a format that describes itself can tell what this is");

#[cold]
fn untold() -> Error {
    error!(Unsupported, "this is read without a type, which needs a format that describes itself")
}

impl<'i, 'de: 'i, F: Scan> Source<'i, 'de> for Cursor<'de, F> {
    #[inline(always)]
    fn offset(&self) -> usize {
        self.at
    }

    #[inline(always)]
    fn seek(&mut self, offset: usize) {
        self.at = offset;
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        F::HUMAN_READABLE
    }

    #[inline(always)]
    fn hint(&mut self, hint: Hint) {
        self.hint = hint;
    }

    fn peek(&mut self) -> Class {
        match self.find(self.hint) {
            Ok((Token::Text(_), _)) => Class::Text,
            Ok((Token::Array(_), _)) => Class::Array,
            Ok((Token::Map(_), _)) => Class::Object,
            Ok((Token::Unsigned(_) | Token::Signed(_) | Token::F32(_) | Token::F64(_), _)) => {
                Class::Number
            }
            _ => Class::Other,
        }
    }

    #[inline(always)]
    fn pad(&mut self) {}

    fn null(&mut self) -> bool {
        let hint = if F::SELF_DESCRIBING { Hint::Token(Expected::Unit) } else { self.hint };
        self.next_if(hint, |token| matches!(token, Token::Null).then_some(())).is_some()
    }

    fn none(&mut self) -> Result<bool, Error> {
        match self.find(Hint::Token(Expected::Option)) {
            Ok((token @ (Token::Null | Token::Some), end)) => {
                self.at = end;
                Ok(matches!(token, Token::Null))
            }
            Ok(_) => Ok(false),
            Err(fault) => Err(syntax(fault, self.at)),
        }
    }

    /// MessagePack writes a unit struct as an empty array.
    fn empty(&mut self, bracket: Bracket) -> bool {
        let is_empty = |token| match bracket {
            Bracket::Array => matches!(token, Token::Array(Some(0))),
            Bracket::Object => matches!(token, Token::Map(Some(0))),
        };
        F::SELF_DESCRIBING
            && self.next_if(self.hint, |token| is_empty(token).then_some(())).is_some()
    }

    fn boolean(&mut self) -> Option<bool> {
        self.next_if(
            self.hint,
            |token| if let Token::Bool(value) = token { Some(value) } else { None },
        )
    }

    fn number(&mut self) -> Result<Number<'i>, Error> {
        let number = self.next_if(self.hint, |token| match token {
            Token::Unsigned(value) => Some(Scalar::Unsigned(value)),
            Token::Signed(value) => Some(Scalar::Signed(value)),
            Token::F32(value) => Some(Scalar::F32(value)),
            Token::F64(value) => Some(Scalar::F64(value)),
            _ => None,
        });
        number.map(Number::Binary).ok_or_else(|| self.unexpected("a number"))
    }

    fn text(&mut self) -> Result<Cow<'de, str>, Error> {
        let Ok((Token::Text(bytes), end)) = self.find(self.hint) else {
            return Err(self.unexpected("a string"));
        };
        let text = match bytes {
            Cow::Borrowed(bytes) => utf8(bytes).map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        };
        text.inspect(|_| self.at = end)
            .ok_or_else(|| syntax(Malformed::Invalid("the string is not UTF-8"), self.at))
    }

    fn name(&mut self) -> Result<Cow<'i, str>, Error> {
        self.text()
    }

    #[inline]
    fn scanned_text(&self, start: usize, _: usize) -> Option<&'de str> {
        utf8(F::text(&mut Input::new(self.bytes.get(start..)?))?)
    }

    fn bytes(&mut self) -> Option<Cow<'i, [u8]>> {
        self.lent_bytes()
    }

    fn lent_bytes(&mut self) -> Option<Cow<'de, [u8]>> {
        self.next_if(
            self.hint,
            |token| if let Token::Bytes(bytes) = token { Some(bytes) } else { None },
        )
    }

    fn exotic(&mut self) -> Option<Exotic<'i>> {
        let (token, end) = token::<F>(self.bytes, self.at, Expected::Any).ok()?;
        let exotic = match token {
            Token::Tag(tag) => Exotic::Tag(tag),
            Token::Extension(kind, data) => Exotic::Extension(kind, data),
            Token::Simple(value) => Exotic::Simple(value),
            _ => return None,
        };
        self.at = end;
        Some(exotic)
    }

    #[inline(always)]
    fn claim(&mut self, left: Left) -> bool {
        F::SELF_DESCRIBING
            || self.unclaimed.checked_sub(left.0).map(|rest| self.unclaimed = rest).is_some()
    }

    fn open(&mut self, _: Bracket, left: &mut Left) -> bool {
        let len = self.next_if(self.hint, |token| match token {
            Token::Array(len) | Token::Map(len) => Some(len),
            _ => None,
        });
        // Where the format now denies what it has said, reading a part fails or moves on.
        *left = len.unwrap_or(Some(1)).map_or(Left::UNKNOWN, Left);
        if let Hint::Token(_) = self.hint {
            self.claim(*left);
        }
        if *left == Left::UNKNOWN { !self.pass_end() } else { left.take() }
    }

    #[inline]
    fn more(&mut self, _: Bracket, left: &mut Left) -> Result<bool, Error> {
        Ok(if *left == Left::UNKNOWN { !self.pass_end() } else { left.take() })
    }

    #[inline(always)]
    fn start_key(&mut self) -> Result<(), Error> {
        self.hint = Hint::Token(Expected::Any);
        Ok(())
    }

    #[inline(always)]
    fn end_key(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn key(&mut self) -> Result<Option<Cow<'i, str>>, Error> {
        self.start_key()?;
        let name_in_bytes = |token| match token {
            Token::Bytes(Cow::Borrowed(bytes)) => utf8(bytes).map(Cow::Borrowed),
            _ => None,
        };
        match self.peek() {
            Class::Text => self.text().map(Some),
            // Python writes `{b"a": 5}` so.
            _ if { *self }.next_if(self.hint, name_in_bytes).is_some() => {
                Ok(self.next_if(self.hint, name_in_bytes))
            }
            // The levels around a key count only where it is read.
            _ => self.skip(self.max_levels).map(|()| None),
        }
    }

    fn skip(&mut self, levels: u32) -> Result<(), Error> {
        if !F::SELF_DESCRIBING {
            return Err(untold());
        }
        let mut extent = Extent::new(self.at, levels);
        extent.find::<F>(self.bytes, Expected::Any).map_err(|stop| extent.error(stop))?;
        self.at = extent.at;
        Ok(())
    }

    fn json(&self, _: usize, _: usize) -> Option<Cow<'de, str>> {
        None
    }

    fn describe(&self) -> Option<&'static str> {
        Some(match self.find(self.hint).ok()?.0 {
            Token::Null => "`null`",
            Token::Some => "an option",
            Token::Bool(_) => "a boolean",
            Token::Unsigned(_) | Token::Signed(_) => "an integer",
            Token::F32(_) | Token::F64(_) => "a floating point number",
            Token::Text(_) => "a string",
            Token::Bytes(_) => "bytes",
            Token::Array(_) => "an array",
            Token::Map(_) => "a map",
            Token::Extension(..) => "an extension",
            Token::Simple(_) => "a simple value",
            Token::Tag(_) | Token::End => return None,
        })
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> Error {
        match (self.find(self.hint), self.hint) {
            (_, Hint::Token(Expected::Any)) if !F::SELF_DESCRIBING => untold(),
            (Err(fault), _) => syntax(fault, self.at),
            _ => {
                let found = self.describe().unwrap_or("another");
                error!(TypeMismatch, "expected {expected} that the type can hold, found {found}")
            }
        }
        .located(self.at)
    }

    #[cold]
    fn spelling_at(&self, offset: usize) -> Option<Cow<'i, str>> {
        let digits = || match self.at(offset).number() {
            Ok(Number::Binary(number)) => Some(number.to_string().into()),
            _ => None,
        };
        self.name_at(offset).or_else(digits)
    }
}
