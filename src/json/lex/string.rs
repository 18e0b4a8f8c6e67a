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

    /// Passes the string that starts here. Finding its end first means that it is allocated once.
    #[inline(never)]
    pub(in crate::json) fn escaped_string(&mut self) -> Result<String, Error> {
        let mut at = self.at + 1;
        self.skip_string()?;
        let end = self.at - 1;
        let mut text = String::with_capacity(end - at);
        loop {
            let run_end = self.plain_end(at);
            text.push_str(&self.text[at..run_end]);
            at = run_end;
            while self.bytes()[at] == b'\\' {
                let (character, len) = self.escape(at)?;
                text.push(character);
                at += len;
            }
            if at == end {
                return Ok(text);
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
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', ..] if self.code_unit(at).is_some() => 6,
                _ => return Err(self.broken_string(at)),
            };
        }
    }

    /// The character that the well-formed escape at `at` stands for, and the escape's length.
    #[inline]
    pub(super) fn escape(&self, at: usize) -> Result<(char, usize), Error> {
        let simple = match self.bytes()[at + 1] {
            b'b' => '\x08',
            b'f' => '\x0C',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let units = [at, at + 6].into_iter().map_while(|at| self.code_unit(at));
                return match char::decode_utf16(units).next() {
                    Some(Ok(character)) => Ok((character, 6 * character.len_utf16())),
                    _ => Err(self.malformed(at, "this `\\u` escape is half of a surrogate pair, and the other half is missing")),
                };
            }
            itself => char::from(itself),
        };
        Ok((simple, 2))
    }

    /// The value of the `\uXXXX` at `at`.
    #[inline]
    fn code_unit(&self, at: usize) -> Option<u16> {
        let [b'\\', b'u', digits @ ..] = block::block_at::<6>(self.bytes(), at)? else {
            return None;
        };
        digits
            .iter()
            .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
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
