//! Erased guards and iterators, kept inline so that stepping into a value allocates nothing.

use alloc::boxed::Box;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::address::Address;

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
