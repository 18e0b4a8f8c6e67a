//! What JSON lacks survives untyped data.

use ciborium::Value;
use rtype::format::{Bytes, Extension, Pairs, Simple, Tagged};
use rtype::msgpack::{self, Timestamp};
use rtype::{Any, Reflect, Type, cbor};
use serde::Serialize;

use super::by_ciborium;

/// How rmp-serde is given an extension.
#[derive(Serialize)]
#[serde(rename = "_ExtStruct")]
struct PeerExtension((i8, bytes::Bytes));

fn tag(tag: u64, value: impl Into<Value>) -> Value {
    Value::Tag(tag, Box::new(value.into()))
}

/// Values that both formats have, each with the type that holds it.
fn common() -> Vec<(Value, Type)> {
    let keys = ["a".into(), 1.into(), Value::Null, 0.1.into(), vec![1u8].into()];
    let keys = keys.into_iter().chain([Value::Array(vec![]), Value::Map(vec![])]);
    vec![
        (Value::Bytes(vec![0, 255]), Type::of::<Bytes>()),
        (Value::Map(keys.map(|key| (key, true.into())).collect()), Type::of::<Pairs>()),
        (
            Value::Map(vec![("b".into(), 1.into()), ("a".into(), 2.into())]),
            Type::of::<rtype::json::Object>(),
        ),
        (i64::MIN.into(), Type::of::<i64>()),
        (u64::MAX.into(), Type::of::<u64>()),
        (f64::from_bits(f64::NAN.to_bits() | 1).into(), Type::of::<f64>()),
    ]
}

#[test]
fn cbor_keeps_bytes_keys_tags_and_big_integers() {
    let own = [
        (tag(0, "2013-03-21T20:04:00Z"), Type::of::<Tagged>()),
        (tag(u64::MAX, tag(1, 0.5)), Type::of::<Tagged>()),
        (Value::Map(vec![(tag(32, "key"), tag(6, Value::Null))]), Type::of::<Pairs>()),
        (f64::INFINITY.into(), Type::of::<f64>()),
        (u128::MAX.into(), Type::of::<u128>()),
        (i128::MIN.into(), Type::of::<i128>()),
        (tag(2, vec![1u8; 17]), Type::of::<Tagged>()),
        (tag(3, vec![0x80u8; 16]), Type::of::<Tagged>()),
    ];
    for (value, ty) in common().into_iter().chain(own) {
        let bytes = by_ciborium(&value);
        let untyped: Any = cbor::from_slice(&bytes).unwrap();
        assert_eq!((untyped.ty(), cbor::to_vec(&untyped).unwrap()), (ty, bytes), "{value:?}");
    }
    for value in (0..20).chain([23]).chain(32..=255) {
        let bytes = cbor::to_vec(&Simple(value)).unwrap();
        assert_eq!(bytes, if value < 24 { vec![0xe0 + value] } else { vec![0xf8, value] });
        assert_eq!(cbor::from_slice::<Any>(&bytes).unwrap().take().ok(), Some(Simple(value)));
    }
}

#[test]
fn msgpack_keeps_bytes_keys_and_extensions() {
    for (value, ty) in common().into_iter().chain([(f32::INFINITY.into(), Type::of::<f32>())]) {
        let bytes = rmp_serde::to_vec(&value).unwrap();
        let untyped: Any = msgpack::from_slice(&bytes).unwrap();
        assert_eq!((untyped.ty(), msgpack::to_vec(&untyped).unwrap()), (ty, bytes), "{value:?}");
    }
    for (len, kind) in (0..=17).chain([255, 256, 65_535, 65_536]).zip(-11..) {
        let extension = Extension { kind, data: vec![7; len] };
        let bytes = rmp_serde::to_vec(&PeerExtension((kind, vec![7; len].into()))).unwrap();
        assert!(msgpack::to_vec(&extension).unwrap() == bytes, "{len} bytes");
        assert!(msgpack::from_slice::<Any>(&bytes).unwrap().take().ok() == Some(extension));
    }
}

#[test]
fn a_timestamp_takes_the_shortest_size_and_survives_untyped_data() {
    for (seconds, nanoseconds, len) in [
        (0, 0, 4),
        ((1 << 32) - 1, 0, 4),
        (1 << 32, 0, 8),
        (0, 1, 8),
        ((1 << 34) - 1, 999_999_999, 8),
        (1 << 34, 0, 12),
        (-1, 0, 12),
        (i64::MIN, 999_999_999, 12),
        (i64::MAX, 1, 12),
    ] {
        let moment = Timestamp::new(seconds, nanoseconds).unwrap();
        let bytes = msgpack::to_vec(&moment).unwrap();
        assert_eq!(msgpack::from_slice::<Timestamp>(&bytes).unwrap(), moment);
        let extension: Extension = msgpack::from_slice::<Any>(&bytes).unwrap().take().unwrap();
        assert_eq!((extension.kind, extension.data.len()), (-1, len));
        assert_eq!(Timestamp::try_from(extension).unwrap(), moment);
    }
}

#[test]
fn untyped_parts_of_flattened_and_tagged_types_keep_all_too() {
    #[derive(Reflect)]
    #[serde(tag = "type")]
    enum Message {
        Sent {
            when: Tagged,
            #[serde(flatten)]
            rest: Any,
        },
    }
    let entries = [("when", tag(1, 5)), ("type", "Sent".into()), ("seal", tag(24, vec![1u8]))];
    let bytes = by_ciborium(&Value::Map(entries.map(|(key, value)| (key.into(), value)).into()));
    let message: Message = cbor::from_slice(&bytes).unwrap();
    let expected = b"\xbf\x64type\x64Sent\x64when\xc1\x05\x64seal\xd8\x18\x41\x01\xff";
    assert_eq!(cbor::to_vec(&message).unwrap(), expected);
}
