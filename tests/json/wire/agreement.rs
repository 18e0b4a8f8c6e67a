//! An encoder on the public model writes what `json` writes, and fails where that fails.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Mutex;
use std::time::Duration;

use rtype::json::{self, Raw};
use rtype::{Any, ErrorKind, Reflect, Type, Value};

use super::encoder::{self, NEEDS_SERDE};

/// The text, or the kind of error, that both encoders give.
#[track_caller]
fn outcome(value: Value<'_>) -> Result<String, ErrorKind> {
    let ours = encoder::to_string(value).map_err(|error| error.kind());
    assert_eq!(ours, json::to_string(value).map_err(|error| error.kind()), "{value:?}");
    ours
}

#[track_caller]
fn written<T: Reflect>(value: T) -> String {
    outcome(Value::of(&value)).unwrap()
}

#[track_caller]
fn refused<T: Reflect>(value: T) -> ErrorKind {
    outcome(Value::of(&value)).unwrap_err()
}

#[derive(Reflect, Clone, Copy)]
struct Pos {
    pub x: i8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<u8>,
}

const POS: Pos = Pos { x: -1, y: Some(2) };

#[test]
fn a_skipped_password_is_not_written() {
    #[derive(Reflect)]
    #[serde(rename_all = "camelCase", tag = "is", rename = "Account")]
    struct User {
        user_name: &'static str,
        #[serde(skip)]
        password_hash: &'static str,
        #[serde(skip_serializing)]
        pin: u16,
        #[serde(rename(serialize = "out", deserialize = "in"), skip_deserializing)]
        visits: u8,
        #[reflect(skip)]
        _cache: u8,
    }

    assert_eq!(
        written(User { user_name: "a\"b", password_hash: "x", pin: 1, visits: 2, _cache: 3 }),
        r#"{"is":"Account","userName":"a\"b","out":2}"#
    );
}

