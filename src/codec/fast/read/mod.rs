//! The interpreter of reading plans: the common forms, straight into place.
//!
//! Each function starts at `at`, past any whitespace, and gives the offset after its value, so that
//! this stays in a register. Whatever is unusual about a value, an error included, is left to the
//! general path, which keeps its offset in the parser.

mod blanks;
mod collections;
mod floats;
pub(crate) mod held;
mod holder;
mod order;
mod records;
mod variants;

use alloc::string::String;
use core::ptr;

use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Dialect, FastScan, Left, Source};
use crate::codec::linked::Readers;
use crate::codec::op::Op;
use crate::codec::part::match_op;
use crate::codec::plan::{Link, Plan, Program};
use crate::codec::read::failure::{Failure, Outcome, Read};
use crate::codec::read::primitive::Scanned;
use crate::codec::read::{Parser, Site};
use crate::codec::root::Input;
use crate::codec::window::{Window, Windowed};
use crate::descriptor::Identity;
use crate::descriptor::address::Address;
use crate::descriptor::hint::out_of_line;
use crate::descriptor::memory::Allocation;
use crate::descriptor::pointer::PointerShape;
use crate::descriptor::shape::Shape;
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::wire::check::Borrowing;
use crate::wire::{Form, Model, SerdeHook};
use crate::{Error, Type, tokens};
pub(in crate::codec) use blanks::Blanks;
pub(in crate::codec) use collections::STACK_BUFFERS;
pub(in crate::codec) use order::KeyOrder;

/// Reads the value of a link. The caller owns it if the result is `Ok`, and else nothing is written.
///
/// # Safety
///
/// The pointer must be exclusive, vacant memory for the link's type, and the routine the link's own.
pub(in crate::codec) type Routine<F> =
    unsafe fn(&mut Parser<'_, '_, F>, &Link<F>, *mut u8, usize, Depth) -> Outcome<usize>;

macro_rules! by {
    ($method:ident) => {
        // SAFETY: it is a link's own routine, and the table pairs each op with what is for it.
        |parser, link, dst, at, depth| unsafe { parser.$method(link, dst, at, depth) }
    };
}

/// The routine for links to `model` that have this op.
pub(in crate::codec) fn routine<F: Dialect>(model: &Model, op: Op) -> Routine<F> {
    macro_rules! optional {
        ($($ty:ty),*) => {
            match model.ty {
                // Under `text` or a proxy, the payload has another form.
                ty if !matches!(ty.0.identity, Identity::Own(_)) => by!(option),
                $(ty if ty.is::<Option<$ty>>() => |parser, link, dst, at, depth| {
                    // SAFETY: it is a link's own routine, and the type is this option.
                    unsafe { parser.optional_primitive::<$ty>(link, dst, at, depth) }
                },)*
                _ => by!(option),
            }
        };
    }
    match op {
        _ if const { !F::HAS_FAST_PATH } => by!(other),
        Op::Object => by!(object),
        Op::Tuple | Op::Newtype | Op::Array | Op::Pointer => Readers::wrapper_routine(op),
        Op::Vec => by!(list),
        Op::Map => Readers::map_routine(),
        Op::Option => optional!(String, bool, u32, u64, i32, i64, f64),
        Op::Enum => Readers::enum_routine(),
        Op::Other
            if matches!(model.form, Form::Serde(_)) && !model.validates && !model.is_secret =>
        {
            Readers::own_code_routine()
        }
        Op::Other if !F::IS_TOKENIZED && matches!(model.form, Form::Enum(_)) => {
            Readers::other_enum_routine(model)
        }
        _ => match_op! { op,
            // SAFETY: it is a link's own routine, and the op says that the type is this one.
            P => |parser, link, dst, at, depth| unsafe { parser.primitive::<P>(link, dst, at, depth) },
            _ => by!(other)
        },
    }
}

/// The part of [`routine`] for tuples, newtypes, arrays and pointers.
pub(in crate::codec) fn wrapper_routine<F: Dialect>(op: Op) -> Routine<F> {
    match op {
        Op::Tuple => by!(tuple),
        Op::Newtype => by!(lone_field),
        Op::Array => by!(array),
        Op::Pointer => by!(boxed),
        _ => by!(other),
    }
}

pub(in crate::codec) fn map_routine<F: Dialect>() -> Routine<F> {
    by!(keyed_values)
}

pub(in crate::codec) fn enum_routine<F: Dialect>() -> Routine<F> {
    by!(named_variant)
}

pub(in crate::codec) fn other_enum_routine<F: Dialect>(model: &Model) -> Routine<F> {
    if variants::is_plainly_untagged(model) { by!(untagged_primitive) } else { by!(other) }
}

pub(in crate::codec) fn own_code_routine<F: Dialect>() -> Routine<F> {
    by!(own_code)
}

