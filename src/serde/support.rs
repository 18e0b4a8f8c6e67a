//! What the generated code for serde's attributes needs.

use core::panic::Location;

use ::serde::{Deserializer, Serializer};

pub use super::{Borrowed, Serde};
use super::{read, write};
pub use crate::Value;
use crate::descriptor::Describes;
use crate::value::build::slot::Slot;
use crate::value::place::Place;

/// The two functions that serde's derive gives the stand-in for a remote type, so that
/// `#[serde(with = "StandIn")]` needs only `Reflect`.
pub trait StandIn<T>: Describes<T> {
    /// Writes a `T` as `Self` describes it.
    fn serialize<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        write::root(Value(Place::described::<T, Self>(value)), Location::caller(), serializer)
    }

    /// Reads a `T` as `Self` describes it.
    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        Slot::make_described::<T, Self, _>(|slot| {
            read::owned(slot, Default::default(), Location::caller(), deserializer)
        })
    }
}

impl<T, D: Describes<T>> StandIn<T> for D {}
