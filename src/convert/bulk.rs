//! Copying many elements at once.

use alloc::vec::Vec;

use super::value::storable;
use crate::{Any, Error, Kind, Segment, Type, Value, ValueMut};

impl ValueMut<'_> {
    /// Adds the elements of `source`, [converted](Value::convert), to a list or set.
    ///
    /// ```
    /// let mut list = vec![1u8];
    /// rtype::ValueMut::of(&mut list).extend_from(&[2, 3])?;
    /// assert_eq!(list, [1, 2, 3]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push) and `convert`. Then nothing is added.
    pub fn extend_from<'v>(&mut self, source: impl Into<Value<'v>>) -> Result<(), Error> {
        let mut target = ValueMut(self.0.reborrow().peeled()?);
        if !matches!(target.kind(), Kind::List | Kind::Set) {
            return Err(target.ty().is_not("a list or set"));
        }
        let elements = converted(source.into(), target.ty().element()?, usize::MAX)?;
        target.reserve(elements.len())?;
        elements.into_iter().try_for_each(|element| target.push(element))
    }

    /// Overwrites the first elements of an array, slice or list with those of `source`,
    /// [converted](Value::convert). It stops where the shorter one ends, and gives that length.
    ///
    /// ```
    /// let mut array = [0u8; 3];
    /// assert_eq!(rtype::ValueMut::of(&mut array).copy_from(&vec![1, 2])?, 2);
    /// assert_eq!(array, [1, 2, 0]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`set`](Self::set) and `convert`. Then nothing is overwritten.
    pub fn copy_from<'v>(&mut self, source: impl Into<Value<'v>>) -> Result<usize, Error> {
        let target = ValueMut(self.0.reborrow().peeled()?);
        let (ty, len) = (target.ty(), target.value().len()?);
        let places = target.elements()?;
        let elements = converted(source.into(), ty.element()?, len)?;
        let copied = elements.len();
        places.zip(elements).try_for_each(|(mut place, element)| place.set(element))?;
        Ok(copied)
    }
}

/// At most `most` of the elements of `source`, each as a `ty`.
fn converted(source: Value<'_>, ty: Type, most: usize) -> Result<Vec<Any>, Error> {
    let convert = |(index, element): (usize, Value<'_>)| {
        element.convert(ty).and_then(storable).map_err(|error| error.within(Segment::Index(index)))
    };
    source.elements()?.take(most).enumerate().map(convert).collect()
}
