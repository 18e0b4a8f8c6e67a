//! The interpreter of reading plans: the common forms, straight into place.
//!
//! Every unsafe function here has one obligation: `dst` is exclusive, uninitialised memory for
//! the type that its link was compiled for. It is written if the result is `Ok`. Whatever is
//! unusual about a value, an error included, is left to the safe code of the other modules.

#![allow(unsafe_code)]

mod collections;
mod records;

use alloc::string::String;
use core::ptr;

use super::failure::{Failure, Outcome, Read};
use super::plan::{Link, Plan, Program};
use super::{Parser, Source};
use crate::json::op::{Op, Room};
use crate::raw::address::Address;
use crate::raw::memory::Allocation;
use crate::raw::pointer::PointerShape;
use crate::raw::shape::Shape;
use crate::value::flags::Tag;
use crate::value::slot::Slot;
use crate::wire::check::Lending;
pub(super) use collections::{Bay, Bays};
pub(super) use records::Opened;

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
                Op::Map if first == b'{' => self.keyed_values(link, dst, room),
                Op::Option => self.option(link, dst, room),
                Op::Newtype => self.lone_field(link, dst, room),
                Op::Pointer => self.boxed(link, dst, room),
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn option(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let Shape::Option(option) = link.ty.shape() else { return Err(unplanned(link)) };
        let mut payload = ptr::null_mut();
        if !self.input.eat_word(b"null") {
            let Program::Option(inner) = &link.plan().program else { return Err(unplanned(link)) };
            // SAFETY: a link has this op only if the payload fits the option's own memory.
            unsafe { self.any(inner, dst, self.wrapped(room)?) }?;
            payload = dst;
        }
        // SAFETY: the payload is null or owned.
        unsafe { option.write(dst, payload) };
        Ok(())
    }

    #[inline(never)]
    unsafe fn boxed(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let (
            Shape::Pointer(PointerShape { from_box: Some(from_box), counted: None, .. }),
            Program::Wrapper(target),
        ) = (link.ty.shape(), &link.plan().program)
        else {
            // SAFETY: the caller's obligation.
            return unsafe { self.other(link, dst, room) };
        };
        let place = Allocation::new(target.ty.layout())?;
        // SAFETY: it is room for the target, which is sized since the link has this op.
        unsafe { self.any(target, place.as_ptr(), self.wrapped(room)?) }?;
        // SAFETY: an allocation that is written is the raw form of a box.
        unsafe { from_box(dst, Address::thin(place.leak())) };
        Ok(())
    }
}

/// A link's op and its plan come from one model, so this is never reached.
#[cold]
fn unplanned(link: &Link) -> Failure {
    link.ty.is_not("what its plan says").into()
}
