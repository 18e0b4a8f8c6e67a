//! The plans of each format. A `static` in a generic function is shared by all its instances, so
//! they are kept in one list, by their types.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

use crate::descriptor::table::OnceRef;

struct Entry {
    ty: TypeId,
    value: Box<dyn Any + Send + Sync>,
    next: OnceRef<Entry>,
}

static FIRST: OnceRef<Entry> = OnceRef::new();

/// The one `T` of the program, which `make` makes on first use.
#[inline]
pub(super) fn only<T: Any + Send + Sync>(make: fn() -> T) -> &'static T {
    let (ty, mut link) = (TypeId::of::<T>(), &FIRST);
    loop {
        let entry =
            link.get_or_keep(|| Entry { ty, value: Box::new(make()), next: OnceRef::new() });
        if entry.ty == ty
            && let Some(value) = entry.value.downcast_ref()
        {
            return value;
        }
        link = &entry.next;
    }
}
