//! Layout, promotion, access and conversion, against Go's answers.

use rtype::{ErrorKind, Field, Flags, Kind, Value};
use serde_json::{Value as Json, json};

use crate::go_values::{go_type, go_value, list, number, scalar_type};
use crate::shared::go_cases;

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn structs_are_laid_out_as_go_lays_them_out() {
    for case in go_cases("layout") {
        let ty = go_type(&case["type"]);
        let offsets: Vec<_> = ty.fields().map(Field::offset).collect();
        assert_eq!(
            json!([ty.size(), ty.align(), offsets]),
            json!([case["size"], case["align"], case["offsets"]]),
            "{}",
            case["id"]
        );
    }
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn fields_are_promoted_as_go_promotes_them() {
    for case in go_cases("promotion") {
        let ty = go_type(&case["type"]);
        for (name, expected) in case["by_name"].as_object().unwrap() {
            let found = match ty.field(name).map_err(|error| error.kind()) {
                Ok(field) => json!(field.index_path()),
                Err(ErrorKind::NotFound) => json!("absent"),
                Err(ErrorKind::Ambiguous) => json!("ambiguous"),
                Err(other) => panic!("{}: {other:?}", case["id"]),
            };
            assert_eq!(&found, expected, "{}: {name}", case["id"]);
        }
        let visible: Vec<_> = ty.visible_fields().map(Field::index_path).collect();
        assert_eq!(json!(visible), case["visible"], "{}", case["id"]);
    }
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn values_have_the_rights_that_go_gives_them() {
    for case in go_cases("access") {
        let mut root = go_type(&case["type"]).default_value().unwrap();
        for expected in list(&case["paths"]) {
            let path = || list(&expected["path"]).iter().map(number);
            let context = format!("{} at {}", case["id"], expected["path"]);

            let shared = path().fold(root.value(), |value, index| value.field(index).unwrap());
            assert_eq!(rights(shared.flags()), expected["by_value"], "{context}");

            let mut exclusive =
                path().fold(root.value_mut(), |value, index| value.field(index).unwrap());
            assert_eq!(rights(exclusive.flags()), expected["by_pointer"], "{context}");
            assert_eq!(exclusive.set_default().is_ok(), exclusive.flags().can_set(), "{context}");
        }
    }
}

fn rights(flags: Flags) -> Json {
    let all = [
        ("can_set", flags.can_set()),
        ("can_addr", flags.is_addressable()),
        ("can_interface", flags.can_downcast()),
        ("sticky_ro", flags.is_sticky_read_only()),
        ("embed_ro", flags.is_embed_read_only()),
    ];
    all.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect()
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn numbers_are_cast_and_overflow_as_in_go() {
    for case in go_cases("convert") {
        let source = go_value(go_type(&case["type"]), &case["value"]);
        if case["op"] == "convert" {
            for (name, in_go) in case["to"].as_object().unwrap() {
                // Go rounds twice on the way to `f32`.
                let expected = case.get("cast_f32").filter(|_| name == "f32").unwrap_or(in_go);
                let cast = source.value().cast_as(scalar_type(name)).unwrap();
                assert_eq!(spell(cast.value()), *expected, "{} as {name}", case["id"]);
            }
        } else {
            for (name, overflows) in case["overflows"].as_object().unwrap() {
                let fits = scalar_type(name).fits(source.value());
                assert_eq!(!fits, *overflows, "{} in {name}", case["id"]);
            }
        }
    }
}

fn spell(number: Value<'_>) -> String {
    match number.kind() {
        Kind::F32 => format!("{:#010x}", number.downcast::<f32>().unwrap().to_bits()),
        Kind::F64 => format!("{:#018x}", number.downcast::<f64>().unwrap().to_bits()),
        _ => number.to_i128().unwrap().to_string(),
    }
}
