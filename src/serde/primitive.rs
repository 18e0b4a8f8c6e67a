//! The types whose own serde code the bridge calls, without a look at their models.

use crate::value::build::slot::{Filled, Slot};
use crate::{Error, Reflect, Type, Value};

/// A number, `bool`, `char` or `String`.
pub(super) trait Primitive: Reflect + Sized + 'static {
    /// Also a `NonZero` of this type, and also in a private field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(value: Value<'_>) -> Result<&Self, Error> {
        value.0.primitive().ok_or_else(|| Type::of::<Self>().mismatch(value.ty()))
    }

    /// Writes `self`, or a `NonZero` of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(self, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
        slot.primitive(self).or_else(|(slot, this)| put_checked(Value::of(&this), slot))
    }
}

#[inline(never)]
fn put_checked<'s>(value: Value<'_>, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    let scalar = value.0.scalar().ok_or_else(|| slot.ty().mismatch(value.ty()))?;
    slot.scalar(scalar)
}

macro_rules! primitives {
    ($($kind:ident $ty:ty),*) => {
        $(impl Primitive for $ty {})*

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
