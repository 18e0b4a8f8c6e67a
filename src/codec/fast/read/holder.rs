//! Looking into untyped data, for the reader of what is in memory.

use alloc::string::String;
use alloc::vec::Vec;

use crate::codec::block::copy_of;
use crate::codec::dialect::{FastScan, narrow_shortest};
use crate::codec::read::failure::{Failure, Outcome};
use crate::untyped::Object;
use crate::{Any, Kind, Value};

/// Says that a value is not usual.
#[inline(always)]
pub(super) fn unusual() -> Failure {
    Failure(None)
}

/// What an `Any` holds, or else a value with the `Any` that holds it, if one does.
pub(super) trait Held<'v>: Copy {
    fn any(self) -> Option<&'v Any>;
    fn value(self) -> Value<'v>;
    fn kind(self) -> Kind;

    /// The `T` that it is, unless it is a secret.
    fn plain<T: 'static>(self) -> Option<&'v T>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn usual<T: 'static>(self) -> Outcome<&'v T> {
        self.plain().ok_or_else(unusual)
    }
}

impl<'v> Held<'v> for &'v Any {
    #[inline(always)]
    fn any(self) -> Option<&'v Any> {
        Some(self)
    }

    #[inline(always)]
    fn value(self) -> Value<'v> {
        Any::value(self)
    }

    #[inline(always)]
    fn kind(self) -> Kind {
        self.ty().kind()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain<T: 'static>(self) -> Option<&'v T> {
        Any::plain(self)
    }
}

impl<'v> Held<'v> for (Value<'v>, Option<&'v Any>) {
    #[inline]
    fn any(self) -> Option<&'v Any> {
        self.1
    }

    #[inline]
    fn value(self) -> Value<'v> {
        self.0
    }

    #[inline]
    fn kind(self) -> Kind {
        self.0.kind()
    }

    #[inline]
    fn plain<T: 'static>(self) -> Option<&'v T> {
        self.0.0.plain()
    }
}

/// Whether the value's JSON is `null`, if it is of a type that untyped data is read into.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_null(value: &Any) -> Option<bool> {
    match value.ty().kind() {
        Kind::String => value.plain::<String>().map(|_| false),
        Kind::I64 => value.plain::<i64>().map(|_| false),
        Kind::F64 => value.plain::<f64>().map(|_| false),
        Kind::Bool => value.plain::<bool>().map(|_| false),
        Kind::List => value.plain::<Vec<Any>>().map(|_| false),
        Kind::Map => value.plain::<Object>().map(|_| false),
        _ => value.plain::<()>().map(|()| true),
    }
}

/// A value as the input of one primitive. The offsets mean nothing.
#[derive(Clone, Copy)]
pub(super) struct Leaf<H>(pub(super) H);

impl<H> Leaf<H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get<'v, T: Copy + 'static>(&self) -> Option<T>
    where
        H: Held<'v>,
    {
        self.0.plain().copied()
    }
}

impl<'v, H: Held<'v>> FastScan<()> for Leaf<H> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn boolean(&self, at: usize) -> Option<(bool, usize)> {
        Some((self.get()?, at))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unsigned<T: TryFrom<u64>>(&self, at: usize) -> Option<(T, usize)> {
        Some((u64::try_from(self.get::<i64>()?).ok()?.try_into().ok()?, at))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn signed<T: TryFrom<i64>>(&self, at: usize) -> Option<(T, usize)> {
        Some((self.get::<i64>()?.try_into().ok()?, at))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn f32(&self, at: usize) -> Option<(f32, usize)> {
        match self.0.kind() {
            Kind::F64 => Some((narrow_shortest(self.get()?)?, at)),
            _ => Some((self.get::<i64>()? as f32, at)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn f64(&self, at: usize) -> Option<(f64, usize)> {
        match self.0.kind() {
            Kind::F64 => Some((self.get::<f64>().filter(|float| float.is_finite())?, at)),
            _ => Some((self.get::<i64>()? as f64, at)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&self, at: usize) -> Option<(String, usize)> {
        Some((copy_of(self.0.plain::<String>()?), at))
    }
}
