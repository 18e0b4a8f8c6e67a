//! The interpreter's part for arrays, lists and maps.

use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr;

use super::{Next, put, unplanned};
use crate::Segment;
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Dialect, FastScan, Left, Source};
use crate::codec::op::Op;
use crate::codec::part::match_op;
use crate::codec::plan::{Link, Program};
use crate::codec::read::Parser;
use crate::codec::read::failure::Outcome;
use crate::codec::read::primitive::Scanned;
use crate::descriptor::collection::{Parts, VecShape};
use crate::descriptor::memory::Scratch;
use crate::descriptor::shape::Shape;
use crate::value::build::assemble::{Buffer, Prefix};
use crate::value::build::slot::Slot;
use crate::value::flags::Tag;

/// Where a list starts out, on the stack, so that a short one is allocated once, at its final size.
#[repr(align(16))]
struct StackBuffer(#[expect(dead_code, reason = "it is only room")] [u8; 1024]);

/// How many lists inside one another get a stack buffer.
pub(in crate::codec) const STACK_BUFFERS: u8 = 8;

/// How many of the elements that are `left` get room before they are read. The input may only claim them.
#[inline(always)]
fn trusted(left: Left, size: usize) -> usize {
    const MOST_BYTES: usize = 16 << 10;
    if left.0.saturating_mul(size) <= MOST_BYTES { left.0 } else { MOST_BYTES / size }
}

/// So many elements of a list are enough to tell how many may follow.
const FORESEEN: usize = 8;

/// How many more elements get room after `len`, which took about `each` of the input apiece.
///
/// A list that grows is copied, so once the end of the input is near, it grows by all that the
/// `rest` could hold. Otherwise it doubles.
fn foresee(len: usize, each: usize, rest: Option<usize>) -> usize {
    let likely = rest.unwrap_or(0) / each.max(1);
    if likely / 7 < len { 1 + likely + likely / 8 } else { 1 }
}

/// Room for elements, of which the first `len` are owned.
pub(super) struct Run<'r> {
    pub(super) data: *mut u8,
    pub(super) len: &'r mut usize,
    pub(super) capacity: usize,
}

impl Run<'_> {
    /// Has `scan` read the element that has begun and those that are `left`, until it finds nothing
    /// or the run is full.
    ///
    /// # Safety
    ///
    /// The elements must be `T`s.
    #[inline(always)]
    unsafe fn fill<T>(
        &mut self,
        mut at: usize,
        left: &mut Left,
        scan: impl Fn(usize) -> Option<(T, usize)>,
    ) -> Next {
        let (first, mut count) = (self.data.cast::<T>().wrapping_add(*self.len), 0);
        let most = (self.capacity - *self.len).min(left.0.saturating_add(1));
        while count < most
            && let Some((element, end)) = scan(at)
        {
            // SAFETY: it is the first vacant element, within the capacity.
            unsafe { first.add(count).write(element) };
            (count, at) = (count + 1, end);
            // The owner must know of what needs a drop before a format's code can panic.
            *self.len += usize::from(mem::needs_drop::<T>());
        }
        *self.len += if mem::needs_drop::<T>() { 0 } else { count };
        match left.0.checked_sub(count) {
            Some(rest) => {
                left.0 = rest;
                Next::Value(at)
            }
            None => Next::End(at),
        }
    }

    /// # Safety
    ///
    /// The elements must be arrays of `N` times `P`.
    #[inline(never)]
    unsafe fn fill_rows<F: Dialect, P: Scanned + Copy + Default, const N: usize>(
        &mut self,
        scanner: &F::Scanner<'_>,
        at: usize,
        left: &mut Left,
    ) -> Next {
        let scanner = *scanner;
        let row = |at| {
            let (mut at, _) = scanner.open_tuple(at, N).filter(|(_, left)| left.0 == N)?;
            let mut row = [P::default(); N];
            for number in &mut row {
                (*number, at) = P::scan(&scanner, at)?;
            }
            Some((row, at))
        };
        // SAFETY: the caller vouches for the type.
        unsafe { self.fill(at, left, row) }
    }
}

