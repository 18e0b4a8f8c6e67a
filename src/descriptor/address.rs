//! A pointer to a value of any type, sized or not.

use core::ptr;

/// An erased `*mut T`, with the length or vtable of an unsized `T`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Address {
    /// The first byte of the value.
    pub(crate) data: *mut u8,
    meta: *mut u8,
}

// Rust does not promise the order of a wide pointer's words, so the build fails if it changes.
const _: () = {
    let slice = Address::of(ptr::slice_from_raw_parts(ptr::null::<u8>(), 1));
    let object = Address::of(ptr::null::<u8>() as *const dyn Send);
    assert!(slice.data.is_null() && !slice.meta.is_null());
    assert!(object.data.is_null() && !object.meta.is_null());
};

impl Address {
    /// The address of a sized value.
    #[inline(always)]
    pub(crate) const fn thin(data: *const u8) -> Self {
        Self { data: data.cast_mut(), meta: ptr::null_mut() }
    }

    /// The address of a slice or `str` of `len` elements.
    #[inline(always)]
    pub(crate) const fn slice(data: *const u8, len: usize) -> Self {
        Self { data: data.cast_mut(), meta: ptr::without_provenance_mut(len) }
    }

    /// The length of the slice or `str` that this addresses.
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.meta.addr()
    }

    /// The address of the sized part that starts `offset` bytes in.
    #[inline(always)]
    pub(crate) fn part(self, offset: usize) -> Self {
        Self::thin(self.data.wrapping_add(offset))
    }
}
