//! The strict form keeps to its subset, and all that it allows is read.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;

use fastrand::Rng;
use rtype::wire::Like;
use rtype::{Any, ErrorKind, Reflect, Type, json, schema};
use serde_json::{Value, json};

use crate::{keys, tree, validator};

const KEYWORDS: &str = "type title description properties required additionalProperties items \
    anyOf enum $ref $defs format pattern minimum maximum exclusiveMinimum exclusiveMaximum \
    minItems maxItems minLength maxLength";

pub fn assert_in_subset(schema: &Value) {
    let used = keys(schema);
    assert!(used.iter().all(|key| KEYWORDS.split_whitespace().any(|it| it == *key)), "{schema}");
    let has = |key| used.contains(&key);
    assert!(if has("$ref") { used.len() == 1 } else { has("type") != has("anyOf") }, "{schema}");
    if schema["type"] == "object" || schema["type"][0] == "object" {
        let required = schema["required"].as_array().unwrap().iter().filter_map(Value::as_str);
        assert!(BTreeSet::from_iter(required).into_iter().eq(keys(&schema["properties"])));
        assert_eq!(schema["additionalProperties"], false);
    }
    let named = ["properties", "$defs"].into_iter().filter_map(|key| schema[key].as_object());
    let alternatives = schema["anyOf"].as_array().into_iter().flatten();
    (named.flat_map(|it| it.values()).chain(alternatives).chain(schema.get("items")))
        .for_each(assert_in_subset);
}

/// A document that `schema` allows, as a model would make it.
fn sample(schema: &Value, root: &Value, random: &mut Rng) -> Value {
    let mut one_of = |list: &Value| list.as_array().and_then(|it| random.choice(it)).cloned();
    if let Some(reference) = schema["$ref"].as_str() {
        return sample(root.pointer(&reference[1..]).unwrap(), root, random);
    }
    if let Some(value) = one_of(&schema["enum"]) {
        return value;
    }
    if let Some(alternative) = one_of(&schema["anyOf"]) {
        return sample(&alternative, root, random);
    }
    match one_of(&schema["type"]).as_ref().unwrap_or(&schema["type"]).as_str().unwrap() {
        "null" => Value::Null,
        "boolean" => random.bool().into(),
        "integer" | "number" => schema
            .get(if random.bool() { "minimum" } else { "maximum" })
            .cloned()
            .unwrap_or(json!(0.5)),
        "string" => match schema["format"].as_str() {
            Some("date") => "2020-02-29",
            Some("ipv4") => "192.0.2.1",
            Some("ipv6") => "2001:db8::1",
            _ if schema.get("pattern").is_some() => ["", "QQ==", "QUI=", "QUJD"][random.usize(..4)],
            _ => "😀",
        }
        .into(),
        "array" => {
            let len = schema["minItems"].as_u64().unwrap_or_else(|| random.u64(..2));
            (0..len).map(|_| sample(&schema["items"], root, random)).collect()
        }
        _ => (schema["properties"].as_object().unwrap().iter())
            .map(|(key, schema)| (key.clone(), sample(schema, root, random)))
            .collect(),
    }
}

fn holds<T: Reflect + for<'de> rtype::BorrowFrom<'de>>() {
    let schema = tree(&schema::strict(Type::of::<T>()).unwrap());
    assert_eq!(schema["type"], "object");
    assert_in_subset(&schema);
    let (validator, mut random) = (validator(&schema), Rng::with_seed(7));
    for _ in 0..100 {
        let document = sample(&schema, &schema, &mut random);
        assert!(validator.is_valid(&document), "{document} under {schema}");
        if let Err(error) = json::from_str::<T>(&document.to_string()) {
            panic!("{error}: {document} under {schema}");
        }
    }
}

/// A leaf.
#[derive(Reflect)]
#[serde(tag = "kind", deny_unknown_fields)]
struct Tagged {}

#[derive(Reflect)]
struct Inner {
    #[serde(alias = "old", default)]
    pub count: u8,
}

macro_rules! enums {
    ($($name:ident $(#[$attr:meta])? { $($more:tt)* })*) => {$(
        #[derive(Reflect)]
        $(#[$attr])?
        enum $name {
            /// Nothing.
            #[serde(alias = "none")]
            Unit,
            /// Another type.
            Newtype(Inner),
            #[serde(alias = "named")]
            Named { flag: Option<bool> },
            #[serde(skip)]
            _Skipped,
            $($more)*
        }
    )*};
}

enums! {
    External { Pair(u8, u8), #[serde(other)] Other }
    Internal #[serde(tag = "type")] { #[serde(other)] Other }
    Adjacent #[serde(tag = "t", content = "c")] { Maybe(Option<i8>), #[serde(other)] Other }
    Untagged #[serde(untagged)] {}
}

#[derive(Reflect)]
struct Field<T> {
    /// The value.
    pub value: T,
    pub list: Vec<Option<T>>,
}

#[derive(Reflect)]
struct Flat<T> {
    pub own: bool,
    #[serde(flatten)]
    pub part: T,
}

#[test]
fn what_is_valid_is_read() {
    #[derive(Reflect)]
    #[reflect(discriminant)]
    enum Level {
        Low = 1,
    }
    #[derive(Reflect)]
    struct Leaves {
        pub numbers: (NonZero<i8>, NonZero<i8>),
        pub floats: [f32; 2],
        pub wide: u64,
        pub letter: char,
        pub nothing: (),
        pub level: Option<Level>,
        pub day: jiff::civil::Date,
        pub address: std::net::IpAddr,
        pub set: BTreeSet<u8>,
        pub again: Vec<Leaves>,
        #[reflect(base64)]
        pub bytes: Vec<u8>,
        #[reflect(attr = Like::of::<Inner>())]
        pub untyped: Any,
    }
    macro_rules! all {
        ($($ty:ty)*) => {$(
            holds::<Field<$ty>>();
            holds::<Field<Flat<$ty>>>();
            holds::<Field<Flat<Option<$ty>>>>();
        )*};
    }
    all!(Inner External Internal Adjacent Untagged);
    holds::<Box<Leaves>>();
    holds::<Field<Tagged>>();
}

#[test]
fn what_cannot_be_expressed_is_refused_with_its_path() {
    #[derive(serde::Deserialize)]
    struct Foreign;
    #[derive(Reflect)]
    struct Coded {
        pub foreign: Foreign,
    }
    #[derive(Reflect)]
    enum Never {}
    macro_rules! refused {
        ($($ty:ty => $path:literal, $words:literal;)*) => {$(
            let error = schema::strict(Type::of::<$ty>()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert_eq!(error.path().to_string(), $path, "{error}");
            assert!(error.message().contains($words), "{error}");
        )*};
    }
    refused! {
        Field<Field<BTreeMap<String, u8>>> => "value.value", "list of structs";
        Field<Any> => "value", "anything";
        Field<(u8, bool)> => "value", "named fields";
        Field<Coded> => "value.foreign", "Like";
        Field<Flat<BTreeMap<String, u8>>> => "value", "flattened map";
        Field<Never> => "value", "no variant";
        Vec<Inner> => "", "root";
        Option<Inner> => "", "root";
        Internal => "", "root";
    }
}

#[test]
fn a_struct_that_cannot_be_read_is_refused() {
    #[derive(Reflect)]
    struct Closed {
        count: u8,
    }
    let expected = json::from_str::<Closed>(r#"{"count":1}"#).err().unwrap();
    let error = schema::strict(Type::of::<Field<Closed>>()).unwrap_err();
    assert_eq!((error.kind(), error.message()), (expected.kind(), expected.message()));
}
