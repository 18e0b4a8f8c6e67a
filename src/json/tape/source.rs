//! A [`Tape`] as a format of the general reader.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};

use super::{Node, Tape};
use crate::Error;
use crate::codec::dialect::{Bracket, Class, Dialect, Left, Number, Source};
use crate::codec::op::Op;
use crate::codec::plan::Plans;
use crate::codec::write::quoted;
use crate::error::error;
use crate::json::encode::Tokens;
use crate::json::lex::{Json, bytes_of};
use crate::value::scalar::Scalar;
use crate::wire::Model;

impl Dialect for Tape {
    const HAS_FAST_PATH: bool = false;

    type Key = ();
    type Note = ();
    type Source<'i, 'de: 'i> = Cursor<'de>;
    type Scanner<'i> = ();

    fn key(_: Option<&str>) {}

    fn note(_: &Model, _: Op) {}

    fn plans() -> &'static Plans<Self> {
        static PLANS: Plans<Tape> = Plans::new();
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
    tape: &'t Tape,
    at: usize,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(tape: &'t Tape) -> Self {
        Self { tape, at: 0 }
    }

    fn node(&self) -> Option<Node> {
        self.tape.nodes.get(self.at).copied()
    }

    /// Passes the next node if `find` finds something in it.
    fn next_if<T>(&mut self, find: impl FnOnce(Node, &'t Tape) -> Option<T>) -> Option<T> {
        find(self.node()?, self.tape).inspect(|_| self.at += 1)
    }
}

impl<'i, 'de: 'i> Source<'i, 'de> for Cursor<'de> {
    fn offset(&self) -> usize {
        self.at
    }

    fn seek(&mut self, offset: usize) {
        self.at = offset;
    }

    fn is_human_readable(&self) -> bool {
        true
    }

    fn peek(&mut self) -> Class {
        match self.node() {
            Some(Node::Text(_) | Node::Key(_)) => Class::Text,
            Some(Node::Open(Bracket::Array, _)) => Class::Array,
            Some(Node::Open(Bracket::Object, _)) => Class::Object,
            Some(Node::Null | Node::Bool(_) | Node::Close(_)) | None => Class::Other,
            Some(_) => Class::Number,
        }
    }

    fn null(&mut self) -> bool {
        self.next_if(|node, _| matches!(node, Node::Null).then_some(())).is_some()
    }

    fn boolean(&mut self) -> Option<bool> {
        self.next_if(|node, _| if let Node::Bool(value) = node { Some(value) } else { None })
    }

    fn number(&mut self) -> Result<Number<'i>, Error> {
        let number = self.next_if(|node, tape| match node {
            Node::Unsigned(value) => Some(Number::Binary(Scalar::Unsigned(value.into()))),
            Node::Signed(value) => Some(Number::Binary(Scalar::Signed(value.into()))),
            Node::Digits(digits) => Some(Number::Integer(tape.string(digits))),
            Node::Fraction(digits, float) => Some(Number::Fraction(tape.string(digits), float)),
            _ => None,
        });
        number.ok_or_else(|| self.unexpected("a number"))
    }

    fn text(&mut self) -> Result<Cow<'de, str>, Error> {
        let text = self.next_if(|node, tape| match node {
            Node::Text(text) | Node::Key(text) => Some(tape.string(text).into()),
            _ => None,
        });
        text.ok_or_else(|| self.unexpected("a string"))
    }

    fn name(&mut self) -> Result<Cow<'i, str>, Error> {
        self.text()
    }

    fn open(&mut self, bracket: Bracket, left: &mut Left) -> bool {
        self.at += 1;
        self.more(bracket, left).unwrap_or(true)
    }

    fn more(&mut self, _: Bracket, _: &mut Left) -> Result<bool, Error> {
        let is_over = matches!(self.node().ok_or_else(|| self.unexpected("more"))?, Node::Close(_));
        self.at += usize::from(is_over);
        Ok(!is_over)
    }

    fn start_key(&mut self) -> Result<(), Error> {
        match self.node() {
            Some(Node::Key(_)) => Ok(()),
            _ => Err(self.unexpected("a key")),
        }
    }

    fn end_key(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn key(&mut self) -> Result<Option<Cow<'i, str>>, Error> {
        self.start_key()?;
        self.name().map(Some)
    }

    /// Recording has checked the depth.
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
        for &node in self.tape.nodes.get(start..end)? {
            if needs_comma && !matches!(node, Node::Close(_)) {
                json.push(',');
            }
            match node {
                Node::Null => json.push_str("null"),
                Node::Bool(value) => json += &value.to_string(),
                Node::Unsigned(value) => json += &value.to_string(),
                Node::Signed(value) => json += &value.to_string(),
                Node::Digits(digits) | Node::Fraction(digits, _) => {
                    json += self.tape.string(digits)
                }
                Node::Text(text) | Node::Key(text) => {
                    json += &quoted::<Tokens>(self.tape.string(text));
                }
                Node::Open(bracket, _) => json.push(bytes_of(bracket)[0].into()),
                Node::Close(bracket) => json.push(bytes_of(bracket)[1].into()),
            }
            json.extend(matches!(node, Node::Key(_)).then_some(':'));
            needs_comma = !matches!(node, Node::Key(_) | Node::Open(..));
        }
        Some(json.into())
    }

    fn describe(&self) -> Option<&'static str> {
        Some(match self.node()? {
            Node::Null => "`null`",
            Node::Bool(_) => "a boolean",
            Node::Unsigned(_) | Node::Signed(_) | Node::Digits(_) => "an integer",
            Node::Fraction(..) => "a number with a fraction or exponent",
            Node::Text(_) | Node::Key(_) => "a string",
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
