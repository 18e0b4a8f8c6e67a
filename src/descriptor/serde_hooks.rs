//! Serde code that writes or reads a value in place of the wire model, and how the derive finds it.

use core::marker::PhantomData;

use serde_core::de::DeserializeOwned;
use serde_core::{Deserialize, Deserializer, Serialize, Serializer};

use super::Reflect;
use super::attr::Attr;
pub use super::hooks::serde_code::SerdeHook;
#[cfg(feature = "json")]
pub(crate) use super::hooks::serde_code::{Code, Needs};
use super::natives::Probe;

/// Code that writes a `T`. `Site` tells apart the places of one type that have such code.
pub trait Writes<T, Site> {
    /// As [`Serialize::serialize`].
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>;
}

/// Code that reads a `T` from an input that lives for `'de`.
pub trait Reads<'de, T, Site> {
    /// Whether this is the `Deserialize` of `T`.
    const IS_OWN: bool = false;

    /// As [`Deserialize::deserialize`].
    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error>;
}

/// The code of a type's own impls.
pub struct OwnImpls;

impl<T: Serialize> Writes<T, ()> for OwnImpls {
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        value.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Reads<'de, T, ()> for OwnImpls {
    const IS_OWN: bool = true;

    fn read<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::deserialize(deserializer)
    }
}

impl Attr {
    /// Writes a `T` by its `Serialize`.
    pub const fn serialize<T: Serialize>() -> Self {
        Self::Serde(SerdeHook::writing::<T, OwnImpls, ()>())
    }

    /// Reads a `T` by its `Deserialize`.
    pub const fn deserialize<T: DeserializeOwned>() -> Self {
        Self::Serde(SerdeHook::reading::<T, OwnImpls, ()>())
    }
}

/// The bits of [`Reflect::UNSETTLED`].
///
/// A generic type may have a serde impl for some arguments alone, or a field that only serde code
/// for its arguments can handle. Its own derive cannot see that code. So it marks the direction as
/// *unsettled*, and a field that holds such a type looks for the code, where the arguments are known.
pub const UNSETTLED_WRITE: u8 = 1;
/// See [`UNSETTLED_WRITE`].
pub const UNSETTLED_READ: u8 = 2;

/// Set in a [`Probe`]'s gate if the type is `Reflect`, beside its unsettled directions.
const REFLECTED: u8 = 4;
/// The gate for a type that is not known before its parameters are.
pub const ALL_UNSETTLED: u8 = REFLECTED | UNSETTLED_WRITE | UNSETTLED_READ;

impl<T: ?Sized + Reflect> Probe<T> {
    /// The gate that asks only for what the descriptor of `T` lacks.
    pub const GATE: u8 = REFLECTED | T::UNSETTLED;
    /// [`Reflect::UNSETTLED`].
    pub const UNSETTLED: u8 = T::UNSETTLED;
}

impl<T: Serialize> Probe<T> {
    /// `T::serialize`.
    pub const SERIALIZE: Attr = Attr::serialize::<T>();
    /// It has another type than that in [`Absent`](super::natives::Absent).
    pub const WRITE_MARK: Found = Found;
    /// Whether `T` has the trait.
    pub const SERIALIZES: bool = true;
}

impl<T: DeserializeOwned> Probe<T> {
    /// `T::deserialize`.
    pub const DESERIALIZE: Attr = Attr::deserialize::<T>();
}

impl<T: Deserialize<'static>> Probe<T> {
    /// It has another type than that in [`Absent`](super::natives::Absent).
    pub const READ_MARK: Found = Found;
    /// Whether `T` has the trait, for any input at all.
    pub const DESERIALIZES: bool = true;
}

macro_rules! unsettled {
    ($($gate:literal: $bound:ident, $name:ident, $bit:ident, $hook:ident;)*) => {$(
        impl<T: Reflect + $bound> Probe<T, $gate> {
            /// The type's serde code, if its descriptor may lack that.
            pub const $name: Attr = Attr::$hook::<T>().only_if(T::UNSETTLED & $bit != 0);
        }
    )*};
}

