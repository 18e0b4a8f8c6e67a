//! Scans of sixteen bytes at a time: SSE2 on x86-64, and a portable twin elsewhere.
//!
//! Each takes a whole array, so none can read outside its buffer.

pub(super) const LEN: usize = 16;

pub(super) type Block = [u8; LEN];

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable))))]
pub(super) use portable::{common_prefix, plain_prefix, sixteen_digits, space_prefix};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)))]
pub(super) use sse2::{common_prefix, plain_prefix, sixteen_digits, space_prefix};

/// Whether a string can hold `byte` as it is.
#[inline]
pub(super) fn is_plain(byte: u8) -> bool {
    byte >= b' ' && byte != b'"' && byte != b'\\'
}

#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// Where the run that starts at `at` ends, given its test for a block and for a byte.
#[inline(always)]
pub(super) fn run_end(
    bytes: &[u8],
    mut at: usize,
    prefix: fn(&Block) -> usize,
    test: fn(u8) -> bool,
) -> usize {
    while let Some(block) = block_at(bytes, at) {
        let len = prefix(block);
        if len < LEN {
            return at + len;
        }
        at += LEN;
    }
    while bytes.get(at).copied().is_some_and(test) {
        at += 1;
    }
    at
}

#[inline(always)]
pub(super) fn block_at<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    bytes.get(at..at.wrapping_add(N))?.first_chunk()
}

/// The digits of a number below 10^8, the first in the lowest byte. Each step splits all lanes
/// of the word in two at once, dividing by multiplication.
#[inline(always)]
pub(super) fn eight_digits(value: u64) -> u64 {
    let split = |lanes: u64, quotients: u64, divisor: u64, width: u32| {
        (lanes << width).wrapping_add(quotients.wrapping_mul(1u64.wrapping_sub(divisor << width)))
    };
    let quads = split(value, (value * 109_951_163) >> 40, 10_000, 32);
    let pairs = split(quads, ((quads * 10_486) >> 20) & 0x0000_007F_0000_007F, 100, 16);
    split(pairs, ((pairs * 103) >> 10) & 0x000F_000F_000F_000F, 10, 8)
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", any(test, not(rtype_portable))))]
#[allow(unsafe_code)]
mod sse2 {
    use core::arch::x86_64::*;

    use super::{Block, LEN};

    #[inline(always)]
    fn load(block: &Block) -> __m128i {
        // SAFETY: any sixteen bytes are a vector.
        unsafe { core::mem::transmute(*block) }
    }

    /// The number of bytes before the first that is a quote, a backslash or a control character.
    #[inline(always)]
    pub(in super::super) fn plain_prefix(block: &Block) -> usize {
        let bytes = load(block);
        // SAFETY: this module is only built where SSE2 is.
        let stops = unsafe {
            // Flipping these bits makes the control characters and the quote the lowest values.
            let ranked = _mm_xor_si128(bytes, _mm_set1_epi8(0x82u8 as i8));
            let is_low = _mm_cmplt_epi8(ranked, _mm_set1_epi8(i8::MIN + 0x21));
            _mm_movemask_epi8(_mm_or_si128(is_low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x5C))))
        };
        (stops | 1 << LEN).trailing_zeros() as usize
    }

    /// The number of bytes before the first that is not whitespace.
    #[inline(always)]
    pub(in super::super) fn space_prefix(block: &Block) -> usize {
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
    pub(in super::super) fn common_prefix(a: &Block, b: &Block) -> usize {
        // SAFETY: this module is only built where SSE2 is.
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(a), load(b))) }.trailing_ones() as usize
    }

    /// A number below 10^16 as text, and how much of that is left without zeros at its end.
    #[inline(always)]
    pub(in super::super) fn sixteen_digits(value: u64) -> (Block, usize) {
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
}

/// The same, on the bytes of one wide integer.
#[cfg(any(test, rtype_portable, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod portable {
    use super::Block;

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
    pub(in super::super) fn plain_prefix(block: &Block) -> usize {
        let bytes = u128::from_le_bytes(*block);
        before_first(equal(bytes, b'"') | equal(bytes, b'\\') | below(bytes, b' '))
    }

    #[inline(always)]
    pub(in super::super) fn space_prefix(block: &Block) -> usize {
        let is = |byte| equal(u128::from_le_bytes(*block), byte);
        before_first(HIGH_BITS ^ (is(b' ') | is(b'\n') | is(b'\r') | is(b'\t')))
    }

    #[inline(always)]
    pub(in super::super) fn common_prefix(a: &Block, b: &Block) -> usize {
        before_first(u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b))
    }

    #[inline(always)]
    pub(in super::super) fn sixteen_digits(value: u64) -> (Block, usize) {
        let [high, low] = [value / 100_000_000, value % 100_000_000].map(super::eight_digits);
        let digits = u128::from(high) | u128::from(low) << 64;
        ((digits | (ONES * 0x30)).to_le_bytes(), 16 - digits.leading_zeros() as usize / 8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every byte at every position, after each kind of filler, and then seeded noise.
    fn blocks() -> impl Iterator<Item = Block> {
        let planted = [b'a', b' ', b'\t', 0xFF, b'"'].into_iter().flat_map(|filler| {
            (0..LEN).flat_map(move |at| {
                (0..=u8::MAX)
                    .map(move |byte| core::array::from_fn(|i| if i == at { byte } else { filler }))
            })
        });
        let mut rng = fastrand::Rng::with_seed(7);
        let bytes = *b" \n\r\t\"\\\x00\x1f!a\x7f\x80\xa0\xa2\xdc\xff";
        planted.chain(
            (0..20_000).map(move |_| core::array::from_fn(|_| bytes[rng.usize(..bytes.len())])),
        )
    }

    #[test]
    fn digits_are_those_of_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(8);
        let quads = (0..10_000).map(|quad| quad * 1_0001_0001_0001);
        let random = (0..20_000).map(|_| rng.u64(..10u64.pow(16)) >> rng.u32(..54));
        for value in quads.chain(random) {
            let text = alloc::format!("{value:016}");
            let expected =
                (*text.as_bytes().first_chunk().unwrap(), text.trim_end_matches('0').len());
            assert_eq!([sixteen_digits(value), portable::sixteen_digits(value)], [expected; 2]);
        }
    }

    #[test]
    fn the_scans_in_use_and_their_portable_twins_agree_with_a_bytewise_scan() {
        for block in blocks() {
            let count = |test: fn(u8) -> bool| block.iter().take_while(|&&byte| test(byte)).count();
            assert_eq!(
                [plain_prefix(&block), portable::plain_prefix(&block)],
                [count(is_plain); 2],
                "{block:?}"
            );
            assert_eq!(
                [space_prefix(&block), portable::space_prefix(&block)],
                [count(is_space); 2],
                "{block:?}"
            );
            let same = [
                common_prefix(&block, &[b'a'; LEN]),
                portable::common_prefix(&block, &[b'a'; LEN]),
            ];
            assert_eq!(same, [count(|byte| byte == b'a'); 2], "{block:?}");
        }
    }
}
