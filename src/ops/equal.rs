//! Equality by structure.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::guard_cache::GuardCache;
use super::hash::fingerprint;
use super::order::keeps_order;
use super::plan::{Pieces, Row};
use super::{DEEPEST_INLINE, Identity, deeper, far_down};
use super::{is_skipped_variant, is_visited_once, may_write_skipped};
use crate::descriptor::attr::find_attr;
use crate::descriptor::shape::Shape;
use crate::value::locks::Wait;
use crate::{Error, ErrorKind, Reflect, Segment, Value};

/// Whether two values are equal part by part, private fields included.
///
/// Pointers are compared by their targets, maps in any order, floats by `==`, and opaque parts
/// and skipped variants by their own `PartialEq`. Cycles end, and no depth overflows the stack.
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
/// it is opaque and may borrow, and `Busy` for a cell or lock that stays in use.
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
        GuardCache::retrying(|guards| compare(guards, Likeness::Equal, self, other, 0))
    }

    /// Whether a diff of the two would be empty.
    pub(crate) fn is_same(self, other: Value<'_>) -> Result<bool, Error> {
        GuardCache::waiting(Wait::Briefly, |guards| guards.are_same(self, other))
    }
}

impl<'h> GuardCache<'h, '_> {
    /// Whether a diff of the two would be empty.
    pub(crate) fn are_same(self, a: Value<'h>, b: Value<'h>) -> Result<bool, Error> {
        self.are(Likeness::Same, a, b)
    }

    pub(super) fn are(self, likeness: Likeness, a: Value<'h>, b: Value<'h>) -> Result<bool, Error> {
        compare(self, likeness, a, b, 0)
    }
}

/// What a comparison asks. All but the first go by the bits of floats, so a value is like itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Equal,
    /// Equal, wherever weak pointers lead. A patch asks this of its target.
    Fitting,
    /// Equal, and written alike: in the same order, and with the same scales and offsets.
    Same,
    /// The same, wherever weak pointers lead.
    SameWithin,
    /// The same, in all that is written.
    Written,
}

impl Likeness {
    #[inline]
    fn of_floats(self, a: f64, b: f64) -> bool {
        if self == Self::Equal { a == b } else { a.to_bits() == b.to_bits() }
    }

    fn minds_form(self) -> bool {
        !matches!(self, Self::Equal | Self::Fitting)
    }
}

/// `trials` counts the comparisons of map keys and proxies that this one is nested in.
fn compare<'h>(
    guards: GuardCache<'h, '_>,
    likeness: Likeness,
    a: Value<'h>,
    b: Value<'h>,
    trials: usize,
) -> Result<bool, Error> {
    let mut comparison =
        Comparison { guards, likeness, trials, assumed: BTreeSet::new(), put_off: Vec::new() };
    let mut is_equal = a.ty() == b.ty() && comparison.parts(a, b, trials)?;
    while is_equal && let Some((a, b)) = comparison.put_off.pop() {
        is_equal = comparison.parts(a, b, trials).map_err(far_down)?;
    }
    if is_equal && likeness != Likeness::Equal {
        comparison.assumed.into_iter().for_each(|pair| guards.note_verdict(likeness, pair, true));
    }
    Ok(is_equal)
}

