//! Which elements two lists have in common, by Myers' shortest edit script.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::edit::Position;
use super::equal::entries;
use super::guard_cache::GuardCache;
use super::hash::{REACH, fingerprint_within, hash_of_bytes};
use super::is_shared;
use super::plan::plain_bytes;
use super::reach::Reach;
use crate::{Kind, Value};

/// The most edits that one search looks through, at a cost of their square. A longer script is
/// pieced together from the best of each search, so it may not be the shortest.
const MOST_EDITS: usize = 512;

/// How many elements of each list are looked at together. It grows while they have little in
/// common, so memory follows the size of the change.
const WINDOW: usize = 4096;

/// A stretch of the old list, and that of the new list which takes its place.
type Gap = (Range<usize>, Range<usize>);

/// What an element may keep through a change. A shared target says more than any field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Feature {
    /// The address of a shared target.
    Target(usize),
    /// The index of a field, and its fingerprint.
    Field(usize, u64),
}

/// Which element of an old list is compared with which of a new one. The default goes by position.
#[derive(Default)]
pub(crate) struct Alignment {
    /// How many elements at the start are known to be the same.
    same_start: usize,
    /// Where in the old list the rest is known to be the same.
    same_end: Option<usize>,
    gaps: Vec<Gap>,
}

impl Alignment {
    /// Lines up the elements of two sequences, or the keys of two maps.
    pub(crate) fn of<'h>(guards: GuardCache<'h, '_>, old: Value<'h>, new: Value<'h>) -> Self {
        let (old_len, new_len) = (old.0.len().unwrap_or(0), new.0.len().unwrap_or(0));
        let mut alignment = Self::default();
        let mut whole = (0..old_len, 0..new_len);
        if let Some(((a, size), (b, _))) =
            bytes(old).zip(bytes(new)).filter(|_| old.ty() == new.ty())
        {
            let start = a.iter().zip(b).take_while(|(a, b)| a == b).count() / size;
            let ends = a[start * size..].iter().rev().zip(b[start * size..].iter().rev());
            let end = ends.take_while(|(a, b)| a == b).count() / size;
            whole = (start..old_len - end, start..new_len - end);
            (alignment.same_start, alignment.same_end) = (start, Some(old_len - end));
        }
        if old.kind() == Kind::Array && old_len == new_len {
            return alignment;
        }
        let lists = Lists { guards, old, new, reach: REACH };
        alignment.gaps = lists.gaps(whole);
        // A change behind a pointer that all elements share makes all of them look changed.
        for reach in [1, 0].into_iter().filter(|_| Reach::of(old.ty()).has_links) {
            let refine = |gap: Gap| match gap.0.len() == gap.1.len() {
                true => alloc::vec![gap],
                false => Lists { reach, ..lists }.gaps(gap),
            };
            alignment.gaps = alignment.gaps.into_iter().flat_map(refine).collect();
        }
        if !matches!(old.kind(), Kind::Map | Kind::Set) {
            alignment.gaps = alignment.gaps.into_iter().flat_map(|gap| lists.split(gap)).collect();
        }
        alignment
    }

    /// Each item of `old` and of `new`, in order: alone if it is removed or inserted, and else with
    /// the one to compare it with. Even those that look equal may only have colliding fingerprints.
    pub(crate) fn pairs<T>(
        self,
        old: impl Iterator<Item = T>,
        new: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = (Position, Option<T>, Option<T>)> {
        let Self { same_start, same_end, gaps } = self;
        let (mut old, mut new) = (old.skip(same_start), new.skip(same_start));
        let mut gaps = gaps.into_iter().peekable();
        let mut at = Position { before: same_start, now: same_start };
        core::iter::from_fn(move || {
            while gaps.next_if(|gap| at.before >= gap.0.end && at.now >= gap.1.end).is_some() {}
            let (has_old, has_new) = match gaps.peek() {
                Some(gap) => (at.before < gap.0.end, at.now < gap.1.end),
                None if same_end.is_some_and(|end| at.before >= end) => return None,
                None => (true, true),
            };
            let (a, b) =
                (has_old.then(|| old.next()).flatten(), has_new.then(|| new.next()).flatten());
            let position = at;
            at.before += usize::from(a.is_some());
            at.now += usize::from(b.is_some());
            (a.is_some() || b.is_some()).then_some((position, a, b))
        })
    }
}

/// The elements of a sequence as bytes, and the size of each, if they are nothing more.
fn bytes(list: Value<'_>) -> Option<(&[u8], usize)> {
    let size = list.0.run()?.element.layout.size();
    plain_bytes(list).filter(|_| size > 0).zip(Some(size))
}

#[derive(Clone, Copy)]
struct Lists<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    old: Value<'h>,
    new: Value<'h>,
    /// Through how many shared pointers a fingerprint looks.
    reach: usize,
}

