//! Linking the readers that a type needs. `descriptor/needs.rs` says how that works.

use core::sync::atomic::{AtomicBool, Ordering};

use crate::codec::plan::Plans;
use crate::descriptor::needs::{
    ANYTHING, CHECKS, ENUMS, Linker, MAPS, Needs, PARTS, STRICT, TEXT, UNTYPED, WRAPPERS,
};
use crate::descriptor::shape::Shape;
use crate::json::Json;
use crate::types::set::TypeSet;
use crate::{Reflect, Type};

/// Links what reading a `T` can come to.
pub(super) fn link<T: Reflect>() {
    if link_own::<T>() {
        T::__link_parts(&mut Visit(TypeSet::default()));
    }
}

#[inline(never)]
pub(in crate::json) fn link_all() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(Ordering::Acquire) {
        Plans::<Json>::link::<{ Needs::MAX }>();
        IS_DONE.store(true, Ordering::Release);
    }
}

/// Links what `collect_errors` and `deny_unknown_keys` need.
#[inline(never)]
pub(super) fn link_options() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(Ordering::Acquire) {
        Plans::<Json>::link::<{ PARTS | STRICT }>();
        IS_DONE.store(true, Ordering::Release);
    }
}

/// Has the structs and enums that were met. Every cycle of types goes through one of those.
struct Visit(TypeSet);

impl Linker for Visit {
    #[inline]
    fn enter<T: ?Sized + Reflect>(&mut self) -> bool {
        let may_recur = const { matches!(T::DESCRIPTOR.shape, Shape::Struct(_) | Shape::Enum(_)) };
        (!may_recur || self.0.insert(Type(T::DESCRIPTOR))) && link_own::<T>()
    }

    #[inline]
    fn link_all(&mut self) {
        link_all();
    }
}

/// Each need gets a function that is not generic, so that its readers are compiled in this crate.
macro_rules! needs {
    ($($need:ident $link:ident)*) => {
        $(#[inline(never)]
        fn $link() {
            Plans::<Json>::link::<$need>();
        })*

        /// Links what `T` itself needs, and says whether its parts could need more.
        #[inline]
        fn link_own<T: ?Sized + Reflect>() -> bool {
            if const { Of::<T>::NEEDS & ANYTHING != 0 } {
                link_all();
                return false;
            }
            $(if const { Of::<T>::NEEDS & $need != 0 } {
                $link();
            })*
            true
        }
    };
}

struct Of<T: ?Sized>(T);

impl<T: ?Sized + Reflect> Of<T> {
    const NEEDS: Needs = T::DESCRIPTOR.needs_to_read();
}

needs! {
    ENUMS link_enums
    MAPS link_maps
    WRAPPERS link_wrappers
    TEXT link_text
    PARTS link_parts
    STRICT link_strict
    CHECKS link_checks
    UNTYPED link_untyped
}
