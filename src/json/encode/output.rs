//! The buffer that JSON is written to.
//!
//! Writers check for room once and may then write past their text. Near the end of the buffer
//! they write to a spill buffer, which is copied exactly, so a buffer that is large enough never grows.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::cursor::Cursor;
use crate::json::block::{self, Block};

/// Takes what is written so far, so that a long text needs no long buffer.
pub(super) type Sink<'o> = &'o mut dyn FnMut(&[u8]);

pub(super) type SpillBuffer = MaybeUninit<[u8; 256]>;

/// The room at a cursor that is [`ready`](Output::ready): for 32 bytes, and then for any value.
const SLACK: usize = 32 + Cursor::ROOM;

/// Invariant: the cursor and the limit lie in the spill buffer if `is_spilling`, and otherwise in the spare
/// capacity of `buffer`. All before the cursor is written, and the limit is [`SLACK`] from the end.
///
/// The unsafe methods take the cursor from their caller, who must have kept that true of it.
pub(super) struct Output<'o> {
    cursor: Cursor,
    limit: Cursor,
    buffer: &'o mut Vec<u8>,
    sink: Option<Sink<'o>>,
    spill: *mut u8,
    is_spilling: bool,
    borrows: PhantomData<&'o mut SpillBuffer>,
}

impl<'o> Output<'o> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        buffer: &'o mut Vec<u8>,
        spill: &'o mut SpillBuffer,
        sink: Option<Sink<'o>>,
    ) -> Self {
        let (spill, borrows) = (spill.as_mut_ptr().cast(), PhantomData);
        let (cursor, limit, is_spilling) = open(buffer, spill);
        Self { cursor, limit, buffer, sink, spill, is_spilling, borrows }
    }

    /// Makes what is written part of the buffer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish(mut self) {
        self.commit();
    }

    /// After this the cursor is stale.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn commit(&mut self) {
        match self.is_spilling {
            true => self.copy_spill(),
            // SAFETY: by the invariant.
            false => unsafe {
                self.buffer.set_len(self.cursor.0.addr() - self.buffer.as_ptr().addr())
            },
        }
    }

    #[cold]
    fn copy_spill(&mut self) {
        let len = self.cursor.0.addr() - self.spill.addr();
        // SAFETY: by the invariant.
        self.buffer.extend_from_slice(unsafe { core::slice::from_raw_parts(self.spill, len) });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cursor(&self) -> Cursor {
        self.cursor
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn set_cursor(&mut self, cursor: Cursor) {
        self.cursor = cursor;
    }

    /// The cursor, moved if need be to where it has [`SLACK`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn ready(&mut self, cursor: Cursor) -> Cursor {
        if cursor <= self.limit { cursor } else { self.move_on(cursor) }
    }

    #[cold]
    #[inline(never)]
    fn move_on(&mut self, cursor: Cursor) -> Cursor {
        self.cursor = cursor;
        self.commit();
        if let Some(sink) = &mut self.sink {
            sink(self.buffer);
            self.buffer.clear();
        }
        (self.cursor, self.limit, self.is_spilling) = open(self.buffer, self.spill);
        self.cursor
    }

    /// Writes `text` as a string. The cursor must have its [`ROOM`](Cursor::ROOM).
    #[inline(never)]
    pub(super) unsafe fn string_at(&mut self, cursor: Cursor, text: &str) -> Cursor {
        let (bytes, len) = (text.as_bytes(), text.len());
        // SAFETY: a short text fits the cursor's room with its quotes, and a long one is checked to.
        unsafe {
            let cursor = cursor.byte(b'"');
            let Some(&last) = bytes.last_chunk::<{ block::LEN }>() else {
                return match cursor.copy_if_plain(bytes) {
                    true => cursor.after(len).byte(b'"'),
                    false => self.rest_of_string(cursor, bytes, 0),
                };
            };
            let mut done = 0;
            if cursor.0.addr() + len <= self.limit.0.addr() {
                while done < len - block::LEN {
                    let block = bytes.as_ptr().add(done).cast::<Block>().read();
                    if block::plain_prefix(&block) < block::LEN {
                        return self.rest_of_string(cursor.after(done), bytes, done);
                    }
                    cursor.put(done, block);
                    done += block::LEN;
                }
                if block::plain_prefix(&last) == block::LEN {
                    cursor.put(len - block::LEN, last);
                    return cursor.after(len).byte(b'"');
                }
            }
            self.rest_of_string(cursor.after(done), bytes, done)
        }
    }

    /// Writes `bytes` from `done` on, and the closing quote.
    #[inline(never)]
    unsafe fn rest_of_string(&mut self, cursor: Cursor, bytes: &[u8], done: usize) -> Cursor {
        // SAFETY: the caller's obligation.
        unsafe {
            let cursor = self.escaped(cursor, bytes, done);
            self.ready(cursor).byte(b'"')
        }
    }

    /// Writes `bytes` from `done` on as the inside of a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn escaped(&mut self, mut cursor: Cursor, bytes: &[u8], done: usize) -> Cursor {
        // The last bytes are read from a copy, behind which a whole block can be read.
        let mut padded = [b' '; 2 * block::LEN];
        match bytes.last_chunk::<{ block::LEN }>() {
            Some(last) => padded[..block::LEN].copy_from_slice(last),
            None => padded[block::LEN - bytes.len()..block::LEN].copy_from_slice(bytes),
        }
        let mut rest = &bytes[done..];
        loop {
            let block = match rest.first_chunk() {
                Some(block) => block,
                None => padded[block::LEN - rest.len()..].first_chunk().unwrap_or(&[0; block::LEN]),
            };
            let plain = block::plain_prefix(block);
            // SAFETY: the caller's obligation; the slack holds a block and an escape.
            unsafe {
                cursor = self.ready(cursor).prefix(*block, 0);
                if let Some(&byte) = block.get(plain) {
                    (cursor, rest) = (cursor.after(plain).escape(byte), &rest[plain + 1..]);
                } else if let Some(later) = rest.get(block::LEN..) {
                    (cursor, rest) = (cursor.after(block::LEN), later);
                } else {
                    return cursor.after(rest.len());
                }
            }
        }
    }

    pub(super) fn string(&mut self, text: &str) {
        // SAFETY: it is this output's cursor.
        unsafe {
            let cursor = self.ready(self.cursor);
            self.cursor = self.string_at(cursor, text);
        }
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(SLACK) {
            // SAFETY: it is this output's cursor, and the piece fits the slack.
            self.cursor = unsafe { self.ready(self.cursor).bytes(piece) };
        }
    }

    pub(super) fn byte(&mut self, byte: u8) {
        // SAFETY: it is this output's cursor.
        self.cursor = unsafe { self.ready(self.cursor).byte(byte) };
    }

    pub(super) fn integer(&mut self, is_negative: bool, magnitude: u64) {
        // SAFETY: it is this output's cursor.
        self.cursor = unsafe { self.ready(self.cursor).sign(is_negative).unsigned(magnitude) };
    }

    /// Writes `value` in the fewest digits that read back as it, unless it is not finite.
    pub(super) fn float(&mut self, value: impl zmij::Float + Into<f64>) -> Option<()> {
        // SAFETY: it is this output's cursor.
        self.cursor = unsafe { self.ready(self.cursor).any_float(value) }?;
        Some(())
    }
}

/// The cursor and limit at the end of `buffer`, or else in the spill buffer, and whether it is the latter.
#[cfg_attr(not(debug_assertions), inline(always))]
fn open(buffer: &mut Vec<u8>, spill: *mut u8) -> (Cursor, Cursor, bool) {
    let end = Cursor(buffer.as_mut_ptr()).after(buffer.len());
    match (buffer.capacity() - buffer.len()).checked_sub(SLACK) {
        Some(room) => (end, end.after(room), false),
        None => (Cursor(spill), Cursor(spill).after(size_of::<SpillBuffer>() - SLACK), true),
    }
}

/// Writes the inside of a string.
impl fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: it is this output's cursor.
        self.cursor = unsafe { self.escaped(self.cursor, text.as_bytes(), 0) };
        Ok(())
    }
}

/// The text that an [`Output`] wrote to an empty buffer, or an indented copy of it.
#[inline]
pub(super) fn into_string(text: Vec<u8>) -> alloc::string::String {
    debug_assert!(core::str::from_utf8(&text).is_ok());
    // SAFETY: the encoder writes only ASCII and whole `str`s, and cuts them only beside ASCII.
    unsafe { alloc::string::String::from_utf8_unchecked(text) }
}
