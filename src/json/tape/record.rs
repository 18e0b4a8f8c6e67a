//! Writing a value to a [`Tape`].

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::marker::PhantomData;

use super::{Node, Role, Tape};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Left, Number, Source};
use crate::codec::text_syntax::{Fragment, TextSyntax};
use crate::codec::write::forms::GeneralWriter;
use crate::codec::write::plan::{WriteLink, WritePlan};
use crate::codec::write::quoted;
use crate::depth::StackLimit;
use crate::error::error;
use crate::json::encode::Tokens;
use crate::json::lex::Reader;
use crate::tokens::{Leaf, Opening, Position, Push, display_failed};
use crate::{Error, Value};

pub(super) type Outcome = Result<(), Error>;

/// It is generic, so that it is compiled only in a crate that converts.
pub(super) struct Recorder<'v, E> {
    pub(super) tape: Tape<'v>,
    /// The offsets of the arrays and objects that the general path has not closed yet.
    open: Vec<usize>,
    pub(super) stack: StackLimit,
    syntax: PhantomData<E>,
}

impl<'v, E: TextSyntax> Recorder<'v, E> {
    #[inline]
    pub(super) fn new(stack: StackLimit) -> Self {
        Self { tape: Tape::default(), open: Vec::new(), stack, syntax: PhantomData }
    }

    /// Puts the tokens of `value` in place of those that the tape has.
    pub(super) fn record(&mut self, value: Value<'v>, depth: Depth) -> Outcome {
        let Tape { nodes, strings, spans, floats } = &mut self.tape;
        nodes.clear();
        strings.clear();
        spans.clear();
        floats.take();
        self.open.clear();
        self.lasting(value, depth)?;
        match self.open.is_empty() {
            true => Ok(()),
            false => Err(error!(Invalid, "serde code has left an array or object open")),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push(&mut self, node: Node<'v>) {
        self.tape.nodes.push(node);
    }

    /// Opens an array or object, and gives its offset and the depth that is left inside.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn begin(
        &mut self,
        bracket: Bracket,
        depth: Depth,
    ) -> Result<(usize, Depth), Error> {
        self.stack.check()?;
        let (start, depth) = (self.tape.nodes.len(), depth.nested()?);
        self.push(Node::Open(bracket, usize::MAX));
        Ok((start, depth))
    }

    /// Closes the one at `start`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn end(&mut self, bracket: Bracket, start: usize) {
        self.push(Node::Close(bracket));
        self.tape.nodes[start] = Node::Open(bracket, self.tape.nodes.len());
    }

    /// Copies `text`, and gives the index of its span.
    fn keep(&mut self, text: &str) -> usize {
        let Tape { strings, spans, .. } = &mut self.tape;
        spans.push(strings.len()..strings.len() + text.len());
        strings.push_str(text);
        spans.len() - 1
    }

    /// Records the next value of raw JSON.
    fn raw(&mut self, json: &mut Reader<'_>) -> Outcome {
        let node = match Source::peek(json) {
            Class::Array => return self.raw_enclosed(json, Bracket::Array),
            Class::Object => return self.raw_enclosed(json, Bracket::Object),
            Class::Text => Node::Kept(Role::Value, self.keep(&json.text()?)),
            Class::Number => match Source::number(json)? {
                Number::Integer(digits) | Number::Fraction(digits, _) => {
                    Node::Digits(self.keep(digits))
                }
                Number::Binary(_) => return Err(Source::unexpected(json, "digits")),
            },
            Class::Other if json.null() => Node::Null,
            Class::Other => Node::Bool(
                Source::boolean(json).ok_or_else(|| Source::unexpected(json, "a value"))?,
            ),
        };
        self.push(node);
        Ok(())
    }

    fn raw_enclosed(&mut self, json: &mut Reader<'_>, bracket: Bracket) -> Outcome {
        self.open(if bracket == Bracket::Array { Opening::List(None) } else { Opening::Map(None) });
        self.raw_parts(json, bracket).map(|()| self.close(bracket))
    }

    fn raw_parts(&mut self, json: &mut Reader<'_>, bracket: Bracket) -> Outcome {
        self.stack.check()?;
        let mut more = Source::open(json, bracket, &mut Left::default());
        while more {
            if bracket == Bracket::Object {
                self.field(&Source::key(json)?.unwrap_or_default());
            }
            self.raw(json)?;
            more = Source::more(json, bracket, &mut Left::default())?;
        }
        Ok(())
    }
}

