//! The serializer of a dry run.

use core::cell::Cell;
use core::fmt::{Error, Result};

use ::serde::ser::{self, Serialize, Serializer};

use super::dry_run::has_come_back;

/// Goes through a value, and keeps nothing.
#[derive(Clone, Copy)]
pub(super) struct Discard<'a> {
    pub(super) is_human_readable: &'a dyn Fn() -> bool,
    /// Set if the impl first comes back to the bridge in a part that it has handed over.
    pub(super) calls_back: &'a Cell<bool>,
}

impl Discard<'_> {
    fn part<T: ?Sized + Serialize>(self, part: &T) -> Result {
        let is_first = !has_come_back();
        let written = part.serialize(self);
        if is_first && has_come_back() {
            self.calls_back.set(true);
        }
        written
    }
}

type Name = &'static str;

macro_rules! leaves {
    ($($method:ident($($ty:ty),*))*) => {$(
        fn $method(self $(, _: $ty)*) -> Result {
            Ok(())
        }
    )*};
}

macro_rules! wrappers {
    ($($method:ident($($ty:ty),*))*) => {$(
        fn $method<T: ?Sized + Serialize>(self $(, _: $ty)*, part: &T) -> Result {
            self.part(part)
        }
    )*};
}

macro_rules! containers {
    ($($start:ident($($ty:ty),*) -> $parts:ident { $($method:ident($($key:ty)?))* })*) => {
        impl Serializer for Discard<'_> {
            type Ok = ();
            type Error = Error;
            $(type $parts = Self;)*

            fn is_human_readable(&self) -> bool {
                (self.is_human_readable)()
            }

            leaves! {
                serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
                serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
                serialize_i128(i128) serialize_u128(u128) serialize_f32(f32) serialize_f64(f64)
                serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
                serialize_none() serialize_unit() serialize_unit_struct(Name)
                serialize_unit_variant(Name, u32, Name)
            }

            wrappers! {
                serialize_some() serialize_newtype_struct(Name)
                serialize_newtype_variant(Name, u32, Name)
            }

            $(fn $start(self $(, _: $ty)*) -> core::result::Result<Self, Error> {
                Ok(self)
            })*
        }

        $(impl ser::$parts for Discard<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: ?Sized + Serialize>(&mut self, $(_: $key,)? part: &T) -> Result {
                self.part(part)
            })*

            leaves!(end());
        })*
    };
}

containers! {
    serialize_seq(Option<usize>) -> SerializeSeq { serialize_element() }
    serialize_tuple(usize) -> SerializeTuple { serialize_element() }
    serialize_tuple_struct(Name, usize) -> SerializeTupleStruct { serialize_field() }
    serialize_tuple_variant(Name, u32, Name, usize) -> SerializeTupleVariant { serialize_field() }
    serialize_map(Option<usize>) -> SerializeMap { serialize_key() serialize_value() }
    serialize_struct(Name, usize) -> SerializeStruct { serialize_field(Name) }
    serialize_struct_variant(Name, u32, Name, usize) -> SerializeStructVariant { serialize_field(Name) }
}
