//! Applying a patch, all or nothing.
//!
//! What a change displaces is kept until every change is made and checked. Undoing moves those
//! values back, and drops nothing until the target is whole again.

use alloc::vec::Vec;

use super::equal::{Floats, compare};
use super::holds::Holds;
use super::patch::{Change, ChangeKind, Patch, Step};
use crate::error::error;
use crate::value::place::{Exclusive, Place, Rights};
use crate::value::slot::{Filled, Slot};
use crate::{Any, Error, Kind, Reflect, Value, ValueMut, Walk};

impl Patch {
    /// Makes the changes to `target`. After an error or a panic, `target` is as it was.
    ///
    /// The target need equal the patch's old value only where that changes. Afterwards the
    /// `validate` rules of the new values, and of everything around them, must hold.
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
    /// `ReadOnly` for a change that [cannot be applied](Change::can_apply), or a rule's error.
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
    pub fn apply_to(&self, target: ValueMut<'_>) -> Result<(), Error> {
        if target.ty() != self.ty {
            return Err(self.ty.mismatch(target.ty()));
        }
        let mut journal = Journal { target, entries: Vec::with_capacity(self.len()), made: 0 };
        for change in &self.changes {
            journal.make(change).map_err(|error| within(error, &change.steps))?;
        }
        let mut previous = None;
        for change in &self.changes {
            let checked = previous.replace(change).map_or(0, |it| change.shared_steps(it) + 1);
            validate(journal.target.value(), change, 0, checked)?;
        }
        journal.made = 0;
        Ok(())
    }
}

fn within(error: Error, steps: &[Step]) -> Error {
    error.within_all(steps.iter().filter_map(Step::segment))
}

fn conflict() -> Error {
    error!(Conflict, "the target differs here from the value that the patch was made from")
}

/// Takes any step but that into a cell.
fn follow<'a, R: Rights>(place: Place<'a, R>, step: &Step) -> Result<Place<'a, R>, Error> {
    let part = match step {
        Step::Field(_, variant) if variant.map(|it| it.index()) != place.variant_index() => None,
        Step::Field(field, _) => place.field_at(field.index()),
        Step::Index { now, .. } => place.element(*now).ok(),
        Step::Key(key, _) => place.lookup(key.as_ref().ok_or_else(conflict)?.value().0)?,
        Step::Inner(_) if place.ty().kind() == Kind::Option => place.payload(),
        Step::Inner(ty) => Some(place.target()?).filter(|target| target.ty() == *ty),
    };
    part.ok_or_else(conflict)
}

fn reach<'a>(root: Place<'a, Exclusive>, steps: &[Step]) -> Result<Place<'a, Exclusive>, Error> {
    steps.iter().try_fold(root, |place, step| match place.ty().kind() {
        Kind::Cell => place.cell_content(),
        _ => follow(place, step),
    })
}

/// Checks the rules from `change` up to `value`, which lies `depth` steps along its way. The
/// first `checked` values on that way need no second look.
fn validate(value: Value<'_>, change: &Change, depth: usize, checked: usize) -> Result<(), Error> {
    let locate = |error| within(error, &change.steps[..depth]);
    let is_last = depth + 1 == change.steps.len();
    match change.steps.get(depth) {
        None => return validate_all(value).map_err(locate),
        Some(_) if is_last && change.kind() == ChangeKind::Remove => {}
        Some(Step::Key(Some(member), _)) if value.kind() == Kind::Set => {
            validate_all(member.value()).map_err(|error| within(error, &change.steps))?;
        }
        Some(_) if value.kind() == Kind::Cell => {
            validate(value.borrow().map_err(locate)?.value(), change, depth + 1, checked)?;
        }
        Some(step) => {
            if let (Step::Key(Some(key), _), true) = (step, is_last) {
                validate_all(key.value()).map_err(|error| within(error, &change.steps))?;
            }
            validate(Value(follow(value.0, step).map_err(locate)?), change, depth + 1, checked)?;
        }
    }
    if depth < checked { Ok(()) } else { value.check_own_rules().map_err(locate) }
}