impl<'h> Lists<'h, '_> {
    /// An element that is busy gets none here, and fails with its path when it is compared.
    fn fingerprints(
        &self,
        list: Value<'h>,
        range: Range<usize>,
    ) -> Box<dyn Iterator<Item = u64> + '_> {
        let of = |item| fingerprint_within(self.guards, item, self.reach).unwrap_or(0);
        let (start, len) = (range.start, range.len());
        match (bytes(list), list.elements()) {
            (Some((all, size)), _) => {
                Box::new(all.chunks(size).skip(start).take(len).map(hash_of_bytes))
            }
            (_, Ok(elements)) => Box::new(elements.skip(start).take(len).map(of)),
            _ => Box::new(entries(list).skip(start).take(len).map(move |(key, _)| of(key))),
        }
    }

    /// Whether each of `len` pairs of elements, from these positions on, looks equal.
    fn matches(&self, old: usize, new: usize, len: usize) -> impl Iterator<Item = bool> {
        let (old, new) = (
            self.fingerprints(self.old, old..old + len),
            self.fingerprints(self.new, new..new + len),
        );
        old.zip(new).map(|(a, b)| a == b)
    }

    /// What `value` holds behind a few wrappers. The shared targets on the way are reported.
    fn unwrapped(&self, mut value: Value<'h>, found: &mut impl FnMut(Feature)) -> Value<'h> {
        for _ in 0..4 {
            let wraps =
                matches!(value.kind(), Kind::Option | Kind::Pointer | Kind::Cell | Kind::Interface);
            let Some(Ok(Some(inner))) = wraps.then(|| self.guards.inner(value)) else { break };
            if is_shared(value) && inner.kind() != Kind::Str {
                found(Feature::Target(inner.address()));
            }
            value = inner;
        }
        value
    }

    /// Each feature of these elements, with the offset of the one that has it, unless several do.
    fn features(&self, list: Value<'h>, range: &Range<usize>) -> BTreeMap<Feature, Option<usize>> {
        let mut all = BTreeMap::new();
        let Ok(elements) = list.elements() else { return all };
        for (at, element) in elements.skip(range.start).take(range.len()).enumerate() {
            let mut found = |feature| {
                all.entry(feature).or_insert(Some(at)).take_if(|owner| *owner != at);
            };
            let element = self.unwrapped(element, &mut found);
            for (index, part) in (0..).map_while(|at| Some((at, Value(element.0.field_at(at)?)))) {
                self.unwrapped(part, &mut found);
                let hash = fingerprint_within(self.guards, part, self.reach).unwrap_or(0);
                found(Feature::Field(index, hash));
            }
        }
        all
    }

    /// Splits a gap at the elements that changed but can be recognised.
    ///
    /// From `[(ann, 30), (bob, 40)]` to `[(bob, 41)]`, only one element of each side has `bob`.
    /// Those two are compared, and the gap that is left removes `ann`.
    fn split(&self, (old, new): Gap) -> Vec<Gap> {
        let may_shift = old.len() != new.len()
            || old.len() > 1
                && self.old.kind() == Kind::List
                && !Reach::of(self.old.ty()).is_plain_data;
        if old.is_empty() || new.is_empty() || !may_shift {
            return alloc::vec![(old, new)];
        }
        let (olds, mut votes) = (self.features(self.old, &old), BTreeMap::new());
        for (feature, y) in self.features(self.new, &new) {
            if let Some(pair) = olds.get(&feature).copied().flatten().zip(y) {
                let (targets, fields, _) = votes.entry(pair).or_insert((0, 0, feature));
                *if matches!(feature, Feature::Target(_)) { targets } else { fields } += 1_usize;
            }
        }
        // Among pairs that are equally alike, one that stays in place wins, and then an early field.
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&((x, y), (targets, fields, first))| {
            (Reverse((targets, fields)), old.len() == new.len() && x != y, first)
        });
        let (mut taken, mut partners) = (BTreeSet::new(), BTreeMap::new());
        for ((x, y), _) in votes {
            if !partners.contains_key(&y) && taken.insert(x as u64) {
                partners.insert(y, x as u64);
            }
        }
        let (xs, (ys, wanted)): (_, (Vec<_>, Vec<_>)) =
            (Vec::from_iter(taken), partners.into_iter().unzip());
        let (mut gaps, mut next) = (Vec::new(), (old.start, new.start));
        for (i, j) in common(&xs, &wanted) {
            let (x, y) = (old.start + xs[i] as usize, new.start + ys[j]);
            gaps.extend(((x, y) != next).then_some((next.0..x, next.1..y)));
            next = (x + 1, y + 1);
        }
        gaps.push((next.0..old.end, next.1..new.end));
        gaps
    }

    /// The stretches within these two that differ.
    fn gaps(&self, (mut old, mut new): Gap) -> Vec<Gap> {
        if old.len() == 1 && new.len() == 1 {
            return Vec::new();
        }
        let start = self
            .matches(old.start, new.start, old.len().min(new.len()))
            .take_while(|&it| it)
            .count();
        (old.start, new.start) = (old.start + start, new.start + start);
        let len = old.len().min(new.len());
        let end = self
            .matches(old.end - len, new.end - len, len)
            .fold(0, |run, it| if it { run + 1 } else { 0 });
        (old.end, new.end) = (old.end - end, new.end - end);
        if old.len() == new.len() && old.len() <= 1 {
            return Vec::new();
        }
        let gaps = self.search(old.clone(), new.clone());
        // Among equal elements, a script of the same length can remove and insert what only changed.
        let changes = gaps.iter().map(|(old, new)| old.len().max(new.len())).sum();
        let in_place =
            || self.matches(old.start, new.start, old.len()).filter(|it| !it).take(changes).count();
        let shifts = gaps.iter().any(|(old, new)| old.len() != new.len());
        if old.len() == new.len() && shifts && in_place() < changes { Vec::new() } else { gaps }
    }

    fn search(&self, old: Range<usize>, new: Range<usize>) -> Vec<Gap> {
        let mut olds = self.fingerprints(self.old, old.clone());
        let mut news = self.fingerprints(self.new, new.clone());
        let (mut gaps, mut a, mut b, mut window) = (Vec::new(), Vec::new(), Vec::new(), WINDOW);
        let mut next = (old.start, new.start);
        while next.0 < old.end && next.1 < new.end {
            a.extend(olds.by_ref().take(window - a.len()));
            b.extend(news.by_ref().take(window - b.len()));
            let (is_last, start) = (a.len() < window && b.len() < window, next);
            let mut found = common(&a, &b);
            if !is_last && (found.is_empty() || found.len() * 3 < a.len().min(b.len())) {
                window *= 2;
                continue;
            }
            // Near the end of a window, matches are forced by where it was cut.
            found.truncate(if is_last { found.len() } else { found.len().div_ceil(2) });
            for (x, y) in found.into_iter().map(|(x, y)| (start.0 + x, start.1 + y)) {
                gaps.extend(((x, y) != next).then_some((next.0..x, next.1..y)));
                next = (x + 1, y + 1);
            }
            if is_last {
                break;
            }
            a.drain(..next.0 - start.0);
            b.drain(..next.1 - start.1);
        }
        gaps.extend((next != (old.end, new.end)).then_some((next.0..old.end, next.1..new.end)));
        gaps
    }
}

