//! The work on blocks, in NEON, with the first byte in the lowest bits.

use core::arch::aarch64::*;

use super::{Block, Chunk, LEN, Window};

#[inline(always)]
fn load(block: &Block) -> uint8x16_t {
    // SAFETY: any sixteen bytes are a vector.
    unsafe { core::mem::transmute(*block) }
}

/// Four bits of each byte: the high ones of the first of a pair, and the low ones of the second.
#[inline(always)]
fn nibbles(marks: uint8x16_t) -> u64 {
    // SAFETY: this module is only built where NEON is.
    unsafe {
        vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(vreinterpretq_u16_u8(marks))))
    }
}

/// All ones in each byte that is a quote, a backslash or a control character.
#[inline(always)]
fn stop_marks(bytes: uint8x16_t) -> uint8x16_t {
    // SAFETY: this module is only built where NEON is.
    unsafe {
        // Flipping this bit makes the control characters and the quote the lowest values.
        let is_low = vcltq_u8(veorq_u8(bytes, vdupq_n_u8(2)), vdupq_n_u8(0x21));
        vorrq_u8(is_low, vceqq_u8(bytes, vdupq_n_u8(b'\\')))
    }
}

/// The number of bytes before the first that is a quote, a backslash or a control character.
#[inline(always)]
pub(crate) fn plain_prefix(block: &Block) -> usize {
    nibbles(stop_marks(load(block))).trailing_zeros() as usize / 4
}

/// A bit for each such byte.
#[inline(always)]
pub(crate) fn stops(chunk: &Chunk) -> u64 {
    // SAFETY: this module is only built where NEON is, and the load takes the chunk's 64 bytes.
    unsafe {
        // Four neighbours go to one lane of four vectors, and their marks to both its nibbles.
        let uint8x16x4_t(a, b, c, d) = vld4q_u8(chunk.as_ptr());
        let low = vsriq_n_u8::<1>(stop_marks(b), stop_marks(a));
        let high = vsriq_n_u8::<1>(stop_marks(d), stop_marks(c));
        let four = vsriq_n_u8::<2>(high, low);
        nibbles(vsriq_n_u8::<4>(four, four))
    }
}

/// The number of bytes before the first that is not whitespace.
#[inline(always)]
pub(crate) fn space_prefix(block: &Block) -> usize {
    /// Each kind of whitespace, at the place of its low four bits.
    const SPACES: &Block = b" \0\0\0\0\0\0\0\0\t\n\0\0\r\0\0";
    let bytes = load(block);
    // SAFETY: this module is only built where NEON is.
    let spaces =
        unsafe { vceqq_u8(bytes, vqtbl1q_u8(load(SPACES), vandq_u8(bytes, vdupq_n_u8(0x0F)))) };
    nibbles(spaces).trailing_ones() as usize / 4
}

/// The number of bytes before the first that differs.
#[inline(always)]
pub(crate) fn common_prefix(a: &Window, b: &Window) -> usize {
    // SAFETY: this module is only built where NEON is.
    let same = unsafe {
        let low = vceqq_u8(load(&a[0]), load(&b[0]));
        let high = vceqq_u8(load(&a[1]), load(&b[1]));
        // Each nibble stands for two neighbours, with two bits for each.
        vbslq_u8(vdupq_n_u8(0x33), vuzp1q_u8(low, high), vuzp2q_u8(low, high))
    };
    nibbles(same).trailing_ones() as usize / 2
}

/// The digits that `block` starts with, as a number with zeros added to make sixteen, and how
/// many there are.
#[inline(always)]
pub(crate) fn leading_digits(block: &Block) -> (u64, usize) {
    const KEPT: &[u8] = [[0xFF; LEN], [0; LEN]].as_flattened();
    // SAFETY: this module is only built where NEON is.
    unsafe {
        let values = vsubq_u8(load(block), vdupq_n_u8(b'0'));
        let count = nibbles(vcgtq_u8(values, vdupq_n_u8(9))).trailing_zeros() as usize / 4;
        let kept = KEPT[LEN - count..].first_chunk().unwrap_or(&[0; LEN]);
        let digits = vreinterpretq_u16_u8(vandq_u8(values, load(kept)));
        let pairs = vreinterpretq_u32_u16(vshrq_n_u16::<8>(vmulq_n_u16(digits, 10 << 8 | 1)));
        let quads = vreinterpretq_u64_u32(vshrq_n_u32::<16>(vmulq_n_u32(pairs, 100 << 16 | 1)));
        let eights = vmla_n_u32(vshrn_n_u64::<32>(quads), vmovn_u64(quads), 10_000);
        let [high, low] = [vget_lane_u32::<0>(eights), vget_lane_u32::<1>(eights)];
        (u64::from(high) * 100_000_000 + u64::from(low), count)
    }
}

/// A number below 10^16 as text, and how much of that is left without zeros at its end.
#[inline(always)]
pub(crate) fn sixteen_digits(value: u64) -> (Block, usize) {
    // SAFETY: this module is only built where NEON is, and any vector is sixteen bytes.
    unsafe {
        // Each step splits every lane in two. The doubling multiplication divides by 2^31 or 2^15.
        let eights = vcreate_s32((value / 100_000_000) | (value % 100_000_000) << 32);
        let first = vshr_n_s32::<9>(vqdmulh_n_s32(eights, 109_951_163));
        let halves = vsli_n_s32::<16>(first, vmls_n_s32(eights, first, 10_000));
        let quads = vmovl_s16(vreinterpret_s16_s32(halves));
        let first = vqdmulhq_n_s32(quads, 21_474_837);
        let pairs = vreinterpretq_s16_s32(vsliq_n_s32::<16>(first, vmlsq_n_s32(quads, first, 100)));
        let first = vqdmulhq_n_s16(pairs, 3277);
        let digits = vreinterpretq_u8_s16(vsliq_n_s16::<8>(first, vmlsq_n_s16(pairs, first, 10)));
        let zeros = nibbles(vtstq_u8(digits, digits)).leading_zeros() as usize / 4;
        (core::mem::transmute::<uint8x16_t, Block>(vorrq_u8(digits, vdupq_n_u8(b'0'))), LEN - zeros)
    }
}
