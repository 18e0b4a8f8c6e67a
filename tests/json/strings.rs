//! Strings of every length, with escapes at every offset around the sizes that are scanned at once.

use fastrand::Rng;
use rtype::ErrorKind;
use rtype::json::{self, Encoder};

use crate::{fault, read};

/// Parts of a string as JSON may spell them, and what they mean.
const PARTS: [(&str, &str); 18] = [
    (r"\n", "\n"),
    (r#"\""#, "\""),
    (r"\\", "\\"),
    (r#"\\\""#, "\\\""),
    (r"\\n", "\\n"),
    (r"\\u0041", "\\u0041"),
    (r"\/\b\f\r\t", "/\x08\x0C\r\t"),
    (r"\u0000", "\0"),
    (r"\u001F", "\x1F"),
    (r"\u0022\u005c", "\"\\"),
    (r"\u00e9", "é"),
    (r"\u07ff\u0800", "\u{7FF}\u{800}"),
    (r"\uD7FF\ue000\uFFFF", "\u{D7FF}\u{E000}\u{FFFF}"),
    (r"\ud83e\udd80", "🦀"),
    (r"\uDBFF\uDFFF", "\u{10FFFF}"),
    ("ж", "ж"),
    ("語🦀", "語🦀"),
    (" !#[]\x7F", " !#[]\x7F"),
];

/// Letters in which a copy from the wrong offset shows.
fn letters(len: usize) -> String {
    ('a'..='w').cycle().take(len).collect()
}

/// `text` as a string, one character at a time.
fn quoted(text: &str) -> String {
    let spelled = text.chars().map(|character| match "\"\\\x08\x0C\n\r\t".find(character) {
        Some(at) => format!("\\{}", &"\"\\bfnrt"[at..=at]),
        None if character < ' ' => format!("\\u{:04x}", u32::from(character)),
        None => character.into(),
    });
    format!("\"{}\"", spelled.collect::<String>())
}

#[track_caller]
fn check(spelled: &str, meant: &str) {
    // The end of the input is read from a copy.
    for after in [0, 160] {
        let text = read::<String>(&format!("\"{spelled}\"{:after$}", "")).unwrap();
        assert_eq!(text, meant);
        assert!(text.capacity() <= text.len().max(16));
    }
    assert_eq!(json::to_string(meant).unwrap(), quoted(meant));
}

#[test]
fn each_escape_is_replaced_at_each_offset() {
    for (spelled, meant) in PARTS {
        for (before, after) in (0..=140).flat_map(|before| [(before, 0), (before, 270 - before)]) {
            let [before, after] = [before, after].map(letters);
            check(&format!("{before}{spelled}{after}"), &format!("{before}{meant}{after}"));
        }
    }
}

#[test]
fn escapes_of_any_density_are_replaced_at_any_length() {
    let mut rng = Rng::with_seed(1);
    let lengths = (0..300).chain((4000..4300).step_by(7)).chain([20_000, 100_000]);
    for len in lengths {
        let gap = [0, 3, 40, 300][rng.usize(..4)];
        let (mut spelled, mut meant) = (String::new(), String::new());
        while meant.len() < len {
            let (part, plain) = (PARTS[rng.usize(..PARTS.len())], letters(rng.usize(..=gap)));
            spelled.extend([part.0, &plain]);
            meant.extend([part.1, &plain]);
        }
        check(&spelled, &meant);
        let mut streamed = Vec::new();
        Encoder::new().to_writer(&mut streamed, &meant).unwrap();
        assert_eq!(streamed, quoted(&meant).as_bytes());
    }
}

#[test]
fn a_fault_in_a_string_is_found_at_each_offset() {
    let faults = [
        "\n",
        "\0",
        r"\x",
        r"\é",
        r"\U0041",
        r"\u00g0",
        r"\u00é",
        r"\ud83e",
        r"\udd80\ud83e",
        r"\ud83e\u0041",
        r"\ud83e\\udd80",
    ];
    for before in (0..=140).chain([5000]) {
        let start = format!("\"\\t{}", letters(before));
        for (bad, after) in faults.into_iter().flat_map(|bad| [(bad, 0), (bad, 160)]) {
            let text = format!("{start}{bad}{}\"", "z".repeat(after));
            assert_eq!(fault::<String>(&text), (ErrorKind::Syntax, String::new(), start.len()));
        }
        for end in ["", "\\", r#"\""#, r"\u00", r"\ud83e\udd8"] {
            assert_eq!(fault::<String>(&format!("{start}{end}")).0, ErrorKind::Syntax);
        }
    }
}
