//! What each kind of type looks like as JSON.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::IpAddr;
use std::num::NonZeroU8;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use rtype::json::{self, Decoder, Raw};
use rtype::{Error, ErrorKind, Reflect, Registry, Type};

use crate::{fault, read, round_trip};

#[derive(Reflect, Debug, PartialEq, Clone, Default)]
struct Pos {
    pub x: i32,
    pub y: i32,
}

const POS: Pos = Pos { x: 1, y: 2 };

#[test]
fn standard_types_have_serdes_forms() {
    round_trip(((), true, 'é', -5i8, u128::MAX), &format!(r#"[null,true,"é",-5,{}]"#, u128::MAX));
    round_trip(
        (Some(Box::new(1u8)), None::<u8>, [[0.5f32; 2]; 1], [0u8; 0]),
        "[1,null,[[0.5,0.5]],[]]",
    );
    round_trip((VecDeque::from([1]), BTreeSet::from([2]), Arc::<[u8]>::from([3])), "[[1],[2],[3]]");
    round_trip(
        (Rc::<str>::from("a"), Cow::<str>::from("b"), RefCell::new(NonZeroU8::MIN)),
        r#"["a","b",1]"#,
    );
    round_trip(Duration::new(1, 2), r#"{"secs":1,"nanos":2}"#);
    round_trip((IpAddr::from([127, 0, 0, 1]), 1..2), r#"["127.0.0.1",{"start":1,"end":2}]"#);
    round_trip([Ok(1), Err("no".to_string())], r#"[{"Ok":1},{"Err":"no"}]"#);
}

#[test]
fn map_keys_are_quoted() {
    round_trip(BTreeMap::from([(-1, 'a'), (2, 'b')]), r#"{"-1":"a","2":"b"}"#);
    round_trip(BTreeMap::from([(true, ())]), r#"{"true":null}"#);
    round_trip(HashMap::from([("a\"".to_string(), 1)]), r#"{"a\"":1}"#);
    for key in ["", " 1", "1 ", "1.0", "01", "x"] {
        assert_eq!(
            fault::<BTreeMap<u8, u8>>(&format!(r#"{{"{key}":1}}"#)).0,
            ErrorKind::TypeMismatch
        );
    }
    assert_eq!(fault::<BTreeMap<u8, u8>>(r#"{"256":1}"#).0, ErrorKind::Overflow);
    assert_eq!(
        json::to_string(&BTreeMap::from([((1, 2), 3)])).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn lists_of_every_length_keep_their_elements() {
    #[derive(Reflect, Debug, PartialEq, Clone)]
    #[repr(align(64))]
    struct Aligned(pub u8);

    for len in (0..70).chain([127, 128, 129, 1024, 1025, 5000]) {
        let value: (Vec<String>, Vec<()>, Vec<Aligned>, Vec<u8>) = (
            (0..len).map(|n| n.to_string()).collect(),
            vec![(); len],
            vec![Aligned(1); len],
            vec![2; len],
        );
        let text = json::to_string(&value).unwrap();
        round_trip(value, &text);
    }
    round_trip(
        vec![vec![vec![vec![vec![vec![vec![vec![1, 2]], vec![]]]]]]],
        "[[[[[[[[1,2]],[]]]]]]]",
    );
}

#[test]
fn strings_of_every_length_are_escaped_as_serde_json_escapes_them() {
    for len in 0..70 {
        for odd in ['a', '"', '\\', '\n', '\0', '\x1f', '\x7f', 'é', '\u{2028}', '🦀'] {
            for at in 0..=len {
                let text = format!("{}{odd}{}", "x".repeat(at), "y".repeat(len - at));
                round_trip(text.clone(), &serde_json::to_string(&text).unwrap());
            }
        }
    }
    assert_eq!(read::<String>(r#""\ud83e\udd80\u00e9\/\b\f""#).unwrap(), "🦀é/\x08\x0c");
}

#[test]
fn pretty_output_is_serde_jsons() {
    let value = (
        BTreeMap::from([("a:,[", vec![vec![], vec![1, 2]]), ("b\\", vec![])]),
        BTreeMap::<u8, u8>::new(),
    );
    assert_eq!(
        json::to_string_pretty(&value).unwrap(),
        serde_json::to_string_pretty(&value).unwrap()
    );
    let (long, mut file) = (vec![value; 3000], Vec::new());
    json::Encoder::new().pretty(true).to_writer(&mut file, &long).unwrap();
    assert!(file == serde_json::to_vec_pretty(&long).unwrap());
}

#[test]
fn raw_and_untyped_json_are_indented_alike_at_any_depth() {
    let mut text =
        String::from(r#"{ "a\\" : [ ] , "b\"[,:" : { } , "c" : [ -1.5 , true , "é " ] }"#);
    for level in 0..50 {
        let theirs: serde_json::Value = serde_json::from_str(&text).unwrap();
        let expected = serde_json::to_string_pretty(&[theirs]).unwrap();
        let (raw, any) = (json::Raw::new(&text), json::from_str::<rtype::Any>(&text));
        assert_eq!(json::to_string_pretty(&[raw.unwrap()]).unwrap(), expected);
        assert_eq!(json::to_string_pretty(&[any.unwrap()]).unwrap(), expected);
        text = if level % 3 == 0 { format!("{{\"k\":\n{text}}}") } else { format!("[{text},\t0]") };
    }
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    for text in [
        "\u{feff}{\"x\":1,\"y\":2}",
        "\r\n{\r\n\t\"y\" : 2 ,\r\n\r\n\t\"\\u0078\":1\r\n}\r\n",
        "[1,2]",
    ] {
        assert_eq!(read::<Pos>(text).unwrap(), POS, "{text}");
    }
}

#[test]
fn absent_keys_take_their_defaults() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Job {
        pub note: Option<String>,
        #[serde(default = "three", rename = "n", alias = "count")]
        pub tries: u8,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tags: Vec<u8>,
        #[serde(skip)]
        cache: u8,
    }
    fn three() -> u8 {
        3
    }

    let job = || Job { note: None, tries: 3, tags: vec![], cache: 0 };
    round_trip(job(), r#"{"note":null,"n":3}"#);
    assert_eq!(read::<Job>(r#"{"cache":1}"#).unwrap(), job());
    assert_eq!(fault::<Job>(r#"{"n":1,"count":2}"#), (ErrorKind::Duplicate, String::new(), 7));
}

macro_rules! enum_with {
    ($name:ident $(, $($attribute:tt)*)?) => {
        #[derive(Reflect, Debug, PartialEq)]
        $(#[serde($($attribute)*)])?
        enum $name {
            Unit,
            Newtype(Pos),
            Struct { a: u8 },
        }
    };
}

enum_with!(External);
enum_with!(Internal, tag = "t");
enum_with!(Adjacent, tag = "t", content = "c");
enum_with!(Untagged, untagged);

#[test]
fn enums_have_all_four_forms() {
    round_trip(
        [External::Unit, External::Newtype(POS), External::Struct { a: 1 }],
        r#"["Unit",{"Newtype":{"x":1,"y":2}},{"Struct":{"a":1}}]"#,
    );
    round_trip(
        [Internal::Unit, Internal::Newtype(POS), Internal::Struct { a: 1 }],
        r#"[{"t":"Unit"},{"t":"Newtype","x":1,"y":2},{"t":"Struct","a":1}]"#,
    );
    round_trip(
        [Adjacent::Unit, Adjacent::Newtype(POS), Adjacent::Struct { a: 1 }],
        r#"[{"t":"Unit"},{"t":"Newtype","c":{"x":1,"y":2}},{"t":"Struct","c":{"a":1}}]"#,
    );
    round_trip(
        [Untagged::Unit, Untagged::Newtype(POS), Untagged::Struct { a: 1 }],
        r#"[null,{"x":1,"y":2},{"a":1}]"#,
    );
}

#[test]
fn a_tag_may_stand_anywhere_with_the_same_values_and_errors() {
    assert_eq!(read::<Internal>(r#"{"x":1,"t":"Newtype","y":2}"#).unwrap(), Internal::Newtype(POS));
    assert_eq!(
        read::<Adjacent>(r#"{"c":{"a":1},"z":0,"t":"Struct"}"#).unwrap(),
        Adjacent::Struct { a: 1 }
    );
    for text in [r#"{"t":"Struct","a":true}"#, r#"{"a":true,"t":"Struct"}"#] {
        assert_eq!(
            fault::<Internal>(text),
            (ErrorKind::TypeMismatch, "a".into(), text.find("true").unwrap())
        );
    }
    for text in [r#"{"t":"Struct","a":1,"t":"Struct"}"#, r#"{"a":1,"t":"Struct","t":"Struct"}"#] {
        assert_eq!(fault::<Internal>(text), (ErrorKind::Duplicate, String::new(), 20));
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Flat<T> {
    pub id: u8,
    #[serde(flatten)]
    pub rest: T,
}

#[test]
fn whatever_has_keys_can_be_flattened() {
    round_trip(Flat { id: 1, rest: POS }, r#"{"id":1,"x":1,"y":2}"#);
    round_trip(
        Flat { id: 1, rest: BTreeMap::from([(7u128, u128::MAX)]) },
        &format!(r#"{{"id":1,"7":{}}}"#, u128::MAX),
    );
    round_trip(Flat { id: 1, rest: External::Unit }, r#"{"id":1,"Unit":null}"#);
    round_trip(Flat { id: 1, rest: Internal::Struct { a: 2 } }, r#"{"id":1,"t":"Struct","a":2}"#);
    round_trip(
        Flat { id: 1, rest: Adjacent::Struct { a: 2 } },
        r#"{"id":1,"t":"Struct","c":{"a":2}}"#,
    );
    round_trip(Flat { id: 1, rest: None::<Internal> }, r#"{"id":1}"#);
    let raw = read::<Flat<Raw>>(r#"{"a": 1.50,"id":1}"#).unwrap();
    assert_eq!(json::to_string(&raw).unwrap(), r#"{"id":1,"a": 1.50}"#);
    let many: BTreeMap<String, u8> = (0..100).map(|n| (format!("k\n{n:02}"), n)).collect();
    let text = json::to_string(&Flat { id: 1, rest: many.clone() }).unwrap();
    round_trip(Flat { id: 1, rest: many }, &text);
}

#[test]
fn a_flattened_option_is_none_only_without_its_keys() {
    assert_eq!(read::<Flat<Option<Pos>>>(r#"{"id":1,"z":0}"#).unwrap().rest, None);
    assert_eq!(
        fault::<Flat<Option<Pos>>>(r#"{"id":1,"x":"1","y":2}"#),
        (ErrorKind::TypeMismatch, "x".into(), 12)
    );
    assert_eq!(fault::<Flat<Option<Pos>>>(r#"{"id":1,"x":1}"#).0, ErrorKind::MissingField);
}

#[test]
fn keys_that_a_flattened_part_uses_are_known() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Size {
        Square { side: u8 },
        Rect { w: u8, h: u8 },
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "t", deny_unknown_fields)]
    enum Shape {
        Box {
            #[serde(flatten)]
            size: Size,
        },
    }

    round_trip(Shape::Box { size: Size::Rect { w: 1, h: 2 } }, r#"{"t":"Box","w":1,"h":2}"#);
    assert_eq!(
        fault::<Shape>(r#"{"t":"Box","side":1,"w":2}"#),
        (ErrorKind::UnknownField, String::new(), 20)
    );
}

#[test]
fn embedded_structs_follow_gos_rules() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Event {
        #[reflect(embed)]
        pub at: Option<Box<Pos>>,
        #[reflect(embed)]
        pub from: IpAddr,
        #[tag(json = "n,string,omitempty")]
        pub count: u64,
    }

    let from = IpAddr::from([1, 2, 3, 4]);
    round_trip(
        Event { at: Some(Box::new(POS)), from, count: 7 },
        r#"{"x":1,"y":2,"from":"1.2.3.4","n":"7"}"#,
    );
    round_trip(Event { at: None, from, count: 0 }, r#"{"from":"1.2.3.4"}"#);
}

#[test]
fn borrowed_text_points_into_the_input() {
    #[derive(Reflect, Debug)]
    struct Label<'a> {
        pub name: &'a str,
        pub notes: Vec<Cow<'a, str>>,
    }

    let text = String::from(r#"{"name":"a","notes":["b","c\n"]}"#);
    let label: Label<'_> = json::from_str_borrowed(&text).unwrap();
    assert_eq!(label.name.as_ptr(), text[9..].as_ptr());
    assert!(matches!(label.notes[..], [Cow::Borrowed("b"), Cow::Owned(_)]));
    assert_eq!(json::from_str::<Label<'_>>(&text).unwrap_err().kind(), ErrorKind::Lifetime);
    assert!(json::from_str_borrowed::<&str>(r#""\n""#).unwrap_err().message().contains("Cow"));
}

#[test]
fn a_type_with_a_private_field_is_written_but_never_read() {
    #[derive(Reflect, Debug)]
    struct Account {
        balance: i64,
    }

    assert_eq!(json::to_string(&Account { balance: 5 }).unwrap(), r#"{"balance":5}"#);
    let error = json::from_str::<Vec<Account>>("[]").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReadOnly);
    assert!(error.message().contains("`pub`") && error.message().contains("reflect(open)"));
}

#[test]
fn validators_run_on_fields_and_types() {
    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(validate = ordered)]
    struct Span {
        #[reflect(validate = small)]
        pub low: u8,
        pub high: u8,
    }
    fn small(value: &u8) -> Result<(), &'static str> {
        if *value < 10 { Ok(()) } else { Err("too large") }
    }
    fn ordered(span: &Span) -> Result<(), &'static str> {
        if span.low <= span.high { Ok(()) } else { Err("out of order") }
    }

    round_trip(Span { low: 1, high: 2 }, r#"{"low":1,"high":2}"#);
    assert_eq!(
        fault::<[Span; 1]>(r#"[{"low": 11,"high":12}]"#),
        (ErrorKind::Invalid, "[0].low".into(), 9)
    );
    assert_eq!(
        fault::<[Span; 1]>(r#"[{"low":2,"high":1}]"#),
        (ErrorKind::Invalid, "[0]".into(), 1)
    );
}

#[test]
fn a_trait_object_is_read_only_from_a_registry() -> Result<(), Error> {
    #[rtype::interface]
    trait Area {
        fn area(&self) -> u32;
    }
    #[derive(Reflect)]
    #[reflect(implements(Area))]
    struct Square(pub u32);
    impl Area for Square {
        fn area(&self) -> u32 {
            self.0 * self.0
        }
    }

    let text = json::to_string(&(Box::new(Square(3)) as Box<dyn Area>))?;
    assert_eq!(text, format!(r#"{{"{}":3}}"#, Type::of::<Square>().full_name()));
    let mut registry = Registry::new();
    let read = |registry: &Registry, text: &str| {
        Decoder::new().registry(registry).decode::<Box<dyn Area>>(text).map(|it| it.area())
    };
    assert_eq!(
        json::from_str::<Box<dyn Area>>(&text).err().unwrap().kind(),
        ErrorKind::Unsupported
    );
    assert_eq!(read(&registry, &text).unwrap_err().kind(), ErrorKind::NotFound);
    registry.add::<Square>();
    assert_eq!(read(&registry, &text)?, 9);
    assert!(read(&registry, r#"{"u32":3}"#).is_err());
    Ok(())
}

#[test]
fn options_change_how_keys_match() {
    let text = r#"{"X":1,"Y":2,"z":3}"#;
    assert_eq!(Decoder::new().ignore_case(true).decode::<Pos>(text).unwrap(), POS);
    let error =
        Decoder::new().ignore_case(true).deny_unknown_keys(true).decode::<Pos>(text).unwrap_err();
    assert_eq!((error.kind(), error.position().unwrap().offset()), (ErrorKind::UnknownField, 13));
    let twice = r#"{"a":1,"a":2}"#;
    assert_eq!(read::<BTreeMap<String, u8>>(twice).unwrap()["a"], 2);
    let strict = Decoder::new().deny_repeated_keys(true);
    assert_eq!(
        strict.decode::<BTreeMap<String, u8>>(twice).unwrap_err().kind(),
        ErrorKind::Duplicate
    );
    assert_eq!(strict.decode::<rtype::Any>(twice).unwrap_err().kind(), ErrorKind::Duplicate);
    assert_eq!(
        Decoder::new().max_size(12).decode::<Raw>(twice).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
}

#[test]
fn gos_tag_omits_only_what_reads_back() {
    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(Default)]
    struct Scale(pub u8);

    impl Default for Scale {
        fn default() -> Self {
            Self(1)
        }
    }

    #[derive(Reflect, Debug, PartialEq)]
    struct OfFields<'a> {
        #[tag(json = ",omitempty")]
        #[reflect(default = 5)]
        pub tries: u8,
        #[tag(json = ",omitzero")]
        pub scale: Scale,
        #[tag(json = ",omitempty")]
        #[reflect(default = "x")]
        pub name: Cow<'a, str>,
        #[tag(json = ",omitempty")]
        #[serde(default)]
        pub note: Cow<'a, str>,
    }
    let blank = OfFields { tries: 0, scale: Scale(0), name: "".into(), note: "".into() };
    round_trip(blank, r#"{"tries":0,"scale":0,"name":""}"#);

    #[derive(Reflect, Debug, PartialEq)]
    #[serde(default)]
    struct OfStruct {
        #[tag(json = ",omitempty")]
        pub limit: Option<u8>,
        #[tag(json = ",omitempty")]
        pub names: Vec<String>,
    }

    impl Default for OfStruct {
        fn default() -> Self {
            Self { limit: Some(9), names: Vec::new() }
        }
    }
    round_trip(OfStruct { limit: None, names: Vec::new() }, r#"{"limit":null}"#);
}
