//! On a stack of 2 MiB, 128 levels of any form fit, and any more give a value or `TooDeep`.
//!
//! Frames differ between profiles, so this runs in a release build too.

#![cfg(all(feature = "serde", feature = "std"))]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rtype::json::{self, Decoder, Encoder, Raw};
use rtype::serde::{Seed, Serde};
use rtype::{Any, Error, ErrorKind, Reflect, Type};
use serde::de::DeserializeSeed;

#[derive(Reflect)]
struct Plain {
    pub not: Option<Box<Plain>>,
}

#[derive(Reflect)]
struct Locked {
    pub not: Option<Arc<Mutex<Locked>>>,
}

#[derive(Reflect)]
struct Flat {
    #[serde(flatten)]
    pub inner: Part<Flat>,
}

#[derive(Reflect)]
struct Embedded {
    #[reflect(embed)]
    pub inner: Option<Box<Part<Embedded>>>,
}

#[derive(Reflect)]
struct Part<T> {
    pub not: Option<Box<T>>,
}

#[derive(Reflect)]
#[serde(untagged)]
enum Schema {
    Bool(bool),
    Object(Box<Keywords>),
}

#[derive(Reflect)]
struct Keywords {
    #[serde(flatten)]
    pub known: Option<Box<Negation>>,
    #[serde(flatten)]
    pub extra: BTreeMap<String, Any>,
}

#[derive(Reflect)]
struct Negation {
    pub not: Option<Schema>,
}

#[derive(Reflect)]
struct Expression {
    pub id: Option<u32>,
    #[serde(flatten)]
    pub operation: Operation,
}

#[derive(Reflect)]
#[serde(tag = "op")]
enum Operation {
    Not { not: Option<Box<Expression>> },
    True,
}

#[derive(Reflect)]
#[serde(untagged)]
enum Filter {
    Flag(bool),
    Not {
        not: Option<Box<Filter>>,
        #[serde(flatten)]
        rest: BTreeMap<String, Any>,
    },
}

#[derive(Reflect)]
#[serde(tag = "op", content = "not")]
enum Adjacent {
    Not(Option<Box<Adjacent>>),
}

#[derive(Reflect)]
enum External {
    #[serde(rename = "not")]
    Not(Option<Box<External>>),
}

/// Each level passes through every way of nesting.
#[derive(Reflect)]
struct Everything {
    #[serde(flatten)]
    pub choice: Option<Choice>,
}

#[derive(Reflect)]
#[serde(untagged)]
enum Choice {
    End { end: u8 },
    Next(Tagged),
}

#[derive(Reflect)]
#[serde(tag = "op")]
enum Tagged {
    Not(Part<Everything>),
}

/// Each level is nearly 1 KiB, and moves through the stack.
#[derive(Reflect)]
#[serde(tag = "op")]
enum Wide {
    Not {
        #[serde(skip)]
        filler: [[u64; 30]; 4],
        not: Option<Box<Wide>>,
    },
}

