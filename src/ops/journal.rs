//! Making edits to a value that is held exclusively, so that they can be undone.
//!
//! What an edit displaces is kept in its parcel. Undoing moves those values back, and drops
//! nothing until the target is whole again.

use alloc::rc::Rc;
use alloc::vec::Vec;

use super::edit::{Edit, New, Parcel, Step, conflict};
use super::order::{arrange, insert, keeps_order, positions};
use super::{is_counted, is_shared};
use crate::depth::require_stack;
use crate::value::place::{Exclusive, Place};
use crate::{Any, Error, Kind, Value};

/// Up to so many elements go into a list or out of it one by one. More take one pass together.
const FEW: usize = 8;

/// Up to so many entries leave an ordered map from where they are. More first move to its end.
const FEW_ENTRIES: usize = 64;

/// An edit that is ready to be made, and how far it has come.
#[derive(Default)]
pub(super) struct Journal {
    parts: Vec<(Step, Journal)>,
    started: usize,
    /// What happens to the value itself, after its parts.
    exchanges: Vec<Exchange>,
    made: usize,
}

impl Journal {
    pub(super) fn new(edit: &Edit) -> Result<Self, Error> {
        require_stack()?;
        let mut journal = Self::default();
        let (mut removed, mut inserted) = (Vec::new(), Vec::new());
        match edit {
            Edit::Replace(new) => {
                journal.exchanges.push(Exchange::Value(finish(new)?, new.steps.clone()))
            }
            Edit::Insert(_) | Edit::Remove(_) => return Err(conflict()),
            Edit::Parts(parts) => {
                for (step, edit) in &**parts {
                    let locate = |error| step.locate(error);
                    match edit {
                        Edit::Remove(parcel) => removed.push((step, parcel.clone())),
                        Edit::Insert(new) => inserted.push((step, finish(new).map_err(locate)?)),
                        _ => journal.parts.push((step.clone(), Self::new(edit).map_err(locate)?)),
                    }
                }
            }
        }
        // Removals come first, since they may make room for a key, or fill a parcel that moves.
        journal.transfer(removed, false)?;
        journal.transfer(inserted, true)?;
        Ok(journal)
    }

    /// Adds the exchanges that put `items` into a collection, or take them out.
    #[inline(never)]
    fn transfer(&mut self, items: Vec<(&Step, Rc<Parcel>)>, inserts: bool) -> Result<(), Error> {
        let (mut elements, mut entries, mut placed) = (Vec::new(), Vec::new(), Vec::new());
        for (step, parcel) in items {
            match (step, step.key()) {
                (Step::Index(at), _) => {
                    elements.push((if inserts { at.now } else { at.before }, parcel))
                }
                (Step::Key(_, position), Some(key)) => {
                    placed.extend(
                        position
                            .map(|it| it.now)
                            .or((!inserts).then_some(0))
                            .map(|at| (key.clone(), at)),
                    );
                    entries.push(Exchange::Entry {
                        key: key.clone(),
                        spare_key: None,
                        parcel,
                        is_in: !inserts,
                    });
                }
                _ => return Err(conflict()),
            }
        }
        let is_bulk = elements.len() > FEW;
        let positions = elements.iter().map(|(at, _)| *at).collect();
        let order = is_bulk.then_some(Exchange::Order { positions, are_last: inserts });
        let (keys, positions): (Vec<_>, _) = placed.into_iter().unzip();
        let places =
            (!keys.is_empty()).then_some(Exchange::Places { keys, positions, are_new: inserts });
        let element = |(at, parcel)| Exchange::Element {
            at: (!is_bulk).then_some(at),
            parcel,
            is_in: !inserts,
        };
        let (around, elements) = (order.or(places), elements.into_iter().map(element));
        match inserts {
            true => self.exchanges.extend(elements.chain(entries).chain(around)),
            false => self
                .exchanges
                .extend(around.into_iter().chain(elements.rev()).chain(entries.into_iter().rev())),
        }
        Ok(())
    }

    /// Makes the edit. After an error or a panic, [`undo`](Self::undo) takes back what was made.
    pub(super) fn run(&mut self, mut place: Place<'_, Exclusive>) -> Result<(), Error> {
        require_stack()?;
        for (step, part) in &mut self.parts {
            let inner = step.enter(place.reborrow())?;
            self.started += 1;
            part.run(inner).map_err(|error| step.locate(error))?;
        }
        for exchange in &mut self.exchanges {
            exchange.flip(place.reborrow(), false)?;
            self.made += 1;
        }
        Ok(())
    }

    pub(super) fn is_started(&self) -> bool {
        self.started + self.made > 0
    }

