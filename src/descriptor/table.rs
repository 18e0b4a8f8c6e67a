//! An insert-only table for what is computed once and kept: names, plans, run-time types.
//!
//! Reading takes no lock and writes nothing. Entries are never freed and stay reachable from
//! the table, so leak checkers are quiet.

use alloc::boxed::Box;

pub(crate) use super::memory::OnceRef;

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

impl<V: Send + Sync> Table<usize, V> {
    /// The value for an `address`. Racing threads may each run `make`, and one result is kept.
    #[inline]
    pub(crate) fn by_address(&self, address: usize, make: impl FnOnce() -> V) -> &'static V {
        let hash = (address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.get(hash, &address).unwrap_or_else(|| self.insert_made(hash, address, make))
    }

    #[cold]
    #[inline(never)]
    fn insert_made(&self, hash: u64, address: usize, make: impl FnOnce() -> V) -> &'static V {
        self.insert(hash, address, make())
    }
}
