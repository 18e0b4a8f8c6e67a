//! The options and entry points of reading, for every format.

use core::fmt;
use core::marker::PhantomData;

use super::depth::DEFAULT_DEPTH;
use super::read::Options;
use super::root::Root;
use crate::depth::DEFAULT_STACK;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::{Any, BorrowFrom, Error, Reflect, Registry, Type};

/// A format that a [`Decoder`] reads: JSON, and each that implements [`Scan`](crate::format::Scan).
///
/// ```
/// use rtype::format::{Decoder, Readable};
///
/// fn is_flag<F: Readable>(input: &[u8]) -> bool {
///     Decoder::<F>::new().decode::<bool>(input).is_ok()
/// }
///
/// assert!(is_flag::<rtype::json::Json>(b"true"));
/// ```
#[expect(private_bounds, reason = "it is sealed")]
pub trait Readable: Reading {}

impl<F: Reading> Readable for F {}

/// How a format starts the engine.
pub(crate) trait Reading: Sized + 'static {
    #[cfg(feature = "std")]
    type Framer: super::stream::Framer<Self>;

    /// Reads all of `bytes`, which are within the limit.
    fn fill<'s, 'de>(
        decoder: &Decoder<'_, Self>,
        bytes: &'de [u8],
        root: Root<'s, 'de>,
        link_readers: fn(),
    ) -> Result<Filled<'s>, Error>;

    /// Links what the options need that refuse or collect more.
    const LINK_OPTIONS: Option<fn()> = None;

    /// Links the readers of a `T`, in a format that has them only where a type needs them.
    #[inline]
    fn link<T: Reflect>() {}

    /// The same for any type.
    #[inline]
    fn link_any() {}
}

/// Reads the format `F`, with options. Each format has an alias, such as
/// [`json::Decoder`](crate::json::Decoder).
///
/// # Errors
///
/// Each method fails with `Syntax` for input that is not the format's, and with `TooDeep` or `TooLarge`
/// past a limit. Input that does not suit the type gives `TypeMismatch`, `Overflow`,
/// `MissingField`, `UnknownField`, `Duplicate`, `NotFound` (for a variant) or `Invalid`. A type
/// that cannot be built from outside gives `ReadOnly`, `Lifetime` or `Unsupported` on any input.
///
/// ```
/// use rtype::{Reflect, json::Decoder};
///
/// #[derive(Reflect, Debug)]
/// struct Server { pub host: String, pub port: u16 }
///
/// let decoder = Decoder::new().deny_unknown_keys(true).collect_errors(true);
/// let error = decoder.decode::<Server>(r#"{"hots": "db", "port": -1}"#).unwrap_err();
/// assert_eq!(error.related().len(), 2);
/// assert!(error.to_string().contains("did you mean `host`?"));
/// ```
pub struct Decoder<'r, F> {
    pub(crate) options: Options<'r>,
    pub(crate) max_depth: usize,
    pub(crate) max_size: usize,
    pub(crate) max_stack: usize,
    /// Only JSON has this option.
    pub(crate) allows_comments: bool,
    pub(crate) link_options: Option<fn()>,
    format: PhantomData<fn() -> F>,
}

impl<F> Copy for Decoder<'_, F> {}

impl<F> Clone for Decoder<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> fmt::Debug for Decoder<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder")
            .field("options", &self.options)
            .field("max_depth", &self.max_depth)
            .field("max_size", &self.max_size)
            .field("max_stack", &self.max_stack)
            .field("allows_comments", &self.allows_comments)
            .finish()
    }
}