impl<E: TextSyntax> GeneralWriter for Recorder<'_, E> {
    type Target = E;

    #[inline]
    fn write_linked(&mut self, link: &WriteLink<E>, value: Value<'_>, depth: Depth) -> Outcome {
        match link.ty == value.ty() {
            true => self.form(link.plan(), value, Position::Whole, depth),
            false => self.write_whole(value, depth),
        }
    }

    #[inline(never)]
    fn write_whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.form(WritePlan::of(value.ty()), value, Position::Whole, depth)
    }

    fn write_quoted(&mut self, leaf: Leaf<'_>) -> Outcome {
        quoted_spelling(leaf).map(|text| self.text(&text))
    }
}

impl<E: TextSyntax> Push for Recorder<'_, E> {
    fn value(&mut self, leaf: Leaf<'_>) -> Outcome {
        let node = match leaf {
            Leaf::Null(_) => Node::Null,
            Leaf::Bool(value) => Node::Bool(value),
            Leaf::Unsigned(value, _) => Node::Unsigned(value),
            Leaf::Signed(value, _) => Node::Signed(value),
            Leaf::WideUnsigned(_) | Leaf::WideSigned(_) => {
                Node::Digits(self.keep(&spelling(leaf)?))
            }
            Leaf::F64(float) if float.is_finite() => Node::F64(float),
            Leaf::F32(float) if float.is_finite() => Node::F32(float),
            Leaf::F64(_) | Leaf::F32(_) => return Err(Tokens::not_finite()),
            Leaf::Text(text) | Leaf::Variant(_, text) => Node::Kept(Role::Value, self.keep(text)),
            Leaf::Bytes(_) => return Err(Position::Whole.refusal(&"string of bytes")),
            Leaf::Shown(_) => Node::Kept(Role::Value, self.keep(&spelling(leaf)?)),
            Leaf::Json(json) => return self.raw(&mut Reader::new(json)),
        };
        self.push(node);
        Ok(())
    }

    fn text(&mut self, text: &str) {
        let text = self.keep(text);
        self.push(Node::Kept(Role::Value, text));
    }

    fn open(&mut self, opening: Opening) {
        self.open.push(self.tape.nodes.len());
        self.push(Node::Open(opening.bracket(), usize::MAX));
    }

    fn close(&mut self, bracket: Bracket) {
        match self.open.pop() {
            Some(start) => self.end(bracket, start),
            None => self.push(Node::Close(bracket)),
        }
    }

    fn element(&mut self) {}

    fn key(&mut self, leaf: Leaf<'_>) -> Outcome {
        spelling(leaf).map(|key| self.field(&key))
    }

    fn field(&mut self, key: &str) {
        let key = self.keep(key);
        self.push(Node::Kept(Role::Key, key));
    }

    fn entries(&mut self, json: &str) -> Outcome {
        match Tokens::classify(json) {
            Fragment::Null => Ok(()),
            Fragment::Object(_) => self.raw_parts(&mut Reader::new(json), Bracket::Object),
            _ => Err(Position::Flattened.refusal(&"value")),
        }
    }

    fn check_stack(&self) -> Outcome {
        self.stack.check()
    }
}

/// The text of a scalar or string that stands in quotes.
pub(in crate::json) fn spelling(leaf: Leaf<'_>) -> Result<String, Error> {
    fn digits(float: impl zmij::Float + Into<f64>) -> Result<String, Error> {
        match float.into().is_finite() {
            true => Ok(zmij::Buffer::new().format_finite(float).into()),
            false => Err(Tokens::not_finite()),
        }
    }
    match leaf {
        Leaf::Text(text) | Leaf::Variant(_, text) => Ok(text.into()),
        Leaf::F32(float) => digits(float),
        Leaf::F64(float) => digits(float),
        Leaf::Json(json) => match Tokens::classify(json) {
            Fragment::String => Ok(Reader::new(json).text()?.into()),
            Fragment::Scalar => Ok(json.into()),
            _ => Err(Position::Key.refusal(&"value")),
        },
        Leaf::Null(_) => Err(Position::Key.refusal(&"value")),
        _ => {
            let mut text = String::new();
            write!(text, "{leaf}").map(|()| text).map_err(|_| display_failed())
        }
    }
}

/// The same under Go's `string` option, where a string keeps its own quotes.
pub(in crate::json) fn quoted_spelling(leaf: Leaf<'_>) -> Result<String, Error> {
    match leaf {
        Leaf::Text(text) => Ok(quoted::<Tokens>(text)),
        scalar => spelling(scalar),
    }
}
