//! Looking into a value by its writing plan, with no look at its descriptor.
//!
//! All of it is safe to use. A writer starts from a [`Value`], and goes on by the method of
//! [`Part`] that its [`Op`] calls for. Any other method gives `None`.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZero;
use core::slice;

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

/// A type that has an op of its own.
///
/// # Safety
///
/// The op must be the promise that a value is a `Self`.
pub(crate) unsafe trait Primitive: 'static {
    const OP: Op;
}

macro_rules! primitives {
    ($($op:ident $ty:ty),*) => {
        $(
            // SAFETY: `Op::of` gives each of these ops to this type, or to a `usize` or `isize`
            // of the same layout.
            unsafe impl Primitive for $ty {
                const OP: Op = Op::$op;
            }
        )*

        /// The op of `P` if `ty` is an `Option<P>` or a `Vec<P>`, which need no call to look into.
        pub(in crate::codec) fn primitive_in(ty: crate::Type) -> Op {
            $(if ty.is::<Option<$ty>>() || ty.is::<Vec<$ty>>() { Op::$op } else)* { Op::Other }
        }

        /// Evaluates the first arm with `$name` as the [`Primitive`] of an op, or else the second.
        macro_rules! match_op {
            ($subject:expr, $name:ident => $then:expr, _ => $otherwise:expr) => {
                match $subject {
                    $($crate::codec::op::Op::$op => {
                        type $name = $ty;
                        $then
                    })*
                    _ => $otherwise,
                }
            };
        }
        pub(crate) use match_op;
    };
}

primitives! {
    Bool bool, F32 f32, F64 f64, String alloc::string::String,
    I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64
}

impl<'a, T: Target> Part<'a, T> {
    /// `value`, if it is sized and `link` is for its type.
    #[inline]
    pub(crate) fn of(value: Value<'a>, link: &'a WriteLink<T>) -> Option<Self> {
        let is_linked = link.ty.is_sized() && link.ty.same_values(value.ty());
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

    /// Passes the value on, if it is a `P`.
    #[inline(always)]
    pub(crate) fn with<P: Primitive, R>(self, then: impl FnOnce(&'a P) -> R) -> Option<R> {
        // SAFETY: by the invariant, and the op says that the type is this one.
        if self.link.op == P::OP { Some(then(unsafe { &*self.data.cast() })) } else { None }
    }

    #[inline(always)]
    pub(crate) fn get<P: Primitive>(self) -> Option<&'a P> {
        self.with(|value| value)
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

    /// The value, if it is an `Option<P>`.
    #[inline(always)]
    pub(crate) fn optional<P: Primitive>(self) -> Option<&'a Option<P>> {
        (self.link.op == Op::Option && self.link.primitive == P::OP).then_some(())?;
        // SAFETY: by the invariant, and the two ops say that the type is this one.
        Some(unsafe { &*self.data.cast() })
    }

    /// The payload of an `Option<String>`, if it is `Some`.
    #[inline(always)]
    pub(crate) fn optional_text(self) -> Option<&'a String> {
        self.optional()?.as_ref()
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

    /// The address and the number of the elements of a `Vec`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn vec(self) -> Option<(*const u8, usize)> {
        (self.link.op == Op::Vec).then_some(())?;
        match_op! { self.link.primitive,
            P => {
                // SAFETY: by the two ops, it is this type.
                let vec = unsafe { &*self.data.cast::<Vec<P>>() };
                Some((vec.as_ptr().cast(), vec.len()))
            },
            _ => {
                let Shape::Vec(vec) = self.link.ty.shape() else { return None };
                // SAFETY: the shape is that of the `Vec` at `data`.
                let parts = unsafe { (vec.parts)(self.data) };
                Some((parts.data.cast_const(), parts.len))
            }
        }
    }

    /// The elements of a `Vec` or an array.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn elements(self) -> Option<Elements<'a, T>> {
        let (data, len) = match (self.link.op, self.link.ty.shape()) {
            (Op::Vec, _) => self.vec()?,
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

impl<'a, T: Target> Elements<'a, T> {
    /// Those of an array, slice or `Vec`, if `link` is for them.
    #[cfg(feature = "serde")]
    #[inline]
    pub(crate) fn of(list: Value<'a>, link: &'a WriteLink<T>) -> Option<Self> {
        let run = list.0.run().filter(|run| link.ty.same_values(crate::Type(run.element)))?;
        Some(Self { data: run.data, len: run.len, size: link.ty.size(), link })
    }

    #[inline(always)]
    pub(crate) fn link(&self) -> &'a WriteLink<T> {
        self.link
    }

    #[inline(always)]
    pub(crate) fn as_slice<P: Primitive>(&self) -> Option<&'a [P]> {
        // SAFETY: by the invariant, and the op says that the type is this one.
        (self.link.op == P::OP)
            .then(|| unsafe { slice::from_raw_parts(self.data.cast(), self.len) })
    }

