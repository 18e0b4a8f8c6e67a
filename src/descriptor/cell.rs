//! Cells, locks, atomics and weak pointers: values that are reached through a guard.

use core::ops::{Deref, DerefMut};

use super::Reflect;
pub(crate) use super::pointer::{CellShape, WeakShape};

/// Why a guard was refused.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    InUse,
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only locks are poisoned"))]
    Poisoned,
}

/// The typed form of a [`CellShape`]. Only a lock waits, and only if it is told to block.
pub(crate) trait Cell: From<Self::Inner> {
    type Inner;

    const IS_LOCK: bool = false;

    fn read(&self, blocks: bool) -> Result<impl Deref<Target = Self::Inner>, Refusal>;
    fn write(&self, blocks: bool) -> Result<impl DerefMut<Target = Self::Inner>, Refusal>;
    fn get_mut(&mut self) -> Result<&mut Self::Inner, Refusal>;
}

/// The typed form of a [`WeakShape`].
pub(crate) trait Weak: Sized {
    type Strong: Deref<Target: Reflect> + Reflect;

    fn upgrade(&self) -> Option<Self::Strong>;
    fn downgrade(strong: &Self::Strong) -> Self;
    fn address(&self) -> usize;
}