impl<F: Dialect> Parser<'_, '_, F> {
    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Array`.
    #[inline]
    pub(super) unsafe fn array(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (&Shape::Array { len, .. }, Program::Sequence(element)) =
            (link.ty.shape(), &link.plan().program)
        else {
            return Err(unplanned(link));
        };
        let Some((at, mut left, depth)) = self.enter_tuple(len, start, depth) else {
            // SAFETY: `dst` is still vacant memory for the link's type.
            return unsafe { self.other(link, dst, start, depth) };
        };
        let mut written = Prefix::new(dst, element.ty.0);
        // SAFETY: a run counts only the elements that are written.
        let run = Run { data: dst, len: unsafe { written.len_mut() }, capacity: len };
        // SAFETY: the array has room for `len` elements, and `written` owns those that are read.
        let next = unsafe {
            match self.first(Bracket::Array, at, &mut left) {
                Next::Value(at) => self.elements(element, run, at, &mut left, depth),
                end => Ok(end),
            }
        }?;
        let end = self.require_end(next, link.ty, len)?;
        if written.len() < len {
            return Err(self.too_few(link.ty, len, written.len(), start));
        }
        mem::forget(written);
        Ok(end)
    }

    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Vec`.
    #[inline]
    pub(super) unsafe fn list(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (Shape::Vec(vec), Program::Sequence(element), Some((at, mut left, depth))) = (
            link.ty.shape(),
            &link.plan().program,
            self.enter_collection(Bracket::Array, start, depth),
        ) else {
            // SAFETY: `dst` is still vacant memory for the link's type.
            return unsafe { self.other(link, dst, start, depth) };
        };
        let layout = element.ty.layout();
        let suits_stack = (1..=size_of::<StackBuffer>() / 4).contains(&layout.size())
            && layout.align() <= align_of::<StackBuffer>();
        // SAFETY: `dst` is vacant memory for this `vec`, whose elements the inner link is for. The
        // stack buffer is used only where it suits them.
        unsafe {
            match self.first(Bracket::Array, at, &mut left) {
                Next::End(end) => {
                    vec.write(dst, Parts::empty(layout));
                    Ok(end)
                }
                _ if !F::IS_TOKENIZED && suits_stack && self.free_stack_buffers > 0 => {
                    self.list_from_stack((vec, element), dst, at, depth)
                }
                next => self.rest_of_list(
                    (vec, element),
                    Buffer::new(Tag::new(element.ty.0, 0)),
                    dst,
                    (next, left),
                    depth,
                ),
            }
        }
    }

    /// For a list that does not tell its length.
    ///
    /// # Safety
    ///
    /// As for [`rest_of_list`](Self::rest_of_list). The elements must have a size, and one must fit
    /// a [`StackBuffer`], in alignment too.
    #[inline(never)]
    unsafe fn list_from_stack(
        &mut self,
        (vec, element): (&VecShape, &Link<F>),
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (mut stack_buffer, size) = (MaybeUninit::<StackBuffer>::uninit(), element.ty.size());
        let (data, capacity) = (
            stack_buffer.as_mut_ptr().cast(),
            (size_of::<StackBuffer>() as u32 / size as u32) as usize,
        );
        let mut written = Prefix::new(data, element.ty.0);
        self.free_stack_buffers -= 1;
        // SAFETY: the stack buffer has this capacity, and `written` owns the elements that are read.
        let next = unsafe {
            self.elements(
                element,
                Run { data, len: written.len_mut(), capacity },
                at,
                &mut Left::default(),
                depth,
            )
        };
        self.free_stack_buffers += 1;
        let (next, mut buffer) = (next?, Buffer::new(Tag::new(element.ty.0, 0)));
        buffer.reserve(if let Next::Value(_) = next {
            2 * written.len()
        } else {
            written.len()
        })?;
        // SAFETY: the buffer has room for the elements, and takes them from `written`.
        unsafe { ptr::copy_nonoverlapping(data, buffer.parts().data, written.len() * size) };
        // SAFETY: they are written there now, and `written` is not dropped.
        *unsafe { buffer.len_mut() } = ManuallyDrop::new(written).len();
        let Next::End(end) = next else {
            // SAFETY: `dst` is still vacant, and the buffer is of this list's elements.
            return unsafe {
                self.rest_of_list((vec, element), buffer, dst, (next, Left::UNKNOWN), depth)
            };
        };
        // SAFETY: the parts own a buffer of this list's elements.
        unsafe { vec.write(dst, buffer.into_parts()) };
        Ok(end)
    }

