//! Inputs on which a careless reader or writer loses data.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, RwLock};

use rtype::json::{self, Decoder};
use rtype::serde::Serde;
use rtype::{ErrorKind, Reflect};
use rust_decimal::Decimal;
use serde_json::{Value, json};

/// What JSON's two paths and the bridge all read `text` as.
#[track_caller]
fn read<T: Reflect + Debug + PartialEq>(text: &str) -> Option<T> {
    let fast = json::from_str(text).ok();
    assert_eq!(Decoder::new().collect_errors(true).decode(text).ok(), fast);
    assert_eq!(serde_json::from_str::<Serde<T>>(text).ok().map(|read| read.0), fast);
    fast
}

/// What JSON and the bridge both write.
#[track_caller]
fn write<T: Reflect>(value: &T) -> Result<String, ErrorKind> {
    let text = json::to_string(value).map_err(|error| error.kind());
    assert_eq!(serde_json::to_string(&Serde(value)).ok(), text.clone().ok());
    text
}

#[derive(Reflect, Debug, PartialEq)]
struct Flat<T> {
    #[serde(flatten)]
    pub part: T,
}

#[derive(Reflect, Debug, PartialEq)]
struct Both<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

#[derive(Reflect, Debug, PartialEq)]
struct Point {
    #[serde(alias = "across")]
    pub x: u8,
}

type Map = BTreeMap<String, u8>;

fn map(key: &str) -> Map {
    Map::from([(key.into(), 1)])
}

