//! Streams of JSON: values that follow one another, JSON Lines, and the elements of an array.

use alloc::vec::Vec;
use std::io::{self, BufRead, BufReader, Read};

use super::elements::Elements;
use super::frame::{End, Frame, Framing};
use crate::codec::stream::{Framer, is_passing};
use crate::json::{Decoder, Json, Stream};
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

    /// Reads the elements of the array at `path` in one document, which may be of any size.
    ///
    /// `path` is a [`Path`](crate::Path) of the document's keys and indexes, such as
    /// `pages[0].items`, or `""` for an array at the top. [`max_size`](Self::max_size) and
    /// [`max_depth`](Self::max_depth) hold for each element. The rest of the document is checked
    /// and not kept, so the stream ends without an error only if the document is whole.
    ///
    /// A path that leads nowhere gives `NotFound`, one that leads to no array `TypeMismatch`, and
    /// one with a key that comes twice `Duplicate`.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let export = r#"{"version": 2, "items": [7, -1, 9]}"#.as_bytes();
    /// let mut items = Decoder::new().elements::<u8, _>(export, "items");
    /// assert_eq!(items.next().unwrap()?, 7);
    /// assert_eq!(items.next().unwrap().unwrap_err().path().to_string(), "items[1]");
    /// assert_eq!(items.next().unwrap()?, 9);
    /// assert!(items.next().is_none());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn elements<T: Reflect, R: BufRead>(&self, reader: R, path: &str) -> Stream<'r, T, R> {
        by_elements(self.stream(reader), Type::of::<T>(), path)
    }

    /// [`elements`](Self::elements), for a type that is known only at run time.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::Type;
    ///
    /// let mut values = Decoder::new().elements_as(Type::of::<u8>(), "[1, 2]".as_bytes(), "");
    /// assert_eq!(values.nth(1).unwrap()?.take::<u8>()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn elements_as<R: BufRead>(&self, ty: Type, reader: R, path: &str) -> Stream<'r, Any, R> {
        by_elements(self.stream_as(ty, reader), ty, path)
    }
}

fn by_elements<'r, T, R>(mut stream: Stream<'r, T, R>, ty: Type, path: &str) -> Stream<'r, T, R> {
    stream.framer.elements = Some(Elements::new(ty, path));
    stream
}

fn by_lines<T, R>(mut stream: Stream<'_, T, R>) -> Stream<'_, T, R> {
    stream.framer.frame = Frame::new(Framing::Lines);
    stream
}

pub(crate) struct Values {
    frame: Frame,
    state: State,
    /// What reads in its place, where the values are those of an array.
    elements: Option<Elements>,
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
        Self { frame: Frame::new(Framing::Values), state: State::Reading, elements: None }
    }
}

impl Values {
    /// Leaves the next value in the frame.
    fn fill(
        &mut self,
        limits: &Decoder<'_>,
        reader: &mut dyn BufRead,
    ) -> io::Result<Result<End, Error>> {
        if self.state == State::Passing && !self.frame.pass_line(reader, limits)? {
            return Ok(Err(limits.too_large()));
        }
        self.state = State::Reading;
        self.frame.fill(reader, limits).map(Ok)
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
        if let Some(elements) = &mut self.elements {
            return elements.next(&mut self.frame, limits, reader, decode);
        }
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
                let error = last.map_or_else(
                    |it| Some(it.into()),
                    |it| Some(self.frame.placed(it.err()?, End::Cut)),
                );
                return error.map(Err);
            }
        };
        let value = decode(&self.frame.bytes);
        let is_lines = self.frame.framing == Framing::Lines;
        self.state = match value.as_ref().map_err(|error| (error.kind(), error.position())) {
            // It is the type's fault, or the value is too large.
            Err((_, None)) => State::Ended,
            _ if end == End::Cut && is_lines => State::Passing,
            _ if end == End::Cut => State::Ended,
            Err((ErrorKind::Syntax | ErrorKind::TooDeep, _)) if !is_lines => State::Ended,
            _ => State::Reading,
        };
        let value = value.map_err(|error| self.frame.placed(error, end));
        if self.state == State::Reading {
            self.frame.advance(end);
        }
        Some(value)
    }
}
