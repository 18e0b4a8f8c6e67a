//! Reading the members of a struct, tuple or variant, in safe code.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::failure::{Failure, Faults, Outcome, Read};
use super::plan::{BodyPlan, Part, Step};
use super::{Parser, Source};
use crate::json::op::{Op, Room};
use crate::value::slot::Slot;
use crate::wire::body::{Absence, Arrangement, Body, Member};
use crate::wire::draft::Draft;
use crate::wire::marks::Marks;
use crate::wire::names::same_letters;
use crate::wire::{Model, Side};
use crate::{Error, Kind};

/// A hint is looked for among this many unknown keys.
const MOST_COMPARED_KEYS: usize = 256;

impl<'de> Parser<'de, '_> {
    #[inline]
    pub(super) fn body<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        match (plan.body.arrangement, &*plan.steps) {
            (Arrangement::Keyed, _) => self.keyed(plan, slot, source, room),
            (Arrangement::Newtype, [only])
                if source == Source::Input && self.reads_plainly(only) =>
            {
                self.plain_newtype(plan, slot, self.wrapped(room)?)
            }
            (Arrangement::Newtype | Arrangement::Transparent(_), [only, ..]) => {
                self.newtype(plan.body, only, slot, source, room)
            }
            (Arrangement::Positional, _) => self.positional(plan, slot, source, room),
            _ => self.unit(plan.body, slot, source),
        }
    }

    #[inline(never)]
    fn unit<'s>(&mut self, body: &'static Body, slot: Slot<'s>, source: Source) -> Read<'s> {
        match source {
            // As in serde, only a unit variant passes over other keys.
            Source::Entries { first, is_last: true }
                if self.options.denies_unknown || body.variant.is_none() =>
            {
                self.deny_unused(body, first)?;
            }
            Source::Entries { .. } => {}
            Source::Tail if body.ty.kind() == Kind::Tuple => {
                return Err(self.mismatch("an object", body.ty));
            }
            Source::Tail if self.input.more(b']')? => return Err(self.too_many(body.ty, 1)),
            Source::Tail => {}
            _ if self.input.eat_null() => {}
            _ => return Err(self.mismatch("`null`", body.ty)),
        }
        Ok(Draft::new(slot, body)?.finish()?)
    }

    #[inline(never)]
    fn newtype<'s>(
        &mut self,
        body: &'static Body,
        only: &Step,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        Draft::of_content(slot, body, |slot| self.content(only, slot, source, self.wrapped(room)?))
            .map_err(|failure| failure.hidden_if(only.member.field.is_secret()))
    }

    /// Reads the value of a member, and runs the field's validators.
    #[inline]
    pub(super) fn member<'s>(
        &mut self,
        step: &Step,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        self.input.peek();
        let start = self.input.at;
        let read = self.content(step, slot, source, room);
        read.and_then(|filled| Ok(step.member.checked(filled)?))
            .map_err(|failure| failure.at(start))
    }

    #[inline]
    fn content<'s>(&mut self, step: &Step, slot: Slot<'s>, source: Source, room: Room) -> Read<'s> {
        match step.member.serde {
            Some(hook) => self.by_serde(hook, slot, source, room),
            None if step.member.is_quoted => self.read(&step.link, slot, Source::Quoted, room),
            None => self.read(&step.link, slot, source, room),
        }
    }

    /// Reads the member of `step` into `draft`.
    #[inline]
    fn fill(&mut self, draft: &mut Draft<'_>, step: &Step, room: Room) -> Outcome {
        (draft.fill(step.index, |slot| self.member(step, slot, Source::Input, room)))
            .map_err(|failure| failure.in_member(step))
    }

    /// Reads the members one after another. Those that have a default may be left off the end.
    #[inline(never)]
    fn positional<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let start = self.input.at;
        let (mut more, room) = self.open_array(plan.body.ty, source, room)?;
        let (mut draft, mut faults) = (Draft::new(slot, plan.body)?, Faults::default());
        for (given, step) in plan.steps.iter().enumerate() {
            if !more {
                (self.require_no_more_steps(plan, given, start))
                    .or_else(|failure| self.collect(&mut faults, failure))?;
                break;
            }
            let value_start = self.input.at;
            self.fill(&mut draft, step, room)
                .or_else(|failure| self.recover(&mut faults, failure, value_start, room))?;
            more = self.more(b']', &mut faults)?;
        }
        if more {
            self.collect(&mut faults, self.too_many(plan.body.ty, plan.steps.len()))?;
        }
        faults.finish()?;
        Ok(draft.finish()?)
    }

    /// Fails if the array at `start`, which ended after `given` elements, needs another.
    #[cold]
    pub(super) fn require_no_more_steps(
        &self,
        plan: &BodyPlan,
        given: usize,
        start: usize,
    ) -> Outcome {
        let is_needed = |step: &Step| {
            matches!(plan.body.absence(step.member), Absence::Required | Absence::Null)
        };
        match plan.steps[given..].iter().any(is_needed) {
            true => Err(self.too_few(plan.body.ty, plan.steps.len(), given, start)),
            false => Ok(()),
        }
    }

    #[inline]
    fn keyed<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        match (source, self.input.peek()) {
            (Source::Entries { first, is_last }, _) => {
                self.shared_body(plan, slot, first, is_last, room)
            }
            // As in serde, a struct is also read from an array of its members.
            (Source::Tail, _) | (_, b'[') if plan.parts.is_empty() => {
                self.positional(plan, slot, source, room)
            }
            (_, b'{') => self.whole_body(plan, slot, room),
            _ => Err(self.mismatch("an object", plan.body.ty)),
        }
    }

    #[inline]
    fn whole_body<'s>(&mut self, plan: &BodyPlan, slot: Slot<'s>, room: Room) -> Read<'s> {
        if !self.reads_in_one_pass(plan) {
            return self
                .with_entries(room, |this, source, room| this.keyed(plan, slot, source, room));
        }
        self.flat_body(plan, slot, room)
    }

    fn reads_plainly(&self, step: &Step) -> bool {
        step.op != Op::Special && !step.member.field.is_secret() && !self.options.collects_errors
    }

    fn reads_in_one_pass(&self, plan: &BodyPlan) -> bool {
        plan.body.arrangement == Arrangement::Keyed
            && plan.is_flat()
            && !self.options.collects_errors
    }

    /// Reads an object for a body with more fields than the interpreter can count.
    #[inline(never)]
    pub(super) fn wide_body(
        &mut self,
        plan: &BodyPlan,
        draft: &mut Draft<'_>,
        room: Room,
    ) -> Outcome {
        let (start, mut more) = (self.input.at, self.input.open(b'}'));
        while more {
            let key_start = self.input.at;
            if let Some(step) = self.find_step(plan, None, room)?.map(|at| &plan.steps[at]) {
                if draft.is_filled(step.index) {
                    return Err(self.repeated(step.member.key, key_start));
                }
                self.fill(draft, step, room)?;
            }
            more = self.input.more(b'}')?;
        }
        match draft.written.missing().next() {
            Some(member) => Err(self.missing(plan, plan.body, member, start)),
            None => Ok(()),
        }
    }

    /// Takes the keys of `plan` among the entries from `first` on.
    #[inline(never)]
    fn shared_body<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        room: Room,
    ) -> Read<'s> {
        let (mut draft, mut faults, mut given) =
            (Draft::new(slot, plan.body)?, Faults::default(), Marks::default());
        for index in first..self.entries.len {
            if let Some(step) = self.entry_step(plan, index) {
                let entry = self.entries.take(index);
                let read = match given.contains(step.index) {
                    true => Err(self.repeated(step.member.key, entry.key_start)),
                    false => self.at(entry.value_start, |this| this.fill(&mut draft, step, room)),
                };
                given.insert(step.index);
                read.or_else(|failure| self.collect(&mut faults, failure))?;
            }
        }
        if let Some((key, _)) = plan.body.tag {
            self.pass_key(first, key);
        }
        if !plan.parts.is_empty() {
            self.parts(
                &plan.parts,
                &mut draft,
                &mut faults,
                Source::Entries { first, is_last },
                room,
            )?;
        }
        self.check_keys(plan, &given, &mut faults, first, is_last)?;
        Ok(draft.finish()?)
    }

    #[inline]
    fn entry_step<'p>(&mut self, plan: &'p BodyPlan, index: usize) -> Option<&'p Step> {
        plan.steps.get(plan.names.find(&self.available_key(index)?, self.options.ignores_case)?)
    }

    fn parts(
        &mut self,
        parts: &[Part],
        draft: &mut Draft<'_>,
        faults: &mut Faults,
        source: Source,
        room: Room,
    ) -> Outcome {
        let (Source::Entries { first, is_last }, room) = (source, self.wrapped(room)?) else {
            return Ok(());
        };
        for (position, Part { step, inlined }) in parts.iter().enumerate() {
            let source = Source::Entries {
                first,
                is_last: is_last && position + 1 == parts.len() && step.member.sees_all_keys(),
            };
            let read = draft.fill(step.index, |slot| match inlined {
                Some(body) => Ok(step.member.checked(self.inlined(body, slot, first, room)?)?),
                None => self.member(step, slot, source, room),
            });
            read.or_else(|failure| self.collect(faults, failure.in_member(step)))?;
        }
        Ok(())
    }

    /// Builds an embedded struct behind its pointers. An option is `Some` if any of its keys is there.
    fn inlined<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        first: usize,
        room: Room,
    ) -> Read<'s> {
        match slot.ty().kind() {
            Kind::Option if !self.has_sign(plan.body.keys(), first) => Ok(slot.default()?),
            Kind::Option | Kind::Pointer => {
                slot.around(|slot| self.inlined(plan, slot, first, room))
            }
            _ => {
                let (model, read) = (
                    Model::of(plan.body.ty, Side::Read),
                    self.shared_body(plan, slot, first, false, room),
                );
                Ok(model.checked(read.map_err(|failure| failure.hidden_if(model.is_secret))?)?)
            }
        }
    }

    /// Fails for keys that are unknown or missing, and for the `faults` so far.
    #[inline(never)]
    fn check_keys(
        &mut self,
        plan: &BodyPlan,
        given: &Marks,
        faults: &mut Faults,
        first: usize,
        is_last: bool,
    ) -> Outcome {
        if is_last && self.denies_unknown(plan.body) {
            self.collect_unused(plan.body, first, faults)?;
        }
        for step in plan.steps.iter().filter(|step| !given.contains(step.index)) {
            if plan.body.absence(step.member) == Absence::Required {
                let unused = if self.is_quiet() { Vec::new() } else { self.unused_keys(first) };
                let failure = self
                    .fail(self.input.at, || self.missing_among(plan.body, step.member, &unused));
                self.collect(faults, failure)?;
            }
        }
        faults.finish()
    }

    fn unused_keys(&mut self, first: usize) -> Vec<Cow<'de, str>> {
        (first..self.entries.len)
            .filter_map(|index| self.available_key(index))
            .take(MOST_COMPARED_KEYS)
            .collect()
    }

    pub(super) fn denies_unknown(&self, body: &Body) -> bool {
        body.denies_unknown || self.options.denies_unknown
    }

    /// Fails for the entries that no reader has used.
    pub(super) fn deny_unused(&mut self, body: &'static Body, first: usize) -> Outcome {
        let mut faults = Faults::default();
        self.collect_unused(body, first, &mut faults)?;
        faults.finish()
    }

    fn collect_unused(
        &mut self,
        body: &'static Body,
        first: usize,
        faults: &mut Faults,
    ) -> Outcome {
        for index in first..self.entries.len {
            let entry = *self.entries.get(index);
            if let (false, Some(key)) = (entry.is_used(), self.available_key(index)) {
                self.collect(faults, self.fail(entry.key_start, || body.unknown_key(&key)))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn is_key(&self, given: &str, key: &str) -> bool {
        given == key || self.options.ignores_case && same_letters(given, key)
    }

    /// Passes a key that is not the next one in order, and gives its place among the steps. If
    /// it has none, this passes its value too.
    #[inline(never)]
    pub(super) fn find_step(
        &mut self,
        plan: &BodyPlan,
        tag: Option<&str>,
        room: Room,
    ) -> Outcome<Option<usize>> {
        let start = self.input.at;
        let key = self.input.key()?;
        match (plan.names.find(&key, self.options.ignores_case), tag) {
            (Some(found), _) => Ok(Some(found)),
            (_, Some(tag)) if self.is_key(&key, tag) => Err(self.repeated(tag, start)),
            _ if self.denies_unknown(plan.body) => {
                Err(self.fail(start, || plan.body.unknown_key(&key)))
            }
            _ => self
                .skip(room)
                .map(|()| None)
                .map_err(|failure| self.under_unread_key(failure, start)),
        }
    }

    /// Fails because the object at `start`, which is well formed, does not have `member`.
    #[cold]
    pub(super) fn missing(
        &self,
        plan: &BodyPlan,
        owner: &Body,
        member: &Member,
        start: usize,
    ) -> Failure {
        self.fail(start, || {
            let (mut scout, mut unused) = (self.input.from(start), Vec::new());
            let mut more = scout.open(b'}');
            while let (true, Ok(key)) = (more && unused.len() < MOST_COMPARED_KEYS, scout.key()) {
                unused.extend(
                    plan.names.find(&key, self.options.ignores_case).is_none().then_some(key),
                );
                more = scout.skip(u32::MAX).and_then(|()| scout.more(b'}')).unwrap_or(false);
            }
            self.missing_among(owner, member, &unused)
        })
    }

    /// The keys of a flattened secret map are among the `unused` ones, so then none is quoted.
    fn missing_among(&self, body: &Body, member: &Member, unused: &[Cow<'_, str>]) -> Error {
        let has_secret_keys = self.entries.len > 0 && self.root.reaches_secret();
        body.missing_key(member, unused.iter().map(|key| &**key).filter(|_| !has_secret_keys))
    }
}
