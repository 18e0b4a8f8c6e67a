//! Ways to reach and keep the parts of a value.

pub(crate) mod children;
mod disjoint;
mod guarded;
pub(crate) mod keys;
mod location;
mod progress;

/// The public names.
pub(crate) mod api {
    pub use super::location::Location;
}
