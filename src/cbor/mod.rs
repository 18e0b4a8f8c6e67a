//! Reads and writes CBOR ([RFC 8949](https://www.rfc-editor.org/rfc/rfc8949)), in the bytes that
//! ciborium writes.
//!
//! ```
//! use rtype::{Reflect, cbor};
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! struct Point {
//!     pub x: u8,
//! }
//!
//! let bytes = cbor::to_vec(&Point { x: 7 })?;
//! assert_eq!(bytes, b"\xa1\x61x\x07");
//! assert_eq!(cbor::from_slice::<Point>(&bytes)?, Point { x: 7 });
//! # Ok::<(), rtype::Error>(())
//! ```
//!
//! [`Decoder`] and [`Encoder`] have the options, readers, streams and borrowing. The manual's
//! `binary-formats.md` has the rules.

#![forbid(unsafe_code)]

mod emit;
mod half;
mod head;
mod scan;

use alloc::vec::Vec;

use crate::format::{self, Format};
use crate::{Error, Reflect, Value};

/// The format, for code that is generic over formats.
///
/// ```
/// use rtype::{cbor::Cbor, format::Encoder};
///
/// assert_eq!(Encoder::<Cbor>::new().to_vec(&true)?, [0xf5]);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Cbor;

impl Format for Cbor {}

/// Reads CBOR, with options.
///
/// ```
/// use rtype::cbor::Decoder;
///
/// assert_eq!(Decoder::new().decode_borrowed::<&str>(b"\x62hi")?, "hi");
/// # Ok::<(), rtype::Error>(())
/// ```
pub type Decoder<'r> = format::Decoder<'r, Cbor>;

/// Writes CBOR, with options.
///
/// ```
/// let mut sequence = vec![0x01];
/// rtype::cbor::Encoder::new().append(&mut sequence, &-1)?;
/// assert_eq!(sequence, [0x01, 0x20]);
/// # Ok::<(), rtype::Error>(())
/// ```
pub type Encoder = format::Encoder<Cbor>;

/// Writes a value, with each number in the shortest form that keeps it exact.
///
/// ```
/// assert_eq!(rtype::cbor::to_vec(&(1, 1.5))?, [0x82, 0x01, 0xf9, 0x3e, 0x00]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`].
#[inline]
pub fn to_vec<'v>(value: impl Into<Value<'v>>) -> Result<Vec<u8>, Error> {
    Encoder::new().to_vec(value)
}

/// Reads a `T` from all of `bytes`.
///
/// ```
/// assert_eq!(rtype::cbor::from_slice::<Vec<u16>>(&[0x9f, 1, 0x19, 1, 0, 0xff])?, [1, 256]);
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
