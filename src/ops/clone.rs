//! Cloning by structure.
//!
//! No pointer ever leads to a value that is half built. Where a cycle closes, the copy first
//! points back into the source, and is relinked once everything is whole.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::cell::RefCell;

use super::equal::entries;
use super::guard_cache::Open;
use super::nesting::{nests_freely, require_shallow};
use super::plan::Pieces;
use super::reach::Reach;
use super::walk::Parts;
use super::{deeper, is_link, skipped};
use crate::depth::StackScope;
use crate::descriptor::address::Address;
use crate::descriptor::pointer::{Ownership, PointerShape};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Role, flag};
use crate::error::error;
use crate::types::TypeKey;
use crate::value::build::assemble::Partial;
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::value::locks::{self, retrying};
use crate::value::place::{Exclusive, Place};
use crate::{Any, Error, Kind, Reflect, Segment, Type, Value};

/// A copy that shares no mutable state with `value`, and has the same sharing and cycles within.
///
/// A part that cannot be built from outside (it is opaque, or has private or skipped fields or a
/// destructor) is copied by its own `Clone`. Its exported fields then get cells of their own, and
/// the rest shares whatever that `Clone` shares. A `&'static` reference, and a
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
/// `Busy` for a cell or lock that stays in use, and `TooDeep`.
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
        let _stack = StackScope::enter();
        retrying(|| Cloning::deep(Open::BRIEFLY).run(self))
    }

    /// A copy that shares all that this value shares, as a derived `Clone` makes it.
    pub(crate) fn shallow_clone(self) -> Result<Any, Error> {
        Cloning::shallow().run(self)
    }

    /// A pointer like this one, to a [shallow clone](Self::shallow_clone) of its target.
    pub(super) fn unshared(self) -> Result<Any, Error> {
        self.0.tag().require_usable()?;
        Any::build(self.ty(), |slot| Cloning::shallow().owner(self.deref()?, slot, 0))
    }
}

/// The address of a target, and the type of the strong pointers that count it.
pub(super) type Target = (usize, TypeKey);

pub(super) fn counted(pointer: Type, target: Value<'_>) -> Target {
    (target.address(), pointer.into())
}

/// Makes copies of several values, among which each shared target is copied once.
#[derive(Default)]
pub(crate) struct Cloning<'h> {
    open: Open<'h>,
    /// Whether counted pointers keep their targets.
    is_shallow: bool,
    /// Picks the counted pointers that keep their targets in a deep copy.
    keeps: Option<&'h dyn Fn(Value<'_>) -> bool>,
    /// The copy of each counted pointer, or `None` while it is being made.
    copies: BTreeMap<Target, Option<Any>>,
    /// What to put for a weak pointer whose target has no copy.
    weak_copies: BTreeMap<Target, Any>,
    /// The targets that weak pointers in the copies still lead to.
    outside: BTreeSet<Target>,
    /// Pointers that were found under a lock. They keep their addresses from being used again.
    sources: Vec<Any>,
    /// Whether `sources` has all the pointers.
    notes_sources: bool,
    current: Current,
}

/// What is known of the one value that is being copied.
#[derive(Default)]
struct Current {
    /// The targets whose copies it has started.
    started: Vec<Target>,
    /// What each pointer that still leads into the source leads to.
    loose_ends: Vec<Target>,
    /// The copied targets that may hold loose ends.
    unfinished: Vec<(*mut u8, Tag)>,
    links: usize,
    /// Whether user code was given a link, through which it could have kept a copied target.
    is_exposed: bool,
}

/// Whether a struct or enum is copied field by field.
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

/// Whether a type's own `Clone` may leave a cell shared with the source.
fn may_share_cell(ty: Type) -> bool {
    let reach = Reach::of(ty);
    reach.has_interface || reach.has_links && reach.has_cell
}

