//! The buffer that JSON is written to.
//!
//! Writers check for room once and may then write past their text. Near the end of the buffer
//! they write to an annex, which is copied exactly, so a buffer that is large enough never grows.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::pen::Pen;
use crate::json::block::{self, Block};

/// Takes what is written so far, so that a long text needs no long buffer.
pub(super) type Sink<'o> = &'o mut dyn FnMut(&[u8]);

pub(super) type Annex = MaybeUninit<[u8; 256]>;

/// The room at a pen that is [`ready`](Output::ready): for 32 bytes, and then for any value.
const SLACK: usize = 32 + Pen::ROOM;

/// Invariant: the pen and the brink lie in the annex if `is_in_annex`, and otherwise in the spare
/// capacity of `buffer`. All before the pen is written, and the brink is [`SLACK`] from the end.
///
/// The unsafe methods take the pen from their caller, who must have kept that true of it.
pub(super) struct Output<'o> {
    pen: Pen,
    brink: Pen,
    buffer: &'o mut Vec<u8>,
    sink: Option<Sink<'o>>,
    annex: *mut u8,
    is_in_annex: bool,
    borrows: PhantomData<&'o mut Annex>,
}

impl<'o> Output<'o> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        buffer: &'o mut Vec<u8>,
        annex: &'o mut Annex,
        sink: Option<Sink<'o>>,
    ) -> Self {
        let (annex, borrows) = (annex.as_mut_ptr().cast(), PhantomData);
        let (pen, brink, is_in_annex) = open(buffer, annex);
        Self { pen, brink, buffer, sink, annex, is_in_annex, borrows }
    }

    /// Makes what is written part of the buffer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish(mut self) {
        self.commit();
    }

    /// After this the pen is stale.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn commit(&mut self) {
        match self.is_in_annex {
            true => self.copy_annex(),
            // SAFETY: by the invariant.
            false => unsafe {
                self.buffer.set_len(self.pen.0.addr() - self.buffer.as_ptr().addr())
            },
        }
    }

    #[cold]
    fn copy_annex(&mut self) {
        let len = self.pen.0.addr() - self.annex.addr();
        // SAFETY: by the invariant.
        self.buffer.extend_from_slice(unsafe { core::slice::from_raw_parts(self.annex, len) });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pen(&self) -> Pen {
        self.pen
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn set_pen(&mut self, pen: Pen) {
        self.pen = pen;
    }

    /// The pen, moved if need be to where it has [`SLACK`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn ready(&mut self, pen: Pen) -> Pen {
        if pen <= self.brink { pen } else { self.move_on(pen) }
    }

    #[cold]
    #[inline(never)]
    fn move_on(&mut self, pen: Pen) -> Pen {
        self.pen = pen;
        self.commit();
        if let Some(sink) = &mut self.sink {
            sink(self.buffer);
            self.buffer.clear();
        }
        (self.pen, self.brink, self.is_in_annex) = open(self.buffer, self.annex);
        self.pen
    }

    /// Writes `text` as a string. The pen must have its [`ROOM`](Pen::ROOM).
    #[inline(never)]
    pub(super) unsafe fn string_at(&mut self, pen: Pen, text: &str) -> Pen {
        let (bytes, len) = (text.as_bytes(), text.len());
        // SAFETY: a short text fits the pen's room with its quotes, and a long one is checked to.
        unsafe {
            let pen = pen.byte(b'"');
            let Some(&last) = bytes.last_chunk::<{ block::LEN }>() else {
                return match pen.copy_if_plain(bytes) {
                    true => pen.after(len).byte(b'"'),
                    false => self.rest_of_string(pen, bytes, 0),
                };
            };
            let mut done = 0;
            if pen.0.addr() + len <= self.brink.0.addr() {
                while done < len - block::LEN {
                    let block = bytes.as_ptr().add(done).cast::<Block>().read();
                    if block::plain_prefix(&block) < block::LEN {
                        return self.rest_of_string(pen.after(done), bytes, done);
                    }
                    pen.put(done, block);
                    done += block::LEN;
                }
                if block::plain_prefix(&last) == block::LEN {
                    pen.put(len - block::LEN, last);
                    return pen.after(len).byte(b'"');
                }
            }
            self.rest_of_string(pen.after(done), bytes, done)
        }
    }

    /// Writes `bytes` from `done` on, and the closing quote.
    #[inline(never)]
    unsafe fn rest_of_string(&mut self, pen: Pen, bytes: &[u8], done: usize) -> Pen {
        // SAFETY: the caller's obligation.
        unsafe {
            let pen = self.escaped(pen, bytes, done);
            self.ready(pen).byte(b'"')
        }
    }

    /// Writes `bytes` from `done` on as the inside of a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn escaped(&mut self, mut pen: Pen, bytes: &[u8], done: usize) -> Pen {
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
                pen = self.ready(pen).prefix(*block, 0);
                if let Some(&byte) = block.get(plain) {
                    (pen, rest) = (pen.after(plain).escape(byte), &rest[plain + 1..]);
                } else if let Some(later) = rest.get(block::LEN..) {
                    (pen, rest) = (pen.after(block::LEN), later);
                } else {
                    return pen.after(rest.len());
                }
            }
        }
    }

    pub(super) fn string(&mut self, text: &str) {
        // SAFETY: it is this output's pen.
        unsafe {
            let pen = self.ready(self.pen);
            self.pen = self.string_at(pen, text);
        }
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(SLACK) {
            // SAFETY: it is this output's pen, and the piece fits the slack.
            self.pen = unsafe { self.ready(self.pen).bytes(piece) };
        }
    }

    pub(super) fn byte(&mut self, byte: u8) {
        // SAFETY: it is this output's pen.
        self.pen = unsafe { self.ready(self.pen).byte(byte) };
    }

    pub(super) fn integer(&mut self, is_negative: bool, magnitude: u64) {
        // SAFETY: it is this output's pen.
        self.pen = unsafe { self.ready(self.pen).sign(is_negative).unsigned(magnitude) };
    }

    /// Writes `value` in the fewest digits that read back as it, unless it is not finite.
    pub(super) fn float(&mut self, value: impl zmij::Float + Into<f64>) -> Option<()> {
        // SAFETY: it is this output's pen.
        self.pen = unsafe { self.ready(self.pen).any_float(value) }?;
        Some(())
    }
}

/// The pen and brink at the end of `buffer`, or else in the annex, and whether it is the latter.
#[cfg_attr(not(debug_assertions), inline(always))]
fn open(buffer: &mut Vec<u8>, annex: *mut u8) -> (Pen, Pen, bool) {
    let end = Pen(buffer.as_mut_ptr()).after(buffer.len());
    match (buffer.capacity() - buffer.len()).checked_sub(SLACK) {
        Some(room) => (end, end.after(room), false),
        None => (Pen(annex), Pen(annex).after(size_of::<Annex>() - SLACK), true),
    }
}

/// Writes the inside of a string.
impl fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: it is this output's pen.
        self.pen = unsafe { self.escaped(self.pen, text.as_bytes(), 0) };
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
