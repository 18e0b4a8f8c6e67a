//! Hashing by structure.
//!
//! A value is cut into units: the root, each map entry, each target of a shared pointer, and each
//! part that lies too deep to recurse into. A unit's bytes are hashed in order, and the result is
//! the sum of those hashes, each times a weight that stands for the way to its unit. A sum can be
//! taken in any order, so maps need no sorting, deep parts can wait, and a shared target is
//! hashed once however many ways lead to it.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::mem::replace;
use core::ops::{Add, AddAssign, Mul};

use super::equal::entries;
use super::guard_cache::GuardCache;
use super::plan::{Pieces, Row, plain_bytes};
use super::{DEEPEST_INLINE, Identity, far_down, is_visited_once};
use crate::descriptor::shape::Shape;
use crate::{Error, Reflect, Segment, Value};

/// How many shared pointers in a row count towards a fingerprint, or a hash that meets a cycle.
pub(super) const REACH: usize = 16;

/// A hash that is the same for values that are [`deep_eq`](crate::deep_eq).
///
/// It may differ between builds, and does not resist input that is chosen to collide.
///
/// ```
/// use std::collections::HashSet;
///
/// let (a, b) = (HashSet::from([1, 2, 3]), HashSet::from([3, 2, 1]));
/// assert_eq!(rtype::deep_hash(&a)?, rtype::deep_hash(&b)?);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// With the path of the part: `Unsupported` if it is opaque and has no `Hash`, and `Busy` for a
/// cell or lock that stays in use.
pub fn deep_hash<T: ?Sized + Reflect>(value: &T) -> Result<u64, Error> {
    Value::of(value).deep_hash()
}

impl Value<'_> {
    /// As [`deep_hash`].
    ///
    /// ```
    /// assert_eq!(rtype::Value::of(&0.0).deep_hash()?, rtype::deep_hash(&-0.0)?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`deep_hash`].
    pub fn deep_hash(self) -> Result<u64, Error> {
        GuardCache::retrying(|guards| hash(guards, self))
    }
}

/// A hash that passes over the parts which have none. Those of many values that share a target
/// take little longer than one of them.
pub(super) fn fingerprint<'h>(guards: GuardCache<'h, '_>, value: Value<'h>) -> Result<u64, Error> {
    fingerprint_within(guards, value, REACH)
}

/// The same, of what lies behind at most `reach` shared pointers in a row.
pub(super) fn fingerprint_within<'h>(
    guards: GuardCache<'h, '_>,
    value: Value<'h>,
    reach: usize,
) -> Result<u64, Error> {
    match plain_bytes(value) {
        Some(bytes) => Ok(hash_of_bytes(bytes)),
        None => sum_within(guards, value, reach).map(|sum| sum.0),
    }
}

pub(super) fn hash_of_bytes(bytes: &[u8]) -> u64 {
    let mut state = State::START;
    state.write(bytes);
    state.0
}

/// The sum over the ways from `value` that pass at most `reach` shared pointers.
fn sum_within<'h>(
    guards: GuardCache<'h, '_>,
    value: Value<'h>,
    reach: usize,
) -> Result<Sum, Error> {
    crate::depth::require_stack()?;
    let Hashing { nodes, frontier, .. } = Hashing::run(guards, value, Some(Vec::new()))?;
    let mut sum = nodes[0].sum;
    let Some(reach) = reach.checked_sub(1) else { return Ok(sum) };
    for (target, weight) in frontier.into_iter().flatten() {
        let find = || sum_within(guards, target, reach).map(|sum| sum.0).map_err(far_down);
        sum += weight * Sum(guards.fingerprint_once(target, reach, find)?);
    }
    Ok(sum)
}

/// A number modulo a prime. Modulo 2^64, each fork in the ways to a target would cost it a bit.
#[derive(Clone, Copy, Default)]
struct Sum(u64);

impl Sum {
    const PRIME: u64 = (1 << 61) - 1;
    const ZERO: Self = Self(0);
    const ONE: Self = Self(1);

    fn of(number: u64) -> Self {
        Self(number % Self::PRIME)
    }
}

impl Add for Sum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::of(self.0 + other.0)
    }
}

impl AddAssign for Sum {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Sum {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = u128::from(self.0) * u128::from(other.0);
        Self::of((product as u64 & Self::PRIME) + (product >> 61) as u64)
    }
}

#[derive(Clone, Copy)]
struct State(u64);

impl State {
    const START: Self = Self(0x243F_6A88_85A3_08D3);

    #[inline]
    fn mix(&mut self, a: u64, b: u64) {
        let product = u128::from(self.0 ^ a) * u128::from(b ^ 0x9E37_79B9_7F4A_7C15);
        self.0 = (product as u64 ^ (product >> 64) as u64).wrapping_add(self.0.rotate_left(23));
    }

    #[inline]
    fn mix_block(&mut self, block: &[u8; 16]) {
        let block = u128::from_le_bytes(*block);
        self.mix(block as u64, (block >> 64) as u64);
    }

