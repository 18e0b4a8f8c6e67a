//! `range`, `len` and `pattern`: each rule, inside each wrapper, by each way of making a value.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::num::NonZeroU8;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use rtype::json::{self, Decoder};
use rtype::{Any, Builder, Error, ErrorKind, Number, Reflect, Rule, Type, Value};

use crate::{fault, read};

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Newtype<T>(pub T);

/// A struct with the field `x` and no rule, which can hold what a rule refuses.
#[derive(Reflect)]
struct Free<T> {
    pub x: T,
}

/// Makes a `ty` from `free` in every way. Each gives the `fault`, or else succeeds.
#[track_caller]
fn every_way(ty: Type, free: Value<'_>, good: &str, fault: Option<&str>) {
    let text = json::to_string(free).unwrap();
    let edited = |edit: &dyn Fn(rtype::ValueMut<'_>) -> Result<(), Error>| {
        let mut target = json::from_str_as(ty, good).unwrap();
        let before = json::to_string(target.value()).unwrap();
        let outcome = edit(target.value_mut());
        assert!(outcome.is_ok() || json::to_string(target.value()).unwrap() == before);
        outcome.map(|()| target)
    };
    let x = json::to_string(free.field("x").unwrap()).unwrap();
    let patch = format!(r#"[{{"op": "replace", "path": "/x", "value": {x}}}]"#);
    let ways: [(&str, Result<Any, Error>); 6] = [
        ("json", json::from_str_as(ty, &text)),
        ("collecting", Decoder::new().collect_errors(true).decode_as(ty, &text)),
        ("from_value", json::from_value_as(ty, free)),
        ("convert", free.convert(ty)),
        ("merge", edited(&|target| Decoder::new().merge(target, &text))),
        ("patch", edited(&|target| Decoder::new().patch(target, &patch))),
    ];
    for (way, outcome) in ways {
        agrees(way, &text, outcome.map(drop), fault);
    }
    #[cfg(feature = "cbor")]
    {
        let bytes = rtype::cbor::to_vec(free).unwrap();
        agrees("cbor", &text, rtype::cbor::Decoder::new().decode_as(ty, &bytes).map(drop), fault);
    }
    #[cfg(feature = "msgpack")]
    {
        let bytes = rtype::msgpack::to_vec(free).unwrap();
        agrees(
            "msgpack",
            &text,
            rtype::msgpack::Decoder::new().decode_as(ty, &bytes).map(drop),
            fault,
        );
    }
    #[cfg(feature = "serde")]
    {
        use serde::de::DeserializeSeed;
        let read =
            rtype::serde::Seed::new(ty).deserialize(&mut serde_json::Deserializer::from_str(&text));
        let message = read.err().map(|error| error.to_string());
        assert_eq!(message.is_some(), fault.is_some(), "bridge: {text}: {message:?}");
        assert!(message.unwrap_or_default().contains(fault.unwrap_or_default()), "bridge: {text}");
    }
}

#[track_caller]
fn agrees(way: &str, text: &str, outcome: Result<(), Error>, fault: Option<&str>) {
    let found = outcome.err().map(|it| (it.kind(), it.path().to_string(), it.message().to_owned()));
    let expected = fault.map(|message| (ErrorKind::Invalid, "x".to_owned(), message.to_owned()));
    assert_eq!(found, expected, "{way}: {text}");
}

/// Tries a rule on a field of this type, bare and inside each wrapper.
macro_rules! rule {
    ([$($rule:tt)*] $ty:ty: $($good:expr),+; $($bad:expr => $message:expr),+) => {{
        let cases: Vec<($ty, Option<&str>)> = vec![$(($good, None),)+ $(($bad, Some($message)),)+];
        rule!(@wrapped [$($rule)*] cases, $ty, |x| x);
        rule!(@wrapped [$($rule)*] cases, Option<$ty>, Some);
        rule!(@wrapped [$($rule)*] cases, Option<Box<Newtype<$ty>>>, |x| Some(Box::new(Newtype(x))));
    }};
    (@wrapped [$($rule:tt)*] $cases:ident, $ty:ty, $wrap:expr) => {{
        #[derive(Reflect)]
        struct Ruled {
            #[reflect($($rule)*)]
            pub x: $ty,
        }
        let free = |x| Free::<$ty> { x: $wrap(x) };
        let good = json::to_string(&free($cases[0].0.clone())).unwrap();
        for (x, fault) in $cases.clone() {
            let (ruled, text) = (Ruled { x: free(x.clone()).x }, stringify!($ty));
            agrees("validate", text, Value::of(&ruled).validate(), fault);
            let mut builder = Builder::new(Type::of::<Ruled>());
            builder.field("x").unwrap().set(ruled.x).unwrap();
            agrees("builder", text, builder.build().map(drop), fault);
            every_way(Type::of::<Ruled>(), Value::of(&free(x)), &good, fault);
        }
    }};
}

const LIMIT: u16 = 600;

#[test]
fn ranges_hold_everywhere() {
    rule!([range = 1..=LIMIT] u16: 1, 600;
        0 => "expected at least 1 and at most 600, found 0",
        601 => "expected at least 1 and at most 600, found 601");
    rule!([range = -5..5] i8: -5, 0, 4;
        -6 => "expected at least -5 and less than 5, found -6",
        5 => "expected at least -5 and less than 5, found 5");
    rule!([range = (1 << 53) + 1..] u64: (1 << 53) + 1, u64::MAX;
        1 << 53 => "expected at least 9007199254740993, found 9007199254740992");
    rule!([range = ..=0.1] f32: 0.1, -1e30;
        0.100_000_01 => "expected at most 0.1, found 0.10000001");
    rule!([range = 0..1] f64: 0.0, 0.5;
        1.0 => "expected at least 0.0 and less than 1.0, found 1.0",
        -1e-300 => "expected at least 0.0 and less than 1.0, found -1e-300");
}

#[test]
fn lengths_hold_everywhere() {
    rule!([len = 2..=3] String: "ab".into(), "abc".into(), "🦀🦀🦀".into(), "é\n".into();
        "é".into() => "expected 2 to 3 characters, found 1",
        "abcd".into() => "expected 2 to 3 characters, found 4");
    rule!([len = 1..] Vec<u8>: vec![1], vec![1, 2];
        vec![] => "expected at least 1 element, found 0");
}

#[test]
#[cfg(feature = "pattern")]
fn patterns_hold_everywhere() {
    rule!([pattern = r"^\d+$", len = ..4] String: "1".into(), "123".into();
        "1234".into() => "expected at most 3 characters, found 4",
        "1a".into() => r"expected text that matches `^\d+$`, found other text");
}

/// Whether a newtype with the rule takes each of these documents.
macro_rules! takes {
    ([$($rule:tt)*] $ty:ty: $($good:expr),*; $($bad:expr),*) => {{
        #[derive(Reflect, Debug, PartialEq)]
        struct Ruled(#[reflect($($rule)*)] pub $ty);
        $(assert!(read::<Ruled>($good).is_ok(), "{}", $good);)*
        $(assert_eq!(fault::<Ruled>($bad), (ErrorKind::Invalid, String::new(), 0), "{}", $bad);)*
    }};
}

#[test]
#[cfg(feature = "pattern")]
fn patterns_mean_what_they_do_in_javascript() {
    takes!([pattern = "b"] String: r#""abc""#; r#""ac""#);
    // One that matches empty text, and one with too many states for a table.
    takes!([pattern = "^$"] String: r#""""#; r#""é""#);
    takes!([pattern = "a[ab]{15}$"] String: r#""babbbbbbbbbbbbbbb""#; r#""abbbbbbbbbbbbbbbb""#);
    takes!([pattern = r"^\d\w$"] String: r#""1_""#; r#""٣a""#, r#""1é""#, r#""1a\n""#);
    takes!([pattern = r"^[^\D5]\W$"] String: r#""1é""#; r#""5é""#, r#""٣é""#);
    takes!([pattern = r"^\s$"] String: r#""\ufeff""#, r#""\u000b""#; r#""\u0085""#);
    takes!([pattern = "^.$"] String: r#""🦀""#; r#""\r""#, r#""\u2028""#);
    takes!([pattern = r"a\b"] String: r#""aé""#; r#""ab""#);
    takes!([pattern = r"^[\p{Lu}0-9-_]\/$"] String: r#""É/""#, r#""-/""#; r#""é/""#);
}

#[test]
fn every_kind_of_field_takes_its_rule() {
    takes!([range = ..u128::MAX] u128: "340282366920938463463374607431768211454"; "340282366920938463463374607431768211455");
    takes!([range = i128::MIN + 1..=5_000_000_000] i128: "5000000000"; "5000000001", "-170141183460469231731687303715884105728");
    takes!([range = i64::MIN..0] i64: "-9223372036854775808", "-1"; "0", "9223372036854775807");
    takes!([range = 1..256] u8: "255"; "0");
    takes!([range = ..=9] NonZeroU8: "9"; "10");
    takes!([range = -1..=1] Option<i64>: "-1", "null"; "-2", "2");
    takes!([range = 1..] std::cell::OnceCell<u8>: "1", "null"; "0");
    takes!([range = 1..] usize: "1"; "0");
    takes!([range = 1..] Option<Option<u8>>: "null", "1"; "0");
    takes!([range = 1.., text] u64: r#""1""#; r#""0""#);
    takes!([range = 1.., text] Option<u64>: "null", r#""1""#; r#""0""#);
    takes!([len = 2] Cow<'static, str>: r#""éé""#; r#""é""#);
    takes!([len = 1..] Newtype<Arc<str>>: r#""a""#; r#""""#);
    takes!([len = ..2] Box<[u8]>: "[1]"; "[1, 2]");
    takes!([len = 2..] BTreeSet<u8>: "[1, 2]"; "[1]");
    takes!([len = ..=1] BTreeMap<String, u8>: "{}"; r#"{"a": 1, "b": 2}"#);
    #[cfg(feature = "base64")]
    takes!([len = 2, base64] Vec<u8>: r#""AAA=""#; r#""AA==""#);
}

#[derive(Reflect, Debug, PartialEq)]
struct Port(#[reflect(range = Self::FIRST..)] pub u16);

impl Port {
    const FIRST: u16 = 1;
}

#[derive(Reflect, Debug, PartialEq)]
enum Shape {
    One(#[reflect(range = 1..)] u8),
    Two(u8, #[reflect(len = 1..)] String),
    Named {
        #[reflect(range = 0.1..)]
        side: f32,
    },
}

#[derive(Reflect, Debug, PartialEq)]
struct Paging {
    #[reflect(range = ..=100, default = 10)]
    pub limit: u8,
}

#[derive(Reflect, Debug, PartialEq)]
struct Request {
    pub ports: Vec<Port>,
    pub shapes: Vec<Shape>,
    #[serde(flatten)]
    pub paging: Paging,
    #[reflect(secret, range = 1000..)]
    pub pin: Option<u16>,
}

#[test]
fn every_fault_has_its_place_and_no_secret() {
    let good = r#"{"ports": [1], "shapes": [{"One": 2}, {"Two": [0, "a"]}, {"Named": {"side": 3}}], "limit": 4, "pin": 5555}"#;
    let damages = [
        ("1", "0", "ports[0]"),
        ("2", "0", "shapes[0].One"),
        (r#""a""#, r#""""#, "shapes[1].Two.1"),
        ("3", "0", "shapes[2].Named.side"),
        ("4", "101", "limit"),
        ("5555", "987", "pin"),
    ];
    assert!(read::<Request>(good).is_ok());
    assert_eq!(read::<Request>(r#"{"ports": [], "shapes": []}"#).unwrap().paging.limit, 10);
    for (old, new, path) in damages {
        let text = good.replacen(old, new, 1);
        assert_eq!(
            fault::<Request>(&text),
            (ErrorKind::Invalid, path.into(), good.find(old).unwrap())
        );
    }
    let text = damages
        .iter()
        .rev()
        .fold(good.to_owned(), |text, (old, new, _)| text.replacen(old, new, 1));
    let first = Decoder::new().collect_errors(true).decode::<Request>(&text).unwrap_err();
    let all = Vec::from_iter([&first].into_iter().chain(first.related()));
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.path().to_string())), damages.map(|it| it.2));
    assert!(!format!("{all:?} {first}").contains("987"));

    let request = Request { pin: Some(987), ..json::from_str(good).unwrap() };
    assert!(!Value::of(&request).validate().unwrap_err().to_string().contains("987"));
}

#[test]
fn nan_is_in_no_range() {
    let error = Value::of(&Shape::Named { side: f32::NAN }).validate().unwrap_err();
    assert_eq!(error.message(), "expected at least 0.1, found NaN");
}

#[test]
fn defaults_are_checked() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Named {
        #[serde(default)]
        #[reflect(len = 1..)]
        pub name: String,
    }
    assert_eq!(fault::<Named>("{}"), (ErrorKind::Invalid, "name".into(), 0));
}

#[test]
fn generic_borrowing_and_serde_types_are_checked() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Few<T, const N: usize>(#[reflect(len = ..=N)] pub Vec<T>);
    assert!(read::<Few<u8, 1>>("[1]").is_ok() && read::<Few<u8, 1>>("[1, 2]").is_err());

    #[derive(Reflect, Debug)]
    struct Word<'a>(#[reflect(len = 1..)] pub &'a str);
    assert_eq!(
        json::from_str_borrowed::<Word<'_>>(r#""""#).unwrap_err().kind(),
        ErrorKind::Invalid
    );

    #[derive(Reflect, serde::Deserialize, Debug, PartialEq)]
    struct Tree {
        #[reflect(range = 1..)]
        #[serde(deserialize_with = "serde::Deserialize::deserialize")]
        size: u8,
        #[reflect(len = ..2)]
        children: Vec<Self>,
    }
    let leaf = r#"{"size": 1, "children": []}"#;
    assert_eq!(fault::<Tree>(&leaf.replace('1', "0")).1, "size");
    assert_eq!(fault::<Tree>(&leaf.replace("[]", &format!("[{leaf}, {leaf}]"))).1, "children");
}

#[test]
fn a_rule_that_a_hidden_pointer_does_not_suit_is_an_error() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Wrong(#[reflect(len = 1..)] pub Newtype<Box<u8>>);
    assert_eq!(fault::<Wrong>("1").0, ErrorKind::Unsupported);
}

#[test]
fn bounds_have_the_class_of_their_field() {
    #[derive(Reflect)]
    struct Bounds {
        #[reflect(range = 0..LIMIT)]
        signed: Option<Box<i32>>,
        #[reflect(range = ..=60 * 60)]
        unsigned: Port,
        #[reflect(range = 0.1f32..=1)]
        float: f32,
    }
    let rules = Vec::from_iter(Type::of::<Bounds>().fields().flat_map(|field| field.rules()));
    let expected = [
        (Included(Number::Signed(0)), Excluded(Number::Signed(600))),
        (Unbounded, Included(Number::Unsigned(3600))),
        (Included(Number::Float(0.1)), Included(Number::Float(1.0))),
    ];
    assert_eq!(rules, expected.map(|(min, max)| Rule::Range { min, max }));
}

#[test]
fn rules_hold_for_what_the_default_of_a_struct_gives() {
    #[derive(Reflect, Default, Debug, PartialEq)]
    #[serde(default, rename_all = "UPPERCASE")]
    struct Pool {
        #[reflect(range = 1..)]
        pub size: u8,
        #[reflect(len = ..9)]
        pub name: String,
    }
    assert_eq!(read::<Pool>(r#"{"SIZE": 1}"#).unwrap(), Pool { size: 1, name: String::new() });
    for text in ["{}", r#"{"NAME": "db"}"#] {
        let fault = fault::<Pool>(text);
        assert_eq!((fault.0, &*fault.1), (ErrorKind::Invalid, "SIZE"));
    }
}

#[test]
fn rules_hold_for_what_a_conversion_or_a_parser_gives() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(from = "u8")]
    struct Stars(#[reflect(range = 1..=5)] u8);

    impl From<u8> for Stars {
        fn from(count: u8) -> Self {
            Self(count)
        }
    }

    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(text)]
    enum Host {
        Named(#[reflect(len = 1..)] String),
    }

    impl std::str::FromStr for Host {
        type Err = std::convert::Infallible;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            Ok(Self::Named(text.into()))
        }
    }

    impl std::fmt::Display for Host {
        fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            let Self::Named(name) = self;
            out.write_str(name)
        }
    }

    assert_eq!(
        read::<(Stars, Host)>(r#"[5, "db"]"#).unwrap(),
        (Stars(5), Host::Named("db".into()))
    );
    assert_eq!(fault::<Vec<Stars>>("[6]").0, ErrorKind::Invalid);
    assert_eq!(fault::<Vec<Host>>(r#"[""]"#).0, ErrorKind::Invalid);
}

#[test]
fn a_schema_requires_a_key_whose_default_breaks_its_rule() {
    #[derive(Reflect, Default)]
    #[serde(default)]
    struct Pool {
        #[reflect(range = 1..)]
        pub size: u8,
        #[reflect(default = "", len = 1..)]
        pub name: String,
        #[reflect(default = 3, range = 1..)]
        pub tries: u8,
    }
    let schema = rtype::schema::of::<Pool>().unwrap().to_string();
    assert!(schema.contains(r#""required":["size","name"]"#), "{schema}");
    assert!(schema.contains(r#""default":3"#), "{schema}");
    assert_eq!(schema.matches(r#""default""#).count(), 1, "{schema}");
}

/// A type with a rule, whose default, conversion and parser all give what breaks it.
#[derive(Reflect, Default, Debug, Clone, PartialEq)]
struct Level(#[reflect(range = 1..)] pub u8);

impl From<u8> for Level {
    fn from(level: u8) -> Self {
        Self(level)
    }
}

impl From<&Level> for u8 {
    fn from(level: &Level) -> Self {
        level.0
    }
}

impl std::str::FromStr for Level {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.0)
    }
}

#[test]
fn rules_hold_inside_what_a_default_or_a_conversion_makes() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(from = "u8")]
    struct Levels(pub Vec<Level>);

    impl From<u8> for Levels {
        fn from(level: u8) -> Self {
            Self(vec![Level(level)])
        }
    }

    macro_rules! refuses {
        ($([$($outer:meta)?] [$($inner:meta)?] $ty:ty: $bad:literal, $good:literal;)*) => {$({
            #[derive(Reflect, Debug, PartialEq)]
            $(#[derive(Default)] #[$outer])?
            struct Owner {
                $(#[$inner])?
                pub x: $ty,
            }
            let (kind, path, _) = fault::<Owner>($bad);
            assert!(kind == ErrorKind::Invalid && path.starts_with('x'), "{kind:?} at {path}");
            let good = read::<Owner>(concat!(r#"{"x":"#, $good, "}")).unwrap();
            Value::of(&good).validate().unwrap();
            let schema = rtype::schema::of::<Owner>().unwrap().to_string();
            assert!(schema.contains(r#""required":["x"]"#), "{schema}");
            if $bad == "{}" {
                let ty = Type::of::<Owner>();
                for built in [Builder::new(ty).build(), Builder::in_order(ty, |it| it.set_default())] {
                    assert_eq!(built.unwrap_err().kind(), ErrorKind::Invalid);
                }
            }
        })*};
    }
    refuses! {
        [] [serde(default)] Level: "{}", "1";
        [] [serde(default)] (u8, Box<Level>): "{}", "[0, 1]";
        [serde(default)] [] [Level; 1]: "{}", "[1]";
        [] [tag(json = ",omitzero")] Level: "{}", "1";
        [] [] Levels: r#"{"x": 0}"#, "1";
        [] [reflect(proxy = u8)] Level: r#"{"x": 0}"#, "1";
        [] [reflect(text)] Level: r#"{"x": "0"}"#, r#""1""#;
        [] [reflect(text, default = Level(0))] Level: "{}", r#""1""#;
    }
}

#[test]
fn a_field_that_is_never_read_may_start_against_the_rules_of_its_type() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Job {
        #[serde(skip)]
        pub level: Level,
    }
    assert_eq!(read::<Job>("{}").unwrap(), Job { level: Level(0) });
}
