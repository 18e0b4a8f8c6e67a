//! Serde code on the engine, with its options, limits, paths and positions.

use std::collections::BTreeMap;
use std::fmt;
use std::net::Ipv4Addr;

use rtype::json::{self, Decoder, Deserialized, Encoder, Serialized};
use rtype::{Error, ErrorKind, Reflect};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::support::scaled;
use crate::{Foreign, reads_as_serde, round_trips};

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum External {
    Unit,
    New(i8),
    Pair(u8, char),
    Named { on: bool },
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(tag = "t")]
enum Internal {
    A { x: Option<f64> },
    B,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Everything {
    all: Vec<External>,
    tagged: (Internal, Internal),
    wide: (u128, i128),
    keys: (BTreeMap<i8, ()>, BTreeMap<bool, Foreign>, BTreeMap<Foreign, String>),
    bytes: serde_bytes::ByteBuf,
    any: serde_json::Value,
    next: Option<Box<Everything>>,
}

const EVERYTHING: &str = r#"{"all":["Unit",{"New":-1},{"Pair":[1,"é"]},{"Named":{"on":true}}],"tagged":[{"t":"A","x":1.5},{"t":"B"}],"wide":[340282366920938463463374607431768211455,-170141183460469231731687303715884105728],"keys":[{"-1":null},{"true":2},{"3":"a\n"}],"bytes":[0,255],"any":{"a":[1,-2,0.5,"",{},[]]},"next":null}"#;

fn read<T: serde::de::DeserializeOwned>(decoder: Decoder<'_>, text: &str) -> Result<T, Error> {
    decoder.decode(text).map(|Deserialized(value)| value)
}

#[test]
fn it_takes_and_refuses_what_serde_json_does() {
    let value: Everything = read(Decoder::new(), EVERYTHING).unwrap();
    assert_eq!(json::to_string(&Serialized(&value)).unwrap(), EVERYTHING);
    let pretty = serde_json::to_string_pretty(&value).unwrap();
    assert_eq!(json::to_string_pretty(&Serialized(&value)).unwrap(), pretty);

    let pieces =
        ["", "1", "-", "\"", "{", "}", "[", "]", ",", ":", " ", "null", "{}", "[]", "\"a\":1,"];
    let places = EVERYTHING.char_indices().take(scaled(usize::MAX, 4));
    for ((at, letter), piece) in places.flat_map(|place| pieces.map(|piece| (place, piece))) {
        for end in [at, at + letter.len_utf8()] {
            let text = [&EVERYTHING[..at], piece, &EVERYTHING[end..]].concat();
            let ours = read::<Everything>(Decoder::new(), &text);
            assert_eq!(
                ours.as_ref().ok(),
                serde_json::from_str(&text).ok().as_ref(),
                "{text}: {ours:?}"
            );
        }
    }
}

#[test]
fn an_error_has_its_kind_path_position_and_whole_message() {
    let cases = [
        (r#""New":-1"#, r#""New":-200"#, "-200", ErrorKind::Invalid, "all[1].New"),
        (r#""on":true"#, r#""on":"yes""#, r#""yes""#, ErrorKind::TypeMismatch, "all[3].Named.on"),
        (r#"{"on":true}"#, "{ }", "{ }", ErrorKind::MissingField, "all[3].Named"),
        (r#""Unit""#, r#""Unti""#, r#""Unti""#, ErrorKind::NotFound, "all[0]"),
        (r#"{"true":2}"#, r#"{"true":2 3}"#, "3}", ErrorKind::Syntax, "keys[1]"),
    ];
    for (right, wrong, culprit, kind, path) in cases {
        let text = EVERYTHING.replace(right, wrong);
        let error = read::<Everything>(Decoder::new(), &text).unwrap_err();
        let offset = error.position().map(|it| it.offset());
        assert_eq!(
            (error.kind(), &*error.path().to_string(), offset),
            (kind, path, text.find(culprit))
        );
    }

    fn template<'de, D: Deserializer<'de>>(_: D) -> Result<u8, D::Error> {
        Err(serde::de::Error::custom("unclosed at line 3 of the template"))
    }

    #[derive(Reflect, Debug)]
    struct Page(#[serde(deserialize_with = "template")] pub u8);

    assert_eq!(
        json::from_str::<Page>("1").unwrap_err().message(),
        "unclosed at line 3 of the template"
    );
    let error = json::to_string(&Serialized(BTreeMap::from([("k", [f64::NAN])]))).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::Invalid, r#"["k"][0]"#.into())
    );
}

#[test]
fn options_and_limits_hold() {
    let kind = |decoder, text: &str| {
        read::<Vec<External>>(decoder, text).map(drop).map_err(|it| it.kind())
    };
    let (unknown, shouted) =
        (r#"[{"Named":{"on":true,"x":1}}]"#, r#"["UNIT",{"NAMED":{"ON":true}}]"#);
    assert_eq!(kind(Decoder::new(), unknown), Ok(()));
    assert_eq!(kind(Decoder::new().deny_unknown_keys(true), unknown), Err(ErrorKind::UnknownField));
    assert_eq!(kind(Decoder::new(), shouted), Err(ErrorKind::NotFound));
    assert_eq!(kind(Decoder::new().ignore_case(true), shouted), Ok(()));
    assert_eq!(kind(Decoder::new().max_depth(3), unknown), Ok(()));
    assert_eq!(kind(Decoder::new().max_depth(2), unknown), Err(ErrorKind::TooDeep));

    let twice =
        read::<BTreeMap<u8, u8>>(Decoder::new().deny_repeated_keys(true), r#"{"1":1,"1":2}"#);
    assert_eq!(twice.unwrap_err().kind(), ErrorKind::Duplicate);
    assert!(Encoder::new().max_depth(2).to_string(&Serialized([[1]])).is_ok());
    let deep = Encoder::new().max_depth(1).to_string(&Serialized([[1]]));
    assert_eq!(deep.unwrap_err().kind(), ErrorKind::TooDeep);
}

#[test]
#[cfg_attr(miri, ignore = "it fills the stack")]
fn recursion_without_brackets_is_too_deep() {
    #[derive(Deserialize, Debug)]
    struct Endless(#[allow(dead_code)] Option<Box<Endless>>);

    assert_eq!(read::<Endless>(Decoder::new(), "1").unwrap_err().kind(), ErrorKind::TooDeep);
}

#[test]
fn reading_goes_on_after_a_part_whose_error_is_passed_over() {
    #[derive(Debug, PartialEq)]
    struct Lenient(Option<(u8, u8)>);

    impl<'de> Deserialize<'de> for Lenient {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(Self(Deserialize::deserialize(input).ok()))
        }
    }

    #[derive(Reflect, Debug, PartialEq)]
    struct Both(pub Lenient, pub Vec<Lenient>);

    for part in ["[1]", "[1,2,3]", r#"[{"a":[]},2]"#, "{}", "7"] {
        let both: Both = json::from_str(&format!("[{part}, [{part}, [1,2]]]")).unwrap();
        assert_eq!(both, Both(Lenient(None), vec![Lenient(None), Lenient(Some((1, 2)))]));
    }
    for broken in ["[[1,],[]]", "[0,[[1 2]]]", "[0,[tru]]", r#"[0,["\q"]]"#] {
        assert_eq!(json::from_str::<Both>(broken).unwrap_err().kind(), ErrorKind::Syntax);
    }
}

#[test]
fn a_flattened_visitor_may_pass_over_entries() {
    type Hosts = BTreeMap<Ipv4Addr, u8>;

    struct Picky;

    impl<'de> Visitor<'de> for Picky {
        type Value = Hosts;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("hosts")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Hosts, A::Error> {
            let turns = std::iter::from_fn(|| entries.next_entry().transpose());
            Ok(turns.take(100).flatten().collect())
        }
    }

    fn hosts<'de, D: Deserializer<'de>>(input: D) -> Result<Hosts, D::Error> {
        input.deserialize_map(Picky)
    }

    #[derive(Deserialize, Reflect, Debug, PartialEq)]
    struct Zone {
        #[serde(flatten, deserialize_with = "hosts")]
        hosts: Hosts,
    }

    let zone = reads_as_serde(r#"{"note":[0],"10.0.0.1":[1],"10.0.0.2":2}"#);
    assert_eq!(zone, Some(Zone { hosts: [([10, 0, 0, 2].into(), 2)].into() }));
}

#[test]
fn serde_code_stands_in_every_place() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Point {
        x: u8,
    }

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Id(Foreign);

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum Tagged {
        Point(Point),
        Other(External),
    }

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct Flat {
        #[serde(flatten)]
        point: Option<Point>,
        #[serde(flatten)]
        variant: External,
        ids: BTreeMap<Id, Tagged>,
    }

    round_trips::<Flat>(r#"{"x":1,"Pair":[1,"a"],"ids":{"1":{"t":"Point","x":2}}}"#);
    round_trips::<Flat>(r#"{"Unit":null,"ids":{"1":{"t":"Other","Named":{"on":true}}}}"#);
    assert!(reads_as_serde::<Tagged>(r#"["Point",2]"#).is_some());
}

#[test]
fn a_raw_value_keeps_its_layout_in_pretty_text() {
    #[derive(Reflect, Serialize, Deserialize)]
    struct Extras(Vec<Box<serde_json::value::RawValue>>, [u8; 1]);

    let long = format!("[{}0]", "1, ".repeat(20_000));
    let extras: Extras =
        json::from_str(&format!(r#"[[{{"a": [ ]}}, "\"", {long}], [1]]"#)).unwrap();
    let (expected, mut streamed) = (serde_json::to_string_pretty(&extras).unwrap(), Vec::new());
    json::Encoder::new().pretty(true).to_writer(&mut streamed, &extras).unwrap();
    assert_eq!(json::to_string_pretty(&extras).unwrap(), expected);
    assert_eq!(streamed, expected.as_bytes());
    crate::writes_as_serde(&extras);
}

#[test]
fn text_stays_text_after_a_failed_display_is_passed_over() {
    struct Failing;

    impl Serialize for Failing {
        fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.collect_str(self)
        }
    }

    impl fmt::Display for Failing {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Err(fmt::Error)
        }
    }

    struct Careless;

    impl Serialize for Careless {
        fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            use serde::ser::SerializeSeq;
            let mut elements = output.serialize_seq(None)?;
            assert!(elements.serialize_element(&Failing).is_err());
            elements.serialize_element("]]]")?;
            elements.end()
        }
    }

    let pretty = json::to_string_pretty(&json::Serialized(Careless)).unwrap();
    assert_eq!(pretty, "[\n  \"\",\n  \"]]]\"\n]");
}
