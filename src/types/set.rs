//! The types that a walk has met.

use alloc::vec::Vec;

use super::Type;

/// A set of descriptors. A type that has one in each of several crates counts for each.
#[derive(Default)]
pub(crate) struct TypeSet {
    /// Their addresses, in rising order.
    addresses: Vec<usize>,
}

impl TypeSet {
    /// Gives whether `ty` is new.
    #[inline(never)]
    pub(crate) fn insert(&mut self, ty: Type) -> bool {
        let address = core::ptr::from_ref(ty.0).addr();
        let vacancy = self.addresses.binary_search(&address).err();
        vacancy.inspect(|&at| self.addresses.insert(at, address)).is_some()
    }
}
