//! Which bytes of a value hold pointers.

use alloc::vec::Vec;
use core::ops::Range;

use super::Type;
use crate::descriptor::shape::Shape;

impl Type {
    /// The bytes of a value that may hold pointers, in ascending order.
    ///
    /// Where Rust keeps a layout to itself, as for `Vec`, enums and opaque types, all bytes of a
    /// type that may hold a pointer are counted.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// #[repr(C)]
    /// struct Node { id: usize, next: Box<u8> }
    ///
    /// let word = size_of::<usize>();
    /// assert_eq!(Type::of::<Node>().pointer_bytes(), [word..2 * word]);
    /// ```
    pub fn pointer_bytes(self) -> Vec<Range<usize>> {
        let mut ranges = self.pointer_ranges();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges
            .dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
        ranges
    }

    fn pointer_ranges(self) -> Vec<Range<usize>> {
        let shifted = |ranges: Vec<Range<usize>>, by: usize| {
            ranges.into_iter().map(move |range| range.start + by..range.end + by)
        };
        let whole = |ty: Type| core::iter::once(0..ty.size()).collect::<Vec<_>>();
        match *self.shape() {
            _ if !self.may_hold_pointers() => Vec::new(),
            Shape::Struct(record) => (record.all.iter())
                .flat_map(|field| shifted(Type(field.descriptor).pointer_bytes(), field.offset))
                .collect(),
            Shape::Array { element, len, .. } => {
                let element = Type(element);
                match element.pointer_bytes() {
                    each if each == whole(element) => whole(self),
                    each => {
                        (0..len).flat_map(|at| shifted(each.clone(), at * element.size())).collect()
                    }
                }
            }
            // Of a pointer to a slice, the second word is the length.
            Shape::Pointer(pointer)
                if self.size() == size_of::<&[u8]>()
                    && matches!(pointer.target.get().shape, Shape::Str | Shape::Slice(_)) =>
            {
                whole(Type::of::<usize>())
            }
            _ => whole(self),
        }
    }

    fn may_hold_pointers(self) -> bool {
        let any = |record: &crate::descriptor::record::Record| {
            record.all.iter().any(|field| Type(field.descriptor).may_hold_pointers())
        };
        self.size() >= size_of::<usize>()
            && match self.shape() {
                Shape::Scalar | Shape::NonZero => false,
                Shape::Struct(record) => any(record),
                Shape::Enum(shape) => shape.variants.iter().any(|variant| any(&variant.record)),
                Shape::Array { .. } | Shape::Option(_) | Shape::Cell(_) => {
                    self.held().is_some_and(Type::may_hold_pointers)
                }
                _ => true,
            }
    }
}
