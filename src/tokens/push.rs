//! What the general writer and serde code write to.

use core::fmt;

use super::Bracket;
use crate::Error;

/// Takes the tokens of one value, in order.
pub(crate) trait Push {
    fn value(&mut self, leaf: Leaf<'_>) -> Result<(), Error>;

    /// The same for [`Leaf::Unsigned`], which cannot fail.
    fn unsigned(&mut self, value: u64) {
        _ = self.value(Leaf::Unsigned(value));
    }

    /// The same for [`Leaf::Text`].
    fn text(&mut self, text: &str);

    /// The same for [`Leaf::Json`] whose layout must stay as it is.
    fn verbatim(&mut self, json: &str) -> Result<(), Error> {
        self.value(Leaf::Json(json))
    }

    fn open(&mut self, bracket: Bracket);

    fn close(&mut self, bracket: Bracket);

    /// Comes before each element of an array.
    fn element(&mut self);

    /// Comes before each value of an object.
    fn key(&mut self, leaf: Leaf<'_>) -> Result<(), Error>;

    /// The same for [`Leaf::Text`].
    fn field(&mut self, key: &str);

    /// Adds the entries of an object that is JSON already to the one that is open.
    fn entries(&mut self, json: &str) -> Result<(), Error>;

    fn check_stack(&self) -> Result<(), Error>;
}

/// A value without parts.
#[derive(Clone, Copy)]
pub(crate) enum Leaf<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    WideUnsigned(&'a u128),
    WideSigned(&'a i128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    /// Text too.
    Shown(&'a dyn fmt::Display),
    /// One value that is well-formed JSON already, with no padding around it.
    Json(&'a str),
}

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Position {
    /// By itself.
    Whole,
    /// As the key of a map.
    Key,
    /// Among the keys of an object that is open.
    Flattened,
}

impl Position {
    /// Writes `leaf` here. A flattened `null` has no keys.
    #[inline]
    pub(crate) fn leaf(self, sink: &mut (impl Push + ?Sized), leaf: Leaf<'_>) -> Result<(), Error> {
        match (self, leaf) {
            (Self::Whole, _) => sink.value(leaf),
            (Self::Key, _) => sink.key(leaf),
            (Self::Flattened, Leaf::Null) => Ok(()),
            (Self::Flattened, Leaf::Json(json)) => sink.entries(json),
            (Self::Flattened, _) => Err(self.refusal(&"value")),
        }
    }

    /// The error for a `subject` that cannot stand here.
    #[cold]
    pub(crate) fn refusal(self, subject: &dyn fmt::Display) -> Error {
        let reason = match self {
            Self::Key => "cannot be the key of an object, which must be a string or a scalar",
            _ => "has no keys, so it cannot be flattened or stand beside a `tag`",
        };
        crate::error::error!(Unsupported, "this {subject} {reason}")
    }
}

impl fmt::Display for Leaf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::WideUnsigned(value) => value.fmt(f),
            Self::WideSigned(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Text(text) | Self::Json(text) => f.write_str(text),
            Self::Shown(value) => value.fmt(f),
        }
    }
}
