//! The interpreters give what the safe code gives, also at the edges of what they take on.

use std::collections::BTreeMap;
use std::fmt::Debug;

use rtype::json::{self, Decoder, Encoder};
use rtype::{Any, Error, ErrorKind, Reflect, Type};

use crate::{fault, round_trip};

/// The elements or members of compact JSON whose strings have no commas or brackets.
fn parts(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_between = |it| {
        depth += i32::from(matches!(it, '[' | '{')) - i32::from(matches!(it, ']' | '}'));
        it == ',' && depth == 0
    };
    text[1..text.len() - 1].split_terminator(is_between).collect()
}

/// Well-formed JSON that differs from `text` in one value, one key or the order of some.
pub fn neighbours(text: &str) -> Vec<String> {
    let mut all = ["null", "true", "777", "13", r#""777""#, "[]", "{}"].map(String::from).to_vec();
    let (is_object, close) = (text.starts_with('{'), &text[text.len() - 1..]);
    if !text.starts_with(['{', '[']) {
        return all;
    }
    let parts = parts(text);
    for (at, &part) in parts.iter().enumerate() {
        let (before, after) = (&parts[..at], &parts[at + 1..]);
        let mut add = |pieces: [&[&str]; 3]| {
            all.push(format!("{}{}{close}", &text[..1], pieces.concat().join(",")));
        };
        add([before, &[], after]);
        add([&[part], before, after]);
        add([before, after, &[part]]);
        add([&parts, &[part], &[]]);
        add([before, &[if is_object { r#""extra":[{}]"# } else { "1" }, part], after]);
        let (key, value) =
            part.split_at(part.find(':').filter(|_| is_object).map_or(0, |at| at + 1));
        add([before, &[&(key.to_uppercase() + value)], after]);
        neighbours(value).iter().for_each(|new| add([before, &[&format!("{key}{new}")], after]));
    }
    all
}

/// Reads all around `text`, with each option. Collecting errors takes the safe code throughout.
#[track_caller]
fn agree<T: Reflect + Debug + PartialEq>(text: &str) {
    let plain = Decoder::new();
    let decoders = [plain, plain.deny_unknown_keys(true), plain.ignore_case(true)];
    // The safe code lists an object's entries first. So it meets the limit on depth before it has
    // a path, and quotes no key as a near miss if the type has a secret.
    let message = |it: &Error| {
        let text = it.to_string().split("; is ").next().map(String::from);
        text.filter(|_| it.kind() != ErrorKind::TooDeep)
    };
    let facts = |it: &Error| (it.kind(), message(it), it.position().map(|at| at.offset()));
    let neighbours = neighbours(text);
    neighbours.iter().for_each(|text| crate::conversions::converts_as_text::<T>(text));
    let cases = neighbours.iter().flat_map(|text| decoders.map(|decoder| (decoder, &**text)));
    for (decoder, text) in cases.chain((0..5).map(|depth| (plain.max_depth(depth), text))) {
        match (decoder.decode::<T>(text), decoder.collect_errors(true).decode::<T>(text)) {
            (Err(quick), Err(safe)) if safe.related().is_empty() => {
                assert_eq!(facts(&quick), facts(&safe), "{text}");
            }
            (quick, safe) => assert_eq!(quick.ok(), safe.ok(), "{text}"),
        }
    }
}

fn is_lucky(number: &u8) -> Result<(), String> {
    if *number == 13 { Err(format!("{number} is unlucky")) } else { Ok(()) }
}

fn seven() -> u8 {
    7
}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
struct Mixed {
    #[reflect(validate = is_lucky)]
    needed: u8,
    #[serde(skip)]
    skipped: String,
    maybe: Option<String>,
    #[serde(default = "seven", alias = "extra")]
    chosen: u8,
    #[reflect(secret)]
    pin: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
#[serde(default)]
struct Defaulted {
    name: String,
    #[serde(skip)]
    kept: u8,
    limit: Option<u8>,
}

impl Default for Defaulted {
    fn default() -> Self {
        Self { name: "none".into(), kept: 4, limit: Some(5) }
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Empty {}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
struct Flat<A, B> {
    #[serde(flatten)]
    first: A,
    id: u8,
    #[serde(skip)]
    cache: Vec<u8>,
    #[reflect(embed)]
    second: B,
}

const MIXED: &str = r#""needed":1,"maybe":"a","chosen":2,"pin":3"#;

#[test]
fn flattened_structs_are_read_alike_in_one_pass() {
    let text = format!(r#"{{{MIXED},"id":1,"name":"b","limit":2}}"#);
    agree::<Flat<Mixed, Defaulted>>(&text);
    agree::<Flat<Defaulted, Mixed>>(&text);
    agree::<Flat<Empty, Empty>>(r#"{"id":1}"#);

    let first = Mixed { needed: 1, skipped: String::new(), maybe: None, chosen: 7, pin: 3 };
    let expected = Flat { first, id: 2, cache: Vec::new(), second: Defaulted::default() };
    assert_eq!(json::from_str(r#"{"pin":3,"id":2,"needed":1}"#).ok(), Some(expected));
}

#[test]
fn variants_are_read_alike_wherever_their_tag_stands() {
    macro_rules! enums {
        ($($name:ident($($tagging:tt)*))*) => {$(
            #[derive(Reflect, Debug, PartialEq)]
            #[serde($($tagging)*)]
            enum $name {
                Unit,
                Newtype(Mixed),
                Struct { list: Vec<[u8; 1]>, #[serde(flatten)] rest: Defaulted },
            }
        )*};
    }
    enums!(External() Internal(tag = "t") Adjacent(tag = "t", content = "c"));

    for (name, keys) in [("Newtype", MIXED), ("Struct", r#""list":[[1]],"name":"b""#)] {
        agree::<External>(&format!(r#"{{"{name}":{{{keys}}}}}"#));
        agree::<Internal>(&format!(r#"{{"t":"{name}",{keys}}}"#));
        agree::<Internal>(&format!(r#"{{{keys},"t":"{name}"}}"#));
        agree::<Adjacent>(&format!(r#"{{"t":"{name}","c":{{{keys}}}}}"#));
    }
    agree::<External>(r#"{"Unit":null}"#);
    agree::<Internal>(r#"{"t":"Unit"}"#);
    agree::<Adjacent>(r#"{"t":"Unit"}"#);
}

#[test]
fn collections_are_read_alike() {
    agree::<(Vec<Option<Box<u8>>>, [String; 2], BTreeMap<u32, Result<(u8, f32), ()>>)>(
        r#"[[1,null],["a","b"],{"1":{"Ok":[1,0.5]},"2":{"Err":null}}]"#,
    );
}

#[test]
fn floats_in_a_row_and_optional_primitives_are_read_alike() {
    type Floats = (Vec<f64>, Vec<[f64; 2]>, [[f64; 1]; 2]);
    let floats = "[[0.5,-2,1e3],[[1.5,-0],[3,4.25]],[[1],[2.5]]]";
    agree::<Floats>(floats);
    for (at, _) in
        floats.match_indices([',', '[', ']']).flat_map(|(at, it)| [(at, it), (at + 1, it)])
    {
        let padded = format!("{}\n {}", &floats[..at], &floats[at..]);
        assert_eq!(json::from_str::<Floats>(&padded).ok(), json::from_str(floats).ok(), "{padded}");
    }
    agree::<(Option<String>, Option<bool>, Option<u32>, Option<i64>, Option<f64>)>(
        r#"["a",true,1,-1,0.5]"#,
    );
}

#[test]
fn untagged_primitives_are_read_alike() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Loose {
        Small(u8),
        Text(String),
        Flag(bool),
        Float(f64),
        List(Vec<Loose>),
        Nothing,
    }

    agree::<Vec<Loose>>(r#"[1,"a",false,0.5,-1,[300],null]"#);
}

/// The reader learns from each object which key is likely next. No order may mislead it.
#[test]
fn any_choice_of_keys_is_read_in_any_order_and_the_others_are_none() {
    let mut rng = fastrand::Rng::with_seed(17);
    let optional = [Type::of::<Option<String>>(), Type::of::<Option<[u64; 2]>>()];
    for width in [1, 5, 63, 64, 130] {
        let name = |at: usize| format!("{}{at}", "k".repeat(1 + at % 32));
        let ty =
            Type::struct_of("Sparse", (0..width).map(|at| (name(at), optional[at % 2]))).unwrap();
        for _ in 0..crate::support::scaled(100, 2) {
            let (mut given, mut all) = (vec![r#""other":[1]"#.to_owned()], Vec::new());
            for at in 0..width {
                let value = [format!(r#""{at}""#), format!("[{at},1]")];
                let value = if rng.u8(..3) == 0 { "null" } else { &value[at % 2] };
                all.push(format!(r#""{}":{value}"#, name(at)));
                if value != "null" || rng.u8(..4) == 0 {
                    given.push(format!(
                        r#""{}":{}{value}"#,
                        name(at),
                        ["", " "][rng.usize(..8) / 7]
                    ));
                }
            }
            if rng.bool() {
                rng.shuffle(&mut given);
            }
            let read = Decoder::new().decode_as(ty, format!("{{{}}}", given.join(","))).unwrap();
            assert_eq!(json::to_string(read.value()).unwrap(), format!("{{{}}}", all.join(",")));
        }
    }
}

#[test]
fn a_long_list_keeps_little_spare_room_wherever_it_stands() {
    let numbers: Vec<u64> = (0..5000).collect();
    for padding in [0, 50_000, 1_000_000] {
        let text = json::to_string(&(&numbers, "x".repeat(padding))).unwrap();
        let (read, _): (Vec<u64>, String) = json::from_str(&text).unwrap();
        assert_eq!(read, numbers);
        assert!(read.capacity() / 2 <= read.len(), "{}", read.capacity());
    }
}

#[test]
fn a_key_that_two_claim_goes_to_the_first_in_any_order() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Shadowed {
        #[serde(alias = "t")]
        pub a: Option<u8>,
        pub t: Option<u8>,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum Tagged {
        Newtype(Shadowed),
    }

    assert_eq!(fault::<Shadowed>(r#"{"a":1,"t":2}"#), (ErrorKind::Duplicate, String::new(), 7));
    assert_eq!(fault::<Tagged>(r#"{"t":"Newtype","t":2}"#).0, ErrorKind::Duplicate);
    agree::<Shadowed>(r#"{"a":1,"t":2}"#);
    agree::<Tagged>(r#"{"t":"Newtype","a":1}"#);
}

/// Reads and writes structs around the number of fields that the interpreters count or lay out.
#[test]
fn structs_of_any_width_keep_every_field() {
    for width in [62, 63, 64, 65, 100, 200] {
        let fields = (0..width).map(|at| (format!("f{at}"), Type::of::<String>()));
        let ty = Type::struct_of("Wide", fields).unwrap();
        let members: Vec<_> = (0..width).map(|at| format!(r#""f{at}":"{at}""#)).collect();
        let read = |members: &[String]| -> Result<Any, Error> {
            Decoder::new().decode_as(ty, format!("{{{}}}", members.join(",")))
        };
        let reversed: Vec<_> = members.iter().rev().cloned().collect();
        for given in [&members, &reversed] {
            let written = json::to_string(read(given).unwrap().value()).unwrap();
            assert_eq!(written, format!("{{{}}}", members.join(",")));
            assert_eq!(read(&given[1..]).unwrap_err().kind(), ErrorKind::MissingField);
            let repeated = [given, &given[..1]].concat();
            assert_eq!(read(&repeated).unwrap_err().kind(), ErrorKind::Duplicate);
        }
    }
}

/// This takes minutes if the time grows with the square of the key's length.
#[test]
fn a_key_of_many_megabytes_is_written_and_read() {
    let key = "k".repeat(crate::support::scaled(16 << 20, 1 << 10));
    let ty = Type::struct_of("Long", [(&*key, Type::of::<u8>())]).unwrap();
    let text = format!(r#"{{"{key}":7}}"#);
    assert!(json::to_string(json::from_str_as(ty, &text).unwrap().value()).unwrap() == text);
}

#[test]
fn members_that_are_left_out_leave_no_comma_or_part_of_a_long_key() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Sparse<T> {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub a_key_that_is_longer_than_two_instructions_can_hold_between_them: Option<u8>,
        #[serde(flatten)]
        pub rest: T,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Inner {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub twenty_nine_bytes_fill_window: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none", rename = "\"")]
        pub quote: Option<u8>,
    }

    for present in 0..8 {
        let [a, b, c] = [1, 2, 4].map(|bit| (present & bit != 0).then_some(bit));
        let members = [
            a.map(|_| r#""a_key_that_is_longer_than_two_instructions_can_hold_between_them":1"#),
            b.map(|_| r#""twenty_nine_bytes_fill_window":2"#),
            c.map(|_| r#""\"":4"#),
        ];
        let text = members.into_iter().flatten().collect::<Vec<_>>().join(",");
        let sparse = || Sparse {
            a_key_that_is_longer_than_two_instructions_can_hold_between_them: a,
            rest: Inner { twenty_nine_bytes_fill_window: b, quote: c },
        };
        round_trip([sparse(), sparse()], &format!("[{{{text}}},{{{text}}}]"));
    }
}

#[test]
fn a_writer_gets_the_same_text_wherever_a_piece_ends() {
    const PIECE: usize = 16 << 10;
    for len in PIECE - 200..PIECE + 20 {
        let map = BTreeMap::from([("é\"", vec![vec![], vec![-0.001]])]);
        let value = ("a".repeat(len), "\\\n🦀", i64::MIN, map, 'c', u128::MAX);
        for is_pretty in [false, true] {
            let mut written = Vec::new();
            Encoder::new().pretty(is_pretty).to_writer(&mut written, &value).unwrap();
            let write = if is_pretty { serde_json::to_vec_pretty } else { serde_json::to_vec };
            assert!(written == write(&value).unwrap(), "{len}");
        }
    }
}
