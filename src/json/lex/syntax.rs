//! Syntax errors that name their cause. They quote no text, since it may be a secret.

use super::Reader;
use crate::Error;
use crate::error::error;
use crate::json::comments;

impl Reader<'_> {
    /// The error for what stands here, where `expected` belongs.
    #[cold]
    pub(in crate::json) fn unexpected(&self, expected: &str) -> Error {
        let (before, rest) = self.bytes().split_at(self.at);
        let before = before.trim_ascii_end();
        let starts_value = |byte: u8| byte.is_ascii_digit() || b"\"[{-".contains(&byte);
        let mut advice = "";
        let found = match rest {
            [b']' | b'}', ..] if before.ends_with(b",") => {
                return comments::trailing_comma(before.len() - 1);
            }
            [] if before.is_empty() => "an empty input",
            [] => "the end of the input",
            [b'/', b'/' | b'*', ..] => {
                advice = comments::ADVICE;
                "a comment, which JSON does not allow; remove it"
            }
            [b'#', ..] => "a comment, which JSON does not allow",
            [b'`', b'`', b'`', ..] => "a Markdown code fence; remove it",
            [b'\'', ..] => "a single quote; JSON needs double quotes",
            [0xE2, 0x80, 0x98..=0x9F, ..] => "a curly quote; JSON needs straight double quotes",
            [0xC2, 0xA0, ..] => "a no-break space; use a plain space",
            [0xEF, 0xBB, 0xBF, ..] => "a byte order mark, which belongs only at the very start",
            [0, ..] => "a NUL byte; if the text is UTF-16, save it as UTF-8",
            _ if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") => {
                "a number that JSON does not have"
            }
            [b'+' | b'.', b'0'..=b'9', ..] => "a number that does not start with a digit or `-`",
            [byte, ..] if starts_value(*byte) && expected.starts_with("the end") => {
                advice = "; read a sequence of values as a stream";
                "a second value"
            }
            [byte, ..] if starts_value(*byte) && expected.starts_with("`,`") => {
                "another value; a comma is missing"
            }
            [byte, ..] if byte.is_ascii_control() => "a control character",
            [b',', ..] => "`,`",
            [b':', ..] => "`:`",
            [b']', ..] => "`]`",
            [b'}', ..] => "`}`",
            _ => self.value_class().unwrap_or("text without double quotes"),
        };
        let is_cut = |word: &&str| word.len() > rest.len() && word.as_bytes().starts_with(rest);
        let error = error!(Syntax, "expected {expected}, found {found}").advising(advice);
        error.located(self.at).ending_early(["true", "false", "null"].iter().any(is_cut))
    }

    /// What kind of value starts here, if one does.
    #[cold]
    pub(in crate::json) fn value_class(mut self) -> Option<&'static str> {
        Some(match self.peek() {
            b'"' => "a string",
            b'[' => "an array",
            b'{' => "an object",
            b'-' | b'0'..=b'9' => match self.number() {
                Ok(number) if number.text == "-0" => "`-0`, which is a float",
                Ok(number) if number.is_integer => "an integer",
                _ => "a number with a fraction or exponent",
            },
            _ if self.eat_null() => "`null`",
            _ => self.boolean().map(|_| "a boolean")?,
        })
    }

    #[cold]
    pub(super) fn malformed(&self, at: usize, message: &str) -> Error {
        error!(Syntax, "{message}").located(at).ending_early(at >= self.text.len())
    }
}
