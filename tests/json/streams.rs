//! Sequences of values and JSON Lines.

use std::io::{self, Read};

use rtype::json::{self, Decoder, Raw};
use rtype::{Error, ErrorKind, Type};

/// Gives one byte at a time, with an interruption before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 ^= true;
        if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { self.0.read(&mut buffer[..1]) }
    }
}

/// Each value as JSON, or the error's kind and place.
fn outcomes<T: rtype::Reflect>(stream: impl Iterator<Item = Result<T, Error>>) -> Vec<String> {
    let failed = |error: Error| {
        let at = error.position().unwrap();
        format!("{:?} {}:{}@{}", error.kind(), at.line(), at.column(), at.offset())
    };
    stream.map(|item| item.map_or_else(failed, |value| json::to_string(&value).unwrap())).collect()
}

#[test]
fn values_are_split_wherever_the_reader_cuts_them() {
    let text = "\u{feff} 1 -2.5\ntrue\"a\\\"]\"[{\"}\":[]}]{}null".as_bytes();
    let expected = ["1", "-2.5", "true", r#""a\"]""#, r#"[{"}":[]}]"#, "{}", "null"];
    assert_eq!(outcomes(Decoder::new().stream::<Raw, _>(text)), expected);
    assert_eq!(outcomes(Decoder::new().stream::<Raw, _>(Trickle(text, false))), expected);
}

#[test]
fn a_stream_goes_on_after_a_misfit_and_ends_at_a_syntax_error() {
    let stream =
        Decoder::new().stream_as(Type::of::<Vec<u8>>(), "[1]\n [\n true] [2] [3,] [4]".as_bytes());
    assert_eq!(outcomes(stream), ["[1]", "TypeMismatch 3:2@8", "[2]", "Syntax 3:14@20"]);
}

#[test]
fn json_lines_go_on_after_any_bad_line() {
    let text = "\u{feff}[1]\r\n\r\n  [2\r\n[3] [4]\n[5]".as_bytes();
    let expected = ["[1]", "Syntax 3:6@15", "Syntax 4:5@20", "[5]"];
    assert_eq!(outcomes(Decoder::new().lines::<Vec<u8>, _>(text)), expected);
    assert_eq!(outcomes(Decoder::new().lines::<Vec<u8>, _>(Trickle(text, false))), expected);
}

#[test]
fn an_endless_value_is_refused_at_a_limit() {
    let decoder = Decoder::new().max_size(100_000);
    let endless = || b"\"".chain(io::repeat(b'a'));
    assert_eq!(outcomes(decoder.stream::<Raw, _>(endless())), ["TooLarge 1:1@0"]);
    assert_eq!(outcomes(decoder.lines::<Raw, _>(endless())), ["TooLarge 1:1@0"]);
    assert_eq!(decoder.decode_reader::<Raw>(endless()).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(outcomes(Decoder::new().stream::<Raw, _>(io::repeat(b'['))), ["TooDeep 1:513@512"]);
}
