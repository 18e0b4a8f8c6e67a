//! A [`Tape`] as a format of the general reader.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::{String, ToString};

use super::scanner::Scanner;
use super::{Node, Tape, widen};
use crate::Error;
use crate::codec::dialect::{Bracket, Class, Dialect, Left, Number, Source};
use crate::codec::held::Key;
use crate::codec::op::Op;
use crate::codec::plan::Plans;
use crate::codec::write::quoted;
use crate::error::error;
use crate::json::encode::Tokens;
use crate::json::lex::{Json, bytes_of};
use crate::value::scalar::Scalar;
use crate::wire::Model;

pub(super) struct Recording;

impl Dialect for Recording {
    const HAS_FAST_PATH: bool = true;

    type Key = Key;
    type Note = ();
    type Source<'i, 'de: 'i> = Cursor<'de>;
    type Scanner<'i> = Scanner<'i>;

    fn key(name: Option<&str>) -> Self::Key {
        name.map(Box::from)
    }

    fn note(_: &Model, _: Op) {}

    #[inline]
    fn plans() -> &'static Plans<Self> {
        static PLANS: Plans<Recording> = Plans::new();
        &PLANS
    }

    fn parse_number(text: &str) -> Option<Number<'_>> {
        Json::parse_number(text)
    }

    fn parse_string(text: &str) -> Option<String> {
        Json::parse_string(text)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    tape: &'t Tape<'t>,
    at: usize,
}

impl<'t> Cursor<'t> {
    #[inline]
    pub(super) fn new(tape: &'t Tape<'t>) -> Self {
        Self { tape, at: 0 }
    }

    #[inline]
    fn node(&self) -> Option<Node<'t>> {
        self.tape.nodes.get(self.at).copied()
    }

    /// Passes the next node if `find` finds something in it.
    fn next_if<T>(&mut self, find: impl FnOnce(Node<'t>) -> Option<T>) -> Option<T> {
        find(self.node()?).inspect(|_| self.at += 1)
    }
}

impl<'i, 'de: 'i> Source<'i, 'de> for Cursor<'de> {
    #[inline]
    fn offset(&self) -> usize {
        self.at
    }

    #[inline]
    fn seek(&mut self, offset: usize) {
        self.at = offset;
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        true
    }

    #[inline]
    fn peek(&mut self) -> Class {
        match self.node() {
            Some(Node::Lent(..) | Node::Kept(..)) => Class::Text,
            Some(Node::Open(Bracket::Array, _)) => Class::Array,
            Some(Node::Open(Bracket::Object, _)) => Class::Object,
            Some(Node::Null | Node::Bool(_) | Node::Close(_)) | None => Class::Other,
            Some(_) => Class::Number,
        }
    }

    #[inline]
    fn null(&mut self) -> bool {
        self.next_if(|node| matches!(node, Node::Null).then_some(())).is_some()
    }

    #[inline]
    fn boolean(&mut self) -> Option<bool> {
        self.next_if(|node| if let Node::Bool(value) = node { Some(value) } else { None })
    }

    fn number(&mut self) -> Result<Number<'i>, Error> {
        let (tape, at) = (self.tape, self.at);
        let number = self.next_if(|node| match node {
            Node::Unsigned(value) => Some(Number::Binary(Scalar::Unsigned(value.into()))),
            Node::Signed(value) => Some(Number::Binary(Scalar::Signed(value.into()))),
            Node::F64(float) => Some(Number::Fraction(tape.digits(at)?, float)),
            Node::F32(float) => Some(Number::Fraction(tape.digits(at)?, widen(float))),
            _ => Json::parse_number(tape.digits(at)?),
        });
        number.ok_or_else(|| self.unexpected("a number"))
    }

    #[inline]
    fn text(&mut self) -> Result<Cow<'de, str>, Error> {
        let (_, text) = self.tape.text(self.at).ok_or_else(|| self.unexpected("a string"))?;
        self.at += 1;
        Ok(text.into())
    }

    #[inline]
    fn name(&mut self) -> Result<Cow<'i, str>, Error> {
        self.text()
    }

    #[inline]
    fn scanned_text(&self, start: usize, _: usize) -> Option<&'de str> {
        Some(self.tape.text(start)?.1)
    }

    #[inline]
    fn open(&mut self, bracket: Bracket, left: &mut Left) -> bool {
        self.at += 1;
        self.more(bracket, left).unwrap_or(true)
    }

    #[inline]
    fn more(&mut self, _: Bracket, _: &mut Left) -> Result<bool, Error> {
        let is_over = matches!(self.node().ok_or_else(|| self.unexpected("more"))?, Node::Close(_));
        self.at += usize::from(is_over);
        Ok(!is_over)
    }

    #[inline]
    fn start_key(&mut self) -> Result<(), Error> {
        if self.tape.is_key(self.at) { Ok(()) } else { Err(self.unexpected("a key")) }
    }

    #[inline]
    fn end_key(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn key(&mut self) -> Result<Option<Cow<'i, str>>, Error> {
        self.start_key()?;
        self.name().map(Some)
    }

    /// Recording has checked the depth.
    #[inline]
    fn skip(&mut self, _: u32) -> Result<(), Error> {
        match self.node() {
            Some(Node::Open(_, end)) => self.at = end,
            Some(Node::Close(_)) | None => return Err(self.unexpected("a value")),
            Some(_) => self.at += 1,
        }
        Ok(())
    }

    /// Only a target that keeps raw JSON asks for this.
    fn json(&self, start: usize, end: usize) -> Option<Cow<'de, str>> {
        let (mut json, mut needs_comma) = (String::new(), false);
        for (&node, at) in self.tape.nodes.get(start..end)?.iter().zip(start..) {
            if needs_comma && !matches!(node, Node::Close(_)) {
                json.push(',');
            }
            match node {
                Node::Null => json.push_str("null"),
                Node::Bool(value) => json += &value.to_string(),
                Node::Unsigned(value) => json += &value.to_string(),
                Node::Signed(value) => json += &value.to_string(),
                Node::Digits(_) | Node::F64(_) | Node::F32(_) => json += self.tape.digits(at)?,
                Node::Lent(..) | Node::Kept(..) => {
                    json += &quoted::<Tokens>(self.tape.text(at)?.1);
                }
                Node::Open(bracket, _) => json.push(bytes_of(bracket)[0].into()),
                Node::Close(bracket) => json.push(bytes_of(bracket)[1].into()),
            }
            json.extend(self.tape.is_key(at).then_some(':'));
            needs_comma = !self.tape.is_key(at) && !matches!(node, Node::Open(..));
        }
        Some(json.into())
    }

    fn describe(&self) -> Option<&'static str> {
        Some(match self.node()? {
            Node::Null => "`null`",
            Node::Bool(_) => "a boolean",
            Node::Unsigned(_) | Node::Signed(_) => "an integer",
            Node::Digits(index) if !self.tape.kept(index).contains(['.', 'e', 'E']) => "an integer",
            Node::Digits(_) | Node::F64(_) | Node::F32(_) => "a number with a fraction or exponent",
            Node::Lent(..) | Node::Kept(..) => "a string",
            Node::Open(Bracket::Array, _) => "an array",
            Node::Open(Bracket::Object, _) => "an object",
            Node::Close(_) => return None,
        })
    }

    /// Only serde code that passes over an error can record what is no JSON.
    fn unexpected(&self, expected: &str) -> Error {
        error!(Syntax, "expected {expected} in what the value's serde code has written")
    }

    fn index_at(&self, _: usize) -> Option<usize> {
        None
    }
}
