//! rtype's MessagePack and CBOR, the two examples that use its format traits, and its builder.

use std::hint::black_box;
use std::io;

use rtype::Reflect;
use rtype_bench::{Case, digest};
use rtype_bench_types::Root;
use rtype_logger::{Json, Logfmt, Logger, Style};

#[path = "../cases/binary.rs"]
mod binary;
#[path = "../cases/builder.rs"]
mod builder;
#[path = "../cases/log.rs"]
mod log;

trait Document: Root + Reflect {}

impl<T: Root + Reflect> Document for T {}

macro_rules! codecs {
    ($($codec:ident: $($module:ident)::+;)*) => {
        $(struct $codec;

        impl<T: Reflect> binary::Codec<T> for $codec {
            fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
                buffer.clear();
                $($module)::+::Encoder::new().append(buffer, value).unwrap();
                buffer.len()
            }

            fn read(bytes: &[u8]) -> T {
                $($module)::+::from_slice(bytes).unwrap()
            }
        })*
    };
}

codecs! {
    MessagePack: rtype::msgpack;
    Cbor: rtype::cbor;
    Postcard: rtype_postcard;
}

fn logging<T: Reflect>(style: &str, value: &'static T) -> Option<Case> {
    fn case<S: Style>(value: &'static impl Reflect) -> Case {
        let work = move |log: &mut Logger<S, _>| {
            log.info(black_box("request served")).field("body", black_box(value)).write().unwrap();
        };
        // The first call makes the plans, which a profiler is not to see.
        let mut log = Logger::new(io::sink());
        work(&mut log);
        Case::changing(log, work, |log| digest(log.last_line()))
    }
    match style {
        "logfmt" => Some(case::<Logfmt>(value)),
        "json" => Some(case::<Json>(value)),
        _ => None,
    }
}

/// Unknown keys are refused, which shows that the types hold all of each document.
fn load<T: Document>(json: &str) -> T {
    rtype::json::Decoder::new().deny_unknown_keys(true).decode(json).unwrap()
}

fn find(name: &str) -> Option<Case> {
    match name.strip_prefix("format/")?.split_once('/')? {
        ("msgpack", name) => {
            binary::find!(MessagePack, name, twitter citm canada fhir golang message twitter_full fhir_full)
        }
        ("cbor", name) => binary::find!(Cbor, name, twitter citm canada fhir golang message),
        ("postcard", name) => {
            binary::find!(Postcard, name, twitter_full citm canada fhir_full golang message)
        }
        (order @ ("in-order" | "any-order"), name) => builder::find(order, name),
        _ => log::find(name),
    }
}

fn main() {
    rtype_bench::serve(find);
}
