//! The values of run-time maps and sets: a `BTreeMap` of erased keys and values.

use alloc::collections::BTreeMap;
use core::borrow::Borrow;
use core::cmp::Ordering;

use super::key::compare;
use crate::Owned;
use crate::value::place::{Exclusive, Place, Shared};

#[derive(Default)]
pub(super) struct Entries(BTreeMap<Key, Owned<'static>>);

struct Key(Owned<'static>);

/// What the tree is searched by, so that a lookup need not own its key.
trait Sought {
    fn place(&self) -> Place<'_, Shared>;
}

impl Sought for Key {
    fn place(&self) -> Place<'_, Shared> {
        self.0.value().0
    }
}

impl Sought for Place<'_, Shared> {
    fn place(&self) -> Place<'_, Shared> {
        *self
    }
}

impl<'k> Borrow<dyn Sought + 'k> for Key {
    fn borrow(&self) -> &(dyn Sought + 'k) {
        self
    }
}

macro_rules! ordered {
    ($($ty:ty),*) => {$(
        impl Ord for $ty {
            fn cmp(&self, other: &Self) -> Ordering {
                compare(self.place(), other.place())
            }
        }

        impl PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $ty {}
    )*};
}

ordered!(Key, dyn Sought + '_);

impl Entries {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn get(&self, key: Place<'_, Shared>) -> Option<Place<'_, Shared>> {
        Some(self.0.get::<dyn Sought>(&key)?.value().0)
    }

    pub(super) fn get_mut(&mut self, key: Place<'_, Shared>) -> Option<Place<'_, Exclusive>> {
        Some(self.0.get_mut::<dyn Sought>(&key)?.value_mut().0)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Place<'_, Shared>, Place<'_, Shared>)> {
        self.0.iter().map(|(key, value)| (key.place(), value.value().0))
    }

    pub(super) fn iter_mut(
        &mut self,
    ) -> impl Iterator<Item = (Place<'_, Shared>, Place<'_, Exclusive>)> {
        self.0.iter_mut().map(|(key, value)| (key.place(), value.value_mut().0))
    }

    pub(super) fn insert(
        &mut self,
        key: Owned<'static>,
        value: Owned<'static>,
    ) -> Option<Owned<'static>> {
        self.0.insert(Key(key), value)
    }

    pub(super) fn remove(&mut self, key: Place<'_, Shared>) -> Option<Owned<'static>> {
        self.0.remove::<dyn Sought>(&key)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
