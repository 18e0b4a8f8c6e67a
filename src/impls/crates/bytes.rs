//! `Bytes` and `BytesMut`, as pointers to `[u8]`.

use alloc::boxed::Box;

use bytes::{Bytes, BytesMut};

use crate::__natives;
use crate::descriptor::attr::Attr;
use crate::descriptor::pointer::{Access, Ownership, Pointer};
use crate::impls::pointers::bare_pointer;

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

reflect! {
    impl<> Bytes = bare_pointer::<Self>(name!("bytes", "Bytes")).with_natives(__natives!(Self))
        .with_attrs(&[Attr::Bytes]);
    impl<> BytesMut = bare_pointer::<Self>(name!("bytes", "BytesMut")).with_natives(__natives!(Self))
        .with_attrs(&[Attr::Bytes]);
}
