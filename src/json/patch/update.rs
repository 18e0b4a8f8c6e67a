//! Turning the changes in a node into edits to the typed value that it started as.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::node::{Content, Node};
use super::part::{Layer, Part, View};
use super::row::Row;
use super::text::Text;
use super::{Context, placed};
use crate::json::report::map_all;
use crate::json::secrets::hide_if;
use crate::ops::deeper;
use crate::ops::journal::{Action, Edit, Step, commit, owns_inner};
use crate::{Any, Error, Kind, Path, Segment, Type, ValueMut};

/// How to change what lies behind a pointer that others may share.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    InPlace,
    OnCopy,
}

#[derive(Default)]
pub(super) struct Edits {
    list: Vec<Edit>,
    /// One for each edit.
    sources: Vec<Source>,
    pub(super) pass_shared_pointer: bool,
}

/// Steps in the typed value and in the JSON. Either may stand still.
type Trail = Vec<(Option<Step>, Option<Rc<Segment>>)>;

/// Where an edit is, in the terms of the patch.
struct Source {
    trail: Trail,
    at: Option<usize>,
}

impl Source {
    /// How many segments of `path`, in the typed value, lie on the trail, and in how many steps.
    fn overlap(&self, path: &Path) -> (usize, usize) {
        let typed = self.trail.iter().zip(1..);
        let typed = typed.filter_map(|((step, _), len)| Some((step.as_ref()?.segment()?, len)));
        let shared = typed.zip(path.segments()).take_while(|((a, _), b)| a == *b);
        shared.fold((0, 0), |(count, _), ((_, len), _)| (count + 1, len))
    }
}

impl Edits {
    pub(super) fn commit(self, target: ValueMut<'_>) -> Result<(), Error> {
        commit(target, self.list).map_err(|mut error| {
            let path = core::mem::take(error.path_mut());
            let overlaps = self.sources.iter().map(|source| (source.overlap(&path), source));
            let nearest = overlaps.rev().max_by_key(|((count, _), _)| *count);
            let Some(((count, len), Source { trail, at })) = nearest else { return error };
            let way = trail[..len].iter().filter_map(|(_, segment)| segment.as_deref());
            *error.path_mut() = way.chain(path.segments().skip(count)).cloned().collect();
            placed(error, *at)
        })
    }
}

/// Each method that gives a `bool` says whether it could make its change. If it could not, a part
/// around it must be replaced.
pub(super) struct Update<'h, 'outer> {
    pub(super) context: Context<'h, 'outer>,
    sharing: Sharing,
    trail: Trail,
    edits: Edits,
}

impl<'h, 'outer> Update<'h, 'outer> {
    pub(super) fn edits(
        context: Context<'h, 'outer>,
        sharing: Sharing,
        target: Part<'h>,
        document: &Node<'h>,
    ) -> Result<Edits, Error> {
        let mut update = Self { context, sharing, trail: Vec::new(), edits: Edits::default() };
        match update.node(target, document)? {
            true => Ok(update.edits),
            false => Err(target.value.ty().is_not("a sized type")),
        }
    }

    pub(super) fn node(&mut self, part: Part<'h>, node: &Node<'h>) -> Result<bool, Error> {
        let updated = match &node.content {
            _ if node.is_untouched() => Ok(true),
            Content::Object(object) if node.home.is_some() => self.object(part, object, node.at),
            Content::Array(elements) if node.home.is_some() => self.array(part, node, elements),
            _ => self.replace(part, node),
        };
        updated.map_err(|error| {
            hide_if(node.is_secret || part.value.flags().is_secret(), placed(error, node.at))
        })
    }

    /// Runs `then` one step further on.
    pub(super) fn enter<R>(
        &mut self,
        step: Option<Step>,
        segment: Option<Segment>,
        then: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        deeper(self.trail.len())?;
        self.trail.push((step, segment.map(Rc::new)));
        let result = then(self);
        match self.trail.pop() {
            Some((_, Some(segment))) => {
                result.map_err(|it| map_all(it, |it| it.within(Segment::clone(&segment))))
            }
            _ => result,
        }
    }

    pub(super) fn edit(&mut self, action: Action, at: Option<usize>) {
        let steps = self.trail.iter().filter_map(|(step, _)| step.clone()).collect();
        self.edits.list.push(Edit { steps, action });
        self.edits.sources.push(Source { trail: self.trail.clone(), at });
    }

