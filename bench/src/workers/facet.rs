//! facet's single operations, and facet-json with its `fast` feature.

use std::hint::black_box;

use facet::Facet;
use facet_path::{Path, PathStep};
use facet_reflect::{Peek, Poke};
use rtype_bench::{Case, document, text};

/// Derives `Facet`, and spells the serde attributes of the corpus types in facet's way.
macro_rules! documents {
    ($(
        $(#[derive(Hash)])?
        $(#[serde(rename_all = $case:tt)])?
        pub struct $name:ident {
            $($(#[serde(skip_serializing_if = $is_none:tt)])? pub $field:ident: $ty:ty,)*
        }
    )*) => {$(
        #[derive(facet::Facet)]
        $(#[facet(rename_all = $case)])?
        pub struct $name {
            $($(#[doc = $is_none] #[facet(skip_serializing_if = Option::is_none)])? pub $field: $ty,)*
        }
    )*};
}

#[path = "../../../tests/conformance/corpus_types.rs"]
mod corpus;
#[path = "../cases/message.rs"]
mod message;
#[path = "../cases/server.rs"]
mod server;

use server::{FIELD_INDEX, FIELD_NAME, NEW_TIMEOUT, Server};

fn json<T: Facet<'static> + 'static>(work: &str, name: &str) -> Option<Case> {
    let decode = |text: &str| facet_json::from_str::<T>(text).unwrap();
    let encode = |value: &T| facet_json::to_vec(value).unwrap();
    let input = document(name);
    Some(match work {
        "decode" => Case::new(move || decode(black_box(&input)), move |value| text(encode(&value))),
        "encode" => {
            let value = decode(&input);
            Case::new(move || encode(black_box(&value)), text)
        }
        _ => return None,
    })
}

#[inline(always)]
fn number(value: Peek<'_, '_>) -> u32 {
    *value.get().unwrap()
}

fn find(name: &str) -> Option<Case> {
    let value = Peek::new(&*server::leaked());
    let fields = move || black_box(&value).into_struct().unwrap();
    Some(match name.split_once('/')? {
        (work, name @ "twitter") => json::<corpus::twitter::Search>(work, name)?,
        (work, name @ "citm") => json::<corpus::citm::Catalog>(work, name)?,
        (work, name @ "canada") => json::<corpus::canada::FeatureCollection>(work, name)?,
        (work, name @ "message") => json::<message::Message>(work, name)?,
        ("field", "index") => {
            Case::plain(move || number(fields().field(black_box(FIELD_INDEX)).unwrap()))
        }
        ("field", "name") => {
            Case::plain(move || number(fields().field_by_name(black_box(FIELD_NAME)).unwrap()))
        }
        // `into_struct` consumes a `Poke`, so this one starts a step ahead of the other libraries.
        ("set", "name") => Case::changing(
            Poke::new(server::leaked()).into_struct().unwrap(),
            |fields| {
                let mut field = fields.field_by_name(black_box(FIELD_NAME)).unwrap();
                field.set(black_box(NEW_TIMEOUT)).unwrap();
            },
            |fields| number(fields.peek_field(FIELD_INDEX).unwrap()).to_string(),
        ),
        ("path", "prepared") => {
            let mut path = Path::new(Server::SHAPE);
            for step in
                [PathStep::Field(7), PathStep::Index(1), PathStep::Field(2), PathStep::Field(1)]
            {
                path.push(step);
            }
            Case::plain(move || number(black_box(&value).at_path(black_box(&path)).unwrap()))
        }
        _ => return None,
    })
}

fn main() {
    rtype_bench::serve(find);
}