/// The routine for links that have rules, and would have this op without them.
pub(in crate::codec) fn ruled_routine<F: Dialect>(op: Op) -> Routine<F> {
    match_op! { op,
        // SAFETY: it is a link's own routine, and the op says that the type is this one.
        P => |parser, link, dst, at, depth| unsafe { parser.ruled_primitive::<P>(link, dst, at, depth) },
        // SAFETY: it is a link's own routine.
        _ => |parser, link, dst, at, depth| unsafe { parser.ruled(link, dst, at, depth) }
    }
}

impl<'de, 'i, F: Dialect> Parser<'de, 'i, F> {
    /// Fills `slot`, which `link` is for, from `site`.
    #[inline]
    pub(in crate::codec) fn read<'s>(
        &mut self,
        link: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match link.op != Op::Other && matches!(site, Site::Input) && self.is_fast() {
            true => self.fast(link, slot, depth),
            false => self.form(link.plan(), slot, site, depth),
        }
    }

    #[inline]
    fn fast<'s>(&mut self, link: &Link<F>, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        if !slot.ty().same_values(link.ty) {
            return Err(slot.ty().mismatch(link.ty).into());
        }
        let at = self.scanner.space(self.input.offset());
        // SAFETY: the link is for the slot's type.
        let end = unsafe { self.any(link, slot.as_ptr(), at, depth) }?;
        self.input.seek(end);
        // SAFETY: that wrote it.
        Ok(unsafe { slot.assume_filled() })
    }

    /// # Safety
    ///
    /// As for a [`Routine`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn any(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: `dst` suits the link, and this is the link's own routine.
        unsafe { (link.routine)(self, link, dst, at, depth) }
    }

    /// As [`any`](Self::any), in the loops of a format whose primitives take less than a call does.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn inline_any(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: `dst` is vacant memory for the link's type, which its op tells. It stays vacant if
        // `put` gives nothing.
        unsafe {
            match match_op! { link.op, P => put(dst, P::scan(&self.scanner, at)), _ => None } {
                Some(end) => Ok(end),
                None => self.any(link, dst, at, depth),
            }
        }
    }

    /// Writes what the scanner finds, or else has the general path try.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`], and `P` must be the link's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn primitive<P: Scanned>(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: `dst` is vacant memory for a `P`, and stays so if `put` gives nothing.
        unsafe {
            put(dst, P::scan(&self.scanner, at))
                .map_or_else(|| self.other(link, dst, at, depth), Ok)
        }
    }

    /// Reads a primitive, and checks its rules unless it lies in their window.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`], and `P` must be the link's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn ruled_primitive<P: Scanned + Windowed>(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (Some(rules), Some((value, end))) = (&link.rules, P::scan(&self.scanner, at)) else {
            // SAFETY: `dst` is still vacant memory for the link's type.
            return unsafe { self.ruled(link, dst, at, depth) };
        };
        let passes = value.is_in(&rules.window);
        // SAFETY: `dst` is vacant memory for a `P`.
        unsafe { dst.cast::<P>().write(value) };
        // SAFETY: that wrote the link's type, and nothing else owns the value.
        if passes { Ok(end) } else { unsafe { check_rules(link, dst, at, end) } }
    }

    /// Reads any value, and checks its rules.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`].
    #[inline(never)]
    unsafe fn ruled(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let Some(rules) = &link.rules else { return Err(unplanned(link)) };
        // SAFETY: this routine is for the op that the link has without rules. It relies on what
        // that op says of the type and the plan, which are the same, and never reads the op.
        let end = unsafe { (rules.unchecked)(self, link, dst, at, depth) }?;
        // SAFETY: that wrote the link's type, and the op is from the link's model.
        if unsafe { is_in_window(&rules.window, rules.inner_op, link.ty, dst) } {
            return Ok(end);
        }
        // SAFETY: nothing else owns the value.
        unsafe { check_rules(link, dst, at, end) }
    }

    /// # Safety
    ///
    /// As for a [`Routine`], with any op.
    #[cold]
    #[inline(never)]
    unsafe fn other(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let tag = Tag::new(link.ty.0, 0);
        self.input.seek(at);
        // SAFETY: `dst` is as a slot needs it, and the tag is exact only if the type cannot borrow.
        unsafe { Slot::run(dst, tag, |slot| self.form(link.plan(), slot, Site::Input, depth)) }?;
        Ok(self.input.offset())
    }

    /// A shorter way than [`other`](Self::other) to a type's own serde code.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`], with any op.
    #[inline]
    unsafe fn own_code(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (plan, tag) = (link.plan(), Tag::new(link.ty.0, 0));
        let Form::Serde(hook) = &plan.model.form else { return Err(unplanned(link)) };
        self.input.seek(at);
        // SAFETY: `dst` is as a slot needs it, and the tag is exact only if the type cannot borrow.
        unsafe {
            Slot::run(dst, tag, |slot| self.next_by_serde(hook, plan.borrowing, slot, depth))
        }?;
        Ok(self.input.offset())
    }

    /// # Safety
    ///
    /// As for [`option`](Self::option), and the link's type must be `Option<P>`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn optional_primitive<P: Scanned>(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let read = match self.scanner.none(at) {
            Some((true, end)) => Some((None, end)),
            Some((false, at)) if depth.without_wrappers(1).is_some() => {
                P::scan(&self.scanner, at).map(|(value, end)| (Some(value), end))
            }
            _ => None,
        };
        // SAFETY: `dst` is vacant memory for this option, and stays so if `put` gives nothing.
        unsafe { put(dst, read).map_or_else(|| self.option(link, dst, at, depth), Ok) }
    }

    /// # Safety
    ///
    /// As for a [`Routine`], and the link's op must be `Option`.
    #[inline(never)]
    unsafe fn option(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let Shape::Option(option) = link.ty.shape() else { return Err(unplanned(link)) };
        let (payload, end) = match self.scanner.none(at) {
            Some((true, end)) => (ptr::null_mut(), end),
            // SAFETY: `dst` is still vacant memory for the link's type.
            None => return unsafe { self.other(link, dst, at, depth) },
            Some((false, at)) => {
                let Program::Option(inner) = &link.plan().program else {
                    return Err(unplanned(link));
                };
                // SAFETY: a link has this op only if the payload fits the option's own memory.
                (dst, unsafe { self.wrapped_value(inner, dst, at, depth) }?)
            }
        };
        // SAFETY: the payload is null or owned.
        unsafe { option.write(dst, payload) };
        Ok(end)
    }

    /// # Safety
    ///
    /// As for a [`Routine`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn wrapped_value(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let depth = depth.wrapped().map_err(|error| error.located(at))?;
        // SAFETY: the obligations are the same.
        unsafe { self.any(link, dst, at, depth) }
    }

    /// # Safety
    ///
    /// As for a [`Routine`], and the link's op must be `Pointer`.
    #[inline]
    unsafe fn boxed(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (
            Shape::Pointer(PointerShape { from_box: Some(from_box), counted: None, .. }),
            Program::Wrapper(target),
        ) = (link.ty.shape(), &link.plan().program)
        else {
            // SAFETY: `dst` is still vacant memory for the link's type.
            return unsafe { self.other(link, dst, at, depth) };
        };
        self.stack.check().map_err(|error| error.located(at))?;
        let place = Allocation::new(target.ty.layout())?;
        // SAFETY: it is room for the target, which is sized since the link has this op.
        let end = unsafe { self.wrapped_value(target, place.as_ptr(), at, depth) }?;
        // SAFETY: an allocation that is written is the raw form of a box.
        unsafe { from_box(dst, Address::thin(place.leak())) };
        Ok(end)
    }

    /// Passes `bracket` if it stands at `at`. Past the limit it gives nothing either, and the
    /// general path says why.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&self, bracket: Bracket, at: usize, depth: Depth) -> Option<Inside> {
        self.inside(self.scanner.open(at, bracket)?, depth)
    }

    /// The same for an array whose type has `len` parts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_tuple(&self, len: usize, at: usize, depth: Depth) -> Option<Inside> {
        self.inside(self.scanner.open_tuple(at, len)?, depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inside(&self, (at, left): (usize, Left), depth: Depth) -> Option<Inside> {
        (depth.levels() > 0).then(|| (self.scanner.gap(at), left, depth.without(1)))
    }

    /// The same for a list or map. A type holds itself only through those and through pointers, so
    /// only there is the stack measured.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_collection(&mut self, bracket: Bracket, at: usize, depth: Depth) -> Option<Inside> {
        self.enter(bracket, at, depth)
            .filter(|&(_, left, _)| !self.stack.is_reached() && self.input.claim(left))
    }

    /// Passes `close` if the array or object is empty, and otherwise begins its first part.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first(&self, close: Bracket, at: usize, left: &mut Left) -> Next {
        let next = self.scanner.close(at, close, *left).map_or(Next::Value(at), Next::End);
        left.take();
        next
    }

    /// Passes what follows a value: a comma and the whitespace after it, or else `close`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn after_value(&mut self, close: Bracket, at: usize, left: &mut Left) -> Outcome<Next> {
        if let Some(next) = self.scanner.comma(at, left) {
            return Ok(Next::Value(self.scanner.gap(next)));
        }
        let at = self.scanner.gap(at);
        self.input.seek(at);
        if let Some(end) = self.scanner.close(at, close, *left) {
            return Ok(Next::End(end));
        }
        // Only padding before a comma, or a fault, leads here, so nothing is counted.
        out_of_line(|| self.input.more(close, &mut Left::default()).map(drop))?;
        Ok(Next::Value(self.input.offset()))
    }
}

