//! Reads and writes [MessagePack](https://msgpack.org), in the bytes that rmp-serde writes.
//!
//! ```
//! use rtype::{Reflect, msgpack};
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! struct Point {
//!     pub x: u8,
//! }
//!
//! let bytes = msgpack::to_vec(&Point { x: 7 })?;
//! assert_eq!(bytes, b"\x81\xa1x\x07");
//! assert_eq!(msgpack::from_slice::<Point>(&bytes)?, Point { x: 7 });
//! # Ok::<(), rtype::Error>(())
//! ```
//!
//! [`Decoder`] and [`Encoder`] have the options, readers, streams and borrowing. The manual's
//! `binary-formats.md` has the rules.

#![forbid(unsafe_code)]

mod emit;
mod marker;
mod scan;
mod timestamp;

use alloc::vec::Vec;

use crate::format::{self, Format};
use crate::{Error, Reflect, Value};
pub use timestamp::Timestamp;

/// The format, for code that is generic over formats.
///
/// ```
/// use rtype::{format::Encoder, msgpack::MessagePack};
///
/// assert_eq!(Encoder::<MessagePack>::new().to_vec(&true)?, [0xc3]);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct MessagePack;

impl Format for MessagePack {}

/// Reads MessagePack, with options.
///
/// ```
/// use rtype::msgpack::Decoder;
///
/// assert_eq!(Decoder::new().decode_borrowed::<&str>(b"\xa2hi")?, "hi");
/// # Ok::<(), rtype::Error>(())
/// ```
pub type Decoder<'r> = format::Decoder<'r, MessagePack>;

/// Writes MessagePack, with options.
///
/// ```
/// use rtype::{Reflect, msgpack::Encoder};
///
/// #[derive(Reflect)]
/// struct Point {
///     pub x: u8,
/// }
///
/// assert_eq!(Encoder::new().positional(true).to_vec(&Point { x: 7 })?, [0x91, 7]);
/// # Ok::<(), rtype::Error>(())
/// ```
pub type Encoder = format::Encoder<MessagePack>;

/// Writes a value, with each struct as a map from the names of its fields.
///
/// ```
/// assert_eq!(rtype::msgpack::to_vec(&(1, "a"))?, b"\x92\x01\xa1a");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`], and `TooLarge` for a length that does not fit in 32 bits.
#[inline]
pub fn to_vec<'v>(value: impl Into<Value<'v>>) -> Result<Vec<u8>, Error> {
    Encoder::new().to_vec(value)
}

/// Reads a `T` from all of `bytes`. A struct may be a map, or an array of its fields.
///
/// ```
/// assert_eq!(rtype::msgpack::from_slice::<Vec<u16>>(&[0x92, 1, 0xcd, 1, 0])?, [1, 256]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of a [`Decoder`].
#[inline]
pub fn from_slice<T: Reflect>(bytes: &[u8]) -> Result<T, Error> {
    Decoder::new().decode(bytes)
}
