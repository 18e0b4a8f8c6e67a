//! The fast path to read what needs no more than its plan: by addresses, without checks.

#![allow(unsafe_code)]

use core::{fmt, ptr};

use ::serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor,
};

use super::body::Key;
use super::errors::{inside, too_few};
use super::ignored::Ignored;
use super::plan::{BodyPlan, Link, Step};
use super::{Context, Reader, expecting, fail};
use crate::Kind;
use crate::codec::depth::Depth;
use crate::codec::plan::Program;
use crate::codec::root::Input;
use crate::descriptor::collection::Parts;
use crate::descriptor::flag;
use crate::descriptor::shape::Shape;
use crate::serde::primitive::match_primitive;
use crate::value::build::assemble::{Buffer, RecordBuilder};
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::wire::body::{Absence, Arrangement};
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};

/// A reader of parts that borrow nothing, which fits two registers.
#[derive(Clone, Copy)]
struct FastReader<'c, 'de> {
    context: &'c Context<'c>,
    input: Input<'de>,
    depth: Depth,
}

impl<'de> Reader<'_, 'de> {
    #[inline]
    pub(super) fn fast<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        if !slot.ty().same_values(link.ty) {
            return Err(fail(slot.ty().mismatch(link.ty)));
        }
        let fast = FastReader { context: self.context, depth: self.depth, input: self.input };
        // SAFETY: the slot is room for the link's type, which borrows nothing as it is plain.
        unsafe { fast.read(link, slot.as_ptr(), deserializer) }?;
        // SAFETY: that wrote it.
        Ok(unsafe { slot.assume_filled() })
    }
}

/// The link to what a list, array or option holds.
#[inline]
fn inner(link: &Link) -> &'static Link {
    match &link.plan().program {
        Program::Sequence(inner) | Program::Option(inner) => inner,
        _ => unreachable!(),
    }
}

/// The tag of a part of what borrows nothing.
#[inline]
fn tag(link: &Link) -> Tag {
    Tag::new(link.ty.0, flag::EXACT)
}

impl<'c, 'de> FastReader<'c, 'de> {
    /// On success the caller owns the value at `data`.
    ///
    /// # Safety
    ///
    /// `data` must be exclusive room for the link's type, with all its lifetimes `'static`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn read<D: Deserializer<'de>>(
        self,
        link: &'static Link,
        data: *mut u8,
        deserializer: D,
    ) -> Result<(), D::Error> {
        // SAFETY: `data` is room for the link's type, and each function gets the kind that it is
        // for.
        unsafe {
            match link.note.fast {
                Kind::Struct | Kind::Tuple => self.record(link, data, deserializer),
                Kind::List => self.list(link, data, deserializer),
                Kind::Option
                    if link.note.optional != Kind::Opaque
                        && self.depth.without_wrappers(1).is_some() =>
                {
                    optional_primitive(link, data, deserializer)
                }
                Kind::Option => self.option(link, data, deserializer),
                Kind::Array | Kind::Opaque => self.general(link, data, deserializer),
                _ => primitive(link, data, deserializer),
            }
        }
    }

    fn reader(self) -> Reader<'c, 'de> {
        Reader::new(self.context, self.depth, self.input)
    }

    #[inline]
    fn nested<E: de::Error>(self) -> Result<Self, E> {
        Ok(Self { depth: self.depth.measured_nested().map_err(fail)?, ..self })
    }

    /// Goes back to the general path.
    ///
    /// # Safety
    ///
    /// As for [`read`](Self::read).
    #[inline(never)]
    unsafe fn general<D: Deserializer<'de>>(
        self,
        link: &'static Link,
        data: *mut u8,
        deserializer: D,
    ) -> Result<(), D::Error> {
        // SAFETY: `data` is exclusive room for the link's type, which is `'static`, as its tag
        // says.
        unsafe {
            Slot::run(data, tag(link), |slot| match link.note.fast {
                Kind::Array => self.reader().composite(link, slot, deserializer),
                _ => self.reader().read(link, slot, deserializer),
            })
        }
    }

    /// # Safety
    ///
    /// As for [`read`](Self::read), and the link's kind must be `Struct` or `Tuple`.
    #[inline(never)]
    unsafe fn record<D: Deserializer<'de>>(
        self,
        link: &'static Link,
        data: *mut u8,
        deserializer: D,
    ) -> Result<(), D::Error> {
        let plan = link.plan();
        let (name, Program::Body(plan)) = (plan.model.name, &plan.program) else { unreachable!() };
        // SAFETY: `data` is exclusive room for the link's type, which is `'static`, as its tag
        // says.
        unsafe {
            Slot::run(data, tag(link), |slot| {
                let (record, len) = (Record { fast: self, plan, slot }, plan.steps.len());
                match (link.note.fast, link.ty.kind()) {
                    (Kind::Struct, _) => {
                        deserializer.deserialize_struct(name, plan.body.fixed_keys(), record)
                    }
                    (_, Kind::Tuple) => deserializer.deserialize_tuple(len, record),
                    _ => deserializer.deserialize_tuple_struct(name, len, record),
                }
            })
        }
    }

    /// # Safety
    ///
    /// As for [`read`](Self::read), and the link's kind must be `List`.
    #[inline(never)]
    unsafe fn list<D: Deserializer<'de>>(
        self,
        link: &'static Link,
        data: *mut u8,
        deserializer: D,
    ) -> Result<(), D::Error> {
        // SAFETY: `data` is exclusive room for the link's type, which is `'static`, as its tag
        // says.
        unsafe {
            Slot::run(data, tag(link), |slot| {
                deserializer.deserialize_seq(List { fast: self, link, slot })
            })
        }
    }

    /// # Safety
    ///
    /// As for [`read`](Self::read), and the link's kind must be `Option`.
    #[inline(never)]
    unsafe fn option<D: Deserializer<'de>>(
        self,
        link: &'static Link,
        data: *mut u8,
        deserializer: D,
    ) -> Result<(), D::Error> {
        // SAFETY: `data` is exclusive room for the link's type, which is `'static`, as its tag
        // says.
        unsafe {
            Slot::run(data, tag(link), |slot| {
                deserializer.deserialize_option(Optional { fast: self, link, slot })
            })
        }
    }
}

