//! The fast path: loops that work on the common forms straight in memory.

#![allow(unsafe_code)]

pub(super) mod read;
