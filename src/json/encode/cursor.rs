//! Writing short texts where there is known to be room.
//!
//! Each method here may write past its text, and has one obligation: [`Cursor::ROOM`] bytes from the
//! cursor on are exclusive memory. It gives the cursor after its text.

#![allow(unsafe_code)]

use super::digits::{Decimal, EIGHT_DIGITS, SIXTEEN_DIGITS, four_digits};
use crate::descriptor::hint::{out_of_line, unlikely};
use crate::json::block::{self, Block, eight_digits};

/// Where the next byte goes. It is passed by value, so that it stays in a register.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Cursor(pub(super) *mut u8);

const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

impl Cursor {
    pub(super) const ROOM: usize = 48;

    /// Writes `value` at `offset`, which must leave it within the room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn put<T: Copy>(self, offset: usize, value: T) {
        // SAFETY: the caller's obligation.
        unsafe { self.0.add(offset).cast::<T>().write_unaligned(value) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn after(self, len: usize) -> Self {
        Self(self.0.wrapping_add(len))
    }

    /// Writes the first `len` bytes of `bytes`, which must have as many, by copying them all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn prefix<T: Copy>(self, bytes: T, len: usize) -> Self {
        const { assert!(size_of::<T>() <= Self::ROOM) };
        // SAFETY: the caller's obligation.
        unsafe { self.put(0, bytes) };
        self.after(len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn byte(self, byte: u8) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { self.prefix(byte, 1) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn boolean(self, value: bool) -> Self {
        let word = u64::from_ne_bytes(if value { *b"true    " } else { *b"false   " });
        // SAFETY: the caller's obligation.
        unsafe { self.prefix(word, 5 - usize::from(value)) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn sign(self, is_negative: bool) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { self.prefix(b'-', usize::from(is_negative)) }
    }

    /// The same for bytes in memory, which then move as a few vectors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn prefix_of<T: Copy>(self, bytes: &T, len: usize) -> Self {
        const { assert!(size_of::<T>() <= Self::ROOM) };
        // SAFETY: the caller's obligation.
        unsafe {
            self.0.copy_from_nonoverlapping(core::ptr::from_ref(bytes).cast(), size_of::<T>())
        };
        self.after(len)
    }

    /// It needs only 24 bytes.
    #[inline(never)]
    pub(super) unsafe fn unsigned(self, value: u64) -> Self {
        // SAFETY: the caller's obligation; no write ends past the twentieth byte.
        unsafe {
            if value < EIGHT_DIGITS {
                return self.leading_digits(value);
            }
            let (high, low) = (value / EIGHT_DIGITS, value % EIGHT_DIGITS);
            let cursor = match value {
                ..1_000_000_000 => self.byte(b'0' + high as u8),
                1_000_000_000..SIXTEEN_DIGITS => self.leading_digits(high),
                _ => self.few_digits(high / EIGHT_DIGITS).last_digits(high % EIGHT_DIGITS, 8),
            };
            cursor.last_digits(low, 8)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn signed(self, value: i64) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { self.sign(value < 0).unsigned(value.unsigned_abs()) }
    }

    /// Writes a number below 10^8.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn leading_digits(self, value: u64) -> Self {
        let digits = eight_digits(value);
        let zero_bits = (digits | 1 << 56).trailing_zeros() & !7;
        // SAFETY: the caller's obligation.
        unsafe { self.prefix(((digits | ZEROS) >> zero_bits).to_le(), 8 - zero_bits as usize / 8) }
    }

    /// Writes a number below 10^4.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn few_digits(self, value: u64) -> Self {
        let digits = four_digits(value as u32);
        let zero_bits = (digits | 1 << 24).trailing_zeros() & !7;
        let text = (digits | ZEROS as u32) >> zero_bits;
        // SAFETY: the caller's obligation.
        unsafe { self.prefix(text.to_le(), 4 - zero_bits as usize / 8) }
    }

    /// Writes `count` digits, from one to eight, of a number that has no more.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn last_digits(self, value: u64, count: usize) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { self.prefix(((eight_digits(value) | ZEROS) >> (64 - 8 * count)).to_le(), count) }
    }

    /// Writes `value` in the fewest digits that read back as it, unless it is not finite.
    #[inline(never)]
    pub(super) unsafe fn f64(self, value: f64) -> Option<Self> {
        let Some(Decimal { whole, mut fraction, further_places }) = Decimal::of(value) else {
            // SAFETY: the caller's obligation.
            return unsafe { self.any_float(value) };
        };
        // SAFETY: the caller's obligation. At most 18 bytes come before the last block.
        unsafe {
            let signed = self.sign(value.is_sign_negative());
            let mut cursor = match whole {
                ..10_000 => signed.few_digits(whole),
                _ => out_of_line(move || signed.unsigned(whole)),
            }
            .byte(b'.');
            let mut least = 1;
            if further_places > 0 {
                unlikely();
                cursor = cursor.last_digits(fraction / SIXTEEN_DIGITS, further_places);
                (fraction, least) = (fraction % SIXTEEN_DIGITS, 0);
            }
            let (digits, len) = block::sixteen_digits(fraction);
            Some(cursor.prefix(digits, len.max(least)))
        }
    }

    /// The same for a float of any width and size.
    #[inline(never)]
    pub(super) unsafe fn any_float(self, value: impl zmij::Float + Into<f64>) -> Option<Self> {
        let mut buffer = zmij::Buffer::new();
        let text = value.into().is_finite().then(|| buffer.format_finite(value))?.as_bytes();
        // SAFETY: the caller's obligation.
        Some(unsafe { self.bytes(&text[..text.len().min(Self::ROOM)]) })
    }

    /// There must be room for all of `bytes`.
    #[inline]
    pub(super) unsafe fn bytes(self, bytes: &[u8]) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { self.0.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.after(bytes.len())
    }

    /// Copies fewer bytes than a block has, and says whether none needs an escape. Pieces that
    /// overlap cover every length without a loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn copy_if_plain(self, bytes: &[u8]) -> bool {
        let len = bytes.len();
        // SAFETY: the caller's obligation; each piece goes to its own offset in `bytes`.
        let [low, high] = unsafe {
            if let (Some(&head), Some(&tail)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>())
            {
                self.put(0, head);
                self.put(len - 8, tail);
                [head, tail].map(u64::from_ne_bytes)
            } else if let (Some(&head), Some(&tail)) =
                (bytes.first_chunk::<4>(), bytes.last_chunk::<4>())
            {
                self.put(0, head);
                self.put(len - 4, tail);
                [u64::from(u32::from_ne_bytes(head)) | u64::from(u32::from_ne_bytes(tail)) << 32; 2]
            } else if let (Some(&head), Some(&tail)) = (bytes.first(), bytes.last()) {
                let middle = bytes[len / 2];
                self.put(0, [head, middle]);
                self.put(len - 1, tail);
                [u64::from_ne_bytes([head, middle, tail, b' ', b' ', b' ', b' ', b' ']); 2]
            } else {
                return true;
            }
        };
        let pieces: Block = (u128::from(low) | u128::from(high) << 64).to_ne_bytes();
        block::plain_prefix(&pieces) == block::LEN
    }

    /// Writes the escape for a byte that needs one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn escape(self, byte: u8) -> Self {
        let letter = *b"uuuuuuuubtnufruuuuuuuuuuuuuuuuuu".get(usize::from(byte)).unwrap_or(&byte);
        // SAFETY: the caller's obligation.
        unsafe {
            if letter != b'u' {
                return self.prefix([b'\\', letter], 2);
            }
            let last = b"0123456789abcdef"[usize::from(byte % 16)];
            self.prefix([b'\\', b'u', b'0', b'0', b'0' + byte / 16, last], 6)
        }
    }
}
