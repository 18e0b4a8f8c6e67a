//! Writing any value as the text of a format.

pub(super) mod bytecode;
pub(super) mod digits;
pub(crate) mod forms;
pub(crate) mod plan;
#[cfg(feature = "serde_json")]
mod serde_json;
mod text;

pub(crate) use super::fast::write::{Entries, Settings, append, quoted, to_string, to_string_by};
pub(crate) use bytecode::WritePlans;
