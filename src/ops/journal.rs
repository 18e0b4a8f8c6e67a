//! Making several edits to a value, all or nothing.
//!
//! What an edit displaces is kept until every edit is made and checked. Undoing moves those values
//! back, and drops nothing until the target is whole again.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::rules::validate;
use crate::error::error;
use crate::raw::pointer::Ownership;
use crate::raw::shape::Shape;
use crate::value::place::{Exclusive, Place, Rights};
use crate::value::slot::{Filled, Slot};
use crate::{Any, Error, Field, Kind, Segment, Type, ValueMut, Variant};

/// One step from a value to a part of it.
#[derive(Clone)]
pub(crate) enum Step {
    Field(Field, Option<Variant>),
    /// The positions of an element before all edits and after them.
    Index {
        before: usize,
        now: usize,
    },
    /// Without a key if that could not be cloned. All edits below it share both parts.
    Key(Option<Rc<Any>>, Rc<Segment>),
    Inner(Type),
}

/// Whether the edits have been made, which decides where the elements of lists are.
#[derive(Clone, Copy)]
pub(super) enum Time {
    Before,
    After,
}

impl Step {
    pub(crate) fn segment(&self) -> Option<Segment> {
        match self {
            Self::Field(field, _) => Some(Segment::field(field.name())),
            Self::Index { now, .. } => Some(Segment::Index(*now)),
            Self::Key(_, segment) => Some(Segment::clone(segment)),
            Self::Inner(_) => None,
        }
    }

    /// Whether two steps from one place lead to one place. A key is shared by all its steps.
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Field(a, _), Self::Field(b, _)) => a.index() == b.index(),
            (Self::Index { before, now }, Self::Index { before: other_before, now: other_now }) => {
                (before, now) == (other_before, other_now)
            }
            (Self::Key(Some(a), _), Self::Key(Some(b), _)) => Rc::ptr_eq(a, b),
            (Self::Inner(_), Self::Inner(_)) => true,
            _ => false,
        }
    }

    /// Takes any step but that into a cell.
    pub(super) fn follow<'a, R: Rights>(
        &self,
        place: Place<'a, R>,
        time: Time,
    ) -> Result<Option<Place<'a, R>>, Error> {
        Ok(match (self, time) {
            (Self::Field(_, variant), _)
                if variant.map(|it| it.index()) != place.variant_index() =>
            {
                None
            }
            (Self::Field(field, _), _) => place.field_at(field.index()),
            (Self::Index { before: index, .. }, Time::Before)
            | (Self::Index { now: index, .. }, Time::After) => place.element(*index).ok(),
            (Self::Key(Some(key), _), _) => place.lookup(key.value().0)?,
            (Self::Key(None, _), _) => None,
            (Self::Inner(_), _) if place.ty().kind() == Kind::Option => place.payload(),
            (Self::Inner(ty), _) => Some(place.target()?).filter(|target| target.ty() == *ty),
        })
    }
}

/// How many steps two ways have in common.
pub(super) fn shared_steps(a: &[Step], b: &[Step]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a.is(b)).count()
}

/// Whether two ways that have `depth` steps in common take one more together.
pub(super) fn stay_together(a: &[Step], b: &[Step], depth: usize) -> bool {
    a.get(depth).zip(b.get(depth)).is_some_and(|(a, b)| a.is(b))
}

pub(super) fn within(error: Error, steps: &[Step]) -> Error {
    error.within_all(steps.iter().filter_map(Step::segment))
}

pub(super) fn conflict() -> Error {
    error!(Conflict, "the target differs here from the value that the patch was made from")
}

/// Whether what this type holds can be changed without anybody else seeing it.
pub(crate) fn owns_inner(ty: Type) -> bool {
    match ty.shape() {
        Shape::Pointer(_) if ty.0.name.text == "Pin" => false,
        Shape::Pointer(pointer) if pointer.ownership == Ownership::Borrowed => {
            pointer.from_ref.is_none()
        }
        Shape::Pointer(pointer) => pointer.ownership == Ownership::Unique,
        Shape::Weak(_) => false,
        _ => true,
    }
}

pub(crate) struct Edit {
    pub(crate) steps: Vec<Step>,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    Replace(Any),
    /// From a list, map or set.
    Remove,
    /// Into a list, map or set.
    Insert(Any),
}

