#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod json;
mod problem;
mod rejection;

pub use json::Json;
pub use problem::{Fault, Problem};
pub use rejection::JsonRejection;
