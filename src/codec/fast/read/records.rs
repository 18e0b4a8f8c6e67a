//! The interpreter's part for structs, tuples and the content of variants.

use core::{mem, ptr};

use super::{Next, unplanned};
use crate::Type;
use crate::codec::depth::Depth;
use crate::codec::format::{Bracket, Format, Scan, Source};
use crate::codec::op::Op;
use crate::codec::plan::{BodyPlan, Group, Link, Program, Step};
use crate::codec::read::failure::{Failure, Outcome, Read};
use crate::codec::read::{Parser, Site};
use crate::descriptor::shape::Shape;
use crate::value::build::slot::Slot;
use crate::value::flags::Tag;
use crate::wire::draft::{Draft, Written};
use crate::wire::marks::Marks;

/// The key that names an object's variant, and where it stands with its value.
#[derive(Clone, Copy)]
pub(super) struct SeenTag {
    pub(super) key: &'static str,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// The fields of an object that are written so far.
///
/// Invariant: `base` is exclusive memory for the plan's struct or payload, which may be built from
/// outside, and the fields whose bits are `filled` are owned.
struct Progress<'p, F: Format> {
    plan: &'p BodyPlan<F>,
    base: *mut u8,
    filled: u64,
}

impl<F: Format> Progress<'_, F> {
    /// Hands over the fields of one of the plan's groups.
    fn take(&mut self, group: &Group) -> Written {
        let bits = (self.filled & group.bits).unbounded_shr(group.bits.trailing_zeros());
        self.filled &= !group.bits;
        let base = self.base.wrapping_add(group.offset);
        Written { body: group.body, base, filled: Marks::of_bits(bits) }
    }
}

impl<F: Format> Drop for Progress<'_, F> {
    #[cold]
    fn drop(&mut self) {
        // If dropping one group panics, this drops the others.
        let mut rest = Self { filled: mem::take(&mut self.filled), ..*self };
        for group in &self.plan.groups {
            drop(rest.take(group));
        }
        mem::forget(rest);
    }
}

