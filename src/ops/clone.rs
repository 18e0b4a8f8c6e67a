//! Cloning by structure.
//!
//! No pointer ever leads to a value that is half built. Where a cycle closes, the copy first
//! points back into the source, and is relinked once everything is whole.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::equal::entries;
use super::holds::{Holds, Open};
use super::nesting::{nests_freely, require_shallow};
use super::plan::Pieces;
use super::walk::Parts;
use super::{Identity, deeper, is_link, is_standard};
use crate::error::error;
use crate::raw::address::Address;
use crate::raw::descriptor::flag;
use crate::raw::pointer::{Ownership, PointerShape};
use crate::raw::shape::Shape;
use crate::value::flags::Tag;
use crate::value::place::{Exclusive, Place};
use crate::value::slot::{Filled, Slot};
use crate::{Any, Error, Kind, Reflect, Segment, Type, Value};

/// A copy that shares no mutable state with `value`, and has the same sharing and cycles within.
///
/// A part that cannot be built from outside (it is opaque, or has private fields or a destructor)
/// is copied by its own `Clone`, and shares whatever that shares. A `&'static` reference, and a
/// `Weak` whose target `value` does not own, keep their targets.
///
/// ```
/// use std::{cell::Cell, rc::Rc};
///
/// let shared = Rc::new(Cell::new(1));
/// let copy = rtype::deep_clone(&[shared.clone(), shared.clone()])?;
/// copy[0].set(2);
/// assert_eq!((shared.get(), copy[1].get()), (1, 2));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// With the path of the part: `ReadOnly` or `Unsupported` if it needs a `Clone` and has none,
/// `Busy` for a cell or lock that is in use, and `TooDeep`.
pub fn deep_clone<T: Reflect + 'static>(value: &T) -> Result<T, Error> {
    Value::of_static(value).deep_clone()?.take()
}

impl Value<'_> {
    /// As [`deep_clone`].
    ///
    /// ```
    /// let copy = rtype::Value::of(&(1, vec![2])).field(1)?.deep_clone()?;
    /// assert_eq!(copy.take::<Vec<i32>>()?, [2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`deep_clone`]; also `ReadOnly` in a private field, `Lifetime` if the value may
    /// borrow, and `TypeMismatch` if it is unsized.
    pub fn deep_clone(self) -> Result<Any, Error> {
        clone(Open::default(), self)
    }
}

impl<'h> Holds<'h, '_> {
    /// Clones a value in which this may hold locks.
    pub(crate) fn deep_clone(self, value: Value<'h>) -> Result<Any, Error> {
        clone(self.open(), value)
    }
}

fn clone(open: Open<'_>, value: Value<'_>) -> Result<Any, Error> {
    value.0.tag().require_usable()?;
    let mut cloning = Cloning { open, ..Cloning::default() };
    let mut copy = cloning.any(value, 0)?;
    cloning.close_cycles(&mut copy)?;
    Ok(copy)
}

#[derive(Default)]
struct Cloning<'h> {
    open: Open<'h>,
    /// The copy of each counted pointer, by [`counted`], or `None` while it is being made.
    copies: BTreeMap<Identity, Option<Any>>,
    /// What each pointer that still leads into the source leads to.
    loose_ends: Vec<Identity>,
    /// The copied targets that may hold loose ends.
    unfinished: Vec<(*mut u8, Tag)>,
    links: usize,
    /// Whether user code was given a link, through which it could have kept a copied target.
    is_exposed: bool,
}

/// Names a target together with the kind of pointer that counts it.
fn counted(pointer: Type, target: Value<'_>) -> Identity {
    Identity { ty: pointer.into(), ..Identity::of(target) }
}

/// Whether a struct or enum is copied field by field. Skipped fields then get their defaults.
#[inline]
fn goes_by_fields(value: Value<'_>) -> bool {
    let has_clone = value.ty().0.natives.clone.is_some();
    value.0.record().is_some_and(|record| {
        !record.has_drop
            && !record.is_sealed
            && (!has_clone || record.all.len() == record.fields().len())
            && record.is_open()
    })
}

