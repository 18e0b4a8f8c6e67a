//! The order of the entries in maps and sets that keep them as they came.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::edit::conflict;
use super::equal::entries;
use super::guard_cache::GuardCache;
use super::hash::fingerprint;
use crate::descriptor::shape::Shape;
use crate::value::locks::Wait;
use crate::value::place::{Exclusive, Place};
use crate::{Any, Error, Value};

/// How often a map of unknown kind is filled. A hash table keeps the order now and then by chance.
const TRIALS: usize = 16;

/// Whether the entries of this map or set stay in the order in which they came.
pub(crate) fn keeps_order(map: Value<'_>) -> bool {
    let Shape::Map(shape) = map.ty().shape() else { return false };
    shape.keeps_order.unwrap_or_else(|| map.0.len() > Some(1) && tries_out(map).unwrap_or(false))
}

/// Fills empty maps with a few keys of `map`, backwards and forwards, to see what order comes out.
fn tries_out(map: Value<'_>) -> Result<bool, Error> {
    let mut samples = Vec::from_iter(entries(map).take(6));
    for _ in 0..TRIALS {
        samples.reverse();
        let mut trial = map.ty().default_value()?;
        for (key, value) in &samples {
            let value = value.ty().default_value().or_else(|_| value.shallow_clone())?;
            insert(&mut trial.value_mut().0, key.shallow_clone()?, value)?;
        }
        for (found, (key, _)) in entries(trial.value()).zip(&samples) {
            if !found.0.is_same(*key)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

pub(super) fn insert(map: &mut Place<'_, Exclusive>, key: Any, value: Any) -> Result<(), Error> {
    map.insert_entry_with(|slot| slot.write_any(key), |slot| slot.write_any(value)).map(drop)
}

/// A number that tells the entry under `key` from the others of `map`, if there is such an entry.
/// In a set that cannot give its own keys, all members have the same.
pub(crate) fn entry_address(map: Value<'_>, key: Value<'_>) -> Result<Option<usize>, Error> {
    let found = map.0.lookup(key.0)?.map(|value| map.0.stored_key(key.0).unwrap_or(value));
    Ok(found.map(|found| Value(found).address()))
}

/// The position of each of `keys` in `map`.
pub(super) fn positions(map: Value<'_>, keys: &[Value<'_>]) -> Result<Vec<usize>, Error> {
    if let Some(all) = keys.iter().map(|key| map.0.position(key.0)).collect() {
        return Ok(all);
    }
    let mark = |key: Value<'_>, value: Value<'_>| match value.ty().size() {
        0 => GuardCache::waiting(Wait::Briefly, |guards| fingerprint(guards, key)),
        _ => Ok(value.address() as u64),
    };
    let (mut wanted, mut found) = (BTreeMap::new(), alloc::vec![0; keys.len()]);
    for (at, &key) in keys.iter().enumerate() {
        wanted.insert(mark(key, Value(map.0.lookup(key.0)?.ok_or_else(conflict)?))?, at);
    }
    for (position, (key, value)) in entries(map).enumerate() {
        if let Some(&at) = wanted.get(&mark(key, value)?) {
            found[at] = position;
        }
    }
    Ok(found)
}

/// Moves the entry of each key to the position beside it. The others keep their order.
///
/// A map can only append, so all entries from the first that moves are taken out and put back.
pub(super) fn arrange(
    map: Place<'_, Exclusive>,
    keys: &[Value<'_>],
    wanted: &[usize],
) -> Result<(), Error> {
    let (current, len) = (positions(Value(map.shared()), keys)?, map.len().unwrap_or(0));
    if current == wanted {
        return Ok(());
    }
    let first = current.iter().chain(wanted).copied().fold(len, usize::min);
    let tail = entries(Value(map.shared())).skip(first).map(|(key, _)| key.shallow_clone());
    let tail = tail.collect::<Result<Vec<_>, _>>()?;
    let targets = BTreeMap::from_iter(current.into_iter().zip(wanted.iter().copied()));

    let mut refill = Refill { map, entries: Vec::with_capacity(tail.len()) };
    for (at, key) in tail.into_iter().enumerate().rev() {
        let value = refill.map.remove_entry(key.value().0)?.ok_or_else(conflict)?.into_any()?;
        refill.entries.push((targets.get(&(first + at)).copied(), key, value));
    }
    let (mut moved, mut others): (Vec<_>, Vec<_>) =
        refill.entries.drain(..).partition(|(target, ..)| target.is_some());
    moved.sort_by_key(|(target, ..)| core::cmp::Reverse(*target));
    while let Some(next) = match moved.last() {
        Some((target, ..)) if *target <= Some(first + refill.entries.len()) => moved.pop(),
        _ => others.pop().or_else(|| moved.pop()),
    } {
        refill.entries.push(next);
    }
    refill.entries.reverse();
    refill.put_back()
}

/// Entries that are out of their map, last first. They go back also if a key's own code panics.
struct Refill<'m> {
    map: Place<'m, Exclusive>,
    entries: Vec<(Option<usize>, Any, Any)>,
}

impl Refill<'_> {
    fn put_back(&mut self) -> Result<(), Error> {
        while let Some((_, key, value)) = self.entries.pop() {
            insert(&mut self.map, key, value)?;
        }
        Ok(())
    }
}

impl Drop for Refill<'_> {
    fn drop(&mut self) {
        _ = self.put_back();
    }
}
