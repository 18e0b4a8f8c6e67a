//! Three real documents, read into types and written again.

use std::fmt::Debug;

use rtype::Reflect;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::shared;

macro_rules! documents {
    ($($item:item)*) => {$(
        #[derive(rtype::Reflect, serde::Serialize, serde::Deserialize, Debug, PartialEq)]
        $item
    )*};
}

#[path = "corpus_types.rs"]
mod types;

/// Makes every number a float, since `canada.json` spells a few of its floats as integers.
fn with_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_floats).collect(),
        Value::Object(map) => map.into_iter().map(|(key, item)| (key, with_floats(item))).collect(),
        other => other,
    }
}

// `assert!` stands for `assert_eq!`, which would print megabytes.
fn agrees_with_serde_json<T>(file: &str)
where
    T: Reflect + Serialize + DeserializeOwned + Debug + PartialEq + 'static,
{
    let text = shared::text(&format!("corpora/{file}"));
    let expected: T = serde_json::from_str(&text).unwrap();

    let decoded: T = rtype::json::from_str(&text).unwrap();
    assert!(decoded == expected, "`from_str` gives another value");
    let from_bytes: T = rtype::json::from_slice(text.as_bytes()).unwrap();
    assert!(from_bytes == expected, "`from_slice` gives another value");

    let encoded = rtype::json::to_string(&decoded).unwrap();
    assert!(encoded == serde_json::to_string(&expected).unwrap(), "the bytes differ");
    let untyped = |text: &str| with_floats(serde_json::from_str(text).unwrap());
    assert!(untyped(&encoded) == untyped(&text), "the types do not hold every key");
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn twitter_is_read_and_written_as_by_serde_json() {
    agrees_with_serde_json::<types::twitter::Search>("twitter.json");
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn citm_catalog_is_read_and_written_as_by_serde_json() {
    agrees_with_serde_json::<types::citm::Catalog>("citm_catalog.json");
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn canada_is_read_and_written_as_by_serde_json() {
    agrees_with_serde_json::<types::canada::FeatureCollection>("canada.json");
}
