//! Changing a value in place. Each edit first makes what is new, then swaps it in, and only
//! then drops what is old, so a failure or panic leaves the target whole.

#![allow(unsafe_code)]

use alloc::string::String;
use core::ptr;

use super::owned::Owned;
use super::{Exclusive, Place, Shared};
use crate::descriptor::collection::{MapShape, Parts, VecShape};
use crate::descriptor::drop_run;
use crate::descriptor::memory::out_of_memory;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::value::build::slot::{Fill, Slot, require_sized, write_scalar};
use crate::value::flags::Tag;
use crate::value::scalar::Scalar;
use crate::{Error, Kind, Type};

#[cold]
pub(crate) fn out_of_range(ty: Type, index: usize, len: usize) -> Error {
    error!(NotFound, "index {index} is out of range for this `{ty}` of length {len}")
}

impl Place<'_, Exclusive> {
    /// The address to write to. By "rights" it is exclusive.
    #[inline]
    fn writable(&mut self) -> Result<*mut u8, Error> {
        self.tag().require_writable().map(|()| self.address().data)
    }

    #[inline]
    pub(crate) fn set_scalar(&mut self, scalar: Scalar) -> Result<(), Error> {
        // SAFETY: it is exclusive, and a primitive has nothing to drop.
        unsafe { write_scalar(self.writable()?, self.tag(), scalar) }
    }

    /// Replaces the value with what `fill` makes.
    #[inline]
    pub(crate) fn assign<E: From<Error>>(&mut self, fill: impl Fill<E>) -> Result<(), E> {
        let (data, size) = (self.writable()?, self.ty().size());
        Slot::temporary(self.tag(), fill, |mut new| {
            // SAFETY: both are exclusive values of this type, at this value's lifetimes.
            unsafe { ptr::swap_nonoverlapping(data, new.value_mut().0.address().data, size) };
            Ok(())
        })
    }

    pub(crate) fn swap(&mut self, other: &mut Place<'_, Exclusive>) -> Result<(), Error> {
        if !self.ty().same_values(other.ty()) {
            return Err(self.ty().mismatch(other.ty()));
        }
        require_sized(self.ty())?;
        self.tag().require_usable()?;
        other.tag().require_usable()?;
        // SAFETY: both are exclusive values of one `'static` type.
        unsafe {
            ptr::swap_nonoverlapping(self.address().data, other.address().data, self.ty().size())
        };
        Ok(())
    }

    /// Swaps two elements of an array, slice or list.
    pub(crate) fn swap_elements(&mut self, a: usize, b: usize) -> Result<(), Error> {
        self.writable()?;
        let (ty, len) = (self.ty(), self.len().unwrap_or(0));
        let (low, high) = (a.min(b), a.max(b));
        let mut elements = self.reborrow().elements().ok_or_else(|| ty.is_not("a sequence"))?;
        let missing = || out_of_range(ty, high, len);
        let first = elements.nth(low).ok_or_else(missing)?;
        if low < high {
            let second = elements.nth(high - low - 1).ok_or_else(missing)?;
            // SAFETY: they are two exclusive elements of one sequence.
            unsafe {
                ptr::swap_nonoverlapping(
                    first.address().data,
                    second.address().data,
                    first.ty().size(),
                )
            };
        }
        Ok(())
    }

    pub(crate) fn string_mut(&mut self) -> Result<&mut String, Error> {
        self.reborrow().downcast_mut()
    }

    /// Lets `edit` change the parts of a `Vec`, and puts them back.
    ///
    /// # Safety
    ///
    /// This must be a `vec`. `edit` must not panic, and must leave valid parts.
    unsafe fn edit_parts<R>(
        &mut self,
        vec: &VecShape,
        edit: impl FnOnce(&mut Parts, Type) -> R,
    ) -> Result<R, Error> {
        let data = self.writable()?;
        // SAFETY: by "typed" `data` addresses this value, which is a `vec`.
        let mut parts = unsafe { (vec.parts)(data) };
        let result = edit(&mut parts, Type(vec.element.get()));
        // SAFETY: `edit` left valid parts, and the old `Vec` gave up its buffer to `parts`.
        unsafe { vec.write(data, parts) };
        Ok(result)
    }

    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), Error> {
        let data = self.writable()?;
        let has_room = match self.shape() {
            Shape::Vec(vec) => {
                // SAFETY: the parts own a buffer for `element`, and stay valid if growing fails.
                return unsafe {
                    self.edit_parts(vec, |parts, element| {
                        parts.reserve(additional, element.layout())
                    })
                }?;
            }
            // SAFETY: by "typed".
            Shape::List(list) => unsafe { (list.try_reserve)(data, additional) },
            // SAFETY: by "typed".
            Shape::Map(map) => unsafe { (map.try_reserve)(data, additional) },
            Shape::String => self.string_mut()?.try_reserve(additional).is_ok(),
            _ => return Err(self.ty().is_not("a list, map, set or string")),
        };
        has_room.then_some(()).ok_or_else(|| out_of_memory("that many"))
    }

    /// The tag of a list's elements, and their number.
    fn as_list(&self) -> Result<(Tag, usize), Error> {
        self.tag().require_writable()?;
        match (self.ty().kind(), self.ty().held(), self.len()) {
            (Kind::List, Some(element), Some(len)) => Ok((self.tag().element(element.0), len)),
            _ => Err(self.ty().is_not("a list")),
        }
    }

    /// Adds what `fill` makes to the end of a list, or to a set.
    pub(crate) fn push_with<E: From<Error>>(&mut self, fill: impl Fill<E>) -> Result<(), E> {
        match self.ty().kind() {
            Kind::Set => self.insert_entry_with(fill, |unit| Ok(unit.store(())?)).map(drop),
            _ => self.insert_with(self.as_list()?.1, fill),
        }
    }

    /// Puts what `fill` makes at `index` of a list.
    pub(crate) fn insert_with<E: From<Error>>(
        &mut self,
        index: usize,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        let (element, len) = self.as_list()?;
        if index > len {
            return Err(out_of_range(self.ty(), index, len).into());
        }
        Slot::temporary(element, fill, |new| {
            match self.shape() {
                // SAFETY: by "typed"; the list takes the element.
                Shape::List(list) => unsafe {
                    (list.insert)(self.address().data, index, new.leak())
                },
                Shape::Vec(vec) => {
                    self.reserve(1)?;
                    let open_and_fill = |parts: &mut Parts, element: Type| {
                        let (size, gap) =
                            (element.size(), parts.data.wrapping_add(index * element.size()));
                        // SAFETY: `index` is at most the length, and there is room for one more.
                        unsafe { ptr::copy(gap, gap.add(size), (len - index) * size) };
                        // SAFETY: the gap is vacant, and the list takes the element.
                        unsafe { ptr::copy_nonoverlapping(new.leak(), gap, size) };
                        parts.len += 1;
                    };
                    // SAFETY: it only copies bytes.
                    unsafe { self.edit_parts(vec, open_and_fill) }?;
                }
                _ => return Err(self.ty().is_not("a list").into()),
            }
            Ok(())
        })
    }

    /// Takes the element at `index` out of a list. It must not outlive this value's borrow.
    pub(crate) fn remove(&mut self, index: usize) -> Result<Owned<'_>, Error> {
        let ((element, len), ty) = (self.as_list()?, self.ty());
        let take = |dst: *mut u8| match self.shape() {
            Shape::List(list) if index < len => {
                // SAFETY: by "typed"; `dst` has room for an element.
                let is_written = unsafe { (list.remove)(self.address().data, index, dst) };
                is_written.then_some(()).ok_or_else(|| out_of_range(ty, index, len))
            }
            Shape::Vec(vec) if index < len => {
                let take_and_close = |parts: &mut Parts, element: Type| {
                    let (size, gap) =
                        (element.size(), parts.data.wrapping_add(index * element.size()));
                    parts.len -= 1;
                    // SAFETY: `index` is in range, and `dst` takes the element.
                    unsafe { ptr::copy_nonoverlapping(gap, dst, size) };
                    // SAFETY: the later elements move into the gap.
                    unsafe { ptr::copy(gap.add(size), gap, (parts.len - index) * size) };
                };
                // SAFETY: it only copies bytes.
                unsafe { self.edit_parts(vec, take_and_close) }
            }
            _ => Err(out_of_range(ty, index, len)),
        };
        // SAFETY: `take` writes an element on success, which is valid while the list is borrowed.
        unsafe { Owned::emplace(element, take) }
    }

    /// Drops the elements of a list from `new_len` on.
    pub(crate) fn truncate(&mut self, new_len: usize) -> Result<(), Error> {
        let (element, len) = self.as_list()?;
        let Shape::Vec(vec) = self.shape() else {
            return (new_len..len).rev().try_for_each(|index| self.remove(index).map(drop));
        };
        if new_len < len {
            let shorten = |parts: &mut Parts, element: Type| {
                parts.len = new_len;
                parts.data.wrapping_add(new_len * element.size())
            };
            // SAFETY: a shorter list is valid.
            let tail = unsafe { self.edit_parts(vec, shorten) }?;
            // SAFETY: the list no longer owns these elements.
            unsafe { drop_run(tail, len - new_len, element.ty().0) };
        }
        Ok(())
    }

    fn as_map(&self) -> Result<(&'static MapShape, Tag, Tag), Error> {
        let Shape::Map(map) = self.shape() else { return Err(self.ty().is_not("a map or set")) };
        self.tag().require_writable()?;
        Ok((map, self.tag().element(map.key.get()), self.tag().element(map.value.get())))
    }

    pub(crate) fn clear_map(&mut self) -> Result<(), Error> {
        // SAFETY: by "typed"; `as_map` checked that it is writable.
        unsafe { (self.as_map()?.0.clear)(self.address().data) };
        Ok(())
    }

    /// Adds the entry that the two functions make, in turn. Says whether it replaced one.
    #[inline]
    pub(crate) fn insert_entry_with<E: From<Error>>(
        &mut self,
        fill_key: impl Fill<E>,
        fill_value: impl Fill<E>,
    ) -> Result<bool, E> {
        let (map, key_tag, value_tag) = self.as_map()?;
        Slot::temporary(key_tag, fill_key, |key| {
            Slot::temporary(value_tag, fill_value, |value| {
                let value = value.leak();
                // SAFETY: by "typed"; the map takes both.
                let replaced = unsafe { (map.insert)(self.address().data, key.leak(), value) };
                if replaced {
                    // SAFETY: `insert` gave the old value back in the new one's place.
                    unsafe { value_tag.ty().0.drop_value(value) };
                }
                Ok(replaced)
            })
        })
    }

    /// Takes the value under `key` out of a map. It must not outlive this value's borrow.
    pub(crate) fn remove_entry(
        &mut self,
        key: Place<'_, Shared>,
    ) -> Result<Option<Owned<'_>>, Error> {
        let (map, key_tag, value_tag) = self.as_map()?;
        key_tag.require_comparable(key.tag())?;
        let take = |dst| {
            // SAFETY: by "typed"; the key has the very type of the map's, and `dst` has room.
            let is_absent = !unsafe { (map.remove)(self.address().data, key.address().data, dst) };
            if is_absent { Err(None) } else { Ok(()) }
        };
        // SAFETY: `take` writes a value on success, which is valid while the map is borrowed.
        match unsafe { Owned::emplace::<Option<Error>>(value_tag, take) } {
            Ok(value) => Ok(Some(value)),
            Err(error) => error.map_or(Ok(None), Err),
        }
    }
}
