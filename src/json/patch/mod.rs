//! Changing a value by JSON: merge patches, JSON Patch, and diffs that are written as JSON Patch.
//!
//! A patch works on an [`Overlay`], which shows the target as its JSON and unfolds only where the patch
//! reaches. What has changed in the end becomes edits to the typed value, so the steps between
//! need not suit its type, and no other part of it is written, read or rebuilt.

mod diff;
mod elements;
mod keep;
mod keys;
mod merge;
mod moves;
mod object;
mod operations;
mod overlay;
mod part;
mod rewrite;
mod row;
mod text;
mod update;

use core::cell::RefCell;

use super::decode::BYTE_ORDER_MARK;
use super::lex::Reader;
use super::{DECODER, Decoder, report, secrets, to_string};
use crate::ops::edit::Edit;
use crate::ops::guard_cache::GuardCache;
use crate::ops::transaction::{Planner, commit};
use crate::{Error, Reflect, Value, ValueMut};
use overlay::Overlay;
use part::Part;
use update::{Sources, Update};

pub use diff::diff;

/// Applies a merge patch (RFC 7396) to `target` in place. After an error, `target` is as it was.
///
/// Objects merge key by key, and any other value replaces what was there. Fields that the patch
/// does not name stay untouched. `null` removes an entry from a map, makes an option `None`, and
/// gives another field the default that it has when decoded. Unknown keys are ignored;
/// [`Decoder::merge`] can refuse them.
///
/// What lies behind a shared cell or lock is changed in place, so every holder sees it. For that
/// the merge waits for a lock, so the calling thread must not hold it.
///
/// ```
/// #[derive(rtype::Reflect)]
/// struct Pool { pub size: u32, pub label: Option<String>, pub is_lazy: bool }
///
/// let mut pool = Pool { size: 4, label: Some("main".into()), is_lazy: true };
/// rtype::json::merge(&mut pool, r#"{"size": 8, "label": null}"#)?;
/// assert_eq!((pool.size, pool.label, pool.is_lazy), (8, None, true));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// With a path and a position in `patch`: those of a [`Decoder`], `ReadOnly` for a private field
/// or where others would stop sharing a cell, `Conflict` for a part that the JSON does not hold and
/// that would be lost, `Busy` for a cell that stays in use, and a validator's.
pub fn merge<T: Reflect + 'static>(target: &mut T, patch: &str) -> Result<(), Error> {
    DECODER.merge(ValueMut::of_static(target), patch)
}

/// Applies a JSON Patch (RFC 6902) to `target` in place. After an error, `target` is as it was.
///
/// Pointers lead into the JSON that `target` is written as. Only the result of all operations must
/// suit its type, and it may have no key that the type does not know.
///
/// ```
/// let mut pair = (vec![1, 2], 0);
/// rtype::json::patch(&mut pair, r#"[
///     {"op": "copy", "from": "/0/1", "path": "/0/0"},
///     {"op": "replace", "path": "/1", "value": 7}
/// ]"#)?;
/// assert_eq!(pair, (vec![2, 1, 2], 7));
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// As for [`merge`]; also `Invalid` for a malformed operation, `NotFound` for a pointer that leads
/// nowhere, and `Conflict` for a `test` that fails.
pub fn patch<T: Reflect + 'static>(target: &mut T, patch: &str) -> Result<(), Error> {
    DECODER.deny_unknown_keys(true).patch(ValueMut::of_static(target), patch)
}

