//! The tokens of a value's JSON, kept in memory, so that it converts to another type without text.
//!
//! `{"a": [1]}` becomes the nodes `Open`, `Key`, `Open`, `Unsigned`, `Close`, `Close`. An offset is
//! the index of a node.

mod record;
mod source;

use alloc::string::String;
use alloc::vec::Vec;

use super::{DEFAULT_DEPTH, secrets};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Source};
use crate::codec::read::{Options, Parser, Scratch};
use crate::codec::root::Root;
use crate::depth::{DEFAULT_STACK, StackScope};
use crate::value::build::slot::{Filled, Slot};
use crate::{Error, Value};
use source::Cursor;

#[derive(Clone, Copy)]
enum Node {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    /// An integer of any size.
    Digits(Span),
    /// It has its digits too, so that it reaches an `f32` or a decimal as it does from text.
    Fraction(Span, f64),
    Text(Span),
    Key(Span),
    /// With the offset after its `Close`.
    Open(Bracket, usize),
    Close(Bracket),
}

/// A part of [`Tape::strings`].
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
}

#[derive(Default)]
struct Tape {
    nodes: Vec<Node>,
    strings: String,
}

/// Fills `slot` with what the JSON of `value` reads as.
pub(super) fn convert<'s>(value: Value<'_>, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let tape = Tape::of(value)?;
    tape.fill(slot).map_err(|error| secrets::about_value(value, error))
}

impl Tape {
    fn string(&self, span: Span) -> &str {
        &self.strings[span.start..span.end]
    }

    fn fill<'s>(&self, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
        let (ty, root) = (slot.ty(), Root::owned(slot));
        let lender = root.input();
        let (slot, link, largest) = root.open::<Self>()?;
        let stack = StackScope::of(DEFAULT_STACK, largest);
        let options = Options { has_exact_integers: true, ..Options::DEFAULT };
        let (input, mut scratch) = (Cursor::new(self), Scratch::default());
        let mut parser = Parser::new(input, lender, (), options, ty, stack.limit(), &mut scratch);
        let filled = parser.value(link, slot, Depth::new(DEFAULT_DEPTH))?;
        match parser.input.offset() == self.nodes.len() {
            true => Ok(filled),
            false => Err(parser.input.unexpected("the end")),
        }
    }
}
