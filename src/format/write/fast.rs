//! The fast path of writing: the common forms, straight from memory to the format.
//!
//! It writes whole values, with lengths that it knows, and leaves all else to the general path.

use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;

use super::plan::Emitted;
use super::{Outcome, Writer};
use crate::Segment;
use crate::codec::depth::Depth;
use crate::codec::op::Op;
use crate::codec::part::{self, Primitive, match_op};
use crate::codec::write::forms::GeneralWriter;
use crate::codec::write::plan::WriteStep;
use crate::format::Width::{Bits8, Bits16, Bits32, Bits64};
use crate::format::{Bracket, Emit};
use crate::tokens::Position;
use crate::wire::Form;
use crate::wire::body::Arrangement;

type Part<'a, F> = part::Part<'a, Emitted<F>>;
type Elements<'a, F> = part::Elements<'a, Emitted<F>>;
type Members<'a, F> = part::Members<'a, Emitted<F>>;
type Step<F> = WriteStep<Emitted<F>>;

/// A primitive, with the call that writes it.
trait Token: Primitive {
    fn write(&self, format: &mut impl Emit, out: &mut Vec<u8>) -> Outcome;
}

macro_rules! tokens {
    ($($ty:ty => |$value:pat_param| $method:ident($($argument:expr),*);)*) => {$(
        impl Token for $ty {
            #[inline(always)]
            fn write(&self, format: &mut impl Emit, out: &mut Vec<u8>) -> Outcome {
                let $value = self;
                format.$method(out, $($argument),*)
            }
        }
    )*};
}

tokens! {
    bool => |&value| boolean(value);
    u8 => |&value| unsigned(value.into(), Bits8);
    u16 => |&value| unsigned(value.into(), Bits16);
    u32 => |&value| unsigned(value.into(), Bits32);
    u64 => |&value| unsigned(value, Bits64);
    i8 => |&value| signed(value.into(), Bits8);
    i16 => |&value| signed(value.into(), Bits16);
    i32 => |&value| signed(value.into(), Bits32);
    i64 => |&value| signed(value, Bits64);
    f32 => |&value| f32(value);
    f64 => |&value| f64(value);
    String => |text| text(text);
}

