//! A record as pairs of a path and a value.
//!
//! A key is written before its value is known. If that turns out to have parts, the key is taken
//! back and joins the prefix of theirs. So for `user: { id: 7 }` the line has ` user=`, loses it
//! again, and gets ` user.id=7`.

use std::{fmt, mem};

use rtype::Error;
use rtype::format::{Bracket, Emit, Format, Spelled, Width};

use crate::scalars::{integer, scalars, take_back};
use crate::{Style, escape};

/// Lines such as `level=info msg="signed in" user.id=7`.
#[derive(Default)]
pub struct Logfmt {
    /// What comes before each key of the innermost array or map, such as ` user.address.`.
    prefix: Vec<u8>,
    /// How many parts that has so far.
    count: usize,
    /// The length of the prefix and the count, for each array or map around it.
    outer: Vec<(usize, usize)>,
    /// Where the last key starts in the line, after its prefix.
    key_start: usize,
    /// 1 within the key of a map, and one more for each bracket that is open in that key.
    key_depth: usize,
    scratch: String,
}

impl Logfmt {
    #[inline]
    fn start_key(&mut self, out: &mut Vec<u8>) {
        self.count += 1;
        out.extend_from_slice(&self.prefix);
        self.key_start = out.len();
    }

    #[cold]
    fn field_in_key(&mut self, out: &mut Vec<u8>, key: &Spelled) -> Result<(), Error> {
        self.field(out, String::from_utf8_lossy(key.as_bytes()).trim_end_matches('='))
    }
}

/// Comes before each part of a key that has parts, such as `(1,2)`.
#[cold]
fn comma(out: &mut Vec<u8>) -> Result<(), Error> {
    if out.last() != Some(&b'(') {
        out.push(b',');
    }
    Ok(())
}

impl Format for Logfmt {
    const HUMAN_READABLE: bool = true;
}

impl Style for Logfmt {
    const END: &'static [u8] = b"\n";

    #[inline]
    fn start(line: &mut Vec<u8>, level: &'static str, message: &str) {
        line.extend_from_slice(b"level=");
        line.extend_from_slice(level.as_bytes());
        line.extend_from_slice(b" msg=");
        escape::word(line, message);
    }

    #[inline]
    fn top_field(&mut self, line: &mut Vec<u8>, key: &str) {
        self.prefix.clear();
        self.prefix.push(b' ');
        self.outer.clear();
        line.push(b' ');
        (self.count, self.key_start, self.key_depth) = (1, line.len(), 0);
        escape::key(line, key);
        line.push(b'=');
    }
}

impl Emit for Logfmt {
    scalars!();

    #[inline]
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        match self.key_depth {
            0 => escape::word(out, text),
            // `value` escapes the whole key.
            1 => out.extend_from_slice(text.as_bytes()),
            _ => escape::quoted(out, text),
        }
        Ok(())
    }

    #[inline]
    fn open(&mut self, out: &mut Vec<u8>, _: Bracket, _: Option<usize>) -> Result<(), Error> {
        if self.key_depth > 0 {
            self.key_depth += 1;
            out.push(b'(');
            return Ok(());
        }
        let len = self.prefix.len();
        self.outer.push((len, mem::take(&mut self.count)));
        self.prefix.extend_from_slice(&out[self.key_start..out.len() - 1]);
        self.prefix.push(b'.');
        out.truncate(self.key_start - len);
        Ok(())
    }

    #[inline]
    fn close(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        _: Option<usize>,
    ) -> Result<(), Error> {
        if self.key_depth > 0 {
            self.key_depth -= 1;
            out.push(b')');
            return Ok(());
        }
        if self.count == 0 {
            out.extend_from_slice(&self.prefix[..self.prefix.len() - 1]);
            out.extend_from_slice(if bracket == Bracket::Array { b"=[]" } else { b"={}" });
        }
        let (len, count) = self.outer.pop().expect("what is closed was opened");
        self.prefix.truncate(len);
        self.count = count;
        Ok(())
    }

    #[inline]
    fn element(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.key_depth > 0 {
            return comma(out);
        }
        self.start_key(out);
        integer(out, self.count - 1)?;
        out.push(b'=');
        Ok(())
    }

    #[inline]
    fn field(&mut self, out: &mut Vec<u8>, key: &str) -> Result<(), Error> {
        if self.key_depth > 0 {
            comma(out)?;
            escape::quoted(out, key);
            return self.value(out);
        }
        self.start_key(out);
        escape::key(out, key);
        out.push(b'=');
        Ok(())
    }

    /// Only a key that needs no escape, since one within another key is escaped with that.
    fn spell(key: &str) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        escape::key(&mut out, key);
        (out == key.as_bytes()).then(|| [&out[..], b"="].concat())
    }

    #[inline(always)]
    fn spelled_field(&mut self, out: &mut Vec<u8>, key: &Spelled) -> Result<(), Error> {
        if self.key_depth > 0 {
            return self.field_in_key(out, key);
        }
        self.start_key(out);
        key.append_to(out);
        Ok(())
    }

    fn key(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.key_depth > 0 {
            return comma(out);
        }
        self.start_key(out);
        self.key_depth = 1;
        Ok(())
    }

    fn value(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.key_depth > 1 {
            out.push(b':');
            return Ok(());
        }
        self.key_depth = 0;
        let key = take_back(out, self.key_start, &mut self.scratch);
        escape::key(out, key);
        out.push(b'=');
        Ok(())
    }
}
