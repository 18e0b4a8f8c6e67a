//! Running validators: all of a value, or those that edits can have upset.

use alloc::collections::BTreeSet;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::edit::{Edit, Step, Time, conflict};
use super::guard_cache::GuardCache;
use super::reach::Reach;
use super::walk::is_repeat;
use super::{Identity, deeper};
use crate::depth::StackScope;
use crate::descriptor::attr::Attr;
use crate::error::error;
use crate::value::locks::{self, Wait};
use crate::{Any, Error, Segment, Value, Walk};

/// Checks each value that `edit` put into `target` throughout, and each value around one once,
/// innermost first.
pub(super) fn check(target: Value<'_>, edit: &Edit) -> Result<(), Error> {
    let mut check = Check { wait: Wait::IfIdle, ..Check::default() };
    check.edit(target, edit, 0)?;
    check.finish()
}

/// The same while the edit holds its locks. It leaves out the validators that could reach one of
/// them, and says whether there were none.
pub(super) fn check_under_locks(target: Value<'_>, edit: &Edit) -> Result<bool, Error> {
    let mut check = Check { wait: Wait::IfIdle, is_under_locks: true, ..Check::default() };
    check.edit(target, edit, 0).map(|()| !check.left_some_out)
}

#[derive(Default)]
struct Check {
    wait: Wait,
    is_under_locks: bool,
    left_some_out: bool,
    /// How many locks the way to the current value passes.
    open_locks: usize,
    seen_targets: BTreeSet<Identity>,
    seen_edits: BTreeSet<*const (Step, Edit)>,
    /// Copies of values that could reach the lock that they lie in, with their paths backwards.
    /// They are checked when no lock is held.
    later: Vec<(Any, Vec<Segment>)>,
}

fn may_have_rules(value: Value<'_>) -> bool {
    value.ty().reaches_check() || Reach::of(value.ty()).has_interface
}

impl Check {
    fn edit(&mut self, value: Value<'_>, edit: &Edit, depth: usize) -> Result<(), Error> {
        let Edit::Parts(parts) = edit else { return self.all(value, depth) };
        if !may_have_rules(value)
            || Rc::strong_count(parts) > 1 && !self.seen_edits.insert(parts.as_ptr())
        {
            return Ok(());
        }
        let depth = deeper(depth)?;
        for (at, (step, edit)) in parts.iter().enumerate() {
            // What is edited and then removed is checked where it is inserted again.
            let removes =
                |(other, edit): &(Step, Edit)| matches!(edit, Edit::Remove(_)) && other.is(step);
            if !parts[at..].iter().take(2).any(removes) {
                let start = self.later.len();
                let checked = self.part(value, step, edit, depth);
                self.within(start, checked, || step.segment().into_iter())?;
            }
        }
        self.own(value)
    }

    fn part(
        &mut self,
        owner: Value<'_>,
        step: &Step,
        edit: &Edit,
        depth: usize,
    ) -> Result<(), Error> {
        if let (Some(key), Edit::Insert(_)) = (step.key(), edit) {
            self.all(key.value(), depth)?;
        }
        let is_lock = usize::from(owner.0.lock_id().is_some());
        self.open_locks += is_lock;
        GuardCache::waiting(self.wait, |guards| {
            self.edit(step.read(guards, owner, Time::After)?.ok_or_else(conflict)?, edit, depth)
        })?;
        self.open_locks -= is_lock;
        Ok(())
    }

    /// Puts `way` before the paths of an error, and of what was put off from `start` on.
    fn within<W: DoubleEndedIterator<Item = Segment>>(
        &mut self,
        start: usize,
        checked: Result<(), Error>,
        way: impl Fn() -> W,
    ) -> Result<(), Error> {
        self.later[start..].iter_mut().for_each(|(_, path)| path.extend(way().rev()));
        checked.map_err(|error| error.within_all(way()))
    }

