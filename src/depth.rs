//! The guard against overflowing the stack.
//!
//! A count of levels cannot bound the stack: a level takes more of it for some forms than for
//! others, and many times more without optimisation. So recursive code measures the stack too.

use crate::Error;
use crate::descriptor::memory::stack_pointer;
use crate::error::error;

/// How much stack an operation may take. The rest is for its caller, and for the calls that
/// do not recurse. Unoptimised code needs all that it can get.
pub(crate) const DEFAULT_STACK: usize =
    USUAL_STACK - (if cfg!(debug_assertions) { 192 } else { 256 } << 10);

/// The stack of a new thread, or of a WebAssembly program.
const USUAL_STACK: usize = if cfg!(target_family = "wasm") { 1 << 20 } else { 2 << 20 };

/// The lowest address that the stack may reach.
#[derive(Clone, Copy)]
pub(crate) struct StackLimit(usize);

impl StackLimit {
    #[inline(always)]
    pub(crate) fn is_reached(self) -> bool {
        stack_pointer() < self.0
    }

    #[inline]
    #[cfg(feature = "json")]
    pub(crate) fn check(self) -> Result<(), Error> {
        if self.is_reached() { Err(out_of_stack()) } else { Ok(()) }
    }
}

/// The stack that an operation was given.
#[derive(Clone, Copy)]
struct Span {
    top: usize,
    limit: StackLimit,
    /// Once the limit is reached it stays so, or a search could take `TooDeep` for a mismatch.
    is_spent: bool,
}

/// Lasts as long as an operation. One that starts inside another, through a user's code, gets
/// what is left of the outer one's stack.
#[must_use]
pub(crate) struct StackScope {
    limit: StackLimit,
    /// The span to put back, unless this scope shares the outer one's.
    replaced: Option<Span>,
}

impl StackScope {
    #[inline]
    pub(crate) fn enter() -> Self {
        Self::of(DEFAULT_STACK, 0)
    }

    /// A scope that may take `bytes`, and moves values of up to `largest` bytes.
    #[inline]
    pub(crate) fn of(bytes: usize, largest: usize) -> Self {
        let (top, outer) = (stack_pointer(), current::get());
        // A user's code may have moved to another stack, as coroutines do.
        if top < outer.top && top >= outer.limit.0.saturating_sub(DEFAULT_STACK) {
            return Self { limit: outer.limit, replaced: None };
        }
        // Unoptimised code makes several copies of a value. Some stack stays, to try one level.
        let reserved = largest.saturating_mul(8).min(bytes / 4 * 3);
        let limit = StackLimit(top.saturating_sub(bytes - reserved));
        current::set(Span { top, limit, is_spent: false });
        Self { limit, replaced: Some(outer) }
    }

    /// For hot code, which keeps the limit at hand in place of calling [`require_stack`].
    #[inline]
    #[cfg_attr(not(feature = "json"), expect(dead_code, reason = "only formats are that hot"))]
    pub(crate) fn limit(&self) -> StackLimit {
        self.limit
    }
}

impl Drop for StackScope {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.replaced {
            current::set(outer);
        }
    }
}

/// Fails if the operation that this thread is in has used up its stack.
#[inline]
pub(crate) fn require_stack() -> Result<(), Error> {
    let span = current::get();
    if span.is_spent || span.limit.is_reached() {
        current::set(Span { is_spent: true, ..span });
        return Err(out_of_stack());
    }
    Ok(())
}

#[cold]
fn out_of_stack() -> Error {
    error!(TooDeep, "the value is nested too deep").advising(" for the stack, or contains itself")
}

const OUTSIDE: Span = Span { top: 0, limit: StackLimit(0), is_spent: false };

#[cfg(feature = "std")]
mod current {
    use super::{OUTSIDE, Span};

    std::thread_local!(static SPAN: core::cell::Cell<Span> = const { core::cell::Cell::new(OUTSIDE) });

    #[inline]
    pub(super) fn get() -> Span {
        SPAN.get()
    }

    #[inline]
    pub(super) fn set(span: Span) {
        SPAN.set(span);
    }
}

/// Without thread-local storage, only code that keeps its [`StackLimit`] measures the stack.
#[cfg(not(feature = "std"))]
mod current {
    pub(super) fn get() -> super::Span {
        super::OUTSIDE
    }

    pub(super) fn set(_: super::Span) {}
}
