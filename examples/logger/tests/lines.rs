//! What a record looks like, whatever its values hold.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::Mutex;
use std::{fmt, io, panic};

use rtype::{Any, Reflect, Value};
use rtype_logger::{Json, Level, Logfmt, Logger, Style};
use serde_json::json;

fn line<'v, S: Style>(message: &str, value: impl Into<Value<'v>>) -> String {
    let mut sink = Vec::new();
    Logger::<S, _>::new(&mut sink)
        .info(message)
        .field("v", value)
        .field("end", &1)
        .write()
        .unwrap();
    String::from_utf8(sink).unwrap()
}

/// The value's part of the line, as logfmt and as JSON.
fn spelled(value: &impl Reflect) -> [String; 2] {
    let between = |line: String, start, end| {
        line.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).expect(&line).to_owned()
    };
    [
        between(line::<Logfmt>("m", value), "level=info msg=m ", " end=1\n"),
        between(line::<Json>("m", value), r#"{"level":"info","msg":"m","v":"#, ",\"end\":1}\n"),
    ]
}

#[derive(Reflect)]
struct Address {
    pub city: &'static str,
}

#[derive(Reflect)]
#[serde(rename_all = "camelCase")]
struct User {
    pub user_id: u64,
    pub address: Address,
    #[serde(skip)]
    pub session: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nickname: Option<String>,
    pub grid: Vec<Vec<i8>>,
    #[serde(flatten)]
    pub extra: BTreeMap<&'static str, Option<bool>>,
}

#[test]
fn nested_values_follow_their_attributes() {
    let user = User {
        user_id: 7,
        address: Address { city: "New York" },
        session: 1,
        nickname: None,
        grid: vec![vec![-1, 2], vec![], vec![3]],
        extra: [("a", Some(true)), ("b", None)].into(),
    };
    assert_eq!(
        spelled(&user),
        [
            r#"v.userId=7 v.address.city="New York" v.grid.0.0=-1 v.grid.0.1=2 v.grid.1=[] v.grid.2.0=3 v.a=true v.b=null"#,
            r#"{"userId":7,"address":{"city":"New York"},"grid":[[-1,2],[],[3]],"a":true,"b":null}"#,
        ]
    );
}

#[test]
fn a_prefix_of_any_length_is_repeated_whole() {
    for len in 1..120 {
        let key = "k".repeat(len);
        let pairs: Vec<_> = (0..12).map(|index| format!("v.{key}.{index}=7")).collect();
        assert_eq!(spelled(&BTreeMap::from([(key, [7; 12])]))[0], pairs.join(" "));
    }
}

