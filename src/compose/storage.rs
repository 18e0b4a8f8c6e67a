//! How the values of run-time types lie in memory, and how they are dropped.
//!
//! Each function gives a descriptor whose layout, shape and drop glue agree. Its parts must be
//! sized, and every lifetime in them is `'static`, since only an `Any` can own such a value.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::alloc::Layout;
use core::ptr;

use crate::raw::address::Address;
use crate::raw::collection::{Parts, VecShape};
use crate::raw::descriptor::{Descriptor, Edge, Glue, Name, drop_each, drop_run};
use crate::raw::memory::Allocation;
use crate::raw::pointer::{Ownership, PointerShape};
use crate::raw::record::Record;
use crate::raw::shape::{OptionShape, Shape};
use crate::value::assemble::Buffer;
use crate::value::flags::Tag;
use crate::{Kind, Type};

/// A struct or tuple. The fields of `record` must lie within `layout`, aligned and apart.
pub(super) fn record(name: Name, kind: Kind, record: Record, layout: Layout) -> Descriptor {
    let needs_drop = record.all.iter().any(|field| field.descriptor.needs_drop());
    describe(name, kind, Shape::Struct(record), layout, needs_drop)
}

/// The layout of `len` elements, if the address space has room for it.
pub(super) fn array_layout(element: Type, len: usize) -> Option<Layout> {
    Layout::from_size_align(element.size().checked_mul(len)?, element.align()).ok()
}

/// An array, whose `layout` is from [`array_layout`].
pub(super) fn array(name: Name, element: Type, len: usize, layout: Layout) -> Descriptor {
    let shape = Shape::Array { element: element.0, len, slice: None };
    describe(name, Kind::Array, shape, layout, element.needs_drop())
}

/// A list is its [`Parts`].
pub(super) fn list(name: Name, element: Type) -> Descriptor {
    let shape = VecShape {
        element: Edge::Direct(element.0),
        slice: None,
        // SAFETY: by the contract of erased functions.
        parts: |list| unsafe { list.cast::<Parts>().read() },
        // SAFETY: by the contract of erased functions.
        assemble: |dst, data, len, capacity| unsafe {
            dst.cast::<Parts>().write(Parts { data, len, capacity });
        },
    };
    describe(name, Kind::List, Shape::Vec(shape), Layout::new::<Parts>(), true)
}

/// An option is room for its payload, and then a `bool` that says whether it is there.
pub(super) fn option_layout(payload: Type) -> Option<Layout> {
    Some(payload.layout().extend(Layout::new::<bool>()).ok()?.0.pad_to_align())
}

/// An option, whose `layout` is from [`option_layout`].
pub(super) fn option(name: Name, payload: Type, layout: Layout) -> Descriptor {
    let shape = OptionShape {
        inner: payload.0,
        get: |option, size| {
            // SAFETY: by the contract of erased functions; the `bool` is always written.
            let is_some = unsafe { option.wrapping_add(size).cast::<bool>().read() };
            if is_some { option.cast_mut() } else { ptr::null_mut() }
        },
        put: |dst, src, size| {
            if !src.is_null() {
                // SAFETY: by the contract of erased functions; `copy` allows the overlap.
                unsafe { ptr::copy(src, dst, size) }
            }
            // SAFETY: the layout has room for the `bool` there.
            unsafe { dst.wrapping_add(size).cast::<bool>().write(!src.is_null()) }
        },
    };
    describe(name, Kind::Option, Shape::Option(shape), layout, payload.needs_drop())
}

/// A pointer is the address of an [`Allocation`] that holds its target.
pub(super) fn pointer(name: Name, target: Type) -> Descriptor {
    let shape = PointerShape {
        target: Edge::Direct(target.0),
        ownership: Ownership::Unique,
        // SAFETY: by the contract of erased functions.
        get: |pointer| Address::thin(unsafe { target_of(pointer) }),
        // SAFETY: by the contract of erased functions.
        get_mut: |pointer| Some(Address::thin(unsafe { target_of(pointer) })),
        // SAFETY: by the contract of erased functions.
        from_box: Some(|dst, boxed| unsafe { dst.cast::<*mut u8>().write(boxed.data) }),
        from_ref: None,
        counted: None,
    };
    let shape = Shape::Pointer(Box::leak(Box::new(shape)));
    describe(name, Kind::Pointer, shape, Layout::new::<*mut u8>(), true)
}

/// # Safety
///
/// `pointer` must share a run-time pointer.
unsafe fn target_of(pointer: *const u8) -> *mut u8 {
    // SAFETY: the caller's obligation.
    unsafe { pointer.cast::<*mut u8>().read() }
}

fn describe(name: Name, kind: Kind, shape: Shape, layout: Layout, needs_drop: bool) -> Descriptor {
    let glue = if needs_drop { Glue::Described(drop_parts) } else { Glue::None };
    Descriptor { glue, ..Descriptor::bare(name, kind, shape, layout) }.borrowing(false)
}

/// # Safety
///
/// As for [`Descriptor::drop_value`], with a descriptor from this file.
unsafe fn drop_parts(value: *mut u8, descriptor: &'static Descriptor) {
    match descriptor.shape {
        Shape::Struct(record) => {
            let fields = record.all.iter();
            let mut fields = fields.map(|def| (value.wrapping_add(def.offset), def.descriptor));
            // SAFETY: a struct owns its fields.
            unsafe { drop_each(&mut fields) }
        }
        // SAFETY: an array owns its elements.
        Shape::Array { element, len, .. } => unsafe { drop_run(value, len, element) },
        Shape::Vec(list) => {
            // SAFETY: the caller's obligation; the buffer takes over the parts.
            let parts = unsafe { (list.parts)(value) };
            drop(Buffer { parts, element: Tag::new(list.element.get(), 0) });
        }
        Shape::Option(option) => {
            // SAFETY: the caller's obligation.
            if let Some(payload) = unsafe { option.payload(value) } {
                // SAFETY: an option owns its payload.
                unsafe { option.inner.drop_value(payload) }
            }
        }
        Shape::Pointer(pointer) => {
            let target = pointer.target.get();
            // SAFETY: the pointer owns this allocation, which is freed even if the drop panics.
            let allocation = unsafe { Allocation::adopt(target_of(value), target.layout) };
            // SAFETY: the pointer owns its target.
            unsafe { target.drop_value(allocation.as_ptr()) }
        }
        _ => unreachable!("this file describes no other shape"),
    }
}
