//! Serde code that writes or reads a value in place of the wire model.

use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize, Serializer};

pub use super::hooks::serde_code::SerdeHook;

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
