//! Filling a [`Slot`] part by part. What is half built drops the parts it has, and no others.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::mem::{self, ManuallyDrop};

use super::slot::{Fill, Filled, PayloadBuffer, Slot};
use crate::descriptor::address::Address;
use crate::descriptor::attr::find_attr;
use crate::descriptor::collection::Parts;
use crate::descriptor::record::{FieldDef, Record, VariantDef};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, drop_each, drop_run};
use crate::error::error;
use crate::value::flags::Tag;
use crate::{Error, Kind, Segment, Type};

/// A set of small numbers that allocates only beyond 64.
#[derive(Clone, Default)]
pub(crate) struct Bits {
    first: u64,
    rest: Vec<u64>,
}

impl Bits {
    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        let word = match index / 64 {
            0 => self.first,
            word => self.rest.get(word - 1).copied().unwrap_or(0),
        };
        word >> (index % 64) & 1 != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        match index / 64 {
            0 => self.first |= 1 << index,
            word => {
                self.rest.resize(self.rest.len().max(word), 0);
                self.rest[word - 1] |= 1 << (index % 64);
            }
        }
    }
}

/// A struct, tuple or variant that is being built.
pub(crate) struct Partial<'s> {
    parts: Written,
    variant: Option<&'static VariantDef>,
    slot: Slot<'s>,
}

/// Invariant: the fields of `record` in `filled` are owned, at their offsets in `payload_buffer`.
struct Written {
    record: &'static Record,
    filled: Bits,
    count: usize,
    payload_buffer: PayloadBuffer,
}

impl Drop for Written {
    #[inline]
    fn drop(&mut self) {
        if self.count > 0 {
            let fields =
                self.record.all.iter().enumerate().filter(|(at, _)| self.filled.contains(*at));
            let base = self.payload_buffer.data;
            // SAFETY: by the invariant.
            unsafe {
                drop_each(
                    &mut fields.map(|(_, def)| (base.wrapping_add(def.offset), def.descriptor)),
                )
            }
        }
    }
}

/// The error for building a `ty` whose `record` has a private field or is sealed.
#[cold]
pub(crate) fn closed(ty: Type, record: &Record) -> Error {
    match record.fields().iter().find(|field| !field.is_exported()) {
        Some(field) if !record.is_sealed => private_field(ty, field),
        _ => error!(
            ReadOnly,
            "`{}` is `#[non_exhaustive]` or skipped, so it cannot be built; mark it `#[reflect(open)]`",
            ty.label(record)
        ),
    }
}

#[cold]
pub(crate) fn private_field(ty: Type, field: &FieldDef) -> Error {
    let name = field.name;
    error!(
        ReadOnly,
        "`{ty}` cannot be built, because its field `{name}` is private; make the field `pub`, or mark it `#[reflect(open)]`"
    )
}

impl<'s> Slot<'s> {
    /// Starts on a struct or tuple.
    #[inline]
    pub(crate) fn record(self) -> Result<Partial<'s>, Error> {
        let record = self.ty().record().ok_or_else(|| self.ty().is_not("a struct or tuple"))?;
        Partial::new(self, record, None)
    }

    /// Starts on the variant at `index` of an enum.
    #[inline]
    pub(crate) fn variant(self, index: usize) -> Result<Partial<'s>, Error> {
        let variant = self.ty().variant_at(index).map_or_else(|| self.ty().variant(index), Ok)?.def;
        Partial::new(self, &variant.record, Some(variant))
    }

    /// Starts on an array, list or set, or on a pointer that owns a slice.
    #[inline]
    pub(crate) fn sequence(self) -> Result<Sequence<'s>, Error> {
        let ty = self.ty();
        let buffer = |element| Buffer::new(self.tag().element(element));
        Ok(Sequence(match *ty.shape() {
            Shape::Vec(vec) => Collector::Buffer(buffer(vec.element.get()), self),
            Shape::Array { element, len, .. } => {
                let run = Prefix { data: self.as_ptr(), len: 0, element };
                Collector::Array { run, capacity: len, slot: self }
            }
            Shape::Pointer(pointer) => {
                let Shape::Slice(element) = pointer.target.get().shape else {
                    return Err(ty.is_not("a sequence"));
                };
                self.boxing(pointer)?;
                Collector::Buffer(buffer(element.get()), self)
            }
            _ if matches!(ty.kind(), Kind::List | Kind::Set) => {
                Collector::Collection(self.default()?)
            }
            _ => return Err(ty.is_not("a sequence")),
        }))
    }
}