/// # Safety
///
/// As for [`FastReader::read`].
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn primitive<'de, D: Deserializer<'de>>(
    link: &Link,
    data: *mut u8,
    deserializer: D,
) -> Result<(), D::Error> {
    match_primitive! { link.note.fast,
        // SAFETY: `data` is room for the link's type, which its kind says is `T`.
        T => T::deserialize(deserializer).map(|value| unsafe { data.cast::<T>().write(value) }),
        _ => Err(fail(link.ty.is_not("a primitive")))
    }
}

/// # Safety
///
/// As for [`FastReader::read`].
#[inline(never)]
unsafe fn optional_primitive<'de, D: Deserializer<'de>>(
    link: &Link,
    data: *mut u8,
    deserializer: D,
) -> Result<(), D::Error> {
    match_primitive! { link.note.optional,
        T => Option::<T>::deserialize(deserializer).map(|value| {
            // SAFETY: `data` is room for the link's type, which its note says is `Option<T>`.
            unsafe { data.cast::<Option<T>>().write(value) }
        }),
        _ => Err(fail(link.ty.is_not("an option of a primitive")))
    }
}

/// Invariant: the slot is for a plain struct, and the plan is that struct's.
struct Record<'s, 'c, 'de> {
    fast: FastReader<'c, 'de>,
    plan: &'static BodyPlan,
    slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for Record<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.slot.ty(), f)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (fast, plan) = (self.fast.nested()?, self.plan);
        // SAFETY: it is the slot's memory and tag, and a plain struct is not sealed.
        let mut fields =
            unsafe { RecordBuilder::new(plan.body.record, self.slot.as_ptr(), self.slot.tag()) };
        for step in &plan.steps {
            if access.next_element_seed(NextField { fast, step, fields: &mut fields })?.is_none() {
                break;
            }
        }
        if !fields.is_whole() {
            complete(plan, &mut fields)?;
        }
        fields.release();
        // SAFETY: every field is written, and `fields` let go of them.
        Ok(unsafe { self.slot.assume_filled() })
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        if self.plan.body.arrangement != Arrangement::Keyed {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        }
        let (fast, plan, mut expected) = (self.fast.nested()?, self.plan, 0);
        // SAFETY: it is the slot's memory and tag, and a plain struct is not sealed.
        let mut fields =
            unsafe { RecordBuilder::new(plan.body.record, self.slot.as_ptr(), self.slot.tag()) };
        // SAFETY: the memory is vacant, and the plan is for its struct.
        unsafe { plan.blanks.write(self.slot.as_ptr()) };
        while let Some(key) = access.next_key_seed(Key { plan, expected })? {
            let Some(position) = key else {
                access.next_value::<Ignored>()?;
                continue;
            };
            let step = &plan.steps[position];
            if fields.is_filled(step.index) {
                return Err(fail(step.member.repeated()));
            }
            access.next_value_seed(NextField { fast, step, fields: &mut fields })?;
            expected = position + 1;
        }
        if !fields.is_whole() {
            // SAFETY: all fields of a plain struct are exported. It has no parts, so the blanks are
            // indexes, of fields that were read or are still `None`.
            unsafe { fields.written().insert_all(&plan.blanks.fields) };
            plan.body.complete(&mut fields).map_err(|error| fail(inside(plan.body.ty, error)))?;
        }
        fields.release();
        // SAFETY: every field is written, and `fields` let go of them.
        Ok(unsafe { self.slot.assume_filled() })
    }
}

