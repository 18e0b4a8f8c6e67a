//! `Reflect` beside serde's derives and impls. None of it needs the `serde` feature.

#![cfg(all(feature = "json", feature = "std"))]

mod borrowing;
mod engine;
mod fields;
mod generics;
mod globs;
mod omitted;
mod own;
mod siblings;
#[path = "../support/mod.rs"]
mod support;
#[cfg(feature = "serde_json")]
mod values;

use std::fmt::Debug;

use rtype::{Reflect, json};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Stands for a crate that has a derive of this name.
mod other {
    pub use core::clone::Clone as Deserialize;
}

/// A type of another crate, which has only serde's traits.
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Foreign(u8);

#[track_caller]
fn writes_as_serde<T: Reflect + Serialize>(value: &T) -> String {
    let text = json::to_string(value).unwrap();
    assert_eq!(text, serde_json::to_string(value).unwrap());
    assert_eq!(
        json::to_string_pretty(value).unwrap(),
        serde_json::to_string_pretty(value).unwrap()
    );
    text
}

/// Both read `text` as the same value, or both refuse it.
#[track_caller]
fn reads_as_serde<T: Reflect + DeserializeOwned + Debug + PartialEq>(text: &str) -> Option<T> {
    let (ours, theirs) = (json::from_str::<T>(text), serde_json::from_str::<T>(text));
    assert_eq!(ours.as_ref().ok(), theirs.as_ref().ok(), "{text}: {ours:?}, {theirs:?}");
    ours.ok()
}

#[track_caller]
fn round_trips<T: Reflect + Serialize + DeserializeOwned + Debug + PartialEq>(text: &str) -> T {
    let value = reads_as_serde(text).expect(text);
    assert_eq!(writes_as_serde(&value), text);
    value
}
