//! MessagePack and CBOR in every nesting.

use rtype::cbor::Cbor;
use rtype::format::{Decoder, Emit, Encoder, Scan};
use rtype::msgpack::MessagePack;
use rtype::serde::Serde;
use rtype::{Any, Type};

/// Each format writes the bytes of its peer, and reads them as JSON is read: as `expected`.
pub fn check(ty: Type, value: &Any, expected: &Any) {
    let mut concise = Vec::new();
    ciborium::into_writer(&Serde(value), &mut concise).unwrap();
    check_in::<Cbor>(ty, value, expected, &concise);
    check_in::<MessagePack>(ty, value, expected, &rmp_serde::to_vec_named(&Serde(value)).unwrap());
}

fn check_in<F: Scan + Emit>(ty: Type, value: &Any, expected: &Any, bytes: &[u8]) {
    let written = Encoder::<F>::new().to_vec(value);
    assert_eq!(written.as_deref().ok(), Some(bytes), "{ty}: {value:?} gives {written:?}");
    for collects in [false, true] {
        let back = Decoder::<F>::new().collect_errors(collects).decode_as(ty, bytes);
        let back = back.unwrap_or_else(|error| panic!("{ty} from {bytes:02x?}: {error}"));
        // A unit struct is not `null` in MessagePack, so more comes back than from JSON.
        let is_right = crate::same(&back, expected)
            || crate::differ_only_by_choice(value.value(), back.value());
        assert!(is_right, "{ty}: {value:?} is {bytes:02x?}, and then {back:?}");
    }
}

/// What JSON refuses to write is refused here for the same reason.
pub fn check_refusal(value: &Any, kind: rtype::ErrorKind) {
    for written in [rtype::msgpack::to_vec(value), rtype::cbor::to_vec(value)] {
        assert_eq!(written.map_err(|error| error.kind()), Err(kind), "{value:?}");
    }
}
