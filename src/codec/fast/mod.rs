//! The fast path: loops that work on the common forms straight in memory.

#![allow(unsafe_code)]

pub(crate) mod block;
pub(crate) mod part;
pub(super) mod read;
pub(super) mod write;