    /// A weight for the current position.
    fn weight(&mut self) -> Sum {
        self.mix(1, 0);
        Sum::of(self.0)
    }
}

impl Hasher for State {
    /// The bytes are hashed apart from the state, so that the processor can overlap many strings.
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        let mut own =
            Self(Self::START.0 ^ (bytes.len() as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93));
        let mut rest = bytes;
        while rest.len() > 16
            && let Some((block, later)) = rest.split_first_chunk()
        {
            own.mix_block(block);
            rest = later;
        }
        // The first and the last word overlap to cover what is left.
        if let Some(block) = bytes.last_chunk() {
            own.mix_block(block);
        } else if let (Some(first), Some(last)) = (rest.first_chunk(), rest.last_chunk()) {
            own.mix(u64::from_le_bytes(*first), u64::from_le_bytes(*last));
        } else if let (Some(first), Some(last)) = (rest.first_chunk(), rest.last_chunk()) {
            own.mix(u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into());
        } else if let (Some(&first), Some(&last)) = (rest.first(), rest.last()) {
            own.mix(u32::from_le_bytes([first, rest[rest.len() / 2], last, 0]).into(), 0);
        }
        self.0 = (self.0.rotate_left(23) ^ own.0).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.mix(word, 0);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The root or a shared target, with the units that it owns.
#[derive(Default)]
struct Vertex {
    sum: Sum,
    links: Vec<(usize, Sum)>,
}

/// Where a unit's hash is added, and with what weight.
#[derive(Clone, Copy)]
struct Unit {
    node: usize,
    weight: Sum,
}

struct Hashing<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    /// For a fingerprint, the shared targets that are left to the caller, with their weights.
    frontier: Option<Vec<(Value<'h>, Sum)>>,
    state: State,
    unit: Unit,
    /// The levels on the stack above the current node.
    above: usize,
    nodes: Vec<Vertex>,
    known: BTreeMap<Identity, usize>,
    put_off: Vec<(Value<'h>, Unit)>,
}

fn hash<'h>(guards: GuardCache<'h, '_>, value: Value<'h>) -> Result<u64, Error> {
    let hashing = Hashing::run(guards, value, None)?;
    let sum = total(&hashing.nodes).unwrap_or_else(|| total_nearby(&hashing.nodes));
    // Hash tables look at the top bits, which a sum leaves empty.
    Ok(sum.0.wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// The sum over every way from the root, unless a cycle makes those endless.
fn total(nodes: &[Vertex]) -> Option<Sum> {
    if let [root] = nodes {
        return Some(root.sum);
    }
    let mut waiting = vec![0_usize; nodes.len()];
    nodes.iter().flat_map(|node| &node.links).for_each(|&(to, _)| waiting[to] += 1);
    let mut weights = vec![Sum::ZERO; nodes.len()];
    let (mut ready, mut sum) = (vec![(0, Sum::ONE)], Sum::ZERO);
    while let Some((at, weight)) = ready.pop() {
        sum += weight * nodes[at].sum;
        for &(to, factor) in &nodes[at].links {
            weights[to] += weight * factor;
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some((to, weights[to])));
        }
    }
    waiting.iter().all(|&count| count == 0).then_some(sum)
}

/// The sum over the short ways, which is the same however far a cycle is unrolled.
fn total_nearby(nodes: &[Vertex]) -> Sum {
    let mut sums = vec![Sum::ZERO; nodes.len()];
    for _ in 0..=REACH {
        let add = |sum, &(to, weight): &(usize, Sum)| sum + weight * sums[to];
        sums = nodes.iter().map(|node| node.links.iter().fold(node.sum, add)).collect();
    }
    sums[0]
}

impl<'h, 'outer> Hashing<'h, 'outer> {
    #[inline]
    fn run(
        guards: GuardCache<'h, 'outer>,
        value: Value<'h>,
        frontier: Option<Vec<(Value<'h>, Sum)>>,
    ) -> Result<Self, Error> {
        let unit = Unit { node: 0, weight: Sum::ONE };
        let mut hashing = Self {
            guards,
            frontier,
            state: State::START,
            unit,
            above: 0,
            nodes: vec![Vertex::default()],
            known: BTreeMap::new(),
            put_off: Vec::new(),
        };
        hashing.unit(unit, &[value], 0)?;
        while let Some((value, unit)) = hashing.put_off.pop() {
            hashing.unit(unit, &[value], 0).map_err(far_down)?;
        }
        Ok(hashing)
    }

    fn unit(&mut self, unit: Unit, values: &[Value<'h>], depth: usize) -> Result<(), Error> {
        let outer = (replace(&mut self.state, State::START), replace(&mut self.unit, unit));
        values.iter().try_for_each(|&value| self.part(value, depth))?;
        self.nodes[unit.node].sum += unit.weight * Sum::of(self.state.0);
        (self.state, self.unit) = outer;
        Ok(())
    }

    /// A unit within the current one, at the current position.
    fn branch(&mut self) -> Unit {
        Unit { weight: self.unit.weight * self.state.weight(), ..self.unit }
    }

    fn put_off(&mut self, value: Value<'h>) {
        let unit = self.branch();
        self.put_off.push((value, unit));
    }

    #[inline(always)]
    fn planned(&mut self, pieces: Pieces<'h>, depth: usize) -> Result<(), Error> {
        match pieces.bytes() {
            Some(bytes) => self.state.write(bytes),
            None => self.pieces(pieces, depth + 1)?,
        }
        Ok(())
    }

    fn pieces(&mut self, pieces: Pieces<'h>, depth: usize) -> Result<(), Error> {
        if depth > DEEPEST_INLINE {
            self.put_off(pieces.value());
            return Ok(());
        }
        let mut state = self.state;
        pieces.runs().for_each(|bytes| state.write(bytes));
        // Adding zero turns `-0.0` into `0.0`, which it equals.
        pieces.floats().for_each(|float| state.write_u64((float + 0.0).to_bits()));
        pieces.strings().for_each(|bytes| state.write(bytes));
        for text in pieces.maybe_strings() {
            match text {
                Some(text) => state.write(text.as_bytes()),
                None => state.write_u64(u64::MAX),
            }
        }
        self.state = state;
        for (payload, piece) in pieces.options() {
            self.state.write_u64(payload.is_some().into());
            if let Some(payload) = payload {
                self.planned(payload, depth).map_err(|error| piece.locate(error))?;
            }
        }
        for (row, piece) in pieces.vecs() {
            self.row(row, depth).map_err(|error| piece.locate(error))?;
        }
        for (part, piece) in pieces.others() {
            self.part(part, depth).map_err(|error| piece.locate(error))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn row(&mut self, row: Row<'h>, depth: usize) -> Result<(), Error> {
        self.state.write_u64(row.len() as u64);
        if let Some(bytes) = row.bytes() {
            self.state.write(bytes);
            return Ok(());
        }
        row.elements().enumerate().try_for_each(|(index, element)| {
            self.planned(element, depth).map_err(|error| error.within(Segment::Index(index)))
        })
    }

    fn part(&mut self, value: Value<'h>, depth: usize) -> Result<(), Error> {
        if depth > DEEPEST_INLINE {
            self.put_off(value);
            return Ok(());
        }
        let depth = depth + 1;
        if let Some(pieces) = Pieces::of(value) {
            return self.planned(pieces, depth);
        }
        if let Some(row) = Row::of(value) {
            return self.row(row, depth);
        }
        match value.ty().shape() {
            Shape::Str => self.state.write(value.as_str()?.as_bytes()),
            Shape::List(_) => {
                value.0.len().hash(&mut self.state);
                for (index, element) in value.elements()?.enumerate() {
                    self.part(element, depth).map_err(|e| e.within(Segment::Index(index)))?;
                }
            }
            Shape::Struct(_) | Shape::Enum(_) => {
                value.0.variant_index().hash(&mut self.state);
                for (field, part) in value.fields()? {
                    self.part(part, depth).map_err(|e| e.within(Segment::field(field.name())))?;
                }
            }
            Shape::Map(_) => {
                let unit = self.branch();
                for (key, part) in entries(value) {
                    (self.unit(unit, &[key, part], depth))
                        .map_err(|error| error.within(key.0.as_segment()))?;
                }
            }
            Shape::Any | Shape::SendAny | Shape::Interface(_) => {
                let held = value.deref()?;
                held.ty().hash(&mut self.state);
                self.part(held, depth)?;
            }
            // It often leads back to an owner, whose every change would then count for each part.
            Shape::Weak(_) if self.frontier.is_some() => {}
            Shape::Pointer(_) | Shape::Weak(_) | Shape::Cell(_) => {
                match self.guards.inner(value)? {
                    Some(target) if is_visited_once(value.ty(), target) => {
                        self.link(target, depth)?
                    }
                    Some(target) => self.part(target, depth)?,
                    None => self.state.write_u64(0),
                }
            }
            _ if self.frontier.is_some() && value.ty().0.natives.hash.is_none() => {}
            _ => value.native_hash(&mut self.state)?,
        }
        Ok(())
    }

    fn link(&mut self, target: Value<'h>, depth: usize) -> Result<(), Error> {
        let (from, next) = (self.branch(), self.nodes.len());
        if let Some(frontier) = &mut self.frontier {
            frontier.push((target, from.weight));
            return Ok(());
        }
        let node = *self.known.entry(Identity::of(target)).or_insert(next);
        self.nodes[from.node].links.push((node, from.weight));
        if node == next {
            self.nodes.push(Vertex::default());
            let unit = Unit { node, weight: Sum::ONE };
            if self.above + depth > DEEPEST_INLINE {
                self.put_off.push((target, unit));
            } else {
                // Depth starts anew, so the target is cut the same way wherever it is first met.
                self.above += depth;
                self.unit(unit, &[target], 0)?;
                self.above -= depth;
            }
        }
        Ok(())
    }
}
