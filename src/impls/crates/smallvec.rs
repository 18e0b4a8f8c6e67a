//! `SmallVec`, as a list.

use smallvec::SmallVec;

use crate::List;
use crate::descriptor::Descriptor;
use crate::descriptor::parts::ElementOf;
use crate::impls::DERIVABLE;
use crate::impls::collections::DEFAULT;

impl<T, const N: usize> List for SmallVec<[T; N]> {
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

container! {
    impl<T by S as [T; N]; ; N> SmallVec<[T; N]> =
        Descriptor::list_of::<Self, ElementOf<S, N>>(name!("smallvec", "SmallVec", [T; N] => S))
        .inheriting(DERIVABLE)
        .implementing(DEFAULT);
}
