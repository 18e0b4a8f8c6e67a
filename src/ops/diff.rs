//! Finding the differences between two values.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::{fmt, mem};

use super::align::Alignment;
use super::clone::{Cloning, Target, counted};
use super::edit::{Key, Position, Step, within};
use super::equal::{Entry, Likeness, Partners, are_written_alike, entries};
use super::guard_cache::GuardCache;
use super::locate::field_step;
use super::order::keeps_order;
use super::patch::{Change, Delta, Patch, Script, SharedDelta, Side};
use super::plan::plain_bytes;
use super::reach::Reach;
use super::walk::own_cell;
use super::{Identity, deeper, is_counted, is_shared, is_skipped_variant, may_write_skipped};
use crate::descriptor::shape::Shape;
use crate::value::handles::keys::Spelling;
use crate::{Any, Error, ErrorKind, Kind, Reflect, Type, Value};

/// The changes that turn `old` into `new`.
///
/// Floats are compared by their bits, so no value differs from itself. Equal values differ if they
/// are written differently: in the order of a map that keeps one, or in a scale or an offset. A
/// difference behind shared pointers is listed once. One in a private field is displayed where it
/// is, and applied by replacing the nearest part around it that is exported and can be cloned.
///
/// ```
/// let (mut old, new) = ((1, vec!['a']), (2, vec!['a', 'b']));
/// let patch = rtype::diff(&old, &new)?;
/// assert_eq!(patch.to_string(), "~ 0: 1 -> 2\n+ 1[1]: 'b'");
/// patch.apply(&mut old)?;
/// assert_eq!(old, new);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`deep_eq`](crate::deep_eq), and `TooDeep`.
pub fn diff<T: ?Sized + Reflect + 'static>(old: &T, new: &T) -> Result<Patch, Error> {
    Value::of_static(old).diff(Value::of_static(new))
}

impl Value<'_> {
    /// As [`diff`], from this value to `new`. Changes to parts that may borrow are only displayed.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&1).diff(Value::of(&2))?.to_string(), "~ 1 -> 2");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`diff`], and `TypeMismatch` if the types differ.
    pub fn diff(self, new: Value<'_>) -> Result<Patch, Error> {
        differences(self, new, false)
    }
}

/// How often the values are searched at most. See [`Search::needs_another_pass`].
const MOST_PASSES: usize = 4;

pub(super) fn differences(
    old: Value<'_>,
    new: Value<'_>,
    only_displays: bool,
) -> Result<Patch, Error> {
    if old.ty() != new.ty() {
        return Err(old.ty().mismatch(new.ty()));
    }
    GuardCache::retrying(|guards| {
        let mut search = Search {
            guards,
            cloning: Cloning::deep(guards.open()),
            roots: [old, new].map(Identity::of),
            partners: BTreeMap::new(),
            passes: 0,
            steps: Vec::new(),
            can_change: if only_displays { CanChange::Nothing } else { CanChange::Anything },
            is_behind_shared: false,
            is_behind_weak: false,
            is_in_secret: false,
            found: Found::default(),
        };
        loop {
            let root = search.part(old, new).map_err(|error| within(error, &search.steps))?;
            search.passes += 1;
            if search.passes == MOST_PASSES || !search.needs_another_pass() {
                return Ok(search.finish(old.ty(), root));
            }
            search.found = Found::default();
        }
    })
}

/// What a patch can change in the current part, where that is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CanChange {
    Anything,
    /// It lies behind a reference or a weak pointer.
    Cells,
    Nothing,
}

/// After an error, `steps` leads to where it happened.
struct Search<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    cloning: Cloning<'h>,
    roots: [Identity; 2],
    /// What each shared target is to become. Edited in place, it cannot become two things.
    partners: BTreeMap<Identity, Partner<'h>>,
    passes: usize,
    steps: Vec<Step>,
    can_change: CanChange,
    is_behind_shared: bool,
    is_behind_weak: bool,
    is_in_secret: bool,
    found: Found<'h>,
}

#[derive(Clone, Copy)]
struct Partner<'h> {
    new: Value<'h>,
    /// Whether strong pointers lead to the pair from the roots.
    is_owned: bool,
}

