//! The cases that set reflection against derived traits: postcard, equality, hashing and cloning.
//!
//! The worker supplies `documents!`, `Document` and the functions below.

use std::hint::black_box;

use rtype_bench::{Case, document};

use crate::{Document, clone, equal, from_json, from_postcard, hash, to_json, to_postcard};

#[path = "../../../tests/conformance/corpus_types.rs"]
mod corpus;
mod message;

use corpus::twitter::Search;

pub fn find(name: &str) -> Option<Case> {
    match name.split_once('/')? {
        (work, "twitter") => deep(work),
        (work, name @ "citm") => postcard::<corpus::citm::Catalog>(work, name),
        (work, name @ "canada") => postcard::<corpus::canada::FeatureCollection>(work, name),
        (work, name @ "message") => postcard::<message::Message>(work, name),
        _ => None,
    }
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
        "equal" => Case::new(
            move || equal(black_box(&value), black_box(&twin)),
            move |same| format!("[{same},{}]", equal(original, &altered)),
        ),
        "hash" => Case::new(
            move || hash(black_box(&value.statuses)),
            move |own| format!("{:?}", [&twin, &altered].map(|other| hash(&other.statuses) == own)),
        ),
        "clone" => Case::new(move || clone(black_box(&value)), |copy| to_json(&copy)),
        _ => return None,
    })
}
