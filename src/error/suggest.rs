//! Hints that name the near miss for an unknown name.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Longer names are nobody's typing mistake, and comparing them is quadratic.
const LONGEST_COMPARED: usize = 64;

/// How many names a hint lists when none is near.
const MOST_LISTED: usize = 12;

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'c>(
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    let name = letters(name)?;
    let tolerated = (name.len() / 3).max(1);
    candidates
        .into_iter()
        .filter_map(|candidate| Some((edit_distance(&name, &letters(candidate)?), candidate)))
        .filter(|&(distance, _)| distance <= tolerated && distance < name.len())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The end of a message about an unknown `name`: the near miss, or else the choices if few.
pub(crate) fn hint<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(name, candidates.iter().copied()) {
        Some(near) => format!("; did you mean `{near}`?"),
        None if candidates.is_empty() || candidates.len() > MOST_LISTED => String::new(),
        None => format!("; expected one of `{}`", candidates.join("`, `")),
    }
}

/// Drops case and word separators, so that `userName` is near `user_name`.
fn letters(name: &str) -> Option<Vec<char>> {
    let letters = name.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase);
    (name.len() <= LONGEST_COMPARED).then(|| letters.collect())
}

/// Insertions, deletions, replacements and swaps of neighbours.
fn edit_distance(a: &[char], b: &[char]) -> usize {
    let mut before_last = Vec::new();
    let mut last: Vec<usize> = (0..=b.len()).collect();
    for i in 0..a.len() {
        let mut row = alloc::vec![i + 1];
        for j in 0..b.len() {
            let replaced = last[j] + usize::from(a[i] != b[j]);
            let mut best = replaced.min(last[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                best = best.min(before_last[j - 1] + 1);
            }
            row.push(best);
        }
        before_last = core::mem::replace(&mut last, row);
    }
    last[b.len()]
}
