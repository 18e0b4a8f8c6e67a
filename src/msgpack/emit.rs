//! Writing MessagePack's tokens, each in its shortest form.

use alloc::vec::Vec;

use super::MessagePack;
use super::marker::*;
use crate::format::{Bracket, Emit, Width, push_bytes, push_prefix};
use crate::{Error, ErrorKind};

impl Emit for MessagePack {
    const CONTEXT_FREE: bool = true;
    const NEEDS_LENGTHS: bool = true;

    #[inline(always)]
    fn null(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.push(NIL);
        Ok(())
    }

    /// rmp-serde writes it as a struct without fields, by position.
    #[inline(always)]
    fn unit_struct(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.push(FIXARRAY);
        Ok(())
    }

    #[inline(always)]
    fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error> {
        out.push(FALSE + (TRUE - FALSE) * u8::from(value));
        Ok(())
    }

    #[inline(always)]
    fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, _: Width) -> Result<(), Error> {
        if value <= FIXINT_LAST.into() {
            out.push(value as u8);
        } else {
            number(out, UINT8, value, value);
        }
        Ok(())
    }

    #[inline(always)]
    fn signed(&mut self, out: &mut Vec<u8>, value: i64, _: Width) -> Result<(), Error> {
        let bits = value.cast_unsigned();
        match value {
            -32..=127 => out.push(bits as u8),
            128.. => number(out, UINT8, bits, bits),
            // A negative number takes one bit more than its complement, for the sign.
            ..-32 => number(out, INT8, !bits << 1, bits),
        }
        Ok(())
    }

    fn u128(&mut self, out: &mut Vec<u8>, value: u128) -> Result<(), Error> {
        self.bytes(out, &value.to_be_bytes())
    }

    fn i128(&mut self, out: &mut Vec<u8>, value: i128) -> Result<(), Error> {
        self.bytes(out, &value.to_be_bytes())
    }

    #[inline(always)]
    fn f32(&mut self, out: &mut Vec<u8>, value: f32) -> Result<(), Error> {
        let mut token = [FLOAT32; 5];
        token[1..].copy_from_slice(&value.to_be_bytes());
        push_prefix(out, &token, 5);
        Ok(())
    }

    #[inline(always)]
    fn f64(&mut self, out: &mut Vec<u8>, value: f64) -> Result<(), Error> {
        let mut token = [FLOAT64; 9];
        token[1..].copy_from_slice(&value.to_be_bytes());
        push_prefix(out, &token, 9);
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        match text.len() {
            len @ ..32 => push_bytes(out, [FIXSTR + len as u8], text.as_bytes()),
            len @ ..256 => push_bytes(out, [STR8, len as u8], text.as_bytes()),
            len => {
                length(out, STR8, 0, len)?;
                out.extend_from_slice(text.as_bytes());
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
        length(out, BIN8, 0, bytes.len())?;
        out.extend_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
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

/// Writes the low bytes of `value`, as many as `used` needs, after the marker for that size.
#[inline(always)]
fn number(out: &mut Vec<u8>, first: u8, used: u64, value: u64) {
    match used {
        ..=0xff => sized::<1>(out, first, value),
        0x100..=0xffff => sized::<2>(out, first + 1, value),
        0x1_0000..=0xffff_ffff => sized::<4>(out, first + 2, value),
        _ => sized::<8>(out, first + 3, value),
    }
}

#[inline(always)]
fn sized<const LEN: usize>(out: &mut Vec<u8>, marker: u8, value: u64) {
    let mut token = [marker; 9];
    token[1..].copy_from_slice(&(value << (64 - 8 * LEN)).to_be_bytes());
    push_prefix(out, &token, 1 + LEN);
}

/// Writes a length whose shortest form has the marker `first` and `1 << least` bytes.
#[inline(never)]
fn length(out: &mut Vec<u8>, first: u8, least: u8, len: usize) -> Result<(), Error> {
    let len = u32::try_from(len).map_err(|_| too_long())?.into();
    number(out, first - least, len | u64::from(least) << 8, len);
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
