//! A program links the readers and rules that its types need. Tests in one process would lend each
//! other those, so each type here is read in a process of its own.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::process::Command;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rtype::json::{self, Decoder, Object, Raw};
use rtype::{Any, Error, Reflect, SendAny, Type};

const CHOSEN: &str = "RTYPE_LINKING_CASE";

#[derive(Reflect)]
struct Plain {
    pub a: u8,
    pub b: Option<String>,
}

#[derive(Reflect)]
struct Holder<T> {
    pub a: Vec<T>,
}

#[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
enum Named {
    A,
    B,
}

/// A map with this key has one order.
#[derive(Reflect, PartialEq, Eq, Hash)]
enum Only {
    A,
}

#[derive(Reflect)]
enum Fields {
    A { a: u8, b: Option<u8> },
}

#[derive(Reflect)]
enum Mixed {
    A(Plain),
    B(u8, u8),
}

#[derive(Reflect)]
#[serde(tag = "t")]
enum Tagged {
    A { a: u8 },
    B(Option<Plain>),
}

#[derive(Reflect)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    A { a: u8 },
}

#[derive(Reflect)]
#[serde(untagged)]
enum Untagged {
    A { c: u8 },
    B { a: u8 },
}

#[derive(Reflect)]
#[serde(deny_unknown_fields)]
enum StrictVariant {
    A { a: u8 },
}

#[derive(Reflect)]
#[reflect(discriminant)]
enum Numbered {
    A = 1,
}

#[derive(Reflect)]
struct Newtype(pub u8);

#[derive(Reflect)]
struct Gaps(#[serde(skip_serializing_if = "Option::is_none")] pub Option<u8>, pub u8);

#[derive(Reflect)]
#[serde(transparent)]
struct Transparent {
    pub a: Option<u8>,
    pub marker: PhantomData<u8>,
}

#[derive(Reflect)]
#[serde(deny_unknown_fields)]
struct Strict {
    pub a: u8,
}

#[derive(Reflect)]
#[serde(tag = "t")]
struct OwnTag {
    pub a: u8,
}

#[derive(Reflect)]
struct Flat<T> {
    pub z: u8,
    #[serde(flatten)]
    pub rest: T,
}

#[derive(Reflect)]
struct Embeds {
    #[reflect(embed)]
    pub plain: Plain,
}

#[derive(Reflect)]
struct GoTags {
    #[tag(json = "a,omitempty")]
    pub a: Vec<u8>,
    #[tag(json = "b,string")]
    pub b: String,
}

#[derive(Reflect)]
struct OneKeyTwice {
    pub a: Option<u8>,
    #[serde(alias = "a")]
    pub b: Option<u8>,
}

#[derive(Reflect)]
struct FieldDefault {
    #[serde(default)]
    pub a: Ruled,
}

#[derive(Reflect, Default)]
#[serde(default)]
struct StructDefault {
    pub a: u8,
    pub b: u8,
}

#[derive(Reflect)]
struct Skips {
    pub a: u8,
    #[reflect(skip)]
    pub _hidden: u8,
}

#[derive(Reflect)]
struct Unread {
    #[serde(skip_deserializing)]
    pub a: Ipv4Bits,
}

#[derive(Reflect, Default)]
struct Ipv4Bits {
    pub bits: u32,
}

#[derive(Reflect, Default)]
struct Ruled {
    #[reflect(range = 1..)]
    pub a: u8,
}

#[derive(Reflect)]
#[reflect(validate = Validated::check)]
struct Validated {
    pub a: u8,
}

impl Validated {
    fn check(&self) -> Result<(), &'static str> {
        if self.a == 1 { Ok(()) } else { Err("it is not one") }
    }
}

#[derive(Reflect)]
struct Secret {
    #[reflect(secret)]
    pub a: u8,
}

#[derive(Reflect)]
struct Text {
    #[reflect(text)]
    pub a: u8,
}

