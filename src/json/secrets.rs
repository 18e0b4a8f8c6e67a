//! Keeping secrets out of errors.

use crate::ops::guard_cache::GuardCache;
use crate::{Error, Value};

/// Whether a secret can be part of `value`, also behind an `Any`.
pub(super) fn are_in(value: Value<'_>) -> bool {
    GuardCache::scope(|guards| guards.finds_secret(value))
}

/// Fits an error about the JSON of `value` to a caller who never saw that text.
pub(super) fn about_value(value: Value<'_>, error: Error) -> Error {
    without_position(error.hidden_if(are_in(value)))
}

pub(super) fn without_position(error: Error) -> Error {
    error.map_all(|mut error| {
        *error.position_mut() = None;
        error
    })
}
