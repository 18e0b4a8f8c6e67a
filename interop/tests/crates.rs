//! The types of common crates, against their own serde support.

use std::fmt::Debug;

use bytes::{Bytes, BytesMut};
use indexmap::{IndexMap, IndexSet};
use num_complex::Complex;
use rtype::{Error, Kind, Reflect, Type, Value, ValueMut, json};
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

/// Both sides read each of `accepted` to the same value and write that as the same text, and
/// both refuse each of `refused`.
#[track_caller]
fn agree<T>(accepted: &[&str], refused: &[&str])
where
    T: Reflect + Serialize + DeserializeOwned + Debug + 'static,
{
    let written = |value: &T| serde_json::to_string(value).unwrap();
    for text in accepted {
        let theirs: T = serde_json::from_str(text).expect(text);
        let ours: T = json::from_str(text).expect(text);
        assert_eq!(written(&ours), written(&theirs), "reading {text}");
        assert_eq!(json::to_string(&theirs).expect(text), written(&theirs));
        assert_eq!(written(&rtype::deep_clone(&ours).expect(text)), written(&theirs));
    }
    for text in refused {
        assert!(serde_json::from_str::<T>(text).is_err(), "serde_json reads {text}");
        assert!(json::from_str::<T>(text).is_err(), "rtype reads {text}");
    }
}

