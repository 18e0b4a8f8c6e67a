//! Making changes, and keeping them as a patch.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::diff::differences;
use super::edit::{Edit, Step, Time, conflict};
use super::guard_cache::GuardCache;
use super::locate::{Located, key_step};
use super::order::{keeps_order, positions};
use super::patch::{Change, Delta, Patch, Script, Side};
use super::scratch::{Scratch, Sharing, are_identical};
use super::transaction::{Planner, Transaction, transact};
use crate::error::error;
use crate::value::locks::{Wait, retrying};
use crate::value::navigate::{Way, with_key};
use crate::value::place::edit::out_of_range;
use crate::{Any, AsPath, Error, Kind, Path, Reflect, Type, Value, ValueMut};

impl ValueMut<'_> {
    /// Lets `edit` change the part at `path`, and gives the changes as a patch of this whole value.
    ///
    /// Only what is put in or taken out is cloned. The path goes through options, pointers, cells and
    /// locks, and the changes are made as by [`Patch::apply`]. A lock stays held from the first change
    /// in it until the end, when the `validate` rules run, so `edit` must not take it by itself.
    ///
    /// ```
    /// use std::{cell::RefCell, rc::Rc};
    ///
    /// let log = Rc::new(RefCell::new(vec![1, 2]));
    /// let mut app = (0, log.clone());
    /// let patch = rtype::ValueMut::of(&mut app).record("1", |mut log| log.push(3))?;
    /// assert_eq!(patch.to_string(), "+ 1[2]: 3");
    /// patch.inverted().apply(&mut app)?;
    /// assert_eq!(*log.borrow(), [1, 2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Syntax` for the path, the error of `edit`, or that of a rule. After an error or a panic,
    /// the value is as it was; a panic poisons the locks that are held.
    pub fn record(
        &mut self,
        path: impl AsPath,
        edit: impl FnOnce(Recorder<'_>) -> Result<(), Error>,
    ) -> Result<Patch, Error> {
        let (path, patch) = (joined(Path::new(), &path)?, Patch::empty(self.ty()));
        transact(self.reborrow(), true, |transaction| {
            let mut recording = Recording { transaction, patch };
            edit(Recorder { log: &mut recording, path })?;
            recording.transaction.keep().map(|()| recording.patch)
        })
    }
}

fn joined(mut path: Path, more: &impl AsPath) -> Result<Path, Error> {
    match more.route() {
        Way::Text(text) => path.extend(text.parse::<Path>()?.segments().cloned()),
        Way::Parsed(more) => path.extend(more.segments().cloned()),
    }
    Ok(path)
}

/// A part of a value whose changes are [recorded](ValueMut::record).
///
/// Each method takes effect at once. One that fails changes nothing, and gives an error with a path:
/// that of the like method of [`ValueMut`], one of those of [`Patch::apply`], or `ReadOnly` or
/// `Unsupported` if what goes in or comes out cannot be cloned.
///
/// ```
/// let mut pair = (1, vec!['a']);
/// let patch = rtype::ValueMut::of(&mut pair).record("", |mut pair| {
///     pair.at("0")?.set(2)?;
///     pair.at("1")?.remove(0)
/// })?;
/// assert_eq!(patch.to_string(), "~ 0: 1 -> 2\n- 1[0]: 'a'");
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// It cannot outlive the recording, and neither can what it reads:
///
/// ```compile_fail,E0521
/// let mut kept = None;
/// rtype::ValueMut::of(&mut 1).record("", |part| Ok(kept = Some(part)));
/// ```
///
/// ```compile_fail,E0521
/// let mut kept = None;
/// rtype::ValueMut::of(&mut 1).record("", |part| part.read(|value| Ok(kept = Some(value))));
/// ```
///
/// It stays on its thread:
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<rtype::Recorder<'static>>();
/// ```
pub struct Recorder<'r> {
    log: &'r mut dyn Log,
    path: Path,
}

