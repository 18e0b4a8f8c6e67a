//! Telling the compiler which paths are rare, so that the common one runs straight through.

/// Marks the path that calls it as rare.
#[cold]
#[inline(always)]
pub(crate) fn unlikely() {}

/// Runs `rare` in a function of its own.
#[cold]
#[inline(never)]
pub(crate) fn out_of_line<T>(rare: impl FnOnce() -> T) -> T {
    rare()
}
