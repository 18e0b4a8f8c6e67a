//! The proxy behind `#[reflect(base64)]`.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;

use crate::Error;
use crate::descriptor::attr::Attr;
use crate::error::error;

/// Bytes, which are padded base64 in a text format.
pub struct Base64(Vec<u8>);

opaque! {
    "rtype" Base64 [
        Attr::Text,
        Attr::Base64,
        Attr::Bytes,
        Attr::write_as(|bytes: &Self| Ok(bytes.0.clone())),
        Attr::read_as(|bytes| Ok(Self(bytes))),
    ];
}

impl fmt::Display for Base64 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Base64Display::new(&self.0, &STANDARD).fmt(f)
    }
}

/// Like Go, it passes over line breaks.
impl FromStr for Base64 {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = STANDARD.decode(text.replace(['\r', '\n'], ""));
        bytes.map(Self).map_err(|_| "expected base64, with `+`, `/` and padding")
    }
}

impl<T: AsRef<[u8]>> From<&T> for Base64 {
    fn from(bytes: &T) -> Self {
        Self(bytes.as_ref().into())
    }
}

macro_rules! owners {
    ($($(#[$cfg:meta])* $ty:ty;)*) => {$(
        $(#[$cfg])*
        impl From<Base64> for $ty {
            fn from(bytes: Base64) -> Self {
                bytes.0.into()
            }
        }
    )*};
}

owners! {
    Box<[u8]>;
    Rc<[u8]>;
    Arc<[u8]>;
    Cow<'_, [u8]>;
    #[cfg(feature = "bytes")]
    bytes::Bytes;
}

impl From<Base64> for Vec<u8> {
    fn from(bytes: Base64) -> Self {
        bytes.0
    }
}

impl<const N: usize> TryFrom<Base64> for [u8; N] {
    type Error = Error;

    fn try_from(Base64(bytes): Base64) -> Result<Self, Error> {
        let found = bytes.len();
        bytes.try_into().map_err(|_| error!(Invalid, "expected {N} bytes, found {found}"))
    }
}
