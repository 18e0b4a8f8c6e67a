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

/// Where the stack ends now. It grows towards lower addresses.
#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: the instruction copies one register to another, and does nothing else.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// Near where the stack ends now. Miri has no stack to overflow.
#[cfg(not(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
#[inline(never)]
pub(crate) fn stack_pointer() -> usize {
    let local = 0u8;
    if cfg!(miri) { usize::MAX / 2 } else { core::hint::black_box(&raw const local).addr() }
}
