//! [`Value`]: reading.

use core::ops::{Bound, Range, RangeBounds};

use super::iter::{Elements, Entries, FieldValues};
use super::place::{Place, Rights, Shared};
use super::scalar::Scalar;
use crate::error::error;
use crate::{AsPath, Error, FieldKey, Flags, Kind, Reflect, Type, Variant};

/// A shared borrow of a value of any type: three words, with no copy and no allocation.
///
/// Like Rust's `.`, the methods that read or step into a value see through pointers, `Any` and
/// `dyn Trait`. Those that tell what it is, such as [`ty`](Self::ty), do not. A method that meets
/// a value of the wrong kind gives `TypeMismatch`.
///
/// ```
/// use rtype::Value;
///
/// let pairs = vec![(1u8, Box::new("one"))];
/// let first = Value::of(&pairs).index(0)?;
/// assert_eq!(first.field(0)?.to_u64()?, 1);
/// assert_eq!(first.field(1)?.as_str()?, "one");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a>(pub(crate) Place<'a, Shared>);

impl<'a> Value<'a> {
    /// Borrows `value`.
    ///
    /// ```
    /// use rtype::{Type, Value};
    ///
    /// assert_eq!(Value::of("text").ty(), Type::of::<str>());
    /// ```
    #[inline]
    pub fn of<T: ?Sized + Reflect>(value: &'a T) -> Self {
        Self(Place::of(value))
    }

