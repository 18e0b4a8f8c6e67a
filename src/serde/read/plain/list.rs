//! Reading a plain list, with loops of their own for primitives and arrays of those.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};

use ::serde::de::{Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};

use super::{FastReader, expecting, fail, tag};
use crate::Kind;
use crate::descriptor::collection::Parts;
use crate::descriptor::shape::Shape;
use crate::serde::plan::Link;
use crate::serde::primitive::match_primitive;
use crate::value::build::assemble::{Buffer, wrong_length};
use crate::value::build::slot::{Filled, Slot};

/// Once a list has an element, it gets room for the length that it claims, up to so many bytes.
const MOST_TRUSTED: usize = 4096;

/// Invariant: the slot is for the link's type, which is a plain list.
pub(super) struct List<'s, 'c, 'de> {
    pub(super) fast: FastReader<'c, 'de>,
    pub(super) link: &'static Link,
    pub(super) slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for List<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.link.ty, f)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (fast, element) = (self.fast.nested()?, &self.link.plan().inner);
        let parts = match element.plain {
            Kind::Array => rows(fast, element, &mut access),
            Kind::Struct | Kind::Tuple | Kind::List | Kind::Option | Kind::Opaque => {
                composites(fast, element, &mut access)
            }
            _ => primitives(element, &mut access),
        }?;
        let Shape::Vec(vec) = self.link.ty.shape() else { unreachable!() };
        // SAFETY: by the invariant, and the parts own a buffer of this list's elements.
        unsafe { vec.write(self.slot.as_ptr(), parts) };
        // SAFETY: that wrote it.
        Ok(unsafe { self.slot.assume_filled() })
    }
}

/// How many elements of `size` bytes to make room for when the first has come.
#[inline]
fn first_capacity(claimed: Option<usize>, size: usize) -> usize {
    match claimed.unwrap_or(4) {
        claimed if claimed.saturating_mul(size) <= MOST_TRUSTED => claimed.max(1),
        _ => (MOST_TRUSTED / size).max(1),
    }
}

#[inline]
fn primitives<'de, A: SeqAccess<'de>>(element: &Link, access: &mut A) -> Result<Parts, A::Error> {
    match_primitive! { element.plain,
        T => list_of::<T, A>(access),
        _ => Err(fail(element.ty.is_not("a primitive")))
    }
}

#[inline]
fn list_of<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(access: &mut A) -> Result<Parts, A::Error> {
    let (claimed, mut list) = (access.size_hint(), Vec::<T>::new());
    while let Some(element) = access.next_element()? {
        if list.capacity() == 0 {
            list = Vec::with_capacity(first_capacity(claimed, size_of::<T>()));
        }
        list.push(element);
    }
    let mut list = ManuallyDrop::new(list);
    Ok(Parts { data: list.as_mut_ptr().cast(), len: list.len(), capacity: list.capacity() })
}

/// Reads elements that are part of what borrows nothing.
#[inline]
fn composites<'de, A: SeqAccess<'de>>(
    fast: FastReader<'_, 'de>,
    element: &'static Link,
    access: &mut A,
) -> Result<Parts, A::Error> {
    // SAFETY: it reads by this very link, and a `FastReader` is only for what borrows nothing.
    unsafe { gather(element, Composite { fast, element }, access) }
}

/// Reads plain arrays.
#[inline(never)]
fn rows<'de, A: SeqAccess<'de>>(
    fast: FastReader<'_, 'de>,
    row: &'static Link,
    access: &mut A,
) -> Result<Parts, A::Error> {
    let Shape::Array { len, .. } = *row.ty.shape() else { unreachable!() };
    match_primitive! { row.plan().inner.plain,
        T => if !mem::needs_drop::<T>() && fast.depth.measured_nested().is_ok() {
            // SAFETY: the link is for arrays of `len` times `T`, which have no lifetimes.
            return unsafe { gather(row, Row::<T> { link: row, len, element: PhantomData }, access) };
        },
        _ => {}
    }
    composites(fast, row, access)
}

/// A way to read the elements of one type.
trait Element<'de>: Copy {
    /// On success the caller owns the element at `data`.
    ///
    /// # Safety
    ///
    /// `data` must be exclusive room for that type, with all its lifetimes `'static`.
    unsafe fn read<D: Deserializer<'de>>(self, data: *mut u8, input: D) -> Result<(), D::Error>;
}

/// # Safety
///
/// `how` must be for the link's type, in a list that borrows nothing.
#[inline]
unsafe fn gather<'de, A: SeqAccess<'de>>(
    link: &Link,
    how: impl Element<'de>,
    access: &mut A,
) -> Result<Parts, A::Error> {
    let (size, mut buffer) = (link.ty.size(), Buffer::new(tag(link)));
    let first = first_capacity(access.size_hint(), size);
    while access.next_element_seed(NextElement { how, buffer: &mut buffer, size, first })?.is_some()
    {
    }
    Ok(buffer.into_parts())
}

struct NextElement<'b, H> {
    how: H,
    buffer: &'b mut Buffer,
    size: usize,
    /// The capacity to start with.
    first: usize,
}

impl<'de, H: Element<'de>> DeserializeSeed<'de> for NextElement<'_, H> {
    type Value = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self { how, buffer, size, first } = self;
        let Parts { len, capacity, .. } = buffer.parts();
        if len == capacity {
            buffer.reserve(if len == 0 { first } else { 1 }).map_err(fail)?;
        }
        // SAFETY: it is the first vacant element, for which there is room now.
        unsafe { how.read(buffer.parts().data.add(len * size), deserializer) }?;
        // SAFETY: that wrote it.
        *unsafe { buffer.len_mut() } = len + 1;
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Composite<'c, 'de> {
    fast: FastReader<'c, 'de>,
    element: &'static Link,
}

impl<'de> Element<'de> for Composite<'_, 'de> {
    #[inline]
    unsafe fn read<D: Deserializer<'de>>(self, data: *mut u8, input: D) -> Result<(), D::Error> {
        // SAFETY: the caller's obligation.
        unsafe { self.fast.read(self.element, data, input) }
    }
}

/// Invariant: the link is for an array of `len` times `T`, which needs no drop.
struct Row<T> {
    link: &'static Link,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Clone for Row<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Row<T> {}

impl<'de, T: Deserialize<'de>> Element<'de> for Row<T> {
    #[inline]
    unsafe fn read<D: Deserializer<'de>>(self, data: *mut u8, input: D) -> Result<(), D::Error> {
        input.deserialize_tuple(self.len, RowAt(self, data.cast())).map(|Wrote| ())
    }
}

/// Invariant: the pointer is exclusive room for the row.
struct RowAt<T>(Row<T>, *mut T);

/// A format can get this only from the visitor, so it shows that the row is written.
struct Wrote;

impl<'de, T: Deserialize<'de>> Visitor<'de> for RowAt<T> {
    type Value = Wrote;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.0.link.ty, f)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Wrote, A::Error> {
        let Self(Row { link, len, .. }, data) = self;
        for index in 0..len {
            let element = access.next_element()?;
            let element = element.ok_or_else(|| fail(wrong_length(link.ty, len, index)))?;
            // SAFETY: by the invariant.
            unsafe { data.add(index).write(element) };
        }
        Ok(Wrote)
    }
}
