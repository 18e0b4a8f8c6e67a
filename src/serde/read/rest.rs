//! The deserializer of the entries that are left in a pool.

use alloc::vec::Vec;

use ::serde::de::{Deserializer, Visitor};

use super::pool::{Mark, Pool, Scope};
use super::replay::{Entries, Fault, Variant};
use crate::error::{error, suggest};

pub(super) struct Rest<'p, 't, 'de> {
    pub(super) pool: &'p mut Pool<'t, 'de>,
    pub(super) scope: Scope,
}

impl Rest<'_, '_, '_> {
    /// The keys of all entries that are not taken. They count as used from now on.
    pub(super) fn share(&mut self) -> Vec<usize> {
        let left = self.pool.entries.iter_mut().filter(|(_, mark)| *mark != Mark::Taken);
        left.map(|(key, mark)| {
            *mark = Mark::Shared;
            *key
        })
        .collect()
    }

    fn is_empty(&self) -> bool {
        self.pool.entries.iter().all(|(_, mark)| *mark == Mark::Taken)
    }
}

impl<'de> Deserializer<'de> for Rest<'_, '_, 'de> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        self.pool.tape.is_human_readable
    }

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(Entries::new(self.pool.tape, self.share().into_iter()))
    }

    ::serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.scope == Scope::Whole {
            return self.deserialize_any(visitor);
        }
        let own = self.pool.take(|name| fields.contains(&name).then_some(()));
        let keys: Vec<usize> = own.map(|(key, ())| key).collect();
        visitor.visit_map(Entries::new(self.pool.tape, keys.into_iter()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let named = self.pool.take(|name| variants.contains(&name).then_some(())).next();
        match named {
            Some(_) if self.scope == Scope::Whole && !self.is_empty() => {
                Err(error!(TypeMismatch, "`{name}` needs exactly one key, which names its variant")
                    .into())
            }
            Some((key, ())) => visitor.visit_enum(Variant::under(self.pool.tape, key)),
            None => {
                let hint = suggest::hint("", variants.iter().copied());
                Err(error!(MissingField, "`{name}` needs a key that names its variant{hint}")
                    .into())
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.pool.is_option = true;
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }
}
