//! Which fields of a body are written.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// A set of field indexes in two words, which allocates only beyond 64 fields.
#[derive(Default)]
pub(crate) struct Marks {
    first: u64,
    #[expect(clippy::box_collection, reason = "it keeps the common case small")]
    rest: Option<Box<Vec<bool>>>,
}

impl Marks {
    /// The indexes of the bits that are set.
    #[inline]
    pub(crate) fn of_bits(first: u64) -> Self {
        Self { first, rest: None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn contains(&self, index: usize) -> bool {
        match index.checked_sub(64) {
            None => self.first >> index & 1 != 0,
            Some(later) => self.rest.as_ref().is_some_and(|rest| rest.get(later) == Some(&true)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn insert(&mut self, index: usize) {
        match index.checked_sub(64) {
            None => self.first |= 1 << index,
            Some(later) => self.insert_later(later),
        }
    }

    #[cold]
    fn insert_later(&mut self, later: usize) {
        let rest = self.rest.get_or_insert_default();
        rest.resize(rest.len().max(later + 1), false);
        rest[later] = true;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_empty(&self) -> bool {
        self.first == 0 && self.rest.is_none()
    }

    /// Empties a set for which [`is_prefix`](Self::is_prefix) holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn clear_prefix(&mut self) {
        self.first = 0;
    }

    /// Whether this is known, without a search, to be all of `0..len`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_prefix(&self, len: usize) -> bool {
        len < 64 && self.first == (1 << len) - 1
    }
}
