//! Expected answers from outside the project. They need the folder that `RTYPE_SHARED` names, so
//! they are ignored unless asked for.

#[cfg(feature = "cbor")]
mod cbor_suite;
mod corpora;
mod go_api;
mod go_json;
mod go_tags;
mod go_types;
mod go_values;
mod json_patch;
mod json_suite;
#[cfg(feature = "msgpack")]
mod msgpack_suite;
mod shared;