fn validate_all(value: Value<'_>) -> Result<(), Error> {
    let mut verdict = Ok(());
    value.walk(|path, part| {
        verdict = part.check_own_rules().map_err(|e| e.within_all(path.segments().cloned()));
        if verdict.is_ok() { Walk::Continue } else { Walk::Stop }
    })?;
    verdict
}

/// Undoes its first `made` entries when it drops.
struct Journal<'p, 't> {
    target: ValueMut<'t>,
    entries: Vec<Entry<'p>>,
    made: usize,
}

/// An edit that is its own inverse: it exchanges what is at `steps`, if anything, with `outside`.
struct Entry<'p> {
    steps: &'p [Step],
    is_replacement: bool,
    outside: Option<Any>,
    /// A key for the map to own, made in advance since undoing must not fail.
    spare_key: Option<Any>,
}

impl<'p> Journal<'p, '_> {
    fn make(&mut self, change: &'p Change) -> Result<(), Error> {
        if !change.can_apply() {
            return Err(error!(
                ReadOnly,
                "this part is private, shared or cannot be cloned, and nothing around it can be replaced; make it `pub`, or implement `Clone` for its owner"
            ));
        }
        self.expect_old(change)?;
        let is_replacement = change.kind() == ChangeKind::Replace;
        let spare_key = match change.steps.last() {
            Some(Step::Key(Some(key), _)) if !is_replacement => Some(key.value().deep_clone()?),
            _ => None,
        };
        let outside = change.new_value().map(Value::deep_clone).transpose()?;
        self.entries.push(Entry { steps: &change.steps, is_replacement, outside, spare_key });
        self.entries[self.made].exchange(self.target.0.reborrow())?;
        self.made += 1;
        Ok(())
    }

    fn expect_old(&mut self, change: &Change) -> Result<(), Error> {
        let root = self.target.0.reborrow();
        let is_expected = match (change.steps.split_last(), change.old_value()) {
            (Some((last, way)), None) => {
                let owner = reach(root, way)?;
                match last {
                    Step::Index { now, .. } => Some(*now) <= owner.len(),
                    _ => follow(owner.shared(), last).is_err(),
                }
            }
            (_, old) => {
                let found = Value(reach(root, &change.steps)?.into_shared());
                let old = old.ok_or_else(conflict)?;
                // A member of a set leads to `()`, and finding it is all there is to check.
                found.ty().is::<()>()
                    || Holds::scope(|holds| compare(holds, Floats::ByBits, found, old, 0))?
            }
        };
        is_expected.then_some(()).ok_or_else(conflict)
    }
}

/// Moves what `value` holds into `slot`, even if that is itself an `Any`.
fn put(value: Option<Any>, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
    let value = value.ok_or_else(conflict)?;
    slot.write(if value.ty().is::<Any>() { value.take()? } else { value })
}

impl Entry<'_> {
    fn exchange(&mut self, root: Place<'_, Exclusive>) -> Result<(), Error> {
        let (Some((last, way)), false) = (self.steps.split_last(), self.is_replacement) else {
            let outside = self.outside.as_mut().ok_or_else(conflict)?;
            return reach(root, self.steps)?.swap(&mut outside.value_mut().0);
        };
        let mut owner = reach(root, way)?;
        owner.tag().require_writable()?;
        owner.tag().element(owner.ty().element()?.0).require_exact()?;
        match (last, self.outside.take()) {
            (Step::Index { now, .. }, None) => self.outside = Some(owner.remove(*now)?.into_any()?),
            (Step::Index { now, .. }, value) => owner.insert_with(*now, |slot| put(value, slot))?,
            (Step::Key(Some(key), _), None) => {
                let removed = owner.remove_entry(key.value().0)?.ok_or_else(conflict)?;
                self.outside = Some(removed.into_any()?);
            }
            (_, mut value) => {
                if owner.ty().kind() == Kind::Set {
                    value = Some(Any::empty());
                }
                let key = self.spare_key.take();
                owner.insert_entry_with(|slot| put(key, slot), |slot| put(value, slot))?;
            }
        }
        Ok(())
    }
}

impl Drop for Journal<'_, '_> {
    fn drop(&mut self) {
        for entry in self.entries[..self.made].iter_mut().rev() {
            // The way back is the way that just worked, unless a collection contradicts itself.
            _ = entry.exchange(self.target.0.reborrow());
        }
    }
}
