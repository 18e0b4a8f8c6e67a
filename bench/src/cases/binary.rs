//! Reading and writing a binary format, as in `format/cbor/read/twitter`.
//!
//! The worker supplies `Document`, and `load`, which reads a document's JSON.

use std::hint::black_box;

use rtype_bench::{Case, digest, document, shared};

use crate::{Document, load};

/// More than any document takes, so that no writer has to grow its buffer.
const BUFFER: usize = 8 << 20;

/// One library's code for one format.
pub trait Codec<T>: 'static {
    /// Writes over `buffer`, and gives the length. Until a writer clears it, it is full.
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize;

    fn read(bytes: &[u8]) -> T;

    /// What the other libraries write for the same data.
    fn usual_spelling(bytes: &[u8]) -> Vec<u8> {
        bytes.into()
    }
}

/// The case of a name such as `read/twitter`, if it is about one of these documents.
macro_rules! find {
    ($codec:ty, $name:expr, $($document:ident)*) => {
        $name.split_once('/').and_then(|(work, document)| {
            $(if document.replace('-', "_") == stringify!($document) {
                return binary::case::<$codec, binary::root::$document>(work);
            })*
            None
        })
    };
}

pub(crate) use find;

#[allow(unused_imports, reason = "no library can do every document")]
pub mod root {
    pub use rtype_bench_types::{
        canada::FeatureCollection as canada, citm::Catalog as citm, fhir::Bundle as fhir,
        fhir_full::Bundle as fhir_full, golang::Source as golang, message::Message as message,
        twitter::Search as twitter, twitter_full::Search as twitter_full,
    };
}

/// Both answers stand for the bytes. A reader must also give back the value that was written.
pub fn case<C: Codec<T>, T: Document>(work: &str) -> Option<Case> {
    let value = shared::<T>(|| load(&document(T::FILE)));
    let mut buffer = vec![0; BUFFER];
    let len = C::write(value, &mut buffer);
    match work {
        "write" => Some(Case::changing(
            (buffer, len),
            move |(buffer, len)| *len = C::write(black_box(value), buffer),
            |(buffer, len)| digest(&C::usual_spelling(&buffer[..*len])),
        )),
        "read" => {
            let bytes: &[u8] = buffer[..len].to_vec().leak();
            let describe = move |read: T| {
                assert!(read == *value, "the value that is read differs");
                digest(&C::usual_spelling(bytes))
            };
            Some(Case::new(move || C::read(black_box(bytes)), describe))
        }
        _ => None,
    }
}
