//! The steps from a [`Place`] to the fields, elements and entries of its value.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::{Place, Rights, Shared};
use crate::descriptor::address::Address;
use crate::descriptor::memory::Cursor;
use crate::descriptor::record::Record;
use crate::descriptor::shape::{EnumShape, Shape};
use crate::descriptor::{Descriptor, flag};
use crate::error::error;
use crate::value::flags::Tag;
use crate::{Error, Field, Kind, Reflect, Type};

impl<'a, R: Rights> Place<'a, R> {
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

    /// The map's own key that equals `key`, if there is one and the map can tell. Keys are never
    /// exclusive.
    pub(crate) fn stored_key(self, key: Place<'_, Shared>) -> Option<Self> {
        let Shape::Map(map) = self.shape() else { return None };
        if R::EXCLUSIVE {
            return None;
        }
        let tag = self.tag.element(map.key.get());
        tag.require_comparable(key.tag).ok()?;
        // SAFETY: by "typed"; the key has the very type of the map's keys.
        let found = unsafe { (map.stored_key)(self.address.data, key.address.data) }?;
        // SAFETY: the key is borrowed from its map, and is shared.
        Some(unsafe { Self::new(Address::thin(found.as_ptr()), tag) })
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
        // SAFETY: it is a `descriptor` inside this value, lent with its rights and among its lifetimes.
        unsafe { Self::new(Address::thin(value.as_ptr()), self.tag.element(descriptor)) }
    }
}

impl Place<'_, Shared> {
    /// The skipped field at `index` of [`record`](Self::record), which can only be cloned.
    pub(crate) fn skipped_field(self, index: usize) -> Option<Self> {
        let def = self.record()?.all.get(index)?;
        let offset = match self.shape() {
            // SAFETY: by "typed"; the current variant has this field.
            Shape::Enum(shape) => unsafe { shape.field_offset(self.address.data, index) },
            _ => def.offset,
        };
        // SAFETY: the field is borrowed from its owner.
        Some(unsafe { Self::new(self.address.part(offset), self.tag.field(def)) })
    }

    /// How many entries come before that of `key`, if there is one and the map can tell.
    pub(crate) fn position(self, key: Place<'_, Shared>) -> Option<usize> {
        let Shape::Map(map) = self.shape() else { return None };
        self.tag.element(map.key.get()).require_comparable(key.tag).ok()?;
        // SAFETY: by "typed"; the key has the very type of the map's keys.
        unsafe { (map.position)(self.address.data, key.address.data) }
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

/// Any number of steps into fields and array elements, taken as one addition.
///
/// Invariant: a `from` has a `to` at `offset`, and a `from` with the flags `f` gives it `flags[f]`.
#[derive(Clone, Copy)]
pub(crate) struct Jump {
    from: Type,
    to: Type,
    offset: usize,
    flags: [u8; flag::ALL as usize + 1],
}

impl Jump {
    /// The jump that stays at a `ty`.
    pub(crate) fn stay(ty: Type) -> Self {
        Self { from: ty, to: ty, offset: 0, flags: core::array::from_fn(|flags| flags as u8) }
    }

    pub(crate) fn from(&self) -> Type {
        self.from
    }

    pub(crate) fn to(&self) -> Type {
        self.to
    }

    /// Goes on into the field at `index` of a struct or tuple.
    pub(crate) fn into_field(self, index: usize) -> Result<Self, Error> {
        let def = self.to.field(index)?.def;
        Ok(self.then(Type(def.descriptor), def.offset, |tag| tag.field(def)))
    }

    /// Goes on into the element at `index` of an array.
    pub(crate) fn into_element(self, index: usize) -> Result<Self, Error> {
        if index >= self.to.array_len()? {
            return Err(error!(NotFound, "index {index} is out of range for `{}`", self.to));
        }
        let element = self.to.element()?;
        Ok(self.then(element, index * element.size(), |tag| tag.element(element.0)))
    }

    fn then(self, to: Type, offset: usize, step: impl Fn(Tag) -> Tag) -> Self {
        let flags = self.flags.map(|flags| step(Tag::new(self.to.0, flags)).bits());
        Self { to, offset: self.offset + offset, flags, ..self }
    }

    /// The part that it leads to, or else `place` again if that is of another type.
    #[inline]
    pub(crate) fn take<'a, R: Rights>(
        &self,
        place: Place<'a, R>,
    ) -> Result<Place<'a, R>, Place<'a, R>> {
        if !core::ptr::eq(place.ty().0, self.from.0) {
            if place.ty() != self.from {
                return Err(place);
            }
            // Equal opaque types can differ in their code, some of which suits only `'static`.
            // They have no parts, so this jump stays.
            if self.from.kind() == Kind::Opaque {
                return Ok(place);
            }
        }
        let tag = Tag::new(self.to.0, self.flags[usize::from(place.tag().bits())]);
        // An unsized value can only stay where it is, and keeps its length.
        let mut address = place.address();
        address.data = address.data.wrapping_add(self.offset);
        // SAFETY: by the invariant the part is borrowed from `place`, and has the flags that
        // taking each step in turn would give it.
        Ok(unsafe { Place::new(address, tag) })
    }
}
