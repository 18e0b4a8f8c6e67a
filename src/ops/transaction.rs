//! Making an edit whole or not at all, also where it goes into cells that other threads share.
//!
//! A first plan shows which locks the edit needs. With all of them held, it is planned again, made
//! and checked, so no other thread sees half of it or gets in between. Only the validators that
//! could reach one of the locks run after these are released.
//!
//! A transaction can make several edits in turn. Each is planned on the result of the last, and all
//! the locks are held until the end.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::OnceCell;

use super::edit::{Edit, Step, within};
use super::guard_cache::GuardCache;
use super::journal::Journal;
use super::route::{SharedCell, route};
use super::rules;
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
#[cfg(feature = "json")]
pub(crate) fn commit(mut target: ValueMut<'_>, planner: &dyn Planner) -> Result<(), Error> {
    locks::retrying(|| {
        transact(target.reborrow(), false, |transaction| {
            transaction.make(planner)?;
            transaction.keep().map_err(|error| planner.explain(error))
        })
    })
}

/// Gives `run` a transaction on `target`, which is undone unless `run` keeps it.
pub(super) fn transact<R>(
    target: ValueMut<'_>,
    has_several_edits: bool,
    run: impl FnOnce(&mut Transaction<'_, '_, '_>) -> R,
) -> R {
    let plans = Plans::default();
    GuardCache::scope(|guards| {
        run(&mut Transaction {
            locks: Locks::default(),
            claim: None,
            target: target.0,
            journals: Vec::new(),
            edits: Vec::new(),
            checked: 0,
            has_several_edits,
            guards,
            plans: &plans,
        })
    })
}

/// A list that grows while its plans are borrowed, by the locks that they lead to.
#[derive(Default)]
struct Plans(OnceCell<Box<(PendingEdits, Plans)>>);

impl Drop for Plans {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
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
    fn new(target: Value<'_>, planner: &dyn Planner, pins_cells: bool) -> Result<Self, Error> {
        GuardCache::waiting(Wait::IfIdle, |guards| {
            let Some(whole) = planner.plan(guards, target)? else { return Ok(Self::default()) };
            let (own, cells) =
                route(guards, target, &whole, pins_cells).map_err(|it| planner.explain(it))?;
            Ok(Self {
                whole: Some(whole),
                own,
                cells,
                can_be_repeated: !guards.user_code_may_lock(),
            })
        })
    }
}

/// The locks of a transaction. It takes those of one edit all together or not at all.
#[derive(Default)]
struct Locks<'h> {
    all: Vec<(LockId, Value<'h>, &'h [Step])>,
    guards: BTreeMap<LockId, Rc<Held<'h, Exclusive>>>,
}

impl<'h> Locks<'h> {
    /// The lock of `cell`, if it has one that is not held yet.
    fn lacks(&self, cell: &SharedCell) -> Option<LockId> {
        cell.lock.filter(|id| !self.guards.contains_key(id))
    }

