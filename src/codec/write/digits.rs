//! The decimal digits of integers and floats.

use core::hint::select_unpredictable;

pub(in crate::codec) const EIGHT_DIGITS: u64 = 100_000_000;
pub(in crate::codec) const SIXTEEN_DIGITS: u64 = EIGHT_DIGITS * EIGHT_DIGITS;

/// A float from 2^-16 up to 2^52, without its sign, in the fewest digits that read back as it.
///
/// These are the floats whose digits come from one exact multiplication, and that are written
/// without an exponent.
pub(in crate::codec) struct Decimal {
    pub(in crate::codec) whole: u64,
    /// The first `16 + further_places` digits after the point.
    pub(in crate::codec) fraction: u64,
    /// At most 5.
    pub(in crate::codec) further_places: usize,
}

/// One for each count of bits after a float's point, from one.
static SCALES: [Scale; 68] = {
    let mut scales = [Scale { gap: 0, padding: 0 }; 68];
    // The fewest decimal places that tell all such floats apart.
    let (mut bits, mut places) = (1, 1);
    while bits <= scales.len() as u32 {
        places += (10u128.pow(places) < 1 << bits) as u32;
        scales[bits as usize - 1] = Scale {
            gap: 5u64.pow(places - 1) << (63 + places - bits),
            padding: 10u64.pow(16u32.saturating_sub(places)) << 8
                | places.saturating_sub(16) as u64,
        };
        bits += 1;
    }
    scales
};

#[derive(Clone, Copy)]
struct Scale {
    /// From one float to the next, exactly, where 2^64 is a unit of the last place but one.
    gap: u64,
    /// The factor that makes 16 places of fewer, above a byte that counts those beyond 16.
    padding: u64,
}

impl Decimal {
    #[inline(always)]
    pub(in crate::codec) fn of(value: f64) -> Option<Self> {
        const IMPLICIT_BIT: u64 = 1 << (f64::MANTISSA_DIGITS - 1);
        let bits = value.abs().to_bits();
        let bits_after_point = 1075u64.wrapping_sub(bits / IMPLICIT_BIT) as usize;
        let Scale { gap, padding } = *SCALES.get(bits_after_point.wrapping_sub(1))?;
        let (significand, shift) = ((bits % IMPLICIT_BIT) | IMPLICIT_BIT, bits_after_point.min(63));
        let whole = significand >> shift;
        let (leading, rest) = widening_mul(significand - (whole << shift), gap);
        let (last, beyond) = widening_mul(rest, 10);
        let nearest = last + u64::from(beyond | last & 1 > 1 << 63);

        // All within half a gap reads back as this float. If that range has a number without the
        // last place, it has only one, which is then the shortest. Its ends are never such.
        let (upper_end, reaches_up) = rest.overflowing_add(gap / 2);
        let last = select_unpredictable(upper_end < gap, 10 * u64::from(reaches_up), nearest);
        let further_places = usize::from(padding as u8);
        Some(Self { whole, fraction: (10 * leading + last) * (padding >> 8), further_places })
    }
}

/// The high and the low half of the product.
#[inline(always)]
fn widening_mul(a: u64, b: u64) -> (u64, u64) {
    let product = u128::from(a) * u128::from(b);
    ((product >> 64) as u64, product as u64)
}

/// The digits of a number below 10^4, the first in the lowest byte.
#[inline(always)]
pub(in crate::codec) fn four_digits(value: u32) -> u32 {
    let hundreds = (value * 10_486) >> 20;
    let pairs = hundreds | (value - hundreds * 100) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F;
    tens | (pairs - tens * 10) << 8
}

/// The digits of a number below 10^8, the first in the lowest byte. Each step splits all lanes
/// of the word in two at once, dividing by multiplication.
#[inline(always)]
pub(in crate::codec) fn eight_digits(value: u64) -> u64 {
    let split = |lanes: u64, quotients: u64, divisor: u64, width: u32| {
        (lanes << width).wrapping_add(quotients.wrapping_mul(1u64.wrapping_sub(divisor << width)))
    };
    let quads = split(value, (value * 109_951_163) >> 40, 10_000, 32);
    let pairs = split(quads, ((quads * 10_486) >> 20) & 0x0000_007F_0000_007F, 100, 16);
    split(pairs, ((pairs * 103) >> 10) & 0x000F_000F_000F_000F, 10, 8)
}
