//! The engine: what reads and writes any type in a format that supplies only tokens.

pub(crate) mod depth;
pub(crate) mod emit;
mod fast;
pub(crate) mod format;
pub(crate) mod op;
pub(crate) mod plan;
pub(crate) mod read;
pub(crate) mod root;
pub(crate) mod write;

pub(crate) use fast::block;
