//! From tokens to bytes.

use rtype::format::{Bracket, Emit, Width, push_bytes};
use rtype::{Error, ErrorKind};

use crate::{Postcard, varint};

impl Emit for Postcard {
    const CONTEXT_FREE: bool = true;
    const NEEDS_LENGTHS: bool = true;

    #[inline]
    fn null(&mut self, _: &mut Vec<u8>) -> Result<(), Error> {
        Ok(())
    }

    #[inline]
    fn none(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.boolean(out, false)
    }

    #[inline]
    fn some(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.boolean(out, true)
    }

    #[inline]
    fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error> {
        out.push(value.into());
        Ok(())
    }

    #[inline(always)]
    fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, width: Width) -> Result<(), Error> {
        match width {
            Width::Bits8 => out.push(value as u8),
            _ => varint::write(out, value),
        }
        Ok(())
    }

    #[inline(always)]
    fn signed(&mut self, out: &mut Vec<u8>, value: i64, width: Width) -> Result<(), Error> {
        match width {
            Width::Bits8 => out.push(value as u8),
            _ => varint::write(out, varint::zigzag(value.into()) as u64),
        }
        Ok(())
    }

    fn u128(&mut self, out: &mut Vec<u8>, value: u128) -> Result<(), Error> {
        varint::write_wide(out, value);
        Ok(())
    }

    fn i128(&mut self, out: &mut Vec<u8>, value: i128) -> Result<(), Error> {
        self.u128(out, varint::zigzag(value))
    }

    #[inline(always)]
    fn f32(&mut self, out: &mut Vec<u8>, value: f32) -> Result<(), Error> {
        push_bytes(out, value.to_le_bytes(), &[]);
        Ok(())
    }

    #[inline(always)]
    fn f64(&mut self, out: &mut Vec<u8>, value: f64) -> Result<(), Error> {
        push_bytes(out, value.to_le_bytes(), &[]);
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        self.bytes(out, text.as_bytes())
    }

    #[inline(always)]
    fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() < 0x80 {
            push_bytes(out, [bytes.len() as u8], bytes);
        } else {
            varint::write_wide(out, bytes.len() as u128);
            out.extend_from_slice(bytes);
        }
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, out: &mut Vec<u8>, _: Bracket, len: Option<usize>) -> Result<(), Error> {
        varint::write(out, len.ok_or_else(no_length)? as u64);
        Ok(())
    }
}

#[cold]
fn no_length() -> Error {
    Error::new(ErrorKind::Unsupported, "postcard needs the length of each list and map")
}
