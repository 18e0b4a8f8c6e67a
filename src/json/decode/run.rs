//! The interpreter of reading plans: the common forms, straight into place.
//!
//! Every unsafe function here has one obligation: `dst` is exclusive, uninitialised memory for
//! the type that its link was compiled for. It is written if the result is `Ok`. Whatever is
//! unusual about a value, an error included, is left to the safe code of the other modules.

#![allow(unsafe_code)]

use alloc::string::String;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr;

use super::failure::{Failure, Outcome, Read};
use super::plan::{BodyPlan, Link, Plan, Program, Step};
use super::{Parser, Source};
use crate::Segment;
use crate::json::op::{Op, Room};
use crate::raw::address::Address;
use crate::raw::collection::Parts;
use crate::raw::shape::Shape;
use crate::value::assemble::{Buffer, Prefix};
use crate::value::flags::Tag;
use crate::value::slot::Slot;
use crate::wire::check::Lending;
use crate::wire::draft::{Draft, Written};
use crate::wire::marks::Marks;

/// Where a list starts out, so that a short one is allocated once, at its final size.
#[repr(align(16))]
pub(super) struct Bay(#[expect(dead_code, reason = "it is only room")] [u8; 1024]);

/// The bays that no open list is using.
///
/// Invariant: `free` bays from `next` on are borrowed exclusively for `'o`.
pub(super) struct Bays<'o> {
    next: *mut Bay,
    free: usize,
    borrows: PhantomData<&'o mut Bay>,
}

impl<'o> Bays<'o> {
    #[inline]
    pub(super) fn new<const N: usize>(bays: &'o mut MaybeUninit<[Bay; N]>) -> Self {
        Self { next: bays.as_mut_ptr().cast(), free: N, borrows: PhantomData }
    }

    /// A bay and the number of elements that it holds, if that is a few.
    #[inline(always)]
    fn take(&mut self, element: Layout) -> Option<(*mut u8, usize)> {
        let suits = (1..=size_of::<Bay>() / 4).contains(&element.size());
        (suits && element.align() <= align_of::<Bay>() && self.free > 0).then(|| {
            let bay = self.next;
            (self.next, self.free) = (bay.wrapping_add(1), self.free - 1);
            (bay.cast(), usize::from(size_of::<Bay>() as u16 / element.size() as u16))
        })
    }

    /// Frees the bay that was taken last.
    #[inline(always)]
    fn give_back(&mut self) {
        (self.next, self.free) = (self.next.wrapping_sub(1), self.free + 1);
    }
}

/// An object whose brace is passed, and perhaps its tag too.
#[derive(Clone, Copy)]
pub(super) struct Opened {
    pub(super) start: usize,
    /// Whether a key comes next.
    pub(super) more: bool,
    /// The key of the tag, which must not come again.
    pub(super) tag: Option<&'static str>,
}

