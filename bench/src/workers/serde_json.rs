//! serde_json with derives, and its default float parser, which is the faster one.

macro_rules! documents {
    ($($item:item)*) => { $(#[derive(serde::Serialize, serde::Deserialize)] $item)* };
}

#[path = "../cases/convert.rs"]
mod convert;
#[path = "../cases/json.rs"]
mod json;

use convert::case as convert;

type Untyped = serde_json::Value;

trait Document: serde::Serialize + serde::de::DeserializeOwned + 'static {}

impl<T: serde::Serialize + serde::de::DeserializeOwned + 'static> Document for T {}

fn decode<T: Document>(text: &str) -> T {
    serde_json::from_str(text).unwrap()
}

fn decode_bytes<T: Document>(bytes: &[u8]) -> T {
    serde_json::from_slice(bytes).unwrap()
}

fn encode<T: Document>(value: &T) -> Vec<u8> {
    serde_json::to_vec(value).unwrap()
}

fn pretty<T: Document>(value: &T) -> Vec<u8> {
    serde_json::to_vec_pretty(value).unwrap()
}

fn append<T: Document>(buffer: &mut Vec<u8>, value: &T) {
    serde_json::to_writer(buffer, value).unwrap();
}

fn from_value<T: Document>(value: &Untyped) -> T {
    T::deserialize(value).unwrap()
}

fn from_owned_value<T: Document>(value: Untyped) -> T {
    serde_json::from_value(value).unwrap()
}

fn to_value<T: Document>(value: &T) -> Untyped {
    serde_json::to_value(value).unwrap()
}

fn main() {
    rtype_bench::serve(json::find);
}