    /// Keeps the edits of `attempt` only if it makes its change. For an untagged variant an error
    /// only means that another variant may fit.
    pub(super) fn attempt(
        &mut self,
        part: Part<'h>,
        attempt: impl FnOnce(&mut Self) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let (start, attempted) = (self.edits.list.len(), attempt(self));
        let is_untagged = part.variants().is_some_and(|(_, case)| case.is_untagged);
        let is_made = if is_untagged { attempted.unwrap_or(false) } else { attempted? };
        if !is_made {
            self.edits.list.truncate(start);
            self.edits.sources.truncate(start);
        }
        Ok(is_made)
    }

    /// Runs `then` on what `wrapper` holds.
    pub(super) fn through(
        &mut self,
        wrapper: Part<'h>,
        step: Option<Step>,
        then: impl FnOnce(&mut Self) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let is_shared = !owns_inner(wrapper.value.ty());
        self.edits.pass_shared_pointer |= is_shared;
        if !is_shared || self.sharing == Sharing::InPlace {
            return self.enter(step, None, then);
        }
        let mut inner = Self { trail: Vec::new(), edits: Edits::default(), ..*self };
        // The empty steps keep the count of the depth.
        inner.trail.resize(self.trail.len(), (None, None));
        let is_made = inner.enter(step, None, then)?;
        if let (true, Some(&Source { at, .. })) = (is_made, inner.edits.sources.first()) {
            let mut copy = self.context.holds.deep_clone(wrapper.value)?;
            inner.edits.commit(copy.value_mut())?;
            self.edit(Action::Replace(copy), at);
        }
        Ok(is_made)
    }

    /// The value that `node` stands for. A typed part that only moved keeps its skipped fields.
    pub(super) fn value(&self, view: View, ty: Type, node: &Node<'h>) -> Result<Any, Error> {
        if let (View::Plain, Some(Part { value, view: View::Plain })) = (view, node.origin)
            && !node.is_changed
            && value.ty() == ty
            && let Ok(copy) = self.context.holds.deep_clone(value)
        {
            return Ok(copy);
        }
        Text::of(self.context, node)?.decode(self.context, view, ty)
    }

    fn replace(&mut self, part: Part<'h>, node: &Node<'h>) -> Result<bool, Error> {
        if part.can_be_replaced() {
            let value = self.value(part.view, part.value.ty(), node)?;
            self.edit(Action::Replace(value), node.at);
        }
        Ok(part.can_be_replaced())
    }

    fn array(
        &mut self,
        part: Part<'h>,
        node: &Node<'h>,
        elements: &Row<Box<Node<'h>>>,
    ) -> Result<bool, Error> {
        let is_made = self.attempt(part, |this| match part.layer(this.context.holds)? {
            Layer::Wrapper(step, inner) => {
                this.through(part, step, |this| this.array(inner, node, elements))
            }
            Layer::Elements(old) if part.value.kind() == Kind::List => {
                this.list(part.value.ty().element()?, &old, elements, node.at)
            }
            Layer::Elements(old) if old.len() == elements.len() => this.row(old, elements),
            _ => Ok(false),
        })?;
        Ok(is_made || self.replace(part, node)?)
    }

    /// Updates elements whose number is fixed.
    fn row(&mut self, old: Vec<(Step, Part<'h>)>, new: &Row<Box<Node<'h>>>) -> Result<bool, Error> {
        for (index, ((step, part), node)) in old.into_iter().zip(new.iter()).enumerate() {
            self.enter(Some(step), Some(Segment::Index(index)), |this| match node.home {
                Some(home) if home != index => this.replace(part, node),
                _ => this.node(part, node),
            })?;
        }
        Ok(true)
    }

    fn list(
        &mut self,
        ty: Type,
        old: &[(Step, Part<'h>)],
        new: &Row<Box<Node<'h>>>,
        at: Option<usize>,
    ) -> Result<bool, Error> {
        let mut before = 0;
        for (now, node) in new.iter().map(Some).chain([None]).enumerate() {
            let segment = || Some(Segment::Index(now));
            let kept = node.map_or(Some(old.len()), |node| node.home);
            while Some(before) < kept {
                self.enter(Some(Step::Index { before, now }), segment(), |this| {
                    this.edit(Action::Remove, at);
                    Ok(())
                })?;
                before += 1;
            }
            let Some(node) = node else { break };
            if !node.is_untouched() {
                self.enter(Some(Step::Index { before, now }), segment(), |this| match kept {
                    Some(home) => this.node(old[home].1, node).map(drop),
                    None => this.insert(ty, node),
                })?;
            }
            before += usize::from(kept.is_some());
        }
        Ok(true)
    }

    pub(super) fn insert(&mut self, ty: Type, node: &Node<'h>) -> Result<(), Error> {
        let value = self.value(View::Plain, ty, node).map_err(|error| placed(error, node.at))?;
        self.edit(Action::Insert(value), node.at);
        Ok(())
    }
}
