//! Whatever the input and however user code fails, nothing crashes, leaks or runs away.

#![cfg(all(feature = "json", feature = "std"))]

#[path = "../support/allocator.rs"]
mod allocator;
#[cfg(all(feature = "msgpack", feature = "cbor"))]
mod binary;
mod edges;
mod files;
mod formats;
mod injection;
mod laws;
mod limits;
mod memory;
mod seeded;
mod send;
#[path = "../support/mod.rs"]
mod support;
mod threads;