    /// # Safety
    ///
    /// `dst` must be exclusive, vacant memory for `vec`. The link and the buffer must be for its
    /// elements.
    #[inline(never)]
    unsafe fn rest_of_list(
        &mut self,
        (vec, element): (&VecShape, &Link<F>),
        mut buffer: Buffer,
        dst: *mut u8,
        (mut next, mut left): (Next, Left),
        depth: Depth,
    ) -> Outcome<usize> {
        let (Next::Value(start) | Next::End(start), earlier) = (next, buffer.parts().len);
        loop {
            let Parts { len, capacity, .. } = buffer.parts();
            let at = match next {
                Next::Value(at) => at,
                Next::End(end) => {
                    if len >= FORESEEN && capacity / 2 > len {
                        buffer.shrink()?;
                    }
                    // SAFETY: the parts own a buffer of this list's elements.
                    unsafe { vec.write(dst, buffer.into_parts()) };
                    return Ok(end);
                }
            };
            buffer.reserve(match element.ty.size() {
                size if F::IS_TOKENIZED => 1 + trusted(left, size),
                size if len - earlier >= FORESEEN && len * size >= 8 << 10 => {
                    foresee(len, (at - start) / (len - earlier), self.scanner.rest(at))
                }
                size if size <= size_of::<StackBuffer>() => 4,
                _ => 1,
            })?;
            let Parts { data, capacity, .. } = buffer.parts();
            // SAFETY: the buffer has this capacity, and owns the elements that are read.
            next = unsafe {
                self.elements(
                    element,
                    Run { data, len: buffer.len_mut(), capacity },
                    at,
                    &mut left,
                    depth,
                )
            }?;
        }
    }

