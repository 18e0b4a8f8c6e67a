//! zerompk, with the names of fields.

use rtype_bench_types::Root as Document;
use zerompk::{FromMessagePackOwned, ToMessagePack};

#[path = "../cases/binary.rs"]
mod binary;

struct Zerompk;

impl<T: ToMessagePack + FromMessagePackOwned> binary::Codec<T> for Zerompk {
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
        zerompk::to_msgpack(value, buffer).unwrap()
    }

    fn read(bytes: &[u8]) -> T {
        zerompk::from_msgpack(bytes).unwrap()
    }

    /// zerompk gives a signed type a signed mark, also for a value that is not negative.
    fn usual_spelling(mut bytes: &[u8]) -> Vec<u8> {
        let (value, mut usual) = (rmpv::decode::read_value(&mut bytes).unwrap(), Vec::new());
        rmpv::encode::write_value(&mut usual, &value).unwrap();
        usual
    }
}

fn load<T: Document>(json: &str) -> T {
    T::from_json(json)
}

fn main() {
    rtype_bench::serve(|name| {
        let name = name.strip_prefix("format/msgpack/")?;
        binary::find!(Zerompk, name, twitter_full citm canada fhir_full golang message)
    });
}
