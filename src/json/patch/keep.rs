//! Making new values that keep what their JSON does not show.
//!
//! A value that a patch moves is copied, and the patch's changes are made to the copy. Any other is
//! decoded, and then each typed part that stands in its JSON takes the place of what was read for
//! it. So `Basic { user }`, merged with `{"type": "Digest"}`, becomes `Digest { user }` with that
//! very `user`, skipped fields and all.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::elements::key_step;
use super::object::{Entry, Item};
use super::overlay::{Content, Overlay};
use super::part::{Keyed, Layer, Part, Presence, Reading, encode_key};
use super::rewrite::{is_lost, require_kept};
use super::row::Row;
use super::text::Text;
use super::update::Update;
use crate::descriptor::attr::find_attr;
use crate::ops::clone::Cloning;
use crate::ops::edit::{Edit, New, Step};
use crate::ops::equal::entries;
use crate::ops::guard_cache::GuardCache;
use crate::ops::reach::Reach;
use crate::ops::{deeper, is_shared, skipped};
use crate::value::locks::Wait;
use crate::wire::body::{Body, Member, Role};
use crate::wire::{Form, Model, Side};
use crate::{Any, Error, ErrorKind, Field, Kind, Segment, Value};

/// The entries of an object that no part of a new value has taken yet.
pub(super) type Entries<'n, 'h> = BTreeMap<&'n str, &'n Entry<'h>>;

pub(super) fn by_key<'n, 'h>(items: &'n [Item<'_, 'h>]) -> Entries<'n, 'h> {
    items.iter().map(|(key, entry)| (&**key, &**entry)).collect()
}

