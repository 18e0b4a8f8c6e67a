//! Operations on whole values, through the public API.

#[path = "../support/allocator.rs"]
mod allocator;
mod clone;
mod compose;
mod cost;
mod depth;
mod diff;
mod equal;
mod faults;
mod hidden;
#[cfg(feature = "json")]
mod json;
mod laws;
#[cfg(feature = "json")]
mod locks;
#[cfg(feature = "json")]
mod order;
mod print;
mod sample;
mod secrets;
mod send;
mod sharing;
#[path = "../support/mod.rs"]
mod support;
mod undo;
mod walk;

use rtype::{Error, ErrorKind};

/// The kind and the path of the error that `result` must be.
#[track_caller]
fn failure<T>(result: Result<T, Error>) -> (ErrorKind, String) {
    let error = result.err().expect("it should fail");
    (error.kind(), error.path().to_string())
}
