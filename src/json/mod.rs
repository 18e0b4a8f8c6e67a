//! JSON for every reflected type.
//!
//! A type compiles once to a plan of steps and offsets, and one interpreter runs every plan. The
//! functions here use the default options of [`Encoder`] and [`Decoder`], which list the errors.
//!
//! ```
//! use rtype::{Reflect, json};
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! #[serde(rename_all = "camelCase")]
//! struct Pool { pub max_size: u32, pub label: Option<String> }
//!
//! let pool: Pool = json::from_str(r#"{"maxSize": 8}"#)?;
//! assert_eq!(pool, Pool { max_size: 8, label: None });
//! assert_eq!(json::to_string(&pool)?, r#"{"maxSize":8,"label":null}"#);
//! # Ok::<(), rtype::Error>(())
//! ```
//!
//! JSON of no particular type is read into an [`Any`], which then holds `()`, a `bool`, an `f64`,
//! a `String`, a `Vec<Any>`, an [`Object`], or an integer in the first of `i64`, `u64`, `i128`,
//! `u128` and [`Raw`] that it fits.
//!
//! A type's own `Serialize` or `Deserialize` is run, with the same options, limits and errors, unless
//! serde derives it. [`Serialized`] and [`Deserialized`] take a root that has only those traits.

mod block;
mod comments;
mod decode;
mod encode;
mod lex;
mod patch;
mod raw;
mod report;
mod secrets;
mod serde_root;
mod tape;
mod untyped;

use alloc::string::String;
use alloc::vec::Vec;

use crate::codec::depth::DEFAULT_DEPTH;
pub use crate::untyped::{Object, Raw};
use crate::value::build::slot::Slot;
use crate::{Any, BorrowFrom, Error, Reflect, Type, Value};
pub(crate) use encode::Tokens;
pub use lex::Json;
pub use patch::{diff, merge, patch};
pub use serde_root::{Deserialized, Serialized};

/// Reads JSON, with options. The functions of this module use the default ones.
///
/// ```
/// assert_eq!(rtype::json::Decoder::new().max_size(8).decode::<u8>("7")?, 7);
/// # Ok::<(), rtype::Error>(())
/// ```
pub type Decoder<'r> = crate::codec::decoder::Decoder<'r, Json>;

/// Writes JSON, with options. The functions of this module use the default ones.
///
/// ```
/// assert_eq!(rtype::json::Encoder::new().pretty(true).to_string(&[1])?, "[\n  1\n]");
/// # Ok::<(), rtype::Error>(())
/// ```
pub type Encoder = crate::codec::encoder::Encoder<Json>;

/// The JSON values of a reader, one at a time.
///
/// ```
/// let mut values: rtype::json::Stream<u8, _> = rtype::json::Decoder::new().stream(&b"1 2"[..]);
/// assert_eq!(values.nth(1).unwrap()?, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
#[cfg(feature = "std")]
pub type Stream<'r, T, R> = crate::codec::stream::Stream<'r, T, R, Json>;

const DECODER: &Decoder<'static> = &Decoder::new();

/// Writes compact JSON as text. `value` is a reference to anything reflected, or a [`Value`].
///
/// ```
/// assert_eq!(rtype::json::to_string(&(1, "a", [true]))?, r#"[1,"a",[true]]"#);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`].
#[inline]
pub fn to_string<'v>(value: impl Into<Value<'v>>) -> Result<String, Error> {
    // In line, each caller would spell out the settings.
    #[inline(never)]
    fn write(value: Value<'_>) -> Result<String, Error> {
        Encoder::new().to_string(value)
    }
    write(value.into())
}

/// Writes indented JSON as text.
///
/// ```
/// assert_eq!(rtype::json::to_string_pretty(&[1])?, "[\n  1\n]");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`].
#[inline]
pub fn to_string_pretty<'v>(value: impl Into<Value<'v>>) -> Result<String, Error> {
    Encoder::new().pretty(true).to_string(value)
}

/// Writes compact JSON as bytes.
///
/// ```
/// assert_eq!(rtype::json::to_vec(&Some(1.5))?, b"1.5");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`].
#[inline]
pub fn to_vec<'v>(value: impl Into<Value<'v>>) -> Result<Vec<u8>, Error> {
    Encoder::new().to_vec(value)
}

/// Writes indented JSON as bytes.
///
/// ```
/// assert_eq!(rtype::json::to_vec_pretty(&[1])?, b"[\n  1\n]");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`].
#[inline]
pub fn to_vec_pretty<'v>(value: impl Into<Value<'v>>) -> Result<Vec<u8>, Error> {
    Encoder::new().pretty(true).to_vec(value)
}

/// Adds compact JSON to the end of `buffer`, and allocates nothing if it fits.
///
/// ```
/// let mut line = b"data: ".to_vec();
/// rtype::json::append(&mut line, &[1, 2])?;
/// assert_eq!(line, b"data: [1,2]");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`]. Then `buffer` is as it was.
#[inline]
pub fn append<'v>(buffer: &mut Vec<u8>, value: impl Into<Value<'v>>) -> Result<(), Error> {
    Encoder::new().append(buffer, value)
}

