//! The interpreter of writing programs: the common forms, straight from memory.
//!
//! Every unsafe function here has these obligations: `src` shares a valid value of the type that
//! its link or program was compiled for, and `cursor` is the output's, with its room.

#![allow(unsafe_code)]

use alloc::string::String;
use core::hint::unreachable_unchecked;
use core::num::NonZero;
use core::{mem, ptr};

use super::cursor::Cursor;
use super::forms::Position;
use super::output::Output;
use super::plan::{Link, Plan, Step};
use super::program::{Action, Instruction, Operand, Program};
use crate::codec::depth::Depth;
use crate::codec::op::Op;
use crate::depth::StackLimit;
use crate::descriptor::address::Address;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::{Error, Segment, Type, Value};

pub(super) type Outcome<T = ()> = Result<T, Error>;

pub(super) struct Writer<'o> {
    pub(super) out: Output<'o>,
    pub(super) stack: StackLimit,
}

/// # Safety
///
/// `src` must share a `ty`, for as long as the result is used.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn value_at<'a>(src: *const u8, ty: Type) -> Value<'a> {
    // SAFETY: the caller's obligation; the tag is exact only if the type cannot borrow.
    Value(unsafe { Place::new(Address::thin(src), Tag::new(ty.0, 0)) })
}

#[cold]
pub(super) fn not_finite() -> Error {
    error!(Invalid, "JSON has no form for NaN or infinity; use an `Option`, or a proxy")
}

