//! Applying a patch.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::align::Alignment;
use super::clone::{Cloning, Target, counted};
use super::edit::{Edit, New, Parcel, Step, Time, conflict};
use super::equal::Likeness;
use super::guard_cache::GuardCache;
use super::hash::fingerprint;
use super::order::entry_address;
use super::patch::{Delta, Patch, Stage};
use super::reach::Reach;
use super::transaction::{Planner, transact};
use super::walk::Parts;
use super::{
    Identity, deeper, is_counted, is_shared, is_skipped_variant, may_write_skipped, skipped,
};
use crate::error::error;
use crate::value::locks::retrying;
use crate::{Any, Error, ErrorKind, Kind, Reflect, Segment, Value, ValueMut, Walk};

impl Patch {
    /// Makes the changes to `target`. After an error, `target` is as it was.
    ///
    /// The target need equal the patch's old value only where that changes. Afterwards the
    /// `validate` rules of the new values, and of everything around them, must hold.
    ///
    /// A change behind a shared cell or lock is made in place, so every holder sees it. Behind a
    /// shared pointer without one it is made in a copy, which shares all that the original shared.
    ///
    /// ```
    /// let patch = rtype::diff(&[1, 2], &[1, 3])?;
    /// let mut other = [7, 2];
    /// patch.apply(&mut other)?;
    /// assert_eq!(other, [7, 3]);
    /// assert_eq!(patch.apply(&mut other).unwrap_err().kind(), rtype::ErrorKind::Conflict);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch`; or with a path, `Conflict` where the target is not as the patch expects,
    /// `ReadOnly` for a change that [cannot be applied](crate::Change::can_apply) or that would
    /// cut what others share or lose a skipped field, `Busy` for a cell that stays in use, or a rule's error.
    pub fn apply<T: ?Sized + Reflect + 'static>(&self, target: &mut T) -> Result<(), Error> {
        self.apply_to(ValueMut::of_static(target))
    }

    /// As [`apply`](Self::apply), for a target whose type is known only at run time.
    ///
    /// ```
    /// let mut any = rtype::Any::new(1);
    /// rtype::diff(&1, &2)?.apply_to(any.value_mut())?;
    /// assert_eq!(any.take::<i32>()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`apply`](Self::apply), and `Lifetime` if a changed part may borrow.
    pub fn apply_to(&self, mut target: ValueMut<'_>) -> Result<(), Error> {
        if target.ty() != self.ty {
            return Err(self.ty.mismatch(target.ty()));
        }
        retrying(|| {
            transact(target.reborrow(), self.stages.len() > 1, |transaction| {
                self.stages.iter().try_for_each(|stage| transaction.make(stage))?;
                transaction.keep()
            })
        })
    }
}

impl Planner for Stage {
    fn plan<'h>(
        &'h self,
        guards: GuardCache<'h, '_>,
        target: Value<'h>,
    ) -> Result<Option<Edit>, Error> {
        let Some(root) = &self.script.root else { return Ok(None) };
        let cloning = Cloning::deep(guards.open()).shallow_if(self.script.is_shallow);
        let (planned, wanted) = (BTreeMap::new(), Vec::new());
        let edited = self.script.shared.values().filter(|shared| shared.delta.is_some());
        let edited = edited.flat_map(|shared| shared.anchors.iter().copied()).collect();
        let mut applying = Applying { guards, stage: self, cloning, edited, planned, wanted };
        let edit = applying.edit(Some(target), root, 0)?;
        // Only now is it known which of the target's pointers the new values are to share.
        for (parcel, value) in applying.wanted {
            parcel.value.replace(Some(applying.cloning.run(value)?));
        }
        Ok(edit)
    }
}

#[cold]
fn would_lose(part: &str) -> Error {
    error!(
        ReadOnly,
        "this {part} would be lost, since the patch can only replace its owner as a whole; make the field that differs `pub` or `#[reflect(open)]`, and use a `Vec` for a slice that gains or loses elements"
    )
}

struct Applying<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    stage: &'h Stage,
    cloning: Cloning<'h>,
    /// The anchors of the shared targets that differ.
    edited: BTreeSet<Target>,
    /// The edit of each shared delta, for each target that it was met with.
    planned: BTreeMap<(usize, Option<Identity>), Option<Edit>>,
    /// Each parcel with the value that it is to get a clone of.
    wanted: Vec<(Rc<Parcel>, Value<'h>)>,
}

/// What the changes of one collection take out of it.
#[derive(Default)]
struct Removals<'h> {
    /// One for each, in their order.
    parcels: Vec<Rc<Parcel>>,
    /// Those of a map or set, by [`entry_address`].
    entries: BTreeSet<usize>,
    /// Those that an insertion may yet take up, by their fingerprints.
    movable: BTreeMap<u64, Vec<Removed<'h>>>,
}

/// Where a value is, the value, and what will carry it once it is out.
type Removed<'h> = (&'h Step, Value<'h>, Rc<Parcel>);

