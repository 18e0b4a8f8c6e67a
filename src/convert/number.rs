//! From one number to another: checked, or as `as` does it.

use crate::error::error;
use crate::value::scalar::{Scalar, Widen};
use crate::{Any, Error, Kind, Type, Value};

impl Value<'_> {
    /// Does what `as` does: integers wrap, and floats round toward zero and saturate.
    ///
    /// ```
    /// use rtype::{Type, Value};
    ///
    /// assert_eq!(Value::of(&300).cast_as(Type::of::<u8>())?.take::<u8>()?, 44);
    /// assert_eq!(Value::of(&-1.5).cast_as(Type::of::<u8>())?.take::<u8>()?, 0);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` where `as` takes no such primitives, and `Overflow` for a `NonZero` of 0.
    pub fn cast_as(self, ty: Type) -> Result<Any, Error> {
        let place = self.0.peeled()?;
        let source = Value(place);
        let result = (place.scalar().and_then(|scalar| cast(scalar, source.kind(), ty.kind())))
            .ok_or_else(|| error!(TypeMismatch, "`{}` cannot be cast as `{ty}`", source.ty()))?;
        let any = Any::build(ty, |slot| slot.scalar(result));
        Ok(any.map_err(|error| place.tag().redact(error))?.secret_if(source.flags().is_secret()))
    }
}

fn cast(scalar: Scalar, from: Kind, to: Kind) -> Option<Scalar> {
    macro_rules! cast {
        ($number:expr) => {
            cast!($number; I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize,
                U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, Usize usize)
        };
        ($number:expr; $($kind:ident $ty:ty),*) => {
            match to {
                $(Kind::$kind => Some(($number as $ty).to_scalar()),)*
                Kind::F32 => Some(Scalar::F32($number as f32)),
                Kind::F64 => Some(Scalar::F64($number as f64)),
                _ => None,
            }
        };
    }
    match scalar {
        _ if from == to => Some(scalar),
        Scalar::Bool(_) | Scalar::Char(_) if !to.is_integer() => None,
        Scalar::Unsigned(byte) if (from, to) == (Kind::U8, Kind::Char) => {
            Some(Scalar::Char(char::from(byte as u8)))
        }
        Scalar::Bool(value) => cast!(u8::from(value)),
        Scalar::Char(value) => cast!(u32::from(value)),
        Scalar::Signed(value) => cast!(value),
        Scalar::Unsigned(value) => cast!(value),
        Scalar::F32(value) => cast!(value),
        Scalar::F64(value) => cast!(value),
    }
}

/// `scalar` in the class of `ty`. Whoever stores the result checks an integer's range.
pub(super) fn checked(scalar: Scalar, ty: Type) -> Result<Scalar, Error> {
    let to = ty.kind();
    let converted = match scalar {
        Scalar::Char(value) if to.is_integer() => Some(u32::from(value).to_scalar()),
        Scalar::Signed(_) | Scalar::Unsigned(_) if to == Kind::Char => {
            scalar.integer().and_then(char::from_u32).map(Scalar::Char)
        }
        Scalar::Signed(value) if to.is_float() => {
            cast(scalar, Kind::I128, to).filter(|_| is_exact_in(to, value.unsigned_abs()))
        }
        Scalar::Unsigned(value) if to.is_float() => {
            cast(scalar, Kind::U128, to).filter(|_| is_exact_in(to, value))
        }
        Scalar::F32(value) if to.is_integer() => whole(value.into()),
        Scalar::F64(value) if to.is_integer() => whole(value),
        Scalar::F64(value) if to == Kind::F32 => {
            (!value.is_finite() || value.abs() <= f32::MAX.into()).then_some(scalar)
        }
        _ => Some(scalar),
    };
    converted.ok_or_else(|| match to {
        Kind::Char => error!(Overflow, "{scalar} is not the code of a `char`"),
        _ => error!(Overflow, "{scalar} does not fit in `{ty}`; `cast_as` gives a value near it"),
    })
}

/// Whether a float of this kind has a bit for each one from the highest to the lowest that is set.
fn is_exact_in(float: Kind, magnitude: u128) -> bool {
    let digits = if float == Kind::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    magnitude.leading_zeros() + magnitude.trailing_zeros() + digits >= u128::BITS
}

/// The integer that `float` is, if it is one.
fn whole(float: f64) -> Option<Scalar> {
    // The greatest `u128` rounds up to 2¹²⁸, which is the first float out of range.
    let is_in_range = (i128::MIN as f64..u128::MAX as f64).contains(&float);
    (is_in_range && float % 1.0 == 0.0).then(|| {
        if float < 0.0 { (float as i128).to_scalar() } else { (float as u128).to_scalar() }
    })
}
