//! serde's `Deserializer` and `Serializer` over the engine's tokens.
//!
//! A descriptor cannot hold generic code. So a user's serde code is compiled once, against the two
//! types here, and they reach any format through the object-safe traits [`Pull`] and [`Push`].
//! They make the calls that serde_json makes.

#![cfg_attr(not(feature = "json"), allow(dead_code, reason = "only formats have tokens"))]

mod de;
mod expected;
mod pull;
mod push;
mod ser;

use core::fmt;

use crate::error::{error, excerpt, suggest};
use crate::{Error, ErrorKind};
pub use de::Input;
pub use expected::{Expected, Width};
#[cfg_attr(not(feature = "json"), allow(unused_imports))]
pub(crate) use pull::{Frame, Key, Pull, Token, Want};
#[cfg_attr(not(feature = "json"), allow(unused_imports))]
pub(crate) use push::{Leaf, Null, Opening, Position, Push};
pub use ser::Output;

/// The names under which serde_json's `RawValue`, and its `Number` with `arbitrary_precision`,
/// trade JSON text with a format.
const RAW_VALUE: &str = "$serde_json::private::RawValue";
pub(crate) const NUMBER: &str = "$serde_json::private::Number";

/// The two kinds of value that have parts.
///
/// ```
/// # #[cfg(feature = "json")] {
/// use rtype::format::Bracket;
///
/// let opening = |bracket| if bracket == Bracket::Array { b'[' } else { b'{' };
/// assert_eq!(opening(Bracket::Object), b'{');
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    /// A list, set, array or tuple.
    Array,
    /// A map, or a struct with its keys.
    Object,
}

/// How many parts of an array or object have not begun yet, in a format that counts them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Left(pub(crate) usize);

impl Left {
    /// Where a closing tells the end.
    pub(crate) const UNKNOWN: Self = Self(usize::MAX);

    /// Begins a part, if one is left.
    #[inline(always)]
    pub(crate) fn take(&mut self) -> bool {
        let is_left = self.0 > 0;
        self.0 -= usize::from(is_left);
        is_left
    }
}

impl Default for Left {
    #[inline(always)]
    fn default() -> Self {
        Self::UNKNOWN
    }
}

/// Whether a crate in the build has serde_json keep all the digits of a number.
#[cfg(feature = "serde_json")]
#[inline]
pub(crate) fn serde_json_keeps_digits() -> bool {
    serde_json::Number::from_u128(u128::MAX).is_some()
}

#[cold]
pub(crate) fn too_deep() -> Error {
    error!(TooDeep, "the value is nested too deep").advising("; raise `max_depth` if that is meant")
}

#[cold]
pub(crate) fn display_failed() -> Error {
    error!(Invalid, "a `Display` has failed")
}

/// An [`Error`] on its way through serde code.
#[derive(Debug)]
pub struct Fault(pub(crate) Error);

impl From<Error> for Fault {
    #[inline]
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.message())
    }
}

impl core::error::Error for Fault {}

impl serde_core::ser::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Invalid, &message as &dyn fmt::Display))
    }
}

impl serde_core::de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        serde_core::ser::Error::custom(message)
    }

    #[cold]
    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        let hint = suggest::hint(name, known.iter().copied());
        Self(error!(NotFound, "there is no variant {:?}{hint}", excerpt(name)))
    }

    #[cold]
    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        let hint = suggest::hint(key, known.iter().copied());
        Self(error!(UnknownField, "there is no key {:?}{hint}", excerpt(key)))
    }

    #[cold]
    fn missing_field(key: &'static str) -> Self {
        Self(error!(MissingField, "the key `{key}` is missing"))
    }

    #[cold]
    fn duplicate_field(key: &'static str) -> Self {
        Self(error!(Duplicate, "the key `{key}` is given twice"))
    }
}
