//! Reading from a reader: one document, a sequence of values, or JSON Lines.

use alloc::vec::Vec;
use core::fmt;
use std::io::{self, BufRead, BufReader, Read};

use super::Decoder;
use super::frame::{End, Frame, Framing};
use crate::json::report;
use crate::{Any, Error, ErrorKind, Reflect, Type};

impl<'r> Decoder<'r> {
    /// Reads a `T` from all that `reader` has. It needs no buffer of its own.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// assert_eq!(Decoder::new().decode_reader::<Vec<u8>>("[1, 2]".as_bytes())?, [1, 2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Decoder`], and `Io`.
    pub fn decode_reader<T: Reflect>(&self, mut reader: impl Read) -> Result<T, Error> {
        self.decode(self.drain(&mut reader)?)
    }

    /// Reads a value of a type that is known only at run time from all that `reader` has.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::Type;
    ///
    /// let value = Decoder::new().decode_reader_as(Type::of::<u8>(), "7".as_bytes())?;
    /// assert_eq!(value.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`decode_reader`](Self::decode_reader).
    pub fn decode_reader_as(&self, ty: Type, mut reader: impl Read) -> Result<Any, Error> {
        self.decode_as(ty, self.drain(&mut reader)?)
    }

    /// Reads values that follow one another, with any whitespace between them.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let sum: Result<u8, _> = Decoder::new().stream::<u8, _>("1 2\n3".as_bytes()).sum();
    /// assert_eq!(sum?, 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn stream<T: Reflect, R: BufRead>(&self, reader: R) -> Stream<'r, T, R> {
        Stream::new(*self, reader, Type::of::<T>(), |decoder, _, bytes| decoder.decode(bytes))
    }

    /// Reads JSON Lines: one value on each line that is not blank.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let lines = Decoder::new().lines::<u8, _>("1\nnot JSON\n\n3\n".as_bytes());
    /// assert!(lines.map(Result::ok).eq([Some(1), None, Some(3)]));
    /// ```
    pub fn lines<T: Reflect, R: BufRead>(&self, reader: R) -> Stream<'r, T, R> {
        Stream { frame: Frame::new(Framing::Lines), ..self.stream(reader) }
    }

    /// [`stream`](Self::stream), for a type that is known only at run time.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::Type;
    ///
    /// let mut values = Decoder::new().stream_as(Type::of::<u8>(), "1 2".as_bytes());
    /// assert_eq!(values.nth(1).unwrap()?.take::<u8>()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn stream_as<R: BufRead>(&self, ty: Type, reader: R) -> Stream<'r, Any, R> {
        Stream::new(*self, reader, ty, |decoder, ty, bytes| decoder.decode_as(ty, bytes))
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
        Stream { frame: Frame::new(Framing::Lines), ..self.stream_as(ty, reader) }
    }

    /// All of `reader`, or as much as shows that it is junk or too large.
    fn drain(&self, reader: &mut dyn Read) -> io::Result<Vec<u8>> {
        let mut frame = Frame::new(Framing::Document);
        frame.fill(&mut BufReader::new(reader), self).map(|_| frame.bytes)
    }
}

type Decode<T> = fn(&Decoder<'_>, Type, &[u8]) -> Result<T, Error>;

/// The values of a reader, one at a time, in memory that is bounded by the largest.
///
/// It takes nothing from the reader beyond the values that it has given and, for JSON Lines, the
/// ends of their lines. Wrap a file or socket in a [`BufReader`], and pass `&mut` to keep that.
///
/// An error has its position in the whole input. The stream goes on after a value that does not
/// suit the type, after a timeout or `WouldBlock`, and for JSON Lines after a line that is not
/// JSON. Any other error ends it.
///
/// ```
/// let input = "[1, 2]\n[true]\n\n[3]\n".as_bytes();
/// let mut lines = rtype::json::Decoder::new().lines::<Vec<u8>, _>(input);
/// assert_eq!(lines.next().unwrap()?, [1, 2]);
/// assert_eq!(lines.next().unwrap().unwrap_err().position().unwrap().line(), 2);
/// assert_eq!(lines.next().unwrap()?, [3]);
/// assert!(lines.next().is_none());
/// # Ok::<(), rtype::Error>(())
/// ```
pub struct Stream<'r, T, R> {
    decoder: Decoder<'r>,
    ty: Type,
    decode: Decode<T>,
    frame: Frame,
    state: State,
    reader: R,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Reading,
    /// In a line that is refused already.
    Passing,
    Ended,
}

impl<'r, T, R: BufRead> Stream<'r, T, R> {
    fn new(decoder: Decoder<'r>, reader: R, ty: Type, decode: Decode<T>) -> Self {
        Self {
            decoder,
            ty,
            decode,
            frame: Frame::new(Framing::Values),
            state: State::Reading,
            reader,
        }
    }

    /// Leaves the next value in the frame.
    fn fill(&mut self) -> io::Result<Result<End, Error>> {
        let max_size = self.decoder.max_size;
        if self.state == State::Passing && !self.frame.pass_line(&mut self.reader, max_size)? {
            return Ok(Err(self.decoder.too_large()));
        }
        self.state = State::Reading;
        self.frame.fill(&mut self.reader, &self.decoder).map(Ok)
    }

    fn placed(&self, error: Error) -> Error {
        report::shift(error.located(0), self.frame.start)
    }
}

impl<T, R: BufRead> Iterator for Stream<'_, T, R> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        use io::ErrorKind::{TimedOut, WouldBlock};
        if self.state == State::Ended {
            return None;
        }
        let end = match self.fill() {
            Ok(Ok(end)) if !self.frame.bytes.is_empty() => end,
            Err(error) if matches!(error.kind(), TimedOut | WouldBlock) => {
                return Some(Err(error.into()));
            }
            last => {
                self.state = State::Ended;
                let error =
                    last.map_or_else(|it| Some(it.into()), |it| Some(self.placed(it.err()?)));
                return error.map(Err);
            }
        };
        let value = (self.decode)(&self.decoder, self.ty, &self.frame.bytes);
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

impl<T, R: BufRead> core::iter::FusedIterator for Stream<'_, T, R> {}

impl<T, R> fmt::Debug for Stream<'_, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("ty", &self.ty)
            .field("next", &self.frame.start)
            .finish_non_exhaustive()
    }
}
