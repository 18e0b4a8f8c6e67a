//! Values: borrowed, owned, and under construction.

pub(crate) mod any;
pub(crate) mod attrs;
pub(crate) mod build;
pub(crate) mod builder;
pub(crate) mod exclusive;
pub(crate) mod flags;
pub(crate) mod guard;
pub(crate) mod handles;
pub(crate) mod iter;
pub(crate) mod locks;
pub(crate) mod navigate;
pub(crate) mod place;
mod rules;
pub(crate) mod scalar;
pub(crate) mod shared;
