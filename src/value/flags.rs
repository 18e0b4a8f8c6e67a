//! What may be done with a value, and how that passes to its parts.

use core::fmt;

use crate::descriptor::hint::unlikely;
use crate::descriptor::record::FieldDef;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Flagged, flag};
use crate::error::error;
use crate::{Error, Kind, Type};

/// A type and the flags of one value of it, in one word.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Tag(Flagged);

impl Tag {
    /// Adds `flags` to those that the type gives every value.
    #[inline(always)]
    pub(crate) fn new(descriptor: &'static Descriptor, flags: u8) -> Self {
        Self::with_only(descriptor, flags | descriptor.flags)
    }

    #[inline(always)]
    fn with_only(descriptor: &'static Descriptor, flags: u8) -> Self {
        Self(Flagged::new(descriptor, flags))
    }

    #[inline(always)]
    pub(crate) fn ty(self) -> Type {
        Type(self.0.descriptor())
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u8 {
        self.0.flags()
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub(crate) fn has(self, flags: u8) -> bool {
        self.bits() & flags != 0
    }

    #[inline]
    pub(crate) fn secret_if(self, is_secret: bool) -> Self {
        Self::with_only(self.ty().0, self.bits() | if is_secret { flag::SECRET } else { 0 })
    }

    #[cfg(feature = "json")]
    pub(crate) fn read_only(self) -> Self {
        Self::with_only(self.ty().0, self.bits() | flag::STICKY)
    }

    /// The flags for a part that does not escape a private embedded field.
    #[inline(always)]
    fn stuck(self) -> u8 {
        self.bits() & !flag::EMBED | if self.has(flag::EMBED) { flag::STICKY } else { 0 }
    }

    /// The tag of a field. Only those of a struct escape a private embedded field.
    #[inline(always)]
    pub(crate) fn field(self, def: &FieldDef) -> Self {
        let mut inherited = self.bits();
        if self.has(flag::EMBED) {
            unlikely();
            let escapes = self.ty().kind() == Kind::Struct;
            inherited = if escapes { inherited & !flag::EMBED } else { self.stuck() };
        }
        Self::with_only(def.descriptor, inherited | def.flags)
    }

    /// The tag of what a pointer or option leads to, which embedding sees through.
    #[inline(always)]
    pub(crate) fn target(self, descriptor: &'static Descriptor) -> Self {
        Self::new(descriptor, self.bits())
    }

    /// The tag of any other part.
    #[inline(always)]
    pub(crate) fn element(self, descriptor: &'static Descriptor) -> Self {
        Self::new(descriptor, self.stuck())
    }

    /// The tag of a value that user code made from this one. It may borrow from it.
    #[inline]
    pub(crate) fn derived(self, descriptor: &'static Descriptor) -> Self {
        Self::new(descriptor, self.stuck() & !flag::EXACT)
    }

    /// The tag of a new value of this type, which no private field holds.
    #[inline]
    pub(crate) fn for_slot(self) -> Self {
        Self::with_only(self.ty().0, self.bits() & !flag::READ_ONLY)
    }

    #[inline]
    pub(crate) fn require_writable(self) -> Result<(), Error> {
        if self.has(flag::READ_ONLY) { Err(self.is_private()) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn require_exact(self) -> Result<(), Error> {
        if self.has(flag::EXACT) { Ok(()) } else { Err(self.may_borrow()) }
    }

    /// The one gate before typed code gets hold of a value: exact, and not read-only.
    #[inline]
    pub(crate) fn require_usable(self) -> Result<(), Error> {
        if self.is_usable() { Ok(()) } else { Err(self.is_unusable()) }
    }

    /// Whether the value is exact and not read-only.
    #[inline(always)]
    pub(crate) fn is_usable(self) -> bool {
        self.bits() & (flag::READ_ONLY | flag::EXACT) == flag::EXACT
    }

    /// The gate, and that the value is a `T`.
    #[inline]
    pub(crate) fn require_type<T: ?Sized + 'static>(self) -> Result<(), Error> {
        if self.is_usable_as::<T>() { Ok(()) } else { Err(self.is_no::<T>()) }
    }

    #[inline(always)]
    pub(crate) fn is_usable_as<T: ?Sized + 'static>(self) -> bool {
        self.ty().is::<T>() && self.is_usable()
    }

    /// Whether the value is exact, no secret, and a `T` as that describes itself.
    #[cfg(feature = "json")]
    #[inline(always)]
    pub(crate) fn is_plain<T: 'static>(self) -> bool {
        self.bits() & (flag::EXACT | flag::SECRET) == flag::EXACT
            && matches!(self.ty().0.identity, crate::descriptor::Identity::Own(_))
            && self.ty().is::<T>()
    }

    /// Why the value is not usable as a `T`.
    #[cold]
    pub(crate) fn is_no<T: ?Sized + 'static>(self) -> Error {
        if self.ty().is::<T>() {
            self.is_unusable()
        } else {
            self.is_not_named(core::any::type_name::<T>())
        }
    }

    /// That `other` may be given, as a value of this very type, to code that its owner did not
    /// choose. Numbers and strings hold no way back into a private field.
    pub(crate) fn require_comparable(self, other: Self) -> Result<(), Error> {
        if !self.ty().same_values(other.ty()) {
            return Err(self.ty().mismatch(other.ty()));
        }
        self.require_exact()?;
        match other.ty().shape() {
            Shape::Scalar | Shape::NonZero | Shape::String => Ok(()),
            _ => other.require_usable(),
        }
    }

