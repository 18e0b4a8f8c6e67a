//! Making an edit whole or not at all, also where it goes into cells that other threads share.
//!
//! A first plan shows which locks the edit needs. With all of them held, it is planned again, made
//! and checked, so no other thread sees half of it or gets in between. Only the validators that
//! could reach one of the locks run after these are released.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::edit::{Edit, Step, within};
use super::guard_cache::GuardCache;
use super::journal::Journal;
use super::route::{SharedCell, route};
use super::rules;
use crate::depth::StackScope;
use crate::error::error;
use crate::value::locks::{self, Claim, LockId, Wait};
use crate::value::place::{Exclusive, Held, Place, borrowing};
use crate::{Error, Value, ValueMut};

/// How often an edit is planned while other threads keep changing which locks it needs.
const MOST_PLANS: usize = 8;

/// Something that can work out an edit from its target, perhaps more than once.
pub(crate) trait Planner {
    fn plan<'h>(
        &'h self,
        guards: GuardCache<'h, '_>,
        target: Value<'h>,
    ) -> Result<Option<Edit>, Error>;

    /// Puts an error in making the last plan into the terms of whoever asked for it.
    fn explain(&self, error: Error) -> Error {
        error
    }
}

/// Makes the edit that `planner` finds for `target`, and runs the validators around it.
pub(crate) fn commit(mut target: ValueMut<'_>, planner: &dyn Planner) -> Result<(), Error> {
    let _stack = StackScope::enter();
    locks::retrying(|| {
        let mut plan = PendingEdits::new(target.value(), planner)?;
        for _ in 0..MOST_PLANS {
            match GuardCache::scope(|guards| attempt(guards, target.0.reborrow(), planner, &plan))?
            {
                Some(next) => plan = next,
                None => return Ok(()),
            }
        }
        Err(planner.explain(error!(Busy, "other threads keep changing which locks the edit needs")))
    })
}

/// Takes the locks of `plan`, and then makes the edit or gives a plan that needs other locks.
fn attempt<'h>(
    guards: GuardCache<'h, '_>,
    target: Place<'_, Exclusive>,
    planner: &dyn Planner,
    plan: &'h PendingEdits,
) -> Result<Option<PendingEdits>, Error> {
    let explain = |error| planner.explain(error);
    let locks = Locks::take(guards, &plan.cells).map_err(explain)?;
    if locks.guards.is_empty() || !plan.can_be_repeated {
        return plan.make(target, locks).map(|()| None).map_err(explain);
    }
    let plan =
        borrowing(locks.guards.values(), || PendingEdits::new(Value(target.shared()), planner))?;
    match plan.cells.iter().filter_map(|cell| cell.lock).all(|id| locks.guards.contains_key(&id)) {
        true => plan.make(target, locks).map(|()| None).map_err(explain),
        false => Ok(Some(plan)),
    }
}

#[derive(Default)]
struct PendingEdits {
    whole: Option<Edit>,
    /// The part of it that is made in what the target has to itself.
    own: Option<Edit>,
    cells: Vec<SharedCell>,
    /// False if planning runs a user's code that may take one of the locks.
    can_be_repeated: bool,
}

impl PendingEdits {
    fn new(target: Value<'_>, planner: &dyn Planner) -> Result<Self, Error> {
        GuardCache::waiting(Wait::IfIdle, |guards| {
            let Some(whole) = planner.plan(guards, target)? else { return Ok(Self::default()) };
            let (own, cells) = route(guards, target, &whole).map_err(|it| planner.explain(it))?;
            Ok(Self {
                whole: Some(whole),
                own,
                cells,
                can_be_repeated: !guards.user_code_may_lock(),
            })
        })
    }

    fn make(&self, target: Place<'_, Exclusive>, locks: Locks<'_>) -> Result<(), Error> {
        let Some(whole) = &self.whole else { return Ok(()) };
        GuardCache::scope(|guards| {
            let mut journals = Vec::new();
            for cell in &self.cells {
                let journal = cell.edit.as_ref().map(Journal::new).transpose();
                let Some(journal) = journal.map_err(|it| within(it, &cell.way))? else { continue };
                journals.push((Some(cell.find(guards)?), &cell.way[..], journal));
            }
            if let Some(own) = &self.own {
                journals.insert(0, (None, &[], Journal::new(own)?));
            }
            let mut transaction =
                Transaction { locks, claim: None, target, journals, is_kept: false };
            transaction.run(whole)
        })
    }
}

/// The locks of an edit, which it holds all together or not at all.
struct Locks<'h> {
    all: Vec<(LockId, Value<'h>, &'h [Step])>,
    guards: BTreeMap<LockId, Rc<Held<'h, Exclusive>>>,
}

