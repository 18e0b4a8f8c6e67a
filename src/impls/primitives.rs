//! Scalars, text, tuples, arrays, slices and options.

use alloc::string::String;
use core::mem::offset_of;
use core::num::NonZero;

use super::DERIVABLE;
use crate::descriptor::names;
use crate::descriptor::natives::Native;
use crate::descriptor::parts::Sees;
use crate::descriptor::record::{FieldDef, Optional, Record, Style};
use crate::descriptor::shape::{OptionShape, Shape};
use crate::descriptor::{Argument, Descriptor, Name, Role};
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

    impl<> () = Descriptor::sized::<Self>(name!("", "()"), Kind::Tuple, Shape::Struct(Record::new(Style::Tuple, &[], 0, &[])))
        .with_natives(__natives!(Self));
}

const fn optional<O: Optional>(name: Name, payload: &'static Descriptor) -> Descriptor {
    Descriptor::sized::<O>(name, Kind::Option, Shape::Option(OptionShape::of::<O>(payload)))
        .implementing(&[Native::Default])
}

const ONCE: &[Native] = &[Native::Clone, Native::PartialEq, Native::Debug];

container! {
    impl<T by S> [T] as Wide =
        Descriptor::dynamically_sized::<Self, T>(pattern!("[{}]", T => S), Kind::Slice, Shape::Slice(<S as Sees<T>>::EDGE))
            .inheriting(&[Native::PartialEq, Native::Hash, Native::Debug]);

    impl<T by S; ; N> [T; N] = Descriptor::sized::<Self>(
        Name::pattern("[{}; {}]", const { &[argument!(T => S), Argument::Const(&N)] }),
        Kind::Array,
        Shape::Array { element: inline!(T => S), len: N, slice: Some(typeid::of::<[T]>) },
    )
    .inheriting(DERIVABLE)
    .inheriting(if N <= 32 { &[Native::Default] } else { &[] });

    impl<T by S> Option<T> = optional::<Self>(name!("std::option", "Option", T => S), inline!(T => S)).inheriting(DERIVABLE);

    impl<T by S> core::cell::OnceCell<T> =
        optional::<Self>(name!("std::cell", "OnceCell", T => S), inline!(T => S)).with_role(Role::Added).inheriting(ONCE);

    #[cfg(feature = "std")]
    impl<T by S> std::sync::OnceLock<T> =
        optional::<Self>(name!("std::sync", "OnceLock", T => S), inline!(T => S)).with_role(Role::Added).inheriting(ONCE);
}

const POSITIONS: [&str; 16] =
    ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];

/// One table serves every tuple: a search ends at an index that the tuple does not have, and no
/// earlier name can lie behind a later one.
const POSITION_TABLE: &[u32] = &names::table::<32>(&POSITIONS);

macro_rules! tuples {
    ($pattern:expr; [$($done:ident $sees:ident $at:tt)*]) => {};
    ($pattern:expr; [$($done:ident $sees:ident $at:tt)*] $next:ident $next_sees:ident $next_at:tt $($rest:tt)*) => {
        container! {
            impl<$($done by $sees,)* $next by $next_sees> ($($done,)* $next,) = Descriptor::sized::<Self>(
                pattern!(if $next_at == 0 { "({},)" } else { concat!($pattern, "{})") }, $($done => $sees,)* $next => $next_sees),
                Kind::Tuple,
                Shape::Struct(Record::new(
                    Style::Tuple,
                    const { &[
                        $(FieldDef::new(POSITIONS[$at], offset_of!(Self, $at), inline!($done => $sees)).borrowing(),)*
                        FieldDef::new(POSITIONS[$next_at], offset_of!(Self, $next_at), inline!($next => $next_sees)).borrowing(),
                    ] },
                    0,
                    POSITION_TABLE,
                )),
            )
            .inheriting(if $next_at < 12 { DERIVABLE } else { &[Native::Clone] })
            .inheriting(if $next_at < 12 { &[Native::Default] } else { &[] });
        }
        tuples!(concat!($pattern, "{}, "); [$($done $sees $at)* $next $next_sees $next_at] $($rest)*);
    };
}

tuples!("("; []
    A SA 0 B SB 1 C SC 2 D SD 3 E SE 4 F SF 5 G SG 6 H SH 7
    I SI 8 J SJ 9 K SK 10 L SL 11 M SM 12 N SN 13 O SO 14 P SP 15
);
