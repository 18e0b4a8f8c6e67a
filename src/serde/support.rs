//! What the generated code for serde's attributes needs.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
pub use core::result::Result;

pub use ::serde::de::DeserializeOwned;
pub use ::serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use super::{Borrowed, Serde};
use super::{read, write};
pub use crate::Value;
use crate::raw::Describes;
use crate::raw::address::Address;
pub use crate::raw::serde_hooks::{OwnImpls, Reads, SerdeHook, Writes};
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::value::slot::Slot;

/// The result of a variant's serde code for any other variant, which it is never given.
pub fn other_variant<S: Serializer>() -> Result<S::Ok, S::Error> {
    Err(::serde::ser::Error::custom("this serde code is for another variant"))
}

/// The two functions that serde's derive gives the stand-in for a remote type, so that
/// `#[serde(with = "StandIn")]` needs only `Reflect`.
pub trait StandIn<T>: Describes<T> {
    /// Writes a `T` as `Self` describes it.
    fn serialize<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        // SAFETY: `Self` vouches for the descriptor, which is exact only if `T` cannot borrow.
        let place = unsafe { Place::new(Address::of(value), Tag::new(Self::DESCRIPTOR, 0)) };
        write::root(Value(place), serializer)
    }

    /// Reads a `T` as `Self` describes it.
    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        let (mut value, tag) = (MaybeUninit::<T>::uninit(), Tag::new(Self::DESCRIPTOR, 0));
        // SAFETY: it is room for a `T`; for the tag, as above.
        unsafe {
            Slot::run(value.as_mut_ptr().cast(), tag, |slot| read::owned(slot, None, deserializer))
        }?;
        // SAFETY: `run` wrote it.
        Ok(unsafe { value.assume_init() })
    }
}

impl<T, D: Describes<T>> StandIn<T> for D {}