#[test]
fn a_flattened_unit_variant_does_not_swallow_the_keys_of_another() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Maybe {
        Nothing,
        Absent(Option<Point>),
        A { a: u8 },
    }
    assert_eq!(read(r#"{"a": 5}"#), Some(Flat { part: Maybe::A { a: 5 } }));
    assert_eq!(read(r#"{"z": 5}"#), Some(Flat { part: Maybe::Nothing }));
    assert_eq!(read::<Flat<Maybe>>(r#"{"a": "x"}"#), None);
    assert_eq!(write(&Both { first: Maybe::Nothing, second: map("a") }), Err(ErrorKind::Duplicate));
    assert_eq!(
        write(&Both { first: Maybe::A { a: 1 }, second: map("z") }).unwrap(),
        r#"{"a":1,"z":1}"#
    );
}

#[test]
fn flattened_untyped_data_is_the_object() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "kind")]
    enum Event {
        Other(Value),
    }
    assert_eq!(read(r#"{"a":[1]}"#), Some(Flat { part: json!({"a": [1]}) }));
    assert_eq!(read("{}"), Some(Flat { part: json!({}) }));
    assert_eq!(read(r#"{"kind":"Other","n":1}"#), Some(Event::Other(json!({"n": 1}))));
    assert_eq!(write(&Flat { part: Value::Null }), Err(ErrorKind::Unsupported));
}

#[test]
fn an_embedded_option_is_there_if_a_flattened_part_has_a_key() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Outer<T> {
        #[reflect(embed)]
        pub inner: Box<Option<Flat<T>>>,
    }
    assert_eq!(
        read(r#"{"x":1}"#),
        Some(Outer { inner: Some(Flat { part: Point { x: 1 } }).into() })
    );
    assert_eq!(read(r#"{"x":1}"#), Some(Outer { inner: Some(Flat { part: map("x") }).into() }));
    assert_eq!(read("{}"), Some(Outer::<Point> { inner: None.into() }));
}

#[test]
fn a_struct_that_is_flattened_into_itself_reads_back() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Chain {
        pub n: u8,
        #[serde(flatten)]
        pub next: Option<Box<Chain>>,
    }
    let last = Chain { n: 1, next: None };
    assert_eq!(read(&write(&last).unwrap()).as_ref(), Some(&last));
    assert_eq!(write(&Chain { n: 2, next: Some(last.into()) }), Err(ErrorKind::Duplicate));
}

#[test]
fn a_variant_whose_name_reads_as_another_is_not_written() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Mode {
        #[serde(rename = "on", alias = "Idle")]
        On,
        #[serde(rename = "on")]
        Off,
        Idle,
    }
    assert_eq!(write(&Mode::On).unwrap(), r#""on""#);
    assert_eq!(
        [Mode::Off, Mode::Idle].map(|mode| write(&mode).unwrap_err()),
        [ErrorKind::Duplicate; 2]
    );
}

#[test]
fn keys_that_clash_are_not_written() {
    #[derive(Reflect)]
    #[serde(tag = "x")]
    enum Body {
        Ping { n: u8 },
        Nested(Point),
    }
    #[derive(Reflect)]
    struct Twice {
        pub a: u8,
        #[serde(rename = "a")]
        pub b: u8,
    }
    let point = || Point { x: 1 };
    let refused = [
        write(&Both { first: point(), second: Body::Ping { n: 1 } }),
        write(&Body::Nested(point())),
        write(&Twice { a: 1, b: 2 }),
        write(&Both { first: point(), second: point() }),
        write(&Both { first: None::<Point>, second: point() }),
        write(&Both { first: map("x"), second: point() }),
        write(&Both { first: point(), second: map("across") }),
        write(&Both { first: map("a"), second: map("b") }),
        write(&Both { first: point(), second: json::Raw::new(r#"{"x": 2}"#).unwrap() }),
        write(&Both { first: point(), second: rtype::Any::new(point()) }),
    ];
    assert_eq!(refused.map(Result::unwrap_err), [ErrorKind::Duplicate; 10]);
}

#[test]
fn keys_that_only_might_clash_are_written() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Side {
        Left(u8),
        Right(u8),
    }
    #[derive(Reflect)]
    struct OneWay {
        #[serde(skip_serializing, rename = "n")]
        pub given: u8,
        #[serde(skip_deserializing)]
        pub n: u8,
    }
    /// Its private fields keep it from being read.
    #[derive(Reflect)]
    struct LogLine {
        #[serde(flatten)]
        base: Map,
        #[serde(flatten)]
        extra: Map,
    }
    let sides = Both { first: Side::Right(1), second: Side::Left(2) };
    assert_eq!(read(&write(&sides).unwrap()), Some(sides));
    let last = Both { first: Point { x: 1 }, second: None::<Point> };
    assert_eq!(read(&write(&last).unwrap()), Some(last));
    assert_eq!(write(&OneWay { given: 1, n: 2 }).unwrap(), r#"{"n":2}"#);
    assert_eq!(write(&LogLine { base: map("a"), extra: map("b") }).unwrap(), r#"{"a":1,"b":1}"#);
}

#[test]
fn an_omitted_element_does_not_hand_its_place_to_the_next() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Pair(
        #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<u8>,
        #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<u8>,
    );
    #[derive(Reflect)]
    enum Shape {
        Line(#[tag(json = ",omitempty")] u8, u8),
    }
    assert_eq!(write(&Pair(None, Some(1))), Err(ErrorKind::Invalid));
    assert_eq!(write(&Shape::Line(0, 1)), Err(ErrorKind::Invalid));
    for pair in [Pair(None, None), Pair(Some(1), None), Pair(Some(1), Some(2))] {
        assert_eq!(read(&write(&pair).unwrap()), Some(pair));
    }
}

#[test]
fn an_other_variant_takes_any_content() {
    macro_rules! kinds {
        ($($name:ident [$($option:tt)*])*) => {$(
            #[derive(Reflect, Debug, PartialEq)]
            #[serde($($option)*)]
            enum $name { Known, #[serde(other)] Other }
        )*};
    }
    kinds!(External [] Internal [tag = "t", deny_unknown_fields] Adjacent [tag = "t", content = "c"]);

    assert_eq!(read(r#""New""#), Some(External::Other));
    for content in ["null", "1", r#""s""#, "[1, [2]]", r#"{"a": {}}"#] {
        let (keyed, beside) = (format!(r#"{{"New": {content}}}"#), format!(r#""c": {content}"#));
        assert_eq!(read(&keyed), Some(External::Other));
        assert_eq!(read(&keyed), Some(Flat { part: External::Other }));
        for text in [r#"{"t": "New", _}"#, r#"{_, "t": "New"}"#].map(|it| it.replace('_', &beside))
        {
            assert_eq!(read(&text), Some(Internal::Other));
            assert_eq!(read(&text), Some(Adjacent::Other));
        }
        let packed = rmp_serde::to_vec(&serde_json::from_str::<Value>(&keyed).unwrap()).unwrap();
        assert_eq!(rmp_serde::from_slice::<Serde<External>>(&packed).unwrap().0, External::Other);
    }
    assert_eq!(read::<External>(r#"{"New": [1,}"#), None);
    assert_eq!(read::<Both<External, Point>>(r#"{"x": 1}"#), None);
    assert_eq!(postcard::from_bytes::<Serde<External>>(&[9]).unwrap().0, External::Other);
}

#[test]
fn a_number_reaches_a_decimal_with_all_its_digits() {
    let exact = ["12345678901234567.89", "0.123456789012345678", "123456789012345678901", "-19.90"];
    for text in exact {
        assert_eq!(json::from_str::<Decimal>(text).unwrap().to_string(), text);
        let flat: Flat<BTreeMap<String, Decimal>> =
            json::from_str(&format!(r#"{{"k":{text}}}"#)).unwrap();
        assert_eq!(flat.part["k"].to_string(), text);
    }
    for (text, value) in [
        ("1.50e1", "15.0"),
        ("25E-3", "0.025"),
        ("1.000000000000000000000000000000", "1.0000000000000000000000000000"),
        ("0.0e30", "0"),
        ("100e-30", "0.0000000000000000000000000001"),
        ("-0.1e29", "-10000000000000000000000000000"),
    ] {
        assert_eq!(json::from_str::<Decimal>(text).unwrap().to_string(), value);
    }
    for text in ["0.12345678901234567890123456789012", "1e-40", "1e40"] {
        assert_eq!(json::from_str::<Decimal>(text).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn a_large_integer_does_not_turn_into_a_float() {
    assert!(json::from_value::<Value>(&u128::MAX).is_err());
    assert!(json::from_value::<Value>(&i128::MIN).is_err());
    assert_eq!(json::from_value::<Value>(&u64::MAX).unwrap(), json!(u64::MAX));
    assert_eq!(json::from_str::<Value>("18446744073709552000").unwrap(), json!(u64::MAX as f64));
}

#[test]
fn null_is_an_empty_list_or_map_under_the_go_tag() {
    #[derive(Reflect, Debug, PartialEq, Default)]
    struct Names(pub Vec<String>);
    #[derive(Reflect, Debug, PartialEq, Default)]
    struct Listing {
        #[tag(json = "rows")]
        pub rows: Vec<Vec<u8>>,
        #[tag(json = "index")]
        pub index: BTreeMap<String, Names>,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Plain {
        pub rows: Vec<Vec<u8>>,
    }
    assert_eq!(read(r#"{"rows":null,"index":null}"#), Some(Listing::default()));
    let nested = r#"{"rows":[null,[1]],"index":{"a":null}}"#;
    let index = BTreeMap::from([("a".into(), Names::default())]);
    assert_eq!(read(nested), Some(Listing { rows: vec![vec![], vec![1]], index }));
    assert_eq!(read::<Plain>(r#"{"rows":null}"#), None);

    let schema = serde_json::from_str(&rtype::schema::of::<Listing>().unwrap().to_string());
    assert!(jsonschema::is_valid(&schema.unwrap(), &serde_json::from_str(nested).unwrap()));
    let mut merged = Listing::default();
    json::merge(&mut merged, r#"{"rows":[null]}"#).unwrap();
    assert_eq!(merged.rows, [[0u8; 0]]);
}

#[test]
fn encoders_wait_for_a_lock() {
    let shared = Arc::new((Mutex::new(1), RwLock::new(2)));
    std::thread::scope(|scope| {
        let mut guards = (shared.0.lock().unwrap(), shared.1.write().unwrap());
        let writers = [
            scope.spawn(|| json::to_string(&shared).unwrap()),
            scope.spawn(|| serde_json::to_string(&Serde(&shared)).unwrap()),
        ];
        std::thread::sleep(std::time::Duration::from_millis(50));
        (*guards.0, *guards.1) = (3, 4);
        drop(guards);
        assert_eq!(writers.map(|writer| writer.join().unwrap()), ["[3,4]"; 2]);
    });
}

#[test]
fn a_cycle_through_a_lock_is_an_error() {
    #[derive(Reflect)]
    struct Node(pub Option<Arc<Mutex<Node>>>);
    let node = Arc::new(Mutex::new(Node(None)));
    node.lock().unwrap().0 = Some(node.clone());
    assert!(write(&node).is_err());
    node.lock().unwrap().0 = None;
}

#[test]
fn a_flattened_map_leaves_the_keys_of_every_other_part() {
    #[derive(Reflect, Debug, PartialEq)]
    enum Open {
        Known(u8),
        #[serde(other)]
        Other,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum Mixed {
        Fixed { n: u8 },
        Any(Map),
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Maybe {
        Nothing,
        Some { x: u8 },
    }
    fn reads_back<T: Reflect + Debug + PartialEq>(value: T) {
        assert_eq!(read(&write(&value).unwrap()), Some(value));
    }
    let common = || Both { first: Point { x: 1 }, second: map("k") };
    reads_back(Both { first: common(), second: Open::Known(1) });
    reads_back(Both { first: common(), second: Mixed::Fixed { n: 1 } });
    reads_back(Both { first: map("k"), second: Mixed::Fixed { n: 1 } });
    reads_back(Both { first: Maybe::Nothing, second: Point { x: 1 } });
}

#[test]
fn a_buffered_key_is_any_spelling_of_its_number() {
    let read: Serde<Flat<BTreeMap<u8, u8>>> = toml::from_str("01 = 1\n'+2' = 2").unwrap();
    assert_eq!(read.0.part, BTreeMap::from([(1, 1), (2, 2)]));
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn a_deep_value_that_the_bridge_ignores_does_not_overflow_the_stack() {
    let packed = [b"\x81\xa1n".repeat(100_000), vec![0xC0]].concat();
    let read = move || {
        let mut input = rmp_serde::Deserializer::from_read_ref(&packed);
        input.set_max_depth(usize::from(u16::MAX));
        <Serde<Point> as serde::Deserialize>::deserialize(&mut input).unwrap_err().to_string()
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(read).unwrap();
    assert!(thread.join().unwrap().contains("too deep"));
}
