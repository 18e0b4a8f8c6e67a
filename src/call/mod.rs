//! Functions, methods, interfaces and channels.

/// The public names of this floor.
pub(crate) mod api {}

/// What the generated code of this floor needs.
pub(crate) mod support {}
