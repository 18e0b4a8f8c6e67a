//! What is computed once for each type.

use core::ptr;

use super::Type;
use crate::descriptor::table::Table;

/// A lock-free map from descriptors to values that are kept for good.
///
/// A type that has a descriptor in each of several crates gets an entry for each.
pub(crate) struct TypeCache<V: 'static>(Table<usize, V>);

impl<V: Send + Sync> TypeCache<V> {
    pub(crate) const fn new() -> Self {
        Self(Table::new())
    }

    /// Racing threads may each run `make`, under no lock, and one result is kept.
    #[inline]
    pub(crate) fn get_or_insert(&self, ty: Type, make: impl FnOnce() -> V) -> &'static V {
        self.0.by_address(ptr::from_ref(ty.0).addr(), make)
    }
}
