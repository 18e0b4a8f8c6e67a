//! Derived traits: serde's with postcard and rmp-serde, and `PartialEq`, `Hash` and `Clone`.

use std::hash::{BuildHasher, Hash};

use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! documents {
    ($($item:item)*) => {
        $(#[derive(serde::Serialize, serde::Deserialize, Clone, PartialEq)] $item)*
    };
}

#[path = "../cases/whole.rs"]
mod whole;

trait Document: Serialize + DeserializeOwned + Clone + PartialEq + 'static {}

impl<T: Serialize + DeserializeOwned + Clone + PartialEq + 'static> Document for T {}

fn from_json<T: Document>(text: &str) -> T {
    serde_json::from_str(text).unwrap()
}

fn to_json<T: Document>(value: &T) -> String {
    serde_json::to_string(value).unwrap()
}

fn from_postcard<T: Document>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).unwrap()
}

fn to_postcard<T: Document>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

fn from_msgpack<T: Document>(bytes: &[u8]) -> T {
    rmp_serde::from_slice(bytes).unwrap()
}

fn to_msgpack<T: Document>(value: &T) -> Vec<u8> {
    rmp_serde::to_vec_named(value).unwrap()
}

fn equal<T: Document>(a: &T, b: &T) -> bool {
    a == b
}

/// With foldhash, the hasher of hashbrown, since the standard SipHash would be an easy mark.
fn hash<T: Hash>(value: &T) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

fn clone<T: Document>(value: &T) -> T {
    value.clone()
}

fn main() {
    rtype_bench::serve(whole::find);
}
