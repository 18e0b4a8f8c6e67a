//! The cases that set reflection against derived traits: serde's formats, equality, hashing and cloning.
//!
//! The worker supplies `documents!`, `Document` and the functions below.

use std::hint::black_box;

use rtype_bench::{Case, digest, document};

use crate::{
    Document, clone, equal, from_json, from_msgpack, from_postcard, hash, to_json, to_msgpack,
    to_postcard,
};

mod real;

use real::corpus::twitter::Search;
use real::{corpus, message};

pub fn find(name: &str) -> Option<Case> {
    let (work, name) = name.split_once('/')?;
    match (work, name) {
        ("equal", _) => real::find!(equality, work, name),
        ("from-msgpack" | "to-msgpack", _) => real::find!(msgpack, work, name),
        (_, "twitter") => deep(work),
        (_, "citm") => postcard::<corpus::citm::Catalog>(work, name),
        (_, "canada") => postcard::<corpus::canada::FeatureCollection>(work, name),
        (_, "message") => postcard::<message::Message>(work, name),
        _ => None,
    }
}

fn msgpack<T: Document>(work: &str, name: &str) -> Option<Case> {
    let value: T = from_json(&document(name));
    let bytes = to_msgpack(&value);
    Some(match work {
        "to-msgpack" => Case::new(move || to_msgpack(black_box(&value)), |bytes| digest(&bytes)),
        _ => Case::new(
            move || from_msgpack::<T>(black_box(&bytes)),
            |value| digest(&to_msgpack(&value)),
        ),
    })
}

fn equality<T: Document + Clone>(_: &str, name: &str) -> Option<Case> {
    let mut text = document(name);
    // Clones lie alike in memory, whichever decoder made the original.
    let original: T = from_json(&text);
    let (value, twin) = (original.clone(), original.clone());
    // The answer also shows that a change to the last run of digits is noticed.
    let end = text.rfind(|c: char| c.is_ascii_digit())?;
    let at = text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    text.replace_range(at..=at, if &text[at..=at] == "1" { "2" } else { "1" });
    let altered: T = from_json(&text);
    Some(Case::new(
        move || equal(black_box(&value), black_box(&twin)),
        move |same| format!("[{same},{}]", equal(&original, &altered)),
    ))
}

fn postcard<T: Document>(work: &str, name: &str) -> Option<Case> {
    let value: T = from_json(&document(name));
    let bytes = to_postcard(&value);
    Some(match work {
        "to-postcard" => Case::plain(move || to_postcard(black_box(&value))),
        "from-postcard" => {
            Case::new(move || from_postcard::<T>(black_box(&bytes)), |value| to_json(&value))
        }
        _ => return None,
    })
}

fn deep(work: &str) -> Option<Case> {
    // Clones lie alike in memory, whichever decoder made the original.
    let original: &Search = Box::leak(Box::new(from_json(&document("twitter"))));
    let (value, twin, mut altered) = (original.clone(), original.clone(), original.clone());
    altered.statuses.last_mut()?.user.lang.push('x');
    // Hashes differ between libraries, so the answer says which values they tell apart.
    Some(match work {
        "hash" => Case::new(
            move || hash(black_box(&value.statuses)),
            move |own| format!("{:?}", [&twin, &altered].map(|other| hash(&other.statuses) == own)),
        ),
        "clone" => Case::new(move || clone(black_box(&value)), |copy| to_json(&copy)),
        _ => return None,
    })
}
