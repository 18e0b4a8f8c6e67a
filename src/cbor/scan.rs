//! Reading CBOR's tokens.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::head::*;
use super::{Cbor, half};
use crate::format::{Expected, Input, Malformed, Scan, Token, Width};

const NO_VALUE: Malformed = Malformed::Invalid("no value starts with this byte");

impl Scan for Cbor {
    const SELF_DELIMITING: bool = true;

    fn token<'de>(input: &mut Input<'de>, expected: Expected) -> Result<Token<'de>, Malformed> {
        let first = input.byte()?;
        let low = first & !MAJOR;
        Ok(match first & MAJOR {
            UNSIGNED => Token::Unsigned(argument(input, low)?.into()),
            NEGATIVE => Token::Signed(!i128::from(argument(input, low)?)),
            BYTES | TEXT if low == INDEFINITE && expected == Expected::Extent => Token::Array(None),
            BYTES => Token::Bytes(string(input, first)?),
            TEXT => Token::Text(string(input, first)?),
            ARRAY => Token::Array(count(input, low)?),
            MAP => Token::Map(count(input, low)?),
            TAG => argument(input, low).and_then(|tag| tagged(input, tag, expected))?,
            _ => simple(input, first, expected)?,
        })
    }

    #[inline]
    fn none(input: &mut Input<'_>) -> Option<bool> {
        match *input.rest().first()? {
            NULL | UNDEFINED => input.byte().ok().map(|_| true),
            TAG..SIMPLE => None,
            _ => Some(false),
        }
    }

    #[inline]
    fn boolean(input: &mut Input<'_>) -> Option<bool> {
        let first = input.byte().ok()?;
        matches!(first, FALSE | TRUE).then_some(first == TRUE)
    }

    #[inline]
    fn unsigned(input: &mut Input<'_>, _: Width) -> Option<u64> {
        head(input, UNSIGNED)
    }

    #[inline]
    fn signed(input: &mut Input<'_>, _: Width) -> Option<i64> {
        let first = input.byte().ok()?;
        let value = i64::try_from(argument(input, first & !NEGATIVE).ok()?).ok()?;
        Some(if first & NEGATIVE == 0 { value } else { !value })
    }

    #[inline]
    fn f32(input: &mut Input<'_>) -> Option<f32> {
        match input.byte().ok()? {
            SINGLE => input.array().ok().map(f32::from_be_bytes),
            HALF => input.array().ok().map(u16::from_be_bytes).map(half::widen),
            _ => None,
        }
    }

    #[inline]
    fn f64(input: &mut Input<'_>) -> Option<f64> {
        if *input.rest().first()? != DOUBLE {
            return <Self as Scan>::f32(input).map(f64::from);
        }
        let [_, bytes @ ..] = input.array::<9>().ok()?;
        Some(f64::from_be_bytes(bytes))
    }

    #[inline]
    fn text<'de>(input: &mut Input<'de>) -> Option<&'de [u8]> {
        let len = head(input, TEXT)?.try_into().ok()?;
        input.take(len).ok()
    }

    #[inline]
    fn array(input: &mut Input<'_>) -> Option<usize> {
        head(input, ARRAY)?.try_into().ok()
    }

    #[inline]
    fn map(input: &mut Input<'_>) -> Option<usize> {
        head(input, MAP)?.try_into().ok()
    }
}

/// Passes a head of the type `major`, and gives its argument.
#[inline]
fn head(input: &mut Input<'_>, major: u8) -> Option<u64> {
    // Another type leaves high bits set, which `argument` refuses.
    let low = input.byte().ok()? ^ major;
    argument(input, low).ok()
}

/// Passes the rest of a head whose first byte has these `low` bits.
#[inline]
fn argument(input: &mut Input<'_>, low: u8) -> Result<u64, Malformed> {
    if low < ONE_BYTE {
        return Ok(low.into());
    }
    Ok(match low {
        ONE_BYTE => input.byte()?.into(),
        TWO_BYTES => u16::from_be_bytes(input.array()?).into(),
        FOUR_BYTES => u32::from_be_bytes(input.array()?).into(),
        EIGHT_BYTES => u64::from_be_bytes(input.array()?),
        _ => return Err(NO_VALUE),
    })
}

