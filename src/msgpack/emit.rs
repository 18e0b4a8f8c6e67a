//! Writing MessagePack's tokens, each in its shortest form.

use alloc::vec::Vec;

use super::MessagePack;
use super::marker::*;
use crate::format::{Bracket, Emit, Width};
use crate::{Error, ErrorKind};

impl Emit for MessagePack {
    const CONTEXT_FREE: bool = true;
    const NEEDS_LENGTHS: bool = true;

    #[inline]
    fn null(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.push(NIL);
        Ok(())
    }

    /// rmp-serde writes it as a struct without fields, by position.
    #[inline]
    fn unit_struct(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.push(FIXARRAY);
        Ok(())
    }

    #[inline]
    fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error> {
        out.push(if value { TRUE } else { FALSE });
        Ok(())
    }

    #[inline]
    fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, _: Width) -> Result<(), Error> {
        if value <= FIXINT_LAST.into() {
            out.push(value as u8);
        } else {
            number(out, UINT8, size_of_number(value), value);
        }
        Ok(())
    }

    #[inline]
    fn signed(&mut self, out: &mut Vec<u8>, value: i64, _: Width) -> Result<(), Error> {
        let bits = value.cast_unsigned();
        if (-32..=FIXINT_LAST.into()).contains(&value) {
            out.push(bits as u8);
        } else {
            // A negative number takes one bit more than its complement, for the sign.
            let (first, used) = if value < 0 { (INT8, !bits << 1) } else { (UINT8, bits) };
            number(out, first, size_of_number(used), bits);
        }
        Ok(())
    }

    fn u128(&mut self, out: &mut Vec<u8>, value: u128) -> Result<(), Error> {
        self.bytes(out, &value.to_be_bytes())
    }

    fn i128(&mut self, out: &mut Vec<u8>, value: i128) -> Result<(), Error> {
        self.bytes(out, &value.to_be_bytes())
    }

    #[inline]
    fn f32(&mut self, out: &mut Vec<u8>, value: f32) -> Result<(), Error> {
        let mut token = [FLOAT32; 5];
        token[1..].copy_from_slice(&value.to_be_bytes());
        out.extend_from_slice(&token);
        Ok(())
    }

    #[inline]
    fn f64(&mut self, out: &mut Vec<u8>, value: f64) -> Result<(), Error> {
        let mut token = [FLOAT64; 9];
        token[1..].copy_from_slice(&value.to_be_bytes());
        out.extend_from_slice(&token);
        Ok(())
    }

    #[inline]
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        match text.len() {
            len @ ..32 => out.push(FIXSTR + len as u8),
            len => length(out, STR8, 0, len)?,
        }
        out.extend_from_slice(text.as_bytes());
        Ok(())
    }

    #[inline]
    fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
        length(out, BIN8, 0, bytes.len())?;
        out.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn open(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        len: Option<usize>,
    ) -> Result<(), Error> {
        let (fixed, first) = match bracket {
            Bracket::Array => (FIXARRAY, ARRAY16),
            Bracket::Object => (FIXMAP, MAP16),
        };
        match len.ok_or_else(no_length)? {
            len @ ..16 => out.push(fixed + len as u8),
            len => length(out, first, 1, len)?,
        }
        Ok(())
    }

    fn extension(&mut self, out: &mut Vec<u8>, kind: i8, data: &[u8]) -> Result<(), Error> {
        match data.len() {
            len @ (1 | 2 | 4 | 8 | 16) => out.push(FIXEXT1 + len.ilog2() as u8),
            len => length(out, EXT8, 0, len)?,
        }
        out.push(kind.cast_unsigned());
        out.extend_from_slice(data);
        Ok(())
    }
}

/// The least `size` for which `value` fits in `1 << size` bytes.
#[inline]
fn size_of_number(value: u64) -> u8 {
    u8::from(value > 0xff) + u8::from(value > 0xffff) + u8::from(value > 0xffff_ffff)
}

/// Writes the marker `first + size`, and the low `1 << size` bytes of `value`.
#[inline]
fn number(out: &mut Vec<u8>, first: u8, size: u8, value: u64) {
    // One copy of a fixed length is quicker than a branch for each size.
    let (mut token, len) = ([first + size; 9], 1 << size);
    token[1..].copy_from_slice(&(value << (64 - 8 * len)).to_be_bytes());
    let end = out.len() + 1 + len;
    out.extend_from_slice(&token);
    out.truncate(end);
}

/// Writes a length whose shortest form has the marker `first` and `1 << least` bytes.
#[inline(never)]
fn length(out: &mut Vec<u8>, first: u8, least: u8, len: usize) -> Result<(), Error> {
    let len = u32::try_from(len).map_err(|_| too_long())?.into();
    number(out, first - least, size_of_number(len).max(least), len);
    Ok(())
}

#[cold]
fn too_long() -> Error {
    Error::new(ErrorKind::TooLarge, "a length in MessagePack must fit in 32 bits")
}

#[cold]
fn no_length() -> Error {
    Error::new(ErrorKind::Unsupported, "an array or map in MessagePack must tell its length")
}
