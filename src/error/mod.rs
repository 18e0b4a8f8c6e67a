//! The one error type.

pub(crate) mod path;
pub(crate) mod suggest;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};

use crate::error::path::{Path, Segment};

/// Builds an [`Error`] from a kind and a format string, out of line.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}
pub(crate) use error;

/// What went wrong, and where: one word wide, `Send` and `Sync`.
///
/// ```
/// use rtype::{ErrorKind, Value};
///
/// let error = Value::of(&vec![(1, 2)]).at("[0].5").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::NotFound);
/// assert_eq!(error.path().to_string(), "[0]");
/// ```
#[derive(Clone)]
pub struct Error(Box<Kept>);

/// Drops the details in one function. The compiler would copy that code to each part of the crate.
#[derive(Clone)]
struct Kept(ManuallyDrop<Details>);

impl Drop for Kept {
    #[inline(never)]
    fn drop(&mut self) {
        // These have nothing to free.
        let blank = Details::new(self.kind, String::new());
        drop(mem::replace(&mut *self.0, blank));
    }
}

impl Deref for Kept {
    type Target = Details;

    #[inline]
    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Kept {
    #[inline]
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    path: Path,
    message: String,
    /// How many bytes at the end of the message are advice for a programmer.
    advice_len: usize,
    position: Option<Position>,
    /// Whether the input may hold a secret, so that an excerpt of it must hide every value.
    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    masks_input: bool,
    /// Whether the input stops before its value does.
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    ends_early: bool,
    related: Vec<Error>,
    #[cfg(feature = "serde")]
    reason: Option<Box<Reason>>,
    cause: Option<Arc<dyn core::error::Error + Send + Sync>>,
}

impl Details {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self {
            kind,
            path: Path::new(),
            message,
            advice_len: 0,
            position: None,
            masks_input: false,
            ends_early: false,
            related: Vec::new(),
            #[cfg(feature = "serde")]
            reason: None,
            cause: None,
        }
    }
}

/// The class of an [`Error`], for programs to match on.
///
/// ```
/// use rtype::{ErrorKind, ValueMut};
///
/// let error = ValueMut::of(&mut 0u8).set_int(-1).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Overflow);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value has another type or kind than the operation needs.
    TypeMismatch,
    /// No field, variant, element, key, method or type goes by that name or index.
    NotFound,
    /// A name has several equally good meanings.
    Ambiguous,
    /// The value is private, or is reached through a shared pointer.
    ReadOnly,
    /// A number does not fit its type.
    Overflow,
    /// Text is malformed.
    Syntax,
    /// Nesting goes past a limit.
    TooDeep,
    /// A size or count goes past a limit.
    TooLarge,
    /// The operation could change a lifetime in the value's type.
    Lifetime,
    /// A cell or lock is in use or poisoned, or a channel is not ready.
    Busy,
    /// The other end of a channel is gone.
    Disconnected,
    /// The type cannot do what was asked.
    Unsupported,
    /// A validator, conversion or parser refused the value.
    Invalid,
    /// A required field has no value.
    MissingField,
    /// The input has a key that the type does not know.
    UnknownField,
    /// A key or name appears twice.
    Duplicate,
    /// A patch does not match its target.
    Conflict,
    /// A reader or writer failed.
    Io,
}

/// A place in a text.
///
/// ```
/// # #[cfg(feature = "json")] {
/// let error = rtype::json::from_str::<Vec<u8>>("[1,\n true]").unwrap_err();
/// let position = error.position().unwrap();
/// assert_eq!((position.line(), position.column(), position.offset()), (2, 2, 5));
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) offset: usize,
}

impl Position {
    /// The line, counted from 1. It is 0 in a format other than JSON, which has only offsets.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// use rtype::json;
    ///
    /// let error = json::from_str::<u8>("\n\ntrue").unwrap_err();
    /// assert_eq!(error.position().unwrap().line(), 3);
    /// # }
    /// ```
    pub fn line(self) -> usize {
        self.line
    }

    /// The character in the line, counted from 1.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// use rtype::json;
    ///
    /// let error = json::from_str::<(char, u8)>(r#"["é", true]"#).unwrap_err();
    /// assert_eq!(error.position().unwrap().column(), 7);
    /// # }
    /// ```
    pub fn column(self) -> usize {
        self.column
    }

    /// The number of bytes before this place.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// use rtype::json;
    ///
    /// let text = r#"["é", true]"#;
    /// let error = json::from_str::<(char, u8)>(text).unwrap_err();
    /// assert_eq!(&text[error.position().unwrap().offset()..], "true]");
    /// # }
    /// ```
    pub fn offset(self) -> usize {
        self.offset
    }
}

/// As `line 2, column 7`, or `byte 12` where there are no lines.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "byte {}", self.offset),
            line => write!(f, "line {line}, column {}", self.column),
        }
    }
}

