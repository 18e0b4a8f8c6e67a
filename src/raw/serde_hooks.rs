//! Serde code that writes or reads a value in place of the wire model.

use super::address::Address;

/// Passes a serializable view of a value to a continuation.
pub(crate) type SerializeFn = unsafe fn(Address, &mut dyn FnMut(&dyn erased_serde::Serialize));

/// Reads an owned value. `dst` is written if the result is `Ok`.
pub(crate) type DeserializeFn =
    unsafe fn(&mut dyn erased_serde::Deserializer<'_>, dst: *mut u8) -> erased_serde::Result<()>;

/// The serde code of a type, field or variant.
#[derive(Clone, Copy)]
pub struct SerdeHook {
    pub(crate) serialize: Option<SerializeFn>,
    pub(crate) deserialize: Option<DeserializeFn>,
}
