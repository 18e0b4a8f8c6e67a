//! [`ValueMut`]: changing.

use core::ops::RangeBounds;

use super::iter::{ElementsMut, EntriesMut, FieldValuesMut};
use super::navigate::with_key;
use super::place::{Exclusive, Place};
use super::scalar::Scalar;
use super::shared::cut;
use crate::error::error;
use crate::raw::descriptor::flag;
use crate::{Any, AsPath, Error, FieldKey, Flags, Integer, Kind, Reflect, Type, Value};

/// An exclusive borrow of a value of any type: Go's addressable value.
///
/// Steps consume it, as they would a `&mut`; [`reborrow`](Self::reborrow) keeps it. They see
/// through pointers as those of [`Value`] do, and give `ReadOnly` at one that is shared. Every
/// change gives `ReadOnly` in a private field, and one that fails leaves the value as it was.
///
/// ```
/// use rtype::ValueMut;
///
/// let mut pair = (1u8, vec![String::from("a")]);
/// let mut value = ValueMut::of(&mut pair);
/// value.reborrow().field(0)?.set_int(2)?;
/// value.field(1)?.push(String::from("b"))?;
/// assert_eq!(pair, (2, vec!["a".into(), "b".into()]));
/// # Ok::<(), rtype::Error>(())
/// ```
pub struct ValueMut<'a>(pub(crate) Place<'a, Exclusive>);

impl<'a> ValueMut<'a> {
    /// Borrows `value`.
    #[inline]
    pub fn of<T: ?Sized + Reflect>(value: &'a mut T) -> Self {
        Self(Place::of_mut(value))
    }

