//! Buffers of every length next to a guard page, where one byte too many ends the process.

#![cfg(unix)]

use std::collections::BTreeMap;

use rtype::json::{self, Decoder, Raw};
use rtype::{Any, Reflect, Type, Value};
use serde::de::IgnoredAny;

use crate::allocator::guarded;

const LONGEST: usize = 130;
/// Strings are scanned in larger steps.
const LONG_STRING: usize = 330;

#[derive(Reflect)]
#[reflect(open)]
struct Keys {
    a: u8,
    sixteen_bytes: bool,
    a_key_of_just_under_a_block: Option<f32>,
    a_key_that_is_longer_than_any_one_wide_copy: String,
}

const KEYS: &str = r#"{"a":1,"sixteen_bytes":false,"a_key_of_just_under_a_block":0.5,"a_key_that_is_longer_than_any_one_wide_copy":"é"}"#;

/// Text of `len` bytes in which `filler` runs up to the end, or up to some of `close`.
fn texts(len: usize, [open, filler, close]: [&str; 3]) -> impl Iterator<Item = Vec<u8>> {
    (0..=close.len()).filter_map(move |kept| {
        let body = open.bytes().chain(filler.bytes().cycle()).take(len.checked_sub(kept)?);
        Some(body.chain(close.bytes().take(kept)).collect())
    })
}

#[test]
#[cfg_attr(miri, ignore = "it needs guard pages")]
fn reading_stays_inside_the_input() {
    let cases = [
        (Type::of::<String>(), ["\"", "a", "\""]),
        (Type::of::<String>(), ["\"", "é🦀", "\""]),
        (Type::of::<String>(), ["\"\\n", "a", r#"\ud83e\udd80""#]),
        (Type::of::<bool>(), ["", " ", "false"]),
        (Type::of::<Option<u8>>(), ["null", "\r\n\t ", ""]),
        (Type::of::<u64>(), ["", " ", "18446744073709551615"]),
        (Type::of::<f64>(), ["-0.", "7", "e-12"]),
        (Type::of::<f32>(), ["", "1", ""]),
        (Type::of::<Vec<i32>>(), ["[", "-12345678,", "1]"]),
        (Type::of::<BTreeMap<u64, f64>>(), ["{", r#""123456789":1.25,"#, ""]),
        (Type::of::<Keys>(), [KEYS, " ", ""]),
        (Type::of::<Keys>(), [r#"{"unknown":["#, r#""a",1e5,"#, "]}"]),
    ];
    let outcome = |ty, input: &[u8]| {
        let read = Decoder::new().decode_as(ty, input);
        read.and_then(|value| json::to_string(value.value())).map_err(|error| error.annotate(input))
    };
    for (ty, pattern) in cases {
        for text in (0..=LONGEST).flat_map(|len| texts(len, pattern)) {
            let types = [ty, Type::of::<Any>(), Type::of::<Raw>()];
            let expected = types.map(|ty| outcome(ty, &text));
            assert_eq!(
                expected[2].is_ok(),
                serde_json::from_slice::<IgnoredAny>(&text).is_ok()
                    && str::from_utf8(&text).is_ok()
            );
            guarded(text.len(), |input| {
                input.extend(&text);
                assert_eq!(types.map(|ty| outcome(ty, input)), expected);
            });
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs guard pages")]
fn replacing_escapes_stays_inside_the_input() {
    for pattern in
        [["\"\\n", "a", r#"\ud83e\udd80""#], ["\"", r"\\", "\""], ["\"", r"\u0436 ", "\""]]
    {
        for text in (LONGEST..=LONG_STRING).flat_map(|len| texts(len, pattern)) {
            let expected = serde_json::from_slice::<String>(&text).ok();
            guarded(text.len(), |input| {
                input.extend(&text);
                assert_eq!(json::from_slice(&input[..]).ok(), expected);
            });
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs guard pages")]
fn writing_stays_inside_the_string_that_it_copies() {
    for pattern in [["", "a", "\n"], ["\"", "a", ""], ["", "\0", ""]] {
        for text in (0..=LONG_STRING).flat_map(|len| texts(len, pattern)) {
            guarded(text.len(), |source| {
                source.extend(&text);
                let source = str::from_utf8(source).unwrap();
                assert_eq!(json::to_vec(source).unwrap(), serde_json::to_vec(source).unwrap());
            });
        }
    }
}

/// Appends `value` with each amount of room from none to plenty.
#[track_caller]
fn fits_or_grows(value: Value<'_>, rooms: impl IntoIterator<Item = usize>, expected: &str) {
    for room in rooms {
        guarded(room, |buffer| {
            json::append(buffer, value).unwrap();
            assert_eq!(buffer, expected.as_bytes());
            assert_eq!(buffer.capacity() == room, expected.len() <= room);
        });
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs guard pages")]
fn writing_stays_inside_the_buffer() {
    let keys: Keys = json::from_str(KEYS).unwrap();
    fits_or_grows(Value::of(&keys), 0..=LONGEST, KEYS);

    let scalars = (u64::MAX, i64::MIN, 100_000_000u32, 7u8, -f64::MIN_POSITIVE, 1e-7f32, (), true);
    fits_or_grows(Value::of(&scalars), 0..=LONGEST, &serde_json::to_string(&scalars).unwrap());
    let lists =
        (vec![1.5; 9], vec![123_456_789u32; 4], vec![u64::MAX; 2], BTreeMap::from([(1, 2)]));
    fits_or_grows(Value::of(&lists), 0..=LONGEST, &serde_json::to_string(&lists).unwrap());

    for text in (0..=LONGEST).flat_map(|len| texts(len, ["", "a", "\x01"])) {
        let text = String::from_utf8(text).unwrap();
        let expected = serde_json::to_string(&text).unwrap();
        fits_or_grows(Value::of(&text), text.len()..expected.len() + 17, &expected);
    }
    for filler in ["a", "\x01", "a line\n"] {
        let text: String = filler.chars().cycle().take(LONG_STRING).collect();
        let expected = serde_json::to_string(&text).unwrap();
        fits_or_grows(
            Value::of(&text),
            expected.len() - LONGEST..expected.len() + LONGEST,
            &expected,
        );
    }
}
