//! Finding out whether the keys of an object differ.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec;

use crate::descriptor::names;

/// Up to this many keys are searched one by one.
pub(super) const MOST_SCANNED: usize = 48;

/// A key and its value, or a hole.
pub(crate) type Entry<V> = Option<(String, V)>;

#[inline(always)]
fn key_of<V>(entry: &Entry<V>) -> &str {
    entry.as_ref().map_or("", |(key, _)| key)
}

#[inline(always)]
fn has_key<V>(entries: &[Entry<V>], key: &str) -> bool {
    entries.iter().any(|entry| names::same(key_of(entry).as_bytes(), key.as_bytes()))
}

/// It is false only if all keys differ. The time grows in line with their number, whatever they are.
#[inline(never)]
pub(super) fn may_repeat<V>(entries: &[Entry<V>]) -> bool {
    if entries.len() > MOST_SCANNED {
        return hashes_may_repeat(entries);
    }
    // A filter on the length and three bytes spares most keys the search.
    let mut seen = [0u64; 8];
    entries.iter().enumerate().any(|(at, entry)| {
        let key = key_of(entry);
        let sample = match *key.as_bytes() {
            ref bytes @ ([first, .., last] | [first @ last]) => {
                u32::from_le_bytes([first, bytes[bytes.len() / 2], last, bytes.len() as u8])
            }
            [] => 0,
        };
        let hash = sample.wrapping_mul(0x9E37_79B1) >> 23;
        let (word, bit) = (&mut seen[hash as usize / 64], 1 << (hash % 64));
        let is_seen = *word & bit != 0;
        *word |= bit;
        is_seen && has_key(&entries[..at], key)
    })
}

/// Whether two keys have one hash, or so many crowd in a table that it gives up.
#[inline(never)]
fn hashes_may_repeat<V>(entries: &[Entry<V>]) -> bool {
    let mut table = vec![0; names::table_len(entries.len())];
    let (mask, mut tries) = (table.len() - 1, 4 * entries.len());
    for key in entries.iter().map(key_of) {
        let hash = names::hash(key.as_bytes()).wrapping_add(key.len()).max(1);
        let mut slot = hash & mask;
        while table[slot] != 0 {
            if table[slot] == hash || tries == 0 {
                return true;
            }
            (slot, tries) = ((slot + 1) & mask, tries - 1);
        }
        table[slot] = hash;
    }
    false
}

/// Tells of a repeated key as soon as it comes.
#[derive(Default)]
pub(crate) struct SeenKeys(BTreeSet<String>);

impl SeenKeys {
    /// Whether one of the `earlier` entries has `key`. They differ, and only grow between calls.
    #[inline(never)]
    pub(crate) fn repeats<V>(&mut self, earlier: &[Entry<V>], key: &str) -> bool {
        if earlier.len() < MOST_SCANNED {
            return has_key(earlier, key);
        }
        for entry in &earlier[self.0.len()..] {
            self.0.insert(key_of(entry).into());
        }
        self.0.contains(key)
    }
}
