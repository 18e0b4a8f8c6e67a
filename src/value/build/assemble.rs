//! Filling a [`Slot`] part by part. What is half built drops the parts it has, and no others.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};

use super::bit_set::BitSet;
use super::slot::{Brand, Fill, Filled, Slot};
use crate::descriptor::address::Address;
use crate::descriptor::attr::find_attr;
use crate::descriptor::collection::Parts;
use crate::descriptor::hint::out_of_line;
use crate::descriptor::memory::Allocation;
use crate::descriptor::record::{FieldDef, Record, VariantDef};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, drop_each, drop_run};
#[cfg(feature = "json")]
use crate::descriptor::{attr::Hook, record::OptionShape};
use crate::error::error;
use crate::value::flags::Tag;
use crate::{Error, Field, Kind, Reflect, Segment, Type, Value};

/// The parts that a value is written in, numbered from zero.
///
/// # Safety
///
/// An index must always give the same part.
pub(crate) unsafe trait PartList {
    /// The offset and the type of a part.
    fn part(&self, index: usize) -> (usize, &'static Descriptor);
}

// SAFETY: a record never changes.
unsafe impl PartList for Record {
    fn part(&self, index: usize) -> (usize, &'static Descriptor) {
        (self.all[index].offset, self.all[index].descriptor)
    }
}

/// The drop guard of a half-built struct.
///
/// Invariant: it owns the parts in `filled`, which lie at their offsets from `base`.
pub(crate) struct Written<'l, L: PartList> {
    list: &'l L,
    base: *mut u8,
    filled: BitSet,
}

impl<'l, L: PartList> Written<'l, L> {
    /// It owns nothing yet.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(list: &'l L, base: *mut u8) -> Self {
        Self { list, base, filled: BitSet::default() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn base(&self) -> *mut u8 {
        self.base
    }

    /// Takes over the part at `index`.
    ///
    /// # Safety
    ///
    /// It must be written where the list says, have no other owner, and stay there while this lives.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn insert(&mut self, index: usize) {
        self.filled.insert(index);
    }

    /// Lets go of all parts, which the caller owns from now on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn release(&mut self) {
        self.filled = BitSet::default();
    }

    #[cold]
    fn drop_parts(&mut self) {
        let filled = mem::take(&mut self.filled);
        let parts = filled.iter().map(|index| self.list.part(index));
        // SAFETY: by the invariant these were owned, and `self` no longer counts them.
        unsafe { drop_each(&mut parts.map(|(offset, ty)| (self.base.wrapping_add(offset), ty))) }
    }
}

/// The first 64 parts have a bit each.
#[cfg(feature = "json")]
impl<L: PartList> Written<'_, L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn bits(&self) -> u64 {
        self.filled.word()
    }

    /// # Safety
    ///
    /// As for [`insert`](Self::insert), for each of the parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn insert_bits(&mut self, bits: u64) {
        self.filled.set_word(self.bits() | bits);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.filled.contains(index)
    }

    /// # Safety
    ///
    /// As for [`insert`](Self::insert), for each of the parts.
    pub(crate) unsafe fn insert_all(&mut self, parts: &BitSet) {
        self.filled.insert_all(parts);
    }

    /// Lets go of these parts, and tells which of them it had.
    pub(crate) fn release_bits(&mut self, bits: u64) -> u64 {
        let had = self.bits() & bits;
        self.filled.set_word(self.bits() ^ had);
        had
    }
}

impl<L: PartList> Drop for Written<'_, L> {
    #[inline]
    fn drop(&mut self) {
        if !self.filled.is_empty() {
            self.drop_parts();
        }
    }
}

/// Writes the fields of a struct, tuple or variant, in any order and each once.
///
/// Invariant: the guard's base is exclusive memory, for `'s`, for the fields of its record. That
/// record is not sealed, unless `is_privileged`, and is of the type of `owner`, which meets the invariant of a slot's tag.
/// No other builder that safe code can reach has its brand.
pub(crate) struct RecordBuilder<'s> {
    written: Written<'static, Record>,
    owner: Tag,
    /// Whether it decodes a record that is decodable. Every field then counts as exported.
    is_privileged: bool,
    brand: Brand<'s>,
}

