//! Operations on whole values, through the public API.

#![forbid(unsafe_code)]

mod clone;
mod depth;
mod diff;
mod equal;
mod faults;
#[cfg(feature = "json")]
mod json;
mod laws;
mod print;
mod sample;
mod secrets;
mod walk;

use rtype::{Error, ErrorKind};

/// The kind and the path of the error that `result` must be.
#[track_caller]
fn failure<T>(result: Result<T, Error>) -> (ErrorKind, String) {
    let error = result.err().expect("it should fail");
    (error.kind(), error.path().to_string())
}
