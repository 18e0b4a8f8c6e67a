//! Making values in place.

pub(crate) mod assemble;
pub(crate) mod bit_set;
mod fill;
pub(crate) mod slot;
pub(crate) mod vacancy;
