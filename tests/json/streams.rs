//! Sequences of values and JSON Lines.

use std::io::{self, BufRead, BufReader, Read};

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
    assert_eq!(
        outcomes(Decoder::new().stream::<Raw, _>(BufReader::new(Trickle(text, false)))),
        expected
    );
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
    assert_eq!(
        outcomes(Decoder::new().lines::<Vec<u8>, _>(BufReader::new(Trickle(text, false)))),
        expected
    );
}

#[test]
fn an_endless_value_is_refused_at_a_limit() {
    let decoder = Decoder::new().max_size(100_000);
    let endless = || BufReader::new(b"\"".chain(io::repeat(b'a')));
    assert_eq!(outcomes(decoder.stream::<Raw, _>(endless())), ["TooLarge 1:1@0"]);
    assert_eq!(outcomes(decoder.lines::<Raw, _>(endless())), ["TooLarge 1:1@0"]);
    assert_eq!(decoder.decode_reader::<Raw>(endless()).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(
        outcomes(Decoder::new().stream::<Raw, _>(BufReader::new(io::repeat(b'[')))),
        ["TooDeep 1:513@512"]
    );
}

#[test]
fn a_stream_takes_nothing_beyond_the_values_that_it_gives() {
    let mut file = io::Cursor::new("{\"header\":1}\r\n[1] 23 rest\n");
    Decoder::new().lines::<Raw, _>(&mut file).next().unwrap().unwrap();
    assert_eq!(file.position(), 14);
    assert_eq!(outcomes(Decoder::new().stream::<Raw, _>(&mut file).take(2)), ["[1]", "23"]);
    assert_eq!(file.lines().next().unwrap().unwrap(), " rest");
}

#[test]
fn a_stream_goes_on_after_a_timeout_at_any_byte() {
    /// Gives one byte at a time, with an error before each.
    struct Slow<'a>(Trickle<'a>, io::ErrorKind);

    impl Read for Slow<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).map_err(|_| self.1.into())
        }
    }

    let text = "\u{feff}[2,\"é\"]\n 45\n".as_bytes();
    let slow = |kind| BufReader::new(Slow(Trickle(text, false), kind));
    for kind in [io::ErrorKind::TimedOut, io::ErrorKind::WouldBlock] {
        for stream in
            [Decoder::new().stream::<Raw, _>(slow(kind)), Decoder::new().lines(slow(kind))]
        {
            let values =
                stream.filter(|it| !it.as_ref().is_err_and(|it| it.kind() == ErrorKind::Io));
            assert_eq!(outcomes(values), [r#"[2,"é"]"#, "45"]);
        }
    }
    assert_eq!(Decoder::new().stream::<Raw, _>(slow(io::ErrorKind::BrokenPipe)).count(), 1);
}

#[test]
fn a_reader_of_junk_is_refused_at_once() {
    type Reading = fn(&mut dyn BufRead) -> Result<Raw, Error>;
    const LEN: u64 = 1 << 31;
    let starts: [&[u8]; 5] = [b"", b"[1,", b"{}", b"[\"", b"[1 \"a\""];
    for (start, junk) in starts.into_iter().zip([b'x', b',', 0, 0xFF, b' ']) {
        let reads: [Reading; 3] = [
            |reader| json::from_reader(reader),
            |reader| Decoder::new().stream(reader).find(Result::is_err).unwrap(),
            |reader| Decoder::new().lines(reader).next().unwrap(),
        ];
        for read in reads {
            let mut reader = BufReader::new(start.chain(io::repeat(junk)).take(LEN));
            assert_eq!(read(&mut reader).unwrap_err().kind(), ErrorKind::Syntax);
            assert!(LEN - reader.get_ref().limit() <= 32 << 10);
        }
    }
}

#[test]
fn junk_is_refused_without_waiting_for_its_end() {
    struct Silent;

    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::WouldBlock.into())
        }
    }

    let junk = || BufReader::new(b"{oops, this is not JSON".chain(Silent));
    assert_eq!(outcomes(Decoder::new().stream::<Raw, _>(junk())), ["Syntax 1:2@1"]);
    assert_eq!(json::from_reader::<Raw>(junk()).unwrap_err().kind(), ErrorKind::Syntax);
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn long_values_are_not_taken_for_junk_wherever_they_are_cut() {
    let items = r#"false,-1.5e+10,"\ud83e\udd80é\\",{"k" : null},"#.repeat(900);
    for padding in 0..items.len() / 900 {
        let text = format!("[{}{items}0]", " ".repeat(padding));
        assert_eq!(json::from_reader::<Raw>(text.as_bytes()).unwrap().as_str(), text);
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn json_lines_go_on_after_a_long_line_of_junk() {
    let text = format!("{}\n[1]\nx", "é".repeat(50_000));
    let expected = ["Syntax 1:1@0", "[1]", "Syntax 3:1@100005"];
    assert_eq!(outcomes(Decoder::new().lines::<Raw, _>(text.as_bytes())), expected);
}