/// Gives the fields that a short sequence does not reach their defaults.
#[cold]
fn complete<E: de::Error>(plan: &BodyPlan, fields: &mut RecordBuilder<'_>) -> Result<(), E> {
    let (body, steps) = (plan.body, &plan.steps);
    let count = steps.iter().take_while(|step| fields.is_filled(step.index)).count();
    let mut absences = steps[count..].iter().map(|step| body.absence(step.member));
    if absences.any(|absence| matches!(absence, Absence::Required | Absence::Null)) {
        return Err(too_few(body, steps.len(), count));
    }
    body.complete(fields).map_err(|error| fail(inside(body.ty, error)))
}

/// Invariant: the step is from the plan of the builder's plain struct, and its field is vacant.
struct NextField<'f, 's, 'c, 'de> {
    fast: FastReader<'c, 'de>,
    step: &'static Step,
    fields: &'f mut RecordBuilder<'s>,
}

impl<'de> DeserializeSeed<'de> for NextField<'_, '_, '_, 'de> {
    type Value = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self { fast, step, fields } = self;
        // SAFETY: all fields of a plain struct are exported.
        let written = unsafe { fields.written() };
        // SAFETY: by the invariant the field is vacant, and a plain struct borrows nothing.
        unsafe { fast.read(&step.link, written.base().add(step.offset), deserializer) }?;
        // SAFETY: that wrote it.
        unsafe { written.insert(step.index) };
        Ok(())
    }
}

/// Invariant: the slot is for the link's type, which is a plain option.
struct Optional<'s, 'c, 'de> {
    fast: FastReader<'c, 'de>,
    link: &'static Link,
    slot: Slot<'s>,
}

impl<'s> Optional<'s, '_, '_> {
    /// # Safety
    ///
    /// `payload` must be null, or own a payload.
    #[inline]
    unsafe fn finish(self, payload: *mut u8) -> Filled<'s> {
        let Shape::Option(option) = self.link.ty.shape() else { unreachable!() };
        // SAFETY: `data` is room for this option, and the payload is null or owned.
        unsafe { option.write(self.slot.as_ptr(), payload) };
        // SAFETY: that wrote it.
        unsafe { self.slot.assume_filled() }
    }
}

impl<'s, 'de> Visitor<'de> for Optional<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.link.ty, f)
    }

    #[inline]
    fn visit_none<E: de::Error>(self) -> Result<Filled<'s>, E> {
        // SAFETY: it is null.
        Ok(unsafe { self.finish(ptr::null_mut()) })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Filled<'s>, E> {
        self.visit_none()
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        let fast =
            FastReader { depth: self.fast.depth.measured_wrapped().map_err(fail)?, ..self.fast };
        let data = self.slot.as_ptr();
        // SAFETY: a plain option has room for its payload, and borrows nothing.
        unsafe { fast.read(inner(self.link), data, deserializer) }?;
        // SAFETY: that wrote the payload.
        Ok(unsafe { self.finish(data) })
    }
}

/// Once a list has an element, it gets room for the length that it claims, up to so many bytes.
const MOST_TRUSTED: usize = 4096;

/// Invariant: the slot is for the link's type, which is a plain list.
struct List<'s, 'c, 'de> {
    fast: FastReader<'c, 'de>,
    link: &'static Link,
    slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for List<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.link.ty, f)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (fast, element) = (self.fast.nested()?, inner(self.link));
        let parts = match element.note.fast {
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
    match_primitive! { element.note.fast,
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
    match_primitive! { inner(row).note.fast,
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
        // SAFETY: `data` is room for the element's type, which is `'static`.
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
        let Self(Row { len, .. }, data) = self;
        for index in 0..len {
            let element = access.next_element()?;
            let element = element.ok_or_else(|| de::Error::invalid_length(index, &self))?;
            // SAFETY: by the invariant.
            unsafe { data.add(index).write(element) };
        }
        Ok(Wrote)
    }
}
