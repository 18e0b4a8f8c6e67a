//! The iterators over a value's parts.

use core::fmt;

use super::place::{ElementPlaces, EntryPlaces, Exclusive, FieldPlaces, Shared};
use crate::{Field, Value, ValueMut};

macro_rules! iterators {
    ($($(#[$doc:meta])* $name:ident($places:ty) -> $item:ty = $wrap:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<'a>(pub(super) $places);

        impl<'a> Iterator for $name<'a> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map($wrap)
            }

            #[inline]
            fn nth(&mut self, skipped: usize) -> Option<$item> {
                self.0.nth(skipped).map($wrap)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

iterators! {
    /// The iterator of [`Value::fields`].
    FieldValues(FieldPlaces<'a, Shared>) -> (Field, Value<'a>) = |(field, place)| (field, Value(place));
    /// The iterator of [`ValueMut::fields`].
    FieldValuesMut(FieldPlaces<'a, Exclusive>) -> (Field, ValueMut<'a>) =
        |(field, place)| (field, ValueMut(place));
    /// The iterator of [`Value::elements`].
    Elements(ElementPlaces<'a, Shared>) -> Value<'a> = Value;
    /// The iterator of [`ValueMut::elements`].
    ElementsMut(ElementPlaces<'a, Exclusive>) -> ValueMut<'a> = ValueMut;
    /// The iterator of [`Value::entries`].
    Entries(EntryPlaces<'a, Shared>) -> (Value<'a>, Value<'a>) = |(key, value)| (Value(key), Value(value));
    /// The iterator of [`ValueMut::entries`].
    EntriesMut(EntryPlaces<'a, Exclusive>) -> (Value<'a>, ValueMut<'a>) =
        |(key, value)| (Value(key), ValueMut(value));
}
