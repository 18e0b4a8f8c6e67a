//! The interpreter's part for structs, tuples and the content of variants.

use core::mem;

use super::{Inside, Next, unplanned};
use crate::Type;
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Dialect, FastScan, Left, Source};
use crate::codec::op::Op;
use crate::codec::plan::{BodyPlan, Group, Link, Program, Step};
use crate::codec::read::failure::{Failure, Outcome, Read};
use crate::codec::read::{Parser, Site};
use crate::descriptor::Descriptor;
use crate::descriptor::record::Record;
use crate::value::build::assemble::{PartList, RecordBuilder, Written};
use crate::value::build::slot::Slot;
use crate::value::flags::Tag;
use crate::wire::body::{Body, Member};
use crate::wire::draft::Draft;

/// The key that names an object's variant, and where it stands with its value.
#[derive(Clone, Copy)]
pub(super) struct SeenTag {
    pub(super) key: &'static str,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// The fields of all the plan's groups, by their bits.
// SAFETY: a plan's groups never change.
unsafe impl<F: Dialect> PartList for BodyPlan<F> {
    fn part(&self, bit: usize) -> (usize, &'static Descriptor) {
        let group =
            &self.groups[self.groups.iter().take_while(|it| it.bits >> bit & 1 == 0).count()];
        let (offset, ty) = group.body.record.part(bit - group.bits.trailing_zeros() as usize);
        (group.offset + offset, ty)
    }
}

/// A list of parts that has a number for the field of each step.
pub(super) trait Numbering<F: Dialect>: PartList + Sized {
    fn has(written: &Written<'_, Self>, step: &Step<F>) -> bool;

    /// # Safety
    ///
    /// As for [`Written::insert`], and the step must be for one of this list's fields.
    unsafe fn insert(written: &mut Written<'_, Self>, step: &Step<F>);
}

impl<F: Dialect> Numbering<F> for BodyPlan<F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has(written: &Written<'_, Self>, step: &Step<F>) -> bool {
        written.bits() & step.bit != 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn insert(written: &mut Written<'_, Self>, step: &Step<F>) {
        // SAFETY: a plan numbers its fields by the bits of their steps.
        unsafe { written.insert_bits(step.bit) }
    }
}

impl<F: Dialect> Numbering<F> for Record {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has(written: &Written<'_, Self>, step: &Step<F>) -> bool {
        written.contains(step.index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn insert(written: &mut Written<'_, Self>, step: &Step<F>) {
        // SAFETY: a record numbers its fields by their indexes.
        unsafe { written.insert(step.index) }
    }
}

impl<F: Dialect> Parser<'_, '_, F> {
    /// Reads the value of `step` into the struct or payload at `base`.
    ///
    /// # Safety
    ///
    /// `base` must be exclusive memory for the step's body, in which its field is vacant and
    /// exported.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn field(
        &mut self,
        step: &Step<F>,
        base: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let dst = base.wrapping_add(step.offset);
        // SAFETY: the step is for the field at its offset.
        let read = unsafe {
            match step.op {
                Op::Special => self.special(step, dst, at, depth),
                _ if const { F::IS_TOKENIZED } => self.inline_any(&step.link, dst, at, depth),
                _ => self.any(&step.link, dst, at, depth),
            }
        };
        read.map_err(|failure| failure.in_member(step))
    }

    /// # Safety
    ///
    /// `dst` must be exclusive, vacant memory for the step's field.
    #[inline(never)]
    unsafe fn special(
        &mut self,
        step: &Step<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let tag = Tag::new(step.link.ty.0, 0);
        self.input.seek(at);
        // SAFETY: `dst` is as a slot needs it, and the tag is exact only if the type cannot borrow.
        unsafe { Slot::run(dst, tag, |slot| self.member(step, slot, Site::Input, depth)) }?;
        Ok(self.input.offset())
    }

    /// Reads a struct that looks like its one field.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Newtype`.
    #[inline]
    pub(super) unsafe fn lone_field(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let Program::Body(BodyPlan { steps, .. }) = &link.plan().program else {
            return Err(unplanned(link));
        };
        // SAFETY: a link has this op only if the field is all that the struct has, and the body
        // has no refusal.
        unsafe { self.wrapped_value(&steps[0].link, dst.wrapping_add(steps[0].offset), at, depth) }
    }

    /// Reads the first step of `plan`, which is a newtype's, as the next value of the input.
    #[inline(never)]
    pub(in crate::codec) fn plain_newtype<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Read<'s> {
        let depth = self.wrapped(depth)?;
        let (mut draft, only) = (Draft::new(slot, plan.body)?, &plan.steps[0]);
        // SAFETY: a draft has no refusal, so its one step is for an exported field.
        let written = unsafe { draft.fields().written() };
        let at = self.scanner.space(self.input.offset());
        // SAFETY: that field is vacant, and the step has its offset and link.
        let end =
            unsafe { self.any(&only.link, written.base().wrapping_add(only.offset), at, depth) }?;
        // SAFETY: that wrote it.
        unsafe { written.insert(only.index) };
        self.input.seek(end);
        draft.finish().map_err(Failure::from)
    }

    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Object`.
    #[inline]
    pub(super) unsafe fn object(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let Program::Body(plan) = &link.plan().program else { return Err(unplanned(link)) };
        // SAFETY: a link has this op only if its body has groups, and no refusal. Where
        // `record_in_order` gives nothing, `dst` is still vacant.
        unsafe {
            let Some((at, mut left, depth)) = self.enter_record(start, depth) else {
                let read = self.record_in_order(plan, dst, start, depth);
                return read.unwrap_or_else(|| self.other(link, dst, start, depth));
            };
            let next = self.first(Bracket::Object, at, &mut left);
            self.fill_object(plan, dst, start, (next, left), None, depth)
        }
    }

    /// Passes the opening of a struct that has keys.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter_record(&self, start: usize, depth: Depth) -> Option<Inside> {
        if F::SELF_DESCRIBING { self.enter(Bracket::Object, start, depth) } else { None }
    }

    /// Reads a struct from an array that has one element for each step, if that is what is next.
    ///
    /// # Safety
    ///
    /// As for [`rest_of_object`](Self::rest_of_object).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn record_in_order(
        &mut self,
        plan: &BodyPlan<F>,
        base: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Option<Outcome<usize>> {
        if !F::IS_TOKENIZED || !plan.parts.is_empty() {
            return None;
        }
        let (at, left, depth) = self.enter_tuple(plan.steps.len(), start, depth)?;
        if left.0 != plan.steps.len() {
            return None;
        }
        // SAFETY: the obligations are the same, and without parts the groups are the plan's own.
        Some(unsafe { self.every_step(plan, base, start, at, depth) })
    }

    /// # Safety
    ///
    /// As for [`rest_of_object`](Self::rest_of_object), and the plan must have no parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn every_step(
        &mut self,
        plan: &BodyPlan<F>,
        base: *mut u8,
        start: usize,
        mut at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let mut written = Written::new(plan, base);
        for step in &plan.steps {
            // SAFETY: each step has a field of its own, which is exported since there is no refusal.
            at = unsafe { self.field(step, base, at, depth) }?;
            // SAFETY: that wrote it.
            unsafe { written.insert_bits(step.bit) };
        }
        if written.bits() != plan.whole {
            // SAFETY: `written` is for `plan` at `base`.
            unsafe { self.absent_members(plan, &mut written, start, at) }?;
        }
        mem::forget(written);
        Ok(at)
    }

    /// Reads the rest of the object at `start` into the struct or payload of `plan`.
    ///
    /// # Safety
    ///
    /// `base` must be exclusive, vacant memory for the plan's body, which has groups and no
    /// refusal.
    #[inline(never)]
    pub(super) unsafe fn rest_of_object(
        &mut self,
        plan: &BodyPlan<F>,
        base: *mut u8,
        start: usize,
        next: (Next, Left),
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: the obligations are the same.
        unsafe { self.fill_object(plan, base, start, next, tag, depth) }
    }

    /// # Safety
    ///
    /// As for [`rest_of_object`](Self::rest_of_object).
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fill_object(
        &mut self,
        plan: &BodyPlan<F>,
        base: *mut u8,
        start: usize,
        next: (Next, Left),
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<usize> {
        let (plan, mut written) = (plan.flat(), Written::new(plan.flat(), base));
        // SAFETY: `base` is vacant, and the flat plan is for the same body.
        unsafe { plan.blanks.write(base) };
        // SAFETY: `written` is for `plan` at `base`.
        let end = unsafe { self.members(plan, &mut written, next, tag, depth) }?;
        // SAFETY: each of these fields was read, or else is still `None`.
        unsafe { written.insert_bits(plan.blanks.fields.word()) };
        if written.bits() != plan.whole {
            // SAFETY: `written` is for `plan` at `base`.
            unsafe { self.absent_members(plan, &mut written, start, end) }?;
        }
        mem::forget(written);
        Ok(end)
    }

    /// Reads an object whose keys each belong to one step of `plan`.
    #[inline(never)]
    pub(in crate::codec) fn flat_body<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Read<'s> {
        let (depth, start) = (self.nested(depth)?, self.input.offset());
        let mut draft = Draft::new(slot, plan.body)?;
        let Some((inside, mut left)) = self.scanner.open(start, Bracket::Object) else {
            self.uncounted_body(plan, &mut draft, depth)?;
            return Ok(draft.finish()?);
        };
        let next = (self.first(Bracket::Object, self.scanner.gap(inside), &mut left), left);
        // SAFETY: a draft has no refusal, so the steps are for exported fields.
        let written = unsafe { draft.fields().written() };
        if let Some(own) = plan.flat().groups.last() {
            // SAFETY: the draft is vacant memory for the plan's body, which has groups.
            let end =
                unsafe { self.rest_of_object(plan, written.base(), start, next, None, depth) }?;
            // SAFETY: that wrote all fields, flattened ones too. The body's own group has a bit for
            // each, at the field's index.
            unsafe { written.insert_bits(own.bits) };
            self.input.seek(end);
        } else {
            // SAFETY: the draft is vacant memory for the plan's body, which has no groups.
            unsafe { self.wide_members(plan, written, next, depth) }?;
            self.require_members(plan, &draft, start)?;
        }
        Ok(draft.finish()?)
    }

    /// As [`members`](Self::members), for a body that has more fields than a word has bits.
    ///
    /// # Safety
    ///
    /// `written` must be for the record of the plan's body, which has no refusal and no groups,
    /// at exclusive, vacant memory.
    #[inline(never)]
    unsafe fn wide_members(
        &mut self,
        plan: &BodyPlan<F>,
        written: &mut Written<'_, Record>,
        next: (Next, Left),
        depth: Depth,
    ) -> Outcome {
        // SAFETY: the memory is vacant.
        unsafe { plan.blanks.write(written.base()) };
        // SAFETY: without groups, each step is for a field of the body's own record.
        let end = unsafe { self.members(plan, written, next, None, depth) }?;
        // SAFETY: without groups these are indexes, of fields that were read or are still `None`.
        unsafe { written.insert_all(&plan.blanks.fields) };
        self.input.seek(end);
        Ok(())
    }

    /// Reads keys and their values up to the end of the object.
    ///
    /// # Safety
    ///
    /// `written` must number the fields of the plan's steps, at exclusive memory for its body,
    /// which has no refusal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn members<L: Numbering<F>>(
        &mut self,
        plan: &BodyPlan<F>,
        written: &mut Written<'_, L>,
        (mut next, mut left): (Next, Left),
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<usize> {
        let mut expected = plan.steps.iter();
        loop {
            let mut key_start = match next {
                Next::Value(at) => at,
                Next::End(end) => return Ok(end),
            };
            let mut at = if let Some(at) = self.first_key(expected.as_slice(), key_start) {
                at
            } else if let Some(likely) = plan.steps.get(plan.order.guess(expected.len())..)
                && let Some(at) = self.first_key(likely, key_start)
            {
                expected = likely.iter();
                at
            } else if let Some(found) =
                self.other_key(plan, expected.len(), key_start, tag, depth)?
            {
                expected = plan.steps[found..].iter();
                self.input.offset()
            } else {
                next = self.after_value(Bracket::Object, self.input.offset(), &mut left)?;
                continue;
            };
            at = self.scanner.space(at);
            // The first of the steps is that of the key. Keys in order stay in this loop.
            while let Some(step) = expected.next() {
                if L::has(written, step) {
                    return Err(self.repeated(step.member.key, key_start));
                }
                // SAFETY: the field is vacant by its bit, and exported since there is no refusal.
                at = unsafe { self.field(step, written.base(), at, depth) }?;
                // SAFETY: that wrote it.
                unsafe { L::insert(written, step) };
                let [following, ..] = expected.as_slice() else { break };
                let Some(found) = self.scanner.next_key(at, &following.key) else { break };
                (key_start, at) = found;
            }
            next = self.after_value(Bracket::Object, at, &mut left)?;
        }
    }

    /// Passes the key at `at`, if it is that of the first of `steps`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first_key(&self, steps: &[Step<F>], at: usize) -> Option<usize> {
        self.scanner.key(at, &steps.first()?.key)
    }

    /// As [`find_step`](Self::find_step), for the key at `start`, where so many steps were `left`.
    #[inline(never)]
    fn other_key(
        &mut self,
        plan: &BodyPlan<F>,
        left: usize,
        start: usize,
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<Option<usize>> {
        if let Some((name, end)) = self.scanner.name(start)
            && let Some(value) = self.scanner.colon(self.scanner.space(end))
        {
            let found = plan.names.find_exactly(name);
            self.input.seek(value);
            if let Some(found) = found {
                plan.order.learn(left, found);
                return Ok(Some(found));
            }
            let is_strict = self.options.ignores_case || self.denies_unknown(plan.body);
            if !F::IS_TOKENIZED && tag.is_none() && !is_strict {
                return self.skip_unknown(start, depth).map(|()| None);
            }
        }
        if let Some(tag) = tag.filter(|tag| tag.start == start) {
            self.input.seek(tag.end);
            return Ok(None);
        }
        self.input.seek(start);
        self.find_step(plan, tag.map(|tag| tag.key), depth)
    }

    /// Gives the members that the object from `start` to `end` does not have their defaults, or
    /// fails if one is needed. Then the caller owns the whole, whatever `written` says.
    ///
    /// # Safety
    ///
    /// As for [`members`](Self::members).
    #[inline(never)]
    unsafe fn absent_members(
        &mut self,
        plan: &BodyPlan<F>,
        written: &mut Written<'_, BodyPlan<F>>,
        start: usize,
        end: usize,
    ) -> Outcome {
        self.input.seek(end);
        let missing = |body: &Body, member: &Member| self.missing(plan, body, member, start);
        // SAFETY: the obligations are the same.
        unsafe { absent_members(plan, written, start, &missing) }
    }

    /// Reads an array that has one element for each step.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Tuple`.
    #[inline]
    pub(super) unsafe fn tuple(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let Program::Body(plan) = &link.plan().program else { return Err(unplanned(link)) };
        let Some(inside) = self.enter_tuple(plan.steps.len(), start, depth) else {
            // SAFETY: `dst` is still vacant memory for the link's type.
            return unsafe { self.other(link, dst, start, depth) };
        };
        // SAFETY: a link has this op only if its body has no refusal.
        unsafe { self.rest_of_tuple(plan, dst, start, inside) }
    }

    /// Reads the rest of the array at `start` into the struct or payload of `plan`.
    ///
    /// # Safety
    ///
    /// `dst` must be exclusive, vacant memory for the plan's body, which has no refusal.
    pub(super) unsafe fn rest_of_tuple(
        &mut self,
        plan: &BodyPlan<F>,
        dst: *mut u8,
        start: usize,
        (at, mut left, depth): Inside,
    ) -> Outcome<usize> {
        // SAFETY: `dst` is vacant memory for the body, which has no refusal.
        let mut fields = unsafe { builder(plan.body, dst) };
        let mut next = self.first(Bracket::Array, at, &mut left);
        for (given, step) in plan.steps.iter().enumerate() {
            let Next::Value(at) = next else {
                self.require_no_more_steps(plan, given, start)?;
                break;
            };
            // SAFETY: the field is vacant, and exported since the body has no refusal.
            let end = unsafe { self.field(step, dst, at, depth) }?;
            // SAFETY: that wrote it.
            unsafe { fields.written().insert(step.index) };
            next = self.after_value(Bracket::Array, end, &mut left)?;
        }
        let end = self.require_end(next, plan.body.ty, plan.steps.len())?;
        finish(plan.body, &mut fields, start).map(|()| end)
    }

    /// Fails if an array goes on after the `expected` elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn require_end(&mut self, next: Next, ty: Type, expected: usize) -> Outcome<usize> {
        match next {
            Next::End(end) => Ok(end),
            Next::Value(at) => {
                self.input.seek(at);
                Err(self.too_many(ty, expected))
            }
        }
    }
}

/// The work of [`Parser::absent_members`]. `missing` gives the failure for a member that is needed.
///
/// # Safety
///
/// As for that.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn absent_members<F: Dialect>(
    plan: &BodyPlan<F>,
    written: &mut Written<'_, BodyPlan<F>>,
    start: usize,
    missing: &impl Fn(&Body, &Member) -> Failure,
) -> Outcome {
    let base = written.base();
    for &Group { body, offset, bits, bit } in &plan.groups {
        // SAFETY: a group's body lies at its offset, and has no refusal.
        let mut fields = unsafe { builder(body, base.wrapping_add(offset)) };
        let given = written.release_bits(bits).unbounded_shr(bits.trailing_zeros());
        // SAFETY: these exported fields are written, and `written` let go of them.
        unsafe { fields.written().insert_bits(given) };
        if let Some(member) = body.missing(&fields) {
            return Err(missing(body, member));
        }
        finish(body, &mut fields, start)?;
        // SAFETY: that gave up the whole struct, which is the field with this bit.
        unsafe { written.insert_bits(bit) };
    }
    Ok(())
}

/// # Safety
///
/// `base` must be exclusive memory for `body` while the builder lives, and that has no refusal.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn builder<'s>(body: &Body, base: *mut u8) -> RecordBuilder<'s> {
    // SAFETY: a sealed record is a refusal. The tag is exact only if the type cannot borrow.
    unsafe { RecordBuilder::new(body.record, base, Tag::new(body.ty.0, 0)) }
}

/// Completes the value that starts at `start` in the input, and leaves it to the caller to own.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn finish(body: &Body, fields: &mut RecordBuilder<'_>, start: usize) -> Outcome {
    body.complete(fields).map_err(|error| Failure::from(error).at(start))?;
    fields.release();
    Ok(())
}
