//! An array that is being edited. Of a typed sequence it holds only the elements that a patch names.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::ops::Range;

use super::overlay::Overlay;
use super::part::Part;
use crate::error::error;
use crate::{Error, Kind, Value};

/// The most elements that an insertion or a removal moves.
const LONGEST_RUN: usize = 1024;

/// A list in short runs, so that many edits in the middle of a long one stay cheap.
#[derive(Clone, Default)]
pub(super) struct Row<'h> {
    /// The array, slice, list or set that it started as.
    pub(super) sequence: Option<Part<'h>>,
    /// The members of a set, which has no other way to find one by its position.
    members: OnceCell<Vec<Value<'h>>>,
    runs: Vec<Run<'h>>,
    len: usize,
}

#[derive(Clone)]
enum Run<'h> {
    Untouched(Range<usize>),
    Slots(Vec<Slot<'h>>),
}

#[derive(Clone)]
enum Slot<'h> {
    Untouched(usize),
    Overlay(Box<Overlay<'h>>),
}

/// Some elements of a row.
pub(super) enum Piece<'n, 'h> {
    /// Those at these positions of the sequence.
    Untouched(Range<usize>),
    Overlay(&'n Overlay<'h>),
}

impl<'h> Row<'h> {
    pub(super) fn of(sequence: Part<'h>) -> Self {
        let len = sequence.value.0.len().unwrap_or(0);
        Self {
            sequence: Some(sequence),
            runs: [Run::Untouched(0..len)].into(),
            len,
            ..Self::default()
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The element that the sequence has at `index`.
    pub(super) fn element(&self, index: usize) -> Result<Part<'h>, Error> {
        let find = |sequence: Part<'h>| {
            let members = || sequence.value.elements().into_iter().flatten().collect();
            let element = match sequence.value.kind() {
                Kind::Set => self.members.get_or_init(members).get(index).copied(),
                _ => sequence.value.0.element(index).ok().map(Value),
            };
            element.map(|element| sequence.element(element))
        };
        self.sequence.and_then(find).ok_or_else(too_short)
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece<'_, 'h>> {
        self.runs.iter().flat_map(|run| {
            let (whole, slots) = match run {
                Run::Untouched(range) => (Some(range.clone()).filter(|it| !it.is_empty()), &[][..]),
                Run::Slots(slots) => (None, &slots[..]),
            };
            whole.map(Piece::Untouched).into_iter().chain(slots.iter().map(|slot| match slot {
                Slot::Untouched(index) => Piece::Untouched(*index..index + 1),
                Slot::Overlay(node) => Piece::Overlay(node),
            }))
        })
    }

    /// Every element.
    pub(super) fn nodes(
        &self,
    ) -> Box<dyn Iterator<Item = Result<Cow<'_, Overlay<'h>>, Error>> + '_> {
        let all =
            self.sequence.into_iter().flat_map(|it| it.value.elements().into_iter().flatten());
        let mut all = all.enumerate();
        let each = self.pieces().flat_map(|piece| match piece {
            Piece::Untouched(range) => range.map(Err).chain(None),
            Piece::Overlay(node) => (0..0).map(Err).chain(Some(Ok(node))),
        });
        Box::new(each.map(move |item| {
            item.map(Cow::Borrowed).or_else(|index| {
                let found =
                    self.sequence.zip(all.find(|&(at, _)| at == index)).ok_or_else(too_short)?;
                Ok(Cow::Owned(Overlay::typed(found.0.element(found.1.1), index)))
            })
        }))
    }

    /// The run that has the element at `index`, which gets slots for it, and the position in it.
    fn open(&mut self, mut index: usize) -> Option<(usize, usize)> {
        let at = self.runs.iter().position(|run| {
            let len = match run {
                Run::Untouched(range) => range.len(),
                Run::Slots(slots) => slots.len(),
            };
            index.checked_sub(len).inspect(|&rest| index = rest).is_none()
        })?;
        let Run::Untouched(all) = &self.runs[at] else { return Some((at, index)) };
        let all = all.clone();
        let start = all.start + index / LONGEST_RUN * LONGEST_RUN;
        let end = all.end.min(start.saturating_add(LONGEST_RUN));
        let before = (all.start < start).then_some(Run::Untouched(all.start..start));
        let after = (end < all.end).then_some(Run::Untouched(end..all.end));
        let (opened, slots) =
            (at + usize::from(before.is_some()), (start..end).map(Slot::Untouched));
        self.runs
            .splice(at..=at, before.into_iter().chain([Run::Slots(slots.collect())]).chain(after));
        Some((opened, index % LONGEST_RUN))
    }

    fn slots(&mut self, run: usize) -> &mut Vec<Slot<'h>> {
        match &mut self.runs[run] {
            Run::Slots(slots) => slots,
            Run::Untouched(_) => unreachable!("`open` gave it slots"),
        }
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Result<&mut Overlay<'h>, Error> {
        let (run, at) = self.open(index).ok_or_else(too_short)?;
        if let Slot::Untouched(home) = self.slots(run)[at] {
            self.slots(run)[at] = Slot::Overlay(Overlay::typed(self.element(home)?, home).into());
        }
        match &mut self.slots(run)[at] {
            Slot::Overlay(node) => Ok(node),
            Slot::Untouched(_) => unreachable!("it was just given a node"),
        }
    }

    pub(super) fn push(&mut self, node: Overlay<'h>) {
        match self.runs.last_mut() {
            Some(Run::Slots(slots)) if slots.len() < LONGEST_RUN => {
                slots.push(Slot::Overlay(node.into()))
            }
            _ => self.runs.push(Run::Slots([Slot::Overlay(node.into())].into())),
        }
        self.len += 1;
    }

    /// Puts `node` before the element at `index`, or else at the end.
    pub(super) fn insert(&mut self, index: usize, node: Overlay<'h>) {
        let Some((run, at)) = self.open(index) else { return self.push(node) };
        self.len += 1;
        let slots = self.slots(run);
        slots.insert(at, Slot::Overlay(node.into()));
        if slots.len() > LONGEST_RUN {
            let half = slots.split_off(LONGEST_RUN / 2);
            self.runs.insert(run + 1, Run::Slots(half));
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Result<Overlay<'h>, Error> {
        let (run, at) = self.open(index).ok_or_else(too_short)?;
        self.len -= 1;
        match self.slots(run).remove(at) {
            Slot::Untouched(home) => Ok(Overlay::typed(self.element(home)?, home)),
            Slot::Overlay(node) => Ok(*node),
        }
    }
}

fn too_short() -> Error {
    error!(NotFound, "the collection has fewer elements than its length says")
}

impl<'h> FromIterator<Overlay<'h>> for Row<'h> {
    fn from_iter<I: IntoIterator<Item = Overlay<'h>>>(nodes: I) -> Self {
        let mut row = Self::default();
        nodes.into_iter().for_each(|node| row.push(node));
        row
    }
}