/// What one pass over the values finds.
#[derive(Default)]
struct Found<'h> {
    changes: Vec<Change>,
    /// How many of the changes cannot be applied.
    stuck: usize,
    pairs: Vec<Pair<'h>>,
    /// The index in `pairs`, by the targets, the way to them and whether its last pointer is weak.
    seen: BTreeMap<([Identity; 2], CanChange, bool), usize>,
    /// The targets of the weak pointers that the first pass leaves alone.
    unfollowed: BTreeSet<[Identity; 2]>,
    /// Whether a target that was edited in place turned out to be part of the new value too.
    is_stale: bool,
}

/// Two shared targets that are compared.
struct Pair<'h> {
    /// The type of the strong pointers to them.
    pointer: Type,
    targets: [Value<'h>; 2],
    /// Of the pointers. There is none while the targets are being compared.
    delta: Option<Delta>,
    is_stuck: bool,
    /// Whether the script leads here, or is known not to need to.
    is_listed: bool,
}

type Outcome = Result<Option<Delta>, Error>;

type Method<'h, S> = fn(&mut S, Value<'h>, Value<'h>) -> Outcome;

/// A part of the old value, the new one or both.
struct Child<'h> {
    step: Step,
    sides: [Option<Value<'h>>; 2],
    can_change: CanChange,
}