    /// Borrows a value whose type has lifetimes that are all `'static`, so that it is
    /// [exact](Flags::is_exact).
    #[inline]
    pub fn of_static<T: ?Sized + Reflect + 'static>(value: &'a mut T) -> Self {
        Self(Place::of_static_mut(value))
    }

    /// The same value, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> ValueMut<'_> {
        ValueMut(self.0.reborrow())
    }

    /// The same value, to read.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.0.shared())
    }

    /// The same value, to read for all of `'a`.
    #[inline]
    pub fn into_value(self) -> Value<'a> {
        Value(self.0.into_shared())
    }

    /// The type of the value.
    #[inline]
    pub fn ty(&self) -> Type {
        self.0.ty()
    }

    /// The kind of its type.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.ty().kind()
    }

    /// What may be done with it.
    #[inline]
    pub fn flags(&self) -> Flags {
        Flags::new(self.0.tag(), true)
    }

    /// As [`Value::downcast`].
    #[inline]
    pub fn downcast<T: 'static>(self) -> Result<&'a mut T, Error> {
        self.0.downcast_mut()
    }

    /// Looks through pointers, and has `take` step into the value behind them.
    #[inline(always)]
    fn step<T>(
        self,
        expected: &str,
        take: impl FnOnce(Place<'a, Exclusive>) -> Option<T>,
    ) -> Result<T, Error> {
        let place = self.0.peeled()?;
        let ty = place.ty();
        take(place).ok_or_else(|| ty.is_not(expected))
    }

    /// As [`Value::field`].
    #[inline]
    pub fn field(self, key: impl FieldKey) -> Result<Self, Error> {
        self.0.field(key.selector()).map(Self)
    }

    /// As [`Value::fields`]. For a variant with several fields this allocates their offsets.
    #[inline]
    pub fn fields(self) -> Result<FieldValuesMut<'a>, Error> {
        self.step("a struct, tuple or enum", Place::fields).map(FieldValuesMut)
    }

    /// As [`Value::index`].
    #[inline]
    pub fn index(self, index: usize) -> Result<Self, Error> {
        self.0.index(index).map(Self)
    }

    /// As [`Value::slice`], but not of text.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        let place = self.0.peeled()?;
        place.run().ok_or_else(|| place.ty().is_not("a contiguous sequence"))?;
        cut(place, range, Place::sub_slice).map(Self)
    }

    /// The elements of an array, slice or list. The members of a set cannot change.
    #[inline]
    pub fn elements(self) -> Result<ElementsMut<'a>, Error> {
        self.step("an array, slice or list", Place::elements).map(ElementsMut)
    }

    /// As [`Value::entries`]. The keys cannot change.
    #[inline]
    pub fn entries(self) -> Result<EntriesMut<'a>, Error> {
        self.step("a map", Place::entries).map(EntriesMut)
    }

    /// As [`Value::get`].
    pub fn get<'k>(self, key: impl Into<Value<'k>>) -> Result<Option<Self>, Error> {
        Ok(self.0.get(key.into().0)?.map(Self))
    }

    /// As [`Value::option`].
    #[inline]
    pub fn option(self) -> Result<Option<Self>, Error> {
        self.step("an option", |place| {
            (place.ty().kind() == Kind::Option).then(|| place.payload().map(Self))
        })
    }

    /// The payload of an option, which is first given its default if it is `None`.
    pub fn some_or_default(self) -> Result<Self, Error> {
        let mut option = Self(self.0.peeled()?);
        if option.value().option()?.is_none() {
            option.0.assign(|slot| slot.some(|slot| slot.default()))?;
        }
        option.step("an option", Place::payload).map(Self)
    }

    /// As [`Value::deref`]. A `Cow` takes ownership of its target.
    #[inline]
    pub fn deref(self) -> Result<Self, Error> {
        self.0.target().map(Self)
    }

    /// The content of a cell, lock or atomic, which needs no guard here.
    ///
    /// # Errors
    ///
    /// `Busy` if a lock is poisoned.
    pub fn cell(self) -> Result<Self, Error> {
        self.0.peeled()?.cell_content().map(Self)
    }

    /// As [`Value::at`].
    #[inline]
    pub fn at(self, path: impl AsPath) -> Result<Self, Error> {
        self.0.at(path.route()).map(Self)
    }

    /// Replaces the value with one of the same type, or with what an [`Any`] holds.
    ///
    /// # Errors
    ///
    /// `TypeMismatch`, or `Lifetime` unless it is exact.
    #[inline]
    pub fn set<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        if Type::of::<T>().is::<Any>() || !self.ty().is::<T>() {
            return self.0.reborrow().rarely(|mut place| place.assign(|slot| slot.write(value)));
        }
        // The old value drops only once the new one is in place.
        drop(core::mem::replace(self.reborrow().downcast()?, value));
        Ok(())
    }

    /// Like [`set`](Self::set), and gives the old value.
    pub fn replace<T: Reflect + 'static>(&mut self, value: T) -> Result<Any, Error> {
        let mut other = Any::build(self.ty(), |slot| slot.write(value))?;
        self.swap(other.value_mut())?;
        Ok(other.secret_if(self.0.tag().has(flag::SECRET)))
    }

    /// Exchanges two values of one type.
    ///
    /// # Errors
    ///
    /// `TypeMismatch`, or `Lifetime` unless both are exact.
    pub fn swap(&mut self, mut other: ValueMut<'_>) -> Result<(), Error> {
        self.0.swap(&mut other.0)
    }

    /// The value behind any pointers, for a short time.
    #[inline(always)]
    fn pointee(&mut self) -> Result<Place<'_, Exclusive>, Error> {
        self.0.reborrow().peeled()
    }

    /// Sets a `bool`.
    #[inline]
    pub fn set_bool(&mut self, value: bool) -> Result<(), Error> {
        self.pointee()?.set_scalar(Scalar::Bool(value))
    }

    /// Sets an integer of any type, or gives `Overflow` if `value` does not fit it.
    #[inline]
    pub fn set_int(&mut self, value: impl Integer) -> Result<(), Error> {
        self.pointee()?.set_scalar(value.widen())
    }

    /// Sets an `f64`, or an `f32` to the nearest value, or gives `Overflow` if that is infinite.
    #[inline]
    pub fn set_float(&mut self, value: f64) -> Result<(), Error> {
        self.pointee()?.set_scalar(Scalar::F64(value))
    }

    /// Sets a `String`, or a pointer that owns a `str`.
    pub fn set_str(&mut self, text: &str) -> Result<(), Error> {
        match self.ty().held().map(Type::kind) {
            Some(Kind::Str) => self.0.assign(|slot| slot.text(text.into())),
            _ if matches!(self.kind(), Kind::Pointer | Kind::Interface) => {
                self.reborrow().deref()?.set_str(text)
            }
            _ => self.0.assign(|slot| slot.text(text.into())),
        }
    }

    /// Sets the value that `text` spells: by the type's own `FromStr`, as the name of a unit
    /// variant, or as the content of an option, pointer, cell or newtype.
    ///
    /// # Errors
    ///
    /// `Invalid`, `Overflow` or `NotFound` for the text, `Unsupported` if the type has no text form.
    pub fn set_parsed(&mut self, text: &str) -> Result<(), Error> {
        self.0.assign(|slot| slot.parse(text))
    }

    /// Sets the value that [`Type::default_value`] gives.
    pub fn set_default(&mut self) -> Result<(), Error> {
        self.0.assign(|slot| slot.default())
    }

    /// Sets an option to `Some(value)`.
    pub fn set_some<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        self.pointee()?.assign(|slot| slot.some(|slot| slot.write(value)))
    }

    /// Adds an element to the end of a list, or a member to a set.
    pub fn push<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        self.pointee()?.push_with(|slot| slot.write(value))
    }

    /// Puts an element at `index` of a list, or gives `NotFound` past its end.
    pub fn insert<T: Reflect + 'static>(&mut self, index: usize, value: T) -> Result<(), Error> {
        self.pointee()?.insert_with(index, |slot| slot.write(value))
    }

    /// Takes the element at `index` out of a list.
    ///
    /// # Errors
    ///
    /// `NotFound` past its end, or `Lifetime` unless it is exact.
    pub fn remove(&mut self, index: usize) -> Result<Any, Error> {
        let mut list = self.pointee()?;
        list.tag().element(list.ty().element()?.0).require_exact()?;
        list.remove(index)?.into_any()
    }

    /// Exchanges two elements of an array, slice or list, or gives `NotFound`.
    pub fn swap_elements(&mut self, a: usize, b: usize) -> Result<(), Error> {
        self.pointee()?.swap_elements(a, b)
    }

    /// Puts `value` under `key` in a map, and says whether it replaced another.
    pub fn insert_entry<K, V>(&mut self, key: K, value: V) -> Result<bool, Error>
    where
        K: Reflect + 'static,
        V: Reflect + 'static,
    {
        self.pointee()?.insert_entry_with(|slot| slot.write(key), |slot| slot.write(value))
    }

    /// Takes the value under `key` out of a map, or `()` for the member of a set. The key is as
    /// for [`Value::get`].
    ///
    /// # Errors
    ///
    /// `Lifetime` unless the map is exact.
    pub fn remove_entry<'k>(&mut self, key: impl Into<Value<'k>>) -> Result<Option<Any>, Error> {
        let mut map = self.pointee()?;
        let wanted = map.tag().element(map.ty().key()?.0);
        map.tag().require_usable()?;
        with_key(wanted, key.into().0, |key| {
            map.remove_entry(key)?.map(|value| value.into_any()).transpose()
        })
    }

    /// Shortens a list or `String` to at most `len` elements or bytes.
    ///
    /// # Errors
    ///
    /// `Invalid` if that would split a character.
    pub fn truncate(&mut self, len: usize) -> Result<(), Error> {
        let mut place = self.pointee()?;
        if place.ty().kind() != Kind::String {
            return place.truncate(len);
        }
        let string = place.string_mut()?;
        if len < string.len() && !string.is_char_boundary(len) {
            return Err(error!(Invalid, "byte {len} is inside a character"));
        }
        string.truncate(len);
        Ok(())
    }

    /// Empties a list, map, set or `String`, or sets an option to `None`.
    pub fn clear(&mut self) -> Result<(), Error> {
        let mut value = ValueMut(self.pointee()?);
        match value.kind() {
            Kind::Map | Kind::Set => value.0.clear_map(),
            Kind::Option => value.set_default(),
            _ => value.truncate(0),
        }
    }

    /// Makes room for `additional` more in a list, map, set or `String`.
    ///
    /// # Errors
    ///
    /// `TooLarge` if the memory cannot be had.
    pub fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        self.pointee()?.reserve(additional)
    }
}

impl<'a, T: ?Sized + Reflect> From<&'a mut T> for ValueMut<'a> {
    #[inline]
    fn from(value: &'a mut T) -> Self {
        Self::of(value)
    }
}

impl<'a> From<ValueMut<'a>> for Value<'a> {
    #[inline]
    fn from(value: ValueMut<'a>) -> Self {
        value.into_value()
    }
}
