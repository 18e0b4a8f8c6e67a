//! `Debug` for values.

use core::fmt;

use crate::{Any, Guard, GuardMut, Owned, SendAny, Value, ValueMut};

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.ty().name()).finish_non_exhaustive()
    }
}

macro_rules! debug_by_value {
    ($($ty:ty),*) => {$(
        impl fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.value().fmt(f)
            }
        }
    )*};
}

debug_by_value!(ValueMut<'_>, Any, SendAny, Owned<'_>, Guard<'_>, GuardMut<'_>);
