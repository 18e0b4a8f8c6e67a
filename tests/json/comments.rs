//! Comments and trailing commas.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::BufReader;

use rtype::json::{self, Decoder, Raw};
use rtype::{Any, Error, ErrorKind, Reflect, Type};

const LENIENT: Decoder<'static> = Decoder::new().allow_comments(true);

const COMMENTS: [&str; 8] = [
    "/**/",
    "/***/",
    "/*/ é🦀 */",
    "//\n",
    "// \" ] } /* é\r\n",
    "// old\r",
    "/* \" \\\n // ],\n 🦀 */",
    " /* a *//* b */ // c\n ",
];

/// Tokens are set apart by `·`.
const SAMPLE: &str = r#"·{·"id"·:·7·,·"url"·:·"http://é/*,]*/\"//\\"·,·"rows"·:·[·[·1·,·-2.5·]·,·[·]·]·,·"on"·:·true·}·"#;

#[derive(Reflect, Debug, Default, PartialEq)]
struct Sample {
    pub id: u8,
    pub url: String,
    pub rows: Vec<Vec<f64>>,
    pub on: bool,
}

/// `sample` with one comment in one gap or in all, with and without trailing commas. Each comes
/// with the offsets of its tokens.
fn planted(sample: &str) -> Vec<(String, Vec<usize>)> {
    let tokens: Vec<_> = sample.split('·').skip(1).collect();
    let mut texts = Vec::new();
    for (comment, has_commas) in COMMENTS.iter().flat_map(|it| [(it, false), (it, true)]) {
        for gap in 0..=tokens.len() {
            let (mut text, mut offsets) = (String::new(), Vec::new());
            for (index, token) in tokens.iter().enumerate() {
                let filling = if gap == index || gap == tokens.len() { comment } else { "" };
                if has_commas && ["]", "}"].contains(token) && tokens[index - 1] != "[" {
                    text += &format!("{filling},");
                }
                text += filling;
                offsets.push(text.len());
                text += token;
            }
            texts.push((text, offsets));
        }
    }
    texts
}

fn one<T>(mut stream: impl Iterator<Item = Result<T, Error>>) -> Result<T, Error> {
    let first = stream.next().unwrap();
    assert!(stream.next().is_none());
    first
}

/// What each entry point makes of `text`.
fn everywhere(text: &str) -> Vec<Result<Sample, Error>> {
    let (ty, mut merged) = (Type::of::<Sample>(), Sample::default());
    let mut all = vec![
        LENIENT.decode(text),
        LENIENT.collect_errors(true).decode(text),
        LENIENT.decode_borrowed(text),
        LENIENT.decode_as(ty, text).map(|any| any.take().unwrap()),
        LENIENT.decode_reader(text.as_bytes()),
        LENIENT.merge(&mut merged, text).map(|()| merged),
    ];
    for capacity in [1, 1000] {
        let reader = || BufReader::with_capacity(capacity, text.as_bytes());
        all.push(one(LENIENT.stream(reader())));
    }
    all
}

