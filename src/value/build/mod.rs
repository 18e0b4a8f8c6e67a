//! Making values in place.

pub(crate) mod assemble;
mod fill;
pub(crate) mod slot;
