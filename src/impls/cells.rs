//! Cells, locks and atomics.

use core::cell::{self, RefCell};
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{self, Ordering};

use crate::descriptor::cell::{Cell, CellShape, Refusal};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Name, Role};
use crate::{Kind, Native, Reflect, Value};

const fn cell<C: Cell>(name: Name, shape: &'static CellShape) -> Descriptor {
    Descriptor::sized::<C>(name, Kind::Cell, Shape::Cell(shape))
        .inheriting(&[Native::Debug, Native::Default])
}

/// A copy of a cell's content. If it was lent for writing, `store` is given it when it drops.
struct Copied<T: Copy, F: Fn(T)> {
    value: T,
    was_lent: bool,
    store: F,
}

impl<T: Copy, F: Fn(T)> Deref for Copied<T, F> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Copy, F: Fn(T)> DerefMut for Copied<T, F> {
    fn deref_mut(&mut self) -> &mut T {
        self.was_lent = true;
        &mut self.value
    }
}

impl<T: Copy, F: Fn(T)> Drop for Copied<T, F> {
    fn drop(&mut self) {
        if self.was_lent {
            (self.store)(self.value);
        }
    }
}

/// The [`Cell`] methods of a type that copies its content in and out. `$store` takes the cell, the
/// content that was read, and what became of it.
macro_rules! copying_methods {
    ($load:expr, $store:expr) => {
        fn read(&self, _: bool) -> Result<impl Deref<Target = Self::Inner>, Refusal> {
            Ok(Copied { value: $load(self), was_lent: false, store: |_| {} })
        }

        fn write(&self, _: bool) -> Result<impl DerefMut<Target = Self::Inner>, Refusal> {
            let old = $load(self);
            Ok(Copied { value: old, was_lent: false, store: move |new| $store(self, old, new) })
        }

        fn get_mut(&mut self) -> Result<&mut Self::Inner, Refusal> {
            Ok(self.get_mut())
        }
    };
}

impl<T: Reflect + Copy> Cell for cell::Cell<T> {
    type Inner = T;

    copying_methods!(Self::get, store_in_cell);
}

/// Reflection may not see all of a `T`. So a copy that looks unchanged is stored too, unless
/// somebody else has set the cell since.
fn store_in_cell<T: Reflect + Copy>(cell: &cell::Cell<T>, old: T, new: T) {
    let is_old = |other: T| Value::of(&old).is_same(Value::of(&other)).ok();
    if is_old(cell.get()) != Some(false) || is_old(new) != Some(true) {
        cell.set(new);
    }
}

impl<T> Cell for RefCell<T> {
    type Inner = T;

    fn read(&self, _: bool) -> Result<impl Deref<Target = T>, Refusal> {
        self.try_borrow().map_err(|_| Refusal::InUse)
    }

    fn write(&self, _: bool) -> Result<impl DerefMut<Target = T>, Refusal> {
        self.try_borrow_mut().map_err(|_| Refusal::InUse)
    }

    fn get_mut(&mut self) -> Result<&mut T, Refusal> {
        Ok(self.get_mut())
    }
}

const UNSYNCED: &[Native] = &[Native::Clone, Native::PartialEq];

reflect! {
    impl<T> cell::Cell<T> where [T: Copy] = cell::<Self>(name!("std::cell", "Cell", T), const { &CellShape::of::<Self>(T::DESCRIPTOR) }).inheriting(UNSYNCED);
}

container! {
    impl<T by S> RefCell<T> = cell::<Self>(name!("std::cell", "RefCell", T => S), const { &CellShape::of::<Self>(inline!(T => S)) }).inheriting(UNSYNCED);
}

macro_rules! atomics {
    ($($bits:literal $atomic:ident $inner:ty,)*) => {$(
        #[cfg(target_has_atomic = $bits)]
        impl Cell for atomic::$atomic {
            type Inner = $inner;

            copying_methods!(
                |cell: &Self| cell.load(Ordering::SeqCst),
                |cell: &Self, old, new| if new != old { cell.store(new, Ordering::SeqCst) }
            );
        }

        reflect! {
            #[cfg(target_has_atomic = $bits)]
            impl<> atomic::$atomic = cell::<Self>(name!("std::sync::atomic", stringify!($atomic)), const { &CellShape::of::<Self>(<$inner>::DESCRIPTOR) })
                .with_role(Role::Atomic);
        }
    )*};
}

atomics! {
    "8" AtomicBool bool, "8" AtomicI8 i8, "8" AtomicU8 u8, "16" AtomicI16 i16, "16" AtomicU16 u16,
    "32" AtomicI32 i32, "32" AtomicU32 u32, "64" AtomicI64 i64, "64" AtomicU64 u64,
    "ptr" AtomicIsize isize, "ptr" AtomicUsize usize,
}

#[cfg(feature = "std")]
mod locks {
    use std::sync::{Mutex, RwLock, TryLockError};

    use super::{Cell, CellShape, Deref, DerefMut, Refusal, cell};

    fn refusal<G>(error: TryLockError<G>) -> Refusal {
        match error {
            TryLockError::Poisoned(_) => Refusal::Poisoned,
            TryLockError::WouldBlock => Refusal::InUse,
        }
    }

    macro_rules! locks {
        ($($lock:ident $read:ident $try_read:ident $write:ident $try_write:ident;)*) => {$(
            impl<T> Cell for $lock<T> {
                type Inner = T;

                const IS_LOCK: bool = true;

                fn read(&self, blocks: bool) -> Result<impl Deref<Target = T>, Refusal> {
                    if blocks { self.$read().map_err(From::from) } else { self.$try_read() }.map_err(refusal)
                }

                fn write(&self, blocks: bool) -> Result<impl DerefMut<Target = T>, Refusal> {
                    if blocks { self.$write().map_err(From::from) } else { self.$try_write() }.map_err(refusal)
                }

                fn get_mut(&mut self) -> Result<&mut T, Refusal> {
                    self.get_mut().map_err(|_| Refusal::Poisoned)
                }
            }

            container! {
                impl<T by S> $lock<T> = cell::<Self>(name!("std::sync", stringify!($lock), T => S), const { &CellShape::of::<Self>(inline!(T => S)) });
            }
        )*};
    }

    locks! {
        Mutex lock try_lock lock try_lock;
        RwLock read try_read write try_write;
    }
}
