//! An allocator that keeps accounts for each thread, and can put a buffer next to a guard page.

#![allow(unsafe_code)]
#![allow(dead_code, reason = "each target uses a part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// What a piece of code did with memory.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub allocations: usize,
    pub frees: usize,
    /// The bytes of all allocations together, which bounds the time spent on copying.
    pub total: usize,
    pub peak: isize,
    pub kept: isize,
}

const UNUSED: Usage = Usage { allocations: 0, frees: 0, total: 0, peak: 0, kept: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(UNUSED) };
    /// The block to hand out next, in place of one of the system's.
    static OFFERED: Cell<*mut u8> = const { Cell::new(ptr::null_mut()) };
    /// That block, while it is in use.
    static LENT: Cell<*mut u8> = const { Cell::new(ptr::null_mut()) };
}

struct Accountant;

// SAFETY: a block is the system's, or one that `guarded` has made for this very request.
unsafe impl GlobalAlloc for Accountant {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Usage { allocations, frees, total, peak, kept } = USAGE.get();
        // A request may be absurdly large, and an allocator must not panic.
        let total = total.saturating_add(layout.size());
        let kept = kept.wrapping_add_unsigned(layout.size());
        USAGE.set(Usage { allocations: allocations + 1, frees, total, peak: peak.max(kept), kept });
        if OFFERED.get().is_null() {
            // SAFETY: `System.alloc` asks of `layout` what this function does.
            return unsafe { System.alloc(layout) };
        }
        LENT.set(OFFERED.replace(ptr::null_mut()));
        LENT.get()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let usage = USAGE.get();
        let kept = usage.kept.wrapping_sub_unsigned(layout.size());
        USAGE.set(Usage { frees: usage.frees + 1, kept, ..usage });
        if block == LENT.get() {
            return LENT.set(ptr::null_mut());
        }
        // SAFETY: the caller got `block` from `alloc` with `layout`. It is not the lent one, so
        // it came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Accountant = Accountant;

/// What `run` returns, and what it does with memory on this thread. Calls do not nest.
pub fn measure<T>(run: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(UNUSED);
    (run(), USAGE.get())
}

pub fn allocations_made_by(run: impl FnOnce()) -> usize {
    measure(run).1.allocations
}

pub fn bytes_kept_by(run: impl FnOnce()) -> usize {
    measure(run).1.kept.cast_unsigned()
}

/// Calls `check` with an empty buffer that starts at a guard page, then with one that ends at one.
#[cfg(unix)]
pub fn guarded(capacity: usize, check: impl Fn(&mut Vec<u8>)) {
    /// A multiple of every page size in use.
    const PAGE: usize = 1 << 16;
    assert!(capacity <= PAGE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new mapping touches no memory that is in use.
    let pages = unsafe { libc::mmap(ptr::null_mut(), 3 * PAGE, libc::PROT_NONE, flags, -1, 0) };
    assert_ne!(pages, libc::MAP_FAILED);
    let middle = pages.wrapping_byte_add(PAGE);
    // SAFETY: the page is part of that mapping.
    assert_eq!(unsafe { libc::mprotect(middle, PAGE, libc::PROT_READ | libc::PROT_WRITE) }, 0);
    for offset in [0, PAGE - capacity] {
        let block = middle.cast::<u8>().wrapping_add(offset);
        OFFERED.set(block);
        let mut buffer = Vec::with_capacity(capacity);
        OFFERED.set(ptr::null_mut());
        assert!(capacity == 0 || buffer.as_ptr() == block);
        check(&mut buffer);
    }
    assert!(LENT.get().is_null());
    // SAFETY: no buffer is left in the mapping.
    unsafe { libc::munmap(pages, 3 * PAGE) };
}
