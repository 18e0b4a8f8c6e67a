//! Scalars, text, tuples, arrays, slices and options.

use alloc::string::String;
use core::mem::offset_of;
use core::num::NonZero;

use super::DERIVABLE;
use crate::descriptor::names;
use crate::descriptor::natives::Native;
use crate::descriptor::record::{FieldDef, Record, Style};
use crate::descriptor::shape::{OptionShape, Shape};
use crate::descriptor::{Argument, Descriptor, Edge, Name};
use crate::{__natives, Kind};

macro_rules! scalars {
    ($($ty:ident $kind:ident),*) => {
        reflect! {$(
            impl<> $ty = Descriptor::sized::<Self>(name!("", stringify!($ty)), Kind::$kind, Shape::Scalar)
                .with_natives(__natives!(Self));
        )*}
    };
}

macro_rules! integers {
    ($($ty:ident $kind:ident),*) => {
        scalars!($($ty $kind),*);
        reflect! {$(
            impl<> NonZero<$ty> =
                Descriptor::sized::<Self>(name!("std::num", "NonZero", $ty), Kind::$kind, Shape::NonZero)
                    .with_natives(__natives!(Self));
        )*}
    };
}

scalars!(bool Bool, char Char, f32 F32, f64 F64);
integers!(i8 I8, i16 I16, i32 I32, i64 I64, i128 I128, isize Isize);
integers!(u8 U8, u16 U16, u32 U32, u64 U64, u128 U128, usize Usize);

reflect! {
    impl<> str as Wide = Descriptor::dynamically_sized::<Self, u8>(name!("", "str"), Kind::Str, Shape::Str)
        .with_natives(__natives!(Self));

    impl<> String = Descriptor::sized::<Self>(name!("std::string", "String"), Kind::String, Shape::String)
        .with_natives(__natives!(Self));

    impl<T> [T] as Wide =
        Descriptor::dynamically_sized::<Self, T>(pattern!("[{}]", T), Kind::Slice, Shape::Slice(Edge::to::<T>()))
            .inheriting(&[Native::PartialEq, Native::Hash, Native::Debug]);

    impl<T; ; N> [T; N] = Descriptor::sized::<Self>(
        Name::pattern("[{}; {}]", const { &[Argument::of::<T>(), Argument::Const(&N)] }),
        Kind::Array,
        Shape::Array { element: T::DESCRIPTOR, len: N, slice: Some(typeid::of::<[T]>) },
    )
    .inheriting(DERIVABLE)
    .inheriting(if N <= 32 { &[Native::Default] } else { &[] });

    impl<T> Option<T> =
        Descriptor::sized::<Self>(name!("std::option", "Option", T), Kind::Option, Shape::Option(OptionShape::of::<T>()))
            .inheriting(DERIVABLE)
            .implementing(&[Native::Default]);

    impl<> () = Descriptor::sized::<Self>(name!("", "()"), Kind::Tuple, Shape::Struct(Record::new(Style::Tuple, &[], 0, &[])))
        .with_natives(__natives!(Self));
}

const POSITIONS: [&str; 16] =
    ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];

/// One table serves every tuple: a search ends at an index that the tuple does not have, and no
/// earlier name can lie behind a later one.
const POSITION_TABLE: &[u32] = &names::table::<32>(&POSITIONS);

macro_rules! tuples {
    ($pattern:expr; [$($done:ident $at:tt)*]) => {};
    ($pattern:expr; [$($done:ident $at:tt)*] $next:ident $next_at:tt $($rest:tt)*) => {
        reflect! {
            impl<$($done,)* $next> ($($done,)* $next,) = Descriptor::sized::<Self>(
                pattern!(if $next_at == 0 { "({},)" } else { concat!($pattern, "{})") }, $($done,)* $next),
                Kind::Tuple,
                Shape::Struct(Record::new(
                    Style::Tuple,
                    const { &[
                        $(FieldDef::of::<$done>(POSITIONS[$at], offset_of!(Self, $at)).borrowing(),)*
                        FieldDef::of::<$next>(POSITIONS[$next_at], offset_of!(Self, $next_at)).borrowing(),
                    ] },
                    0,
                    POSITION_TABLE,
                )),
            )
            .inheriting(if $next_at < 12 { DERIVABLE } else { &[Native::Clone] })
            .inheriting(if $next_at < 12 { &[Native::Default] } else { &[] });
        }
        tuples!(concat!($pattern, "{}, "); [$($done $at)* $next $next_at] $($rest)*);
    };
}

tuples!("("; [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
