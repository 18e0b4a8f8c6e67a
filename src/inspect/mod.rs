//! Conversion, prepared paths and layout pictures.

/// The public names of this module.
pub(crate) mod api {}
