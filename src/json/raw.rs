//! JSON that is kept as text.

use alloc::boxed::Box;
use core::fmt;
use core::str::FromStr;

use crate::descriptor::Descriptor;
use crate::descriptor::attr::Attr;
use crate::{__natives, Any, Error, Value};

/// One JSON value, checked but not decoded. It is read and written byte for byte.
///
/// ```
/// use rtype::json::{self, Raw};
///
/// let (kind, body): (String, Raw) = json::from_str(r#"["point", {"x": 1.50}]"#)?;
/// assert_eq!((kind.as_str(), body.as_str()), ("point", r#"{"x": 1.50}"#));
/// assert_eq!(json::to_string(&[body])?, r#"[{"x": 1.50}]"#);
/// # Ok::<(), rtype::Error>(())
/// ```
// Invariant: the text is well formed, and has no whitespace around it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Raw(pub(crate) Box<str>);

impl Raw {
    /// Checks that `text` is one JSON value.
    ///
    /// ```
    /// use rtype::json::Raw;
    ///
    /// assert!(Raw::new("[1, 2]").is_ok() && Raw::new("1, 2").is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// `Syntax` or `TooDeep`.
    pub fn new(text: &str) -> Result<Self, Error> {
        super::from_str(text)
    }

    /// The text of the value.
    ///
    /// ```
    /// use rtype::json::Raw;
    /// use rtype::json;
    ///
    /// assert_eq!(json::from_str::<Vec<Raw>>("[1.50]")?[0].as_str(), "1.50");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text of a `Raw`, even one in a private field.
    pub(crate) fn text_of(value: Value<'_>) -> Result<&str, Error> {
        value.0.raw_json().ok_or_else(|| value.ty().is_not("raw JSON"))
    }
}

/// `null`.
impl Default for Raw {
    fn default() -> Self {
        Self("null".into())
    }
}

impl FromStr for Raw {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::new(text)
    }
}

impl fmt::Display for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raw({self})")
    }
}

reflect! {
    impl<> Raw = Descriptor::opaque::<Self>(name!("rtype::json", "Raw"), __natives!(Self))
        .with_attrs(const { &[Attr::RawJson, Attr::write_as(|raw: &Self| super::from_str::<Any>(&raw.0)), Attr::read_as(|data: Any| Ok(Self(super::to_string(&data)?.into())))] });
}