/// Each method takes what the target has at the place of a delta, if anything.
impl<'h> Applying<'h, '_> {
    /// The old and the new value of a change.
    fn sides(&self, delta: &'h Delta) -> [Option<Value<'h>>; 2] {
        let (Delta::Change([old, new]) | Delta::Owner([old, new])) = delta else {
            return [None; 2];
        };
        let sides = if self.stage.is_inverted { [new, old] } else { [old, new] };
        sides.map(|side| side.as_deref().map(Any::value))
    }

    /// Whether the target has `old`. A recording may hold what cannot be compared, which passes.
    fn fits(&self, found: Value<'h>, old: Value<'h>) -> Result<bool, Error> {
        match self.guards.are(Likeness::Fitting, found, old) {
            Err(error)
                if self.stage.script.is_shallow && error.kind() == ErrorKind::Unsupported =>
            {
                Ok(true)
            }
            verdict => verdict,
        }
    }

    fn new_value(&mut self, value: Value<'h>) -> New {
        let parcel = Rc::<Parcel>::default();
        self.wanted.push((parcel.clone(), value));
        parcel.into()
    }

    fn edit(
        &mut self,
        found: Option<Value<'h>>,
        delta: &'h Delta,
        depth: usize,
    ) -> Result<Option<Edit>, Error> {
        match (delta, found, self.sides(delta)) {
            (Delta::Parts(parts), ..) => self.parts(found, parts, deeper(depth)?),
            (Delta::Shared(number), ..) => self.shared(found, *number, depth),
            (Delta::Stuck, ..) => Err(error!(
                ReadOnly,
                "this part is private, shared or cannot be cloned, and nothing around it can be replaced; make it `pub`, or implement `Clone` for its owner"
            )),
            (_, Some(found), [Some(old), Some(new)]) if self.fits(found, old)? => {
                if matches!(delta, Delta::Owner(_)) {
                    self.require_no_loss(found, Some(new), depth)?;
                }
                Ok(Some(Edit::Replace(self.new_value(new))))
            }
            _ => Err(conflict()),
        }
    }

    /// Checks that putting `new` for `found` drops no skipped field and leaves no shared cell.
    #[inline(never)]
    fn require_no_loss(
        &self,
        found: Value<'h>,
        new: Option<Value<'h>>,
        depth: usize,
    ) -> Result<(), Error> {
        let (reach, depth) = (Reach::of(found.ty()), deeper(depth)?);
        if !reach.has_skipped && !reach.may_have_cell() {
            return Ok(());
        }
        // A diff sees the skipped fields of a skipped variant, and those that are written.
        if let Some(record) = found.0.record()
            && !(is_skipped_variant(found) || may_write_skipped(found.ty(), record))
            && let Some((_, def)) = skipped(record).next()
        {
            return Err(would_lose("skipped field").within(Segment::field(def.name)));
        }
        let new = new.filter(|new| new.ty() == found.ty());
        if matches!(found.kind(), Kind::Pointer | Kind::Weak | Kind::Cell) {
            let Some(target) = self.guards.inner(found)? else { return Ok(()) };
            let other = new.map(|new| self.guards.inner(new)).transpose()?.flatten();
            return match is_shared(found) {
                _ if other.map(Identity::of) == Some(Identity::of(target)) => Ok(()),
                true => Err(would_lose("shared part")),
                false => self.require_no_loss(target, other, depth),
            };
        }
        // The elements that a slice loses are named by the patch.
        if let Some(new) = new.filter(|new| new.kind() == Kind::Slice) {
            let alignment = Alignment::of(self.guards, found, new);
            return alignment.pairs(found.elements()?, new.elements()?).try_for_each(|pair| {
                let (position, Some(found), new @ Some(_)) = pair else { return Ok(()) };
                self.require_no_loss(found, new, depth)
                    .map_err(|error| error.within(Segment::Index(position.before)))
            });
        }
        let mut others = new.into_iter().flat_map(|new| Parts::of(new.0));
        Parts::of(found.0).try_for_each(|(segment, part)| {
            self.require_no_loss(Value(part), others.next().map(|it| Value(it.1)), depth)
                .map_err(|error| error.within_all(segment.into_iter()))
        })
    }

    fn shared(
        &mut self,
        pointer: Option<Value<'h>>,
        number: usize,
        depth: usize,
    ) -> Result<Option<Edit>, Error> {
        let shared = &self.stage.script.shared[&number];
        let target = pointer.map(|pointer| self.guards.inner(pointer)).transpose()?.flatten();
        let key = (number, target.map(Identity::of));
        if let Some(known) = self.planned.get(&key) {
            return Ok(known.clone());
        }
        let edit =
            shared.delta.as_ref().map(|it| self.edit(pointer, it, depth)).transpose()?.flatten();
        // Each pointer that is replaced needs a parcel of its own.
        if matches!(edit, Some(Edit::Replace(_))) {
            return Ok(edit);
        }
        if let Some((pointer, target)) = pointer.zip(target)
            && (edit.is_none() || target.kind() == Kind::Cell)
        {
            shared.anchors.iter().for_each(|&anchor| self.cloning.redirect(anchor, pointer));
        }
        self.planned.insert(key, edit.clone());
        Ok(edit)
    }

    fn parts(
        &mut self,
        owner: Option<Value<'h>>,
        parts: &'h [(Step, Delta)],
        depth: usize,
    ) -> Result<Option<Edit>, Error> {
        let mut removals = self.removals(owner, parts)?;
        let mut parcels = core::mem::take(&mut removals.parcels).into_iter();
        let mut edits = Vec::with_capacity(parts.len());
        for (step, delta) in parts {
            let step = self.directed(step);
            let edit = match self.sides(delta) {
                [Some(_), None] => Ok(parcels.next().map(Edit::Remove)),
                [None, Some(new)] => self.insertion(owner, &step, new, &mut removals).map(Some),
                _ => self.find(owner, &step).and_then(|part| self.edit(part, delta, depth)),
            };
            edits.extend(edit.map_err(|error| step.locate(error))?.map(|edit| (step, edit)));
        }
        Ok(Edit::of(edits))
    }

    fn directed(&self, step: &Step) -> Step {
        if self.stage.is_inverted { step.inverted() } else { step.clone() }
    }

    fn find(&self, owner: Option<Value<'h>>, step: &Step) -> Result<Option<Value<'h>>, Error> {
        owner.map_or(Ok(None), |owner| step.read(self.guards, owner, Time::Before))
    }

    /// Checks that `owner` has what is to be removed from it.
    #[inline(never)]
    fn removals(
        &self,
        owner: Option<Value<'h>>,
        parts: &'h [(Step, Delta)],
    ) -> Result<Removals<'h>, Error> {
        let mut removals = Removals::default();
        for (step, delta) in parts {
            let [Some(old), None] = self.sides(delta) else { continue };
            let (directed, parcel) = (self.directed(step), Rc::<Parcel>::default());
            let mut check = || {
                let (owner, found) =
                    owner.zip(self.find(owner, &directed)?).ok_or_else(conflict)?;
                if let Some(key) = step.key() {
                    removals.entries.extend(entry_address(owner, key.value())?);
                }
                if owner.kind() != Kind::Set {
                    self.fits(found, old)?.then_some(()).ok_or_else(conflict)?;
                    if parts.len() > 1
                        && !Reach::of(old.ty()).is_plain_data
                        && !self.shares_edited_cell(old)
                    {
                        let alike =
                            removals.movable.entry(fingerprint(self.guards, old)?).or_default();
                        alike.push((step, old, parcel.clone()));
                    }
                }
                Ok(())
            };
            check().map_err(|error| directed.locate(error))?;
            removals.parcels.push(parcel);
        }
        Ok(removals)
    }

    /// Whether one of the patch's values leads to a cell that the patch edits in another place. The
    /// target's own value is then not what it was, and so cannot move.
    fn shares_edited_cell(&self, value: Value<'h>) -> bool {
        let mut is_found = false;
        let walked = value.walk(|_, part| {
            let target = is_counted(part.ty()).then(|| part.deref().ok()).flatten();
            is_found = target.is_some_and(|it| self.edited.contains(&counted(part.ty(), it)));
            match self.edited.is_empty() || !Reach::of(part.ty()).may_have_cell() {
                _ if is_found => Walk::Stop,
                true => Walk::Skip,
                false => Walk::Continue,
            }
        });
        is_found || walked.is_err()
    }

    /// An element that is removed and inserted again moves, and so keeps what a diff cannot see.
    #[inline(never)]
    fn insertion(
        &mut self,
        owner: Option<Value<'h>>,
        step: &Step,
        new: Value<'h>,
        removals: &mut Removals<'h>,
    ) -> Result<Edit, Error> {
        let owner = owner.ok_or_else(conflict)?;
        let has_room = match (step, step.key()) {
            (Step::Index(position), _) => Some(position.before) <= owner.0.len(),
            (_, Some(key)) => {
                entry_address(owner, key.value())?.is_none_or(|it| removals.entries.contains(&it))
            }
            _ => false,
        };
        has_room.then_some(()).ok_or_else(conflict)?;
        if !removals.movable.is_empty()
            && let Some(alike) = removals.movable.get_mut(&fingerprint(self.guards, new)?)
            && let Some(at) = alike.iter().rev().take(8).position(|&(from, old, _)| {
                (step.key().is_none() || from.is(step))
                    && self.guards.are(Likeness::SameWithin, old, new).unwrap_or(false)
            })
        {
            return Ok(Edit::Insert(alike.remove(alike.len() - 1 - at).2.into()));
        }
        Ok(Edit::Insert(self.new_value(new)))
    }
}
