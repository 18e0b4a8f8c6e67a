//! Decoding the order, as a type with or without rules.

use std::hint::black_box;

use rtype::{Reflect, json};
use rtype_bench::{Case, document};

pub fn case<T: Reflect + 'static>() -> Case {
    let text = document("order");
    Case::new(
        move || json::from_str::<T>(black_box(&text)).unwrap(),
        |order| json::to_string(&order).unwrap(),
    )
}
