//! The typed pointer behind [`Value`](crate::Value) and [`ValueMut`](crate::ValueMut), and the
//! steps from it to a value's parts.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::{self, NonNull};

use super::flags::Tag;
use super::owned::Owned;
use super::scalar::Scalar;
use crate::error::error;
use crate::raw::address::Address;
use crate::raw::cell::Refusal;
use crate::raw::descriptor::{Descriptor, flag};
use crate::raw::record::Record;
use crate::raw::shape::{EnumShape, Shape};
use crate::raw::stash::Cursor;
use crate::{Error, Field, Kind, Reflect, Type};

/// Whether a [`Place`] shares its value or has it to itself.
pub(crate) trait Rights {
    const EXCLUSIVE: bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Shared {}

pub(crate) enum Exclusive {}

impl Rights for Shared {
    const EXCLUSIVE: bool = false;
}

impl Rights for Exclusive {
    const EXCLUSIVE: bool = true;
}

/// A borrowed value of some type. Only the shared form is `Copy`.
///
/// Invariant (typed): `address` borrows, for `'a`, a valid value that the tag's type describes.
/// Invariant (exact): where the tag has `EXACT`, that value's type is `'static`.
/// Invariant (rights): the borrow is exclusive if `R` says so and the tag is not `STICKY`.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a, R> {
    address: Address,
    tag: Tag,
    rights: PhantomData<(&'a (), R)>,
}

impl<'a> Place<'a, Shared> {
    #[inline]
    pub(crate) fn of<T: ?Sized + Reflect>(value: &'a T) -> Self {
        // SAFETY: `T` vouches for its descriptor, which is exact only if `T` cannot borrow.
        unsafe { Self::new(Address::of(value), Tag::new(T::DESCRIPTOR, 0)) }
    }

    #[inline]
    pub(crate) fn of_static<T: ?Sized + Reflect + 'static>(value: &'a T) -> Self {
        // SAFETY: `T` vouches for its descriptor, and is `'static`.
        unsafe { Self::new(Address::of(value), Tag::new(T::DESCRIPTOR, flag::EXACT)) }
    }

    /// The number, `bool` or `char`, if this is one.
    #[inline]
    pub(crate) fn scalar(self) -> Option<Scalar> {
        macro_rules! read {
            ($variant:ident, $ty:ty) => {
                // SAFETY: by "typed" and the shape, it is this primitive or has its layout.
                Scalar::$variant(unsafe { self.address.data.cast::<$ty>().read() } as _)
            };
        }
        if !matches!(self.shape(), Shape::Scalar | Shape::NonZero) {
            return None;
        }
        Some(match self.ty().kind() {
            Kind::Bool => read!(Bool, bool),
            Kind::Char => read!(Char, char),
            Kind::I8 => read!(Signed, i8),
            Kind::I16 => read!(Signed, i16),
            Kind::I32 => read!(Signed, i32),
            Kind::I64 => read!(Signed, i64),
            Kind::I128 => read!(Signed, i128),
            Kind::Isize => read!(Signed, isize),
            Kind::U8 => read!(Unsigned, u8),
            Kind::U16 => read!(Unsigned, u16),
            Kind::U32 => read!(Unsigned, u32),
            Kind::U64 => read!(Unsigned, u64),
            Kind::U128 => read!(Unsigned, u128),
            Kind::Usize => read!(Unsigned, usize),
            Kind::F32 => read!(F32, f32),
            Kind::F64 => read!(F64, f64),
            _ => return None,
        })
    }

