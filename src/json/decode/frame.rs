//! Taking the bytes of one value from a reader, and no more.

use alloc::vec::Vec;
use std::io::{self, BufRead};

use super::{BYTE_ORDER_MARK, Decoder};
use crate::json::comments::{self, Within};
use crate::json::lex::Reader;
use crate::json::{block, report};
use crate::{Error, Position};

/// A value is first checked for junk when it has this many bytes, and again at four times as many.
const FIRST_CHECK: usize = 8 << 10;

/// What ends a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framing {
    /// The end of the input.
    Document,
    /// Its own last byte.
    Values,
    /// The end of its line.
    Lines,
    /// As for `Values`, but a bracket, comma or colon stands alone.
    Tokens,
}

/// The bytes of one value, as far as they have come. It keeps them when the reader fails.
pub(super) struct Frame {
    pub(super) framing: Framing,
    pub(super) bytes: Vec<u8>,
    /// Where the bytes start in the input.
    pub(super) start: Position,
    /// Where the last comment before the bytes starts.
    comment: Position,
    scanner: Scanner,
    next_check: usize,
    /// How many bytes of a line that was cut are taken from the reader, but not kept.
    passed: usize,
}

/// How a frame ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Input,
    Value,
    /// With a line break, which is taken too.
    Line,
    /// Before the value did, because it is past a limit or is not JSON. The decoder says which.
    Cut,
}

impl Frame {
    pub(super) fn new(framing: Framing) -> Self {
        let (start, scanner) = (report::START, Scanner::default());
        Self {
            framing,
            bytes: Vec::new(),
            start,
            comment: start,
            scanner,
            next_check: FIRST_CHECK,
            passed: 0,
        }
    }

    /// Gives an error about the bytes, which came to this `end`, its place in the whole input.
    pub(super) fn placed(&self, error: Error, end: End) -> Error {
        let ends_early = error.ends_early() && end == End::Input;
        report::shift(error.located(0), self.start).ending_early(ends_early)
    }

    /// Moves on to what follows the bytes.
    pub(super) fn advance(&mut self, end: End) {
        self.bytes.extend((end == End::Line).then_some(b'\n'));
        self.start = report::after(self.start, &self.bytes);
        self.bytes.clear();
        (self.scanner, self.next_check, self.passed) = (Scanner::default(), FIRST_CHECK, 0);
    }

    /// Drops the first `len` bytes of a string that goes on, and puts a quote for the last of them.
    pub(super) fn drop_string_start(&mut self, len: usize) {
        let end = report::after(self.start, &self.bytes[..len]);
        self.start = Position { column: end.column - 1, offset: end.offset - 1, ..end };
        self.bytes.drain(1..len);
    }

