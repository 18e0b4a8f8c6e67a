//! Reading the members of a struct, tuple or variant, in safe code.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::entries::Entry;
use super::failure::{Failure, Faults, Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, FastScan, Left, Source};
use crate::codec::linked::Readers;
use crate::codec::op::Op;
use crate::codec::plan::{BodyPlan, Part, Step};
use crate::descriptor::attr::find_attr;
use crate::value::build::bit_set::BitSet;
use crate::value::build::slot::Slot;
use crate::wire::body::{Absence, Arrangement, Body, Member};
use crate::wire::draft::{Draft, embed};
use crate::wire::names::same_letters;
use crate::{Error, Kind};

/// A hint is looked for among this many unknown keys.
const MOST_COMPARED_KEYS: usize = 256;

impl<'de, 'i, F: Dialect> Parser<'de, 'i, F> {
    #[inline]
    pub(in crate::codec) fn body<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        self.hint_at_body(plan.body);
        match (plan.body.arrangement, &*plan.steps) {
            (Arrangement::Keyed, _) => self.keyed(plan, slot, site, depth),
            (Arrangement::Newtype, [only])
                if matches!(site, Site::Input) && self.reads_plainly(only) =>
            {
                Readers::plain_newtype(self, plan, slot, depth)
            }
            (Arrangement::Newtype | Arrangement::Transparent(_), [only, ..]) => {
                Readers::newtype(self, plan.body, only, slot, site, depth)
            }
            (Arrangement::Positional, _) => self.positional(plan, slot, site, depth),
            _ => Readers::unit(self, plan.body, slot, site),
        }
    }

    #[inline(never)]
    pub(in crate::codec) fn unit<'s>(
        &mut self,
        body: &'static Body,
        slot: Slot<'s>,
        site: Site,
    ) -> Read<'s> {
        match site {
            // As in serde, only a unit variant passes over other keys.
            Site::Entries { first, is_last: true }
                if self.options.denies_unknown || body.variant.is_none() =>
            {
                self.deny_unused(body, first)?;
            }
            Site::Entries { .. } => {}
            Site::Tail(_) if body.ty.kind() == Kind::Tuple => {
                return Err(self.mismatch("an object", body.ty));
            }
            Site::Tail(mut left) => {
                if self.input.more(Bracket::Array, &mut left)? {
                    return Err(self.too_many(body.ty, 1));
                }
            }
            _ if self.input.null() || self.empty_unit(body) => {}
            _ => return Err(self.mismatch("`null`", body.ty)),
        }
        Ok(Draft::new(slot, body)?.finish()?)
    }

    /// Passes an empty object or array that stands for a unit, unless that would choose a variant.
    fn empty_unit(&mut self, body: &Body) -> bool {
        let (is_chosen, is_struct) = (!self.search.is_open(), body.ty.kind() == Kind::Struct);
        let is_adjacent = find_attr!(body.ty.declared(), ContentKey(_)).is_some();
        is_chosen && !is_adjacent && self.input.empty(Bracket::Object)
            || is_struct
                && (is_chosen || !self.input.is_human_readable())
                && self.input.empty(Bracket::Array)
    }

    #[inline(never)]
    pub(in crate::codec) fn newtype<'s>(
        &mut self,
        body: &'static Body,
        only: &Step<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        Draft::of_content(slot, body, |slot| self.content(only, slot, site, self.wrapped(depth)?))
            .map_err(|failure| failure.hidden_if(only.member.field.is_secret()))
    }

    /// Reads the value of a member, and runs the field's validators.
    #[inline]
    pub(in crate::codec) fn member<'s>(
        &mut self,
        step: &Step<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        self.input.pad();
        let start = self.input.offset();
        self.content(step, slot, site, depth)
            .and_then(|filled| Ok(step.member.checked(filled)?))
            .map_err(|failure| failure.at(start))
    }

    #[inline]
    fn content<'s>(
        &mut self,
        step: &Step<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match &step.member.serde {
            Some(hook) => Readers::by_serde(self, hook, step.link.borrowing, slot, site, depth),
            None => self.read(
                &step.link,
                slot,
                if step.member.is_quoted { Site::Quoted } else { site },
                depth,
            ),
        }
    }

    /// Reads the member of `step` into `draft`.
    #[inline]
    fn fill(&mut self, draft: &mut Draft<'_>, step: &Step<F>, depth: Depth) -> Outcome {
        (draft.fill(step.index, |slot| self.member(step, slot, Site::Input, depth)))
            .map_err(|failure| failure.in_member(step))
    }

    /// Reads the members one after another. Those that have a default may be left off the end.
    #[inline(never)]
    fn positional<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let start = self.input.offset();
        let mut left = Left::default();
        let (mut more, depth) = self.open_array(plan.body.ty, site, &mut left, depth)?;
        let mut faults = Faults::default();
        // A binary format has written a struct's own tag first.
        if more && plan.body.tag.is_some() && (F::IS_TOKENIZED || !self.input.is_human_readable()) {
            self.skip(depth)?;
            more = self.input.more(Bracket::Array, &mut left)?;
        }
        let draft = self.in_order(plan, slot, (start, &mut more, &mut left), &mut faults, depth)?;
        if more {
            self.collect(&mut faults, self.too_many(plan.body.ty, plan.steps.len()))?;
        }
        faults.finish()?;
        Ok(draft.finish()?)
    }

    /// Reads members from the array at `start` while it has `more`. Those of an embedded struct
    /// stand in its place.
    fn in_order<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        (start, more, left): (usize, &mut bool, &mut Left),
        faults: &mut Faults,
        depth: Depth,
    ) -> Outcome<Draft<'s>> {
        let (mut draft, mut parts) = (Draft::new(slot, plan.body)?, plan.parts.iter().peekable());
        for given in 0..=plan.steps.len() {
            let step = plan.steps.get(given);
            let is_due = |part: &&Part<F>| step.is_none_or(|step| part.step.index < step.index);
            while let Some(Part { step, inlined: Some(inner) }) = parts.next_if(is_due) {
                draft.fill(step.index, |slot| {
                    let filled = embed(inner.body, true, slot, |slot| -> Read<'_> {
                        let draft =
                            self.in_order(inner, slot, (start, more, left), faults, depth)?;
                        Ok(draft.finish()?)
                    });
                    filled.and_then(|filled| Ok(step.member.checked(filled)?))
                })?;
            }
            let Some(step) = step else { break };
            if !*more {
                (self.require_no_more_steps(plan, given, start))
                    .or_else(|failure| self.collect(faults, failure))?;
                break;
            }
            let value_start = self.input.offset();
            self.fill(&mut draft, step, depth)
                .or_else(|failure| self.recover(faults, failure, value_start, depth))?;
            *more = self.more(Bracket::Array, left, faults)?;
        }
        Ok(draft)
    }

    /// Fails if the array at `start`, which ended after `given` elements, needs another.
    #[cold]
    pub(in crate::codec) fn require_no_more_steps(
        &self,
        plan: &BodyPlan<F>,
        given: usize,
        start: usize,
    ) -> Outcome {
        let is_needed = |step: &Step<F>| {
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
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match (site, self.input.peek()) {
            (Site::Entries { first, is_last }, _) => {
                Readers::shared_body(self, plan, slot, first, is_last, depth)
            }
            // As in serde, a struct is also read from an array of its members.
            (Site::Tail(_), _) | (_, Class::Array)
                if plan.parts.is_empty()
                    || (F::IS_TOKENIZED || !self.input.is_human_readable())
                        && plan.body.has_fixed_keys() =>
            {
                self.positional(plan, slot, site, depth)
            }
            (_, Class::Object) => self.whole_body(plan, slot, depth),
            _ => Err(self.mismatch("an object", plan.body.ty)),
        }
    }

    #[inline]
    fn whole_body<'s>(&mut self, plan: &BodyPlan<F>, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        match self.reads_in_one_pass(plan) {
            true => self.flat_body(plan, slot, depth),
            false => Readers::listed_body(self, plan, slot, depth),
        }
    }

    /// Reads an object by a list of its entries.
    #[inline(always)]
    pub(in crate::codec) fn listed_body<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Read<'s> {
        if self.is_fast() {
            self.body_with_parts(plan, slot, depth)
        } else {
            self.with_entries(depth, |this, first, depth| {
                this.new_shared_body(plan, slot, first, true, depth)
            })
        }
    }

    /// Reads the body's own members as they come, so that only the other entries are passed twice.
    #[inline(never)]
    fn body_with_parts<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Read<'s> {
        let (depth, start, first) = (self.nested(depth)?, self.input.offset(), self.entries.len);
        let mut draft = Draft::new(slot, plan.body)?;
        let mut read = self.list_entries(depth, |this, entry| {
            let found = entry.plain_key.and_then(|key| plan.names.find_exactly(key.as_bytes()));
            match found.map(|at| &plan.steps[at]).filter(|step| !draft.is_filled(step.index)) {
                Some(step) => this.fill(&mut draft, step, depth).map(|()| true),
                None => Ok(false),
            }
        });
        if read.is_ok() {
            read = self.at(start, |this| this.shared_body(plan, &mut draft, first, true, depth));
        }
        self.entries.len = first;
        read.and_then(|()| Ok(draft.finish()?))
    }

    fn reads_plainly(&self, step: &Step<F>) -> bool {
        step.op != Op::Special && !step.member.field.is_secret() && self.is_fast()
    }

    fn reads_in_one_pass(&self, plan: &BodyPlan<F>) -> bool {
        // Only the interpreter knows the members of parts, and it needs a length.
        let is_usual = || self.scanner.open(self.input.offset(), Bracket::Object).is_some();
        plan.body.arrangement == Arrangement::Keyed
            && plan.is_flat()
            && self.is_fast()
            && (!F::IS_TOKENIZED || plan.parts.is_empty() || is_usual())
    }

    /// Reads an object that the interpreter cannot open, such as one that tells no length.
    #[inline(never)]
    pub(in crate::codec) fn uncounted_body(
        &mut self,
        plan: &BodyPlan<F>,
        draft: &mut Draft<'_>,
        depth: Depth,
    ) -> Outcome {
        let (start, mut left) = (self.input.offset(), Left::default());
        let mut more = self.input.open(Bracket::Object, &mut left);
        while more {
            let key_start = self.input.offset();
            if let Some(step) = self.find_step(plan, None, depth)?.map(|at| &plan.steps[at]) {
                if draft.is_filled(step.index) {
                    return Err(self.repeated(step.member.key, key_start));
                }
                self.fill(draft, step, depth)?;
            }
            more = self.input.more(Bracket::Object, &mut left)?;
        }
        self.require_members(plan, draft, start)
    }

    /// Fails if the object at `start`, which is read into `draft`, lacks a key that it needs.
    #[inline]
    pub(in crate::codec) fn require_members(
        &self,
        plan: &BodyPlan<F>,
        draft: &Draft<'_>,
        start: usize,
    ) -> Outcome {
        match draft.missing() {
            Some(member) => Err(self.missing(plan, plan.body, member, start)),
            None => Ok(()),
        }
    }

    /// Takes the keys of `plan` among the entries from `first` on.
    #[inline(never)]
    pub(in crate::codec) fn new_shared_body<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        depth: Depth,
    ) -> Read<'s> {
        let mut draft = Draft::new(slot, plan.body);
        let filled = match &mut draft {
            Ok(draft) => self.shared_body(plan, draft, first, is_last, depth),
            Err(_) => Ok(()),
        };
        filled.and_then(move |()| Ok(draft?.finish()?))
    }

    /// The same for a draft that is begun.
    pub(super) fn shared_body(
        &mut self,
        plan: &BodyPlan<F>,
        draft: &mut Draft<'_>,
        first: usize,
        is_last: bool,
        depth: Depth,
    ) -> Outcome {
        let (mut faults, mut given) = (Faults::default(), BitSet::default());
        self.own_entries(plan, draft, (&mut given, &mut faults), (first, is_last), depth)?;
        if !plan.parts.is_empty() {
            self.parts(&plan.parts, draft, &mut faults, Site::Entries { first, is_last }, depth)?;
        }
        let is_given = |index| given.contains(index) || draft.is_filled(index);
        self.check_keys(plan, is_given, &mut faults, first, is_last)
    }

    fn own_entries(
        &mut self,
        plan: &BodyPlan<F>,
        draft: &mut Draft<'_>,
        (given, faults): (&mut BitSet, &mut Faults),
        (first, is_last): (usize, bool),
        depth: Depth,
    ) -> Outcome {
        for index in first..self.entries.len {
            if let Some(step) = self.entry_step(plan, index, is_last) {
                let Entry { key_start, value_start, .. } = self.entries.take(index);
                let read = match given.contains(step.index) || draft.is_filled(step.index) {
                    true => Err(self.repeated_member(step.member.key, key_start)),
                    false => self.at(value_start, |this| this.fill(draft, step, depth)),
                };
                given.insert(step.index);
                read.or_else(|failure| self.collect(faults, failure))?;
            }
        }
        if let Some((key, _)) = plan.body.tag {
            self.pass_key(first, key);
        }
        Ok(())
    }

    /// As in serde, a struct that has the whole object may be given the indexes of its fields.
    #[inline]
    fn entry_step<'p>(
        &mut self,
        plan: &'p BodyPlan<F>,
        index: usize,
        is_last: bool,
    ) -> Option<&'p Step<F>> {
        let entry = *self.entries.get(index);
        plan.steps.get(match self.available_key(index) {
            Some(key) => plan.names.find(&key, self.options.ignores_case)?,
            None if is_last && plan.parts.is_empty() && !entry.is_used() => {
                self.input.index_at(entry.key_start)?
            }
            None => return None,
        })
    }

    fn parts(
        &mut self,
        parts: &[Part<F>],
        draft: &mut Draft<'_>,
        faults: &mut Faults,
        site: Site,
        depth: Depth,
    ) -> Outcome {
        let (Site::Entries { first, is_last }, depth) = (site, self.wrapped(depth)?) else {
            return Ok(());
        };
        for (position, Part { step, inlined }) in parts.iter().enumerate() {
            let site = Site::Entries {
                first,
                is_last: is_last && position + 1 == parts.len() && step.member.sees_all_keys(),
            };
            let read = draft.fill(step.index, |slot| match inlined {
                Some(body) => Ok(step.member.checked(self.inlined(body, slot, first, depth)?)?),
                None => self.member(step, slot, site, depth),
            });
            read.or_else(|failure| self.collect(faults, failure.in_member(step)))?;
        }
        Ok(())
    }

    /// Builds an embedded struct behind its pointers. An option is `Some` if any of its keys is there.
    fn inlined<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        first: usize,
        depth: Depth,
    ) -> Read<'s> {
        let is_there = self.has_sign(plan.body.keys(), first);
        embed(plan.body, is_there, slot, |slot| {
            (self.new_shared_body(plan, slot, first, false, depth))
                .map_err(|failure| failure.hidden_if(plan.body.ty.is_secret()))
        })
    }

    /// Fails for keys that are unknown or missing, and for the `faults` so far.
    #[inline(never)]
    fn check_keys(
        &mut self,
        plan: &BodyPlan<F>,
        is_given: impl Fn(usize) -> bool,
        faults: &mut Faults,
        first: usize,
        is_last: bool,
    ) -> Outcome {
        if is_last && self.denies_unknown(plan.body) {
            self.collect_unused(plan.body, first, faults)?;
        }
        for member in plan.body.required() {
            if member.is_own() && !is_given(member.field.index()) {
                let unused = if self.is_quiet() { Vec::new() } else { self.unused_keys(first) };
                let failure = self
                    .fail(self.input.offset(), || self.missing_among(plan.body, member, &unused));
                self.collect(faults, failure)?;
            }
        }
        faults.finish()
    }

    fn unused_keys(&mut self, first: usize) -> Vec<Cow<'i, str>> {
        (first..self.entries.len)
            .filter_map(|index| self.available_key(index))
            .take(MOST_COMPARED_KEYS)
            .collect()
    }

    pub(in crate::codec) fn denies_unknown(&self, body: &Body) -> bool {
        body.denies_unknown || self.options.denies_unknown
    }

    /// Fails for the entries that no reader has used.
    pub(in crate::codec) fn deny_unused(&mut self, body: &'static Body, first: usize) -> Outcome {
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
            if !entry.is_used() {
                let key = self.available_key(index).unwrap_or(Cow::Borrowed("?"));
                self.collect(faults, self.fail(entry.key_start, || body.unknown_key(&key)))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(in crate::codec) fn is_key(&self, given: &str, key: &str) -> bool {
        given == key || self.options.ignores_case && same_letters(given, key)
    }

    /// Passes a key that is not the next one in order, and gives its place among the steps. If
    /// it has none, this passes its value too.
    #[inline(never)]
    pub(in crate::codec) fn find_step(
        &mut self,
        plan: &BodyPlan<F>,
        tag: Option<&str>,
        depth: Depth,
    ) -> Outcome<Option<usize>> {
        let start = self.input.offset();
        let (found, key) = match self.input.key()? {
            Some(key) => (plan.names.find(&key, self.options.ignores_case), key),
            None => {
                let is_own = |&index: &usize| index < plan.steps.len() && plan.groups.len() <= 1;
                (
                    self.input.index_at(start).filter(is_own),
                    self.input.spelling_at(start).unwrap_or(Cow::Borrowed("?")),
                )
            }
        };
        match (found, tag) {
            (Some(found), _) => Ok(Some(found)),
            (_, Some(tag)) if self.is_key(&key, tag) => Err(self.repeated(tag, start)),
            _ if self.denies_unknown(plan.body) => {
                Err(self.fail(start, || Readers::<F>::unknown_key(plan.body, &key)))
            }
            _ => self.skip_unknown(start, depth).map(|()| None),
        }
    }

    /// Passes the value of the unknown key at `start`.
    #[inline(never)]
    pub(in crate::codec) fn skip_unknown(&mut self, start: usize, depth: Depth) -> Outcome {
        self.skip(depth).map_err(|failure| self.under_unread_key(failure, start))
    }

    /// Fails because the object at `start`, which is well formed, does not have `member`.
    #[cold]
    pub(in crate::codec) fn missing(
        &self,
        plan: &BodyPlan<F>,
        owner: &Body,
        member: &Member,
        start: usize,
    ) -> Failure {
        self.fail(start, || {
            let (mut scout, mut unused) = (self.input.at(start), Vec::new());
            let mut left = Left::default();
            let mut more = scout.open(Bracket::Object, &mut left);
            while let (true, Ok(Some(key))) =
                (more && unused.len() < MOST_COMPARED_KEYS, scout.key())
            {
                unused.extend(
                    plan.names.find(&key, self.options.ignores_case).is_none().then_some(key),
                );
                more = scout
                    .skip(u32::MAX)
                    .and_then(|()| scout.more(Bracket::Object, &mut left))
                    .unwrap_or(false);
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
