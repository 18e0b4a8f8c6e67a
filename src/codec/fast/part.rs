//! Looking into a value by its writing plan, with no look at its descriptor.
//!
//! All of it is safe to use. A writer starts from a [`Value`], and goes on by [`Part::view`].

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;

use crate::Value;
use crate::codec::op::Op;
use crate::codec::write::plan::{Target, WriteBody, WriteLink, WriteStep};
use crate::descriptor::address::Address;
use crate::descriptor::attr::{Predicate, find_attr};
use crate::descriptor::flag;
use crate::descriptor::shape::{EnumShape, Shape};
use crate::value::flags::Tag;
use crate::value::place::Place;

/// A value, or a part of one.
///
/// Invariant: `data` shares, for `'a`, a value of the link's type, which is sized.
pub(crate) struct Part<'a, T: Target> {
    data: *const u8,
    link: &'a WriteLink<T>,
}

impl<T: Target> Copy for Part<'_, T> {}

impl<T: Target> Clone for Part<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What a part is, by the [`Op`] of its link.
pub(crate) enum View<'a> {
    Bool(bool),
    U8(u8),
    U16(u16),
    U32(u32),
    U64(u64),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    String(&'a str),
    /// No primitive. The method of [`Part`] for this op gives what it holds.
    Other(Op),
}

impl<'a, T: Target> Part<'a, T> {
    /// `value`, if `link` is for its type and the op of that says anything.
    #[inline]
    pub(crate) fn of(value: Value<'a>, link: &'a WriteLink<T>) -> Option<Self> {
        // Every other op is of a sized type.
        let is_linked = link.op != Op::Other && ptr::eq(link.ty.0, value.ty().0);
        is_linked.then(|| Self { data: value.0.address().data, link })
    }

    #[inline(always)]
    pub(crate) fn link(self) -> &'a WriteLink<T> {
        self.link
    }

    /// A part does not know whether a secret field holds it.
    #[inline]
    pub(crate) fn value(self, is_secret: bool) -> Value<'a> {
        let tag = Tag::new(self.link.ty.0, flag::STICKY).secret_if(is_secret);
        // SAFETY: by the invariant, and the tag grants nothing but reading.
        Value(unsafe { Place::new(Address::thin(self.data), tag) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn view(self) -> View<'a> {
        let data = self.data;
        // SAFETY: by the invariant, and each of these ops is a promise that the type is this one.
        unsafe {
            match self.link.op {
                Op::Bool => View::Bool(*data.cast()),
                Op::U8 => View::U8(*data),
                Op::U16 => View::U16(*data.cast()),
                Op::U32 => View::U32(*data.cast()),
                Op::U64 => View::U64(*data.cast()),
                Op::I8 => View::I8(*data.cast()),
                Op::I16 => View::I16(*data.cast()),
                Op::I32 => View::I32(*data.cast()),
                Op::I64 => View::I64(*data.cast()),
                Op::F32 => View::F32(*data.cast()),
                Op::F64 => View::F64(*data.cast()),
                Op::String => View::String(&*data.cast::<String>()),
                op => View::Other(op),
            }
        }
    }

    /// The payload of an option, if it is `Some`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn payload(self) -> Option<Self> {
        let (Op::Option, Shape::Option(option)) = (self.link.op, self.link.ty.shape()) else {
            return None;
        };
        // SAFETY: the shape is that of the option at `data`. By the op, the inner link is for its
        // payload.
        Some(Self { data: unsafe { option.payload(self.data) }?, link: &self.link.plan().inner })
    }

    /// The target of a pointer.
    #[inline]
    pub(crate) fn target(self) -> Option<Self> {
        let (Op::Pointer, Shape::Pointer(pointer)) = (self.link.op, self.link.ty.shape()) else {
            return None;
        };
        // SAFETY: the shape is that of the pointer at `data`. By the op, the inner link is for its
        // target, which is sized.
        Some(Self { data: unsafe { (pointer.get)(self.data) }.data, link: &self.link.plan().inner })
    }

    /// The elements of a `Vec` or an array.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn elements(self) -> Option<Elements<'a, T>> {
        let (data, len) = match (self.link.op, self.link.ty.shape()) {
            (Op::Vec, Shape::Vec(vec)) => {
                // SAFETY: the shape is that of the `Vec` at `data`.
                let parts = unsafe { (vec.parts)(self.data) };
                (parts.data.cast_const(), parts.len)
            }
            (Op::Array, &Shape::Array { len, .. }) => (self.data, len),
            _ => return None,
        };
        let link = &self.link.plan().inner;
        Some(Elements { data, len, size: link.ty.size(), link })
    }

    /// How many entries a map has, and those.
    #[inline]
    pub(crate) fn entries(self) -> Option<(usize, impl Iterator<Item = (Self, Self)>)> {
        let (Op::Map, Shape::Map(map)) = (self.link.op, self.link.ty.shape()) else { return None };
        let plan = self.link.plan();
        // SAFETY: the shape is that of the map at `data`, which outlives the iterator. By the op,
        // the plan's links are for its keys and values.
        let (len, entries) = unsafe { ((map.len)(self.data), (map.iter)(self.data)) };
        let parts = entries.map(|(key, value)| {
            (
                Self { data: key.as_ptr(), link: &plan.key },
                Self { data: value.as_ptr(), link: &plan.inner },
            )
        });
        Some((len, parts))
    }

    /// The members of a struct or tuple.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn members(self) -> Option<Members<'a, T>> {
        let is_struct = matches!(self.link.op, Op::Object | Op::Tuple | Op::Newtype);
        let body = self.link.plan().bodies.first().filter(|_| is_struct)?;
        Some(Members { data: self.data, body, shape: None })
    }

    /// The index of an enum's current variant, and the members of that.
    #[inline]
    pub(crate) fn variant(self) -> Option<(usize, Members<'a, T>)> {
        let (Op::Enum, Shape::Enum(shape)) = (self.link.op, self.link.ty.shape()) else {
            return None;
        };
        // SAFETY: the shape is that of the enum at `data`.
        let index = unsafe { shape.variant_index(self.data) };
        let body = self.link.plan().bodies.get(index)?;
        Some((index, Members { data: self.data, body, shape: Some(shape) }))
    }
}

