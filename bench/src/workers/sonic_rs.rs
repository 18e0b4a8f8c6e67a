//! sonic-rs with serde's derives. The driver builds it for the native CPU.

macro_rules! documents {
    ($($item:item)*) => { $(#[derive(serde::Serialize, serde::Deserialize)] $item)* };
}

#[path = "../cases/json.rs"]
mod json;

type Untyped = sonic_rs::Value;

trait Document: serde::Serialize + serde::de::DeserializeOwned + 'static {}

impl<T: serde::Serialize + serde::de::DeserializeOwned + 'static> Document for T {}

fn decode<T: Document>(text: &str) -> T {
    sonic_rs::from_str(text).unwrap()
}

fn decode_bytes<T: Document>(bytes: &[u8]) -> T {
    sonic_rs::from_slice(bytes).unwrap()
}

fn encode<T: Document>(value: &T) -> Vec<u8> {
    sonic_rs::to_vec(value).unwrap()
}

fn append<T: Document>(buffer: &mut Vec<u8>, value: &T) {
    sonic_rs::to_writer(buffer, value).unwrap();
}

fn main() {
    rtype_bench::serve(json::find);
}
