//! The interpreter of writing programs: the common forms, straight from memory.
//!
//! A cursor is *current* if it is the latest that this writer's output has led to. It *has room*
//! if [`Cursor::ROOM`] bytes follow it. The names "ended" and "typed" are invariants of [`Bytecode`].

mod output;

use alloc::string::String;
use alloc::vec::Vec;
use core::hint::unreachable_unchecked;
use core::num::NonZero;
use core::{mem, ptr};

use crate::codec::depth::Depth;
use crate::codec::op::Op;
use crate::codec::text_syntax::{Ascii, TextSyntax, Token};
use crate::codec::write::bytecode::{Action, Bytecode, Instruction, Operand};
use crate::codec::write::forms::GeneralWriter;
use crate::codec::write::plan::{WriteLink, WritePlan, WriteStep};
use crate::depth::{StackLimit, StackScope};
use crate::descriptor::address::Address;
use crate::descriptor::shape::Shape;
use crate::tokens::Position;
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::wire::SerdeHook;
use crate::wire::linked::Rules;
use crate::{Error, Segment, Type, Value};
pub(crate) use output::quoted;
use output::{Cursor, Output, Sink, SpillBuffer};

pub(in crate::codec) type Outcome<T = ()> = Result<T, Error>;

pub(in crate::codec) struct Writer<'o, E> {
    pub(in crate::codec) out: Output<'o, E>,
    pub(in crate::codec) stack: StackLimit,
    /// What the general path writes before the next part: a bracket that is still due, or a comma.
    pub(in crate::codec) separator: Ascii,
    /// How many brackets are open where the general path writes. Only indented text counts them.
    pub(in crate::codec) level: u32,
    /// The levels of the depth at the root.
    most_levels: u32,
    /// Then all goes by the general path, which knows where secrets are.
    pub(in crate::codec) masks_secrets: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    /// How many arrays and objects may be open at once.
    pub(crate) depth: usize,
    /// In bytes.
    pub(crate) stack: usize,
    pub(crate) masks_secrets: bool,
}

/// The ways into the writer of one syntax. A program links that writer only if it makes these.
#[derive(Clone, Copy)]
pub(crate) struct Entries {
    pub(crate) append:
        for<'o> fn(&'o mut Vec<u8>, Option<Sink<'o>>, Value<'_>, Settings) -> Outcome,
    pub(crate) to_string: fn(Value<'_>, Settings) -> Outcome<String>,
}

impl Entries {
    pub(crate) const fn of<E: TextSyntax>() -> Self {
        Self { append: append::<E>, to_string: to_string::<E> }
    }
}

