//! Turning the changes in a node into an edit of the typed value that it started as.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::mem::discriminant;

use super::overlay::{Content, Overlay};
use super::part::{Layer, Part};
use super::{Context, placed};
use crate::ops::edit::{Edit, Step};
use crate::ops::reach::Reach;
use crate::ops::{Identity, deeper};
use crate::{Error, ErrorKind, Kind, Path, Segment};

/// Steps in the typed value and in the JSON. Either may stand still.
type Trail = Vec<(Option<Step>, Option<Rc<Segment>>)>;

/// Where the edits are, in the terms of the patch.
#[derive(Default)]
pub(super) struct Sources {
    /// The way to each, and its place in the patch.
    all: Vec<(Trail, Option<usize>)>,
    /// Whether a secret has gone where a validator may not know it for one.
    pub(super) moves_secret: bool,
}

impl Sources {
    /// Gives an error with a path in the typed value the path and the place of the nearest edit.
    pub(super) fn explain(&self, mut error: Error) -> Error {
        let path = core::mem::take(error.path_mut());
        let overlaps = self.all.iter().map(|source| (overlap(&source.0, &path), source));
        let nearest = overlaps.rev().max_by_key(|((count, _), _)| *count);
        let Some(((count, len), (trail, at))) = nearest else { return error };
        let way = trail[..len].iter().filter_map(|(_, segment)| segment.as_deref());
        *error.path_mut() = way.chain(path.segments().skip(count)).cloned().collect();
        placed(error, *at).hidden_if(self.moves_secret)
    }
}

/// How many segments of `path`, in the typed value, lie on `trail`, and in how many steps.
fn overlap(trail: &Trail, path: &Path) -> (usize, usize) {
    let typed = trail.iter().zip(1..);
    let typed = typed.filter_map(|((step, _), len)| Some((step.as_ref()?.segment()?, len)));
    let shared = typed.zip(path.segments()).take_while(|((a, _), b)| a == *b);
    shared.fold((0, 0), |(count, _), ((_, len), _)| (count + 1, len))
}

/// An edit of the current value, or of the part of it that the step leads to.
type Pending = (Option<Step>, Edit);

/// Whether a change could be made, and its edits.
type Outcome = (Result<bool, Error>, Vec<Pending>);

/// Each method that gives a `bool` says whether it could make its change. If it could not, a part
/// around it must be replaced.
pub(super) struct Update<'h, 'outer> {
    pub(super) context: Context<'h, 'outer>,
    trail: Trail,
    /// Those of all values on the trail, outermost first.
    pending: Vec<Pending>,
    pub(super) sources: Sources,
    /// How many untagged variants on the trail may yet give way to others.
    attempts: usize,
    /// What came of each node within those. Finding it again would double the work at each level.
    outcomes: BTreeMap<(*const Overlay<'h>, Identity), Outcome>,
}

impl<'h, 'outer> Update<'h, 'outer> {
    pub(super) fn edit_of(
        context: Context<'h, 'outer>,
        target: Part<'h>,
        document: &Overlay<'h>,
    ) -> Result<(Option<Edit>, Sources), Error> {
        let (trail, pending, sources, outcomes) = Default::default();
        let mut update = Self { context, trail, pending, sources, attempts: 0, outcomes };
        match update.separately(|this| this.node(target, document))? {
            (true, edit) => Ok((edit, update.sources)),
            (false, _) => Err(target.value.ty().is_not("a sized type")),
        }
    }