impl Error {
    /// Makes an error, for code that is built on reflection.
    ///
    /// ```
    /// use rtype::{Error, ErrorKind, Segment};
    ///
    /// let error = Error::new(ErrorKind::Invalid, "too short").within(Segment::field("name"));
    /// assert_eq!(error.to_string(), "at `name`: too short");
    /// ```
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Kept(ManuallyDrop::new(Details::new(kind, message.to_string())))))
    }

    /// Adds a step to the front of the path, as the error leaves a container.
    ///
    /// ```
    /// use rtype::{Error, ErrorKind, Segment};
    ///
    /// let error = Error::new(ErrorKind::Invalid, "too short").within(Segment::Index(2));
    /// assert_eq!(error.within(Segment::field("names")).path().to_string(), "names[2]");
    /// ```
    #[cold]
    #[must_use]
    pub fn within(mut self, segment: Segment) -> Self {
        self.0.path.push_front(segment.abridged());
        self
    }

    /// Records the error that led to this one, for [`source`](core::error::Error::source).
    ///
    /// ```
    /// use rtype::{Error, ErrorKind};
    ///
    /// let cause = "x".parse::<u8>().unwrap_err();
    /// let error = Error::new(ErrorKind::Invalid, "not a port").caused_by(cause);
    /// assert!(std::error::Error::source(&error).unwrap().is::<std::num::ParseIntError>());
    /// ```
    #[cold]
    #[must_use]
    pub fn caused_by(mut self, cause: impl core::error::Error + Send + Sync + 'static) -> Self {
        self.0.cause = Some(Arc::new(cause));
        self
    }

    /// The class of the error.
    ///
    /// ```
    /// use rtype::{ErrorKind, Value};
    ///
    /// assert_eq!(Value::of(&1).as_str().unwrap_err().kind(), ErrorKind::TypeMismatch);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The way from the root to the value at fault.
    ///
    /// ```
    /// use rtype::{Type, Value};
    ///
    /// let error = Value::of(&vec![1, 300]).convert(Type::of::<Vec<u8>>()).unwrap_err();
    /// assert_eq!(error.path().to_string(), "[1]");
    /// ```
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What went wrong, without the path and position.
    ///
    /// ```
    /// use rtype::{Error, ErrorKind, Segment};
    ///
    /// let error = Error::new(ErrorKind::Invalid, "too short").within(Segment::field("name"));
    /// assert_eq!(error.message(), "too short");
    /// ```
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The message for whoever sent the input. It has no advice that only a programmer can follow.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// let error = rtype::json::from_str::<Vec<u8>>("[1,]").unwrap_err();
    /// assert!(error.message().ends_with("remove it, or set `allow_comments`"));
    /// assert!(error.message_without_advice().ends_with("remove it"));
    /// # }
    /// ```
    pub fn message_without_advice(&self) -> &str {
        let Details { message, advice_len, .. } = &**self.0;
        &message[..message.len() - advice_len]
    }

    /// Where in the input it went wrong, if there was an input.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// use rtype::{Value, json};
    ///
    /// assert_eq!(json::from_str::<u8>(" x").unwrap_err().position().unwrap().column(), 2);
    /// assert_eq!(Value::of(&1).as_str().unwrap_err().position(), None);
    /// # }
    /// ```
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// The further errors of the same document, when a decoder collects them.
    ///
    /// ```
    /// # #[cfg(feature = "json")] {
    /// use rtype::json::Decoder;
    ///
    /// let decoder = Decoder::new().collect_errors(true);
    /// let error = decoder.decode::<Vec<u8>>("[-1, 2, -3]").unwrap_err();
    /// assert_eq!(error.related()[0].path().to_string(), "[2]");
    /// # }
    /// ```
    pub fn related(&self) -> &[Error] {
        &self.0.related
    }

    /// Adds `steps` to the front of the path.
    #[cold]
    pub(crate) fn within_all(self, steps: impl DoubleEndedIterator<Item = Segment>) -> Self {
        steps.rev().fold(self, Self::within)
    }

    pub(crate) fn set_message(&mut self, message: impl fmt::Display) {
        self.0.message = message.to_string();
        self.0.advice_len = 0;
    }

    /// Ends the message with `advice` for a programmer, which starts with its own punctuation.
    #[cold]
    pub(crate) fn advising(mut self, advice: &str) -> Self {
        self.0.message.push_str(advice);
        self.0.advice_len += advice.len();
        self
    }

    /// Drops the message, which may quote a secret.
    #[cold]
    pub(crate) fn redacted(mut self) -> Self {
        self.set_message("the secret value is not acceptable here");
        self.0.cause = None;
        #[cfg(feature = "serde")]
        self.0.reason.take();
        self
    }
}

#[cfg(feature = "json")]
impl Error {
    pub(crate) fn position_mut(&mut self) -> &mut Option<Position> {
        &mut self.0.position
    }

    pub(crate) fn path_mut(&mut self) -> &mut Path {
        &mut self.0.path
    }

    /// Gives it this place in the input, unless it has one. Its line and column come later.
    #[cold]
    pub(crate) fn located(mut self, offset: usize) -> Self {
        self.0.position.get_or_insert(Position { line: 0, column: 0, offset });
        self
    }

