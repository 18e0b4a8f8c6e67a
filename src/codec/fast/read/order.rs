//! Learning the order in which documents give the keys of a struct.

use alloc::boxed::Box;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// For each place in the declared order, the step whose key last came there instead.
///
/// For a struct of `a`, `b` and `c`, the object `{"c": 1, "a": 2}` notes that `c` comes where `a`
/// is due, and `a` where nothing is. The next such object needs no search.
///
/// Each note changes at most 255 times, and is only read from then on, so threads do not contend
/// for it. It is only a guess, which the reader checks.
pub(crate) struct KeyOrder(Box<[AtomicU32]>);

/// A note has the step above these bits, and counts its changes in them.
const COUNT_BITS: u32 = u8::BITS;

impl KeyOrder {
    pub(in crate::codec) fn new(steps: usize) -> Self {
        Self((0..=steps).map(|_| AtomicU32::new(u32::MAX << COUNT_BITS)).collect())
    }

    /// The place of the step that is likely where so many are `left`. It may be past the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn guess(&self, left: usize) -> usize {
        self.0.get(left).map_or(usize::MAX, |note| (note.load(Relaxed) >> COUNT_BITS) as usize)
    }

    /// Notes that the step at `found` came where so many were `left`.
    #[inline]
    pub(super) fn learn(&self, left: usize, found: usize) {
        if let Some(note) = self.0.get(left)
            && let Some(changes) = (note.load(Relaxed) as u8).checked_add(1)
        {
            note.store((found as u32) << COUNT_BITS | u32::from(changes), Relaxed);
        }
    }
}