    /// The text of a `str` or `String`.
    #[inline]
    pub(crate) fn text(self) -> Option<&'a str> {
        match self.shape() {
            // SAFETY: by "typed" and the shape.
            Shape::Str => Some(unsafe { &*self.address.restore::<str>() }),
            _ => self.string().map(|string| string.as_str()),
        }
    }

    #[inline]
    pub(crate) fn string(self) -> Option<&'a alloc::string::String> {
        // SAFETY: by "typed" and the shape.
        matches!(self.shape(), Shape::String).then(|| unsafe { &*self.address.data.cast() })
    }

    /// The content of an array, slice or `Vec` of `u8`.
    pub(crate) fn bytes(self) -> Option<&'a [u8]> {
        let run = self.run().filter(|run| matches!(run.element.shape, Shape::Scalar))?;
        // SAFETY: by "typed" the run is borrowed for `'a`, and its elements are `u8`.
        (run.element.kind == Kind::U8)
            .then(|| unsafe { core::slice::from_raw_parts(run.data, run.len) })
    }

    /// The address that a raw pointer holds.
    pub(crate) fn raw_pointer(self) -> Option<usize> {
        // SAFETY: by "typed" and the shape, the first word is a thin pointer.
        let read = || unsafe { self.address.data.cast::<*const u8>().read() }.addr();
        matches!(self.shape(), Shape::RawPointer(_)).then(read)
    }

    /// The text of raw JSON, even in a private field.
    #[cfg(feature = "json")]
    pub(crate) fn raw_json(self) -> Option<&'a str> {
        // SAFETY: by "typed" it is a `Raw`, which has no lifetimes and no way to change it.
        let read = || unsafe { &*self.address.data.cast::<crate::json::Raw>() }.as_str();
        self.ty().is::<crate::json::Raw>().then(read)
    }

    #[inline]
    pub(crate) fn downcast<T: 'static>(self) -> Result<&'a T, Error> {
        self.tag.require_type::<T>()?;
        // SAFETY: by "typed" it is a `T` up to lifetimes, which by "exact" are all `'static`.
        Ok(unsafe { &*self.address.data.cast::<T>() })
    }
}

impl<'a> Place<'a, Exclusive> {
    #[inline]
    pub(crate) fn of_mut<T: ?Sized + Reflect>(value: &'a mut T) -> Self {
        // SAFETY: `T` vouches for its descriptor, which is exact only if `T` cannot borrow.
        unsafe { Self::new(Address::of(ptr::from_mut(value)), Tag::new(T::DESCRIPTOR, 0)) }
    }

    #[inline]
    pub(crate) fn of_static_mut<T: ?Sized + Reflect + 'static>(value: &'a mut T) -> Self {
        let tag = Tag::new(T::DESCRIPTOR, flag::EXACT);
        // SAFETY: `T` vouches for its descriptor, and is `'static`.
        unsafe { Self::new(Address::of(ptr::from_mut(value)), tag) }
    }

    #[inline]
    pub(crate) fn downcast_mut<T: 'static>(self) -> Result<&'a mut T, Error> {
        self.tag.require_type::<T>()?;
        // SAFETY: as in `downcast`; it is not read-only, so by "rights" it is exclusive.
        Ok(unsafe { &mut *self.address.data.cast::<T>() })
    }

    /// The content of a cell or lock, which needs no guard when the cell is exclusive.
    pub(crate) fn cell_content(self) -> Result<Self, Error> {
        let Shape::Cell(cell) = self.shape() else {
            return Err(self.ty().is_not("a cell or lock"));
        };
        self.tag.require_writable()?;
        // SAFETY: by "typed", and by "rights" since it is writable.
        let content =
            unsafe { (cell.get_mut)(self.address.data) }.map_err(|why| why.of(self.ty()))?;
        // SAFETY: the content is borrowed from the cell.
        Ok(unsafe { Self::new(Address::thin(content), self.tag.element(cell.inner)) })
    }
}

