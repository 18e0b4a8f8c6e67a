//! The iterators over a value's parts.

use core::fmt;
use core::iter::FusedIterator;

use super::place::{ElementPlaces, EntryPlaces, Exclusive, FieldPlaces, Shared};
use crate::{Field, Value, ValueMut};

macro_rules! iterators {
    ($($(#[$doc:meta])* $name:ident($places:ty) -> $item:ty = $wrap:expr;)*) => {$(
        $(#[$doc])*
        #[must_use = "an iterator does nothing until it is advanced"]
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
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&(1, 'a')).fields()?.len(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    FieldValues(FieldPlaces<'a, Shared>) -> (Field, Value<'a>) = |(field, place)| (field, Value(place));
    /// The iterator of [`ValueMut::fields`].
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// assert_eq!(ValueMut::of(&mut (1, 'a')).fields()?.len(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    FieldValuesMut(FieldPlaces<'a, Exclusive>) -> (Field, ValueMut<'a>) =
        |(field, place)| (field, ValueMut(place));
    /// The iterator of [`Value::elements`].
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&[1, 2, 3]).elements()?.nth(2).unwrap().to_i64()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    Elements(ElementPlaces<'a, Shared>) -> Value<'a> = Value;
    /// The iterator of [`ValueMut::elements`].
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// assert!(ValueMut::of(&mut [1, 2]).elements()?.all(|element| element.flags().can_set()));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ElementsMut(ElementPlaces<'a, Exclusive>) -> ValueMut<'a> = ValueMut;
    /// The iterator of [`Value::entries`].
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let hits = std::collections::BTreeMap::from([('a', 3), ('b', 1)]);
    /// assert_eq!(Value::of(&hits).entries()?.count(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    Entries(EntryPlaces<'a, Shared>) -> (Value<'a>, Value<'a>) = |(key, value)| (Value(key), Value(value));
    /// The iterator of [`ValueMut::entries`].
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut hits = std::collections::BTreeMap::from([('a', 3)]);
    /// let (key, value) = ValueMut::of(&mut hits).entries()?.next().unwrap();
    /// assert!(!key.flags().can_set() && value.flags().can_set());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    EntriesMut(EntryPlaces<'a, Exclusive>) -> (Value<'a>, ValueMut<'a>) =
        |(key, value)| (Value(key), ValueMut(value));
}

// The other four may run a user's iterator, of which neither can be promised.
impl ExactSizeIterator for FieldValues<'_> {}
impl ExactSizeIterator for FieldValuesMut<'_> {}
impl FusedIterator for FieldValues<'_> {}
impl FusedIterator for FieldValuesMut<'_> {}
