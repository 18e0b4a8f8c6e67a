//! The buffer that text is written to.
//!
//! Writers check for room once and may then write past their text. Near the end of the buffer
//! they write to a spill buffer, which is copied exactly, so a buffer that is large enough never grows.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use crate::codec::fast::block::{self, Block, CHUNK, Scan, chunk_at};
use crate::codec::text_syntax::{Ascii, TextSyntax, Token};
use crate::codec::write::digits::{
    Decimal, EIGHT_DIGITS, SIXTEEN_DIGITS, eight_digits, four_digits,
};
use crate::descriptor::hint::{out_of_line, unlikely};

/// Takes what is written so far, so that a long text needs no long buffer.
pub(crate) type Sink<'o> = &'o mut dyn FnMut(&[u8]);

pub(super) type SpillBuffer = MaybeUninit<[u8; 256]>;

/// The room at a cursor that is [`ready`](Output::ready): for 32 bytes, and then for any value.
const SLACK: usize = 32 + Cursor::ROOM;

/// From this length on, a string is worth a scan by chunks even if it has no escapes.
const LONG_STRING: usize = 4 * CHUNK;

/// Invariant (placed): the cursor and the limit lie in the spill buffer if `is_spilling`, and
/// otherwise in the spare capacity of `buffer`. All before the cursor is written, and the limit is
/// [`SLACK`] from the end.
/// Invariant (text): it takes only ASCII and whole `str`s, in which it replaces only ASCII.
///
/// The unsafe methods take the cursor from their caller. It is *current* if it is the latest that
/// this output has led to, and both invariants hold with it.
pub(in crate::codec) struct Output<'o, E> {
    cursor: Cursor,
    limit: Cursor,
    buffer: &'o mut Vec<u8>,
    sink: Option<Sink<'o>>,
    spill: *mut u8,
    is_spilling: bool,
    borrows: PhantomData<(&'o mut SpillBuffer, E)>,
}

