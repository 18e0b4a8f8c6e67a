//! A file as people save it gives the clean file's result by every route, or names the cause.

use std::collections::BTreeMap;

use rtype::json::{self, Decoder};
use rtype::{Any, Error, ErrorKind, Reflect};

#[derive(Reflect, Default, Debug, PartialEq)]
#[reflect(open)]
struct Settings {
    größe: Vec<f64>,
    #[serde(flatten)]
    names: BTreeMap<String, String>,
}

const CLEAN: &str = "{\n  \"größe\": [\n    1.5\n  ],\n  \"名前\": \"Зоя 🦀 زويا\"\n}\n";

const PATCH: &str = r#"[
  {"op": "add", "path": "/größe/-", "value": 1.5},
  {"value": "Зоя 🦀 زويا", "path": "/名前", "op": "add"}
]
"#;

fn expected() -> Settings {
    Settings {
        größe: vec![1.5], names: [("名前".into(), "Зоя 🦀 زويا".into())].into()
    }
}

fn as_saved(clean: &str) -> [String; 7] {
    [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}\r\n \n{}\n\t\n", clean.replace('\n', "\n\n")),
        clean.replace("  ", "\t").replace(": ", "\t:\t"),
        clean.trim_end().into(),
        clean.replace('ö', r"\u00F6").replace('名', r"\u540d").replace('🦀', r"\ud83e\udd80"),
    ]
}

fn by_every_route(text: &str) -> [Result<Settings, Error>; 6] {
    let mut merged = Settings::default();
    [
        json::from_str(text),
        json::from_reader(text.as_bytes()),
        Decoder::new().collect_errors(true).decode(text),
        Decoder::new().stream(text.as_bytes()).next().unwrap(),
        json::from_str::<Any>(text).and_then(|any| json::from_value(&any)),
        json::merge(&mut merged, text).map(|()| merged),
    ]
}

#[test]
fn marks_line_ends_blanks_escapes_and_key_order_change_nothing() {
    let reordered = r#"{"名前":"Зоя 🦀 زويا","größe":[15e-1]}"#.into();
    for text in as_saved(CLEAN).into_iter().chain([reordered]) {
        for read in by_every_route(&text) {
            assert_eq!(read.unwrap(), expected(), "{text:?}");
        }
    }
    for patch in as_saved(PATCH) {
        let mut patched = Settings::default();
        json::patch(&mut patched, &patch).unwrap();
        assert_eq!(patched, expected(), "{patch:?}");
    }
}

#[test]
fn what_is_not_json_is_refused_with_its_cause() {
    let cases = [
        (format!("```json\n{CLEAN}```\n"), "code fence"),
        (format!("// settings\n{CLEAN}"), "comment"),
        (CLEAN.replace("1.5", "1.5,"), "trailing comma"),
        (CLEAN.replace("1.5", "NaN"), "JSON does not have"),
        (CLEAN.replace("\"größe\"", "“größe”"), "curly quote"),
        (CLEAN.replace("  ", "\u{a0}"), "no-break space"),
        (CLEAN.replace("],", "]"), "comma is missing"),
        (CLEAN.replace('}', ""), "the end of the input"),
    ];
    for (text, cause) in cases {
        for error in by_every_route(&text).map(Result::unwrap_err) {
            assert!(
                error.kind() == ErrorKind::Syntax && error.message().contains(cause),
                "{error}"
            );
        }
    }
}

#[test]
fn another_encoding_is_named() {
    let units = || "\u{feff}[1]".encode_utf16();
    let texts: [Vec<u8>; 4] = [
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        units().skip(1).flat_map(u16::to_le_bytes).collect(),
        b"[\"gr\xf6\xdfe\"]".into(),
    ];
    for text in texts {
        let errors = [
            json::from_slice::<Any>(&text),
            Decoder::new().stream(&*text).next().unwrap(),
            Decoder::new().lines(&*text).next().unwrap(),
        ];
        for error in errors.map(Result::unwrap_err) {
            assert!(error.message().contains("save it as UTF-8"), "{error}");
        }
    }
}
