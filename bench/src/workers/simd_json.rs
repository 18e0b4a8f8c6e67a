//! simd-json with serde's derives, and without its choice of instructions at run time.
//!
//! It overwrites its input, so each call gets a copy that is made before the clock starts. It also
//! keeps its buffers from call to call.

use std::hint::black_box;

use rtype_bench::{Case, document, text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use simd_json::Buffers;

macro_rules! documents {
    ($($item:item)*) => { $(#[derive(serde::Serialize, serde::Deserialize)] $item)* };
}

#[path = "../cases/real.rs"]
mod real;

fn decoding<T: Serialize + 'static>(
    name: &str,
    decode: impl Fn(&mut [u8], &mut Buffers) -> simd_json::Result<T> + 'static,
) -> Case {
    let (input, mut buffers) = (document(name).into_bytes(), Buffers::default());
    Case::consuming(
        move || input.clone(),
        // The copy is given back, so that the last one is freed after the clock stops.
        move |mut copy| (decode(&mut copy, &mut buffers).unwrap(), copy),
        |(value, _)| text(simd_json::to_vec(&value).unwrap()),
    )
}

fn typed<T: Serialize + DeserializeOwned + 'static>(work: &str, name: &str) -> Option<Case> {
    let decode = |bytes: &mut [u8], buffers: &mut Buffers| {
        simd_json::serde::from_slice_with_buffers::<T>(bytes, buffers)
    };
    match work {
        "decode" => Some(decoding(name, decode)),
        "encode" => {
            let value = decode(&mut document(name).into_bytes(), &mut Buffers::default()).unwrap();
            Some(Case::new(move || simd_json::to_vec(black_box(&value)).unwrap(), text))
        }
        _ => None,
    }
}

fn main() {
    rtype_bench::serve(|name| match name.split_once('/')? {
        ("untyped", name) => Some(decoding(name, simd_json::to_owned_value_with_buffers)),
        (work, name) => real::find!(typed, work, name),
    });
}
