//! Values: borrowed, owned, and under construction.

pub(crate) mod any;
pub(crate) mod build;
pub(crate) mod builder;
mod edit;
pub(crate) mod exclusive;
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
