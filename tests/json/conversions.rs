//! Converting values gives what writing and reading their JSON gives.

use std::collections::BTreeMap;
use std::fmt::Debug;

use rtype::{Any, Error, ErrorKind, Reflect, SendAny, json};

/// What an error says, without its position.
fn facts(error: Error) -> (ErrorKind, String, String) {
    (error.kind(), error.path().to_string(), error.message().into())
}

/// Converts the untyped data that `text` reads as, in each of its holders.
#[track_caller]
pub fn converts_as_text<T: Reflect + Debug + PartialEq>(text: &str) {
    let (Ok(any), Ok(sent)) = (json::from_str::<Any>(text), json::from_str::<SendAny>(text)) else {
        return;
    };
    let expected = json::from_str::<T>(&json::to_string(&any).unwrap()).map_err(facts);
    assert_eq!(json::from_value::<T>(&any).map_err(facts), expected, "{text}");
    assert_eq!(json::from_value::<T>(&sent).map_err(facts), expected, "{text}");
    if let Ok(value) = expected {
        becomes_untyped_as_text(&value);
    }
}

#[track_caller]
pub fn becomes_untyped_as_text<T: Reflect>(value: &T) {
    let Ok(text) = json::to_string(value) else { return };
    let expected: Any = json::from_str(&text).unwrap();
    for built in [json::to_value(value).unwrap(), json::from_value(value).unwrap()] {
        assert!(rtype::deep_eq(&built, &expected).unwrap(), "{text}");
        assert_eq!(json::to_string(&built).unwrap(), json::to_string(&expected).unwrap());
    }
}

#[derive(Reflect, Debug, PartialEq)]
enum Level {
    Low,
    High(u8),
}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
struct Name(String);

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
#[serde(deny_unknown_fields)]
struct Tree {
    #[serde(alias = "extra")]
    name: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Box<Tree>>,
    point: [f32; 2],
    pair: (i8, Option<f64>, bool),
    levels: Vec<Level>,
    by_id: BTreeMap<u32, BTreeMap<String, u64>>,
}

#[test]
fn every_neighbour_of_a_document_converts_as_its_text_reads() {
    let own = r#""name":"a","point":[0.1,2],"pair":[-1,1e300,true],"levels":["Low",{"High":1}]"#;
    let text = format!(r#"{{{own},"by_id":{{"7":{{"k":1}}}},"next":{{{own},"by_id":{{}}}}}}"#);
    assert!(json::from_str::<Tree>(&text).is_ok());
    converts_as_text::<Tree>(&text);
    crate::quick::neighbours(&text).iter().for_each(|text| converts_as_text::<Tree>(text));
}

#[test]
fn a_float_narrows_as_its_digits_do() {
    let mut rng = fastrand::Rng::with_seed(17);
    let bits = (0..300).map(|_| rng.u32(..f32::MAX.to_bits())).chain([0, 1, 2, 0x7F_FFFF]);
    for bits in bits {
        let [low, high] = [bits, bits + 1].map(|bits| f64::from(f32::from_bits(bits)));
        for wide in [low, (low + high) / 2.0, -high * 1.000_000_01] {
            converts_as_text::<f32>(&format!("{wide:e}"));
        }
    }
}

#[test]
fn what_cannot_be_written_fails_first_even_under_an_unknown_key() {
    #[derive(Reflect, Debug)]
    struct Known {
        pub a: u8,
    }

    for first in [Any::new(1i64), Any::new("no number")] {
        let unknown = Any::new(vec![Any::new(f64::NAN)]);
        let data = Any::new(json::Object::from_iter([("a", first), ("b", unknown)]));
        let expected = facts(json::to_string(&data).unwrap_err());
        assert_eq!(facts(json::from_value::<Known>(&data).unwrap_err()), expected);
        assert_eq!(facts(json::to_value(&data).unwrap_err()), expected);
    }
}

#[test]
fn typed_values_among_untyped_ones_convert_as_their_json() {
    let data =
        vec![Any::new(None::<u8>), Any::new(7u8), Any::new(Some(8i64)), Any::new(Any::empty())];
    assert_eq!(json::from_value::<Vec<Option<u8>>>(&data).unwrap(), [None, Some(7), Some(8), None]);
}
