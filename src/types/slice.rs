//! The type of a sub-slice.

use core::alloc::Layout;

use super::Type;
use super::cache::TypeCache;
use crate::descriptor::shape::{Shape, SliceId};
use crate::descriptor::{Argument, Descriptor, Edge, Identity, Name};
use crate::{Kind, Reflect};

impl Type {
    /// The slice type that a part of this array, slice or `Vec` has.
    pub(crate) fn slice_type(self) -> Option<Type> {
        static ARGUMENTS: TypeCache<[Argument; 1]> = TypeCache::new();
        static RUST_SLICES: TypeCache<Descriptor> = TypeCache::new();
        static RUN_TIME_SLICES: TypeCache<Descriptor> = TypeCache::new();

        let id: SliceId = match *self.shape() {
            Shape::Slice(_) => return Some(self),
            Shape::Array { slice, .. } => slice,
            Shape::Vec(vec) => vec.slice,
            _ => return None,
        };
        let element = self.held()?;
        let layout = Layout::from_size_align(0, element.align()).ok()?;
        let describe = || {
            let edge = Edge::Direct(element.0);
            let name =
                Name::pattern("[{}]", ARGUMENTS.get_or_insert(element, || [Argument::Type(edge)]));
            Descriptor {
                identity: id.map_or(Identity::RunTime, Identity::Own),
                is_sized: false,
                inherited: <[()]>::DESCRIPTOR.inherited,
                ..Descriptor::bare(name, Kind::Slice, Shape::Slice(edge), layout)
            }
            .borrowing(element.borrows())
        };
        let slices = if id.is_some() { &RUST_SLICES } else { &RUN_TIME_SLICES };
        Some(Type(slices.get_or_insert(element, describe)))
    }
}
