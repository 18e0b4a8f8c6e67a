//! References, smart pointers and raw pointers.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use alloc::string::String;
use alloc::sync::{self, Arc};
use alloc::vec::Vec;
use core::ops::Deref;
use core::pin::Pin;
use core::ptr::NonNull;

use crate::descriptor::cell::{Weak, WeakShape};
use crate::descriptor::natives::Natives;
use crate::descriptor::parts::{Own, Sees};
use crate::descriptor::pointer::{CowTarget, Pointer, PointerCode, PointerShape, Sizing};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Edge, Name, Role};
use crate::{__natives, Kind, Native, Reflect};

/// The code of a `P` whose target `S` sees.
type Code<P, S> =
    <<S as Sees<<P as Deref>::Target>>::Sizing as Sizing<<P as Deref>::Target>>::Code<P>;

/// A pointer that compares, hashes and prints as its target does.
const fn pointer<P: Pointer, S: Sees<P::Target>>(name: Name) -> Descriptor {
    let shape = const { &PointerShape::of::<P, S>(None) };
    Descriptor::sized::<P>(name, Kind::Pointer, Shape::Pointer(shape))
        .with_natives(Natives { clone: Code::<P, S>::CLONE, ..Natives::NONE })
        .with_attrs(Code::<P, S>::ATTRS)
        .inheriting(&[Native::PartialEq, Native::Hash, Native::Debug, Native::Display])
}

/// A pointer that is cloned without cloning its target.
const fn sharing<P: Pointer + Clone, S: Sees<P::Target>>(name: Name) -> Descriptor {
    pointer::<P, S>(name).with_natives(Natives { clone: __natives!(P).clone, ..Natives::NONE })
}

/// The same, with a `shape` that can build the target in place.
const fn counted<P: Pointer + Clone, S: Sees<P::Target>>(
    name: Name,
    shape: &'static PointerShape,
) -> Descriptor {
    Descriptor { shape: Shape::Pointer(shape), ..sharing::<P, S>(name) }
        .inheriting(&[Native::Default])
}

container! {
    impl<'a, T by S> &'a T as Reference where [T: ?Sized] =
        sharing::<Self, S>(pattern!("&{}", T => S)).with_role(Role::Ref);
    impl<'a, T by S> &'a mut T as Reference where [T: ?Sized] =
        pointer::<Self, S>(pattern!("&mut {}", T => S)).with_role(Role::Mut);
    impl<T by S> Box<T> where [T: ?Sized] =
        pointer::<Self, S>(name!("std::boxed", "Box", T => S)).inheriting(&[Native::Clone, Native::Default]);
    impl<T by S> Rc<T> where [T: ?Sized] =
        counted::<Self, S>(name!("std::rc", "Rc", T => S), const { &PointerShape::of::<Self, S>(<S as Sees<T>>::WHEN_SIZED.rc) });
    impl<T by S> Arc<T> where [T: ?Sized] =
        counted::<Self, S>(name!("std::sync", "Arc", T => S), const { &PointerShape::of::<Self, S>(<S as Sees<T>>::WHEN_SIZED.arc) });
    impl<'a, T by S> Cow<'a, T> where [T: ?Sized + CowTarget] =
        pointer::<Self, S>(name!("std::borrow", "Cow", T => S)).implementing(&[Native::Clone]);
}

reflect! {
    impl<P> Pin<P> where [P: Pointer<Target: Reflect>] = pointer::<Self, Own>(name!("std::pin", "Pin", P))
        // A `Pin` is laid out as its pointer, and cloned by cloning that.
        .with_natives(Natives { clone: P::DESCRIPTOR.natives.clone, ..Natives::NONE })
        .inheriting(&[Native::Clone]);
}

impl<T: Clone> CowTarget for T {
    fn unbox(boxed: Box<T>) -> T {
        *boxed
    }

    fn owned_mut<'c>(cow: &'c mut Cow<'_, T>) -> Option<&'c mut T> {
        Some(cow.to_mut())
    }
}

impl<T: Clone> CowTarget for [T] {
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
                    .with_natives(Natives { default: <Own as Sees<T>>::WHEN_SIZED.$dangling, ..__natives!(Self) });
        }
    )*};
}

weak_pointers! {
    rc "std::rc" Rc rc_weak;
    sync "std::sync" Arc arc_weak;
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