unsettled! {
    5: Serialize, LATE_SERIALIZE, UNSETTLED_WRITE, serialize;
    7: Serialize, LATE_SERIALIZE, UNSETTLED_WRITE, serialize;
    6: DeserializeOwned, LATE_DESERIALIZE, UNSETTLED_READ, deserialize;
    7: DeserializeOwned, LATE_DESERIALIZE, UNSETTLED_READ, deserialize;
}

/// A [`Probe`] for code that may borrow for `'de`. `LENDS` says that this is a lifetime parameter
/// of the type that is being derived.
pub struct BorrowingProbe<'de, T: ?Sized, const LENDS: bool, const GATE: u8 = 0>(
    PhantomData<&'de ()>,
    PhantomData<T>,
);

impl<T: ?Sized, const LENDS: bool, const GATE: u8> super::natives::Absent
    for BorrowingProbe<'_, T, LENDS, GATE>
{
}

impl<'de, T: Deserialize<'de>, const LENDS: bool> BorrowingProbe<'de, T, LENDS> {
    /// `T::deserialize`.
    pub const DESERIALIZE: Attr = Attr::Serde(SerdeHook::borrowing::<'de, T, OwnImpls, ()>(LENDS));
}

/// Says that a probe has found its trait.
pub struct Found;

/// What an impl for a generic type may well ask of a parameter.
pub trait Usual:
    Serialize
    + DeserializeOwned
    + Reflect
    + Copy
    + Default
    + Ord
    + core::hash::Hash
    + core::fmt::Debug
    + core::fmt::Display
    + core::str::FromStr<Err: core::fmt::Display>
    + AsRef<str>
    + AsRef<[u8]>
    + Send
    + Sync
    + 'static
{
}

macro_rules! reachable {
    ($($name:ident, $check:ident, $message:literal, $note:literal;)*) => {$(
        /// Holds of the marks of a probe with [`Usual`] parameters and of the descriptor's own,
        /// unless only the first finds an impl.
        #[diagnostic::on_unimplemented(message = $message, label = "this derive cannot call that code", note = $note)]
        pub trait $name {}

        impl<Plain> $name for ((), Plain) {}
        impl $name for (Found, Found) {}

        /// Compiles only if no impl would be bypassed.
        pub fn $check(_: impl $name) {}
    )*};
}

reachable! {
    WriteIsReached, require_write_reached,
    "this generic type has a `Serialize` that needs more of its parameters than `Reflect`",
    "add `#[reflect(by_serde(serialize))]` to run it, or `#[reflect(by_structure(serialize))]` to follow the fields";
    ReadIsReached, require_read_reached,
    "this generic type has a `Deserialize` that needs more of its parameters than `Reflect`",
    "add `#[reflect(by_serde(deserialize))]` to run it, or `#[reflect(by_structure(deserialize))]` to follow the fields";
}

/// Holds of a field's type if it is `Reflect`, or else `HAS_CODE`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be reflected, and has neither `Serialize` nor `Deserialize`",
    label = "nothing says how to see this type",
    note = "derive `Reflect` for it, or mark the field `#[reflect(skip)]`; one that is never written or read may be `#[reflect(opaque)]`"
)]
pub trait Describable<const HAS_CODE: bool> {}

#[diagnostic::do_not_recommend]
impl<T: Reflect> Describable<false> for T {}
#[diagnostic::do_not_recommend]
impl<T> Describable<true> for T {}

/// Compiles only if `T` is [`Describable`].
pub const fn require_describable<T: Describable<HAS_CODE>, const HAS_CODE: bool>() {}

/// The result of a variant's serde code for any other variant, which it is never given.
pub fn other_variant<S: Serializer>() -> Result<S::Ok, S::Error> {
    Err(serde_core::ser::Error::custom("this serde code is for another variant"))
}

/// What a `with` module stands for in a direction that it has no function for.
pub mod one_way {
    use serde_core::{Deserializer, Serializer, de, ser};

    /// Fails.
    pub fn serialize<T, S: Serializer>(_: &T, _: S) -> Result<S::Ok, S::Error> {
        Err(ser::Error::custom("this is only read by its `with`; derive `Serialize` to write it"))
    }

    /// Fails.
    pub fn deserialize<'de, T, D: Deserializer<'de>>(_: D) -> Result<T, D::Error> {
        Err(de::Error::custom(
            "this is only written by its `with`; derive `Deserialize` to read it",
        ))
    }
}