impl<'h> Update<'h, '_> {
    /// The value that `node` stands for.
    pub(super) fn value(&mut self, reading: Reading, node: &Overlay<'h>) -> Result<New, Error> {
        self.sources.moves_secret |= node.is_secret && node.origin.is_some();
        if let Some(new) = self.moved(reading, node)? {
            return Ok(new);
        }
        let value = self.decode(reading, node)?;
        if node.is_from_patch() {
            return Ok(value.into());
        }
        self.grafted(value, reading, |this, guards, new| this.graft_parts(guards, new, node))
    }

    /// The same for a node that is not in the place of the part that it overwrites.
    pub(super) fn arriving(&mut self, reading: Reading, node: &Overlay<'h>) -> Result<New, Error> {
        if let Some(new) = self.overwritten(reading, node)? {
            return Ok(new);
        }
        if node.overwrites.is_none() || !node.is_from_patch() {
            return self.value(reading, node);
        }
        let value = self.decode(reading, node)?;
        self.grafted(value, reading, |this, guards, new| this.graft_parts(guards, new, node))
    }

    /// Another pointer to the cell that `node` overwrites, with the edit that sets its content.
    #[inline(never)]
    fn overwritten(&mut self, reading: Reading, node: &Overlay<'h>) -> Result<Option<New>, Error> {
        let Some(old) = self.unwrapped_as(reading, node.overwrites.as_deref().copied())? else {
            return Ok(None);
        };
        match self.separately(|this| this.replace(old, node))? {
            (true, edit @ Some(Edit::Parts(_))) => {
                Ok(Some(New::edited(old.value.shallow_clone()?, edit)))
            }
            _ => Ok(None),
        }
    }

    /// `part`, or what it wraps, if that is read in this way.
    fn unwrapped_as(
        &self,
        reading: Reading,
        part: Option<Part<'h>>,
    ) -> Result<Option<Part<'h>>, Error> {
        let Some(mut part) = part.filter(|_| reading.ty.is_sized()) else { return Ok(None) };
        let mut depth = 0;
        while !reading.is_that_of(part) {
            let Layer::Wrapper(_, inner) = part.layer(self.context.guards)? else {
                return Ok(None);
            };
            (part, depth) = (inner, deeper(depth)?);
        }
        Ok(Some(part))
    }

    #[inline(never)]
    fn decode(&mut self, reading: Reading, node: &Overlay<'h>) -> Result<Any, Error> {
        let text = Text::for_reading(self.context, node, reading)?;
        self.sources.moves_secret |= text.has_secret && !node.is_from_patch();
        text.decode(self.context, reading)
    }

    /// A copy of the typed part that `node` started as, with the patch's changes, if it is of the
    /// wanted type.
    #[inline(never)]
    fn moved(&mut self, reading: Reading, node: &Overlay<'h>) -> Result<Option<New>, Error> {
        let Some((origin, copy)) = self.copy_of_origin(reading, node)? else { return Ok(None) };
        let (is_made, edit) = self.separately(|this| this.changes(origin, node))?;
        Ok(is_made.then(|| New::edited(copy, edit)))
    }

    /// It fails if there can be no copy, and decoding would lose something.
    #[inline(never)]
    fn copy_of_origin(
        &self,
        reading: Reading,
        node: &Overlay<'h>,
    ) -> Result<Option<(Part<'h>, Any)>, Error> {
        let guards = self.context.guards;
        let Some(origin) = self.unwrapped_as(reading, node.origin)? else { return Ok(None) };
        let copy = match origin.is_copy {
            true => Cloning::deep(guards.open()).run(origin.value),
            false => origin.value.shallow_clone(),
        };
        match copy {
            Ok(copy) => Ok(Some((origin, copy))),
            Err(error) if error.kind() == ErrorKind::Busy => Err(error),
            Err(_) if origin.is_copy => Ok(None),
            Err(_) => {
                let read_back = reading.decode(self.context.decoder, &origin.encode(guards)?)?;
                let (old, new) = (origin.value, read_back.value());
                GuardCache::waiting(Wait::IfIdle, |guards| require_kept(guards, old, new, 0))
                    .map(|()| None)
            }
        }
    }

    /// `value`, with the edits that `graft` makes to it.
    pub(super) fn grafted(
        &mut self,
        value: Any,
        reading: Reading,
        graft: impl for<'n, 'outer> FnOnce(
            &mut Self,
            GuardCache<'n, 'outer>,
            Part<'n>,
        ) -> Result<(), Error>,
    ) -> Result<New, Error> {
        let new = reading.part(value.value());
        let ((), edit) = self.separately(|this| {
            GuardCache::waiting(Wait::IfIdle, |guards| graft(this, guards, new))
        })?;
        Ok(New::edited(value, edit))
    }

    /// Puts the typed parts in `node` in place of those of `new`, which was decoded from it.
    fn graft<'n>(
        &mut self,
        guards: GuardCache<'n, '_>,
        new: Part<'n>,
        node: &Overlay<'h>,
    ) -> Result<(), Error> {
        if node.is_from_patch() && node.overwrites.is_none()
            || Reach::of(new.value.ty()).is_plain_data
            || self.graft_whole(new, node)?
        {
            return Ok(());
        }
        self.graft_parts(guards, new, node)
    }

    fn graft_whole(&mut self, new: Part<'_>, node: &Overlay<'h>) -> Result<bool, Error> {
        let moved = match self.overwritten(new.reading(), node)? {
            None => self.moved(new.reading(), node)?,
            set => set,
        };
        Ok(moved.map(|moved| self.edit(Edit::Replace(moved), node.at)).is_some())
    }

    pub(super) fn graft_parts<'n>(
        &mut self,
        guards: GuardCache<'n, '_>,
        new: Part<'n>,
        node: &Overlay<'h>,
    ) -> Result<(), Error> {
        match (&new.layer(guards)?, &node.content) {
            _ if Reach::of(new.value.ty()).is_plain_data => Ok(()),
            (Layer::Whole, _) => Ok(()),
            (_, Content::Text(_)) if node.overwrites.is_none() => Ok(()),
            (Layer::Wrapper(step, inner), _) => {
                self.enter(step.clone(), None, |this| this.graft(guards, *inner, node))
            }
            (_, Content::Text(_)) => Ok(()),
            (_, Content::Typed(_)) => self.graft_parts(guards, new, &*node.unfolded(self.context)?),
            (_, Content::Object(object)) => {
                self.graft_keys(guards, new, &mut by_key(&object.all_items()?))
            }
            (layer, Content::Array(row)) => self.graft_elements(guards, &elements(new, layer), row),
        }
    }

    fn graft_elements<'n>(
        &mut self,
        guards: GuardCache<'n, '_>,
        new: &[(Step, Part<'n>)],
        row: &Row<'h>,
    ) -> Result<(), Error> {
        let mut nodes = row.nodes();
        for (index, (step, part)) in new.iter().enumerate() {
            let Some(node) = nodes.next() else { break };
            self.enter(Some(step.clone()), Some(Segment::Index(index)), |this| {
                this.graft(guards, *part, &*node?)
            })?;
        }
        Ok(())
    }

    pub(super) fn graft_keys<'n>(
        &mut self,
        guards: GuardCache<'n, '_>,
        new: Part<'n>,
        given: &mut Entries<'_, 'h>,
    ) -> Result<(), Error> {
        for place in &places(guards, new, given)? {
            self.enter(place.step.clone(), place.segment.clone(), |this| match place.entry {
                None => this.graft_keys(guards, place.part, given),
                Some(Entry { node: Some(node), presence: Presence::Written, .. }) => {
                    this.graft(guards, place.part, node)
                }
                Some(Entry { node: Some(node), .. }) => {
                    this.graft_whole(place.part, node).map(drop)
                }
                Some(_) => Ok(()),
            })?;
        }
        Ok(())
    }

    /// Gives `new` the fields of `old` that both have and that no key stands for. A variant with a
    /// name of its own as its key is a new object, and takes nothing over.
    pub(super) fn graft_skipped(
        &mut self,
        old: Value<'h>,
        new: Value<'_>,
        at: Option<usize>,
    ) -> Result<(), Error> {
        let (Some(from), Some(to)) = (written_body(old), written_body(new)) else { return Ok(()) };
        if let Form::Enum(all) = &Model::of(old.ty(), Side::Write).form
            && from.variant != to.variant
            && all.case_of(old)?.is_keyed_by_name()
        {
            return Ok(());
        }
        if let Some((_, def)) =
            skipped(from.record).find(|(_, a)| skipped(to.record).any(|(_, b)| a.name == b.name))
        {
            return Err(is_lost().within(Segment::field(def.name)));
        }
        let unwritten = |body: &'static Body| body.members.iter().filter(|it| is_off_wire(it));
        for member in unwritten(to) {
            let is_like = |field: Field| {
                field.name() == member.field.name() && field.ty() == member.field.ty()
            };
            let Some(source) = unwritten(from).find(|it| is_like(it.field)) else { continue };
            self.enter(
                Some(Step::Field(member.field, to.variant)),
                Some(Segment::field(member.key)),
                |this| {
                    this.edit(Edit::Replace(source.of(old)?.shallow_clone()?.into()), at);
                    Ok(())
                },
            )?;
        }
        Ok(())
    }

    /// Decodes `part` anew from an array that its elements could not take one by one.
    #[inline(never)]
    pub(super) fn rebuild_array(
        &mut self,
        part: Part<'h>,
        node: &Overlay<'h>,
    ) -> Result<(), Error> {
        let value = self.decode(part.reading(), node)?;
        if part.is_read_whole(self.context.guards)? {
            return self.rewrite(part, value, &Entries::new(), node.at);
        }
        let new = self.grafted(value, part.reading(), |this, guards, new| {
            this.graft_parts(guards, new, node)?;
            this.graft_skipped(part.value, new.value, node.at)
        })?;
        self.put(part.value, new, node.at)
    }

    /// Replaces `old` by `new`, which has no edit to come, unless that changes nothing. In a cell it
    /// always counts, since another way to the cell may contradict it.
    #[inline(never)]
    pub(super) fn put_if_changed(
        &mut self,
        old: Part<'h>,
        new: New,
        at: Option<usize>,
    ) -> Result<(), Error> {
        let reach = Reach::of(old.value.ty());
        let is_same = |new: Value<'_>| old.value.is_same(new).unwrap_or(false);
        if !(old.is_in_cell || reach.may_have_cell() || reach.has_skipped || reach.has_weak)
            && new.read(|_, new| Ok(new.is_some_and(is_same)))?
        {
            return Ok(());
        }
        self.put(old.value, new, at)
    }

    /// Replaces `old` by `new`. Of a cell in some wrappers, which others may share, it replaces the content.
    #[inline(never)]
    pub(super) fn put(
        &mut self,
        old: Value<'h>,
        mut new: New,
        at: Option<usize>,
    ) -> Result<(), Error> {
        let mut steps = Vec::new();
        if Reach::of(old.ty()).may_have_cell() {
            let (way, copy) =
                new.read(|guards, new| way_into_cell(self.context.guards, old, guards, new))?;
            (new, steps) = (copy.map_or_else(|| new.part(&way), New::from), way);
        }
        self.put_at(&steps, new, at)
    }

    fn put_at(&mut self, steps: &[Step], new: New, at: Option<usize>) -> Result<(), Error> {
        let Some((step, rest)) = steps.split_first() else {
            self.edit(Edit::Replace(new), at);
            return Ok(());
        };
        self.enter(Some(step.clone()), None, |this| this.put_at(rest, new, at))
    }
}

