//! Strings.

use alloc::borrow::Cow;
use alloc::string::String;

use super::Reader;
use crate::Error;
use crate::json::block;

impl<'de> Reader<'de> {
    #[inline(always)]
    fn plain_end(&self, from: usize) -> usize {
        block::run_end(self.bytes(), from, block::plain_prefix, block::is_plain)
    }

    /// Passes the string that starts here, if it has no escapes.
    #[inline(always)]
    pub(in crate::json) fn plain_string(&mut self) -> Option<&'de str> {
        let (start, end) = (self.at + 1, self.plain_end(self.at + 1));
        let text = self.text.get(start..end).filter(|_| self.bytes().get(end) == Some(&b'"'))?;
        self.at = end + 1;
        Some(text)
    }

    /// Passes the string that starts here.
    #[inline]
    pub(in crate::json) fn string(&mut self) -> Result<Cow<'de, str>, Error> {
        match self.plain_string() {
            Some(text) => Ok(Cow::Borrowed(text)),
            None => self.escaped_string().map(Cow::Owned),
        }
    }

    /// Passes the string that starts here, and replaces its escapes.
    #[inline(never)]
    fn escaped_string(&mut self) -> Result<String, Error> {
        match block::unescaped(self.text, self.at + 1) {
            Ok((text, end)) => {
                self.at = end;
                Ok(text)
            }
            Err(at) => {
                // If the syntax is right, only one fault is left.
                self.skip_string()?;
                Err(self.malformed(
                    at,
                    "this `\\u` escape is half of a surrogate pair, and the other half is missing",
                ))
            }
        }
    }

    /// Passes the string that starts here, and checks its syntax.
    #[inline]
    pub(in crate::json) fn skip_string(&mut self) -> Result<(), Error> {
        let mut at = self.at + 1;
        loop {
            at = self.plain_end(at);
            at += match self.bytes()[at..] {
                [b'"', ..] => {
                    self.at = at + 1;
                    return Ok(());
                }
                [b'\\', letter, ..] if block::is_short_escape(letter) => 2,
                ref rest if rest.first_chunk().and_then(block::code_unit).is_some() => 6,
                _ => return Err(self.broken_string(at)),
            };
        }
    }

    #[cold]
    fn broken_string(&mut self, at: usize) -> Error {
        let start = core::mem::replace(&mut self.at, at);
        match self.bytes()[at..] {
            [] | [b'\\'] => {
                self.malformed(start, "this string has no closing `\"`").ending_early(true)
            }
            [b'\\', b'u', ref digits @ ..] => self
                .malformed(
                    at,
                    "expected four hexadecimal digits after `\\u`; write a backslash as `\\\\`",
                )
                .ending_early(digits.iter().all(u8::is_ascii_hexdigit)),
            [b'\\', ..] => self
                .malformed(at, "this is not an escape that JSON has; write a backslash as `\\\\`"),
            [b'\n' | b'\r', ..] => self.malformed(
                at,
                "a string cannot span lines; close it, or write the line break as `\\n`",
            ),
            [b'\t', ..] => {
                self.malformed(at, "a string cannot hold a tab as it is; write it as `\\t`")
            }
            [0, ..] => self.malformed(
                at,
                "a string cannot hold a NUL byte; if the text is UTF-16, save it as UTF-8",
            ),
            _ => self.malformed(
                at,
                "a string cannot hold a control character as it is; write it as a `\\u` escape",
            ),
        }
    }
}
