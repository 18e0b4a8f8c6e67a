//! Finding where edits behind shared pointers are made.
//!
//! Take `struct App { db: Arc<Db> }` and `struct Db { pool: u8, log: Arc<Mutex<Log>> }`, with both
//! pointers shared. An edit of `db.log.level` is made in the mutex, and leaves the pointers alone.
//! An edit of `db.pool` cannot be made where it is, so it becomes the replacement of `db` by a
//! pointer to an edited copy, which has the same `log`.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::edit::{Edit, New, Step, Time, conflict, within};
use super::guard_cache::GuardCache;
use super::hash::fingerprint;
use super::reach::Reach;
use super::walk::own_cell;
use super::{Identity, deeper, is_counted, is_shared};
use crate::depth::require_stack;
use crate::descriptor::pointer::Access;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::types::TypeKey;
use crate::value::locks::{LockId, Wait};
use crate::{Any, Error, Kind, Path, Type, Value};

/// A cell that others can reach, and that an edit goes into.
pub(super) struct SharedCell {
    /// A clone of the last shared pointer on the way, which keeps the cell where it is.
    pointer: Any,
    /// From the target of the edit. The pointer is after the first `start` steps.
    pub(super) way: Vec<Step>,
    start: usize,
    pub(super) lock: Option<LockId>,
    /// Of the content. There is none if edits only pass through to other shared cells.
    pub(super) edit: Option<Edit>,
}

impl SharedCell {
    pub(super) fn find<'h>(&'h self, guards: GuardCache<'h, '_>) -> Result<Value<'h>, Error> {
        let follow =
            |value, step: &Step| step.read(guards, value, Time::Before)?.ok_or_else(conflict);
        self.way[self.start..].iter().try_fold(self.pointer.value(), follow)
    }
}

/// Splits `edit` into what is done to the parts that `target` has to itself, and to shared cells.
///
/// With `pins_cells`, an `Rc` or `Arc` of a cell counts as shared even if it is the only one. A later
/// edit may clone it, and this one must still be able to reach the cell to be undone.
pub(super) fn route<'h>(
    guards: GuardCache<'h, '_>,
    target: Value<'h>,
    edit: &Edit,
    pins_cells: bool,
) -> Result<(Option<Edit>, Vec<SharedCell>), Error> {
    let mut router = Router { pins_cells, ..Router::default() };
    let own = router.edit(guards, target, edit, None)?;
    router.targets.values().try_for_each(Target::require_no_split)?;
    Ok((own, router.cells.into_values().collect()))
}

/// A shared target, and the type of the pointers to it.
type TargetKey = (Identity, TypeKey);

/// The last shared pointer on the way, unless a cell has come since.
#[derive(Clone, Copy)]
struct Behind<'h> {
    pointer: Value<'h>,
    target: TargetKey,
    depth: usize,
}

#[derive(Default)]
struct Target {
    /// The strong and the weak pointers to it before anything was copied.
    counts: (usize, usize),
    /// Each edit that came through a pointer to it, and what that pointer is to be replaced by.
    edits: Vec<(Edit, Option<Edit>)>,
    /// The addresses of the pointers that go over to a copy, and that nobody else sees.
    moved: BTreeSet<usize>,
    /// Whether a cell that lies in the target itself is edited.
    is_edited: bool,
    copied: Option<Copied>,
}

struct Copied {
    way: Vec<Step>,
    /// The path to a cell in the target itself, which a copy cannot share.
    cell: Option<Path>,
    has_weak: bool,
}

impl Target {
    /// Fails if going over to a copy would part somebody from state that they share.
    fn require_no_split(&self) -> Result<(), Error> {
        let (Some(Copied { way, cell, has_weak }), (strong, weak)) = (&self.copied, self.counts)
        else {
            return Ok(());
        };
        let is_left_by_all = self.moved.len() == strong;
        let error = match cell {
            Some(cell) if !is_left_by_all || weak > 0 || self.is_edited => error!(
                ReadOnly,
                "the edit needs a copy of a shared value, which could not share this cell; put the cell behind a pointer of its own, or the edited part in a cell"
            )
            .within_all(cell.segments().cloned()),
            _ if weak > 0 && (is_left_by_all || *has_weak) => error!(
                ReadOnly,
                "the edit needs a copy of this shared value, which its weak pointers would not follow; put the edited part in a cell"
            ),
            _ => return Ok(()),
        };
        Err(within(error, way))
    }
}

#[derive(Default)]
struct Router {
    pins_cells: bool,
    way: Vec<Step>,
    cells: BTreeMap<Identity, SharedCell>,
    targets: BTreeMap<TargetKey, Target>,
}

