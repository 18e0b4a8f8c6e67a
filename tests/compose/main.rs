//! Run-time types, conversion, prepared paths and layout pictures.

#[path = "../support/allocator.rs"]
mod allocator;
mod bulk;
mod convert;
mod drops;
mod laws;
mod maps;
mod numbers;
mod paths;
mod pictures;
mod random;
#[path = "../support/mod.rs"]
mod support;
mod types;
mod zero;

use rtype::{Error, ErrorKind};

/// The kind and the path of the error that `result` must be.
#[track_caller]
fn failure<T>(result: Result<T, Error>) -> (ErrorKind, String) {
    let Err(error) = result else { panic!("it succeeded") };
    (error.kind(), error.path().to_string())
}
