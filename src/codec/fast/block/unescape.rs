//! Replacing the escapes of a string.

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::{CHUNK, Scan, chunk_at};
use crate::descriptor::hint::{out_of_line, unlikely};

/// A chunk, the rest of an escape that starts in it, and a chunk after that.
const SPAN: usize = 2 * CHUNK + 16;

/// How much of the result is gathered on the stack before it moves to the heap.
const PIECE: usize = 4096;

/// The text from `start` up to a double quote with its escapes replaced, and the offset after that
/// quote. The error is the offset of a control character, a bad escape or the end of the text.
///
/// One scan finds every stop in a chunk, so no load waits for the escape before it. For `ab\ncd"`
/// it copies a whole chunk, writes a line break over the backslash, copies a chunk from `c` on
/// after that, and keeps five bytes.
#[inline(never)]
pub(crate) fn unescaped(text: &str, start: usize) -> Result<(String, usize), usize> {
    let rest = text.get(start..).ok_or(start)?;
    Scan::with_widest(
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |scan| by_chunks(scan, rest, text.len()),
    )
}

/// The same for the `text` at the end of one of `total` bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
fn by_chunks(mut scan: Scan, text: &str, total: usize) -> Result<(String, usize), usize> {
    let mut piece = MaybeUninit::<[u8; PIECE + SPAN]>::uninit();
    let (piece, mut earlier) = (piece.as_mut_ptr().cast::<u8>(), Vec::new());
    // SAFETY: each call passes `len`, up to which the piece is written.
    let written = move |len| unsafe { core::slice::from_raw_parts(piece, len) };
    // `rest` starts with the chunk, whose first `done` bytes are passed.
    let (mut rest, mut done, mut len) = (text.as_bytes(), 0, 0);
    let mut padded = MaybeUninit::uninit();
    let mut span = span_of(rest, &mut padded);
    scan.start(chunk_at(span, 0));
    loop {
        let mut stops = scan.advance(chunk_at(span, 0), chunk_at(span, CHUNK)) & u64::MAX << done;
        loop {
            // SAFETY: `done` is less than 12 past the chunk, so the span has a chunk after it. So
            // has the piece: `len` is at most `PIECE + done`, as no escape is shorter than its meaning.
            unsafe { piece.add(len).copy_from_nonoverlapping(span.as_ptr().add(done), CHUNK) };
            if stops == 0 {
                break;
            }
            let at = stops.trailing_zeros() as usize;
            // The stops before `done` are cleared, so this keeps a part of what is just copied.
            len += at - done;
            if span[at] != b'\\' {
                let offset = total - rest.len() + at;
                if span[at] != b'"' {
                    return Err(offset);
                }
                // SAFETY: they are whole characters, and parts of the text that each start at its
                // start or after ASCII, and end before ASCII.
                let text = unsafe { String::from_utf8_unchecked(joined(earlier, written(len))) };
                return Ok((text, offset + 1));
            }
            // SAFETY: `len` is at most `PIECE + at`, and `at` lies in the chunk.
            let put =
                move |bytes: [u8; 4]| unsafe { piece.add(len).cast::<[u8; 4]>().write(bytes) };
            let meaning = MEANINGS[usize::from(span[at + 1])];
            if meaning != 0 {
                put([meaning, 0, 0, 0]);
                (len, done, stops) = (len + 1, at + 2, stops & !3 << at);
                continue;
            }
            let Some(character) = character(&span[at..]) else {
                return Err(total - rest.len() + at);
            };
            let mut bytes = [0; 4];
            let added = character.encode_utf8(&mut bytes).len();
            put(bytes);
            (len, done, stops) = match added {
                4 => (len + 4, at + 12, stops & !0xFFF << at),
                _ => (len + added, at + 6, stops & (stops - 1)),
            };
        }
        // The padding is a stop, so `rest` has the whole chunk.
        (rest, len) = (&rest[CHUNK..], len + CHUNK.saturating_sub(done));
        done = done.saturating_sub(CHUNK);
        if len > PIECE {
            set_aside(&mut earlier, written(len), rest.len());
            len = 0;
        }
        span = span_of(rest, &mut padded);
    }
}

/// The start of `rest`, with zeros past its end.
#[cfg_attr(not(debug_assertions), inline(always))]
fn span_of<'s>(rest: &'s [u8], padded: &'s mut MaybeUninit<[u8; SPAN]>) -> &'s [u8; SPAN] {
    rest.first_chunk().unwrap_or_else(|| {
        unlikely();
        let padded = padded.write([0; SPAN]);
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// Adds `piece` to `earlier`, which at most `left` bytes will follow.
#[cold]
#[inline(never)]
fn set_aside(earlier: &mut Vec<u8>, piece: &[u8], left: usize) {
    if earlier.capacity() - earlier.len() < piece.len() {
        earlier.reserve_exact(piece.len() + left.min(3 * (earlier.len() + piece.len())));
    }
    earlier.extend_from_slice(piece);
}

/// Both, with no capacity to spare.
#[inline(always)]
fn joined(mut earlier: Vec<u8>, last: &[u8]) -> Vec<u8> {
    if earlier.is_empty() {
        return last.to_vec();
    }
    out_of_line(|| {
        set_aside(&mut earlier, last, 0);
        earlier.shrink_to_fit();
        earlier
    })
}

/// The character of the `\uXXXX` that `bytes` start with, or of the surrogate pair.
#[cfg_attr(not(debug_assertions), inline(always))]
fn character(bytes: &[u8]) -> Option<char> {
    let first = code_unit(bytes.first_chunk()?)?;
    match char::from_u32(first.into()) {
        None => char::decode_utf16([first, code_unit(bytes[6..].first_chunk()?)?]).next()?.ok(),
        whole => whole,
    }
}

/// The value of a `\uXXXX`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn code_unit(escape: &[u8; 6]) -> Option<u16> {
    /// The value of each hexadecimal digit, and -1 for any other byte.
    static DIGITS: [i8; 256] = {
        let (mut digits, mut byte) = ([-1; 256], 0);
        while byte < digits.len() {
            if let Some(digit) = (byte as u8 as char).to_digit(16) {
                digits[byte] = digit as i8;
            }
            byte += 1;
        }
        digits
    };
    let digit = |at: usize| i32::from(DIGITS[usize::from(escape[at])]);
    let unit = digit(2) << 12 | digit(3) << 8 | digit(4) << 4 | digit(5);
    u16::try_from(unit).ok().filter(|_| escape.starts_with(br"\u"))
}

/// Whether a backslash and `letter` are a whole escape.
#[inline(always)]
pub(crate) fn is_short_escape(letter: u8) -> bool {
    MEANINGS[usize::from(letter)] != 0
}

/// What each letter means after a backslash, or 0.
static MEANINGS: [u8; 256] = {
    let (mut table, letters, meanings, mut at) =
        ([0; 256], b"\"\\/bfnrt", b"\"\\/\x08\x0C\n\r\t", 0);
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};
