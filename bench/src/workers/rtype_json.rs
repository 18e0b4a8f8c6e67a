//! rtype's JSON.

macro_rules! documents {
    ($($item:item)*) => { $(#[derive(rtype::Reflect)] $item)* };
}

#[path = "../cases/convert.rs"]
mod convert;
#[path = "../cases/json.rs"]
mod json;

use convert::case as convert;

type Untyped = rtype::Any;

trait Document: rtype::Reflect + 'static {}

impl<T: rtype::Reflect + 'static> Document for T {}

fn decode<T: Document>(text: &str) -> T {
    rtype::json::from_str(text).unwrap()
}

fn decode_bytes<T: Document>(bytes: &[u8]) -> T {
    rtype::json::from_slice(bytes).unwrap()
}

fn encode<T: Document>(value: &T) -> Vec<u8> {
    rtype::json::to_vec(value).unwrap()
}

fn pretty<T: Document>(value: &T) -> Vec<u8> {
    rtype::json::to_vec_pretty(value).unwrap()
}

fn append<T: Document>(buffer: &mut Vec<u8>, value: &T) {
    rtype::json::append(buffer, value).unwrap();
}

fn from_value<T: Document>(value: &Untyped) -> T {
    rtype::json::from_value(value).unwrap()
}

fn from_owned_value<T: Document>(value: Untyped) -> T {
    from_value(&value)
}

fn to_value<T: Document>(value: &T) -> Untyped {
    rtype::json::to_value(value).unwrap()
}

fn main() {
    rtype_bench::serve(json::find);
}