impl<F: Readable> Default for Decoder<'_, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'r, F: Readable> Decoder<'r, F> {
    /// Ignores unknown keys and stops at the first error. Takes up to 1 GiB, nested 512 deep.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// assert_eq!(Decoder::new().decode::<u8>("7")?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn new() -> Self {
        Self {
            options: Options::DEFAULT,
            max_depth: DEFAULT_DEPTH,
            max_size: 1 << 30,
            max_stack: DEFAULT_STACK,
            allows_comments: false,
            link_options: None,
            format: PhantomData,
        }
    }

    /// Whether every struct refuses keys that it does not know.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::{ErrorKind, Reflect};
    ///
    /// #[derive(Reflect, Debug)]
    /// struct Server { pub port: u16 }
    ///
    /// let decoder = Decoder::new().deny_unknown_keys(true);
    /// let error = decoder.decode::<Server>(r#"{"port": 80, "host": "db"}"#).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::UnknownField);
    /// ```
    #[must_use]
    pub const fn deny_unknown_keys(self, denies_unknown: bool) -> Self {
        Self {
            options: Options { denies_unknown, ..self.options },
            link_options: F::LINK_OPTIONS,
            ..self
        }
    }

    /// Whether maps refuse a key that comes twice, as structs always do. If not, the last counts.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::{Any, ErrorKind};
    ///
    /// let decoder = Decoder::new().deny_repeated_keys(true);
    /// let error = decoder.decode::<Any>(r#"{"a": 1, "a": 2}"#).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Duplicate);
    /// ```
    #[must_use]
    pub const fn deny_repeated_keys(self, denies_repeated_keys: bool) -> Self {
        Self { options: Options { denies_repeated_keys, ..self.options }, ..self }
    }

    /// Whether the names of fields and variants match in any letter case. Map keys stay as given.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let ordering: std::cmp::Ordering = Decoder::new().ignore_case(true).decode(r#""LESS""#)?;
    /// assert!(ordering.is_lt());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn ignore_case(self, ignores_case: bool) -> Self {
        Self { options: Options { ignores_case, ..self.options }, ..self }
    }

    /// Whether to go on after a value that does not suit its type, and give up to 99 further
    /// errors as [`Error::related`]. This is slower. A syntax error ends the document either way,
    /// and so does any error in a format that does not describe itself.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let error = Decoder::new().collect_errors(true).decode::<Vec<u8>>("[-1, -2]").unwrap_err();
    /// assert_eq!(error.related().len(), 1);
    /// ```
    #[must_use]
    pub const fn collect_errors(self, collects_errors: bool) -> Self {
        Self {
            options: Options { collects_errors, ..self.options },
            link_options: F::LINK_OPTIONS,
            ..self
        }
    }

    /// How many arrays and objects may be open at once. More than the default may need a higher
    /// [`max_stack`](Self::max_stack).
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::{Any, ErrorKind};
    ///
    /// let error = Decoder::new().max_depth(1).decode::<Any>("[[]]").unwrap_err();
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
    /// use rtype::json::Decoder;
    ///
    /// let deep = Decoder::new().max_depth(10_000).max_stack(60 << 20);
    /// let thread = std::thread::Builder::new().stack_size(64 << 20);
    /// let work = move || deep.decode::<rtype::Any>("[".repeat(9000) + &"]".repeat(9000)).is_ok();
    /// assert!(thread.spawn(work).unwrap().join().unwrap());
    /// ```
    #[must_use]
    pub const fn max_stack(self, max_stack: usize) -> Self {
        Self { max_stack, ..self }
    }

    /// How many bytes a document, or one value of a stream, may have.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::{Any, ErrorKind};
    ///
    /// let error = Decoder::new().max_size(4).decode::<Any>("[1, 2]").unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::TooLarge);
    /// ```
    #[must_use]
    pub const fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// The types that a `Box<dyn Trait>` may be read as. Without a registry, none is.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::{Reflect, Registry, Type};
    ///
    /// #[rtype::interface]
    /// trait Shape {
    ///     fn sides(&self) -> u8;
    /// }
    ///
    /// #[derive(Reflect)]
    /// #[reflect(implements(Shape))]
    /// struct Polygon(pub u8);
    ///
    /// impl Shape for Polygon {
    ///     fn sides(&self) -> u8 { self.0 }
    /// }
    ///
    /// let registry = Registry::from_iter([Type::of::<Polygon>()]);
    /// let shape: Box<dyn Shape> = Decoder::new().registry(&registry).decode(r#"{"Polygon": 5}"#)?;
    /// assert_eq!(shape.sides(), 5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn registry(self, registry: &'r Registry) -> Self {
        Self { options: Options { registry: Some(registry), ..self.options }, ..self }
    }

    /// Reads a `T` from text or bytes.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// assert_eq!(Decoder::new().decode::<Vec<u8>>(b"[1, 2]")?, [1, 2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Decoder`].
    #[inline]
    pub fn decode<T: Reflect>(&self, input: impl AsRef<[u8]>) -> Result<T, Error> {
        let (input, link): (_, fn()) = (input.as_ref(), F::link::<T>);
        Slot::make_apart(move |slot| self.fill(input, Root::owned(slot), link))
    }

    /// Reads a `T` whose `&str`s and `Cow`s borrow from the input.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// assert_eq!(Decoder::new().decode_borrowed::<Vec<&str>>(r#"["a"]"#)?, ["a"]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Decoder`]. A string with escapes cannot be read as a `&str`.
    #[inline]
    pub fn decode_borrowed<'de, T: Reflect + BorrowFrom<'de>>(
        &self,
        input: &'de (impl AsRef<[u8]> + ?Sized),
    ) -> Result<T, Error> {
        let input: &'de [u8] = input.as_ref();
        Root::borrowed(|root| self.fill(input, root, F::link::<T>))
    }

    /// Reads a value of a type that is known only at run time.
    ///
    /// ```
    /// use rtype::json::Decoder;
    /// use rtype::Type;
    ///
    /// assert_eq!(Decoder::new().decode_as(Type::of::<u8>(), "7")?.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Decoder`].
    pub fn decode_as(&self, ty: Type, input: impl AsRef<[u8]>) -> Result<Any, Error> {
        Any::build(ty, |slot| self.fill(input.as_ref(), Root::owned(slot), F::link_any))
    }

    fn fill<'s, 'de>(
        &self,
        bytes: &'de [u8],
        root: Root<'s, 'de>,
        link_readers: fn(),
    ) -> Result<Filled<'s>, Error> {
        self.require_size(bytes.len())?;
        F::fill(self, bytes, root, link_readers)
    }

    pub(crate) fn require_size(&self, len: usize) -> Result<(), Error> {
        if len > self.max_size { Err(self.too_large()) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn too_large(&self) -> Error {
        let max = self.max_size;
        error!(TooLarge, "the input has more than {max} bytes")
            .advising("; raise `max_size` if that is meant")
    }
}
