#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rtype::{Args, Error, Func, Type, Value, ValueMut};

use crate::methods::Shelf;

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller's obligation.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's obligation.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn calls_and_casts_allocate_nothing() -> Result<(), Error> {
    let (mut shelf, none): (_, &[u32]) = (Shelf::new("a"), &[]);
    let (extend, len) = (Type::of::<Shelf>().method("extend")?, Func::new(str::len));
    let mut args = Args::from_iter([String::from("abc")]);

    let mut calls = || {
        ValueMut::of(&mut shelf).call("extend", (none, 1usize))?;
        extend.call((&mut shelf, none, 1usize))?;
        assert_eq!(len.call(&mut args)?.take::<usize>()?, 3);
        Value::of(&shelf.label).cast::<dyn std::fmt::Display>()?;
        Ok::<(), Error>(())
    };
    // The first look-up by name builds the type's method set.
    calls()?;
    let before = COUNT.get();
    calls()?;
    assert_eq!(COUNT.get(), before);
    Ok(())
}
