//! JSONTestSuite: `y_` files must be read, `n_` files refused, and `i_` files must not panic.

use rtype::json::{self, Raw};
use rtype::{Any, Reflect};

use crate::shared;

/// Skips every value, which is a third way through the reader.
#[derive(Reflect)]
struct Nothing {}

fn files(prefix: &str) -> Vec<(String, Vec<u8>)> {
    let paths = shared::path("conformance/json").read_dir().unwrap().map(|entry| entry.unwrap());
    let files: Vec<_> = paths
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())
        })
        .filter(|(name, _)| name.starts_with(prefix))
        .collect();
    assert!(!files.is_empty(), "no file starts with {prefix}");
    files
}

/// Whether the text is accepted as untyped data, as raw JSON, and as the value of an unknown key.
fn verdicts(text: &[u8]) -> [bool; 3] {
    let skipped = json::from_slice::<Nothing>(&[br#"{"unknown":"#, text, b"\n}"].concat());
    [json::from_slice::<Any>(text).is_ok(), json::from_slice::<Raw>(text).is_ok(), skipped.is_ok()]
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn valid_documents_are_read_as_serde_json_reads_them() {
    for (name, text) in files("y_") {
        assert_eq!(verdicts(&text), [true; 3], "{name}");
        let written = json::to_vec(&json::from_slice::<Any>(&text).unwrap()).unwrap();
        let read = |text| serde_json::from_slice::<serde_json::Value>(text).unwrap();
        assert_eq!(read(&written), read(&text), "{name}");
    }
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn invalid_documents_are_refused_with_a_position() {
    for (name, text) in files("n_") {
        assert_eq!(verdicts(&text), [false; 3], "{name}");
        let error = json::from_slice::<Any>(&text).unwrap_err();
        assert!(error.position().is_some() && error.annotate(&text).contains('^'), "{name}");
    }
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn doubtful_documents_that_are_read_can_be_written_and_read_again() {
    for (name, text) in files("i_") {
        if verdicts(&text)[0] {
            let written = json::to_vec(&json::from_slice::<Any>(&text).unwrap()).unwrap();
            assert_eq!(verdicts(&written), [true; 3], "{name}");
        }
    }
}