impl<'h> Search<'h, '_> {
    /// The first pass follows only strong pointers, so that a difference is found by the way that
    /// owns it. Another is needed if weak pointers lead to more, or if a value that the patch keeps
    /// shares a target which the search had passed.
    fn needs_another_pass(&self) -> bool {
        let is_settled = |[old, new]: &[Identity; 2]| {
            self.partners.get(old).is_some_and(|partner| Identity::of(partner.new) == *new)
        };
        self.found.is_stale
            || !self.found.unfollowed.iter().all(is_settled)
            || self.found.pairs.iter().any(|pair| !pair.is_listed && !self.anchors(pair).is_empty())
    }

    fn anchors(&self, pair: &Pair<'h>) -> Vec<Target> {
        pair.targets.iter().flat_map(|&it| self.cloning.traces(counted(pair.pointer, it))).collect()
    }

    fn finish(mut self, ty: Type, root: Option<Delta>) -> Patch {
        let Found { changes, pairs, .. } = mem::take(&mut self.found);
        let listed = pairs.into_iter().enumerate().filter(|(_, pair)| pair.is_listed);
        let shared = listed.map(|(at, pair)| {
            (at, SharedDelta { anchors: self.anchors(&pair), delta: pair.delta })
        });
        let mut patch = Patch::empty(ty);
        patch.push(Script { root, shared: shared.collect(), is_shallow: false }, changes);
        patch
    }

    /// Compares two values of one type.
    ///
    /// This recurses for each field and wrapper, so all that can is done in other frames.
    fn part(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        self.method(old, new)?(self, old, new)
    }

    #[inline(never)]
    fn method(&self, old: Value<'h>, new: Value<'h>) -> Result<Method<'h, Self>, Error> {
        let are_roots = || !self.steps.is_empty() && [old, new].map(Identity::of) == self.roots;
        if are_plainly_same(old, new) || are_roots() {
            return Ok(|_, _, _| Ok(None));
        }
        deeper(self.steps.len())?;
        // The only pointer to a cell is met again if what it lies in is.
        let may_recur =
            self.is_behind_shared && is_counted(old.ty()) && Reach::of(old.ty()).may_have_cell();
        Ok(match old.flags().is_secret() || new.flags().is_secret() {
            true if !self.is_in_secret => Self::secrets,
            _ if may_recur || is_shared(old) || is_shared(new) => Self::pointers,
            _ => Self::unshared,
        })
    }

    /// A secret is edited as any value is, but shows as one change.
    #[inline(never)]
    fn secrets(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let (start, stuck) = (self.found.changes.len(), self.found.stuck);
        let [old, new] = [old, new].map(|value| Value(value.0.secret_if(true)));
        self.is_in_secret = true;
        let delta = self.part(old, new)?;
        self.is_in_secret = false;
        if self.found.changes.len() == start {
            return Ok(delta);
        }
        self.found.changes.truncate(start);
        let was_stuck = mem::replace(&mut self.found.stuck, stuck) > stuck;
        let whole = self.record(Some(old), Some(new))?;
        Ok(if was_stuck || matches!(whole, Some(Delta::Stuck)) { whole } else { delta })
    }

    #[inline(never)]
    fn pointers(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let (Some(a), Some(b)) = (self.guards.inner(old)?, self.guards.inner(new)?) else {
            return self.whole(old, new);
        };
        let (targets, is_weak) = ([a, b].map(Identity::of), old.kind() == Kind::Weak);
        if let Some(&at) = self.found.seen.get(&(targets, self.can_change, is_weak)) {
            let pair = &self.found.pairs[at];
            self.found.stuck += usize::from(pair.is_stuck);
            return Ok(pair.delta.is_some().then_some(Delta::Shared(at)));
        }
        if is_weak && self.passes == 0 && targets != self.roots {
            self.found.unfollowed.insert(targets);
            return Ok(None);
        }
        let is_owned = !is_weak && !self.is_behind_weak;
        let is_mutable = Reach::of(a.ty()).may_have_cell() && own_cell(a).is_some();
        let partner = self.partner(a, b, is_owned, is_mutable);
        if Identity::of(partner.new) == targets[1] {
            if partner.is_owned && !is_owned {
                return Ok(None);
            }
        } else if is_weak || is_mutable {
            // The old target becomes something else, so this pointer has to leave it.
            if self.guards.are_same(partner.new, b)? {
                return Ok(None);
            }
            return match self.cloning.run(new) {
                Err(error) if error.kind() == ErrorKind::TooDeep => Err(error),
                _ => self.record(Some(old), Some(new)),
            };
        }

        let pointer = match old.ty().shape() {
            Shape::Weak(weak) => Type(weak.strong.get()),
            _ => old.ty(),
        };
        let (at, stuck) = (self.found.pairs.len(), self.found.stuck);
        self.found.pairs.push(Pair {
            pointer,
            targets: [a, b],
            delta: None,
            is_stuck: false,
            is_listed: false,
        });
        self.found.seen.insert((targets, self.can_change, is_weak), at);
        let was_behind_weak = mem::replace(&mut self.is_behind_weak, !is_owned);
        let was_behind_shared = mem::replace(&mut self.is_behind_shared, true);
        let delta = if targets[0] == targets[1] { None } else { self.unshared(old, new)? };
        (self.is_behind_shared, self.is_behind_weak) = (was_behind_shared, was_behind_weak);

        let is_private = self.can_change == CanChange::Nothing || old.flags().is_read_only();
        let is_needed =
            delta.is_some() || !is_private && !self.anchors(&self.found.pairs[at]).is_empty();
        let pair = &mut self.found.pairs[at];
        (pair.delta, pair.is_stuck, pair.is_listed) =
            (delta, self.found.stuck > stuck, is_needed || is_private);
        Ok(is_needed.then_some(Delta::Shared(at)))
    }

    /// What the target `old` is to become, which is `new` unless that was settled before.
    fn partner(
        &mut self,
        old: Value<'h>,
        new: Value<'h>,
        is_owned: bool,
        is_mutable: bool,
    ) -> Partner<'h> {
        let partner = Partner { new, is_owned };
        // A target that the new value has too must stay as it is.
        if is_mutable {
            let own = self.partners.entry(Identity::of(new)).or_insert(partner);
            if own.new.address() != new.address() {
                (*own, self.found.is_stale) = (partner, true);
            }
        }
        *self.partners.entry(Identity::of(old)).or_insert(partner)
    }

    fn unshared(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let (start, stuck) = (self.found.changes.len(), self.found.stuck);
        let search = match old.kind() {
            Kind::Struct | Kind::Tuple | Kind::Enum => Self::records,
            Kind::Array | Kind::Slice | Kind::List => Self::sequences,
            Kind::Map | Kind::Set => Self::maps,
            Kind::Option | Kind::Pointer | Kind::Weak | Kind::Cell | Kind::Interface => Self::inner,
            _ => Self::whole,
        };
        match search(self, old, new) {
            Ok(delta) if self.found.stuck > stuck => {
                self.replace_instead(old, new, (start, stuck), delta)
            }
            outcome => outcome,
        }
    }

    /// Turns `delta`, with the changes from `start` on, into one replacement, if that can be applied.
    #[inline(never)]
    fn replace_instead(
        &mut self,
        old: Value<'h>,
        new: Value<'h>,
        (start, stuck): (usize, usize),
        delta: Option<Delta>,
    ) -> Outcome {
        let Some(old) = self.keep(old)? else { return Ok(delta) };
        let Some(new) = self.keep(new)? else { return Ok(delta) };
        let details = self.found.changes.split_off(start);
        // Without details, the difference was listed by another way to it.
        if !details.is_empty() {
            let (old, new) = (Some(Side::Owned(old.clone())), Some(Side::Owned(new.clone())));
            self.found.changes.push(Change { steps: self.steps.clone(), old, new, details });
        }
        self.found.stuck = stuck;
        Ok(Some(Delta::Owner([Some(old), Some(new)])))
    }

    /// A clone of `value`, if it has one and can be changed.
    fn keep(&mut self, value: Value<'h>) -> Result<Option<Rc<Any>>, Error> {
        if self.can_change == CanChange::Anything { self.clone_of(value) } else { Ok(None) }
    }

    fn clone_of(&mut self, value: Value<'h>) -> Result<Option<Rc<Any>>, Error> {
        match self.cloning.run(value) {
            Err(error) if error.kind() == ErrorKind::Busy => Err(error),
            copy => Ok(copy.ok().map(Rc::new)),
        }
    }

    #[inline(never)]
    fn record(&mut self, old: Option<Value<'h>>, new: Option<Value<'h>>) -> Outcome {
        let is_secret = old.iter().chain(&new).any(|value| value.flags().is_secret());
        let values = [old, new].map(|side| side.map(|value| Value(value.0.secret_if(is_secret))));
        let mut kept = [None, None];
        for (kept, value) in kept.iter_mut().zip(values) {
            *kept = value.map(|value| self.keep(value)).transpose()?.flatten();
        }
        let print = |value: Value<'h>| format!("{:?}", value.printer().through(self.guards.open()));
        let ([old, new], delta) =
            match kept.iter().flatten().count() < values.iter().flatten().count() {
                true => (values.map(|side| side.map(print).map(Side::Printed)), Delta::Stuck),
                false => (kept.clone().map(|side| side.map(Side::Owned)), Delta::Change(kept)),
            };
        self.found.stuck += usize::from(matches!(delta, Delta::Stuck));
        self.found.changes.push(Change {
            steps: self.steps.clone(),
            old,
            new,
            details: Vec::new(),
        });
        Ok(Some(delta))
    }

    /// Compares, inserts or removes `child`, and adds any difference to `parts`.
    fn step(&mut self, parts: &mut Vec<(Step, Delta)>, child: Child<'h>) -> Result<(), Error> {
        let outer = mem::replace(&mut self.can_change, child.can_change);
        self.steps.push(child.step);
        let delta = match child.sides {
            [Some(old), Some(new)] => self.part(old, new),
            [old, new] => self.record(old, new),
        };
        self.leave(parts, delta, outer)
    }

    #[inline(never)]
    fn leave(
        &mut self,
        parts: &mut Vec<(Step, Delta)>,
        delta: Outcome,
        outer: CanChange,
    ) -> Result<(), Error> {
        let delta = delta?;
        parts.extend(self.steps.pop().zip(delta));
        self.can_change = outer;
        Ok(())
    }

    fn whole(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        if self.guards.are_same(old, new)? { Ok(None) } else { self.record(Some(old), Some(new)) }
    }

    fn records(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        match old.0.record() {
            _ if old.0.variant_index() != new.0.variant_index() || is_skipped_variant(old) => {
                self.whole(old, new)
            }
            Some(record) if may_write_skipped(old.ty(), record) => self.self_written(old, new),
            _ => self.fields(old, new),
        }
    }

    /// Two records whose own code may write what their fields do not show.
    #[inline(never)]
    fn self_written(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let before = (self.found.changes.len(), self.found.stuck);
        let are_alike = are_written_alike(old, new, self.steps.len())?;
        match self.fields(old, new)? {
            None if !are_alike => self.record(Some(old), Some(new)),
            delta if !are_alike && !Reach::of(old.ty()).has_cell => {
                self.replace_instead(old, new, before, delta)
            }
            delta => Ok(delta),
        }
    }

    fn fields(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let (mut parts, mut index) = (Vec::new(), 0);
        while let Some(child) = self.field(old, new, index) {
            self.step(&mut parts, child)?;
            index += 1;
        }
        Ok(of(parts))
    }

    #[inline(never)]
    fn field(&self, old: Value<'h>, new: Value<'h>, index: usize) -> Option<Child<'h>> {
        let ((step, old), new) = (field_step(old, index)?, Value(new.0.field_at(index)?));
        let can_change =
            if old.flags().is_sticky_read_only() { CanChange::Nothing } else { self.can_change };
        Some(Child { step, sides: [Some(old), Some(new)], can_change })
    }

    fn inner(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let mut parts = Vec::new();
        match self.content(old, new) {
            Ok(Some(child)) => self.step(&mut parts, child).map(|()| of(parts)),
            Ok(None) => self.whole(old, new),
            Err(error) => Err(error),
        }
    }

    /// What both hold, if that is of one type.
    #[inline(never)]
    fn content(&self, old: Value<'h>, new: Value<'h>) -> Result<Option<Child<'h>>, Error> {
        let (a, b) = match (self.guards.inner(old)?, self.guards.inner(new)?) {
            // Whether an `Any` holds a secret goes with the `Any`.
            (Some(a), Some(b))
                if a.ty() == b.ty() && a.flags().is_secret() == b.flags().is_secret() =>
            {
                (a, b)
            }
            _ => return Ok(None),
        };
        let can_change = match (old.kind(), self.can_change) {
            (_, CanChange::Nothing) => CanChange::Nothing,
            (Kind::Cell, _) => CanChange::Anything,
            _ if is_shared(old) && !is_counted(old.ty()) => CanChange::Cells,
            _ => self.can_change,
        };
        Ok(Some(Child { step: Step::Inner(a.ty()), sides: [Some(a), Some(b)], can_change }))
    }

    #[inline(never)]
    fn sequences(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let mut parts = Vec::new();
        let pairs = Alignment::of(self.guards, old, new).pairs(old.elements()?, new.elements()?);
        for (position, a, b) in pairs {
            let fits = old.kind() == Kind::List || a.is_some() == b.is_some();
            let can_change = if fits { self.can_change } else { CanChange::Nothing };
            self.step(
                &mut parts,
                Child { step: Step::Index(position), sides: [a, b], can_change },
            )?;
        }
        Ok(of(parts))
    }

    #[inline(never)]
    fn maps(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        if have_same_keys(self.guards, old, new) {
            self.lined_up(old, new, Alignment::default())
        } else if keeps_order(old) || keeps_order(new) {
            self.lined_up(old, new, Alignment::of(self.guards, old, new))
        } else {
            self.unordered(old, new)
        }
    }

    #[inline(never)]
    fn lined_up(&mut self, old: Value<'h>, new: Value<'h>, alignment: Alignment) -> Outcome {
        let spelling = Spelling::of_all(&[old.0, new.0]);
        let mut parts = Vec::new();
        for (position, a, b) in entry_pairs(old, new, alignment) {
            if a.zip(b).is_some_and(|(a, b)| self.guards.are_same(a.0, b.0).unwrap_or(false)) {
                self.entry(&mut parts, (old, &spelling), [a, b], None)?;
            } else {
                self.entry(&mut parts, (old, &spelling), [a, None], Some(position))?;
                self.entry(&mut parts, (old, &spelling), [None, b], Some(position))?;
            }
        }
        Ok(of(parts))
    }

    #[inline(never)]
    fn unordered(&mut self, old: Value<'h>, new: Value<'h>) -> Outcome {
        let spelling = Spelling::of_all(&[old.0, new.0]);
        let (mut parts, mut removed) = (Vec::new(), Vec::new());
        let mut partners = Partners::new(self.guards, Likeness::Same, new, self.steps.len())?;
        for entry in entries(old) {
            match partners.exact(entry.0)? {
                Some(other) => {
                    self.entry(&mut parts, (old, &spelling), [Some(entry), Some(other)], None)?
                }
                None => removed.push(entry),
            }
        }
        removed.into_iter().try_for_each(|entry| {
            self.entry(&mut parts, (old, &spelling), [Some(entry), None], None)
        })?;
        partners = Partners::new(self.guards, Likeness::Same, old, self.steps.len())?;
        for entry in entries(new) {
            if partners.exact(entry.0)?.is_none() {
                self.entry(&mut parts, (old, &spelling), [None, Some(entry)], None)?;
            }
        }
        Ok(of(parts))
    }

    /// Compares, inserts or removes an entry of a map, or a member of a set, like `map`.
    fn entry(
        &mut self,
        parts: &mut Vec<(Step, Delta)>,
        (map, spelling): (Value<'h>, &Spelling),
        entries: [Option<Entry<'h>>; 2],
        position: Option<Position>,
    ) -> Result<(), Error> {
        let key = match entries {
            [Some(a), Some(b)] if are_plainly_same(a.1, b.1) => return Ok(()),
            [Some((key, _)), _] | [_, Some((key, _))] => key,
            [None, None] => return Ok(()),
        };
        // The key of a map that only leads to cells is needed too.
        let value = if self.can_change == CanChange::Nothing { None } else { self.clone_of(key)? };
        let can_change = if value.is_some() { self.can_change } else { CanChange::Nothing };
        let step =
            Step::Key(Rc::new(Key { value, segment: spelling.segment(key.0).into() }), position);
        let shown = |(key, value)| if map.kind() == Kind::Set { key } else { value };
        self.step(parts, Child { step, sides: entries.map(|entry| entry.map(shown)), can_change })
    }
}

fn of(parts: Vec<(Step, Delta)>) -> Option<Delta> {
    (!parts.is_empty()).then_some(Delta::Parts(parts))
}

#[inline(never)]
fn have_same_keys<'h>(guards: GuardCache<'h, '_>, old: Value<'h>, new: Value<'h>) -> bool {
    old.0.len() == new.0.len()
        && entries(old).zip(entries(new)).all(|(a, b)| guards.are_same(a.0, b.0).unwrap_or(false))
}

