//! The formats, behind one interface.

use erased_serde::{Deserializer, Serialize};

use crate::subject::Outcome;

pub type Input<'a, 'de> = &'a mut dyn Deserializer<'de>;

/// Makes a value of what it is given.
type Maker<'m> = &'m dyn Fn(Input<'_, '_>) -> Outcome;

pub struct Format {
    pub name: &'static str,
    pub is_binary: bool,
    pub write: fn(&dyn Serialize) -> Result<Vec<u8>, String>,
    pub read: Option<fn(&[u8], Maker<'_>) -> Outcome>,
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn erased<'de>(input: impl serde::Deserializer<'de>, make: Maker<'_>) -> Outcome {
    make(&mut <dyn Deserializer<'_>>::erase(input))
}

pub fn read_json(bytes: &[u8], make: Maker<'_>) -> Outcome {
    let mut input = serde_json::Deserializer::from_slice(bytes);
    let value = erased(&mut input, make)?;
    input.end().map(|()| value).map_err(text)
}

fn read_message_pack(bytes: &[u8], make: Maker<'_>) -> Outcome {
    erased(&mut rmp_serde::Deserializer::from_read_ref(bytes), make)
}

pub const JSON: &Format = &FORMATS[0];

pub const FORMATS: [Format; 7] = [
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
];