    /// Runs `then`, and gives its edits as that of one value.
    pub(super) fn separately<R>(
        &mut self,
        then: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<(R, Option<Edit>), Error> {
        let start = self.pending.len();
        let result = then(self);
        let edit = self.fold(start);
        result.map(|result| (result, edit))
    }

    #[inline(never)]
    fn fold(&mut self, start: usize) -> Option<Edit> {
        let (mut whole, mut parts) = (None, Vec::new());
        for (step, edit) in self.pending.drain(start..) {
            match step {
                Some(step) => parts.push((step, edit)),
                None => whole = Some(edit),
            }
        }
        whole.or_else(|| Edit::of(parts))
    }

    /// Runs `then` one step further on.
    pub(super) fn enter<R>(
        &mut self,
        step: Option<Step>,
        segment: Option<Segment>,
        then: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let start = self.push(step, segment)?;
        let result = then(self);
        match self.pop(start) {
            Some(segment) => {
                result.map_err(|it| it.map_all(|it| it.within(Segment::clone(&segment))))
            }
            None => result,
        }
    }

    #[inline(never)]
    pub(super) fn push(
        &mut self,
        step: Option<Step>,
        segment: Option<Segment>,
    ) -> Result<usize, Error> {
        // A step that stands still in the typed value takes about as many more.
        deeper(self.trail.len() / 2)?;
        self.trail.push((step, segment.map(Rc::new)));
        Ok(self.pending.len())
    }

    #[inline(never)]
    fn pop(&mut self, start: usize) -> Option<Rc<Segment>> {
        let (step, segment) = self.trail.pop()?;
        if step.is_some() {
            let edit = self.fold(start);
            self.pending.extend(edit.map(|edit| (step, edit)));
        }
        segment
    }

    /// Where things stand now, for [`leave`](Self::leave).
    pub(super) fn mark(&self) -> (usize, usize) {
        (self.trail.len(), self.pending.len())
    }

    /// Takes back the steps, none of them in the JSON, that were pushed right after `mark`.
    pub(super) fn leave(&mut self, (len, start): (usize, usize)) {
        while self.trail.len() > len {
            self.pop(start);
        }
    }

    pub(super) fn edit(&mut self, edit: Edit, at: Option<usize>) {
        self.pending.push((None, edit));
        self.sources.all.push((self.trail.clone(), at));
    }

    /// Makes `part` what `node` says.
    pub(super) fn node(&mut self, part: Part<'h>, node: &Overlay<'h>) -> Result<bool, Error> {
        let is_back = |origin: Part<'h>| {
            !origin.is_copy
                && Identity::of(origin.value) == Identity::of(part.value)
                && discriminant(&origin.view) == discriminant(&part.view)
        };
        let updated = match node.home.is_some() || node.origin.is_some_and(is_back) {
            true => self.changes(part, node),
            false => self.set_from_patch(part, node),
        };
        updated.map_err(|error| {
            placed(error, node.at).hidden_if(node.is_secret || part.value.flags().is_secret())
        })
    }

    /// A shared cell that was set and moved here takes the place of `part`, with its sharing.
    #[inline(never)]
    fn set_from_patch(&mut self, part: Part<'h>, node: &Overlay<'h>) -> Result<bool, Error> {
        let is_other = |old: &Part<'h>| Identity::of(old.value) != Identity::of(part.value);
        if !(part.can_be_replaced() && node.overwrites.as_deref().is_some_and(is_other)) {
            return self.replace(part, node);
        }
        let new = self.arriving(part.reading(), node)?;
        self.edit(Edit::Replace(new), node.at);
        Ok(true)
    }

    /// Makes the changes within `node` to `part`, which it started as.
    pub(super) fn changes(&mut self, part: Part<'h>, node: &Overlay<'h>) -> Result<bool, Error> {
        if !node.is_changed {
            return Ok(true);
        }
        let start = self.pending.len();
        if let Some(outcome) = self.recall(part, node) {
            return outcome;
        }
        let outcome = match &node.content {
            Content::Object(object) => self.object(part, object, node.at),
            Content::Array(elements) => self.array(part, node, elements),
            Content::Typed(_) | Content::Text(_) => self.replace(part, node),
        };
        if self.attempts > 0 {
            self.remember(part, node, &outcome, start);
        }
        outcome
    }

