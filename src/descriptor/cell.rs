//! Cells, locks, atomics and weak pointers: values that are reached through a guard.

use core::ops::{Deref, DerefMut};
use core::ptr;

use super::Reflect;
use super::inline_box::Hold;
use super::{Descriptor, Edge};

/// Why a guard was refused.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    InUse,
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only locks are poisoned"))]
    Poisoned,
}

/// The typed form of a [`CellShape`]. Only a lock waits, and only if it is told to block.
pub(crate) trait Cell: From<Self::Inner> {
    type Inner: Reflect;

    const IS_LOCK: bool = false;

    fn read(&self, blocks: bool) -> Result<impl Deref<Target = Self::Inner>, Refusal>;
    fn write(&self, blocks: bool) -> Result<impl DerefMut<Target = Self::Inner>, Refusal>;
    fn get_mut(&mut self) -> Result<&mut Self::Inner, Refusal>;
}

/// The guards claim to be `'static`; callers shorten that to their borrow of the cell.
pub(crate) struct CellShape {
    pub(crate) inner: &'static Descriptor,
    /// Whether it is a `Mutex` or `RwLock`, which another thread may hold for a while.
    pub(crate) is_lock: bool,
    pub(crate) read: unsafe fn(*const u8, blocks: bool) -> Result<Hold<'static>, Refusal>,
    pub(crate) write: unsafe fn(*const u8, blocks: bool) -> Result<Hold<'static>, Refusal>,
    pub(crate) get_mut: unsafe fn(*mut u8) -> Result<*mut u8, Refusal>,
    /// Wraps the value at `src`, which may be `dst` itself.
    pub(crate) put: unsafe fn(dst: *mut u8, src: *mut u8),
}

impl CellShape {
    pub(crate) const fn of<C: Cell>() -> &'static Self {
        const {
            &Self {
                inner: C::Inner::DESCRIPTOR,
                is_lock: C::IS_LOCK,
                // SAFETY: by the contract of erased functions, and the note on this type.
                read: |cell, blocks| unsafe { Ok(Hold::shared((*cell.cast::<C>()).read(blocks)?)) },
                // SAFETY: likewise.
                write: |cell, blocks| unsafe {
                    Ok(Hold::exclusive((*cell.cast::<C>()).write(blocks)?))
                },
                get_mut: |cell| {
                    // SAFETY: by the contract of erased functions.
                    Ok(ptr::from_mut(unsafe { &mut *cell.cast::<C>() }.get_mut()?).cast())
                },
                // SAFETY: likewise.
                put: |dst, src| unsafe {
                    dst.cast::<C>().write(src.cast::<C::Inner>().read().into())
                },
            }
        }
    }
}

/// The typed form of a [`WeakShape`].
pub(crate) trait Weak: Sized {
    type Strong: Deref<Target: Reflect> + Reflect;

    fn upgrade(&self) -> Option<Self::Strong>;
    fn downgrade(strong: &Self::Strong) -> Self;
    fn address(&self) -> usize;
}

pub(crate) struct WeakShape {
    pub(crate) target: Edge,
    /// The `Rc` or `Arc` that this is the weak form of.
    pub(crate) strong: Edge,
    /// Keeps the target alive, as [`CellShape::read`] keeps a cell borrowed.
    pub(crate) upgrade: unsafe fn(*const u8) -> Option<Hold<'static>>,
    pub(crate) downgrade: unsafe fn(dst: *mut u8, strong: *const u8),
    /// Where the target is or was. No other takes that place while this pointer lives.
    pub(crate) address: unsafe fn(*const u8) -> usize,
}

impl WeakShape {
    pub(crate) const fn of<W: Weak>() -> &'static Self {
        const {
            &Self {
                target: Edge::to::<<W::Strong as Deref>::Target>(),
                strong: Edge::to::<W::Strong>(),
                // SAFETY: by the contract of erased functions, and the note on `upgrade`.
                upgrade: |weak| unsafe { Some(Hold::shared((*weak.cast::<W>()).upgrade()?)) },
                // SAFETY: by the contract of erased functions.
                downgrade: |dst, strong| unsafe {
                    dst.cast::<W>().write(W::downgrade(&*strong.cast()))
                },
                // SAFETY: by the contract of erased functions.
                address: |weak| unsafe { &*weak.cast::<W>() }.address(),
            }
        }
    }
}
