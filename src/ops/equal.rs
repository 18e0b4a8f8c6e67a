//! Equality by structure.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::hash::fingerprint;
use super::holds::Holds;
use super::plan::{Pieces, Row};
use super::{DEEPEST_INLINE, Identity, deeper, far_down, is_link};
use crate::raw::shape::Shape;
use crate::{Error, Reflect, Segment, Value};

/// Whether two values are equal part by part, private fields included.
///
/// Pointers are compared by their targets, maps in any order, floats by `==`, and opaque parts
/// by their own `PartialEq`. Cycles end, and no depth overflows the stack.
///
/// ```
/// assert!(rtype::deep_eq(&vec![Some(1)], &vec![Some(1)])?);
/// assert!(!rtype::deep_eq(&f64::NAN, &f64::NAN)?);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// With the path of the part: `Unsupported` if it is opaque and has no `PartialEq`, `Lifetime` if
/// it is opaque and may borrow, and `Busy` for a cell or lock that is in use.
pub fn deep_eq<T: ?Sized + Reflect>(a: &T, b: &T) -> Result<bool, Error> {
    Value::of(a).deep_eq(Value::of(b))
}

impl Value<'_> {
    /// As [`deep_eq`]. Values of different types are unequal.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(!Value::of(&1u8).deep_eq(Value::of(&1u16))?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`deep_eq`].
    pub fn deep_eq(self, other: Value<'_>) -> Result<bool, Error> {
        Holds::scope(|holds| compare(holds, Floats::ByValue, self, other, 0))
    }
}

impl<'h> Holds<'h, '_> {
    /// Whether a diff of the two would be empty.
    pub(crate) fn are_same(self, a: Value<'h>, b: Value<'h>) -> Result<bool, Error> {
        compare(self, Floats::ByBits, a, b, 0)
    }
}

/// How floats are compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Floats {
    ByValue,
    /// Every value equals itself, which a diff needs.
    ByBits,
}

impl Floats {
    #[inline]
    fn are_same(self, a: f64, b: f64) -> bool {
        match self {
            Self::ByValue => a == b,
            Self::ByBits => a.to_bits() == b.to_bits(),
        }
    }
}

/// `trials` counts the comparisons of map keys that this one is nested in.
fn compare<'h>(
    holds: Holds<'h, '_>,
    floats: Floats,
    a: Value<'h>,
    b: Value<'h>,
    trials: usize,
) -> Result<bool, Error> {
    let mut comparison =
        Comparison { holds, floats, trials, assumed: BTreeSet::new(), put_off: Vec::new() };
    let mut is_equal = a.ty() == b.ty() && comparison.parts(a, b, trials)?;
    while is_equal && let Some((a, b)) = comparison.put_off.pop() {
        is_equal = comparison.parts(a, b, trials).map_err(far_down)?;
    }
    Ok(is_equal)
}

struct Comparison<'h, 'outer> {
    holds: Holds<'h, 'outer>,
    floats: Floats,
    trials: usize,
    /// Pairs that are equal unless the rest of the comparison finds a difference.
    assumed: BTreeSet<(Identity, Identity)>,
    put_off: Vec<(Value<'h>, Value<'h>)>,
}