/// The indexes and names of the fields that are copied again after their owner's own `Clone`.
fn recopied(value: Value<'_>) -> impl Iterator<Item = (usize, &'static str)> + use<> {
    let fields = value.0.record().map_or(&[][..], |record| record.fields()).iter().enumerate();
    fields
        .filter(|(_, def)| def.is_exported() && may_share_cell(Type(def.descriptor)))
        .map(|(index, def)| (index, def.name))
}

/// Copies each skipped field by its own `Clone`, which is known only of one that is exported.
#[inline(never)]
fn copy_skipped(value: Value<'_>, partial: &mut Partial<'_>) -> Result<(), Error> {
    for (index, def) in value.0.record().into_iter().flat_map(skipped) {
        let part = value.0.skipped_field(index).map(Value);
        let copied = match part.filter(|_| def.descriptor.natives.clone.is_some()) {
            Some(part) => partial.fill(index, |slot| native(part, slot)),
            None => Err(cannot_see(value.ty())),
        };
        copied.map_err(|error| error.within(Segment::field(def.name)))?;
    }
    Ok(())
}

#[cold]
fn cannot_see(owner: Type) -> Error {
    error!(
        ReadOnly,
        "this skipped field would be lost in a copy; implement `Clone` for `{owner}`, and name it in `#[reflect(Clone)]`"
    )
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

impl<'h> Cloning<'h> {
    pub(crate) fn deep(open: Open<'h>) -> Self {
        Self { open, ..Self::default() }
    }

    fn shallow() -> Self {
        Self::deep(Open::BRIEFLY).shallow_if(true)
    }

    pub(super) fn shallow_if(self, is_shallow: bool) -> Self {
        Self { is_shallow, ..self }
    }

    /// Leaves the counted pointers that `keeps` picks as they are.
    pub(super) fn keeping(self, keeps: &'h dyn Fn(Value<'_>) -> bool) -> Self {
        Self { keeps: Some(keeps), ..self }
    }

    pub(super) fn noting_sources(self) -> Self {
        Self { notes_sources: true, ..self }
    }

    /// Each target that was made, with a pointer to its [noted](Self::noting_sources) source.
    pub(super) fn origins(&self) -> impl Iterator<Item = (Target, Value<'_>)> {
        self.sources.iter().filter_map(|source| {
            let copy = self.copy_of(counted(source.ty(), source.value().deref().ok()?))?;
            Some((counted(source.ty(), copy.deref().ok()?), source.value()))
        })
    }

    /// The pointer to the copy of `target`, if that was made.
    pub(super) fn copy_of(&self, target: Target) -> Option<Value<'_>> {
        self.copies.get(&target)?.as_ref().map(Any::value)
    }

    pub(crate) fn run(&mut self, value: Value<'_>) -> Result<Any, Error> {
        value.0.tag().require_usable()?;
        let copy =
            self.any(value, 0).and_then(|mut copy| self.close_cycles(&mut copy).map(|()| copy));
        let Current { started, loose_ends, .. } = core::mem::take(&mut self.current);
        if copy.is_err() {
            for target in started {
                if !loose_ends.is_empty() || self.copies.get(&target).is_some_and(Option::is_none) {
                    self.copies.remove(&target);
                }
            }
        }
        copy
    }

    /// Where the copies so far lead in place of `target`: to a copy of it, or weakly to itself.
    pub(super) fn traces(&self, target: Target) -> impl Iterator<Item = Target> {
        let copy = self.copies.get(&target).and_then(|copy| copy.as_ref()?.value().deref().ok());
        let copy = copy.map(|copy| (copy.address(), target.1));
        copy.into_iter().chain(self.outside.get(&target).copied())
    }

    /// Has the copies from now on lead where `pointer` does, in place of `target`.
    pub(super) fn redirect(&mut self, target: Target, pointer: Value<'_>) {
        match (pointer.native_clone(), pointer.kind()) {
            (Ok(weak), Kind::Weak) => drop(self.weak_copies.insert(target, weak)),
            (Ok(strong), _) => drop(self.copies.insert(target, Some(strong))),
            (Err(_), _) => {}
        }
    }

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
            Shape::List(_) | Shape::Map(_) if value.ty().0.natives.clone.is_some() => Self::custom,
            Shape::Array { .. } | Shape::List(_) => Self::sequence,
            Shape::Map(_) => Self::map,
            Shape::Cell(_) => Self::cell,
            Shape::Pointer(_) => Self::pointer,
            Shape::Weak(_) => Self::weak,
            Shape::Any | Shape::SendAny => Self::interface,
            Shape::Struct(_) | Shape::Enum(_) if !self.is_shallow && may_share_cell(value.ty()) => {
                Self::closed_record
            }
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
        copy_skipped(value, &mut partial)?;
        partial.finish()
    }

    /// A collection of the user's may hold more than its elements, which only its `Clone` knows.
    fn custom<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let (mut copy, reach) = (self.closed(value, slot, depth)?, Reach::of(value.ty()));
        if self.is_shallow || value.kind() == Kind::Set || !(reach.has_links || reach.has_interface)
        {
            return Ok(copy);
        }
        let (mut whole, links) = (copy.value_mut().0, self.current.links);
        let places = whole.reborrow().elements().into_iter().flatten();
        for (index, (mut place, part)) in
            places.zip(value.elements().into_iter().flatten()).enumerate()
        {
            (place.assign(|slot| self.part(part, slot, depth)))
                .map_err(|error: Error| error.within(Segment::Index(index)))?;
        }
        for (key, part) in entries(value) {
            if let Some(mut place) = whole.reborrow().lookup(key.0)? {
                (place.assign(|slot| self.part(part, slot, depth)))
                    .map_err(|error: Error| error.within(key.0.as_segment()))?;
            }
        }
        self.current.is_exposed |= self.current.links > links;
        Ok(copy)
    }

    /// Copies a struct or enum by its own `Clone`, and then its exported fields that share cells.
    fn closed_record<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let mut copy = self.closed(value, slot, depth)?;
        if copy.value().0.variant_index() != value.0.variant_index() {
            // Its fields are the user's work, which `relink` must not enter.
            self.current.is_exposed = true;
            return Ok(copy);
        }
        for (index, name) in recopied(value) {
            let places = copy.value_mut().0.field_at(index).zip(value.0.field_at(index));
            let Some((mut place, part)) = places else { continue };
            (place.assign(|slot| self.part(Value(part), slot, depth)))
                .map_err(|error: Error| error.within(Segment::field(name)))?;
        }
        Ok(copy)
    }

    /// A type's own `Clone` recurses without a limit, so the depth is checked before it runs.
    fn closed<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        if nests_freely(value.ty()) {
            require_shallow(self.open, value, depth)?;
        }
        native(value, slot)
    }

    fn sequence<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let (mut sequence, links) = (slot.sequence()?, self.current.links);
        sequence.reserve(value.0.run().map_or(0, |run| run.len))?;
        for (index, element) in value.elements()?.enumerate() {
            (sequence.push(|slot| self.part(element, slot, depth)))
                .map_err(|error| error.within(Segment::Index(index)))?;
        }
        self.current.is_exposed |= self.current.links > links
            && value.0.run().is_none()
            && value.ty().0.role != Role::Collection;
        sequence.finish()
    }

    fn map<'s>(
        &mut self,
        value: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let (mut map, links) = (slot.default()?, self.current.links);
        for (key, part) in entries(value) {
            let this = RefCell::new(&mut *self);
            let inserted = map.value_mut().0.insert_entry_with(
                |slot| this.borrow_mut().key(key, slot, depth),
                |slot| this.borrow_mut().part(part, slot, depth),
            );
            inserted.map_err(|error| error.within(key.0.as_segment()))?;
        }
        self.current.is_exposed |=
            self.current.links > links && value.ty().0.role != Role::Collection;
        Ok(map)
    }

    fn key<'s>(
        &mut self,
        key: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let links = self.current.links;
        let key = self.part(key, slot, depth)?;
        self.current.is_exposed |= self.current.links > links;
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
        if target.kind() == Kind::Func && !target.ty().is_sized() && ty.0.natives.clone.is_none() {
            return Err(error!(
                Unsupported,
                "a `{ty}` cannot be cloned; keep the closure in an `Rc` or `Arc`"
            ));
        }
        let needs_text = target.ty().is_text() && ty.0.natives.clone.is_none();
        if !target.ty().is_sized()
            && matches!(target.kind(), Kind::Opaque | Kind::Func)
            && !needs_text
        {
            return native(value, slot);
        }
        if pointer.ownership != Ownership::Counted || ty.0.natives.clone.is_none() {
            return self.owner(target, slot, depth);
        }
        match self.is_shallow || self.keeps.is_some_and(|keeps| keeps(value)) {
            true => native(value, slot),
            false => self.counted(value, target, slot, depth),
        }
    }

    /// Makes an `Rc` or `Arc` that leads to the one copy of `target`.
    fn counted<'s>(
        &mut self,
        value: Value<'_>,
        target: Value<'_>,
        slot: Slot<'s>,
        depth: usize,
    ) -> Result<Filled<'s>, Error> {
        let ty = value.ty();
        self.current.links += usize::from(is_link(ty));
        let identity = counted(ty, target);
        match self.copies.get(&identity) {
            Some(Some(copy)) => return native(copy.value(), slot),
            Some(None) => {
                self.current.loose_ends.push(identity);
                return native(value, slot);
            }
            None => self.copies.insert(identity, None),
        };
        self.current.started.push(identity);
        if self.notes_sources || !locks::is_idle() {
            self.sources.push(value.native_clone()?);
        }
        let loose_ends = self.current.loose_ends.len();
        let copy = match ty.shape() {
            // The target is built where it stays, by a pointer that may write to it.
            Shape::Pointer(PointerShape { counted: Some(_), .. }) => slot.around(|slot| {
                let place = (slot.as_ptr(), slot.tag());
                let target = self.part(target, slot, depth)?;
                self.current
                    .unfinished
                    .extend((self.current.loose_ends.len() > loose_ends).then_some(place));
                Ok::<_, Error>(target)
            }),
            _ => self.owner(target, slot, depth),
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
            _ if target.ty().is_text() => slot.text(target.as_text()?.into()),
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
        if let (Shape::Weak(weak), Some(address)) = (value.ty().shape(), value.0.weak_address()) {
            let target = (address, Type(weak.strong.get()).into());
            self.current.links += usize::from(value.upgrade()?.is_some());
            match (self.copies.get(&target), self.weak_copies.get(&target)) {
                (Some(Some(strong)), _) => return slot.downgrade(strong),
                (_, Some(weak)) => return native(weak.value(), slot),
                _ => self.current.loose_ends.push(target),
            }
            self.outside.insert(target);
        }
        native(value, slot)
    }

    /// Points the loose ends at the copies of their targets.
    #[allow(unsafe_code)]
    fn close_cycles(&self, root: &mut Any) -> Result<(), Error> {
        let wanted =
            self.current.loose_ends.iter().filter(|end| self.copies.contains_key(end)).count();
        let mut closed = 0;
        if wanted > 0 && !self.current.is_exposed {
            closed += self.relink(root.value_mut().0)?;
            for &(data, tag) in &self.current.unfinished {
                // SAFETY: `copies` keeps the target alive, and `data` may write to it. It was made
                // for this value, in which no user code has seen a link. So all links to it are in
                // the copy, and `relink` follows none.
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
            Shape::Struct(_) | Shape::Enum(_) if !goes_by_fields(value) => {
                let indexes = Vec::from_iter(recopied(value).map(|(index, _)| index));
                let relink = |at| place.reborrow().field_at(at).map_or(Ok(0), |it| self.relink(it));
                indexes.into_iter().map(relink).sum()
            }
            // Such a collection holds no link, or the copy would be exposed.
            Shape::List(_) | Shape::Map(_) if ty.0.role != Role::Collection => Ok(0),
            Shape::Cell(_) => self.relink(place.cell_content()?),
            _ => Parts::of(place).map(|(_, part)| self.relink(part)).sum(),
        }
    }
}
