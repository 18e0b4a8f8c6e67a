//! Writing any value as the text of a format.

pub(super) mod bytecode;
pub(super) mod digits;
pub(super) mod forms;
pub(crate) mod plan;

#[cfg(feature = "serde")]
pub(crate) mod host;
#[cfg(feature = "serde")]
pub(crate) mod splice;

pub(crate) use super::fast::write::{Limits, Sink, append, to_string};
pub(crate) use bytecode::WritePlans;
