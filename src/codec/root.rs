//! The one way to start reading, which settles whether the value may borrow from its input.

use core::marker::PhantomData;

use super::dialect::Dialect;
use super::plan::Link;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::check::Borrowing;
use crate::{BorrowFrom, Error, Reflect, Type};

/// The slot for the whole of an input that lives for `'de`.
///
/// Invariant: it is borrowing only if the slot's type is `BorrowFrom<'de>`.
pub(crate) struct Root<'s, 'de> {
    slot: Slot<'s>,
    borrowing: Borrowing,
    input: Input<'de>,
}

/// Ties a reader to the lifetime of its root's input. Only a [`Root`] gives one for
/// plans that borrow.
#[derive(Clone, Copy)]
pub(crate) struct Input<'de>(PhantomData<fn(&'de ()) -> &'de ()>);

impl Input<'_> {
    /// That of a root which borrows nothing, and so may have any lifetime.
    pub(crate) const OWNED: Self = Self(PhantomData);
}

impl<'s, 'de> Root<'s, 'de> {
    /// For a value that borrows nothing.
    #[inline(always)]
    pub(crate) fn owned(slot: Slot<'s>) -> Self {
        Self { slot, borrowing: Borrowing::No, input: Input(PhantomData) }
    }

    /// Has `fill` make a `T` that may borrow.
    #[inline]
    pub(crate) fn borrowed<T: Reflect + BorrowFrom<'de>, E>(
        fill: impl for<'r> FnOnce(Root<'r, 'de>) -> Result<Filled<'r>, E>,
    ) -> Result<T, E> {
        Slot::make(|slot| fill(Root { slot, borrowing: Borrowing::Yes, input: Input(PhantomData) }))
    }

    #[inline(always)]
    pub(crate) fn ty(&self) -> Type {
        self.slot.ty()
    }

    #[inline(always)]
    pub(crate) fn input(&self) -> Input<'de> {
        self.input
    }

    /// The slot alone, for code that needs no link.
    pub(crate) fn into_slot(self) -> Slot<'s> {
        self.slot
    }

    /// The slot, the link that reads it, and the size of the largest value on the way. It fails
    /// unless outside data can build all of those.
    #[inline]
    pub(crate) fn open<F: Dialect>(self) -> Result<(Slot<'s>, &'static Link<F>, usize), Error> {
        let (link, largest) = Link::root(self.ty(), self.borrowing)?;
        Ok((self.slot, link, largest))
    }

    /// The same with only the readers that `link_readers` links.
    #[inline]
    pub(crate) fn open_linked<F: Dialect>(
        self,
        link_readers: fn(),
    ) -> Result<(Slot<'s>, &'static Link<F>, usize), Error> {
        let (link, largest) = Link::linked_root(self.ty(), self.borrowing, link_readers)?;
        Ok((self.slot, link, largest))
    }

    /// The same by another description of the slot's type.
    #[cfg(feature = "serde")]
    pub(crate) fn open_as<F: Dialect>(
        self,
        ty: Type,
    ) -> Result<(Slot<'s>, &'static Link<F>, usize), Error> {
        if ty != self.ty() {
            return Err(self.ty().mismatch(ty));
        }
        let (link, largest) = Link::root(ty, self.borrowing)?;
        Ok((self.slot, link, largest))
    }
}