    /// Reads elements until `run` is full or the array ends.
    ///
    /// # Safety
    ///
    /// The run must be exclusive memory for its capacity in values of the link's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn elements(
        &mut self,
        link: &Link<F>,
        mut run: Run<'_>,
        mut at: usize,
        left: &mut Left,
        depth: Depth,
    ) -> Outcome<Next> {
        if const { F::IS_TOKENIZED } && link.op != Op::Object {
            // SAFETY: the obligations are the same.
            match unsafe { self.numbers(link, &mut run, at, left, depth) } {
                Next::Value(next) => at = next,
                end => return Ok(end),
            }
        }
        if const { !F::IS_TOKENIZED } && matches!(link.op, Op::F64 | Op::Array) {
            // SAFETY: the obligations are the same.
            match unsafe { self.floats(link, &mut run, at, depth) } {
                Next::Value(next) => at = next,
                end => return Ok(end),
            }
        }
        let stride = link.ty.size();
        for index in *run.len..run.capacity {
            // SAFETY: it is the address of a vacant element, which the link is for.
            let end = unsafe { self.any(link, run.data.wrapping_add(index * stride), at, depth) }
                .map_err(|failure| failure.within(move || Segment::Index(index)))?;
            *run.len = index + 1;
            match self.after_value(Bracket::Array, end, left)? {
                Next::Value(next) => at = next,
                end => return Ok(end),
            }
        }
        Ok(Next::Value(at))
    }

    /// Reads counted elements for as long as they are usual primitives, or points in a plane or space.
    ///
    /// # Safety
    ///
    /// As for [`elements`](Self::elements).
    #[inline(never)]
    unsafe fn numbers(
        &self,
        link: &Link<F>,
        run: &mut Run<'_>,
        at: usize,
        left: &mut Left,
        depth: Depth,
    ) -> Next {
        let scanner = self.scanner;
        // SAFETY: the ops tell the type of the elements.
        unsafe {
            match_op! { link.op,
                P => run.fill(at, left, |at| P::scan(&scanner, at)),
                _ => match (link.op, link.ty.shape(), &link.plan().program) {
                    (Op::Array, &Shape::Array { len, .. }, Program::Sequence(inner))
                        if depth.levels() > 0 => match (inner.op, len) {
                        (Op::F32, 2) => run.fill_rows::<F, f32, 2>(&scanner, at, left),
                        (Op::F32, 3) => run.fill_rows::<F, f32, 3>(&scanner, at, left),
                        (Op::F64, 2) => run.fill_rows::<F, f64, 2>(&scanner, at, left),
                        (Op::F64, 3) => run.fill_rows::<F, f64, 3>(&scanner, at, left),
                        _ => Next::Value(at),
                    },
                    _ => Next::Value(at),
                }
            }
        }
    }

    /// Reads a map.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Map`.
    #[inline]
    pub(super) unsafe fn keyed_values(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let (Shape::Map(shape), Program::Map { key, value }, Some((at, mut left, depth))) = (
            link.ty.shape(),
            &link.plan().program,
            self.enter_collection(Bracket::Object, start, depth),
        ) else {
            // SAFETY: `dst` is still vacant memory for the link's type.
            return unsafe { self.other(link, dst, start, depth) };
        };
        // SAFETY: `dst` is vacant memory for this map.
        unsafe { (shape.new)(dst, link.ty.0) };
        let mut next = self.first(Bracket::Object, at, &mut left);
        if let Next::End(end) = next {
            return Ok(end);
        }
        // SAFETY: `new` wrote the map, and the caller owns it only after an `Ok`.
        let map = unsafe { Prefix::of_one(dst, link.ty.0) };
        let mut scratch = (Scratch::<32>::new(), Scratch::<192>::new());
        let places = [scratch.0.reserve(key.ty.layout())?, scratch.1.reserve(value.ty.layout())?];
        loop {
            let start = match next {
                Next::Value(at) => at,
                Next::End(end) => {
                    mem::forget(map);
                    return Ok(end);
                }
            };
            // SAFETY: the places are vacant room for a key and a value.
            let end = unsafe { self.key_and_value([key, value], places, start, depth) }
                .map_err(|failure| self.in_entry(failure, start, key))?;
            // SAFETY: the map takes both.
            if unsafe { (shape.insert)(dst, places[0], places[1]) } {
                // SAFETY: `insert` gave the old value back in the new one's place.
                unsafe { value.ty.0.drop_value(places[1]) };
                self.allow_repeated_key(start, key)?;
            }
            next = self.after_value(Bracket::Object, end, &mut left)?;
        }
    }

    /// Writes both `places`, or neither.
    ///
    /// # Safety
    ///
    /// Each place must be exclusive, vacant memory for its link's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn key_and_value(
        &mut self,
        [key, value]: [&Link<F>; 2],
        places: [*mut u8; 2],
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        self.input.seek(at);
        self.input.start_key()?;
        // SAFETY: the first place is vacant memory for a key.
        let end = unsafe { self.map_key(key, places[0], at, depth) }?;
        self.input.seek(end);
        // SAFETY: that wrote the key, and the caller owns it only after an `Ok`.
        let written = unsafe { Prefix::of_one(places[0], key.ty.0) };
        self.input.end_key()?;
        // SAFETY: the second place is vacant memory for a value.
        let end =
            unsafe { self.any(value, places[1], self.scanner.space(self.input.offset()), depth) }?;
        mem::forget(written);
        Ok(end)
    }

    /// Reads the key that starts at `at`, where the input is too.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine).
    #[inline]
    unsafe fn map_key(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: `dst` is vacant memory for the link's type, which its op tells. An integer that
        // is read in vain needs no drop, so it is vacant again for the slot.
        unsafe {
            let digits = self.scanner.quote(at);
            let end = match (link.op, digits) {
                (Op::String, _) => return self.any(link, dst, at, depth),
                (Op::U32, Some(at)) => put::<u32>(dst, self.scanner.unsigned(at)),
                (Op::U64, Some(at)) => put::<u64>(dst, self.scanner.unsigned(at)),
                (Op::I32, Some(at)) => put::<i32>(dst, self.scanner.signed(at)),
                (Op::I64, Some(at)) => put::<i64>(dst, self.scanner.signed(at)),
                _ => None,
            };
            if let Some(end) = end.and_then(|end| self.scanner.quote(end)) {
                return Ok(end);
            }
            let (tag, site) = (Tag::new(link.ty.0, 0), self.key_site());
            Slot::run(dst, tag, |slot| self.read(link, slot, site, depth))?;
        }
        Ok(self.input.offset())
    }
}
