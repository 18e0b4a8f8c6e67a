//! The twin of the vector code, on the bytes of one wide integer.

use super::{Block, Chunk, LEN, Window};

const ONES: u128 = u128::MAX / 0xFF;
const HIGH_BITS: u128 = ONES * 0x80;

/// The high bit of each byte that is below `limit`, which is at most 0x80.
#[inline(always)]
fn below(bytes: u128, limit: u8) -> u128 {
    !(((bytes & !HIGH_BITS) + ONES * u128::from(0x80 - limit)) | bytes) & HIGH_BITS
}

#[inline(always)]
fn equal(bytes: u128, byte: u8) -> u128 {
    below(bytes ^ (ONES * u128::from(byte)), 1)
}

#[inline(always)]
fn before_first(marks: u128) -> usize {
    marks.trailing_zeros() as usize / 8
}

#[inline(always)]
fn stop_marks(block: &Block) -> u128 {
    let bytes = u128::from_le_bytes(*block);
    // Flipping this bit makes the control characters and the quote the lowest values.
    below(bytes ^ (ONES * 2), 0x21) | equal(bytes, b'\\')
}

#[inline(always)]
pub(crate) fn plain_prefix(block: &Block) -> usize {
    before_first(stop_marks(block))
}

#[inline(always)]
pub(crate) fn stops(chunk: &Chunk) -> u64 {
    // The product has the high bit of each byte in its own highest byte.
    let bits = |marks: u64| marks.wrapping_mul(0x0002_0408_1020_4081) >> 56;
    chunk.as_chunks().0.iter().rev().fold(0, |later, block| {
        let marks = stop_marks(block);
        later << LEN | bits((marks >> 64) as u64) << 8 | bits(marks as u64)
    })
}

#[inline(always)]
pub(crate) fn space_prefix(block: &Block) -> usize {
    let is = |byte| equal(u128::from_le_bytes(*block), byte);
    before_first(HIGH_BITS ^ (is(b' ') | is(b'\n') | is(b'\r') | is(b'\t')))
}

#[inline(always)]
pub(crate) fn common_prefix(a: &Window, b: &Window) -> usize {
    let same = |at: usize| before_first(u128::from_le_bytes(a[at]) ^ u128::from_le_bytes(b[at]));
    if same(0) < LEN { same(0) } else { LEN + same(1) }
}

#[inline(always)]
pub(crate) fn leading_digits(block: &Block) -> (u64, usize) {
    let digits = u128::from_le_bytes(*block) ^ (ONES * u128::from(b'0'));
    let others = HIGH_BITS ^ below(digits, 10);
    let kept = digits & ((others >> 7).wrapping_sub(1) & !(others >> 7));
    let [high, low] = [kept as u64, (kept >> 64) as u64].map(super::from_eight_digits);
    (high * 100_000_000 + low, before_first(others))
}

#[inline(always)]
pub(crate) fn sixteen_digits(value: u64) -> (Block, usize) {
    let [high, low] =
        [value / 100_000_000, value % 100_000_000].map(crate::codec::write::digits::eight_digits);
    let digits = u128::from(high) | u128::from(low) << 64;
    ((digits | (ONES * 0x30)).to_le_bytes(), 16 - digits.leading_zeros() as usize / 8)
}