/// Writes compact JSON to `writer`, which needs no buffer of its own.
///
/// ```
/// let mut file = Vec::new();
/// rtype::json::to_writer(&mut file, &["a"])?;
/// assert_eq!(file, br#"["a"]"#);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`Encoder::to_writer`].
#[cfg(feature = "std")]
pub fn to_writer<'v>(
    writer: impl std::io::Write,
    value: impl Into<Value<'v>>,
) -> Result<(), Error> {
    Encoder::new().to_writer(writer, value)
}

/// Writes indented JSON to `writer`, which needs no buffer of its own.
///
/// ```
/// let mut file = Vec::new();
/// rtype::json::to_writer_pretty(&mut file, &[1])?;
/// assert_eq!(file, b"[\n  1\n]");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`Encoder::to_writer`].
#[cfg(feature = "std")]
pub fn to_writer_pretty<'v>(
    writer: impl std::io::Write,
    value: impl Into<Value<'v>>,
) -> Result<(), Error> {
    Encoder::new().pretty(true).to_writer(writer, value)
}

/// Reads a `T` from text.
///
/// ```
/// assert_eq!(rtype::json::from_str::<Vec<Option<u8>>>("[1, null]")?, [Some(1), None]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of a [`Decoder`].
#[inline]
pub fn from_str<T: Reflect>(text: &str) -> Result<T, Error> {
    DECODER.decode_text(text)
}

/// Reads a `T` from UTF-8.
///
/// ```
/// assert_eq!(rtype::json::from_slice::<(u8, bool)>(b"[1, true]")?, (1, true));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of a [`Decoder`].
#[inline]
pub fn from_slice<T: Reflect>(bytes: &[u8]) -> Result<T, Error> {
    DECODER.decode(bytes)
}

/// Reads a `T` from all that `reader` has. It needs no buffer of its own.
///
/// ```
/// assert_eq!(rtype::json::from_reader::<u8>(std::io::Cursor::new("7\n"))?, 7);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of a [`Decoder`], and `Io`.
#[cfg(feature = "std")]
pub fn from_reader<T: Reflect>(reader: impl std::io::Read) -> Result<T, Error> {
    DECODER.decode_reader(reader)
}

/// Reads a `T` whose `&str`s borrow from `text`, as its `Cow`s do where a string has no escapes.
///
/// ```
/// let text = String::from(r#"["a", "b"]"#);
/// assert_eq!(rtype::json::from_str_borrowed::<Vec<&str>>(&text)?, ["a", "b"]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of a [`Decoder`]. A string with escapes cannot be read as a `&str`.
#[inline]
pub fn from_str_borrowed<'de, T: Reflect + BorrowFrom<'de>>(text: &'de str) -> Result<T, Error> {
    DECODER.decode_text_borrowed(text)
}

/// Reads a `T` that borrows from UTF-8.
///
/// ```
/// assert_eq!(rtype::json::from_slice_borrowed::<&str>(br#""a""#)?, "a");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`from_str_borrowed`].
#[inline]
pub fn from_slice_borrowed<'de, T: Reflect + BorrowFrom<'de>>(
    bytes: &'de [u8],
) -> Result<T, Error> {
    DECODER.decode_borrowed(bytes)
}

/// Reads a value of a type that is known only at run time. [`Decoder`] takes bytes and readers.
///
/// ```
/// let any = rtype::json::from_str_as(rtype::Type::of::<Vec<u8>>(), "[1]")?;
/// assert_eq!(any.take::<Vec<u8>>()?, [1]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of a [`Decoder`].
pub fn from_str_as(ty: Type, text: &str) -> Result<Any, Error> {
    DECODER.decode_as(ty, text)
}

/// The untyped data that the JSON of `value` reads as.
///
/// ```
/// let any = rtype::json::to_value(&(1u8, "a"))?;
/// assert_eq!(any.value().at("[1]")?.deref()?.as_str()?, "a");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`].
#[inline]
pub fn to_value<'v>(value: impl Into<Value<'v>>) -> Result<Any, Error> {
    untyped::build(value.into())
}

/// The `T` that the JSON of `value`, typed or not, reads as. An error has a path, but no position.
///
/// ```
/// let any: rtype::Any = rtype::json::from_str("[1, 2]")?;
/// assert_eq!(rtype::json::from_value::<(u8, f32)>(&any)?, (1, 2.0));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`] and a [`Decoder`]. An integer that a `serde_json::Value` could only round
/// is an `Overflow`, as with `serde_json::to_value`.
pub fn from_value<'v, T: Reflect>(value: impl Into<Value<'v>>) -> Result<T, Error> {
    Slot::make(|slot| tape::convert(value.into(), slot))
}

/// As [`from_value`], for a type that is known only at run time.
///
/// ```
/// let any = rtype::json::from_value_as(rtype::Type::of::<Vec<u8>>(), &(1, 2))?;
/// assert_eq!(any.take::<Vec<u8>>()?, [1, 2]);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`from_value`].
#[inline]
pub fn from_value_as<'v>(ty: Type, value: impl Into<Value<'v>>) -> Result<Any, Error> {
    Any::build(ty, |slot| tape::convert(value.into(), slot))
}
