//! Work on text sixteen bytes at a time: SSE2 on x86-64, and a portable twin elsewhere.
//!
//! All of it is safe to call. Each scan takes a whole array, so none can read outside its buffer.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use crate::descriptor::hint::{out_of_line, unlikely};
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable))))]
pub(crate) use portable::*;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)))]
pub(crate) use sse2::*;

pub(crate) const LEN: usize = 16;
pub(crate) const WINDOW: usize = size_of::<Window>();

pub(crate) type Block = [u8; LEN];
pub(crate) type Window = [Block; 2];

/// Holds the end of a text, followed by zeros.
pub(crate) type Tail = [Window; 2];

/// A text that has a whole window at every offset.
///
/// Invariant: the windows that start before `limit` lie in `text`, and `tail` has the text from
/// `limit` on, followed by at least a window of zeros.
#[derive(Clone, Copy)]
pub(crate) struct PaddedText<'t> {
    text: &'t str,
    limit: usize,
    tail: &'t Tail,
}

impl<'t> PaddedText<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(text: &'t str, tail: &'t mut Tail) -> Self {
        *tail = [[[0; LEN]; 2]; 2];
        let (bytes, copy) = (text.as_bytes(), tail[0].as_flattened_mut());
        match bytes.last_chunk::<WINDOW>() {
            Some(last) => copy.copy_from_slice(last),
            None => out_of_line(|| copy[..bytes.len()].copy_from_slice(bytes)),
        }
        Self { text, limit: text.len().saturating_sub(WINDOW), tail }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn as_str(&self) -> &'t str {
        self.text
    }

    /// The bytes from `at` on, with zeros past the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn excerpt(&self, at: usize) -> Excerpt<'t> {
        let start = if at < self.limit {
            self.text.as_ptr().wrapping_add(at)
        } else {
            unlikely();
            self.tail.as_ptr().cast::<u8>().wrapping_add((at - self.limit).min(WINDOW))
        };
        // SAFETY: a window before the limit lies in the text, by the invariant. Any other starts
        // at most one window into the tail, which has two.
        Excerpt(unsafe { &*start.cast() })
    }

    /// The text from `start` up to a double quote with its escapes replaced, and the offset after
    /// that quote. It gives up at a control character, and if the result does not fit the stack.
    ///
    /// `letters` has the ASCII that each letter means after a backslash, or else 0. For those,
    /// `long_escape` takes the offset of the backslash, and gives a character and the escape's length.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn unescaped(
        &self,
        start: usize,
        letters: &[u8; 128],
        long_escape: impl Fn(usize) -> Option<(char, usize)>,
    ) -> Option<(String, usize)> {
        let boundary = |at| self.text.is_char_boundary(at).then_some(at);
        let (mut bytes, mut len, mut at) = ([0; 512], 0, boundary(start)?);
        loop {
            let room = bytes.get_mut(len..)?.first_chunk_mut::<WINDOW>()?;
            let window = self.excerpt(at).window();
            let (plain, ahead) = (plain_prefix(&window[0]), window.as_flattened());
            room[..LEN].copy_from_slice(&window[0]);
            (len, at) = (len + plain, at + plain);
            match (ahead[plain], ahead[plain + 1]) {
                _ if plain == LEN => {}
                (b'"', _) => {
                    // SAFETY: they are whole characters, and pieces of the text that each start
                    // at a boundary (checked, or after an ASCII letter) and end before ASCII.
                    let text = unsafe { core::str::from_utf8_unchecked(&bytes[..len]) };
                    return Some((Box::<str>::from(text).into_string(), at + 1));
                }
                (b'\\', letter) => match *letters.get(usize::from(letter))? {
                    meaning @ 1..0x80 => (room[plain], len, at) = (meaning, len + 1, at + 2),
                    _ => {
                        let (character, passed) = long_escape(at)?;
                        len += character.encode_utf8(&mut room[plain..]).len();
                        at = boundary(at + passed)?;
                    }
                },
                _ => return None,
            }
        }
    }
}

/// Invariant: the bytes are consecutive ones of a `str` that is followed by zeros.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'t>(&'t Window);