/// The elements of `part`, whose layer this is. The members of a set cannot be replaced.
fn elements<'n>(part: Part<'n>, layer: &Layer<'n>) -> Vec<(Step, Part<'n>)> {
    match layer {
        Layer::Elements(all) => all.clone(),
        Layer::Sequence if part.value.kind() != Kind::Set => {
            let all = part.value.elements().into_iter().flatten().enumerate();
            all.map(|(index, it)| (Step::index(index), part.element(it))).collect()
        }
        _ => Vec::new(),
    }
}

/// A part of a new value that was read from an entry, or else from some of those that are left.
struct Place<'n, 'e, 'h> {
    step: Option<Step>,
    segment: Option<Segment>,
    part: Part<'n>,
    entry: Option<&'e Entry<'h>>,
}

/// The parts of `new` that were read from `given`, which lose the entries that those take.
#[inline(never)]
fn places<'n, 'e, 'h>(
    guards: GuardCache<'n, '_>,
    new: Part<'n>,
    given: &mut Entries<'e, 'h>,
) -> Result<Vec<Place<'n, 'e, 'h>>, Error> {
    let (mut all, inner) =
        (Vec::new(), |step, part| Place { step, segment: None, part, entry: None });
    match new.layer(guards)? {
        Layer::Wrapper(step, part) => all.push(inner(step, part)),
        Layer::Record(record) => {
            for Keyed { key, names, field, part, .. } in record.keyed {
                let entry = [key].into_iter().chain(names).find_map(|name| given.remove(name));
                let (step, segment) = (field.unzip().0, Some(Segment::field(key)));
                all.extend(entry.is_some().then_some(Place { step, segment, part, entry }));
            }
            all.extend(record.flattened.into_iter().map(|it| inner(it.step, it.part)));
        }
        Layer::Map if !Reach::of(new.value.ty().element()?).is_plain_data => {
            for (key, value) in entries(new.value) {
                let entry = given.remove(&*encode_key(key)?);
                if entry
                    .and_then(Entry::visible)
                    .is_some_and(|node| !node.is_from_patch() || node.overwrites.is_some())
                {
                    let (step, segment) = key_step(new.value, key.shallow_clone()?, None);
                    all.push(Place {
                        step: Some(step),
                        segment: Some(segment),
                        part: new.element(value),
                        entry,
                    });
                }
            }
        }
        _ => {}
    }
    Ok(all)
}

