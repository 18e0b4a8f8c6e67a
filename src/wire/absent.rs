//! What a type that has only serde's traits makes of an absent key.

use serde::de::{self, Deserializer, Visitor};

use super::SerdeHook;
use crate::Error;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};

/// Input that only an option can read.
struct Absent;

impl<'de> Deserializer<'de> for Absent {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("it is absent"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl SerdeHook {
    /// Writes `None`, inside whatever wraps the option.
    pub(super) fn absent(self, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
        let (ty, mut input) = (slot.ty(), <dyn erased_serde::Deserializer<'_>>::erase(Absent));
        let read = self.is_own.then(|| self.fill(slot, &mut input)?.ok()).flatten();
        read.ok_or_else(|| error!(MissingField, "a `{ty}` cannot be absent"))
    }
}
