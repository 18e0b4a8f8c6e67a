//! MessagePack and CBOR on input that is wrong, cut short, too deep, or slow to arrive.

/// Makes a test for each format of each of these generic functions.
macro_rules! in_both_formats {
    ($($test:ident),* $(,)?) => {
        mod in_msgpack {$(
            #[test]
            fn $test() {
                super::$test::<rtype::msgpack::MessagePack>();
            }
        )*}
        mod in_cbor {$(
            #[test]
            fn $test() {
                super::$test::<rtype::cbor::Cbor>();
            }
        )*}
    };
}

mod errors;
mod limits;
mod streams;

use std::collections::BTreeMap;

use rtype::format::{Bytes, Decoder, Emit, Encoder, Scan};
use rtype::{Any, Error, Reflect, Type, Value, json};

trait Binary: Scan + Emit {
    fn write<'v>(value: impl Into<Value<'v>>) -> Vec<u8> {
        Encoder::<Self>::new().to_vec(value).unwrap()
    }

    fn from_json(text: &str) -> Vec<u8> {
        Self::write(&json::from_str::<Any>(text).unwrap())
    }

    fn read(ty: Type, bytes: &[u8]) -> Result<Any, Error> {
        Decoder::<Self>::new().decode_as(ty, bytes)
    }
}

impl<F: Scan + Emit> Binary for F {}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
struct Order {
    id: u128,
    note: Option<Box<str>>,
    lines: Vec<(String, f64, Vec<i32>)>,
    labels: BTreeMap<u16, Loose>,
    seal: Bytes,
    events: Vec<Event>,
    #[serde(flatten)]
    origin: Event,
}

#[derive(Reflect, Debug, PartialEq)]
#[serde(tag = "t")]
enum Event {
    Placed { by: String },
    Sent,
}

#[derive(Reflect, Debug, PartialEq)]
#[serde(untagged)]
enum Loose {
    Number(u8),
    Text(String),
    List(Vec<Loose>),
}

/// It passes over every value of a map.
#[derive(Reflect, Debug)]
struct Nothing {}

fn order() -> Order {
    Order {
        id: u128::MAX,
        note: Some("a note that is too long for the shortest head".into()),
        lines: vec![("é".into(), 0.1, vec![1, -200, 70_000]), (String::new(), 1.5, vec![0; 30])],
        labels: [(300, Loose::List(vec![Loose::Text("v".into()), Loose::Number(1)]))].into(),
        seal: Bytes(vec![0xff; 3]),
        events: vec![Event::Sent, Event::Placed { by: "b".into() }],
        origin: Event::Placed { by: "c".into() },
    }
}

fn offset(error: &Error) -> usize {
    error.position().unwrap_or_else(|| panic!("no position: {error}")).offset()
}
