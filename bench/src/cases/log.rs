//! Logging a document as the one field of a record, as in `format/log/logfmt/twitter`.
//!
//! The worker supplies `Document`, `load`, and `logging`, which makes the case for a style and a value.

use rtype_bench::{Case, document, shared};
use rtype_bench_types::{canada, citm, fhir, golang, message, twitter};

use crate::{Document, load, logging};

pub fn find(name: &str) -> Option<Case> {
    let (style, document) = name.strip_prefix("format/log/")?.split_once('/')?;
    match document {
        "twitter" => logging(style, value::<twitter::Search>()),
        "citm" => logging(style, value::<citm::Catalog>()),
        "canada" => logging(style, value::<canada::FeatureCollection>()),
        "fhir" => logging(style, value::<fhir::Bundle>()),
        "golang" => logging(style, value::<golang::Source>()),
        "message" => logging(style, value::<message::Message>()),
        _ => None,
    }
}

fn value<T: Document>() -> &'static T {
    shared(|| load(&document(T::FILE)))
}
