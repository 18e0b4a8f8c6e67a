//! JSON Schema 2020-12 for any reflected type.
//!
//! A schema comes from the model that [`json`] reads and writes by, so it follows serde's
//! attributes and Go's tags. It has integer ranges, declared rules, formats and defaults, and with
//! the `docs` feature also doc comments. The default of a secret is left out. [`Components`] shares
//! definitions between types, and [`strict()`] is for the output of language models.
//!
//! ```
//! use rtype::{Reflect, schema};
//!
//! #[derive(Reflect)]
//! pub struct Retry {
//!     #[serde(default)]
//!     pub times: u8,
//! }
//!
//! let text = schema::of::<Retry>()?.to_string();
//! assert!(text.contains(r#""times":{"type":"integer","minimum":0,"maximum":255,"default":0}"#));
//! # Ok::<(), rtype::Error>(())
//! ```

/// An `Object` with these keys, whose values are anything that an `Any` can hold.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::json::Object::from_iter([$(($key, $crate::Any::new($value))),*])
    };
}

mod components;
mod defaults;
mod document;
mod generator;
mod keys;
mod names;
mod rules;
mod strict;
mod values;
mod variants;

use core::fmt;

use crate::json::{self, Raw};
use crate::wire::Side;
use crate::{Any, Error, Reflect, Type};
pub use components::Components;

/// A JSON Schema. It displays as JSON text, indented with `{:#}`, and can be part of a value that
/// is written as JSON.
///
/// ```
/// use rtype::{json, schema};
///
/// let schema = schema::of::<bool>()?;
/// assert!(format!("{schema:#}").ends_with("  \"type\": \"boolean\"\n}"));
/// assert_eq!(json::to_string(&[&schema])?, format!("[{schema}]"));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
#[serde(transparent)]
pub struct Schema(Raw);

impl Schema {
    fn new(schema: &impl Reflect) -> Result<Self, Error> {
        Raw::new(&json::to_string(schema)?).map(Self)
    }
}

impl fmt::Display for Schema {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            return f.write_str(self.0.as_str());
        }
        let pretty =
            json::from_str::<Any>(self.0.as_str()).and_then(|tree| json::to_string_pretty(&tree));
        f.write_str(pretty.as_deref().unwrap_or(self.0.as_str()))
    }
}

/// The schema of the documents that are read as a `T`.
///
/// ```
/// assert!(rtype::schema::of::<Vec<String>>()?.to_string().contains(r#""items":{"type":"string"}"#));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// `Unsupported` if a part of the type has no JSON form.
pub fn of<T: ?Sized + Reflect>() -> Result<Schema, Error> {
    for_reading(Type::of::<T>())
}

/// The schema of the documents that are read as a `ty`: it allows aliases, and does not require
/// keys that have defaults.
///
/// A valid document may still be refused: by a validator, parser, conversion or serde code; for a
/// key that comes twice, also by an alias; for a number in a key that is out of range; for an
/// integer with a fraction or exponent; or for the keys of two variants of a flattened enum. A
/// struct that is given as an array is read, but is not valid; nor may be a set with a `len` rule
/// whose members are repeated.
///
/// ```
/// use rtype::{Type, schema};
///
/// let schema = schema::for_reading(Type::of::<Option<bool>>())?;
/// assert!(schema.to_string().contains(r#""type":["boolean","null"]"#));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// `Unsupported` if a part of the type has no JSON form.
pub fn for_reading(ty: Type) -> Result<Schema, Error> {
    generate(ty, Side::Read)
}

/// The schema of the documents that a `ty` is written as: it requires every key that is always
/// written. It has no declared rules, since nothing checks those when a value is written.
///
/// ```
/// use rtype::{Reflect, Type, schema};
///
/// #[derive(Reflect)]
/// struct Reply {
///     error: Option<String>,
/// }
///
/// let schema = schema::for_writing(Type::of::<Reply>())?;
/// assert!(schema.to_string().contains(r#""required":["error"]"#));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// `Unsupported` if a part of the type has no JSON form.
pub fn for_writing(ty: Type) -> Result<Schema, Error> {
    generate(ty, Side::Write)
}

/// A schema for reading a `ty`, in the subset that the structured output of language models takes.
///
/// The root is an object, every key is required, and no other key is allowed. An option may be
/// `null`. There are no aliases and no defaults. A valid document is read, unless code refuses it
/// (a validator, parser, conversion or serde code) or an integer has a fraction or exponent.
///
/// ```
/// use rtype::{Reflect, Type, schema};
///
/// #[derive(Reflect)]
/// struct Answer {
///     pub source: Option<String>,
/// }
///
/// let text = schema::strict(Type::of::<Answer>())?.to_string();
/// assert!(text.ends_with(r#""required":["source"],"additionalProperties":false}"#));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// `Unsupported`, with the path of the part, for what the subset cannot express: a root that is not
/// one object, a map, a tuple of different types, untyped data, a trait object, serde code without
/// a [`Like`](crate::wire::Like), or a declared rule that it cannot state. For a struct that cannot
/// be read at all, it is the decoder's error.
pub fn strict(ty: Type) -> Result<Schema, Error> {
    Schema::new(&document::document(ty, Side::Read, true)?)
}

fn generate(ty: Type, side: Side) -> Result<Schema, Error> {
    Schema::new(&document::document(ty, side, false)?)
}