impl<'de> Input<'de> {
    /// Writes a pointer to `text` if `plan`, which comes from the same root, allows it. Otherwise it
    /// gives the slot back.
    #[inline]
    pub(crate) fn lend<'s, F: Dialect>(
        self,
        plan: &Plan<F>,
        slot: Slot<'s>,
        text: &'de str,
    ) -> Result<Filled<'s>, Slot<'s>> {
        if plan.borrowing == Borrowing::No || !slot.ty().same_values(plan.model.ty) {
            return Err(slot);
        }
        // SAFETY: a plan borrows only below a root that is `BorrowFrom<'de>`, on a way that the
        // derive has proven, and `self` has that root's `'de`. So `text` outlives the plan's type.
        unsafe { slot.lend(text) }
    }

    /// Has `hook` fill `slot`. `borrowing` comes from the same root, and is that of the hook's
    /// field, variant or type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn run<'s>(
        self,
        hook: &SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        input: &mut tokens::Input<'_, 'de>,
    ) -> Result<Filled<'s>, Error> {
        if borrowing == Borrowing::No || !hook.may_borrow_into(&slot) {
            return hook.fill(slot, input);
        }
        // SAFETY: as in `lend`, `'de` outlives the lifetimes of the type that has the hook.
        unsafe { hook.fill_lending(slot, input) }
    }

    /// The same from any deserializer.
    #[cfg(feature = "serde")]
    pub(crate) fn run_erased<'s>(
        self,
        hook: SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        input: &mut dyn erased_serde::Deserializer<'de>,
    ) -> erased_serde::Result<Filled<'s>> {
        if borrowing == Borrowing::No || !hook.may_borrow_into(&slot) {
            return hook.fill_erased(slot, input);
        }
        // SAFETY: as in `lend`, `'de` outlives the lifetimes of the type that has the hook.
        unsafe { hook.fill_erased_lending(slot, input) }
    }
}

