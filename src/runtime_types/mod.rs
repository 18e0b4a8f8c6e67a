//! Types that are made at run time.

mod containers;
pub(crate) mod intern;
mod key;
mod map;
mod record;
mod storage;

/// The public names of this floor.
pub(crate) mod api {
    pub use super::record::FieldSpec;
}
