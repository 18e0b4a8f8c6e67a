//! A record as pairs of a path and a value.
//!
//! A key is written before its value is known. If that turns out to have parts, the `=` becomes a
//! dot, and the first part goes on from there. The others copy that prefix from the line itself. So
//! ` user=` grows to ` user.id=7`, and then to ` user.id=7 user.name=ada`.

use std::{fmt, mem};

use rtype::Error;
use rtype::format::{Bracket, Emit, Format, Spelled, Width};

use crate::scalars::{integer, scalars, take_back};
use crate::{Style, escape};

/// Lines such as `level=info msg="signed in" user.id=7`.
#[derive(Default)]
pub struct Logfmt {
    /// The innermost array or map, or else the record.
    parent: Parent,
    outer: Vec<Parent>,
    /// Where the last pair starts in the line.
    pair_start: usize,
    /// Where the key of a map starts in the line, after its prefix.
    key_start: usize,
    /// 1 within the key of a map, and one more for each bracket that is open in that key.
    key_depth: usize,
    scratch: String,
}

#[derive(Clone, Copy, Default)]
struct Parent {
    /// Where the line has the prefix of its parts, such as ` user.address.`.
    start: usize,
    len: usize,
    /// How many parts it has so far.
    count: usize,
}

/// Repeats `len` bytes of the line without a call, if it has `N` from `start` on.
#[inline(always)]
fn repeat_padded<const N: usize>(out: &mut Vec<u8>, start: usize, len: usize) {
    let end = out.len();
    if end.saturating_sub(start) < N {
        return repeat(out, start, len);
    }
    out.extend_from_within(start..start + N);
    out.truncate(end + len);
}

#[inline(never)]
fn repeat(out: &mut Vec<u8>, start: usize, len: usize) {
    out.extend_from_within(start..start + len);
}

impl Logfmt {
    #[inline(always)]
    fn start_pair(&mut self, out: &mut Vec<u8>) {
        self.parent.count += 1;
        if self.parent.count > 1 {
            self.pair_start = out.len();
            let Parent { start, len, .. } = self.parent;
            match len {
                ..=16 => repeat_padded::<16>(out, start, len),
                17..=32 => repeat_padded::<32>(out, start, len),
                33..=64 => repeat_padded::<64>(out, start, len),
                _ => repeat(out, start, len),
            }
        }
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
        self.outer.clear();
        (self.pair_start, self.key_depth) = (line.len(), 0);
        line.push(b' ');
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

    #[inline(always)]
    fn open(&mut self, out: &mut Vec<u8>, _: Bracket, _: Option<usize>) -> Result<(), Error> {
        if self.key_depth > 0 {
            self.key_depth += 1;
            out.push(b'(');
            return Ok(());
        }
        if let Some(equals) = out.last_mut() {
            *equals = b'.';
        }
        let inner = Parent { start: self.pair_start, len: out.len() - self.pair_start, count: 0 };
        self.outer.push(mem::replace(&mut self.parent, inner));
        Ok(())
    }

    #[inline(always)]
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
        if self.parent.count == 0 {
            out.pop();
            out.extend_from_slice(if bracket == Bracket::Array { b"=[]" } else { b"={}" });
        }
        self.parent = self.outer.pop().unwrap_or_default();
        Ok(())
    }

    #[inline(always)]
    fn element(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.key_depth > 0 {
            return comma(out);
        }
        self.start_pair(out);
        match self.parent.count - 1 {
            index @ ..10 => out.extend_from_slice(&[b'0' + index as u8, b'=']),
            index => {
                integer(out, index)?;
                out.push(b'=');
            }
        }
        Ok(())
    }

    #[inline]
    fn field(&mut self, out: &mut Vec<u8>, key: &str) -> Result<(), Error> {
        if self.key_depth > 0 {
            comma(out)?;
            escape::quoted(out, key);
            return self.value(out);
        }
        self.start_pair(out);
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
        self.start_pair(out);
        key.append_to(out);
        Ok(())
    }

    fn key(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.key_depth > 0 {
            return comma(out);
        }
        self.start_pair(out);
        (self.key_start, self.key_depth) = (out.len(), 1);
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