#[inline]
fn native<'s>(value: Value<'_>, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let ty = value.ty();
    match slot.native_clone(value) {
        Ok(copy) => copy,
        Err(_) if value.0.record().is_some() => Err(error!(
            ReadOnly,
            "`{ty}` has a private field or a destructor, or is `#[non_exhaustive]`, so it needs a `Clone`; implement it, and name it in `#[reflect(Clone)]`"
        )),
        Err(slot) => slot.write(value.native_clone()?),
    }
}

impl Cloning<'_> {
    fn any(&mut self, value: Value<'_>, depth: usize) -> Result<Any, Error> {
        let copy = Any::build(value.ty(), |slot| self.part(value, slot, depth))?;
        Ok(copy.secret_if(value.0.tag().has(flag::SECRET)))
    }

    /// Copies `value` into a slot of its own type.
    fn part<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        if let Some(pieces) = Pieces::of(value).filter(|pieces| pieces.is_open()) {
            return pieces.copy(slot, depth, &mut |part, slot, depth| self.part(part, slot, depth));
        }
        let copy = match value.ty().shape() {
            Shape::Struct(_) | Shape::Enum(_) if goes_by_fields(value) => Self::record,
            Shape::Array { .. } | Shape::List(_) => Self::sequence,
            Shape::Map(_) => Self::map,
            Shape::Cell(_) => Self::cell,
            Shape::Pointer(_) => Self::pointer,
            Shape::Weak(_) => Self::weak,
            Shape::Any | Shape::SendAny => Self::interface,
            Shape::Struct(_) | Shape::Enum(_) if nests_freely(value.ty()) => Self::closed,
            _ => return native(value, slot),
        };
        copy(self, value, slot, deeper(depth)?)
    }

    fn record<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let mut partial = match value.0.variant_index() {
            Some(index) => slot.variant(index),
            None => slot.record(),
        }?;
        for (field, part) in value.fields()? {
            (partial.fill(field.index(), |slot| self.part(part, slot, depth)))
                .map_err(|error| error.within(Segment::field(field.name())))?;
        }
        partial.finish()
    }

    /// A type's own `Clone` recurses without a limit, so the depth is checked before it runs.
    fn closed<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        require_shallow(self.open, value, depth)?;
        native(value, slot)
    }

    fn sequence<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let (mut sequence, links) = (slot.sequence()?, self.links);
        sequence.reserve(value.0.run().map_or(0, |run| run.len))?;
        for (index, element) in value.elements()?.enumerate() {
            (sequence.push(|slot| self.part(element, slot, depth)))
                .map_err(|error| error.within(Segment::Index(index)))?;
        }
        self.is_exposed |=
            self.links > links && value.0.run().is_none() && !is_standard(value.ty());
        sequence.finish()
    }

    fn map<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let (mut map, links) = (slot.default()?, self.links);
        for (key, part) in entries(value) {
            let this = RefCell::new(&mut *self);
            let inserted = map.value_mut().0.insert_entry_with(
                |slot| this.borrow_mut().key(key, slot, depth),
                |slot| this.borrow_mut().part(part, slot, depth),
            );
            inserted.map_err(|error| error.within(key.0.as_segment()))?;
        }
        self.is_exposed |= self.links > links && !is_standard(value.ty());
        Ok(map)
    }

    fn key<'s>(
        &mut self,
        key: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let links = self.links;
        let key = self.part(key, slot, depth)?;
        self.is_exposed |= self.links > links;
        Ok(key)
    }

    fn cell<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        self.open.read(value, |content| slot.around(|slot| self.part(content, slot, depth)))?
    }

    fn interface<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        slot.any_like(value, self.any(value.deref()?, depth)?)
    }

    fn pointer<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let ty = value.ty();
        let Shape::Pointer(pointer @ PointerShape { from_box: Some(_), .. }) = ty.shape() else {
            return native(value, slot);
        };
        let target = value.deref()?;
        if !target.ty().is_sized() && target.kind() == Kind::Opaque {
            return native(value, slot);
        }
        if pointer.ownership != Ownership::Counted || ty.0.natives.clone.is_none() {
            return self.owner(target, slot, depth);
        }
        self.links += usize::from(is_link(ty));
        let identity = counted(ty, target);
        match self.copies.get(&identity) {
            Some(Some(copy)) => return native(copy.value(), slot),
            Some(None) => {
                self.loose_ends.push(identity);
                return native(value, slot);
            }
            None => self.copies.insert(identity, None),
        };
        let loose_ends = self.loose_ends.len();
        let copy = match pointer.counted {
            // The target is built where it stays, by a pointer that may write to it.
            Some(_) => slot.around(|slot| {
                let place = (slot.as_ptr(), slot.tag());
                let target = self.part(target, slot, depth)?;
                self.unfinished.extend((self.loose_ends.len() > loose_ends).then_some(place));
                Ok::<_, Error>(target)
            }),
            None => self.owner(target, slot, depth),
        }?;
        self.copies.insert(identity, Some(copy.value().native_clone()?));
        Ok(copy)
    }

    /// Makes a pointer that owns a copy of `target`.
    fn owner<'s>(
        &mut self,
        target: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        match target.ty().shape() {
            Shape::Str => slot.text(target.as_str()?.into()),
            Shape::Slice(_) => self.sequence(target, slot, depth),
            Shape::Interface(_) => {
                let concrete = target.deref()?;
                slot.interface(concrete.ty(), |slot| self.part(concrete, slot, depth))
            }
            _ => slot.around(|slot| self.part(target, slot, depth)),
        }
    }

    fn weak<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        _: usize,
    ) -> Result<Filled<'s>, Error> {
        if let (Shape::Weak(weak), Some(guard)) = (value.ty().shape(), value.upgrade()?) {
            self.links += 1;
            let identity = counted(Type(weak.strong.get()), guard.value());
            match self.copies.get(&identity) {
                Some(Some(strong)) => return slot.downgrade(strong),
                _ => self.loose_ends.push(identity),
            }
        }
        native(value, slot)
    }

    /// Points the loose ends at the copies of their targets.
    #[allow(unsafe_code)]
    fn close_cycles(&self, root: &mut Any) -> Result<(), Error> {
        let wanted = self.loose_ends.iter().filter(|end| self.copies.contains_key(end)).count();
        let mut closed = 0;
        if wanted > 0 && !self.is_exposed {
            closed += self.relink(root.value_mut().0)?;
            for &(data, tag) in &self.unfinished {
                // SAFETY: `copies` keeps the target alive, and `data` may write to it. No user
                // code has seen a link, so all are in the copy, and `relink` follows none.
                closed += self.relink(unsafe { Place::new(Address::thin(data), tag) })?;
            }
        }
        if closed >= wanted {
            return Ok(());
        }
        Err(error!(
            Unsupported,
            "a cycle cannot be cloned where shared pointers are unsized, in map keys, or in a custom collection"
        ))
    }

    /// Closes the loose ends that `place` owns, and counts them. It goes no deeper than `part` did.
    fn relink(&self, mut place: Place<'_, Exclusive>) -> Result<usize, Error> {
        let (ty, value) = (place.ty(), Value(place.shared()));
        let copy_of = |pointer, target: Value<'_>| {
            self.copies.get(&counted(pointer, target)).and_then(Option::as_ref)
        };
        match ty.shape() {
            Shape::Weak(weak) => {
                let strong = Type(weak.strong.get());
                let copy = value.upgrade()?.and_then(|guard| copy_of(strong, guard.value()));
                let Some(copy) = copy else { return Ok(0) };
                place.assign(|slot| slot.downgrade(copy)).map(|()| 1)
            }
            Shape::Pointer(pointer) if pointer.ownership == Ownership::Counted => {
                let Some(copy) = copy_of(ty, value.deref()?) else { return Ok(0) };
                place.assign(|slot| native(copy.value(), slot)).map(|()| 1)
            }
            Shape::Struct(_) | Shape::Enum(_) if !goes_by_fields(value) => Ok(0),
            // Such a collection holds no link, or the copy would be exposed.
            Shape::List(_) | Shape::Map(_) if !is_standard(ty) => Ok(0),
            Shape::Cell(_) => self.relink(place.cell_content()?),
            _ => Parts::of(place).map(|(_, part)| self.relink(part)).sum(),
        }
    }
}
