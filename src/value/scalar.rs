//! Numbers, `bool` and `char`, apart from their width.

use core::fmt;

use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::{Error, Kind, Type};

/// The content of a primitive.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool(bool),
    Char(char),
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
}

impl Scalar {
    /// The integer as a `T`, if it is one and fits.
    #[inline]
    pub(crate) fn integer<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        match self {
            Self::Signed(number) => number.try_into().ok(),
            Self::Unsigned(number) => number.try_into().ok(),
            _ => None,
        }
    }

    /// Why this cannot be stored in a `target`.
    #[cold]
    pub(crate) fn misfit(self, target: Type) -> Error {
        match (self, integer_range(target)) {
            (Self::Signed(0) | Self::Unsigned(0), Some(_)) => {
                error!(Overflow, "0 does not fit in `{target}`; use another value")
            }
            (Self::Signed(_) | Self::Unsigned(_), Some((min, max))) => {
                error!(Overflow, "{self} does not fit in `{target}`; use a value in {min}..={max}")
            }
            (Self::F64(_), _) if target.kind() == Kind::F32 => {
                error!(Overflow, "{self} does not fit in `{target}`")
            }
            _ if target.kind() == Kind::Opaque => target.is_opaque_to(self.class()),
            _ => error!(TypeMismatch, "expected `{target}`, found {}", self.class()),
        }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Bool(_) => "a `bool`",
            Self::Char(_) => "a `char`",
            Self::Signed(_) | Self::Unsigned(_) => "an integer",
            Self::F32(_) | Self::F64(_) => "a float",
        }
    }
}

/// The least and the greatest value of an integer type.
pub(crate) fn integer_range(ty: Type) -> Option<(i128, u128)> {
    if !ty.kind().is_integer() {
        return None;
    }
    let unused_bits = 128 - 8 * ty.size();
    Some(match ty.kind().is_signed() {
        true => (i128::MIN >> unused_bits, (i128::MAX >> unused_bits).unsigned_abs()),
        false => (i128::from(matches!(ty.shape(), Shape::NonZero)), u128::MAX >> unused_bits),
    })
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Char(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::F32(value) => fmt::Debug::fmt(value, f),
            Self::F64(value) => fmt::Debug::fmt(value, f),
        }
    }
}

/// Any primitive integer, as [`ValueMut::set_int`](crate::ValueMut::set_int) takes it.
///
/// ```
/// let mut port = 0u16;
/// rtype::ValueMut::of(&mut port).set_int(8080usize)?;
/// assert_eq!(port, 8080);
/// # Ok::<(), rtype::Error>(())
/// ```
pub trait Integer: Widen {}

/// Seals [`Integer`].
pub trait Widen: Copy {
    fn to_scalar(self) -> Scalar;
}

macro_rules! integers {
    ($variant:ident: $($ty:ty)*) => {$(
        impl Integer for $ty {}

        impl Widen for $ty {
            #[inline]
            fn to_scalar(self) -> Scalar {
                Scalar::$variant(self as _)
            }
        }
    )*};
}

integers!(Signed: i8 i16 i32 i64 i128 isize);
integers!(Unsigned: u8 u16 u32 u64 u128 usize);
