//! What the test targets share.
//!
//! A target that counts allocations also includes `allocator.rs`. That is not a part of this
//! module, since it replaces the global allocator and needs unsafe code.

#![allow(dead_code, reason = "each target uses a part")]

pub mod ballast;
pub mod faults;

/// A count or a size: `full`, or `small` under Miri, which runs code far more slowly.
pub fn scaled<T>(full: T, small: T) -> T {
    if cfg!(miri) { small } else { full }
}
