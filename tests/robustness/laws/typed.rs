//! Typed JSON in every form, against serde_json.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;
use std::num::NonZeroU8;
use std::rc::Rc;
use std::time::Duration;

use rtype::json::{self, Decoder};
use rtype::{Error, Reflect, Type};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dice::Dice;
use super::document::Document;
use super::untyped::points_into;

macro_rules! both {
    ($($item:item)*) => {$(
        #[derive(Reflect, Serialize, Deserialize, Debug, PartialEq)]
        #[reflect(open)]
        $item
    )*};
}

both! {
    struct Point { x: i8, y: String }
    struct Unit;
    struct Wrapper(Option<Box<Point>>);
    struct Pair(u16, #[serde(default)] String);
    #[derive(PartialOrd, Eq, Ord)]
    enum Letter { A, #[serde(alias = "C")] B }

    struct Plain {
        a: Option<Box<Plain>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        b: Vec<Point>,
        #[serde(default, rename = "c", alias = "d")]
        renamed: u64,
        #[serde(skip)]
        z: String,
    }
    #[serde(deny_unknown_fields)]
    struct Strict { a: Wrapper, b: Pair, c: Unit, d: [String; 2] }
    struct Secretive { #[reflect(secret)] a: BTreeMap<String, Letter>, b: Option<Point> }

    enum External { A, B(Box<External>), C(u8, String), D { a: Vec<External>, b: Option<f64> } }
    #[serde(tag = "t")]
    enum Internal {
        A,
        B(Point),
        C { a: Option<Box<Internal>>, b: String },
        D(BTreeMap<String, u8>),
        #[serde(other)]
        E,
    }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { A, B(Option<Box<Adjacent>>), C(u8, String), D { a: String } }
    #[serde(untagged)]
    enum Untagged {
        A,
        B(u8),
        C(String),
        D { a: Box<Untagged>, b: bool },
        E(Vec<Untagged>),
        F(BTreeMap<String, Untagged>),
    }
    enum Mixed { A, B(String), #[serde(untagged)] C(Point), #[serde(untagged)] D(Vec<Mixed>) }
    #[serde(untagged)]
    enum Size { A { a: String, b: u8 }, B { a: String } }

    struct Flat<T> { z: Option<String>, #[serde(flatten)] rest: T }
    struct Shared { #[serde(flatten)] a: Point, #[serde(flatten)] b: BTreeMap<String, Untagged> }
}

type Integers = (u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);
type Lists = (Vec<u32>, Vec<u64>, Vec<f64>, Vec<(f64, f32)>, Vec<()>, Vec<Vec<String>>);
type Library = (VecDeque<char>, BTreeSet<bool>, Rc<[Box<str>]>, Result<NonZeroU8, Duration>);
type Keys = (BTreeMap<i32, String>, BTreeMap<u8, ()>, BTreeMap<Letter, u8>, BTreeMap<bool, u8>);

#[derive(Clone, Copy)]
pub struct Case {
    pub ty: Type,
    pub sample: &'static str,
    check: fn(&[u8], Decoder<'_>),
}

/// A type that serde_json reads as rtype does.
const fn shared<T>(sample: &'static str) -> Case
where
    T: Reflect + Serialize + DeserializeOwned + Debug + PartialEq,
{
    Case { ty: Type::of::<T>(), sample, check: agrees::<T> }
}

const fn own<T: Reflect + Debug + PartialEq>(sample: &'static str) -> Case {
    Case { ty: Type::of::<T>(), sample, check: |input, options| drop(read::<T>(input, options)) }
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    shared::<Integers>("[1,2,3,4,5,-1,-2,-3,-4,-5]"),
    shared::<Lists>(r#"[[1,2],[3],[0.1,1e20],[[1,2.5]],[null],[["a"],[]]]"#),
    shared::<Vec<f64>>("[0.1]"),
    shared::<Vec<String>>(r#"["a\tb"]"#),
    shared::<Library>(r#"[["é"],[true],["a"],{"Err":{"secs":1,"nanos":2}}]"#),
    shared::<Keys>(r#"[{"-1":"a"},{"0":null},{"A":1},{"true":1}]"#),
    shared::<Plain>(r#"{"a":{"d":1},"b":[{"x":1,"y":"a"}],"c":2}"#),
    shared::<Strict>(r#"{"a":{"x":1,"y":"a"},"b":[1,"a"],"c":null,"d":["a","b"]}"#),
    shared::<Secretive>(r#"{"a":{"k":"A"},"b":{"x":1,"y":"a"}}"#),
    shared::<External>(r#"{"D":{"a":["A",{"B":{"C":[1,"a"]}}],"b":1}}"#),
    shared::<Internal>(r#"{"t":"C","a":{"t":"B","x":1,"y":"a"},"b":"b"}"#),
    shared::<Vec<Internal>>(r#"[{"t":"A"},{"t":"D","a":1},{"t":"?"}]"#),
    shared::<Vec<Adjacent>>(r#"[{"t":"B","c":{"t":"A"}},{"t":"C","c":[1,"a"]},{"t":"D","c":{"a":""}}]"#),
    shared::<Untagged>(r#"[null,{"a":{"c":[1,"longer than what is worth remembering, by a little bit"]},"b":1}]"#),
    shared::<Mixed>(r#"["A",{"B":"b"},{"x":1,"y":"a"}]"#),
    shared::<Flat<Plain>>(r#"{"z":"z","a":{},"c":1}"#),
    shared::<Flat<External>>(r#"{"z":"z","C":[1,"a"]}"#),
    shared::<Flat<Internal>>(r#"{"t":"B","x":1,"y":"a"}"#),
    shared::<Flat<Adjacent>>(r#"{"t":"D","c":{"a":"a"},"z":null}"#),
    shared::<Flat<Size>>(r#"{"a":"a","b":1}"#),
    shared::<Flat<Shared>>(r#"{"a":[1],"x":1,"y":"a"}"#),
    // serde turns any error inside a flattened option into `None`.
    own::<Flat<Option<Point>>>(r#"{"x":1,"y":"a"}"#),
    own::<Flat<Option<Size>>>(r#"{"a":"a"}"#),
];

/// rtype reads and writes what serde_json does, whether or not it collects errors.
pub fn typed_json(bytes: &[u8]) {
    let dice = &mut Dice(bytes);
    let Case { check, sample, .. } = dice.pick(CASES);
    let options = Decoder::new()
        .ignore_case(dice.one_in(2))
        .deny_unknown_keys(dice.one_in(2))
        .deny_repeated_keys(dice.one_in(2))
        .max_depth(dice.pick(&[512, 4, 2]));
    check(&Document::near(dice, sample), options);
}

/// Reads with the default options. With those and with `options`, collecting changes no verdict.
fn read<T: Reflect + Debug + PartialEq>(input: &[u8], options: Decoder<'_>) -> Result<T, Error> {
    let [_, plain] = [options, Decoder::new()].map(|decoder| {
        let [quick, careful] =
            [false, true].map(|collects| decoder.collect_errors(collects).decode::<T>(input));
        assert_eq!(quick.as_ref().ok(), careful.as_ref().ok(), "{}", input.escape_ascii());
        quick.as_ref().err().into_iter().chain(careful.as_ref().err()).for_each(|error| {
            points_into(error, input);
        });
        quick
    });
    plain
}

fn agrees<T>(input: &[u8], options: Decoder<'_>)
where
    T: Reflect + Serialize + DeserializeOwned + Debug + PartialEq,
{
    let shown = format!("{} as {}", String::from_utf8_lossy(input), std::any::type_name::<T>());
    let unmarked = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
    let ours = read::<T>(input, options);
    #[cfg(feature = "serde")]
    bridge_agrees(ours.as_ref().ok(), unmarked, &shown);
    match (ours, serde_json::from_slice::<T>(unmarked)) {
        (Ok(ours), Ok(theirs)) => {
            assert_eq!(ours, theirs, "{shown}");
            assert_eq!(json::to_string(&ours).unwrap(), serde_json::to_string(&ours).unwrap());
            let pretty = json::to_string_pretty(&ours).unwrap();
            assert_eq!(pretty, serde_json::to_string_pretty(&ours).unwrap());
        }
        (Ok(_), Err(error)) => {
            assert!(is_refused_in_vain(&error, unmarked), "{shown}: serde: {error}")
        }
        (Err(error), Ok(_)) => assert!(is_missed_by_serde(&error), "{shown}: rtype: {error}"),
        (Err(_), Err(_)) => {}
    }
}

/// The bridge writes what the engine does, and where both read the input they read it alike.
#[cfg(feature = "serde")]
fn bridge_agrees<T: Reflect + Debug + PartialEq>(ours: Option<&T>, input: &[u8], shown: &str) {
    use rtype::serde::Serde;

    if let (Ok(Serde(bridged)), Some(ours)) = (serde_json::from_slice::<Serde<T>>(input), ours) {
        assert_eq!(&bridged, ours, "{shown}");
        assert_eq!(serde_json::to_string(&Serde(bridged)).ok(), json::to_string(ours).ok());
    }
}

/// Whether this is one of serde_json's refusals of good input.
fn is_refused_in_vain(error: &serde_json::Error, input: &[u8]) -> bool {
    // It buffers the values that it goes on to ignore, and not all JSON fits its buffer.
    let is_well_formed = serde_json::from_slice::<IgnoredAny>(input).is_ok();
    // An `other` variant takes the elements after its tag too.
    let has_unknown_content = error.to_string().contains("expected 0 elements in sequence");
    is_well_formed
        && (has_unknown_content
            || error.is_syntax() && serde_json::from_slice::<Value>(input).is_err())
}

/// Whether this is one of the faults that serde_json lets pass.
fn is_missed_by_serde(error: &Error) -> bool {
    // It does not check the text that it skips. Its buffer takes a number for a variant, and an
    // empty object for a unit.
    let messages = [
        "not UTF-8",
        "a string for `Internal`, found an integer",
        "`null` for `External`, found an object",
        "`null` for `Adjacent`, found an object",
    ];
    messages.iter().any(|message| error.message().contains(message))
}
