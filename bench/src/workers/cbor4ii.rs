//! cbor4ii.

use rtype_bench_types::Root as Document;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[path = "../cases/binary.rs"]
mod binary;

struct Cbor4ii;

impl<T: Serialize + DeserializeOwned> binary::Codec<T> for Cbor4ii {
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
        buffer.clear();
        *buffer = cbor4ii::serde::to_vec(std::mem::take(buffer), value).unwrap();
        buffer.len()
    }

    fn read(bytes: &[u8]) -> T {
        cbor4ii::serde::from_slice(bytes).unwrap()
    }

    /// cbor4ii gives every `f64` eight bytes, and reads no shorter one.
    fn usual_spelling(bytes: &[u8]) -> Vec<u8> {
        let (value, mut usual): (ciborium::Value, _) =
            (ciborium::from_reader(bytes).unwrap(), Vec::new());
        ciborium::into_writer(&value, &mut usual).unwrap();
        usual
    }
}

fn load<T: Document>(json: &str) -> T {
    T::from_json(json)
}

fn main() {
    rtype_bench::serve(|name| {
        let name = name.strip_prefix("format/cbor/")?;
        binary::find!(Cbor4ii, name, twitter citm canada fhir golang message)
    });
}
