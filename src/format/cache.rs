//! The plans of each format. A `static` in a generic function is shared by all its instances, so
//! they are kept in one list, by their types.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

use crate::descriptor::table::OnceRef;

struct Entry {
    /// That of the value, which spares a call for each entry that is passed.
    ty: TypeId,
    value: Box<dyn Any + Send + Sync>,
    next: OnceRef<Entry>,
}

static FIRST: OnceRef<Entry> = OnceRef::new();

/// The one `T` of the program, which `make` makes on first use.
#[inline]
pub(super) fn only<T: Any + Send + Sync>(make: fn() -> T) -> &'static T {
    let mut link = &FIRST;
    loop {
        let entry = link.get().unwrap_or_else(|| add(link, make));
        match (entry.ty == TypeId::of::<T>()).then(|| entry.value.downcast_ref()).flatten() {
            Some(value) => return value,
            None => link = &entry.next,
        }
    }
}

/// Another thread may fill the link first, with another type.
#[cold]
fn add<T: Any + Send + Sync>(link: &OnceRef<Entry>, make: fn() -> T) -> &'static Entry {
    link.get_or_keep(|| Entry {
        ty: TypeId::of::<T>(),
        value: Box::new(make()),
        next: OnceRef::new(),
    })
}
