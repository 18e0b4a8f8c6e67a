//! Giving all the optional fields of a struct their `None` by one copy.

use alloc::boxed::Box;
use core::mem::MaybeUninit;
use core::ptr;

use crate::codec::dialect::Dialect;
use crate::codec::op::Op;
use crate::codec::plan::Step;
use crate::descriptor::memory::{Allocation, copy_bytes};
use crate::descriptor::shape::Shape;
use crate::value::build::bit_set::BitSet;
use crate::wire::body::Absence;

/// The bytes of a struct from its first optional field to its last, with each of those `None`.
///
/// They are copied in before an object is read, so a field that is absent costs nothing more.
///
/// Invariant: `bytes` stand for those from `offset` on, within the body of the steps that this is
/// made from. They hold a `None` for each of `fields`.
#[derive(Default)]
pub(crate) struct Blanks {
    offset: usize,
    bytes: Box<[MaybeUninit<u8>]>,
    /// By their steps' bits, or by their indexes where the steps have none.
    pub(crate) fields: BitSet,
}

impl Blanks {
    /// It has no field if they lie so far apart that it is quicker to write each.
    pub(in crate::codec) fn new<F: Dialect>(steps: &[Step<F>]) -> Self {
        Self::of(steps).unwrap_or_default()
    }

    fn of<F: Dialect>(steps: &[Step<F>]) -> Option<Self> {
        let optional = steps.iter().filter_map(|step| match (step.op, step.link.ty.shape()) {
            (Op::Option, Shape::Option(option)) if step.member.absence() == Absence::Null => {
                Some((step, option))
            }
            _ => None,
        });
        let (mut offset, mut end, mut most) = (usize::MAX, 0, 1024);
        for (step, _) in optional.clone() {
            offset = offset.min(step.offset);
            (end, most) = (end.max(step.offset + step.link.ty.size()), most + 128);
        }
        let len = end.checked_sub(offset).filter(|&len| len <= most)?;
        let (mut bytes, mut fields) = (Box::new_uninit_slice(len), BitSet::default());
        for (step, option) in optional {
            let none = Allocation::new(step.link.ty.layout()).ok()?;
            let place = &mut bytes[step.offset - offset..][..step.link.ty.size()];
            // SAFETY: the allocation is room for this option, and `place` has its size.
            unsafe {
                option.write(none.as_ptr(), ptr::null_mut());
                none.as_ptr().copy_to_nonoverlapping(place.as_mut_ptr().cast(), place.len());
            }
            fields.insert(step.bit.checked_ilog2().map_or(step.index, |bit| bit as usize));
        }
        Some(Self { offset, bytes, fields })
    }

    /// Writes `None` to all `fields`. That owns nothing, so it may be overwritten or forgotten.
    ///
    /// # Safety
    ///
    /// `base` must be exclusive, vacant memory for the body of the steps.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn write(&self, base: *mut u8) {
        let (bytes, len) = (self.bytes.as_ptr().cast(), self.bytes.len());
        if len > 0 {
            // SAFETY: by the invariant the range lies in the body, which holds nothing yet.
            unsafe { copy_bytes(bytes, base.wrapping_add(self.offset), len) }
        }
    }
}
