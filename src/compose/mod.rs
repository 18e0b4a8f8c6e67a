//! Types that are made at run time.

pub(crate) mod intern;

/// The public names of this floor.
pub(crate) mod api {}