impl<'de> Parser<'de, '_> {
    /// Fills `slot`, which `link` is for, from `source`.
    #[inline]
    pub(super) fn read<'s>(
        &mut self,
        link: &Link,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        if !slot.ty().same_values(link.ty) {
            return Err(slot.ty().mismatch(link.ty).into());
        }
        if link.op == Op::Other || source != Source::Input || self.options.collects_errors {
            return self.form(link.plan(), slot, source, room);
        }
        // SAFETY: the link is for the slot's type.
        unsafe { self.any(link, slot.as_ptr(), room) }?;
        // SAFETY: that wrote it.
        Ok(unsafe { slot.assume_filled() })
    }

    /// Writes a pointer to `text` if the plan allows it, or else gives the slot back.
    #[inline]
    pub(super) fn lend<'s>(
        plan: &Plan,
        slot: Slot<'s>,
        text: &'de str,
    ) -> Result<Read<'s>, Slot<'s>> {
        let (Lending::Yes, Shape::Pointer(pointer)) = (plan.lending, slot.ty().shape()) else {
            return Err(slot);
        };
        let (Some(from_ref), Shape::Str) = (pointer.from_ref, &pointer.target.get().shape) else {
            return Err(slot);
        };
        // SAFETY: the target is `str`. A plan lends only below a root that is `BorrowFrom<'de>`,
        // on a way that the derive has proven, so the input outlives this pointer.
        unsafe { from_ref(slot.as_ptr(), Address::of(text)) };
        // SAFETY: that wrote it.
        Ok(Ok(unsafe { slot.assume_filled() }))
    }

    #[inline(never)]
    unsafe fn any(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        // SAFETY: the caller's obligation.
        unsafe { self.value(link.op, link, dst, room) }
    }

    /// `op` must be the link's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn value(&mut self, op: Op, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let first = self.input.peek();
        // SAFETY: the op tells the type at `dst`, and the link's plan is for that type.
        unsafe {
            match op {
                Op::Object if first == b'{' => self.object(link, dst, room),
                Op::Tuple if first == b'[' => self.tuple(link, dst, room),
                Op::Vec if first == b'[' => self.list(link, dst, room),
                Op::Array if first == b'[' => self.array(link, dst, room),
                Op::Option => self.option(link, dst, room),
                _ if self.primitive(op, first, dst).is_some() => Ok(()),
                _ => self.other(link, dst, room),
            }
        }
    }

    /// Reads a primitive or a `String` that starts with `first`, or else stays where it is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn primitive(&mut self, op: Op, first: u8, dst: *mut u8) -> Option<()> {
        let input = &mut self.input;
        // SAFETY: the op tells the type at `dst`.
        unsafe {
            match op {
                Op::Bool => dst.cast::<bool>().write(input.boolean()?),
                Op::U8 => dst.write(input.unsigned()?),
                Op::U16 => dst.cast::<u16>().write(input.unsigned()?),
                Op::U32 => dst.cast::<u32>().write(input.unsigned()?),
                Op::U64 => dst.cast::<u64>().write(input.unsigned()?),
                Op::I8 => dst.cast::<i8>().write(input.signed()?),
                Op::I16 => dst.cast::<i16>().write(input.signed()?),
                Op::I32 => dst.cast::<i32>().write(input.signed()?),
                Op::I64 => dst.cast::<i64>().write(input.signed()?),
                Op::F32 => dst.cast::<f32>().write(input.quick_f32()?),
                Op::F64 => dst.cast::<f64>().write(input.quick_f64()?),
                Op::String if first == b'"' => dst.cast::<String>().write(input.owned_string()?),
                _ => return None,
            }
        }
        Some(())
    }

    #[inline(never)]
    unsafe fn other(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let tag = Tag::new(link.ty.0, 0);
        // SAFETY: the caller's obligation; the tag is exact only if the type cannot borrow.
        unsafe { Slot::run(dst, tag, |slot| self.form(link.plan(), slot, Source::Input, room)) }
    }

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

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn option(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let Shape::Option(option) = link.ty.shape() else { return Err(unplanned(link)) };
        let mut payload = ptr::null_mut();
        if !self.input.eat_word(b"null") {
            let Program::Option(inner) = &link.plan().program else { return Err(unplanned(link)) };
            // SAFETY: a link has this op only if the payload fits the option's own memory.
            unsafe { self.any(inner, dst, room.wrapped()?) }?;
            payload = dst;
        }
        // SAFETY: the payload is null or owned.
        unsafe { option.write(dst, payload) };
        Ok(())
    }

    #[inline(never)]
    unsafe fn object(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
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
    pub(super) fn flat_body<'s>(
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
    unsafe fn tuple(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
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

    #[inline(never)]
    unsafe fn array(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let (&Shape::Array { len, .. }, Program::Sequence(element)) =
            (link.ty.shape(), &link.plan().program)
        else {
            return Err(unplanned(link));
        };
        let (room, start) = (self.nested(room)?, self.input.at);
        let mut run = Prefix { data: dst, len: 0, element: element.ty.0 };
        // SAFETY: the array has room for `len` elements, and `run` owns those that are written.
        if self.input.open(b']') && unsafe { self.elements(element, dst, &mut run.len, len, room) }?
        {
            return Err(self.too_many(link.ty, len));
        }
        if run.len < len {
            return Err(self.too_few(link.ty, len, run.len, start));
        }
        mem::forget(run);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn list(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let (Shape::Vec(vec), Program::Sequence(element)) = (link.ty.shape(), &link.plan().program)
        else {
            return Err(unplanned(link));
        };
        let room = self.nested(room)?;
        let mut parts = Parts::empty(element.ty.layout());
        if self.input.open(b']') {
            self.buffer(element, &mut parts, room)?;
        }
        // SAFETY: the parts own a buffer of this list's elements.
        unsafe { vec.write(dst, parts) };
        Ok(())
    }

    /// Reads the elements of an array that has some, and gives their buffer to `parts`.
    #[inline(never)]
    fn buffer(&mut self, link: &Link, parts: &mut Parts, room: Room) -> Outcome {
        let (size, mut more) = (link.ty.size(), true);
        let mut buffer = Buffer::new(Tag::new(link.ty.0, 0));
        if let Some((data, capacity)) = self.bays.take(link.ty.layout()) {
            let mut run = Prefix { data, len: 0, element: link.ty.0 };
            // SAFETY: the bay has this capacity, and `run` owns the elements that are written.
            let filled = unsafe { self.elements(link, data, &mut run.len, capacity, room) };
            self.bays.give_back();
            more = filled?;
            buffer.reserve(if more { 2 * run.len } else { run.len })?;
            // SAFETY: the buffer has room for the elements, and takes them from `run`.
            unsafe { ptr::copy_nonoverlapping(data, buffer.parts.data, run.len * size) };
            buffer.parts.len = ManuallyDrop::new(run).len;
        }
        while more {
            buffer.reserve(if size <= size_of::<Bay>() { 4 } else { 1 })?;
            let Parts { data, len, capacity } = &mut buffer.parts;
            // SAFETY: the buffer has this capacity, and owns the elements that are written.
            more = unsafe { self.elements(link, *data, len, *capacity, room) }?;
        }
        *parts = ManuallyDrop::new(buffer).parts;
        Ok(())
    }

    /// Reads elements from `len` on and counts them there, and says whether the array has more
    /// than `capacity`. The common ones get a loop each. `data` must have that capacity.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn elements(
        &mut self,
        link: &Link,
        data: *mut u8,
        len: &mut usize,
        capacity: usize,
        room: Room,
    ) -> Outcome<bool> {
        let run = (data, link.ty.size(), capacity);
        // SAFETY: each address is that of a vacant element, which the link is for.
        unsafe {
            match link.op {
                Op::U32 => self.each(run, len, |this, dst| this.value(Op::U32, link, dst, room)),
                Op::U64 => self.each(run, len, |this, dst| this.value(Op::U64, link, dst, room)),
                Op::F64 => self.each(run, len, |this, dst| this.value(Op::F64, link, dst, room)),
                Op::Object => {
                    self.each(run, len, |this, dst| this.value(Op::Object, link, dst, room))
                }
                _ => self.each(run, len, |this, dst| this.any(link, dst, room)),
            }
        }
    }

    #[inline]
    fn each(
        &mut self,
        (data, stride, capacity): (*mut u8, usize, usize),
        len: &mut usize,
        mut read: impl FnMut(&mut Self, *mut u8) -> Outcome,
    ) -> Outcome<bool> {
        for index in *len..capacity {
            read(self, data.wrapping_add(index * stride))
                .map_err(|failure| failure.within(|| Segment::Index(index)))?;
            *len = index + 1;
            if !self.input.more(b']')? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A link's op and its plan come from one model, so this is never reached.
#[cold]
fn unplanned(link: &Link) -> Failure {
    link.ty.is_not("what its plan says").into()
}