    /// Checks `value` and all its parts. A lock is held only while its content is checked.
    #[inline(never)]
    fn all(&mut self, value: Value<'_>, depth: usize) -> Result<(), Error> {
        if !may_have_rules(value) {
            return Ok(());
        }
        let mut verdict = Ok(());
        value.walk(|path, part| {
            if !may_have_rules(part) || is_repeat(&mut self.seen_targets, part) {
                return Walk::Skip;
            }
            let (start, is_lock) = (self.later.len(), part.0.lock_id().is_some());
            let checked = match part.unconverted() {
                Some(real) => deeper(depth).and_then(|depth| self.all(real, depth)),
                None if is_lock => self.content(part, depth),
                None => self.own(part),
            };
            verdict = self.within(start, checked, || path.segments().cloned());
            match verdict {
                Err(_) => Walk::Stop,
                Ok(()) if is_lock => Walk::Skip,
                Ok(()) => Walk::Continue,
            }
        })?;
        verdict
    }

    fn content(&mut self, lock: Value<'_>, depth: usize) -> Result<(), Error> {
        self.open_locks += 1;
        GuardCache::waiting(self.wait, |guards| {
            self.all(guards.inner(lock)?.ok_or_else(conflict)?, deeper(depth)?)
        })?;
        self.open_locks -= 1;
        Ok(())
    }

    /// Runs the validators of `value` and of its own fields, but never under a lock that they reach.
    #[inline(never)]
    fn own(&mut self, value: Value<'_>) -> Result<(), Error> {
        let validates = |attrs: &[Attr]| attrs.iter().any(Attr::is_check);
        let fields = value.0.record().map_or(&[][..], |record| record.fields());
        if !validates(value.ty().declared()) && !fields.iter().any(|def| validates(def.attrs)) {
            return Ok(());
        }
        let reach = Reach::of(value.ty());
        let may_hold_lock = match self.open_locks {
            0 => self.is_under_locks && (reach.has_interface || reach.may_hide_lock),
            _ => reach.may_hide_lock,
        };
        if !may_hold_lock && !locks::holds_any(&reach.locks) {
            return value.check_own_rules();
        }
        if self.is_under_locks {
            self.left_some_out = true;
            return Ok(());
        }
        match value.shallow_clone() {
            Ok(copy) => self.later.push((copy, Vec::new())),
            // Without a weak pointer there is hardly a way back to the lock.
            Err(_) if !reach.has_weak && !reach.may_hide_lock => value.check_own_rules()?,
            Err(_) => {
                let ty = value.ty();
                return Err(error!(
                    Busy,
                    "the validator of `{ty}` may reach the lock around it, so it runs on a copy; implement `Clone` for the type"
                ));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<(), Error> {
        self.later.into_iter().try_for_each(|(copy, path)| {
            copy.value().check_own_rules().map_err(|error| error.within_all(path.into_iter().rev()))
        })
    }
}

impl Value<'_> {
    /// Runs the declared rules and `validate` hooks of this value and of all its parts.
    ///
    /// Decoding, building and patching do so themselves, but a [`ValueMut`](crate::ValueMut) does
    /// not, since a value may be valid again only after several changes.
    ///
    /// ```
    /// #[derive(rtype::Reflect)]
    /// struct Pool { #[reflect(validate = is_positive)] size: u8 }
    ///
    /// fn is_positive(size: &u8) -> Result<(), &'static str> {
    ///     if *size > 0 { Ok(()) } else { Err("it is zero") }
    /// }
    ///
    /// let error = rtype::Value::of(&[Pool { size: 0 }]).validate().unwrap_err();
    /// assert_eq!(error.to_string(), "at `[0].size`: it is zero");
    /// ```
    ///
    /// # Errors
    ///
    /// With its path, the first that a hook gives, or `Busy` for a cell or lock that stays in use.
    pub fn validate(self) -> Result<(), Error> {
        let _stack = StackScope::enter();
        locks::retrying(|| {
            let mut check = Check { wait: Wait::Briefly, ..Check::default() };
            check.all(self, 0)?;
            check.finish()
        })
    }

    /// Checks a value that nothing has checked part by part: what a default, a conversion, a parser
    /// or serde code has made.
    #[inline]
    pub(crate) fn check_made(self) -> Result<(), Error> {
        if self.ty().reaches_check() { self.validate() } else { Ok(()) }
    }
}
