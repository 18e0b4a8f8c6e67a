//! `Reflect` for function pointers, and calls to any value of kind `Func`.

// `fn(&A)` and `fn(A)` differ only in where the lifetime is bound, which Rust accepts with a warning.
#![allow(coherence_leak_check)]

use super::args::Arguments;
use super::closure::Table;
use super::frame::{ByMut, ByRef, ByValue, invoke_pointer};
use super::signature::{Passing, Signature, parameter, signature};
use crate::descriptor::behaviour::FuncShape;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, flag};
use crate::value::place::{Place, Shared};
use crate::{__natives, Error, Func, Kind, Owned, Value, ValueMut};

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
                            Ok(exit.$exit(this($($arg),*)))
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

impl<'a> Place<'a, Shared> {
    /// The value, if it is a [`Func`] or of a function type that was made at run time.
    #[inline]
    pub(super) fn func(self) -> Option<&'a Func> {
        matches!(self.shape(), Shape::Func(FuncShape { body: None, .. })).then(|| self.stored())?
    }
}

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
    /// The inputs and output of a function pointer, closure or [`Func`].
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
        place.func().map_or_else(|| place.ty().signature(), |func| Ok(func.signature()))
    }

    /// Calls a function pointer, a `dyn Fn` or a [`Func`].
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
    /// `TypeMismatch` for other kinds, `ReadOnly` for a `dyn FnMut`, and as for
    /// [`Method::call`](crate::Method::call).
    #[inline]
    pub fn invoke<'r>(self, arguments: impl Arguments<'r>) -> Result<Owned<'r>, Error> {
        let place = self.0.peeled()?;
        let result = match place.func() {
            Some(func) => place.tag().require_usable().and_then(|()| func.call(arguments)),
            None if place.ty().is_sized() => invoke_pointer(place, arguments),
            None => place.invoke_closure(arguments),
        };
        result.map(|result| result.secret_if(place.tag().has(flag::SECRET)))
    }
}

impl ValueMut<'_> {
    /// Calls a `dyn FnMut`, or anything that [`Value::invoke`] calls.
    ///
    /// ```
    /// let mut total = 0;
    /// let mut add: Box<dyn FnMut(u8)> = Box::new(|step| total += step);
    /// rtype::ValueMut::of(&mut add).invoke((2u8,))?;
    /// drop(add);
    /// assert_eq!(total, 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::invoke`], and `ReadOnly` for a `dyn FnMut` behind a shared pointer.
    pub fn invoke<'r>(&mut self, arguments: impl Arguments<'r>) -> Result<Owned<'r>, Error> {
        let table = Table::of(self.0.shared().peeled()?.ty());
        if table.is_none_or(|(table, _)| table.passing != Passing::Mut) {
            return self.value().invoke(arguments);
        }
        let place = self.0.reborrow().peeled()?;
        let is_secret = place.tag().has(flag::SECRET);
        place.invoke_closure(arguments).map(|result| result.secret_if(is_secret))
    }
}