    #[inline(never)]
    fn recall(&mut self, part: Part<'h>, node: &Overlay<'h>) -> Option<Result<bool, Error>> {
        let (outcome, edits) =
            self.outcomes.get(&(core::ptr::from_ref(node), Identity::of(part.value)))?;
        self.pending.extend_from_slice(edits);
        Some(outcome.clone())
    }

    #[inline(never)]
    fn remember(
        &mut self,
        part: Part<'h>,
        node: &Overlay<'h>,
        outcome: &Result<bool, Error>,
        start: usize,
    ) {
        let key = (core::ptr::from_ref(node), Identity::of(part.value));
        self.outcomes.insert(key, (outcome.clone(), self.pending[start..].to_vec()));
    }

    /// Keeps the edits of `attempt` only if it makes its change. For an untagged variant an error
    /// about the value only means that another variant may fit.
    pub(super) fn attempt(
        &mut self,
        part: Part<'h>,
        attempt: impl FnOnce(&mut Self) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let is_untagged = part.variants().is_some_and(|(_, case)| case.is_untagged);
        let start = self.pending.len();
        self.attempts += usize::from(is_untagged);
        let attempted = attempt(self);
        self.attempts -= usize::from(is_untagged);
        let is_final = |error: &Error| {
            !is_untagged
                || matches!(
                    error.kind(),
                    ErrorKind::Busy | ErrorKind::TooDeep | ErrorKind::ReadOnly
                )
        };
        let is_made =
            attempted.or_else(|error| if is_final(&error) { Err(error) } else { Ok(false) })?;
        if !is_made {
            self.pending.truncate(start);
        }
        Ok(is_made)
    }

    #[inline(never)]
    pub(super) fn replace(&mut self, part: Part<'h>, node: &Overlay<'h>) -> Result<bool, Error> {
        if !part.can_be_replaced() {
            return Ok(false);
        }
        // The cell is set here, and must not be set again as a part of the new value.
        if node.overwrites.is_some() && !node.is_from_patch() {
            return self.replace(part, &node.without_overwrites());
        }
        // A pointer that moves takes its sharing along.
        let brings_cells =
            |origin: Part<'h>| !origin.is_copy && Reach::of(origin.value.ty()).may_have_cell();
        if node.origin.is_some_and(brings_cells) {
            let new = self.value(part.reading(), node)?;
            self.edit(Edit::Replace(new), node.at);
            return Ok(true);
        }
        if node.origin.is_none()
            && self.has_more_to_keep(part, node)?
            && let Layer::Wrapper(step, inner) = part.layer(self.context.guards)?
            && self.enter(step, None, |this| this.replace(inner, node))?
        {
            return Ok(true);
        }
        let new = self.value(part.reading(), node)?;
        match node.is_from_patch() {
            true => self.put_if_changed(part, new, node.at),
            false => self.put(part.value, new, node.at),
        }
        .map(|()| true)
    }

    /// Whether one of the wrappers of `part` is more than it looks like in JSON: a weak pointer, or
    /// a newtype with further fields.
    fn has_more_to_keep(&self, mut part: Part<'h>, node: &Overlay<'h>) -> Result<bool, Error> {
        let mut depth = 0;
        loop {
            let (kind, fields) =
                (part.value.kind(), part.value.ty().record().map_or(&[][..], |it| it.all));
            let is_replaced = match kind {
                Kind::Option | Kind::Weak => node.is_null(),
                _ => !matches!(kind, Kind::Pointer | Kind::Cell | Kind::Struct),
            };
            let layer = if is_replaced { Layer::Whole } else { part.layer(self.context.guards)? };
            let Layer::Wrapper(_, inner) = layer else { return Ok(false) };
            let has_state =
                fields.iter().filter(|def| def.descriptor.layout.size() > 0).count() > 1;
            if kind == Kind::Weak || has_state && !inner.value.flags().is_read_only() {
                return Ok(true);
            }
            (part, depth) = (inner, deeper(depth)?);
        }
    }
}