/// Whether `member` is neither written nor read.
fn is_off_wire(member: &Member) -> bool {
    let attrs = member.field.declared();
    matches!(member.role, Role::Skipped)
        && (find_attr!(attrs, SkipReading) || !find_attr!(attrs, SkipWriting))
}

/// How the fields of a struct, or of its current variant, are written.
pub(super) fn written_body(value: Value<'_>) -> Option<&'static Body> {
    match &Model::of(value.ty(), Side::Write).form {
        Form::Struct(body) => Some(body),
        Form::Enum(variants) => Some(&variants.cases[value.0.variant_index()?].body),
        _ => None,
    }
}

/// The steps through the wrappers of both values into their last cell. With them
/// comes a copy of what `new` has there, if that is shared too and so cannot be taken.
fn way_into_cell<'o, 'n>(
    old_holds: GuardCache<'o, '_>,
    old: Value<'o>,
    new_holds: GuardCache<'n, '_>,
    new: Option<Value<'n>>,
) -> Result<(Vec<Step>, Option<Any>), Error> {
    let (mut steps, mut found, mut next) = (Vec::new(), (0, None), Some(old).zip(new));
    let mut is_new_shared = false;
    while let Some((old, new)) = next.filter(|(old, _)| !old.flags().is_sticky_read_only()) {
        deeper(steps.len())?;
        is_new_shared |= is_shared(new);
        let (step, inner) = match (old.kind(), old.ty().record()) {
            (Kind::Option | Kind::Pointer | Kind::Cell | Kind::Interface, _) => {
                let inner = old_holds.inner(old)?.zip(new_holds.inner(new)?);
                (inner.map(|(it, _)| Step::Inner(it.ty())), inner.filter(|(a, b)| a.ty() == b.ty()))
            }
            (Kind::Struct, Some(record)) if record.all.len() == 1 => {
                let step = old.ty().fields().next().map(|field| Step::Field(field, None));
                (step, old.0.field_at(0).map(Value).zip(new.0.field_at(0).map(Value)))
            }
            _ => break,
        };
        steps.extend(step);
        next = inner;
        if let (Kind::Cell, Some((_, content))) = (old.kind(), inner) {
            found = (steps.len(), is_new_shared.then_some(content));
        }
    }
    steps.truncate(found.0);
    Ok((steps, found.1.map(Value::shallow_clone).transpose()?))
}
