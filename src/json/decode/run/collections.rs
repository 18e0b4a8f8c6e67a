//! The interpreter's part for arrays, lists and maps.

use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr;

use super::unplanned;
use crate::Segment;
use crate::json::decode::failure::Outcome;
use crate::json::decode::plan::{Link, Program};
use crate::json::decode::{Parser, Source};
use crate::json::op::{Op, Room};
use crate::raw::collection::Parts;
use crate::raw::memory::Scratch;
use crate::raw::shape::Shape;
use crate::value::assemble::{Buffer, Prefix};
use crate::value::flags::Tag;
use crate::value::slot::Slot;

/// Where a list starts out, so that a short one is allocated once, at its final size.
#[repr(align(16))]
pub(in crate::json::decode) struct Bay(#[expect(dead_code, reason = "it is only room")] [u8; 1024]);

/// The bays that no open list is using.
///
/// Invariant: `free` bays from `next` on are borrowed exclusively for `'o`.
pub(in crate::json::decode) struct Bays<'o> {
    next: *mut Bay,
    free: usize,
    borrows: PhantomData<&'o mut Bay>,
}

impl<'o> Bays<'o> {
    #[inline]
    pub(in crate::json::decode) fn new<const N: usize>(
        bays: &'o mut MaybeUninit<[Bay; N]>,
    ) -> Self {
        Self { next: bays.as_mut_ptr().cast(), free: N, borrows: PhantomData }
    }

    /// A bay and the number of elements that it holds, if that is a few.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(&mut self, element: Layout) -> Option<(*mut u8, usize)> {
        let suits = (1..=size_of::<Bay>() / 4).contains(&element.size());
        (suits && element.align() <= align_of::<Bay>() && self.free > 0).then(|| {
            let bay = self.next;
            (self.next, self.free) = (bay.wrapping_add(1), self.free - 1);
            (bay.cast(), usize::from(size_of::<Bay>() as u16 / element.size() as u16))
        })
    }

    /// Frees the bay that was taken last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn give_back(&mut self) {
        (self.next, self.free) = (self.next.wrapping_sub(1), self.free + 1);
    }
}

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) unsafe fn array(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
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
    pub(super) unsafe fn list(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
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

    /// Reads a map.
    #[inline(never)]
    pub(super) unsafe fn keyed_values(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let (Shape::Map(shape), Program::Map { key, value }) =
            (link.ty.shape(), &link.plan().program)
        else {
            return Err(unplanned(link));
        };
        let (room, mut rooms) = (self.nested(room)?, (Scratch::<32>::new(), Scratch::<192>::new()));
        let places = [rooms.0.reserve(key.ty.layout())?, rooms.1.reserve(value.ty.layout())?];
        // SAFETY: the caller's obligation.
        unsafe { (shape.new)(dst, link.ty.0) };
        let map = Prefix { data: dst, len: 1, element: link.ty.0 };
        let mut more = self.input.open(b'}');
        while more {
            let start = self.input.at;
            // SAFETY: the places are vacant room for a key and a value.
            unsafe { self.key_and_value([key, value], places, room) }
                .map_err(|failure| self.in_entry(failure, start, key))?;
            // SAFETY: the map takes both.
            if unsafe { (shape.insert)(dst, places[0], places[1]) } {
                // SAFETY: `insert` gave the old value back in the new one's place.
                unsafe { value.ty.0.drop_value(places[1]) };
                self.allow_repeated_key(start, key)?;
            }
            more = self.input.more(b'}')?;
        }
        mem::forget(map);
        Ok(())
    }

    /// Writes both `places`, or neither.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn key_and_value(
        &mut self,
        [key, value]: [&Link; 2],
        places: [*mut u8; 2],
        room: Room,
    ) -> Outcome {
        self.input.require_key()?;
        // SAFETY: the caller's obligation.
        unsafe { self.map_key(key, places[0], room) }?;
        let written = Prefix { data: places[0], len: 1, element: key.ty.0 };
        self.input.colon()?;
        // SAFETY: the caller's obligation.
        unsafe { self.any(value, places[1], room) }?;
        mem::forget(written);
        Ok(())
    }

    /// Reads the key that starts here.
    #[inline]
    unsafe fn map_key(&mut self, link: &Link, dst: *mut u8, room: Room) -> Outcome {
        let start = self.input.at;
        // SAFETY: the caller's obligation. An integer that is read in vain needs no drop.
        unsafe {
            match link.op {
                Op::String => return self.any(link, dst, room),
                op @ (Op::U32 | Op::U64 | Op::I32 | Op::I64) => {
                    self.input.at += 1;
                    if self.primitive(op, 0, dst).is_some() && self.input.eat_word(b"\"") {
                        return Ok(());
                    }
                    self.input.at = start;
                }
                _ => {}
            }
            Slot::run(dst, Tag::new(link.ty.0, 0), |slot| {
                self.form(link.plan(), slot, Source::Key, room)
            })
        }
    }
}
