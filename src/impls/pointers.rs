//! References, smart pointers and raw pointers.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use alloc::string::String;
use alloc::sync::{self, Arc};
use alloc::vec::Vec;
use core::pin::Pin;
use core::ptr::NonNull;

use crate::descriptor::cell::{Weak, WeakShape};
use crate::descriptor::natives::Natives;
use crate::descriptor::pointer::{CowTarget, Pointer, PointerShape, Sizing};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Edge, Name, Role};
use crate::{__natives, Kind, Native, Reflect};

pub(super) const fn bare_pointer<P: Pointer>(name: Name) -> Descriptor {
    Descriptor::sized::<P>(name, Kind::Pointer, Shape::Pointer(PointerShape::of::<P>()))
}

/// A pointer that compares, hashes and prints as its target does.
const fn pointer<P: Pointer>(name: Name) -> Descriptor {
    bare_pointer::<P>(name).inheriting(&[
        Native::PartialEq,
        Native::Hash,
        Native::Debug,
        Native::Display,
    ])
}

/// A pointer that is cloned without cloning its target.
const fn sharing<P: Pointer + Clone>(name: Name) -> Descriptor {
    pointer::<P>(name).with_natives(Natives { clone: __natives!(P).clone, ..Natives::NONE })
}

const OWNING: &[Native] = &[Native::Default];

reflect! {
    impl<'a, T> &'a T as Reference where [T: ?Sized] =
        sharing::<Self>(pattern!("&{}", T)).with_role(Role::Ref);
    impl<'a, T> &'a mut T as Reference where [T: ?Sized] =
        pointer::<Self>(pattern!("&mut {}", T)).with_role(Role::Mut);
    impl<T> Box<T> where [T: ?Sized] =
        pointer::<Self>(name!("std::boxed", "Box", T)).inheriting(&[Native::Clone, Native::Default]);
    impl<T> Rc<T> where [T: ?Sized] = sharing::<Self>(name!("std::rc", "Rc", T)).inheriting(OWNING);
    impl<T> Arc<T> where [T: ?Sized] = sharing::<Self>(name!("std::sync", "Arc", T)).inheriting(OWNING);
    impl<'a, T> Cow<'a, T> where [T: ?Sized + CowTarget] =
        pointer::<Self>(name!("std::borrow", "Cow", T)).implementing(&[Native::Clone]);
    impl<P> Pin<P> where [P: Pointer] = pointer::<Self>(name!("std::pin", "Pin", P))
        // A `Pin` is laid out as its pointer, and cloned by cloning that.
        .with_natives(Natives { clone: P::DESCRIPTOR.natives.clone, ..Natives::NONE })
        .inheriting(&[Native::Clone]);
}

impl<T: Clone + Reflect> CowTarget for T {
    fn unbox(boxed: Box<T>) -> T {
        *boxed
    }

    fn owned_mut<'c>(cow: &'c mut Cow<'_, T>) -> Option<&'c mut T> {
        Some(cow.to_mut())
    }
}

impl<T: Clone + Reflect> CowTarget for [T] {
    fn unbox(boxed: Box<[T]>) -> Vec<T> {
        boxed.into_vec()
    }

    fn owned_mut<'c>(cow: &'c mut Cow<'_, [T]>) -> Option<&'c mut [T]> {
        Some(cow.to_mut())
    }
}

impl CowTarget for str {
    fn unbox(boxed: Box<str>) -> String {
        boxed.into_string()
    }
}

#[cfg(feature = "std")]
impl CowTarget for std::path::Path {
    fn unbox(boxed: Box<Self>) -> std::path::PathBuf {
        boxed.into_path_buf()
    }
}

macro_rules! weak_pointers {
    ($($module:ident $path:literal $strong:ident $dangling:ident;)*) => {$(
        impl<T: ?Sized + Reflect> Weak for $module::Weak<T> {
            type Strong = $strong<T>;

            fn upgrade(&self) -> Option<$strong<T>> {
                self.upgrade()
            }

            fn downgrade(strong: &$strong<T>) -> Self {
                $strong::downgrade(strong)
            }

            fn address(&self) -> usize {
                self.as_ptr().addr()
            }
        }

        reflect! {
            impl<T> $module::Weak<T> where [T: ?Sized] =
                Descriptor::sized::<Self>(name!($path, "Weak", T), Kind::Weak, Shape::Weak(WeakShape::of::<Self>()))
                    .with_natives(Natives { default: <T::Sizing as Sizing<T>>::$dangling, ..__natives!(Self) });
        }
    )*};
}

weak_pointers! {
    rc "std::rc" Rc RC_WEAK;
    sync "std::sync" Arc ARC_WEAK;
}

macro_rules! raw_pointers {
    ($($ty:ty = $name:expr;)*) => {
        reflect! {$(
            impl<T> $ty where [T: ?Sized] =
                Descriptor::sized::<Self>($name, Kind::RawPointer, Shape::RawPointer(Edge::to::<T>()))
                    .with_natives(__natives!(Self));
        )*}
    };
}

raw_pointers! {
    *const T = pattern!("*const {}", T);
    *mut T = pattern!("*mut {}", T);
    NonNull<T> = name!("std::ptr", "NonNull", T);
}
