use std::collections::BTreeMap;

use rtype::{ErrorKind, Reflect, Type, json};
use rtype_typescript::Declarations;

use crate::tsc::Program;
use crate::{assert_has, read, written};

#[derive(Reflect)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Shape {
    /// Round.
    Circle { radius: f32 },
    #[serde(alias = "box")]
    Square { side: f32 },
}

#[derive(Reflect)]
#[serde(tag = "t", content = "c")]
enum Step {
    Stop,
    Wait(Option<u8>),
    Move(i8, i8),
}

#[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
enum Color {
    Red,
    #[serde(other)]
    Unknown,
}

#[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
#[reflect(discriminant)]
#[repr(i8)]
enum Level {
    Low = -1,
    High = 5,
}

#[derive(Reflect)]
struct Account {
    #[serde(alias = "login")]
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Option<char>>,
    #[reflect(base64)]
    pub key: Vec<u8>,
    #[tag(json = "count,string")]
    pub total: u64,
    #[tag(json = "list")]
    pub numbers: Vec<u8>,
    #[serde(skip)]
    pub cache: u8,
}

#[derive(Reflect, Clone)]
#[serde(from = "Hidden", into = "Hidden")]
struct Celsius(f32);

#[derive(Reflect)]
struct Hidden {
    pub degrees: f32,
}

impl From<Hidden> for Celsius {
    fn from(it: Hidden) -> Self {
        Self(it.degrees)
    }
}

impl From<Celsius> for Hidden {
    fn from(it: Celsius) -> Self {
        Self { degrees: it.0 }
    }
}

#[derive(Reflect)]
struct Chain(pub Option<Box<Chain>>);

#[derive(Reflect)]
#[serde(untagged)]
enum Nested {
    Leaf(u8),
    List(Vec<Nested>),
    Map(BTreeMap<String, Nested>),
    Again(Box<Wrapped>),
}

#[derive(Reflect)]
struct Wrapped(pub Nested);

#[derive(Reflect)]
struct Empty {}

#[derive(Reflect)]
struct Counts(pub BTreeMap<bool, u8>);

