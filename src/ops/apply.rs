//! Applying a patch.

use alloc::vec::Vec;

use super::holds::Holds;
use super::journal::{Action, Edit, Step, Time, commit, conflict, shared_steps, within};
use super::patch::{Change, Patch};
use crate::error::error;
use crate::{Error, Kind, Reflect, Value, ValueMut};

impl Patch {
    /// Makes the changes to `target`. After an error, `target` is as it was.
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
        let edits = Holds::scope(|holds| self.edits(holds, target.value()))?;
        commit(target, edits)
    }

    fn edits<'h>(&'h self, holds: Holds<'h, '_>, target: Value<'h>) -> Result<Vec<Edit>, Error> {
        let (mut trail, mut previous) = (Vec::from([Some(target)]), &[][..]);
        let edit = |change: &'h Change| {
            trail.truncate(1 + shared_steps(previous, &change.steps));
            previous = &change.steps;
            change.edit(holds, &mut trail).map_err(|error| within(error, &change.steps))
        };
        self.changes.iter().map(edit).collect()
    }
}

/// The target, and then what each step of a change finds in it. The next change starts with the
/// part that they have in common.
type Trail<'h> = Vec<Option<Value<'h>>>;

impl Change {
    /// What this change does to the target, if that is as the change expects.
    fn edit<'h>(&'h self, holds: Holds<'h, '_>, trail: &mut Trail<'h>) -> Result<Edit, Error> {
        if !self.can_apply() {
            return Err(error!(
                ReadOnly,
                "this part is private, shared or cannot be cloned, and nothing around it can be replaced; make it `pub`, or implement `Clone` for its owner"
            ));
        }
        if !self.fits(holds, trail)? {
            return Err(conflict());
        }
        let action = match (self.old_value(), self.new_value()) {
            (Some(_), Some(new)) => Action::Replace(new.deep_clone()?),
            (None, Some(new)) => Action::Insert(new.deep_clone()?),
            (_, None) => Action::Remove,
        };
        Ok(Edit { steps: self.steps.clone(), action })
    }

    fn fits<'h>(&'h self, holds: Holds<'h, '_>, trail: &mut Trail<'h>) -> Result<bool, Error> {
        let follow = |value: Value<'h>, step: &Step| match value.kind() {
            Kind::Cell => holds.inner(value),
            _ => step.follow(value.0, Time::Before).map(|part| part.map(Value)),
        };
        for (at, step) in self.steps.iter().enumerate().skip(trail.len() - 1) {
            trail.push(follow(trail[at].ok_or_else(conflict)?, step)?);
        }
        let found = trail[self.steps.len()];
        let owner = trail[self.steps.len().saturating_sub(1)].ok_or_else(conflict)?;
        Ok(match (self.steps.last(), found, self.old_value()) {
            (Some(Step::Index { before, .. }), _, None) => Some(*before) <= owner.0.len(),
            (_, found, None) => found.is_none(),
            (_, None, Some(_)) => false,
            (Some(_), Some(_), Some(_)) if owner.kind() == Kind::Set => true,
            (_, Some(found), Some(old)) => holds.are_same(found, old)?,
        })
    }
}
