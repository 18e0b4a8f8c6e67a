//! A set of small numbers, such as the indexes of the fields that are written.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// It takes two words, and allocates only for numbers from 64 on.
#[derive(Default)]
pub(crate) struct BitSet {
    first: u64,
    #[expect(clippy::box_collection, reason = "it keeps the common case small")]
    rest: Option<Box<Vec<u64>>>,
}

impl BitSet {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn contains(&self, index: usize) -> bool {
        match index.checked_sub(64) {
            None => self.first >> index & 1 != 0,
            Some(later) => {
                self.rest().get(later / 64).is_some_and(|word| word >> (later % 64) & 1 != 0)
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn insert(&mut self, index: usize) {
        match index.checked_sub(64) {
            None => self.first |= 1 << index,
            Some(later) => self.insert_later(later),
        }
    }

    #[inline]
    fn rest(&self) -> &[u64] {
        self.rest.as_ref().map_or(&[], |rest| rest)
    }

    #[cold]
    fn insert_later(&mut self, later: usize) {
        *self.later_word(later / 64) |= 1 << (later % 64);
    }

    #[inline]
    fn later_word(&mut self, at: usize) -> &mut u64 {
        let rest = self.rest.get_or_insert_default();
        if rest.len() <= at {
            rest.resize(at + 1, 0);
        }
        &mut rest[at]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_empty(&self) -> bool {
        self.first == 0 && self.rest.is_none()
    }

    /// Whether it has all of `0..len`. It must have nothing else.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_all(&self, len: usize) -> bool {
        if len < 64 { self.first == (1 << len) - 1 } else { self.count() == len }
    }

    fn count(&self) -> usize {
        self.rest().iter().chain([&self.first]).map(|word| word.count_ones() as usize).sum()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        let (mut word, mut base, mut later) = (self.first, 0, self.rest().iter());
        core::iter::from_fn(move || {
            while word == 0 {
                (word, base) = (*later.next()?, base + 64);
            }
            let index = base + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(index)
        })
    }
}

/// The numbers below 64, as the bits of one word.
#[cfg(feature = "json")]
impl BitSet {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn word(&self) -> u64 {
        self.first
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn set_word(&mut self, word: u64) {
        self.first = word;
    }

    pub(crate) fn insert_all(&mut self, other: &Self) {
        self.first |= other.first;
        for (at, &word) in other.rest().iter().enumerate() {
            *self.later_word(at) |= word;
        }
    }
}