#[test]
fn standard_types_agree() {
    assert_eq!(written(((), true, 'é', 0.1f32, 1e300)), r#"[null,true,"é",0.1,1e+300]"#);
    written((i128::MIN, u128::MAX, std::num::NonZeroU8::MAX, [[1u8; 2]; 2], (1,), [0u8; 0]));
    written((Cow::from("a"), Box::<str>::from("b"), Path::new("c"), PathBuf::from("d")));
    written((Rc::<[u8]>::from([1, 2]), VecDeque::from([POS]), BTreeSet::from(["a", "b"])));
    written((Cell::new(1), RefCell::new(POS), Mutex::new(Some(Box::new(2)))));
    written((Duration::from_millis(1500), 1..=2, Ipv4Addr::LOCALHOST, Ok::<_, u8>(None::<u8>)));
    written((BTreeMap::from([(-1, 'a')]), BTreeMap::from([(true, ())]), PhantomData::<u8>));
    written((BTreeMap::from([(std::cmp::Ordering::Less, 1)]), Raw::new("[1.50, 2]").unwrap()));
    let strong = Rc::new(5);
    assert_eq!(written((Rc::downgrade(&strong), Weak::<u8>::new())), "[5,null]");
    assert_eq!(refused(BTreeMap::from([((1, 2), 3)])), ErrorKind::Unsupported);
    assert_eq!(refused(std::ptr::null::<u8>()), ErrorKind::Unsupported);
}

#[test]
fn untyped_data_trait_objects_and_run_time_types_agree() {
    #[rtype::interface]
    trait Shape {}
    impl Shape for Pos {}

    written(json::from_str::<Any>(r#"{"a": [1, -2.5, null, "x"], "b": {}}"#).unwrap());
    assert!(written(Box::new(POS) as Box<dyn Shape>).ends_with(r#"Pos":{"x":-1,"y":2}}"#));
    let row = Type::struct_of("Row", [("id", Type::of::<u8>())]).unwrap();
    assert_eq!(outcome(row.default_value().unwrap().value()).unwrap(), r#"{"id":0}"#);
}

#[test]
fn tuples_and_wrappers_agree() {
    #[derive(Reflect)]
    struct Gappy(
        #[serde(skip_serializing_if = "Option::is_none")] Option<u8>,
        #[serde(skip)] u8,
        #[serde(skip_serializing_if = "Option::is_none")] Option<u8>,
    );
    #[derive(Reflect)]
    struct Newtype(#[serde(skip_serializing_if = "Option::is_none")] Option<u8>);
    #[derive(Reflect)]
    struct Hidden(#[serde(skip)] u8);
    #[derive(Reflect)]
    #[serde(transparent)]
    struct Clear {
        marker: PhantomData<u8>,
        pos: Pos,
    }
    #[derive(Reflect)]
    #[serde(tag = "t", content = "c")]
    enum Step {
        By(u8, #[serde(skip)] u8, u8),
    }

    assert_eq!(written(Step::By(1, 2, 3)), r#"{"t":"By","c":[1,3]}"#);
    assert_eq!(written([Gappy(Some(1), 9, Some(2)), Gappy(Some(1), 9, None)]), "[[1,2],[1]]");
    assert_eq!(refused(Gappy(None, 9, Some(2))), ErrorKind::Invalid);
    assert_eq!(written((Newtype(None), Newtype(Some(1)), Hidden(1))), "[null,1,null]");
    assert_eq!(written(Clear { marker: PhantomData, pos: POS }), written(POS));
}

#[test]
fn gos_tags_and_embedding_agree() {
    #[derive(Reflect)]
    struct Base {
        #[tag(json = "id,string")]
        pub id: u64,
        #[tag(json = "name")]
        pub hidden_by_outer: u8,
    }
    #[derive(Reflect)]
    struct Item {
        #[reflect(embed)]
        #[tag(json = ",omitempty")]
        base: Option<Box<Base>>,
        #[reflect(embed)]
        #[tag(json = "at")]
        pub pos: Pos,
        #[tag(json = "name,omitempty,string")]
        pub name: String,
        #[tag(json = ",omitzero")]
        pub pair: (u8, u8),
        #[tag(json = ",string")]
        pub letter: char,
        #[tag(json = ",string")]
        pub flag: Option<bool>,
        #[tag(json = "-")]
        pub never: u8,
    }

    let item = |is_full: bool| Item {
        base: is_full.then(|| Box::new(Base { id: 7, hidden_by_outer: 1 })),
        pos: Pos { x: 0, y: None },
        name: "n".repeat(is_full.into()),
        pair: (0, is_full.into()),
        letter: 'c',
        flag: is_full.then_some(true),
        never: 1,
    };
    assert_eq!(written(item(false)), r#"{"at":{"x":0},"letter":"c","flag":null}"#);
    assert_eq!(
        written(item(true)),
        r#"{"id":"7","at":{"x":0},"name":"\"n\"","pair":[0,1],"letter":"c","flag":"true"}"#
    );
}

#[test]
fn proxies_and_text_agree() {
    #[derive(Reflect, Clone)]
    #[serde(into = "Pos")]
    struct Column(i8);
    impl From<Column> for Pos {
        fn from(column: Column) -> Self {
            Self { x: column.0, y: None }
        }
    }
    #[derive(Reflect)]
    struct Sheet {
        #[reflect(text)]
        serial: u64,
        columns: Vec<Column>,
        #[serde(flatten)]
        current: Column,
    }

    assert_eq!(
        written(Sheet { serial: 7, columns: vec![Column(1)], current: Column(2) }),
        r#"{"serial":"7","columns":[{"x":1}],"x":2}"#
    );
}

#[test]
fn the_model_tells_where_only_serde_code_knows() {
    fn negated<S: serde::Serializer>(number: &i8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i8(-number)
    }
    #[derive(Reflect)]
    struct ByHand(i8);
    impl serde::Serialize for ByHand {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            negated(&self.0, serializer)
        }
    }
    #[derive(Reflect)]
    enum Holder {
        Whole(ByHand),
        Field(#[serde(serialize_with = "negated")] i8),
        #[serde(serialize_with = "negated")]
        Variant(i8),
    }

    for value in [Holder::Whole(ByHand(1)), Holder::Field(1), Holder::Variant(1)] {
        assert!(json::to_string(&value).unwrap().ends_with(":-1}"));
        assert_eq!(encoder::to_string(Value::of(&value)).unwrap_err().message(), NEEDS_SERDE);
    }
}

/// An enum in one tagging, and a function that puts a value into each of its variants.
macro_rules! tagged {
    ($name:ident, $function:ident $(, $($attr:tt)+)?) => {
        #[derive(Reflect)]
        #[serde(rename_all = "kebab-case", rename_all_fields = "UPPERCASE" $(, $($attr)+)?)]
        enum $name {
            NoContent,
            Newtype(Any),
            Pair((u8, Any)),
            #[serde(rename = "named")]
            Fields { inner: Any },
            Flat { #[serde(flatten)] inner: Any },
            #[serde(skip_serializing)]
            Skipped,
            #[serde(untagged)]
            Loose(Any),
        }

        fn $function(inner: &dyn Fn() -> Any) -> Vec<Any> {
            use $name::*;
            let named = [Fields { inner: inner() }, Flat { inner: inner() }];
            let others = [NoContent, Newtype(inner()), Pair((1, inner())), Skipped, Loose(inner())];
            named.into_iter().chain(others).map(Any::new).collect()
        }
    };
}

tagged!(External, external);
tagged!(Internal, internal, tag = "t");
tagged!(Adjacent, adjacent, tag = "k", content = "c");
tagged!(Untagged, untagged, untagged);

fn in_structs(inner: &dyn Fn() -> Any) -> Vec<Any> {
    #[derive(Reflect)]
    struct Flat {
        pub x: u8,
        #[serde(flatten)]
        pub inner: Option<Any>,
    }
    #[derive(Reflect)]
    struct Newtype(pub Box<Any>);

    let flat = |inner| Any::new(Flat { x: 0, inner });
    vec![flat(Some(inner())), flat(None), Any::new(Newtype(Box::new(inner())))]
}

fn in_everything(inner: &dyn Fn() -> Any) -> Vec<Any> {
    [external, internal, adjacent, untagged, in_structs]
        .iter()
        .flat_map(|wrap| wrap(inner))
        .collect()
}

#[test]
fn every_tagging_and_flattening_agrees_inside_every_other() {
    let leaves: [fn() -> Any; 6] = [
        || Any::new(()),
        || Any::new(7u8),
        || Any::new(POS),
        || Any::new(BTreeMap::from([("m".to_owned(), 1u8)])),
        || Any::new(BTreeMap::from([("t".to_owned(), 1u8)])),
        || Any::new(Raw::new(r#"{"r":1}"#).unwrap()),
    ];
    let mut counts = BTreeMap::new();
    for leaf in leaves {
        for index in 0..in_everything(&leaf).len() {
            for value in in_everything(&|| in_everything(&leaf).swap_remove(index)) {
                let kind = outcome(value.value()).err().map(|kind| format!("{kind:?}"));
                *counts.entry(kind.unwrap_or_default()).or_insert(0) += 1;
            }
        }
    }
    assert!(
        counts[""] > 3000 && counts["Duplicate"] > 50 && counts["Unsupported"] > 500,
        "{counts:?}"
    );
}