fn length(input: &mut Input<'_>, low: u8) -> Result<usize, Malformed> {
    argument(input, low)?.try_into().map_err(|_| Malformed::Truncated)
}

fn count(input: &mut Input<'_>, low: u8) -> Result<Option<usize>, Malformed> {
    (low != INDEFINITE).then(|| length(input, low)).transpose()
}

/// Passes the rest of the bytes or text that start with `first`.
#[inline]
fn string<'de>(input: &mut Input<'de>, first: u8) -> Result<Cow<'de, [u8]>, Malformed> {
    match count(input, first & !MAJOR)? {
        Some(len) => input.take(len).map(Cow::Borrowed),
        None => joined(input, first & MAJOR).map(Cow::Owned),
    }
}

/// Passes the pieces of a string of the type `major`, and the break after them.
#[cold]
fn joined(input: &mut Input<'_>, major: u8) -> Result<Vec<u8>, Malformed> {
    let mut whole = Vec::new();
    loop {
        let low = match input.byte()? {
            BREAK => return Ok(whole),
            first if first ^ major < INDEFINITE => first ^ major,
            _ => return Err(Malformed::Invalid("expected a piece of the string, or its end")),
        };
        let piece = length(input, low).and_then(|len| input.take(len))?;
        if major == TEXT && matches!(piece, [0x80..0xc0, ..]) {
            return Err(Malformed::Invalid("a piece of text starts inside a character"));
        }
        whole.extend_from_slice(piece);
    }
}

/// The token of a `tag` whose content is next. A big integer is one token, where it fits.
fn tagged<'de>(
    input: &mut Input<'de>,
    tag: u64,
    expected: Expected,
) -> Result<Token<'de>, Malformed> {
    let mut content = *input;
    let first = content.byte()?;
    let is_number = matches!(first, UNSIGNED..BYTES | HALF..=DOUBLE);
    let fault = match tag {
        _ if first == BREAK => "expected a value after the tag",
        DATE_TEXT if first & MAJOR != TEXT => "expected text after the tag of a date",
        EPOCH_SECONDS if !is_number => "expected a number after the tag of a time",
        BIG_UNSIGNED | BIG_NEGATIVE if first & MAJOR != BYTES => {
            "expected bytes after the tag of a big integer"
        }
        BIG_UNSIGNED | BIG_NEGATIVE if !matches!(expected, Expected::Bytes | Expected::Extent) => {
            let integer = big_integer(tag, &string(&mut content, first)?);
            return Ok(integer.inspect(|_| *input = content).unwrap_or(Token::Tag(tag)));
        }
        _ => return Ok(Token::Tag(tag)),
    };
    Err(Malformed::Invalid(fault))
}

fn big_integer(tag: u64, bytes: &[u8]) -> Option<Token<'static>> {
    let append = |high: u128, &byte: &u8| Some(high.checked_mul(256)? | u128::from(byte));
    let value = bytes.iter().try_fold(0, append)?;
    Some(match tag {
        BIG_UNSIGNED => Token::Unsigned(value),
        _ => Token::Signed(!i128::try_from(value).ok()?),
    })
}

/// The token of a simple value, a float or a break. A float's width is only its spelling.
fn simple<'de>(
    input: &mut Input<'de>,
    first: u8,
    expected: Expected,
) -> Result<Token<'de>, Malformed> {
    Ok(match first {
        FALSE | TRUE => Token::Bool(first == TRUE),
        NULL => Token::Null,
        UNDEFINED if matches!(expected, Expected::Unit | Expected::Option) => Token::Null,
        ..=UNDEFINED => Token::Simple(first & !MAJOR),
        HALF => Token::F64(half::widen(u16::from_be_bytes(input.array()?)).into()),
        SINGLE => Token::F64(f32::from_be_bytes(input.array()?).into()),
        DOUBLE => Token::F64(f64::from_be_bytes(input.array()?)),
        BREAK => Token::End,
        _ if first == SIMPLE | ONE_BYTE => match input.byte()? {
            value @ 32.. => Token::Simple(value),
            _ => return Err(Malformed::Invalid("a simple value of two bytes must be 32 or more")),
        },
        _ => return Err(NO_VALUE),
    })
}
