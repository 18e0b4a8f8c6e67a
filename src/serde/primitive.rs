//! The types whose own serde code the bridge calls, without a look at their models.

#![allow(unsafe_code)]

use crate::raw::shape::Shape;
use crate::value::slot::{Filled, Slot};
use crate::{Error, Kind, Reflect, Type, Value};

/// A number, `bool`, `char` or `String`.
///
/// # Safety
///
/// `KIND` must be the kind of `Self`.
pub(super) unsafe trait Primitive: Reflect + Sized + 'static {
    const KIND: Kind;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is(ty: Type) -> bool {
        ty.kind() == Self::KIND && matches!(ty.shape(), Shape::Scalar | Shape::String)
    }

    /// Also a `NonZero` of this type, and also in a private field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(value: Value<'_>) -> Result<&Self, Error> {
        let ty = value.ty();
        if !(Self::is(ty) || ty.kind() == Self::KIND && matches!(ty.shape(), Shape::NonZero)) {
            return Err(Type::of::<Self>().mismatch(ty));
        }
        // SAFETY: by the kind and shape it is a `Self`, or has its layout and is only read.
        Ok(unsafe { &*value.0.address().data.cast() })
    }

    /// Writes `self`, or a `NonZero` of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(self, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
        if !Self::is(slot.ty()) {
            return put_checked(Value::of(&self), slot);
        }
        // SAFETY: by the kind and shape it is room for a `Self`.
        unsafe { slot.as_ptr().cast::<Self>().write(self) };
        // SAFETY: it is written.
        Ok(unsafe { slot.assume_filled() })
    }
}

#[inline(never)]
fn put_checked<'s>(value: Value<'_>, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let scalar = value.0.scalar().ok_or_else(|| slot.ty().mismatch(value.ty()))?;
    slot.scalar(scalar)
}

macro_rules! primitives {
    ($($kind:ident $ty:ty),*) => {
        $(
            // SAFETY: each type stands beside its kind.
            unsafe impl Primitive for $ty {
                const KIND: Kind = Kind::$kind;
            }
        )*

        /// Evaluates the first arm with `$name` as the primitive of a kind, or else the second.
        macro_rules! match_primitive {
            ($subject:expr, $name:ident => $then:expr, _ => $otherwise:expr) => {
                match $subject {
                    $($crate::Kind::$kind => {
                        type $name = $ty;
                        $then
                    })*
                    _ => $otherwise,
                }
            };
        }
        pub(super) use match_primitive;
    };
}

primitives! {
    Bool bool, Char char, F32 f32, F64 f64, String alloc::string::String,
    I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize,
    U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, Usize usize
}
