//! msgpack-test-suite: each encoding of a value reads as it, and one of them is written.

use std::fmt::Debug;

use rtype::format::{Bytes, Extension};
use rtype::msgpack::{self, Timestamp};
use rtype::{Any, Reflect, json};
use serde_json::Value;

use crate::shared;

fn hex(text: &Value) -> Vec<u8> {
    let pairs = text.as_str().unwrap().split_terminator('-');
    pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect()
}

/// Each of `encodings` reads as `value`, also by way of untyped data. The shortest is written.
fn check<T: Reflect + PartialEq + Debug>(value: T, encodings: &[Vec<u8>]) {
    let written = msgpack::to_vec(&value).unwrap();
    assert!(encodings.contains(&written), "{value:?} is written as {written:02x?}");
    assert!(encodings.iter().all(|other| other.len() >= written.len()), "{value:?}");
    for bytes in encodings {
        assert_eq!(msgpack::from_slice::<T>(bytes).unwrap(), value, "{bytes:02x?}");
        let untyped = msgpack::from_slice::<Any>(bytes).unwrap();
        assert_eq!(msgpack::to_vec(&untyped).unwrap(), written, "{bytes:02x?}");
    }
}

/// A whole number may also be spelled as a float, which only a float's type reads.
fn check_number(text: &str, encodings: Vec<Vec<u8>>) {
    let (floats, integers): (Vec<_>, Vec<_>) =
        encodings.into_iter().partition(|bytes| matches!(bytes[0], 0xca | 0xcb));
    let float: f64 = text.parse().unwrap();
    for bytes in floats.iter().chain(&integers) {
        assert_eq!(msgpack::from_slice::<f64>(bytes).unwrap(), float, "{bytes:02x?}");
    }
    for bytes in &floats {
        assert_eq!(msgpack::from_slice::<f32>(bytes).unwrap(), float as f32, "{bytes:02x?}");
        let untyped = msgpack::from_slice::<Any>(bytes).unwrap();
        assert_eq!(untyped.value().to_f64().unwrap(), float, "{bytes:02x?}");
    }
    let Ok(integer) = text.parse::<i128>() else {
        assert_eq!(
            floats,
            [msgpack::to_vec(&(float as f32)), msgpack::to_vec(&float)].map(Result::unwrap)
        );
        return assert!(integers.is_empty());
    };
    assert!(integers.iter().all(|bytes| msgpack::from_slice::<i128>(bytes).unwrap() == integer));
    i64::try_from(integer).into_iter().for_each(|signed| check(signed, &integers));
    u64::try_from(integer).into_iter().for_each(|unsigned| check(unsigned, &integers));
}

/// What JSON has too.
fn check_data(value: &Value, encodings: &[Vec<u8>]) {
    let written = msgpack::to_vec(&json::from_str::<Any>(&value.to_string()).unwrap()).unwrap();
    assert!(encodings.contains(&written), "{value} is written as {written:02x?}");
    for bytes in encodings {
        let untyped = msgpack::from_slice::<Any>(bytes).unwrap();
        assert_eq!(json::to_string(&untyped).unwrap(), value.to_string(), "{bytes:02x?}");
    }
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn every_encoding_is_read_and_one_is_written() {
    let suite = shared::text("conformance/msgpack/msgpack-test-suite.json");
    let groups: serde_json::Map<String, Value> = serde_json::from_str(&suite).unwrap();
    let cases = Vec::from_iter(groups.values().flat_map(|group| group.as_array().unwrap()));
    assert!(!cases.is_empty());
    for case in cases {
        let encodings = Vec::from_iter(case["msgpack"].as_array().unwrap().iter().map(hex));
        for (kind, value) in case.as_object().unwrap() {
            match &**kind {
                "msgpack" => assert!(!encodings.is_empty()),
                "nil" => check((), &encodings),
                "bool" => check(value.as_bool().unwrap(), &encodings),
                "string" => check(value.as_str().unwrap().to_owned(), &encodings),
                "binary" => check(Bytes(hex(value)), &encodings),
                "number" => check_number(&value.to_string(), encodings.clone()),
                "bignum" => check_number(value.as_str().unwrap(), encodings.clone()),
                "array" | "map" => check_data(value, &encodings),
                "timestamp" => {
                    let (seconds, nanoseconds) = serde_json::from_value(value.clone()).unwrap();
                    check(Timestamp::new(seconds, nanoseconds).unwrap(), &encodings);
                }
                "ext" => {
                    let kind = value[0].as_i64().unwrap().try_into().unwrap();
                    check(Extension { kind, data: hex(&value[1]) }, &encodings);
                }
                _ => panic!("a case of the unknown kind {kind}"),
            }
        }
    }
}
