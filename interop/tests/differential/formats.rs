//! The formats, behind one interface.

use std::cell::Cell;

use erased_serde::{Deserializer, Serialize};
use rtype::serde::Seed;
use serde::de::DeserializeSeed;

use crate::subject::Outcome;

pub type Input<'a, 'de> = &'a mut dyn Deserializer<'de>;

/// Makes a value of what it is given.
#[derive(Clone, Copy)]
pub enum Maker {
    Derive(fn(Input<'_, '_>) -> Outcome),
    Bridge(Seed<'static>),
}

pub struct Format {
    pub name: &'static str,
    pub is_binary: bool,
    pub write: fn(&dyn Serialize) -> Result<Vec<u8>, String>,
    pub read: Option<fn(&[u8], Maker) -> Outcome>,
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn erased<'de>(input: impl serde::Deserializer<'de>, make: Maker) -> Outcome {
    let input: Input<'_, '_> = &mut <dyn Deserializer<'_>>::erase(input);
    match make {
        Maker::Derive(read) => read(input),
        Maker::Bridge(seed) => seed.deserialize(input).map_err(text),
    }
}

pub fn read_json(bytes: &[u8], make: Maker) -> Outcome {
    let mut input = serde_json::Deserializer::from_slice(bytes);
    let value = erased(&mut input, make)?;
    input.end().map(|()| value).map_err(text)
}

fn read_message_pack(bytes: &[u8], make: Maker) -> Outcome {
    erased(&mut rmp_serde::Deserializer::from_read_ref(bytes), make)
}

/// `ciborium` gives its deserializer only to a type's `Deserialize`, which takes no maker.
fn read_cbor(bytes: &[u8], make: Maker) -> Outcome {
    thread_local!(static MAKER: Cell<Option<Maker>> = const { Cell::new(None) });
    struct Made(Outcome);
    impl<'de> serde::Deserialize<'de> for Made {
        fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(Self(erased(input, MAKER.take().expect("it is set"))))
        }
    }
    MAKER.set(Some(make));
    ciborium::from_reader::<Made, _>(bytes).map_err(text)?.0
}

pub fn named(name: &str) -> &'static Format {
    FORMATS.iter().find(|format| format.name == name).expect("a format")
}

pub const JSON: &Format = &FORMATS[0];

pub const FORMATS: [Format; 11] = [
    Format {
        name: "JSON",
        is_binary: false,
        write: |value| serde_json::to_vec(value).map_err(text),
        read: Some(read_json),
    },
    Format {
        name: "TOML",
        is_binary: false,
        // A document is a table, and an inline value can be anything.
        write: |value| {
            let mut inline = String::new();
            let written =
                serde::Serialize::serialize(value, toml::ser::ValueSerializer::new(&mut inline))
                    .map(drop);
            toml::to_string(value)
                .or_else(|_| written.map(|()| inline))
                .map(String::into_bytes)
                .map_err(text)
        },
        read: Some(|bytes, make| {
            let source = str::from_utf8(bytes).map_err(text)?;
            match toml::de::ValueDeserializer::parse(source) {
                Ok(inline) => erased(inline, make),
                Err(_) => erased(toml::Deserializer::parse(source).map_err(text)?, make),
            }
        }),
    },
    Format {
        name: "YAML",
        is_binary: false,
        write: |value| serde_norway::to_string(value).map(String::into_bytes).map_err(text),
        read: Some(|bytes, make| erased(serde_norway::Deserializer::from_slice(bytes), make)),
    },
    Format {
        name: "MessagePack",
        is_binary: true,
        write: |value| rmp_serde::to_vec(value).map_err(text),
        read: Some(read_message_pack),
    },
    Format {
        name: "MessagePack with names",
        is_binary: true,
        write: |value| rmp_serde::to_vec_named(value).map_err(text),
        read: Some(read_message_pack),
    },
    Format {
        name: "CSV",
        is_binary: false,
        write: |value| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.serialize(value).map_err(text)?;
            writer.into_inner().map_err(text)
        },
        // `csv` does not give out its deserializer, so tests of their own read it.
        read: None,
    },
    Format {
        name: "postcard",
        is_binary: true,
        write: |value| postcard::to_allocvec(value).map_err(text),
        read: Some(|bytes, make| erased(&mut postcard::Deserializer::from_bytes(bytes), make)),
    },
    Format {
        name: "bincode",
        is_binary: true,
        write: |value| bincode::serialize(value).map_err(text),
        read: Some(|bytes, make| {
            let options = bincode::Options::with_fixint_encoding(bincode::options());
            erased(&mut bincode::Deserializer::from_slice(bytes, options), make)
        }),
    },
    Format {
        name: "CBOR",
        is_binary: true,
        write: |value| {
            let mut bytes = Vec::new();
            ciborium::into_writer(value, &mut bytes).map_err(text).map(|()| bytes)
        },
        read: Some(read_cbor),
    },
    Format {
        name: "URL query",
        is_binary: false,
        write: |value| serde_urlencoded::to_string(value).map(String::into_bytes).map_err(text),
        read: Some(|bytes, make| {
            erased(serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(bytes)), make)
        }),
    },
    Format {
        name: "RON",
        is_binary: false,
        write: |value| ron::to_string(value).map(String::into_bytes).map_err(text),
        // RON looks at the types of visitors, which erasing hides. Tests of their own read it.
        read: None,
    },
];