impl Writer<'_> {
    /// Writes `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        // SAFETY: it is the program of the value's type.
        unsafe { self.by_program(Program::of(value.ty()), value, depth) }
    }

    /// Writes `value` by a link that is expected to be for its type, which saves the look-up.
    #[inline]
    pub(super) fn linked(&mut self, link: &Link, value: Value<'_>, depth: Depth) -> Outcome {
        let is_linked = ptr::eq(link.ty.0, value.ty().0);
        let program = if is_linked { link.program() } else { Program::of(value.ty()) };
        // SAFETY: it is the program of the value's type.
        unsafe { self.by_program(program, value, depth) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn by_program(&mut self, program: &Program, value: Value<'_>, depth: Depth) -> Outcome {
        if program.is_other {
            return self.by_form(value, depth);
        }
        // SAFETY: the caller's obligation; the type is sized, since it has a direct op.
        unsafe {
            let cursor =
                self.run(program, value.0.address().data, None, self.out.cursor(), depth)?;
            self.out.set_cursor(cursor);
        }
        Ok(())
    }

    #[inline(never)]
    fn by_form(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.form(Plan::of(value.ty()), value, &mut Position::Whole, depth)
    }

    /// Writes one value, or `count` elements with commas between them. The cursor needs no room.
    #[inline(never)]
    unsafe fn run(
        &mut self,
        program: &Program,
        mut base: *const u8,
        count: Option<NonZero<usize>>,
        mut cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        self.stack.check()?;
        depth.inside(program.levels)?;
        let (first, mut left) = (program.instructions.as_ptr(), count.map_or(1, NonZero::get));
        let (mut next, mut separator) = (first, b',');
        // SAFETY: `next` stays among the instructions, by the program's invariant. Each action
        // tells the type at its offset and which operand it has. The slack of a ready cursor holds
        // a head, and then the room that one action needs.
        let error = unsafe {
            loop {
                let instruction = &*next;
                let Instruction { head, link, operand, .. } = instruction;
                cursor = self.out.ready(cursor).prefix_of(head, head.len.into());
                let (mut action, mut src) = (head.action, base.wrapping_add(instruction.offset));
                next = next.add(1);
                let inside = || depth.without(head.levels.into());
                let written = loop {
                    break match action {
                        Action::U8 => Ok(cursor.unsigned(src.read().into())),
                        Action::U16 => Ok(cursor.unsigned(src.cast::<u16>().read().into())),
                        Action::U32 => Ok(cursor.unsigned(src.cast::<u32>().read().into())),
                        Action::U64 => Ok(cursor.unsigned(src.cast::<u64>().read())),
                        Action::I8 => Ok(cursor.signed(src.cast::<i8>().read().into())),
                        Action::I16 => Ok(cursor.signed(src.cast::<i16>().read().into())),
                        Action::I32 => Ok(cursor.signed(src.cast::<i32>().read().into())),
                        Action::I64 => Ok(cursor.signed(src.cast::<i64>().read())),
                        Action::Bool => Ok(cursor.boolean(src.cast::<bool>().read())),
                        Action::F32 => {
                            cursor.any_float(src.cast::<f32>().read()).ok_or_else(not_finite)
                        }
                        Action::F64 => cursor.f64(src.cast::<f64>().read()).ok_or_else(not_finite),
                        Action::String => Ok(self.out.string_at(cursor, &*src.cast::<String>())),
                        Action::Option => {
                            let Operand::Option { get, size } = *operand else {
                                unreachable_unchecked()
                            };
                            (action, src) = (head.then, get(src, size as usize));
                            if !src.is_null() {
                                continue;
                            }
                            Ok(cursor.prefix(*b"null", 4))
                        }
                        Action::Vec => {
                            let Operand::Vec(parts) = *operand else { unreachable_unchecked() };
                            let parts = parts(src);
                            match (inside().nested(), NonZero::new(parts.len)) {
                                (Err(error), _) => Err(error),
                                (_, None) => Ok(cursor.prefix(*b"[]", 2)),
                                (Ok(depth), Some(len)) => {
                                    self.elements(instruction, parts.data, len, cursor, depth)
                                }
                            }
                        }
                        Action::Array => self.array(link, src, cursor, inside()),
                        Action::Map => self.keyed_values(link, src, cursor, inside()),
                        Action::Pointer => self.pointer(link, src, cursor, inside()),
                        Action::Enum => self.current_variant(link, src, cursor, inside()),
                        Action::Call => self.call(link, src, cursor, inside()),
                        Action::Other => self.other(link, src, cursor, inside()),
                        Action::Member => {
                            let Operand::Member(step) = *operand else { unreachable_unchecked() };
                            self.special(step, src, &mut separator, cursor, inside())
                        }
                        Action::Check => {
                            let Operand::Check(body) = *operand else { unreachable_unchecked() };
                            body.require_readable(value_at(src, link.ty)).map(|()| cursor)
                        }
                        Action::Omit => {
                            let Operand::Omit { test, skipped } = *operand else {
                                unreachable_unchecked()
                            };
                            if test.call(src) {
                                next = next.add(skipped as usize);
                            }
                            Ok(cursor)
                        }
                        Action::Open => {
                            separator = b'{';
                            Ok(cursor)
                        }
                        Action::Separate => Ok(cursor.byte(mem::replace(&mut separator, b','))),
                        Action::Close => Ok(cursor
                            .prefix(b'{', usize::from(mem::replace(&mut separator, b',') != b','))),
                        Action::Nothing => Ok(cursor),
                        Action::End if left == 1 => return Ok(cursor),
                        Action::End => {
                            (next, base, left) = (first, base.add(program.size), left - 1);
                            Ok(cursor.byte(b','))
                        }
                    };
                };
                match written {
                    Ok(after) => cursor = after,
                    Err(error) => break error,
                }
            }
        };
        Err(blame(program, error, next.wrapping_sub(1), count.map(|count| count.get() - left)))
    }

    /// Writes the elements of a `Vec`. The common ones get a loop each.
    #[inline(never)]
    unsafe fn elements(
        &mut self,
        vec: &Instruction,
        data: *const u8,
        len: NonZero<usize>,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation; the instruction tells the type of the elements.
        unsafe {
            let cursor = cursor.byte(b'[');
            let cursor = match vec.head.then {
                Action::String => self.each(data, len, cursor, |out, cursor, text: &String| {
                    Some(out.string_at(cursor, text))
                }),
                Action::U32 => self.each(data, len, cursor, |_, cursor, &it: &u32| {
                    Some(cursor.unsigned(it.into()))
                }),
                Action::U64 => {
                    self.each(data, len, cursor, |_, cursor, &it| Some(cursor.unsigned(it)))
                }
                Action::F64 => self.each(data, len, cursor, |_, cursor, &it| cursor.f64(it)),
                _ => self.run(vec.link.program(), data, Some(len), cursor, depth),
            }?;
            Ok(self.out.ready(cursor).byte(b']'))
        }
    }

    /// `write` gives `None` for a float that is not finite.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn each<T>(
        &mut self,
        data: *const u8,
        len: NonZero<usize>,
        mut cursor: Cursor,
        write: impl Fn(&mut Output<'_>, Cursor, &T) -> Option<Cursor>,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation.
        let elements = unsafe { core::slice::from_raw_parts(data.cast(), len.get()) };
        for (index, element) in elements.iter().enumerate() {
            // SAFETY: the slack holds a comma, and then a cursor's room.
            cursor = unsafe { self.out.ready(cursor).prefix(b',', usize::from(index > 0)) };
            cursor = write(&mut self.out, cursor, element)
                .ok_or_else(|| not_finite().within(Segment::Index(index)))?;
        }
        Ok(cursor)
    }

    #[inline(never)]
    unsafe fn array(
        &mut self,
        link: &Link,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let &Shape::Array { len, .. } = link.ty.shape() else {
            return Err(link.ty.is_not("an array"));
        };
        // SAFETY: the caller's obligation; the inner link is for the elements.
        unsafe {
            let (mut cursor, depth) = (cursor.byte(b'['), depth.nested()?);
            if let len @ Some(_) = NonZero::new(len) {
                cursor = self.run(link.plan().inner.program(), src, len, cursor, depth)?;
            }
            Ok(self.out.ready(cursor).byte(b']'))
        }
    }

    /// The cursor needs no room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(
        &mut self,
        link: &Link,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation.
        unsafe { self.run(link.program(), src, None, cursor, depth.wrapped()?) }
    }

    #[inline(never)]
    unsafe fn pointer(
        &mut self,
        link: &Link,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Pointer(pointer) = link.ty.shape() else {
            return Err(link.ty.is_not("a pointer"));
        };
        // SAFETY: the caller's obligation; the inner link is for the target, which is sized.
        unsafe { self.call(&link.plan().inner, (pointer.get)(src).data, cursor, depth) }
    }

    #[inline(never)]
    unsafe fn current_variant(
        &mut self,
        link: &Link,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Enum(shape) = link.ty.shape() else { return Err(link.ty.is_not("an enum")) };
        // SAFETY: the caller's obligation.
        let (plan, index) = (link.plan(), unsafe { shape.variant_index(src) });
        // Only a value can tell where a variant's fields lie, and all its values agree.
        // SAFETY: each step is for a field of the current variant.
        let offsets = |step: &Step| unsafe { shape.field_offset(src, step.member.field.index()) };
        let compile = || Program::of_variant(plan, index, &offsets);
        let program = plan.cases[index].program.get_or_keep(compile);
        // An untagged variant takes stack but adds no bracket.
        let depth = if program.levels == 0 { depth.wrapped()? } else { depth };
        // SAFETY: the caller's obligation; it is the program of the current variant.
        unsafe { self.run(program, src, None, cursor, depth) }
    }

    #[inline(never)]
    unsafe fn keyed_values(
        &mut self,
        link: &Link,
        src: *const u8,
        mut cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Map(map) = link.ty.shape() else { return Err(link.ty.is_not("a map")) };
        let (plan, depth, mut separator) = (link.plan(), depth.nested()?, b'{');
        // SAFETY: the caller's obligation; the cursor ends with this call. The plan's links are
        // for the map's keys and values, and the slack holds a separator and a cursor's room.
        unsafe {
            for (key, value) in (map.iter)(src) {
                cursor = self.out.ready(cursor).byte(mem::replace(&mut separator, b','));
                cursor = self.map_key(&plan.key, key.as_ptr(), cursor, depth)?;
                cursor = self.out.ready(cursor).byte(b':');
                let name = || value_at(key.as_ptr(), plan.key.ty).0.as_segment();
                cursor = (self.run(plan.inner.program(), value.as_ptr(), None, cursor, depth))
                    .map_err(|error| error.within(name()))?;
            }
            Ok(self.out.ready(cursor).prefix(b'{', usize::from(separator != b',')).byte(b'}'))
        }
    }

    #[inline]
    unsafe fn map_key(
        &mut self,
        link: &Link,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation; the op tells the type at `src`.
        unsafe {
            let digits = match link.op {
                Op::String => return Ok(self.out.string_at(cursor, &*src.cast::<String>())),
                Op::U32 => cursor.byte(b'"').unsigned(src.cast::<u32>().read().into()),
                Op::U64 => cursor.byte(b'"').unsigned(src.cast::<u64>().read()),
                Op::I32 => cursor.byte(b'"').signed(src.cast::<i32>().read().into()),
                Op::I64 => cursor.byte(b'"').signed(src.cast::<i64>().read()),
                _ => {
                    let key = value_at(src, link.ty);
                    return self.safely(cursor, |this| {
                        this.form(link.plan(), key, &mut Position::Key, depth)
                    });
                }
            };
            Ok(digits.byte(b'"'))
        }
    }

    #[inline(never)]
    unsafe fn other(
        &mut self,
        link: &Link,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation.
        unsafe {
            let value = value_at(src, link.ty);
            self.safely(cursor, |this| this.form(link.plan(), value, &mut Position::Whole, depth))
        }
    }

    #[inline(never)]
    unsafe fn special(
        &mut self,
        step: &Step,
        src: *const u8,
        separator: &mut u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation.
        unsafe {
            let value = value_at(src, step.link.ty);
            self.safely(cursor, |this| this.member(step, value, separator, depth))
        }
    }

    /// Lends the cursor to safe code.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn safely(
        &mut self,
        cursor: Cursor,
        write: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation.
        unsafe { self.out.set_cursor(cursor) };
        write(self).map(|()| self.out.cursor())
    }
}

#[cold]
fn blame(program: &Program, error: Error, at: *const Instruction, index: Option<usize>) -> Error {
    let error = program.blame(error, at);
    match index {
        Some(index) => error.within(Segment::Index(index)),
        None => error,
    }
}
