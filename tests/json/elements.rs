//! The elements of one array, from a reader.

use std::io::{self, BufReader, Read};

use rtype::json::{self, Decoder};
use rtype::{Any, Error, ErrorKind, Reflect, Type};

const EXPORT: &str = "\u{feff}{\"a\": {\"items\": [0], \"é\\\"\": \"]\\u00e9\"},\r\n \"it\\u0065ms\": [1, -2.5e1,\n \"é]\", {\"b\": [null]}, [], true],\n \"pages\": [[], {\"7\": [false, 3]}], \"z\": null}";

/// Gives one byte at a time, with a timeout before each.
struct Slow<'a>(&'a [u8], bool);

impl Read for Slow<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 ^= true;
        if self.1 { Err(io::ErrorKind::TimedOut.into()) } else { self.0.read(&mut buffer[..1]) }
    }
}

/// The elements as JSON, and the error that ends them. A slow reader must give the same.
#[track_caller]
fn read(text: impl AsRef<[u8]>, path: &str) -> (Vec<String>, Option<Error>) {
    let (text, decoder) = (text.as_ref(), Decoder::new());
    let shown = |item: Result<Any, Error>| item.map(|it| json::to_string(&it).unwrap());
    let mut all: Vec<_> = decoder.elements(text, path).map(shown).collect();
    let slow = decoder.elements(BufReader::new(Slow(text, false)), path).map(shown);
    let slow = slow.filter(|it| !it.as_ref().is_err_and(|it| it.kind() == ErrorKind::Io));
    assert_eq!(format!("{all:?}"), format!("{:?}", Vec::from_iter(slow)));
    let error = all.pop_if(|last| last.is_err()).and_then(Result::err);
    (all.into_iter().map(Result::unwrap).collect(), error)
}

