//! Running a user's serde code on a format's own serializer or deserializer.

use alloc::string::ToString;

use ::serde::de::{self, Deserializer, Visitor};
use ::serde::ser;

use super::read::{fail, inside};
use crate::Value;
use crate::codec::root::Input;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::SerdeHook;
use crate::wire::check::Borrowing;

impl SerdeHook {
    /// Passes on what writes `value`.
    pub(super) fn view<R, E: ser::Error>(
        self,
        value: Value<'_>,
        then: impl FnOnce(&dyn erased_serde::Serialize) -> Result<R, E>,
    ) -> Result<R, E> {
        let (mut then, mut written) = (Some(then), None);
        self.show(value, &mut |view| written = then.take().map(|then| then(view)));
        written.unwrap_or_else(|| {
            Err(E::custom(error!(Unsupported, "`{}` has no serde code to write it", value.ty())))
        })
    }

    /// Fills `slot`. `borrowing` comes from the root of `input`, and is that of the hook's field,
    /// variant or type.
    pub(super) fn read<'s, 'de, D: Deserializer<'de>>(
        self,
        (input, borrowing): (Input<'de>, Borrowing),
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let (ty, mut kept) = (slot.ty(), None);
        let keeping = Keeping { deserializer, error: &mut kept };
        let read = input.run_erased(
            self,
            borrowing,
            slot,
            &mut <dyn erased_serde::Deserializer<'_>>::erase(keeping),
        );
        // The code may have put an error of its own in place of the format's.
        let filled = read.map_err(|error| match kept {
            Some(kept) if kept.to_string() == error.to_string() => kept,
            _ => de::Error::custom(error),
        })?;
        self.checked(filled).map_err(|error| fail(inside(ty, error)))
    }
}

/// Keeps the format's own error, of which erasing leaves only the text.
struct Keeping<'e, D, E> {
    deserializer: D,
    error: &'e mut Option<E>,
}

macro_rules! forward {
    ($($method:ident($($argument:ident: $ty:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, Self::Error> {
            let read = self.deserializer.$method($($argument,)* visitor);
            read.map_err(|error| de::Error::custom(self.error.insert(error)))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Keeping<'_, D, D::Error> {
    type Error = de::value::Error;

    fn is_human_readable(&self) -> bool {
        self.deserializer.is_human_readable()
    }

    forward! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bool() deserialize_char()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_any() deserialize_ignored_any() deserialize_identifier() deserialize_option()
        deserialize_unit() deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: &'static str) deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }
}
