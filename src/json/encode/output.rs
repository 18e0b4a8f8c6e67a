//! The buffer that JSON is written to, with the writers of strings and numbers.
//!
//! Each writer has a fast path that may write past its text, and is taken only where there is
//! room for that. Otherwise it writes exactly, so a buffer that is large enough never grows.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use crate::json::block::{self, Block};

/// Takes what is written so far, so that a long text needs no long buffer.
pub(super) type Sink<'o> = &'o mut dyn FnMut(&[u8]);

/// Invariant: `cursor..limit` is the spare capacity of `buffer`, and all before it is written.
pub(super) struct Output<'o> {
    cursor: *mut u8,
    limit: *mut u8,
    buffer: &'o mut Vec<u8>,
    sink: Option<Sink<'o>>,
}

/// `,"key":`, ready to be copied in one piece.
pub(super) struct KeyText {
    head: [u8; 32],
    /// All but the first byte.
    rest: Box<[u8]>,
}

impl KeyText {
    pub(super) fn new(key: &str) -> Self {
        let mut rest = Vec::new();
        let mut output = Output::new(&mut rest, None);
        output.string(key);
        output.byte(b':');
        output.commit();
        let head = core::array::from_fn(|at| {
            *at.checked_sub(1).and_then(|at| rest.get(at)).unwrap_or(&b',')
        });
        Self { head, rest: rest.into() }
    }
}

impl<'o> Output<'o> {
    #[inline]
    pub(super) fn new(buffer: &'o mut Vec<u8>, sink: Option<Sink<'o>>) -> Self {
        let (cursor, limit) = spare(buffer);
        Self { cursor, limit, buffer, sink }
    }

    /// Makes what is written part of the buffer.
    #[inline]
    pub(super) fn commit(&mut self) {
        // SAFETY: by the invariant.
        unsafe { self.buffer.set_len(self.cursor.addr() - self.buffer.as_ptr().addr()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn room(&self) -> usize {
        self.limit.addr() - self.cursor.addr()
    }

    /// Writes through the buffer itself, which grows or goes to the sink if it must.
    #[cold]
    #[inline(never)]
    fn spill(&mut self, bytes: &[u8]) {
        self.commit();
        match &mut self.sink {
            Some(sink) if bytes.len() > self.buffer.capacity() - self.buffer.len() => {
                sink(self.buffer);
                sink(bytes);
                self.buffer.clear();
            }
            _ => self.buffer.extend_from_slice(bytes),
        }
        (self.cursor, self.limit) = spare(self.buffer);
    }

    /// Writes `value` at `offset` from the cursor, which stays.
    ///
    /// # Safety
    ///
    /// There must be room for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn put<T: Copy>(&mut self, offset: usize, value: T) {
        // SAFETY: the caller's obligation.
        unsafe { self.cursor.add(offset).cast::<T>().write_unaligned(value) }
    }

    /// # Safety
    ///
    /// The next `len` bytes must be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn advance(&mut self, len: usize) {
        // SAFETY: what is written lies in the buffer.
        self.cursor = unsafe { self.cursor.add(len) };
    }

    /// Writes the first `len` of `bytes`, by copying them all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn prefix<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        let len = len.min(N);
        if self.room() < N {
            return self.spill(&{ bytes }[..len]);
        }
        // SAFETY: there is room for all of them, and `len` is no more.
        unsafe {
            self.put(0, bytes);
            self.advance(len);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn exactly<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.prefix(*bytes, N);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn byte(&mut self, byte: u8) {
        self.prefix([byte], 1);
    }

    #[inline]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        if self.room() < bytes.len() {
            return self.spill(bytes);
        }
        // SAFETY: there is room, and `bytes` cannot lie in the spare capacity.
        unsafe {
            self.cursor.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.advance(bytes.len());
        }
    }

