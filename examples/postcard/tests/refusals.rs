//! Input and types that postcard's bytes cannot stand for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;

use rtype::{Any, ErrorKind, Reflect};
use rtype_postcard::{Encoder, from_slice, to_vec};

#[derive(Reflect, Debug, PartialEq)]
struct Point {
    pub x: u8,
    pub y: u8,
}

#[track_caller]
fn fault<T: Reflect + Debug>(bytes: &[u8]) -> (ErrorKind, String, usize) {
    let error = from_slice::<T>(bytes).unwrap_err();
    (error.kind(), error.path().to_string(), error.position().unwrap().offset())
}

#[track_caller]
fn is_refused_both_ways<T: Reflect + Debug>(value: T) {
    let mut buffer = vec![7];
    let error = Encoder::new().append(&mut buffer, &value).unwrap_err();
    assert_eq!((error.kind(), buffer), (ErrorKind::Unsupported, vec![7]), "{error}");
    let error = from_slice::<T>(&[0, 0]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
}

#[test]
fn flattened_fields_are_refused() {
    #[derive(Reflect, Debug)]
    struct Flat<T> {
        #[serde(flatten)]
        pub rest: T,
    }

    is_refused_both_ways(Flat { rest: Point { x: 1, y: 2 } });
    is_refused_both_ways(Flat { rest: BTreeMap::from([("a".to_owned(), 1u8)]) });
}

#[test]
fn untagged_and_internally_tagged_enums_are_refused() {
    #[derive(Reflect, Debug)]
    #[serde(untagged)]
    enum Untagged {
        Point(Point),
    }

    #[derive(Reflect, Debug)]
    #[serde(tag = "type")]
    enum Internal {
        Point(Point),
    }

    is_refused_both_ways(Untagged::Point(Point { x: 1, y: 2 }));
    is_refused_both_ways(Internal::Point(Point { x: 1, y: 2 }));
}

#[test]
fn untyped_data_is_refused() {
    is_refused_both_ways((1u8, Any::new(2u8)));
}

#[test]
fn a_length_that_is_only_claimed_gives_an_error() {
    for claim in [1 << 20, u32::MAX.into(), 1 << 60, u64::MAX] {
        let bytes = postcard::to_allocvec(&(claim, [1u8; 3])).unwrap();
        for (kind, ..) in [
            fault::<String>(&bytes),
            fault::<Vec<u8>>(&bytes),
            fault::<Vec<[f64; 32]>>(&bytes),
            fault::<Vec<Point>>(&bytes),
            fault::<BTreeSet<u64>>(&bytes),
            fault::<HashMap<u8, String>>(&bytes),
        ] {
            assert_eq!(kind, ErrorKind::Syntax);
        }
    }
}

#[test]
fn a_huge_count_of_values_without_bytes_gives_an_error() {
    #[derive(Reflect, Debug)]
    struct Cached {
        #[serde(skip)]
        pub cache: [u64; 8],
    }

    let bytes = postcard::to_allocvec(&u64::MAX).unwrap();
    for (kind, ..) in
        [fault::<Vec<()>>(&bytes), fault::<Vec<Cached>>(&bytes), fault::<BTreeMap<(), ()>>(&bytes)]
    {
        assert!(matches!(kind, ErrorKind::TooLarge | ErrorKind::Syntax), "{kind:?}");
    }
}

#[test]
fn endless_nesting_gives_an_error() {
    #[derive(Reflect, Debug)]
    struct Chain(pub Option<Box<Chain>>);

    assert_eq!(fault::<Chain>(&[1; 100_000]).0, ErrorKind::TooDeep);
}

#[test]
fn an_error_has_its_path_and_offset() {
    #[derive(Reflect, Debug)]
    struct Switches {
        pub name: String,
        pub states: Vec<bool>,
    }

    assert_eq!(fault::<Switches>(&[1, b'a', 2, 1, 2]), (ErrorKind::Syntax, "states[1]".into(), 4));
    assert_eq!(fault::<Switches>(&[1, 0xff, 0]), (ErrorKind::Syntax, "name".into(), 0));
    assert_eq!(fault::<Point>(&[1, 2, 3]), (ErrorKind::Syntax, String::new(), 2));
    assert_eq!(fault::<Result<u8, u8>>(&[2, 0]).0, ErrorKind::NotFound);
}

#[test]
fn validators_run() {
    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(validate = is_ordered)]
    struct Shift {
        pub start: u8,
        #[reflect(validate = is_hour)]
        pub end: u8,
    }

    fn is_ordered(shift: &Shift) -> Result<(), &'static str> {
        if shift.start <= shift.end { Ok(()) } else { Err("it ends before it starts") }
    }

    fn is_hour(hour: &u8) -> Result<(), &'static str> {
        if *hour < 24 { Ok(()) } else { Err("a day has no such hour") }
    }

    assert_eq!(from_slice::<Shift>(&[9, 17]).unwrap(), Shift { start: 9, end: 17 });
    let (kind, path, _) = fault::<Vec<Shift>>(&[2, 9, 17, 9, 25]);
    assert_eq!((kind, &*path), (ErrorKind::Invalid, "[1].end"));
    let (kind, path, _) = fault::<Vec<Shift>>(&[1, 9, 8]);
    assert_eq!((kind, &*path), (ErrorKind::Invalid, "[0]"));
}

#[test]
fn a_field_is_never_left_out_so_that_the_next_keeps_its_place() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub first: Option<u8>,
        pub second: u8,
    }

    let sparse = Sparse { first: None, second: 1 };
    assert_eq!(to_vec(&sparse).unwrap(), [0, 1]);
    assert_eq!(from_slice::<Sparse>(&[0, 1]).unwrap(), sparse);
}