/// The iterator is boxed, since it is large and lives through the recursion.
#[inline(never)]
fn entry_pairs<'h>(
    old: Value<'h>,
    new: Value<'h>,
    alignment: Alignment,
) -> Box<dyn Iterator<Item = (Position, Option<Entry<'h>>, Option<Entry<'h>>)> + 'h> {
    Box::new(alignment.pairs(entries(old), entries(new)))
}

/// Whether both are nothing but bytes, and the same ones.
fn are_plainly_same(old: Value<'_>, new: Value<'_>) -> bool {
    plain_bytes(old).is_some_and(|bytes| Some(bytes) == plain_bytes(new))
        && old.0.len() == new.0.len()
}

/// Panics, and prints the differences, unless two values are [`deep_eq`](crate::deep_eq).
///
/// It takes a message as `assert_eq!` does, and also panics if the values cannot be compared.
///
/// ```
/// rtype::assert_deep_eq!(vec![1, 2], vec![1, 2], "after {} steps", 3);
/// ```
#[macro_export]
macro_rules! assert_deep_eq {
    ($left:expr, $right:expr $(,)?) => {
        $crate::__assert_deep_eq(&$left, &$right, ::core::option::Option::None)
    };
    ($left:expr, $right:expr, $($message:tt)+) => {
        $crate::__assert_deep_eq(
            &$left,
            &$right,
            ::core::option::Option::Some(::core::format_args!($($message)+)),
        )
    };
}

/// The body of [`assert_deep_eq!`].
#[track_caller]
pub fn assert_equal<T: ?Sized + Reflect>(left: &T, right: &T, message: Option<fmt::Arguments<'_>>) {
    let (left, right) = (Value::of(left), Value::of(right));
    let reason = match left.deep_eq(right) {
        Ok(true) => return,
        Ok(false) => match differences(left, right, true) {
            Ok(patch) if patch.is_empty() => "a NaN does not equal itself".to_string(),
            Ok(patch) => patch.to_string(),
            Err(error) => format!("the differences cannot be listed: {error}"),
        },
        Err(error) => format!("the values cannot be compared: {error}"),
    };
    let message = message.map(|message| format!(": {message}")).unwrap_or_default();
    panic!("assertion `left deep_eq right` failed{message}\n{reason}");
}
