//! Serde code that writes or reads a value in place of the wire model.

use core::any::TypeId;
use core::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize, Serializer};

use super::address::Address;

/// Passes a serializable view of a value to a continuation.
pub(crate) type SerializeFn = unsafe fn(Address, &mut dyn FnMut(&dyn erased_serde::Serialize));

/// Reads an owned value. `dst` is written if the result is `Ok`.
pub(crate) type DeserializeFn =
    unsafe fn(&mut dyn erased_serde::Deserializer<'_>, dst: *mut u8) -> erased_serde::Result<()>;

/// The serde code of a type, field or variant.
#[derive(Clone, Copy)]
pub struct SerdeHook {
    /// What the functions take and give.
    pub(crate) subject: fn() -> TypeId,
    pub(crate) serialize: Option<SerializeFn>,
    pub(crate) deserialize: Option<DeserializeFn>,
    /// Whether it reads with the type's own impl, which serde's derive asks about an absent key.
    pub(crate) is_own: bool,
}

/// Code that writes a `T`. `Site` tells apart the places of one type that have such code.
pub trait Writes<T, Site> {
    /// As [`Serialize::serialize`].
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>;
}

/// Code that reads a `T`, which cannot borrow from the input.
pub trait Reads<T, Site> {
    /// Whether this is the `Deserialize` of `T`.
    const IS_OWN: bool = false;

    /// As [`Deserialize::deserialize`](serde::Deserialize::deserialize).
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error>;
}

/// The code of a type's own impls.
pub struct OwnImpls;

impl<T: Serialize> Writes<T, ()> for OwnImpls {
    fn write<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        value.serialize(serializer)
    }
}

impl<T: DeserializeOwned> Reads<T, ()> for OwnImpls {
    const IS_OWN: bool = true;

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::deserialize(deserializer)
    }
}

struct View<'a, T, Code, Site>(&'a T, PhantomData<(Code, Site)>);

impl<T, Code: Writes<T, Site>, Site> Serialize for View<'_, T, Code, Site> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Code::write(self.0, serializer)
    }
}

impl SerdeHook {
    /// A hook that only writes.
    pub const fn writing<T, Code: Writes<T, Site>, Site>() -> Self {
        let serialize: SerializeFn = |value, then| {
            // SAFETY: by the contract of erased functions.
            then(&View::<T, Code, Site>(unsafe { &*value.restore() }, PhantomData));
        };
        Self {
            subject: typeid::of::<T>,
            serialize: Some(serialize),
            deserialize: None,
            is_own: false,
        }
    }

    /// A hook that only reads.
    pub const fn reading<T, Code: Reads<T, Site>, Site>() -> Self {
        let deserialize: DeserializeFn = |deserializer, dst| {
            // SAFETY: by the contract of erased functions.
            Code::read(deserializer).map(|value| unsafe { dst.cast::<T>().write(value) })
        };
        Self {
            subject: typeid::of::<T>,
            serialize: None,
            deserialize: Some(deserialize),
            is_own: Code::IS_OWN,
        }
    }

    /// Both of a type's own impls.
    pub const fn of<T: Serialize + DeserializeOwned>() -> Self {
        Self {
            serialize: Self::writing::<T, OwnImpls, ()>().serialize,
            ..Self::reading::<T, OwnImpls, ()>()
        }
    }
}