struct Comparison<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    likeness: Likeness,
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
            Shape::Struct(_) | Shape::Enum(_) => self.records(a, b, depth),
            Shape::Str => Ok(a.0.text() == b.0.text()),
            Shape::Array { .. } | Shape::Slice(_) | Shape::List(_) => self.sequences(a, b, depth),
            Shape::Map(_) => self.maps(a, b, depth),
            Shape::Weak(_) if matches!(self.likeness, Likeness::Fitting | Likeness::SameWithin) => {
                Ok(true)
            }
            Shape::Pointer(_)
            | Shape::Weak(_)
            | Shape::Cell(_)
            | Shape::Any
            | Shape::SendAny
            | Shape::Interface(_) => match (self.guards.inner(a)?, self.guards.inner(b)?) {
                (Some(x), Some(y)) if x.ty() == y.ty() => match is_visited_once(a.ty(), x) {
                    true => self.targets(x, y, depth),
                    false => self.parts(x, y, depth),
                },
                (x, y) => Ok(x.is_none() && y.is_none()),
            },
            _ => opaque(self.likeness, a, b, depth),
        }
    }

    /// Compares the targets of shared pointers, unless that was done before.
    fn targets(&mut self, a: Value<'h>, b: Value<'h>, depth: usize) -> Result<bool, Error> {
        let pair = (Identity::of(a), Identity::of(b));
        let known = (self.likeness != Likeness::Equal && pair.0 == pair.1).then_some(true);
        if let Some(is_alike) = known.or_else(|| self.guards.verdict(self.likeness, pair)) {
            return Ok(is_alike);
        }
        let is_alike = !self.assumed.insert(pair) || self.parts(a, b, depth)?;
        if !is_alike {
            self.guards.note_verdict(self.likeness, pair, false);
        }
        Ok(is_alike)
    }

    #[inline(always)]
    fn planned(&mut self, a: Pieces<'h>, b: Pieces<'h>, depth: usize) -> Result<bool, Error> {
        let Some(b) = a.beside(b) else { return Ok(false) };
        match (a.bytes(), b.bytes()) {
            (Some(a), Some(b)) => Ok(same_bytes(a, b)),
            _ if a.is_flat() => Ok(flat(self.likeness, a, b)),
            _ => self.pieces(a, b, depth + 1),
        }
    }

    fn pieces(&mut self, a: Pieces<'h>, b: Pieces<'h>, depth: usize) -> Result<bool, Error> {
        if depth > self.trials + DEEPEST_INLINE {
            self.put_off.push((a.value(), b.value()));
            return Ok(true);
        }
        let Some(b) = a.beside(b) else { return Ok(false) };
        if !same_leaves(self.likeness, a, b) {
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
        if let (Some(a), Some(b), Likeness::Equal) = (a.floats(), b.floats(), self.likeness) {
            return Ok(a == b);
        }
        for (index, (a, b)) in a.elements().zip(b.elements()).enumerate() {
            if !self.planned(a, b, depth).map_err(|error| error.within(Segment::Index(index)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn records(&mut self, a: Value<'h>, b: Value<'h>, depth: usize) -> Result<bool, Error> {
        if a.0.variant_index() != b.0.variant_index() {
            return Ok(false);
        }
        if is_skipped_variant(a) {
            return opaque(self.likeness, a, b, depth);
        }
        if self.likeness.minds_form()
            && a.0.record().is_some_and(|it| may_write_skipped(a.ty(), it))
        {
            let is_alike = are_written_alike(a, b, depth)?;
            if !is_alike || self.likeness == Likeness::Written {
                return Ok(is_alike);
            }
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
        let mut in_order = (self.likeness.minds_form() && keeps_order(a)).then(|| entries(b));
        let partners =
            in_order.is_none().then(|| Partners::new(self.guards, self.likeness, b, depth));
        let mut partners = partners.transpose()?;
        for (key, value) in entries(a) {
            let locate = |error: Error| error.within(key.0.as_segment());
            let partner = match &mut partners {
                Some(partners) => partners.likeliest(key).map_err(locate)?,
                None => in_order.as_mut().and_then(Iterator::next),
            };
            let Some((other_key, other)) = partner else { return Ok(false) };
            if !(self.parts(key, other_key, depth).map_err(locate)?
                && self.parts(value, other, depth).map_err(locate)?)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Compares values that have only runs, floats and strings.
#[inline(never)]
fn flat(likeness: Likeness, a: Pieces<'_>, b: Pieces<'_>) -> bool {
    a.beside(b).is_some_and(|b| same_leaves(likeness, a, b))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn same_leaves(likeness: Likeness, a: Pieces<'_>, b: Pieces<'_>) -> bool {
    /// Unlike `Iterator::all`, it is always inlined.
    macro_rules! require {
        ($list:ident, $same:expr) => {
            for (a, b) in a.$list().zip(b.$list()) {
                if !$same(a, b) {
                    return false;
                }
            }
        };
    }
    require!(runs, same_bytes);
    require!(floats, |a, b| likeness.of_floats(a, b));
    require!(strings, same_bytes);
    require!(maybe_strings, same_text);
    true
}

#[inline(always)]
fn same_text(a: &Option<String>, b: &Option<String>) -> bool {
    match (a, b) {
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

/// Compares two values of one type by its own `PartialEq`.
fn opaque(likeness: Likeness, a: Value<'_>, b: Value<'_>, depth: usize) -> Result<bool, Error> {
    if a.native_eq(b)? {
        return Ok(!likeness.minds_form() || are_written_alike(a, b, depth)?);
    }
    if likeness == Likeness::Equal || a.native_eq(a)? {
        return Ok(false);
    }
    // What holds a NaN equals nothing, so only its print can tell it from another.
    Ok(a.address() == b.address() || print(a).is_some_and(|text| Some(text) == print(b)))
}

/// Whether a type's own code writes two values alike. Equal ones may differ in scale or offset.
#[inline(never)]
pub(super) fn are_written_alike(a: Value<'_>, b: Value<'_>, depth: usize) -> Result<bool, Error> {
    if find_attr!(a.ty().declared(), Text) {
        return Ok(a.native_display()?.to_string() == b.native_display()?.to_string());
    }
    let (a, b) = match a.proxy(false).zip(b.proxy(false)) {
        Some((Ok(a), Ok(b))) => (a, b),
        Some((a, b)) => return Ok(a.is_err() && b.is_err()),
        // Serde code may write it, for which its print is the nearest stand-in.
        None => return Ok(are_printed_alike(a, b).unwrap_or(true)),
    };
    let (a, b, depth) = (a.value(), b.value(), deeper(depth)?);
    match GuardCache::waiting(Wait::Briefly, |guards| {
        compare(guards, Likeness::Written, a, b, depth)
    }) {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::Lifetime) => {
            Ok(true)
        }
        verdict => verdict,
    }
}

fn print(value: Value<'_>) -> Option<String> {
    value.native_debug().ok().map(|it| format!("{it:?}"))
}

/// Whether the type's own `Debug`, if it has one, shows the same of both in some order.
pub(crate) fn are_printed_alike(a: Value<'_>, b: Value<'_>) -> Option<bool> {
    Some(are_anagrams(&print(a)?, &print(b)?))
}

/// Whether two texts have the same bytes, as those of two equal hash tables do.
pub(crate) fn are_anagrams(a: &str, b: &str) -> bool {
    let sorted = |text: &str| {
        let mut bytes = Vec::from(text);
        bytes.sort_unstable();
        bytes
    };
    a == b || a.len() == b.len() && sorted(a) == sorted(b)
}

pub(super) type Entry<'h> = (Value<'h>, Value<'h>);

/// The entries of a map, or the members of a set with `()`.
pub(crate) fn entries(map: Value<'_>) -> impl Iterator<Item = Entry<'_>> {
    map.0.entries().into_iter().flatten().map(|(key, value)| (Value(key), Value(value)))
}

/// Finds a map's entries by the structure of their keys.
///
/// The map's own search may disagree with the structure, and would show private or borrowed keys
/// to user code. So it serves only for primitive keys, and for a diff, which is applied by it.
pub(super) struct Partners<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    likeness: Likeness,
    depth: usize,
    map: Value<'h>,
    by_fingerprint: Option<BTreeMap<u64, Vec<Entry<'h>>>>,
}

impl<'h, 'outer> Partners<'h, 'outer> {
    pub(super) fn new(
        guards: GuardCache<'h, 'outer>,
        likeness: Likeness,
        map: Value<'h>,
        depth: usize,
    ) -> Result<Self, Error> {
        let key = map.ty().key()?;
        let mut partners = Self { guards, likeness, depth, map, by_fingerprint: None };
        let is_primitive = matches!(key.shape(), Shape::Scalar | Shape::NonZero | Shape::String);
        let tells_keys =
            || entries(map).next().is_some_and(|(key, _)| map.0.stored_key(key.0).is_some());
        let can_search = is_primitive || likeness == Likeness::Same && tells_keys();
        if !can_search || key.kind().is_float() {
            let index = partners.by_fingerprint.insert(BTreeMap::new());
            for entry in entries(map) {
                index.entry(fingerprint(guards, entry.0)?).or_default().push(entry);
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
            return self.search(key, trusts_last);
        };
        let Some(candidates) = index.get_mut(&fingerprint(self.guards, key)?) else {
            return Ok(None);
        };
        for at in 0..candidates.len() {
            if trusts_last && at + 1 == candidates.len()
                || compare(self.guards, self.likeness, key, candidates[at].0, deeper(self.depth)?)?
            {
                return Ok(Some(candidates.remove(at)));
            }
        }
        Ok(None)
    }

    fn search(&self, key: Value<'h>, trusts_map: bool) -> Result<Option<Entry<'h>>, Error> {
        let Some(value) = self.map.0.lookup(key.0)?.map(Value) else { return Ok(None) };
        let is_primitive =
            matches!(key.ty().shape(), Shape::Scalar | Shape::NonZero | Shape::String);
        let stored = (!is_primitive).then(|| self.map.0.stored_key(key.0)).flatten();
        let Some(stored) = stored.map(Value) else { return Ok(Some((key, value))) };
        let is_alike =
            trusts_map || compare(self.guards, self.likeness, key, stored, deeper(self.depth)?)?;
        Ok(is_alike.then_some((stored, value)))
    }
}
