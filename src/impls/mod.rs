//! `Reflect` for the standard library's types and for those of optional crates.

/// Implements `Reflect` and `BorrowFrom`, given a descriptor that is made for `Self`.
///
/// The generics are `<'lifetime, Reflected..; Static..; UsizeConst..>`. All that the two unsafe
/// traits say about lifetimes is computed from that list, so no impl can get it wrong.
macro_rules! reflect {
    ($(
        $(#[$cfg:meta])*
        impl<$($life:lifetime,)? $($param:ident),* $(; $($fixed:ident),* $(; $len:ident)?)?>
        $ty:ty $(as $sizing:ident)? $(where [$($bound:tt)*])? = $descriptor:expr;
    )*) => {$(
        $(#[$cfg])*
        #[allow(unsafe_code)]
        // SAFETY: the descriptor is made for `Self`, whose lifetimes are all in the generics.
        unsafe impl<$($life,)? $($param: $crate::Reflect,)* $($($fixed: 'static,)* $(const $len: usize)?)?>
            $crate::Reflect for $ty $(where $($bound)*)?
        {
            const DESCRIPTOR: &'static $crate::descriptor::Descriptor =
                &$descriptor.borrowing(Self::BORROWS);
            const BORROWS: bool = false $(|| !stringify!($life).is_empty())? $(|| $param::BORROWS)*;
            type Sizing = reflect!(@sizing $($sizing)?);
        }

        $(#[$cfg])*
        #[allow(unsafe_code)]
        // SAFETY: `'de` outlives the type's own lifetime and, by their impls, those of its arguments.
        unsafe impl<
            'de $(: $life, $life)?,
            $($param: $crate::Reflect + $crate::BorrowFrom<'de>,)*
            $($($fixed: 'static,)* $(const $len: usize)?)?
        > $crate::BorrowFrom<'de> for $ty $(where $($bound)*)? {}
    )*};
    (@sizing) => { $crate::descriptor::pointer::Thin };
    (@sizing $sizing:ident) => { $crate::descriptor::pointer::$sizing };
}

/// The name `module::ident`, with these types as its arguments.
macro_rules! name {
    ($module:literal, $ident:expr $(, $argument:ty)*) => {
        $crate::descriptor::Name::new(
            $module,
            $ident,
            const { &[$($crate::descriptor::Argument::of::<$argument>()),*] },
        )
    };
}

/// A name in which each `{}` stands for one of these types.
macro_rules! pattern {
    ($text:expr $(, $argument:ty)*) => {
        $crate::descriptor::Name::pattern(
            $text,
            const { &[$($crate::descriptor::Argument::of::<$argument>()),*] },
        )
    };
}

/// Reflects types that have no generics as opaque, with all their native operations.
macro_rules! opaque {
    ($($(#[$cfg:meta])* $module:literal $ty:ident $([$($attr:expr),* $(,)?])?;)*) => {
        reflect! {$(
            $(#[$cfg])*
            impl<> $ty = $crate::descriptor::Descriptor::opaque::<Self>(
                name!($module, stringify!($ty)),
                $crate::__natives!(Self),
            )$(.with_attrs(const { &[$($attr),*] }))?;
        )*}
    };
}

mod cells;
#[macro_use]
mod collections;
mod crates;
mod library;
#[cfg_attr(
    not(all(feature = "json", any(feature = "rust_decimal", feature = "serde_json"))),
    allow(dead_code)
)]
pub(crate) mod numeral;
mod pointers;
mod primitives;

use core::marker::PhantomData;

use crate::descriptor::Descriptor;
use crate::{BorrowFrom, Native, Reflect};

#[allow(unsafe_code)]
// SAFETY: the descriptor is made for `Self`, which is taken to borrow since `T` is not known.
unsafe impl<T: ?Sized> Reflect for PhantomData<T> {
    const DESCRIPTOR: &'static Descriptor = &primitives::phantom::<T>();
    const BORROWS: bool = true;
    type Sizing = crate::descriptor::pointer::Thin;
}

#[allow(unsafe_code)]
// SAFETY: a decoder reaches nothing inside it.
unsafe impl<T: ?Sized> BorrowFrom<'_> for PhantomData<T> {}

/// What a container implements whenever its content does.
pub(crate) const DERIVABLE: &[Native] =
    &[Native::Clone, Native::PartialEq, Native::Hash, Native::Debug];
