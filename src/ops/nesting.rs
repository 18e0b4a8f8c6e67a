//! How deeply a value nests, for operations that hand it to code which has no limit.

use super::guard_cache::Open;
use super::walk::Parts;
use super::{DEEPEST, deeper, is_link};
use crate::error::error;
use crate::types::cache::TypeCache;
use crate::{Error, Field, Kind, Type, Value};

/// Whether the type sets no bound on the depth of its values.
pub(super) fn nests_freely(ty: Type) -> bool {
    static ANSWERS: TypeCache<bool> = TypeCache::new();
    let can_hold_itself = |ty: Type| {
        let mut parts = ty.all_fields().map(Field::ty).chain(ty.held());
        ty.kind() == Kind::Interface || parts.any(|part| part.reachable().contains(&ty))
    };
    *ANSWERS.get_or_insert(ty, || ty.reachable().into_iter().any(can_hold_itself))
}

/// Gives `TooDeep` if what `value` owns goes past the limit. Shared targets do not count.
pub(super) fn require_shallow(open: Open<'_>, value: Value<'_>, depth: usize) -> Result<(), Error> {
    if depth > 2 * DEEPEST {
        return Err(error!(TooDeep, "the value nests too deep for its own `Clone`"));
    }
    let below = |part: Value<'_>| match nests_freely(part.ty()) && !is_link(part.ty()) {
        true => require_shallow(open, part, deeper(depth)?),
        false => Ok(()),
    };
    match value.kind() {
        Kind::Cell => open.read(value, below)?,
        _ => Parts::of(value.0).try_for_each(|(_, part)| below(Value(part))),
    }
}
