//! The very calls that serde's derives make, in the formats that can tell.

use std::collections::BTreeMap;
use std::fmt::Debug;

use rtype::Reflect;
use rtype::serde::Serde;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_test::Token::{self, Map, MapEnd, Seq, SeqEnd, Str, Struct, StructEnd, U8, UnitVariant};

use crate::json_error;

macro_rules! both {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
        #[reflect(open)]
        $item
    )*};
}

both! {
    #[serde(deny_unknown_fields)]
    struct Point { x: u8 }
    #[serde(tag = "t")]
    struct Stamped { x: u8 }
    enum Mode { Fast, Slow(u8), Odd { x: u8 } }
    #[serde(tag = "t")]
    enum Internal { A { x: u8 }, B { mode: Mode }, C(BTreeMap<String, u8>) }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { A { x: u8 }, B(Mode), C }
    #[serde(untagged)]
    enum Setting { Mode(Mode), Unset }
    struct Page { limit: u32, exact: Option<bool>, mode: Option<Mode> }
    struct Flat { id: u8, #[serde(flatten)] page: Page }
    struct Sparse { #[serde(skip_serializing_if = "Option::is_none")] min: Option<u8>, max: u8 }
    enum SparseVariant { Only { #[serde(skip_serializing_if = "Option::is_none")] min: Option<u8>, max: u8 } }
}

trait Both: Serialize + DeserializeOwned + Reflect + Debug + PartialEq {}

impl<T: Serialize + DeserializeOwned + Reflect + Debug + PartialEq> Both for T {}

#[test]
fn tagged_untagged_and_flattened_types_read_back_from_ron() {
    #[track_caller]
    fn round_trip<T: Both>(value: T) {
        let text = ron::to_string(&Serde(&value)).unwrap();
        assert_eq!(text, ron::to_string(&value).unwrap());
        assert_eq!(ron::from_str::<T>(&text).unwrap(), value);
        assert_eq!(ron::from_str::<Serde<T>>(&text).expect(&text).0, value);
    }
    let modes = || [Mode::Fast, Mode::Slow(1), Mode::Odd { x: 2 }];
    round_trip((Internal::A { x: 1 }, modes().map(|mode| Internal::B { mode })));
    round_trip((Adjacent::A { x: 1 }, modes().map(Adjacent::B), Adjacent::C));
    round_trip((modes().map(Setting::Mode), Setting::Unset));
    round_trip(
        modes().map(|mode| Flat { id: 1, page: Page { limit: 2, exact: None, mode: Some(mode) } }),
    );
    assert_eq!(
        ron::from_str::<Serde<Adjacent>>("(c: Fast, t: B)").unwrap().0,
        Adjacent::B(Mode::Fast)
    );
}

#[test]
fn errors_are_of_the_formats_own_kinds() {
    #[track_caller]
    fn same<T: Both>(texts: &[&str]) {
        for text in texts {
            let theirs = ron::from_str::<T>(text).unwrap_err().code;
            assert_eq!(ron::from_str::<Serde<T>>(text).unwrap_err().code, theirs, "{text}");
        }
    }
    same::<Point>(&["()", "(x: 1, x: 2)", "(y: 1)"]);
    same::<Mode>(&["No", "Odd()"]);
    same::<Adjacent>(&["()", "(t: A)", "(t: A, t: A)", "(t: No)"]);
    same::<((u8, u8), [u8; 2])>(&["((1,), (1, 2))", "((1, 2), (1,))"]);
    same::<Flat>(&[r#"{"id": 1}"#, r#"{"id": 1, "limit": 1, "limit": 1}"#]);

    #[track_caller]
    fn same_in_json<T: Both>(texts: &[&str]) {
        for text in texts {
            let theirs = serde_json::from_str::<T>(text).unwrap_err().to_string();
            let (ours, words) = (json_error::<T>(text), theirs.split(" at line").next().unwrap());
            assert!(ours.starts_with(&format!("{words} at line 1")), "{ours}, not {theirs}");
        }
    }
    same_in_json::<Point>(&["[]", "7"]);
    same_in_json::<Internal>(&["{}", r#"{"t":"A"}"#, r#"{"t":"No"}"#, r#"{"t":"A","t":"A"}"#]);
}

#[test]
fn a_path_says_where_it_starts() {
    let error = json_error::<(u8, Vec<Internal>)>(r#"[1, [{"t": "A", "x": 300}]]"#);
    assert!(
        error.starts_with("in `Internal`, at `x`: 300 does not fit") && error.contains("line 1"),
        "{error}"
    );
    let error = json_error::<Adjacent>(r#"{"c": {"x": 300}, "t": "A"}"#);
    assert!(error.starts_with("in `Adjacent`, at `c.x`: "), "{error}");
}

/// `serde_test` panics if it is asked whether it is human-readable.
#[test]
fn serde_test_takes_the_tokens_of_the_derive() {
    #[track_caller]
    fn same<T: Both>(value: T, tokens: &[Token]) {
        serde_test::assert_tokens(&value, tokens);
        serde_test::assert_tokens(&Serde(value), tokens);
    }
    let (start, unit) =
        (|name, len| Struct { name, len }, |name, variant| UnitVariant { name, variant });
    same(Point { x: 1 }, &[start("Point", 1), Str("x"), U8(1), StructEnd]);
    same(
        Stamped { x: 1 },
        &[start("Stamped", 2), Str("t"), Str("Stamped"), Str("x"), U8(1), StructEnd],
    );
    same(Mode::Fast, &[unit("Mode", "Fast")]);
    same(Setting::Unset, &[Token::Unit]);
    same(
        Internal::A { x: 1 },
        &[start("Internal", 2), Str("t"), Str("A"), Str("x"), U8(1), StructEnd],
    );
    same(Internal::C(BTreeMap::new()), &[Map { len: Some(1) }, Str("t"), Str("C"), MapEnd]);
    let tag = [start("Adjacent", 2), Str("t"), unit("Adjacent", "A"), Str("c")];
    same(
        Adjacent::A { x: 1 },
        &[&tag[..], &[start("A", 1), Str("x"), U8(1), StructEnd, StructEnd]].concat(),
    );
    let page = [Str("limit"), Token::U32(2), Str("exact"), Token::None, Str("mode"), Token::None];
    same(
        Flat { id: 1, page: Page { limit: 2, exact: None, mode: None } },
        &[&[Map { len: None }, Str("id"), U8(1)], &page[..], &[MapEnd]].concat(),
    );
    serde_test::assert_de_tokens(&Serde(Point { x: 1 }), &[Seq { len: Some(1) }, U8(1), SeqEnd]);
}

#[test]
fn a_field_that_is_left_out_keeps_its_number() {
    let value = (Sparse { min: None, max: 9 }, SparseVariant::Only { min: None, max: 9 });
    let packed = serde_cbor::ser::to_vec_packed(&Serde(&value)).unwrap();
    assert_eq!(packed, serde_cbor::ser::to_vec_packed(&value).unwrap());
    assert_eq!(packed[1..4], [0xa1, 1, 9]);
}

#[test]
fn flattening_does_not_change_how_a_query_is_read() {
    #[derive(Reflect, Debug)]
    struct Pin {
        #[reflect(secret)]
        pub pin: u16,
    }
    #[derive(Reflect, Debug)]
    struct Query {
        #[serde(flatten)]
        pub flat: Flat,
        #[serde(flatten)]
        pub pin: Option<Pin>,
    }
    let Serde::<Query>(query) =
        serde_urlencoded::from_str("limit=10&id=1&exact=true&mode=Fast&pin=7").unwrap();
    assert_eq!(
        query.flat,
        Flat { id: 1, page: Page { limit: 10, exact: Some(true), mode: Some(Mode::Fast) } }
    );
    assert_eq!(query.pin.map(|pin| pin.pin), Some(7));
    assert!(!json_error::<Query>(r#"{"id": 1, "limit": 1, "pin": "4711"}"#).contains("4711"));
    assert!(json_error::<Flat>(r#"{"id": 1, "limit": "10"}"#).contains("invalid type: string"));
}

#[test]
fn a_toml_date_is_read_into_a_date() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Post {
        pub day: chrono::NaiveDate,
        pub sent: chrono::DateTime<chrono::Utc>,
        pub local: jiff::civil::DateTime,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Buffered {
        Post(Post),
    }
    let text = "day = 2024-05-06\nsent = 2024-05-06T07:08:09+01:00\nlocal = 2024-05-06 07:08:09";
    let post = toml::from_str::<Serde<Post>>(text).unwrap().0;
    let expected =
        r#"{"day":"2024-05-06","sent":"2024-05-06T06:08:09Z","local":"2024-05-06T07:08:09"}"#;
    assert_eq!(rtype::json::to_string(&post).unwrap(), expected);
    assert_eq!(toml::from_str::<Serde<Buffered>>(text).unwrap().0, Buffered::Post(post));
    assert!(
        toml::from_str::<Serde<Post>>(&text.replacen("2024-05-06", "{ a = '2024-05-06' }", 1))
            .is_err()
    );
}

/// This is how serde_json gives a number under its `arbitrary_precision`.
#[test]
fn a_number_with_all_its_digits_is_a_number() {
    let number = |digits| format!(r#"{{"$serde_json::private::Number": "{digits}"}}"#);
    let Serde::<rust_decimal::Decimal>(exact) =
        serde_json::from_str(&number("123456789012345678901.50")).unwrap();
    assert_eq!(exact.to_string(), "123456789012345678901.50");
    let Serde::<serde_json::Value>(value) = serde_json::from_str(&number("1.5")).unwrap();
    assert_eq!(value, 1.5);
}

#[test]
fn an_unknown_variant_in_cbor_does_not_take_the_next_value() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Level {
        Low,
        #[serde(other)]
        Other,
    }
    let mut bytes = Vec::new();
    ciborium::into_writer(&["New", "Low"], &mut bytes).unwrap();
    let Serde::<Vec<Level>>(levels) = ciborium::from_reader(&*bytes).unwrap();
    assert_eq!(levels, [Level::Other, Level::Low]);
}

#[test]
fn a_json_value_is_read_as_by_its_own_impl() {
    let text = "responses:\n  200: fine\n  1.0: [{0x10: 1, null: 2}]\n";
    let Serde::<serde_json::Value>(value) = serde_norway::from_str(text).unwrap();
    assert_eq!(
        value,
        serde_json::json!({"responses": {"200": "fine", "1.0": [{"0x10": 1, "null": 2}]}})
    );
    let Serde::<serde_json::Value>(value) = ron::from_str("Named(a: Some(Inner(b: 1)))").unwrap();
    assert_eq!(value, serde_json::json!({"a": {"b": 1}}));
}

#[test]
fn every_choice_of_fields_is_written_as_by_the_derive() {
    both! {
        struct Meters(u8);
        #[serde(transparent)]
        struct Bare { point: Box<Point> }
        struct Many {
            #[serde(default, skip_serializing_if = "Option::is_none")] first: Option<String>,
            #[serde(default, skip_serializing_if = "Vec::is_empty")] list: Vec<Sparse>,
            always: Option<f32>,
            #[serde(default, skip_serializing_if = "BTreeMap::is_empty")] map: BTreeMap<u8, Meters>,
            #[serde(default, skip_serializing_if = "Option::is_none")] last: Option<Bare>,
        }
    }
    for bits in 0..32 {
        let has = |bit: u8| bits >> bit & 1 == 1;
        let value = Many {
            first: has(0).then(|| "a".into()),
            list: Vec::from_iter(has(1).then_some(Sparse { min: has(0).then_some(1), max: 2 })),
            always: has(2).then_some(0.5),
            map: BTreeMap::from_iter(has(3).then_some((3, Meters(4)))),
            last: has(4).then(|| Bare { point: Box::new(Point { x: 5 }) }),
        };
        assert_eq!(ron::to_string(&Serde(&value)).unwrap(), ron::to_string(&value).unwrap());
        let bytes = rmp_serde::to_vec_named(&Serde(&value)).unwrap();
        assert_eq!(bytes, rmp_serde::to_vec_named(&value).unwrap());
        assert_eq!(rmp_serde::from_slice::<Serde<Many>>(&bytes).unwrap().0, value);
    }
}

#[test]
fn a_struct_of_more_than_64_options_is_written_and_read_as_by_the_derive() {
    macro_rules! wide {
        ($($name:ident)*) => {{
            both! {
                #[derive(Default)]
                struct Wide { $(#[serde(skip_serializing_if = "Option::is_none")] $name: Option<u8>,)* }
            }
            let mut values = vec![Wide::default(), Wide { $($name: Some(1),)* }];
            values.extend([$(Wide { $name: Some(2), ..Wide::default() },)*]);
            let text = serde_json::to_string(&Serde(&values)).unwrap();
            assert_eq!(text, serde_json::to_string(&values).unwrap());
            assert_eq!(serde_json::from_str::<Serde<Vec<Wide>>>(&text).unwrap().0, values);
        }};
    }
    wide! {
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 a_name_that_has_1_long_middle a_name_that_has_2_long_middle
    }
}
