//! The parts of [`Raw`] that read or write JSON.

use core::str::FromStr;

use crate::descriptor::Descriptor;
use crate::descriptor::attr::Attr;
use crate::untyped::Raw;
use crate::{__natives, Any, Error};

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
}

impl FromStr for Raw {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::new(text)
    }
}

reflect! {
    impl<> Raw = Descriptor::opaque::<Self>(name!("rtype::json", "Raw"), __natives!(Self))
        .with_attrs(const { &[Attr::RawJson, Attr::write_as(|raw: &Self| super::from_str::<Any>(&raw.0)), Attr::read_as(|data: Any| Ok(Self(super::to_string(&data)?.into())))] });
}
