//! The decimal digits of integers and floats.

pub(super) const EIGHT_DIGITS: u64 = 100_000_000;
pub(super) const SIXTEEN_DIGITS: u64 = EIGHT_DIGITS * EIGHT_DIGITS;

/// A float from 2^-16 up to 2^52, without its sign, in the fewest digits that read back as it.
///
/// These are the floats whose digits come from one exact multiplication, and that are written
/// without an exponent.
pub(super) struct Decimal {
    pub(super) whole: u64,
    /// The first `16 + further_places` digits after the point.
    pub(super) fraction: u64,
    /// At most 5.
    pub(super) further_places: usize,
}

/// The fixed-point numbers below have this many bits after the point.
const POINT: u32 = 60;

/// For each count of bits after a float's point, from one: the fewest decimal places that tell
/// such floats apart, and the gap between two of them in units of the last place.
static SCALES: [Scale; 68] = {
    let mut scales = [Scale { gap: 0, padding: 0 }; 68];
    let (mut bits, mut places) = (1, 1);
    while bits <= scales.len() as u32 {
        places += (10u128.pow(places) < 1 << bits) as u32;
        scales[bits as usize - 1] = Scale {
            gap: 5u64.pow(places) << (POINT + places - bits),
            padding: 10u64.pow(16u32.saturating_sub(places)) << 8
                | places.saturating_sub(16) as u64,
        };
        bits += 1;
    }
    scales
};

#[derive(Clone, Copy)]
struct Scale {
    /// From 1 up to 10, in fixed point.
    gap: u64,
    /// The factor that makes 16 places of fewer, above a byte that counts those beyond 16.
    padding: u64,
}

impl Decimal {
    #[inline(always)]
    pub(super) fn of(value: f64) -> Option<Self> {
        const IMPLICIT_BIT: u64 = 1 << (f64::MANTISSA_DIGITS - 1);
        let bits = value.abs().to_bits();
        let bits_after_point = 1075u64.wrapping_sub(bits / IMPLICIT_BIT) as usize;
        let Scale { gap, padding } = *SCALES.get(bits_after_point.wrapping_sub(1))?;
        let (significand, shift) = ((bits % IMPLICIT_BIT) | IMPLICIT_BIT, bits_after_point.min(63));
        let whole = significand >> shift;
        let scaled = u128::from((significand - (whole << shift)) << (64 - POINT)) * u128::from(gap);
        let (digits, rest) = ((scaled >> 64) as u64, scaled as u64);

        // All within half a gap reads back as this float, the ends too if it is even. That range
        // holds at most one multiple of ten, which is then the shortest.
        let (tens, last) = (digits / 10, digits % 10);
        let (above_ten, reach) = (last << POINT | rest >> (64 - POINT), gap / 2 + (!bits & 1));
        let reaches_up = above_ten + reach > 10 << POINT;
        let fraction = core::hint::select_unpredictable(
            (above_ten < reach) | reaches_up,
            10 * (tens + u64::from(reaches_up)),
            digits + u64::from(rest | digits & 1 > 1 << 63),
        );
        let further_places = usize::from(padding as u8);
        Some(Self { whole, fraction: fraction * (padding >> 8), further_places })
    }
}

/// The digits of a number below 10^4, the first in the lowest byte.
#[inline(always)]
pub(super) fn four_digits(value: u32) -> u32 {
    let hundreds = (value * 10_486) >> 20;
    let pairs = hundreds | (value - hundreds * 100) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F;
    tens | (pairs - tens * 10) << 8
}
