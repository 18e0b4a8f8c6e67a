//! `SmallVec`, as a list.

use smallvec::SmallVec;

use crate::descriptor::Descriptor;
use crate::impls::DERIVABLE;
use crate::impls::collections::DEFAULT;
use crate::{List, Reflect};

impl<T: Reflect, const N: usize> List for SmallVec<[T; N]> {
    type Item = T;

    fn len(&self) -> usize {
        self.len()
    }

    fn get(&self, index: usize) -> Option<&T> {
        self.as_slice().get(index)
    }

    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.as_mut_slice().get_mut(index)
    }

    fn iter(&self) -> impl Iterator<Item = &T> {
        self.as_slice().iter()
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.as_mut_slice().iter_mut()
    }

    fn insert(&mut self, index: usize, item: T) {
        self.insert(index, item);
    }

    fn remove(&mut self, index: usize) -> Option<T> {
        (index < self.len()).then(|| self.remove(index))
    }

    fn capacity(&self) -> usize {
        self.capacity()
    }

    fn try_reserve(&mut self, additional: usize) -> bool {
        self.try_reserve(additional).is_ok()
    }
}

reflect! {
    impl<T; ; N> SmallVec<[T; N]> = Descriptor::list::<Self>(name!("smallvec", "SmallVec", [T; N]))
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);
}
