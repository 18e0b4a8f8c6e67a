//! A record as one object of JSON.

use std::{fmt, mem};

use rtype::Error;
use rtype::format::{Bracket, Emit, Format, Spelled, Width};

use crate::scalars::{scalars, take_back};
use crate::{Style, escape};

/// Lines such as `{"level":"info","msg":"signed in","user":{"id":7}}`.
#[derive(Default)]
pub struct Json {
    /// Whether an array or object has just been opened.
    is_first: bool,
    /// Where each unfinished key of a map starts. A key can itself hold a map.
    key_starts: Vec<usize>,
    scratch: String,
}

impl Json {
    #[inline]
    fn comma(&mut self, out: &mut Vec<u8>) {
        if !mem::take(&mut self.is_first) {
            out.push(b',');
        }
    }
}

impl Format for Json {
    const HUMAN_READABLE: bool = true;
}

impl Style for Json {
    const END: &'static [u8] = b"}\n";

    #[inline]
    fn start(line: &mut Vec<u8>, level: &'static str, message: &str) {
        line.extend_from_slice(br#"{"level":""#);
        line.extend_from_slice(level.as_bytes());
        line.extend_from_slice(br#"","msg":"#);
        escape::quoted(line, message);
    }

    #[inline]
    fn top_field(&mut self, line: &mut Vec<u8>, key: &str) {
        self.is_first = false;
        self.key_starts.clear();
        line.push(b',');
        escape::quoted(line, key);
        line.push(b':');
    }
}

impl Emit for Json {
    scalars!();

    #[inline]
    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        escape::quoted(out, text);
        Ok(())
    }

    #[inline]
    fn open(&mut self, out: &mut Vec<u8>, bracket: Bracket, _: Option<usize>) -> Result<(), Error> {
        out.push(if bracket == Bracket::Array { b'[' } else { b'{' });
        self.is_first = true;
        Ok(())
    }

    #[inline]
    fn close(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        _: Option<usize>,
    ) -> Result<(), Error> {
        out.push(if bracket == Bracket::Array { b']' } else { b'}' });
        self.is_first = false;
        Ok(())
    }

    #[inline]
    fn element(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.comma(out);
        Ok(())
    }

    #[inline]
    fn field(&mut self, out: &mut Vec<u8>, key: &str) -> Result<(), Error> {
        self.comma(out);
        escape::quoted(out, key);
        out.push(b':');
        Ok(())
    }

    fn spell(key: &str) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        Self::default().field(&mut out, key).ok().map(|()| out)
    }

    /// The key has a comma before it. The first of an object writes the brace over that.
    #[inline(always)]
    fn spelled_field(&mut self, out: &mut Vec<u8>, key: &Spelled) -> Result<(), Error> {
        if mem::take(&mut self.is_first) {
            let brace = out.len() - 1;
            out.truncate(brace);
            key.append_to(out);
            out[brace] = b'{';
        } else {
            key.append_to(out);
        }
        Ok(())
    }

    fn key(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.comma(out);
        self.key_starts.push(out.len());
        Ok(())
    }

    /// A key that is no string becomes the string of its JSON.
    fn value(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        if let Some(start) = self.key_starts.pop().filter(|&start| out[start] != b'"') {
            let key = take_back(out, start, &mut self.scratch);
            escape::quoted(out, key);
        }
        out.push(b':');
        Ok(())
    }
}