/// Invariant: `data` shares, for `'a`, `len` values of the link's type, which has this `size`.
pub(crate) struct Elements<'a, T: Target> {
    data: *const u8,
    len: usize,
    size: usize,
    link: &'a WriteLink<T>,
}

impl<'a, T: Target> Iterator for Elements<'a, T> {
    type Item = Part<'a, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Part<'a, T>> {
        let part = Part { data: self.data, link: self.link };
        (self.len, self.data) = (self.len.checked_sub(1)?, self.data.wrapping_add(self.size));
        Some(part)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl<T: Target> ExactSizeIterator for Elements<'_, T> {}

/// The members of a struct or variant that are not skipped.
///
/// Invariant: `data` shares, for `'a`, a struct that has this body, or else an enum that has this
/// shape and whose current variant has the body.
pub(crate) struct Members<'a, T: Target> {
    data: *const u8,
    body: &'a WriteBody<T>,
    shape: Option<&'static EnumShape>,
}

/// A bit for each step of a body.
pub(crate) type StepSet = u128;

impl<'a, T: Target> Members<'a, T> {
    #[inline(always)]
    pub(crate) fn body(&self) -> &'a WriteBody<T> {
        self.body
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'a WriteStep<T>, Part<'a, T>)> {
        // SAFETY: the steps are the body's.
        self.body.steps.iter().map(|step| (step, unsafe { self.field(step) }))
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<(&'a WriteStep<T>, Part<'a, T>)> {
        // SAFETY: the step is the body's.
        self.body.steps.get(index).map(|step| (step, unsafe { self.field(step) }))
    }

    /// # Safety
    ///
    /// `step` must be one of the body's.
    #[inline(always)]
    unsafe fn field(&self, step: &'a WriteStep<T>) -> Part<'a, T> {
        let offset = match self.shape {
            // SAFETY: by the invariant, the step is for a field of the current variant.
            Some(shape) => unsafe { shape.field_offset(self.data, step.member.field.index()) },
            None => step.offset,
        };
        Part { data: self.data.wrapping_add(offset), link: &step.link }
    }

    /// The steps that are left out. The body must have no more steps than the set has bits.
    #[inline]
    pub(crate) fn omitted(&self) -> StepSet {
        let Omissions { runs, others } =
            self.body.omissions.get_or_keep(|| Omissions::of(self.body));
        let mut omitted = 0;
        for &(first, test) in runs {
            // SAFETY: the test of a run takes the struct that has its fields, which is at `data`.
            omitted |= StepSet::from(unsafe { test.call(self.data) }) << first;
        }
        for (&index, (step, part)) in others.iter().filter_map(|it| Some((it, self.get(*it)?))) {
            let is_omitted = match step.member.omit.only_test() {
                // SAFETY: it is the test of this very field.
                Some(test) => unsafe { test.call(part.data) },
                None => step.member.is_omitted(part.value(false)),
            };
            omitted |= StepSet::from(is_omitted) << index;
        }
        omitted
    }
}

/// How to find the members of a body that are left out.
pub(in crate::codec) struct Omissions {
    /// The derive's tests for several fields in a row, each with the step of the first.
    runs: Box<[(usize, Predicate<u64>)]>,
    /// The other steps that may be left out.
    others: Box<[usize]>,
}

impl Omissions {
    fn of<T: Target>(WriteBody { steps, body, .. }: &WriteBody<T>) -> Self {
        let (mut runs, mut others, mut at) = (Vec::new(), Vec::new(), 0);
        while let Some(step) = steps.get(at) {
            // A field that is skipped has a bit in the test, and no step.
            let has_all_steps = |len: usize| {
                let last = steps.get(at + len - 1).map(|last| last.member.field.index());
                body.variant.is_none() && last == Some(step.member.field.index() + len - 1)
            };
            match find_attr!(step.member.field.attrs(), SkipRun(_)) {
                Some(&(len, test)) if has_all_steps(len.into()) => {
                    runs.push((at, test));
                    at += usize::from(len);
                }
                _ => {
                    others.extend(step.member.omit.is_possible().then_some(at));
                    at += 1;
                }
            }
        }
        Self { runs: runs.into(), others: others.into() }
    }
}
