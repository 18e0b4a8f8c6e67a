//! Descriptors, erased pointers and vtables: the floor that everything else stands on.
//!
//! Making a descriptor is safe, because it is only data. It gains its meaning through
//! `unsafe impl Reflect`, which promises that it tells the truth about `Self`.
//!
//! Every erased function on this floor has the same contract: each pointer argument addresses
//! the type that the function was made for, with the rights that its name or doc gives
//! (`*const`: shared; `*mut`: exclusive; `dst`: uninitialised; `src`: moved from).

#![allow(unsafe_code)]

pub(crate) mod address;
pub(crate) mod attr;
pub(crate) mod behaviour;
pub(crate) mod cell;
pub(crate) mod collection;
pub(crate) mod descriptor;
pub(crate) mod hint;
pub(crate) mod memory;
pub(crate) mod names;
pub(crate) mod natives;
pub(crate) mod pointer;
pub(crate) mod record;
#[cfg(feature = "serde")]
pub(crate) mod serde_hooks;
pub(crate) mod shape;
pub(crate) mod stash;
pub(crate) mod table;

use descriptor::Descriptor;
use pointer::Sizing;

/// A type that can be inspected and changed at run time. Derive it.
///
/// ```
/// use rtype::{Reflect, Value};
///
/// #[derive(Reflect)]
/// struct Point { x: i32, y: i32 }
///
/// assert_eq!(Value::of(&Point { x: 1, y: 2 }).field("y")?.to_i64()?, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Safety
///
/// Only the derive and this crate implement it, and its items are no part of the public API.
/// `DESCRIPTOR` must describe `Self` for every choice of its lifetimes, and `BORROWS` may be
/// false only if `Self` is `'static` for all of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be reflected",
    label = "this type does not implement `Reflect`",
    note = "add `#[derive(Reflect)]` to `{Self}`, or mark the field `#[reflect(opaque)]` or `#[reflect(skip)]`",
    note = "for a `dyn Trait`, put `#[rtype::interface]` on the trait"
)]
pub unsafe trait Reflect {
    #[doc(hidden)]
    const DESCRIPTOR: &'static Descriptor;
    #[doc(hidden)]
    const BORROWS: bool;
    #[doc(hidden)]
    type Sizing: Sizing<Self>;
}

/// A type that can borrow text from an input that lives for `'de`. `#[derive(Reflect)]` grants it.
///
/// ```
/// # #[cfg(feature = "json")] {
/// fn parse<'de, T: rtype::Reflect + rtype::BorrowFrom<'de>>(text: &'de str) -> T {
///     rtype::json::from_str_borrowed(text).unwrap()
/// }
/// assert_eq!(parse::<Vec<&str>>(r#"["a"]"#), ["a"]);
/// # }
/// ```
///
/// # Safety
///
/// `'de` must outlive every reference that a decoder reaches through containers and through the
/// fields that are marked as lending.
pub unsafe trait BorrowFrom<'de> {
    /// The derive proves the marked fields in this function's body.
    #[doc(hidden)]
    fn __witness() {}
}

/// Describes `T`, a type from another crate. `#[reflect(remote = T)]` implements it.
///
/// # Safety
///
/// As for [`Reflect::DESCRIPTOR`], about `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe `{T}`",
    note = "give `{Self}` `#[derive(Reflect)]` and `#[reflect(remote = {T})]`"
)]
pub unsafe trait Describes<T> {
    /// The descriptor of `T`.
    const DESCRIPTOR: &'static Descriptor;
}