#[test]
fn uuids_and_urls_are_text() {
    agree::<uuid::Uuid>(
        &[r#""0f8fad5b-d9cb-469f-a165-70867728950e""#, r#""0F8FAD5BD9CB469FA16570867728950E""#],
        &[r#""0f8fad5b""#, "7"],
    );
    agree::<IndexMap<uuid::Uuid, u8>>(&[r#"{"0f8fad5b-d9cb-469f-a165-70867728950e":1}"#], &[]);
    agree::<url::Url>(&[r#""HTTPS://example.com:443/a b?q=\"é\"""#], &[r#""/relative""#]);
}

#[test]
fn the_types_of_jiff_are_text() {
    use jiff::civil::{Date, DateTime, Time};

    agree::<jiff::Timestamp>(&[r#""2024-02-29T12:00:00.5+01:00""#], &[r#""2024-02-29T12:00""#]);
    agree::<jiff::ZonedDateTime>(
        &[r#""2024-02-29T12:00:00+05:30[+05:30]""#],
        &[r#""2024-02-29T12:00Z""#],
    );
    agree::<jiff::Span>(&[r#""-P1Y2DT0.25S""#, r#""2h 30m""#], &[r#""soon""#]);
    agree::<jiff::SignedDuration>(&[r#""-PT36H0.5S""#, r#""90s""#], &[r#""P1Y""#]);
    agree::<Date>(&[r#""2024-02-29""#, r#""-000044-03-15""#], &[r#""2023-02-29""#]);
    agree::<Time>(&[r#""23:59:59.000000001""#, r#""07:05""#], &[r#""24:01""#]);
    agree::<DateTime>(&[r#""2024-02-29 12:00""#], &["0"]);
}

#[test]
fn the_times_of_chrono_are_text() {
    use chrono::{DateTime, FixedOffset, Local, NaiveDate, NaiveDateTime, NaiveTime, Utc};

    let instants = [
        r#""2024-02-29T12:00:00Z""#,
        r#""2024-02-29 12:00:00.120-03:30""#,
        r#""2016-12-31T23:59:60.000000007+00:00""#,
        r#""+12345-01-01T00:00:00+14:00""#,
    ];
    agree::<DateTime<Utc>>(&instants, &[r#""2024-02-29T12:00:00""#]);
    agree::<DateTime<FixedOffset>>(&instants, &["0"]);
    agree::<DateTime<Local>>(&instants, &[r#""noon""#]);
    agree::<NaiveDate>(&[r#""2024-02-29""#, r#""-0044-03-15""#], &[r#""2023-02-29""#]);
    agree::<NaiveTime>(&[r#""23:59:60.5""#, r#""7:05:00""#], &[r#""24:01:00""#]);
    agree::<NaiveDateTime>(&[r#""2024-02-29T12:00:00.25""#], &[r#""2024-02-29""#]);
    agree::<chrono::Weekday>(&[r#""monday""#], &[r#""Mo""#]);
    agree::<chrono::Month>(&[r#""sep""#], &["9"]);
    agree::<IndexMap<DateTime<Utc>, u8>>(&[r#"{"2024-02-29T12:00:00Z":1}"#], &[]);
}

#[test]
fn a_time_delta_is_seconds_rounded_down_and_nanoseconds() {
    agree::<chrono::TimeDelta>(
        &["[0,0]", "[5,1]", "[-1,999999999]", "[-2,0]", "[-9223372036854776,193000000]"],
        &["[0,-1]", "[0,1000000000]", "[9223372036854775807,0]"],
    );
}

#[test]
fn a_decimal_is_written_as_text_and_also_read_from_a_number() {
    agree::<Decimal>(
        &[r#""-1.500""#, r#""1e-3""#, r#""-0""#, "18446744073709551615", "-7", "0.1"],
        &[r#""one""#, "1e40", "true"],
    );
    agree::<IndexMap<Decimal, u8>>(&[r#"{"1.50":1,"2":2}"#], &[]);
}

#[test]
fn collections_keep_their_order() {
    agree::<IndexMap<String, u8>>(&[r#"{"b":1,"a":2,"b":3}"#], &["[]"]);
    agree::<IndexSet<u8>>(&["[3,1,3,2]"], &["{}"]);
    agree::<SmallVec<[String; 2]>>(&["[]", r#"["a","b","spilled"]"#], &[r#"["a","b","c",1]"#]);
    agree::<Bytes>(&["[]", "[0,255]"], &["[256]"]);
    agree::<BytesMut>(&["[]", "[0,255]"], &["[-1]"]);
}

#[test]
fn a_complex_number_is_a_pair_outside_and_a_struct_inside() -> Result<(), Error> {
    agree::<Complex<f64>>(&["[1.5,-2]"], &["[1]", r#"{"re":1,"im":2}"#]);
    let mut number = Complex::new(1, 2);
    ValueMut::of(&mut number).field("im")?.set_int(3)?;
    assert_eq!(number, Complex::new(1, 3));
    Ok(())
}

#[test]
fn an_untyped_value_is_the_json_that_it_stands_for() -> Result<(), Error> {
    let numbers =
        "[0,-1,1.0,1e2,-0.0,18446744073709551615,18446744073709551616,-9223372036854775809]";
    let deep = format!("{}1{}", r#"[{"a":"#.repeat(60), "}]".repeat(60));
    let accepted = [numbers, &deep, r#"{"b":[null,true,"1"],"a":{},"c":[]}"#];
    agree::<serde_json::Value>(&accepted, &["1e999", "[1,]"]);
    agree::<serde_json::Map<String, serde_json::Value>>(&["{}"], &["[]"]);

    let mut value = serde_json::json!({"list": [true]});
    ValueMut::of(&mut value).at("0.list.0[0].0")?.set_bool(false)?;
    assert_eq!(value, serde_json::json!({"list": [false]}));
    Ok(())
}

#[test]
fn removing_from_an_index_map_keeps_the_order_of_the_rest() -> Result<(), Error> {
    let mut map = IndexMap::from([('a', 1), ('b', 2), ('c', 3)]);
    ValueMut::of(&mut map).remove_entry("a")?;
    assert_eq!(map.keys().collect::<String>(), "bc");
    Ok(())
}

#[test]
fn bytes_are_read_in_place_and_patched_as_a_whole() -> Result<(), Error> {
    let whole = Bytes::from(vec![1, 2, 3]);
    assert_eq!(Type::of::<Bytes>().kind(), Kind::Pointer);
    assert_eq!(Value::of(&whole).as_bytes()?.as_ptr(), whole.as_ptr());
    let mut parts = (whole.slice(..2), whole.clone(), BytesMut::from("ab"));
    assert_eq!(rtype::deep_clone(&parts)?, parts);
    let changed = (whole.slice(1..), Bytes::new(), BytesMut::from("abc"));
    rtype::diff(&parts, &changed)?.apply(&mut parts)?;
    assert_eq!((parts, &whole[..]), (changed, &[1, 2, 3][..]));
    Ok(())
}

#[test]
fn bytes_are_also_read_from_text() {
    agree::<Bytes>(&[r#""a\u00e9""#], &["7"]);
    agree::<BytesMut>(&[r#""""#], &["null"]);
}

#[test]
fn a_path_behind_a_pointer_is_text() -> Result<(), Error> {
    use std::borrow::Cow;
    use std::path::Path;

    agree::<(Box<Path>, std::sync::Arc<Path>, Cow<'static, Path>)>(
        &[r#"["a/b","","\u00e9"]"#],
        &["[1,2,3]"],
    );
    agree::<IndexMap<Box<Path>, u8>>(&[r#"{"a":1}"#], &[]);
    let text = String::from(r#""a/b""#);
    let lent: &Path = json::from_str_borrowed(&text)?;
    assert_eq!(lent.to_str().map(str::as_ptr), Some(text[1..].as_ptr()));
    assert_eq!(json::to_string(lent)?, text);
    #[cfg(unix)]
    {
        let broken =
            Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff"));
        assert_eq!(json::to_string(broken).unwrap_err().kind(), rtype::ErrorKind::Invalid);
        agree::<std::ffi::OsString>(&[r#"{"Unix":[97,255]}"#], &[r#"{"Windows":[97]}"#, r#""a""#]);
    }
    Ok(())
}
