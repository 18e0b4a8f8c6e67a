//! Running any code on a scratch copy of a part, and finding what it changed.
//!
//! Take `struct Unit { hp: u8, team: Rc<RefCell<Team>> }`. The copy has a team of its own. After
//! the code has run, the copy's team is the new content of the original cell, and the copy is the
//! new unit, once its pointer leads to the original cell again.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::clone::{Cloning, Target, counted};
use super::edit::{Step, Time, conflict, within};
use super::equal::entries;
use super::guard_cache::{GuardCache, Open};
use super::locate::{Located, field_step, is_wrapper, key_step};
use super::reach::Reach;
use super::{Identity, deeper, is_counted, skipped};
use crate::{Any, Error, Kind, Value, ValueMut, Walk};

/// The shared cells that a part leads to through its exported fields.
#[derive(Default)]
pub(super) struct Sharing {
    seen: BTreeSet<Identity>,
    /// Each comes before the cells on the way to it.
    pub(super) cells: Vec<CellBehind>,
}

/// A cell behind an `Rc` or `Arc`.
pub(super) struct CellBehind {
    /// From the root to the content.
    pub(super) way: Vec<Step>,
    /// What the last pointer leads to, and how many steps come before that pointer.
    pointer: (Target, usize),
}

impl Sharing {
    pub(super) fn of(mut part: Located<'_, '_>) -> Result<Self, Error> {
        let mut sharing = Self::default();
        let searched = sharing.search(part.guards, part.value, &mut part.steps, None);
        searched.map(|()| sharing).map_err(|error| part.locate(error))
    }

    fn search<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        value: Value<'h>,
        way: &mut Vec<Step>,
        mut behind: Option<(Target, usize)>,
    ) -> Result<(), Error> {
        let (reach, kind) = (Reach::of(value.ty()), value.kind());
        let may_share_cell = reach.has_cell && (reach.has_counted || behind.is_some());
        if value.flags().is_sticky_read_only()
            || kind == Kind::Weak
            || !(may_share_cell || reach.has_interface)
        {
            return Ok(());
        }
        if is_counted(value.ty()) {
            behind = Some((counted(value.ty(), value.deref()?), way.len()));
            if !self.seen.insert(Identity::of(value.deref()?)) {
                return Ok(());
            }
        }
        deeper(way.len())?;
        let cell = behind.take_if(|_| kind == Kind::Cell);
        for (step, part) in parts(guards, value)? {
            way.push(step);
            self.search(guards, part, way, behind)?;
            self.cells.extend(cell.map(|pointer| CellBehind { way: way.clone(), pointer }));
            way.pop();
        }
        Ok(())
    }
}

#[inline(never)]
fn parts<'h>(
    guards: GuardCache<'h, '_>,
    value: Value<'h>,
) -> Result<Vec<(Step, Value<'h>)>, Error> {
    match value.kind() {
        _ if is_wrapper(value) => {
            Ok(Vec::from_iter(guards.inner(value)?.map(|it| (Step::Inner(it.ty()), it))))
        }
        Kind::Array | Kind::Slice | Kind::List => {
            Ok(value.elements()?.enumerate().map(|(at, it)| (Step::index(at), it)).collect())
        }
        Kind::Map => entries(value).map(|(key, it)| Ok((key_step(key, None)?.0, it))).collect(),
        _ => Ok((0..).map_while(|index| field_step(value, index)).collect()),
    }
}

/// A deep copy of a part, which knows the original of each shared target in it.
pub(super) struct Scratch {
    way: Vec<Step>,
    copy: Any,
    cloning: Cloning<'static>,
    sharing: Sharing,
}

impl Scratch {
    pub(super) fn of(part: Located<'_, '_>) -> Result<Self, Error> {
        let mut cloning = Cloning::deep(Open::BRIEFLY).noting_sources();
        let copy = cloning.run(part.value).map_err(|error| part.locate(error))?;
        Ok(Self { way: part.steps.clone(), copy, cloning, sharing: Sharing::of(part)? })
    }

    pub(super) fn value_mut(&mut self) -> ValueMut<'_> {
        self.copy.value_mut()
    }

    /// What each shared cell is to hold and at last what the part is to be, with the way to each.
    pub(super) fn results(&self) -> Result<Vec<(&[Step], Any)>, Error> {
        // A target that the code has put in stays as it is, unless it has to be led back too.
        let copies = BTreeSet::from_iter(self.cloning.origins().map(|(copy, _)| copy.0));
        let is_foreign = |pointer: Value<'_>| !leads_to(pointer, &copies);
        let (mut back, mut results) =
            (Cloning::deep(Open::BRIEFLY).keeping(&is_foreign), Vec::new());
        self.cloning.origins().for_each(|(copy, original)| back.redirect(copy, original));
        for CellBehind { way, pointer: (target, start) } in &self.sharing.cells {
            let Some(pointer) = self.cloning.copy_of(*target) else { continue };
            let content = GuardCache::scope(|guards| {
                let follow =
                    |it, step: &Step| step.read(guards, it, Time::Before)?.ok_or_else(conflict);
                let content = way[*start..].iter().try_fold(pointer, follow)?;
                back.run(content)
            });
            results.push((&way[..], content.map_err(|error| within(error, way))?));
        }
        let part = back.run(self.copy.value()).map_err(|error| within(error, &self.way))?;
        results.push((&self.way, part));
        Ok(results)
    }
}

/// Where a strong or weak shared pointer leads.
fn link(value: Value<'_>) -> Option<usize> {
    match is_counted(value.ty()) {
        true => value.deref().ok().map(Value::address),
        false => value.0.weak_address(),
    }
}

fn leads_to(value: Value<'_>, targets: &BTreeSet<usize>) -> bool {
    let mut is_found = false;
    _ = value.walk(|_, part| {
        is_found = link(part).is_some_and(|target| targets.contains(&target));
        if is_found { Walk::Stop } else { Walk::Continue }
    });
    is_found
}

/// Whether putting `new` for `old` is sure to change nothing, not even what is shared or skipped.
pub(super) fn are_identical(old: Value<'_>, new: Value<'_>) -> bool {
    let reach = Reach::of(old.ty());
    let is_plain = reach.is_plain_data && !reach.has_counted;
    old.is_same(new).unwrap_or(false)
        && (is_plain || links(old).is_some_and(|old| Some(old) == links(new)))
}

/// The address that each shared pointer in `value` has, unless it has state that cannot be seen.
fn links(value: Value<'_>) -> Option<Vec<usize>> {
    let (mut addresses, mut is_hidden) = (Vec::new(), false);
    let walked = value.walk(|_, part| {
        is_hidden |= part.0.record().is_some_and(|it| skipped(it).next().is_some());
        let target = link(part);
        addresses.extend(target);
        if target.is_some() { Walk::Skip } else { Walk::Continue }
    });
    (walked.is_ok() && !is_hidden).then_some(addresses)
}
