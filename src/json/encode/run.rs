//! The interpreter of writing plans: the common forms, straight from memory.
//!
//! Every unsafe function here has one obligation: `src` shares a valid value of the type that
//! its link or plan was compiled for.

#![allow(unsafe_code)]

use alloc::string::String;

use super::forms::Position;
use super::output::Output;
use super::plan::{Link, Plan, Step};
use crate::error::error;
use crate::json::op::{Op, Room, StackCap};
use crate::raw::address::Address;
use crate::raw::shape::Shape;
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::{Error, Segment, Type, Value};

pub(super) type Outcome = Result<(), Error>;

pub(super) struct Writer<'o> {
    pub(super) out: Output<'o>,
    pub(super) stack: StackCap,
}

/// # Safety
///
/// `src` must share a `ty`, for as long as the result is used.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn value_at<'a>(src: *const u8, ty: Type) -> Value<'a> {
    // SAFETY: the caller's obligation; the tag is exact only if the type cannot borrow.
    Value(unsafe { Place::new(Address::thin(src), Tag::new(ty.0, 0)) })
}

impl Writer<'_> {
    /// Writes `value`.
    #[inline]
    pub(super) fn whole(&mut self, value: Value<'_>, room: Room) -> Outcome {
        let plan = Plan::of(value.ty());
        match plan.own.op {
            Op::Other => self.form(plan, value, &mut Position::Whole, room),
            // SAFETY: the plan is for the value's type, which is sized since it has this op.
            _ => unsafe { self.any(&plan.own, value.0.address().data, room) },
        }
    }

    /// Writes `value` by a link that is expected to be for its type, which saves the look-up.
    #[inline]
    pub(super) fn linked(&mut self, link: &Link, value: Value<'_>, room: Room) -> Outcome {
        if link.op == Op::Other || !core::ptr::eq(link.ty.0, value.ty().0) {
            return self.whole(value, room);
        }
        // SAFETY: the link is for the value's type, which is sized since it has this op.
        unsafe { self.any(link, value.0.address().data, room) }
    }

    #[inline(never)]
    unsafe fn any(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        self.stack.check()?;
        // SAFETY: the caller's obligation.
        unsafe { self.value(link.op, link, src, room) }
    }

    /// `op` must be the link's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn value(&mut self, op: Op, link: &Link, src: *const u8, room: Room) -> Outcome {
        // SAFETY: the op tells the type at `src`, and the link's plan is for that type.
        unsafe {
            let unsigned = match op {
                Op::U8 => src.read().into(),
                Op::U16 => src.cast::<u16>().read().into(),
                Op::U32 => src.cast::<u32>().read().into(),
                Op::U64 => src.cast::<u64>().read(),
                Op::I8 => self.sign(src.cast::<i8>().read().into()),
                Op::I16 => self.sign(src.cast::<i16>().read().into()),
                Op::I32 => self.sign(src.cast::<i32>().read().into()),
                Op::I64 => self.sign(src.cast::<i64>().read()),
                Op::Bool => {
                    self.out.boolean(src.cast::<bool>().read());
                    return Ok(());
                }
                Op::String => {
                    self.out.string(&*src.cast::<String>());
                    return Ok(());
                }
                Op::F32 => return self.float(src.cast::<f32>().read()),
                Op::F64 => return self.float(src.cast::<f64>().read()),
                Op::Object => return self.object(link.plan(), src, room),
                Op::Tuple => return self.tuple(link.plan(), src, room),
                Op::Vec | Op::Array => return self.list(link, src, room),
                Op::Option => return self.option(link, src, room),
                Op::Newtype => return self.lone_field(link.plan(), src, room),
                Op::Pointer => return self.pointer(link, src, room),
                Op::Map => return self.keyed_values(link, src, room),
                Op::Other | Op::Special => return self.other(link, src, room),
            };
            self.out.unsigned(unsigned);
        }
        Ok(())
    }

    /// Writes the sign, and gives the magnitude.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sign(&mut self, value: i64) -> u64 {
        self.out.prefix([b'-'], usize::from(value < 0));
        value.unsigned_abs()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn float(&mut self, value: impl zmij::Float + Into<f64>) -> Outcome {
        if !value.into().is_finite() {
            return Err(error!(
                Invalid,
                "JSON has no form for NaN or infinity; use an `Option`, or a proxy"
            ));
        }
        self.out.float(value);
        Ok(())
    }

    #[inline(never)]
    unsafe fn other(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        // SAFETY: the caller's obligation.
        self.form(link.plan(), unsafe { value_at(src, link.ty) }, &mut Position::Whole, room)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn option(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        let Shape::Option(option) = link.ty.shape() else {
            return Err(link.ty.is_not("an option"));
        };
        // SAFETY: the caller's obligation.
        let Some(payload) = (unsafe { option.payload(src) }) else {
            self.out.exactly(b"null");
            return Ok(());
        };
        // SAFETY: the inner link is for the payload.
        unsafe { self.any(&link.plan().inner, payload, room.wrapped()?) }
    }

    #[inline(never)]
    unsafe fn lone_field(&mut self, plan: &Plan, src: *const u8, room: Room) -> Outcome {
        let only = &plan.steps[0];
        // SAFETY: the step is for the field at its offset.
        unsafe { self.any(&only.link, src.wrapping_add(only.offset), room.wrapped()?) }
            .map_err(|error| plan.blame(error))
    }

    #[inline(never)]
    unsafe fn pointer(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        let Shape::Pointer(pointer) = link.ty.shape() else {
            return Err(link.ty.is_not("a pointer"));
        };
        // SAFETY: the caller's obligation; the inner link is for the target, which is sized.
        unsafe { self.any(&link.plan().inner, (pointer.get)(src).data, room.wrapped()?) }
    }

    #[inline(never)]
    unsafe fn keyed_values(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        let Shape::Map(map) = link.ty.shape() else { return Err(link.ty.is_not("a map")) };
        let (plan, room, mut separator) = (link.plan(), room.nested()?, b'{');
        // SAFETY: the caller's obligation; the cursor ends with this call.
        for (key, value) in unsafe { (map.iter)(src) } {
            self.out.byte(core::mem::replace(&mut separator, b','));
            // SAFETY: the plan's links are for the map's keys and values.
            let written = unsafe {
                let name = || value_at(key.as_ptr(), plan.key.ty).0.as_segment();
                self.map_key(&plan.key, key.as_ptr(), room)?;
                self.any(&plan.inner, value.as_ptr(), room).map_err(|error| error.within(name()))
            };
            written.map_err(|error| plan.blame(error))?;
        }
        self.close(separator, b'}');
        Ok(())
    }

    /// Writes the key of a map, and its colon.
    #[inline]
    unsafe fn map_key(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        // SAFETY: the caller's obligation.
        unsafe {
            match link.op {
                Op::String => self.any(link, src, room)?,
                Op::U32 | Op::U64 | Op::I32 | Op::I64 => {
                    self.out.byte(b'"');
                    self.any(link, src, room)?;
                    self.out.byte(b'"');
                }
                _ => self.form(link.plan(), value_at(src, link.ty), &mut Position::Key, room)?,
            }
        }
        self.out.byte(b':');
        Ok(())
    }

    #[inline(never)]
    unsafe fn object(&mut self, plan: &Plan, src: *const u8, room: Room) -> Outcome {
        let room = room.nested()?;
        let mut separator = b'{';
        for step in &plan.steps {
            let field = src.wrapping_add(step.offset);
            let written = if step.op == Op::Special {
                let mut kept = separator;
                // SAFETY: the step is for the field at its offset.
                let written =
                    self.member(step, unsafe { value_at(field, step.link.ty) }, &mut kept, room);
                separator = kept;
                written
            } else {
                self.out.key(separator, &step.key);
                separator = b',';
                // SAFETY: the step is for the field at its offset.
                unsafe { self.value(step.op, &step.link, field, room) }
                    .map_err(|error| step.blame(error))
            };
            written.map_err(|error| plan.blame(error))?;
        }
        self.close(separator, b'}');
        Ok(())
    }

    #[inline(never)]
    unsafe fn tuple(&mut self, plan: &Plan, src: *const u8, room: Room) -> Outcome {
        let room = room.nested()?;
        let mut separator = b'[';
        for step in &plan.steps {
            let field = src.wrapping_add(step.offset);
            // SAFETY: the step is for the field at its offset.
            let written = unsafe {
                match step.op {
                    Op::Special => {
                        self.positional(step, value_at(field, step.link.ty), &mut separator, room)
                    }
                    op => {
                        self.out.byte(core::mem::replace(&mut separator, b','));
                        let written = match op {
                            Op::F64 => self.float(field.cast::<f64>().read()),
                            _ => self.any(&step.link, field, room),
                        };
                        written.map_err(|error| step.blame(error))
                    }
                }
            };
            written.map_err(|error| plan.blame(error))?;
        }
        self.close(separator, b']');
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn list(&mut self, link: &Link, src: *const u8, room: Room) -> Outcome {
        let room = room.nested()?;
        let (data, len) = match *link.ty.shape() {
            Shape::Vec(ref vec) => {
                // SAFETY: the caller's obligation.
                let parts = unsafe { (vec.parts)(src) };
                (parts.data.cast_const(), parts.len)
            }
            Shape::Array { len, .. } => (src, len),
            _ => return Err(link.ty.is_not("a list")),
        };
        if len == 0 {
            self.out.exactly(b"[]");
            return Ok(());
        }
        // SAFETY: the inner link is for the elements, of which there are `len`.
        unsafe { self.elements(&link.plan().inner, data, len, room) }
    }

    /// Writes `len` elements, of which there is at least one. The common ones get a loop each.
    #[inline(never)]
    unsafe fn elements(&mut self, link: &Link, data: *const u8, len: usize, room: Room) -> Outcome {
        let run = (data, len, link.ty.size());
        // SAFETY: each address is that of an element, which the link is for.
        unsafe {
            match link.op {
                Op::U32 => self.each(run, |this, src| this.value(Op::U32, link, src, room)),
                Op::U64 => self.each(run, |this, src| this.value(Op::U64, link, src, room)),
                Op::F64 => self.each(run, |this, src| this.value(Op::F64, link, src, room)),
                op => self.each(run, |this, src| this.value(op, link, src, room)),
            }
        }
    }

    #[inline]
    fn each(
        &mut self,
        (data, len, stride): (*const u8, usize, usize),
        mut write: impl FnMut(&mut Self, *const u8) -> Outcome,
    ) -> Outcome {
        let mut separator = b'[';
        for index in 0..len {
            self.out.byte(core::mem::replace(&mut separator, b','));
            write(self, data.wrapping_add(index * stride))
                .map_err(|error| error.within(Segment::Index(index)))?;
        }
        self.out.byte(b']');
        Ok(())
    }

    /// Ends an array or object, whose opening bracket is still `separator` if it is empty.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close(&mut self, separator: u8, bracket: u8) {
        if separator != b',' {
            self.out.byte(separator);
        }
        self.out.byte(bracket);
    }
}

impl Step {
    /// Says that `error` arose in this member.
    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        let error = crate::json::secrets::hide_if(self.member.field.is_secret(), error);
        if self.member.is_own() { error.within(Segment::field(self.member.key)) } else { error }
    }
}

impl Plan {
    /// Says that `error` arose in a value of this type.
    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        crate::json::secrets::hide_if(self.model.ty.is_secret(), error)
    }
}
