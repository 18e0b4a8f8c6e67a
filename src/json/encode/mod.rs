//! Writing JSON.

mod pretty;
mod tokens;

use alloc::string::String;
use alloc::vec::Vec;

use super::DEFAULT_DEPTH;
use crate::codec::emit::Ascii;
use crate::codec::write::{self, Settings, Sink};
use crate::depth::DEFAULT_STACK;
use crate::error::error;
use crate::wire::SerdeHook;
use crate::{Error, Value};
use pretty::Indenter;
pub(super) use tokens::Tokens;

/// Writes JSON, with options. The functions of [`json`](super) use the default ones.
///
/// Each method takes a reference to any reflected value, or a [`Value`]. It waits for a lock. It
/// fails with `Invalid` for a float that is not finite, `Duplicate` for keys or names that clash,
/// `TooDeep` past a limit or in a cycle, `Busy` for a `RefCell` in use or a poisoned lock, and
/// `Unsupported` for what JSON has no form for.
///
/// ```
/// use rtype::json::Encoder;
///
/// assert_eq!(Encoder::new().pretty(true).to_string(&[1, 2])?, "[\n  1,\n  2\n]");
/// assert!(Encoder::new().max_depth(1).to_string(&[[1]]).is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Encoder {
    is_pretty: bool,
    max_depth: usize,
    max_stack: usize,
}

impl Default for Encoder {
    fn default() -> Self {
        Self::new()
    }
}

impl Encoder {
    /// Compact output, nested at most 512 deep.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().to_string(&[1, 2])?, "[1,2]");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self { is_pretty: false, max_depth: DEFAULT_DEPTH, max_stack: DEFAULT_STACK }
    }

    /// Whether to put each element and key on a line, indented by two spaces a level.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().pretty(true).to_string(&[1])?, "[\n  1\n]");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn pretty(self, is_pretty: bool) -> Self {
        Self { is_pretty, ..self }
    }

    /// How many arrays and objects may be open at once. More than the default may need a higher
    /// [`max_stack`](Self::max_stack).
    ///
    /// ```
    /// use rtype::json::Encoder;
    /// use rtype::ErrorKind;
    ///
    /// let error = Encoder::new().max_depth(1).to_string(&[[1]]).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::TooDeep);
    /// ```
    #[must_use]
    pub const fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// How many bytes of stack it may take. The default, 1.75 MiB, suits a thread that has 2 MiB.
    /// Past it comes `TooDeep`, whatever `max_depth` allows.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// let deep = Encoder::new().max_depth(10_000).max_stack(60 << 20);
    /// let thread = std::thread::Builder::new().stack_size(64 << 20);
    /// let nest = || (0..9000).fold(rtype::Any::empty(), |it, _| rtype::Any::new([it]));
    /// let work = move || deep.to_string(&nest()).is_ok();
    /// assert!(thread.spawn(work).unwrap().join().unwrap());
    /// ```
    #[must_use]
    pub const fn max_stack(self, max_stack: usize) -> Self {
        Self { max_stack, ..self }
    }

    /// The JSON as text.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().to_string(&(1, "a"))?, r#"[1,"a"]"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Encoder`].
    #[inline]
    pub fn to_string<'v>(self, value: impl Into<Value<'v>>) -> Result<String, Error> {
        self.text(value.into())
    }

    /// The JSON as bytes.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().to_vec(&None::<u8>)?, b"null");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Encoder`].
    #[inline]
    pub fn to_vec<'v>(self, value: impl Into<Value<'v>>) -> Result<Vec<u8>, Error> {
        self.fresh(value.into())
    }

    /// Adds the JSON to the end of `buffer`, which is as it was after an error. Compact output
    /// allocates nothing if it fits.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// let mut buffer = b"data: ".to_vec();
    /// Encoder::new().append(&mut buffer, &[1, 2])?;
    /// assert_eq!(buffer, b"data: [1,2]");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Encoder`].
    #[inline]
    pub fn append<'v>(
        self,
        buffer: &mut Vec<u8>,
        value: impl Into<Value<'v>>,
    ) -> Result<(), Error> {
        self.extend(buffer, value.into())
    }

    /// Writes the JSON in pieces of some kilobytes, so `writer` needs no buffer of its own.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// let mut file = Vec::new();
    /// Encoder::new().to_writer(&mut file, &true)?;
    /// assert_eq!(file, b"true");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Io` too. After any error, `writer` may have been given the start of the text.
    #[cfg(feature = "std")]
    pub fn to_writer<'v>(
        self,
        mut writer: impl std::io::Write,
        value: impl Into<Value<'v>>,
    ) -> Result<(), Error> {
        self.stream(&mut writer, value.into())
    }

    #[inline]
    fn settings(self) -> Settings {
        let fence = self.is_pretty.then_some(Ascii::new(pretty::FENCE));
        Settings { depth: self.max_depth, stack: self.max_stack, fence }
    }

    #[inline(never)]
    fn text(self, value: Value<'_>) -> Result<String, Error> {
        match self.is_pretty {
            true => String::from_utf8(self.fresh(value)?).map_err(|it| error!(Invalid, "{it}")),
            false => write::to_string::<Tokens>(value, self.settings()),
        }
    }

    /// The compact text that the serde code of a field writes for `value`.
    pub(super) fn text_by(self, hook: SerdeHook, value: Value<'_>) -> Result<String, Error> {
        write::to_string_by::<Tokens>(hook, value, self.pretty(false).settings())
    }

    #[inline(never)]
    fn fresh(self, value: Value<'_>) -> Result<Vec<u8>, Error> {
        let mut buffer = Vec::with_capacity(256);
        self.extend(&mut buffer, value).map(|()| buffer)
    }

    #[inline(never)]
    fn extend(self, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error> {
        let len = buffer.len();
        let written = if self.is_pretty {
            self.indented(buffer, value)
        } else {
            write::append::<Tokens>(buffer, None, value, self.settings())
        };
        written.inspect_err(|_| buffer.truncate(len))
    }

    /// Gives the compact text to `sink`, piece by piece.
    fn in_pieces(self, value: Value<'_>, sink: Sink<'_>) -> Result<(), Error> {
        let mut piece = Vec::with_capacity(16 << 10);
        write::append::<Tokens>(&mut piece, Some(&mut *sink), value, self.settings())?;
        sink(&piece);
        Ok(())
    }

    #[inline(never)]
    fn indented(self, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error> {
        let mut indenter = Indenter::default();
        self.in_pieces(value, &mut |piece| indenter.indent(piece, buffer))
    }

    #[cfg(feature = "std")]
    fn stream(self, writer: &mut dyn std::io::Write, value: Value<'_>) -> Result<(), Error> {
        let (mut indenter, mut indented, mut written) = (Indenter::default(), Vec::new(), Ok(()));
        let encoded = self.in_pieces(value, &mut |piece| {
            if written.is_ok() && self.is_pretty {
                indented.clear();
                indenter.indent(piece, &mut indented);
                written = writer.write_all(&indented);
            } else if written.is_ok() {
                written = writer.write_all(piece);
            }
        });
        written.map_err(Error::from).and(encoded)
    }
}
