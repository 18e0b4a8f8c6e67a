//! The fast path to write what needs no more than its layout: by addresses, without checks.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::slice;

use ::serde::ser::{
    Serialize, SerializeSeq, SerializeStruct, SerializeTuple, SerializeTupleStruct, Serializer,
};

use super::plan::{Link, Step};
use super::{Listed, Out, fail};
use crate::codec::depth::Depth;
use crate::descriptor::address::Address;
use crate::descriptor::flag;
use crate::descriptor::shape::Shape;
use crate::serde::primitive::match_primitive;
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::{Kind, Value};

/// A part of a value that is not secret.
///
/// Invariant: `data` shares, for `'a`, a value of the link's type, which is sized.
#[derive(Clone, Copy)]
pub(super) struct Plain<'a> {
    data: *const u8,
    link: &'static Link,
    depth: Depth,
    value: PhantomData<&'a ()>,
}

impl Serialize for Plain<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match_primitive! { self.link.note.plain,
            // SAFETY: by the invariant and the link's kind, it is a `T`.
            T => unsafe { &*self.data.cast::<T>() }.serialize(serializer),
            _ => Composite(*self).serialize(serializer)
        }
    }
}

/// A part that is known to be no primitive.
struct Composite<'a>(Plain<'a>);

impl Serialize for Composite<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Plain { data, link, depth, .. } = self.0;
        // Three words travel in registers, where the struct would not.
        // SAFETY: by the invariant, and each function gets the kind that it is for.
        unsafe {
            match link.note.plain {
                Kind::Struct => record(data, link, depth, serializer),
                Kind::List => list(data, link, depth, serializer),
                Kind::Tuple | Kind::Array | Kind::Option => other(data, link, depth, serializer),
                _ => general(data, link, depth, serializer),
            }
        }
    }
}

impl<'a> Plain<'a> {
    /// # Safety
    ///
    /// The arguments must meet the invariant.
    #[inline]
    unsafe fn new(data: *const u8, link: &'static Link, depth: Depth) -> Self {
        Self { data, link, depth, value: PhantomData }
    }

    #[inline]
    pub(super) fn of(&Out { value, link, depth }: &Out<'a>) -> Option<Self> {
        let is_plain = link.note.plain != Kind::Opaque
            && !value.flags().is_secret()
            && value.ty().same_values(link.ty);
        // SAFETY: it is a value of the link's type, and every plain type is sized.
        is_plain.then(|| unsafe { Self::new(value.0.address().data, link, depth) })
    }

    /// # Safety
    ///
    /// `step` must be from the layout of this struct.
    #[inline]
    unsafe fn field(self, step: &'static Step) -> Self {
        Self { data: self.data.wrapping_add(step.offset), link: &step.link, ..self }
    }
}

/// # Safety
///
/// The arguments must meet the invariant of a [`Plain`], and the link's kind must be `Struct`.
#[inline(never)]
unsafe fn record<S: Serializer>(
    data: *const u8,
    link: &'static Link,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let (plan, depth) = (link.plan(), depth.measured_nested().map_err(fail)?);
    // SAFETY: the arguments meet that invariant, whatever the depth.
    let whole = unsafe { Plain::new(data, link, depth) };
    Record { whole, name: plan.model.name, steps: &plan.bodies[0].steps }.serialize(serializer)
}

/// A struct whose plan is looked up already, with the depth left inside it.
///
/// Invariant: the steps are those of the struct.
struct Record<'a> {
    whole: Plain<'a>,
    name: &'static str,
    steps: &'static [Step],
}

impl Serialize for Record<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct(self.name, self.steps.len())?;
        for step in self.steps {
            // SAFETY: by the invariant.
            let (key, field) = (step.member.key, unsafe { self.whole.field(step) });
            // Choosing here leaves the format a call that is small enough to inline.
            let written = match_primitive! { field.link.note.plain,
                // SAFETY: by the field's invariant and its link's kind, it is a `T`.
                T => fields.serialize_field(key, unsafe { &*field.data.cast::<T>() }),
                _ => fields.serialize_field(key, &Composite(field))
            };
            written?;
        }
        fields.end()
    }
}

/// # Safety
///
/// The arguments must meet the invariant of a [`Plain`].
#[inline(never)]
unsafe fn list<S: Serializer>(
    data: *const u8,
    link: &'static Link,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let Shape::Vec(vec) = link.ty.shape() else { return Err(fail(link.ty.is_not("a list"))) };
    // SAFETY: `data` shares a value of the link's type, which is this `Vec`.
    let (parts, depth) = (unsafe { (vec.parts)(data) }, depth.measured_nested().map_err(fail)?);
    let mut sequence = serializer.serialize_seq(Some(parts.len))?;
    if parts.len > 0 {
        // SAFETY: these are the list's elements.
        let first = unsafe { Plain::new(parts.data, &link.plan().inner, depth) };
        Run { first, len: parts.len }.write(&mut Listed(&mut sequence))?;
    }
    sequence.end()
}

