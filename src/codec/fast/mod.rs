//! The fast path: loops that work on the common forms straight in memory.

#![allow(unsafe_code)]

pub(crate) mod block;
pub(super) mod read;
pub(super) mod write;
