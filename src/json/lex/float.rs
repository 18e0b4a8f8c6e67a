//! The nearest float to a decimal, by the method of Eisel and Lemire.
//!
//! It covers the exponents for which 128 bits of each power of five are proven to be enough, and
//! in which no result is subnormal or infinite. `core` reads the rest.

const LEAST_EXPONENT: i64 = -27;
const GREATEST_EXPONENT: i64 = 55;

/// The leading 128 bits of each power of five, rounded up for the negative ones.
static POWERS_OF_FIVE: [u128; (GREATEST_EXPONENT - LEAST_EXPONENT + 1) as usize] = {
    let mut table = [0; (GREATEST_EXPONENT - LEAST_EXPONENT + 1) as usize];
    let mut index = 0;
    while index < table.len() {
        let exponent = index as i64 + LEAST_EXPONENT;
        let power = 5u128.pow(exponent.unsigned_abs() as u32);
        table[index] =
            if exponent >= 0 { power << power.leading_zeros() } else { reciprocal(power) + 1 };
        index += 1;
    }
    table
};

/// The leading 128 bits of `1 / divisor`, by long division.
const fn reciprocal(divisor: u128) -> u128 {
    let (mut quotient, mut remainder) = (0u128, 1);
    while quotient.leading_zeros() > 0 {
        remainder *= 2;
        quotient = quotient * 2 + remainder / divisor;
        remainder %= divisor;
    }
    quotient
}

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The `f64` nearest to `significand × 10^exponent`, unless the exponent is out of range.
#[inline(always)]
pub(super) fn nearest(significand: u64, exponent: i64) -> Option<f64> {
    let power = *POWERS_OF_FIVE.get(usize::try_from(exponent - LEAST_EXPONENT).ok()?)?;
    if significand == 0 {
        return Some(0.0);
    }
    let leading_zeros = significand.leading_zeros();
    let normalised = u128::from(significand << leading_zeros);
    let mut product = normalised * (power >> 64);
    // The power's low half matters only if it could carry into the bits that are kept.
    if (product >> 64) & 0x1FF == 0x1FF {
        product += (normalised * u128::from(power as u64)) >> 64;
    }
    let (high, low) = ((product >> 64) as u64, product as u64);

    // Keep the 53 bits of the result, and one more to round by.
    let top_bit = (high >> 63) as u32;
    let dropped = 9 + top_bit;
    let mut bits = high >> dropped;
    let is_tie = low <= 1 && (-4..=23).contains(&exponent) && bits << dropped == high;
    if is_tie && bits & 3 == 1 {
        bits -= 1;
    }
    let rounded = (bits + 1) >> 1;

    // 217706 / 2^16 is log2(10).
    let binary_exponent =
        ((217_706 * exponent) >> 16) + 63 + i64::from(top_bit) - i64::from(leading_zeros);
    // The implicit bit adds one to the exponent's field, and two if rounding carried out of it.
    Some(f64::from_bits((((binary_exponent + 1022) as u64) << FRACTION_BITS) + rounded))
}
