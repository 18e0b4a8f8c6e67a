//! The types of the five corpora and the message, as `build.rs` writes them.
//!
//! `twitter` and `fhir` leave out a field that is `None`. postcard cannot read that and zerompk
//! cannot write it, so each has a twin, `twitter_full` and `fhir_full`, that writes every field.
#![cfg(any(feature = "rtype", feature = "peers"))]

pub mod by_hand;

include!(concat!(env!("OUT_DIR"), "/types.rs"));

/// The type of a whole document.
pub trait Root: Clone + PartialEq + 'static {
    /// The name of its JSON file.
    const FILE: &'static str;

    /// Reads that file for a peer. It is not generic, so that it is compiled once for all.
    #[cfg(feature = "peers")]
    fn from_json(text: &str) -> Self;
}

macro_rules! roots {
    ($($file:literal: $($ty:ty),+;)*) => {
        $($(impl Root for $ty {
            const FILE: &'static str = $file;

            #[cfg(feature = "peers")]
            #[inline(never)]
            fn from_json(text: &str) -> Self {
                serde_json::from_str(text).unwrap()
            }
        })+)*
    };
}

roots! {
    "twitter": twitter::Search, twitter_full::Search;
    "citm": citm::Catalog;
    "canada": canada::FeatureCollection;
    "fhir": fhir::Bundle, fhir_full::Bundle;
    "golang": golang::Source;
    "message": message::Message;
}
