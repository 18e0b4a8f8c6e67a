//! The standard error types, so that a method can return them.
//!
//! They stand on this floor because each casts to `dyn Error`.

use core::error::Error as StdError;
use core::fmt::{Debug, Display};

use crate::descriptor::Descriptor;
use crate::descriptor::behaviour::{Behaviour, Implementation};
use crate::{__natives, Error};

macro_rules! errors {
    ($($(#[$cfg:meta])* $module:literal $name:literal $ty:ty;)*) => {
        reflect! {$(
            $(#[$cfg])*
            impl<> $ty = Descriptor::opaque::<Self>(name!($module, $name), __natives!(Self))
                .with_behaviour(const {
                    &Behaviour::new(&[], const { &[
                        Some(Implementation::of::<Self, dyn StdError>()),
                        Some(Implementation::of::<Self, dyn StdError + Send>()),
                        Some(Implementation::of::<Self, dyn StdError + Send + Sync>()),
                        Some(Implementation::of::<Self, dyn Debug>()),
                        Some(Implementation::of::<Self, dyn Display>()),
                    ] })
                });
        )*}
    };
}

errors! {
    "rtype" "Error" Error;
    "std::array" "TryFromSliceError" core::array::TryFromSliceError;
    "std::char" "CharTryFromError" core::char::CharTryFromError;
    "std::char" "ParseCharError" core::char::ParseCharError;
    "std::collections" "TryReserveError" alloc::collections::TryReserveError;
    "std::fmt" "Error" core::fmt::Error;
    "std::net" "AddrParseError" core::net::AddrParseError;
    "std::num" "ParseFloatError" core::num::ParseFloatError;
    "std::num" "ParseIntError" core::num::ParseIntError;
    "std::num" "TryFromIntError" core::num::TryFromIntError;
    "std::str" "ParseBoolError" core::str::ParseBoolError;
    "std::str" "Utf8Error" core::str::Utf8Error;
    "std::string" "FromUtf8Error" alloc::string::FromUtf8Error;
    #[cfg(feature = "std")]
    "std::env" "VarError" std::env::VarError;
    #[cfg(feature = "std")]
    "std::io" "Error" std::io::Error;
    #[cfg(feature = "std")]
    "std::time" "SystemTimeError" std::time::SystemTimeError;
}