impl<'o, E: TextSyntax> Output<'o, E> {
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
            // SAFETY: by "placed" the cursor lies within the capacity, and all before it is
            // written.
            false => unsafe {
                self.buffer.set_len(self.cursor.0.addr() - self.buffer.as_ptr().addr())
            },
        }
    }

    #[cold]
    fn copy_spill(&mut self) {
        let len = self.cursor.0.addr() - self.spill.addr();
        // SAFETY: by "placed" the spill buffer is written up to the cursor.
        self.buffer.extend_from_slice(unsafe { core::slice::from_raw_parts(self.spill, len) });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn set_cursor(&mut self, cursor: Cursor) {
        self.cursor = cursor;
    }

    /// The cursor, moved if need be to where it has [`SLACK`].
    ///
    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn ready(&mut self, cursor: Cursor) -> Cursor {
        // SAFETY: the caller's obligation.
        if cursor <= self.limit { cursor } else { unsafe { self.move_on(cursor) } }
    }

    /// # Safety
    ///
    /// `cursor` must be current.
    #[cold]
    #[inline(never)]
    unsafe fn move_on(&mut self, cursor: Cursor) -> Cursor {
        self.cursor = cursor;
        self.commit();
        if let Some(sink) = &mut self.sink {
            sink(self.buffer);
            self.buffer.clear();
        }
        (self.cursor, self.limit, self.is_spilling) = open(self.buffer, self.spill);
        self.cursor
    }

    /// Starts a line inside `level` brackets, if the text is indented. The cursor then has [`SLACK`].
    ///
    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn line_at(&mut self, mut cursor: Cursor, level: u32) -> Cursor {
        const SPACES: [u8; 32] = [b' '; 32];
        const BREAK: [u8; 32] = *b"\n                               ";
        if const { !E::IS_INDENTED } {
            return cursor;
        }
        let mut width = 1 + 2 * u64::from(level);
        // SAFETY: each write follows a `ready`, and the cursor passes only what that has written.
        unsafe {
            cursor = self.ready(cursor).prefix(BREAK, 0);
            while width > SPACES.len() as u64 {
                cursor = self.ready(cursor.after(SPACES.len())).prefix(SPACES, 0);
                width -= SPACES.len() as u64;
            }
            self.ready(cursor.after(width as usize))
        }
    }

    #[inline]
    pub(in crate::codec) fn line(&mut self, level: u32) {
        // SAFETY: the output's own cursor is current.
        self.cursor = unsafe { self.line_at(self.cursor, level) };
    }

    /// Writes `text` as a string.
    ///
    /// # Safety
    ///
    /// `cursor` must be current and have room.
    #[inline(never)]
    pub(super) unsafe fn string_at(&mut self, cursor: Cursor, text: &str) -> Cursor {
        let (bytes, len) = (text.as_bytes(), text.len());
        // SAFETY: a text shorter than a block fits the room with its quotes. A longer one is copied
        // only if it ends before the limit, and each block read starts at least a block before its
        // end.
        unsafe {
            let cursor = cursor.byte(Ascii::QUOTE);
            let Some(&last) = bytes.last_chunk::<{ block::LEN }>() else {
                return match cursor.copy_if_plain(bytes) {
                    true => cursor.after(len).byte(Ascii::QUOTE),
                    false => self.rest_of_string(cursor, bytes, 0),
                };
            };
            let mut done = 0;
            if len < LONG_STRING && cursor.0.addr() + len <= self.limit.0.addr() {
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
                    return cursor.after(len).byte(Ascii::QUOTE);
                }
            }
            self.rest_of_string(cursor.after(done), bytes, done)
        }
    }

    /// Writes `bytes` from `done` on, and the closing quote.
    ///
    /// # Safety
    ///
    /// `cursor` must be current, and `bytes` a `str` that is written up to `done`.
    #[inline(never)]
    unsafe fn rest_of_string(&mut self, cursor: Cursor, bytes: &[u8], done: usize) -> Cursor {
        // SAFETY: `escaped` has the same obligations, and `ready` gives room to the quote.
        unsafe {
            let cursor = self.escaped(cursor, &bytes[done..]);
            self.ready(cursor).byte(Ascii::QUOTE)
        }
    }

    /// Writes `rest` as the inside of a string.
    ///
    /// # Safety
    ///
    /// `cursor` must be current, and `rest` the end of a `str` whose start is written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn escaped(&mut self, cursor: Cursor, rest: &[u8]) -> Cursor {
        Scan::with_widest(
            #[cfg_attr(not(debug_assertions), inline(always))]
            // SAFETY: the caller's obligation.
            move |scan| unsafe { self.by_chunks(scan, cursor, rest) },
        )
    }

    /// One scan finds every stop in a chunk, so no load waits for the escape before it. After each
    /// escape it copies a whole chunk, and keeps the part up to the next stop.
    ///
    /// # Safety
    ///
    /// As for [`escaped`](Self::escaped).
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn by_chunks<'t>(
        &mut self,
        mut scan: Scan,
        mut cursor: Cursor,
        mut rest: &'t [u8],
    ) -> Cursor {
        const SPAN: usize = 2 * CHUNK;
        const { assert!(size_of::<u64>() + CHUNK <= SLACK) };
        // The last bytes are read from a copy, behind which a whole span can be read.
        let mut padded = [b' '; 2 * SPAN];
        match rest.last_chunk::<SPAN>() {
            Some(last) => padded[..SPAN].copy_from_slice(last),
            None => padded[SPAN - rest.len()..SPAN].copy_from_slice(rest),
        }
        let span_at = |rest: &'t [u8]| match rest.get(..SPAN) {
            Some(span) => span,
            None => &padded[SPAN - rest.len()..][..SPAN],
        };
        scan.start(chunk_at(span_at(rest), 0));
        loop {
            let (span, mut done) = (span_at(rest), 0);
            let mut stops = scan.advance(chunk_at(span, 0), chunk_at(span, CHUNK));
            block::prefetch_after(cursor.0);
            // SAFETY: the slack holds a token and then a chunk. The cursor passes only bytes of
            // `rest` that are just copied: the padding is plain, so each stop lies in `rest`.
            unsafe {
                cursor = self.ready(cursor);
                cursor.put(0, *chunk_at(span, 0));
                while stops != 0 {
                    let at = stops.trailing_zeros() as usize;
                    let escape = E::ESCAPES[usize::from(span[at]) % 128];
                    cursor = self.ready(cursor.after(at - done)).token(escape);
                    (done, stops) = (at + 1, stops & (stops - 1));
                    cursor.put(0, *chunk_at(span, done));
                }
            }
            if rest.len() <= CHUNK {
                return cursor.after(rest.len() - done);
            }
            (cursor, rest) = (cursor.after(CHUNK - done), &rest[CHUNK..]);
        }
    }

    pub(in crate::codec) fn string(&mut self, text: &str) {
        // SAFETY: the output's own cursor is current, and `ready` gives it room.
        unsafe {
            let cursor = self.ready(self.cursor);
            self.cursor = self.string_at(cursor, text);
        }
    }

    pub(in crate::codec) fn text(&mut self, text: &str) {
        for piece in text.as_bytes().chunks(SLACK) {
            // SAFETY: the output's own cursor is current, and the piece fits the slack.
            self.cursor = unsafe { self.ready(self.cursor).bytes(piece) };
        }
    }

    pub(in crate::codec) fn token(&mut self, token: Token) {
        // SAFETY: the output's own cursor is current, and `ready` gives it room.
        self.cursor = unsafe { self.ready(self.cursor).token(token) };
    }

    pub(in crate::codec) fn byte(&mut self, byte: Ascii) {
        // SAFETY: the output's own cursor is current, and `ready` gives it room.
        self.cursor = unsafe { self.ready(self.cursor).byte(byte) };
    }

    pub(in crate::codec) fn integer(&mut self, is_negative: bool, magnitude: u64) {
        // SAFETY: the output's own cursor is current, and `ready` gives it room.
        self.cursor =
            unsafe { self.ready(self.cursor).byte_if(is_negative, MINUS).unsigned(magnitude) };
    }

    /// Writes `value` in the fewest digits that read back as it, unless it is not finite.
    pub(in crate::codec) fn f64(&mut self, value: f64) -> Option<()> {
        // SAFETY: the output's own cursor is current, and `ready` gives it room.
        self.cursor = unsafe { self.ready(self.cursor).f64(value) }?;
        Some(())
    }

    /// The same for an `f32`.
    pub(in crate::codec) fn f32(&mut self, value: f32) -> Option<()> {
        // SAFETY: the output's own cursor is current, and `ready` gives it room.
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
impl<E: TextSyntax> fmt::Write for Output<'_, E> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the output's own cursor is current, and nothing of `text` is written yet.
        self.cursor = unsafe { self.escaped(self.cursor, text.as_bytes()) };
        Ok(())
    }
}

