//! Rows of fields that may be left out, in every combination and beside every kind of neighbour.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::*;

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Inner {
    #[serde(skip_serializing_if = "Option::is_none")]
    g: Option<u8>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    h: Vec<u8>,
}

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum Choice {
    Named {
        i: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        j: Option<u8>,
    },
    Wrapped(Inner),
}

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Outer {
    #[serde(skip_serializing_if = "Option::is_none")]
    a: Option<Inner>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "Serialize::serialize")]
    b: Option<u8>,
    #[serde(
        skip_serializing_if = "Option::is_none",
        rename = "a key that fills more than one head"
    )]
    c: Option<Foreign>,
    #[serde(skip)]
    between: u8,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    d: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    e: Option<bool>,
    #[serde(flatten)]
    choice: Choice,
}

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Open {
    #[serde(flatten)]
    inner: Inner,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[test]
fn every_choice_of_fields_is_read_and_written_as_by_serde() {
    let all = json!({
        "a": {"h": [1]}, "b": 2, "a key that fills more than one head": 3, "d": "4", "e": true,
        "g": 5, "h": [6], "i": 7, "j": 8,
    });
    let all = all.as_object().unwrap();
    for chosen in 0..1 << all.len() {
        let entries = all.clone().into_iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
        let text = Value::from(Map::from_iter(entries.map(|(_, entry)| entry))).to_string();
        let (outer, open) = (reads_as_serde::<Outer>(&text), reads_as_serde::<Open>(&text));
        writes_as_serde(&(outer.unwrap(), open.unwrap()));
    }
}

macro_rules! wide {
    ($($field:ident)*) => {
        #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
        struct Wide {
            $(#[serde(skip_serializing_if = "Option::is_none")] $field: Option<u8>,)*
        }

        const KEYS: &[&str] = &[$(stringify!($field)),*];
    };
}

wide! {
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
    g0 g1 g2 g3 g4 g5 g6 g7 g8 g9
}

#[test]
#[cfg_attr(miri, ignore = "it is long")]
fn a_row_may_have_more_fields_than_a_word_has_bits() {
    round_trips::<Wide>("{}");
    for (at, first) in KEYS.iter().enumerate() {
        round_trips::<Wide>(&format!(r#"{{"{first}":1}}"#));
        for second in &KEYS[at + 1..] {
            round_trips::<Wide>(&format!(r#"{{"{first}":1,"{second}":2}}"#));
        }
    }
}