impl Recorder<'_> {
    /// The part at `path` from here. It is looked up each time that it is used.
    ///
    /// ```
    /// let mut hours = [9..17];
    /// rtype::ValueMut::of(&mut hours).record("[0]", |mut day| day.at("end")?.set(15))?;
    /// assert_eq!(hours, [9..15]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Syntax` if the text is no path.
    pub fn at(&mut self, path: impl AsPath) -> Result<Recorder<'_>, Error> {
        Ok(Recorder { log: self.log, path: joined(self.path.clone(), &path)? })
    }

    /// Calls `read` on the part as it is now, or on its content if it is or points to a cell.
    ///
    /// ```
    /// let mut hits = std::cell::Cell::new(1i64);
    /// rtype::ValueMut::of(&mut hits).record("", |mut it| it.set(it.read(|it| it.to_i64())? + 1))?;
    /// assert_eq!(hits.get(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` or `Busy` on the way, or the error of `read`.
    pub fn read<R>(&self, read: impl FnOnce(Value<'_>) -> Result<R, Error>) -> Result<R, Error> {
        self.look(|part| read(part.value))
    }

    fn look<R>(&self, look: impl FnOnce(Located<'_, '_>) -> Result<R, Error>) -> Result<R, Error> {
        let (mut look, mut result) = (Some(look), None);
        self.log.read(&mut |root| {
            GuardCache::waiting(Wait::IfIdle, |guards| {
                let part = Located::root(guards, root).at(&self.path)?.content(None)?;
                result = look.take().map(|look| look(part));
                Ok(())
            })
        })?;
        result.ok_or_else(conflict)?
    }

    /// Replaces the part, or the content of its options, pointers and cells if `value` has that type.
    ///
    /// ```
    /// let mut port = std::rc::Rc::new(std::cell::Cell::new(80));
    /// let other = port.clone();
    /// rtype::ValueMut::of(&mut port).record("", |mut port| port.set(443))?;
    /// assert_eq!(other.get(), 443);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Recorder`].
    pub fn set<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        let value = Given::new(value);
        self.make(&|part| {
            let part = part.content(Some(value.ty()))?;
            located(&part, replacement(&part, &value))
        })
    }

    /// Adds `value` to the end of a list, or to a set.
    ///
    /// ```
    /// let patch = rtype::ValueMut::of(&mut vec![1]).record("", |mut list| list.push(2))?;
    /// assert_eq!(patch.to_string(), "+ [1]: 2");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Recorder`].
    pub fn push<T: Reflect + 'static>(&mut self, value: T) -> Result<(), Error> {
        let value = Given::new(value);
        self.make_in(&|owner| match owner.value.kind() {
            Kind::Set => new_entry(owner, &value, None),
            _ => new_element(owner, None, &value),
        })
    }

    /// Puts `value` at `index` of a list.
    ///
    /// ```
    /// let patch = rtype::ValueMut::of(&mut vec![1]).record("", |mut list| list.insert(0, 2))?;
    /// assert_eq!(patch.to_string(), "+ [0]: 2");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Recorder`].
    pub fn insert<T: Reflect + 'static>(&mut self, index: usize, value: T) -> Result<(), Error> {
        let value = Given::new(value);
        self.make_in(&|list| new_element(list, Some(index), &value))
    }

    /// Removes the element at `index` of a list. The patch has it as an old value.
    ///
    /// ```
    /// let patch = rtype::ValueMut::of(&mut vec![1, 2]).record("", |mut list| list.remove(0))?;
    /// assert_eq!(patch.to_string(), "- [0]: 1");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Recorder`].
    pub fn remove(&mut self, index: usize) -> Result<(), Error> {
        self.make_in(&|list| {
            list_len(list.value)?;
            let old = Rc::new(list.value.index(index)?.shallow_clone()?);
            Ok(Some(change(list, Some(Step::index(index)), Some(old), None)))
        })
    }

    /// Adds an entry to a map, or replaces the value that it has under `key`.
    ///
    /// ```
    /// let mut map = std::collections::BTreeMap::<u8, char>::new();
    /// let patch = rtype::ValueMut::of(&mut map).record("", |mut it| it.insert_entry(7u8, 'a'))?;
    /// assert_eq!(patch.to_string(), "+ [7]: 'a'");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Recorder`].
    pub fn insert_entry<K, V>(&mut self, key: K, value: V) -> Result<(), Error>
    where
        K: Reflect + 'static,
        V: Reflect + 'static,
    {
        let (key, value) = (Given::new(key), Given::new(value));
        self.make_in(&|map| new_entry(map, &key, Some(&value)))
    }

    /// Removes the entry of a map or the member of a set with this `key`, if there is one.
    ///
    /// ```
    /// let mut set = std::collections::BTreeSet::from([7]);
    /// let patch = rtype::ValueMut::of(&mut set).record("", |mut set| set.remove_entry(&7))?;
    /// assert_eq!(patch.to_string(), "- [7]: 7");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// See [`Recorder`].
    pub fn remove_entry<'k>(&mut self, key: impl Into<Value<'k>>) -> Result<(), Error> {
        let key = key.into();
        self.make_in(&|owner| {
            let map = owner.value;
            with_key(map.0.tag().element(map.ty().key()?.0), key.0, |key| {
                let Some(old) = map.0.lookup(key)? else { return Ok(None) };
                let key = map.0.stored_key(key).unwrap_or(key).secret_if(map.flags().is_secret());
                let at = keeps_order(map).then(|| positions(map, &[Value(key)])).transpose()?;
                let (step, key) = key_step(Value(key), at.map(|at| at[0]))?;
                let is_set = map.kind() == Kind::Set;
                let old = if is_set { key } else { Rc::new(Value(old).shallow_clone()?) };
                Ok(Some(change(owner, Some(step), Some(old), None)))
            })
        })
    }

    /// Lets any code, such as a method, change the part, or its content if it is or points to a cell.
    ///
    /// `edit` gets a [deep copy](crate::deep_clone) of the part, so this costs what the part holds.
    /// If it succeeds, the shared cells that it changed are set in place, and the part is replaced.
    /// In the copy every `Rc` and `Arc` counts as shared. A change in a cell that a deep copy still
    /// shares, such as one behind a private pointer, is not recorded.
    ///
    /// ```
    /// let mut pair = (0, vec![2, 1]);
    /// let patch = rtype::ValueMut::of(&mut pair)
    ///     .record("1", |mut list| list.change(|it| Ok(it.downcast::<Vec<i32>>()?.sort())))?;
    /// assert_eq!(pair.1, [1, 2]);
    /// patch.inverted().apply(&mut pair)?;
    /// assert_eq!(pair.1, [2, 1]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The error of `edit`, and see [`Recorder`].
    pub fn change<R>(
        &mut self,
        edit: impl FnOnce(ValueMut<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.log.hold(&Everything(&self.path))?;
        let mut scratch = self.look(Scratch::of)?;
        let result = edit(scratch.value_mut())?;
        let before = self.log.len();
        let made = scratch.results()?.into_iter().try_for_each(|(way, new)| {
            let new = Given::exactly(new);
            self.log.make(&|mut part| {
                for step in way {
                    let inner = step.read(part.guards, part.value, Time::Before)?;
                    part.value = inner.ok_or_else(conflict)?;
                }
                part.steps = way.into();
                Ok(located(&part, replacement(&part, &new))?.map(with_details))
            })
        });
        made.map(|()| result).inspect_err(|_| self.log.undo_from(before))
    }

    fn make(&mut self, find: &Find<'_>) -> Result<(), Error> {
        self.log.make(&|root| find(root.at(&self.path)?))
    }

    /// Makes a change in the collection that the part is or wraps.
    fn make_in(&mut self, find: &dyn Fn(&Located<'_, '_>) -> Found) -> Result<(), Error> {
        self.make(&|part| {
            let owner = part.unwrapped()?;
            located(&owner, owner.value.0.tag().require_usable().and_then(|()| find(&owner)))
        })
    }
}

