//! The usual nodes of a [`Tape`], for the fast path.

use alloc::string::String;

use super::{Node, Role, Tape, widen};
use crate::codec::block::copy_of;
use crate::codec::dialect::{Bracket, FastScan, Left, narrow_shortest};
use crate::codec::held::Key;
use crate::descriptor::names;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    tape: &'t Tape<'t>,
    nodes: &'t [Node<'t>],
}

impl<'t> Scanner<'t> {
    #[inline]
    pub(super) fn new(tape: &'t Tape<'t>) -> Self {
        Self { tape, nodes: &tape.nodes }
    }

    /// Passes the node at `at` if `find` finds something in it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pass<T>(&self, at: usize, find: impl FnOnce(&Node<'t>) -> Option<T>) -> Option<(T, usize)> {
        Some((find(self.nodes.get(at)?)?, at + 1))
    }
}

impl FastScan<Key> for Scanner<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(&self, at: usize, bracket: Bracket) -> Option<(usize, Left)> {
        matches!(*self.nodes.get(at)?, Node::Open(found, _) if found == bracket)
            .then_some((at + 1, Left::UNKNOWN))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(&self, at: usize, _: Bracket, _: Left) -> Option<usize> {
        matches!(self.nodes.get(at)?, Node::Close(_)).then_some(at + 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn comma(&self, at: usize, _: &mut Left) -> Option<usize> {
        (!matches!(self.nodes.get(at)?, Node::Close(_))).then_some(at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn colon(&self, at: usize) -> Option<usize> {
        self.tape.is_key(at.wrapping_sub(1)).then_some(at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&self, at: usize, key: &Key) -> Option<usize> {
        let (role, text) = self.tape.text(at)?;
        (role == Role::Key && names::same(text.as_bytes(), key.as_ref()?.as_bytes()))
            .then_some(at + 1)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn name(&self, at: usize) -> Option<(&[u8], usize)> {
        Some((self.tape.text(at)?.1.as_bytes(), at + 1))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn none(&self, at: usize) -> Option<(bool, usize)> {
        let is_none = matches!(self.nodes.get(at)?, Node::Null);
        Some((is_none, at + usize::from(is_none)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn boolean(&self, at: usize) -> Option<(bool, usize)> {
        self.pass(at, |node| if let &Node::Bool(value) = node { Some(value) } else { None })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unsigned<T: TryFrom<u64>>(&self, at: usize) -> Option<(T, usize)> {
        self.pass(at, |node| match *node {
            Node::Unsigned(value) => value.try_into().ok(),
            Node::Signed(value) => u64::try_from(value).ok()?.try_into().ok(),
            _ => None,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn signed<T: TryFrom<i64>>(&self, at: usize) -> Option<(T, usize)> {
        self.pass(at, |node| match *node {
            Node::Signed(value) => value.try_into().ok(),
            Node::Unsigned(value) => i64::try_from(value).ok()?.try_into().ok(),
            _ => None,
        })
    }

    #[inline]
    fn f32(&self, at: usize) -> Option<(f32, usize)> {
        self.pass(at, |node| match *node {
            Node::F32(value) => Some(value),
            Node::F64(value) => narrow_shortest(value),
            Node::Unsigned(value) => Some(value as f32),
            Node::Signed(value) => Some(value as f32),
            _ => None,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn f64(&self, at: usize) -> Option<(f64, usize)> {
        self.fraction(at).or_else(|| self.signed::<i64>(at).map(|(value, end)| (value as f64, end)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_point(&self, at: usize) -> bool {
        matches!(self.nodes.get(at), Some(Node::F64(_) | Node::F32(_)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fraction(&self, at: usize) -> Option<(f64, usize)> {
        self.pass(at, |node| match *node {
            Node::F64(value) => Some(value),
            Node::F32(value) => Some(widen(value)),
            _ => None,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&self, at: usize) -> Option<(String, usize)> {
        Some((copy_of(self.tape.text(at)?.1), at + 1))
    }
}
