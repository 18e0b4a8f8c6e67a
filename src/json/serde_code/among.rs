//! The deserializer of serde code that shares an object with others.

use alloc::string::String;

use serde::de::{Deserializer, Visitor};
use serde_json::Error;
use serde_json::de::StrRead;

use super::{Pick, Wanted};

pub(super) struct Among<'p, 'de> {
    pub(super) pick: Pick<'p>,
    /// Keeps what was picked while it is read.
    pub(super) text: &'de mut String,
}

impl<'de> Among<'_, 'de> {
    fn object(self, wanted: Wanted) -> serde_json::Deserializer<StrRead<'de>> {
        *self.text = (self.pick)(wanted).unwrap_or_default();
        serde_json::Deserializer::from_str(self.text)
    }
}

impl<'de> Deserializer<'de> for Among<'_, 'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.object(Wanted::Rest).deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.object(Wanted::Fields(fields)).deserialize_struct(name, fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.object(Wanted::Variant(variants)).deserialize_enum(name, variants, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        (self.pick)(Wanted::Option);
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }
}
