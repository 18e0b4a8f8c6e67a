//! The engine: what reads and writes any type in a format that supplies only tokens.

pub(crate) mod decoder;
pub(crate) mod depth;
pub(crate) mod dialect;
pub(crate) mod encoder;
mod fast;
mod linked;
pub(crate) mod op;
pub(crate) mod plan;
pub(crate) mod read;
pub(crate) mod root;
#[cfg(feature = "std")]
pub(crate) mod stream;
pub(crate) mod text_syntax;
mod window;
pub(crate) mod write;

pub(crate) use fast::read::held;
pub(crate) use fast::{block, part};