    /// The members of each, if these are structs with keys.
    #[inline(always)]
    pub(crate) fn records(self) -> Result<Records<'a, T>, Self> {
        match self.link.plan().bodies.first().filter(|_| self.link.op == Op::Object) {
            Some(body) => Ok(Records { body, elements: self }),
            None => Err(self),
        }
    }

    /// If these are arrays that have elements, all of those, and how many each has.
    #[inline]
    pub(crate) fn rows(&self) -> Option<(Self, usize)> {
        let (Op::Array, &Shape::Array { len: width @ 1.., .. }) =
            (self.link.op, self.link.ty.shape())
        else {
            return None;
        };
        let (link, len) = (&self.link.plan().inner, self.len.checked_mul(width)?);
        Some((Self { data: self.data, len, size: link.ty.size(), link }, width))
    }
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

/// Invariant: the elements are structs that have this body.
pub(crate) struct Records<'a, T: Target> {
    body: &'a WriteBody<T>,
    elements: Elements<'a, T>,
}

impl<'a, T: Target> Records<'a, T> {
    #[inline(always)]
    pub(crate) fn body(&self) -> &'a WriteBody<T> {
        self.body
    }
}

impl<'a, T: Target> Iterator for Records<'a, T> {
    type Item = Members<'a, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Members<'a, T>> {
        Some(Members { data: self.elements.next()?.data, body: self.body, shape: None })
    }
}

/// The members of a struct or variant that are not skipped.
///
/// Invariant: `data` shares, for `'a`, a struct that has this body, or else an enum that has this
/// shape and whose current variant has the body.
pub(crate) struct Members<'a, T: Target> {
    data: *const u8,
    body: &'a WriteBody<T>,
    shape: Option<&'static EnumShape>,
}

impl<T: Target> Copy for Members<'_, T> {}

impl<T: Target> Clone for Members<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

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

    /// Those that have a bit in `bits`, which start at the step `first`.
    #[inline(always)]
    pub(crate) fn picked(
        &self,
        first: usize,
        mut bits: u64,
    ) -> impl Iterator<Item = (&'a WriteStep<T>, Part<'a, T>)> {
        let (this, steps) = (*self, self.body.steps.get(first..).unwrap_or_default());
        core::iter::from_fn(
            #[inline(always)]
            move || {
                let step = steps.get(NonZero::new(bits)?.trailing_zeros() as usize)?;
                bits &= bits - 1;
                // SAFETY: the step is the body's.
                Some((step, unsafe { this.field(step) }))
            },
        )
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

    /// Tells `omit` which steps are left out: it gets the index of one, and bits for it and those
    /// after it.
    #[inline(always)]
    pub(crate) fn omitted(&self, mut omit: impl FnMut(usize, u64)) {
        let Omissions { runs, tests, others } =
            self.body.omissions.get_or_keep(|| Omissions::of(self.body));
        for &(first, test) in runs {
            // SAFETY: the test of a run takes the struct that has its fields, which is at `data`.
            omit(first, unsafe { test.call(self.data) });
        }
        for &(index, offset, test) in tests {
            // SAFETY: it is the test of the field at this offset in the struct.
            omit(index, unsafe { test.call(self.data.wrapping_add(offset)) }.into());
        }
        for &index in others {
            omit(index, self.is_omitted(index).into());
        }
    }

    #[inline(never)]
    fn is_omitted(self, index: usize) -> bool {
        self.get(index).is_some_and(|(step, part)| step.member.is_omitted(part.value(false)))
    }
}

/// How to find the members of a body that are left out.
pub(in crate::codec) struct Omissions {
    /// The derive's tests for several fields in a row, each with the step of the first.
    runs: Box<[(usize, Predicate<u64>)]>,
    /// The tests for one field of a struct, each with its step and its offset.
    tests: Box<[(usize, usize, Predicate<bool>)]>,
    /// The other steps that may be left out.
    others: Box<[usize]>,
}

impl Omissions {
    fn of<T: Target>(WriteBody { steps, body, .. }: &WriteBody<T>) -> Self {
        let (mut runs, mut tests, mut others, mut at) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while let Some(step) = steps.get(at) {
            // A field that is skipped has a bit in the test, and no step.
            let has_all_steps = |len: usize| {
                let last = steps.get(at + len - 1).map(|last| last.member.field.index());
                body.variant.is_none() && last == Some(step.member.field.index() + len - 1)
            };
            match find_attr!(step.member.field.declared(), SkipRun(_)) {
                Some(&(len, test)) if has_all_steps(len.into()) => {
                    runs.push((at, test));
                    at += usize::from(len);
                }
                _ => {
                    match step.member.omit.only_test().filter(|_| body.variant.is_none()) {
                        Some(test) => tests.push((at, step.offset, test)),
                        None => others.extend(step.member.omit.is_possible().then_some(at)),
                    }
                    at += 1;
                }
            }
        }
        Self { runs: runs.into(), tests: tests.into(), others: others.into() }
    }
}
