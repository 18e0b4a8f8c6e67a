//! The fast path to read what needs no more than its layout: by addresses, without checks.

#![allow(unsafe_code)]

mod list;

use core::{fmt, ptr};

use ::serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor,
};

use super::{Context, Reader, expecting, fail};
use crate::Kind;
use crate::codec::depth::Depth;
use crate::descriptor::flag;
use crate::descriptor::shape::Shape;
use crate::serde::plan::{Layout, Link, Step};
use crate::serde::primitive::match_primitive;
use crate::value::build::assemble::{RecordBuilder, wrong_length};
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::wire::body::Absence;
use crate::wire::check::Borrowing;
use list::List;

/// A reader of parts that borrow nothing, which fits two registers.
#[derive(Clone, Copy)]
struct FastReader<'c, 'de> {
    context: &'c Context<'c>,
    input: core::marker::PhantomData<fn(&'de ()) -> &'de ()>,
    depth: Depth,
}

impl<'de> Reader<'_, 'de> {
    #[inline]
    pub(super) fn plain<'s, D: Deserializer<'de>>(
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
        // SAFETY: the caller's obligation, and each function gets the kind that it is for.
        unsafe {
            match link.plain {
                Kind::Struct | Kind::Tuple => self.record(link, data, deserializer),
                Kind::List => self.list(link, data, deserializer),
                Kind::Option => self.option(link, data, deserializer),
                Kind::Array | Kind::Opaque => self.general(link, data, deserializer),
                _ => primitive(link, data, deserializer),
            }
        }
    }

    fn reader(self) -> Reader<'c, 'de> {
        Reader::new(self.context, self.depth, Borrowing::No)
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
        // SAFETY: the caller's obligation.
        unsafe {
            Slot::run(data, tag(link).secret_if(link.is_secret), |slot| match link.plain {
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
        let (name, layout) = (plan.model.name, &plan.layouts[0]);
        // SAFETY: the caller's obligation.
        unsafe {
            Slot::run(data, tag(link), |slot| {
                let (record, len) = (Record { fast: self, layout, slot }, layout.steps.len());
                match (link.plain, link.ty.kind()) {
                    (Kind::Struct, _) => {
                        deserializer.deserialize_struct(name, &layout.names.listed, record)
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
        // SAFETY: the caller's obligation.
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
        // SAFETY: the caller's obligation.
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
    match_primitive! { link.plain,
        // SAFETY: by the caller's obligation and the link's kind, it is room for a `T`.
        T => T::deserialize(deserializer).map(|value| unsafe { data.cast::<T>().write(value) }),
        _ => Err(fail(link.ty.is_not("a primitive")))
    }
}

/// Invariant: the slot is for a plain struct, and the layout is that struct's.
struct Record<'s, 'c, 'de> {
    fast: FastReader<'c, 'de>,
    layout: &'static Layout,
    slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for Record<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.slot.ty(), f)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (fast, layout) = (self.fast.nested()?, self.layout);
        // SAFETY: it is the slot's memory and tag, and a plain struct is not sealed.
        let mut fields =
            unsafe { RecordBuilder::new(layout.body.record, self.slot.as_ptr(), self.slot.tag()) };
        for step in &layout.steps {
            if access.next_element_seed(NextField { fast, step, fields: &mut fields })?.is_none() {
                break;
            }
        }
        if !fields.is_whole() {
            complete(layout, &mut fields).map_err(fail)?;
        }
        fields.release();
        // SAFETY: every field is written, and `fields` let go of them.
        Ok(unsafe { self.slot.assume_filled() })
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Filled<'s>, A::Error> {
        self.fast.reader().fields(self.layout, self.slot).visit_map(access)
    }
}

/// Gives the fields that a short sequence does not reach their defaults.
#[cold]
fn complete(layout: &Layout, fields: &mut RecordBuilder<'_>) -> Result<(), crate::Error> {
    let (body, steps) = (layout.body, &layout.steps);
    let count = steps.iter().take_while(|step| fields.is_filled(step.index)).count();
    let mut absences = steps[count..].iter().map(|step| body.absence(step.member));
    if absences.any(|absence| matches!(absence, Absence::Required | Absence::Null)) {
        return Err(wrong_length(body.ty, steps.len(), count));
    }
    body.complete(fields)
}

/// Invariant: the step is for a vacant field of the builder's plain struct.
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
        // SAFETY: by the invariant and the caller's obligation.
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
        unsafe { fast.read(&self.link.plan().inner, data, deserializer) }?;
        // SAFETY: that wrote the payload.
        Ok(unsafe { self.finish(data) })
    }
}
