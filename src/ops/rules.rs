//! Running validators: all of a value, or those that edits can have upset.

use alloc::vec::Vec;

use super::journal::{Step, Time, conflict, stay_together, within};
use crate::{Error, Kind, Value, Walk};

/// Checks each new value throughout, and each value around an edit once, innermost first. `ways`
/// has the steps of each edit in depth-first order, and whether it is a removal. The first `depth`
/// steps of each lead to `value`.
pub(super) fn validate(
    value: Value<'_>,
    ways: &[(Vec<Step>, bool)],
    depth: usize,
) -> Result<(), Error> {
    let Some((first, _)) = ways.first() else { return Ok(()) };
    let locate = |error| within(error, &first[..depth]);
    if first.len() == depth {
        return value.validate().map_err(locate);
    }
    for group in ways.chunk_by(|a, b| stay_together(&a.0, &b.0, depth)) {
        let (steps, is_removal) = &group[0];
        let is_last = depth + 1 == steps.len();
        match &steps[depth] {
            _ if is_last && *is_removal => {}
            _ if value.kind() == Kind::Cell => {
                validate(value.borrow().map_err(locate)?.value(), group, depth + 1)?;
            }
            step => {
                if let (Step::Key(Some(key), _), true) = (step, is_last) {
                    key.value().validate().map_err(|error| within(error, steps))?;
                }
                let part = step.follow(value.0, Time::After).and_then(|it| it.ok_or_else(conflict));
                validate(Value(part.map_err(locate)?), group, depth + 1)?;
            }
        }
    }
    value.check_own_rules().map_err(locate)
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
