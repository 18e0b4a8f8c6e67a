//! How the values of run-time types lie in memory, and how they are dropped.
//!
//! Each function gives a descriptor whose layout, shape and drop glue agree. Its parts must be
//! sized, and every lifetime in them is `'static`, since only an `Any` can own such a value.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::alloc::Layout;
use core::ptr::{self, NonNull};

use super::map::Entries;
use crate::descriptor::address::Address;
use crate::descriptor::collection::{MapShape, Parts, VecShape};
use crate::descriptor::memory::Allocation;
use crate::descriptor::memory::Cursor;
use crate::descriptor::pointer::{Access, Ownership, PointerShape};
use crate::descriptor::record::Record;
use crate::descriptor::shape::{OptionShape, Shape};
use crate::descriptor::{Descriptor, Edge, Glue, Name, drop_each, drop_run, flag};
use crate::value::build::assemble::Buffer;
use crate::value::flags::Tag;
use crate::value::place::{Place, Rights, Shared};
use crate::{Kind, Owned, Type};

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
        access: Access::Always,
        counts: |_| (1, 0),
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
    // SAFETY: a run-time pointer is stored as one `*mut u8`, which the caller shares.
    unsafe { pointer.cast::<*mut u8>().read() }
}

/// The value of a map or set.
///
/// Invariant: the keys and values are of the types that `shape` names.
struct Map {
    entries: Entries,
    shape: &'static MapShape,
}

impl Map {
    fn new(descriptor: &'static Descriptor) -> Self {
        let Shape::Map(shape) = descriptor.shape else { unreachable!("it describes this map") };
        Self { entries: Entries::default(), shape }
    }

    /// # Safety
    ///
    /// `key` must share a key of this map's type for `'k`.
    unsafe fn sought<'k>(&self, key: *const u8) -> Place<'k, Shared> {
        // SAFETY: the caller shares a key for `'k`, and the tag names its type and claims no more.
        unsafe { Place::new(Address::thin(key), Tag::new(self.shape.key.get(), 0)) }
    }

    /// # Safety
    ///
    /// `key` and `value` must own a key and a value of this map's types, which it takes.
    unsafe fn insert(&mut self, key: *mut u8, value: *mut u8) -> Option<Owned<'static>> {
        // SAFETY: the caller's obligation; the parts of a run-time type are `'static`.
        let take = |ty: Edge, src| unsafe { Owned::relocate(Tag::new(ty.get(), flag::EXACT), src) };
        self.entries.insert(take(self.shape.key, key), take(self.shape.value, value))
    }
}

fn erase(place: Place<'_, impl Rights>) -> NonNull<u8> {
    NonNull::new(place.address().data).expect("a borrow is not null")
}

/// Moves the value out if there is one, and says so.
///
/// # Safety
///
/// `dst` must have room for the value.
unsafe fn give(value: Option<Owned<'static>>, dst: *mut u8) -> bool {
    let Some(value) = value else { return false };
    let size = value.ty().size();
    // SAFETY: the caller's obligation; the copy moves it.
    unsafe { value.move_out(|src| ptr::copy_nonoverlapping(src, dst, size)) };
    true
}

/// Defines closures that see their first argument as the map.
macro_rules! erased {
    (|$(&$shared:ident)? $(mut $exclusive:ident)? $(, $rest:pat_param)*| $body:expr) => {
        // SAFETY: by the contract of erased functions, and the note on the shape's cursors.
        |map $(, $rest)*| unsafe {
            $(let $shared = &*map.cast::<Map>();)?
            $(let $exclusive = &mut *map.cast::<Map>();)?
            $body
        }
    };
}

/// A map or set, whose `key` must have an order.
pub(super) fn map(name: Name, kind: Kind, key: Type, value: Type) -> Descriptor {
    let shape = MapShape {
        key: Edge::Direct(key.0),
        value: Edge::Direct(value.0),
        // SAFETY: by the contract of erased functions.
        new: |dst, descriptor| unsafe { dst.cast::<Map>().write(Map::new(descriptor)) },
        len: erased!(|&map| map.entries.len()),
        get: erased!(|&map, key| map.entries.get(map.sought(key)).map(erase)),
        get_mut: erased!(|mut map, key| map.entries.get_mut(map.sought(key)).map(erase)),
        get_by_str: Some(erased!(|&map, key| map.entries.get(Place::of(key)).map(erase))),
        iter: erased!(|&map| {
            Cursor::new(map.entries.iter().map(|(key, value)| (erase(key), erase(value))))
        }),
        iter_mut: erased!(|mut map| {
            Cursor::new(map.entries.iter_mut().map(|(key, value)| (erase(key), erase(value))))
        }),
        insert: erased!(|mut map, key, value| give(map.insert(key, value), value)),
        remove: erased!(|mut map, key, dst| give(map.entries.remove(map.sought(key)), dst)),
        clear: erased!(|mut map| map.entries.clear()),
        try_reserve: |_, _| true,
        keeps_order: Some(false),
        stored_key: |_, _| None,
        position: |_, _| None,
    };
    Descriptor::sized::<Map>(name, kind, Shape::Map(Box::leak(shape.into()))).carried()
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
            // SAFETY: the caller gives up a value of this list, whose parts the buffer takes over.
            let parts = unsafe { (list.parts)(value) };
            // SAFETY: the parts are a buffer of the list's elements, which has given them up.
            drop(unsafe { Buffer::from_parts(parts, Tag::new(list.element.get(), 0)) });
        }
        Shape::Option(option) => {
            // SAFETY: the caller owns a value of this option.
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