impl RecordBuilder<'_> {
    /// The builder for a decoder.
    ///
    /// # Safety
    ///
    /// The arguments must meet the invariant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn new(record: &'static Record, base: *mut u8, owner: Tag) -> Self {
        Self {
            written: Written::new(record, base),
            owner,
            is_privileged: record.is_decodable,
            brand: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn is_filled(&self, index: usize) -> bool {
        self.written.filled.contains(index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_whole(&self) -> bool {
        self.written.filled.is_all(self.written.list.all.len())
    }

    /// Has `fill` make the exported field at `index`, which may be a skipped one.
    #[inline]
    pub(crate) fn fill<E: From<Error>>(
        &mut self,
        index: usize,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        let Some((data, tag)) = self.vacancy(index) else {
            return Err(self.refusal(index).into());
        };
        // SAFETY: by the invariant, the place of a vacant field meets that of a slot.
        unsafe { Slot::run(data, tag, fill) }.map(|()| self.written.filled.insert(index))
    }

    /// Gives the field at `index` its default, if `check` accepts that.
    pub(crate) fn fill_default(
        &mut self,
        index: usize,
        check: impl FnOnce(Value<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let def = self.vacant_for_default(index)?;
        let (data, tag) = self.place(def);
        // SAFETY: by the invariant, the place of a vacant field meets that of a slot. It is `def`'s.
        unsafe {
            Slot::run(data, tag, |slot| {
                let filled = slot.default_of(def)?;
                check(filled.value()).map(|()| filled)
            })
        }
        .map(|()| self.written.filled.insert(index))
    }

    /// A private field gets a default only if its author had it skipped, or in a run-time struct.
    fn vacant_for_default(&self, index: usize) -> Result<&'static FieldDef, Error> {
        let may_write = |def: &&'static FieldDef| {
            def.is_exported()
                || self.is_privileged
                || index >= self.written.list.fields().len()
                || find_attr!(def.attrs, SkipReading)
                || Field::direct(index, def).tag("json") == Some("-")
                || self.owner.ty().0.is_run_time()
        };
        self.vacant(index).filter(may_write).ok_or_else(|| self.refusal(index))
    }

    #[inline]
    fn vacancy(&self, index: usize) -> Option<(*mut u8, Tag)> {
        self.vacant(index)
            .filter(|def| def.is_exported() || self.is_privileged)
            .map(|def| self.place(def))
    }

    #[inline]
    fn vacant(&self, index: usize) -> Option<&'static FieldDef> {
        self.written.list.all.get(index).filter(|_| !self.is_filled(index))
    }

    /// What a slot for a vacant field needs. The field's lifetimes are among its owner's.
    #[inline]
    fn place(&self, def: &FieldDef) -> (*mut u8, Tag) {
        (self.written.base.wrapping_add(def.offset), self.owner.field(def).for_slot())
    }

    #[cold]
    fn refusal(&self, index: usize) -> Error {
        let ty = self.owner.ty();
        match self.written.list.all.get(index) {
            Some(def) if !self.is_filled(index) => private_field(ty, def),
            Some(def) => error!(Duplicate, "the field `{}` is given twice", def.name),
            None => error!(NotFound, "`{ty}` has no field at index {index}"),
        }
    }
}

#[cfg(feature = "json")]
impl RecordBuilder<'_> {
    /// The guard, for code that writes the fields by their addresses.
    ///
    /// # Safety
    ///
    /// It must not be replaced, and only fields that count as exported may be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn written(&mut self) -> &mut Written<'static, Record> {
        &mut self.written
    }

    /// Lets go of the fields, which the caller owns from now on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn release(&mut self) {
        self.written.release();
    }
}