macro_rules! aliased {
    ($($field:ident $alias:literal)*) => {
        /// It has more combinations of keys than TypeScript can take.
        #[derive(Reflect)]
        struct Aliased { $(#[serde(alias = $alias)] pub $field: u8),* }
    };
}

aliased!(a "A" b "B" c "C" d "D" e "E" f "F" g "G" h "H" i "I" j "J" k "K" l "L" m "M" n "N" o "O" p "P" q "Q");

#[derive(Reflect)]
struct Id(pub u64);

#[derive(Reflect)]
struct Sizes {
    pub plain: Vec<i64>,
    pub small: u32,
    #[reflect(text)]
    pub text: u128,
    #[reflect(range = 1..=100)]
    pub bounded: Option<usize>,
    #[reflect(range = ..=100)]
    pub half_bounded: i64,
    #[reflect(len = 1..=3)]
    pub ids: Vec<Id>,
    #[reflect(attr = rtype::wire::Like::of::<Vec<bool>>())]
    pub raw: json::Raw,
}

#[test]
fn a_type_has_two_declarations_only_if_its_sides_differ() {
    let mut module = Declarations::new();
    assert_eq!([read::<Level>(&mut module), written::<Level>(&mut module)], ["Level", "Level"]);
    assert_eq!(
        [read::<Shape>(&mut module), written::<Shape>(&mut module)],
        ["ShapeInput", "Shape"]
    );
    assert_eq!(read::<Nested>(&mut module), "Nested");
    assert_has(&module, &[r#"/** Round. */ | { type: "circle"; radius: number }"#]);
}

#[test]
fn a_proxy_does_not_show_its_name() {
    let mut module = Declarations::new();
    written::<Celsius>(&mut module);
    assert_eq!(module.to_string(), "export interface Celsius {\n  degrees: number;\n}\n");
}

#[test]
fn large_integers_are_marked_and_listed() {
    let mut module = Declarations::new();
    written::<Sizes>(&mut module);
    read::<Sizes>(&mut module);
    let places = Vec::from_iter(module.large_integers().map(|it| &*it.place));
    assert_eq!(places, ["Id.0", "Sizes.half_bounded", "Sizes.plain"]);
    assert_has(&module, &["plain: /* i64, inexact past 2^53: use #[reflect(text)] */ number[];"]);
    assert_has(&module, &["text: string;", "raw: boolean[];", "@minItems 1 * @maxItems 3"]);
    assert_has(&module, &["@minimum 1 * @maximum 100 */ bounded: number | null;"]);
}

#[test]
fn a_key_is_required_if_its_default_breaks_its_rule() {
    #[derive(Reflect)]
    struct Pool {
        #[reflect(default = 0, range = 1..)]
        pub size: u8,
        #[reflect(default = 1, range = 1..)]
        pub spare: u8,
    }
    let mut module = Declarations::new();
    read::<Pool>(&mut module);
    assert_has(&module, &["size: number", "spare?: number"]);
}

#[test]
fn a_refused_type_declares_nothing() {
    #[derive(Reflect)]
    struct Job {
        pub id: Id,
        pub run: fn(),
    }
    let mut module = Declarations::new();
    for _ in 0..2 {
        let error = module.for_writing(Type::of::<Vec<Job>>()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("run"), "{error}");
    }
    assert_eq!((&*module.to_string(), module.large_integers().count()), ("export {};\n", 0));
}

/// rtype and the compiler both take each of `good`, and both refuse each of `bad`.
pub fn agree<T: Reflect + 'static>(
    (module, program): (&mut Declarations, &mut Program),
    good: &[&str],
    bad: &[&str],
) {
    let (output, input) = (written::<T>(module), read::<T>(module));
    for text in good {
        let value = json::from_str_as(Type::of::<T>(), text).unwrap();
        program.accepts(&input, text);
        program.accepts(&output, &json::to_string(&value).unwrap());
    }
    for text in bad {
        assert!(json::from_str_as(Type::of::<T>(), text).is_err(), "{text}");
        program.refuses(&input, text);
        program.refuses(&output, text);
    }
}

pub fn add_to(module: &mut Declarations, program: &mut Program) {
    macro_rules! agree {
        ($($ty:ty: $good:expr, $bad:expr;)*) => {$(agree::<$ty>((module, program), &$good, &$bad);)*};
    }
    agree! {
        Shape: [r#"{"type":"box","side":1}"#], [r#"{"type":"circle","side":1}"#];
        Step: [r#"{"t":"Stop"}"#, r#"{"t":"Wait"}"#, r#"{"t":"Move","c":[1,2]}"#], [r#"{"t":"Move","c":[1]}"#];
        Color: [r#""Red""#, r#""Teal""#], ["1"];
        Vec<Level>: ["[-1,5]"], ["[0]"];
        Account: [r#"{"login":"a","key":"AA==","count":"1","list":null}"#, r#"{"name":"a","tags":["x",null],"key":"","count":"1","list":[1]}"#],
            [r#"{"key":"","count":"1","list":[]}"#, r#"{"name":"a","key":"","count":1,"list":[]}"#];
        Celsius: [r#"{"degrees":1}"#], ["1"];
        Chain: ["null"], [];
        Empty: ["{}"], ["1"];
        Counts: [r#"{"true":1}"#], [r#"{"yes":1}"#];
        (u8, [bool; 2], ()): ["[1,[true,false],null]"], ["[1,[true],null]"];
        Result<u8, String>: [r#"{"Ok":1}"#, r#"{"Err":""}"#], [r#"{"Ok":""}"#];
        BTreeMap<i8, u8>: [r#"{"-1":1}"#], [r#"{"a":1}"#];
        BTreeMap<u64, u8>: [r#"{"18446744073709551615":1}"#], [r#"{"a":1}"#];
        BTreeMap<Level, u8>: [r#"{"-1":1}"#], [r#"{"2":1}"#];
        BTreeMap<Color, u8>: [r#"{"Red":1}"#], [r#"{"Red":""}"#];
        std::time::Duration: [r#"{"secs":1,"nanos":2}"#], ["1"];
    }
    let entries = ('a'..='q').map(|key| format!(r#""{key}":1"#));
    let whole = format!("{{{}}}", Vec::from_iter(entries).join(","));
    let (good, bad) = (whole.replace('q', "Q"), whole.replace(r#""q":1"#, r#""q":true"#));
    agree::<Aliased>((module, program), &[&whole, &good], &[&bad, "{}"]);
    let nested = written::<Nested>(module);
    program.accepts(&nested, r#"[1,{"a":[2]}]"#);
    program.refuses(&nested, r#"[1,{"a":[true]}]"#);
    written::<Sizes>(module);
    program.add(r#"(it: Shape): number => it.type === "circle" ? it.radius : it.side;"#.into());
    program.add(r#"(it: Result<number, string>): number => "Ok" in it ? it.Ok : 0;"#.into());
}