/// Writes a tuple, an array or an option.
///
/// # Safety
///
/// The arguments must meet the invariant of a [`Plain`], and the link's kind must be one of those.
#[inline(never)]
unsafe fn other<S: Serializer>(
    data: *const u8,
    link: &'static Link,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if let Shape::Option(option) = link.ty.shape() {
        // SAFETY: `data` shares a value of the link's type, which is this option.
        let Some(payload) = (unsafe { option.payload(data) }) else {
            return serializer.serialize_none();
        };
        let depth = depth.measured_wrapped().map_err(fail)?;
        // SAFETY: it is the option's payload.
        return serializer
            .serialize_some(&unsafe { Plain::new(payload, &link.plan().inner, depth) });
    }
    let (plan, depth) = (link.plan(), depth.measured_nested().map_err(fail)?);
    if let Shape::Array { len, .. } = *link.ty.shape() {
        let mut tuple = serializer.serialize_tuple(len)?;
        // SAFETY: an array starts with its first element.
        Run { first: unsafe { Plain::new(data, &plan.inner, depth) }, len }.write(&mut tuple)?;
        return tuple.end();
    }
    let steps = &plan.bodies[0].steps;
    // SAFETY: the arguments meet the invariant, and the steps are this struct's.
    let mut fields = steps.iter().map(|step| unsafe { Plain::new(data, link, depth).field(step) });
    if link.ty.kind() == Kind::Tuple {
        let mut tuple = serializer.serialize_tuple(steps.len())?;
        fields.try_for_each(|field| tuple.serialize_element(&field))?;
        tuple.end()
    } else {
        let mut tuple = serializer.serialize_tuple_struct(plan.model.name, steps.len())?;
        fields.try_for_each(|field| tuple.serialize_field(&field))?;
        tuple.end()
    }
}

/// Goes back to the general path.
///
/// # Safety
///
/// The arguments must meet the invariant of a [`Plain`].
#[inline(never)]
unsafe fn general<S: Serializer>(
    data: *const u8,
    link: &'static Link,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let tag = Tag::new(link.ty.0, flag::STICKY).secret_if(link.note.is_secret);
    // SAFETY: `data` shares a value of the link's type, and the tag grants nothing but reading.
    let value = Value(unsafe { Place::new(Address::thin(data), tag) });
    Out { value, link, depth }.serialize(serializer)
}

/// Elements that lie one after another.
///
/// Invariant: there are `len` of them, and `first` meets its invariant if there is one.
pub(super) struct Run<'a> {
    first: Plain<'a>,
    len: usize,
}

impl<'a> Run<'a> {
    /// The elements of an array, slice or `Vec`, if `link` is for them.
    #[inline]
    pub(super) fn of(list: &Out<'a>, link: &'static Link) -> Option<Self> {
        let run = list.value.0.run().filter(|_| !list.value.flags().is_secret())?;
        // SAFETY: the run is borrowed from the list, and its elements are of the link's type.
        let first = || unsafe { Plain::new(run.data, link, list.depth) };
        link.ty.same_values(crate::Type(run.element)).then(|| Self { first: first(), len: run.len })
    }

    #[inline(never)]
    pub(super) fn write<K: SerializeTuple>(self, sink: &mut K) -> Result<(), K::Error> {
        let Plain { data, link, depth, .. } = self.first;
        let starts = (0..self.len).map(|index| data.wrapping_add(index * link.ty.size()));
        match link.note.plain {
            Kind::Struct if self.len > 0 => {
                let (plan, depth) = (link.plan(), depth.measured_nested().map_err(fail)?);
                let (name, steps) = (plan.model.name, &*plan.bodies[0].steps);
                for data in starts {
                    let whole = Plain { data, depth, ..self.first };
                    sink.serialize_element(&Record { whole, name, steps })?;
                }
                return Ok(());
            }
            Kind::Array => {
                if let Some(written) = self.rows(sink) {
                    return written;
                }
            }
            _ => {
                if let Some(written) = self.primitives(sink) {
                    return written;
                }
            }
        }
        for data in starts {
            sink.serialize_element(&Plain { data, ..self.first })?;
        }
        Ok(())
    }

    #[inline]
    fn primitives<K: SerializeTuple>(&self, sink: &mut K) -> Option<Result<(), K::Error>> {
        match_primitive! { self.first.link.note.plain,
            T => {
                // SAFETY: by the invariant and the link's kind, these are `T`s.
                let all = unsafe { slice::from_raw_parts(self.first.data.cast::<T>(), self.len) };
                Some(all.iter().try_for_each(|element| sink.serialize_element(element)))
            },
            _ => None
        }
    }

    /// Writes plain arrays, if they have elements and those are primitives.
    #[inline(never)]
    fn rows<K: SerializeTuple>(&self, sink: &mut K) -> Option<Result<(), K::Error>> {
        let Plain { link, depth, .. } = self.first;
        let Shape::Array { len: width @ 1.., .. } = *link.ty.shape() else { return None };
        depth.measured_nested().ok()?;
        match_primitive! { link.plan().inner.note.plain,
            T => {
                // SAFETY: by the invariant, these are arrays of `width` times `T`.
                let all = unsafe { slice::from_raw_parts(self.first.data.cast::<T>(), self.len * width) };
                Some(all.chunks_exact(width).try_for_each(|row| sink.serialize_element(&Row(row))))
            },
            _ => None
        }
    }
}

/// An array of primitives.
struct Row<'a, T>(&'a [T]);

impl<T: Serialize> Serialize for Row<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|element| tuple.serialize_element(element))?;
        tuple.end()
    }
}
