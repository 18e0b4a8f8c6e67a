//! Finding the differences between two values.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;

use super::align::align;
use super::equal::{Floats, Partners, entries};
use super::holds::Holds;
use super::journal::{Step, owns_inner};
use super::patch::{Change, Patch, Side};
use super::plan::plain_bytes;
use super::{Identity, deeper, is_link};
use crate::{Any, Error, Kind, Reflect, Value};

/// The changes that turn `old` into `new`.
///
/// Floats are compared by their bits, so no value differs from itself. A difference in a private
/// field or behind a shared pointer is displayed where it is, and applied by replacing the
/// nearest part around it that is exported and can be cloned.
///
/// ```
/// let (mut old, new) = ((1, vec!['a']), (2, vec!['a', 'b']));
/// let patch = rtype::diff(&old, &new)?;
/// assert_eq!(patch.to_string(), "~ 0: 1 -> 2\n+ 1[1]: 'b'");
/// patch.apply(&mut old)?;
/// assert_eq!(old, new);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`deep_eq`](crate::deep_eq), and `TooDeep`.
pub fn diff<T: ?Sized + Reflect + 'static>(old: &T, new: &T) -> Result<Patch, Error> {
    Value::of_static(old).diff(Value::of_static(new))
}

impl Value<'_> {
    /// As [`diff`], from this value to `new`. Changes to parts that may borrow are only displayed.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&1).diff(Value::of(&2))?.to_string(), "~ 1 -> 2");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`diff`], and `TypeMismatch` if the types differ.
    pub fn diff(self, new: Value<'_>) -> Result<Patch, Error> {
        differences(self, new, false)
    }
}

fn differences(old: Value<'_>, new: Value<'_>, only_displays: bool) -> Result<Patch, Error> {
    if old.ty() != new.ty() {
        return Err(old.ty().mismatch(new.ty()));
    }
    let found = Holds::scope(|holds| {
        let (steps, changes, seen) = Default::default();
        let mut search = Search { holds, steps, changes, seen, stuck: 0, only_displays };
        match search.part(old, new) {
            Ok(()) => Ok(search.changes),
            Err(error) => Err(error.within_all(search.steps.iter().filter_map(Step::segment))),
        }
    });
    Ok(Patch { ty: old.ty(), changes: found? })
}

/// After an error, `steps` leads to where it happened.
struct Search<'h, 'outer> {
    holds: Holds<'h, 'outer>,
    steps: Vec<Step>,
    changes: Vec<Change>,
    /// Pairs of shared targets that are equal, or whose differences are being collected.
    seen: BTreeSet<(Identity, Identity)>,
    /// How many of the changes cannot be applied.
    stuck: usize,
    /// Whether the current part cannot be changed where it is.
    only_displays: bool,
}

