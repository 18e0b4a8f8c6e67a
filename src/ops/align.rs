//! Which elements two lists have in common, by Myers' shortest edit script.

use alloc::vec::Vec;

use super::hash::fingerprint;
use super::holds::Holds;
use crate::Value;

/// The most edits that one search looks through, at a cost of their square. A longer script is
/// pieced together from the best of each search, so it may not be the shortest.
const MOST_EDITS: usize = 512;

/// Each position of `old` and of `new`, in order: alone if it is removed or inserted, and else with
/// the one to compare it with. Even elements that look equal may only have colliding fingerprints.
pub(crate) fn align<'h>(
    holds: Holds<'h, '_>,
    old: &[Value<'h>],
    new: &[Value<'h>],
) -> Vec<(Option<usize>, Option<usize>)> {
    // An element that is busy gets none here, and fails with its path when it is compared.
    let fingerprints = |elements: &[Value<'h>]| -> Vec<u64> {
        elements.iter().map(|&element| fingerprint(holds, element).unwrap_or(0)).collect()
    };
    let anchors = match (old, new) {
        ([_], [_]) => Vec::new(),
        _ => common(&fingerprints(old), &fingerprints(new)),
    };
    let (mut pairs, mut next) = (Vec::new(), (0, 0));
    for (a, b) in anchors.into_iter().chain([(old.len(), new.len())]) {
        let (mut before, mut after) = (next.0..a, next.1..b);
        let facing = || Some((before.next(), after.next())).filter(|&pair| pair != (None, None));
        pairs.extend(core::iter::from_fn(facing).chain([(Some(a), Some(b))]));
        next = (a + 1, b + 1);
    }
    pairs.pop();
    pairs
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