impl core::fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}

/// The change that is to be made, unless there is nothing to do.
type Found = Result<Option<Change>, Error>;

type Find<'f> = dyn Fn(Located<'_, '_>) -> Found + 'f;

fn located(part: &Located<'_, '_>, found: Found) -> Found {
    found.map_err(|error| part.locate(error))
}

/// A value that is to go in. It takes the type of its place once that is known.
struct Given(RefCell<Rc<Any>>);

impl Given {
    fn new<T: Reflect + 'static>(value: T) -> Self {
        Self::exactly(Any::absorb(value))
    }

    fn exactly(value: Any) -> Self {
        Self(Rc::new(value).into())
    }

    fn ty(&self) -> Type {
        self.0.borrow().ty()
    }

    /// The value as a `ty`, which is `owner` or lies in it.
    fn fitted(&self, ty: Type, owner: Value<'_>) -> Result<Rc<Any>, Error> {
        let mut given = self.0.borrow_mut();
        // After the first plan it is shared, and has its type.
        if let Some(given) = Rc::get_mut(&mut given) {
            let mut value = core::mem::take(given);
            let is_secret = owner.flags().is_secret() || value.value().flags().is_secret();
            if value.ty() != ty {
                value = Any::build(ty, |slot| slot.write_any(value))?;
            }
            *given = value.secret_if(is_secret);
        }
        Ok(given.clone())
    }
}

