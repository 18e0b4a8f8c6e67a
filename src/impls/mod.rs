//! `Reflect` for the standard library's types and for those of optional crates.

/// The type argument `T`, or `T => S` for that as `S` sees it.
macro_rules! argument {
    ($ty:ty) => {
        $crate::descriptor::Argument::of::<$ty>()
    };
    ($ty:ty => $sees:ty) => {
        $crate::descriptor::Argument::seen::<$ty, $sees>()
    };
}

/// The name `module::ident`, with these arguments.
macro_rules! name {
    ($module:literal, $ident:expr $(, $argument:ty $(=> $sees:ty)?)*) => {
        $crate::descriptor::Name::new(
            $module,
            $ident,
            const { &[$(argument!($argument $(=> $sees)?)),*] },
        )
    };
}

/// A name in which each `{}` stands for one of these types.
macro_rules! pattern {
    ($text:expr $(, $argument:ty $(=> $sees:ty)?)*) => {
        $crate::descriptor::Name::pattern(
            $text,
            const { &[$(argument!($argument $(=> $sees)?)),*] },
        )
    };
}

/// Reflects types that have no generics as opaque, with all their native operations.
macro_rules! opaque {
    ($($(#[$cfg:meta])* $module:literal $ty:ident $(as $role:ident)? $([$($attr:expr),* $(,)?])?;)*) => {
        reflect! {$(
            $(#[$cfg])*
            impl<> $ty = $crate::descriptor::Descriptor::opaque::<Self>(
                name!($module, stringify!($ty)),
                $crate::__natives!(Self),
            )$(.with_role($crate::descriptor::Role::$role))?$(.with_attrs(const { &[$($attr),*] }))?;
        )*}
    };
}

#[cfg(feature = "base64")]
pub(crate) mod base64;
mod cells;
#[macro_use]
mod collections;
pub(crate) mod crates;
mod ffi;
mod library;
#[cfg_attr(
    not(all(feature = "json", any(feature = "rust_decimal", feature = "serde_json"))),
    allow(dead_code)
)]
pub(crate) mod numeral;
mod pointers;
mod primitives;

use crate::Native;
#[cfg(feature = "std")]
pub(crate) use library::system::path_text;

/// What a container implements whenever its content does.
pub(crate) const DERIVABLE: &[Native] =
    &[Native::Clone, Native::PartialEq, Native::Hash, Native::Debug];