impl<'a, R: Rights> Place<'a, R> {
    /// # Safety
    ///
    /// The arguments must meet the type's invariants.
    #[inline(always)]
    pub(crate) unsafe fn new(address: Address, tag: Tag) -> Self {
        Self { address, tag, rights: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> Address {
        self.address
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub(crate) fn ty(&self) -> Type {
        self.tag.ty()
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &'static Shape {
        self.ty().shape()
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Place<'_, R> {
        Place { address: self.address, tag: self.tag, rights: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn shared(&self) -> Place<'_, Shared> {
        Place { address: self.address, tag: self.tag, rights: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn into_shared(self) -> Place<'a, Shared> {
        Place { address: self.address, tag: self.tag, rights: PhantomData }
    }

    /// Calls `rare` out of line. The place travels in registers, so the common path that leads
    /// here need not keep it in memory.
    #[inline(always)]
    pub(crate) fn rarely<T>(self, rare: impl FnOnce(Self) -> T) -> T {
        #[cold]
        #[inline(never)]
        fn call<'a, R, T>(address: Address, tag: Tag, rare: impl FnOnce(Place<'a, R>) -> T) -> T {
            rare(Place { address, tag, rights: PhantomData })
        }
        call(self.address, self.tag, rare)
    }

    /// The same value, marked as secret if `is_secret`.
    #[inline]
    pub(crate) fn secret_if(self, is_secret: bool) -> Self {
        Self { tag: self.tag.secret_if(is_secret), ..self }
    }

    /// Whether steps go through `&mut` accessors. Those may change a value's representation, as
    /// `Cow::to_mut` does, so private values are stepped into by their shared accessors. Only a
    /// pointer can lead out of a private embedded field.
    #[inline(always)]
    fn steps_mutably(&self) -> bool {
        let is_pointer = matches!(self.shape(), Shape::Pointer(_));
        R::EXCLUSIVE && !self.tag.has(if is_pointer { flag::STICKY } else { flag::READ_ONLY })
    }

    /// The index of an enum's current variant.
    #[inline]
    pub(crate) fn variant_index(&self) -> Option<usize> {
        let Shape::Enum(shape) = self.shape() else { return None };
        // SAFETY: by "typed".
        Some(unsafe { shape.variant_index(self.address.data) })
    }

    /// The fields of a struct, a tuple or the current variant.
    #[inline]
    pub(crate) fn record(&self) -> Option<&'static Record> {
        match self.shape() {
            Shape::Struct(record) => Some(record),
            Shape::Enum(shape) => Some(&shape.variants[self.variant_index()?].record),
            _ => None,
        }
    }

    /// The fast way to a struct's own field by name, or else `self` again.
    #[inline(always)]
    pub(crate) fn struct_field_named(self, name: &str) -> Result<Self, Self> {
        let Shape::Struct(record) = self.shape() else { return Err(self) };
        let Some((_, def)) = record.find(name) else { return Err(self) };
        // SAFETY: it is one of this struct's fields.
        Ok(unsafe { Self::new(self.address.part(def.offset), self.tag.field(def)) })
    }

    /// The fast way to a struct's field by index, or else `self` again.
    #[inline(always)]
    pub(crate) fn struct_field_at(self, index: usize) -> Result<Self, Self> {
        let Shape::Struct(record) = self.shape() else { return Err(self) };
        if index >= record.fields().len() {
            return Err(self);
        }
        let def = &record.fields()[index];
        // SAFETY: it is one of this struct's fields.
        Ok(unsafe { Self::new(self.address.part(def.offset), self.tag.field(def)) })
    }

    /// The field at `index` of [`record`](Self::record).
    #[inline]
    pub(crate) fn field_at(self, index: usize) -> Option<Self> {
        let Shape::Enum(shape) = self.shape() else { return self.struct_field_at(index).ok() };
        let def = self.record()?.fields().get(index)?;
        // SAFETY: by "typed"; the current variant has this field.
        let offset = unsafe { shape.field_offset(self.address.data, index) };
        // SAFETY: the field is borrowed from the enum.
        Some(unsafe { Self::new(self.address.part(offset), self.tag.field(def)) })
    }

    /// All fields of [`record`](Self::record) at once.
    #[inline]
    pub(crate) fn fields(self) -> Option<FieldPlaces<'a, R>> {
        let fields = crate::Fields::new(self.record()?.fields());
        let offsets = match self.shape() {
            Shape::Enum(shape) if R::EXCLUSIVE && fields.len() > 1 => {
                // SAFETY: by "typed"; the current variant has these fields.
                let offset = |index| unsafe { shape.field_offset(self.address.data, index) };
                Offsets::Listed((0..fields.len()).map(offset).collect())
            }
            Shape::Enum(shape) => Offsets::Located(shape),
            _ => Offsets::Declared,
        };
        Some(FieldPlaces { owner: self, fields, offsets })
    }

    /// The elements of an array, slice or `Vec`.
    #[inline(always)]
    pub(crate) fn run(&self) -> Option<Run> {
        let Address { data, .. } = self.address;
        match *self.shape() {
            Shape::Array { element, len, .. } => Some(Run { data, len, capacity: len, element }),
            Shape::Slice(element) => {
                let len = self.address.len();
                Some(Run { data, len, capacity: len, element: element.get() })
            }
            Shape::Vec(vec) => {
                // SAFETY: by "typed".
                let parts = unsafe { (vec.parts)(data) };
                let element = vec.element.get();
                Some(Run { data: parts.data, len: parts.len, capacity: parts.capacity, element })
            }
            _ => None,
        }
    }

    /// The number of elements or entries, or of bytes of text.
    #[inline]
    pub(crate) fn len(&self) -> Option<usize> {
        match self.shape() {
            // SAFETY: by "typed".
            Shape::List(list) => Some(unsafe { (list.len)(self.address.data) }),
            // SAFETY: by "typed".
            Shape::Map(map) => Some(unsafe { (map.len)(self.address.data) }),
            Shape::Str | Shape::String => self.shared().text().map(str::len),
            _ => self.run().map(|run| run.len),
        }
    }

    pub(crate) fn capacity(&self) -> Option<usize> {
        match self.shape() {
            // SAFETY: by "typed".
            Shape::List(list) => Some(unsafe { (list.capacity)(self.address.data) }),
            Shape::String => self.shared().string().map(|string| string.capacity()),
            Shape::Str => self.len(),
            _ => self.run().map(|run| run.capacity),
        }
    }

    /// The fast way to an element of a `Vec`, or else `self` again.
    #[inline(always)]
    pub(crate) fn vec_element(self, index: usize) -> Result<Self, Self> {
        let Shape::Vec(_) = self.shape() else { return Err(self) };
        let Some(run) = self.run().filter(|run| index < run.len) else { return Err(self) };
        // SAFETY: the element is borrowed from its sequence.
        Ok(unsafe { Self::new(Address::thin(run.at(index)), self.tag.element(run.element)) })
    }

    /// An element of an array, slice or list; or else the type, and the length if it is one.
    #[inline]
    pub(crate) fn element(self, index: usize) -> Result<Self, (Type, Option<usize>)> {
        let (data, element) = if let Shape::List(list) = self.shape() {
            let found = match self.steps_mutably() {
                // SAFETY: by "typed" and "rights".
                true => unsafe { (list.get_mut)(self.address.data, index) },
                // SAFETY: by "typed".
                false => unsafe { (list.get)(self.address.data, index) },
            };
            (found.ok_or_else(|| (self.ty(), self.len()))?.as_ptr(), list.element.get())
        } else {
            let run = self.run().ok_or((self.ty(), None))?;
            (index < run.len).then_some(()).ok_or((self.ty(), Some(run.len)))?;
            (run.at(index), run.element)
        };
        // SAFETY: the element is borrowed from its sequence.
        Ok(unsafe { Self::new(Address::thin(data), self.tag.element(element)) })
    }

    /// A part of an array, slice or `Vec`, as a slice.
    pub(crate) fn sub_slice(self, range: Range<usize>) -> Option<Self> {
        let run = self.run().filter(|run| range.start <= range.end && range.end <= run.len)?;
        let slice = self.ty().slice_type()?;
        let address = Address::slice(run.at(range.start), range.len());
        // SAFETY: these elements are borrowed from the sequence, and `slice` describes a run of them.
        Some(unsafe { Self::new(address, self.tag.element(slice.0)) })
    }

    /// A part of a `str` or `String`.
    pub(crate) fn sub_str(self, range: Range<usize>) -> Option<Place<'a, Shared>> {
        let tag = self.tag.element(str::DESCRIPTOR);
        let text = self.into_shared().text()?.get(range)?;
        // SAFETY: it is a `str` that is borrowed for `'a`.
        Some(unsafe { Place::new(Address::of(text), tag) })
    }

