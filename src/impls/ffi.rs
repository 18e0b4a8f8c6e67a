//! C strings and the operating system's strings, also behind pointers.

use alloc::boxed::Box;
use alloc::ffi::CString;
use core::ffi::CStr;
#[cfg(feature = "std")]
use std::ffi::{OsStr, OsString};

use crate::__natives;
use crate::descriptor::attr::Attr;
use crate::descriptor::pointer::CowTarget;
use crate::descriptor::shape::{Kind, Shape};
use crate::descriptor::{Descriptor, Role};

reflect! {
    impl<> CString = Descriptor::opaque::<Self>(name!("std::ffi", "CString"), __natives!(Self))
        .with_role(Role::Added)
        .with_attrs(const { &[Attr::serialize::<Self>(), Attr::deserialize::<Self>()] });
}

macro_rules! borrowed_strings {
    ($($(#[$cfg:meta])* $ty:ident $owned:ident;)*) => {$(
        reflect! {
            $(#[$cfg])*
            impl<> $ty as ViaOwned =
                Descriptor::dynamically_sized::<Self, u8>(name!("std::ffi", stringify!($ty)), Kind::Opaque, Shape::Opaque)
                    .with_role(Role::Added)
                    .with_natives(__natives!(Self));
        }

        $(#[$cfg])*
        impl CowTarget for $ty {
            fn unbox(boxed: Box<Self>) -> $owned {
                boxed.into()
            }
        }
    )*};
}

borrowed_strings! {
    CStr CString;
    #[cfg(feature = "std")]
    OsStr OsString;
}
