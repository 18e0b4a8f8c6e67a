//! Operations on whole values.

pub(crate) mod align;
mod apply;
mod clone;
mod diff;
mod equal;
mod hash;
pub(crate) mod holds;
pub(crate) mod journal;
mod nesting;
mod patch;
mod plan;
mod print;
mod rules;
mod walk;

use crate::error::error;
use crate::raw::pointer::Ownership;
use crate::raw::shape::Shape;
use crate::types::TypeKey;
use crate::{Error, Segment, Type, Value};

/// The public names of this floor.
pub(crate) mod api {
    pub use super::clone::deep_clone;
    #[doc(hidden)]
    pub use super::diff::assert_equal as __assert_deep_eq;
    pub use super::diff::diff;
    pub use super::equal::deep_eq;
    pub use super::hash::deep_hash;
    pub use super::patch::{Change, ChangeKind, ChangeStep, Patch};
    pub use super::print::Printer;
    pub use super::walk::Walk;
}

/// How many levels an operation that must recurse goes down: enough for the 128 that JSON may
/// have, at three each, as a field of type `Option<Box<Self>>` takes.
const DEEPEST: usize = 400;

/// How many levels an operation recurses before it puts the rest off, to keep the stack short.
const DEEPEST_INLINE: usize = 100;

pub(crate) fn deeper(depth: usize) -> Result<usize, Error> {
    if depth < DEEPEST {
        return Ok(depth + 1);
    }
    Err(error!(TooDeep, "the value nests more than {DEEPEST} levels deep"))
}

/// Marks the path of an error from a part that was put off, whose first steps are forgotten.
fn far_down(error: Error) -> Error {
    error.within(Segment::field("…"))
}

/// Tells a value from all others that are alive. The address alone does not: a struct shares it
/// with its first field, and a slice with its prefixes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    address: usize,
    len: usize,
    ty: TypeKey,
}

impl Identity {
    fn of(value: Value<'_>) -> Self {
        let is_run = matches!(value.ty().shape(), Shape::Slice(_) | Shape::Str);
        let len = if is_run { value.0.address().len() } else { 0 };
        Self { address: value.address(), len, ty: value.ty().into() }
    }
}

/// Whether values of this type have no parts.
fn is_leaf(ty: Type) -> bool {
    matches!(
        ty.shape(),
        Shape::Scalar | Shape::NonZero | Shape::Str | Shape::String | Shape::Opaque
    )
}

/// Whether this is a pointer through which a cycle can close, or parts be reached twice.
fn is_link(ty: Type) -> bool {
    match ty.shape() {
        Shape::Pointer(pointer) => {
            pointer.ownership != Ownership::Unique && !is_leaf(Type(pointer.target.get()))
        }
        Shape::Weak(_) => true,
        _ => false,
    }
}

/// Whether this type is one of the standard library's.
fn is_standard(ty: Type) -> bool {
    // A user's crate can be named `std`, but only this crate's descriptors inherit operations.
    ty.0.name.module.starts_with("std::") && ty.0.inherited.contains(crate::Native::Debug)
}
