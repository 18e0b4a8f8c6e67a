//! ciborium.

use std::cell::RefCell;

use ciborium::de::from_reader_with_buffer;
use rtype_bench_types::Root as Document;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[path = "../cases/binary.rs"]
mod binary;

struct Ciborium;

impl<T: Serialize + DeserializeOwned> binary::Codec<T> for Ciborium {
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
        buffer.clear();
        ciborium::into_writer(value, &mut *buffer).unwrap();
        buffer.len()
    }

    fn read(bytes: &[u8]) -> T {
        // `from_reader` would clear a buffer of this size in each call.
        thread_local!(static SCRATCH: RefCell<[u8; 4096]> = const { RefCell::new([0; 4096]) });
        SCRATCH.with_borrow_mut(|scratch| from_reader_with_buffer(bytes, scratch).unwrap())
    }
}

fn load<T: Document>(json: &str) -> T {
    T::from_json(json)
}

fn main() {
    rtype_bench::serve(|name| {
        let name = name.strip_prefix("format/cbor/")?;
        binary::find!(Ciborium, name, twitter citm canada fhir golang message)
    });
}