impl<'h> Locks<'h> {
    fn take(guards: GuardCache<'h, '_>, cells: &'h [SharedCell]) -> Result<Self, Error> {
        let find =
            |cell: &'h SharedCell| cell.lock.map(|id| Ok((id, cell.find(guards)?, &cell.way[..])));
        let all = cells.iter().filter_map(find).collect::<Result<_, Error>>()?;
        let mut locks = Self { all, guards: BTreeMap::new() };
        locks.acquire(locks::is_idle())?;
        match Claim::are_free(&locks.ids()) {
            true => Ok(locks),
            false => Err(error!(Busy, "another edit of a shared lock is not finished")),
        }
    }

    fn ids(&self) -> Vec<LockId> {
        self.guards.keys().copied().collect()
    }

    /// Waits only for the first lock. If another is in use, it lets go of all, and if it `insists`
    /// starts over with that one.
    fn acquire(&mut self, insists: bool) -> Result<(), Error> {
        while let Some(&(id, lock, way)) = self.all.get(self.guards.len()) {
            match lock.0.lock(Wait::IfIdle) {
                Ok(guard) => drop(self.guards.insert(id, Rc::new(guard))),
                Err(error) => {
                    let taken = core::mem::take(&mut self.guards).len();
                    if !(insists && locks::is_contention(&error)) {
                        return Err(within(error, way));
                    }
                    self.all.rotate_left(taken);
                }
            }
        }
        Ok(())
    }

    /// Calls `edit` on the content of `cell`, which is one of these locks or no lock.
    fn enter<R>(
        &mut self,
        cell: Value<'_>,
        edit: impl FnOnce(Place<'_, Exclusive>) -> R,
    ) -> Result<R, Error> {
        match cell.0.lock_id().and_then(|id| Rc::get_mut(self.guards.get_mut(&id)?)) {
            Some(guard) => Ok(edit(guard.exclusive())),
            None => Ok(edit(cell.borrow_mut()?.value_mut().0)),
        }
    }
}

/// Undoes its journals when it drops, unless they are kept. The locks are released before what the
/// edit displaced is dropped.
struct Transaction<'l, 't, 'h> {
    locks: Locks<'l>,
    claim: Option<Claim>,
    target: Place<'t, Exclusive>,
    /// Each with the shared cell that it is for and the way there, or else it is for the target.
    journals: Vec<(Option<Value<'h>>, &'h [Step], Journal)>,
    is_kept: bool,
}

impl Transaction<'_, '_, '_> {
    fn run(&mut self, whole: &Edit) -> Result<(), Error> {
        for (cell, way, journal) in &mut self.journals {
            match cell {
                Some(cell) => {
                    self.locks.enter(*cell, |content| journal.run(content)).and_then(|it| it)
                }
                None => journal.run(self.target.reborrow()),
            }
            .map_err(|error| within(error, way))?;
        }
        let target = Value(self.target.shared());
        let is_checked = !self.locks.guards.is_empty()
            && borrowing(self.locks.guards.values(), || rules::check_under_locks(target, whole))?;
        if !is_checked {
            self.claim = Some(Claim::new(self.locks.ids()));
            self.locks.guards.clear();
            rules::check(target, whole)?;
        }
        self.is_kept = true;
        Ok(())
    }
}

impl Drop for Transaction<'_, '_, '_> {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        // Only a lock that was poisoned meanwhile cannot be had again.
        _ = self.locks.acquire(true);
        for (cell, _, journal) in self.journals.iter_mut().rev().filter(|it| it.2.is_started()) {
            match cell {
                Some(cell) => _ = self.locks.enter(*cell, |content| journal.undo(content)),
                None => journal.undo(self.target.reborrow()),
            }
        }
    }
}

#[cfg(feature = "json")]
impl super::edit::New {
    /// The value with its edit made, for a place where it cannot be edited later. What it shares
    /// with others stays as it is.
    pub(crate) fn into_value(self) -> Result<crate::Any, Error> {
        let mut value = self.parcel.value.take().ok_or_else(super::edit::conflict)?;
        let Some(edit) = self.parcel.edit.take() else { return Ok(value) };
        let (own, cells) =
            GuardCache::waiting(Wait::IfIdle, |guards| route(guards, value.value(), &edit))?;
        if let Some(cell) = cells.first() {
            return Err(within(
                error!(ReadOnly, "a shared cell in the member of a set cannot be edited"),
                &cell.way,
            ));
        }
        own.map_or(Ok(()), |own| Journal::new(&own)?.run(value.value_mut().0)).map(|()| value)
    }
}
