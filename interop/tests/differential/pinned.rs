//! The exact results on both sides of each difference.

use crate::formats::{JSON, named};
use crate::subject::{Outcome, Reader, Subject};
use crate::types;

fn subject(ty: &str) -> Subject {
    types::all().into_iter().find(|subject| subject.ty.name() == ty).unwrap()
}

/// Each result is the value as it prints, or `error: ` and a part of the message. Where the bridge
/// and `json` word it differently, ` | ` stands between the two.
#[track_caller]
fn pin(ty: &str, format: &str, input: impl AsRef<[u8]>, serde: &str, rtype: &str) {
    let subject = subject(ty);
    let (format, input) = (named(format), input.as_ref());
    let check = |found: Outcome, expected: &str| match (found, expected.strip_prefix("error: ")) {
        (Err(error), Some(words)) => assert!(error.contains(words), "{ty}: {error}"),
        (found, _) => assert_eq!(found.map(|value| format!("{value:?}")).as_deref(), Ok(expected)),
    };
    check(format.read.unwrap()(input, subject.read_derived), serde);
    let (bridge, json) = rtype.split_once(" | ").unwrap_or((rtype, rtype));
    check(subject.read_as(format, input), bridge);
    if format.name == JSON.name {
        check(subject.read_json(str::from_utf8(input).unwrap(), Reader::Json), json);
    }
}

#[test]
fn number_keys_wide_integers_and_yaml_tags_work_flattened_and_tagged() {
    let (keys, refusal) = (r#"{"type":"Keys","by_number":{"1":true}}"#, "error: expected u8");
    pin("InternalNumbers", "JSON", keys, refusal, "Keys { by_number: {1: true} }");
    pin(
        "FlatNumberKeys",
        "JSON",
        r#"{"id":0,"1":true}"#,
        refusal,
        "FlatNumberKeys { id: 0, rest: {1: true} }",
    );
    pin(
        "FlatWide",
        "JSON",
        r#"{"id":0,"wide":1}"#,
        "error: i128",
        "FlatWide { id: 0, wide: Wide { wide: 1 } }",
    );
    pin("UntaggedEnums", "YAML", "!Newtype 1", "error: enum input", "External(Newtype(1))");
}

#[test]
fn a_flattened_integer_may_have_more_than_64_bits() {
    let text = format!(r#"{{"id":0,"wide":{}}}"#, i128::MAX);
    let value = format!("FlatWide {{ id: 0, wide: Wide {{ wide: {} }} }}", i128::MAX);
    pin("FlatWide", "JSON", text, "error: i128", &value);
}

#[test]
fn a_flattened_map_gets_only_the_keys_that_no_other_part_has() {
    pin(
        "FlatMapFirst",
        "JSON",
        r#"{"k":0,"x":1,"y":2}"#,
        r#"FlatMapFirst { rest: {"k": 0, "x": 1, "y": 2}, point: Point { x: 1, y: 2 } }"#,
        r#"FlatMapFirst { rest: {"k": 0}, point: Point { x: 1, y: 2 } }"#,
    );
    pin(
        "FlatEnumAndMap",
        "JSON",
        r#"{"type":"Unit"}"#,
        r#"FlatEnumAndMap { internal: Unit, rest: {"type": Text("Unit")} }"#,
        "FlatEnumAndMap { internal: Unit, rest: {} }",
    );
}

#[test]
fn the_keys_of_a_flattened_enum_are_known() {
    let (ty, denial) = ("StrictFlattening", "error: unknown field `radius`");
    let drawn = "Drawn { color: 1, shape: Circle { radius: 2 } }";
    pin(ty, "JSON", r#"{"kind":"Drawn","color":1,"radius":2}"#, denial, drawn);
    pin(
        ty,
        "JSON",
        r#"{"kind":"Drawn","color":1,"radius":2,"z":3}"#,
        denial,
        r#"error: no key "z""#,
    );
}

#[test]
fn a_flattened_option_is_none_only_without_its_keys() {
    let none = "FlatOption { id: 0, point: None }";
    pin("FlatOption", "JSON", r#"{"id":0,"z":1}"#, none, none);
    pin(
        "FlatOption",
        "JSON",
        r#"{"id":0,"x":1}"#,
        none,
        "error: missing field `y` | error: needs the key `y`",
    );
    pin(
        "FlatOption",
        "JSON",
        r#"{"id":0,"x":"1","y":2}"#,
        none,
        "error: invalid type: string | error: at `x`",
    );
}

#[test]
fn a_number_is_not_a_tag_wherever_it_stands() {
    pin("Internal", "JSON", r#"{"type":0}"#, "error: integer", "error: integer");
    let first = "FlatInternal { id: 0, internal: Unit }";
    pin("FlatInternal", "JSON", r#"{"id":0,"type":0}"#, first, "error: integer");
}

#[test]
fn in_json_only_null_is_a_unit_wherever_it_stands() {
    let (text, unit) = (r#"{"id":0,"Unit":{}}"#, "FlatExternal { id: 0, external: Unit }");
    pin("FlatExternal", "TOML", "id = 0\nUnit = {}", unit, unit);
    let subject = subject("FlatExternal");
    assert!(JSON.read.unwrap()(text.as_bytes(), subject.read_derived).is_ok());
    assert!(subject.read_json(text, Reader::Json).unwrap_err().contains("expected `null`"));
}

#[test]
fn json_loses_no_float_and_skips_a_byte_order_mark() {
    assert_eq!(serde_json::to_string(&f64::NAN).unwrap(), "null");
    assert!(rtype::json::to_string(&f64::NAN).is_err());
    let narrowed = serde_json::from_value::<f32>(1e300.into()).unwrap();
    assert!(narrowed.is_infinite() && rtype::json::from_str::<f32>("1e300").is_err());
    assert!(serde_json::from_str::<u8>("\u{feff}1").is_err());
    assert_eq!(rtype::json::from_str::<u8>("\u{feff}1").unwrap(), 1);
}

#[test]
fn a_struct_knows_its_own_tag() {
    let (text, value) = (r#"{"kind":"StrictStamped","value":1}"#, "StrictStamped { value: 1 }");
    pin("StrictStamped", "JSON", text, "error: unknown field `kind`", value);
}

#[test]
fn the_bridge_reads_back_what_the_derive_writes_by_position() {
    pin("Stamped", "postcard", b"\x05stamp\x09", "Stamped { value: 5 }", "Stamped { value: 9 }");
    pin("SkipsEarly", "postcard", b"\x02\x09", "D", "C(9)");
    pin("Adjacent", "postcard", b"\x01\x09", "error: ", "Newtype(9)");
    pin("Adjacent", "MessagePack", b"\x91\xa4Unit", "error: invalid length 1", "Unit");
    pin(
        "Adjacent",
        "MessagePack",
        b"\x92\xa6Struct\x92\x01\x02",
        "error: sequence",
        "Struct { a: 1, b: Some(2) }",
    );
}

#[test]
fn a_saturating_number_out_of_range_is_an_error() {
    type Byte = std::num::Saturating<u8>;
    assert_eq!(serde_json::from_str::<Byte>("300").unwrap().0, 255);
    assert_eq!(
        rtype::json::from_str::<Byte>("300").unwrap_err().kind(),
        rtype::ErrorKind::Overflow
    );
    assert!(Subject::of::<Byte>(true).read_as(JSON, b"300").is_err());
}