/// `text` as a string of the format.
pub(crate) fn quoted<E: TextSyntax>(text: &str) -> String {
    let (mut quoted, mut spill) = (Vec::with_capacity(text.len() + 2), SpillBuffer::uninit());
    let mut output = Output::<E>::new(&mut quoted, &mut spill, None);
    output.string(text);
    output.finish();
    // SAFETY: the buffer was empty, and holds all that the output took, which is UTF-8 by "text".
    unsafe { String::from_utf8_unchecked(quoted) }
}

/// Where the next byte goes. It is passed by value, so that it stays in a register.
///
/// Each method may write past its text, and gives the cursor after that text. A cursor *has room* if
/// [`ROOM`](Self::ROOM) bytes from it on are exclusive memory.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Cursor(*mut u8);

const MINUS: Ascii = Ascii::new(b'-');
const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

impl Cursor {
    pub(super) const ROOM: usize = 48;

    /// Writes `value` at `offset`.
    ///
    /// # Safety
    ///
    /// The bytes of a `T` at `offset` must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn put<T: Copy>(self, offset: usize, value: T) {
        // SAFETY: the caller vouches for these bytes, and the write needs no alignment.
        unsafe { self.0.add(offset).cast::<T>().write_unaligned(value) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn after(self, len: usize) -> Self {
        Self(self.0.wrapping_add(len))
    }

    /// Writes the first `len` bytes of `bytes` by copying them all.
    ///
    /// # Safety
    ///
    /// The bytes of a `T` from the cursor on must be exclusive memory. Its first `len` must exist,
    /// and be text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn prefix<T: Copy>(self, bytes: T, len: usize) -> Self {
        const { assert!(size_of::<T>() <= Self::ROOM) };
        // SAFETY: the caller vouches for a `T` at offset zero.
        unsafe { self.put(0, bytes) };
        self.after(len)
    }

