//! The tokens of a value's JSON, kept in memory, so that it converts to another type without text.
//!
//! `{"a": [1]}` becomes the nodes `Open`, a key, `Open`, `Unsigned`, `Close`, `Close`. An offset is
//! the index of a node. Untyped data is recorded only in the parts that are not usual.

mod record;
mod scanner;
mod source;
mod untyped;

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::ops::Range;

use super::encode::Tokens;
use super::{DEFAULT_DEPTH, secrets};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Source};
use crate::codec::held::{Reading, Replay, read_held};
use crate::codec::read::{Options, Parser, Scratch};
use crate::codec::root::{Input, Root};
use crate::depth::{DEFAULT_STACK, StackScope};
use crate::value::build::slot::{Filled, Slot};
use crate::{Error, Type, Value};
use record::Recorder;
pub(super) use record::{quoted_spelling, spelling};
use scanner::Scanner;
use source::{Cursor, Recording};

/// A token, in two words. It may point into the value, which lives for `'v`.
#[derive(Clone, Copy)]
enum Node<'v> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    /// A finite float. It reads as its shortest digits do.
    F64(f64),
    F32(f32),
    /// Any number, by the index of its digits in [`Tape::spans`].
    Digits(usize),
    /// Text that the value holds.
    Lent(Role, &'v String),
    /// Any other text, by its index in [`Tape::spans`].
    Kept(Role, usize),
    /// With the offset after its `Close`.
    Open(Bracket, usize),
    Close(Bracket),
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Key,
    Value,
}

#[derive(Default)]
struct Tape<'v> {
    nodes: Vec<Node<'v>>,
    strings: String,
    /// Parts of `strings`.
    spans: Vec<Range<usize>>,
    /// Made when a reader first asks for the digits of a float.
    floats: OnceCell<FloatDigits>,
}

/// The digits of all floats, and for each its offset and its part of them.
type FloatDigits = (String, Vec<(usize, Range<usize>)>);

/// Fills `slot` with what the JSON of `value` reads as.
///
/// It is inline, so that the reader of tapes is compiled only in a crate that converts.
#[inline]
pub(super) fn convert<'s>(value: Value<'_>, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let ty = slot.ty();
    let (slot, link, largest) = Root::owned(slot).open::<Recording>()?;
    let (stack, depth) = (StackScope::of(DEFAULT_STACK, largest), Depth::new(DEFAULT_DEPTH));
    let mut player = Player { recorder: Recorder::new(stack.limit()), root: ty, whole: None };
    read_held(&mut player, value, link, slot, stack.limit(), depth)
        .map_err(|error| player.explain(value, error))
}

/// Records and reads one part after another.
struct Player<'v> {
    recorder: Recorder<'v, Tokens>,
    root: Type,
    /// Whether the whole value could be recorded, if that has been tried.
    whole: Option<bool>,
}

impl<'v> Player<'v> {
    /// An error in writing `value` comes before one in reading it, and has the writer's path.
    #[cold]
    #[inline]
    fn explain(&mut self, value: Value<'v>, error: Error) -> Error {
        let recorded = match self.whole {
            Some(true) => Ok(()),
            Some(false) => return error,
            None => self.recorder.record(value, Depth::new(DEFAULT_DEPTH)),
        };
        recorded.err().unwrap_or_else(|| secrets::about_value(value, error))
    }
}

impl<'v> Replay<'v> for &mut Player<'v> {
    type Dialect = Recording;

    #[inline]
    fn record(&mut self, value: Value<'v>, depth: Depth) -> Result<(), Error> {
        let levels = depth.levels() as usize;
        let recorded = self.recorder.record(value, Depth::new(levels));
        // Each part lies inside a bracket.
        if levels == DEFAULT_DEPTH {
            self.whole = Some(recorded.is_ok());
        }
        recorded
    }

    #[inline]
    fn replay(&mut self, read: Reading<'_, Recording>) -> Result<(), Error> {
        let Recorder { tape, stack, .. } = &self.recorder;
        let options = Options { has_exact_integers: true, ..Options::DEFAULT };
        let (input, scanner) = (Cursor::new(tape), Scanner::new(tape));
        let mut scratch = Scratch::default();
        let mut parser =
            Parser::new(input, Input::OWNED, scanner, options, self.root, *stack, &mut scratch);
        match read(&mut parser)? == tape.nodes.len() {
            true => Ok(()),
            false => Err(input.unexpected("the end")),
        }
    }
}

impl Tape<'_> {
    #[inline]
    fn kept(&self, index: usize) -> &str {
        &self.strings[self.spans[index].clone()]
    }

    /// The key or string at `at`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn text(&self, at: usize) -> Option<(Role, &str)> {
        match *self.nodes.get(at)? {
            Node::Lent(role, text) => Some((role, text)),
            Node::Kept(role, index) => Some((role, self.kept(index))),
            _ => None,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_key(&self, at: usize) -> bool {
        use Node::{Kept, Lent};
        matches!(self.nodes.get(at), Some(Lent(Role::Key, _) | Kept(Role::Key, _)))
    }

    /// The digits of the number at `at`, unless it is a binary integer.
    fn digits(&self, at: usize) -> Option<&str> {
        match *self.nodes.get(at)? {
            Node::Digits(index) => Some(self.kept(index)),
            Node::F64(_) | Node::F32(_) => {
                let (digits, floats) = self.floats.get_or_init(|| self.float_digits());
                let index = floats.binary_search_by_key(&at, |float| float.0).ok()?;
                digits.get(floats[index].1.clone())
            }
            _ => None,
        }
    }

    fn float_digits(&self) -> FloatDigits {
        let ((mut digits, mut floats), mut buffer) = (FloatDigits::default(), zmij::Buffer::new());
        for (at, node) in self.nodes.iter().enumerate() {
            let start = digits.len();
            digits += match *node {
                Node::F64(float) => buffer.format_finite(float),
                Node::F32(float) => buffer.format_finite(float),
                _ => continue,
            };
            floats.push((at, start..digits.len()));
        }
        (digits, floats)
    }
}

/// An `f32` widens by its shortest digits: 0.1 stays 0.1.
pub(super) fn widen(float: f32) -> f64 {
    zmij::Buffer::new().format_finite(float).parse().unwrap_or(float.into())
}