impl<'h> Search<'h, '_> {
    /// Compares two values of one type.
    fn part(&mut self, old: Value<'h>, new: Value<'h>) -> Result<(), Error> {
        if plain_bytes(old).is_some_and(|bytes| Some(bytes) == plain_bytes(new))
            && old.0.len() == new.0.len()
        {
            return Ok(());
        }
        deeper(self.steps.len())?;
        let (start, stuck) = (self.changes.len(), self.stuck);
        let search = match old.kind() {
            _ if old.flags().is_secret() || new.flags().is_secret() => Self::whole,
            Kind::Struct | Kind::Tuple | Kind::Enum => Self::records,
            Kind::Array | Kind::Slice | Kind::List => Self::sequences,
            Kind::Map | Kind::Set => Self::maps,
            Kind::Option | Kind::Pointer | Kind::Weak | Kind::Cell | Kind::Interface => Self::inner,
            _ => Self::whole,
        };
        search(self, old, new)?;
        if self.stuck > stuck {
            self.replace_instead(old, new, start, stuck);
        }
        Ok(())
    }

    /// Turns the changes from `start` on into one replacement, if that can be applied.
    fn replace_instead(&mut self, old: Value<'h>, new: Value<'h>, start: usize, stuck: usize) {
        if let Some((old, new)) = self.keep(old).and_then(|old| Some((old, self.keep(new)?))) {
            let (old, new) = (Some(Side::Owned(old)), Some(Side::Owned(new)));
            let details = self.changes.split_off(start);
            self.changes.push(Change { steps: self.steps.clone(), old, new, details });
            self.stuck = stuck;
        }
    }

    fn keep(&self, value: Value<'h>) -> Option<Rc<Any>> {
        if self.only_displays { None } else { self.holds.deep_clone(value).ok() }.map(Rc::new)
    }

    fn record(&mut self, old: Option<Value<'h>>, new: Option<Value<'h>>) {
        let is_secret = old.iter().chain(&new).any(|value| value.flags().is_secret());
        let values = [old, new].map(|side| side.map(|value| Value(value.0.secret_if(is_secret))));
        let mut sides = values.map(|side| self.keep(side?).map(Side::Owned));
        if sides.iter().flatten().count() < values.iter().flatten().count() {
            let print =
                |value: Value<'h>| format!("{:?}", value.printer().through(self.holds.open()));
            sides = values.map(|side| side.map(print).map(Side::Printed));
            self.stuck += 1;
        }
        let [old, new] = sides;
        self.changes.push(Change { steps: self.steps.clone(), old, new, details: Vec::new() });
    }

    /// Compares, inserts or removes the part that `step` leads to.
    fn step(
        &mut self,
        step: Step,
        old: Option<Value<'h>>,
        new: Option<Value<'h>>,
        can_change: bool,
    ) -> Result<(), Error> {
        let only_displayed = self.only_displays;
        self.only_displays |= !can_change;
        self.steps.push(step);
        match (old, new) {
            (Some(old), Some(new)) => self.part(old, new)?,
            _ => self.record(old, new),
        }
        self.steps.pop();
        self.only_displays = only_displayed;
        Ok(())
    }

    fn whole(&mut self, old: Value<'h>, new: Value<'h>) -> Result<(), Error> {
        if !self.holds.are_same(old, new)? {
            self.record(Some(old), Some(new));
        }
        Ok(())
    }

    fn records(&mut self, old: Value<'h>, new: Value<'h>) -> Result<(), Error> {
        if old.0.variant_index() != new.0.variant_index() {
            return self.whole(old, new);
        }
        let variant = old.0.variant_index().and_then(|index| old.ty().variant_at(index));
        for ((field, old), (_, new)) in old.fields()?.zip(new.fields()?) {
            self.step(Step::Field(field, variant), Some(old), Some(new), true)?;
        }
        Ok(())
    }

    fn inner(&mut self, old: Value<'h>, new: Value<'h>) -> Result<(), Error> {
        let (a, b) = match (self.holds.inner(old)?, self.holds.inner(new)?) {
            (Some(a), Some(b)) if a.ty() == b.ty() => (a, b),
            _ => return self.whole(old, new),
        };
        let pair = (Identity::of(a), Identity::of(b));
        if is_link(old.ty()) && (pair.0 == pair.1 || !self.seen.insert(pair)) {
            return Ok(());
        }
        let start = self.changes.len();
        self.step(Step::Inner(a.ty()), Some(a), Some(b), owns_inner(old.ty()))?;
        if is_link(old.ty()) && !self.only_displays && self.changes.len() > start {
            // Only this pointer gets replaced, so others to the same targets still differ.
            self.seen.clear();
        }
        Ok(())
    }

    fn sequences(&mut self, old: Value<'h>, new: Value<'h>) -> Result<(), Error> {
        let can_grow = old.kind() == Kind::List;
        let (old, new): (Vec<_>, Vec<_>) = (old.elements()?.collect(), new.elements()?.collect());
        let pairs = match old.len() == new.len() && !can_grow {
            true => (0..old.len()).map(|at| (Some(at), Some(at))).collect(),
            false => align(self.holds, &old, &new),
        };
        let (mut before, mut now) = (0, 0);
        for (a, b) in pairs {
            let (a, b) = (a.map(|at| old[at]), b.map(|at| new[at]));
            self.step(Step::Index { before, now }, a, b, can_grow || a.is_some() == b.is_some())?;
            (before, now) = (before + usize::from(a.is_some()), now + usize::from(b.is_some()));
        }
        Ok(())
    }

    fn maps(&mut self, old: Value<'h>, new: Value<'h>) -> Result<(), Error> {
        let is_set = old.kind() == Kind::Set;
        let shown = |(key, value)| Some(if is_set { key } else { value });
        let (mut edits, mut removed) = (Vec::new(), Vec::new());
        let mut partners = Partners::new(self.holds, Floats::ByBits, new, self.steps.len())?;
        for entry in entries(old) {
            match partners.exact(entry.0)? {
                Some(_) if is_set => {}
                Some((_, other)) => edits.push((entry.0, Some(entry.1), Some(other))),
                None => removed.push((entry.0, shown(entry), None)),
            }
        }
        edits.append(&mut removed);
        partners = Partners::new(self.holds, Floats::ByBits, old, self.steps.len())?;
        for entry in entries(new) {
            if partners.exact(entry.0)?.is_none() {
                edits.push((entry.0, None, shown(entry)));
            }
        }
        for (key, old, new) in edits {
            let kept = self.keep(key);
            let can_change = kept.is_some();
            self.step(Step::Key(kept, key.0.as_segment().into()), old, new, can_change)?;
        }
        Ok(())
    }
}

/// Panics, and prints the differences, unless two values are [`deep_eq`](crate::deep_eq).
///
/// It takes a message as `assert_eq!` does, and also panics if the values cannot be compared.
///
/// ```
/// rtype::assert_deep_eq!(vec![1, 2], vec![1, 2], "after {} steps", 3);
/// ```
#[macro_export]
macro_rules! assert_deep_eq {
    ($left:expr, $right:expr $(,)?) => {
        $crate::__assert_deep_eq(&$left, &$right, ::core::option::Option::None)
    };
    ($left:expr, $right:expr, $($message:tt)+) => {
        $crate::__assert_deep_eq(
            &$left,
            &$right,
            ::core::option::Option::Some(::core::format_args!($($message)+)),
        )
    };
}

/// The body of [`assert_deep_eq!`].
#[track_caller]
pub fn assert_equal<T: ?Sized + Reflect>(left: &T, right: &T, message: Option<fmt::Arguments<'_>>) {
    let (left, right) = (Value::of(left), Value::of(right));
    let reason = match left.deep_eq(right) {
        Ok(true) => return,
        Ok(false) => match differences(left, right, true) {
            Ok(patch) if patch.is_empty() => "a NaN does not equal itself".to_string(),
            Ok(patch) => patch.to_string(),
            Err(error) => format!("the differences cannot be listed: {error}"),
        },
        Err(error) => format!("the values cannot be compared: {error}"),
    };
    let message = message.map(|message| format!(": {message}")).unwrap_or_default();
    panic!("assertion `left deep_eq right` failed{message}\n{reason}");
}
