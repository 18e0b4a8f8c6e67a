//! Any number of steps into fields and array elements, taken as one addition.

#![allow(unsafe_code)]

use crate::error::error;
use crate::raw::descriptor::flag;
use crate::value::flags::Tag;
use crate::value::place::{Place, Rights};
use crate::{Error, Type};

/// Invariant: a `from` has a `to` at `offset`, and a `from` with the flags `f` gives it `flags[f]`.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    from: Type,
    to: Type,
    offset: usize,
    flags: [u8; flag::ALL as usize + 1],
}

impl Jump {
    /// The jump that stays at a `ty`.
    pub(super) fn stay(ty: Type) -> Self {
        Self { from: ty, to: ty, offset: 0, flags: core::array::from_fn(|flags| flags as u8) }
    }

    pub(super) fn from(&self) -> Type {
        self.from
    }

    pub(super) fn to(&self) -> Type {
        self.to
    }

    /// Goes on into the field at `index` of a struct or tuple.
    pub(super) fn into_field(self, index: usize) -> Result<Self, Error> {
        let def = self.to.field(index)?.def;
        Ok(self.then(Type(def.descriptor), def.offset, |tag| tag.field(def)))
    }

    /// Goes on into the element at `index` of an array.
    pub(super) fn into_element(self, index: usize) -> Result<Self, Error> {
        if index >= self.to.array_len()? {
            return Err(error!(NotFound, "index {index} is out of range for `{}`", self.to));
        }
        let element = self.to.element()?;
        Ok(self.then(element, index * element.size(), |tag| tag.element(element.0)))
    }

    fn then(self, to: Type, offset: usize, step: impl Fn(Tag) -> Tag) -> Self {
        let flags = self.flags.map(|flags| step(Tag::new(self.to.0, flags)).bits());
        Self { to, offset: self.offset + offset, flags, ..self }
    }

    /// The part that it leads to, or else `place` again if that is of another type.
    #[inline]
    pub(super) fn take<'a, R: Rights>(
        &self,
        place: Place<'a, R>,
    ) -> Result<Place<'a, R>, Place<'a, R>> {
        if place.ty() != self.from {
            return Err(place);
        }
        let tag = Tag::new(self.to.0, self.flags[usize::from(place.tag().bits())]);
        // An unsized value can only stay where it is, and keeps its length.
        let mut address = place.address();
        address.data = address.data.wrapping_add(self.offset);
        // SAFETY: by the invariant the part is borrowed from `place`, and has the flags that
        // taking each step in turn would give it.
        Ok(unsafe { Place::new(address, tag) })
    }
}

/// What `quick` finds from `place`, or else what `thorough` does.
///
/// The borrow checker cannot see that a search which found nothing has ended its borrow.
#[inline]
pub(super) fn either<'a, R: Rights>(
    place: Place<'a, R>,
    quick: impl for<'p> FnOnce(Place<'p, R>) -> Option<Place<'p, R>>,
    thorough: impl FnOnce(Place<'a, R>) -> Result<Place<'a, R>, Error>,
) -> Result<Place<'a, R>, Error> {
    let (address, tag) = (place.address(), place.tag());
    // SAFETY: these are the parts of `place`. `quick` works for any lifetime, so it can keep
    // nothing of it but its result, and there is none.
    quick(place).map_or_else(|| thorough(unsafe { Place::new(address, tag) }), Ok)
}
