//! Operations on whole values.

pub(crate) mod align;
mod apply;
pub(crate) mod clone;
mod diff;
pub(crate) mod edit;
pub(crate) mod equal;
pub(crate) mod guard_cache;
mod hash;
mod journal;
mod locate;
mod nesting;
pub(crate) mod order;
mod patch;
mod plan;
mod print;
pub(crate) mod reach;
mod record;
mod route;
mod rules;
mod scratch;
mod send;
pub(crate) mod transaction;
mod walk;

use crate::depth::require_stack;
use crate::descriptor::attr::find_attr;
use crate::descriptor::pointer::{Access, Ownership};
use crate::descriptor::record::{FieldDef, Record};
use crate::descriptor::shape::Shape;
use crate::error::error;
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
    pub use super::record::Recorder;
    pub use super::send::SendPatch;
    pub use super::walk::Walk;
}

/// How many levels are safe for code that does not measure the stack.
const DEEPEST: usize = 400;

/// How many levels an operation that must recurse goes down, if the stack lasts: enough for the
/// 128 that JSON may have, at eight each. A field of type `Option<Arc<Mutex<Self>>>` takes four.
const DEEPEST_MEASURED: usize = if cfg!(feature = "std") { 1100 } else { DEEPEST };

/// How many levels an operation recurses before it puts the rest off, to keep the stack short.
const DEEPEST_INLINE: usize = 100;

pub(crate) fn deeper(depth: usize) -> Result<usize, Error> {
    if depth < DEEPEST_MEASURED {
        return require_stack().map(|()| depth + 1);
    }
    Err(error!(TooDeep, "the value nests more than {DEEPEST_MEASURED} levels deep"))
}

/// Marks the path of an error from a part that was put off, whose first steps are forgotten.
fn far_down(error: Error) -> Error {
    error.within(Segment::field("…"))
}

/// Tells a value from all others that are alive. The address alone does not: a struct shares it
/// with its first field, and a slice with its prefixes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Identity {
    address: usize,
    len: usize,
    ty: TypeKey,
}

impl Identity {
    pub(crate) fn of(value: Value<'_>) -> Self {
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
pub(crate) fn is_link(ty: Type) -> bool {
    match ty.shape() {
        Shape::Pointer(pointer) => {
            pointer.ownership != Ownership::Unique && !is_leaf(Type(pointer.target.get()))
        }
        Shape::Weak(_) => true,
        _ => false,
    }
}

/// Whether this is an `Rc` or an `Arc`, perhaps pinned.
fn is_counted(ty: Type) -> bool {
    matches!(ty.shape(), Shape::Pointer(pointer) if pointer.ownership == Ownership::Counted)
}

/// Whether a target can be reached twice through `pointer`, and is worth looking at only once.
fn is_visited_once(pointer: Type, target: Value<'_>) -> bool {
    is_link(pointer) || is_counted(pointer) && target.0.text().is_some_and(|text| text.len() > 256)
}

/// Whether this is a pointer whose target somebody else may see.
pub(crate) fn is_shared(value: Value<'_>) -> bool {
    match value.ty().shape() {
        Shape::Pointer(pointer) => match pointer.ownership {
            Ownership::Counted => {
                pointer.access == Access::Never || value.0.counts() != Some((1, 0))
            }
            Ownership::Borrowed => pointer.access == Access::Never,
            Ownership::Unique | Ownership::Either => false,
        },
        Shape::Weak(_) => true,
        _ => false,
    }
}

/// The fields with `#[reflect(skip)]` that have room for some state, and their indexes.
pub(crate) fn skipped(record: &Record) -> impl Iterator<Item = (usize, &'static FieldDef)> + use<> {
    let all = record.all.iter().enumerate().skip(record.fields().len());
    all.filter(|(_, def)| def.descriptor.layout.size() > 0)
}

/// Whether this is a variant with `#[reflect(skip)]` that holds something.
fn is_skipped_variant(value: Value<'_>) -> bool {
    let is_closed =
        |it: &Record| it.is_sealed && it.fields().is_empty() && skipped(it).next().is_some();
    matches!(value.ty().shape(), Shape::Enum(_)) && value.0.record().is_some_and(is_closed)
}

/// Whether a `ty` with these fields is written by its own code, which may show the skipped ones.
#[inline]
fn may_write_skipped(ty: Type, record: &Record) -> bool {
    record.all.len() > record.fields().len()
        && (find_attr!(ty.declared(), Text) || find_attr!(ty.declared(), Into(_)).is_some())
}
