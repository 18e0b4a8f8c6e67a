//! Values: borrowed, owned, and under construction.

pub(crate) mod any;
pub(crate) mod assemble;
pub(crate) mod builder;
mod edit;
pub(crate) mod exclusive;
mod fill;
pub(crate) mod flags;
pub(crate) mod guard;
pub(crate) mod iter;
pub(crate) mod locks;
mod native;
pub(crate) mod navigate;
pub(crate) mod owned;
pub(crate) mod place;
pub(crate) mod scalar;
pub(crate) mod shared;
pub(crate) mod slot;