    fn take(&mut self, guards: GuardCache<'h, '_>, cells: &'h [SharedCell]) -> Result<(), Error> {
        let find = |cell: &'h SharedCell| {
            self.lacks(cell).map(|id| Ok((id, cell.find(guards)?, &cell.way[..])))
        };
        let more = cells.iter().filter_map(find).collect::<Result<Vec<_>, Error>>()?;
        let (start, ids) = (self.all.len(), Vec::from_iter(more.iter().map(|lock| lock.0)));
        self.all.extend(more);
        let taken = self.acquire(locks::is_idle()).and_then(|()| match Claim::are_free(&ids) {
            true => Ok(()),
            false => Err(error!(Busy, "another edit of a shared lock is not finished")),
        });
        if taken.is_err() {
            self.all.drain(start..).for_each(|(id, ..)| drop(self.guards.remove(&id)));
        }
        taken
    }

    fn ids(&self) -> Vec<LockId> {
        self.guards.keys().copied().collect()
    }

    /// Waits only for the first lock. If another is in use and it `insists`, it lets go of all and
    /// starts over with that one.
    fn acquire(&mut self, insists: bool) -> Result<(), Error> {
        while let Some(&(id, lock, way)) = self.all.get(self.guards.len()) {
            match lock.0.lock(Wait::IfIdle) {
                Ok(guard) => drop(self.guards.insert(id, Rc::new(guard))),
                Err(error) => {
                    if !(insists && locks::is_contention(&error)) {
                        return Err(within(error, way));
                    }
                    self.all.rotate_left(core::mem::take(&mut self.guards).len());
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

/// Undoes its edits when it drops, unless they are kept. The locks are released before what the
/// edits displaced is dropped.
pub(super) struct Transaction<'t, 'h, 'outer> {
    locks: Locks<'h>,
    claim: Option<Claim>,
    target: Place<'t, Exclusive>,
    /// Each with the shared cell that it is for, or else it is for the target.
    journals: Vec<(Option<Value<'h>>, Journal)>,
    /// The edits that are neither kept nor undone, each with the index of its first journal.
    edits: Vec<(&'h Edit, usize)>,
    /// How many of them have passed the validators.
    checked: usize,
    has_several_edits: bool,
    guards: GuardCache<'h, 'outer>,
    /// The empty end of the list.
    plans: &'h Plans,
}

impl<'h> Transaction<'_, 'h, '_> {
    /// Calls `read` on the target, whose locks it can read though they are held.
    pub(super) fn read<R>(&self, read: impl FnOnce(Value<'_>) -> R) -> R {
        borrowing(self.locks.guards.values(), || read(Value(self.target.shared())))
    }

    /// Takes the locks that the edit of `planner` needs.
    pub(super) fn hold(&mut self, planner: &dyn Planner) -> Result<(), Error> {
        self.plan(planner).map(drop)
    }

    /// A plan whose locks are held.
    fn plan(&mut self, planner: &dyn Planner) -> Result<&'h PendingEdits, Error> {
        let is_first = self.locks.all.is_empty();
        for round in 0..=MOST_PLANS {
            let plan = self.read(|it| PendingEdits::new(it, planner, self.has_several_edits))?;
            let (plan, end) = &**self.plans.0.get_or_init(|| Box::new((plan, Plans::default())));
            self.plans = end;
            if plan.cells.iter().all(|cell| self.locks.lacks(cell).is_none()) {
                return Ok(plan);
            }
            if is_first && round > 0 {
                self.locks = Locks::default();
            }
            self.locks.take(self.guards, &plan.cells).map_err(|error| planner.explain(error))?;
            if !plan.can_be_repeated {
                return Ok(plan);
            }
        }
        Err(planner.explain(error!(Busy, "other threads keep changing which locks the edit needs")))
    }

    /// Makes one more edit, or after an error none of it.
    pub(super) fn make(&mut self, planner: &dyn Planner) -> Result<(), Error> {
        // The last edit is checked while its indexes hold. If it fails, later ones may mend that.
        if let [(last, _)] = self.edits[self.checked..]
            && self.check_now(last).unwrap_or(false)
        {
            self.checked += 1;
        }
        let (plan, before) = (self.plan(planner)?, self.len());
        self.run(plan).map_err(|error| {
            self.undo_from(before);
            planner.explain(error)
        })
    }

    fn run(&mut self, plan: &'h PendingEdits) -> Result<(), Error> {
        let Some(whole) = &plan.whole else { return Ok(()) };
        let mut journals = Vec::new();
        for cell in &plan.cells {
            let journal = cell.edit.as_ref().map(Journal::new).transpose();
            let Some(journal) = journal.map_err(|it| within(it, &cell.way))? else { continue };
            journals.push((Some(cell.find(self.guards)?), &cell.way[..], journal));
        }
        if let Some(own) = &plan.own {
            journals.insert(0, (None, &[], Journal::new(own)?));
        }
        let start = self.journals.len();
        let ways = Vec::from_iter(journals.iter().map(|(_, way, _)| *way));
        self.edits.push((whole, start));
        self.journals.extend(journals.into_iter().map(|(cell, _, journal)| (cell, journal)));
        for ((cell, journal), way) in self.journals[start..].iter_mut().zip(ways) {
            match cell {
                Some(cell) => {
                    self.locks.enter(*cell, |content| journal.run(content)).and_then(|it| it)
                }
                None => journal.run(self.target.reborrow()),
            }
            .map_err(|error| within(error, way))?;
        }
        Ok(())
    }

    /// Runs the validators that can run under the locks, and says whether those are all.
    fn check_now(&self, edit: &Edit) -> Result<bool, Error> {
        match self.locks.guards.is_empty() {
            true => rules::check(Value(self.target.shared()), edit).map(|()| true),
            false => self.read(|target| rules::check_under_locks(target, edit)),
        }
    }

    /// Runs the validators, and keeps the edits if they pass.
    pub(super) fn keep(&mut self) -> Result<(), Error> {
        let unchecked = Vec::from_iter(self.edits[self.checked..].iter().map(|(edit, _)| *edit));
        let covering;
        let edit = match unchecked[..] {
            [] => None,
            [edit] => Some(edit),
            _ => {
                covering = Edit::covering(unchecked);
                Some(&covering)
            }
        };
        if let Some(edit) = edit
            && !self.check_now(edit)?
        {
            self.claim = Some(Claim::new(self.locks.ids()));
            self.locks.guards.clear();
            rules::check(Value(self.target.shared()), edit)?;
        }
        self.edits.clear();
        Ok(())
    }

    /// How many edits are made.
    pub(super) fn len(&self) -> usize {
        self.edits.len()
    }

    /// Undoes all edits but the first `len`.
    pub(super) fn undo_from(&mut self, len: usize) {
        let Some(&(_, start)) = self.edits.get(len) else { return };
        // Only a lock that was poisoned meanwhile cannot be had again.
        _ = self.locks.acquire(true);
        for (cell, journal) in
            self.journals[start..].iter_mut().rev().filter(|it| it.1.is_started())
        {
            match cell {
                Some(cell) => _ = self.locks.enter(*cell, |content| journal.undo(content)),
                None => journal.undo(self.target.reborrow()),
            }
        }
        self.edits.truncate(len);
        self.checked = self.checked.min(len);
    }

    /// Lets go of the locks if nothing is edited yet, so that the thread may wait for others.
    pub(super) fn release_if_unused(&mut self) {
        if self.edits.is_empty() {
            self.locks = Locks::default();
        }
    }
}

impl Drop for Transaction<'_, '_, '_> {
    fn drop(&mut self) {
        self.undo_from(0);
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
            GuardCache::waiting(Wait::IfIdle, |guards| route(guards, value.value(), &edit, false))?;
        if let Some(cell) = cells.first() {
            return Err(within(
                error!(ReadOnly, "a shared cell in the member of a set cannot be edited"),
                &cell.way,
            ));
        }
        own.map_or(Ok(()), |own| Journal::new(&own)?.run(value.value_mut().0)).map(|()| value)
    }
}
