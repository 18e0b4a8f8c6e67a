//! A [`Slot`] in one word, for user code that recurses once for each value.
//!
//! The slot and the value stay in the caller's frame, so a call takes a pointer and returns only
//! its error.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem;

use super::slot::{Brand, Fill, Filled, Slot};
use crate::value::flags::Tag;
use crate::{Error, Type};

/// Invariant: `data` and `tag` are those of a slot. This owns a value there if `depth` is `FILLED`.
struct Site {
    data: *mut u8,
    tag: Tag,
    depth: usize,
}

const FILLED: usize = usize::MAX;

impl Drop for Site {
    #[inline]
    fn drop(&mut self) {
        if self.depth == FILLED {
            // SAFETY: by the invariant.
            unsafe { drop_at(self.data, self.tag) }
        }
    }
}

/// Out of line and by value, so that a site whose `fill` is inlined stays in registers.
///
/// # Safety
///
/// `data` must own a value of the tag's type, which is gone afterwards.
#[cold]
#[inline(never)]
unsafe fn drop_at(data: *mut u8, tag: Tag) {
    // SAFETY: the caller's obligation.
    unsafe { tag.ty().0.drop_value(data) }
}

/// Invariant: the site is not filled, and no other vacancy has this brand.
pub(crate) struct Vacancy<'v>(&'v mut Site, Brand<'v>);

/// The proof that the vacancy with this brand is filled.
pub(crate) struct Taken<'v>(Brand<'v>);

impl<'s> Slot<'s> {
    /// Has `fill` write the value, which lies `depth` levels deep.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offer(
        self,
        depth: u16,
        fill: impl for<'v> FnOnce(Vacancy<'v>) -> Result<Taken<'v>, Error>,
    ) -> Result<Filled<'s>, Error> {
        let mut site = Site { data: self.as_ptr(), tag: self.tag(), depth: depth.into() };
        fill(Vacancy(&mut site, PhantomData))?;
        mem::forget(site);
        // SAFETY: only `Vacancy::fill` makes the proof, once it has written. The site let go.
        Ok(unsafe { self.assume_filled() })
    }
}

impl<'v> Vacancy<'v> {
    #[inline(always)]
    pub(crate) fn ty(&self) -> Type {
        self.0.tag.ty()
    }

    #[inline(always)]
    pub(crate) fn depth(&self) -> usize {
        self.0.depth
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn fill(self, fill: impl Fill<Error>) -> Result<Taken<'v>, Error> {
        // SAFETY: by both invariants the site is a vacant slot.
        unsafe { Slot::run(self.0.data, self.0.tag, fill) }?;
        self.0.depth = FILLED;
        Ok(Taken(PhantomData))
    }
}
