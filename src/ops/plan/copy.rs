//! Cloning by a plan.

#![allow(unsafe_code)]

use alloc::string::String;
use core::ptr;

use super::{FlatLayout, Pieces, Row, Whole};
use crate::descriptor::Descriptor;
use crate::descriptor::collection::VecShape;
use crate::descriptor::memory::copy_bytes;
use crate::ops::deeper;
use crate::value::build::assemble::{Buffer, PartList, Written};
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::{Error, Reflect, Segment, Value};

/// Copies what a plan cannot, at the given depth.
type Fallback<'f> = dyn for<'s> FnMut(Value<'_>, Slot<'s>, usize) -> Result<Filled<'s>, Error> + 'f;

impl Pieces<'_> {
    /// Whether [`copy`](Self::copy) does more than hand the whole value to its fallback.
    pub(in crate::ops) fn is_open(self) -> bool {
        self.plan.is_open
    }

    pub(in crate::ops) fn copy<'s>(
        self,
        slot: Slot<'s>,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<Filled<'s>, Error> {
        if !slot.ty().same_values(self.plan.ty) {
            return Err(slot.ty().mismatch(self.plan.ty));
        }
        slot.tag().require_exact()?;
        self.value().0.tag().require_usable()?;
        // SAFETY: both are of one `'static` type.
        unsafe { self.copy_to(slot.as_ptr(), depth, fallback) }?;
        // SAFETY: that wrote it.
        Ok(unsafe { slot.assume_filled() })
    }

    /// # Safety
    ///
    /// `dst` must be room for this value's type, which must be `'static`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_to(
        self,
        dst: *mut u8,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<(), Error> {
        match self.plan.whole {
            _ if !self.plan.is_open => {
                let value = self.value();
                // SAFETY: `dst` is room for this value's type, which is `'static`, as a slot with
                // its tag needs.
                unsafe { Slot::run(dst, value.0.tag(), |slot| fallback(value, slot, depth)) }?;
            }
            // SAFETY: the run is the whole value, which owns nothing, and `dst` is room for it.
            Whole::Run(len) => unsafe { copy_bytes(self.data, dst, len) },
            // SAFETY: the string is the whole value, so `dst` is room for one.
            Whole::String => unsafe { dst.cast::<String>().write(self.string(0).clone()) },
            // SAFETY: `dst` is room for this `'static` type, and the first arm took the plans that
            // are not open.
            Whole::Mixed => unsafe { self.copy_pieces(dst, deeper(depth)?, fallback) }?,
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`copy_to`](Self::copy_to), and the plan must be open.
    unsafe fn copy_pieces(
        self,
        dst: *mut u8,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<(), Error> {
        let mut copied = Copied { written: Written::new(self.plan, dst), count: 0 };
        // SAFETY: `copied` is for this plan at `dst`, and each call finds the entries before its
        // own copied.
        unsafe { self.copy_leaves(&mut copied) };
        // SAFETY: likewise.
        unsafe { self.copy_options(&mut copied, depth, fallback) }?;
        // SAFETY: likewise.
        unsafe { self.copy_vecs(&mut copied, depth, fallback) }?;
        // SAFETY: likewise.
        unsafe { self.copy_others(&mut copied, depth, fallback) }?;
        copied.written.release();
        Ok(())
    }

    /// This and the next three are one loop each, so that without optimisation their frames do not
    /// add up.
    ///
    /// # Safety
    ///
    /// `copied` must be for this plan, at room as for [`copy_pieces`](Self::copy_pieces), and must
    /// own just the entries that come before those which the function copies.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_leaves(self, copied: &mut Copied) {
        let (plan, dst) = (self.plan, copied.written.base());
        for &(offset, len) in plan.runs.iter().chain(&plan.floats) {
            // SAFETY: both values have these bytes, which own nothing.
            unsafe { copy_bytes(self.data.wrapping_add(offset), dst.wrapping_add(offset), len) };
        }
        for &offset in &plan.strings {
            // SAFETY: the plan has a string there, which is vacant in `dst`.
            unsafe { dst.add(offset).cast::<String>().write(self.string(offset).clone()) };
            // SAFETY: that wrote the next entry.
            unsafe { copied.advance() };
        }
        for (text, &offset) in self.maybe_strings().zip(&plan.maybe_strings) {
            // SAFETY: the plan has such an option there, which is vacant in `dst`.
            unsafe { dst.add(offset).cast::<Option<String>>().write(text.clone()) };
            // SAFETY: that wrote the next entry.
            unsafe { copied.advance() };
        }
    }

    /// # Safety
    ///
    /// As for [`copy_leaves`](Self::copy_leaves).
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_options(
        self,
        copied: &mut Copied,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<(), Error> {
        for ((payload, piece), option) in self.options().zip(&self.plan.options) {
            let dst = copied.written.base().wrapping_add(piece.offset);
            let mut source = ptr::null_mut();
            if let Some(payload) = payload {
                // SAFETY: an option has room for its payload.
                unsafe { payload.copy_to(dst, depth, fallback) }.map_err(|it| piece.locate(it))?;
                source = dst;
            }
            // SAFETY: it is room for this option, which may take its payload from its own memory.
            unsafe { option.shape.write(dst, source) };
            // SAFETY: that wrote the next entry.
            unsafe { copied.advance() };
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`copy_leaves`](Self::copy_leaves).
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_vecs(
        self,
        copied: &mut Copied,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<(), Error> {
        for ((row, piece), vec) in self.vecs().zip(&self.plan.vecs) {
            let dst = copied.written.base().wrapping_add(piece.offset);
            // SAFETY: it is room for the `Vec` that the row is from.
            let written = unsafe { row.copy_to(&vec.shape, dst, depth, fallback) };
            written.map_err(|error| piece.locate(error))?;
            // SAFETY: that wrote the next entry.
            unsafe { copied.advance() };
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`copy_leaves`](Self::copy_leaves).
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn copy_others(
        self,
        copied: &mut Copied,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<(), Error> {
        for (value, piece) in self.others() {
            let (dst, tag) = (copied.written.base().wrapping_add(piece.offset), self.tag(piece));
            // SAFETY: it is room for this piece, which is as `'static` as the whole.
            let written = unsafe { Slot::run(dst, tag, |slot| fallback(value, slot, depth)) };
            written.map_err(|error| piece.locate(error))?;
            // SAFETY: that wrote the next entry.
            unsafe { copied.advance() };
        }
        Ok(())
    }
}

impl Row<'_> {
    /// # Safety
    ///
    /// `dst` must be room for a `vec` of this row's elements, which must be `'static`.
    #[inline]
    unsafe fn copy_to(
        self,
        vec: &VecShape,
        dst: *mut u8,
        depth: usize,
        fallback: &mut Fallback<'_>,
    ) -> Result<(), Error> {
        let mut buffer = Buffer::new(Tag::new(self.first.plan.ty.0, self.first.flags));
        buffer.reserve(self.len)?;
        if let Some(bytes) = self.bytes().filter(|_| self.first.plan.is_open) {
            // SAFETY: the buffer has room for these elements, which own nothing.
            unsafe { copy_bytes(bytes.as_ptr(), buffer.parts().data, bytes.len()) };
            // SAFETY: that wrote them.
            *unsafe { buffer.len_mut() } = self.len;
        } else {
            let size = self.first.plan.ty.size();
            for (index, element) in self.elements().enumerate() {
                // SAFETY: it is the buffer's first vacant element.
                let written = unsafe {
                    element.copy_to(buffer.parts().data.add(index * size), depth, fallback)
                };
                written.map_err(|error| error.within(Segment::Index(index)))?;
                // SAFETY: that wrote it.
                *unsafe { buffer.len_mut() } += 1;
            }
        }
        // SAFETY: `dst` is room for this `vec`, which takes over the buffer of its elements.
        unsafe { vec.write(dst, buffer.into_parts()) };
        Ok(())
    }
}

/// The first `count` of the plan's entries from its strings on.
struct Copied {
    written: Written<'static, FlatLayout>,
    count: usize,
}

impl Copied {
    /// # Safety
    ///
    /// The next entry must be written.
    #[inline(always)]
    unsafe fn advance(&mut self) {
        // SAFETY: it has this index in the plan's list, and nothing else owns it yet.
        unsafe { self.written.insert(self.count) };
        self.count += 1;
    }
}

/// The entries that may need a drop, in the order that they are copied in.
// SAFETY: a layout never changes.
unsafe impl PartList for FlatLayout {
    fn part(&self, index: usize) -> (usize, &'static Descriptor) {
        let Self { strings, maybe_strings, options, vecs, others, .. } = self;
        let pieces = (options.iter().map(|option| &option.piece))
            .chain(vecs.iter().map(|vec| &vec.piece))
            .chain(others)
            .map(|piece| (piece.offset, piece.ty.0));
        let mut all = (strings.iter().map(|&offset| (offset, String::DESCRIPTOR)))
            .chain(maybe_strings.iter().map(|&offset| (offset, Option::<String>::DESCRIPTOR)))
            .chain(pieces);
        all.nth(index).expect("only entries are counted")
    }
}
