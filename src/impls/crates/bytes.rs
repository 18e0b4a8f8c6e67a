//! `Bytes` and `BytesMut`, as pointers to `[u8]`.

use alloc::boxed::Box;

use bytes::{Bytes, BytesMut};

use crate::__natives;
use crate::descriptor::attr::Attr;
use crate::descriptor::parts::Own;
use crate::descriptor::pointer::{Access, Ownership, Pointer, PointerShape};
use crate::descriptor::shape::{Kind, Shape};
use crate::descriptor::{Descriptor, Name};

impl Pointer for Bytes {
    // Not `Counted`, which would take two parts of one buffer with the same start for one target.
    const OWNERSHIP: Ownership = Ownership::Either;
    const FROM_BOX: Option<fn(Box<[u8]>) -> Self> = Some(Self::from);
}

impl Pointer for BytesMut {
    const OWNERSHIP: Ownership = Ownership::Unique;
    const ACCESS: Access = Access::Always;
    const FROM_BOX: Option<fn(Box<[u8]>) -> Self> = Some(|boxed| Bytes::from(boxed).into());

    fn get_mut(&mut self) -> Option<&mut [u8]> {
        Some(self)
    }
}

const fn bytes<P: Pointer<Target = [u8]>>(name: Name) -> Descriptor {
    let shape = const { &PointerShape::of::<P, Own>(None) };
    Descriptor::sized::<P>(name, Kind::Pointer, Shape::Pointer(shape)).with_attrs(&[Attr::Bytes])
}

reflect! {
    impl<> Bytes = bytes::<Self>(name!("bytes", "Bytes")).with_natives(__natives!(Self));
    impl<> BytesMut = bytes::<Self>(name!("bytes", "BytesMut")).with_natives(__natives!(Self));
}
