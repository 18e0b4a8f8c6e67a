//! From bytes to tokens.

use rtype::format::{Expected, Input, Malformed, Scan, Token, Width};

use crate::{Postcard, varint};

impl Scan for Postcard {
    fn token<'de>(input: &mut Input<'de>, expected: Expected) -> Result<Token<'de>, Malformed> {
        Ok(match expected {
            Expected::Option if flag(input)? => Token::Some,
            Expected::Option => Token::Null,
            Expected::Bool => Token::Bool(flag(input)?),
            Expected::Unsigned(Width::Bits8) => Token::Unsigned(input.byte()?.into()),
            Expected::Signed(Width::Bits8) => Token::Signed((input.byte()? as i8).into()),
            Expected::Unsigned(width) => Token::Unsigned(varint::read_wide(input, width)?),
            Expected::Signed(width) => {
                Token::Signed(varint::unzigzag(varint::read_wide(input, width)?))
            }
            Expected::F32 => Token::F32(f32::from_le_bytes(input.array()?)),
            Expected::F64 => Token::F64(f64::from_le_bytes(input.array()?)),
            Expected::Text => Token::Text(string(input)?.into()),
            Expected::Bytes => Token::Bytes(string(input)?.into()),
            Expected::Array => Token::Array(Some(length(input)?)),
            Expected::Map => Token::Map(Some(length(input)?)),
            _ => return Err(Malformed::Invalid("postcard does not tell what a value is")),
        })
    }

    // The rest is only for speed.

    #[inline]
    fn none(input: &mut Input<'_>) -> Option<bool> {
        flag(input).ok().map(|is_some| !is_some)
    }

    #[inline]
    fn boolean(input: &mut Input<'_>) -> Option<bool> {
        flag(input).ok()
    }

    #[inline]
    fn unsigned(input: &mut Input<'_>, width: Width) -> Option<u64> {
        match width {
            Width::Bits8 => input.byte().ok().map(u64::from),
            _ => varint::read(input, width),
        }
    }

    #[inline]
    fn signed(input: &mut Input<'_>, width: Width) -> Option<i64> {
        match width {
            Width::Bits8 => input.byte().ok().map(|byte| (byte as i8).into()),
            _ => varint::read(input, width).map(|value| varint::unzigzag(value.into()) as i64),
        }
    }

    #[inline]
    fn f32(input: &mut Input<'_>) -> Option<f32> {
        input.array().ok().map(f32::from_le_bytes)
    }

    #[inline]
    fn f64(input: &mut Input<'_>) -> Option<f64> {
        input.array().ok().map(f64::from_le_bytes)
    }

    #[inline]
    fn text<'de>(input: &mut Input<'de>) -> Option<&'de [u8]> {
        let len = Self::array(input)?;
        input.take(len).ok()
    }

    #[inline]
    fn array(input: &mut Input<'_>) -> Option<usize> {
        varint::read(input, Width::Bits64)?.try_into().ok()
    }

    #[inline]
    fn map(input: &mut Input<'_>) -> Option<usize> {
        Self::array(input)
    }
}

#[inline]
fn flag(input: &mut Input<'_>) -> Result<bool, Malformed> {
    match input.byte()? {
        byte @ (0 | 1) => Ok(byte == 1),
        _ => Err(Malformed::Invalid("expected the byte 0 or 1")),
    }
}

fn length(input: &mut Input<'_>) -> Result<usize, Malformed> {
    let len = varint::read_wide(input, Width::Bits64)?;
    len.try_into().map_err(|_| Malformed::Invalid("a length is too large for this machine"))
}

fn string<'de>(input: &mut Input<'de>) -> Result<&'de [u8], Malformed> {
    let len = length(input)?;
    input.take(len)
}
