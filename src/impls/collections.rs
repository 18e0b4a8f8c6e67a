//! The standard collections.

use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::hash::Hasher;
#[cfg(feature = "std")]
use {
    core::hash::{BuildHasher, Hash},
    std::collections::{HashMap, HashSet},
};

use super::DERIVABLE;
use crate::descriptor::attr::Attr;
use crate::descriptor::collection::{MapShape, StrLookup, VecShape};
use crate::descriptor::natives::Compare;
use crate::descriptor::parts::Sees;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Name, Role};
use crate::{__natives, Kind, List, Map, Native, Reflect, Value};

/// The [`Map`] methods of a map whose own methods are those of the standard maps.
macro_rules! map_methods {
    ($remove:ident) => {
        fn len(&self) -> usize {
            self.len()
        }

        fn get(&self, key: &Self::Key) -> Option<&Self::Value> {
            self.get(key)
        }

        fn get_mut(&mut self, key: &Self::Key) -> Option<&mut Self::Value> {
            self.get_mut(key)
        }

        fn iter(&self) -> impl Iterator<Item = (&Self::Key, &Self::Value)> {
            self.iter()
        }

        fn iter_mut(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Value)> {
            self.iter_mut()
        }

        fn insert(&mut self, key: Self::Key, value: Self::Value) -> Option<Self::Value> {
            self.insert(key, value)
        }

        fn remove(&mut self, key: &Self::Key) -> Option<Self::Value> {
            self.$remove(key)
        }

        fn __stored_key(&self, key: &Self::Key) -> Option<&Self::Key> {
            self.get_key_value(key).map(|(key, _)| key)
        }

        fn clear(&mut self) {
            self.clear();
        }
    };
}

/// The [`Map`] methods of a set whose own methods are those of the standard sets.
macro_rules! set_methods {
    ($remove:ident) => {
        fn len(&self) -> usize {
            self.len()
        }

        fn get(&self, member: &Self::Key) -> Option<&()> {
            self.contains(member).then_some(&())
        }

        fn get_mut(&mut self, member: &Self::Key) -> Option<&mut ()> {
            self.contains(member).then($crate::impls::collections::unit)
        }

        fn iter(&self) -> impl Iterator<Item = (&Self::Key, &())> {
            self.iter().map(|member| (member, &()))
        }

        fn iter_mut(&mut self) -> impl Iterator<Item = (&Self::Key, &mut ())> {
            Self::iter(self).map(|member| (member, $crate::impls::collections::unit()))
        }

        fn insert(&mut self, member: Self::Key, (): ()) -> Option<()> {
            (!self.insert(member)).then_some(())
        }

        fn remove(&mut self, member: &Self::Key) -> Option<()> {
            self.$remove(member).then_some(())
        }

        fn __stored_key(&self, member: &Self::Key) -> Option<&Self::Key> {
            Self::get(self, member)
        }

        fn clear(&mut self) {
            self.clear();
        }
    };
}

/// Boxing a zero-sized value allocates nothing.
pub(super) fn unit<'a>() -> &'a mut () {
    alloc::boxed::Box::leak(alloc::boxed::Box::new(()))
}

impl<T> List for VecDeque<T> {
    type Item = T;

    fn len(&self) -> usize {
        self.len()
    }

    fn get(&self, index: usize) -> Option<&T> {
        self.get(index)
    }

    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.get_mut(index)
    }

    fn iter(&self) -> impl Iterator<Item = &T> {
        self.iter()
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.iter_mut()
    }

    fn insert(&mut self, index: usize, item: T) {
        self.insert(index, item);
    }

    fn remove(&mut self, index: usize) -> Option<T> {
        self.remove(index)
    }

    fn capacity(&self) -> usize {
        self.capacity()
    }

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.try_reserve(additional).is_ok()
    }
}

impl<T> List for LinkedList<T> {
    type Item = T;

    fn len(&self) -> usize {
        self.len()
    }

    fn get(&self, index: usize) -> Option<&T> {
        self.iter().nth(index)
    }

    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.iter_mut().nth(index)
    }

    fn iter(&self) -> impl Iterator<Item = &T> {
        self.iter()
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.iter_mut()
    }

    fn insert(&mut self, index: usize, item: T) {
        let mut tail = self.split_off(index);
        self.push_back(item);
        self.append(&mut tail);
    }

    fn remove(&mut self, index: usize) -> Option<T> {
        let mut tail = self.split_off(index);
        let item = tail.pop_front();
        self.append(&mut tail);
        item
    }
}

impl<K: Ord, V> Map for BTreeMap<K, V> {
    type Key = K;
    type Value = V;

    const __KEEPS_ORDER: Option<bool> = Some(false);

    map_methods!(remove);
}

impl<K: Ord, V> StrLookup for BTreeMap<K, V> {
    type WithStringKeys = BTreeMap<String, V>;