impl<'h> Comparison<'h, '_> {
    /// Compares two values of one type.
    fn parts(&mut self, a: Value<'h>, b: Value<'h>, depth: usize) -> Result<bool, Error> {
        if depth > self.trials + DEEPEST_INLINE {
            self.put_off.push((a, b));
            return Ok(true);
        }
        let depth = depth + 1;
        if let Some((a, b)) = Pieces::of(a).zip(Pieces::of(b)) {
            return self.planned(a, b, depth);
        }
        match a.ty().shape() {
            Shape::Enum(_) => self.enums(a, b, depth),
            Shape::Str => Ok(a.0.text() == b.0.text()),
            Shape::Array { .. } | Shape::Slice(_) | Shape::List(_) => self.sequences(a, b, depth),
            Shape::Map(_) => self.maps(a, b, depth),
            Shape::Pointer(_)
            | Shape::Weak(_)
            | Shape::Cell(_)
            | Shape::Any
            | Shape::SendAny
            | Shape::Interface(_) => match (self.holds.inner(a)?, self.holds.inner(b)?) {
                (Some(x), Some(y)) if x.ty() == y.ty() => {
                    let is_assumed =
                        is_link(a.ty()) && !self.assumed.insert((Identity::of(x), Identity::of(y)));
                    Ok(is_assumed || self.parts(x, y, depth)?)
                }
                (x, y) => Ok(x.is_none() && y.is_none()),
            },
            _ => opaque(self.floats, a, b),
        }
    }

    #[inline(always)]
    fn planned(&mut self, a: Pieces<'h>, b: Pieces<'h>, depth: usize) -> Result<bool, Error> {
        match (a.bytes(), b.bytes()) {
            (Some(a), Some(b)) => Ok(same_bytes(a, b)),
            _ => self.pieces(a, b, depth + 1),
        }
    }

    fn pieces(&mut self, a: Pieces<'h>, b: Pieces<'h>, depth: usize) -> Result<bool, Error> {
        if depth > self.trials + DEEPEST_INLINE {
            self.put_off.push((a.value(), b.value()));
            return Ok(true);
        }
        if !(a.runs().zip(b.runs()).all(|(a, b)| same_bytes(a, b))
            && a.floats().zip(b.floats()).all(|(a, b)| self.floats.are_same(a, b))
            && a.strings().zip(b.strings()).all(|(a, b)| same_bytes(a, b))
            && a.maybe_strings().zip(b.maybe_strings()).all(same_text))
        {
            return Ok(false);
        }
        for ((a, piece), (b, _)) in a.options().zip(b.options()) {
            let is_equal = match (a, b) {
                (Some(a), Some(b)) => self.planned(a, b, depth).map_err(|it| piece.locate(it))?,
                (a, b) => a.is_none() && b.is_none(),
            };
            if !is_equal {
                return Ok(false);
            }
        }
        for ((a, piece), (b, _)) in a.vecs().zip(b.vecs()) {
            if !self.rows(a, b, depth).map_err(|error| piece.locate(error))? {
                return Ok(false);
            }
        }
        for ((a, piece), (b, _)) in a.others().zip(b.others()) {
            if !self.parts(a, b, depth).map_err(|error| piece.locate(error))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn rows(&mut self, a: Row<'h>, b: Row<'h>, depth: usize) -> Result<bool, Error> {
        if a.len() != b.len() || a.len() == 0 {
            return Ok(a.len() == b.len());
        }
        if let (Some(a), Some(b)) = (a.bytes(), b.bytes()) {
            return Ok(same_bytes(a, b));
        }
        for (index, (a, b)) in a.elements().zip(b.elements()).enumerate() {
            if !self.planned(a, b, depth).map_err(|error| error.within(Segment::Index(index)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn enums(&mut self, a: Value<'h>, b: Value<'h>, depth: usize) -> Result<bool, Error> {
        if a.0.variant_index() != b.0.variant_index() {
            return Ok(false);
        }
        for ((field, a), (_, b)) in a.fields()?.zip(b.fields()?) {
            if !(self.parts(a, b, depth)).map_err(|e| e.within(Segment::field(field.name())))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn sequences(&mut self, a: Value<'h>, b: Value<'h>, depth: usize) -> Result<bool, Error> {
        if let Some((a, b)) = Row::of(a).zip(Row::of(b)) {
            return self.rows(a, b, depth);
        }
        if a.0.len() != b.0.len() {
            return Ok(false);
        }
        for (index, (a, b)) in a.elements()?.zip(b.elements()?).enumerate() {
            if !self.parts(a, b, depth).map_err(|error| error.within(Segment::Index(index)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn maps(&mut self, a: Value<'h>, b: Value<'h>, depth: usize) -> Result<bool, Error> {
        if a.0.len() != b.0.len() {
            return Ok(false);
        }
        let mut partners = Partners::new(self.holds, self.floats, b, depth)?;
        for (key, value) in entries(a) {
            let locate = |error: Error| error.within(key.0.as_segment());
            let Some((other_key, other)) = partners.likeliest(key).map_err(locate)? else {
                return Ok(false);
            };
            if !(self.parts(key, other_key, depth).map_err(locate)?
                && self.parts(value, other, depth).map_err(locate)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[inline(always)]
fn same_text(pair: (&Option<String>, &Option<String>)) -> bool {
    match pair {
        (Some(a), Some(b)) => same_bytes(a.as_bytes(), b.as_bytes()),
        (a, b) => a.is_none() && b.is_none(),
    }
}

/// Most runs and strings are so short that a call to `memcmp` costs more than comparing them.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }

    a.len() == b.len()
        && match a.len() {
            0 => true,
            1..4 => same_ends::<1>(a, b) & (a[a.len() / 2] == b[a.len() / 2]),
            4..8 => same_ends::<4>(a, b),
            8..16 => same_ends::<8>(a, b),
            16..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}

/// Compares two opaque values of one type.
fn opaque(floats: Floats, a: Value<'_>, b: Value<'_>) -> Result<bool, Error> {
    let is_equal = a.native_eq(b)?;
    if is_equal || floats == Floats::ByValue || a.native_eq(a)? {
        return Ok(is_equal);
    }
    // What holds a NaN equals nothing, so only its print can tell it from another.
    let print = |value: Value<'_>| value.native_debug().ok().map(|it| format!("{it:?}"));
    Ok(a.address() == b.address() || print(a).is_some_and(|text| Some(text) == print(b)))
}

pub(super) type Entry<'h> = (Value<'h>, Value<'h>);

/// The entries of a map, or the members of a set with `()`.
pub(super) fn entries(map: Value<'_>) -> impl Iterator<Item = Entry<'_>> {
    map.0.entries().into_iter().flatten().map(|(key, value)| (Value(key), Value(value)))
}

/// Finds a map's entries by the structure of their keys.
///
/// The map's own search serves only for primitive keys: for others it may disagree with the
/// structure, and would show private or borrowed keys to user code.
pub(super) struct Partners<'h, 'outer> {
    holds: Holds<'h, 'outer>,
    floats: Floats,
    depth: usize,
    map: Value<'h>,
    by_fingerprint: Option<BTreeMap<u64, Vec<Entry<'h>>>>,
}

impl<'h, 'outer> Partners<'h, 'outer> {
    pub(super) fn new(
        holds: Holds<'h, 'outer>,
        floats: Floats,
        map: Value<'h>,
        depth: usize,
    ) -> Result<Self, Error> {
        let key = map.ty().key()?;
        let mut partners = Self { holds, floats, depth, map, by_fingerprint: None };
        let is_primitive = matches!(key.shape(), Shape::Scalar | Shape::NonZero | Shape::String);
        if !is_primitive || key.kind().is_float() {
            let index = partners.by_fingerprint.insert(BTreeMap::new());
            for entry in entries(map) {
                index.entry(fingerprint(holds, entry.0)?).or_default().push(entry);
            }
        }
        Ok(partners)
    }

    /// Takes the only entry whose key can equal `key`. The caller has yet to compare the two.
    pub(super) fn likeliest(&mut self, key: Value<'h>) -> Result<Option<Entry<'h>>, Error> {
        self.take(key, true)
    }

    /// Takes the entry whose key equals `key`.
    pub(super) fn exact(&mut self, key: Value<'h>) -> Result<Option<Entry<'h>>, Error> {
        self.take(key, false)
    }

    fn take(&mut self, key: Value<'h>, trusts_last: bool) -> Result<Option<Entry<'h>>, Error> {
        let Some(index) = &mut self.by_fingerprint else {
            return Ok(self.map.0.lookup(key.0)?.map(|value| (key, Value(value))));
        };
        let Some(candidates) = index.get_mut(&fingerprint(self.holds, key)?) else {
            return Ok(None);
        };
        for at in 0..candidates.len() {
            if trusts_last && at + 1 == candidates.len()
                || compare(self.holds, self.floats, key, candidates[at].0, deeper(self.depth)?)?
            {
                return Ok(Some(candidates.remove(at)));
            }
        }
        Ok(None)
    }
}
