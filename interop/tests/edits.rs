//! Edits and diffs of other crates' types, and of fields with serde code.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use chrono::{DateTime, FixedOffset};
use indexmap::{IndexMap, IndexSet};
use rtype::{Error, ErrorKind, Reflect, deep_eq, deep_hash, diff, json};
use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Both diffs between the values of two documents lead to the second, and one leads back.
#[track_caller]
fn leads<T: Reflect + 'static>(old: &str, new: &str) {
    let read = |text| json::from_str::<T>(text).unwrap();
    let (patch, mut target) = (diff(&read(old), &read(new)).unwrap(), read(old));
    patch.apply(&mut target).unwrap();
    assert_eq!(json::to_string(&target).unwrap(), new, "{patch}");
    patch.inverted().apply(&mut target).unwrap();
    assert_eq!(json::to_string(&target).unwrap(), old, "{patch}");
    let patch = json::diff(&read(old), &read(new)).unwrap();
    json::patch(&mut target, &patch).unwrap();
    assert_eq!(json::to_string(&target).unwrap(), new, "{patch}");
}

#[test]
fn equal_values_that_are_written_differently_have_a_diff() {
    leads::<IndexSet<u8>>("[1,2]", "[2,1]");
    leads::<IndexSet<u8>>("[1,2,3]", "[4,3,1]");
    leads::<IndexMap<char, u8>>(r#"{"a":1,"b":2,"c":3}"#, r#"{"c":3,"x":0,"a":5}"#);
    leads::<Vec<Decimal>>(r#"["1.0"]"#, r#"["1.00"]"#);
    leads::<BTreeMap<Decimal, u8>>(r#"{"1.0":1}"#, r#"{"1.00":1}"#);
    leads::<DateTime<FixedOffset>>(
        r#""2020-01-01T12:00:00+01:00""#,
        r#""2020-01-01T13:00:00+02:00""#,
    );
    leads::<jiff::Span>(r#""PT1H""#, r#""PT60M""#);
    leads::<serde_json::Value>(r#"{"a":[0.0],"b":1}"#, r#"{"a":[-0.0],"c":1}"#);
}

#[test]
fn a_span_is_compared_hashed_and_diffed() -> Result<(), Error> {
    let span = |text: &str| text.parse::<jiff::Span>().unwrap();
    assert_eq!(diff(&(1, span("PT1H")), &(2, span("PT1H")))?.to_string(), "~ 0: 1 -> 2");
    assert_eq!(deep_hash(&span("PT1H"))?, deep_hash(&span("PT1H"))?);
    assert!(!deep_eq(&span("PT1H"), &span("PT2H"))?);
    Ok(())
}

#[test]
fn a_key_in_another_spelling_is_updated_and_deleted() -> Result<(), Error> {
    let id = "67e55044-10b1-426f-9247-bb680e5fe0c8";
    let mut ids: HashMap<uuid::Uuid, u8> = json::from_str(&format!(r#"{{"{id}":1}}"#))?;
    json::merge(&mut ids, &format!(r#"{{"{}":2}}"#, id.to_uppercase()))?;
    assert!(ids.values().eq([&2]));
    json::merge(&mut ids, &format!(r#"{{"{}":null}}"#, id.to_uppercase()))?;
    let mut urls: BTreeMap<url::Url, u8> = json::from_str(r#"{"HTTP://example.com":1}"#)?;
    json::patch(&mut urls, r#"[{"op":"remove","path":"/HTTP:~1~1example.com"}]"#)?;
    assert!(ids.is_empty() && urls.is_empty());
    Ok(())
}

#[test]
fn a_failed_edit_puts_each_key_back_in_its_place_and_its_spelling() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Prices {
        pub map: IndexMap<Decimal, u8>,
        pub set: IndexSet<u8>,
        revision: u8,
    }
    let (map, set) = (json::from_str(r#"{"1.0":1,"2":2}"#)?, [3, 1, 2].into());
    let mut prices = Prices { map, set, revision: 0 };
    let before = json::to_string(&prices)?;
    let patch = r#"[{"op":"remove","path":"/map/1.000"},{"op":"move","from":"/set/0","path":"/set/1"},
        {"op":"replace","path":"/revision","value":1}]"#;
    assert_eq!(json::patch(&mut prices, patch).unwrap_err().kind(), ErrorKind::ReadOnly);
    assert_eq!((json::to_string(&prices)?, prices.revision), (before, 0));
    json::patch(
        &mut prices,
        r#"[{"op":"add","path":"/set/-","value":3},{"op":"add","path":"/set/1","value":7}]"#,
    )?;
    assert!(prices.set.iter().eq(&[3, 7, 1, 2]));
    Ok(())
}

#[test]
fn null_removes_the_key_of_a_double_option() -> Result<(), Error> {
    fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<u8>>, D::Error> {
        Option::deserialize(input).map(Some)
    }
    #[derive(Reflect)]
    struct Update {
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
        pub limit: Option<Option<u8>>,
    }
    let mut update = Update { limit: Some(Some(1)) };
    json::merge(&mut update, r#"{"limit":null}"#)?;
    assert_eq!(json::to_string(&update)?, "{}");
    Ok(())
}

#[test]
fn what_serde_code_leaves_out_is_kept_also_behind_a_lock() -> Result<(), Error> {
    #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
    struct Login {
        pub user: char,
        #[serde(skip)]
        pub token: u8,
    }
    mod own {
        use super::*;

        pub fn serialize<T: Serialize, S: Serializer>(
            value: &T,
            output: S,
        ) -> Result<S::Ok, S::Error> {
            value.serialize(output)
        }

        pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
            input: D,
        ) -> Result<T, D::Error> {
            T::deserialize(input)
        }
    }
    #[derive(Reflect)]
    struct Session {
        #[serde(with = "own")]
        pub login: Arc<Mutex<Login>>,
        #[serde(with = "own")]
        pub earlier: Vec<Login>,
    }
    let login = Arc::new(Mutex::new(Login { user: 'a', token: 7 }));
    let mut session =
        Session { login: login.clone(), earlier: vec![Login { user: 'z', token: 8 }] };
    json::merge(&mut session, r#"{"login":{"user":"b"}}"#)?;
    assert_eq!(*login.lock().unwrap(), Login { user: 'b', token: 7 });
    let error =
        json::patch(&mut session, r#"[{"op":"add","path":"/earlier/-","value":{"user":"y"}}]"#)
            .unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::Conflict, "earlier[0].token".into())
    );
    Ok(())
}

#[test]
fn many_keys_leave_an_index_map_and_return_in_their_order() -> Result<(), rtype::Error> {
    let map = |keys: std::ops::Range<u32>| indexmap::IndexMap::<_, _>::from_iter(keys.zip(0_u32..));
    let old = map(0..40_000);
    let new = indexmap::IndexMap::<_, _>::from_iter(old.clone().into_iter().skip(20_000));
    let patch = rtype::diff(&old, &new)?;
    let mut target = old.clone();
    patch.apply(&mut target)?;
    assert!(target.iter().eq(&new));
    patch.inverted().apply(&mut target)?;
    assert!(target.iter().eq(&old));
    Ok(())
}

#[test]
fn a_test_compares_numbers_exactly() {
    let passes = |document: &str, value: &str| {
        let mut document = rtype::json::Raw::new(document).unwrap();
        let patch = format!(r#"[{{"op": "test", "path": "", "value": {value}}}]"#);
        rtype::json::patch(&mut document, &patch).is_ok()
    };
    assert!(passes("9007199254740993", "9007199254740993.0"));
    assert!(!passes("9007199254740992", "9007199254740993.0"));
    assert!(passes(
        r#"{"a\\": [100, 0, 0.015], "\"1": -2.5}"#,
        r#"{"\"1": -25E-1, "a\u005c": [1e+2, -0.0, 1.50e-2]}"#
    ));
    assert!(!passes("0.1", "0.10000000000000001") && !passes("10", "1") && !passes("1", "-1"));
    assert!(!passes("1", r#""n1e0""#) && !passes(r#""1.0""#, r#""1""#));
}