    /// Writes `separator`, then the key and its colon.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn key(&mut self, separator: u8, key: &KeyText) {
        if self.room() < key.head.len() || key.rest.len() >= key.head.len() {
            return self.long_key(separator, key);
        }
        // SAFETY: there is room for the head, which holds the whole key.
        unsafe {
            self.put(0, key.head);
            self.put(0, separator);
            self.advance(key.rest.len() + 1);
        }
    }

    #[inline(never)]
    fn long_key(&mut self, separator: u8, key: &KeyText) {
        self.byte(separator);
        self.bytes(&key.rest);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn boolean(&mut self, value: bool) {
        self.prefix(if value { *b"true    " } else { *b"false   " }, 5 - usize::from(value));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn unsigned(&mut self, value: u64) {
        if value < EIGHT_DIGITS { self.leading_digits(value) } else { self.many_digits(value) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn signed(&mut self, value: i64) {
        self.prefix([b'-'], usize::from(value < 0));
        self.unsigned(value.unsigned_abs());
    }

    /// Writes a number below 10^8, without its leading zeros.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leading_digits(&mut self, value: u64) {
        let digits = eight_digits(value);
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        self.prefix(((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn many_digits(&mut self, value: u64) {
        let (high, low) = (value / EIGHT_DIGITS, value % EIGHT_DIGITS);
        if high < 10 {
            self.byte(b'0' + high as u8);
        } else if high < EIGHT_DIGITS {
            self.leading_digits(high);
        } else {
            self.leading_digits(high / EIGHT_DIGITS);
            self.exactly(&(eight_digits(high % EIGHT_DIGITS) | ZEROS).to_le_bytes());
        }
        self.exactly(&(eight_digits(low) | ZEROS).to_le_bytes());
    }

    /// Writes a finite float in the fewest digits that read back as it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn float(&mut self, value: impl zmij::Float) {
        const { assert!(align_of::<zmij::Buffer>() == 1) };
        if self.room() < size_of::<zmij::Buffer>() {
            return self.spill(zmij::Buffer::new().format_finite(value).as_bytes());
        }
        // SAFETY: there is room, so the spare capacity can serve as the formatter's buffer.
        let text = unsafe { &mut *self.cursor.cast::<core::mem::MaybeUninit<zmij::Buffer>>() }
            .write(zmij::Buffer::new())
            .format_finite(value);
        let (start, len) = (text.as_ptr(), text.len());
        if start != self.cursor {
            // SAFETY: the text is valid, and short enough for the buffer that it was made for.
            unsafe { self.cursor.copy_from(start, len) };
        }
        // SAFETY: the text stands at the cursor.
        unsafe { self.advance(len) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn string(&mut self, text: &str) {
        let (bytes, len) = (text.as_bytes(), text.len());
        // SAFETY: there is room for the text after one byte.
        if self.room() < len + 2 || !unsafe { self.copy_if_plain(bytes) } {
            return self.escaped_string(text);
        }
        // SAFETY: there is room for the quotes, and the text stands between them.
        unsafe {
            self.put(0, b'"');
            self.put(len + 1, b'"');
            self.advance(len + 2);
        }
    }

    /// Copies `bytes` to one byte past the cursor, and says whether none needs an escape. Pieces
    /// that overlap cover every length without a loop over single bytes.
    ///
    /// # Safety
    ///
    /// There must be room for them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_if_plain(&mut self, bytes: &[u8]) -> bool {
        let len = bytes.len();
        let copy = |at: usize, piece: &[u8]| {
            // SAFETY: each piece is the part of `bytes` that starts at `at`.
            unsafe { self.cursor.add(1 + at).copy_from_nonoverlapping(piece.as_ptr(), piece.len()) }
        };
        let last: Block = if let Some(tail) = bytes.last_chunk::<{ block::LEN }>() {
            for (index, block) in bytes[..len - 1].as_chunks().0.iter().enumerate() {
                copy(index * block::LEN, block);
                if block::plain_prefix(block) < block::LEN {
                    return false;
                }
            }
            copy(len - block::LEN, tail);
            *tail
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>())
        {
            copy(0, head);
            copy(len - 8, tail);
            (u128::from(u64::from_ne_bytes(*head)) | u128::from(u64::from_ne_bytes(*tail)) << 64)
                .to_ne_bytes()
        } else if let (Some(head), Some(tail)) = (bytes.first_chunk::<4>(), bytes.last_chunk::<4>())
        {
            copy(0, head);
            copy(len - 4, tail);
            let both =
                u128::from(u32::from_ne_bytes(*head)) | u128::from(u32::from_ne_bytes(*tail)) << 32;
            (both | both << 64).to_ne_bytes()
        } else {
            return len == 0
                || [0, len / 2, len - 1].into_iter().fold(true, |all_plain, at| {
                    copy(at, &bytes[at..=at]);
                    all_plain & block::is_plain(bytes[at])
                });
        };
        block::plain_prefix(&last) == block::LEN
    }

    #[inline(never)]
    fn escaped_string(&mut self, text: &str) {
        self.byte(b'"');
        self.escaped(text);
        self.byte(b'"');
    }

    /// Writes the inside of a string.
    #[inline]
    fn escaped(&mut self, text: &str) {
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let (plain, scanned) = match rest.first_chunk() {
                Some(block) => {
                    let plain = block::plain_prefix(block);
                    self.prefix(*block, plain);
                    (plain, block::LEN)
                }
                None => {
                    let plain = rest.iter().take_while(|&&byte| block::is_plain(byte)).count();
                    self.bytes(&rest[..plain]);
                    (plain, rest.len())
                }
            };
            if plain < scanned {
                self.escape(rest[plain]);
            }
            rest = &rest[scanned.min(plain + 1)..];
        }
    }

    #[inline]
    fn escape(&mut self, byte: u8) {
        let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit & 0xF)];
        let letter = match byte {
            b'"' | b'\\' => byte,
            0x08 => b'b',
            0x0C => b'f',
            b'\n' => b'n',
            b'\r' => b'r',
            b'\t' => b't',
            _ => return self.exactly(&[b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte)]),
        };
        self.exactly(&[b'\\', letter]);
    }
}

/// Writes the inside of a string.
impl fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.escaped(text);
        Ok(())
    }
}

#[inline]
fn spare(buffer: &mut Vec<u8>) -> (*mut u8, *mut u8) {
    let start = buffer.as_mut_ptr();
    (start.wrapping_add(buffer.len()), start.wrapping_add(buffer.capacity()))
}

const EIGHT_DIGITS: u64 = 100_000_000;
const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// The digits of a number below 10^8, the first in the lowest byte. Each step splits all lanes
/// of the word in two at once, dividing by multiplication.
#[cfg_attr(not(debug_assertions), inline(always))]
fn eight_digits(value: u64) -> u64 {
    let high = u64::from(value as u32 / 10_000);
    let quads = high | (value - high * 10_000) << 32;
    let hundreds = ((quads * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let pairs = hundreds | (quads - hundreds * 100) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    tens | (pairs - tens * 10) << 8
}

/// The text that an [`Output`] wrote to an empty buffer, or an indented copy of it.
#[inline]
pub(super) fn into_string(text: Vec<u8>) -> alloc::string::String {
    debug_assert!(core::str::from_utf8(&text).is_ok());
    // SAFETY: the encoder writes only ASCII and whole `str`s, and cuts them only beside ASCII.
    unsafe { alloc::string::String::from_utf8_unchecked(text) }
}