    /// The elements of an array, slice or list, or the members of a shared set.
    #[inline]
    pub(crate) fn elements(self) -> Option<ElementPlaces<'a, R>> {
        let Address { data, .. } = self.address;
        let (source, element) = match self.shape() {
            Shape::List(list) => {
                let cursor = match self.steps_mutably() {
                    // SAFETY: by "typed" and "rights"; the cursor is kept for `'a` only.
                    true => unsafe { (list.iter_mut)(data) },
                    // SAFETY: by "typed"; the cursor is kept for `'a` only.
                    false => unsafe { (list.iter)(data) },
                };
                (Source::Cursor(cursor), list.element.get())
            }
            Shape::Map(set) if !R::EXCLUSIVE && self.ty().kind() == Kind::Set => {
                // SAFETY: by "typed"; the cursor is kept for `'a` only.
                (Source::Cursor(unsafe { (set.iter)(data) }), set.key.get())
            }
            _ => self.run().map(|run| (Source::Run(run), run.element))?,
        };
        Some(ElementPlaces { source, tag: self.tag.element(element), rights: PhantomData })
    }

    /// The entries of a map. Keys are never exclusive.
    #[inline]
    pub(crate) fn entries(self) -> Option<EntryPlaces<'a, R>> {
        let Shape::Map(map) = self.shape() else { return None };
        let cursor = match self.steps_mutably() {
            // SAFETY: by "typed" and "rights"; the cursor is kept for `'a` only.
            true => unsafe { (map.iter_mut)(self.address.data) },
            // SAFETY: by "typed"; the cursor is kept for `'a` only.
            false => unsafe { (map.iter)(self.address.data) },
        };
        let (key, value) = (self.tag.element(map.key.get()), self.tag.element(map.value.get()));
        Some(EntryPlaces { cursor, key, value, rights: PhantomData })
    }

    /// The value of a map under `key`.
    pub(crate) fn lookup(self, key: Place<'_, Shared>) -> Result<Option<Self>, Error> {
        let Shape::Map(map) = self.shape() else { return Err(self.ty().is_not("a map or set")) };
        self.tag.element(map.key.get()).require_comparable(key.tag)?;
        let found = match self.steps_mutably() {
            // SAFETY: by "typed" and "rights"; the key has the very type of the map's keys.
            true => unsafe { (map.get_mut)(self.address.data, key.address.data) },
            // SAFETY: likewise.
            false => unsafe { (map.get)(self.address.data, key.address.data) },
        };
        // SAFETY: the value is borrowed from its map.
        Ok(found.map(|value| unsafe { self.map_value(value, map.value.get()) }))
    }

    /// The value under `key` of a map that can find `String` keys without making one, or else
    /// `self` again.
    #[inline]
    pub(crate) fn lookup_str(self, key: &str) -> Result<Option<Self>, Self> {
        let Shape::Map(map) = self.shape() else { return Err(self) };
        let Some(get) = map.get_by_str.filter(|_| !self.steps_mutably()) else { return Err(self) };
        if !matches!(map.key.get().shape, Shape::String) {
            return Err(self);
        }
        // SAFETY: by "typed".
        let found = unsafe { get(self.address.data, key) };
        // SAFETY: the value is borrowed from its map, and need not be exclusive.
        Ok(found.map(|value| unsafe { self.map_value(value, map.value.get()) }))
    }

    /// # Safety
    ///
    /// `value` must be a `descriptor` that is borrowed from this map, with its rights.
    unsafe fn map_value(self, value: NonNull<u8>, descriptor: &'static Descriptor) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { Self::new(Address::thin(value.as_ptr()), self.tag.element(descriptor)) }
    }

    /// The payload of an option that is `Some`.
    #[inline]
    pub(crate) fn payload(self) -> Option<Self> {
        let Shape::Option(option) = self.shape() else { return None };
        // SAFETY: by "typed".
        let payload = unsafe { option.payload(self.address.data) }?;
        // SAFETY: the payload is borrowed from its option.
        Some(unsafe { Self::new(Address::thin(payload), self.tag.target(option.inner)) })
    }

    /// The target of a pointer, or the value in an `Any` or behind a `dyn Trait`.
    #[inline]
    pub(crate) fn target(self) -> Result<Self, Error> {
        let Address { data, .. } = self.address;
        let (address, tag) = match self.shape() {
            Shape::Pointer(pointer) => {
                let address = match self.steps_mutably() {
                    // SAFETY: by "typed" and "rights".
                    true => {
                        unsafe { (pointer.get_mut)(data) }.ok_or_else(|| is_shared(self.ty()))?
                    }
                    // SAFETY: by "typed".
                    false => unsafe { (pointer.get)(data) },
                };
                (address, self.tag.target(pointer.target.get()))
            }
            Shape::Any | Shape::SendAny => {
                // SAFETY: by "typed"; both are transparent wrappers of an `Owned<'static>`.
                let (address, held) = unsafe { Owned::content(data.cast()) };
                (address, self.tag.element(held.ty().0).secret_if(held.has(flag::SECRET)))
            }
            Shape::Interface(interface) => {
                // SAFETY: by "typed".
                let concrete = unsafe { (interface.concrete)(self.address) };
                let concrete = concrete.ok_or_else(|| is_anonymous(self.ty()))?;
                (Address::thin(data), self.tag.element(concrete))
            }
            _ => return Err(self.ty().is_not("a pointer or interface")),
        };
        // SAFETY: the target is borrowed from what holds it, with the same rights.
        Ok(unsafe { Self::new(address, tag) })
    }
}

