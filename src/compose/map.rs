//! The values of run-time maps and sets: a `BTreeMap` of erased keys and values.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::ptr::{self, NonNull};

use super::key::compare;
use crate::raw::address::Address;
use crate::raw::collection::MapShape;
use crate::raw::descriptor::{Descriptor, Edge, Identity, Name, flag};
use crate::raw::shape::Shape;
use crate::raw::stash::Cursor;
use crate::value::flags::Tag;
use crate::value::place::{Place, Shared};
use crate::{Error, Kind, Owned, Type};

/// Invariant: the keys and values are of the types that `shape` names.
struct Entries {
    tree: BTreeMap<Key, Owned<'static>>,
    shape: &'static MapShape,
}

struct Key(Owned<'static>);

/// What the tree is searched by, so that a lookup need not own its key.
trait Sought {
    fn place(&self) -> Place<'_, Shared>;
}

impl Sought for Key {
    fn place(&self) -> Place<'_, Shared> {
        self.0.value().0
    }
}

impl Sought for Place<'_, Shared> {
    fn place(&self) -> Place<'_, Shared> {
        *self
    }
}

impl<'k> Borrow<dyn Sought + 'k> for Key {
    fn borrow(&self) -> &(dyn Sought + 'k) {
        self
    }
}

macro_rules! ordered {
    ($($ty:ty),*) => {$(
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                compare(self.place(), other.place())
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $ty {}
    )*};
}

ordered!(Key, dyn Sought + '_);

impl Entries {
    fn new(descriptor: &'static Descriptor) -> Self {
        let Shape::Map(shape) = descriptor.shape else { unreachable!("it describes this map") };
        Self { tree: BTreeMap::new(), shape }
    }

    /// # Safety
    ///
    /// `key` must share a key of this map's type for `'k`.
    unsafe fn sought<'k>(&self, key: *const u8) -> Place<'k, Shared> {
        // SAFETY: the caller's obligation.
        unsafe { Place::new(Address::thin(key), Tag::new(self.shape.key.get(), 0)) }
    }

    fn get(&self, key: Place<'_, Shared>) -> Option<NonNull<u8>> {
        self.tree.get::<dyn Sought>(&key).map(shared)
    }

    fn get_mut(&mut self, key: Place<'_, Shared>) -> Option<NonNull<u8>> {
        self.tree.get_mut::<dyn Sought>(&key).map(exclusive)
    }

    fn remove(&mut self, key: Place<'_, Shared>) -> Option<Owned<'static>> {
        self.tree.remove::<dyn Sought>(&key)
    }

    /// # Safety
    ///
    /// `key` and `value` must own a key and a value of this map's types, which it takes.
    unsafe fn insert(&mut self, key: *mut u8, value: *mut u8) -> Option<Owned<'static>> {
        // SAFETY: the caller's obligation.
        let (key, value) = unsafe { (take(key, self.shape.key), take(value, self.shape.value)) };
        self.tree.insert(Key(key), value)
    }
}

fn shared(owned: &Owned<'_>) -> NonNull<u8> {
    NonNull::new(owned.value().0.address().data).expect("a borrow is not null")
}

fn exclusive(owned: &mut Owned<'_>) -> NonNull<u8> {
    NonNull::new(owned.value_mut().0.address().data).expect("a borrow is not null")
}

/// # Safety
///
/// `src` must own a `'static` value of the type, which is moved from.
unsafe fn take(src: *mut u8, ty: Edge) -> Owned<'static> {
    let descriptor = ty.get();
    let write = |dst| {
        // SAFETY: the caller's obligation; `dst` is new room for the type.
        unsafe { ptr::copy_nonoverlapping(src, dst, descriptor.layout.size()) };
        Ok::<(), Error>(())
    };
    // SAFETY: `write` moves a value of this type in.
    unsafe { Owned::emplace(Tag::new(descriptor, flag::EXACT), write) }
        .unwrap_or_else(|_| alloc::alloc::handle_alloc_error(descriptor.layout))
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
            $(let $shared = &*map.cast::<Entries>();)?
            $(let $exclusive = &mut *map.cast::<Entries>();)?
            $body
        }
    };
}

/// A map or set. Both types must be sized, and `key` must have an order.
pub(super) fn describe(name: Name, kind: Kind, key: Type, value: Type) -> Descriptor {
    let shape = MapShape {
        key: Edge::Direct(key.0),
        value: Edge::Direct(value.0),
        // SAFETY: by the contract of erased functions.
        new: |dst, descriptor| unsafe { dst.cast::<Entries>().write(Entries::new(descriptor)) },
        len: erased!(|&map| map.tree.len()),
        get: erased!(|&map, key| map.get(map.sought(key))),
        get_mut: erased!(|mut map, key| map.get_mut(map.sought(key))),
        get_by_str: Some(erased!(|&map, key| map.get(Place::of(key)))),
        iter: erased!(|&map| {
            Cursor::new(map.tree.iter().map(|(key, value)| (shared(&key.0), shared(value))))
        }),
        iter_mut: erased!(|mut map| {
            Cursor::new(map.tree.iter_mut().map(|(key, value)| (shared(&key.0), exclusive(value))))
        }),
        insert: erased!(|mut map, key, value| give(map.insert(key, value), value)),
        remove: erased!(|mut map, key, dst| give(map.remove(map.sought(key)), dst)),
        clear: erased!(|mut map| map.tree.clear()),
        try_reserve: |_, _| true,
    };
    let descriptor = Descriptor::sized::<Entries>(name, kind, Shape::Map(Box::leak(shape.into())));
    Descriptor { identity: Identity::RunTime, ..descriptor }.borrowing(false)
}
