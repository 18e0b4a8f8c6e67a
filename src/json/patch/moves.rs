//! Finding the elements of a list that only change their place.
//!
//! From `[a, b]` to `[b, a]` an alignment removes `a` and inserts `a`. Both have the same JSON, so
//! they become one move from 0 to 1.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::part::Part;
use crate::ops::edit::Position;
use crate::ops::guard_cache::GuardCache;

/// A place where two aligned lists differ, and what each has there.
pub(super) struct Gap<'h> {
    pub(super) at: Position,
    pub(super) old: Option<Part<'h>>,
    pub(super) new: Option<Part<'h>>,
}

/// Its indices are those of the list as the shifts before it leave it.
pub(super) enum Shift<'h> {
    /// Compares, adds or removes an element.
    Step(usize, Option<Part<'h>>, Option<Part<'h>>),
    Move {
        from: usize,
        to: usize,
    },
}

/// For the gaps whose new element another gap loses, that other gap.
#[inline(never)]
pub(super) fn sources<'h>(guards: GuardCache<'h, '_>, gaps: &[Gap<'h>]) -> BTreeMap<usize, usize> {
    if gaps.len() < 2
        || gaps.iter().all(|it| it.old.is_none())
        || gaps.iter().all(|it| it.new.is_none())
    {
        return BTreeMap::new();
    }
    // FNV-1a. A collision does no harm, since an element that moves is still compared.
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = |part: Option<Part<'h>>| {
        Some(part?.encode(guards).ok()?.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
    };
    let (mut lost, mut gained) = (BTreeSet::new(), Vec::new());
    for (at, gap) in gaps.iter().enumerate() {
        let (old, new) = (hash(gap.old), hash(gap.new));
        if old != new {
            lost.extend(old.map(|hash| (hash, at)));
            gained.extend(new.map(|hash| (hash, at)));
        }
    }
    let find = |(hash, at)| {
        let found = *lost.range((hash, 0)..=(hash, usize::MAX)).next()?;
        Some((at, lost.take(&found)?.1))
    };
    gained.into_iter().filter_map(find).collect()
}

/// What closes the `gaps`: first the comparisons, and then the rest from left to right.
#[inline(never)]
pub(super) fn shifts<'h>(gaps: &[Gap<'h>], sources: &BTreeMap<usize, usize>) -> Vec<Shift<'h>> {
    let moving = BTreeSet::from_iter(sources.values().copied());
    let (mut compared, mut rest) = (Vec::new(), Vec::new());
    // Sorted gaps: those passed whose element has yet to move, and those ahead whose element has.
    let (mut waiting, mut taken) = (Vec::new(), Vec::new());
    for (index, &Gap { at, old, new }) in gaps.iter().enumerate() {
        let (source, moves) = (sources.get(&index).copied(), moving.contains(&index));
        if old.is_some() && new.is_some() && source.is_none() && !moves {
            compared.push(Shift::Step(at.before, old, new));
            continue;
        }
        if taken.first() == Some(&index) {
            taken.remove(0);
        } else if moves {
            waiting.push(index);
        } else if old.is_some() {
            rest.push(Shift::Step(at.now + waiting.len(), old, None));
        }
        let Some(source) = source else {
            rest.extend(new.map(|_| Shift::Step(at.now + waiting.len(), None, new)));
            continue;
        };
        let origin = &gaps[source];
        compared.push(Shift::Step(origin.at.before, origin.old, new));
        let from = match waiting.binary_search(&source) {
            Ok(before) => {
                waiting.remove(before);
                origin.at.now + before
            }
            Err(_) => {
                let gone = taken.partition_point(|&it| it < source);
                taken.insert(gone, source);
                let between = origin.at.before - at.before - usize::from(old.is_some()) - gone;
                at.now + waiting.len() + between
            }
        };
        let to = at.now + waiting.len();
        rest.extend((from != to).then_some(Shift::Move { from, to }));
    }
    compared.extend(rest);
    compared
}
