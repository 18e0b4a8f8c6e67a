//! JSON's tokens. Nothing here knows about types.

mod float;
pub(super) mod number;
mod scanner;
mod source;
mod string;
mod syntax;

use super::block::{self, block_at};
use crate::Error;
use crate::codec::depth::too_deep;
pub(super) use scanner::{KeyPattern, Scanner, Tail};
pub use source::Json;
pub(super) use source::bytes_of;

/// A position in a text.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'de> {
    pub(super) text: &'de str,
    pub(super) at: usize,
}

impl<'de> Reader<'de> {
    pub(super) fn new(text: &'de str) -> Self {
        Self { text, at: 0 }
    }

    /// The same text, from `at` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn from(self, at: usize) -> Self {
        Self { at, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bytes(&self) -> &'de [u8] {
        self.text.as_bytes()
    }

    /// The next byte, or 0 at the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn byte(&self) -> u8 {
        self.bytes().get(self.at).copied().unwrap_or(0)
    }

    /// Passes whitespace, and gives the byte after it, or 0 at the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn peek(&mut self) -> u8 {
        let byte = self.byte();
        if byte > b' ' {
            return byte;
        }
        // One space after a colon or comma is the commonest case by far.
        if let (b' ', Some(&next @ b'!'..)) = (byte, self.bytes().get(self.at + 1)) {
            self.at += 1;
            return next;
        }
        self.at = block::run_end(self.bytes(), self.at, block::space_prefix, block::is_space);
        self.byte()
    }

    /// Passes whitespace, and then `byte` if it is next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Passes `word` if it stands right here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eat_word<const N: usize>(&mut self, word: &[u8; N]) -> bool {
        let is_next = block_at(self.bytes(), self.at) == Some(word);
        if is_next {
            self.at += N;
        }
        is_next
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eat_null(&mut self) -> bool {
        self.peek() == b'n' && self.eat_word(b"null")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn boolean(&mut self) -> Option<bool> {
        self.peek();
        self.eat_word(b"true").then_some(true).or_else(|| self.eat_word(b"false").then_some(false))
    }

    /// Fails unless a key comes next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn require_key(&mut self) -> Result<(), Error> {
        if self.peek() == b'"' { Ok(()) } else { Err(self.unexpected("a key in double quotes")) }
    }

    /// Passes a key and its colon.
    #[inline]
    pub(super) fn key(&mut self) -> Result<alloc::borrow::Cow<'de, str>, Error> {
        self.require_key()?;
        let key = self.string()?;
        self.colon().map(|()| key)
    }

    #[inline]
    pub(super) fn colon(&mut self) -> Result<(), Error> {
        if self.eat(b':') { Ok(()) } else { Err(self.unexpected("`:` after the key")) }
    }

    /// Passes an opening bracket, and says whether anything stands before `close`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open(&mut self, close: u8) -> bool {
        self.at += 1;
        !self.eat(close)
    }

    /// Passes a comma and the whitespace after it and gives true, or passes `close`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn more(&mut self, close: u8) -> Result<bool, Error> {
        match self.peek() {
            b',' => {
                self.at += 1;
                self.peek();
                Ok(true)
            }
            byte if byte == close => {
                self.at += 1;
                Ok(false)
            }
            _ => Err(self.unexpected(if close == b'}' { "`,` or `}`" } else { "`,` or `]`" })),
        }
    }

    /// Passes one value and checks its syntax. It may nest `levels` deep.
    pub(super) fn skip(&mut self, levels: u32) -> Result<(), Error> {
        // One bit for each open bracket, set for an object, under a leading one. Full words wait
        // in `outer`.
        let (mut open, mut outer, mut left) = (1u64, alloc::vec::Vec::new(), levels);
        let close = |open: u64| if open & 1 == 1 { b'}' } else { b']' };
        loop {
            let mut more = false;
            match self.peek() {
                b'"' => self.skip_string()?,
                b'-' | b'0'..=b'9' => self.skip_number()?,
                b'[' | b'{' if left == 0 => return Err(too_deep().located(self.at)),
                bracket @ (b'[' | b'{') => {
                    more = self.open(close(u64::from(bracket == b'{')));
                    if more && open.leading_zeros() == 0 {
                        outer.push(core::mem::replace(&mut open, 1));
                    }
                    if more {
                        (open, left) = (open << 1 | u64::from(bracket == b'{'), left - 1);
                    }
                }
                _ if self.eat_null() || self.boolean().is_some() => {}
                _ => return Err(self.unexpected("a value")),
            }
            while !more {
                if open == 1 {
                    let Some(full) = outer.pop() else { return Ok(()) };
                    open = full;
                }
                more = self.more(close(open))?;
                (open, left) = (open >> u32::from(!more), left + u32::from(!more));
            }
            if open & 1 == 1 {
                self.skip_key()?;
            }
        }
    }

    #[inline]
    fn skip_key(&mut self) -> Result<(), Error> {
        self.require_key()?;
        self.skip_string()?;
        self.colon()
    }

    /// Checks that nothing but whitespace is left.
    #[inline]
    pub(super) fn end(&mut self) -> Result<(), Error> {
        self.peek();
        if self.at == self.text.len() {
            Ok(())
        } else {
            Err(self.unexpected("the end of the input"))
        }
    }
}
