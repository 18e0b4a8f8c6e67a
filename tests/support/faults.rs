//! Makes the n-th call of user code on this thread fail, for every n.
//!
//! A test's types report each call with [`fallible_call`] or [`infallible_call`]. For work that
//! makes two calls, [`sweep`] runs three trials: the first call fails, the second fails, none fails.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A kind of user code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Clone,
    Default,
    Drop,
    Validator,
    Other,
}

/// How a call fails. Only the calls that can fail in this way are counted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// A fallible call returns the error `"injected"`.
    Error,
    /// Any call panics.
    Panic,
    /// A call of this kind panics.
    PanicIn(Call),
}

thread_local! {
    /// The fault to come, and how many calls succeed before it.
    static FUSE: Cell<Option<(Fault, usize)>> = const { Cell::new(None) };
    /// The call that has failed in the latest run.
    static FAILED: Cell<Option<Call>> = const { Cell::new(None) };
}

/// Counts `call`, and tells whether `fault` is due at it.
fn strikes(fault: Fault, call: Call) -> bool {
    let Some((_, left)) = FUSE.get().filter(|fuse| fuse.0 == fault) else { return false };
    FUSE.set(left.checked_sub(1).map(|left| (fault, left)));
    if left == 0 {
        FAILED.set(Some(call));
    }
    left == 0
}

/// Reports a call that can fail only by a panic.
pub fn infallible_call(call: Call) {
    for fault in [Fault::Panic, Fault::PanicIn(call)] {
        if strikes(fault, call) {
            resume_unwind(Box::new(fault));
        }
    }
}

/// Reports a call that can panic or return an error.
pub fn fallible_call(call: Call) -> Result<(), &'static str> {
    infallible_call(call);
    if strikes(Fault::Error, call) { Err("injected") } else { Ok(()) }
}

/// Whether the fault of the latest run was a panic in a destructor.
pub fn drop_panicked() -> bool {
    FAILED.get() == Some(Call::Drop)
}

/// Runs `work` without faults, and without counting its calls.
pub fn unarmed<T>(work: impl FnOnce() -> T) -> T {
    let fuse = FUSE.take();
    let result = work();
    FUSE.set(fuse);
    result
}

/// One fault at one call.
#[derive(Clone, Debug)]
pub struct Trial {
    fault: Fault,
    calls_before: usize,
    /// Whether the work that was run got as far as that call.
    pub has_struck: bool,
}

impl Trial {
    /// Runs `work` with the fault armed. Gives `None` if the injected panic ends it, and fails the
    /// test on any other panic.
    pub fn run<T>(&mut self, work: impl FnOnce() -> T) -> Option<T> {
        FAILED.set(None);
        FUSE.set(Some((self.fault, self.calls_before)));
        let outcome = catch_unwind(AssertUnwindSafe(work));
        self.has_struck = FUSE.take().is_none();
        if let Err(panic) = &outcome {
            assert_eq!(panic.downcast_ref(), Some(&self.fault), "another panic in {self:?}");
        }
        outcome.ok()
    }
}

/// Gives `test` a trial of `fault` at each call in turn, up to the first that does not strike.
/// Returns how many struck.
pub fn sweep(fault: Fault, mut test: impl FnMut(&mut Trial)) -> usize {
    let mut calls_before = 0;
    loop {
        let mut trial = Trial { fault, calls_before, has_struck: false };
        test(&mut trial);
        if !trial.has_struck {
            return calls_before;
        }
        calls_before += 1;
    }
}