/// Makes `edits`, which are in depth-first order, and runs the validators around them.
pub(crate) fn commit(target: ValueMut<'_>, edits: Vec<Edit>) -> Result<(), Error> {
    let (ways, actions): (Vec<_>, Vec<_>) = (edits.into_iter())
        .map(|Edit { steps, action }| ((steps, matches!(action, Action::Remove)), action))
        .unzip();
    let entries = schedule(ways.iter().map(|way| way.0.as_slice()).zip(actions).collect())?;
    let mut journal = Journal { target, entries, made: 0 };
    if let Err(error) =
        flip_all(journal.target.0.reborrow(), &mut journal.entries, 0, &mut journal.made)
    {
        return Err(within(error, journal.entries[journal.made].way));
    }
    validate(journal.target.value(), &ways, 0)?;
    journal.made = 0;
    Ok(())
}

/// Puts the deepest edits first, so that each finds the lists above it as they were, and among
/// those of one collection removals before insertions, since a map may take two keys for one.
fn schedule(mut edits: Vec<(&[Step], Action)>) -> Result<Vec<Entry<'_>>, Error> {
    edits.sort_by_key(|(steps, action)| {
        let turn = match action {
            Action::Replace(_) => 0,
            Action::Remove => 1,
            Action::Insert(_) => 2,
        };
        (Reverse(steps.len()), turn)
    });
    let mut entries = Vec::with_capacity(edits.len());
    let mut edits = edits.into_iter().peekable();
    while let Some((steps, action)) = edits.next() {
        let (outside, last, way) = match (action, steps.split_last()) {
            (Action::Replace(value), _) => {
                entries.push(Entry { way: steps, exchange: Exchange::Value(value) });
                continue;
            }
            (Action::Remove, Some((last, way))) => (None, last, way),
            (Action::Insert(value), Some((last, way))) => (Some(value), last, way),
            (_, None) => return Err(conflict()),
        };
        if let Step::Key(Some(key), _) = last {
            let spare_key = Some(key.value().deep_clone().map_err(|error| within(error, steps))?);
            entries.push(Entry { way, exchange: Exchange::Entry { key, spare_key, outside } });
            continue;
        }
        // All insertions into one list, or all removals from it, cost one pass over it.
        let inserts = outside.is_some();
        let joins = |(other, action): &(&[Step], Action)| {
            other.len() == steps.len()
                && shared_steps(way, other) == way.len()
                && matches!(action, Action::Insert(_)) == inserts
        };
        let mut elements = Vec::from([(last, outside)]);
        while let Some((steps, action)) = edits.next_if(joins) {
            let outside = if let Action::Insert(value) = action { Some(value) } else { None };
            elements.push((&steps[way.len()], outside));
        }
        let position = |(step, _): &(&Step, _)| match step {
            Step::Index { before, now } => Ok(if inserts { *now } else { *before }),
            _ => Err(conflict()),
        };
        let positions = elements.iter().map(position).collect::<Result<_, _>>()?;
        let order = Entry { way, exchange: Exchange::Order { positions, are_last: inserts } };
        let ends = elements.into_iter().map(|(_, it)| Entry { way, exchange: Exchange::Last(it) });
        match inserts {
            true => entries.extend(ends.chain([order])),
            false => entries.extend([order].into_iter().chain(ends)),
        }
    }
    Ok(entries)
}

/// Undoes its first `made` entries when it drops.
struct Journal<'e, 't> {
    target: ValueMut<'t>,
    entries: Vec<Entry<'e>>,
    made: usize,
}

impl Drop for Journal<'_, '_> {
    fn drop(&mut self) {
        let (made, mut undone) = (&mut self.entries[..self.made], 0);
        made.reverse();
        // The way back is the way that just worked, unless a collection contradicts itself.
        while flip_all(self.target.0.reborrow(), &mut made[undone..], 0, &mut undone).is_err() {
            undone += 1;
        }
    }
}

