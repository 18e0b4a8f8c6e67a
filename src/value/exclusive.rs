//! [`ValueMut`]: changing.

use core::ops::RangeBounds;

use super::iter::{ElementsMut, EntriesMut, FieldValuesMut};
use super::navigate::with_key;
use super::place::{Exclusive, Place};
use super::scalar::Scalar;
use super::shared::cut;
use crate::descriptor::flag;
use crate::error::error;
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
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut port = 80u16;
    /// ValueMut::of(&mut port).set_int(443)?;
    /// assert_eq!(port, 443);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn of<T: ?Sized + Reflect>(value: &'a mut T) -> Self {
        Self(Place::of_mut(value))
    }

    /// Borrows a value whose type has lifetimes that are all `'static`, so that it is
    /// [exact](Flags::is_exact).
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut name = "Ada";
    /// ValueMut::of_static(&mut name).set("Grace")?;
    /// assert_eq!(name, "Grace");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn of_static<T: ?Sized + Reflect + 'static>(value: &'a mut T) -> Self {
        Self(Place::of_static_mut(value))
    }

    /// The same value, for a shorter time.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut pair = (0, 0);
    /// let mut value = ValueMut::of(&mut pair);
    /// value.reborrow().field(0)?.set_int(1)?;
    /// value.reborrow().field(1)?.set_int(2)?;
    /// assert_eq!(pair, (1, 2));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn reborrow(&mut self) -> ValueMut<'_> {
        ValueMut(self.0.reborrow())
    }

    /// The same value, to read.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// assert_eq!(ValueMut::of(&mut vec![1, 2]).value().len()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value(self.0.shared())
    }

    /// The same value, to read for all of `'a`.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut name = String::from("Ada");
    /// let text = ValueMut::of(&mut name).into_value().as_str()?;
    /// assert_eq!(text, "Ada");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn into_value(self) -> Value<'a> {
        Value(self.0.into_shared())
    }

    /// The type of the value.
    ///
    /// ```
    /// use rtype::{Type, ValueMut};
    ///
    /// assert_eq!(ValueMut::of(&mut 1u8).ty(), Type::of::<u8>());
    /// ```
    #[inline]
    pub fn ty(&self) -> Type {
        self.0.ty()
    }

    /// The kind of its type.
    ///
    /// ```
    /// use rtype::{Kind, ValueMut};
    ///
    /// assert_eq!(ValueMut::of(&mut 1u8).kind(), Kind::U8);
    /// ```
    #[inline]
    pub fn kind(&self) -> Kind {
        self.ty().kind()
    }

    /// What may be done with it.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// assert!(ValueMut::of(&mut 1u8).flags().can_set());
    /// ```
    #[inline]
    pub fn flags(&self) -> Flags {
        Flags::new(self.0.tag(), true)
    }

    /// The value as the `T` that it is, without looking through pointers.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut pair = (1u8, 'a');
    /// *ValueMut::of(&mut pair).field(0)?.downcast::<u8>()? += 1;
    /// assert_eq!(pair.0, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::downcast`].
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

    /// A field of a struct, a tuple or the current variant. A name also finds promoted fields.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut hours = 9..17;
    /// ValueMut::of(&mut hours).field("end")?.set_int(15)?;
    /// assert_eq!(hours, 9..15);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::field`].
    #[inline]
    pub fn field(self, key: impl FieldKey) -> Result<Self, Error> {
        self.0.field(key.selector()).map(Self)
    }

    /// The fields of a struct, a tuple or the current variant. For a variant with several fields
    /// this allocates their offsets.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut pair = (1u8, 'a');
    /// ValueMut::of(&mut pair).fields()?.try_for_each(|(_, mut value)| value.set_default())?;
    /// assert_eq!(pair, (0, '\0'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn fields(self) -> Result<FieldValuesMut<'a>, Error> {
        self.step("a struct, tuple or enum", Place::fields).map(FieldValuesMut)
    }

    /// An element of an array, slice or list.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut list = [1, 2];
    /// ValueMut::of(&mut list).index(1)?.set_int(5)?;
    /// assert_eq!(list, [1, 5]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::index`].
    #[inline]
    pub fn index(self, index: usize) -> Result<Self, Error> {
        self.0.index(index).map(Self)
    }

    /// A part of an array, slice or `Vec`, as a slice.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut list = [1, 2, 3];
    /// ValueMut::of(&mut list).slice(1..)?.swap_elements(0, 1)?;
    /// assert_eq!(list, [1, 3, 2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` if `range` is out of range, and `TypeMismatch` for other types, text too.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        let place = self.0.peeled()?;
        place.run().ok_or_else(|| place.ty().is_not("a contiguous sequence"))?;
        cut(place, range, Place::sub_slice).map(Self)
    }

    /// The elements of an array, slice or list. The members of a set cannot change.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut list = [1, 2];
    /// ValueMut::of(&mut list).elements()?.try_for_each(|mut element| element.set_int(7))?;
    /// assert_eq!(list, [7, 7]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn elements(self) -> Result<ElementsMut<'a>, Error> {
        self.step("an array, slice or list", Place::elements).map(ElementsMut)
    }

    /// The keys and values of a map, in its own order. The keys cannot change.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut hits = std::collections::BTreeMap::from([('a', 3)]);
    /// ValueMut::of(&mut hits).entries()?.try_for_each(|(_, mut count)| count.set_int(0))?;
    /// assert_eq!(hits[&'a'], 0);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn entries(self) -> Result<EntriesMut<'a>, Error> {
        self.step("a map", Place::entries).map(EntriesMut)
    }

    /// The value of a map under `key`, which is as for [`Value::get`].
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut hits = std::collections::BTreeMap::from([('a', 3)]);
    /// ValueMut::of(&mut hits).get(&'a')?.unwrap().set_int(4)?;
    /// assert_eq!(hits[&'a'], 4);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::get`].
    pub fn get<'k>(self, key: impl Into<Value<'k>>) -> Result<Option<Self>, Error> {
        Ok(self.0.get(key.into().0)?.map(Self))
    }

    /// The payload of an option.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut port = Some(80);
    /// ValueMut::of(&mut port).option()?.unwrap().set_int(443)?;
    /// assert_eq!(port, Some(443));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn option(self) -> Result<Option<Self>, Error> {
        self.step("an option", |place| {
            (place.ty().kind() == Kind::Option).then(|| place.payload().map(Self))
        })
    }

    /// The payload of an option, which is first given its default if it is `None`.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut ports: Option<Vec<u16>> = None;
    /// ValueMut::of(&mut ports).some_or_default()?.push(80u16)?;
    /// assert_eq!(ports, Some(vec![80]));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and as for [`Type::default_value`].
    pub fn some_or_default(self) -> Result<Self, Error> {
        let mut option = Self(self.0.peeled()?);
        if option.value().option()?.is_none() {
            option.0.assign(|slot| slot.some(|slot| slot.default()))?;
        }
        option.step("an option", Place::payload).map(Self)
    }

    /// The target of a pointer, or the concrete value in an `Any` or behind a `dyn Trait`. A `Cow`
    /// takes ownership of its target.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut boxed = Box::new('a');
    /// ValueMut::of(&mut boxed).deref()?.set('b')?;
    /// assert_eq!(*boxed, 'b');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::deref`], and `ReadOnly` if the target is shared or pinned.
    #[inline]
    pub fn deref(self) -> Result<Self, Error> {
        self.0.target().map(Self)
    }

    /// The content of a cell, lock or atomic, which needs no guard here.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut count = std::cell::RefCell::new(1);
    /// ValueMut::of(&mut count).cell()?.set_int(2)?;
    /// assert_eq!(count.into_inner(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy` if a lock is poisoned.
    pub fn cell(self) -> Result<Self, Error> {
        self.0.peeled()?.cell_content().map(Self)
    }

    /// The part at a path such as `servers[0].port`.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut shifts = vec![9..17];
    /// ValueMut::of(&mut shifts).at("[0].end")?.set_int(15)?;
    /// assert_eq!(shifts[0], 9..15);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::at`].
    #[inline]
    pub fn at(self, path: impl AsPath) -> Result<Self, Error> {
        self.0.at(path.route()).map(Self)
    }

    /// Replaces the value with one of the same type, or with what an [`Any`] holds.
    ///
    /// ```
    /// use rtype::{Any, ErrorKind, ValueMut};
    ///
    /// let mut port = 80u16;
    /// ValueMut::of(&mut port).set(Any::new(443u16))?;
    /// let error = ValueMut::of(&mut port).set(8080u32).unwrap_err();
    /// assert_eq!((error.kind(), port), (ErrorKind::TypeMismatch, 443));
    /// # Ok::<(), rtype::Error>(())
    /// ```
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
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut letter = 'a';
    /// let old = ValueMut::of(&mut letter).replace('b')?;
    /// assert_eq!((old.take::<char>()?, letter), ('a', 'b'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`set`](Self::set).
    pub fn replace<T: Reflect + 'static>(&mut self, value: T) -> Result<Any, Error> {
        let mut other = Any::build(self.ty(), |slot| slot.write(value))?;
        self.swap(other.value_mut())?;
        Ok(other.secret_if(self.0.tag().has(flag::SECRET)))
    }

    /// Exchanges two values of one type.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let (mut left, mut right) = ('a', 'b');
    /// ValueMut::of(&mut left).swap(ValueMut::of(&mut right))?;
    /// assert_eq!((left, right), ('b', 'a'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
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
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut is_on = false;
    /// ValueMut::of(&mut is_on).set_bool(true)?;
    /// assert!(is_on);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn set_bool(&mut self, value: bool) -> Result<(), Error> {
        self.pointee()?.set_scalar(Scalar::Bool(value))
    }

    /// Sets an integer of any type.
    ///
    /// ```
    /// use rtype::{ErrorKind, ValueMut};
    ///
    /// let mut byte = 0u8;
    /// ValueMut::of(&mut byte).set_int(200)?;
    /// assert_eq!(ValueMut::of(&mut byte).set_int(300).unwrap_err().kind(), ErrorKind::Overflow);
    /// assert_eq!(byte, 200);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Overflow` if `value` does not fit, and `TypeMismatch` for other kinds.
    #[inline]
    pub fn set_int(&mut self, value: impl Integer) -> Result<(), Error> {
        self.pointee()?.set_scalar(value.to_scalar())
    }

    /// Sets an `f64`, or an `f32` to the nearest value.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut ratio = 0f32;
    /// ValueMut::of(&mut ratio).set_float(0.1)?;
    /// assert_eq!(ratio, 0.1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Overflow` if a finite `value` would become infinite, and `TypeMismatch` for other kinds.
    #[inline]
    pub fn set_float(&mut self, value: f64) -> Result<(), Error> {
        self.pointee()?.set_scalar(Scalar::F64(value))
    }

    /// Sets a `String`, or a pointer that owns a `str`.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut name: std::rc::Rc<str> = "Ada".into();
    /// ValueMut::of(&mut name).set_str("Grace")?;
    /// assert_eq!(&*name, "Grace");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other types.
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
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut port: Option<u16> = None;
    /// ValueMut::of(&mut port).set_parsed("443")?;
    /// assert_eq!(port, Some(443));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Invalid`, `Overflow` or `NotFound` for the text, `Unsupported` if the type has no text form.
    pub fn set_parsed(&mut self, text: &str) -> Result<(), Error> {
        self.0.assign(|slot| slot.parse(text))
    }

    /// Sets the value that [`Type::default_value`] gives.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut port = 80;
    /// ValueMut::of(&mut port).set_default()?;
    /// assert_eq!(port, 0);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::default_value`].
    pub fn set_default(&mut self) -> Result<(), Error> {
        self.0.assign(|slot| slot.default())
    }

    /// Sets an option to `Some(value)`.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut letter: Option<char> = None;
    /// ValueMut::of(&mut letter).set_some('a')?;
    /// assert_eq!(letter, Some('a'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and as for [`set`](Self::set).
    pub fn set_some<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        self.pointee()?.assign(|slot| slot.some(|slot| slot.write(value)))
    }

    /// Adds an element to the end of a list, or a member to a set.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut letters = vec!['a'];
    /// ValueMut::of(&mut letters).push('b')?;
    /// assert_eq!(letters, ['a', 'b']);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and as for [`set`](Self::set).
    pub fn push<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        self.pointee()?.push_with(|slot| slot.write(value))
    }

    /// Puts an element at `index` of a list.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut letters = vec!['b'];
    /// ValueMut::of(&mut letters).insert(0, 'a')?;
    /// assert_eq!(letters, ['a', 'b']);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` past its end, and as for [`push`](Self::push).
    pub fn insert<T: Reflect + 'static>(&mut self, index: usize, value: T) -> Result<(), Error> {
        self.pointee()?.insert_with(index, |slot| slot.write(value))
    }

    /// Takes the element at `index` out of a list.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut letters = vec!['a', 'b'];
    /// assert_eq!(ValueMut::of(&mut letters).remove(0)?.take::<char>()?, 'a');
    /// assert_eq!(letters, ['b']);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` past its end, or `Lifetime` unless it is exact.
    pub fn remove(&mut self, index: usize) -> Result<Any, Error> {
        let mut list = self.pointee()?;
        list.tag().element(list.ty().element()?.0).require_exact()?;
        list.remove(index)?.into_any()
    }

    /// Exchanges two elements of an array, slice or list.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut letters = ['a', 'b', 'c'];
    /// ValueMut::of(&mut letters).swap_elements(0, 2)?;
    /// assert_eq!(letters, ['c', 'b', 'a']);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` if an index is out of range, and `TypeMismatch` for other kinds.
    pub fn swap_elements(&mut self, a: usize, b: usize) -> Result<(), Error> {
        self.pointee()?.swap_elements(a, b)
    }

    /// Puts `value` under `key` in a map, and says whether it replaced another.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut hits = std::collections::BTreeMap::from([('a', 3)]);
    /// assert!(!ValueMut::of(&mut hits).insert_entry('b', 1)?);
    /// assert_eq!(hits[&'b'], 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and as for [`set`](Self::set).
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
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut hits = std::collections::BTreeMap::from([('a', 3)]);
    /// assert_eq!(ValueMut::of(&mut hits).remove_entry(&'a')?.unwrap().take::<i32>()?, 3);
    /// assert!(hits.is_empty());
    /// # Ok::<(), rtype::Error>(())
    /// ```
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
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut word = String::from("teapot");
    /// ValueMut::of(&mut word).truncate(3)?;
    /// assert_eq!(word, "tea");
    /// # Ok::<(), rtype::Error>(())
    /// ```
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
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut port = Some(80);
    /// ValueMut::of(&mut port).clear()?;
    /// assert_eq!(port, None);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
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
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut bytes = Vec::<u8>::new();
    /// ValueMut::of(&mut bytes).reserve(100)?;
    /// assert!(bytes.capacity() >= 100);
    /// # Ok::<(), rtype::Error>(())
    /// ```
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