/// Each method gives what is left to do to its value, once shared cells have taken their edits.
impl Router {
    fn edit<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        value: Value<'h>,
        edit: &Edit,
        behind: Option<&Behind<'h>>,
    ) -> Result<Option<Edit>, Error> {
        let Edit::Parts(parts) = edit else { return self.leaf(edit) };
        match (value.ty().shape(), behind) {
            _ if parts.is_empty() => Ok(None),
            (Shape::Cell(_), Some(behind)) => self.cell(guards, value, parts, behind),
            _ if is_shared(value)
                || is_counted(value.ty()) && (behind.is_some() || self.pins(value.ty())) =>
            {
                self.pointer(guards, value, parts, behind.is_some())
            }
            (Shape::Pointer(it), _) if it.access == Access::Never => {
                self.frozen(guards, value, parts, behind)
            }
            _ => self.parts(guards, value, parts, behind),
        }
    }

    fn pins(&self, pointer: Type) -> bool {
        self.pins_cells && pointer.held().is_some_and(|target| target.kind() == Kind::Cell)
    }

    fn parts<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        value: Value<'h>,
        parts: &[(Step, Edit)],
        behind: Option<&Behind<'h>>,
    ) -> Result<Option<Edit>, Error> {
        let mut rest = Vec::with_capacity(parts.len());
        for (step, edit) in parts {
            let part = self.enter(guards, value, step, edit)?;
            let left = self.edit(guards, part, edit, behind);
            self.leave(step, left, &mut rest)?;
        }
        Ok(Edit::of(rest))
    }

    /// The part that `edit` is about, or `owner` again if it does not look into one.
    #[inline(never)]
    fn enter<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        owner: Value<'h>,
        step: &Step,
        edit: &Edit,
    ) -> Result<Value<'h>, Error> {
        deeper(self.way.len())?;
        self.way.push(step.clone());
        match edit {
            Edit::Parts(_) => step.read(guards, owner, Time::Before)?.ok_or_else(conflict),
            _ => Ok(owner),
        }
    }

    #[inline(never)]
    fn leave(
        &mut self,
        step: &Step,
        left: Result<Option<Edit>, Error>,
        rest: &mut Vec<(Step, Edit)>,
    ) -> Result<(), Error> {
        self.way.pop();
        rest.extend(left.map_err(|error| step.locate(error))?.map(|left| (step.clone(), left)));
        Ok(())
    }

    /// A new value may share parts too, as a copy of one that moves does.
    #[inline(never)]
    fn leaf(&mut self, edit: &Edit) -> Result<Option<Edit>, Error> {
        if let Edit::Replace(new) | Edit::Insert(new) = edit
            && let Some(inner) = new.parcel.edit.take()
        {
            let whole = New::from(new.parcel.clone());
            let rest = whole.read(|guards, value| {
                self.edit(guards, value.ok_or_else(conflict)?, &inner, None)
            })?;
            new.parcel.edit.replace(rest);
        }
        Ok(Some(edit.clone()))
    }

    /// A pointer that has its target to itself, but never lets it change, as a pinned one.
    #[inline(never)]
    fn frozen<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        pointer: Value<'h>,
        parts: &[(Step, Edit)],
        behind: Option<&Behind<'h>>,
    ) -> Result<Option<Edit>, Error> {
        let Some(rest) = self.parts(guards, pointer, parts, behind)? else { return Ok(None) };
        Ok(Some(Edit::Replace(New::edited(pointer.unshared()?, Some(rest)))))
    }

    #[inline(never)]
    fn cell<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        cell: Value<'h>,
        parts: &[(Step, Edit)],
        behind: &Behind<'h>,
    ) -> Result<Option<Edit>, Error> {
        let rest = self.parts(guards, cell, parts, None)?;
        self.note_cell(cell, rest, behind).map(|()| None)
    }

    #[inline(never)]
    fn note_cell(
        &mut self,
        cell: Value<'_>,
        edit: Option<Edit>,
        behind: &Behind<'_>,
    ) -> Result<(), Error> {
        let mut edit = match edit {
            Some(Edit::Parts(inner)) => inner.first().map(|(_, edit)| edit.clone()),
            _ => None,
        };
        self.targets.entry(behind.target).or_default().is_edited |= edit.is_some();
        if let Some(earlier) = self.cells.remove(&Identity::of(cell)).and_then(|it| it.edit) {
            edit = Some(edit.map_or(Ok(earlier.clone()), |edit| join(&earlier, &edit))?);
        }
        let lock = cell.0.lock_id();
        if edit.is_some() || lock.is_some() {
            let (pointer, way) = (behind.pointer.native_clone()?, self.way.clone());
            let shared = SharedCell { pointer, way, start: behind.depth, lock, edit };
            self.cells.insert(Identity::of(cell), shared);
        }
        Ok(())
    }

    /// `is_seen` says whether others see the pointer itself, and not only its target.
    #[inline(never)]
    fn pointer<'h>(
        &mut self,
        guards: GuardCache<'h, '_>,
        pointer: Value<'h>,
        parts: &Rc<[(Step, Edit)]>,
        is_seen: bool,
    ) -> Result<Option<Edit>, Error> {
        let target = guards.inner(pointer)?.ok_or_else(conflict)?;
        let (key, edit) = ((Identity::of(target), pointer.ty().into()), Edit::Parts(parts.clone()));
        let counts = pointer.0.counts().unwrap_or_default();
        let known = &self
            .targets
            .entry(key)
            .or_insert_with(|| Target { counts, ..Target::default() })
            .edits;
        let is_this =
            |(earlier, _): &&(Edit, _)| matches!(earlier, Edit::Parts(it) if Rc::ptr_eq(it, parts));
        let earlier =
            known.iter().find(is_this).or_else(|| known.last().filter(|it| are_same(&it.0, &edit)));
        let replacement = match earlier {
            Some((_, replacement)) => replacement.clone(),
            None => {
                let behind = Behind { pointer, target: key, depth: self.way.len() };
                let rest = self.parts(guards, pointer, parts, Some(&behind))?;
                let replacement = rest.map(|rest| self.copy(behind, target, rest)).transpose()?;
                self.targets.entry(key).or_default().edits.push((edit, replacement.clone()));
                replacement
            }
        };
        if replacement.is_some() && !is_seen {
            self.targets.entry(key).or_default().moved.insert(pointer.address());
        }
        Ok(replacement)
    }

    /// The edit that replaces a pointer by one to a copy, to which `edit` is made.
    #[inline(never)]
    fn copy(&mut self, behind: Behind<'_>, target: Value<'_>, edit: Edit) -> Result<Edit, Error> {
        let ty = behind.pointer.ty();
        if !is_counted(ty) {
            return Err(error!(
                ReadOnly,
                "a `{ty}` does not own its target, so only a cell behind it can be edited"
            ));
        }
        let cell = own_cell(target);
        let copied =
            Copied { way: self.way.clone(), cell, has_weak: Reach::of(target.ty()).has_weak };
        self.targets.entry(behind.target).or_default().copied = Some(copied);
        Ok(Edit::Replace(New {
            is_cloned: true,
            ..New::edited(behind.pointer.unshared()?, Some(edit))
        }))
    }
}

