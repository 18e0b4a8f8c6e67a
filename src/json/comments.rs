//! Comments and trailing commas, which become spaces in a copy of the text.
//!
//! `[1, /* é */ 2,]` is read as `[1,          2 ]`. Each byte keeps its offset, so an error's line
//! and column are counted in the original.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Decoder, block, report};
use crate::error::error;
use crate::{Error, ErrorKind};

pub(super) const ADVICE: &str = ", or set `allow_comments`";

impl Decoder<'_> {
    /// Whether to take `//` and `/* */` comments, and a comma after the last element or entry.
    ///
    /// Errors have their place in the text as it is written. A copy of it is read, so nothing
    /// borrows: a `Cow` is owned, and a type that has a `&str` is refused.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let text = "[80, /* 8080, */ 443,] // ports";
    /// assert_eq!(Decoder::new().allow_comments(true).decode::<Vec<u16>>(text)?, [80, 443]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn allow_comments(mut self, allows_comments: bool) -> Self {
        self.allows_comments = allows_comments;
        self
    }

    /// Gives `read` the plain JSON of `text`, and a decoder for that.
    #[inline(never)]
    pub(super) fn without_comments<T>(
        &self,
        text: &str,
        read: impl FnOnce(&Self, &str) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.require_size(text.len())?;
        let (mut plain, open) = to_plain(text);
        // Reading stops at this slash, unless it finds an earlier fault.
        open.into_iter().for_each(|at| plain.replace_range(at..=at, "/"));
        read(&self.allow_comments(false), &plain).map_err(|error| {
            if error.position().is_none() {
                return error;
            }
            let named = error.map_all(|error| match error.position() {
                Some(at) if Some(at.offset) == open && error.kind() == ErrorKind::Syntax => {
                    as_unclosed(error)
                }
                _ => error,
            });
            report::finish(named, text.as_bytes(), false)
        })
    }
}

/// Turns the error for a slash into that for a comment that the input ends in.
pub(super) fn as_unclosed(mut error: Error) -> Error {
    error.set_message("this comment has no closing `*/`");
    error.ending_early(true)
}

/// The error for a comma at `at` that only a closing bracket follows.
pub(super) fn trailing_comma(at: usize) -> Error {
    error!(Syntax, "JSON does not allow a trailing comma; remove it").advising(ADVICE).located(at)
}

/// What a text is in the middle of.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Within {
    #[default]
    Json,
    String,
    Escape,
    /// After a slash that may start a comment.
    Slash,
    LineComment,
    BlockComment,
    /// After a star that may end a comment.
    Star,
}

impl Within {
    pub(super) fn after(self, byte: u8) -> Self {
        match (self, byte) {
            (Self::Json, b'/') => Self::Slash,
            (Self::Slash, b'/') => Self::LineComment,
            (Self::Slash, b'*') => Self::BlockComment,
            (Self::Json | Self::Slash, b'"') => Self::String,
            (Self::Json | Self::Slash, _)
            | (Self::String, b'"')
            | (Self::String | Self::Escape, b'\n')
            | (Self::LineComment, b'\n' | b'\r')
            | (Self::Star, b'/') => Self::Json,
            (Self::String, b'\\') => Self::Escape,
            (Self::String | Self::Escape, _) => Self::String,
            (Self::LineComment, _) => Self::LineComment,
            (Self::BlockComment | Self::Star, b'*') => Self::Star,
            (Self::BlockComment | Self::Star, _) => Self::BlockComment,
        }
    }

    /// Moves past `byte`, and says whether that is in a comment. A first slash is not yet.
    pub(super) fn pass(&mut self, byte: u8) -> bool {
        let was_comment = self.is_comment();
        *self = self.after(byte);
        was_comment || self.is_comment()
    }

    pub(super) fn is_comment(self) -> bool {
        self == Self::LineComment || self.is_block_comment()
    }

    pub(super) fn is_block_comment(self) -> bool {
        matches!(self, Self::BlockComment | Self::Star)
    }
}

/// `text` without comments and trailing commas, and the start of a comment that is not closed.
pub(super) fn to_plain(text: &str) -> (String, Option<usize>) {
    let (mut bytes, open) = blanked(text.as_bytes(), b' ');
    blank_trailing_commas(&mut bytes);
    (String::from_utf8(bytes).expect("only whole characters become spaces"), open)
}

/// `text` with `mark` and spaces for each comment, and the start of one that is not closed. Line
/// breaks stay.
pub(super) fn blanked(text: &[u8], mark: u8) -> (Vec<u8>, Option<usize>) {
    let (mut bytes, mut within, mut start) = (text.to_vec(), Within::Json, 0);
    for (at, &byte) in text.iter().enumerate() {
        let is_after_slash = within == Within::Slash;
        if within.pass(byte) && !matches!(byte, b'\n' | b'\r') {
            bytes[at] = b' ';
            if is_after_slash {
                start = at - 1;
                bytes[start] = mark;
            }
        }
    }
    (bytes, within.is_block_comment().then_some(start))
}

/// Only a comma that follows a value is trailing, so `[,]` stays an error.
fn blank_trailing_commas(bytes: &mut [u8]) {
    let (mut within, mut last, mut comma) = (Within::Json, b'[', None);
    for at in 0..bytes.len() {
        let byte = bytes[at];
        if within == Within::Json && !block::is_space(byte) {
            if let (Some(comma), b']' | b'}') = (comma, byte) {
                bytes[comma] = b' ';
            }
            comma = (byte == b',' && !b"[{,:".contains(&last)).then_some(at);
            last = byte;
        }
        within = within.after(byte);
    }
}
