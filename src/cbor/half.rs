//! Floats of 16 bits: a sign, 5 bits of exponent and 10 of fraction.

const SIGN: u16 = 0x8000;
const INFINITY: u32 = 0x7c00;
const LEAST_NORMAL: u32 = 0x0400;
const FRACTION: u32 = 0x03ff;

/// How many more bits the fraction of an `f32` has.
const SHIFT: u32 = 13;
/// The difference between the biases of the two exponents, in its place in an `f32`.
const BIAS: u32 = (127 - 15) << 23;
/// A subnormal counts in steps of one over this.
const STEPS: f32 = (1 << 24) as f32;

pub fn widen(half: u16) -> f32 {
    let magnitude = match u32::from(half & !SIGN) {
        bits @ ..LEAST_NORMAL => (bits as f32 / STEPS).to_bits(),
        bits @ LEAST_NORMAL..INFINITY => (bits << SHIFT) + BIAS,
        bits => f32::INFINITY.to_bits() | (bits & FRACTION) << SHIFT,
    };
    f32::from_bits(u32::from(half & SIGN) << 16 | magnitude)
}

/// The half float that widens to the very bits of `value`, if there is one.
pub fn narrow(value: f32) -> Option<u16> {
    let bits = value.abs().to_bits();
    let magnitude = if !value.is_finite() {
        INFINITY | (bits >> SHIFT & FRACTION)
    } else if bits >= (LEAST_NORMAL << SHIFT) + BIAS {
        (bits - BIAS) >> SHIFT
    } else {
        (value.abs() * STEPS) as u32
    };
    let half = (value.to_bits() >> 16) as u16 & SIGN | u16::try_from(magnitude).ok()?;
    (widen(half).to_bits() == value.to_bits()).then_some(half)
}
