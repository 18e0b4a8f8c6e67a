//! The types of other crates, and of `std`, against their own impls in every format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use rtype::serde::{Seed, Serde};
use rtype::{Any, Reflect, Type};
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::formats::{FORMATS, Format, Maker, named};
use crate::subject::Subject;

const ID: Uuid = Uuid::from_u128(0x0f8fad5b_d9cb_469f_a165_70867728950e);

/// The bridge writes the bytes of the type's own impl, and reads them wherever that impl does.
#[track_caller]
fn agree<T: Reflect + Serialize + DeserializeOwned + PartialEq + 'static>(value: T) {
    agree_erased(&Subject::of::<T>(true), &Any::new(value));
}

#[track_caller]
fn agree_erased(subject: &Subject, value: &Any) {
    crate::binary::scalars::agrees(subject, value);
    for format @ Format { name, write, read, .. } in &FORMATS {
        let (ty, bytes) = (subject.ty, write((subject.derived)(value)).ok());
        assert_eq!(write(&Serde(value)).ok(), bytes, "writing `{ty}` in {name}");
        let (Some(bytes), Some(read)) = (bytes, read) else { continue };
        let (theirs, ours) = (read(&bytes, subject.read_derived), subject.read_as(format, &bytes));
        let is_whole = ours.as_ref().is_ok_and(|copy| (subject.are_equal)(copy, value));
        assert!(
            is_whole || subject.agree(&theirs, &ours),
            "`{ty}` in {name}: {theirs:?}, {ours:?}"
        );
    }
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

#[test]
fn uuids_and_bytes_have_their_own_forms() {
    #[derive(Reflect, Serialize, serde::Deserialize, PartialEq)]
    #[serde(tag = "type")]
    enum Buffered {
        Only { id: Uuid, data: Bytes },
    }
    agree(ID);
    agree(BTreeMap::from([(Uuid::from_bytes(*b"sixteen letters!"), 1u8)]));
    agree((Bytes::from_static(b"ab\xff"), BytesMut::from(&[7; 5000][..]), Bytes::new()));
    agree(Buffered::Only { id: ID, data: Bytes::from_static(b"\xff") });
}

#[test]
fn dates_numbers_and_collections_have_their_own_forms() {
    use jiff::civil;

    agree(parsed::<url::Url>("https://example.com/a?b"));
    agree(parsed::<jiff::Timestamp>("2024-02-29T12:00:00.5Z"));
    agree(parsed::<jiff::ZonedDateTime>("2024-02-29T12:00:00+05:30[+05:30]"));
    agree(parsed::<jiff::SignedDuration>("-PT36H0.5S"));
    agree::<(civil::Date, civil::Time, civil::DateTime)>((
        parsed("2024-02-29"),
        parsed("07:05"),
        parsed("2024-02-29T07:05"),
    ));
    agree(parsed::<chrono::DateTime<chrono::FixedOffset>>("2024-02-29T12:00:00.12-03:30"));
    agree::<(chrono::NaiveDate, chrono::NaiveTime, chrono::NaiveDateTime)>((
        parsed("2024-02-29"),
        parsed("07:05:00.5"),
        parsed("2024-02-29T07:05:00"),
    ));
    agree((chrono::Weekday::Mon, chrono::Month::May, chrono::TimeDelta::milliseconds(-1500)));
    agree((Decimal::new(150, 2), num_complex::Complex::new(1.5f32, -2.0)));
    agree(indexmap::IndexMap::<u8, bool>::from([(2, true), (1, false)]));
    agree((
        indexmap::IndexSet::<u8>::from([2, 1]),
        smallvec::SmallVec::<[u8; 2]>::from_slice(&[1, 2, 3]),
    ));
    agree(serde_json::json!({"a": [null, true, -1, 2, 1.5, "b"]}));
}

#[test]
fn long_text_paths_and_os_strings_have_their_own_forms() {
    let long = "x".repeat(4097);
    agree::<(Box<str>, Arc<str>, Cow<'static, str>)>(((*long).into(), (*long).into(), long.into()));
    agree::<(Box<Path>, Cow<'static, Path>)>((Path::new("a/b").into(), Path::new("c").into()));
    agree((OsString::from("a"), std::num::Saturating(7u8), std::num::Saturating(-7i64)));
}

/// Reads a `T` from what `stored` is written as.
fn read<T: Reflect + 'static>(
    format: &str,
    stored: &dyn erased_serde::Serialize,
    seed: fn(Seed<'static>) -> Seed<'static>,
) -> Option<T> {
    let format = named(format);
    let maker = Maker::Bridge(seed(Seed::new(Type::of::<T>())));
    format.read?(&(format.write)(stored).unwrap(), maker).ok().map(|any| any.take().unwrap())
}

#[test]
fn a_decimal_reads_back_in_every_format() {
    let price = Decimal::new(150, 2);
    for format in ["JSON", "TOML", "YAML", "MessagePack", "postcard", "bincode", "CBOR"] {
        let copy = read::<Decimal>(format, &Serde(price), |seed| seed);
        assert_eq!(copy.map(|copy| copy.to_string()).as_deref(), Some("1.50"), "{format}");
    }
    assert_eq!(read("MessagePack", &1.5, |seed| seed), Some(price));
    assert_eq!(read("CBOR", &1.5, Seed::old_forms), Some(price));
}

#[test]
fn a_uuid_as_text_and_bytes_as_a_sequence_are_still_read() {
    let (stored, value) = ((ID.to_string(), vec![1u8, 255]), (ID, Bytes::from_static(&[1, 255])));
    for format in ["JSON", "TOML", "YAML", "MessagePack", "postcard", "bincode", "CBOR"] {
        assert_eq!(read(format, &stored, Seed::old_forms).as_ref(), Some(&value), "{format}");
        let needs_option = ["YAML", "CBOR"].contains(&format);
        assert_eq!(
            read(format, &stored, |seed| seed).as_ref(),
            (!needs_option).then_some(&value),
            "{format}"
        );
    }
}