impl<F: Format> Parser<'_, '_, F> {
    /// Reads the value of `step` into the struct or payload at `base`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn field(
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
                _ => self.any(&step.link, dst, at, depth),
            }
        };
        read.map_err(|failure| failure.in_member(step))
    }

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
        // SAFETY: the caller's obligation; the tag is exact only if the type cannot borrow.
        unsafe { Slot::run(dst, tag, |slot| self.member(step, slot, Site::Input, depth)) }?;
        Ok(self.input.offset())
    }

    /// Reads a struct that looks like its one field.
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
        let (dst, at) =
            (draft.written.base.wrapping_add(only.offset), self.scanner.space(self.input.offset()));
        // SAFETY: the field is vacant, and exported since the body has no refusal.
        let end = unsafe { self.any(&only.link, dst, at, depth) }?;
        self.input.seek(end);
        draft.written.filled.insert(only.index);
        draft.finish().map_err(Failure::from)
    }

    #[inline]
    pub(super) unsafe fn object(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (Program::Body(plan), Some((at, depth))) =
            (&link.plan().program, self.enter(Bracket::Object, start, depth))
        else {
            // SAFETY: the caller's obligation.
            return unsafe { self.other(link, dst, start, depth) };
        };
        let next = self.first(Bracket::Object, at);
        // SAFETY: a link has this op only if its body has groups, and no refusal.
        unsafe { self.fill_object(plan, dst, start, next, None, depth) }
    }

    /// Reads the rest of the object at `start` into the struct or payload of `plan`, whose body
    /// must have groups, and no refusal.
    #[inline(never)]
    pub(super) unsafe fn rest_of_object(
        &mut self,
        plan: &BodyPlan<F>,
        base: *mut u8,
        start: usize,
        next: Next,
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: the caller's obligation.
        unsafe { self.fill_object(plan, base, start, next, tag, depth) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fill_object(
        &mut self,
        plan: &BodyPlan<F>,
        base: *mut u8,
        start: usize,
        next: Next,
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<usize> {
        let mut progress = Progress { plan: plan.flat(), base, filled: 0 };
        let end = self.members(&mut progress, next, tag, depth)?;
        if progress.filled != progress.plan.whole {
            self.absent_members(&mut progress, start, end)?;
        }
        mem::forget(progress);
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
        if let (Some(own), Some(inside)) =
            (plan.flat().groups.last(), self.scanner.open(start, Bracket::Object))
        {
            let next = self.first(Bracket::Object, self.scanner.gap(inside));
            // SAFETY: the draft is for the plan's body, which therefore has no refusal.
            let end =
                unsafe { self.rest_of_object(plan, draft.written.base, start, next, None, depth) }?;
            self.input.seek(end);
            draft.written.filled = Marks::of_bits(own.bits);
        } else {
            self.wide_body(plan, &mut draft, depth)?;
        }
        Ok(draft.finish()?)
    }

    /// Reads keys and their values up to the end of the object.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn members(
        &mut self,
        progress: &mut Progress<'_, F>,
        mut next: Next,
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<usize> {
        let plan = progress.plan;
        let mut expected = plan.steps.iter();
        loop {
            let key_start = match next {
                Next::Value(at) => at,
                Next::End(end) => return Ok(end),
            };
            let guess = expected.as_slice().first();
            let (step, at) = match guess.and_then(|step| self.scanner.key(key_start, &step.key)) {
                Some(at) => (expected.next(), at),
                None => match self.other_key(plan, key_start, tag, depth)? {
                    Some(found) => {
                        expected = plan.steps[found..].iter();
                        (expected.next(), self.input.offset())
                    }
                    None => (None, self.input.offset()),
                },
            };
            let mut end = at;
            if let Some(step) = step {
                if progress.filled & step.bit != 0 {
                    return Err(self.repeated(step.member.key, key_start));
                }
                // SAFETY: the field is vacant, and by the invariant it may be written.
                end = unsafe { self.field(step, progress.base, self.scanner.space(at), depth) }?;
                progress.filled |= step.bit;
            }
            next = self.after_value(Bracket::Object, end)?;
        }
    }

    /// As [`find_step`](Self::find_step), for the key at `start`.
    #[inline(never)]
    fn other_key(
        &mut self,
        plan: &BodyPlan<F>,
        start: usize,
        tag: Option<&SeenTag>,
        depth: Depth,
    ) -> Outcome<Option<usize>> {
        if let Some((name, end)) = self.scanner.name(start)
            && let Some(value) = self.scanner.colon(end)
            && let found @ Some(_) = plan.names.find_exactly(name)
        {
            self.input.seek(value);
            return Ok(found);
        }
        if let Some(tag) = tag.filter(|tag| tag.start == start) {
            self.input.seek(tag.end);
            return Ok(None);
        }
        self.input.seek(start);
        self.find_step(plan, tag.map(|tag| tag.key), depth)
    }

    /// Gives the members that the object from `start` to `end` does not have their defaults, or
    /// fails if one is needed.
    #[inline(never)]
    fn absent_members(
        &mut self,
        progress: &mut Progress<'_, F>,
        start: usize,
        end: usize,
    ) -> Outcome {
        let plan = progress.plan;
        for step in plan.optional.iter().map(|&at| &plan.steps[at]) {
            if let (0, Shape::Option(option)) = (progress.filled & step.bit, step.link.ty.shape()) {
                // SAFETY: the field is vacant, and is this option.
                unsafe { option.write(progress.base.wrapping_add(step.offset), ptr::null_mut()) };
                progress.filled |= step.bit;
            }
        }
        if progress.filled == plan.whole {
            return Ok(());
        }
        self.input.seek(end);
        for group in &plan.groups {
            let mut written = progress.take(group);
            if let Some(member) = written.missing().next() {
                return Err(self.missing(plan, group.body, member, start));
            }
            // SAFETY: it is the tag of this struct or enum, exact only if that cannot borrow.
            unsafe { written.finish(Tag::new(group.body.ty.0, 0)) }
                .map_err(|error| Failure::from(error).at(start))?;
            progress.filled |= group.bit;
        }
        Ok(())
    }

    /// Reads an array that has one element for each step.
    #[inline]
    pub(super) unsafe fn tuple(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (Program::Body(plan), Some((at, depth))) =
            (&link.plan().program, self.enter(Bracket::Array, start, depth))
        else {
            // SAFETY: the caller's obligation.
            return unsafe { self.other(link, dst, start, depth) };
        };
        // SAFETY: a link has this op only if its body has no refusal.
        unsafe { self.rest_of_tuple(plan, dst, start, at, depth) }
    }

    /// Reads the rest of the array at `start` into the struct or payload of `plan`, whose body must
    /// have no refusal.
    pub(super) unsafe fn rest_of_tuple(
        &mut self,
        plan: &BodyPlan<F>,
        dst: *mut u8,
        start: usize,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let mut written = Written { body: plan.body, base: dst, filled: Marks::default() };
        let mut next = self.first(Bracket::Array, at);
        for (given, step) in plan.steps.iter().enumerate() {
            let Next::Value(at) = next else {
                self.require_no_more_steps(plan, given, start)?;
                break;
            };
            // SAFETY: the field is vacant, and exported since the body has no refusal.
            let end = unsafe { self.field(step, dst, at, depth) }?;
            written.filled.insert(step.index);
            next = self.after_value(Bracket::Array, end)?;
        }
        let end = self.require_end(next, plan.body.ty, plan.steps.len())?;
        // SAFETY: it is the tag of this struct, exact only if that cannot borrow.
        unsafe { written.finish(Tag::new(plan.body.ty.0, 0)) }
            .map_err(|error| Failure::from(error).at(start))?;
        Ok(end)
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
