//! `serde_json::Value`, and conversions between values. CI also runs these with serde_json's
//! `arbitrary_precision` and `preserve_order`.

use std::collections::BTreeMap;

use rtype::{Any, ErrorKind};
use serde_json::{Number, Value, json};

use super::*;

const DOCUMENTS: [&str; 12] = [
    "null",
    r#"{"z": 1, "a": [true, -2, 0.5, "\n"], "m": {}, "z": []}"#,
    "18446744073709551615",
    "18446744073709551616",
    "-9223372036854775809",
    "123456789012345678901234567890123456789012345678901234567890",
    "0.1234567890123456789012345678901234567890",
    "1.50",
    "1e400",
    "1E3",
    "-0.0",
    "[1.0, 1e-400]",
];

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Reading {
    wide: u128,
    narrow: f32,
    by_id: BTreeMap<i8, Foreign>,
    number: Number,
    #[serde(flatten)]
    rest: serde_json::Map<String, Value>,
}

#[test]
fn a_value_is_read_and_written_as_by_serde_json() {
    for text in DOCUMENTS {
        reads_as_serde::<Number>(text).iter().for_each(|number| _ = writes_as_serde(number));
        let Some(value) = reads_as_serde::<Value>(text) else { continue };
        let written = writes_as_serde(&value);
        assert_eq!(json::to_string(&json::from_value::<Value>(&value).unwrap()).unwrap(), written);

        // Serde code gets the same.
        let by_code = json::from_str::<json::Deserialized<Value>>(text).unwrap().0;
        assert_eq!(by_code, value, "{text}");
        assert_eq!(json::to_string(&json::Serialized(by_code)).unwrap(), written);
    }
}

#[test]
fn a_value_converts_to_and_from_typed_ones() {
    let value =
        json!({"wide": 7, "narrow": 0.1, "by_id": {"-1": 2}, "number": 2.5, "y": 1, "x": [0]});
    let typed: Reading = json::from_value(&value).unwrap();
    assert_eq!((typed.wide, typed.narrow, &typed.by_id[&-1]), (7, 0.1, &Foreign(2)));
    assert_eq!(Value::Object(typed.rest.clone()), json!({"y": 1, "x": [0]}));
    assert_eq!(json::from_value::<Value>(&typed).unwrap().to_string(), value.to_string());

    let error = json::from_value::<Vec<Reading>>(&json!([{"by_id": {"1": 256}}])).unwrap_err();
    assert_eq!((error.path().to_string(), error.position()), (r#"[0].by_id["1"]"#.into(), None));
}

#[test]
fn a_conversion_loses_no_number() {
    let wide = json::from_value::<Value>(&u128::MAX).map_err(|error| error.kind());
    assert_eq!(wide, serde_json::to_value(u128::MAX).map_err(|_| ErrorKind::Overflow));
    assert_eq!(json::from_value::<f32>(&json!(1e300)).unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(json::from_value::<u8>(&json!(1.0)).unwrap_err().kind(), ErrorKind::TypeMismatch);
    assert_eq!(json::from_value::<Value>(&f64::NAN).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn raw_json_converts_both_ways() {
    let text = r#"{"b":[1.50,{"\"":null},[]],"a":true,"c":-3,"d":"\n"}"#;
    let raw: json::Raw = json::from_str(text).unwrap();
    assert_eq!(json::to_string(&json::from_value::<json::Raw>(&raw).unwrap()).unwrap(), text);
    let expected = json::to_string(&json::from_str::<Any>(text).unwrap()).unwrap();
    assert_eq!(json::to_string(&json::to_value(&raw).unwrap()).unwrap(), expected);
}
