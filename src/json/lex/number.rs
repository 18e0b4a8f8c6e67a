//! Numbers, eight digits at a time.

use super::{Reader, float};
use crate::Error;
use crate::codec::dialect::narrow;
use crate::error::error;
use crate::json::block::{block_at, from_eight_digits};

/// The most bytes that one number may have.
const LONGEST: usize = 1 << 16;

/// A `u64` holds any number of this many digits.
const MOST_EXACT_DIGITS: usize = 19;

/// A number that is well formed.
#[derive(Clone, Copy)]
pub(in crate::json) struct Number<'de> {
    pub(in crate::json) text: &'de str,
    /// Whether it has neither a fraction nor an exponent.
    pub(in crate::json) is_integer: bool,
    is_negative: bool,
    /// Its magnitude is `significand × 10^exponent`, unless it has too many digits for that.
    decimal: Option<(u64, i64)>,
}

impl Number<'_> {
    /// The nearest `f64`, which may be infinite.
    #[inline(always)]
    pub(in crate::json) fn to_f64(self) -> f64 {
        self.quick_f64().unwrap_or_else(|| parse_slowly(self.text))
    }

    /// The nearest `f32`, which may be infinite.
    #[inline]
    fn to_f32(self) -> f32 {
        self.quick_f64().and_then(narrow).unwrap_or_else(|| parse_slowly(self.text))
    }

    #[inline(always)]
    fn quick_f64(self) -> Option<f64> {
        let (significand, exponent) = self.decimal?;
        let magnitude = float::nearest(significand, exponent)?;
        Some(f64::from_bits(magnitude.to_bits() | u64::from(self.is_negative) << 63))
    }
}

/// JSON's numbers are among those that `core` reads.
#[inline(never)]
fn parse_slowly<F: core::str::FromStr + From<f32>>(text: &str) -> F {
    text.parse().unwrap_or(f32::NAN.into())
}

/// Appends the digits from `at` on to `value`, which wraps if they are many, and gives their end.
#[inline(always)]
fn digits(bytes: &[u8], mut at: usize, value: &mut u64) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    const POWERS: [u32; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    while let Some(&word) = block_at(bytes, at) {
        let digits = u64::from_le_bytes(word) ^ (ONES * u64::from(b'0'));
        // A carry can only spoil the bytes after the first that is no digit.
        let others = (digits.wrapping_add(ONES * (0x80 - 10)) | digits) & (ONES * 0x80);
        if others != 0 {
            let count = others.trailing_zeros() as usize / 8;
            let last = from_eight_digits(digits << 8 << (56 - 8 * count));
            *value = value.wrapping_mul(POWERS[count].into()).wrapping_add(last);
            return at + count;
        }
        *value = value.wrapping_mul(100_000_000).wrapping_add(from_eight_digits(digits));
        at += 8;
    }
    few_digits(bytes, at, value)
}

/// The same, a byte at a time.
#[inline(always)]
fn few_digits(bytes: &[u8], mut at: usize, value: &mut u64) -> usize {
    while let Some(digit @ 0..10) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        *value = value.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    at
}

impl<'de> Reader<'de> {
    /// Passes the number that starts here, if it is well formed and finite as an `f64`.
    #[inline(never)]
    pub(super) fn quick_f64(&mut self) -> Option<f64> {
        self.float(|number| Some(number.to_f64()).filter(|value| value.is_finite()))
    }

    /// The same for an `f32`.
    #[inline(never)]
    pub(super) fn quick_f32(&mut self) -> Option<f32> {
        self.float(|number| Some(number.to_f32()).filter(|value| value.is_finite()))
    }

    #[inline(always)]
    fn float<F>(&mut self, convert: impl FnOnce(Number<'de>) -> Option<F>) -> Option<F> {
        let mut ahead = *self;
        convert(ahead.scan_number().ok()?).inspect(|_| self.at = ahead.at)
    }

    #[inline]
    pub(super) fn skip_number(&mut self) -> Result<(), Error> {
        self.scan_number().map(drop).map_err(|flaw| self.broken_number(flaw))
    }

    /// Passes the number that starts here.
    pub(in crate::json) fn number(&mut self) -> Result<Number<'de>, Error> {
        self.scan_number().map_err(|flaw| self.broken_number(flaw))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scan_number(&mut self) -> Result<Number<'de>, Flaw> {
        let (bytes, start) = (self.bytes(), self.at);
        let is_negative = self.byte() == b'-';
        let first = start + usize::from(is_negative);
        let mut significand = 0;
        let whole_end = few_digits(bytes, first, &mut significand);
        let mut count = whole_end - first;
        if count == 0 || count > 1 && bytes[first] == b'0' {
            return Err(Flaw::At(first));
        }
        let (mut end, mut exponent) = (whole_end, 0);
        if bytes.get(end) == Some(&b'.') {
            // A lone zero before the point is not significant.
            count -= usize::from(significand == 0 && count == 1);
            end = digits(bytes, whole_end + 1, &mut significand);
            let places = end - whole_end - 1;
            if places == 0 {
                return Err(Flaw::At(end));
            }
            (count, exponent) = (count + places, -(places as i64));
        }
        if matches!(bytes.get(end), Some(b'e' | b'E')) {
            let written;
            (end, written) = self.exponent(end + 1)?;
            exponent += written;
        }
        let text = self.text.get(start..end).filter(|text| text.len() <= LONGEST);
        let text = text.ok_or(Flaw::TooLong)?;
        self.at = end;
        let decimal = (count <= MOST_EXACT_DIGITS).then_some((significand, exponent));
        Ok(Number { text, is_integer: end == whole_end, is_negative, decimal })
    }

    /// The end and value of the exponent at `at`. A huge one is cut to one that is as useless.
    fn exponent(&self, at: usize) -> Result<(usize, i64), Flaw> {
        let sign = self.bytes().get(at).filter(|byte| matches!(byte, b'+' | b'-'));
        let (first, mut value) = (at + usize::from(sign.is_some()), 0);
        let end = few_digits(self.bytes(), first, &mut value);
        let value = match end - first {
            0 => return Err(Flaw::At(end)),
            1..10 => value as i64,
            _ => i64::from(i32::MAX),
        };
        Ok((end, if sign == Some(&b'-') { -value } else { value }))
    }

    #[cold]
    fn broken_number(&self, flaw: Flaw) -> Error {
        match flaw {
            Flaw::TooLong => {
                error!(TooLarge, "a number has at most {LONGEST} characters").located(self.at)
            }
            Flaw::At(at) if self.from(at).byte() == b'0' => self
                .malformed(at, "a number cannot have a leading zero; remove it, or use a string"),
            Flaw::At(at) => self.from(at).unexpected("a digit"),
        }
    }
}

/// What is wrong with a number.
#[derive(Clone, Copy)]
enum Flaw {
    At(usize),
    TooLong,
}
