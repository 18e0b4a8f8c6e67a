//! Raw memory: erased pointers, room for values of a run-time layout or a forgotten type, links
//! that are set once, and the end of the stack.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::{Deref, DerefMut};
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
        self.set(value);
        value
    }

    /// Every value that is set must do as well as any other.
    #[inline]
    pub(crate) fn set(&self, value: &'static T) {
        self.pointer.store(ptr::from_ref(value).cast_mut(), Ordering::Release);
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

/// One value of a forgotten type, inline if it fits `WORDS` words and boxed otherwise.
///
/// Invariant: `storage` holds the value that `drop` was made for, and it is valid for `'a`. The
/// lifetime sits on the type that has the destructor, so that drop check sees it.
struct InlineBox<'a, const WORDS: usize> {
    storage: UnsafeCell<MaybeUninit<[*mut u8; WORDS]>>,
    drop: unsafe fn(*mut u8),
    borrows: PhantomData<&'a ()>,
}

impl<const WORDS: usize> InlineBox<'_, WORDS> {
    const fn fits<T>() -> bool {
        size_of::<T>() <= WORDS * size_of::<usize>() && align_of::<T>() <= align_of::<usize>()
    }

    /// # Safety
    ///
    /// `value` must be valid for the lifetime that the inline box ends up with.
    #[inline]
    unsafe fn new<T>(value: T) -> Self {
        let storage = UnsafeCell::new(MaybeUninit::<[*mut u8; WORDS]>::uninit());
        let drop: unsafe fn(*mut u8) = if Self::fits::<T>() {
            // SAFETY: a `T` fits the storage.
            unsafe { storage.get().cast::<T>().write(value) };
            super::natives::destructor::<T>()
        } else {
            // SAFETY: a thin box is one word.
            unsafe { storage.get().cast::<Box<T>>().write(Box::new(value)) };
            super::natives::destructor::<Box<T>>()
        };
        Self { storage, drop, borrows: PhantomData }
    }

    /// # Safety
    ///
    /// `storage` must come from an inline box that was made from a `T`.
    #[inline]
    unsafe fn content<T>(storage: *mut u8) -> *mut T {
        if Self::fits::<T>() {
            storage.cast()
        } else {
            // SAFETY: `new` stored a box, which has the layout of its pointer.
            unsafe { storage.cast::<*mut T>().read() }
        }
    }

    #[inline]
    fn storage(&self) -> *mut u8 {
        self.storage.get().cast()
    }
}

impl<const WORDS: usize> Drop for InlineBox<'_, WORDS> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: by the invariant.
        unsafe { (self.drop)(self.storage()) }
    }
}

/// Enough for a lock's guard, or a small copy with the cell to write it back to.
const GUARD_WORDS: usize = 4;

/// An erased guard: while it lives, its target may be read, or written if it is exclusive.
pub struct Hold<'a> {
    guard: InlineBox<'a, GUARD_WORDS>,
    target: unsafe fn(*mut u8) -> Address,
    target_mut: unsafe fn(*mut u8) -> Address,
}

impl Hold<'_> {
    /// # Safety
    ///
    /// `guard` must be valid for the lifetime that the result ends up with.
    pub(crate) unsafe fn shared<G: Deref>(guard: G) -> Self {
        let target: unsafe fn(*mut u8) -> Address =
            // SAFETY: `target` passes the storage of the inline box below.
            |storage| Address::of(&**unsafe { &*InlineBox::<GUARD_WORDS>::content::<G>(storage) });
        // SAFETY: the caller vouches for the lifetime.
        Self { guard: unsafe { InlineBox::new(guard) }, target, target_mut: target }
    }

    /// # Safety
    ///
    /// As for [`shared`](Self::shared).
    pub(crate) unsafe fn exclusive<G: DerefMut>(guard: G) -> Self {
        Self {
            target_mut: |storage| {
                // SAFETY: `target_mut` passes this inline box's storage, and has it exclusively.
                let guard = unsafe { &mut *InlineBox::<GUARD_WORDS>::content::<G>(storage) };
                Address::of(core::ptr::from_mut(&mut **guard))
            },
            // SAFETY: the caller vouches for the lifetime.
            ..unsafe { Self::shared(guard) }
        }
    }

    /// A shared hold on the value at `address`, which `keeper` keeps guarded.
    ///
    /// # Safety
    ///
    /// `keeper` must be valid for the lifetime that the result ends up with.
    pub(crate) unsafe fn through<K>(keeper: K, address: Address) -> Self {
        let target: unsafe fn(*mut u8) -> Address =
            // SAFETY: `target` passes the storage of the inline box below.
            |storage| unsafe { &*InlineBox::<GUARD_WORDS>::content::<(K, Address)>(storage) }.1;
        // SAFETY: the caller vouches for the lifetime.
        Self { guard: unsafe { InlineBox::new((keeper, address)) }, target, target_mut: target }
    }

    /// Where the guarded value is, until this guard moves.
    #[inline]
    pub(crate) fn target(&self) -> Address {
        // SAFETY: the constructor made `target` for this guard.
        unsafe { (self.target)(self.guard.storage()) }
    }

    /// The same, with the right to write if the guard is exclusive.
    #[inline]
    pub(crate) fn target_mut(&mut self) -> Address {
        // SAFETY: the constructor made `target_mut` for this guard.
        unsafe { (self.target_mut)(self.guard.storage()) }
    }
}

/// Enough for every iterator of the standard collections.
const ITERATOR_WORDS: usize = 10;

/// The addresses of a key and its value. A list gives each element as both.
pub(crate) type Entry = (NonNull<u8>, NonNull<u8>);

/// An erased iterator over a collection.
pub struct Cursor<'a> {
    iterator: InlineBox<'a, ITERATOR_WORDS>,
    next: unsafe fn(*mut u8) -> Option<Entry>,
}

impl Cursor<'_> {
    /// # Safety
    ///
    /// `iterator` must be valid for the lifetime that the result ends up with.
    #[inline]
    pub(crate) unsafe fn new<I: Iterator<Item = Entry>>(iterator: I) -> Self {
        Self {
            // SAFETY: the caller vouches for the lifetime.
            iterator: unsafe { InlineBox::new(iterator) },
            next: |storage| {
                // SAFETY: `next` passes this inline box's storage, and has it exclusively.
                unsafe { &mut *InlineBox::<ITERATOR_WORDS>::content::<I>(storage) }.next()
            },
        }
    }
}

impl Iterator for Cursor<'_> {
    type Item = Entry;

    #[inline]
    fn next(&mut self) -> Option<Entry> {
        // SAFETY: the constructor made `next` for this iterator.
        unsafe { (self.next)(self.iterator.storage()) }
    }
}

/// Copies bytes that are mostly few, for which a call to `memcpy` costs more than the copy.
///
/// # Safety
///
/// As for `ptr::copy_nonoverlapping`.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(src: *const u8, dst: *mut u8, len: usize) {
    // SAFETY: each arm passes a range within `len`, for which both pointers are valid and apart.
    let copy = |start, len| unsafe { src.add(start).copy_to_nonoverlapping(dst.add(start), len) };
    let both_ends = |width| [0, len - width].into_iter().for_each(|start| copy(start, width));
    if len > 16 {
        if len <= 32 { both_ends(16) } else { copy(0, len) }
    } else if len >= 8 {
        both_ends(8);
    } else if len >= 4 {
        both_ends(4);
    } else if len > 0 {
        both_ends(1);
        copy(len / 2, 1);
    }
}
