//! Converting between typed and untyped values.
//!
//! The worker supplies the three functions that convert.

use std::hint::black_box;

use rtype_bench::{Case, document};

use crate::json::describe;
use crate::{Document, Untyped, decode, from_owned_value, from_value, to_value};

pub fn case<T: Document>(work: &str, name: &str) -> Option<Case> {
    let input = document(name);
    Some(match work {
        "from-value" => {
            let untyped: Untyped = decode(&input);
            Case::new(move || from_value::<T>(black_box(&untyped)), describe)
        }
        "from-owned-value" => {
            Case::consuming(move || decode::<Untyped>(&input), from_owned_value::<T>, describe)
        }
        "to-value" => {
            let value: T = decode(&input);
            Case::new(move || to_value(black_box(&value)), describe)
        }
        _ => return None,
    })
}
