//! Reading MessagePack's tokens.

use super::MessagePack;
use super::marker::*;
use crate::format::{Expected, Input, Malformed, Scan, Token, Width};

impl Scan for MessagePack {
    const SELF_DELIMITING: bool = true;

    fn token<'de>(input: &mut Input<'de>, expected: Expected) -> Result<Token<'de>, Malformed> {
        let marker = input.byte()?;
        Ok(match marker {
            0..=FIXINT_LAST => Token::Unsigned(marker.into()),
            UINT8..=UINT64 => Token::Unsigned(number(input, marker - UINT8)?.into()),
            NEGATIVE_FIXINT.. => Token::Signed(marker.cast_signed().into()),
            INT8..=INT64 => {
                // Some writers give these markers to numbers that are not negative.
                let value = i128::from(signed_number(input, marker - INT8)?);
                value.try_into().map_or(Token::Signed(value), Token::Unsigned)
            }
            NIL => Token::Null,
            FALSE | TRUE => Token::Bool(marker == TRUE),
            FLOAT32 => Token::F32(f32::from_be_bytes(input.array()?)),
            FLOAT64 => Token::F64(f64::from_be_bytes(input.array()?)),
            FIXSTR..=FIXSTR_LAST => Token::Text(input.take((marker - FIXSTR).into())?.into()),
            STR8..=STR32 => Token::Text(counted(input, marker - STR8)?.into()),
            BIN8..=BIN32 => binary(counted(input, marker - BIN8)?, expected),
            FIXARRAY..=FIXARRAY_LAST => Token::Array(Some((marker - FIXARRAY).into())),
            ARRAY16 | ARRAY32 => Token::Array(Some(length(input, marker - ARRAY16 + 1)?)),
            FIXMAP..=FIXMAP_LAST => Token::Map(Some((marker - FIXMAP).into())),
            MAP16 | MAP32 => Token::Map(Some(length(input, marker - MAP16 + 1)?)),
            FIXEXT1..=FIXEXT16 => extension(input, 1 << (marker - FIXEXT1))?,
            EXT8..=EXT32 => length(input, marker - EXT8).and_then(|len| extension(input, len))?,
            NEVER_USED => return Err(Malformed::Invalid("no value starts with this byte")),
        })
    }

    #[inline]
    fn none(input: &mut Input<'_>) -> Option<bool> {
        let is_none = *input.rest().first()? == NIL;
        if is_none {
            input.byte().ok()?;
        }
        Some(is_none)
    }

    #[inline]
    fn boolean(input: &mut Input<'_>) -> Option<bool> {
        let marker = input.byte().ok()?;
        matches!(marker, FALSE | TRUE).then_some(marker == TRUE)
    }

    #[inline]
    fn unsigned(input: &mut Input<'_>, _: Width) -> Option<u64> {
        match input.byte().ok()? {
            marker @ 0..=FIXINT_LAST => Some(marker.into()),
            marker @ UINT8..=UINT64 => number(input, marker - UINT8).ok(),
            _ => None,
        }
    }

    #[inline]
    fn signed(input: &mut Input<'_>, _: Width) -> Option<i64> {
        match input.byte().ok()? {
            marker @ (0..=FIXINT_LAST | NEGATIVE_FIXINT..) => Some(marker.cast_signed().into()),
            marker @ UINT8..=UINT64 => number(input, marker - UINT8).ok()?.try_into().ok(),
            marker @ INT8..=INT64 => signed_number(input, marker - INT8).ok(),
            _ => None,
        }
    }

    #[inline]
    fn f32(input: &mut Input<'_>) -> Option<f32> {
        let [FLOAT32, bytes @ ..] = input.array::<5>().ok()? else { return None };
        Some(f32::from_be_bytes(bytes))
    }

    #[inline]
    fn f64(input: &mut Input<'_>) -> Option<f64> {
        let [FLOAT64, bytes @ ..] = input.array::<9>().ok()? else { return None };
        Some(f64::from_be_bytes(bytes))
    }

    #[inline]
    fn text<'de>(input: &mut Input<'de>) -> Option<&'de [u8]> {
        let len = match input.byte().ok()? {
            marker @ FIXSTR..=FIXSTR_LAST => (marker - FIXSTR).into(),
            marker @ STR8..=STR32 => length(input, marker - STR8).ok()?,
            _ => return None,
        };
        input.take(len).ok()
    }

    #[inline]
    fn array(input: &mut Input<'_>) -> Option<usize> {
        match input.byte().ok()? {
            marker @ FIXARRAY..=FIXARRAY_LAST => Some((marker - FIXARRAY).into()),
            marker @ (ARRAY16 | ARRAY32) => length(input, marker - ARRAY16 + 1).ok(),
            _ => None,
        }
    }

    #[inline]
    fn map(input: &mut Input<'_>) -> Option<usize> {
        match input.byte().ok()? {
            marker @ FIXMAP..=FIXMAP_LAST => Some((marker - FIXMAP).into()),
            marker @ (MAP16 | MAP32) => length(input, marker - MAP16 + 1).ok(),
            _ => None,
        }
    }
}

/// Passes a number of `1 << size` bytes.
#[inline]
fn number(input: &mut Input<'_>, size: u8) -> Result<u64, Malformed> {
    Ok(match size {
        0 => input.byte()?.into(),
        1 => u16::from_be_bytes(input.array()?).into(),
        2 => u32::from_be_bytes(input.array()?).into(),
        _ => u64::from_be_bytes(input.array()?),
    })
}

#[inline]
fn signed_number(input: &mut Input<'_>, size: u8) -> Result<i64, Malformed> {
    let spare_bits = 64 - (8 << size);
    Ok((number(input, size)? << spare_bits).cast_signed() >> spare_bits)
}

#[inline]
fn length(input: &mut Input<'_>, size: u8) -> Result<usize, Malformed> {
    number(input, size)?.try_into().map_err(|_| Malformed::Truncated)
}

/// Passes a length, and then that many bytes.
fn counted<'de>(input: &mut Input<'de>, size: u8) -> Result<&'de [u8], Malformed> {
    length(input, size).and_then(|len| input.take(len))
}

/// An integer of 128 bits is written as its 16 bytes, so only the type tells it from other bytes.
fn binary(bytes: &[u8], expected: Expected) -> Token<'_> {
    match (expected, bytes.try_into()) {
        (Expected::Unsigned(Width::Bits128), Ok(all)) => Token::Unsigned(u128::from_be_bytes(all)),
        (Expected::Signed(Width::Bits128), Ok(all)) => Token::Signed(i128::from_be_bytes(all)),
        _ => Token::Bytes(bytes.into()),
    }
}

fn extension<'de>(input: &mut Input<'de>, len: usize) -> Result<Token<'de>, Malformed> {
    Ok(Token::Extension(input.byte()?.cast_signed(), input.take(len)?.into()))
}
