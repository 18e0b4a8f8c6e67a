//! Reading JSON.

#[cfg(feature = "std")]
mod frame;
#[cfg(feature = "std")]
mod stream;

use super::lex::{Json, Reader, Scanner, Tail};
use super::{DEFAULT_DEPTH, report};
use crate::codec::depth::Depth;
use crate::codec::read::{Options, Parser, Scratch};
use crate::codec::root::{Input, Root};
use crate::depth::{DEFAULT_STACK, StackScope};
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::SerdeHook;
use crate::{Any, BorrowFrom, Error, Reflect, Registry, Type};
#[cfg(feature = "std")]
pub use stream::Stream;

pub(super) const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// Reads JSON, with options. The functions of [`json`](super) use the default ones.
///
/// # Errors
///
/// Each method fails with `Syntax` for text that is not JSON, and with `TooDeep` or `TooLarge`
/// past a limit. JSON that does not suit the type gives `TypeMismatch`, `Overflow`,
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
#[derive(Clone, Copy, Debug)]
pub struct Decoder<'r> {
    pub(super) denies_unknown: bool,
    denies_repeated_keys: bool,
    pub(super) ignores_case: bool,
    collects_errors: bool,
    pub(super) max_depth: usize,
    max_size: usize,
    max_stack: usize,
    registry: Option<&'r Registry>,
}

impl Default for Decoder<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'r> Decoder<'r> {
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
            denies_unknown: false,
            denies_repeated_keys: false,
            ignores_case: false,
            collects_errors: false,
            max_depth: DEFAULT_DEPTH,
            max_size: 1 << 30,
            max_stack: DEFAULT_STACK,
            registry: None,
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
        Self { denies_unknown, ..self }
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
        Self { denies_repeated_keys, ..self }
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
        Self { ignores_case, ..self }
    }

    /// Whether to go on after a value that does not suit its type, and give up to 99 further
    /// errors as [`Error::related`]. This is slower. A syntax error ends the document either way.
    ///
    /// ```
    /// use rtype::json::Decoder;
    ///
    /// let error = Decoder::new().collect_errors(true).decode::<Vec<u8>>("[-1, -2]").unwrap_err();
    /// assert_eq!(error.related().len(), 1);
    /// ```
    #[must_use]
    pub const fn collect_errors(self, collects_errors: bool) -> Self {
        Self { collects_errors, ..self }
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
        Self { registry: Some(registry), ..self }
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
        Slot::make(|slot| self.fill_from_bytes(input.as_ref(), Root::owned(slot)))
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
        Root::borrowed(|root| self.fill_from_bytes(input, root))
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
        Any::build(ty, |slot| self.fill_from_bytes(input.as_ref(), Root::owned(slot)))
    }

    /// Reads a `T` from text, which need not be checked again.
    #[inline]
    pub(super) fn decode_text<T: Reflect>(&self, text: &str) -> Result<T, Error> {
        Slot::make(|slot| self.fill_from_text(text, Root::owned(slot)))
    }

    #[inline]
    pub(super) fn decode_text_borrowed<'de, T: Reflect + BorrowFrom<'de>>(
        &self,
        text: &'de str,
    ) -> Result<T, Error> {
        Root::borrowed(|root| self.fill_from_text(text, root))
    }

    pub(super) fn require_size(&self, len: usize) -> Result<(), Error> {
        if len > self.max_size { Err(self.too_large()) } else { Ok(()) }
    }

    #[cold]
    fn too_large(&self) -> Error {
        let max = self.max_size;
        error!(TooLarge, "the input has more than {max} bytes; raise `max_size` if that is meant")
    }

    fn fill_from_bytes<'s, 'de>(
        &self,
        bytes: &'de [u8],
        root: Root<'s, 'de>,
    ) -> Result<Filled<'s>, Error> {
        self.require_size(bytes.len())?;
        match simdutf8::basic::from_utf8(bytes) {
            Ok(text) => self.fill_from_text(text, root),
            Err(_) => Err(self.finish(not_utf8(bytes), bytes, root.ty())),
        }
    }

    fn fill_from_text<'s, 'de>(
        &self,
        text: &'de str,
        root: Root<'s, 'de>,
    ) -> Result<Filled<'s>, Error> {
        let lender = root.input();
        let (slot, link, largest) = root.open::<Json>()?;
        self.run(text, lender, slot.ty(), largest, |parser, depth| parser.value(link, slot, depth))
    }

    /// Reads a `ty` by the serde code of a field.
    pub(super) fn decode_by(&self, hook: SerdeHook, ty: Type, text: &str) -> Result<Any, Error> {
        Any::build(ty, |slot| {
            let root = Root::owned(slot);
            self.run(text, root.input(), ty, ty.size(), |parser, depth| {
                parser.value_by_serde(hook, root.into_slot(), depth)
            })
        })
    }

    /// Has `read` read all of `text` as a `root`, in which no value is larger than `largest`.
    #[inline]
    fn run<'s, 'de>(
        &self,
        text: &'de str,
        lender: Input<'de>,
        root: Type,
        largest: usize,
        read: impl FnOnce(&mut Parser<'de, '_, Json>, Depth) -> Result<Filled<'s>, Error>,
    ) -> Result<Filled<'s>, Error> {
        self.require_size(text.len())?;
        let stack = StackScope::of(self.max_stack, largest);
        let (mut tail, mut scratch) = (Tail::default(), Scratch::default());
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (input, scanner) = (Reader::new(text).from(start), Scanner::new(text, &mut tail));
        let Self {
            denies_unknown,
            denies_repeated_keys,
            ignores_case,
            collects_errors,
            registry,
            ..
        } = *self;
        let options = Options {
            denies_unknown,
            denies_repeated_keys,
            ignores_case,
            collects_errors,
            has_exact_integers: false,
            registry,
        };
        let mut parser =
            Parser::<Json>::new(input, lender, scanner, options, root, stack.limit(), &mut scratch);
        let read = read(&mut parser, Depth::new(self.max_depth));
        read.and_then(|filled| parser.input.end().map(|()| filled))
            .map_err(|error| self.finish(error, text.as_bytes(), root))
    }

    #[cold]
    fn finish(&self, error: Error, input: &[u8], root: Type) -> Error {
        let mut types = self.registry.into_iter().flat_map(Registry::iter).chain([root]);
        report::finish(error, input, types.any(Type::reaches_secret))
    }
}

#[cold]
fn not_utf8(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    error!(Syntax, "the text is not UTF-8; save it as UTF-8, not as UTF-16 or in a legacy encoding")
        .located(valid)
}
