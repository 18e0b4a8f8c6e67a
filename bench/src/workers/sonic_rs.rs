//! sonic-rs with serde's derives.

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

fn pretty<T: Document>(value: &T) -> Vec<u8> {
    sonic_rs::to_vec_pretty(value).unwrap()
}

fn append<T: Document>(buffer: &mut Vec<u8>, value: &T) {
    sonic_rs::to_writer(buffer, value).unwrap();
}

/// Conversions are set against serde_json alone.
#[allow(clippy::extra_unused_type_parameters, reason = "the cases name a type")]
fn convert<T: Document>(_: &str, _: &str) -> Option<rtype_bench::Case> {
    None
}

fn main() {
    rtype_bench::serve(json::find);
}