fn change(
    part: &Located<'_, '_>,
    last: Option<Step>,
    old: Option<Rc<Any>>,
    new: Option<Rc<Any>>,
) -> Change {
    let steps = part.steps.iter().cloned().chain(last).collect();
    Change { steps, old: old.map(Side::Owned), new: new.map(Side::Owned), details: Vec::new() }
}

fn replacement(part: &Located<'_, '_>, new: &Given) -> Found {
    part.value.0.tag().require_usable()?;
    let new = new.fitted(part.value.ty(), part.value)?;
    let old = Rc::new(part.value.shallow_clone()?);
    Ok((!are_identical(old.value(), new.value())).then(|| change(part, None, Some(old), Some(new))))
}

/// Has a replacement show as the differences within it.
fn with_details(mut change: Change) -> Change {
    if let Some((old, new)) = change.old_value().zip(change.new_value())
        && let Ok(within) = differences(old, new, true)
    {
        change.details = within.changes;
        for detail in &mut change.details {
            detail.steps.splice(..0, change.steps.iter().cloned());
        }
    }
    change
}

fn list_len(list: Value<'_>) -> Result<usize, Error> {
    list.0.len().filter(|_| list.kind() == Kind::List).ok_or_else(|| list.ty().is_not("a list"))
}

fn new_element(owner: &Located<'_, '_>, index: Option<usize>, value: &Given) -> Found {
    let (list, len) = (owner.value, list_len(owner.value)?);
    let index = index.unwrap_or(len);
    if index > len {
        return Err(out_of_range(list.ty(), index, len));
    }
    let new = value.fitted(list.ty().element()?, list)?;
    Ok(Some(change(owner, Some(Step::index(index)), None, Some(new))))
}

/// A member of a set has no `value`.
fn new_entry(owner: &Located<'_, '_>, key: &Given, value: Option<&Given>) -> Found {
    let map = owner.value;
    let key = key.fitted(map.ty().key()?, map)?;
    if map.kind() == Kind::Set && value.is_some_and(|value| !value.ty().is::<()>()) {
        return Err(error!(TypeMismatch, "a `{}` has no values; `push` the member", map.ty()));
    }
    let (step, found) = (key_step(key.value(), None)?.0, map.0.lookup(key.value().0)?.map(Value));
    let new = match (found, value.filter(|_| map.kind() == Kind::Map)) {
        (Some(_), None) => return Ok(None),
        (None, None) => key,
        (None, Some(value)) => value.fitted(map.ty().element()?, map)?,
        (Some(old), Some(value)) => {
            let mut entry = Located { value: old, ..owner.clone() };
            entry.steps.push(step);
            return replacement(&entry, value);
        }
    };
    Ok(Some(change(owner, Some(step), None, Some(new))))
}

