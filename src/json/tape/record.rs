//! Writing a value to a [`Tape`].

use alloc::vec::Vec;
use core::fmt::Write;

use super::{Node, Span, Tape};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Left, Number, Source};
use crate::codec::text_syntax::{Fragment, TextSyntax};
use crate::codec::write::forms::GeneralWriter;
use crate::codec::write::plan::{WriteLink, WritePlan};
use crate::codec::write::quoted;
use crate::depth::{DEFAULT_STACK, StackLimit, StackScope};
use crate::error::error;
use crate::json::DEFAULT_DEPTH;
use crate::json::encode::Tokens;
use crate::json::lex::Reader;
use crate::tokens::{Leaf, Opening, Position, Push, display_failed};
use crate::{Error, Value};

type Outcome = Result<(), Error>;

impl Tape {
    pub(super) fn of(value: Value<'_>) -> Result<Self, Error> {
        let stack = StackScope::of(DEFAULT_STACK, 0);
        let mut recorder =
            Recorder { tape: Self::default(), open: Vec::new(), stack: stack.limit() };
        recorder.write_whole(value, Depth::new(DEFAULT_DEPTH))?;
        match recorder.open.is_empty() {
            true => Ok(recorder.tape),
            false => Err(error!(Invalid, "serde code has left an array or object open")),
        }
    }
}

struct Recorder {
    tape: Tape,
    /// The offsets of the arrays and objects that are not closed yet.
    open: Vec<usize>,
    stack: StackLimit,
}

impl Recorder {
    fn keep(&mut self, text: &str) -> Span {
        let start = self.tape.strings.len();
        self.tape.strings.push_str(text);
        Span { start, end: self.tape.strings.len() }
    }

    fn show(&mut self, leaf: Leaf<'_>) -> Result<Span, Error> {
        let start = self.tape.strings.len();
        write!(self.tape.strings, "{leaf}").map_err(|_| display_failed())?;
        Ok(Span { start, end: self.tape.strings.len() })
    }

    fn digits(&mut self, float: impl zmij::Float + Into<f64>) -> Result<Span, Error> {
        match float.into().is_finite() {
            true => Ok(self.keep(zmij::Buffer::new().format_finite(float))),
            false => Err(Tokens::not_finite()),
        }
    }

    /// The text of a scalar or string that stands in quotes.
    fn spelling(&mut self, leaf: Leaf<'_>) -> Result<Span, Error> {
        match leaf {
            Leaf::F32(float) => self.digits(float),
            Leaf::F64(float) => self.digits(float),
            Leaf::Json(json) => match Tokens::classify(json) {
                Fragment::String => Ok(self.keep(&Reader::new(json).text()?)),
                Fragment::Scalar => Ok(self.keep(json)),
                _ => Err(Position::Key.refusal(&"value")),
            },
            Leaf::Null(_) => Err(Position::Key.refusal(&"value")),
            _ => self.show(leaf),
        }
    }

    /// Records the next value of raw JSON.
    fn raw(&mut self, json: &mut Reader<'_>) -> Outcome {
        let node = match Source::peek(json) {
            Class::Array => return self.raw_enclosed(json, Bracket::Array),
            Class::Object => return self.raw_enclosed(json, Bracket::Object),
            Class::Text => Node::Text(self.keep(&json.text()?)),
            Class::Number => match Source::number(json)? {
                Number::Integer(digits) => Node::Digits(self.keep(digits)),
                Number::Fraction(digits, float) => Node::Fraction(self.keep(digits), float),
                Number::Binary(_) => return Err(Source::unexpected(json, "digits")),
            },
            Class::Other if json.null() => Node::Null,
            Class::Other => Node::Bool(
                Source::boolean(json).ok_or_else(|| Source::unexpected(json, "a value"))?,
            ),
        };
        self.tape.nodes.push(node);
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

impl GeneralWriter for Recorder {
    type Target = Tokens;

    #[inline]
    fn write_linked(
        &mut self,
        link: &WriteLink<Tokens>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        match link.ty == value.ty() {
            true => self.form(link.plan(), value, Position::Whole, depth),
            false => self.write_whole(value, depth),
        }
    }

    fn write_whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.form(WritePlan::of(value.ty()), value, Position::Whole, depth)
    }

    fn write_quoted(&mut self, leaf: Leaf<'_>) -> Outcome {
        let span = match leaf {
            Leaf::Text(text) => self.keep(&quoted::<Tokens>(text)),
            scalar => self.spelling(scalar)?,
        };
        self.tape.nodes.push(Node::Text(span));
        Ok(())
    }
}

impl Push for Recorder {
    fn value(&mut self, leaf: Leaf<'_>) -> Outcome {
        let node = match leaf {
            Leaf::Null(_) => Node::Null,
            Leaf::Bool(value) => Node::Bool(value),
            Leaf::Unsigned(value, _) => Node::Unsigned(value),
            Leaf::Signed(value, _) => Node::Signed(value),
            Leaf::WideUnsigned(_) | Leaf::WideSigned(_) => Node::Digits(self.show(leaf)?),
            Leaf::F64(float) => Node::Fraction(self.digits(float)?, float),
            // It widens by its shortest digits: 0.1 stays 0.1.
            Leaf::F32(float) => {
                let digits = self.digits(float)?;
                Node::Fraction(digits, self.tape.string(digits).parse().unwrap_or(float.into()))
            }
            Leaf::Text(text) | Leaf::Variant(_, text) => Node::Text(self.keep(text)),
            Leaf::Bytes(_) => return Err(Position::Whole.refusal(&"string of bytes")),
            Leaf::Shown(_) => Node::Text(self.show(leaf)?),
            Leaf::Json(json) => return self.raw(&mut Reader::new(json)),
        };
        self.tape.nodes.push(node);
        Ok(())
    }

    fn text(&mut self, text: &str) {
        let text = self.keep(text);
        self.tape.nodes.push(Node::Text(text));
    }

    fn open(&mut self, opening: Opening) {
        self.open.push(self.tape.nodes.len());
        self.tape.nodes.push(Node::Open(opening.bracket(), usize::MAX));
    }

    fn close(&mut self, bracket: Bracket) {
        self.tape.nodes.push(Node::Close(bracket));
        if let Some(start) = self.open.pop() {
            self.tape.nodes[start] = Node::Open(bracket, self.tape.nodes.len());
        }
    }

    fn element(&mut self) {}

    fn key(&mut self, leaf: Leaf<'_>) -> Outcome {
        self.spelling(leaf).map(|key| self.tape.nodes.push(Node::Key(key)))
    }

    fn field(&mut self, key: &str) {
        let key = self.keep(key);
        self.tape.nodes.push(Node::Key(key));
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