    /// Borrows a value whose type has lifetimes that are all `'static`, so that it is
    /// [exact](Flags::is_exact).
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let names = vec!["Ada"];
    /// assert!(Value::of(&names).downcast::<Vec<&str>>().is_err());
    /// assert_eq!(Value::of_static(&names).downcast::<Vec<&str>>()?, &names);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn of_static<T: ?Sized + Reflect + 'static>(value: &'a T) -> Self {
        Self(Place::of_static(value))
    }

    /// The type of the value.
    ///
    /// ```
    /// use rtype::{Type, Value};
    ///
    /// assert_eq!(Value::of(&Box::new(1u8)).ty(), Type::of::<Box<u8>>());
    /// ```
    #[inline]
    pub fn ty(self) -> Type {
        self.0.ty()
    }

    /// The kind of its type.
    ///
    /// ```
    /// use rtype::{Kind, Value};
    ///
    /// assert_eq!(Value::of(&Some(1)).kind(), Kind::Option);
    /// ```
    #[inline]
    pub fn kind(self) -> Kind {
        self.ty().kind()
    }

    /// What may be done with it.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of(&1).flags().can_downcast() && !Value::of(&1).flags().can_set());
    /// ```
    #[inline]
    pub fn flags(self) -> Flags {
        Flags::new(self.0.tag(), false)
    }

    /// Where it lies in memory.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let pair = (1u8, 2u32);
    /// assert_eq!(Value::of(&pair).field(1)?.address(), (&raw const pair.1).addr());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn address(self) -> usize {
        self.0.address().data.addr()
    }

    /// The value as the `T` that it is, without looking through pointers. `T` need not be
    /// `Reflect`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&7u8).downcast::<u8>()?, &7);
    /// assert_eq!(Value::of(&Box::new(7u8)).deref()?.downcast::<u8>()?, &7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch`, `ReadOnly` in a private field, or `Lifetime` unless it is exact.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Result<&'a T, Error> {
        self.0.downcast()
    }

    /// Looks through pointers, and has `read` take what it needs from the value behind them.
    #[inline(always)]
    fn read<T>(
        self,
        expected: &str,
        read: impl FnOnce(Place<'a, Shared>) -> Option<T>,
    ) -> Result<T, Error> {
        let place = self.0.peeled()?;
        read(place).ok_or_else(|| place.ty().is_not(expected))
    }

    /// The `bool`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of(&true).to_bool()?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn to_bool(self) -> Result<bool, Error> {
        self.read("`bool`", |place| match place.scalar()? {
            Scalar::Bool(value) => Some(value),
            _ => None,
        })
    }

    /// The `char`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&'é').to_char()?, 'é');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn to_char(self) -> Result<char, Error> {
        self.read("`char`", |place| match place.scalar()? {
            Scalar::Char(value) => Some(value),
            _ => None,
        })
    }

    /// An integer of any type, as an `i64`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&-7i8).to_i64()?, -7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Overflow` if it does not fit, and `TypeMismatch` for other kinds.
    #[inline]
    pub fn to_i64(self) -> Result<i64, Error> {
        self.to_integer()
    }

    /// An integer of any type, as a `u64`.
    ///
    /// ```
    /// use rtype::{ErrorKind, Value};
    ///
    /// assert_eq!(Value::of(&7i8).to_u64()?, 7);
    /// assert_eq!(Value::of(&-7i8).to_u64().unwrap_err().kind(), ErrorKind::Overflow);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_i64`](Self::to_i64).
    #[inline]
    pub fn to_u64(self) -> Result<u64, Error> {
        self.to_integer()
    }

    /// An integer of any type, as an `i128`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&u64::MAX).to_i128()?, (1 << 64) - 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_i64`](Self::to_i64).
    #[inline]
    pub fn to_i128(self) -> Result<i128, Error> {
        self.to_integer()
    }

    /// An integer of any type, as a `u128`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&u128::MAX).to_u128()?, u128::MAX);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_i64`](Self::to_i64).
    #[inline]
    pub fn to_u128(self) -> Result<u128, Error> {
        self.to_integer()
    }

    #[inline]
    fn to_integer<T: Reflect + TryFrom<i128> + TryFrom<u128>>(self) -> Result<T, Error> {
        let place = self.0.peeled()?;
        match place.scalar() {
            Some(number @ (Scalar::Signed(_) | Scalar::Unsigned(_))) => {
                number.integer().ok_or_else(|| place.tag().redact(number.misfit(Type::of::<T>())))
            }
            _ => Err(place.ty().is_not("an integer")),
        }
    }

    /// An `f32` or `f64`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&0.5f32).to_f64()?, 0.5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, integers too. [`convert`](Self::convert) takes those.
    #[inline]
    pub fn to_f64(self) -> Result<f64, Error> {
        self.read("a float", |place| match place.scalar()? {
            Scalar::F32(value) => Some(value.into()),
            Scalar::F64(value) => Some(value),
            _ => None,
        })
    }

    /// The text of a `str` or `String`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&Box::<str>::from("tea")).as_str()?, "tea");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn as_str(self) -> Result<&'a str, Error> {
        self.read("text", Place::text)
    }

    /// The same, or the text of a `Path`.
    pub(crate) fn as_text(self) -> Result<&'a str, Error> {
        let text = self.as_str();
        #[cfg(feature = "std")]
        if text.is_err()
            && let Some(path) = self.0.peeled()?.path()
        {
            return crate::impls::path_text(path);
        }
        text
    }

    /// The bytes of text, or of an array, slice or `Vec` of `u8`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&vec![104u8, 105]).as_bytes()?, Value::of("hi").as_bytes()?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other types.
    pub fn as_bytes(self) -> Result<&'a [u8], Error> {
        self.read("bytes or text", |place| place.bytes().or(place.text().map(str::as_bytes)))
    }

    /// A field of a struct, a tuple or the current variant. A name also finds promoted fields.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&(3..8)).field("end")?.to_i64()?, 8);
    /// assert_eq!(Value::of(&Ok::<u8, ()>(5)).field(0)?.to_i64()?, 5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound`, also behind an embedded option that is `None`; or `Ambiguous`.
    #[inline]
    pub fn field(self, key: impl FieldKey) -> Result<Self, Error> {
        self.0.field(key.selector()).map(Self)
    }

    /// The fields of a struct, a tuple or the current variant, in declaration order.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let (field, value) = Value::of(&(3..8)).fields()?.last().unwrap();
    /// assert_eq!((field.name(), value.to_i64()?), ("end", 8));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn fields(self) -> Result<FieldValues<'a>, Error> {
        self.read("a struct, tuple or enum", Place::fields).map(FieldValues)
    }

    /// The current variant of an enum.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&Ok::<u8, ()>(5)).variant()?.name(), "Ok");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds. An `Option` has [`option`](Self::option).
    #[inline]
    pub fn variant(self) -> Result<Variant, Error> {
        self.read("an enum", |place| place.ty().variant_at(place.variant_index()?))
    }

    /// The number of elements or entries, or of bytes of text.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!((Value::of(&[1, 2, 3]).len()?, Value::of("é").len()?), (3, 2));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn len(self) -> Result<usize, Error> {
        self.read("a collection or text", |place| place.len())
    }

    /// Whether the [`len`](Self::len) is zero.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of("").is_empty()?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`len`](Self::len).
    #[inline]
    pub fn is_empty(self) -> Result<bool, Error> {
        self.len().map(|len| len == 0)
    }

    /// How long a sequence or text can get without moving.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of(&Vec::<u8>::with_capacity(10)).capacity()? >= 10);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    pub fn capacity(self) -> Result<usize, Error> {
        self.read("a sequence or text", |place| place.capacity())
    }

    /// Where the elements of an array, slice or `Vec` or the bytes of text start, or the address
    /// that a raw pointer holds.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let list = vec![1, 2];
    /// assert_eq!(Value::of(&list).data_address()?, list.as_ptr().addr());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other types.
    pub fn data_address(self) -> Result<usize, Error> {
        self.read("a contiguous sequence, text or a raw pointer", |place| {
            (place.run().map(|run| run.data.addr()))
                .or(place.text().map(|text| text.as_ptr().addr()))
                .or(place.raw_pointer())
        })
    }

    /// An element of an array, slice or list.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&['a', 'b']).index(1)?.to_char()?, 'b');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` if `index` is out of range.
    #[inline]
    pub fn index(self, index: usize) -> Result<Self, Error> {
        self.0.index(index).map(Self)
    }

    /// A part of an array, slice or `Vec` as a slice, or of text as a `str`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of("teapot").slice(3..)?.as_str()?, "pot");
    /// assert_eq!(Value::of(&vec![1u8, 2, 3]).slice(..2)?.as_bytes()?, [1, 2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` if `range` is out of range or splits a character.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self, Error> {
        let place = self.0.peeled()?;
        match place.text() {
            Some(_) => cut(place, range, Place::sub_str).map(Self),
            None => cut(place, range, Place::sub_slice).map(Self),
        }
    }

    /// The elements of an array, slice or list, or the members of a set.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let sum: Result<i64, _> = Value::of(&[1, 2, 3]).elements()?.map(Value::to_i64).sum();
    /// assert_eq!(sum?, 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn elements(self) -> Result<Elements<'a>, Error> {
        self.read("a sequence or set", Place::elements).map(Elements)
    }

    /// The keys and values of a map, in its own order.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let ports = std::collections::BTreeMap::from([("ssh", 22)]);
    /// let (key, value) = Value::of(&ports).entries()?.next().unwrap();
    /// assert_eq!((key.as_str()?, value.to_i64()?), ("ssh", 22));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn entries(self) -> Result<Entries<'a>, Error> {
        self.read("a map", Place::entries).map(Entries)
    }

    /// The value of a map under `key`, or `()` if a set has that member.
    ///
    /// The key is a reference or a `Value`: of the key type, an integer, or text to parse.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let names = std::collections::BTreeMap::from([(22u16, "ssh")]);
    /// assert_eq!(Value::of(&names).get(&22)?.unwrap().as_str()?, "ssh");
    /// assert!(Value::of(&names).get("80")?.is_none());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds or another type of key, and as for [`Type::parse`] for text.
    pub fn get<'k>(self, key: impl Into<Value<'k>>) -> Result<Option<Self>, Error> {
        Ok(self.0.get(key.into().0)?.map(Self))
    }

    /// The payload of an option.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&Some(7)).option()?.unwrap().to_i64()?, 7);
    /// assert!(Value::of(&None::<u8>).option()?.is_none());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn option(self) -> Result<Option<Self>, Error> {
        self.read("an option", |place| {
            (place.ty().kind() == Kind::Option).then(|| place.payload().map(Self))
        })
    }

    /// The target of a pointer, or the concrete value in an `Any` or behind a `dyn Trait`.
    ///
    /// ```
    /// use rtype::{Any, Type, Value};
    ///
    /// assert_eq!(Value::of(&Any::new(7u8)).deref()?.ty(), Type::of::<u8>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and `Unsupported` for a `dyn Debug`, `dyn Display` or `dyn
    /// Error`, which does not tell its type.
    #[inline]
    pub fn deref(self) -> Result<Self, Error> {
        self.0.target().map(Self)
    }

    /// The part at a path such as `servers[0].port`, through options, pointers and the current
    /// variant. [`with_at`](Self::with_at) goes through cells and locks too.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&vec![Some(3..8)]).at("[0].end")?.to_i64()?, 8);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Syntax` for the path's text. Otherwise the error's own path tells how far it got.
    #[inline]
    pub fn at(self, path: impl AsPath) -> Result<Self, Error> {
        self.0.at(path.route()).map(Self)
    }
}

/// The part of a sequence or text that `range` covers.
pub(super) fn cut<'a, R: Rights, T>(
    place: Place<'a, R>,
    range: impl RangeBounds<usize>,
    take: impl FnOnce(Place<'a, R>, Range<usize>) -> Option<T>,
) -> Result<T, Error> {
    let ty = place.ty();
    let len = place.run().map(|run| run.len).or(place.shared().text().map(str::len));
    let len = len.ok_or_else(|| ty.is_not("a contiguous sequence or text"))?;
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(start) => start.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    start.zip(end).and_then(|(start, end)| take(place, start..end)).ok_or_else(|| {
        let (start, end) = (start.unwrap_or(usize::MAX), end.unwrap_or(usize::MAX));
        error!(NotFound, "{start}..{end} is no part of this `{ty}` of length {len}")
    })
}

impl<'a, T: ?Sized + Reflect> From<&'a T> for Value<'a> {
    #[inline]
    fn from(value: &'a T) -> Self {
        Self::of(value)
    }
}
