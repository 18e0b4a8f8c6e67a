//! Keeping secrets out of errors.

use crate::ops::holds::Holds;
use crate::{Error, ErrorKind, Segment, Value};

/// Whether a secret can be part of `value`, also behind an `Any`.
pub(super) fn are_in(value: Value<'_>) -> bool {
    Holds::scope(|holds| holds.finds_secret(value))
}

/// Fits an error about the JSON of `value` to a caller who never saw that text.
pub(super) fn about_value(value: Value<'_>, error: Error) -> Error {
    super::report::map_all(hide_if(are_in(value), error), |mut error| {
        *error.position_mut() = None;
        error
    })
}

/// Whether errors of this kind can quote the input. The others speak of classes of values only.
pub(super) fn may_quote(kind: ErrorKind) -> bool {
    use ErrorKind::{Busy, ReadOnly, Syntax, TooDeep, TooLarge, TypeMismatch};
    !matches!(kind, Syntax | TypeMismatch | TooDeep | TooLarge | ReadOnly | Busy)
}

/// Takes the text and the map keys out of an error that arose inside a secret.
#[cold]
pub(super) fn hide_if(is_secret: bool, error: Error) -> Error {
    if !is_secret {
        return error;
    }
    super::report::map_all(error, |mut error| {
        // An index may be the key of a map too.
        let masked = error.path().segments().map(|segment| match segment {
            Segment::Field(_) => segment.clone(),
            _ => Segment::SECRET_KEY,
        });
        *error.path_mut() = masked.collect();
        if may_quote(error.kind()) { error.redacted() } else { error }
    })
}