#[test]
fn any_array_of_a_document_is_found() {
    let cases = [
        ("items", r#"1 -25.0 "é]" {"b":[null]} [] true"#),
        ("a.items", "0"),
        (r#"["a"]["items"]"#, "0"),
        ("items[3].b", "null"),
        ("items[4]", ""),
        ("pages[1][7]", "false 3"),
        ("pages.1.7", "false 3"),
    ];
    for (path, expected) in cases {
        let (values, error) = read(EXPORT, path);
        assert_eq!((&*values.join(" "), error.map(|it| it.to_string())), (expected, None));
    }
    assert_eq!(read(" [1,2]\n", "").0, ["1", "2"]);
    let any_case = Decoder::new().ignore_case(true);
    let mut values = any_case.elements_as(Type::of::<u8>(), EXPORT.as_bytes(), "A.Items");
    assert_eq!(values.next().unwrap().unwrap().take::<u8>().unwrap(), 0);
}

#[test]
fn a_path_that_leads_to_no_array_is_an_error() {
    let cases = [
        (
            "",
            "TypeMismatch: at line 1, column 1: expected an array, found an object; give the path of an array inside it",
        ),
        ("z", "TypeMismatch: at `z` (line 4, column 41): expected an array, found `null`"),
        (
            "z.y",
            "TypeMismatch: at `z` (line 4, column 41): expected an object or array, found `null`",
        ),
        ("a.b", "NotFound: at `a` (line 1, column 38): the object has no key \"b\""),
        (
            "pages[2]",
            "NotFound: at `pages` (line 4, column 33): the array has no element `2`; its length is 2",
        ),
    ];
    for (path, expected) in cases {
        let (values, error) = read(EXPORT, path);
        assert_eq!((values.len(), &*format!("{:?}", error.unwrap())), (0, expected));
    }
    assert_eq!(read(EXPORT, "items[").1.unwrap().kind(), ErrorKind::Syntax);
    assert_eq!(read(r#"{"a": [1], "a": [2]}"#, "a").1.unwrap().kind(), ErrorKind::Duplicate);
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn every_cut_is_an_early_end_and_gives_no_part_of_an_element() {
    let whole = read(EXPORT, "items").0;
    for len in 0..EXPORT.len() {
        let text = &EXPORT.as_bytes()[..len];
        let (values, error) = read(text, "items");
        assert!(whole.starts_with(&values), "{values:?}");
        for error in [error.unwrap(), json::from_slice::<Any>(text).unwrap_err()] {
            let error = io::Error::from(error);
            assert_eq!(error.kind(), io::ErrorKind::UnexpectedEof, "{len}: {error}");
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn a_changed_document_is_refused_where_the_decoder_refuses_it() {
    let edits = ["", ",", ":", "]", "}", "[", "{", "\"", "x", "1", "\\", "\n", "\u{feff}", "//"];
    for (at, character) in EXPORT.char_indices().chain([(EXPORT.len(), ' ')]).skip(1) {
        let after = EXPORT.get(at + character.len_utf8()..).unwrap_or_default();
        for (edit, rest) in edits.iter().flat_map(|it| [(it, after), (it, &EXPORT[at..])]) {
            let text = [&EXPORT[..at], edit, rest].concat();
            let whole = json::from_str::<json::Raw>(&text).err();
            match Decoder::new().elements::<Any, _>(text.as_bytes(), "items").find_map(Result::err)
            {
                Some(error) if error.kind() != ErrorKind::Syntax => {
                    assert!(!text.contains("\"it\\u0065ms\": [") || whole.is_some(), "{text}");
                }
                error => assert_eq!(
                    error.as_ref().map(Error::position),
                    whole.as_ref().map(Error::position),
                    "{error:?} and {whole:?} in {text}"
                ),
            }
        }
    }
}

#[test]
fn the_stream_goes_on_after_a_misfit_which_has_its_place_in_the_file() {
    #[derive(Reflect, Debug)]
    struct Item {
        pub id: u8,
        pub n: u8,
    }

    let text = "{\"é\": 0, \"items\": [{\"id\": -1, \"n\": 0},\n {\"id\": 1, \"n\": 0}, {\"id\": [],\n \"n\": 256}]}";
    let decoder = Decoder::new().collect_errors(true);
    let items: Vec<_> = decoder.elements::<Item, _>(text.as_bytes(), "items").collect();
    let [Err(first), Ok(Item { id: 1, .. }), Err(last)] = &items[..] else { panic!("{items:?}") };
    let place = |error: &Error| format!("{} {}", error.path(), error.position().unwrap());
    assert_eq!(place(first), "items[0].id line 1, column 27");
    assert_eq!(place(last), "items[2].id line 2, column 28");
    assert_eq!(place(&last.related()[0]), "items[2].n line 3, column 7");
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn a_long_string_is_checked_while_it_is_passed() {
    for (shift, fault) in (0..11).zip(["\\x\"", "\n\"", "", "\" x"].into_iter().cycle()) {
        let long = "a".repeat(shift) + &"é\\u00e9\\\"a".repeat(13_000);
        let text = format!("{{\"{long}\": \"{long}\", \"a\": [1]}}");
        let values = Decoder::new().max_size(1).elements::<u8, _>(text.as_bytes(), "a");
        assert_eq!(values.collect::<Result<Vec<_>, _>>().unwrap(), [1]);
        let text = format!("{{\"a\": [],\n \"b\": \"{long}{fault}");
        let error = Decoder::new().elements::<u8, _>(text.as_bytes(), "a").find_map(Result::err);
        assert_eq!(error.unwrap().position(), json::from_str::<Any>(&text).unwrap_err().position());
    }
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn limits_hold_for_each_element_and_end_the_stream() {
    let kinds = |decoder: Decoder<'_>, text: &mut dyn io::BufRead| -> Vec<_> {
        decoder.elements::<Any, _>(text, "a").map(|it| it.err().map(|it| it.kind())).collect()
    };
    let text = r#"{"long key": 0, "a": [1234, "ab", [[[1]]], 1]}"#;
    let small = kinds(Decoder::new().max_size(4), &mut text.as_bytes());
    assert_eq!(small, [None, None, Some(ErrorKind::TooLarge)]);
    let flat = kinds(Decoder::new().max_depth(2), &mut text.as_bytes());
    assert_eq!(flat, [None, None, Some(ErrorKind::TooDeep)]);
    for (byte, kind) in
        [(b'[', ErrorKind::TooDeep), (b'1', ErrorKind::TooLarge), (b'x', ErrorKind::Syntax)]
    {
        let mut endless = BufReader::new(br#"{"b": "#.chain(io::repeat(byte)));
        assert_eq!(kinds(Decoder::new(), &mut endless), [Some(kind)]);
    }
}

#[test]
fn a_reader_that_fails_ends_the_stream_and_keeps_its_kind() {
    struct Broken;

    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }

    let mut values = Decoder::new().elements::<u8, _>(BufReader::new(b"[1, 2".chain(Broken)), "");
    assert_eq!(values.next().unwrap().unwrap(), 1);
    let error = io::Error::from(values.next().unwrap().unwrap_err());
    assert!(error.kind() == io::ErrorKind::ConnectionReset && values.next().is_none());
    let error = Decoder::new().elements::<bool, _>(&b"[tru]"[..], "").find_map(Result::err);
    let error = io::Error::from(error.unwrap());
    assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    assert_eq!(error.downcast::<Error>().unwrap().kind(), ErrorKind::Syntax);
}