type FieldCheck<'c> = dyn Fn(Field, Value<'_>) -> Result<(), Error> + 'c;

impl RecordBuilder<'_> {
    /// Takes all vacant fields from the struct's own `default`, unless `check` refuses one.
    ///
    /// That may have a destructor, so the written fields are swapped into it, and it moves here.
    pub(crate) fn adopt_default(&mut self, check: Option<&FieldCheck<'_>>) -> Result<(), Error> {
        let (ty, record, base) = (self.owner.ty(), self.written.list, self.written.base);
        ty.record().ok_or_else(|| ty.is_not("a struct"))?;
        Slot::temporary(
            self.owner,
            |slot| slot.struct_default(),
            |mut whole| {
                if let (Some(check), Some(fields)) = (check, whole.value().0.fields()) {
                    for (field, value) in fields {
                        if !self.written.filled.contains(field.index()) {
                            check(field, Value(value))?;
                        }
                    }
                }
                let target = whole.value_mut().0.address().data;
                for (offset, field) in self.written.filled.iter().map(|index| record.part(index)) {
                    let (given, default) = (base.wrapping_add(offset), target.wrapping_add(offset));
                    // SAFETY: the record is of the owner's type, and a struct has only one. So both
                    // are this field, of which `self` owns the one and `whole` the other.
                    unsafe { core::ptr::swap_nonoverlapping(given, default, field.layout.size()) }
                }
                self.written.drop_parts();
                // SAFETY: `base` is room for this struct and vacant now, and `whole` gives its value up.
                unsafe { core::ptr::copy_nonoverlapping(whole.leak(), base, ty.size()) };
                (0..record.all.len()).for_each(|index| self.written.filled.insert(index));
                Ok(())
            },
        )
    }
}

/// What some fields of a record become without a value, where one call makes that.
///
/// Invariant: each entry is for the field of `record` at its index, which a decoder may write.
#[cfg(feature = "json")]
pub(crate) struct Defaults {
    record: &'static Record,
    entries: alloc::boxed::Box<[Absentee]>,
}

#[cfg(feature = "json")]
struct Absentee {
    index: usize,
    offset: usize,
    maker: Maker,
}

#[cfg(feature = "json")]
enum Maker {
    Hook(Hook),
    None(&'static OptionShape),
}

#[cfg(feature = "json")]
impl Defaults {
    /// For the fields at `indexes`: what the field's `default` makes, or else `None`. Those that
    /// have neither are left out.
    pub(crate) fn new(record: &'static Record, indexes: impl Iterator<Item = usize>) -> Self {
        let entry = |index| {
            let def = record
                .all
                .get(index)
                .filter(|def: &&FieldDef| def.is_exported() || record.is_decodable)?;
            let maker = match (find_attr!(def.attrs, Default(_)), &def.descriptor.shape) {
                (Some(hook), _) => Maker::Hook(hook),
                (_, Shape::Option(option)) => Maker::None(option),
                _ => return None,
            };
            Some(Absentee { index, offset: def.offset, maker })
        };
        Self { record, entries: indexes.filter_map(entry).collect() }
    }

