//! What a format supplies to be written.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::{Bracket, Format, Width, push_prefix};
use crate::Error;
use crate::descriptor::hint::out_of_line;
use crate::error::error;

/// Spells the tokens of a format. The engine decides which to write.
///
/// Each method adds to `out`, which keeps the whole document, and may rewrite what the format has
/// put there. A value of the type is the format's state, and may be nothing. A struct is a map from its keys, and a variant has the forms that it has in JSON. So
/// `Point { x: 1 }` is the calls `open`, `field`, `unsigned` and `close`.
///
/// In a format that does not describe itself, a unit is nothing, a struct, tuple or array is its
/// parts alone, and a variant is its index, as an integer of 32 bits, and then its content.
///
/// `formats.md` in the manual has an example.
///
/// # Errors
///
/// Any method may refuse its token. The engine adds the path.
#[allow(unused_variables, clippy::ptr_arg, reason = "some defaults write nothing")]
pub trait Emit: Format + Default {
    /// Whether each call writes the same bytes, whatever came before it, and changes no state.
    ///
    /// The engine then has each key spelled only once. It also tells [`open`](Self::open) the
    /// lengths, since it can have an opening written again once it knows the count.
    const CONTEXT_FREE: bool = false;

    /// Whether [`open`](Self::open) must always get a length. The format must then be
    /// [`CONTEXT_FREE`](Self::CONTEXT_FREE).
    const NEEDS_LENGTHS: bool = false;

    /// Writes a unit.
    fn null(&mut self, out: &mut Vec<u8>) -> Result<(), Error>;

    /// Writes `true` or `false`.
    fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error>;

    /// Writes an unsigned integer whose type has at most 64 bits.
    fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, width: Width) -> Result<(), Error>;

    /// Writes a signed integer whose type has at most 64 bits.
    fn signed(&mut self, out: &mut Vec<u8>, value: i64, width: Width) -> Result<(), Error>;

    /// Writes a float, which may be infinite or NaN.
    fn f64(&mut self, out: &mut Vec<u8>, value: f64) -> Result<(), Error>;

    /// Writes a string, a `char`, or the name of a variant.
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error>;

    /// Writes a string of bytes, such as a `bytes::Bytes`. As in serde, a `Vec<u8>` is an array.
    fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error>;

    /// Starts an array or map of `len` elements or entries.
    ///
    /// The length is `None` where a part is flattened or serde code does not tell it, and always
    /// in a format that is not [`CONTEXT_FREE`](Self::CONTEXT_FREE).
    fn open(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        len: Option<usize>,
    ) -> Result<(), Error>;

    /// Ends what was opened with this `len`. By default it writes nothing.
    #[inline]
    fn close(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        len: Option<usize>,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Comes before each element of an array. By default it writes nothing.
    #[inline]
    fn element(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    /// Comes before each key of a map, which can be any value. By default it writes nothing.
    #[inline]
    fn key(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    /// Comes between a key and its value. By default it writes nothing.
    #[inline]
    fn value(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    /// Writes a key that is text, up to its value: `key`, `text` and `value` in one.
    #[inline]
    fn field(&mut self, out: &mut Vec<u8>, key: &str) -> Result<(), Error> {
        self.key(out)?;
        self.text(out, key)?;
        self.value(out)
    }

    /// Prepares the key of a struct's field, once for each plan. By default that is what `field`
    /// writes in a [`CONTEXT_FREE`](Self::CONTEXT_FREE) format, and nothing in another.
    fn spell(key: &str) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        Self::CONTEXT_FREE.then(|| Self::default().field(&mut out, key))?.ok().map(|()| out)
    }

    /// Does what [`field`](Self::field) does, for a key that [`spell`](Self::spell) has prepared.
    /// The engine may call either. By default it copies the bytes.
    #[inline(always)]
    fn spelled_field(&mut self, out: &mut Vec<u8>, key: &Spelled) -> Result<(), Error> {
        key.append_to(out);
        Ok(())
    }

    /// Writes `None`, by default as a unit.
    #[inline]
    fn none(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.null(out)
    }

    /// Comes before the payload of an option. By default it writes nothing.
    #[inline]
    fn some(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    /// Writes a struct such as `struct Marker;`, by default as a unit.
    #[inline]
    fn unit_struct(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.null(out)
    }

    /// Writes an `f32`, by default as the `f64` of the same value. A reader still expects an `f32`.
    #[inline]
    fn f32(&mut self, out: &mut Vec<u8>, value: f32) -> Result<(), Error> {
        self.f64(out, value.into())
    }

    /// Writes a `u128`. By default it must fit a `u64`, and is written as one. A reader still
    /// expects 128 bits.
    fn u128(&mut self, out: &mut Vec<u8>, value: u128) -> Result<(), Error> {
        self.unsigned(out, value.try_into().map_err(|_| too_wide())?, Width::Bits64)
    }

    /// Writes an `i128`. By default it must fit an `i64`, and is written as one.
    fn i128(&mut self, out: &mut Vec<u8>, value: i128) -> Result<(), Error> {
        self.signed(out, value.try_into().map_err(|_| too_wide())?, Width::Bits64)
    }

    /// Writes a value that is shown as text, such as an address. By default it makes a `String`.
    fn display(&mut self, out: &mut Vec<u8>, value: &dyn fmt::Display) -> Result<(), Error> {
        let mut text = String::new();
        write!(text, "{value}").map_err(|_| crate::tokens::display_failed())?;
        self.text(out, &text)
    }

    /// Comes before the value of a [`Tagged`](super::Tagged). By default it is refused.
    fn tag(&mut self, out: &mut Vec<u8>, tag: u64) -> Result<(), Error> {
        Err(has_no("tags"))
    }

    /// Writes an [`Extension`](super::Extension). By default it is refused.
    fn extension(&mut self, out: &mut Vec<u8>, kind: i8, data: &[u8]) -> Result<(), Error> {
        Err(has_no("extension types"))
    }

    /// Writes a [`Simple`](super::Simple). By default it is refused.
    fn simple(&mut self, out: &mut Vec<u8>, value: u8) -> Result<(), Error> {
        Err(has_no("simple values"))
    }
}

/// What [`Emit::spell`] has made of a key.
///
/// ```
/// use rtype::format::Spelled;
///
/// fn write_key(out: &mut Vec<u8>, key: &Spelled) {
///     out.push(b' ');
///     key.append_to(out);
/// }
///
/// let mut out = Vec::new();
/// write_key(&mut out, &Spelled::new(b"port="));
/// assert_eq!(out, b" port=");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Spelled {
    /// The first of the bytes, padded so that they are copied at once.
    start: [u8; 32],
    bytes: Box<[u8]>,
}

impl Spelled {
    /// A key that has these bytes.
    pub fn new(bytes: &[u8]) -> Self {
        Self {
            start: core::array::from_fn(|at| bytes.get(at).map_or(0, |&it| it)),
            bytes: bytes.into(),
        }
    }

    /// The bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Adds the bytes to `out`, in a few instructions.
    #[inline(always)]
    pub fn append_to(&self, out: &mut Vec<u8>) {
        match self.bytes.len() {
            len @ ..=32 => push_prefix(out, &self.start, len),
            _ => out_of_line(|| out.extend_from_slice(&self.bytes)),
        }
    }
}

#[cold]
fn too_wide() -> Error {
    error!(Overflow, "the format has no integers of more than 64 bits")
}

#[cold]
fn has_no(feature: &str) -> Error {
    error!(Unsupported, "the format has no {feature}")
}
