//! A part of a deserializer's input, recorded so that the general reader can go back in it.
//!
//! `{"a": [1]}` becomes the nodes `Open`, `Text`, `Open`, `Number`, `Close`, `Close`. An offset is
//! the index of a node.

mod record;
mod request;

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::read::Note;
use crate::Error;
use crate::codec::dialect::{Bracket, Class, Dialect, Left, Number, Source};
use crate::codec::op::Op;
use crate::codec::plan::Plans;
use crate::error::error;
use crate::json::Json;
use crate::value::scalar::Scalar;
use crate::wire::Model;
pub(super) use request::Request;

/// The one key of the map that TOML gives for a date or time.
pub(super) const TOML_DATE: &str = "$__toml_private_datetime";

enum Node<'de> {
    Unit,
    None,
    /// Its payload follows.
    Some,
    Bool(bool),
    Number(Scalar),
    /// A number as JSON spells it.
    Digits(Cow<'de, str>),
    Text(Cow<'de, str>),
    Bytes(Cow<'de, [u8]>),
    /// With the offset after its `Close`. In an object, keys and values take turns.
    Open(Bracket, usize),
    Close,
}

impl Node<'_> {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Bytes(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }
}

pub(super) struct Buffer<'de> {
    nodes: Vec<Node<'de>>,
    /// Whether to ask the format if it is human-readable.
    needs_readability: bool,
    is_human_readable: Option<bool>,
}

impl<'de> Buffer<'de> {
    pub(super) fn new(needs_readability: bool) -> Self {
        Self { nodes: Vec::new(), needs_readability, is_human_readable: None }
    }

    /// A buffer whose values are the keys and values of one object, until it is closed.
    pub(super) fn of_open_object(needs_readability: bool) -> Self {
        Self { nodes: alloc::vec![Node::Unit], ..Self::new(needs_readability) }
    }

    /// Ends the array or object whose first node is at `offset`.
    pub(super) fn close(&mut self, bracket: Bracket, offset: usize) {
        if let [_, Node::Text(key), Node::Text(digits)] = &mut self.nodes[offset..]
            && (bracket, &**key) == (Bracket::Object, crate::tokens::NUMBER)
            && Json::parse_number(digits).is_some()
        {
            self.nodes[offset] = Node::Digits(core::mem::take(digits));
            return self.truncate(offset + 1);
        }
        self.nodes.push(Node::Close);
        self.nodes[offset] = Node::Open(bracket, self.nodes.len());
    }

    /// The value at `offset`, if it is text.
    pub(super) fn name(&self, offset: usize) -> Option<&str> {
        self.nodes.get(offset)?.text()
    }

    /// Forgets the value at `offset`, and all after it.
    pub(super) fn truncate(&mut self, offset: usize) {
        self.nodes.truncate(offset);
    }

    pub(super) fn start(&self) -> Cursor<'_, 'de> {
        Cursor { buffer: self, at: 0 }
    }
}

/// The format of a [`Buffer`].
pub(super) struct Buffered;

impl Dialect for Buffered {
    const HAS_FAST_PATH: bool = false;

    /// The length and the ends of a key, which are all of a short one.
    type Key = Option<(usize, (u64, u64))>;
    type Note = Note;
    type Source<'i, 'de: 'i> = Cursor<'i, 'de>;
    type Scanner<'i> = ();

    fn key(name: Option<&str>) -> Self::Key {
        name.map(|name| (name.len(), crate::descriptor::names::ends(name.as_bytes())))
    }

    fn note(model: &Model, op: Op) -> Note {
        Note::new(model, op)
    }