    /// The way back is the way that just worked, unless a collection contradicts itself.
    pub(super) fn undo(&mut self, mut place: Place<'_, Exclusive>) {
        for exchange in self.exchanges[..core::mem::take(&mut self.made)].iter_mut().rev() {
            _ = exchange.flip(place.reborrow(), true);
        }
        for (step, part) in self.parts[..core::mem::take(&mut self.started)].iter_mut().rev() {
            // A later edit of the transaction has cloned what was the only pointer to its target.
            if is_counted(place.ty()) && is_shared(Value(place.shared())) {
                let copy = Value(place.shared()).unshared();
                _ = copy.and_then(|copy| place.assign(|slot| slot.write_any(copy)));
            }
            _ = step.enter(place.reborrow()).map(|inner| part.undo(inner));
        }
    }
}

/// Makes the edit that a new value is waiting for, and gives the parcel to take it from.
fn finish(new: &New) -> Result<Rc<Parcel>, Error> {
    let mut value = new.parcel.value.borrow_mut();
    if let (Some(edit), Some(value)) = (new.parcel.edit.take(), &mut *value) {
        Journal::new(&edit)?.run(value.value_mut().0)?;
    }
    match &*value {
        Some(pointer) if new.is_cloned => Ok(New::from(pointer.value().native_clone()?).parcel),
        _ => Ok(new.parcel.clone()),
    }
}

/// A change that is undone by making it again.
enum Exchange {
    /// Swaps a value with the part of a parcel that the steps lead to.
    Value(Rc<Parcel>, Vec<Step>),
    /// Moves an element between a parcel and a position in a list, or else the end of it.
    Element { at: Option<usize>, parcel: Rc<Parcel>, is_in: bool },
    /// Moves the elements at these ascending positions to the end of their list, or back.
    Order { positions: Vec<usize>, are_last: bool },
    /// Moves an entry between a parcel and a map. The key to put back is made when the entry is
    /// taken out, since undoing must not fail.
    Entry { key: Rc<Any>, spare_key: Option<Any>, parcel: Rc<Parcel>, is_in: bool },
    /// Moves new entries to their positions. Of entries that are about to be removed it notes the
    /// positions, and moves them there once they are put back.
    Places { keys: Vec<Rc<Any>>, positions: Vec<usize>, are_new: bool },
    /// What became of the insertion of a member that a set has already.
    Nothing,
}

impl Exchange {
    #[inline(never)]
    fn flip(&mut self, mut place: Place<'_, Exclusive>, undoes: bool) -> Result<(), Error> {
        if !matches!(self, Self::Value(..)) {
            // What is taken out and then cannot be kept would be lost.
            place.tag().element(place.ty().element()?.0).require_usable()?;
        }
        match self {
            Self::Value(parcel, steps) => {
                let mut whole = parcel.value.borrow_mut();
                let whole = whole.as_mut().ok_or_else(conflict)?.value_mut().0;
                place.swap(&mut steps.iter().try_fold(whole, |part, step| step.enter(part))?)?;
            }
            Self::Element { at, parcel, is_in } => {
                let len = place.len().ok_or_else(conflict)?;
                if *is_in {
                    let removed = place.remove(at.unwrap_or(len.wrapping_sub(1)))?;
                    parcel.value.replace(Some(removed.into_any()?));
                } else {
                    let take = || parcel.value.take().ok_or_else(conflict);
                    place.insert_with(at.unwrap_or(len), |slot| slot.write_any(take()?))?;
                }
                *is_in = !*is_in;
            }
            Self::Order { positions, are_last } => {
                reorder(place, positions, *are_last)?;
                *are_last = !*are_last;
            }
            Self::Entry { key, spare_key, parcel, is_in: is_in @ true } => {
                if !undoes {
                    let stored = place.shared().stored_key(key.value().0).map(Value);
                    *spare_key = Some(stored.unwrap_or(key.value()).shallow_clone()?);
                }
                let removed = place.remove_entry(key.value().0)?.ok_or_else(conflict)?;
                parcel.value.replace(Some(removed.into_any()?));
                *is_in = false;
            }
            Self::Entry { key, spare_key, parcel, is_in } => {
                let is_set = place.ty().kind() == Kind::Set;
                match place.shared().lookup(key.value().0)? {
                    Some(_) if is_set => *self = Self::Nothing,
                    Some(_) => return Err(conflict()),
                    None => {
                        let key =
                            spare_key.take().map_or_else(|| key.value().shallow_clone(), Ok)?;
                        let value = if is_set { Some(Any::empty()) } else { parcel.value.take() };
                        insert(&mut place, key, value.ok_or_else(conflict)?)?;
                        *is_in = true;
                    }
                }
            }
            Self::Places { keys, positions: wanted, are_new } => {
                let map = Value(place.shared());
                if *are_new && undoes || !keeps_order(map) {
                    return Ok(());
                }
                let keys = Vec::from_iter(keys.iter().map(|key| key.value()));
                if *are_new || undoes {
                    return arrange(place, &keys, wanted);
                }
                *wanted = positions(map, &keys)?;
                if keys.len() > FEW_ENTRIES {
                    let len = map.0.len().unwrap_or(0);
                    arrange(place, &keys, &Vec::from_iter(len.saturating_sub(keys.len())..len))?;
                }
            }
            Self::Nothing => {}
        }
        Ok(())
    }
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