    /// Reads up to the end of the value. After an error it can be called again.
    pub(super) fn fill(
        &mut self,
        reader: &mut dyn BufRead,
        limits: &Decoder<'_>,
    ) -> io::Result<End> {
        while self.bytes.len() <= limits.max_size {
            if self.bytes.len() == self.next_check {
                if self.cut_junk(limits) {
                    return Ok(End::Cut);
                }
                self.next_check = self.next_check.saturating_mul(4);
            }
            let piece = match reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                // The caller need not wait for more of what is junk already.
                Err(_) if self.bytes.len() < FIRST_CHECK && self.cut_junk(limits) => {
                    return Ok(End::Cut);
                }
                Ok([]) => {
                    // The decoder names a comment that is not closed.
                    if self.bytes.is_empty() && self.scanner.within.is_block_comment() {
                        self.start = self.comment;
                        self.bytes.extend(b"/*");
                    }
                    return Ok(End::Input);
                }
                piece => piece?,
            };
            let (taken, end) = self.take(piece, limits);
            reader.consume(taken);
            if let Some(end) = end {
                return Ok(end);
            }
        }
        Ok(End::Cut)
    }

    fn cut_junk(&mut self, limits: &Decoder<'_>) -> bool {
        let len = junk_len(&self.bytes, limits);
        len.map(|len| self.passed = self.bytes.split_off(len).len()).is_some()
    }

    /// Takes what belongs to the value from `piece`, and gives how many bytes that is.
    fn take(&mut self, piece: &[u8], limits: &Decoder<'_>) -> (usize, Option<End>) {
        let blank = match self.framing {
            Framing::Document => 0,
            _ if limits.allows_comments => self.pass_comments(piece),
            _ => self.pass_spaces(piece),
        };
        let room = self.next_check.min(limits.max_size.saturating_add(1)) - self.bytes.len();
        let rest = &piece[blank..piece.len().min(blank.saturating_add(room))];
        // A byte order mark can come a byte at a time.
        let mark = BYTE_ORDER_MARK.as_bytes();
        let is_mark = self.start.offset == 0
            && rest.first().is_some_and(|byte| {
                mark.strip_prefix(&*self.bytes).and_then(<[u8]>::first) == Some(byte)
            });
        let (len, end) = match self.framing {
            Framing::Document => (rest.len(), None),
            _ if is_mark => (1, None),
            Framing::Lines => self.scanner.line_end(rest, limits.allows_comments),
            Framing::Tokens
                if self.bytes.is_empty()
                    && rest.first().is_some_and(|it| b"[]{},:".contains(it)) =>
            {
                (1, Some(End::Value))
            }
            _ if limits.allows_comments => self.scanner.scan::<true>(rest, limits.max_depth),
            _ => self.scanner.scan::<false>(rest, limits.max_depth),
        };
        // Doubling would take twice the limit for the one byte beyond it.
        if self.bytes.len() + len > limits.max_size {
            self.bytes.reserve_exact(len);
        }
        self.bytes.extend_from_slice(&rest[..len]);
        if is_mark && self.framing != Framing::Document && self.bytes == mark {
            self.start.offset = mark.len();
            self.bytes.clear();
        }
        (blank + len + usize::from(end == Some(End::Line)), end)
    }

    /// Passes the whitespace before the value, and gives how many bytes of `piece` that is.
    fn pass_spaces(&mut self, piece: &[u8]) -> usize {
        let is_before = self.bytes.is_empty();
        let len = piece.iter().take_while(|&&byte| is_before && block::is_space(byte)).count();
        self.start = report::after(self.start, &piece[..len]);
        len
    }

    /// The same for whitespace and comments. A slash is kept until it proves to start one.
    fn pass_comments(&mut self, piece: &[u8]) -> usize {
        for (at, &byte) in piece.iter().enumerate() {
            let (before, after) = (self.scanner.within, self.scanner.within.after(byte));
            match *self.bytes {
                [] if after == Within::Slash => self.bytes.push(byte),
                [] if before.is_comment() || block::is_space(byte) => {
                    self.start = report::after(self.start, &[byte]);
                }
                [b'/'] if after.is_comment() => {
                    self.comment = self.start;
                    self.start = report::after(self.start, &[b'/', byte]);
                    self.bytes.clear();
                }
                _ => return at,
            }
            self.scanner.within = after;
        }
        piece.len()
    }

    /// Passes the rest of a line that was cut, without keeping it. It gives false if that is past
    /// the limit too. After an error it can be called again.
    pub(super) fn pass_line(
        &mut self,
        reader: &mut dyn BufRead,
        limits: &Decoder<'_>,
    ) -> io::Result<bool> {
        while self.bytes.len() + self.passed <= limits.max_size {
            let piece = match reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                piece => piece?,
            };
            let (len, end) = self.scanner.line_end(piece, limits.allows_comments);
            let is_last = piece.is_empty();
            // A comment can span lines.
            self.start.line = report::after(self.start, &piece[..len]).line;
            reader.consume(len + usize::from(end.is_some()));
            self.passed += len;
            if end.is_some() || is_last {
                self.start.offset += self.passed;
                self.advance(End::Line);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// If no JSON value starts with `bytes`, how many of them show that without cutting a character.
fn junk_len(bytes: &[u8], limits: &Decoder<'_>) -> Option<usize> {
    /// A fault this near the end may be only a cut, as in `\ud83e` or `fals`.
    const LONGEST_TOKEN: usize = 8;
    let text = match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) if error.error_len().is_some() => return Some(bytes.len()),
        Err(error) => simdutf8::basic::from_utf8(&bytes[..error.valid_up_to()]).ok()?,
    };
    let plain = limits.allows_comments.then(|| comments::to_plain(text).0);
    let text = plain.as_deref().unwrap_or(text);
    let mut reader = Reader::new(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
    let levels = limits.max_depth.try_into().unwrap_or(u32::MAX);
    let error = reader.skip(levels).and_then(|()| reader.end()).err()?;
    let reached = error.position().map_or(0, Position::offset).max(reader.at);
    (reached + LONGEST_TOKEN < reader.text.len()).then_some(text.len())
}

/// Finds where a value ends, without reading past it and without checking it.
#[derive(Default)]
struct Scanner {
    depth: usize,
    is_in_string: bool,
    is_in_escape: bool,
    is_in_word: bool,
    /// Kept up only where comments are allowed.
    within: Within,
}

impl Scanner {
    /// How many of `bytes` belong to the line, and whether it ends with them.
    fn line_end(&mut self, bytes: &[u8], allows_comments: bool) -> (usize, Option<End>) {
        let end = if allows_comments {
            bytes.iter().position(|&byte| {
                self.within.pass(byte);
                byte == b'\n' && !self.within.is_block_comment()
            })
        } else {
            bytes.iter().position(|&byte| byte == b'\n')
        };
        end.map_or((bytes.len(), None), |len| (len, Some(End::Line)))
    }

    /// How many of `bytes` belong to the value, and whether it ends with them.
    fn scan<const COMMENTS: bool>(
        &mut self,
        bytes: &[u8],
        max_depth: usize,
    ) -> (usize, Option<End>) {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if self.is_in_word
                && (block::is_space(byte) || b"\"[]{},".contains(&byte) || COMMENTS && byte == b'/')
            {
                return (at, Some(End::Value));
            }
            at += 1;
            if COMMENTS && self.within.pass(byte) {
                continue;
            }
            match byte {
                _ if self.is_in_escape => self.is_in_escape = false,
                b'\\' if self.is_in_string => self.is_in_escape = true,
                b'"' => self.is_in_string ^= true,
                // No string spans lines, so a lost quote does not swallow the rest of the input.
                b'\n' if self.is_in_string => return (at, Some(End::Cut)),
                _ if self.is_in_string => {
                    at = block::run_end(bytes, at, block::plain_prefix, block::is_plain)
                }
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => self.is_in_word = self.depth == 0,
            }
            if self.depth > max_depth {
                return (at, Some(End::Cut));
            } else if self.depth == 0 && !self.is_in_string && !self.is_in_word {
                return (at, Some(End::Value));
            }
        }
        (at, None)
    }
}
