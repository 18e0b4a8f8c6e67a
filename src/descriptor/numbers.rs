//! The errors of an enum that is written as a number.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::Error;
use crate::error::error;

/// More numbers than this are not listed in a message.
const MOST_LISTED: usize = 16;

/// The error for writing a variant that is skipped.
#[cold]
pub fn no_number<T>(variant: &str) -> Result<T, Error> {
    Err(error!(Unsupported, "the variant `{variant}` is skipped, so it cannot be written"))
}

/// The error for reading a number that is none of `known`.
#[cold]
pub fn unknown_number<T>(name: &str, found: i128, known: &[i128]) -> Result<T, Error> {
    let hint = match known.len() {
        1..=MOST_LISTED => {
            let numbers = Vec::from_iter(known.iter().map(i128::to_string));
            alloc::format!("; expected one of {}", numbers.join(", "))
        }
        _ => String::new(),
    };
    Err(error!(NotFound, "`{name}` has no variant with the number {found}{hint}"))
}
