//! Operations on whole values.

mod print;

/// The public names of this floor.
pub(crate) mod api {}
