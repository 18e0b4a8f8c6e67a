//! postcard, with serde's derives.

use rtype_bench_types::Root as Document;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[path = "../cases/binary.rs"]
mod binary;

struct Postcard;

impl<T: Serialize + DeserializeOwned> binary::Codec<T> for Postcard {
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
        postcard::to_slice(value, buffer).unwrap().len()
    }

    fn read(bytes: &[u8]) -> T {
        postcard::from_bytes(bytes).unwrap()
    }
}

fn load<T: Document>(json: &str) -> T {
    T::from_json(json)
}

fn main() {
    rtype_bench::serve(|name| {
        let ("postcard" | "in-order" | "float-loop" | "any-order", name) =
            name.strip_prefix("format/")?.split_once('/')?
        else {
            return None;
        };
        binary::find!(Postcard, name, twitter_full citm canada fhir_full golang message)
    });
}
