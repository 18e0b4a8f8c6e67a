//! An insert-only table for what is computed once and kept: names, plans, run-time types.
//!
//! Reading takes no lock and writes nothing. Entries are never freed and stay reachable from
//! the table, so leak checkers are quiet.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

const ROOT_BITS: u32 = 8;
const BRANCH_BITS: u32 = 2;

/// A trie over the bits of a hash, from the top down.
pub(crate) struct Table<K: 'static, V: 'static> {
    roots: [OnceRef<TrieEntry<K, V>>; 1 << ROOT_BITS],
}

struct TrieEntry<K: 'static, V: 'static> {
    key: K,
    value: V,
    children: [OnceRef<TrieEntry<K, V>>; 1 << BRANCH_BITS],
}

impl<K: Eq + Send + Sync, V: Send + Sync> Table<K, V> {
    pub(crate) const fn new() -> Self {
        Self { roots: [const { OnceRef::new() }; 1 << ROOT_BITS] }
    }

    /// The value under `key`, or else the empty link where it belongs.
    #[inline]
    fn find(&self, hash: u64, key: &K) -> Result<&'static V, &OnceRef<TrieEntry<K, V>>> {
        let mut link = &self.roots[(hash >> (u64::BITS - ROOT_BITS)) as usize];
        let mut rest = hash.rotate_left(ROOT_BITS);
        while let Some(node) = link.get() {
            if node.key == *key {
                return Ok(&node.value);
            }
            link = &node.children[(rest >> (u64::BITS - BRANCH_BITS)) as usize];
            rest = rest.rotate_left(BRANCH_BITS);
        }
        Err(link)
    }

    #[inline]
    pub(crate) fn get(&self, hash: u64, key: &K) -> Option<&'static V> {
        self.find(hash, key).ok()
    }

    /// Keeps `value`, unless another thread was first, and gives the one that is kept.
    #[cold]
    pub(crate) fn insert(&self, hash: u64, key: K, value: V) -> &'static V {
        let children = [const { OnceRef::new() }; 1 << BRANCH_BITS];
        let mut node = Box::new(TrieEntry { key, value, children });
        loop {
            match self.find(hash, &node.key).map_err(|link| link.set_boxed(node)) {
                Ok(existing) => return existing,
                Err(Ok(kept)) => return &kept.value,
                Err(Err(returned)) => node = returned,
            }
        }
    }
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
    fn set_boxed(&self, value: Box<T>) -> Result<&'static T, Box<T>>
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
