//! Keeping secrets out of errors.

use crate::{Error, ErrorKind, Segment};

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
