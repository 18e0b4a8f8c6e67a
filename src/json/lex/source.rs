//! JSON as a format of the engine.

use alloc::borrow::Cow;
use alloc::string::String;

use super::{KeyPattern, Reader, Scanner};
use crate::Error;
use crate::codec::dialect::{Bracket, Class, Dialect, Left, Number, Source};
use crate::codec::op::Op;
use crate::codec::plan::Plans;
use crate::wire::Model;

/// JSON as the format of a [`Decoder`](crate::format::Decoder) or an
/// [`Encoder`](crate::format::Encoder).
///
/// ```
/// use rtype::format::{Decoder, Readable};
/// use rtype::json::Json;
///
/// fn port<F: Readable>(input: &[u8]) -> Result<u16, rtype::Error> {
///     Decoder::<F>::new().decode(input)
/// }
///
/// assert_eq!(port::<Json>(b"80")?, 80);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Json;

impl Dialect for Json {
    const HAS_FAST_PATH: bool = true;
    const LINKS_BY_TYPE: bool = true;

    type Key = KeyPattern;
    type Note = ();
    type Source<'i, 'de: 'i> = Reader<'de>;
    type Scanner<'i> = Scanner<'i>;

    fn key(name: Option<&str>) -> KeyPattern {
        name.map_or(KeyPattern::NEVER, KeyPattern::new)
    }

    fn note(_: &Model, _: Op) {}

    #[inline]
    fn plans() -> &'static Plans<Self> {
        static PLANS: Plans<Json> = Plans::new();
        &PLANS
    }

    fn link_all() {
        crate::json::decode::linker::link_all();
    }

    fn parse_number(text: &str) -> Option<Number<'_>> {
        let mut reader = Reader::new(text);
        Source::number(&mut reader).ok().filter(|_| reader.at == text.len())
    }

    fn parse_string(text: &str) -> Option<String> {
        let mut reader = Reader::new(text);
        let string = text.starts_with('"').then(|| reader.string().ok())??;
        (reader.at == text.len()).then(|| string.into_owned())
    }
}

/// The opening and the closing byte.
#[inline(always)]
pub(in crate::json) const fn bytes_of(bracket: Bracket) -> [u8; 2] {
    match bracket {
        Bracket::Array => *b"[]",
        Bracket::Object => *b"{}",
    }
}

impl<'i, 'de: 'i> Source<'i, 'de> for Reader<'de> {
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
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peek(&mut self) -> Class {
        match Reader::peek(self) {
            b'"' => Class::Text,
            b'{' => Class::Object,
            b'[' => Class::Array,
            b'-' | b'0'..=b'9' => Class::Number,
            _ => Class::Other,
        }
    }

    #[inline(always)]
    fn null(&mut self) -> bool {
        self.eat_null()
    }

    #[inline(always)]
    fn boolean(&mut self) -> Option<bool> {
        Reader::boolean(self)
    }

    #[inline]
    fn number(&mut self) -> Result<Number<'i>, Error> {
        // `-0` is a float, as it is to serde_json, which keeps the sign in an untagged enum.
        Reader::number(self).map(|number| match number.is_integer && number.text != "-0" {
            true => Number::Integer(number.text),
            false => Number::Fraction(number.text, number.to_f64()),
        })
    }

    #[inline(always)]
    fn text(&mut self) -> Result<Cow<'de, str>, Error> {
        self.string()
    }

    #[inline(always)]
    fn name(&mut self) -> Result<Cow<'i, str>, Error> {
        self.string()
    }

    #[inline(always)]
    fn scanned_text(&self, start: usize, end: usize) -> Option<&'de str> {
        self.text.get(start + 1..end - 1)
    }

    #[inline(always)]
    fn open(&mut self, bracket: Bracket, _: &mut Left) -> bool {
        Reader::open(self, bytes_of(bracket)[1])
    }

    #[inline(always)]
    fn more(&mut self, bracket: Bracket, _: &mut Left) -> Result<bool, Error> {
        Reader::more(self, bytes_of(bracket)[1])
    }

    #[inline(always)]
    fn start_key(&mut self) -> Result<(), Error> {
        self.require_key()
    }

    #[inline(always)]
    fn end_key(&mut self) -> Result<(), Error> {
        self.colon()
    }

    #[inline(always)]
    fn key(&mut self) -> Result<Option<Cow<'i, str>>, Error> {
        Reader::key(self).map(Some)
    }

    #[inline(always)]
    fn skip(&mut self, levels: u32) -> Result<(), Error> {
        Reader::skip(self, levels)
    }

    fn json(&self, start: usize, end: usize) -> Option<Cow<'de, str>> {
        self.text.get(start..end).map(Cow::Borrowed)
    }

    fn describe(&self) -> Option<&'static str> {
        self.value_class()
    }

    fn unexpected(&self, expected: &str) -> Error {
        Reader::unexpected(self, expected)
    }

    #[inline(always)]
    fn index_at(&self, _: usize) -> Option<usize> {
        None
    }
}
