//! JSON that is kept as text. The module `json` checks that text, and reflects the type.

use alloc::boxed::Box;
use core::fmt;

use crate::{Error, Value};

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
        value.0.stored().map(Self::as_str).ok_or_else(|| value.ty().is_not("raw JSON"))
    }
}

/// `null`.
impl Default for Raw {
    fn default() -> Self {
        Self("null".into())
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
