//! Scans of sixteen bytes at a time: SSE2 on x86-64, and a portable twin elsewhere.
//!
//! Each takes a whole array, so none can read outside its buffer.

pub(super) const LEN: usize = 16;

pub(super) type Block = [u8; LEN];

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable))))]
pub(super) use portable::{common_prefix, plain_prefix, space_prefix};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)))]
pub(super) use sse2::{common_prefix, plain_prefix, space_prefix};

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

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", any(test, not(rtype_portable))))]
#[allow(unsafe_code)]
mod sse2 {
    use core::arch::x86_64::{
        __m128i, _mm_cmpeq_epi8, _mm_min_epu8, _mm_movemask_epi8, _mm_or_si128, _mm_set1_epi8,
    };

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
            let is = |byte: u8| _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8));
            let is_control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1F)), bytes);
            _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(is(b'"'), is(b'\\')), is_control))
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
}

/// The same three scans, on the bytes of one wide integer.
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
