//! The fields or variants of a large type, a few at a time.
//!
//! The compiler's time for one constant or function grows with the square of its length. So the
//! derive describes a large type in pieces, and joins them.

use super::record::{FieldDef, VariantDef};

/// One piece of the description of `T`.
pub trait Piece<T, const NUMBER: usize> {
    /// Some fields of a struct.
    const FIELDS: &'static [FieldDef] = &[];
    /// Some variants of an enum.
    const VARIANTS: &'static [VariantDef] = &[];

    /// The address of a field, if the value is of one of those variants.
    #[inline]
    fn locate(_value: &T, _position: usize) -> *const u8 {
        core::ptr::null()
    }
}

/// The `LEN` items of `pieces`, which are all as long as the first but for the last.
pub const fn joined<T: Copy, const LEN: usize>(pieces: &[&[T]]) -> [T; LEN] {
    let (mut all, each, mut at) = ([pieces[0][0]; LEN], pieces[0].len(), 0);
    while at < LEN {
        all[at] = pieces[at / each][at % each];
        at += 1;
    }
    all
}
