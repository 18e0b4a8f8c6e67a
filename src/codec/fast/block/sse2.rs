//! The work on blocks, in SSE2.

use core::arch::x86_64::*;

use super::{Block, Chunk, LEN, Window};

#[inline(always)]
fn load(block: &Block) -> __m128i {
    // SAFETY: any sixteen bytes are a vector.
    unsafe { core::mem::transmute(*block) }
}

/// A bit for each byte that is a quote, a backslash or a control character.
#[inline(always)]
fn stop_bits(bytes: __m128i) -> u32 {
    // SAFETY: this module is only built where SSE2 is.
    let stops = unsafe {
        // Flipping these bits makes the control characters and the quote the lowest values.
        let ranked = _mm_xor_si128(bytes, _mm_set1_epi8(0x82u8 as i8));
        let is_low = _mm_cmplt_epi8(ranked, _mm_set1_epi8(i8::MIN + 0x21));
        _mm_movemask_epi8(_mm_or_si128(is_low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x5C))))
    };
    stops.cast_unsigned()
}

/// The number of bytes before the first that is a quote, a backslash or a control character.
#[inline(always)]
pub(crate) fn plain_prefix(block: &Block) -> usize {
    (stop_bits(load(block)) | 1 << LEN).trailing_zeros() as usize
}

/// A bit for each such byte.
#[inline(always)]
pub(crate) fn stops(chunk: &Chunk) -> u64 {
    // SAFETY: any sixteen bytes are a vector.
    let [a, b, c, d] = unsafe { core::mem::transmute::<Chunk, [__m128i; 4]>(*chunk) };
    let half = |low, high| u64::from(stop_bits(low) | stop_bits(high) << LEN);
    half(a, b) | half(c, d) << 32
}

/// The number of bytes before the first that is not whitespace.
#[inline(always)]
pub(crate) fn space_prefix(block: &Block) -> usize {
    let bytes = load(block);
    // SAFETY: this module is only built where SSE2 is.
    let spaces = unsafe {
        let is = |byte: u8| _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8));
        _mm_movemask_epi8(_mm_or_si128(
            _mm_or_si128(is(b' '), is(b'\n')),
            _mm_or_si128(is(b'\r'), is(b'\t')),
        ))
    };
    spaces.trailing_ones() as usize
}

/// The number of bytes before the first that differs.
#[inline(always)]
pub(crate) fn common_prefix(a: &Window, b: &Window) -> usize {
    // SAFETY: this module is only built where SSE2 is.
    let same = |at: usize| unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(&a[at]), load(&b[at]))) };
    (u64::from((same(0) | same(1) << LEN).cast_unsigned()) + 1).trailing_zeros() as usize
}

/// The digits that `block` starts with, as a number with zeros added to make sixteen, and how
/// many there are.
#[inline(always)]
pub(crate) fn leading_digits(block: &Block) -> (u64, usize) {
    const KEPT: &[u8] = [[0x0F; LEN], [0; LEN]].as_flattened();
    let bytes = load(block);
    // SAFETY: this module is only built where SSE2 is.
    unsafe {
        let ranked = _mm_add_epi8(bytes, _mm_set1_epi8(i8::MAX - b'9' as i8));
        let is_digit = _mm_cmpgt_epi8(ranked, _mm_set1_epi8(i8::MAX - 10));
        let count = (_mm_movemask_epi8(is_digit) + 1).trailing_zeros() as usize;
        let kept = KEPT[LEN - count.min(LEN)..].first_chunk().unwrap_or(&[0; LEN]);
        let digits = _mm_and_si128(bytes, load(kept));
        let pairs = _mm_srli_epi16::<8>(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)));
        let quads = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
        let eights =
            _mm_madd_epi16(_mm_packs_epi32(quads, quads), _mm_set1_epi32(1 << 16 | 10_000));
        let eights = _mm_cvtsi128_si64(eights).cast_unsigned();
        (u64::from(eights as u32) * 100_000_000 + (eights >> 32), count)
    }
}

/// A number below 10^16 as text, and how much of that is left without zeros at its end.
#[inline(always)]
pub(crate) fn sixteen_digits(value: u64) -> (Block, usize) {
    let [high, low] = [value / 100_000_000, value % 100_000_000].map(u64::cast_signed);
    // SAFETY: this module is only built where SSE2 is, and any vector is sixteen bytes.
    unsafe {
        let eights = _mm_set_epi64x(low, high);
        let first = _mm_srli_epi64::<45>(_mm_mul_epu32(eights, _mm_set1_epi64x(3_518_437_209)));
        let second = _mm_sub_epi64(eights, _mm_mul_epu32(first, _mm_set1_epi64x(10_000)));
        let quads = _mm_or_si128(first, _mm_slli_epi64::<32>(second));
        let first = _mm_srli_epi16::<3>(_mm_mulhi_epu16(quads, _mm_set1_epi16(5243)));
        let second = _mm_sub_epi16(quads, _mm_mullo_epi16(first, _mm_set1_epi16(100)));
        let pairs = _mm_or_si128(first, _mm_slli_epi32::<16>(second));
        let first = _mm_mulhi_epu16(pairs, _mm_set1_epi16(6554));
        let second = _mm_sub_epi16(pairs, _mm_mullo_epi16(first, _mm_set1_epi16(10)));
        let digits = _mm_or_si128(first, _mm_slli_epi16::<8>(second));
        let nonzero = _mm_movemask_epi8(_mm_cmpgt_epi8(digits, _mm_setzero_si128()));
        let text = _mm_or_si128(digits, _mm_set1_epi8(b'0' as i8));
        (core::mem::transmute::<__m128i, Block>(text), (2 * nonzero + 1).ilog2() as usize)
    }
}