    /// Fills those of its fields that are vacant, if `fields` decodes this record.
    pub(crate) fn fill(&self, fields: &mut RecordBuilder<'_>) {
        let is_decoder = fields.is_privileged == self.record.is_decodable;
        if !core::ptr::eq(fields.written.list, self.record) || !is_decoder {
            return;
        }
        for Absentee { index, offset, maker } in &self.entries {
            if fields.is_filled(*index) {
                continue;
            }
            // SAFETY: by the invariant a decoder may write this field, and `fields` is a decoder's.
            let written = unsafe { fields.written() };
            let dst = written.base().wrapping_add(*offset);
            let is_made = match maker {
                // SAFETY: the field is vacant, and its hook takes `()` and gives its type at all
                // lifetimes of its owner.
                Maker::Hook(hook) => unsafe { hook.call(core::ptr::dangling_mut(), dst) }.is_ok(),
                Maker::None(option) => {
                    // SAFETY: the field is vacant, and is this option.
                    unsafe { option.write(dst, core::ptr::null_mut()) };
                    true
                }
            };
            if is_made {
                // SAFETY: that wrote it.
                unsafe { written.insert(*index) };
            }
        }
    }
}

/// A [`RecordBuilder`] that ends in a slot.
///
/// Invariant: the builder writes to `dst`, which is the memory of the slot with this brand and its
/// tag, or else to `_spare`, if the payload of `variant` does not fit there.
pub(crate) struct Partial<'s> {
    builder: RecordBuilder<'s>,
    variant: Option<&'static VariantDef>,
    _spare: Option<Allocation>,
    dst: *mut u8,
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
        Partial::new(self, None, false)
    }

    /// Starts on the variant at `index` of an enum.
    #[inline]
    pub(crate) fn variant(self, index: usize) -> Result<Partial<'s>, Error> {
        Partial::new(self, Some(index), false)
    }

    /// Starts on either, for a decoder.
    #[cfg(feature = "json")]
    #[inline]
    pub(crate) fn decoded(self, variant: Option<usize>) -> Result<Partial<'s>, Error> {
        Partial::new(self, variant, true)
    }

    /// Starts on an array, list or set, or on a pointer that owns a slice.
    #[inline]
    pub(crate) fn sequence(self) -> Result<Sequence<'s>, Error> {
        let ty = self.ty();
        let buffer = |element| Buffer::new(self.tag().element(element));
        Ok(Sequence(match *ty.shape() {
            Shape::Vec(vec) => Collector::Buffer(buffer(vec.element.get()), self),
            Shape::Array { element, len, .. } => {
                let run = Prefix::new(self.as_ptr(), element);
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
                Collector::Collection(self.blank()?)
            }
            _ => return Err(ty.is_not("a sequence")),
        }))
    }
}

/// The most bytes that are reserved for a length that an input only claims.
const MOST_RESERVED: usize = 1 << 20;

