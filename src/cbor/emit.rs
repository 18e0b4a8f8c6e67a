//! Writing CBOR's tokens, each in its shortest form.

use alloc::vec::Vec;

use super::head::*;
use super::{Cbor, half};
use crate::format::{Bracket, Emit, Width, push_bytes, push_prefix};
use crate::{Error, ErrorKind};

impl Emit for Cbor {
    const CONTEXT_FREE: bool = true;

    #[inline(always)]
    fn null(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        out.push(NULL);
        Ok(())
    }

    #[inline(always)]
    fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error> {
        out.push(FALSE + (TRUE - FALSE) * u8::from(value));
        Ok(())
    }

    #[inline(always)]
    fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, _: Width) -> Result<(), Error> {
        head(out, UNSIGNED, value);
        Ok(())
    }

    #[inline(always)]
    fn signed(&mut self, out: &mut Vec<u8>, value: i64, _: Width) -> Result<(), Error> {
        let (major, argument) = if value < 0 { (NEGATIVE, !value) } else { (UNSIGNED, value) };
        head(out, major, argument.cast_unsigned());
        Ok(())
    }

    fn u128(&mut self, out: &mut Vec<u8>, value: u128) -> Result<(), Error> {
        wide_integer(out, UNSIGNED, BIG_UNSIGNED, value);
        Ok(())
    }

    fn i128(&mut self, out: &mut Vec<u8>, value: i128) -> Result<(), Error> {
        match u128::try_from(value) {
            Ok(value) => wide_integer(out, UNSIGNED, BIG_UNSIGNED, value),
            Err(_) => wide_integer(out, NEGATIVE, BIG_NEGATIVE, !value.cast_unsigned()),
        }
        Ok(())
    }

    #[inline(always)]
    fn f64(&mut self, out: &mut Vec<u8>, value: f64) -> Result<(), Error> {
        let single = value as f32;
        // An `f32` has 29 bits fewer, and most floats use those.
        if value.to_bits().trailing_zeros() >= 29 && f64::from(single).to_bits() == value.to_bits()
        {
            short_float(out, single);
        } else {
            long_head::<8>(out, SIMPLE, value.to_bits());
        }
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        string(out, TEXT, text.as_bytes());
        Ok(())
    }

    #[inline(always)]
    fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
        string(out, BYTES, bytes);
        Ok(())
    }

    #[inline(always)]
    fn open(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        len: Option<usize>,
    ) -> Result<(), Error> {
        let major = match bracket {
            Bracket::Array => ARRAY,
            Bracket::Object => MAP,
        };
        match len {
            Some(len) => head(out, major, len as u64),
            None => out.push(major | INDEFINITE),
        }
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, out: &mut Vec<u8>, _: Bracket, len: Option<usize>) -> Result<(), Error> {
        if len.is_none() {
            out.push(BREAK);
        }
        Ok(())
    }

    fn tag(&mut self, out: &mut Vec<u8>, tag: u64) -> Result<(), Error> {
        head(out, TAG, tag);
        Ok(())
    }

    fn simple(&mut self, out: &mut Vec<u8>, value: u8) -> Result<(), Error> {
        // These would read as a boolean or a null, or not at all.
        if matches!(value, 20..=22 | 24..=31) {
            let message = "a simple value must be in 0..=19, 23, or in 32..=255";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        head(out, SIMPLE, value.into());
        Ok(())
    }
}

/// Writes the shortest head that holds `argument`.
#[inline(always)]
fn head(out: &mut Vec<u8>, major: u8, argument: u64) {
    match argument {
        _ if argument < ONE_BYTE.into() => out.push(major | argument as u8),
        ..=0xff => long_head::<1>(out, major, argument),
        0x100..=0xffff => long_head::<2>(out, major, argument),
        0x1_0000..=0xffff_ffff => long_head::<4>(out, major, argument),
        _ => long_head::<8>(out, major, argument),
    }
}

/// Writes a head whose argument follows in `LEN` bytes.
#[inline(always)]
fn long_head<const LEN: usize>(out: &mut Vec<u8>, major: u8, argument: u64) {
    let mut token = [major | (ONE_BYTE + LEN.ilog2() as u8); 9];
    token[1..].copy_from_slice(&(argument << (64 - 8 * LEN)).to_be_bytes());
    push_prefix(out, &token, 1 + LEN);
}

#[inline(always)]
fn string(out: &mut Vec<u8>, major: u8, bytes: &[u8]) {
    match bytes.len() {
        len if len < ONE_BYTE.into() => push_bytes(out, [major | len as u8], bytes),
        len @ ..256 => push_bytes(out, [major | ONE_BYTE, len as u8], bytes),
        _ => long_string(out, major, bytes),
    }
}

#[inline(never)]
fn long_string(out: &mut Vec<u8>, major: u8, bytes: &[u8]) {
    head(out, major, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

#[inline(never)]
fn short_float(out: &mut Vec<u8>, value: f32) {
    match half::narrow(value) {
        Some(half) => long_head::<2>(out, SIMPLE, half.into()),
        None => long_head::<4>(out, SIMPLE, value.to_bits().into()),
    }
}

/// Writes `argument` in a head of the type `major` if it fits, and else as bytes under `tag`.
fn wide_integer(out: &mut Vec<u8>, major: u8, tag: u64, argument: u128) {
    if let Ok(argument) = argument.try_into() {
        return head(out, major, argument);
    }
    head(out, TAG, tag);
    string(out, BYTES, &argument.to_be_bytes()[argument.leading_zeros() as usize / 8..]);
}
