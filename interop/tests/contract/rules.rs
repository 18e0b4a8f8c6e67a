//! On damaged documents, a validator and the decoder agree about every declared rule.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::num::NonZero;
use std::sync::{Arc, Mutex};

use rtype::schema::{self, Components};
use rtype::{Reflect, Type, json};
use serde_json::{Value, json};

use crate::strict::assert_in_subset;
use crate::{reading, tree, validator, writing};

/// Values of every class, at and around each bound below.
fn values() -> Vec<Value> {
    let edges = [0, 127, 255, i128::from(i64::MAX), u64::MAX.into()];
    let near = edges.into_iter().flat_map(|edge| [edge, -edge]).flat_map(|it| it - 1..=it + 1);
    let integers = (-12..=12).chain(near).filter_map(serde_json::Number::from_i128);
    let floats = [-1.5, 0.1, 0.5, 2.5_f64].into_iter().flat_map(|it| [it - 1e-4, it, it + 1e-4]);
    let letters = ["a", "7", "é", "€", "😀", "e\u{301}", "\n", "٣", "a7"];
    let texts = letters.into_iter().flat_map(|it| (0..6).map(move |len| json!(it.repeat(len))));
    let lists = (0..6).map(|len| Value::from_iter(0..len));
    let maps = (0..6).map(|len| Value::from_iter((0..len).map(|it| (format!("k{it}"), it))));
    let others = [json!(null), json!(true), json!([1, 1]), json!([1, 2, 300]), json!("aa\n")];
    (integers.map(Value::Number).chain(floats.map(Value::from)))
        .chain(texts.chain(lists).chain(maps).chain(others))
        .collect()
}

/// Holds each schema for reading `ty` against `reads`.
fn agree(ty: Type, reads: fn(&str) -> bool) {
    let mut components = Components::new();
    let root = tree(&components.for_reading(ty).unwrap());
    let shared = tree(&components.finish().unwrap());
    let mut schemas = vec![
        tree(&schema::for_reading(ty).unwrap()),
        json!({"allOf": [root], "components": {"schemas": shared}}),
    ];
    let strict = schema::strict(ty).ok().map(|it| tree(&it));
    schemas.extend(strict.inspect(assert_in_subset));
    for schema in schemas {
        let (validator, mut verdicts) = (validator(&schema), BTreeSet::new());
        for value in values() {
            let document = json!({"it": value});
            let is_read = reads(&document.to_string());
            assert_eq!(validator.is_valid(&document), is_read, "{document} under {schema}");
            verdicts.insert(is_read);
        }
        assert_eq!(verdicts.len(), 2, "{schema}");
    }
}

/// Tries each rule on its type, bare and inside each wrapper.
macro_rules! rules {
    ($($ty:ty: ($($rule:tt)*);)*) => {$({
        #[derive(Reflect)]
        struct Plain(pub $ty);
        #[derive(Reflect)]
        struct Ruled(#[reflect($($rule)*)] pub $ty);
        rules!(@one $ty, $($rule)*);
        rules!(@one Option<Box<$ty>>, $($rule)*);
        rules!(@one Option<Plain>, $($rule)*);
        rules!(@one Option<Ruled>,);
    })*};
    (@one $ty:ty, $($rule:tt)*) => {{
        #[derive(Reflect)]
        struct Holder {
            #[reflect($($rule)*)]
            pub it: $ty,
        }
        agree(Type::of::<Holder>(), |text| json::from_str::<Holder>(text).is_ok());
    }};
}

#[test]
fn ranges() {
    rules! {
        u8: (range = 1..10);
        i8: (range = -3..);
        u64: (range = 2..=u64::MAX - 1);
        i64: (range = ..0);
        NonZero<i8>: (range = -2..=5);
        f64: (range = -1.5..2.5);
        f32: (range = 0.1..=0.5);
    }
}

#[test]
fn lengths() {
    rules! {
        String: (len = 2..=3);
        Arc<str>: (len = ..4);
        VecDeque<u8>: (len = 1..3);
        BTreeSet<u8>: (len = 2..=4);
        BTreeMap<String, u8>: (len = 1..=2);
    }
}

#[test]
fn patterns() {
    rules! {
        String: (pattern = "^[a-z]+$");
        String: (pattern = r"\d", len = 2..);
        String: (pattern = "^.{2}$");
    }
}

#[test]
fn the_rules_of_a_field_and_of_its_newtype_both_hold() {
    #[derive(Reflect)]
    struct Small(#[reflect(range = 2..9)] pub u8);
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Word(#[reflect(pattern = "a|k", len = ..=4)] pub String);
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Key(#[reflect(pattern = "[0-2]$")] pub String);
    rules!(@one Option<Small>, range = 1..=5);
    rules!(@one Small, range = 4..=9);
    rules!(@one Word, pattern = "7", len = 3..);
    rules!(@one BTreeMap<Key, u8>,);
    rules!(@one Mutex<Small>,);
}

#[test]
fn a_rule_is_left_out_where_it_says_nothing_of_the_document() {
    #[derive(Reflect)]
    struct Account {
        #[reflect(range = 1..=5)]
        pub level: u8,
        #[reflect(text, range = 1..=5)]
        pub serial: u8,
    }
    assert_eq!(reading::<Account>()["properties"]["serial"], json!({"type": "string"}));
    assert_eq!(reading::<Account>()["properties"]["level"]["maximum"], 5);
    assert_eq!(writing::<Account>()["properties"]["level"]["maximum"], 255);
    let error = schema::strict(Type::of::<Account>()).unwrap_err();
    assert_eq!(error.path().to_string(), "serial");
}
