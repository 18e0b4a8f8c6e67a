//! The serde bridge and schemas, beyond what serde's derives can be compared with.

mod calls;
mod formats;
mod limits;
mod own_impls;
mod schemas;
mod types;

use std::fmt::Debug;

use rtype::serde::{Seed, Serde};
use rtype::{Any, Reflect, Value};
use serde::de::DeserializeSeed;

/// Writes `value` in each format that describes itself, and reads it back with `seed`.
fn copies(value: Value<'_>, seed: Seed<'_>) -> [Any; 4] {
    let value = &Serde(value);
    let (json, toml) = (serde_json::to_string(value).unwrap(), toml::to_string(value).unwrap());
    let yaml = serde_norway::to_string(value).unwrap();
    let pack = rmp_serde::to_vec_named(value).unwrap();
    [
        seed.deserialize(&mut serde_json::Deserializer::from_str(&json)).unwrap(),
        seed.deserialize(toml::Deserializer::parse(&toml).unwrap()).unwrap(),
        seed.deserialize(serde_norway::Deserializer::from_str(&yaml)).unwrap(),
        seed.deserialize(&mut rmp_serde::Deserializer::from_read_ref(&pack)).unwrap(),
    ]
}

fn postcard_copy(value: Value<'_>, seed: Seed<'_>) -> Any {
    let bytes = postcard::to_allocvec(&Serde(value)).unwrap();
    seed.deserialize(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap()
}

/// Checks that `value` is written as `json`, and comes back from every format.
#[track_caller]
fn round_trip<T: Reflect + Debug + PartialEq + 'static>(value: T, json: &str) {
    assert_eq!(serde_json::to_string(&Serde(&value)).unwrap(), json);
    assert_eq!(rtype::json::to_string(&value).unwrap(), json);
    assert_eq!(rtype::json::from_str::<T>(json).unwrap(), value);
    let (source, seed) = (Value::of(&value), Seed::new(rtype::Type::of::<T>()));
    for copy in copies(source, seed).into_iter().chain([postcard_copy(source, seed)]) {
        assert_eq!(copy.take::<T>().unwrap(), value);
    }
}

fn json_error<T: Reflect + Debug>(text: &str) -> String {
    serde_json::from_str::<Serde<T>>(text).unwrap_err().to_string()
}

#[test]
fn boxed_untyped_data_reads_back() {
    let Serde(read): Serde<Box<Any>> = serde_json::from_str("[1, true]").unwrap();
    assert_eq!(serde_json::to_string(&Serde(read)).unwrap(), "[1,true]");
}
