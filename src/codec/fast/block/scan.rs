//! The scan of long text, where there is one width of vector.

use super::{Chunk, stops};

/// Finds the quotes, backslashes and control characters of one chunk after another.
pub(crate) struct Scan(());

impl Scan {
    #[inline(never)]
    pub(crate) fn with_widest<T>(work: impl FnOnce(Self) -> T) -> T {
        work(Self(()))
    }

    #[inline(always)]
    pub(crate) fn start(&mut self, _: &Chunk) {}

    /// A bit for each stop in the first of two chunks.
    #[inline(always)]
    pub(crate) fn advance(&mut self, chunk: &Chunk, _: &Chunk) -> u64 {
        stops(chunk)
    }
}

#[inline(always)]
pub(crate) fn prefetch_after(_: *const u8) {}