impl<'s> Partial<'s> {
    #[inline]
    fn new(
        slot: Slot<'s>,
        record: &'static Record,
        variant: Option<&'static VariantDef>,
    ) -> Result<Self, Error> {
        if record.is_sealed {
            return Err(closed(slot.ty(), record));
        }
        let payload_buffer =
            slot.payload_buffer(variant.map_or(slot.ty().layout(), |variant| variant.payload))?;
        let parts = Written { record, filled: Bits::default(), count: 0, payload_buffer };
        Ok(Self { parts, variant, slot })
    }

    #[inline]
    pub(crate) fn is_filled(&self, index: usize) -> bool {
        self.parts.filled.contains(index)
    }

    /// Has `fill` make the exported field at `index`.
    #[inline]
    pub(crate) fn fill<E: From<Error>>(
        &mut self,
        index: usize,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        let def = self.vacant(index)?;
        if !def.is_exported() || index >= self.parts.record.fields().len() {
            return Err(private_field(self.slot.ty(), def).into());
        }
        self.write(index, def, fill)
    }

    /// Has `fill` make the skipped field at `index`, which must be exported.
    pub(crate) fn fill_hidden(
        &mut self,
        index: usize,
        fill: impl Fill<Error>,
    ) -> Result<(), Error> {
        match self.vacant(index)? {
            def if def.is_exported() => self.write(index, def, fill),
            def => Err(private_field(self.slot.ty(), def)),
        }
    }

    /// Gives the field at `index` its `default` attribute's value, or else its type's default.
    /// A private field gets one only if its author had it skipped, or in a run-time struct.
    pub(crate) fn fill_default(&mut self, index: usize) -> Result<(), Error> {
        let def = self.vacant(index)?;
        let is_skipped =
            index >= self.parts.record.fields().len() || find_attr!(def.attrs, SkipReading);
        if !def.is_exported() && !is_skipped && !self.slot.ty().0.is_run_time() {
            return Err(private_field(self.slot.ty(), def));
        }
        let hook = find_attr!(def.attrs, Default(_));
        self.write(index, def, |slot| match hook {
            // SAFETY: it is this field's own hook.
            Some(hook) => unsafe { slot.by_hook(hook) },
            None => slot.default(),
        })
        .map_err(|error| error.within(Segment::field(def.name)))
    }

    #[inline]
    fn vacant(&self, index: usize) -> Result<&'static FieldDef, Error> {
        match self.parts.record.all.get(index) {
            Some(def) if !self.is_filled(index) => Ok(def),
            Some(def) => Err(error!(Duplicate, "the field `{}` is given twice", def.name)),
            None => Err(error!(NotFound, "`{}` has no field at index {index}", self.slot.ty())),
        }
    }

    #[inline]
    fn write<E>(
        &mut self,
        index: usize,
        def: &'static FieldDef,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        let data = self.parts.payload_buffer.data.wrapping_add(def.offset);
        // SAFETY: the field is vacant, and its lifetimes are among those of its owner.
        unsafe { Slot::run(data, self.slot.tag().field(def), fill) }?;
        self.parts.filled.insert(index);
        self.parts.count += 1;
        Ok(())
    }

    /// Gives the skipped fields their defaults. Every other field must be filled by now.
    #[inline]
    pub(crate) fn finish(mut self) -> Result<Filled<'s>, Error> {
        if self.parts.count < self.parts.record.all.len() {
            self.fill_skipped()?;
        }
        self.parts.count = 0;
        if let Some(variant) = self.variant {
            // SAFETY: every field is written, which makes the payload, and `parts` let go of them.
            unsafe { variant.construct.call(self.parts.payload_buffer.data, self.slot.as_ptr()) }?;
        }
        // SAFETY: the constructor wrote the enum, or the payload buffer was the struct's own memory.
        Ok(unsafe { self.slot.assume_filled() })
    }

    fn fill_skipped(&mut self) -> Result<(), Error> {
        let record = self.parts.record;
        for (index, def) in record.all.iter().enumerate() {
            match self.is_filled(index) {
                true => {}
                false if index >= record.fields().len() => self.fill_default(index)?,
                false => return Err(error!(MissingField, "the field `{}` is missing", def.name)),
            }
        }
        Ok(())
    }
}

/// An array, list, set or boxed slice that is being built.
pub(crate) struct Sequence<'s>(Collector<'s>);