/// Where the content of an array or object starts, its parts, and the depth left inside.
type Inside = (usize, Left, Depth);

/// Where an array or object goes on.
#[derive(Clone, Copy)]
enum Next {
    Value(usize),
    /// After its closing bracket.
    End(usize),
}

/// Writes what was read, if anything was.
///
/// # Safety
///
/// `dst` must be exclusive, vacant memory for a `T`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn put<T>(dst: *mut u8, read: Option<(T, usize)>) -> Option<usize> {
    let (value, end) = read?;
    // SAFETY: `dst` is valid for writing a `T`, and holds nothing to drop.
    unsafe { dst.cast::<T>().write(value) };
    Some(end)
}

/// Whether the value is `None`, or is or holds a primitive or `Vec` that lies in the window.
///
/// # Safety
///
/// `value` must share a `ty`, and `op` must be that of `ty`, or of its payload if it is an option.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn is_in_window(window: &Window, op: Op, ty: Type, value: *mut u8) -> bool {
    let (ty, value) = match ty.shape() {
        // SAFETY: the value is this option.
        Shape::Option(option) => match unsafe { option.payload(value) } {
            Some(payload) => (Type(option.inner), payload),
            None => return true,
        },
        _ => (ty, value),
    };
    match ty.shape() {
        // SAFETY: the value is this `Vec`.
        Shape::Vec(vec) => window.has_length(unsafe { (vec.parts)(value) }.len),
        // SAFETY: the op says that the type is this one.
        _ => match_op! { op, P => unsafe { &*value.cast::<P>() }.is_in(window), _ => false },
    }
}

/// Gives `end` if the value that was read from `at` keeps the link's rules, and else drops it.
///
/// # Safety
///
/// `dst` must own a value of the link's type. The caller owns it again if the result is `Ok`.
#[inline(never)]
unsafe fn check_rules<F: Dialect>(
    link: &Link<F>,
    dst: *mut u8,
    at: usize,
    end: usize,
) -> Outcome<usize> {
    // SAFETY: the slot is over a value of its type, which the caller gives up. The tag is exact
    // only if the type cannot borrow.
    let checked = unsafe {
        Slot::run(dst, Tag::new(link.ty.0, 0), |slot| {
            let filled = slot.assume_filled();
            match &link.rules {
                Some(rules) => filled.value().check_as(rules.field).map(|()| filled),
                None => Ok(filled),
            }
        })
    };
    checked.map(|()| end).map_err(|error| Failure::from(error).at(at))
}

/// A link's op and its plan come from one model, so this is never reached.
#[cold]
fn unplanned<F: Dialect>(link: &Link<F>) -> Failure {
    link.ty.is_not("what its plan says").into()
}
