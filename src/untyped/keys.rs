//! The keys of untyped objects: finding out whether they differ, and sharing them.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Deref;

use crate::descriptor::names;

/// Up to this many keys are searched one by one.
pub(super) const MOST_SCANNED: usize = 48;

/// The keys of an object, in order.
pub(crate) enum Keys {
    Own(Vec<String>),
    /// Other objects of the document may have the same.
    Shared(Arc<[String]>),
}

impl Keys {
    pub(super) fn to_mut(&mut self) -> &mut Vec<String> {
        loop {
            match self {
                Self::Own(keys) => return keys,
                Self::Shared(keys) => *self = Self::Own(keys.to_vec()),
            }
        }
    }
}

impl Deref for Keys {
    type Target = [String];

    #[inline]
    fn deref(&self) -> &[String] {
        match self {
            Self::Own(keys) => keys,
            Self::Shared(keys) => keys,
        }
    }
}

/// The keys of a document's recent objects.
///
/// In `[{"x": 1, "y": 2}, {"x": 3, "y": 4}, ..]` the later points find `["x", "y"]` here. They
/// allocate no key, and need no search for a repeated one.
#[derive(Default)]
pub(crate) struct KeyCache {
    /// Two lists for each hash, the newer one first. A document of few objects needs none.
    slots: Vec<[Option<Arc<[String]>>; 2]>,
    objects: u8,
}

impl KeyCache {
    const SLOT_BITS: u32 = 6;
    const FEW_OBJECTS: u8 = 4;
    /// An object with more keys is most likely a map, and the only one to have them.
    const MOST_KEYS: usize = 256;

    /// The keys for an object, unless one of them may repeat.
    #[inline(never)]
    pub(crate) fn keys(&mut self, given: &[Cow<'_, str>]) -> Option<Keys> {
        let copies = || given.iter().map(|key| String::from(&**key));
        self.objects = self.objects.saturating_add(1);
        if self.objects <= Self::FEW_OBJECTS || !(1..=Self::MOST_KEYS).contains(&given.len()) {
            return (!may_repeat(given)).then(|| Keys::Own(copies().collect()));
        }
        if self.slots.is_empty() {
            self.slots.resize(1 << Self::SLOT_BITS, [None, None]);
        }
        let lengths = given.iter().fold(0, |hash, key| mix(hash ^ key.len() as u32));
        let hash = mix(mix(lengths ^ sample(&given[0])) ^ sample(&given[given.len() - 1]));
        let slot = &mut self.slots[(hash >> (u32::BITS - Self::SLOT_BITS)) as usize];
        let is_given = |keys: &&Arc<[String]>| {
            keys.len() == given.len() && keys.iter().zip(given).all(|(a, b)| same(a, b))
        };
        if let Some(keys) = slot.iter().flatten().find(is_given) {
            return Some(Keys::Shared(keys.clone()));
        }
        let keys: Arc<[String]> = (!may_repeat(given)).then(|| copies().collect())?;
        slot[1] = slot[0].replace(keys.clone());
        Some(Keys::Shared(keys))
    }
}

#[inline(always)]
fn same(a: &str, b: &str) -> bool {
    names::same(a.as_bytes(), b.as_bytes())
}

/// The length and three bytes, which tell most keys apart.
#[inline(always)]
fn sample(key: &str) -> u32 {
    match *key.as_bytes() {
        ref bytes @ ([first, .., last] | [first @ last]) => {
            u32::from_le_bytes([first, bytes[bytes.len() / 2], last, bytes.len() as u8])
        }
        [] => 0,
    }
}

/// Makes the highest bits depend on all.
#[inline(always)]
fn mix(bits: u32) -> u32 {
    bits.wrapping_mul(0x9E37_79B1)
}

/// It is false only if all keys differ. The time grows in line with their number, whatever they are.
#[inline(never)]
fn may_repeat(keys: &[Cow<'_, str>]) -> bool {
    if keys.len() > MOST_SCANNED {
        return hashes_may_repeat(keys);
    }
    // A filter spares most keys the search.
    let mut seen = [0u64; 8];
    keys.iter().enumerate().any(|(at, key)| {
        let hash = mix(sample(key)) >> 23;
        let (word, bit) = (&mut seen[hash as usize / 64], 1 << (hash % 64));
        let is_seen = *word & bit != 0;
        *word |= bit;
        is_seen && keys[..at].iter().any(|earlier| same(earlier, key))
    })
}

/// Whether two keys have one hash, or so many crowd in a table that it gives up.
fn hashes_may_repeat(keys: &[Cow<'_, str>]) -> bool {
    let mut table = vec![0; names::table_len(keys.len())];
    let (mask, mut tries) = (table.len() - 1, 4 * keys.len());
    for key in keys {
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
    /// Whether `key` is among the `earlier` ones. They differ, and only grow between calls.
    #[inline(never)]
    pub(crate) fn repeats(&mut self, earlier: &[Cow<'_, str>], key: &str) -> bool {
        if earlier.len() < MOST_SCANNED {
            return earlier.iter().any(|earlier| same(earlier, key));
        }
        for earlier in &earlier[self.0.len()..] {
            self.0.insert(String::from(&**earlier));
        }
        self.0.contains(key)
    }
}
