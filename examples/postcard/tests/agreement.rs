//! The same bytes, values and refusals as the `postcard` crate with serde's derives.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt::Debug;
use std::net::IpAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use fastrand::Rng;
use rtype::{ErrorKind, Reflect, Type};
use rtype_postcard::{Decoder, from_slice, to_vec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

trait Sample: Reflect + Serialize + DeserializeOwned + Debug + PartialEq + 'static {
    fn sample(random: &mut Rng) -> Self;
}

fn any<T: Sample>(random: &mut Rng) -> T {
    T::sample(random)
}

/// Mostly a few, and at times so many that the length takes two bytes.
fn several<T: Sample, C: FromIterator<T>>(random: &mut Rng) -> C {
    let is_long = size_of::<T>() <= 4 && random.u8(..12) == 0;
    (0..random.usize(if is_long { 126..131 } else { 0..3 })).map(|_| any(random)).collect()
}

macro_rules! samples {
    ($([$($generics:tt)*] $ty:ty = |$random:ident| $body:expr;)*) => {
        $(impl<$($generics)*> Sample for $ty {
            fn sample($random: &mut Rng) -> Self {
                $body
            }
        })*
    };
}

macro_rules! integers {
    ($($ty:ident)*) => {
        samples!($([] $ty = |random| random.$ty(..) >> random.u32(..$ty::BITS);)*);
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

samples! {
    [] () = |_random| ();
    [] bool = |random| random.bool();
    [] f32 = |random| (random.f32() - 0.5) * 1e9;
    [] f64 = |random| (random.f64() - 0.5) * 1e99;
    [] char = |random| if random.bool() { random.alphabetic() } else { random.char(..) };
    [] String = |random| several::<char, _>(random);
    [] Duration = |random| Duration::new(any(random), random.u32(..1_000_000_000));
    [] NonZeroU16 = |random| NonZeroU16::new(any(random)).unwrap_or(NonZeroU16::MIN);
    [] IpAddr = |random| match random.bool() {
        true => any::<[u8; 4]>(random).into(),
        false => any::<u128>(random).to_le_bytes().into(),
    };
    [T: Sample] Option<T> = |random| random.bool().then(|| any(random));
    [T: Sample, E: Sample] Result<T, E> = |random| any::<Option<T>>(random).ok_or_else(|| any(random));
    [T: Sample] Box<T> = |random| Box::new(any(random));
    [T: Sample] [T; 2] = |random| [any(random), any(random)];
    [T: Sample] [T; 4] = |random| [(); 4].map(|()| any(random));
    [T: Sample] [T; 0] = |_random| [];
    [A: Sample, B: Sample] (A, B) = |random| (any(random), any(random));
    [T: Sample] Vec<T> = |random| several::<T, _>(random);
    [T: Sample] VecDeque<T> = |random| several::<T, _>(random);
    [T: Sample + Ord] BTreeSet<T> = |random| several::<T, _>(random);
    [K: Sample + Ord, V: Sample] BTreeMap<K, V> = |random| several::<(K, V), _>(random);
    [] HashMap<String, i16> = |random| several::<(String, i16), _>(random);
}

macro_rules! structs {
    ($($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $field:ident: $ty:ty,)* })*) => {
        $(#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
        $(#[$outer])*
        struct $name {
            $($(#[$inner])* $field: $ty,)*
        }

        samples!([] $name = |_random| Self { $($field: any(_random),)* };);)*
    };
}

structs! {
    Empty {}

    Scalars {
        a: u8, b: u16, c: u32, d: u64, e: u128, f: usize,
        g: i8, h: i16, i: i32, j: i64, k: i128, l: isize,
        single: f32, double: f64, flag: bool, letter: char, text: String, unit: (),
    }

    Options {
        number: Option<u32>,
        twice: Option<Option<bool>>,
        unit: Option<()>,
        boxed: Option<Box<Options>>,
        empty: Option<Empty>,
        list: Vec<Option<String>>,
        outcome: Result<i64, String>,
    }

    Collections {
        bytes: Vec<u8>,
        points: Vec<[f64; 2]>,
        nothing: [u32; 0],
        pairs: VecDeque<(i8, (String, u64))>,
        set: BTreeSet<i32>,
        by_name: BTreeMap<String, Vec<u16>>,
        by_pair: BTreeMap<(u8, bool), Shape>,
        by_option: BTreeMap<Option<char>, ()>,
        hashed: HashMap<String, i16>,
    }

    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    Attributes {
        #[serde(rename = "other", alias = "third")]
        first_name: String,
        #[serde(default)]
        count: u32,
        #[serde(skip)]
        unit: (),
        wrapped: Wrapped,
    }

    #[serde(transparent)]
    Wrapped {
        inner: Vec<i64>,
    }

    Library {
        address: IpAddr,
        wait: Duration,
        port: NonZeroU16,
    }

    SerdeCode {
        #[serde(with = "serde_bytes")]
        blob: Vec<u8>,
        #[serde(with = "postcard::fixint::le")]
        fixed: u32,
        own: Vec<Own>,
        after: u16,
    }
}

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Marker;

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Meters(u32);

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
struct Span(i16, Marker, Meters);

#[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
#[repr(u8)]
enum Shape {
    Point = 9,
    Circle(f32) = 3,
    Line(Span, u8) = 200,
    Group { name: String, parts: Vec<Shape> } = 0,
    NoFields {} = 1,
    Unit(()) = 2,
}

/// What only serde knows.
#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Foreign {
    Off,
    Level(i128),
    Pair(char, ()),
    Named { limits: BTreeMap<u8, Option<f32>> },
}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(opaque)]
struct Own(Foreign);

impl Serialize for Own {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (serializer.is_human_readable(), &self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Own {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <(bool, Foreign)>::deserialize(deserializer).map(|(_, foreign)| Self(foreign))
    }
}

samples! {
    [] Shape = |random| match random.u8(..6) {
        0 => Self::Point,
        1 => Self::Circle(any(random)),
        2 => Self::Line(Span(any(random), Marker, Meters(any(random))), any(random)),
        3 => Self::Group { name: any(random), parts: any(random) },
        4 => Self::NoFields {},
        _ => Self::Unit(()),
    };
    [] Own = |random| Self(match random.u8(..4) {
        0 => Foreign::Off,
        1 => Foreign::Level(any(random)),
        2 => Foreign::Pair(any(random), ()),
        _ => Foreign::Named { limits: any(random) },
    });
}

#[track_caller]
fn same_both_ways<T: Sample>(value: &T) -> Vec<u8> {
    let bytes = postcard::to_allocvec(value).unwrap();
    assert_eq!(to_vec(value).unwrap(), bytes, "{value:?}");
    assert_eq!(&from_slice::<T>(&bytes).unwrap(), value);
    bytes
}

/// Both refuse the bytes, or both read the same from them.
#[track_caller]
fn same_verdict<T: Sample>(bytes: &[u8]) {
    let theirs = postcard::take_from_bytes::<T>(bytes).ok().filter(|(_, rest)| rest.is_empty());
    match (from_slice::<T>(bytes), theirs) {
        // A NaN is not equal to itself.
        (Ok(ours), Some((theirs, _))) if ours != theirs => {
            assert_eq!(format!("{ours:?}"), format!("{theirs:?}"), "{bytes:?}");
            assert!(format!("{ours:?}").contains("NaN"));
        }
        (ours, theirs) => assert_eq!(ours.is_ok(), theirs.is_some(), "{bytes:?}: {ours:?}"),
    }
}

fn agree<T: Sample>() {
    let random = &mut Rng::with_seed(14);
    for _ in 0..200 {
        let mut bytes = same_both_ways(&any::<T>(random));
        for len in (0..bytes.len()).filter(|_| random.usize(..bytes.len()) < 8) {
            let error = from_slice::<T>(&bytes[..len]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Syntax, "{len} of {bytes:?}: {error}");
            assert!(error.position().unwrap().offset() <= len);
        }
        for _ in 0..8 {
            let at = random.usize(..bytes.len());
            let wrong = random.u8(..);
            let right = std::mem::replace(&mut bytes[at], wrong);
            same_verdict::<T>(&bytes);
            bytes[at] = right;
        }
    }
}

#[test]
fn scalars_of_every_width() {
    agree::<Scalars>();
}

#[test]
fn options() {
    agree::<Options>();
}

#[test]
fn lists_tuples_arrays_and_maps() {
    agree::<Collections>();
}

#[test]
fn variants_go_by_their_index() {
    agree::<Shape>();
    agree::<Vec<Shape>>();
}

#[test]
fn attributes() {
    agree::<Attributes>();
}

#[test]
fn types_of_the_standard_library_have_their_compact_forms() {
    agree::<Library>();
}

#[test]
fn serde_code() {
    agree::<SerdeCode>();
}

/// An integer near the end of the input is read a byte at a time, and others a word at a time.
#[test]
fn integers_at_each_change_of_length() {
    macro_rules! check {
        ($($ty:ident)*) => {$(
            for power in (0..$ty::BITS).map(|shift| (1 as $ty) << shift) {
                for value in [power, power.wrapping_sub(1), !power, power.wrapping_neg()] {
                    same_both_ways(&value);
                    same_both_ways(&(value, 0.5f64));
                }
            }
        )*};
    }
    check!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);
}

#[test]
fn padded_and_oversized_integers_get_the_same_verdict() {
    macro_rules! check {
        ($bytes:expr, $($ty:ty),*) => {$(
            same_verdict::<$ty>(&$bytes);
            same_verdict::<($ty, f64)>(&[&$bytes[..], &[0; 8]].concat());
        )*};
    }
    for more in 0..21 {
        for (filler, last) in [0x80, 0xff]
            .into_iter()
            .flat_map(|b| [0, 1, 2, 3, 4, 15, 16, 127].map(|last| (b, last)))
        {
            let bytes = [vec![filler; more], vec![last]].concat();
            check!(bytes, u16, u32, u64, u128, i16, i32, i64, i128, Shape, String);
        }
    }
}

#[test]
fn floats_keep_their_bits() {
    for bits in [0x8000_0000, 0x7f80_0000, 0x7fa0_0001, 1] {
        let value = (f32::from_bits(bits), f64::from_bits(u64::from(bits) << 32 | 0x70 << 48));
        let bytes = to_vec(&value).unwrap();
        assert_eq!(bytes, postcard::to_allocvec(&value).unwrap());
        let read: (f32, f64) = from_slice(&bytes).unwrap();
        assert_eq!((read.0.to_bits(), read.1.to_bits()), (bits, value.1.to_bits()));
    }
}

#[test]
fn values_without_bytes() {
    assert!(same_both_ways(&((), Empty {})).is_empty());
    assert_eq!(same_both_ways(&vec![(); 300]), [0xac, 2]);
}

#[test]
fn text_and_bytes_are_borrowed_from_the_input() {
    #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
    struct Packet<'a> {
        topic: &'a str,
        #[serde(borrow)]
        note: Cow<'a, str>,
        body: &'a [u8],
    }

    let packet = Packet { topic: "größe", note: "a\"b\n".into(), body: &[0, 200, 255] };
    let bytes = postcard::to_allocvec(&packet).unwrap();
    assert_eq!(to_vec(&packet).unwrap(), bytes);

    let read: Packet<'_> = Decoder::new().decode_borrowed(&bytes).unwrap();
    assert_eq!(read, packet);
    for start in [read.topic.as_ptr(), read.note.as_ptr(), read.body.as_ptr()] {
        assert!(bytes.as_ptr_range().contains(&start));
    }
}

#[test]
fn values_can_follow_each_other() {
    let bytes = postcard::to_allocvec(&("first", 300u16)).unwrap();
    let (first, rest) = Decoder::new().decode_prefix::<&str>(&bytes).unwrap();
    assert_eq!((first, rest), postcard::take_from_bytes::<&str>(&bytes).unwrap());
    assert_eq!(from_slice::<u16>(rest).unwrap(), 300);
}

#[test]
fn a_type_can_be_chosen_at_run_time() {
    let bytes = postcard::to_allocvec(&any::<Scalars>(&mut Rng::with_seed(1))).unwrap();
    let read = Decoder::new().decode_as(Type::of::<Scalars>(), &bytes).unwrap();
    assert_eq!(to_vec(read.value()).unwrap(), bytes);
}