#[test]
fn scalars() {
    assert_eq!(spelled(&0.1f32), ["v=0.1", "0.1"]);
    assert_eq!(spelled(&f64::NEG_INFINITY), ["v=-inf", r#""-inf""#]);
    assert_eq!(spelled(&f32::NAN), ["v=NaN", r#""NaN""#]);
    assert_eq!(spelled(&i128::MIN), [format!("v={}", i128::MIN), i128::MIN.to_string()]);
    assert_eq!(spelled(&u128::MAX), [format!("v={}", u128::MAX), u128::MAX.to_string()]);
    assert_eq!(spelled(&""), [r#"v="""#, r#""""#]);
    assert_eq!(spelled(&'\n'), [r#"v="\n""#, r#""\n""#]);
    assert_eq!(spelled(&Ipv4Addr::LOCALHOST), ["v=127.0.0.1", r#""127.0.0.1""#]);
    assert_eq!(spelled(&rtype::format::Bytes(vec![10, 255])), ["v=0aff", r#""0aff""#]);
    assert_eq!(spelled(&BTreeMap::<u8, u8>::new()), ["v={}", "{}"]);
}

#[test]
fn variants() {
    #[derive(Reflect)]
    enum Event {
        Stop,
        Move { x: i32 },
    }

    #[derive(Reflect)]
    #[serde(tag = "kind")]
    enum Tagged {
        Move { x: i32 },
    }

    assert_eq!(
        spelled(&(Event::Stop, Event::Move { x: 1 }, Tagged::Move { x: 2 })),
        [
            "v.0=Stop v.1.Move.x=1 v.2.kind=Move v.2.x=2",
            r#"["Stop",{"Move":{"x":1}},{"kind":"Move","x":2}]"#
        ]
    );
}

#[test]
fn any_value_can_be_a_key() {
    assert_eq!(spelled(&BTreeMap::from([(-1, [2])])), ["v.-1.0=2", r#"{"-1":[2]}"#]);
    assert_eq!(
        spelled(&BTreeMap::from([(Ipv4Addr::LOCALHOST, 1)])),
        ["v.127%2e0%2e0%2e1=1", r#"{"127.0.0.1":1}"#]
    );
    assert_eq!(
        spelled(&BTreeMap::from([((1, "a b"), [3]), ((2, ""), [4])])),
        ["v.(1,%22a%20b%22).0=3 v.(2,%22%22).0=4", r#"{"[1,\"a b\"]":[3],"[2,\"\"]":[4]}"#]
    );
    assert_eq!(
        spelled(&BTreeMap::from([(BTreeMap::from([(1, 2), (3, 4)]), 5)])),
        ["v.(1:2,3:4)=5", r#"{"{\"1\":2,\"3\":4}":5}"#]
    );
}

#[test]
fn a_struct_has_its_keys_escaped_also_within_a_key() {
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Odd {
        #[serde(rename = "a.b=\n")]
        pub field: u8,
    }

    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    struct Point {
        pub x: u8,
        pub y: u8,
    }

    assert_eq!(
        spelled(&BTreeMap::from([(Point { x: 1, y: 2 }, 3)])),
        ["v.(%22x%22:1,%22y%22:2)=3", r#"{"{\"x\":1,\"y\":2}":3}"#]
    );
    assert_eq!(spelled(&Odd { field: 1 }), ["v.a%2eb%3d%0a=1", r#"{"a.b=\n":1}"#]);
    assert_eq!(
        spelled(&BTreeMap::from([(Odd { field: 1 }, 2)])),
        ["v.(%22a%2eb%3d%5cn%22:1)=2", r#"{"{\"a.b=\\n\":1}":2}"#]
    );
}

/// The pairs of a logfmt line, with each key split and each escape undone.
fn parse_logfmt(mut line: &str) -> Vec<(Vec<String>, String)> {
    let unescape = |part: &str| {
        let mut pieces = part.split('%');
        let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
        for piece in pieces.filter(|_| part != "%") {
            bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
            bytes.extend(piece[2..].bytes());
        }
        String::from_utf8(bytes).unwrap()
    };
    let mut pairs = Vec::new();
    while let Some((key, rest)) = line.split_once('=') {
        assert!(key.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"'), "{key}");
        let (value, len) = if rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            (strings.next().unwrap().unwrap(), strings.byte_offset())
        } else {
            let len = rest.find(|c: char| c.is_whitespace() || "=\"".contains(c)).unwrap();
            (rest[..len].to_owned(), len)
        };
        pairs.push((key.split('.').map(unescape).collect(), value));
        line = rest[len..].strip_prefix([' ', '\n']).unwrap();
    }
    assert_eq!(line, "");
    pairs
}

#[test]
fn no_text_forges_a_field_or_a_line() {
    const HIDDEN: &str = "\0\u{8}\t\n\u{b}\u{c}\r\u{1b}\u{7f}\u{85}\u{9b}\u{61c}\u{200f}\u{2028}\u{2029}\u{202e}\u{2066}";
    let alphabet: Vec<char> =
        HIDDEN.chars().chain(" \u{a0}=\"\\.%,:{}[]a0é€ا語🦀".chars()).collect();
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..3000 {
        let [message, key, text]: [String; 3] = [(); 3].map(|()| {
            (0..random.usize(..6)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
        });
        let value = BTreeMap::from([(key.clone(), BTreeMap::from([(key.clone(), text.clone())]))]);
        let (logfmt, json) = (line::<Logfmt>(&message, &value), line::<Json>(&message, &value));
        for line in [&logfmt, &json] {
            assert!(!line.strip_suffix('\n').unwrap().contains(|c| HIDDEN.contains(c)), "{line:?}");
        }
        let pair = |path: &[&str], value: &str| {
            (path.iter().map(|&part| part.to_owned()).collect(), value.to_owned())
        };
        let expected = [
            pair(&["level"], "info"),
            pair(&["msg"], &message),
            pair(&["v", &key, &key], &text),
            pair(&["end"], "1"),
        ];
        assert_eq!(parse_logfmt(&logfmt), expected);
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&json).unwrap(),
            json!({"level": "info", "msg": message, "v": value, "end": 1})
        );
    }
}

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[reflect(secret)]
struct Token(pub &'static str);

#[test]
fn secrets_are_masked() {
    #[derive(Reflect)]
    struct Login {
        pub user: &'static str,
        #[reflect(secret)]
        pub pins: Vec<u16>,
        pub token: Option<Token>,
    }

    let login = Login { user: "ada", pins: vec![1234], token: Some(Token("hunter2")) };
    assert_eq!(
        spelled(&login),
        [
            "v.user=ada v.pins=<secret> v.token=<secret>",
            r#"{"user":"ada","pins":"<secret>","token":"<secret>"}"#
        ]
    );
}

#[test]
fn a_secret_shows_through_no_other_form() {
    #[derive(Reflect)]
    #[reflect(text)]
    struct Shown {
        #[reflect(secret)]
        password: String,
    }

    impl fmt::Display for Shown {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(&self.password)
        }
    }

    impl std::str::FromStr for Shown {
        type Err = String;

        fn from_str(password: &str) -> Result<Self, String> {
            Ok(Self { password: password.into() })
        }
    }

    #[derive(Reflect)]
    struct Coded(pub Token);

    impl serde::Serialize for Coded {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_str(self.0.0)
        }
    }

    #[derive(Reflect)]
    struct With {
        #[serde(serialize_with = "serde::Serialize::serialize")]
        pub tokens: Vec<Token>,
    }

    #[derive(Reflect)]
    struct Flat {
        #[serde(flatten)]
        #[reflect(secret)]
        pub address: Address,
    }

    #[derive(Reflect)]
    #[serde(transparent)]
    struct Transparent(#[reflect(secret)] pub &'static str);

    #[derive(Reflect)]
    #[serde(tag = "kind")]
    enum Tagged {
        Whole(#[reflect(secret)] Address),
    }

    let token = || Token("hunter2");
    let address = || Address { city: "hunter2" };
    for lines in [
        spelled(&token()),
        spelled(&[Box::new(token())]),
        spelled(&BTreeMap::from([(token(), 1)])),
        spelled(&Any::new(token())),
        spelled(&Mutex::new(token())),
        spelled(&Shown { password: "hunter2".into() }),
        spelled(&Coded(token())),
        spelled(&With { tokens: vec![token()] }),
        spelled(&Flat { address: address() }),
        spelled(&Transparent("hunter2")),
        spelled(&Tagged::Whole(address())),
    ] {
        for line in lines {
            assert!(!line.contains("hunter2") && !line.contains("<error"), "{line}");
        }
    }
}

#[test]
fn a_part_of_a_secret_is_masked_too() {
    let token = Token("hunter2");
    let part = Value::of(&token).field(0).unwrap();
    assert_eq!(line::<Logfmt>("m", part), "level=info msg=m v=<secret> end=1\n");
}

/// Serde code that fails, or else panics.
#[derive(Reflect)]
struct Broken(pub bool);

impl serde::Serialize for Broken {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        assert!(!self.0, "broken");
        Err(serde::ser::Error::custom("out of\nink"))
    }
}

#[test]
fn a_value_that_fails_leaves_the_rest_of_the_line_whole() {
    assert_eq!(
        spelled(&(1, [Broken(false)])),
        [r#"v="<error: at `1[0]`: out of\nink>""#, r#""<error: at `1[0]`: out of\nink>""#]
    );
}

#[test]
fn a_logger_outlives_a_value_that_panics() {
    let mut sink = Vec::new();
    let mut log = Logger::<Logfmt, _>::new(&mut sink);
    let record = || log.info("lost").field("v", &[[Broken(true)]]).write();
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(record)).is_err());
    log.info("next").field("v", &[1]).write().unwrap();
    assert_eq!(sink, b"level=info msg=next v.0=1\n");
}

#[test]
fn records_below_the_level_are_dropped_unread() -> io::Result<()> {
    let mut sink = Vec::new();
    let mut log = Logger::<Logfmt, _>::new(&mut sink).level(Level::Warn).with("host", &["a"]);
    log.debug("one").field("v", &Broken(true)).write()?;
    log.info("two").write()?;
    log.warn("three").write()?;
    log.error("four").field("n", &4).write()?;
    assert_eq!(sink, b"level=warn msg=three host.0=a\nlevel=error msg=four host.0=a n=4\n");
    Ok(())
}

#[test]
fn a_line_that_the_sink_refuses_is_kept() {
    let mut small = [0; 4];
    let mut log = Logger::<Logfmt, _>::new(&mut small[..]);
    assert_eq!(log.info("m").write().unwrap_err().kind(), io::ErrorKind::WriteZero);
    assert_eq!(log.last_line(), b"level=info msg=m\n");
}