impl Decoder<'_> {
    /// As [`merge`], with these options. It stops at the first part of `patch` that is at fault.
    ///
    /// ```
    /// let mut range = 1..2;
    /// rtype::json::Decoder::new().ignore_case(true).merge(&mut range, r#"{"END": 5}"#)?;
    /// assert_eq!(range, 1..5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`merge`].
    pub fn merge<'v>(&self, target: impl Into<ValueMut<'v>>, patch: &str) -> Result<(), Error> {
        self.change(target.into(), patch, Format::Merge)
    }

    /// As [`merge`](Self::merge), with the JSON of `patch`, which may come from another format. An
    /// error has a path, but no position.
    ///
    /// ```
    /// let (mut range, patch) = (1..2, std::collections::BTreeMap::from([("end", 5)]));
    /// rtype::json::Decoder::new().merge_value(&mut range, &patch)?;
    /// assert_eq!(range, 1..5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`merge`], and those of an [`Encoder`](super::Encoder).
    pub fn merge_value<'v, 'p>(
        &self,
        target: impl Into<ValueMut<'v>>,
        patch: impl Into<Value<'p>>,
    ) -> Result<(), Error> {
        let patch = patch.into();
        self.merge(target, &to_string(patch)?).map_err(|error| secrets::about_value(patch, error))
    }

    /// As [`patch`], with these options. It stops at the first part of `patch` that is at fault.
    ///
    /// ```
    /// let mut any = rtype::Any::new(vec![1_u8]);
    /// let patch = r#"[{"op": "add", "path": "/-", "value": 2}]"#;
    /// rtype::json::Decoder::new().patch(any.value_mut(), patch)?;
    /// assert_eq!(any.take::<Vec<u8>>()?, [1, 2]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`patch`].
    pub fn patch<'v>(&self, target: impl Into<ValueMut<'v>>, patch: &str) -> Result<(), Error> {
        self.change(target.into(), patch, Format::Operations)
    }

    fn change(&self, mut target: ValueMut<'_>, patch: &str, format: Format) -> Result<(), Error> {
        if self.allows_comments {
            return self
                .without_comments(patch, |plain, patch| plain.change(target, patch, format));
        }
        let request = Request { decoder: self, patch, format, sources: RefCell::default() };
        let changed = commit(target.reborrow(), &request);
        changed.map_err(|it| report::finish(it, patch.as_bytes(), secrets::are_in(target.value())))
    }
}

struct Request<'r> {
    decoder: &'r Decoder<'r>,
    patch: &'r str,
    format: Format,
    /// Those of the last plan.
    sources: RefCell<Sources>,
}

impl Planner for Request<'_> {
    fn plan<'h>(
        &'h self,
        guards: GuardCache<'h, '_>,
        target: Value<'h>,
    ) -> Result<Option<Edit>, Error> {
        let context = Context { guards, decoder: self.decoder, format: self.format };
        let (mut document, patch) =
            (Overlay::typed(Part::plain(target), 0), context.read(self.patch)?);
        match self.format {
            Format::Merge => merge::apply(context, &mut document, patch, 0),
            Format::Operations => operations::apply(context, &mut document, patch),
        }?;
        let (edit, sources) = Update::edit_of(context, Part::plain(target), &document)?;
        self.sources.replace(sources);
        Ok(edit)
    }

    fn explain(&self, error: Error) -> Error {
        self.sources.borrow().explain(error)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Merge,
    Operations,
}

/// What all steps of one patch share.
#[derive(Clone, Copy)]
struct Context<'h, 'outer> {
    guards: GuardCache<'h, 'outer>,
    decoder: &'h Decoder<'h>,
    format: Format,
}

impl<'h> Context<'h, '_> {
    /// Checks the syntax of the whole patch, so that unfolding it finds no fault.
    fn read(self, patch: &'h str) -> Result<Overlay<'h>, Error> {
        self.decoder.require_size(patch.len())?;
        let mut reader = Reader::new(patch);
        reader.at = if patch.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        reader.peek();
        let start = reader.at;
        reader.skip(self.decoder.max_depth.try_into().unwrap_or(u32::MAX))?;
        let node = Overlay::text(patch[start..reader.at].into(), Some(start));
        reader.end().map(|()| node)
    }
}

/// Gives `error` this place in the patch, unless it has one.
fn placed(error: Error, at: Option<usize>) -> Error {
    at.into_iter().fold(error, Error::located)
}