    #[inline]
    fn plans() -> &'static Plans<Self> {
        static PLANS: Plans<Buffered> = Plans::new();
        &PLANS
    }

    /// Other formats have keys such as `01`, `+2` and `inf` too.
    fn parse_number(text: &str) -> Option<Number<'_>> {
        let integer = || text.parse().ok().map(Scalar::Signed);
        let binary = || integer().or_else(|| text.parse().ok().map(Scalar::F64));
        Json::parse_number(text).or_else(|| binary().map(Number::Binary))
    }

    fn parse_string(text: &str) -> Option<String> {
        Json::parse_string(text)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'i, 'de> {
    buffer: &'i Buffer<'de>,
    at: usize,
}

impl<'i, 'de> Cursor<'i, 'de> {
    fn node(&self) -> &'i Node<'de> {
        self.buffer.nodes.get(self.at).unwrap_or(&Node::Close)
    }

    /// Passes the first node of the next value. A `Some` counts only where an option is read.
    fn next(&mut self) -> &'i Node<'de> {
        loop {
            let node = self.node();
            self.at += 1;
            if !matches!(node, Node::Some) {
                return node;
            }
        }
    }

    /// Passes that node if `find` finds something in it.
    fn next_if<T>(&mut self, find: impl FnOnce(&'i Node<'de>) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        find(ahead.next()).inspect(|_| *self = ahead)
    }
}

impl<'i, 'de> Source<'i, 'de> for Cursor<'i, 'de> {
    fn offset(&self) -> usize {
        self.at
    }

    fn seek(&mut self, offset: usize) {
        self.at = offset;
    }

    fn is_human_readable(&self) -> bool {
        self.buffer.is_human_readable.unwrap_or(true)
    }

    fn peek(&mut self) -> Class {
        match { *self }.next() {
            Node::Number(_) | Node::Digits(_) => Class::Number,
            Node::Open(Bracket::Array, _) => Class::Array,
            Node::Open(Bracket::Object, _) => Class::Object,
            node if node.text().is_some() => Class::Text,
            _ => Class::Other,
        }
    }

    fn null(&mut self) -> bool {
        self.next_if(|node| matches!(node, Node::Unit | Node::None).then_some(())).is_some()
    }

    fn none(&mut self) -> Result<bool, Error> {
        let is_some = matches!(self.node(), Node::Some);
        self.at += usize::from(is_some);
        Ok(!is_some && self.null())
    }

    /// TOML has no unit, and MessagePack writes a unit struct as an empty array.
    fn empty(&mut self, bracket: Bracket) -> bool {
        let is_empty =
            matches!(*self.node(), Node::Open(it, end) if it == bracket && end == self.at + 2);
        self.at += 2 * usize::from(is_empty);
        is_empty
    }

    fn boolean(&mut self) -> Option<bool> {
        self.next_if(|node| if let Node::Bool(value) = node { Some(*value) } else { None })
    }

    fn number(&mut self) -> Result<Number<'i>, Error> {
        let number = match self.next() {
            Node::Number(number) => Some(Number::Binary(*number)),
            Node::Digits(digits) => Json::parse_number(digits),
            _ => None,
        };
        number.ok_or_else(|| self.unexpected("a number"))
    }

    fn text(&mut self) -> Result<Cow<'de, str>, Error> {
        let lent = self.next_if(|node| match *node {
            Node::Text(Cow::Borrowed(text)) => Some(text),
            Node::Bytes(Cow::Borrowed(bytes)) => str::from_utf8(bytes).ok(),
            _ => None,
        });
        lent.map_or_else(|| Ok(self.name()?.into_owned().into()), |text| Ok(text.into()))
    }

    fn name(&mut self) -> Result<Cow<'i, str>, Error> {
        self.next().text().map(Cow::Borrowed).ok_or_else(|| self.unexpected("a string"))
    }

    fn bytes(&mut self) -> Option<Cow<'i, [u8]>> {
        self.next_if(
            |node| if let Node::Bytes(bytes) = node { Some((**bytes).into()) } else { None },
        )
    }

    fn date(&mut self) -> Option<&'i str> {
        let mut ahead = *self;
        let Node::Open(Bracket::Object, end) = *ahead.next() else { return None };
        match &self.buffer.nodes[ahead.at..end] {
            [Node::Text(key), Node::Text(text), Node::Close] if key == TOML_DATE => {
                self.at = end;
                Some(text)
            }
            _ => None,
        }
    }

    fn open(&mut self, bracket: Bracket, left: &mut Left) -> bool {
        self.next();
        self.more(bracket, left).unwrap_or(false)
    }

    fn more(&mut self, _: Bracket, _: &mut Left) -> Result<bool, Error> {
        let is_over = matches!(self.node(), Node::Close);
        self.at += usize::from(is_over);
        Ok(!is_over)
    }

    fn start_key(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn end_key(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn key(&mut self) -> Result<Option<Cow<'i, str>>, Error> {
        let text = { *self }.next().text();
        self.skip(0).map(|()| text.map(Cow::Borrowed))
    }

    /// Recording has checked the depth.
    fn skip(&mut self, _: u32) -> Result<(), Error> {
        if let Node::Open(_, end) = *self.next() {
            self.at = end;
        }
        Ok(())
    }

    fn json(&self, _: usize, _: usize) -> Option<Cow<'de, str>> {
        None
    }

    fn describe(&self) -> Option<&'static str> {
        Some(match { *self }.next() {
            Node::Unit | Node::None => "`null`",
            Node::Bool(_) => "a boolean",
            Node::Number(Scalar::F32(_) | Scalar::F64(_)) => "a floating point number",
            Node::Number(_) => "an integer",
            Node::Digits(_) => "a number",
            Node::Text(_) => "a string",
            Node::Bytes(_) => "bytes",
            Node::Open(Bracket::Array, _) => "a sequence",
            Node::Open(Bracket::Object, _) => "a map",
            Node::Some | Node::Close => return None,
        })
    }

    fn unexpected(&self, expected: &str) -> Error {
        error!(TypeMismatch, "expected {expected}")
    }
}
