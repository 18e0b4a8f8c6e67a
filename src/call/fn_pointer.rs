//! `Reflect` for function pointers, and calls to any value of kind `Func`.

#![allow(unsafe_code)]
// `fn(&A)` and `fn(A)` differ only in where the lifetime is bound, which Rust accepts with a warning.
#![allow(coherence_leak_check)]

use core::mem::transmute;

use super::args::Arguments;
use super::frame::{Body, ByMut, ByRef, ByValue, invoke};
use super::signature::{Passing, Signature, parameter, signature};
use crate::raw::behaviour::FuncShape;
use crate::raw::descriptor::{Descriptor, flag};
use crate::raw::shape::Shape;
use crate::{__natives, Error, Func, Kind, Owned, Value};

impl FuncShape {
    const fn of<F>(signature: Signature, body: Body<F>) -> Self {
        // SAFETY: `Call` is transparent whatever its scope, which only bounds a lifetime.
        let body = unsafe { transmute::<Body<F>, Body<()>>(body) };
        Self { signature: Some(signature), body: Some(body) }
    }
}

/// Reflects one form of function pointer. Each input is its type parameter, a name for the
/// argument, its `Passing`, its marker, and the tokens before its type.
macro_rules! fn_pointer {
    (
        [$($wide:ident)*] $exit:ident $result_borrows:literal [$($to:tt)*] $to_text:literal
        $(($param:ident $arg:ident $passing:ident $marker:ident [$($prefix:tt)*] $text:expr))*
    ) => {
        reflect! {
            impl<$($param,)* R> fn($($($prefix)* $param),*) -> $($to)* R where [$($wide: ?Sized),*] =
                Descriptor::sized::<Self>(
                    pattern!(concat!("fn(", $($text,)* ") -> ", $to_text) $(, $param)*, R),
                    Kind::Func,
                    Shape::Func(const { &FuncShape::of::<Self>(
                        signature::<$($to)* R>(const { &[$(parameter::<$param>("", Passing::$passing)),*] }, false),
                        |this, call| {
                            let (exit, nested!($($arg)*)) =
                                call.arguments::<nested!($($marker<$param>),*)>($result_borrows)?;
                            // SAFETY: by the contract of erased functions.
                            Ok(exit.$exit(unsafe { *this.cast::<Self>() }($($arg),*)))
                        },
                    ) }),
                )
                .with_natives(__natives!(Self));
        }
    };
}

/// Every mix of `T`, `&T` and `&mut T` for the listed inputs.
macro_rules! mixed {
    ([$($wide:ident)*] [$($done:tt)*]) => {
        fn_pointer!([$($wide)*] exact false [] "{}" $($done)*);
    };
    ([$($wide:ident)*] [$($done:tt)*] $param:ident $arg:ident $comma:literal $($rest:tt)*) => {
        mixed!([$($wide)*] [$($done)* ($param $arg Value ByValue [] concat!($comma, "{}"))] $($rest)*);
        mixed!([$($wide)* $param] [$($done)* ($param $arg Ref ByRef [&] concat!($comma, "&{}"))] $($rest)*);
        mixed!([$($wide)* $param] [$($done)* ($param $arg Mut ByMut [&mut] concat!($comma, "&mut {}"))] $($rest)*);
    };
}

/// The inputs that are done, with one more of the rest each time, all by value.
macro_rules! by_value {
    ([$($done:ident $done_arg:ident)*]) => {};
    ([$($done:ident $done_arg:ident)*] $param:ident $arg:ident $($rest:tt)*) => {
        fn_pointer!(
            [] exact false [] "{}"
            $(($done $done_arg Value ByValue [] "{}, "))* ($param $arg Value ByValue [] "{}")
        );
        by_value!([$($done $done_arg)* $param $arg] $($rest)*);
    };
}

mixed!([] []);
mixed!([] [] A a "");
mixed!([] [] A a "" B b ", ");
mixed!([] [] A a "" B b ", " C c ", ");
by_value!([A a B b C c] D d E e F f G g H h);
fn_pointer!([A R] borrowed true [&] "&{}" (A a Ref ByRef [&] "&{}"));
fn_pointer!([A R] borrowed true [&mut] "&mut {}" (A a Mut ByMut [&mut] "&mut {}"));

/// # Functions
///
/// ```
/// use rtype::{Kind, Value};
///
/// let trim: fn(&str) -> &str = str::trim;
/// let value = Value::of(&trim);
/// assert_eq!(value.kind(), Kind::Func);
/// assert_eq!(value.signature()?.to_string(), "fn(&str) -> &str");
/// assert_eq!(value.invoke((" a ",))?.value().as_str()?, "a");
/// # Ok::<(), rtype::Error>(())
/// ```
impl Value<'_> {
    /// The inputs and output of a function pointer or [`Func`].
    ///
    /// ```
    /// # use rtype::{Func, Value};
    /// let len = Func::new(str::len);
    /// assert_eq!(Value::of(&len).signature()?.to_string(), "fn(&str) -> usize");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    pub fn signature(self) -> Result<Signature, Error> {
        let place = self.0.peeled()?;
        match place.shape() {
            Shape::Func(FuncShape { body: None, .. }) => {
                // SAFETY: by the shape.
                Ok(unsafe { &*place.address().data.cast::<Func>() }.signature())
            }
            _ => place.ty().signature(),
        }
    }

    /// Calls a function pointer or [`Func`].
    ///
    /// ```
    /// # use rtype::Value;
    /// let max: fn(u8, u8) -> u8 = u8::max;
    /// assert_eq!(Value::of(&max).invoke((1u8, 2u8))?.take::<u8>()?, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and as for [`Method::call`](crate::Method::call).
    #[inline]
    pub fn invoke<'r>(self, arguments: impl Arguments<'r>) -> Result<Owned<'r>, Error> {
        let place = self.0.peeled()?;
        let Shape::Func(shape) = place.shape() else { return Err(place.ty().is_not("a function")) };
        place.tag().require_usable()?;
        let this = place.address().data;
        let result = match (shape.signature, shape.body) {
            (Some(signature), Some(body)) => {
                let (declaration, arity) = (|| signature.named(""), signature.inputs.len());
                // SAFETY: there is no receiver, and `body` is from this exact value's descriptor.
                unsafe { invoke(declaration, arity, None, arguments, |call| body(this, call)) }
            }
            // SAFETY: by the shape.
            _ => unsafe { &*this.cast::<Func>() }.call(arguments),
        };
        result.map(|result| result.secret_if(place.tag().has(flag::SECRET)))
    }
}
