//! Ways to reach and keep the parts of a value.

/// The public names.
pub(crate) mod api {}