    fn get_by_str<'m>(map: &'m Self::WithStringKeys, key: &str) -> Option<&'m V> {
        map.get(key)
    }
}

impl<T: Ord> Map for BTreeSet<T> {
    type Key = T;
    type Value = ();

    const __KEEPS_ORDER: Option<bool> = Some(false);

    set_methods!(remove);
}

#[cfg(feature = "std")]
impl<K: Eq + Hash, V, S: BuildHasher + Default> Map for HashMap<K, V, S> {
    type Key = K;
    type Value = V;

    const __KEEPS_ORDER: Option<bool> = Some(false);

    map_methods!(remove);

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.try_reserve(additional).is_ok()
    }
}

#[cfg(feature = "std")]
impl<K: Eq + Hash, V, S: BuildHasher + Default> StrLookup for HashMap<K, V, S> {
    type WithStringKeys = HashMap<String, V, S>;

    fn get_by_str<'m>(map: &'m Self::WithStringKeys, key: &str) -> Option<&'m V> {
        map.get(key)
    }
}

#[cfg(feature = "std")]
impl<T: Eq + Hash, S: BuildHasher + Default> Map for HashSet<T, S> {
    type Key = T;
    type Value = ();

    const __KEEPS_ORDER: Option<bool> = Some(false);

    set_methods!(remove);

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.try_reserve(additional).is_ok()
    }
}

/// By the items, however they lie inside.
impl<T: Reflect + Ord> Compare for BinaryHeap<T> {
    fn equals(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|heap| BinaryHeap::from_iter(heap).into_sorted_vec());
        a == b
    }

    fn feed(&self, state: &mut dyn Hasher) {
        state.write_usize(self.len());
        _ = self.peek().map(|greatest| Value::of(greatest).native_hash(state));
    }
}

pub(super) const fn map_with_str_lookup<M: StrLookup, K: Sees<M::Key>, V: Sees<M::Value>>(
    name: Name,
) -> Descriptor {
    Descriptor::sized::<M>(
        name,
        Kind::Map,
        Shape::Map(const { &MapShape::with_str_lookup::<M, K, V>() }),
    )
}

pub(super) const DEFAULT: &[Native] = &[Native::Default];

#[cfg(any(feature = "std", feature = "indexmap"))]
pub(super) const UNORDERED: &[Native] = &[Native::Clone, Native::PartialEq, Native::Debug];

container! {
    impl<T by S> Vec<T> = Descriptor::sized::<Self>(name!("std::vec", "Vec", T => S), Kind::List, Shape::Vec(VecShape::of::<T, S>()))
        .with_role(Role::Collection)
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);

    impl<T by S> VecDeque<T> = Descriptor::list_of::<Self, S>(name!("std::collections", "VecDeque", T => S))
        .with_role(Role::Collection)
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);

    impl<T by S> LinkedList<T> = Descriptor::list_of::<Self, S>(name!("std::collections", "LinkedList", T => S))
        .with_role(Role::Collection)
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);

    impl<K by SK, V by SV> BTreeMap<K, V> where [K: Ord] = map_with_str_lookup::<Self, SK, SV>(name!("std::collections", "BTreeMap", K => SK, V => SV))
        .with_role(Role::Collection)
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);

    impl<T by S> BTreeSet<T> where [T: Ord] = Descriptor::set_of::<Self, S>(name!("std::collections", "BTreeSet", T => S))
        .with_role(Role::Collection)
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);

    #[cfg(feature = "std")]
    impl<K by SK, V by SV; S> HashMap<K, V, S> where [K: Eq + Hash, S: BuildHasher + Default] =
        map_with_str_lookup::<Self, SK, SV>(name!("std::collections", "HashMap", K => SK, V => SV))
            .with_role(Role::Collection)
            .inheriting(UNORDERED)
            .implementing(DEFAULT);

    #[cfg(feature = "std")]
    impl<T by ST; S> HashSet<T, S> where [T: Eq + Hash, S: BuildHasher + Default] =
        Descriptor::set_of::<Self, ST>(name!("std::collections", "HashSet", T => ST))
            .with_role(Role::Collection)
            .inheriting(UNORDERED)
            .implementing(DEFAULT);
}

reflect! {
    // Its elements can neither change nor be looked up, so it is no list and no set.
    impl<T> BinaryHeap<T> where [T: Ord + Clone] =
        Descriptor::opaque::<Self>(name!("std::collections", "BinaryHeap", T), __natives!(Self)).compared_as::<Self>().with_attrs(const { &[
            Attr::write_as(|heap: &Self| Ok(heap.as_slice().to_vec())),
            // One at a time, so that the order inside is the one that serde gives it.
            Attr::read_as(|items: Vec<T>| Ok(items.into_iter().fold(Self::new(), |mut heap, item| {
                heap.push(item);
                heap
            }))),
        ] });
}
