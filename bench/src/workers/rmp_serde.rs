//! rmp-serde, with the names of fields.

use rtype_bench_types::Root as Document;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[path = "../cases/binary.rs"]
mod binary;

struct RmpSerde;

impl<T: Serialize + DeserializeOwned> binary::Codec<T> for RmpSerde {
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
        buffer.clear();
        rmp_serde::encode::write_named(buffer, value).unwrap();
        buffer.len()
    }

    fn read(bytes: &[u8]) -> T {
        rmp_serde::from_slice(bytes).unwrap()
    }
}

fn load<T: Document>(json: &str) -> T {
    T::from_json(json)
}

fn main() {
    rtype_bench::serve(|name| {
        let name = name.strip_prefix("format/msgpack/")?;
        binary::find!(RmpSerde, name, twitter citm canada fhir golang message)
    });
}
