//! Conversions between types, and paths that are resolved once for a type.

mod bulk;
mod number;
mod prepared;
mod rule;
mod value;
mod zero;

pub use prepared::PreparedPath;
