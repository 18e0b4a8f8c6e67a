//! Numbers and lengths at each step from one size to the next.

use std::collections::BTreeMap;

use bytes::Bytes;
use rtype::{Any, ErrorKind, Reflect, cbor, msgpack};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{CBOR, NAMED, POSITIONAL, by_ciborium};
use crate::subject::Subject;

/// Each of `values` has the peer's bytes, and is read back from them.
fn agree<T>(values: impl IntoIterator<Item = T>)
where
    T: Reflect + Serialize + DeserializeOwned + PartialEq + 'static,
{
    let subject = Subject::of::<T>(true);
    values.into_iter().for_each(|value| agrees(&subject, &Any::new(value)));
}

/// The same for one value, whose type is erased.
pub fn agrees(subject: &Subject, value: &Any) {
    for own in [NAMED, POSITIONAL, CBOR] {
        let (ty, bytes) = (subject.ty, (own.peer().write)((subject.derived)(value)).unwrap());
        let ours = (own.write)(value);
        assert!(ours.as_ref().ok() == Some(&bytes), "`{ty}` in {}: {ours:02x?}", own.peer);
        let copy = own.outcome(subject, &bytes).unwrap();
        let is_whole = copy.as_ref().is_ok_and(|copy| (subject.are_equal)(copy, value));
        assert!(is_whole, "`{ty}` in {}: {value:?} is read as {copy:?}", own.peer);
    }
}

#[test]
fn integers_change_their_size_where_the_peer_does() {
    let near = (0..127).map(|bit| 1i128 << bit).chain([24]).flat_map(|it| [it - 1, it, it + 1]);
    let all = Vec::from_iter(near.flat_map(|it| [it, -it]).chain([i128::MIN, i128::MAX]));
    macro_rules! each {
        ($($ty:ty)*) => {$(agree(all.iter().filter_map(|&it| <$ty>::try_from(it).ok()));)*};
    }
    each!(u8 u16 u32 u64 u128 i8 i16 i32 i64);
    agree(all);
    agree([u128::MAX]);
}

#[test]
fn lengths_change_their_size_where_the_peer_does() {
    /// serde does not know the length of a struct with a flattened part.
    #[derive(Reflect, Serialize, Deserialize, PartialEq)]
    struct Flat {
        #[serde(flatten)]
        rest: BTreeMap<String, bool>,
        last: u8,
    }
    let lengths = [0, 14, 15, 16, 23, 24, 31, 32, 255, 256, 65_535, 65_536];
    agree(lengths.map(|len| ("a".repeat(len), Bytes::from(vec![1; len]), vec![true; len])));
    let map = |&len| BTreeMap::from_iter((0..len).map(|key: usize| (key.to_string(), true)));
    agree(lengths[..10].iter().map(map));
    // With the last field, the longest of these needs a length of 32 bits.
    agree(lengths[..11].iter().map(|len| Flat { rest: map(len), last: 1 }));
}

#[test]
fn floats_shrink_where_ciborium_shrinks_them() {
    let halves = (0..=u16::MAX).map(|half| [&[0xf9], &half.to_be_bytes()[..]].concat());
    let halves = Vec::from_iter(halves.map(|bytes| {
        let expected: f64 = ciborium::from_reader(&bytes[..]).unwrap();
        assert_eq!(cbor::from_slice::<f64>(&bytes).unwrap().to_bits(), expected.to_bits());
        expected.to_bits()
    }));
    // Each half float, and its neighbours of each precision. NaNs with payloads are among them.
    let steps = [0, 1, 1 << 29, 1 << 41, 1 << 51, 1 << 52, 1 << 57];
    let near = halves.iter().step_by(31).flat_map(|bits| steps.map(|step| bits ^ step));
    let doubles = Vec::from_iter(halves.iter().copied().chain(near).map(f64::from_bits));
    let singles = Vec::from_iter(doubles.iter().step_by(7).map(|&double| double as f32));
    let floats = (doubles, singles);

    let (concise, packed) = (by_ciborium(&floats), rmp_serde::to_vec(&floats).unwrap());
    assert!(cbor::to_vec(&floats).unwrap() == concise);
    assert!(msgpack::to_vec(&floats).unwrap() == packed);
    for copy in [cbor::from_slice::<(Vec<f64>, Vec<f32>)>(&concise), msgpack::from_slice(&packed)] {
        assert!(rmp_serde::to_vec(&copy.unwrap()).unwrap() == packed);
    }
}

#[test]
fn a_float_of_any_width_is_read_as_either_type() {
    for value in [1.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
        let (single, double) = ((value as f32).to_be_bytes(), value.to_be_bytes());
        let found = [
            cbor::from_slice::<f32>(&[&[0xfb], &double[..]].concat()).map(f64::from),
            msgpack::from_slice::<f32>(&[&[0xcb], &double[..]].concat()).map(f64::from),
            cbor::from_slice::<f64>(&[&[0xfa], &single[..]].concat()),
            msgpack::from_slice::<f64>(&[&[0xca], &single[..]].concat()),
        ];
        assert_eq!(found.map(|it| it.unwrap().to_bits()), [value.to_bits(); 4]);
    }
}

#[test]
fn bytes_and_lists_of_numbers_stand_for_each_other() {
    let (bytes, list) = (Bytes::from_static(&[1, 200]), vec![1u8, 200]);
    let stored = (&bytes, &bytes, &list, &list);
    let expected = (list.clone(), [1u8, 200], bytes.clone(), rtype::format::Bytes(list.clone()));
    assert_eq!(cbor::from_slice(&by_ciborium(&stored)).ok().as_ref(), Some(&expected));
    assert_eq!(msgpack::from_slice(&rmp_serde::to_vec(&stored).unwrap()).ok(), Some(expected));
}

#[test]
fn undefined_is_none_or_a_unit() {
    let found = cbor::from_slice::<(Option<u8>, (), serde_json::Value)>(b"\x83\xf7\xf7\xf7");
    assert_eq!(found.unwrap(), (None, (), serde_json::Value::Null));
    assert_eq!(cbor::from_slice::<u8>(b"\xf7").unwrap_err().kind(), ErrorKind::TypeMismatch);
}
