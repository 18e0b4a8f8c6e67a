//! Running validators: all of a value, or those that edits can have upset.

use alloc::vec::Vec;

use super::journal::{Step, Time, conflict, shared_steps, within};
use crate::{Error, Kind, Value, Walk};

/// Checks each new value throughout, and each value around an edit once, innermost first. `ways`
/// has the steps of each edit in depth-first order, and whether it is a removal.
pub(super) fn validate(target: Value<'_>, ways: &[(Vec<Step>, bool)]) -> Result<(), Error> {
    ways.iter().enumerate().try_for_each(|(index, (steps, is_removal))| {
        let left = ways.get(index + 1).map_or(0, |next| shared_steps(steps, &next.0) + 1);
        Way { steps, is_removal: *is_removal, left }.check(target, 0)
    })
}

struct Way<'w> {
    steps: &'w [Step],
    is_removal: bool,
    /// How many values at the start of the way are left to a later edit.
    left: usize,
}

impl Way<'_> {
    /// Checks from the edit up to `value`, which lies `depth` steps along the way.
    fn check(&self, value: Value<'_>, depth: usize) -> Result<(), Error> {
        let locate = |error| within(error, &self.steps[..depth]);
        let is_last = depth + 1 == self.steps.len();
        match self.steps.get(depth) {
            None => return value.validate().map_err(locate),
            Some(_) if is_last && self.is_removal => {}
            Some(_) if value.kind() == Kind::Cell => {
                self.check(value.borrow().map_err(locate)?.value(), depth + 1)?;
            }
            Some(step) => {
                if let (Step::Key(Some(key), _), true) = (step, is_last) {
                    key.value().validate().map_err(|error| within(error, self.steps))?;
                }
                let part = step.follow(value.0, Time::After).and_then(|it| it.ok_or_else(conflict));
                self.check(Value(part.map_err(locate)?), depth + 1)?;
            }
        }
        if depth < self.left { Ok(()) } else { value.check_own_rules().map_err(locate) }
    }
}

impl Value<'_> {
    /// Runs the `validate` hooks of this value and of all its parts.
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
    /// With its path, the first that a hook gives, or `Busy` for a cell or lock that is in use.
    pub fn validate(self) -> Result<(), Error> {
        let mut verdict = Ok(());
        self.walk(|path, part| {
            verdict = part.check_own_rules().map_err(|e| e.within_all(path.segments().cloned()));
            if verdict.is_ok() { Walk::Continue } else { Walk::Stop }
        })?;
        verdict
    }
}
