//! The CBOR working group's test vectors for RFC 8949.
//!
//! The vectors are CBOR themselves. So that the reader is not its own only witness, numbers and
//! plain text are also compared with the text file beside each.

use rtype::cbor::{Decoder, Encoder};
use rtype::format::Bytes;
use rtype::{Any, ErrorKind, Kind, Reflect};

use crate::shared;

#[derive(Reflect)]
struct File {
    pub fail: Option<bool>,
    pub tests: Vec<Case>,
}

#[derive(Reflect)]
struct Case {
    pub description: String,
    pub encoded: Bytes,
    #[serde(default = "Any::empty")]
    pub decoded: Any,
    pub roundtrip: Option<bool>,
    pub fail: Option<bool>,
}

/// Passes over every value of a map.
#[derive(Reflect, Debug)]
struct Nothing {}

/// Some cases nest about as deep as the default limit, and their file adds to that.
const DEPTH: usize = 1024;
const STACK: usize = 64 << 20;
const DECODER: Decoder<'_> = Decoder::new().max_depth(DEPTH).max_stack(STACK / 2);
const ENCODER: Encoder = Encoder::new().max_depth(DEPTH).max_stack(STACK / 2);

/// Checks each case that must be refused, or each other one, with its `decoded` item as text.
fn for_each_case(must_fail: bool, check: fn(&Case, &str)) {
    let run = move || {
        let mut count = 0;
        let folders = shared::path("conformance/cbor").read_dir().unwrap();
        let files = folders.flat_map(|folder| folder.unwrap().path().read_dir()).flatten();
        for path in files.map(|file| file.unwrap().path()) {
            if path.extension().is_none_or(|extension| extension != "cbor") {
                continue;
            }
            let file: File = DECODER.decode(std::fs::read(&path).unwrap()).unwrap();
            let text = std::fs::read_to_string(path.with_extension("edn")).unwrap();
            let texts = Vec::from_iter(text.split(r#""encoded":"#).skip(1));
            assert_eq!(file.tests.len(), texts.len(), "{path:?}");
            for (case, text) in file.tests.iter().zip(texts) {
                if case.fail.or(file.fail).unwrap_or(false) == must_fail {
                    let item = text.split_once(r#""decoded":"#).unwrap_or_default().1;
                    check(case, item.lines().next().unwrap_or("").trim().trim_end_matches(','));
                    count += 1;
                }
            }
        }
        assert!(count > 0);
    };
    std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap();
}

fn skipped(case: &Case) -> Result<Nothing, rtype::Error> {
    DECODER.decode([b"\xa1\x61k", &case.encoded.0[..]].concat())
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn valid_items_are_read_and_written_again() {
    for_each_case(false, |case @ Case { description, encoded, decoded, .. }, _| {
        // Written again, equal items have equal bytes, also where they hold a NaN.
        let write = |value: &Any| ENCODER.to_vec(value).unwrap();
        let read: Any = DECODER.decode(&encoded.0).unwrap();
        assert_eq!((read.ty(), write(&read)), (decoded.ty(), write(decoded)), "{description}");
        if case.roundtrip != Some(false) {
            assert_eq!(write(decoded), encoded.0, "{description}");
        }
        assert!(skipped(case).is_ok(), "{description}");
    });
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn numbers_and_text_have_the_values_that_are_spelled_out() {
    for_each_case(false, |Case { description, encoded: Bytes(bytes), decoded, .. }, text| {
        let kind = decoded.value().kind();
        if kind.is_integer() {
            let expected = match text.split_once("0x") {
                Some((sign, digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16),
                None => text.parse(),
            };
            assert_eq!(
                DECODER.decode::<i128>(bytes).ok(),
                Some(expected.unwrap()),
                "{description}"
            );
        } else if kind == Kind::F64 {
            let (found, expected) = (DECODER.decode::<f64>(bytes), text.parse::<f64>());
            assert_eq!(found.unwrap().to_bits(), expected.unwrap().to_bits(), "{description}");
        } else if let Ok(expected) = serde_json::from_str::<serde_json::Value>(text) {
            let found = rtype::json::to_string(&DECODER.decode::<Any>(bytes).unwrap()).unwrap();
            assert_eq!(found.parse().ok(), Some(expected), "{description}");
        }
    });
}

#[test]
#[ignore = "needs RTYPE_SHARED"]
fn invalid_items_are_refused_with_an_offset() {
    for_each_case(true, |case @ Case { description, encoded, .. }, _| {
        let error = DECODER.decode::<Any>(&encoded.0).expect_err(description);
        assert_eq!(error.kind(), ErrorKind::Syntax, "{description}: {error}");
        assert!(error.position().unwrap().offset() <= encoded.0.len(), "{description}");
        // Text that is passed over is not checked.
        assert!(skipped(case).is_err() || error.message().contains("UTF-8"), "{description}");
    });
}