enum Collector<'s> {
    Buffer(Buffer, Slot<'s>),
    Array { run: Prefix, capacity: usize, slot: Slot<'s> },
    Collection(Filled<'s>),
}

impl<'s> Sequence<'s> {
    /// Makes room for `additional` elements. Never pass a length that an input only claims.
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        match &mut self.0 {
            Collector::Buffer(buffer, _) => buffer.reserve(additional),
            Collector::Array { .. } => Ok(()),
            Collector::Collection(collection) => collection.value_mut().reserve(additional),
        }
    }

    /// Has `fill` make the next element.
    #[inline]
    pub(crate) fn push<E: From<Error>>(&mut self, fill: impl Fill<E>) -> Result<(), E> {
        match &mut self.0 {
            Collector::Buffer(buffer, _) => buffer.push(fill),
            Collector::Array { run, capacity, slot } => {
                if run.len == *capacity {
                    return Err(wrong_length(slot.ty(), *capacity, "more").into());
                }
                let data = run.data.wrapping_add(run.len * run.element.layout.size());
                // SAFETY: it is the array's first vacant element.
                unsafe { Slot::run(data, slot.tag().element(run.element), fill) }?;
                run.len += 1;
                Ok(())
            }
            Collector::Collection(collection) => collection.value_mut().0.push_with(fill),
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> Result<Filled<'s>, Error> {
        match self.0 {
            Collector::Buffer(buffer, slot) => buffer.finish(slot),
            Collector::Array { run, capacity, slot } if run.len < capacity => {
                Err(wrong_length(slot.ty(), capacity, run.len))
            }
            Collector::Array { run, slot, .. } => {
                mem::forget(run);
                // SAFETY: every element is written, and `run` let go of them.
                Ok(unsafe { slot.assume_filled() })
            }
            Collector::Collection(collection) => Ok(collection),
        }
    }
}

#[cold]
pub(crate) fn wrong_length(ty: Type, expected: usize, found: impl core::fmt::Display) -> Error {
    error!(TypeMismatch, "expected {expected} elements for `{ty}`, found {found}")
}

/// Invariant: owns `len` elements that start at `data`, but not their memory.
pub(crate) struct Prefix {
    pub(crate) data: *mut u8,
    pub(crate) len: usize,
    pub(crate) element: &'static Descriptor,
}

impl Drop for Prefix {
    fn drop(&mut self) {
        // SAFETY: by the invariant.
        unsafe { drop_run(self.data, self.len, self.element) }
    }
}

/// An erased `Vec`.
///
/// Invariant: `parts` own a buffer of values that meet a slot's invariant with `element`.
pub(crate) struct Buffer {
    pub(crate) parts: Parts,
    pub(crate) element: Tag,
}

impl Buffer {
    #[inline]
    pub(crate) fn new(element: Tag) -> Self {
        Self { parts: Parts::empty(element.ty().layout()), element }
    }

    #[inline]
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        // SAFETY: by the invariant.
        unsafe { self.parts.reserve(additional, self.element.ty().layout()) }
    }

    #[inline]
    fn push<E: From<Error>>(&mut self, fill: impl Fill<E>) -> Result<(), E> {
        // Like `Vec`, skip the smallest sizes.
        self.reserve(if self.parts.capacity == 0 && self.element.ty().size() <= 1024 {
            4
        } else {
            1
        })?;
        let data = self.parts.data.wrapping_add(self.parts.len * self.element.ty().size());
        // SAFETY: it is the first vacant element, for which there is room now.
        unsafe { Slot::run(data, self.element, fill) }?;
        self.parts.len += 1;
        Ok(())
    }

    /// `slot` must be the one that [`Slot::sequence`] made this buffer for.
    #[inline]
    fn finish(mut self, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
        match slot.ty().shape() {
            // SAFETY: the buffer is of this list's elements, and is not dropped.
            Shape::Vec(vec) => unsafe { vec.write(slot.as_ptr(), ManuallyDrop::new(self).parts) },
            Shape::Pointer(pointer) => {
                let from_box = slot.boxing(pointer)?;
                // SAFETY: by the invariant.
                unsafe { self.parts.shrink(self.element.ty().layout()) }?;
                let Parts { data, len, .. } = ManuallyDrop::new(self).parts;
                // SAFETY: a buffer without spare capacity is the raw form of a boxed slice.
                unsafe { from_box(slot.as_ptr(), Address::slice(data, len)) }
            }
            _ => return Err(slot.ty().is_not("a list")),
        }
        // SAFETY: both arms wrote it.
        Ok(unsafe { slot.assume_filled() })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        struct Memory<'b>(&'b Buffer);

        impl Drop for Memory<'_> {
            fn drop(&mut self) {
                // SAFETY: by the buffer's invariant; this is its last use.
                unsafe { self.0.parts.free(self.0.element.ty().layout()) }
            }
        }

        let _freed_even_on_a_panic = Memory(self);
        // SAFETY: by the invariant.
        unsafe { drop_run(self.parts.data, self.parts.len, self.element.ty().0) }
    }
}
