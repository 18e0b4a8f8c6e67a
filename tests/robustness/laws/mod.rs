//! Laws that hold for any bytes. Each panics where it is broken.
//!
//! The tests run them on seeded noise, and the crate in `fuzz/` gives them to libFuzzer.

#[cfg(all(feature = "msgpack", feature = "cbor"))]
mod binary;
mod dice;
mod document;
mod operations;
mod patches;
mod run_time;
mod text;
mod typed;
mod untyped;

#[cfg(all(feature = "msgpack", feature = "cbor"))]
pub use binary::{cbor, msgpack};
pub use operations::operations;
pub use patches::patches;
pub use text::{paths, tags};
pub use typed::typed_json;
pub use untyped::untyped_json;
