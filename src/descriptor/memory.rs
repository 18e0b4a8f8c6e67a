//! Uninitialised memory for values whose layout is known only at run time.

use core::alloc::Layout;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::{self, NonNull};

/// A block of the global allocator, laid out as a `Box` would have it. Frees, but drops nothing.
pub(crate) struct Allocation {
    pointer: NonNull<u8>,
    layout: Layout,
}

/// A well-aligned pointer to no memory.
#[inline]
pub(crate) fn dangling(layout: Layout) -> *mut u8 {
    ptr::without_provenance_mut(layout.align())
}

impl Allocation {
    /// Fails where the allocator does, since a run-time type can be of any size.
    #[inline]
    pub(crate) fn new(layout: Layout) -> Result<Self, crate::Error> {
        let pointer = match layout.size() {
            0 => dangling(layout),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc::alloc(layout) },
        };
        let pointer = NonNull::new(pointer).ok_or_else(|| out_of_memory(layout.size()))?;
        Ok(Self { pointer, layout })
    }

    /// # Safety
    ///
    /// `pointer` must come from [`leak`](Self::leak) or `Box::into_raw`, with this layout.
    #[inline]
    pub(crate) unsafe fn adopt(pointer: *mut u8, layout: Layout) -> Self {
        // SAFETY: neither source gives null.
        Self { pointer: unsafe { NonNull::new_unchecked(pointer) }, layout }
    }

    #[inline]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.pointer.as_ptr()
    }

    #[inline]
    pub(crate) fn leak(self) -> *mut u8 {
        ManuallyDrop::new(self).as_ptr()
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: the block came from the global allocator with this layout.
            unsafe { alloc::alloc::dealloc(self.as_ptr(), self.layout) }
        }
    }
}

#[cold]
pub(crate) fn out_of_memory(bytes: impl core::fmt::Display) -> crate::Error {
    crate::error::error!(TooLarge, "cannot allocate {bytes} bytes")
}

/// Room on the stack for one value, which spills to the heap if the value is too large.
#[repr(C, align(16))]
pub(crate) struct Scratch<const BYTES: usize = 128> {
    bytes: MaybeUninit<[u8; BYTES]>,
    spilled: Option<Allocation>,
}

impl<const BYTES: usize> Scratch<BYTES> {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self { bytes: MaybeUninit::uninit(), spilled: None }
    }

    /// Memory for `layout`, valid until the scratch space moves, drops or is asked again.
    #[inline]
    pub(crate) fn reserve(&mut self, layout: Layout) -> Result<*mut u8, crate::Error> {
        if layout.size() <= BYTES && layout.align() <= align_of::<Self>() {
            Ok(self.bytes.as_mut_ptr().cast())
        } else {
            Ok(self.spilled.insert(Allocation::new(layout)?).as_ptr())
        }
    }
}

/// Whether a value of layout `inner` can be built in the memory meant for `outer`.
#[inline]
pub(crate) fn fits(inner: Layout, outer: Layout) -> bool {
    inner.size() <= outer.size() && inner.align() <= outer.align()
}
