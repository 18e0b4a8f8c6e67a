//! rtype's JSON.

macro_rules! documents {
    ($($item:item)*) => { $(#[derive(rtype::Reflect)] $item)* };
}

#[path = "../cases/json.rs"]
mod json;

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

fn append<T: Document>(buffer: &mut Vec<u8>, value: &T) {
    rtype::json::append(buffer, value).unwrap();
}

fn main() {
    rtype_bench::serve(json::find);
}