/// Ascending pairs of positions at which `a` and `b` are equal.
fn common(a: &[u64], b: &[u64]) -> Vec<(usize, usize)> {
    let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let mut pairs: Vec<_> = (0..prefix).map(|at| (at, at)).collect();
    // What only one list has is an edit for certain, and need not use up the search.
    let (a_at, a_kept) = also_in(&a[prefix..], &b[prefix..]);
    let (b_at, b_kept) = also_in(&b[prefix..], &a[prefix..]);
    let (mut x, mut y) = (0, 0);
    while x < a_kept.len() && y < b_kept.len() {
        let start = pairs.len();
        let found = |i: usize, j: usize| pairs.push((prefix + a_at[x + i], prefix + b_at[y + j]));
        let reached = search(&a_kept[x..], &b_kept[y..], found);
        pairs[start..].reverse();
        (x, y) = (x + reached.0, y + reached.1);
    }
    pairs
}

/// The positions and values of the `items` that occur in `other`.
fn also_in(items: &[u64], other: &[u64]) -> (Vec<usize>, Vec<u64>) {
    let mut sorted = other.to_vec();
    sorted.sort_unstable();
    items.iter().copied().enumerate().filter(|(_, item)| sorted.binary_search(item).is_ok()).unzip()
}

/// Reports the matches of the path that gets furthest, last first, and returns where it ends.
fn search(a: &[u64], b: &[u64], mut found: impl FnMut(usize, usize)) -> (usize, usize) {
    // `rows[edits][removals]` is how far into `a` a path with those counts gets. Paths may run
    // past the end of a list, where they match nothing.
    let mut rows: Vec<Vec<usize>> = Vec::new();
    let in_b = |x: usize, edits: usize, removals: usize| x + edits - 2 * removals;
    // Where a path is after its last edit, and how many removals it had before that.
    let enter = |previous: Option<&Vec<usize>>, removals: usize| {
        let by_insertion = previous.and_then(|row| row.get(removals)).map(|&x| (x, removals));
        let by_removal = previous.zip(removals.checked_sub(1)).map(|(row, at)| (row[at] + 1, at));
        by_insertion.max(by_removal).unwrap_or((0, 0))
    };
    let mut best = (0, 0);
    while rows.len() <= MOST_EDITS && best.0 < a.len() + b.len() {
        let edits = rows.len();
        best = (0, 0);
        let extend = |removals| {
            let mut x = enter(rows.last(), removals).0;
            while a.get(x).is_some_and(|item| b.get(in_b(x, edits, removals)) == Some(item)) {
                x += 1;
            }
            best = best.max((x.min(a.len()) + in_b(x, edits, removals).min(b.len()), removals));
            x
        };
        let row = (0..=edits).map(extend).collect();
        rows.push(row);
    }
    let (last, mut removals) = (rows.len() - 1, best.1);
    let end = (rows[last][removals], in_b(rows[last][removals], last, removals));
    for edits in (0..=last).rev() {
        let (start, before) = enter(rows[..edits].last(), removals);
        (start..rows[edits][removals]).rev().for_each(|x| found(x, in_b(x, edits, removals)));
        removals = before;
    }
    end
}