/// Makes `entries`, whose first `depth` steps lead to `place`, and counts them. Neighbours take a
/// common step once, since finding a key costs its length.
fn flip_all(
    mut place: Place<'_, Exclusive>,
    entries: &mut [Entry<'_>],
    depth: usize,
    count: &mut usize,
) -> Result<(), Error> {
    for group in entries.chunk_by_mut(|a, b| stay_together(a.way, b.way, depth)) {
        let place = place.reborrow();
        let part = match group[0].way.get(depth) {
            None => {
                group[0].flip(place)?;
                *count += 1;
                continue;
            }
            Some(_) if place.ty().kind() == Kind::Cell => place.cell_content()?,
            Some(step) => step.follow(place, Time::Before)?.ok_or_else(conflict)?,
        };
        flip_all(part, group, depth + 1, count)?;
    }
    Ok(())
}

struct Entry<'e> {
    way: &'e [Step],
    exchange: Exchange<'e>,
}

/// A change that is undone by making it again.
enum Exchange<'e> {
    /// Swaps a value with this one.
    Value(Any),
    /// Pushes this onto a list, or else pops it.
    Last(Option<Any>),
    /// Moves the elements at these ascending positions to the end of their list, or back.
    Order { positions: Vec<usize>, are_last: bool },
    /// Puts `outside` under a key, or else takes it from there. The key for the map to own is made
    /// in advance, since undoing must not fail.
    Entry { key: &'e Any, spare_key: Option<Any>, outside: Option<Any> },
}

impl Entry<'_> {
    /// Changes `place`, to which the way leads.
    fn flip(&mut self, mut place: Place<'_, Exclusive>) -> Result<(), Error> {
        if !matches!(self.exchange, Exchange::Value(_)) {
            // What is taken out and then cannot be kept would be lost.
            place.tag().element(place.ty().element()?.0).require_usable()?;
        }
        match &mut self.exchange {
            Exchange::Value(outside) => place.swap(&mut outside.value_mut().0)?,
            Exchange::Last(outside) => match outside.take() {
                None => {
                    let last =
                        place.len().and_then(|len| len.checked_sub(1)).ok_or_else(conflict)?;
                    *outside = Some(place.remove(last)?.into_any()?);
                }
                value => place.push_with(|slot| put(value, slot))?,
            },
            Exchange::Order { positions, are_last } => {
                reorder(place, positions, *are_last)?;
                *are_last = !*are_last;
            }
            Exchange::Entry { key, spare_key, outside } => match outside.take() {
                None => {
                    let removed = place.remove_entry(key.value().0)?.ok_or_else(conflict)?;
                    *outside = Some(removed.into_any()?);
                }
                Some(_) if place.shared().lookup(key.value().0)?.is_some() => {
                    return Err(conflict());
                }
                value => {
                    let is_set = place.ty().kind() == Kind::Set;
                    let (key, value) =
                        (spare_key.take(), if is_set { Some(Any::empty()) } else { value });
                    place.insert_entry_with(|slot| put(key, slot), |slot| put(value, slot))?;
                }
            },
        }
        Ok(())
    }
}

/// Moves what `value` holds into `slot`, even if that is itself an `Any`.
fn put(value: Option<Any>, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
    slot.write_any(value.ok_or_else(conflict)?)
}

/// See [`Exchange::Order`]. The other elements keep their order.
fn reorder(list: Place<'_, Exclusive>, positions: &[usize], are_last: bool) -> Result<(), Error> {
    let first = positions.first().copied().unwrap_or(0);
    let mut tail: Vec<_> = list.elements().ok_or_else(conflict)?.skip(first).collect();
    let (len, count) = (tail.len(), positions.len());
    if positions.last().is_some_and(|last| last - first >= len) {
        return Err(conflict());
    }
    // Where each element of the tail belongs while the chosen ones are last.
    let mut targets = Vec::with_capacity(len);
    let (mut others, mut chosen) = (0..len - count, len - count..len);
    let mut positions = positions.iter().peekable();
    for index in first..first + len {
        targets.extend(if positions.next_if_eq(&&index).is_some() {
            chosen.next()
        } else {
            others.next()
        });
    }
    // Goes round each cycle of the permutation, one way or the other.
    for start in 0..len {
        let mut previous = start;
        while targets[start] != start {
            let next = targets[start];
            let pair = [if are_last { previous } else { start }, next];
            let [a, b] = tail.get_disjoint_mut(pair).map_err(|_| conflict())?;
            a.swap(b)?;
            targets.swap(start, next);
            previous = next;
        }
    }
    Ok(())
}
