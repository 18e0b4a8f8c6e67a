//! Each fault has its kind, its path and its offset, and leaves nothing behind.

use rtype::cbor::{self, Cbor};
use rtype::format::{Decoder, Extension, Simple, Tagged};
use rtype::msgpack::{self, MessagePack, Timestamp};
use rtype::{Any, ErrorKind, Reflect, Type};

use super::{Binary, Nothing, Order, offset, order};
use crate::allocator::measure;

in_both_formats! {
    a_value_that_does_not_suit_its_type_has_a_path_and_an_offset,
    flattened_and_tagged_parts_keep_their_paths_and_offsets,
    errors_can_be_collected,
    every_truncation_is_refused_and_leaks_nothing,
    bytes_after_the_value_are_refused,
    text_must_be_utf8,
    no_error_quotes_a_secret,
}

#[derive(Reflect, Debug)]
#[serde(deny_unknown_fields)]
struct Server {
    pub host: String,
    pub port: u16,
}

fn a_value_that_does_not_suit_its_type_has_a_path_and_an_offset<F: Binary>() {
    // Both formats give one byte to each bracket, and to each short string beside its text.
    for (port, kind) in [
        ("70000", ErrorKind::Overflow),
        ("-1", ErrorKind::Overflow),
        ("1.5", ErrorKind::TypeMismatch),
        (r#""80""#, ErrorKind::TypeMismatch),
        ("null", ErrorKind::TypeMismatch),
        ("[80]", ErrorKind::TypeMismatch),
    ] {
        let bytes = F::from_json(&format!(r#"[{{"host":"db","port":{port}}}]"#));
        let error = F::read(Type::of::<Vec<Server>>(), &bytes).unwrap_err();
        assert_eq!((error.kind(), offset(&error)), (kind, 15), "{error}");
        assert_eq!(error.path().to_string(), "[0].port");
        assert!(error.to_string().contains("15"), "{error}");
    }
    let refusal = |text| F::read(Type::of::<Server>(), &F::from_json(text)).unwrap_err();
    assert_eq!(refusal(r#"{"host":"db"}"#).kind(), ErrorKind::MissingField);
    let unknown = refusal(r#"{"host":"db","prot":1}"#);
    assert_eq!((unknown.kind(), offset(&unknown)), (ErrorKind::UnknownField, 9));

    let mut repeated = F::from_json(r#"{"port":1,"porx":2}"#);
    repeated[11] = b't';
    let error = F::read(Type::of::<Server>(), &repeated).unwrap_err();
    assert_eq!((error.kind(), offset(&error)), (ErrorKind::Duplicate, 7));
}

fn flattened_and_tagged_parts_keep_their_paths_and_offsets<F: Binary>() {
    for (text, path, at) in [
        (r#"{"events":[{"by":true,"t":"Placed"}]}"#, "events[0].by", 13),
        (r#"{"seal":[1,256]}"#, "seal[1]", 8),
        (
            r#"{"by":true,"t":"Placed","id":1,"lines":[],"labels":{},"seal":[],"events":[]}"#,
            "by",
            4,
        ),
    ] {
        let error = F::read(Type::of::<Order>(), &F::from_json(text)).unwrap_err();
        assert_eq!((error.kind(), offset(&error)), (ErrorKind::TypeMismatch, at), "{error}");
        assert_eq!(error.path().to_string(), path);
    }
}

fn errors_can_be_collected<F: Binary>() {
    let decoder = Decoder::<F>::new().collect_errors(true);
    let error = decoder.decode::<Vec<u8>>(F::from_json(r#"[1,true,2,[[3]],-1]"#)).unwrap_err();
    let all = [&error].into_iter().chain(error.related());
    let places = Vec::from_iter(all.map(|it| format!("{} {}", it.path(), offset(it))));
    assert_eq!(places, ["[1] 2", "[3] 4", "[4] 7"]);
}

fn every_truncation_is_refused_and_leaks_nothing<F: Binary>() {
    truncations::<F>(&F::write(&order()), &[Type::of::<Order>()]);
}

/// `whole` is a map.
fn truncations<F: Binary>(whole: &[u8], types: &[Type]) {
    for &ty in types.iter().chain(&[Type::of::<Any>(), Type::of::<Nothing>()]) {
        F::read(ty, whole).unwrap();
        for len in 0..whole.len() {
            let refuse = || {
                let error = F::read(ty, &whole[..len]).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Syntax, "{len} bytes as {ty}: {error}");
                assert!(offset(&error) <= len);
            };
            // The first run may compile plans.
            refuse();
            assert_eq!(measure(refuse).1.kept, 0, "{len} bytes as {ty}");
        }
    }
}

#[test]
fn every_truncation_of_the_rarer_tokens_is_refused() {
    let packed = b"\xde\x00\x01\xd9\x01k\xdd\0\0\0\x05\xd5\x01ab\xc8\x00\x01\x02a\xc5\x00\x01b\xca\0\0\0\0\xd3\0\0\0\0\0\0\0\0";
    truncations::<MessagePack>(packed, &[]);
    let pieces = b"\xbf\x7f\x61k\x60\xff\x9f\xc2\x5f\x41\x01\xff\xd9\x01\x00\xc1\xf9\x3c\x00\xf8\x20\xfa\0\0\0\0\xff\xff";
    truncations::<Cbor>(pieces, &[]);
}

fn bytes_after_the_value_are_refused<F: Binary>() {
    let error = F::read(Type::of::<u8>(), &[1, 2]).unwrap_err();
    assert_eq!((error.kind(), offset(&error)), (ErrorKind::Syntax, 1));
}

fn text_must_be_utf8<F: Binary>() {
    let mut bytes = F::write(&["ab", "cd"]);
    bytes[6] = 0xff;
    for ty in [Type::of::<Vec<String>>(), Type::of::<[Box<str>; 2]>(), Type::of::<Any>()] {
        let error = F::read(ty, &bytes).unwrap_err();
        assert_eq!((error.kind(), offset(&error)), (ErrorKind::Syntax, 4), "{ty}: {error}");
    }
    let borrowed = Decoder::<F>::new().decode_borrowed::<Vec<&str>>(&bytes);
    assert_eq!(borrowed.unwrap_err().kind(), ErrorKind::Syntax);
}

fn no_error_quotes_a_secret<F: Binary>() {
    #[derive(Reflect, Debug)]
    struct Login {
        #[reflect(secret)]
        pub pin: u8,
    }
    let error = F::read(Type::of::<Login>(), &F::from_json(r#"{"pin":1815}"#)).unwrap_err();
    assert_eq!(error.path().to_string(), "pin");
    assert!(!format!("{error} {error:?}").contains("1815"), "{error}");
}

/// Each of `faults` is malformed where it stands as the value of a map, read or passed over.
fn are_malformed<F: Binary>(faults: &[&[u8]]) {
    let entry = F::from_json(r#"{"k":0}"#);
    for fault in faults {
        for ty in [Type::of::<Any>(), Type::of::<Nothing>()] {
            let error = F::read(ty, &[&entry[..3], fault].concat()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Syntax, "{fault:02x?} as {ty}: {error}");
            assert!((3..3 + fault.len()).contains(&offset(&error)), "{fault:02x?}: {error}");
        }
    }
}

#[test]
fn bytes_that_are_no_value_are_refused() {
    are_malformed::<MessagePack>(&[b"\xc1", b"\x91\xc1"]);
    are_malformed::<Cbor>(&[
        // Heads that are reserved, or cannot be indefinite.
        b"\x1c",
        b"\x3f",
        b"\x5d",
        b"\x9e",
        b"\xdf\x00",
        b"\xfc",
        b"\xf8\x1f",
        // A break where a value belongs.
        b"\xff",
        b"\x81\xff",
        b"\xbf\x00\xff",
        b"\x9f\xc6\xff",
        // Pieces of another type, in pieces themselves, or with half a character.
        b"\x7f\x41a\xff",
        b"\x5f\x5f\xff\xff",
        b"\x7f\x61\xc3\x61\xa9\xff",
        // The wrong content for a tag.
        b"\xc0\x00",
        b"\xc1\x60",
        b"\xc2\x01",
        b"\xc3\x60",
    ]);
}

#[test]
fn a_malformed_timestamp_is_invalid() {
    let too_many_nanoseconds = (1_000_000_000u64 << 34).to_be_bytes().to_vec();
    for (kind, data) in
        [(1, vec![0; 4]), (-1, vec![0; 5]), (-1, too_many_nanoseconds), (-1, vec![0xff; 12])]
    {
        let bytes = msgpack::to_vec(&[Extension { kind, data }]).unwrap();
        let error = msgpack::from_slice::<Vec<Timestamp>>(&bytes).unwrap_err();
        assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Invalid, "[0]".into()));
    }
}

#[test]
fn what_a_format_lacks_is_not_written() {
    let tagged = Tagged { tag: 6, value: Any::new(1) };
    for (error, kind) in [
        (msgpack::to_vec(&[tagged]), ErrorKind::Unsupported),
        (msgpack::to_vec(&[Simple(0)]), ErrorKind::Unsupported),
        (cbor::to_vec(&[Timestamp::default()]), ErrorKind::Unsupported),
        (cbor::to_vec(&[Simple(20)]), ErrorKind::Invalid),
        (cbor::to_vec(&[Simple(31)]), ErrorKind::Invalid),
    ] {
        let error = error.unwrap_err();
        assert_eq!((error.kind(), error.path().to_string()), (kind, "[0]".into()), "{error}");
    }
}
