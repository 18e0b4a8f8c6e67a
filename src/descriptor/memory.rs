//! Raw memory: erased pointers, room for values of a run-time layout, links that are set once,
//! and the end of the stack.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicPtr, Ordering};

use super::address::Address;

impl Address {
    /// Erases the type of `pointer`.
    #[inline(always)]
    pub const fn of<T: ?Sized>(pointer: *const T) -> Self {
        const { assert!(size_of::<*const T>() <= size_of::<Self>()) };
        let mut address = Self::thin(ptr::null());
        // SAFETY: the pointer fits, by the assertion, and has a pointer's alignment.
        unsafe { (&raw mut address).cast::<*const T>().write(pointer) };
        address
    }

    /// The pointer that this was made from.
    ///
    /// # Safety
    ///
    /// If `T` is unsized, the address must have been made from a pointer to a `T`.
    #[inline(always)]
    pub const unsafe fn restore<T: ?Sized>(self) -> *mut T {
        // SAFETY: the first word is a valid thin pointer; the caller vouches for the second.
        unsafe { (&raw const self).cast::<*mut T>().read() }
    }
}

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

/// A `&'static T` that is set at most once.
pub(crate) struct OnceRef<T: 'static> {
    /// Invariant: null, or from a `&'static T`.
    pointer: AtomicPtr<T>,
    shares: PhantomData<&'static T>,
}

impl<T> OnceRef<T> {
    pub(crate) const fn new() -> Self {
        Self { pointer: AtomicPtr::new(ptr::null_mut()), shares: PhantomData }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&'static T> {
        // SAFETY: by the invariant; acquiring makes the pointee's bytes visible.
        unsafe { self.pointer.load(Ordering::Acquire).as_ref() }
    }

    /// Racing threads may each run `find`, so it must give the same answer every time.
    #[inline]
    pub(crate) fn get_or_init(&self, find: impl FnOnce() -> &'static T) -> &'static T {
        self.get().unwrap_or_else(|| self.init(find))
    }

    #[cold]
    fn init(&self, find: impl FnOnce() -> &'static T) -> &'static T {
        let value = find();
        self.pointer.store(ptr::from_ref(value).cast_mut(), Ordering::Release);
        value
    }

    /// The same for a value that the link keeps. Of racing threads' values, one is kept.
    #[cfg(feature = "json")]
    #[inline]
    pub(crate) fn get_or_keep(&self, make: impl Fn() -> T) -> &'static T
    where
        T: Send,
    {
        loop {
            match self.get() {
                Some(kept) => return kept,
                None => super::hint::out_of_line(|| drop(self.set_boxed(Box::new(make())))),
            }
        }
    }

    /// Leaks `value` into the link, or gives it back if the link is taken.
    pub(super) fn set_boxed(&self, value: Box<T>) -> Result<&'static T, Box<T>>
    where
        T: Send,
    {
        let new = Box::into_raw(value);
        let (success, failure) = (Ordering::Release, Ordering::Relaxed);
        match self.pointer.compare_exchange(ptr::null_mut(), new, success, failure) {
            // SAFETY: the box is leaked, and only shared from here on.
            Ok(_) => Ok(unsafe { &*new }),
            // SAFETY: nobody else saw the pointer.
            Err(_) => Err(unsafe { Box::from_raw(new) }),
        }
    }
}

/// Where the stack ends now. It grows towards lower addresses.
#[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: the instruction copies one register to another, and does nothing else.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

/// Near where the stack ends now. Miri has no stack to overflow.
#[cfg(not(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
#[inline(never)]
pub(crate) fn stack_pointer() -> usize {
    let local = 0u8;
    if cfg!(miri) { usize::MAX / 2 } else { core::hint::black_box(&raw const local).addr() }
}
