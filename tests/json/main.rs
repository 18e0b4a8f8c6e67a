//! JSON, through the public API.

#![cfg(all(feature = "json", feature = "std"))]

mod comments;
mod conversions;
mod declared_forms;
mod depth;
mod elements;
mod errors;
mod forms;
mod linking;
mod masking;
mod numbers;
mod quick;
mod rules;
mod scenes;
mod sent;
mod streams;
mod strings;
#[path = "../support/mod.rs"]
mod support;
mod untyped;
mod wire;

use std::fmt::Debug;

use rtype::json::{self, Decoder};
use rtype::{Error, ErrorKind, Reflect};

/// Reads `text` on the quick path and on the one that collects errors, which must agree.
#[track_caller]
fn read<T: Reflect + Debug + PartialEq>(text: &str) -> Result<T, Error> {
    let (quick, careful) = (json::from_str(text), Decoder::new().collect_errors(true).decode(text));
    assert_eq!(quick.as_ref().ok(), careful.as_ref().ok(), "{text}");
    quick
}

#[track_caller]
fn round_trip<T: Reflect + Debug + PartialEq>(value: T, text: &str) {
    assert_eq!(json::to_string(&value).unwrap(), text);
    assert_eq!(read::<T>(text).unwrap(), value);
    conversions::becomes_untyped_as_text(&value);
    let pretty = json::to_string_pretty(&value).unwrap();
    assert_eq!(pretty, json::to_string_pretty(&json::Raw::new(text).unwrap()).unwrap());
    assert_eq!(read::<T>(&pretty).unwrap(), value);
}

/// The kind, path and offset of the error that reading `text` gives.
#[track_caller]
fn fault<T: Reflect + Debug + PartialEq>(text: &str) -> (ErrorKind, String, usize) {
    let error = read::<T>(text).unwrap_err();
    (error.kind(), error.path().to_string(), error.position().unwrap().offset())
}
