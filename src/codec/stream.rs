//! Reading from a reader: one document, or a sequence of values.

use alloc::vec::Vec;
use core::fmt;
use std::io::{self, BufRead, Read};

use super::decoder::{Decoder, Readable};
use crate::{Any, Error, Reflect, Type};

/// Takes the bytes of one value after another from a reader, and no more.
pub(crate) trait Framer<F>: Default {
    /// All of `reader`, or as much as shows that it is junk or too large.
    fn drain(limits: &Decoder<'_, F>, reader: &mut dyn Read) -> io::Result<Vec<u8>>;

    /// Has `decode` read the next value, and gives its error a place in the whole input.
    fn next<T>(
        &mut self,
        limits: &Decoder<'_, F>,
        reader: &mut dyn BufRead,
        decode: impl FnOnce(&[u8]) -> Result<T, Error>,
    ) -> Option<Result<T, Error>>;
}

/// Whether a stream can go on after `error`.
pub(crate) fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock)
}

impl<'r, F: Readable> Decoder<'r, F> {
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
        self.decode(F::Framer::drain(self, &mut reader)?)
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
        self.decode_as(ty, F::Framer::drain(self, &mut reader)?)
    }

    /// Reads values that follow one another, in JSON with any whitespace between them. The
    /// format must describe itself, or the first value is an error.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let sum: Result<u8, _> = Decoder::new().stream::<u8, _>("1 2\n3".as_bytes()).sum();
    /// assert_eq!(sum?, 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn stream<T: Reflect, R: BufRead>(&self, reader: R) -> Stream<'r, T, R, F> {
        Stream::new(*self, reader, Type::of::<T>(), |decoder, _, bytes| decoder.decode(bytes))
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
    pub fn stream_as<R: BufRead>(&self, ty: Type, reader: R) -> Stream<'r, Any, R, F> {
        Stream::new(*self, reader, ty, |decoder, ty, bytes| decoder.decode_as(ty, bytes))
    }
}

type Decode<T, F> = fn(&Decoder<'_, F>, Type, &[u8]) -> Result<T, Error>;

/// The values of a reader, one at a time, in memory that is bounded by the largest.
///
/// It takes nothing from the reader beyond the values that it has given and, for JSON Lines, the
/// ends of their lines. After the last element of an array it reads the rest of the document.
/// Wrap a file or socket in a [`BufReader`](std::io::BufReader), and pass `&mut` to keep that.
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
pub struct Stream<'r, T, R, F: Readable> {
    decoder: Decoder<'r, F>,
    ty: Type,
    decode: Decode<T, F>,
    pub(crate) framer: F::Framer,
    reader: R,
}

impl<'r, T, R, F: Readable> Stream<'r, T, R, F> {
    fn new(decoder: Decoder<'r, F>, reader: R, ty: Type, decode: Decode<T, F>) -> Self {
        Self { decoder, ty, decode, framer: F::Framer::default(), reader }
    }
}

impl<T, R: BufRead, F: Readable> Iterator for Stream<'_, T, R, F> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { decoder, ty, decode, framer, reader } = self;
        framer.next(decoder, reader, |bytes| decode(decoder, *ty, bytes))
    }
}

impl<T, R: BufRead, F: Readable> core::iter::FusedIterator for Stream<'_, T, R, F> {}

impl<T, R, F: Readable> fmt::Debug for Stream<'_, T, R, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("ty", &self.ty).finish_non_exhaustive()
    }
}