    /// Hides the message of an error about a secret value.
    #[cold]
    pub(crate) fn redact(self, error: Error) -> Error {
        if self.has(flag::SECRET) { error.redacted() } else { error }
    }

    #[cold]
    fn is_unusable(self) -> Error {
        if self.has(flag::READ_ONLY) { self.is_private() } else { self.may_borrow() }
    }

    #[cold]
    fn is_private(self) -> Error {
        let ty = self.ty();
        error!(
            ReadOnly,
            "this `{ty}` is in a private field; make the field `pub`, or mark it `#[reflect(open)]`"
        )
    }

    #[cold]
    fn may_borrow(self) -> Error {
        let ty = self.ty();
        error!(
            Lifetime,
            "`{ty}` may borrow, and this could change its lifetimes; if it is `'static`, start from `of_static`"
        )
    }

    #[cold]
    fn is_not_named(self, expected: &str) -> Error {
        error!(TypeMismatch, "expected `{expected}`, found `{:?}`", self.ty())
    }
}

/// What may be done with a value, by Go's rules.
///
/// ```
/// use rtype::{Reflect, ValueMut};
///
/// #[derive(Reflect)]
/// struct Account { pub id: u32, balance: i64 }
///
/// let mut account = Account { id: 1, balance: 5 };
/// assert!(ValueMut::of(&mut account).field("id")?.flags().can_set());
/// assert!(ValueMut::of(&mut account).field("balance")?.flags().is_sticky_read_only());
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    const ADDRESSABLE: u8 = flag::ALL + 1;
    const METHOD: u8 = Self::ADDRESSABLE << 1;

    pub(crate) fn new(tag: Tag, is_addressable: bool) -> Self {
        Self(tag.bits() | if is_addressable { Self::ADDRESSABLE } else { 0 })
    }

    pub(crate) fn of_method(self) -> Self {
        Self(self.0 & !Self::ADDRESSABLE | Self::METHOD)
    }

    /// Whether the value was reached through a private field, so that all its parts are read-only.
    ///
    /// ```
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// struct Shift { hours: (u8, u8) }
    ///
    /// assert!(Value::of(&Shift { hours: (9, 17) }).at("hours.0")?.flags().is_sticky_read_only());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_sticky_read_only(self) -> bool {
        self.0 & flag::STICKY != 0
    }

    /// Whether the value is a private embedded field, whose exported fields are not read-only.
    ///
    /// ```
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// struct Shift { #[reflect(embed)] hours: std::ops::Range<u8> }
    ///
    /// let shift = Shift { hours: 9..17 };
    /// assert!(Value::of(&shift).field("hours")?.flags().is_embed_read_only());
    /// assert!(!Value::of(&shift).field("end")?.flags().is_read_only());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_embed_read_only(self) -> bool {
        self.0 & flag::EMBED != 0
    }

    /// Whether the value is read-only in either way.
    ///
    /// ```
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// struct Id(u32);
    ///
    /// assert!(Value::of(&Id(1)).field(0)?.flags().is_read_only());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_read_only(self) -> bool {
        self.0 & flag::READ_ONLY != 0
    }

    /// Whether the value is a [`ValueMut`](crate::ValueMut).
    ///
    /// ```
    /// use rtype::{Value, ValueMut};
    ///
    /// assert!(ValueMut::of(&mut 1).flags().is_addressable());
    /// assert!(!Value::of(&1).flags().is_addressable());
    /// ```
    pub fn is_addressable(self) -> bool {
        self.0 & Self::ADDRESSABLE != 0
    }

    /// Whether the value is a method that is bound to its receiver.
    ///
    /// ```
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// struct Bell;
    ///
    /// #[rtype::methods]
    /// impl Bell {
    ///     pub fn ring(&self) {}
    /// }
    ///
    /// assert!(Value::of(&Bell).method("ring")?.flags().is_method());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_method(self) -> bool {
        self.0 & Self::METHOD != 0
    }

    /// Whether the value is, or lies within, something marked `#[reflect(secret)]`.
    ///
    /// ```
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// struct Lock { #[reflect(secret)] code: [u8; 2] }
    ///
    /// assert!(Value::of(&Lock { code: [4, 2] }).at("code[0]")?.flags().is_secret());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_secret(self) -> bool {
        self.0 & flag::SECRET != 0
    }

    /// Whether every lifetime in the value's type is known to be `'static`: because the type has
    /// none, or lies within one that has none, or the value came from `of_static`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of(&1).flags().is_exact());
    /// assert!(!Value::of(&"a").flags().is_exact() && Value::of_static(&"a").flags().is_exact());
    /// ```
    pub fn is_exact(self) -> bool {
        self.0 & flag::EXACT != 0
    }

    /// Whether the value is addressable and not read-only.
    ///
    /// ```
    /// use rtype::{Reflect, ValueMut};
    ///
    /// #[derive(Reflect)]
    /// struct Id(u32);
    ///
    /// assert!(ValueMut::of(&mut Id(1)).flags().can_set());
    /// assert!(!ValueMut::of(&mut Id(1)).field(0)?.flags().can_set());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn can_set(self) -> bool {
        self.is_addressable() && !self.is_read_only()
    }

    /// Whether the value is exact and not read-only, as downcasts, casts and calls need.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of(&1).flags().can_downcast() && !Value::of(&&1).flags().can_downcast());
    /// ```
    pub fn can_downcast(self) -> bool {
        self.is_exact() && !self.is_read_only()
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            ["sticky read-only", "embed read-only", "exact", "secret", "addressable", "method"];
        let mut set = f.debug_set();
        for (_, name) in names.iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 != 0) {
            set.entry(&format_args!("{name}"));
        }
        set.finish()
    }
}
