//! rtype's serde bridge with postcard and rmp-serde, and its deep equality, hash and clone.

use rtype::Reflect;
use rtype::serde::Serde;

// `Clone` serves only to set a case up.
macro_rules! documents {
    ($($item:item)*) => { $(#[derive(rtype::Reflect, Clone)] $item)* };
}

#[path = "../cases/whole.rs"]
mod whole;

trait Document: Reflect + 'static {}

impl<T: Reflect + 'static> Document for T {}

fn from_json<T: Document>(text: &str) -> T {
    rtype::json::from_str(text).unwrap()
}

fn to_json<T: Document>(value: &T) -> String {
    rtype::json::to_string(value).unwrap()
}

fn from_postcard<T: Document>(bytes: &[u8]) -> T {
    postcard::from_bytes::<Serde<T>>(bytes).unwrap().0
}

fn to_postcard<T: Document>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(&Serde(value)).unwrap()
}

fn from_msgpack<T: Document>(bytes: &[u8]) -> T {
    rmp_serde::from_slice::<Serde<T>>(bytes).unwrap().0
}

fn to_msgpack<T: Document>(value: &T) -> Vec<u8> {
    rmp_serde::to_vec_named(&Serde(value)).unwrap()
}

fn equal<T: Document>(a: &T, b: &T) -> bool {
    rtype::deep_eq(a, b).unwrap()
}

fn hash<T: Document>(value: &T) -> u64 {
    rtype::deep_hash(value).unwrap()
}

fn clone<T: Document>(value: &T) -> T {
    rtype::deep_clone(value).unwrap()
}

fn main() {
    rtype_bench::serve(whole::find);
}