const BARE: [&str; 2] = [r#"{"not":"#, "}"];
const TAG_FIRST: [&str; 2] = [r#"{"op":"Not","not":"#, "}"];
const TAG_LAST: [&str; 2] = [r#"{"not":"#, r#","op":"Not"}"#];

fn nest([open, close]: [&str; 2], depth: usize) -> String {
    [&open.repeat(depth), "null", &close.repeat(depth)].concat()
}

fn on_a_small_stack(check: impl FnOnce() + Send) {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, check).unwrap().join().unwrap());
}

/// Every way to read and write `text`, and whether it succeeds.
fn outcomes(ty: Type, text: &str) -> Vec<(&'static str, Result<(), Error>)> {
    let unlimited = Decoder::new().max_depth(usize::MAX);
    let bridged = |error: serde_json::Error| {
        let is_deep = error.to_string().contains("levels deep");
        Error::new(if is_deep { ErrorKind::TooDeep } else { ErrorKind::Invalid }, error)
    };
    let mut input = serde_json::Deserializer::from_str(text);
    input.disable_recursion_limit();
    let mut all = vec![
        ("default", json::from_str_as(ty, text).map(drop)),
        ("collecting", unlimited.collect_errors(true).decode_as(ty, text).map(drop)),
        (
            "strict",
            unlimited.ignore_case(true).deny_repeated_keys(true).decode_as(ty, text).map(drop),
        ),
        ("reader", unlimited.decode_reader_as(ty, text.as_bytes()).map(drop)),
        ("stream", unlimited.stream_as(ty, text.as_bytes()).next().unwrap().map(drop)),
        ("bridge in", Seed::new(ty).deserialize(&mut input).map(drop).map_err(bridged)),
    ];
    let Ok(mut value) = unlimited.decode_as(ty, text) else { return all };
    let encoder = Encoder::new().max_depth(usize::MAX);
    let replace = format!(r#"[{{"op":"replace","path":"","value":{text}}}]"#);
    all.extend([
        ("write", encoder.to_vec(&value).map(drop)),
        ("pretty", encoder.pretty(text.len() < 5000).to_writer(std::io::sink(), &value)),
        ("bridge out", serde_json::to_vec(&Serde(value.value())).map(drop).map_err(bridged)),
        ("merge", Decoder::new().merge(value.value_mut(), text)),
        ("patch", Decoder::new().patch(value.value_mut(), &replace)),
        ("JSON diff", json::diff(value.value(), value.value()).map(drop)),
        ("clone", value.value().deep_clone().map(drop)),
        ("diff", rtype::diff(&value, &value).map(drop)),
    ]);
    all
}

#[track_caller]
fn holds<T: Reflect>(form: [&str; 2]) {
    holds_up_to::<T>(128, form);
}

#[track_caller]
fn holds_up_to<T: Reflect>(levels: usize, form: [&str; 2]) {
    let ty = Type::of::<T>();
    on_a_small_stack(|| {
        let failed = outcomes(ty, &nest(form, levels)).into_iter().filter(|(_, it)| it.is_err());
        let failed =
            Vec::from_iter(failed.map(|(way, it)| (way, it.unwrap_err().message().to_owned())));
        assert!(failed.is_empty(), "{ty} at {levels} levels: {failed:?}");
        for depth in [129, 240, 348, 512, 5000] {
            for (way, outcome) in outcomes(ty, &nest(form, depth)) {
                let kind = outcome.err().map(|error| error.kind());
                assert!(matches!(kind, None | Some(ErrorKind::TooDeep)), "{ty}, {way}: {kind:?}");
            }
        }
    });
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn plain_forms_hold() {
    holds::<Plain>(BARE);
    holds::<Locked>(BARE);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn untyped_data_holds() {
    holds::<Any>(BARE);
    holds::<Any>(["[", "]"]);
    holds::<Raw>(["[", "]"]);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn flattened_and_embedded_forms_hold() {
    holds::<Flat>(BARE);
    holds::<Embedded>(BARE);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn tagged_forms_hold() {
    holds::<External>(BARE);
    for form in [TAG_FIRST, TAG_LAST] {
        holds::<Adjacent>(form);
        holds::<Expression>(form);
        holds::<Wide>(form);
    }
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn untagged_forms_hold() {
    holds::<Filter>(BARE);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn schemas_hold() {
    holds::<Schema>(BARE);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn all_forms_at_once_hold() {
    // Without optimisation, a level of this takes about 17 KiB.
    holds_up_to::<Everything>(if cfg!(debug_assertions) { 96 } else { 128 }, TAG_LAST);
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn large_values_and_conversions_are_refused_in_time() {
    #[derive(Reflect)]
    #[serde(from = "Part<Converted>")]
    struct Converted(Option<Box<Converted>>);

    impl From<Part<Converted>> for Converted {
        fn from(part: Part<Converted>) -> Self {
            Self(part.not)
        }
    }

    #[derive(Reflect)]
    #[serde(untagged)]
    enum Large {
        Not {
            not: Option<Box<Large>>,
            #[serde(skip)]
            filler: [[[u64; 32]; 32]; 12],
        },
    }

    let decoder = Decoder::new().max_depth(usize::MAX);
    on_a_small_stack(|| {
        for ty in [Type::of::<Converted>(), Type::of::<Large>()] {
            let read = |depth| decoder.decode_as(ty, nest(BARE, depth)).map(drop);
            read(8).unwrap();
            assert_eq!(read(100_000).unwrap_err().kind(), ErrorKind::TooDeep);
            // The deepest that fits makes its values where the least stack is left.
            let fitting = Vec::from_iter(8..4000).partition_point(|&depth| read(depth).is_ok());
            assert!(fitting > 0);
        }
    });
}
