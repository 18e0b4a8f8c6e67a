//! The empty interface.

use super::build::slot::{Filled, Slot};
use super::place::owned::Owned;
use crate::descriptor::Descriptor;
use crate::descriptor::natives::{Natives, Probe};
use crate::descriptor::shape::Shape;
use crate::{Error, Kind, Reflect, SendAny, Type, Value, ValueMut};

/// An owned value of any `'static` type, in two words: Go's empty interface.
///
/// Wherever rtype takes a value to store, an `Any` stands for the value that it holds.
///
/// ```
/// use rtype::{Any, Type};
///
/// let any = Any::new(vec![573, 295]);
/// assert_eq!(any.ty(), Type::of::<Vec<i32>>());
/// assert!(!any.is_inline() && Any::new(573).is_inline());
/// assert_eq!(any.take::<Vec<i32>>()?, [573, 295]);
/// # Ok::<(), rtype::Error>(())
/// ```
// Invariant: the value is exact and not read-only.
#[repr(transparent)]
pub struct Any(Owned<'static>);

impl Any {
    /// Takes `value`, and allocates only if it does not fit a word.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// assert_eq!(Any::new('a').value().to_char()?, 'a');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn new<T: Reflect + 'static>(value: T) -> Self {
        Self(Owned::new_static(value))
    }

    /// Takes a value whose type need not be `Reflect`. It is opaque, and can be stored or passed
    /// wherever its type stands, however that is described.
    ///
    /// ```
    /// use rtype::{Any, Reflect, ValueMut};
    ///
    /// struct Socket(u16);
    ///
    /// #[derive(Reflect)]
    /// struct Peer { #[reflect(opaque)] pub socket: Socket }
    ///
    /// let mut peer = Peer { socket: Socket(80) };
    /// ValueMut::of(&mut peer).field("socket")?.set(Any::opaque(Socket(443)))?;
    /// assert_eq!(peer.socket.0, 443);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn opaque<T: 'static>(value: T) -> Self {
        Self(Owned::opaque(value))
    }

    /// The empty `Any`, which holds `()`. It is JSON's `null`.
    ///
    /// ```
    /// use rtype::{Any, Type};
    ///
    /// assert_eq!(Any::empty().ty(), Type::of::<()>());
    /// ```
    #[inline]
    pub fn empty() -> Self {
        Self::new(())
    }

    /// Whether this holds `()`.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// assert!(Any::empty().is_empty() && !Any::new("").is_empty());
    /// ```
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ty().is::<()>()
    }

    /// Whether the value lies in the `Any`'s own word, and not on the heap.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// assert!(Any::new(Box::new([0u8; 64])).is_inline() && !Any::new([0u8; 64]).is_inline());
    /// ```
    pub fn is_inline(&self) -> bool {
        self.0.is_inline()
    }

    /// The type of the value.
    ///
    /// ```
    /// use rtype::{Any, Type};
    ///
    /// assert_eq!(Any::new(1u8).ty(), Type::of::<u8>());
    /// ```
    #[inline]
    pub fn ty(&self) -> Type {
        self.0.ty()
    }

    /// The value, to read.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// assert_eq!(Any::new(1u8).value().downcast::<u8>()?, &1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value(&self) -> Value<'_> {
        self.0.value()
    }

    /// The value, to change.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// let mut any = Any::new(1u8);
    /// any.value_mut().set_int(2)?;
    /// assert_eq!(any.take::<u8>()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn value_mut(&mut self) -> ValueMut<'_> {
        self.0.value_mut()
    }

    /// Takes the value out as a `T`.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// assert_eq!(Any::new(vec![1u8]).take::<Vec<u8>>()?, [1]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch`, which drops the value. [`try_take`](Self::try_take) gives it back.
    #[inline]
    pub fn take<T: 'static>(self) -> Result<T, Error> {
        self.0.take()
    }

    /// Takes the value out if it is a `T`.
    ///
    /// ```
    /// use rtype::Any;
    ///
    /// let any = Any::new('a').try_take::<u8>().unwrap_err();
    /// assert_eq!(any.try_take::<char>().ok(), Some('a'));
    /// ```
    ///
    /// # Errors
    ///
    /// This `Any` again, if it holds another type.
    #[inline]
    pub fn try_take<T: 'static>(self) -> Result<T, Self> {
        self.0.try_take().map_err(Self)
    }

    /// Makes a value of a type that is known only at run time.
    #[inline]
    pub(crate) fn build<E: From<Error>>(
        ty: Type,
        fill: impl for<'s> FnOnce(Slot<'s>) -> Result<Filled<'s>, E>,
    ) -> Result<Self, E> {
        Owned::build(ty, fill).map(Self)
    }

    /// For [`Owned::into_any`], which checks the invariant.
    #[inline]
    pub(super) fn from_owned(owned: Owned<'static>) -> Self {
        Self(owned)
    }

    /// `value` in an `Any`, unless it is one already.
    #[inline]
    pub(crate) fn absorb<T: Reflect + 'static>(value: T) -> Self {
        let mut value = Some(value);
        let erased: &mut dyn core::any::Any = &mut value;
        (erased.downcast_mut::<Option<Self>>().and_then(Option::take))
            .or_else(|| erased.downcast_mut::<Option<SendAny>>()?.take().map(Self::from))
            .unwrap_or_else(|| value.map_or_else(Self::empty, Self::new))
    }

    pub(crate) fn secret_if(self, is_secret: bool) -> Self {
        Self(self.0.secret_if(is_secret))
    }
}

#[cfg(feature = "json")]
impl Any {
    /// The `T` that it holds, if that is no secret and is as `T` describes itself.
    #[inline(always)]
    pub(crate) fn plain<T: 'static>(&self) -> Option<&T> {
        self.0.plain()
    }
}

/// The empty one.
impl Default for Any {
    fn default() -> Self {
        Self::empty()
    }
}

impl From<Any> for Owned<'_> {
    #[inline]
    fn from(any: Any) -> Self {
        any.0
    }
}

impl Type {
    /// The type's own default, or else that of each part where they can be built from outside.
    ///
    /// ```
    /// let value = rtype::Type::of::<(u8, Option<String>)>().default_value()?;
    /// assert_eq!(value.take::<(u8, Option<String>)>()?, (0, None));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `ReadOnly` or `Unsupported`, with the path of the part that has no default.
    pub fn default_value(self) -> Result<Any, Error> {
        Any::build(self, |slot| slot.default())
    }

    /// The value that `text` spells, as for [`ValueMut::set_parsed`].
    ///
    /// ```
    /// assert_eq!(rtype::Type::of::<Option<u8>>().parse("7")?.take::<Option<u8>>()?, Some(7));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Invalid` or `Overflow` for the text, `Unsupported` if the type has no text form.
    pub fn parse(self, text: &str) -> Result<Any, Error> {
        Any::build(self, |slot| slot.parse(text))
    }
}

reflect! {
    impl<> Any = Descriptor::sized::<Self>(name!("rtype", "Any"), Kind::Interface, Shape::Any)
        .with_natives(Natives { default: Probe::<Self>::DEFAULT, ..Natives::NONE });
    impl<> SendAny = Descriptor::sized::<Self>(name!("rtype", "SendAny"), Kind::Interface, Shape::SendAny)
        .with_natives(Natives { default: Probe::<Self>::DEFAULT, ..Natives::NONE });
}
