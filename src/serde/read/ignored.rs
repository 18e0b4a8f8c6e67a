//! Passing over a value. Unlike serde's `IgnoredAny`, it cannot overflow the stack.

use core::fmt;

use ::serde::de::{
    self, Deserialize, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::fail;
use crate::depth::require_stack;

pub(super) struct Ignored;

impl<'de> Deserialize<'de> for Ignored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        require_stack().map_err(fail)?;
        deserializer.deserialize_ignored_any(Self)
    }
}

macro_rules! leaves {
    ($($method:ident($($ty:ty)?))*) => {$(
        fn $method<E: de::Error>(self $(, _: $ty)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Ignored {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    leaves! {
        visit_unit() visit_none() visit_bool(bool) visit_i64(i64) visit_i128(i128) visit_u64(u64)
        visit_u128(u128) visit_f64(f64) visit_str(&str) visit_bytes(&[u8])
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Self, D::Error> {
        Self::deserialize(inner)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Self, D::Error> {
        Self::deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self, A::Error> {
        while access.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self, A::Error> {
        while access.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Self, A::Error> {
        access.variant::<Self>()?.1.newtype_variant()
    }
}