    /// Puts it and the errors that are related to it in the order of the input.
    pub(crate) fn in_input_order(mut self) -> Self {
        let offset = |error: &Self| error.position().map_or(0, Position::offset);
        let later = mem::take(&mut self.0.related);
        let mut all = alloc::vec![self];
        // They are few, and a sort is 8 KB of code.
        for error in later {
            all.insert(all.partition_point(|earlier| offset(earlier) <= offset(&error)), error);
        }
        let mut first = all.remove(0);
        first.0.related = all;
        first
    }

    /// Applies `change` to it, and to each error that is related to it.
    pub(crate) fn map_all(mut self, mut change: impl FnMut(Self) -> Self) -> Self {
        let related = mem::take(&mut self.0.related);
        let mut error = change(self);
        error.0.related = related.into_iter().map(change).collect();
        error
    }

    /// Whether an error of its kind can quote the input. The others speak of classes of values.
    pub(crate) fn may_quote(&self) -> bool {
        use ErrorKind::{Busy, ReadOnly, Syntax, TooDeep, TooLarge, TypeMismatch};
        !matches!(self.kind(), Syntax | TypeMismatch | TooDeep | TooLarge | ReadOnly | Busy)
    }

    /// Takes the text and the map keys out of it, if it arose inside a secret.
    #[cold]
    pub(crate) fn hidden_if(self, is_secret: bool) -> Self {
        if !is_secret {
            return self;
        }
        self.map_all(|mut error| {
            // An index may be the key of a map too.
            let masked = error.path().segments().map(|segment| match segment {
                Segment::Field(_) => segment.clone(),
                _ => Segment::SECRET_KEY,
            });
            error.0.path = masked.collect();
            if error.may_quote() { error.redacted() } else { error }
        })
    }

    pub(crate) fn related_mut(&mut self) -> &mut Vec<Error> {
        &mut self.0.related
    }

    pub(crate) fn ending_early(mut self, ends_early: bool) -> Self {
        self.0.ends_early = ends_early;
        self
    }

    #[cfg(feature = "std")]
    pub(crate) fn ends_early(&self) -> bool {
        self.0.ends_early
    }

    pub(crate) fn masks_input(&self) -> bool {
        self.0.masks_input
    }

    pub(crate) fn mask_input(&mut self) {
        self.0.masks_input = true;
    }
}

/// What is wrong with an input, where serde's formats have an error of their own for it.
#[cfg(feature = "json")]
#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only the bridge reads it"))]
#[derive(Clone)]
pub(crate) enum Reason {
    MissingKey(&'static str),
    RepeatedKey(&'static str),
    /// With the keys that are known.
    UnknownKey(String, &'static [&'static str]),
    /// With the names that are known.
    UnknownVariant(String, &'static [&'static str]),
    TooFew {
        expected: usize,
        found: usize,
    },
}

#[cfg(feature = "json")]
impl Error {
    #[cfg_attr(not(feature = "serde"), allow(unused))]
    pub(crate) fn because(mut self, reason: impl FnOnce() -> Reason) -> Self {
        #[cfg(feature = "serde")]
        self.0.reason.replace(Box::new(reason()));
        self
    }

    #[cfg(feature = "serde")]
    pub(crate) fn reason(&self) -> Option<&Reason> {
        self.0.reason.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { path, message, position, related, .. } = &**self.0;
        match (path.is_empty(), position) {
            (true, None) => {}
            (false, None) => write!(f, "at `{path}`: ")?,
            (true, Some(at)) => write!(f, "at {at}: ")?,
            (false, Some(at)) => write!(f, "at `{path}` ({at}): ")?,
        }
        f.write_str(message)?;
        related.iter().try_for_each(|error| write!(f, "\n{error}"))
    }
}

// `main` and `unwrap` print this form, so it reads like the message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, &cause).caused_by(cause)
    }
}

/// The error of a reader or writer keeps its kind. JSON that stops too soon is `UnexpectedEof`, and
/// all else is `InvalidData`. The [`Error`] is the inner one.
///
/// ```
/// # #[cfg(feature = "json")] {
/// use std::io;
///
/// fn ports(text: &str) -> io::Result<Vec<u16>> {
///     Ok(rtype::json::from_str(text)?)
/// }
///
/// assert_eq!(ports("[80,").unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
/// assert_eq!(ports("[-1]").unwrap_err().kind(), io::ErrorKind::InvalidData);
/// # }
/// ```
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind::{InvalidData, Other, UnexpectedEof};
        let cause = error.0.cause.as_deref().and_then(|cause| cause.downcast_ref::<Self>());
        let kind = match error.kind() {
            ErrorKind::Io => cause.map_or(Other, Self::kind),
            _ if error.0.ends_early => UnexpectedEof,
            _ => InvalidData,
        };
        Self::new(kind, error)
    }
}

/// The start of `text`, so that quoting a huge input does not make a huge message.
pub(crate) fn excerpt(text: &str) -> alloc::borrow::Cow<'_, str> {
    match text.char_indices().nth(64) {
        Some((end, _)) => alloc::format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
