//! Types and values, through the public API.

#![forbid(unsafe_code)]

mod any;
mod attrs;
mod builder;
mod cells;
mod changing;
mod derive;
mod discriminants;
mod embedding;
mod faults;
mod foreign;
mod handles;
mod hostile;
mod large;
mod lifetimes;
mod parts;
mod paths;
mod privacy;
mod reading;
mod standard;
#[path = "../support/mod.rs"]
mod support;
mod types;

use rtype::{Error, ErrorKind};

/// The error of a call that must fail.
#[track_caller]
fn error<T>(result: Result<T, Error>) -> Error {
    result.err().expect("the call succeeded")
}

/// The kind of error of a call that must fail.
#[track_caller]
fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    error(result).kind()
}