    /// # Safety
    ///
    /// The byte at the cursor must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn byte(self, byte: Ascii) -> Self {
        // SAFETY: the caller's obligation.
        unsafe { self.byte_if(true, byte) }
    }

    /// # Safety
    ///
    /// The byte at the cursor must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn byte_if(self, is_due: bool, byte: Ascii) -> Self {
        // SAFETY: it writes the one byte that the caller vouches for.
        unsafe { self.prefix(byte.byte(), usize::from(is_due)) }
    }

    /// # Safety
    ///
    /// Eight bytes from the cursor on must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn token(self, token: Token) -> Self {
        let (word, len) = token.padded();
        // SAFETY: the word has eight bytes, and a token's length is at most that.
        unsafe { self.prefix(word, len) }
    }

    /// The same for bytes in memory, which then move as a few vectors.
    ///
    /// # Safety
    ///
    /// The bytes of a `T` from the cursor on must be exclusive memory. Its first `len` must exist,
    /// and be text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn prefix_of<T: Copy>(self, bytes: &T, len: usize) -> Self {
        const { assert!(size_of::<T>() <= Self::ROOM) };
        // SAFETY: the caller vouches for a `T` here; being exclusive, it does not overlap `bytes`.
        unsafe {
            self.0.copy_from_nonoverlapping(core::ptr::from_ref(bytes).cast(), size_of::<T>())
        };
        self.after(len)
    }

    /// # Safety
    ///
    /// 24 bytes from the cursor on must be exclusive memory.
    #[inline(never)]
    pub(super) unsafe fn unsigned(self, value: u64) -> Self {
        // SAFETY: at most twelve digits come before the last write, which has eight bytes.
        unsafe {
            if value < EIGHT_DIGITS {
                return self.leading_digits(value);
            }
            let (high, low) = (value / EIGHT_DIGITS, value % EIGHT_DIGITS);
            let cursor = match value {
                ..1_000_000_000 => self.prefix(b'0' + high as u8, 1),
                1_000_000_000..SIXTEEN_DIGITS => self.leading_digits(high),
                _ => self.few_digits(high / EIGHT_DIGITS).last_digits(high % EIGHT_DIGITS, 8),
            };
            cursor.last_digits(low, 8)
        }
    }

    /// # Safety
    ///
    /// 25 bytes from the cursor on must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn signed(self, value: i64) -> Self {
        // SAFETY: the sign leaves 24 of the 25 bytes.
        unsafe { self.byte_if(value < 0, MINUS).unsigned(value.unsigned_abs()) }
    }

    /// Writes a number below 10^8.
    ///
    /// # Safety
    ///
    /// Eight bytes from the cursor on must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn leading_digits(self, value: u64) -> Self {
        let digits = eight_digits(value);
        let zero_bits = (digits | 1 << 56).trailing_zeros() & !7;
        // SAFETY: it writes one `u64`, of which it keeps only digits.
        unsafe { self.prefix(((digits | ZEROS) >> zero_bits).to_le(), 8 - zero_bits as usize / 8) }
    }

    /// Writes a number below 10^4.
    ///
    /// # Safety
    ///
    /// Four bytes from the cursor on must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn few_digits(self, value: u64) -> Self {
        let digits = four_digits(value as u32);
        let zero_bits = (digits | 1 << 24).trailing_zeros() & !7;
        let text = (digits | ZEROS as u32) >> zero_bits;
        // SAFETY: it writes one `u32`, of which it keeps only digits.
        unsafe { self.prefix(text.to_le(), 4 - zero_bits as usize / 8) }
    }

    /// Writes `count` digits, from one to eight, of a number that has no more.
    ///
    /// # Safety
    ///
    /// Eight bytes from the cursor on must be exclusive memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn last_digits(self, value: u64, count: usize) -> Self {
        // SAFETY: it writes one `u64`, of which it keeps only digits.
        unsafe { self.prefix(((eight_digits(value) | ZEROS) >> (64 - 8 * count)).to_le(), count) }
    }

    /// Writes `value` in the fewest digits that read back as it, unless it is not finite.
    ///
    /// # Safety
    ///
    /// The cursor must have room.
    #[inline(never)]
    pub(super) unsafe fn f64(self, value: f64) -> Option<Self> {
        let Some(Decimal { whole, mut fraction, further_places }) = Decimal::of(value) else {
            // SAFETY: the caller's obligation.
            return unsafe { self.any_float(value) };
        };
        // SAFETY: a sign, 16 digits and a point, or fewer digits and five further places, come
        // before the last block: 18 and 16 bytes fit the room.
        unsafe {
            let signed = self.byte_if(value.is_sign_negative(), MINUS);
            let mut cursor = match whole {
                ..10_000 => signed.few_digits(whole),
                _ => out_of_line(move || signed.unsigned(whole)),
            }
            .prefix(b'.', 1);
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
    ///
    /// # Safety
    ///
    /// The cursor must have room.
    #[inline(never)]
    pub(super) unsafe fn any_float(self, value: impl zmij::Float + Into<f64>) -> Option<Self> {
        let mut buffer = zmij::Buffer::new();
        let text = value.into().is_finite().then(|| buffer.format_finite(value))?.as_bytes();
        // SAFETY: the text is ASCII, and is cut to the room.
        Some(unsafe { self.bytes(&text[..text.len().min(Self::ROOM)]) })
    }

    /// # Safety
    ///
    /// As many bytes as `bytes` has from the cursor on must be exclusive memory.
    #[inline]
    unsafe fn bytes(self, bytes: &[u8]) -> Self {
        // SAFETY: the caller vouches for this many bytes; being exclusive, they do not overlap
        // `bytes`.
        unsafe { self.0.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.after(bytes.len())
    }

    /// Copies fewer bytes than a block has, and says whether none needs an escape. Pieces that
    /// overlap cover every length without a loop.
    ///
    /// # Safety
    ///
    /// The cursor must have room, and `bytes` must be shorter than a block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_if_plain(self, bytes: &[u8]) -> bool {
        let len = bytes.len();
        // SAFETY: each piece goes to its own offset in `bytes`, which is shorter than the room.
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
}