#[derive(Reflect)]
struct TextInside {
    #[reflect(text)]
    pub a: BTreeMap<String, Box<u8>>,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Foreign {
    a: u8,
}

#[derive(Reflect)]
struct HasForeign {
    pub a: Foreign,
}

#[derive(Reflect)]
struct Tree {
    pub a: Vec<Branch>,
}

#[derive(Reflect)]
struct Branch {
    pub a: Option<Tree>,
    pub b: Named,
}

struct Case {
    ty: Type,
    sample: &'static str,
    rewrite: fn(&Decoder<'_>, &str) -> Result<String, Error>,
}

macro_rules! cases {
    ($($sample:literal: $($ty:ty),+;)*) => {
        [$($(Case {
            ty: Type::of::<$ty>(),
            sample: $sample,
            rewrite: |decoder, text| json::to_string(&decoder.decode::<$ty>(text)?),
        },)+)*]
    };
}

fn cases() -> Vec<Case> {
    Vec::from(cases! {
        "1": u8, i128, f32, NonZeroU8, Newtype, Transparent, Numbered, Box<u8>, RefCell<u8>, Weak<u8>;
        "null": (), PhantomData<u8>, Option<Plain>;
        r#""a""#: char, String, Box<str>, Cow<'static, str>, PathBuf;
        r#""1.2.3.4""#: Ipv4Addr, Option<Ipv4Addr>;
        r#""A""#: Named, Option<Named>, Box<Named>, Rc<Named>, Arc<Mutex<Named>>, std::pin::Pin<Box<Named>>;
        r#"["A"]"#: Vec<Named>, VecDeque<Named>, BTreeSet<Named>, Box<[Named]>, [Named; 1], (Named,);
        "[null,1]": Gaps;
        r#"{"A":1}"#: BTreeMap<Named, u8>, HashMap<Only, u8>;
        r#"{"1":"A"}"#: BTreeMap<u8, Named>;
        r#"{"a":1}"#: Plain, Untagged, Strict, Embeds, OneKeyTwice, StructDefault, Skips, Unread, Ruled,
            Validated, Secret, Any, SendAny, Object, Raw;
        r#"{"a":"1"}"#: Text;
        r#"{"a":{"b":"1"}}"#: TextInside;
        r#"{"a":{"a":1}}"#: FieldDefault, HasForeign;
        r#"{"a":[{"a":1}]}"#: Holder<Plain>, Holder<Ruled>, Holder<Strict>, Holder<Any>;
        r#"{"a":[{"a":{"a":[]},"b":"A"}]}"#: Tree;
        r#"{"a":[1],"b":"\"b\""}"#: GoTags;
        r#"{"A":{"a":1}}"#: Fields, Mixed, StrictVariant;
        r#"{"Ok":1}"#: Result<u8, u8>;
        r#"{"a":1,"t":"A"}"#: Tagged, OwnTag;
        r#"{"t":"B","a":1}"#: Tagged;
        r#"{"c":{"a":1},"t":"A"}"#: Adjacent;
        r#"{"z":1,"a":1}"#: Flat<Plain>, Flat<Option<Plain>>, Flat<BTreeMap<String, u8>>, Flat<Untagged>;
        r#"{"secs":1,"nanos":1}"#: Duration;
        r#"{"start":1,"end":1}"#: std::ops::Range<u8>, std::ops::RangeInclusive<u8>;
    })
}

/// The sample, and copies in which one stretch is something else.
fn documents(sample: &str) -> Vec<String> {
    let stretches =
        (0..sample.len()).flat_map(|at| (at..=sample.len().min(at + 3)).map(move |end| (at, end)));
    let others = ["", "null", "0", "999", r#""x""#, "[]", "[1]", "{}", r#"{"x":1}"#, r#""x":1,"#];
    let damaged = stretches
        .flat_map(|(at, end)| others.map(|it| [&sample[..at], it, &sample[end..]].concat()));
    [sample.to_owned()].into_iter().chain(damaged).collect()
}

fn compare_with_whole_engine(Case { ty, sample, rewrite }: &Case) {
    let documents = documents(sample);
    let outcomes = |rewrite: &dyn Fn(&Decoder<'_>, &str) -> Result<String, Error>| {
        let decoders =
            [Decoder::new(), Decoder::new().deny_unknown_keys(true).collect_errors(true)];
        let each =
            |decoder| documents.iter().map(move |text| format!("{:?}", rewrite(&decoder, text)));
        Vec::from_iter(decoders.into_iter().flat_map(each))
    };
    let typed = outcomes(rewrite);
    // A `Type` that is known only at run time links every reader.
    let whole = outcomes(&|decoder, text| json::to_string(decoder.decode_as(*ty, text)?.value()));
    assert_eq!(typed, whole, "{ty}");
    assert!(Decoder::new().decode_as(*ty, sample).is_ok(), "`{ty}` refuses its sample");
}

#[test]
#[cfg_attr(any(miri, not(target_arch = "x86_64")), ignore = "an emulator cannot start it anew")]
fn each_type_brings_the_code_that_reads_and_writes_it() {
    let cases = cases();
    if let Ok(index) = std::env::var(CHOSEN) {
        return compare_with_whole_engine(&cases[index.parse::<usize>().unwrap()]);
    }
    for (index, case) in cases.iter().enumerate() {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.arg("linking::each_type_brings").env(CHOSEN, index.to_string());
        let output = command.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 1 passed"), "{}: {report}", case.ty);
    }
}

/// What is worked out at compile time stays within the compiler's limits on depth and on steps.
#[test]
fn a_long_chain_of_types_and_an_enum_of_many_renamed_fields_compile() {
    macro_rules! chain {
        ($last:ident) => {};
        ($inner:ident $outer:ident $($later:ident)*) => {
            #[derive(Reflect)]
            struct $outer {
                pub a: Option<Box<$inner>>,
            }
            chain!($outer $($later)*);
        };
    }
    macro_rules! renamed {
        ($($field:ident)*) => { renamed!({ $($field: Option<u8>,)* } for A B C D E F G H I J); };
        ($fields:tt for $($variant:ident)*) => {
            #[derive(Reflect)]
            #[serde(rename_all_fields = "camelCase")]
            enum Renamed {
                $($variant $fields,)*
            }
        };
    }
    chain! {
        Named L1 L2 L3 L4 L5 L6 L7 L8 L9 L10 L11 L12 L13 L14 L15 L16 L17 L18 L19 L20 L21 L22 L23 L24
        L25 L26 L27 L28 L29 L30 L31 L32 L33 L34 L35 L36 L37 L38 L39 L40 L41 L42 L43 L44 L45 L46 L47
    }
    renamed! {
        key_a0 key_a1 key_a2 key_a3 key_a4 key_a5 key_a6 key_a7 key_a8 key_a9 key_b0 key_b1 key_b2
        key_b3 key_b4 key_b5 key_b6 key_b7 key_b8 key_b9 key_c0 key_c1 key_c2 key_c3 key_c4 key_c5
        key_c6 key_c7 key_c8 key_c9 key_d0 key_d1 key_d2 key_d3 key_d4 key_d5 key_d6 key_d7 key_d8
        key_d9 key_e0 key_e1 key_e2 key_e3 key_e4 key_e5 key_e6 key_e7 key_e8 key_e9 key_f0 key_f1
        key_f2 key_f3 key_f4 key_f5 key_f6 key_f7 key_f8 key_f9
    }
    let text = format!(r#"{}"B"{}"#, r#"{"a":"#.repeat(47), "}".repeat(47));
    assert_eq!(json::to_string(&json::from_str::<L47>(&text).unwrap()).unwrap(), text);
    let last = json::from_str(r#"{"F":{"keyF9":1}}"#);
    assert!(matches!(last, Ok(Renamed::F { key_f9: Some(1), key_a0: None, .. })));
}
