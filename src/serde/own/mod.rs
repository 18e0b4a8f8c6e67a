//! Whether the root of the bridge runs its type's own impl, or follows the structure.
//!
//! `Serde(&password)` must run the impl. `Serde(self)` inside the impl must not, and a format may
//! have called that impl without the bridge. So the bridge tries the impl in a dry run, and notes
//! the places from which it comes back with its own type. A call from one of those is inside.

#[cfg(feature = "std")]
mod discard;
#[cfg(feature = "std")]
mod dry_run;
#[cfg(feature = "std")]
mod probe;

use alloc::boxed::Box;
use core::panic::Location;

use crate::descriptor::Descriptor;
use crate::descriptor::attr::{Attr, find_attr};
use crate::types::cache::TypeCache;
use crate::wire::{Form, Model, SerdeHook, Side};
use crate::{Type, Value};
#[cfg(feature = "std")]
pub(super) use dry_run::Scope;
#[cfg(feature = "std")]
use dry_run::{is_inside_reading, is_inside_writing};
#[cfg(not(feature = "std"))]
pub(super) use without_std::Scope;
#[cfg(not(feature = "std"))]
use without_std::{is_inside_reading, is_inside_writing};

/// The place in the source that calls the bridge.
pub(super) type Caller = &'static Location<'static>;

/// The type to write `value` as, if the caller is inside its own impl. The scope must last as long as the writing.
#[inline]
pub(super) fn for_writing(
    value: Value<'_>,
    caller: Caller,
    is_human_readable: &dyn Fn() -> bool,
) -> Option<(Type, Scope)> {
    let hook = hook_of(value.ty(), Side::Write)?;
    is_inside_writing(value, hook, caller, is_human_readable).then(|| structure(value.ty()))
}

/// The same for reading a `ty`.
#[inline]
pub(super) fn for_reading(ty: Type, caller: Caller) -> Option<(Type, Scope)> {
    is_inside_reading(ty, hook_of(ty, Side::Read)?, caller).then(|| structure(ty))
}

#[inline]
fn hook_of(ty: Type, side: Side) -> Option<SerdeHook> {
    let model = find_attr!(ty.declared(), Serde(_)).map(|_| Model::of(ty, side))?;
    if let Form::Serde(hook) = model.form { Some(hook) } else { model.compact }
}

/// The same type without its serde code. Caches go by address, so it gets plans of its own.
fn structure(ty: Type) -> (Type, Scope) {
    static ATTRS: TypeCache<Box<[Attr]>> = TypeCache::new();
    static TWINS: TypeCache<Descriptor> = TypeCache::new();
    let others = || ty.declared().iter().filter(|attr| !matches!(attr, Attr::Serde(_))).copied();
    let twin = || Descriptor { attrs: ATTRS.get_or_insert(ty, || others().collect()), ..*ty.0 };
    (Type(TWINS.get_or_insert(ty, twin)), Scope::outside())
}

/// Without thread-local storage there is no dry run. A root follows any structure that it has.
#[cfg(not(feature = "std"))]
mod without_std {
    use super::{Caller, SerdeHook, Side, Type, Value};
    use crate::Kind;

    pub(in crate::serde) struct Scope;

    impl Scope {
        pub(in crate::serde) fn inside(_: Type, _: Side) -> Self {
            Self
        }

        pub(super) fn outside() -> Self {
            Self
        }
    }

    pub(super) fn is_inside_writing(
        value: Value<'_>,
        _: SerdeHook,
        _: Caller,
        _: &dyn Fn() -> bool,
    ) -> bool {
        value.kind() != Kind::Opaque
    }

    pub(super) fn is_inside_reading(ty: Type, _: SerdeHook, _: Caller) -> bool {
        ty.kind() != Kind::Opaque
    }
}
