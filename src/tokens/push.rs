//! What the general writer and serde code write to.

use core::fmt;

use super::{Bracket, Width};
use crate::Error;

/// Takes the tokens of one value, in order.
///
/// The defaults are JSON's. Where a method cannot fail, a format that refuses the token keeps the
/// error for later.
pub(crate) trait Push {
    /// Whether it has only JSON's data: no bytes, no marks for options, and text for keys.
    fn is_json(&self) -> bool {
        true
    }

    fn is_human_readable(&self) -> bool {
        true
    }

    fn value(&mut self, leaf: Leaf<'_>) -> Result<(), Error>;

    /// The same for [`Leaf::Unsigned`] in JSON, where it cannot fail.
    fn unsigned(&mut self, value: u64) {
        _ = self.value(Leaf::Unsigned(value, Width::Bits64));
    }

    /// The same for [`Leaf::Text`].
    fn text(&mut self, text: &str);

    /// The same for [`Leaf::Json`] whose layout must stay as it is.
    fn verbatim(&mut self, json: &str) -> Result<(), Error> {
        self.value(Leaf::Json(json))
    }

    /// Comes before the payload of an option.
    fn some(&mut self) {}

    fn open(&mut self, opening: Opening);

    /// Says that the entries of a map which does not tell its length join the object that is open.
    fn forget_length(&mut self) {}

    fn close(&mut self, bracket: Bracket);

    /// Comes before each element of an array.
    fn element(&mut self);

    /// Stand on both sides of a key that is written as a whole value, which it is not in JSON.
    fn start_key(&mut self) {}
    fn end_key(&mut self) {}

    /// Says that serde code leaves out a field of a struct.
    fn skip_field(&mut self, _key: &str) {}

    /// Comes before each value of an object.
    fn key(&mut self, leaf: Leaf<'_>) -> Result<(), Error>;

    /// The same for [`Leaf::Text`].
    fn field(&mut self, key: &str);

    /// Adds the entries of an object that is JSON already to the one that is open.
    fn entries(&mut self, json: &str) -> Result<(), Error>;

    fn check_stack(&self) -> Result<(), Error>;
}

/// The start of an array or object. A length is only likely.
#[derive(Clone, Copy)]
pub(crate) enum Opening {
    List(Option<usize>),
    /// An array whose type tells its length.
    Tuple(usize),
    Map(Option<usize>),
    /// An object whose type tells its keys.
    Record(usize),
    /// An object whose one key names the variant at this index.
    Variant(u32),
}

impl Opening {
    #[inline(always)]
    pub(crate) fn bracket(self) -> Bracket {
        match self {
            Self::List(_) | Self::Tuple(_) => Bracket::Array,
            Self::Map(_) | Self::Record(_) | Self::Variant(_) => Bracket::Object,
        }
    }
}

/// A value without parts.
#[derive(Clone, Copy)]
pub(crate) enum Leaf<'a> {
    Null(Null),
    Bool(bool),
    Unsigned(u64, Width),
    Signed(i64, Width),
    WideUnsigned(&'a u128),
    WideSigned(&'a i128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    /// Text too.
    Shown(&'a dyn fmt::Display),
    /// A variant without content, by its index and its name.
    Variant(u32, &'a str),
    /// It never comes to JSON.
    Bytes(&'a [u8]),
    /// One value that is well-formed JSON already, with no padding around it.
    Json(&'a str),
}

/// What JSON writes as `null`.
#[derive(Clone, Copy)]
pub(crate) enum Null {
    Unit,
    UnitStruct,
    None,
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
            (Self::Flattened, Leaf::Null(_)) => Ok(()),
            (Self::Flattened, Leaf::Json(json)) => sink.entries(json),
            (Self::Flattened, _) => Err(self.refusal(&"value")),
        }
    }

    /// The error for a `subject` that cannot stand here.
    #[cold]
    pub(crate) fn refusal(self, subject: &dyn fmt::Display) -> Error {
        let reason = match self {
            Self::Key => "cannot be the key of an object, which must be a string or a scalar",
            Self::Whole => "has no form in this format",
            Self::Flattened => "has no keys, so it cannot be flattened or stand beside a `tag`",
        };
        crate::error::error!(Unsupported, "this {subject} {reason}")
    }
}

impl fmt::Display for Leaf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null(_) => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Unsigned(value, _) => value.fmt(f),
            Self::Signed(value, _) => value.fmt(f),
            Self::WideUnsigned(value) => value.fmt(f),
            Self::WideSigned(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Text(text) | Self::Variant(_, text) | Self::Json(text) => f.write_str(text),
            Self::Bytes(bytes) => write!(f, "{bytes:?}"),
            Self::Shown(value) => value.fmt(f),
        }
    }
}
