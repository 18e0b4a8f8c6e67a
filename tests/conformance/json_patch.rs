//! RFC 6902, by the json-patch test suite.

use rtype::{Any, json};
use serde_json::Value;

use crate::shared;

fn records() -> Vec<Value> {
    let read = |name| shared::text(&format!("conformance/json-patch/{name}.json"));
    let parse = |text: String| serde_json::from_str::<Vec<Value>>(&text).unwrap();
    let mut all: Vec<_> = ["tests", "spec_tests"].map(read).into_iter().flat_map(parse).collect();
    all.retain(|record| record["disabled"] != true);
    assert!(!all.is_empty());
    all
}

fn untyped(value: &Value) -> Any {
    json::from_str(&value.to_string()).unwrap()
}

fn plain<T: rtype::Reflect>(value: &T) -> Value {
    serde_json::from_str(&json::to_string(value).unwrap()).unwrap()
}

#[track_caller]
fn check<T: rtype::Reflect + 'static>(record: &Value) {
    let mut document: T = json::from_str(&record["doc"].to_string()).unwrap();
    let outcome = json::patch(&mut document, &record["patch"].to_string());
    assert_eq!(outcome.is_err(), record.get("error").is_some(), "{record}: {outcome:?}");
    assert_eq!(&plain(&document), record.get("expected").unwrap_or(&record["doc"]), "{record}");
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn every_patch_gives_its_document_or_an_error_and_no_change() {
    for record in records() {
        check::<Any>(&record);
        check::<json::Raw>(&record);
    }
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn the_diff_of_every_pair_of_documents_applies() {
    for record in records() {
        let Some(expected) = record.get("expected") else { continue };
        let mut document = untyped(&record["doc"]);
        let patch = json::diff(&document, &untyped(expected)).unwrap();
        json::patch(&mut document, &patch).unwrap();
        assert_eq!(&plain(&document), expected, "{patch}");
    }
}
