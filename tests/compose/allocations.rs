//! Counts the allocations of the current thread.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static MADE: Cell<usize> = const { Cell::new(0) };
    static BYTES_IN_USE: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        MADE.set(MADE.get() + 1);
        BYTES_IN_USE.set(BYTES_IN_USE.get().wrapping_add(layout.size()));
        // SAFETY: the caller's obligation.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES_IN_USE.set(BYTES_IN_USE.get().wrapping_sub(layout.size()));
        // SAFETY: the caller's obligation.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn made_by(run: impl FnOnce()) -> usize {
    let before = MADE.get();
    run();
    MADE.get() - before
}

pub fn bytes_kept_by(run: impl FnOnce()) -> usize {
    let before = BYTES_IN_USE.get();
    run();
    BYTES_IN_USE.get().wrapping_sub(before)
}