#[track_caller]
fn assert_at(error: &Error, text: &str, offset: usize) {
    let (at, before) = (error.position().unwrap(), &text[..offset]);
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    let expected = (before.split('\n').count(), column, offset);
    assert_eq!((at.line(), at.column(), at.offset()), expected, "{error} in {text}");
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn comments_and_trailing_commas_change_no_value() -> Result<(), Error> {
    let plain = SAMPLE.replace('·', "");
    let expected: Sample = json::from_str(&plain)?;
    for (text, _) in planted(SAMPLE) {
        for value in everywhere(&text) {
            assert_eq!(value?, expected, "{text}");
        }
        let raw = json::to_string(&LENIENT.decode::<Raw>(&text)?)?;
        assert_eq!(json::from_str::<Sample>(&raw)?, expected);
        for capacity in [1, 1000] {
            let reader = BufReader::with_capacity(capacity, text.as_bytes());
            let rows: Result<Vec<Vec<f64>>, _> = LENIENT.elements(reader, "rows").collect();
            assert_eq!(rows?, expected.rows, "{text}");
        }
        let error = json::from_str::<Sample>(&text).unwrap_err();
        assert!(error.message().contains("`allow_comments`"), "{error} in {text}");
    }
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn errors_have_their_place_in_the_text_as_written() {
    let token = SAMPLE.split('·').skip(1).position(|it| it == "-2.5").unwrap();
    for (fault, kind) in [("null", ErrorKind::TypeMismatch), ("oops", ErrorKind::Syntax)] {
        for (text, offsets) in planted(&SAMPLE.replace("-2.5", fault)) {
            let mut rows = LENIENT.elements::<Vec<f64>, _>(text.as_bytes(), "rows");
            let errors = everywhere(&text).into_iter().map(Result::unwrap_err);
            for error in errors.chain(rows.next().unwrap().err()) {
                assert_eq!(error.kind(), kind, "{error}");
                assert_at(&error, &text, offsets[token]);
            }
        }
    }
    let text = "[/* é */ true]";
    let shown = LENIENT.decode::<Vec<u8>>(text).unwrap_err().annotate(text);
    assert!(shown.ends_with("\n1 | [/* é */ true]\n  |          ^"), "{shown}");
}

#[test]
fn what_is_not_a_comment_or_a_trailing_comma_is_still_refused() {
    let texts = [
        "[,]",
        "{,}",
        "[/**/,]",
        "[1,,]",
        "[,1]",
        r#"{"a":,}"#,
        r#"{"a",}"#,
        "1,",
        "[1,}",
        "[1/**/2]",
        "[tr/**/ue]",
        "[1 / 2]",
        "[1] /",
        "[/]",
        "/**/",
        "// [1]",
        "[1] */",
        "[1] # a",
        "[/*/]",
    ];
    for text in texts {
        assert_eq!(LENIENT.decode::<Any>(text).unwrap_err().kind(), ErrorKind::Syntax, "{text}");
        let nested = format!("[{text}, []]").replace("[1,, ", "[1,,, ");
        let last = LENIENT.elements::<Any, _>(nested.as_bytes(), "[1]").last();
        assert_eq!(last.unwrap().unwrap_err().kind(), ErrorKind::Syntax, "{nested}");
    }
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn a_comment_that_is_not_closed_is_named_where_it_starts() {
    for (at, _) in SAMPLE.match_indices('·') {
        let before = SAMPLE[..at].replace('·', "");
        let text = format!("{before}/* é\n{}", "] ".repeat(5000));
        let reader = || text.as_bytes();
        let errors = [
            LENIENT.decode::<Sample>(&text).err(),
            LENIENT.decode_reader::<Sample>(reader()).err(),
            LENIENT.merge(&mut Sample::default(), &text).err(),
            LENIENT.stream::<Sample, _>(reader()).find_map(Result::err),
            LENIENT.lines::<Sample, _>(reader()).find_map(Result::err),
            LENIENT.elements::<Any, _>(reader(), "rows").find_map(Result::err),
        ];
        for error in errors.map(Option::unwrap) {
            assert_eq!(error.message(), "this comment has no closing `*/`", "{before}");
            assert_at(&error, &text, before.len());
        }
    }
}

#[test]
fn streams_and_lines_pass_comments() {
    let text = "\u{feff}// a\n1// b\n/* c\n9\n*/\n[2, /* d\n */ 3,] /* é */\n/* é */ x\n4 // e";
    for capacity in [1, 1000] {
        let reader = || BufReader::with_capacity(capacity, text.as_bytes());
        let shown = |item: Result<Any, Error>| match item {
            Ok(value) => json::to_string(&value).unwrap(),
            Err(error) => error.position().unwrap().to_string(),
        };
        let lines: Vec<_> = LENIENT.lines(reader()).map(shown).collect();
        assert_eq!(lines, ["1", "[2,3]", "line 8, column 9", "4"]);
        assert_eq!(Vec::from_iter(LENIENT.stream(reader()).map(shown)), lines[..3]);
    }
}

#[test]
#[cfg_attr(miri, ignore = "it reads too much text for Miri")]
fn a_long_comment_is_not_taken_for_junk() -> Result<(), Error> {
    let text = format!("[1, /* {} */ 2,{}]", "é\"".repeat(20_000), " ".repeat(80_000));
    assert_eq!(LENIENT.decode_reader::<Vec<u8>>(text.as_bytes())?, [1, 2]);
    assert_eq!(one(LENIENT.lines::<Vec<u8>, _>(text.as_bytes()))?, [1, 2]);
    assert_eq!(LENIENT.max_size(99).decode::<Any>(&text).unwrap_err().kind(), ErrorKind::TooLarge);
    Ok(())
}

#[test]
fn a_patch_may_have_comments_and_its_keys_stay_text() -> Result<(), Error> {
    let mut map = BTreeMap::from([(1u8, 1u8)]);
    LENIENT.patch(&mut map, r#"[{"op": "add", /* new */ "path": "/2", "value": 2,},]"#)?;
    assert!(LENIENT.merge(&mut map, r#"{"3/**/": 3}"#).is_err());
    assert_eq!(map, BTreeMap::from([(1, 1), (2, 2)]));
    Ok(())
}

#[test]
fn nothing_borrows_whether_or_not_the_text_has_a_comment() -> Result<(), Error> {
    for text in [r#"["a"]"#, r#"["a"] // b"#] {
        assert_eq!(LENIENT.decode_borrowed::<Vec<Cow<'_, str>>>(text)?, ["a"]);
        let error = LENIENT.decode_borrowed::<Vec<&str>>(text).unwrap_err();
        assert!(error.message().contains("`allow_comments`; use `String`"), "{error}");
    }
    Ok(())
}

#[test]
fn comments_show_no_secret() {
    #[derive(Reflect, Debug)]
    struct Login {
        #[reflect(secret)]
        pub pin: String,
        pub port: u16,
    }

    let comments = ["/* \" */", "/* ' */", "/* a, \" */", "/* was {[Q]} */", "/*\n\"{[Q]}*/"];
    for (comment, decoder) in comments.iter().flat_map(|it| [(it, LENIENT), (it, Decoder::new())]) {
        let text = format!(r#"{{{comment} "pin": "Q,{{[Q]}}", "port": true}} // "port": [Q]"#);
        let shown = decoder.decode::<Login>(&text).unwrap_err().annotate(&text);
        assert!(shown.contains("***") && !shown.contains(['Q', '[', ']']), "{shown}");
    }
}