impl<F: Emit> Writer<'_, F> {
    /// Writes a part that is no member.
    #[inline(never)]
    pub(super) fn plain(&mut self, part: Part<'_, F>, depth: Depth) -> Outcome {
        self.by_op(part, None, depth)
    }

    /// Writes a part, which is the member of `step` if there is one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_op(&mut self, mut part: Part<'_, F>, step: Option<&Step<F>>, depth: Depth) -> Outcome {
        loop {
            return match_op! { part.link().op,
                P => part
                    .with(#[inline(always)] |value: &P| value.write(self.format, &mut self.out))
                    .unwrap_or(Ok(())),
                _ => match part.link().op {
                    Op::Option if part.link().note.is_optional_text => match part.optional_text() {
                        Some(text) => {
                            self.format.some(&mut self.out)?;
                            text.write(self.format, &mut self.out)
                        }
                        None => self.format.none(&mut self.out),
                    },
                    Op::Option => {
                        let Some(payload) = part.payload() else { return self.format.none(&mut self.out) };
                        self.format.some(&mut self.out)?;
                        part = payload;
                        continue;
                    }
                    Op::Object => self.record(part, depth),
                    Op::Vec => match part.elements() {
                        Some(elements) if elements.len() > 0 || depth.levels() == 0 => self.list(elements, depth),
                        Some(_) => {
                            self.open_counted(Bracket::Array, 0)?;
                            self.close_counted(Bracket::Array, 0)
                        }
                        None => self.other(part, depth),
                    },
                    Op::Array => self.array(part, depth),
                    Op::Other => self.special(part, step, depth),
                    _ => self.composite(part, depth),
                }
            };
        }
    }

    #[inline(never)]
    fn special(&mut self, part: Part<'_, F>, step: Option<&Step<F>>, depth: Depth) -> Outcome {
        match step.filter(|step| ptr::eq(&step.link, part.link())) {
            Some(step) => {
                self.content(step, part.value(step.link.note.is_secret), Position::Whole, depth)?;
                self.refused()
            }
            None => self.other(part, depth),
        }
    }

    #[inline(never)]
    fn other(&mut self, part: Part<'_, F>, depth: Depth) -> Outcome {
        self.general(part.link().plan(), part.value(false), depth)
    }

    #[inline(never)]
    fn composite(&mut self, part: Part<'_, F>, depth: Depth) -> Outcome {
        self.stack.check()?;
        let written = match part.link().op {
            Op::Pointer => part.target().map(|target| self.inner(target, depth)),
            Op::Map => self.keyed_values(part, depth),
            Op::Enum => self.current_variant(part, depth),
            _ => part.members().and_then(|members| self.plain_body(&members, depth)),
        };
        written.unwrap_or_else(|| self.other(part, depth))
    }

    #[inline]
    fn inner(&mut self, part: Part<'_, F>, depth: Depth) -> Outcome {
        self.plain(part, depth.wrapped()?)
    }

    #[inline(always)]
    fn open_counted(&mut self, bracket: Bracket, len: usize) -> Outcome {
        self.format.open(&mut self.out, bracket, F::CONTEXT_FREE.then_some(len))
    }

    #[inline(always)]
    fn close_counted(&mut self, bracket: Bracket, len: usize) -> Outcome {
        self.format.close(&mut self.out, bracket, F::CONTEXT_FREE.then_some(len))
    }

    #[inline(never)]
    fn array(&mut self, part: Part<'_, F>, depth: Depth) -> Outcome {
        self.stack.check()?;
        match part.elements() {
            Some(elements) if F::SELF_DESCRIBING => self.list(elements, depth),
            Some(elements) => self.other_elements::<false>(elements, depth.nested()?),
            None => self.other(part, depth),
        }
    }

    #[inline(never)]
    fn list(&mut self, elements: Elements<'_, F>, depth: Depth) -> Outcome {
        let (len, depth) = (elements.len(), depth.nested()?);
        self.open_counted(Bracket::Array, len)?;
        self.elements(elements, depth)?;
        self.close_counted(Bracket::Array, len)
    }

    /// The common ones get a loop each.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(&mut self, elements: Elements<'_, F>, depth: Depth) -> Outcome {
        self.stack.check()?;
        match elements.link().op {
            Op::Object => self.records(elements, depth),
            Op::String => self.primitives::<true, String>(elements.as_slice().unwrap_or_default()),
            _ => self.other_elements::<true>(elements, depth),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn records(&mut self, elements: Elements<'_, F>, depth: Depth) -> Outcome {
        let is_usual = depth.levels() > 0
            && elements.link().plan().bodies.first().is_some_and(|body| body.note.is_plain);
        let records = if is_usual { elements.records() } else { Err(elements) };
        match records {
            Err(elements) => self.other_elements::<true>(elements, depth),
            Ok(all) if !F::SELF_DESCRIBING => {
                self.each::<true, _>(all, |this, members| this.in_order(&members, depth.without(1)))
            }
            Ok(all) if self.is_positional => self.each::<true, _>(all, |this, members| {
                this.positional_record(members, depth.without(1))
            }),
            Ok(all) if all.body().note.may_omit => self.each::<true, _>(all, |this, members| {
                this.with_some_keys(&members, depth.without(1))
            }),
            Ok(all) => self
                .each::<true, _>(all, |this, members| this.with_keys(&members, depth.without(1))),
        }
    }

    /// The format hears of each element if the array `IS_OPEN`.
    #[inline(never)]
    fn other_elements<const IS_OPEN: bool>(
        &mut self,
        elements: Elements<'_, F>,
        depth: Depth,
    ) -> Outcome {
        match_op! { elements.link().op,
            P => self.primitives::<IS_OPEN, P>(elements.as_slice().unwrap_or_default()),
            _ => self.rows::<IS_OPEN>(&elements, depth).unwrap_or_else(|| {
                self.each::<IS_OPEN, _>(elements, |this, part| this.plain(part, depth))
            })
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<const IS_OPEN: bool, T>(
        &mut self,
        elements: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Outcome,
    ) -> Outcome {
        for (index, element) in elements.enumerate() {
            if IS_OPEN {
                self.format.element(&mut self.out)?;
            }
            write(self, element).map_err(|error| error.within(Segment::Index(index)))?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn primitives<const IS_OPEN: bool, P: Token>(&mut self, all: &[P]) -> Outcome {
        self.each::<IS_OPEN, _>(
            all.iter(),
            #[inline(always)]
            |this, value| value.write(this.format, &mut this.out),
        )
    }

    /// Writes arrays of floats, such as points, if these are.
    #[inline]
    fn rows<const IS_OPEN: bool>(
        &mut self,
        rows: &Elements<'_, F>,
        depth: Depth,
    ) -> Option<Outcome> {
        let (all, width) = rows.rows().filter(|_| depth.levels() > 0)?;
        match all.link().op {
            Op::F32 => Some(self.rows_of::<IS_OPEN, f32>(all.as_slice()?, width)),
            _ => Some(self.rows_of::<IS_OPEN, f64>(all.as_slice()?, width)),
        }
    }

    #[inline(never)]
    fn rows_of<const IS_OPEN: bool, P: Token>(&mut self, all: &[P], width: usize) -> Outcome {
        match width {
            2 => self.each_row::<IS_OPEN, P>(all, 2),
            3 => self.each_row::<IS_OPEN, P>(all, 3),
            _ => self.each_row::<IS_OPEN, P>(all, width),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_row<const IS_OPEN: bool, P: Token>(&mut self, all: &[P], width: usize) -> Outcome {
        self.each::<IS_OPEN, _>(
            all.chunks_exact(width),
            #[inline(always)]
            |this, row| {
                if !F::SELF_DESCRIBING {
                    return this.primitives::<false, P>(row);
                }
                this.open_counted(Bracket::Array, width)?;
                this.primitives::<true, P>(row)?;
                this.close_counted(Bracket::Array, width)
            },
        )
    }

    fn keyed_values(&mut self, map: Part<'_, F>, depth: Depth) -> Option<Outcome> {
        let (len, entries) = map.entries()?;
        let write = || {
            let (depth, start, mut count) = (depth.nested()?, self.out.len(), 0);
            self.open_counted(Bracket::Object, len)?;
            let opening = start..self.out.len();
            for (key, value) in entries {
                match key.get::<String>() {
                    Some(text) => self.format.field(&mut self.out, text)?,
                    _ => {
                        self.format.key(&mut self.out)?;
                        self.inner(key, depth)?;
                        self.format.value(&mut self.out)?;
                    }
                }
                self.plain(value, depth)
                    .map_err(|error| error.within(key.value(false).0.as_segment()))?;
                count += 1;
            }
            // A user's map may tell a wrong length.
            if F::CONTEXT_FREE && count != len {
                self.reopen(opening, Bracket::Object, Some(count))?;
            }
            self.close_counted(Bracket::Object, count)
        };
        Some(write())
    }

    /// Writes a variant that stands under its name, or is that alone.
    fn current_variant(&mut self, part: Part<'_, F>, depth: Depth) -> Option<Outcome> {
        let (Form::Enum(variants), (index, members)) =
            (&part.link().plan().model.form, part.variant()?)
        else {
            return None;
        };
        let case = variants
            .cases
            .get(index)
            .filter(|case| case.is_keyed_by_name() && case.is_writable())?;
        if case.is_unit() {
            return Some(match F::SELF_DESCRIBING {
                true => self.format.text(&mut self.out, case.name),
                false => self.format.unsigned(&mut self.out, index as u64, Bits32),
            });
        }
        let mut write = || {
            let depth = depth.nested()?;
            if F::SELF_DESCRIBING {
                self.open_counted(Bracket::Object, 1)?;
                self.format.field(&mut self.out, case.name)?;
            } else {
                self.format.unsigned(&mut self.out, index as u64, Bits32)?;
            }
            let plain = if case.serde.is_none() { self.plain_body(&members, depth) } else { None };
            let general = || {
                self.case(case, &members.body().steps, part.value(false), Position::Whole, depth)?;
                self.refused()
            };
            plain
                .unwrap_or_else(general)
                .map_err(|error| error.within(Segment::field(case.name)))?;
            if F::SELF_DESCRIBING { self.close_counted(Bracket::Object, 1) } else { Ok(()) }
        };
        Some(write())
    }

    /// Writes a struct or the content of a variant, unless that is one for the general path.
    #[inline(never)]
    fn plain_body(&mut self, members: &Members<'_, F>, depth: Depth) -> Option<Outcome> {
        let body = Some(members.body()).filter(|body| body.note.is_plain)?;
        let inside = || depth.nested();
        match body.body.arrangement {
            Arrangement::Keyed if !self.is_positional() => {
                Some(inside().and_then(|depth| self.with_some_keys(members, depth)))
            }
            Arrangement::Positional if body.note.may_omit => None,
            Arrangement::Keyed | Arrangement::Positional => {
                Some(inside().and_then(|depth| self.in_order(members, depth)))
            }
            Arrangement::Newtype | Arrangement::Transparent(_) => {
                let (_, part) = members.get(0).filter(|(only, _)| only.link.op != Op::Other)?;
                Some(self.inner(part, depth))
            }
            Arrangement::Unit => None,
        }
    }

    #[inline(never)]
    pub(super) fn record(&mut self, part: Part<'_, F>, depth: Depth) -> Outcome {
        let Some(members) = part.members().filter(|members| members.body().note.is_plain) else {
            return self.other(part, depth);
        };
        match depth.nested()? {
            depth if !F::SELF_DESCRIBING => self.in_order(&members, depth),
            depth if self.is_positional => self.positional_record(members, depth),
            depth if members.body().note.may_omit => self.with_some_keys(&members, depth),
            depth => self.with_keys(&members, depth),
        }
    }

    /// `depth` is what is left inside the struct.
    #[inline(never)]
    fn positional_record(&mut self, members: Members<'_, F>, depth: Depth) -> Outcome {
        self.in_order(&members, depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_order(&mut self, members: &Members<'_, F>, depth: Depth) -> Outcome {
        let len = members.body().steps.len();
        if F::SELF_DESCRIBING {
            self.open_counted(Bracket::Array, len)?;
        }
        for (step, part) in members.iter() {
            if F::SELF_DESCRIBING {
                self.format.element(&mut self.out)?;
            }
            self.by_op(part, Some(step), depth).map_err(|error| step.blame(error))?;
        }
        if F::SELF_DESCRIBING { self.close_counted(Bracket::Array, len) } else { Ok(()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_keys(&mut self, members: &Members<'_, F>, depth: Depth) -> Outcome {
        let body = members.body();
        self.open_counted(Bracket::Object, body.steps.len())?;
        for (step, part) in members.iter() {
            self.entry(step, part, body.note.is_spelled, depth)
                .map_err(|error| step.blame(error))?;
        }
        self.close_counted(Bracket::Object, body.steps.len())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_some_keys(&mut self, members: &Members<'_, F>, depth: Depth) -> Outcome {
        let body = members.body();
        if body.steps.len() > 64 {
            return self.with_some_of_many_keys(*members, depth);
        }
        let mut due = body.note.all_steps as u64;
        members.omitted(|first, bits| due &= !(bits << first));
        let len = due.count_ones() as usize;
        self.open_counted(Bracket::Object, len)?;
        self.due_entries(members, 0, due, depth)?;
        self.close_counted(Bracket::Object, len)
    }

    #[inline(never)]
    fn with_some_of_many_keys(&mut self, members: Members<'_, F>, depth: Depth) -> Outcome {
        let mut due = members.body().note.all_steps;
        members.omitted(|first, bits| due &= !(u128::from(bits) << first));
        let len = due.count_ones() as usize;
        self.open_counted(Bracket::Object, len)?;
        for first in [0, 64] {
            self.due_entries(&members, first, (due >> first) as u64, depth)?;
        }
        self.close_counted(Bracket::Object, len)
    }

    /// Writes the members that have a bit in `due`, which starts at the step `first`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn due_entries(
        &mut self,
        members: &Members<'_, F>,
        first: usize,
        due: u64,
        depth: Depth,
    ) -> Outcome {
        let is_spelled = members.body().note.is_spelled;
        for (step, part) in members.picked(first, due) {
            self.entry(step, part, is_spelled, depth).map_err(|error| step.blame(error))?;
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn entry(
        &mut self,
        step: &Step<F>,
        part: Part<'_, F>,
        is_spelled: bool,
        depth: Depth,
    ) -> Outcome {
        match F::CONTEXT_FREE || is_spelled {
            true => self.format.spelled_field(&mut self.out, &step.link.note.key),
            false => self.format.field(&mut self.out, step.member.key),
        }?;
        self.by_op(part, Some(step), depth)
    }
}
