//! The interpreter's part for structs, tuples and the content of variants.

use core::ptr;

use super::unplanned;
use crate::json::decode::failure::{Failure, Outcome, Read};
use crate::json::decode::plan::{BodyPlan, Link, Program, Step};
use crate::json::decode::{Parser, Source};
use crate::json::op::{Op, Room};
use crate::raw::shape::Shape;
use crate::value::flags::Tag;
use crate::value::slot::Slot;
use crate::wire::draft::{Draft, Written};
use crate::wire::marks::Marks;

/// An object whose brace is passed, and perhaps its tag too.
#[derive(Clone, Copy)]
pub(in crate::json::decode) struct Opened {
    pub(in crate::json::decode) start: usize,
    /// Whether a key comes next.
    pub(in crate::json::decode) more: bool,
    /// The key of the tag, which must not come again.
    pub(in crate::json::decode) tag: Option<&'static str>,
}

impl Parser<'_, '_> {
    /// Reads the value of `step` into the struct or payload at `base`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn field(&mut self, step: &Step, base: *mut u8, room: Room) -> Outcome {
        let dst = base.wrapping_add(step.offset);
        // SAFETY: the step is for the field at its offset.
        let read = unsafe {
            match step.op {
                Op::Special => self.special(step, dst, room),
                op => self.value(op, &step.link, dst, room),
            }
        };
        read.map_err(|failure| failure.in_member(step))
    }

    #[inline(never)]
    unsafe fn special(&mut self, step: &Step, dst: *mut u8, room: Room) -> Outcome {
        let tag = Tag::new(step.link.ty.0, 0);
        // SAFETY: the caller's obligation; the tag is exact only if the type cannot borrow.
        unsafe { Slot::run(dst, tag, |slot| self.member(step, slot, Source::Input, room)) }
    }

    /// Reads a struct that looks like its one field.
    #[inline(never)]
    pub(super) unsafe fn lone_field(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let Program::Body(BodyPlan { steps, .. }) = &link.plan().program else {
            return Err(unplanned(link));
        };
        // SAFETY: a link has this op only if the field is all that the struct has, and the body
        // has no refusal.
        unsafe { self.any(&steps[0].link, dst.wrapping_add(steps[0].offset), self.wrapped(room)?) }
    }

    /// Reads the first step of `plan`, which is a newtype's, as the next value of the input.
    #[inline(never)]
    pub(in crate::json::decode) fn plain_newtype<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        room: Room,
    ) -> Read<'s> {
        let (mut draft, only) = (Draft::new(slot, plan.body)?, &plan.steps[0]);
        // SAFETY: the field is vacant, and exported since the body has no refusal.
        unsafe { self.any(&only.link, draft.written.base.wrapping_add(only.offset), room) }?;
        draft.written.filled.insert(only.index);
        draft.finish().map_err(Failure::from)
    }

    #[inline(never)]
    pub(super) unsafe fn object(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let Program::Body(plan) = &link.plan().program else { return Err(unplanned(link)) };
        let (room, start) = (self.nested(room)?, self.input.at);
        let opened = Opened { start, more: self.input.open(b'}'), tag: None };
        // A link has this op only if its body has no refusal.
        let mut written = Written { body: plan.body, base: dst, filled: Marks::default() };
        // SAFETY: `written` is for the plan's body.
        unsafe { self.members(plan, &mut written, opened, room) }?;
        // SAFETY: it is the tag of this struct, exact only if that cannot borrow.
        unsafe { written.finish(Tag::new(link.ty.0, 0)) }
            .map_err(|error| Failure::from(error).at(start))
    }

    /// Reads the rest of an object whose keys each belong to one step of `plan`.
    #[inline(never)]
    pub(in crate::json::decode) fn flat_body<'s>(
        &mut self,
        plan: &BodyPlan,
        slot: Slot<'s>,
        opened: Opened,
        room: Room,
    ) -> Read<'s> {
        let mut draft = Draft::new(slot, plan.body)?;
        // SAFETY: the draft is for the plan's body.
        unsafe { self.members(plan, &mut draft.written, opened, room) }?;
        Ok(draft.finish()?)
    }

    /// `written` must be for the plan's body.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn members(
        &mut self,
        plan: &BodyPlan,
        written: &mut Written,
        opened: Opened,
        room: Room,
    ) -> Outcome {
        let (mut more, mut next) = (opened.more, 0);
        while more {
            let key_start = self.input.at;
            let step = match plan.steps.get(next) {
                Some(step) if self.input.eat_key(&step.key) => Some(step),
                _ => self.find_step(plan, opened.tag, room)?.map(|found| {
                    next = found;
                    &plan.steps[found]
                }),
            };
            if let Some(step) = step {
                if written.filled.contains(step.index) {
                    return Err(self.repeated(step.member.key, key_start));
                }
                // SAFETY: the field is vacant, and exported since the body has no refusal.
                unsafe { self.field(step, written.base, room) }?;
                written.filled.insert(step.index);
                next += 1;
            }
            more = self.input.more(b'}')?;
        }
        if written.is_whole() {
            return Ok(());
        }
        // SAFETY: the caller's obligation.
        unsafe { self.absent_members(plan, written, opened.start) }
    }

    /// Writes the options that are absent, and fails if a member that is needed is.
    #[inline(never)]
    unsafe fn absent_members(
        &mut self,
        plan: &BodyPlan,
        written: &mut Written,
        start: usize,
    ) -> Outcome {
        for step in plan.optional.iter().map(|&at| &plan.steps[at]) {
            if let (false, Shape::Option(option)) =
                (written.filled.contains(step.index), step.link.ty.shape())
            {
                // SAFETY: the field is vacant, and is this option.
                unsafe { option.write(written.base.wrapping_add(step.offset), ptr::null_mut()) };
                written.filled.insert(step.index);
            }
        }
        match (!written.is_whole()).then(|| written.missing().next()).flatten() {
            Some(member) => Err(self.missing(plan, member, start)),
            None => Ok(()),
        }
    }

    /// Reads an array that has one element for each step. Any other goes to the safe code.
    #[inline(never)]
    pub(super) unsafe fn tuple(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let Program::Body(plan) = &link.plan().program else { return Err(unplanned(link)) };
        let (room, start) = (self.nested(room)?, self.input.at);
        // A link has this op only if its body has no refusal.
        let mut written = Written { body: plan.body, base: dst, filled: Marks::default() };
        let mut more = self.input.open(b']');
        for (given, step) in plan.steps.iter().enumerate() {
            if !more {
                self.require_no_more_steps(plan, given, start)?;
                break;
            }
            // SAFETY: the field is vacant, and exported since the body has no refusal.
            unsafe {
                match step.op {
                    Op::F64
                        if self.primitive(Op::F64, 0, dst.wrapping_add(step.offset)).is_some() => {}
                    _ => self.field(step, dst, room)?,
                }
            }
            written.filled.insert(step.index);
            more = self.input.more(b']')?;
        }
        if more {
            return Err(self.too_many(link.ty, plan.steps.len()));
        }
        // SAFETY: it is the tag of this struct, exact only if that cannot borrow.
        unsafe { written.finish(Tag::new(link.ty.0, 0)) }
            .map_err(|error| Failure::from(error).at(start))
    }
}