impl<'t> Excerpt<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn window(self) -> &'t Window {
        self.0
    }

    /// The `len` bytes after the first, if they fit a block and have ASCII on either side.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enclosed(self, len: usize) -> Option<String> {
        let (before, rest) = self.0.as_flattened().split_first()?;
        if len > LEN || !before.is_ascii() || !rest[len].is_ascii() {
            return None;
        }
        // A whole block is quicker to copy, and allocators hardly have smaller sizes.
        let mut bytes = <[u8]>::into_vec(Box::new(*rest.first_chunk::<LEN>()?));
        bytes.truncate(len);
        // SAFETY: by the invariant they are part of a text, and ASCII borders only on boundaries.
        Some(unsafe { String::from_utf8_unchecked(bytes) })
    }
}

/// Adds the first `len` of `bytes` to `out`, by one copy of them all. A `len` past `N` counts as `N`.
///
/// For a token that has one of several sizes, this is quicker than `extend_from_slice`.
///
/// ```
/// let mut out = vec![1];
/// rtype::format::push_prefix(&mut out, &[2, 3, 0, 0], 2);
/// assert_eq!(out, [1, 2, 3]);
/// ```
#[inline(always)]
pub fn push_prefix<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = out.len();
    out.reserve(N);
    // SAFETY: there is room for `N` bytes after the end, of which no more are kept than are written.
    unsafe {
        out.as_mut_ptr().add(end).copy_from_nonoverlapping(bytes.as_ptr(), N);
        out.set_len(end + len.min(N));
    }
}

/// Adds `head` and then `bytes` to `out`. For short text, this is quicker than `extend_from_slice`.
///
/// ```
/// let mut out = Vec::new();
/// rtype::format::push_bytes(&mut out, [2], b"hi");
/// assert_eq!(out, b"\x02hi");
/// ```
#[inline(always)]
pub fn push_bytes<const N: usize>(out: &mut Vec<u8>, head: [u8; N], bytes: &[u8]) {
    let (end, added) = (out.len(), N + bytes.len());
    out.reserve(added);
    let start = out.as_mut_ptr().wrapping_add(end);
    // SAFETY: there is room for both after the end, apart from `bytes`, and all of it is written.
    unsafe {
        start.cast::<[u8; N]>().write(head);
        crate::descriptor::memory::copy_bytes(bytes.as_ptr(), start.add(N), bytes.len());
        out.set_len(end + added);
    }
}

/// `bytes` as text, if they are UTF-8. Most are short and ASCII, which is quicker to check.
#[inline(always)]
pub(crate) fn utf8(bytes: &[u8]) -> Option<&str> {
    match bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        true => Some(unsafe { str::from_utf8_unchecked(bytes) }),
        false => simdutf8::basic::from_utf8(bytes).ok(),
    }
}

/// The value of eight digits, each from 0 to 9, with the first in the lowest byte.
#[inline(always)]
pub(crate) fn from_eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    quads.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)))]
mod sse2 {
    //! The work on blocks, in SSE2.

    use core::arch::x86_64::*;

    use super::{Block, LEN, Window};

    #[inline(always)]
    fn load(block: &Block) -> __m128i {
        // SAFETY: any sixteen bytes are a vector.
        unsafe { core::mem::transmute(*block) }
    }

    /// The number of bytes before the first that is a quote, a backslash or a control character.
    #[inline(always)]
    pub(crate) fn plain_prefix(block: &Block) -> usize {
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
        let same =
            |at: usize| unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(&a[at]), load(&b[at]))) };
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
}

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)))))]
pub(crate) mod portable {
    //! The twin of the vector code, on the bytes of one wide integer.

    use super::{Block, LEN, Window};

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
    pub(crate) fn plain_prefix(block: &Block) -> usize {
        let bytes = u128::from_le_bytes(*block);
        before_first(equal(bytes, b'"') | equal(bytes, b'\\') | below(bytes, b' '))
    }

    #[inline(always)]
    pub(crate) fn space_prefix(block: &Block) -> usize {
        let is = |byte| equal(u128::from_le_bytes(*block), byte);
        before_first(HIGH_BITS ^ (is(b' ') | is(b'\n') | is(b'\r') | is(b'\t')))
    }

    #[inline(always)]
    pub(crate) fn common_prefix(a: &Window, b: &Window) -> usize {
        let same =
            |at: usize| before_first(u128::from_le_bytes(a[at]) ^ u128::from_le_bytes(b[at]));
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
        let [high, low] = [value / 100_000_000, value % 100_000_000]
            .map(crate::codec::write::digits::eight_digits);
        let digits = u128::from(high) | u128::from(low) << 64;
        ((digits | (ONES * 0x30)).to_le_bytes(), 16 - digits.leading_zeros() as usize / 8)
    }
}