/// Whether two edits of one value do the same.
fn are_same(a: &Edit, b: &Edit) -> bool {
    match (a, b) {
        (Edit::Parts(a), Edit::Parts(b)) => {
            let is_same =
                |(a, b): (&(Step, Edit), &(Step, Edit))| a.0.is(&b.0) && are_same(&a.1, &b.1);
            Rc::ptr_eq(a, b)
                || a.len() == b.len() && require_stack().is_ok() && a.iter().zip(&**b).all(is_same)
        }
        (Edit::Replace(a), Edit::Replace(b)) | (Edit::Insert(a), Edit::Insert(b)) => {
            let are_edited_alike = match (&*a.parcel.edit.borrow(), &*b.parcel.edit.borrow()) {
                (Some(a), Some(b)) => are_same(a, b),
                (a, b) => a.is_none() && b.is_none(),
            };
            let compare = |a: Option<Value<'_>>, b: Option<Value<'_>>| match (a, b) {
                (Some(a), Some(b)) => a.is_same(b),
                (a, b) => Ok(a.is_none() && b.is_none()),
            };
            are_edited_alike && a.read(|_, a| b.read(|_, b| compare(a, b))).unwrap_or(false)
        }
        (a, b) => matches!((a, b), (Edit::Remove(_), Edit::Remove(_))),
    }
}

/// One edit for two that come to a cell in different ways. What both do is done once.
fn join(first: &Edit, second: &Edit) -> Result<Edit, Error> {
    let clash = || {
        error!(
            Conflict,
            "this part is shared with another, and the two are edited in different ways"
        )
    };
    let shifts = |(step, edit): &(Step, Edit)| {
        matches!((step, edit), (Step::Index(_), Edit::Insert(_) | Edit::Remove(_)))
    };
    let (first, second) = match (first, second) {
        _ if are_same(first, second) => return Ok(first.clone()),
        (Edit::Parts(a), Edit::Parts(b)) if !a.iter().chain(&**b).any(shifts) => (a, b),
        _ => return Err(clash()),
    };
    require_stack()?;
    let bucket = |step: &Step| match (step, step.key()) {
        (Step::Field(field, _), _) => field.index() as u64,
        (Step::Index(position), _) => position.before as u64,
        (_, Some(key)) => {
            GuardCache::waiting(Wait::Briefly, |it| fingerprint(it, key.value())).unwrap_or(0)
        }
        _ => 0,
    };
    let (mut joined, mut buckets) = (first.to_vec(), BTreeMap::<_, Vec<usize>>::new());
    first
        .iter()
        .enumerate()
        .for_each(|(at, (step, _))| buckets.entry(bucket(step)).or_default().push(at));
    for (step, edit) in &**second {
        let rivals = buckets.get(&bucket(step)).into_iter().flatten().copied();
        match Vec::from_iter(rivals.filter(|&at| first[at].0.is(step)))[..] {
            [] => joined.push((step.clone(), edit.clone())),
            [at] => joined[at].1 = join(&joined[at].1, edit).map_err(|error| step.locate(error))?,
            ref all if all.iter().any(|&at| are_same(&first[at].1, edit)) => {}
            _ => return Err(step.locate(clash())),
        }
    }
    Ok(Edit::Parts(joined.into()))
}
