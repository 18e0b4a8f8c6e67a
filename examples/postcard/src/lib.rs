#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod read;
mod varint;
mod write;

use rtype::format::{self, Format};
use rtype::{Error, Reflect, Value};

/// The format. It has no state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Postcard;

impl Format for Postcard {
    const SELF_DESCRIBING: bool = false;
}

/// Reads with options, borrows from the input, or reads a type that is made at run time.
pub type Decoder<'r> = format::Decoder<'r, Postcard>;

/// Writes with options, or into a buffer that is used again.
pub type Encoder = format::Encoder<Postcard>;

/// The bytes of a value.
///
/// # Errors
///
/// If a part has no form in a format that does not describe itself.
pub fn to_vec<'v>(value: impl Into<Value<'v>>) -> Result<Vec<u8>, Error> {
    Encoder::new().to_vec(value)
}

/// The value that is all of `bytes`.
///
/// # Errors
///
/// If the bytes are no `T`, with the path and the offset of the fault.
pub fn from_slice<T: Reflect>(bytes: &[u8]) -> Result<T, Error> {
    Decoder::new().decode(bytes)
}