impl<'s> Slot<'s> {
    /// As [`write`](Self::write), without a call for a number, `bool`, `char` or `String`. Any
    /// other value is validated.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write_valid<T: Reflect + 'static>(self, value: T) -> Result<Filled<'s>, Error> {
        // The second test only narrows the first to one shape, which saves a branch.
        let has_its_shape = mem::discriminant(self.ty().shape())
            == const { mem::discriminant(&T::DESCRIPTOR.shape) };
        if !(self.ty().0.is_primitive::<T>() && has_its_shape) {
            return out_of_line(move || self.write(value)?.validated());
        }
        // SAFETY: by the check it is room for a `T`, which has no lifetimes.
        unsafe { self.as_ptr().cast::<T>().write(value) };
        // SAFETY: that wrote it.
        Ok(unsafe { self.assume_filled() })
    }

    /// Writes a [`sequence`](Self::sequence) of `len` elements, which `fill` makes in turn.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn elements(
        self,
        len: usize,
        mut fill: impl for<'e> FnMut(Slot<'e>) -> Result<Filled<'e>, Error>,
    ) -> Result<Filled<'s>, Error> {
        let at = |index| move |error: Error| error.within(Segment::Index(index));
        match *self.ty().shape() {
            Shape::Array { element, len: capacity, .. } if capacity == len => {
                let (mut data, tag) = (self.as_ptr(), self.tag().target(element));
                let mut run = Prefix::new(data, element);
                while run.len < len {
                    // SAFETY: it is the array's first vacant element.
                    unsafe {
                        Slot::run(
                            data,
                            tag,
                            #[inline(always)]
                            |slot| fill(slot),
                        )
                    }
                    .map_err(at(run.len))?;
                    data = data.wrapping_add(element.layout.size());
                    run.len += 1;
                }
                mem::forget(run);
                // SAFETY: every element is written, and `run` let go of them.
                Ok(unsafe { self.assume_filled() })
            }
            _ => self.collect(len, fill),
        }
    }

    #[inline(never)]
    fn collect(
        self,
        len: usize,
        mut fill: impl for<'e> FnMut(Slot<'e>) -> Result<Filled<'e>, Error>,
    ) -> Result<Filled<'s>, Error> {
        let at = |index| move |error: Error| error.within(Segment::Index(index));
        let Shape::Vec(vec) = self.ty().shape() else {
            let mut sequence = self.sequence()?;
            (0..len).try_for_each(|index| sequence.push(&mut fill).map_err(at(index)))?;
            return sequence.finish()?.validated();
        };
        let tag = self.tag().element(vec.element.get());
        let (mut buffer, size) = (Buffer::new(tag), tag.ty().size());
        while buffer.parts.len < len {
            buffer.reserve((len - buffer.parts.len).min((MOST_RESERVED / size.max(1)).max(1)))?;
            let end = len.min(buffer.parts.capacity);
            let mut data = buffer.parts.data.wrapping_add(buffer.parts.len * size);
            for index in buffer.parts.len..end {
                // SAFETY: it is the first vacant element, and lies within the capacity.
                unsafe {
                    Slot::run(
                        data,
                        tag,
                        #[inline(always)]
                        |slot| fill(slot),
                    )
                }
                .map_err(at(index))?;
                (data, buffer.parts.len) = (data.wrapping_add(size), index + 1);
            }
        }
        buffer.finish(self)
    }

    /// Moves a value of the same `'static` type here.
    pub(crate) fn take_over(self, filled: Filled<'_>) -> Result<Filled<'s>, Error> {
        let source = filled.value().0.tag();
        if !self.ty().same_values(source.ty()) {
            return Err(self.ty().mismatch(source.ty()));
        }
        self.tag().require_exact().and(source.require_usable())?;
        // SAFETY: the types are one up to lifetimes, both are `'static`, and `filled` gives it up.
        unsafe { core::ptr::copy_nonoverlapping(filled.leak(), self.as_ptr(), self.ty().size()) };
        // SAFETY: that wrote it.
        Ok(unsafe { self.assume_filled() })
    }
}

impl<'s> Partial<'s> {
    #[inline]
    fn new(slot: Slot<'s>, variant: Option<usize>, is_decoded: bool) -> Result<Self, Error> {
        let ty = slot.ty();
        let find = |index| ty.variant_at(index).map_or_else(|| ty.variant(index), Ok);
        let variant = variant.map(find).transpose()?.map(|variant| variant.def);
        let record = variant.map(|variant| &variant.record).or_else(|| ty.record());
        let record = record.ok_or_else(|| ty.is_not("a struct or tuple"))?;
        let is_privileged = is_decoded && record.is_decodable;
        if record.is_sealed && !is_privileged {
            return Err(closed(ty, record));
        }
        let (base, _spare) =
            slot.payload_buffer(variant.map_or(slot.ty().layout(), |variant| variant.payload))?;
        // SAFETY: the buffer has the record's layout, and lives as long as the builder. The record
        // is from the slot's type, and is sealed only if the builder stays privileged.
        let builder = RecordBuilder {
            is_privileged,
            ..unsafe { RecordBuilder::new(record, base, slot.tag()) }
        };
        Ok(Self { builder, variant, _spare, dst: slot.as_ptr() })
    }

    /// Gives the field at `index` its default.
    pub(crate) fn fill_with_default(&mut self, index: usize) -> Result<(), Error> {
        let def = self.vacant_for_default(index)?;
        self.fill_default(index, |_| Ok(())).map_err(|error| error.within(Segment::field(def.name)))
    }

