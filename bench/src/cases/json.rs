//! The JSON cases of every library that reads serde's attributes.
//!
//! The worker supplies `documents!`, `Document`, `Untyped` and the functions below.

use std::hint::black_box;
use std::thread;

use rtype_bench::{Case, document, text};

use crate::{Document, Untyped, append, convert, decode, decode_bytes, encode, pretty};

mod forms;
mod real;

use real::corpus::twitter::Search;
use real::message::Message;

pub fn find(name: &str) -> Option<Case> {
    let (work, subject) = name.split_once('/')?;
    Some(match (work, subject) {
        ("decode", "mix") => Case::new(mix::decode_all, |all| as_list(mix::encode_all(&all))),
        ("encode", "mix") => {
            let all = mix::decode_all();
            Case::new(move || mix::encode_all(black_box(&all)), as_list)
        }
        ("decode", "twitter-bytes") => {
            let input = document("twitter").into_bytes();
            Case::new(move || decode_bytes::<Search>(black_box(&input)), describe)
        }
        ("untyped", _) => decoding::<Untyped>(subject),
        ("append", "message") => appending(),
        ("round-trip", "twitter-sample") => round_trip::<Search>(subject),
        ("threads", _) => on_threads(subject.parse().ok()?),
        (_, "twitter-shuffled") => typed::<Search>(work, subject)?,
        (_, "tagged" | "tagged-last") => typed::<Vec<forms::Tagged>>(work, subject)?,
        (_, "adjacent") => typed::<Vec<forms::Adjacent>>(work, subject)?,
        (_, "untagged") => typed::<Vec<forms::Untagged>>(work, subject)?,
        (_, "flattened") => typed::<Vec<forms::Flattened>>(work, subject)?,
        (_, "escapes") => typed::<Vec<forms::LogLine>>(work, subject)?,
        (_, "lists") => typed::<forms::Lists>(work, subject)?,
        _ => real::find!(on_real, work, subject)?,
    })
}

fn on_real<T: Document>(work: &str, name: &str) -> Option<Case> {
    match work {
        "decode" | "encode" => typed::<T>(work, name),
        "pretty" => {
            let value: T = decode(&document(name));
            Some(Case::new(move || pretty(black_box(&value)), text))
        }
        _ => convert::<T>(work, name),
    }
}

fn typed<T: Document>(work: &str, name: &str) -> Option<Case> {
    match work {
        "decode" => Some(decoding::<T>(name)),
        "encode" => {
            let value: T = decode(&document(name));
            Some(Case::new(move || encode(black_box(&value)), text))
        }
        _ => None,
    }
}

fn decoding<T: Document>(name: &str) -> Case {
    let input = document(name);
    Case::new(move || decode::<T>(black_box(&input)), describe)
}

fn round_trip<T: Document>(name: &str) -> Case {
    let input = document(name);
    Case::new(move || encode(&decode::<T>(black_box(&input))), text)
}

fn appending() -> Case {
    let message: Message = decode(&document("message"));
    Case::reusing_buffer(move |buffer| append(buffer, black_box(&message)))
}

/// Each thread does the same work, so perfect scaling takes the same time as one thread.
fn on_threads(threads: usize) -> Case {
    const ROUND_TRIPS: usize = 10_000;
    let input = document("message");
    Case::plain(move || {
        let round_trip = |_| encode(&decode::<Message>(black_box(&input))).len();
        let work = || (0..ROUND_TRIPS).map(round_trip).sum::<usize>();
        thread::scope(|scope| {
            let running: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            running.into_iter().map(|thread| thread.join().unwrap()).sum::<usize>()
        })
    })
}

pub fn describe<T: Document>(value: T) -> String {
    text(encode(&value))
}

fn as_list(documents: impl IntoIterator<Item = Vec<u8>>) -> String {
    format!("[{}]", documents.into_iter().map(text).collect::<Vec<_>>().join(","))
}

/// Many small types, each used once in turn. `build.rs` writes them.
mod mix {
    use super::{black_box, decode, encode};

    macro_rules! mix {
        ($count:literal: $($field:ident: $ty:ident = $json:literal,)*) => {
            pub struct All {
                $($field: $ty,)*
            }

            pub fn decode_all() -> All {
                All { $($field: decode(black_box($json)),)* }
            }

            pub fn encode_all(all: &All) -> [Vec<u8>; $count] {
                [$(encode(&all.$field),)*]
            }
        };
    }

    include!(concat!(env!("OUT_DIR"), "/mix.rs"));
}