/// Plans one change, and keeps the last that it found.
struct OneChange<'f> {
    find: &'f Find<'f>,
    found: RefCell<Option<Change>>,
}

impl Planner for OneChange<'_> {
    fn plan<'h>(
        &'h self,
        guards: GuardCache<'h, '_>,
        target: Value<'h>,
    ) -> Result<Option<Edit>, Error> {
        self.found.take();
        let Some(change) = (self.find)(Located::root(guards, target))? else { return Ok(None) };
        let new = change.new_value().map(Value::shallow_clone).transpose();
        let edit = match new.map_err(|error| super::edit::within(error, &change.steps))? {
            Some(new) if change.old.is_some() => Edit::Replace(new.into()),
            Some(new) => Edit::Insert(new.into()),
            None => Edit::Remove(Rc::default()),
        };
        let edit = edit.at(&change.steps);
        self.found.replace(Some(change));
        Ok(Some(edit))
    }
}

/// Leads to the locks around the part at a path, and to the shared ones within it.
struct Everything<'p>(&'p Path);

impl Planner for Everything<'_> {
    fn plan<'h>(
        &'h self,
        guards: GuardCache<'h, '_>,
        target: Value<'h>,
    ) -> Result<Option<Edit>, Error> {
        let part = Located::root(guards, target).at(self.0)?.content(None)?;
        let cells = Sharing::of(part.clone())?.cells.into_iter().map(|cell| cell.way);
        // An empty edit takes the locks on its way, and copies nothing.
        let passes = cells.chain([part.steps]).filter_map(|way| {
            let (first, rest) = way.split_first()?;
            Some((first.clone(), Edit::Parts([].into()).at(rest)))
        });
        Ok(Edit::of(passes.collect()))
    }
}

/// A [`Recording`], whatever its lifetimes.
trait Log {
    fn read(&self, read: &mut dyn FnMut(Value<'_>) -> Result<(), Error>) -> Result<(), Error>;
    fn hold(&mut self, planner: &dyn Planner) -> Result<(), Error>;
    fn make(&mut self, find: &Find<'_>) -> Result<(), Error>;
    fn len(&self) -> usize;
    fn undo_from(&mut self, len: usize);
}

/// The patch has one stage and one change for each edit of the transaction.
struct Recording<'r, 't, 'h, 'outer> {
    transaction: &'r mut Transaction<'t, 'h, 'outer>,
    patch: Patch,
}

impl Log for Recording<'_, '_, '_, '_> {
    fn read(&self, read: &mut dyn FnMut(Value<'_>) -> Result<(), Error>) -> Result<(), Error> {
        self.transaction.read(read)
    }

    fn hold(&mut self, planner: &dyn Planner) -> Result<(), Error> {
        retrying(|| {
            self.transaction.hold(planner).inspect_err(|_| self.transaction.release_if_unused())
        })
    }

    fn make(&mut self, find: &Find<'_>) -> Result<(), Error> {
        let planner = OneChange { find, found: RefCell::new(None) };
        retrying(|| {
            self.transaction.make(&planner).inspect_err(|_| self.transaction.release_if_unused())
        })?;
        let Some(change) = planner.found.into_inner() else { return Ok(()) };
        let sides = [&change.old, &change.new].map(|side| match side {
            Some(Side::Owned(value)) => Some(value.clone()),
            _ => None,
        });
        let nest = |delta, step: &Step| Delta::Parts(vec![(step.clone(), delta)]);
        let root = Some(change.steps.iter().rfold(Delta::Change(sides), nest));
        self.patch.push(Script { root, shared: BTreeMap::new(), is_shallow: true }, vec![change]);
        Ok(())
    }

    fn len(&self) -> usize {
        self.patch.len()
    }

    fn undo_from(&mut self, len: usize) {
        self.patch.changes.truncate(len);
        self.patch.stages.truncate(len);
        self.transaction.undo_from(len);
    }
}
