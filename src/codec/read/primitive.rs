//! Which method of a scanner finds each primitive.

use alloc::string::String;

use crate::codec::dialect::FastScan;
use crate::codec::part::Primitive;

pub(in crate::codec) trait Scanned: Primitive + Sized {
    fn scan<Key>(scanner: &impl FastScan<Key>, at: usize) -> Option<(Self, usize)>;
}

macro_rules! scanned {
    ($($method:ident: $($ty:ty),*;)*) => {$($(
        impl Scanned for $ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn scan<Key>(scanner: &impl FastScan<Key>, at: usize) -> Option<(Self, usize)> {
                scanner.$method(at)
            }
        }
    )*)*};
}

scanned! {
    boolean: bool;
    unsigned: u8, u16, u32, u64;
    signed: i8, i16, i32, i64;
    f32: f32;
    f64: f64;
    string: String;
}