#[cold]
fn is_shared(pointer: Type) -> Error {
    error!(
        ReadOnly,
        "the target of `{pointer}` is shared or pinned; replace the pointer, or use `borrow_mut` on a cell behind it"
    )
}

#[cold]
fn is_anonymous(interface: Type) -> Error {
    error!(Unsupported, "the value behind this `{interface}` does not tell its type")
}

impl Refusal {
    #[cold]
    pub(crate) fn of(self, cell: Type) -> Error {
        match self {
            Self::InUse => error!(Busy, "the `{cell}` is in use"),
            Self::Poisoned => error!(Busy, "the `{cell}` is poisoned"),
        }
    }
}

/// Elements that lie one after another.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) data: *mut u8,
    pub(crate) len: usize,
    pub(crate) capacity: usize,
    pub(crate) element: &'static Descriptor,
}

impl Run {
    #[inline]
    pub(crate) fn at(&self, index: usize) -> *mut u8 {
        self.data.wrapping_add(index * self.element.layout.size())
    }
}

/// Gives each field of `owner` once.
pub(crate) struct FieldPlaces<'a, R> {
    owner: Place<'a, R>,
    fields: crate::Fields,
    offsets: Offsets,
}

enum Offsets {
    Declared,
    Located(&'static EnumShape),
    /// Locating a field reads the whole enum, which it must not once a field is handed out
    /// exclusively.
    Listed(Vec<usize>),
}

impl<'a, R: Rights> Iterator for FieldPlaces<'a, R> {
    type Item = (Field, Place<'a, R>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let field = self.fields.next()?;
        let Place { address, tag, .. } = self.owner;
        let offset = match &self.offsets {
            Offsets::Declared => field.offset(),
            // SAFETY: by "typed"; the variant has this field, and none is handed out exclusively.
            Offsets::Located(shape) => unsafe { shape.field_offset(address.data, field.index()) },
            Offsets::Listed(offsets) => offsets[field.index()],
        };
        // SAFETY: fields are borrowed from their owner, and do not overlap.
        Some((field, unsafe { Place::new(address.part(offset), tag.field(field.def)) }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.fields.size_hint()
    }
}

/// Invariant: `source` gives values that meet [`Place`]'s invariants with `tag`, each once.
pub(crate) struct ElementPlaces<'a, R> {
    source: Source<'a>,
    tag: Tag,
    rights: PhantomData<R>,
}

enum Source<'a> {
    Run(Run),
    Cursor(Cursor<'a>),
}

impl<'a, R: Rights> Iterator for ElementPlaces<'a, R> {
    type Item = Place<'a, R>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let data = match &mut self.source {
            Source::Run(run) => {
                run.len = run.len.checked_sub(1)?;
                let next = run.at(1);
                core::mem::replace(&mut run.data, next)
            }
            Source::Cursor(cursor) => cursor.next()?.0.as_ptr(),
        };
        // SAFETY: by the invariant.
        Some(unsafe { Place::new(Address::thin(data), self.tag) })
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        match &mut self.source {
            Source::Run(run) => {
                let skipped = skipped.min(run.len);
                (run.data, run.len) = (run.at(skipped), run.len - skipped);
            }
            Source::Cursor(cursor) => cursor.take(skipped).for_each(drop),
        }
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self.source {
            Source::Run(run) => (run.len, Some(run.len)),
            Source::Cursor(_) => (0, None),
        }
    }
}

/// Invariant: `cursor` gives keys and values that meet [`Place`]'s invariants with these tags.
pub(crate) struct EntryPlaces<'a, R> {
    cursor: Cursor<'a>,
    key: Tag,
    value: Tag,
    rights: PhantomData<R>,
}

impl<'a, R: Rights> Iterator for EntryPlaces<'a, R> {
    type Item = (Place<'a, Shared>, Place<'a, R>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.cursor.next()?;
        // SAFETY: by the invariant.
        let key = unsafe { Place::new(Address::thin(key.as_ptr()), self.key) };
        // SAFETY: by the invariant.
        Some((key, unsafe { Place::new(Address::thin(value.as_ptr()), self.value) }))
    }
}
