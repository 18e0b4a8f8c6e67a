//! Reading from a reader: one document, a sequence of values, or JSON Lines.

use alloc::vec::Vec;
use core::fmt;
use std::io::{self, BufRead, BufReader, Read};

use super::{BYTE_ORDER_MARK, Decoder};
use crate::json::lex::located;
use crate::json::{block, report};
use crate::{Any, Error, ErrorKind, Position, Reflect, Type};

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
    pub fn stream<T: Reflect, R: Read>(&self, reader: R) -> Stream<'r, T, R> {
        Stream::new(*self, reader, Framing::Values, Type::of::<T>(), |decoder, _, bytes| {
            decoder.decode(bytes)
        })
    }

    /// Reads JSON Lines: one value on each line that is not blank.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let lines = Decoder::new().lines::<u8, _>("1\nnot JSON\n\n3\n".as_bytes());
    /// assert!(lines.map(Result::ok).eq([Some(1), None, Some(3)]));
    /// ```
    pub fn lines<T: Reflect, R: Read>(&self, reader: R) -> Stream<'r, T, R> {
        Stream { framing: Framing::Lines, ..self.stream(reader) }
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
    pub fn stream_as<R: Read>(&self, ty: Type, reader: R) -> Stream<'r, Any, R> {
        Stream::new(*self, reader, Framing::Values, ty, |decoder, ty, bytes| {
            decoder.decode_as(ty, bytes)
        })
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
    pub fn lines_as<R: Read>(&self, ty: Type, reader: R) -> Stream<'r, Any, R> {
        Stream { framing: Framing::Lines, ..self.stream_as(ty, reader) }
    }

    /// All of `reader`, or one byte more than the limit.
    fn drain(&self, reader: &mut dyn Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take((self.max_size as u64).saturating_add(1)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

type Decode<T> = fn(&Decoder<'_>, Type, &[u8]) -> Result<T, Error>;

/// The values of a reader, one at a time, in memory that is bounded by the largest.
///
/// An error has its position in the whole input. The stream goes on after a value that does not
/// suit the type, and JSON Lines also after a line that is not JSON. Any other error ends it.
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
    framing: Framing,
    frame: Vec<u8>,
    /// Where the next frame starts, or nothing once the stream has ended.
    next: Option<Position>,
    reader: BufReader<R>,
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Values,
    Lines,
}

impl<'r, T, R: Read> Stream<'r, T, R> {
    fn new(decoder: Decoder<'r>, reader: R, framing: Framing, ty: Type, decode: Decode<T>) -> Self {
        let (next, reader) = (Some(report::START), BufReader::new(reader));
        Self { decoder, ty, decode, framing, frame: Vec::new(), next, reader }
    }
}

impl<T, R: Read> Iterator for Stream<'_, T, R> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut start = self.next.take()?;
        match next_frame(&mut self.reader, self.framing, &self.decoder, &mut start, &mut self.frame)
        {
            Ok(()) if self.frame.is_empty() => return None,
            Ok(()) => {}
            Err(error) => return Some(Err(error.into())),
        }
        let value = (self.decode)(&self.decoder, self.ty, &self.frame);
        let has_lost_its_place = value.as_ref().is_err_and(|error| match error.kind() {
            ErrorKind::Syntax | ErrorKind::TooDeep => self.framing == Framing::Values,
            _ => error.position().is_none(),
        });
        self.next = (!has_lost_its_place).then(|| report::after(start, &self.frame));
        Some(value.map_err(|error| report::shift(located(error, 0), start)))
    }
}

impl<T, R: Read> core::iter::FusedIterator for Stream<'_, T, R> {}

impl<T, R> fmt::Debug for Stream<'_, T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("ty", &self.ty)
            .field("next", &self.next)
            .finish_non_exhaustive()
    }
}

/// Moves `start` past whitespace, and leaves the next value in `frame`, or nothing at the end.
/// A value that is past a limit is cut there, for the decoder to refuse.
fn next_frame(
    reader: &mut dyn BufRead,
    framing: Framing,
    decoder: &Decoder<'_>,
    start: &mut Position,
    frame: &mut Vec<u8>,
) -> io::Result<()> {
    let mut scanner = Scanner::default();
    frame.clear();
    while frame.len() <= decoder.max_size {
        let piece = match reader.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            piece => piece?,
        };
        let blank =
            piece.iter().take_while(|&&byte| frame.is_empty() && block::is_space(byte)).count();
        let (space, rest) = piece.split_at(blank);
        *start = report::after(*start, space);
        // A byte order mark can come a byte at a time.
        let may_be_mark = start.offset == 0 && frame.len() < BYTE_ORDER_MARK.len();
        let (len, is_whole) = match (rest.first(), framing) {
            (Some(byte), _)
                if may_be_mark
                    && BYTE_ORDER_MARK
                        .as_bytes()
                        .strip_prefix(&**frame)
                        .and_then(<[u8]>::first)
                        == Some(byte) =>
            {
                (1, false)
            }
            (_, Framing::Lines) => rest
                .iter()
                .position(|&byte| byte == b'\n')
                .map_or((rest.len(), false), |end| (end, true)),
            (_, Framing::Values) => scanner.scan(rest, decoder.max_depth),
        };
        frame.extend_from_slice(&rest[..len]);
        let is_end = piece.is_empty();
        reader.consume(blank + len);
        if start.offset == 0 && frame == BYTE_ORDER_MARK.as_bytes() {
            start.offset = frame.len();
            frame.clear();
        }
        if is_whole || is_end {
            break;
        }
    }
    Ok(())
}

/// Finds where a value ends, without reading past it and without checking it.
#[derive(Default)]
struct Scanner {
    depth: usize,
    is_in_string: bool,
    is_in_escape: bool,
    is_in_word: bool,
}

impl Scanner {
    /// How many of `bytes` belong to the value, and whether it ends with them.
    fn scan(&mut self, bytes: &[u8], max_depth: usize) -> (usize, bool) {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if self.is_in_word && (block::is_space(byte) || b"\"[]{},".contains(&byte)) {
                return (at, true);
            }
            at += 1;
            match byte {
                _ if self.is_in_escape => self.is_in_escape = false,
                b'\\' if self.is_in_string => self.is_in_escape = true,
                b'"' => self.is_in_string ^= true,
                // No string spans lines, so a lost quote does not swallow the rest of the input.
                b'\n' if self.is_in_string => return (at, true),
                _ if self.is_in_string => {
                    at = block::run_end(bytes, at, block::plain_prefix, block::is_plain)
                }
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => self.is_in_word = self.depth == 0,
            }
            if self.depth > max_depth || self.depth == 0 && !self.is_in_string && !self.is_in_word {
                return (at, true);
            }
        }
        (at, false)
    }
}
