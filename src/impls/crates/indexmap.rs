//! `IndexMap` and `IndexSet`. Removing an entry keeps the order of the others.

use alloc::string::String;
use core::hash::{BuildHasher, Hash};

use indexmap::{IndexMap, IndexSet};

use crate::Map;
use crate::descriptor::Descriptor;
use crate::descriptor::collection::StrLookup;
use crate::impls::collections::{DEFAULT, UNORDERED, map_with_str_lookup};

impl<K: Eq + Hash, V, S: BuildHasher + Default> Map for IndexMap<K, V, S> {
    type Key = K;
    type Value = V;

    const __KEEPS_ORDER: Option<bool> = Some(true);

    map_methods!(shift_remove);

    fn __position(&self, key: &Self::Key) -> Option<usize> {
        self.get_index_of(key)
    }

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.try_reserve(additional).is_ok()
    }
}

impl<K: Eq + Hash, V, S: BuildHasher + Default> StrLookup for IndexMap<K, V, S> {
    type WithStringKeys = IndexMap<String, V, S>;

    fn get_by_str<'m>(map: &'m Self::WithStringKeys, key: &str) -> Option<&'m V> {
        map.get(key)
    }
}

impl<T: Eq + Hash, S: BuildHasher + Default> Map for IndexSet<T, S> {
    type Key = T;
    type Value = ();

    const __KEEPS_ORDER: Option<bool> = Some(true);

    set_methods!(shift_remove);

    fn __position(&self, key: &Self::Key) -> Option<usize> {
        self.get_index_of(key)
    }

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.try_reserve(additional).is_ok()
    }
}

container! {
    impl<K by SK, V by SV; S> IndexMap<K, V, S> where [K: Eq + Hash, S: BuildHasher + Default] =
        map_with_str_lookup::<Self, SK, SV>(name!("indexmap", "IndexMap", K => SK, V => SV))
            .inheriting(UNORDERED)
            .implementing(DEFAULT);

    impl<T by ST; S> IndexSet<T, S> where [T: Eq + Hash, S: BuildHasher + Default] =
        Descriptor::set_of::<Self, ST>(name!("indexmap", "IndexSet", T => ST))
            .inheriting(UNORDERED)
            .implementing(DEFAULT);
}
