//! Any reflected type in any serde format.
//!
//! [`Serde`] makes the calls that serde's derives would make for a type, so a format writes the
//! same bytes and reads the same files. [`Borrowed`] reads without copying text, and [`Seed`]
//! reads a type that is chosen at run time.
//!
//! ```
//! use rtype::Reflect;
//! use rtype::serde::Serde;
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! #[serde(rename_all = "camelCase")]
//! pub struct Server {
//!     pub host_name: String,
//! }
//!
//! let server = Server { host_name: "db".into() };
//! let text = serde_json::to_string(&Serde(&server))?;
//! assert_eq!(text, r#"{"hostName":"db"}"#);
//! assert_eq!(serde_json::from_str::<Serde<Server>>(&text)?.0, server);
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! Values may be nested 128 levels deep. Errors are the format's own.

mod buffer;
mod hooks;
mod own;
mod primitive;
mod read;
mod readability;
pub(crate) mod support;
mod write;

use core::panic::Location;

use ::serde::de::{Deserialize, DeserializeSeed, Deserializer};
use ::serde::ser::{Serialize, Serializer};

use crate::codec::depth::Depth;
use crate::value::build::slot::Slot;
use crate::{Any, BorrowFrom, Error, ErrorKind, Reflect, Registry, Type, Value};
use read::{Failure, Settings};

/// Fewer levels than in JSON, since each also takes a format's own stack frames. Without `std` the
/// stack is not measured, so the count of wrappers has to keep it safe.
const DEEPEST: Depth = Depth::of(128, if cfg!(feature = "std") { 16 * 128 } else { 3 * 128 } + 32);

/// The error as a format should show it. The bridge has no `max_depth` to raise.
#[cold]
fn worded(mut error: Error) -> Error {
    if error.kind() == ErrorKind::TooDeep {
        let levels = DEEPEST.levels();
        error.set_message(format_args!(
            "the value is nested more than {levels} levels deep, is too deep for the stack, or contains itself"
        ));
    }
    *error.position_mut() = None;
    error
}

/// Gives a reflected value, or a [`Value`], serde's traits.
///
/// `#[reflect(serde)]` on a type implements both traits for the type itself in this way.
///
/// A type's hand-written impl is run. Inside that impl, `Serde(self)` and `Serde<Self>` follow the
/// type's structure. To tell the two apart, the bridge may first call the impl in a dry run.
///
/// ```
/// use rtype::Value;
/// use rtype::serde::Serde;
///
/// let Serde(pair): Serde<(u8, String)> = serde_json::from_str(r#"[1, "a"]"#)?;
/// assert_eq!(serde_json::to_string(&Serde(&pair))?, r#"[1,"a"]"#);
/// assert_eq!(serde_json::to_string(&Serde(Value::of(&pair).field(1)?))?, r#""a""#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Serde<T>(pub T);

impl<T: Reflect> Serialize for Serde<T> {
    #[inline]
    #[track_caller]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Serde(Value::of(&self.0)).serialize(serializer)
    }
}

impl Serialize for Serde<Value<'_>> {
    #[track_caller]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::root(self.0, Location::caller(), serializer)
    }
}

impl<'de, T: Reflect> Deserialize<'de> for Serde<T> {
    #[inline]
    #[track_caller]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let caller = Location::caller();
        Slot::make(|slot| read::owned(slot, Settings::default(), caller, deserializer)).map(Self)
    }
}

/// Reads a value whose `&str` and `Cow<str>` parts borrow from the input, if the format lends it.
///
/// ```
/// use rtype::serde::Borrowed;
///
/// let text = String::from(r#"["no copy"]"#);
/// let Borrowed(words): Borrowed<Vec<&str>> = serde_json::from_str(&text)?;
/// assert_eq!(words[0].as_ptr(), text[2..].as_ptr());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Borrowed<T>(pub T);

impl<'de, T: Reflect + BorrowFrom<'de>> Deserialize<'de> for Borrowed<T> {
    #[inline]
    #[track_caller]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read::borrowed(Location::caller(), deserializer).map(Self)
    }
}

/// Reads a value of a type that is chosen or made at run time.
///
/// ```
/// use rtype::Type;
/// use rtype::serde::Seed;
/// use serde::de::DeserializeSeed;
///
/// let mut input = serde_json::Deserializer::from_str("[80, 443]");
/// let ports = Seed::new(Type::of::<Vec<u16>>()).deserialize(&mut input)?;
/// assert_eq!(ports.take::<Vec<u16>>()?, [80, 443]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Seed<'r> {
    ty: Type,
    settings: Settings<'r>,
}

impl<'r> Seed<'r> {
    /// The seed of a `ty`.
    ///
    /// ```
    /// use rtype::Type;
    /// use rtype::serde::Seed;
    /// use serde::de::DeserializeSeed;
    ///
    /// let mut input = serde_json::Deserializer::from_str("7");
    /// let value = Seed::new(Type::of::<u8>()).deserialize(&mut input).unwrap();
    /// assert_eq!(value.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn new(ty: Type) -> Self {
        Self { ty, settings: Settings { registry: None, reads_old_forms: false } }
    }

    /// Lets a `Box<dyn Trait>` in the value be any type of `registry` that has the trait.
    ///
    /// ```
    /// use rtype::{Reflect, Registry, Type};
    /// use rtype::serde::Seed;
    /// use serde::de::DeserializeSeed;
    ///
    /// #[rtype::interface]
    /// trait Shape {}
    ///
    /// #[derive(Reflect)]
    /// #[reflect(implements(Shape))]
    /// struct Polygon(pub u8);
    ///
    /// impl Shape for Polygon {}
    ///
    /// let registry = Registry::from_iter([Type::of::<Polygon>()]);
    /// let seed = Seed::new(Type::of::<Box<dyn Shape>>()).registry(&registry);
    /// let shape = seed.deserialize(&mut serde_json::Deserializer::from_str(r#"{"Polygon": 5}"#));
    /// assert_eq!(shape.unwrap().value().field(0)?.to_i64()?, 5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn registry(self, registry: &'r Registry) -> Self {
        Self { settings: Settings { registry: Some(registry), ..self.settings }, ..self }
    }

    /// Asks the format for a `Uuid` as text, for `Bytes` as a sequence, and for a `Decimal` as
    /// any value.
    ///
    /// It is for stored data that has these forms, in a format that gives only what it is asked
    /// for: a `Uuid` as text or a `Decimal` as a number in CBOR, or `Bytes` in YAML.
    ///
    /// ```
    /// use rtype::Type;
    /// use rtype::serde::Seed;
    /// use serde::de::DeserializeSeed;
    ///
    /// let seed = Seed::new(Type::of::<Vec<u8>>()).old_forms();
    /// let bytes = seed.deserialize(&mut serde_json::Deserializer::from_str("[1, 2]"))?;
    /// assert_eq!(bytes.take::<Vec<u8>>()?, [1, 2]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub const fn old_forms(self) -> Self {
        Self { settings: Settings { reads_old_forms: true, ..self.settings }, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Any;

    #[track_caller]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Any, D::Error> {
        let caller = Location::caller();
        Any::build(self.ty, |slot| {
            read::owned(slot, self.settings, caller, deserializer).map_err(Failure)
        })
        .map_err(Failure::into_inner)
    }
}