    /// Gives the skipped fields their defaults. Every other field must be filled by now.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(mut self) -> Result<Filled<'s>, Error> {
        if !self.is_whole() {
            self.fill_skipped()?;
        }
        self.finish_whole()
    }

    /// The same where every field has been written, the skipped ones too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish_whole(mut self) -> Result<Filled<'s>, Error> {
        if !self.is_whole() {
            return Err(self.owner.ty().is_not("whole"));
        }
        self.builder.written.release();
        if let Some(variant) = self.variant {
            // SAFETY: every field is written, which makes the payload, and the guard let go of it.
            unsafe { variant.construct.call(self.written.base, self.dst) }?;
        }
        // SAFETY: by the invariant it is the slot's memory. The constructor wrote the enum there,
        // or the builder the struct, which always fits its own memory.
        Ok(unsafe { Filled::new(self.dst, self.owner) })
    }

    fn fill_skipped(&mut self) -> Result<(), Error> {
        let record = self.written.list;
        for (index, def) in record.all.iter().enumerate() {
            match self.is_filled(index) {
                true => {}
                false if index >= record.fields().len() => self.fill_with_default(index)?,
                false => return Err(error!(MissingField, "the field `{}` is missing", def.name)),
            }
        }
        Ok(())
    }
}

impl<'s> core::ops::Deref for Partial<'s> {
    type Target = RecordBuilder<'s>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

/// The brand keeps the builder from being swapped for another.
impl core::ops::DerefMut for Partial<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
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
    data: *mut u8,
    len: usize,
    element: &'static Descriptor,
}

impl Prefix {
    /// It owns nothing yet.
    #[inline(always)]
    pub(crate) fn new(data: *mut u8, element: &'static Descriptor) -> Self {
        Self { data, len: 0, element }
    }
}

#[cfg(feature = "json")]
impl Prefix {
    /// # Safety
    ///
    /// `data` must hold an `element` that has no other owner, and stays there while this lives.
    #[inline(always)]
    pub(crate) unsafe fn of_one(data: *mut u8, element: &'static Descriptor) -> Self {
        Self { data, len: 1, element }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// # Safety
    ///
    /// The length may grow only by elements that are as [`of_one`](Self::of_one) needs them.
    #[inline(always)]
    pub(crate) unsafe fn len_mut(&mut self) -> &mut usize {
        &mut self.len
    }
}

impl Drop for Prefix {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: by the invariant.
        unsafe { drop_run(self.data, self.len, self.element) }
    }
}

/// An erased `Vec`.
///
/// Invariant: `parts` own a buffer of values that meet a slot's invariant with `element`.
pub(crate) struct Buffer {
    parts: Parts,
    element: Tag,
}

impl Buffer {
    #[inline]
    pub(crate) fn new(element: Tag) -> Self {
        Self { parts: Parts::empty(element.ty().layout()), element }
    }

    /// # Safety
    ///
    /// The arguments must meet the invariant, and nothing else may own the parts.
    pub(crate) unsafe fn from_parts(parts: Parts, element: Tag) -> Self {
        Self { parts, element }
    }

    /// Gives up the elements and their memory.
    #[inline(always)]
    pub(crate) fn into_parts(self) -> Parts {
        ManuallyDrop::new(self).parts
    }

    #[inline(always)]
    pub(crate) fn parts(&self) -> Parts {
        self.parts
    }

    /// # Safety
    ///
    /// The length may grow only by elements that are written, within the capacity.
    #[inline(always)]
    pub(crate) unsafe fn len_mut(&mut self) -> &mut usize {
        &mut self.parts.len
    }

    #[inline]
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        // SAFETY: by the invariant.
        unsafe { self.parts.reserve(additional, self.element.ty().layout()) }
    }

    /// Gives back the spare capacity.
    pub(crate) fn shrink(&mut self) -> Result<(), Error> {
        // SAFETY: by the invariant.
        unsafe { self.parts.shrink(self.element.ty().layout()) }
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
            Shape::Vec(vec) => unsafe { vec.write(slot.as_ptr(), self.into_parts()) },
            Shape::Pointer(pointer) => {
                let from_box = slot.boxing(pointer)?;
                self.shrink()?;
                let Parts { data, len, .. } = self.into_parts();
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