/// Adds the text of `value` to `buffer`. A `sink` takes what is there whenever the buffer is full.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn append<'o, E: TextSyntax>(
    buffer: &'o mut Vec<u8>,
    sink: Option<Sink<'o>>,
    value: Value<'_>,
    settings: Settings,
) -> Outcome {
    let written = writing(buffer, sink, settings, |writer: &mut Writer<'_, E>, depth| {
        writer.whole(value, depth)
    });
    written.map_err(|error| error.hidden_if(value.flags().is_secret()))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn writing<'o, E: TextSyntax>(
    buffer: &'o mut Vec<u8>,
    sink: Option<Sink<'o>>,
    settings: Settings,
    write: impl FnOnce(&mut Writer<'_, E>, Depth) -> Outcome,
) -> Outcome {
    let mut spill = SpillBuffer::uninit();
    let out = Output::<E>::new(buffer, &mut spill, sink.map(|sink| sink as Sink<'_>));
    let stack = StackScope::of(settings.stack, 0);
    let depth = Depth::new(settings.depth);
    let mut writer = Writer {
        out,
        stack: stack.limit(),
        separator: E::COMMA,
        level: 0,
        most_levels: if E::IS_INDENTED { depth.levels() } else { 0 },
        masks_secrets: settings.masks_secrets,
    };
    write(&mut writer, depth).map(|()| writer.out.finish())
}

#[inline]
pub(crate) fn to_string<E: TextSyntax>(value: Value<'_>, settings: Settings) -> Outcome<String> {
    let mut buffer = Vec::with_capacity(256);
    append::<E>(&mut buffer, None, value, settings)?;
    debug_assert!(core::str::from_utf8(&buffer).is_ok());
    // SAFETY: the buffer was empty and holds all that the output took. That is UTF-8 by the
    // output's "text": each program ran to its end, since only serde code passes over errors, and
    // it runs no program.
    Ok(unsafe { String::from_utf8_unchecked(buffer) })
}

/// The text that `hook` writes for `value`.
pub(crate) fn to_string_by<E: TextSyntax>(
    hook: SerdeHook,
    value: Value<'_>,
    settings: Settings,
) -> Outcome<String> {
    let mut buffer = Vec::new();
    writing::<E>(&mut buffer, None, settings, |writer, depth| {
        writer.by_serde(hook, value, Position::Whole, depth)
    })?;
    String::from_utf8(buffer).map_err(|reason| Error::new(crate::ErrorKind::Invalid, reason))
}

/// # Safety
///
/// `src` must share a `ty`, for as long as the result is used.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn value_at<'a>(src: *const u8, ty: Type) -> Value<'a> {
    // SAFETY: the caller's obligation; the tag is exact only if the type cannot borrow.
    Value(unsafe { Place::new(Address::thin(src), Tag::new(ty.0, 0)) })
}

impl<E: TextSyntax> Writer<'_, E> {
    /// Writes `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        // SAFETY: it is the program of the value's type.
        unsafe { self.by_program(Bytecode::of(value.ty()), value, depth) }
    }

    /// Writes `value` by a link that is expected to be for its type, which saves the look-up.
    #[inline]
    pub(in crate::codec) fn linked(
        &mut self,
        link: &WriteLink<E>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        let is_linked = ptr::eq(link.ty.0, value.ty().0);
        let program = if is_linked { link.program() } else { Bytecode::of(value.ty()) };
        // SAFETY: it is the program of the value's type.
        unsafe { self.by_program(program, value, depth) }
    }

    /// # Safety
    ///
    /// `program` must be that of the value's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn by_program(
        &mut self,
        program: &Bytecode<E>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        if program.is_other | self.masks_secrets {
            return self.by_form(value, depth);
        }
        // SAFETY: a type with a direct op is sized, so its address is all of the value. The
        // output's own cursor is current, and so is the one that `run` gives.
        unsafe {
            let cursor =
                self.run(program, value.0.address().data, None, self.out.cursor(), depth)?;
            self.resume(cursor, depth);
        }
        Ok(())
    }

    /// Has the general path go on from `cursor`, where `depth` is left.
    ///
    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn resume(&mut self, cursor: Cursor, depth: Depth) {
        if const { E::IS_INDENTED } {
            self.level = self.most_levels - depth.levels();
        }
        // SAFETY: the caller's obligation.
        unsafe { self.out.set_cursor(cursor) };
    }

    /// In indented text, starts the line of a part that has `depth` left, and gives room.
    ///
    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn line(&mut self, cursor: Cursor, depth: Depth) -> Cursor {
        // SAFETY: the caller's obligation.
        unsafe { self.out.line_at(cursor, self.most_levels.wrapping_sub(depth.levels())) }
    }

    /// The same for the closing that follows such parts.
    ///
    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn last_line(&mut self, cursor: Cursor, depth: Depth) -> Cursor {
        // SAFETY: the caller's obligation.
        unsafe {
            self.out.line_at(cursor, self.most_levels.wrapping_sub(depth.levels()).wrapping_sub(1))
        }
    }

    #[inline(never)]
    fn by_form(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.form(WritePlan::of(value.ty()), value, Position::Whole, depth)
    }

    /// Writes one value, or `count` elements with commas between them.
    ///
    /// # Safety
    ///
    /// `base` must share `count` values, or else one, that `program` is for. `cursor` must be
    /// current.
    #[inline(never)]
    unsafe fn run(
        &mut self,
        program: &Bytecode<E>,
        mut base: *const u8,
        count: Option<NonZero<usize>>,
        mut cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        self.stack.check()?;
        depth.inside(program.levels)?;
        let (first, mut left) = (program.instructions().as_ptr(), count.map_or(1, NonZero::get));
        // `due` has the bits of the members of the current run that are still to be written.
        let (mut next, mut separator, mut due) = (first, E::COMMA, 0u64);
        let error = loop {
            // SAFETY: `next` stays among the instructions, by "ended".
            let instruction = unsafe { &*next };
            let Instruction { head, link, operand, .. } = instruction;
            // SAFETY: the cursor is current, and a line ends with the slack too. That holds a head
            // and then a cursor's room, so every action below starts with that room.
            unsafe {
                cursor = self.out.ready(cursor);
                if const { E::IS_INDENTED }
                    && let Some((lead, level)) = head.line()
                {
                    cursor =
                        self.line(cursor.byte_if(lead.byte() != 0, lead), depth.without(level));
                }
                cursor = cursor.prefix_of(head, head.len.into());
            }
            let (mut action, mut src) = (head.action, base.wrapping_add(instruction.offset));
            next = next.wrapping_add(1);
            let inside = || depth.without(head.levels.into());
            let finite = |written: Option<Cursor>| written.ok_or_else(E::not_finite);
            // What each arm claims of `src`, the link and the operand holds by "typed".
            let written = loop {
                break match action {
                    // SAFETY: `src` shares a `u8`.
                    Action::U8 => Ok(unsafe { cursor.unsigned((*src).into()) }),
                    // SAFETY: `src` shares a `u16`.
                    Action::U16 => Ok(unsafe { cursor.unsigned((*src.cast::<u16>()).into()) }),
                    // SAFETY: `src` shares a `u32`.
                    Action::U32 => Ok(unsafe { cursor.unsigned((*src.cast::<u32>()).into()) }),
                    // SAFETY: `src` shares a `u64`.
                    Action::U64 => Ok(unsafe { cursor.unsigned(*src.cast()) }),
                    // SAFETY: `src` shares an `i8`.
                    Action::I8 => Ok(unsafe { cursor.signed((*src.cast::<i8>()).into()) }),
                    // SAFETY: `src` shares an `i16`.
                    Action::I16 => Ok(unsafe { cursor.signed((*src.cast::<i16>()).into()) }),
                    // SAFETY: `src` shares an `i32`.
                    Action::I32 => Ok(unsafe { cursor.signed((*src.cast::<i32>()).into()) }),
                    // SAFETY: `src` shares an `i64`.
                    Action::I64 => Ok(unsafe { cursor.signed(*src.cast()) }),
                    // SAFETY: `src` shares a `bool`.
                    Action::Bool => Ok(unsafe { cursor.token(boolean::<E>(*src.cast())) }),
                    // SAFETY: `src` shares an `f32`.
                    Action::F32 => finite(unsafe { cursor.any_float(*src.cast::<f32>()) }),
                    // SAFETY: `src` shares an `f64`.
                    Action::F64 => finite(unsafe { cursor.f64(*src.cast()) }),
                    Action::String => {
                        // SAFETY: `src` shares a `String`.
                        Ok(unsafe { self.out.string_at(cursor, &*src.cast::<String>()) })
                    }
                    // SAFETY: the link is for the array at `src`.
                    Action::Array => unsafe { self.array(link, src, cursor, inside()) },
                    // SAFETY: the link is for the map at `src`.
                    Action::Map => unsafe { self.keyed_values(link, src, cursor, inside()) },
                    // SAFETY: the link is for the pointer at `src`.
                    Action::Pointer => unsafe { self.pointer(link, src, cursor, inside()) },
                    // SAFETY: the link is for the enum at `src`.
                    Action::Enum => unsafe { self.current_variant(link, src, cursor, inside()) },
                    // SAFETY: the link is for the value at `src`.
                    Action::Call => unsafe { self.call(link, src, cursor, inside()) },
                    // SAFETY: the link is for the value at `src`.
                    Action::Other => unsafe { self.other(link, src, cursor, inside()) },
                    // SAFETY: by "typed" the operand has the getter of the option at `src`, and
                    // `head.then` and the link fit its payload. The room holds a token.
                    Action::Option => unsafe {
                        let Operand::Option { get, size } = *operand else {
                            unreachable_unchecked()
                        };
                        (action, src) = (head.then, get(src, size as usize));
                        if !src.is_null() {
                            continue;
                        }
                        Ok(cursor.token(E::NULL))
                    },
                    // SAFETY: the instruction is for the `Vec` at `src`.
                    Action::Vec => unsafe { self.vec(instruction, src, cursor, inside) },
                    // SAFETY: the operand is the step of the member at `src`.
                    Action::Member => unsafe {
                        let Operand::Member(step) = *operand else { unreachable_unchecked() };
                        self.special(step, src, &mut separator, cursor, inside())
                    },
                    // SAFETY: the operand is a body, and the link is for `src`.
                    Action::Check => unsafe {
                        let Operand::Check(body) = *operand else { unreachable_unchecked() };
                        body.require_readable(value_at(src, link.ty)).map(|()| cursor)
                    },
                    // SAFETY: the operand has a test for the member at `src`.
                    Action::Omit => unsafe {
                        let Operand::Omit { test, skipped } = *operand else {
                            unreachable_unchecked()
                        };
                        if test.call(src) {
                            next = next.wrapping_add(skipped as usize);
                        }
                        Ok(cursor)
                    },
                    // SAFETY: the operand has the length of the map at `src`.
                    Action::OmitEmpty => unsafe {
                        let Operand::OmitEmpty { len, skipped } = *operand else {
                            unreachable_unchecked()
                        };
                        if len(src) == 0 {
                            next = next.wrapping_add(skipped as usize);
                        }
                        Ok(cursor)
                    },
                    // SAFETY: the operand is a run, of the struct at `src`.
                    Action::Survey => unsafe {
                        let Operand::Run(run) = *operand else { unreachable_unchecked() };
                        (due, action) = (run.members & !run.test.call(src), Action::Pick);
                        continue;
                    },
                    // SAFETY: the operand is a run, and the room holds a byte. Runs do not nest,
                    // so `due` is this one's.
                    Action::Pick => unsafe {
                        let Operand::Run(run) = *operand else { unreachable_unchecked() };
                        let (before, bit) = (separator, due & due.wrapping_neg());
                        next =
                            first.wrapping_add(run.starts[due.trailing_zeros() as usize] as usize);
                        due ^= bit;
                        if bit & run.separated != 0 {
                            separator = E::COMMA;
                        }
                        Ok(cursor.byte_if(bit & run.separated != 0, before))
                    },
                    // SAFETY: the link is for the enum at `src`.
                    Action::Spread => unsafe {
                        self.flattened_variant(link, src, &mut separator, cursor, inside())
                    },
                    Action::Resume => {
                        separator = self.separator;
                        Ok(cursor)
                    }
                    Action::Suspend => {
                        self.separator = separator;
                        Ok(cursor)
                    }
                    Action::Open => {
                        separator = E::OPEN_OBJECT;
                        Ok(cursor)
                    }
                    Action::Separate => {
                        // SAFETY: the room holds a byte.
                        Ok(unsafe { cursor.byte(mem::replace(&mut separator, E::COMMA)) })
                    }
                    // SAFETY: the cursor is current.
                    Action::Close if E::IS_INDENTED && separator == E::COMMA => unsafe {
                        Ok(self.last_line(cursor, inside()))
                    },
                    Action::Close => {
                        let is_due = mem::replace(&mut separator, E::COMMA) != E::COMMA;
                        // SAFETY: the room holds a byte.
                        Ok(unsafe { cursor.byte_if(is_due, E::OPEN_OBJECT) })
                    }
                    Action::Nothing => Ok(cursor),
                    Action::End if left == 1 => return Ok(cursor),
                    Action::End => {
                        (next, base, left) = (first, base.wrapping_add(program.size), left - 1);
                        // SAFETY: the room holds a byte.
                        Ok(unsafe { self.line(cursor.byte(E::COMMA), depth) })
                    }
                };
            };
            match written {
                Ok(after) => cursor = after,
                Err(error) => break error,
            }
        };
        Err(blame(program, error, next.wrapping_sub(1), count.map(|count| count.get() - left)))
    }

    /// # Safety
    ///
    /// `vec` must be an [`Action::Vec`] for the value that `src` shares, and `cursor` must be
    /// current and have room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn vec(
        &mut self,
        vec: &Instruction<E>,
        src: *const u8,
        cursor: Cursor,
        depth: impl Fn() -> Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: by "typed" the operand takes apart the `Vec` at `src`.
        let parts = unsafe {
            let Operand::Vec(parts) = vec.operand else { unreachable_unchecked() };
            parts(src)
        };
        let depth = depth().nested()?;
        match NonZero::new(parts.len) {
            // SAFETY: the room holds two bytes.
            None => Ok(unsafe { cursor.byte(E::OPEN_ARRAY).byte(E::CLOSE_ARRAY) }),
            // SAFETY: these are the elements of that `Vec`, and the room is untouched.
            Some(len) => unsafe { self.elements(vec, parts.data, len, cursor, depth) },
        }
    }

    /// Writes the elements of a `Vec`. The common ones get a loop each.
    ///
    /// # Safety
    ///
    /// `data` must share `len` elements of the `Vec` that `vec` is for, and `cursor` must be
    /// current and have room.
    #[inline(never)]
    unsafe fn elements(
        &mut self,
        vec: &Instruction<E>,
        data: *const u8,
        len: NonZero<usize>,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: by "typed" `head.then` and the link fit the elements. The room holds the opening,
        // `each` gives room to each closure, and `ready` to the closing.
        unsafe {
            let cursor = cursor.byte(E::OPEN_ARRAY);
            let cursor = match vec.head.then {
                Action::String => {
                    self.each(data, len, cursor, depth, |out, cursor, text: &String| {
                        Some(out.string_at(cursor, text))
                    })
                }
                Action::U32 => self.each(data, len, cursor, depth, |_, cursor, &it: &u32| {
                    Some(cursor.unsigned(it.into()))
                }),
                Action::U64 => {
                    self.each(data, len, cursor, depth, |_, cursor, &it| Some(cursor.unsigned(it)))
                }
                Action::F64 => self.each(data, len, cursor, depth, |_, cursor, &it| cursor.f64(it)),
                _ => {
                    let cursor = self.line(cursor, depth);
                    self.run(vec.link.program(), data, Some(len), cursor, depth)
                }
            }?;
            let cursor = self.last_line(cursor, depth);
            Ok(self.out.ready(cursor).byte(E::CLOSE_ARRAY))
        }
    }

    /// `write` gives `None` for a float that is not finite.
    ///
    /// # Safety
    ///
    /// `data` must share `len` values of `T`, and `cursor` must be current. `write` gets a current
    /// cursor with room, and must give a current one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn each<T>(
        &mut self,
        data: *const u8,
        len: NonZero<usize>,
        mut cursor: Cursor,
        depth: Depth,
        write: impl Fn(&mut Output<'_, E>, Cursor, &T) -> Option<Cursor>,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller vouches for `len` values of `T` at `data`.
        let elements = unsafe { core::slice::from_raw_parts(data.cast(), len.get()) };
        for (index, element) in elements.iter().enumerate() {
            // SAFETY: the slack holds a comma, and then a cursor's room.
            unsafe {
                cursor = self.out.ready(cursor).byte_if(index > 0, E::COMMA);
                cursor = self.line(cursor, depth);
            }
            cursor = write(&mut self.out, cursor, element)
                .ok_or_else(|| E::not_finite().within(Segment::Index(index)))?;
        }
        Ok(cursor)
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current and have room.
    #[inline(never)]
    unsafe fn array(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let &Shape::Array { len, .. } = link.ty.shape() else {
            return Err(link.ty.is_not("an array"));
        };
        // SAFETY: an array is `len` values of the inner link's type. The room holds the opening,
        // and `ready` gives room to the closing.
        unsafe {
            let (mut cursor, depth) = (cursor.byte(E::OPEN_ARRAY), depth.nested()?);
            if let len @ Some(_) = NonZero::new(len) {
                cursor = self.line(cursor, depth);
                cursor = self.run(link.plan().inner.program(), src, len, cursor, depth)?;
                cursor = self.last_line(cursor, depth);
            }
            Ok(self.out.ready(cursor).byte(E::CLOSE_ARRAY))
        }
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the link's program is for the link's type, which `src` shares.
        unsafe { self.run(link.program(), src, None, cursor, depth.wrapped()?) }
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current.
    #[inline(never)]
    unsafe fn pointer(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Pointer(pointer) = link.ty.shape() else {
            return Err(link.ty.is_not("a pointer"));
        };
        // SAFETY: the getter is that of the pointer at `src`. The inner link is for its target,
        // which is sized, since the op is `Pointer`.
        unsafe { self.call(&link.plan().inner, (pointer.get)(src).data, cursor, depth) }
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current.
    #[inline(never)]
    unsafe fn current_variant(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Enum(shape) = link.ty.shape() else { return Err(link.ty.is_not("an enum")) };
        // SAFETY: the shape is that of the enum at `src`.
        let (plan, index) = (link.plan(), unsafe { shape.variant_index(src) });
        // Only a value can tell where a variant's fields lie, and all its values agree.
        // SAFETY: each step is for a field of the current variant.
        let offsets =
            |step: &WriteStep<E>| unsafe { shape.field_offset(src, step.member.field.index()) };
        let compile = || Bytecode::of_variant(plan, index, &offsets);
        let program = plan.bodies[index].note.program.get_or_keep(compile);
        // An untagged variant takes stack but adds no bracket.
        let depth = if program.levels == 0 { depth.wrapped()? } else { depth };
        // SAFETY: it is the program of the variant that `src` holds.
        unsafe { self.run(program, src, None, cursor, depth) }
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current.
    #[inline(never)]
    unsafe fn flattened_variant(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        separator: &mut Ascii,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Enum(shape) = link.ty.shape() else { return Err(link.ty.is_not("an enum")) };
        // SAFETY: the shape is that of the enum at `src`.
        let (plan, index) = (link.plan(), unsafe { shape.variant_index(src) });
        // SAFETY: each step is for a field of the current variant.
        let offsets =
            |step: &WriteStep<E>| unsafe { shape.field_offset(src, step.member.field.index()) };
        let compile = || Bytecode::of_flattened(plan, index, &offsets);
        self.separator = *separator;
        let written = match plan.bodies[index].note.flattened.get_or_keep(compile) {
            // SAFETY: it is a program of the variant that `src` holds.
            Some(program) => unsafe { self.run(program, src, None, cursor, depth.wrapped()?) },
            // SAFETY: `src` shares the link's type throughout this call, and the cursor is current.
            None => unsafe {
                let value = value_at(src, link.ty);
                self.safely(cursor, depth, |this| {
                    this.form(plan, value, Position::Flattened, depth)
                })
            },
        };
        *separator = mem::replace(&mut self.separator, E::COMMA);
        written
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current.
    #[inline(never)]
    unsafe fn keyed_values(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        mut cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        let Shape::Map(map) = link.ty.shape() else { return Err(link.ty.is_not("a map")) };
        let (plan, depth, mut separator) = (link.plan(), depth.nested()?, E::OPEN_OBJECT);
        // SAFETY: the shape is that of the map at `src`, which outlives the iterator. The plan's
        // links are for its keys and values. Each write follows a `ready`, whose slack holds a
        // separator and then the key's room.
        unsafe {
            for (key, value) in (map.iter)(src) {
                let before = mem::replace(&mut separator, E::COMMA);
                cursor = self.out.ready(cursor);
                cursor = self.map_key(&plan.key, key.as_ptr(), before, cursor, depth)?;
                let name = || Rules::key_segment(value_at(key.as_ptr(), plan.key.ty));
                cursor = (self.run(plan.inner.program(), value.as_ptr(), None, cursor, depth))
                    .map_err(|error| error.within(name()))?;
            }
            if separator == E::COMMA {
                cursor = self.last_line(cursor, depth);
            }
            Ok(self
                .out
                .ready(cursor)
                .byte_if(separator != E::COMMA, E::OPEN_OBJECT)
                .byte(E::CLOSE_OBJECT))
        }
    }

    /// Writes `separator`, a key and its colon.
    ///
    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be fresh from `ready`.
    #[inline]
    unsafe fn map_key(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        separator: Ascii,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the op names the type at `src`. The slack holds a separator and then a cursor's
        // room, and that two quotes, a sign and the 24 bytes that digits need.
        unsafe {
            if !matches!(link.op, Op::String | Op::U32 | Op::U64 | Op::I32 | Op::I64) {
                let key = value_at(src, link.ty);
                self.separator = separator;
                return self.safely(cursor, depth, |this| {
                    this.form(link.plan(), key, Position::Key, depth)
                });
            }
            let cursor = self.line(cursor.byte(separator), depth);
            let quote = || cursor.byte(Ascii::QUOTE);
            let end = match link.op {
                Op::U32 => quote().unsigned(src.cast::<u32>().read().into()).byte(Ascii::QUOTE),
                Op::U64 => quote().unsigned(src.cast::<u64>().read()).byte(Ascii::QUOTE),
                Op::I32 => quote().signed(src.cast::<i32>().read().into()).byte(Ascii::QUOTE),
                Op::I64 => quote().signed(src.cast::<i64>().read()).byte(Ascii::QUOTE),
                _ => self.out.string_at(cursor, &*src.cast::<String>()),
            };
            Ok(self.out.ready(end).byte(E::COLON).byte_if(E::IS_INDENTED, Ascii::SPACE))
        }
    }

    /// # Safety
    ///
    /// `src` must share a value of the link's type, and `cursor` must be current.
    #[inline(never)]
    unsafe fn other(
        &mut self,
        link: &WriteLink<E>,
        src: *const u8,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: `src` shares the link's type throughout this call, and the cursor is current.
        let value = unsafe {
            self.resume(cursor, depth);
            value_at(src, link.ty)
        };
        match self.usual_leaf(&link.plan().model.form, value, depth) {
            Some(written) => written,
            None => self.form(link.plan(), value, Position::Whole, depth),
        }
        .map(|()| self.out.cursor())
    }

    /// # Safety
    ///
    /// `src` must share the member of `step`, and `cursor` must be current.
    #[inline(never)]
    unsafe fn special(
        &mut self,
        step: &WriteStep<E>,
        src: *const u8,
        separator: &mut Ascii,
        cursor: Cursor,
        depth: Depth,
    ) -> Outcome<Cursor> {
        // SAFETY: the step's link is for the member at `src`, and the cursor is current.
        unsafe {
            let value = value_at(src, step.link.ty);
            self.separator = *separator;
            let written = self.safely(cursor, depth, |this| this.member(step, value, depth));
            *separator = mem::replace(&mut self.separator, E::COMMA);
            written
        }
    }

    /// Lends the cursor to safe code.
    ///
    /// # Safety
    ///
    /// `cursor` must be current.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn safely(
        &mut self,
        cursor: Cursor,
        depth: Depth,
        write: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<Cursor> {
        // SAFETY: the caller's obligation.
        unsafe { self.resume(cursor, depth) };
        write(self).map(|()| self.out.cursor())
    }
}

#[inline(always)]
fn boolean<E: TextSyntax>(value: bool) -> Token {
    if value { E::TRUE } else { E::FALSE }
}

#[cold]
fn blame<E: TextSyntax>(
    program: &Bytecode<E>,
    error: Error,
    at: *const Instruction<E>,
    index: Option<usize>,
) -> Error {
    let error = program.blame(error, at);
    match index {
        Some(index) => error.within(Segment::Index(index)),
        None => error,
    }
}
