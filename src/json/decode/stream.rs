//! Streams of JSON: values that follow one another, and JSON Lines.

use alloc::vec::Vec;
use std::io::{self, BufRead, BufReader, Read};

use super::frame::{End, Frame, Framing};
use crate::codec::stream::{Framer, is_passing};
use crate::json::{Decoder, Json, Stream, report};
use crate::{Any, Error, ErrorKind, Reflect, Type};

impl<'r> Decoder<'r> {
    /// Reads JSON Lines: one value on each line that is not blank.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let lines = Decoder::new().lines::<u8, _>("1\nnot JSON\n\n3\n".as_bytes());
    /// assert!(lines.map(Result::ok).eq([Some(1), None, Some(3)]));
    /// ```
    pub fn lines<T: Reflect, R: BufRead>(&self, reader: R) -> Stream<'r, T, R> {
        by_lines(self.stream(reader))
    }

    /// [`lines`](Self::lines), for a type that is known only at run time.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::Type;
    ///
    /// let mut values = Decoder::new().lines_as(Type::of::<u8>(), "1\n2\n".as_bytes());
    /// assert_eq!(values.nth(1).unwrap()?.take::<u8>()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn lines_as<R: BufRead>(&self, ty: Type, reader: R) -> Stream<'r, Any, R> {
        by_lines(self.stream_as(ty, reader))
    }
}

fn by_lines<T, R>(mut stream: Stream<'_, T, R>) -> Stream<'_, T, R> {
    stream.framer.frame = Frame::new(Framing::Lines);
    stream
}

pub(crate) struct Values {
    frame: Frame,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Reading,
    /// In a line that is refused already.
    Passing,
    Ended,
}

impl Default for Values {
    fn default() -> Self {
        Self { frame: Frame::new(Framing::Values), state: State::Reading }
    }
}

impl Values {
    /// Leaves the next value in the frame.
    fn fill(
        &mut self,
        limits: &Decoder<'_>,
        reader: &mut dyn BufRead,
    ) -> io::Result<Result<End, Error>> {
        let max_size = limits.max_size;
        if self.state == State::Passing && !self.frame.pass_line(reader, max_size)? {
            return Ok(Err(limits.too_large()));
        }
        self.state = State::Reading;
        self.frame.fill(reader, limits).map(Ok)
    }

    fn placed(&self, error: Error) -> Error {
        report::shift(error.located(0), self.frame.start)
    }
}

impl Framer<Json> for Values {
    fn drain(limits: &Decoder<'_>, reader: &mut dyn Read) -> io::Result<Vec<u8>> {
        let mut frame = Frame::new(Framing::Document);
        frame.fill(&mut BufReader::new(reader), limits).map(|_| frame.bytes)
    }

    fn next<T>(
        &mut self,
        limits: &Decoder<'_>,
        reader: &mut dyn BufRead,
        decode: impl FnOnce(&[u8]) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        if self.state == State::Ended {
            return None;
        }
        let end = match self.fill(limits, reader) {
            Ok(Ok(end)) if !self.frame.bytes.is_empty() => end,
            Err(error) if is_passing(&error) => {
                return Some(Err(error.into()));
            }
            last => {
                self.state = State::Ended;
                let error =
                    last.map_or_else(|it| Some(it.into()), |it| Some(self.placed(it.err()?)));
                return error.map(Err);
            }
        };
        let value = decode(&self.frame.bytes);
        let is_lines = self.frame.framing() == Framing::Lines;
        self.state = match value.as_ref().map_err(|error| (error.kind(), error.position())) {
            // It is the type's fault, or the value is too large.
            Err((_, None)) => State::Ended,
            _ if end == End::Cut && is_lines => State::Passing,
            _ if end == End::Cut => State::Ended,
            Err((ErrorKind::Syntax | ErrorKind::TooDeep, _)) if !is_lines => State::Ended,
            _ => State::Reading,
        };
        let value = value.map_err(|error| self.placed(error));
        if self.state == State::Reading {
            self.frame.advance(end);
        }
        Some(value)
    }
}
