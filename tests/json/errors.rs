//! What errors say.

use std::collections::BTreeMap;

use rtype::json::{self, Decoder};
use rtype::{Any, Error, ErrorKind, Reflect};

use crate::support::scaled;
use crate::{fault, read};

#[derive(Reflect, Debug, PartialEq)]
struct Server {
    pub host: String,
    pub port: u16,
}

#[derive(Reflect, Debug, PartialEq)]
struct Config {
    pub servers: Vec<Server>,
    #[serde(default)]
    pub labels: BTreeMap<String, (u8, bool)>,
}

#[test]
fn an_error_has_its_path_line_and_column() {
    let text = "{\"servers\": [\n  {\"host\": \"é\", \"port\": 70000}]}";
    let error = read::<Config>(text).unwrap_err();
    assert_eq!(
        error.annotate(text),
        "at `servers[0].port` (line 2, column 25): 70000 does not fit in `u16`; use a value in 0..=65535\n\
         2 |   {\"host\": \"é\", \"port\": 70000}]}\n  |                         ^"
    );
    let text = r#"{"servers":[],"labels":{"a.b":[1,2]}}"#;
    assert_eq!(fault::<Config>(text), (ErrorKind::TypeMismatch, r#"labels["a.b"].1"#.into(), 33));
    assert_eq!(
        read::<Config>(text).unwrap_err().message(),
        "expected a boolean for `bool`, found an integer"
    );
}

#[test]
fn a_near_miss_is_suggested() {
    let text = r#"{"host":"a","prot":1}"#;
    assert_eq!(
        read::<Server>(text).unwrap_err().message(),
        r#"`Server` needs the key `port`; is "prot" meant to be it?"#
    );
    let error = Decoder::new().deny_unknown_keys(true).decode::<Server>(text).unwrap_err();
    assert_eq!(error.message(), r#"`Server` has no key "prot"; did you mean `port`?"#);
}

#[test]
fn text_that_is_not_json_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 12] = [
        (b"[1, // one\n2]", "comment"),
        (b"/* none */ []", "comment"),
        (b"[1,]", "trailing comma"),
        (b"{\"a\":1,\n}", "trailing comma"),
        (b"{'a':1}", "single quote"),
        (b"[\"caf\xe9\"]", "not UTF-8"),
        (b"\xff\xfe[\x00]\x00", "not UTF-8"),
        (b"[\x00]\x00", "UTF-16"),
        (b"", "empty input"),
        (b"[1 2]", "comma is missing"),
        (b"[1] [2]", "second value"),
        (b"[NaN]", "JSON does not have"),
    ];
    for (text, cause) in cases {
        let error = json::from_slice::<Any>(text).unwrap_err();
        assert!(error.kind() == ErrorKind::Syntax && error.message().contains(cause), "{error}");
    }
    for (text, cause) in
        [("[1,2,]", "trailing comma"), ("[1,'2']", "single quote"), ("[1,2 #\n]", "comment")]
    {
        for error in
            [read::<(u8, u8)>(text).err(), read::<[u8; 2]>(text).err(), read::<Vec<u8>>(text).err()]
        {
            assert!(error.unwrap().message().contains(cause), "{text}");
        }
    }
}

#[test]
fn every_cut_of_a_document_is_a_syntax_error() {
    let text =
        r#"{"servers":[{"host":"a\n","port":1}],"other":[-1.5e3,null],"labels":{"k":[1,true]}}"#;
    for end in 0..text.len() {
        assert_eq!(fault::<Config>(&text[..end]).0, ErrorKind::Syntax, "{}", &text[..end]);
    }
}

#[test]
fn an_untagged_enum_says_why_each_variant_failed() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Target {
        Port(u16),
        Server(Server),
    }

    assert_eq!(
        read::<Target>(r#"{"host":1}"#).unwrap_err().message(),
        "no variant of `Target` fits\n  Port: expected an integer for `u16`, found an object\n  \
         Server: at `host`: expected a string for `String`, found an integer"
    );
    assert_eq!(fault::<Target>("[tru]").0, ErrorKind::Syntax);
}

fn all(error: &Error) -> Vec<(ErrorKind, String)> {
    let errors = std::iter::once(error).chain(error.related());
    errors.map(|error| (error.kind(), error.path().to_string())).collect()
}

#[test]
fn one_mode_collects_every_error_in_order() {
    let text = r#"{"labels":{"a":[-1,0],"b":[1]},"servers":[{"host":1,"port":2},3,{"host":"h"}]}"#;
    let error = Decoder::new().collect_errors(true).decode::<Config>(text).unwrap_err();
    let expected = [
        (ErrorKind::Overflow, r#"labels["a"].0"#),
        (ErrorKind::TypeMismatch, r#"labels["a"].1"#),
        (ErrorKind::TypeMismatch, r#"labels["b"]"#),
        (ErrorKind::TypeMismatch, "servers[0].host"),
        (ErrorKind::TypeMismatch, "servers[1]"),
        (ErrorKind::MissingField, "servers[2]"),
    ];
    assert_eq!(all(&error), expected.map(|(kind, path)| (kind, path.to_string())));
    assert_eq!(error.annotate(text).matches('^').count(), 6);

    let many = format!("[[{}0]]", "true,".repeat(scaled(10_000, 200)));
    assert_eq!(
        all(&Decoder::new().collect_errors(true).decode::<Vec<Vec<u8>>>(&many).unwrap_err()).len(),
        100
    );
    let broken =
        Decoder::new().collect_errors(true).decode::<Vec<Vec<u8>>>("[[true, 1 2]]").unwrap_err();
    assert_eq!(
        all(&broken),
        [(ErrorKind::TypeMismatch, "[0][0]".into()), (ErrorKind::Syntax, "[0]".into())]
    );
}

#[test]
fn no_error_shows_a_secret() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Either {
        Address(std::net::IpAddr),
        Pin(#[reflect(secret)] u8),
    }
    #[derive(Reflect, Debug, PartialEq, Default)]
    #[serde(default)]
    struct Login {
        pub port: u8,
        #[reflect(secret)]
        pub pin: u8,
        #[reflect(secret)]
        pub password: String,
        #[reflect(secret)]
        pub tokens: BTreeMap<String, u8>,
        pub either: Option<Either>,
    }

    let texts = [
        r#"{"pin":777}"#,
        r#"{"password":"777","port":true}"#,
        r#"{"password":"a\"777\x"}"#,
        r#"{"password":'777'}"#,
        r#"{"password":777}"#,
        r#"{"password":777x"#,
        r#"{"tokens":{"777":true}}"#,
        r#"{"tokens":{"777":[1,]}}"#,
        r#"{"either":"777"}"#,
        r#"{"either":777}"#,
    ];
    for (text, collects) in texts.into_iter().flat_map(|text| [(text, false), (text, true)]) {
        let error = Decoder::new().collect_errors(collects).decode::<Login>(text).unwrap_err();
        let shown = format!("{error:?} {}", error.annotate(text));
        assert!(!shown.contains("777"), "{shown}");
    }
    let shown = read::<Login>(texts[1]).unwrap_err().annotate(texts[1]);
    assert!(shown.ends_with("1 | {***:***,\"port\":***}\n  |                 ^"), "{shown}");
}

#[test]
fn writing_fails_with_a_path_and_leaves_the_buffer_as_it_was() {
    let mut buffer = b"kept".to_vec();
    let error = json::append(&mut buffer, &BTreeMap::from([("a", [1.0, f64::NAN])])).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::Invalid, r#"["a"][1]"#.into())
    );
    assert_eq!(buffer, b"kept");
    assert_eq!(json::to_writer(&mut [0u8; 2][..], "long").unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn advice_for_programmers_is_kept_apart() {
    let decoder = json::Decoder::new().max_depth(2).max_size(12);
    let cases = [
        ("[1,]", "allow_comments"),
        ("[/**/1]", "allow_comments"),
        ("[[[1]]]", "max_depth"),
        ("[1, 2, 3, 4, 5]", "max_size"),
        ("1 2", "stream"),
    ];
    for (text, advice) in cases {
        let error = decoder.decode::<rtype::Any>(text).unwrap_err();
        let rest = error.message().strip_prefix(error.message_without_advice()).unwrap();
        assert!(rest.contains(advice) && !error.message_without_advice().is_empty(), "{error}");
    }
    let error = decoder.decode::<u8>("300").unwrap_err();
    assert_eq!(error.message_without_advice(), error.message());
}
