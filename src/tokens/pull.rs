//! What serde code reads from.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec;

use super::{Bracket, Expected, Left};
use crate::Error;

/// The tokens of one value, which may borrow for `'de`.
///
/// Serde code may leave a part half read, as after an error that it passes over. The next call
/// with the same [`Frame`] goes on after that part.
///
/// The `plain` methods are short cuts for what is usual, with results that fit registers. Where
/// one gives `None` it has passed nothing, and the general method does the work.
pub(crate) trait Pull<'de> {
    fn is_human_readable(&self) -> bool {
        true
    }

    /// Whether a field or variant may go by its index.
    fn has_indexes(&self) -> bool {
        false
    }

    /// Passes the next value, unless it has parts.
    fn token(&mut self, want: Want<'_>) -> Result<Token<'de>, Error>;

    /// Moves to the next element of the array that was found, or passes its end and gives false.
    fn element(&mut self, _: &mut Frame) -> Result<bool, Error> {
        Ok(false)
    }

    /// The same for the next entry of an object.
    fn key(&mut self, _: &mut Frame) -> Result<Key<'de>, Error> {
        Ok(Key::End)
    }

    fn plain_text(&mut self) -> Option<&'de str> {
        None
    }

    fn plain_integer(&mut self) -> Option<i64> {
        None
    }

    fn plain_boolean(&mut self) -> Option<bool> {
        None
    }

    /// Whether an option is next that is `None`, which this passes.
    fn plain_none(&mut self) -> Option<bool> {
        None
    }

    /// What opens next. It passes nothing.
    fn plain_opening(&mut self) -> Option<Bracket> {
        None
    }

    fn plain_element(&mut self, _: &mut Frame) -> Option<bool> {
        None
    }

    /// It also gives `None` after it has passed the end, and then the frame is over.
    fn plain_key(&mut self, _: &mut Frame) -> Option<&'de str> {
        None
    }

    /// Ends a frame whose visitor wants no more, if only the visitor knows where that ends.
    fn leave(&mut self, _: &Frame) -> bool {
        false
    }

    /// Moves from a [`Key::Other`] to its value.
    fn value(&mut self, _: &Frame) {}

    /// Says that `error` arose in the frame's current part, or else in the key of that.
    fn blame(&self, _: &Frame, error: Error, _is_in_key: bool) -> Error {
        error
    }
}

/// What serde code has asked for, where that changes the token.
#[derive(Clone, Copy)]
pub(crate) enum Want<'a> {
    Any,
    /// Anything, with a number as its digits.
    #[cfg_attr(not(feature = "serde_json"), expect(dead_code))]
    Exact,
    Bool,
    Number(Expected),
    WideInteger(Expected),
    F32,
    Text,
    /// That of a field or variant, or else its index.
    Name,
    Bytes,
    Unit,
    List,
    Tuple(usize),
    Map,
    /// `Null`, or else `Some`, which passes nothing.
    Option,
    /// Always `Some`.
    Newtype,
    Struct(&'a &'static [&'static str]),
    Enum(&'a &'static [&'static str]),
    /// The JSON of the next value, as text.
    Raw,
    /// `Null`, for any value.
    Ignored,
}

pub(crate) enum Token<'de> {
    Null,
    Some,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    WideUnsigned(Box<u128>),
    WideSigned(Box<i128>),
    Float(f64),
    Digits(String),
    Text(Cow<'de, str>),
    Bytes(Cow<'de, [u8]>),
    Open(Bracket),
}

pub(crate) enum Key<'de> {
    /// It is passed, up to its value.
    Text(Cow<'de, str>),
    /// It is the next value.
    Other,
    End,
}

/// How far an array or object is read.
#[derive(Default)]
pub(crate) struct Frame {
    /// How many parts have begun.
    pub(crate) count: usize,
    pub(crate) left: Left,
    pub(crate) is_over: bool,
    /// How much deeper the parts may nest.
    pub(crate) levels: u32,
    /// Where the current part starts, and the key of that.
    pub(crate) start: usize,
    pub(crate) key_start: Option<usize>,
    /// The keys of a struct, or the variants of an enum.
    pub(crate) names: Option<&'static [&'static str]>,
    pub(crate) is_enum: bool,
    pub(crate) rest: Option<Box<Rest>>,
}

/// What few objects need.
#[derive(Default)]
pub(crate) struct Rest {
    /// Where the keys of a flattened part start.
    pub(crate) picked: Option<vec::IntoIter<usize>>,
    /// The keys so far, where none may come twice.
    pub(crate) seen: BTreeSet<String>,
}

/// Gives copies in place of what its source lends.
pub(super) struct Copying<'a, 'de>(pub(super) &'a mut dyn Pull<'de>);

impl Pull<'static> for Copying<'_, '_> {
    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }

    fn has_indexes(&self) -> bool {
        self.0.has_indexes()
    }

    fn token(&mut self, want: Want<'_>) -> Result<Token<'static>, Error> {
        Ok(match self.0.token(want)? {
            Token::Text(text) => Token::Text(text.into_owned().into()),
            Token::Null => Token::Null,
            Token::Some => Token::Some,
            Token::Bool(value) => Token::Bool(value),
            Token::Unsigned(value) => Token::Unsigned(value),
            Token::Signed(value) => Token::Signed(value),
            Token::WideUnsigned(value) => Token::WideUnsigned(value),
            Token::WideSigned(value) => Token::WideSigned(value),
            Token::Float(value) => Token::Float(value),
            Token::Digits(digits) => Token::Digits(digits),
            Token::Bytes(bytes) => Token::Bytes(bytes.into_owned().into()),
            Token::Open(bracket) => Token::Open(bracket),
        })
    }

    fn element(&mut self, frame: &mut Frame) -> Result<bool, Error> {
        self.0.element(frame)
    }

    fn key(&mut self, frame: &mut Frame) -> Result<Key<'static>, Error> {
        Ok(match self.0.key(frame)? {
            Key::Text(text) => Key::Text(text.into_owned().into()),
            Key::Other => Key::Other,
            Key::End => Key::End,
        })
    }

    fn leave(&mut self, frame: &Frame) -> bool {
        self.0.leave(frame)
    }

    fn value(&mut self, frame: &Frame) {
        self.0.value(frame);
    }

    fn blame(&self, frame: &Frame, error: Error, is_in_key: bool) -> Error {
        self.0.blame(frame, error, is_in_key)
    }
}

/// An object with one entry of text, which is how serde_json's own types take JSON.
pub(super) struct Single<'de>(pub(super) &'static str, pub(super) Cow<'de, str>);

impl<'de> Pull<'de> for Single<'de> {
    fn token(&mut self, _: Want<'_>) -> Result<Token<'de>, Error> {
        Ok(Token::Text(core::mem::take(&mut self.1)))
    }

    fn key(&mut self, frame: &mut Frame) -> Result<Key<'de>, Error> {
        frame.count += 1;
        frame.is_over = frame.count > 1;
        Ok(if frame.is_over { Key::End } else { Key::Text(self.0.into()) })
    }
}
