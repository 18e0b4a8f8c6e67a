//! What the test targets share.
//!
//! A target that counts allocations also includes `allocator.rs`. That is not a part of this
//! module, since it replaces the global allocator and needs unsafe code.

#![allow(dead_code, reason = "each target uses a part")]

pub mod ballast;
pub mod faults;

/// A count or a size: `full`, or less where code runs far more slowly. A sanitizer gets a quarter,
/// an emulator a sixteenth, and Miri gets `small`.
pub fn scaled<T: Ord + From<u8> + std::ops::Div<Output = T>>(full: T, small: T) -> T {
    match option_env!("RTYPE_SANITIZED") {
        _ if cfg!(miri) => small,
        _ if option_env!("RTYPE_EMULATED").is_some() => small.max(full / T::from(16)),
        Some(_) => small.max(full / T::from(4)),
        None => full,
    }
}
