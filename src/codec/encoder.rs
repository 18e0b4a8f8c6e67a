//! The options and entry points of writing, for every format.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::depth::DEFAULT_DEPTH;
use super::write::Entries;
use crate::depth::DEFAULT_STACK;
use crate::{Error, Value};

/// A format that an [`Encoder`] writes: JSON, and each that implements [`Emit`](crate::format::Emit).
///
/// ```
/// use rtype::format::{Encoder, Writable};
///
/// fn size<F: Writable>(flags: &[bool; 2]) -> Result<usize, rtype::Error> {
///     Ok(Encoder::<F>::new().to_vec(flags)?.len())
/// }
///
/// assert_eq!(size::<rtype::json::Json>(&[true, true])?, 11);
/// # Ok::<(), rtype::Error>(())
/// ```
#[expect(private_bounds, reason = "it is sealed")]
pub trait Writable: Writing {}

impl<F: Writing> Writable for F {}

/// How a format starts the engine.
pub(crate) trait Writing: Sized + 'static {
    /// Adds `value` to `buffer`, and may leave a part of it there after an error.
    fn append(encoder: Encoder<Self>, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error>;

    #[cfg(feature = "std")]
    fn stream(
        encoder: Encoder<Self>,
        writer: &mut dyn std::io::Write,
        value: Value<'_>,
    ) -> Result<(), Error> {
        Ok(writer.write_all(&encoder.to_vec(value)?)?)
    }
}

/// Writes the format `F`, with options. Each format has an alias, such as
/// [`json::Encoder`](crate::json::Encoder).
///
/// Each method takes a reference to any reflected value, or a [`Value`]. It waits for a lock. It
/// fails with `Invalid` for a float in JSON that is not finite, `Duplicate` for keys or names that clash,
/// `TooDeep` past a limit or in a cycle, `Busy` for a `RefCell` in use or a poisoned lock, and
/// `Unsupported` for what the format has no form for.
///
/// ```
/// use rtype::json::Encoder;
///
/// assert_eq!(Encoder::new().pretty(true).to_string(&[1, 2])?, "[\n  1,\n  2\n]");
/// assert!(Encoder::new().max_depth(1).to_string(&[[1]]).is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
pub struct Encoder<F> {
    /// The writer of indented JSON, if that is asked for.
    pub(crate) pretty: Option<&'static Entries>,
    pub(crate) is_positional: bool,
    pub(crate) masks_secrets: bool,
    pub(crate) max_depth: usize,
    pub(crate) max_stack: usize,
    pub(crate) format: PhantomData<fn() -> F>,
}

impl<F> Copy for Encoder<F> {}

impl<F> Clone for Encoder<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> fmt::Debug for Encoder<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder")
            .field("is_pretty", &self.pretty.is_some())
            .field("is_positional", &self.is_positional)
            .field("masks_secrets", &self.masks_secrets)
            .field("max_depth", &self.max_depth)
            .field("max_stack", &self.max_stack)
            .finish()
    }
}

impl<F: Writable> Default for Encoder<F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: Writable> Encoder<F> {
    /// Compact output, nested at most 512 deep.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().to_string(&[1, 2])?, "[1,2]");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self {
            pretty: None,
            is_positional: false,
            masks_secrets: false,
            max_depth: DEFAULT_DEPTH,
            max_stack: DEFAULT_STACK,
            format: PhantomData,
        }
    }

    /// Whether to write the text `<secret>` in place of each secret, as a log needs. Where a proxy,
    /// text or serde code stands for a type that holds a secret, all of that is masked.
    ///
    /// ```
    /// use rtype::{Reflect, json::Encoder};
    ///
    /// #[derive(Reflect)]
    /// struct Login { #[reflect(secret)] pin: u16 }
    ///
    /// let text = Encoder::new().mask_secrets(true).to_string(&Login { pin: 1815 })?;
    /// assert_eq!(text, r#"{"pin":"<secret>"}"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn mask_secrets(self, masks_secrets: bool) -> Self {
        Self { masks_secrets, ..self }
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

    /// The value as bytes.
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

    /// Adds the value to the end of `buffer`, which is as it was after an error. Compact JSON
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

    /// Writes JSON in pieces of some kilobytes, and another format in one piece, so `writer` needs
    /// no buffer of its own.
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
        F::stream(self, &mut writer, value.into())
    }

    #[inline(never)]
    pub(crate) fn fresh(self, value: Value<'_>) -> Result<Vec<u8>, Error> {
        let mut buffer = Vec::with_capacity(256);
        self.extend(&mut buffer, value).map(|()| buffer)
    }

    #[inline]
    fn extend(self, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error> {
        let len = buffer.len();
        F::append(self, buffer, value).inspect_err(|_| buffer.truncate(len))
    }
}
