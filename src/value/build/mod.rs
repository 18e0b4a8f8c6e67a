//! Making values in place.

pub(crate) mod assemble;
pub(crate) mod bit_set;
#[cfg(feature = "json")]
pub(crate) mod defaults;
mod fill;
pub(crate) mod slot;
