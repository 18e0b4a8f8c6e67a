//! `Reflect` for `dyn Fn`, `dyn FnMut` and `dyn FnOnce`: calling them, and making them of a [`Func`].

#![allow(unsafe_code)]
// `Fn(&A)` and `Fn(A)` differ only in where the lifetime is bound, which Rust accepts with a warning.
#![allow(coherence_leak_check)]

use alloc::boxed::Box;
use core::mem::{ManuallyDrop, transmute};
use core::ptr;

use super::args::Arguments;
use super::frame::{ByMut, ByRef, ByValue, Call, invoke};
use super::signature::{Passing, Signature, parameter, signature};
use crate::descriptor::address::Address;
use crate::descriptor::behaviour::{Body, FuncShape};
use crate::descriptor::pointer::{Access, Ownership};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Edge, Role, flag};
use crate::error::error;
use crate::value::flags::Tag;
use crate::value::place::{Place, Rights};
use crate::{Any, Error, Func, Kind, Owned, Reflect, Type, Value, ValueMut};

/// Calls the closure at the address, with the rights that its [`Table::passing`] names.
type Run<F> = for<'f, 'a, 's> unsafe fn(Address, Call<'f, 'a, 's, F>) -> Result<Owned<'a>, Error>;

/// The code of one closure type. The [`Body`] of an unsized function type is a function that gives it.
pub(super) struct Table {
    /// How a call takes the closure. By value, it takes the raw form of a `Box`.
    pub(super) passing: Passing,
    run: Run<()>,
    /// Makes the raw form of a `Box` of the closure. Nothing if that must be `Send`.
    wrap: Option<fn(Callback) -> Address>,
    boxed: Edge,
}

impl Table {
    const fn new<F: ?Sized + Reflect>(
        passing: Passing,
        run: Run<F>,
        wrap: Option<fn(Callback) -> Address>,
    ) -> Self {
        // SAFETY: `Call` is transparent whatever its scope, which only bounds a lifetime.
        let run = unsafe { transmute::<Run<F>, Run<()>>(run) };
        Self { passing, run, wrap, boxed: Edge::to::<Box<F>>() }
    }

    const fn shape(signature: Signature, table: fn() -> &'static Self) -> FuncShape {
        // SAFETY: function pointers are laid out alike.
        let code = unsafe { transmute::<fn() -> &'static Self, unsafe fn()>(table) };
        // SAFETY: it has the type that `Body` asks of an unsized type.
        FuncShape { signature: Some(signature), body: Some(unsafe { Body::new(code) }) }
    }

    /// The code and signature of `ty`, if it is a closure.
    #[inline]
    pub(super) fn of(ty: Type) -> Option<(&'static Self, Signature)> {
        let Shape::Func(shape) = ty.shape() else { return None };
        let code = shape.body.filter(|_| !ty.is_sized())?.code();
        // SAFETY: the invariant of `Body` says that this is its type.
        let table = unsafe { transmute::<unsafe fn(), fn() -> &'static Self>(code) };
        Some((table(), shape.signature?))
    }
}

impl<R: Rights> Place<'_, R> {
    /// The gate, which a closure also passes if its only lifetime is that of what it captured: a
    /// borrowed closure can only be called, and no call can see that lifetime.
    pub(crate) fn require_callable(&self) -> Result<(), Error> {
        let borrows = |signature: Signature| {
            signature.output().borrows() || signature.inputs.iter().any(|it| it.ty().borrows())
        };
        match Table::of(self.ty()) {
            Some((_, signature)) if !borrows(signature) => self.tag().require_writable(),
            _ => self.tag().require_usable(),
        }
    }

    /// Calls this `dyn Fn`, or this `dyn FnMut` if it is exclusive.
    pub(super) fn invoke_closure<'a>(
        self,
        arguments: impl Arguments<'a>,
    ) -> Result<Owned<'a>, Error> {
        let (ty, this) = (self.ty(), self.address());
        let (table, signature) = Table::of(ty).ok_or_else(|| ty.is_not("a function"))?;
        self.require_callable()?;
        if table.passing > if R::EXCLUSIVE { Passing::Mut } else { Passing::Ref } {
            return Err(needs_more_rights(ty, table.passing));
        }
        invoke(
            || signature.named(""),
            signature.inputs.len(),
            None,
            arguments,
            |call| {
                // SAFETY: the table is this closure's, whose signature is `'static` by the gate. It is
                // not read-only, so it has the rights of `R`, which are enough by the check above.
                unsafe { (table.run)(this, call) }
            },
        )
    }
}

#[cold]
fn needs_more_rights(ty: Type, passing: Passing) -> Error {
    match passing {
        Passing::Value => error!(
            TypeMismatch,
            "a call uses up a `{ty}`; take its `Box` out, and use `Owned::invoke_once`"
        ),
        _ => error!(ReadOnly, "a call changes a `{ty}`; use `ValueMut::invoke`"),
    }
}

impl Owned<'_> {
    /// Calls a `Box<dyn FnOnce>`, or anything that [`ValueMut::invoke`] calls.
    ///
    /// ```
    /// let name = String::from("Ann");
    /// let finish: Box<dyn FnOnce() -> String> = Box::new(|| name);
    /// assert_eq!(rtype::Owned::new(finish).invoke_once(())?.take::<String>()?, "Ann");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::invoke`]. The closure is dropped then.
    pub fn invoke_once<'r>(mut self, arguments: impl Arguments<'r>) -> Result<Owned<'r>, Error> {
        let boxed = match self.ty().shape() {
            Shape::Pointer(it)
                if (it.ownership, it.access) == (Ownership::Unique, Access::Always) =>
            {
                Table::of(Type(it.target.get()))
            }
            _ => None,
        };
        let Some((table, signature)) = boxed.filter(|it| it.0.passing == Passing::Value) else {
            return self.value_mut().invoke(arguments);
        };
        let closure = self.value_mut().0.target()?;
        closure.require_callable()?;
        let (this, is_secret) = (closure.address(), closure.tag().has(flag::SECRET));
        let result = invoke(
            || signature.named(""),
            signature.inputs.len(),
            None,
            arguments,
            |call| {
                // SAFETY: the `Box` is forgotten here, and lives on as `this`.
                unsafe { self.move_out(|_| ()) };
                // SAFETY: `this` is the raw form of a `Box` of the table's closure, whose signature is
                // `'static` by the gate.
                unsafe { (table.run)(this, call) }
            },
        );
        result.map(|result| result.secret_if(is_secret))
    }
}

impl Func {
    /// The function as a value of `ty`, which is a `Box`, `Rc` or `Arc` of a closure with the same
    /// signature. For the closure type itself, it gives a `Box`.
    ///
    /// The closure has no way to give an error, so **it panics** with the error's message if the
    /// function fails. A caller that wants the failure back can unwind from the function with a
    /// payload of its own, and catch that.
    ///
    /// ```
    /// use rtype::{Func, Type};
    ///
    /// type Measure = Box<dyn Fn(&str) -> usize>;
    /// let measure = Func::new(str::len).into_closure(Type::of::<Measure>())?.take::<Measure>()?;
    /// assert_eq!(measure("abc"), 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// The function cannot keep what the closure only lends it:
    ///
    /// ```compile_fail,E0521
    /// # use rtype::{Args, Func, Owned, Type};
    /// let (ty, kept) = (Type::of::<dyn Fn(&str)>(), std::cell::Cell::new(Args::new()));
    /// Func::dynamic(ty, move |args| Ok(Owned::new(kept.set(args))))?.into_closure(ty)?;
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for another type or signature, and for a closure that must be `Send`.
    pub fn into_closure(self, ty: Type) -> Result<Any, Error> {
        let closure = Value::of(&self).to_closure(ty);
        closure.unwrap_or_else(|| Err(ty.is_not("a closure, or a `Box`, `Rc` or `Arc` of one")))
    }
}

impl Value<'_> {
    /// As [`Func::into_closure`]. Nothing unless this leads to a `Func`, and `ty` is such a type.
    pub(crate) fn to_closure(self, ty: Type) -> Option<Result<Any, Error>> {
        let ty = Table::of(ty).map_or(ty, |(table, _)| Type(table.boxed.get()));
        let Shape::Pointer(pointer) = ty.shape() else { return None };
        let (closure, from_box) = (Type(pointer.target.get()), pointer.from_box?);
        let (table, wanted) = Table::of(closure)?;
        let place = self.0.peeled().ok()?;
        let func = place.func()?;
        let Some(wrap) = table.wrap else {
            return Some(Err(error!(
                TypeMismatch,
                "a `Func` is not `Send`, so it cannot become a `{closure}`; box a Rust closure, and give it in `Any::new`"
            )));
        };
        let found = func.signature();
        if !agree(found, wanted) {
            return Some(Err(error!(TypeMismatch, "expected a `{wanted}`, found a `{found}`")));
        }
        Some(place.tag().require_usable().and_then(|()| {
            let made = Owned::build(ty, |slot| {
                // SAFETY: the slot is for this pointer with every lifetime `'static`, as `Callback`
                // needs, and `wrap` gives the raw form of a `Box` of its target.
                unsafe { from_box(slot.as_ptr(), wrap(Callback(func.clone()))) };
                // SAFETY: `from_box` wrote it.
                Ok::<_, Error>(unsafe { slot.assume_filled() })
            });
            made?.secret_if(place.tag().has(flag::SECRET)).into_any()
        }))
    }
}

fn agree(found: Signature, wanted: Signature) -> bool {
    let mut pairs = found.inputs.iter().zip(wanted.inputs);
    !found.is_async()
        && found.output().same_values(wanted.output())
        && found.inputs.len() == wanted.inputs.len()
        && pairs.all(|(a, b)| a.passing() == b.passing() && a.ty().same_values(b.ty()))
}

/// A [`Func`] inside a closure whose inputs and output are `'static`, apart from the borrows of a
/// call. The closure's generic code cannot say so, and these functions say it in its place.
struct Callback(Func);

impl Callback {
    /// # Safety
    ///
    /// `T` must be `'static`.
    unsafe fn owned<T: Reflect>(value: T) -> Owned<'static> {
        let value = ManuallyDrop::new(value);
        // SAFETY: the value is moved, and is `'static` by the caller's obligation.
        unsafe { Owned::relocate(Tag::new(T::DESCRIPTOR, flag::EXACT), (&raw const value).cast()) }
    }

    /// # Safety
    ///
    /// `T` must be `'static`.
    unsafe fn shared<T: ?Sized + Reflect>(value: &T) -> Value<'_> {
        // SAFETY: `T` vouches for its descriptor, and the caller for its lifetimes.
        Value(unsafe { Place::new(Address::of(value), Tag::new(T::DESCRIPTOR, flag::EXACT)) })
    }

    /// # Safety
    ///
    /// `T` must be `'static`.
    unsafe fn exclusive<T: ?Sized + Reflect>(value: &mut T) -> ValueMut<'_> {
        let address = Address::of(ptr::from_mut(value));
        // SAFETY: `T` vouches for its descriptor, and the caller for its lifetimes.
        ValueMut(unsafe { Place::new(address, Tag::new(T::DESCRIPTOR, flag::EXACT)) })
    }

    /// # Safety
    ///
    /// `R` must be `'static`.
    unsafe fn call<'a, R: Reflect>(&self, arguments: impl Arguments<'a>) -> R {
        let result = self.checked(self.0.call(arguments), Type::of::<R>());
        // SAFETY: it is an `R` up to lifetimes, and both are `'static`. Reading moves it.
        unsafe { result.move_out(|value| value.cast::<R>().read()) }
    }

    /// The result, if it is a usable `output`.
    fn checked<'a>(&self, result: Result<Owned<'a>, Error>, output: Type) -> Owned<'a> {
        let result = result.and_then(|result| match result.ty().same_values(output) {
            true => result.tag().require_usable().map(|()| result),
            false => Err(output.mismatch(result.ty())),
        });
        result.unwrap_or_else(|error| panic!("the callback `{:?}` failed: {error}", self.0))
    }
}

/// Reflects one closure type, inside `form!`.
macro_rules! closure {
    (@passing Fn) => { Passing::Ref };
    (@passing FnMut) => { Passing::Mut };
    (@passing FnOnce) => { Passing::Value };
    (@this Fn $this:ident) => { &*$this };
    (@this FnMut $this:ident) => { &mut *$this };
    (@this FnOnce $this:ident) => { Box::from_raw($this) };
    (@wrap [] $ty:ty, $wrap:expr) => {
        Some(|callback| Address::of(Box::into_raw(Box::new($wrap(callback)) as Box<$ty>)))
    };
    (@wrap [$($marker:ident)+] $ty:ty, $wrap:expr) => { None };
    (
        [$trait:ident $($marker:ident)*] [$($wide:ident)*]
        [$(($param:ident [$($prefix:tt)*] $text:expr))*]
    ) => {
        reflect! {
            impl<'o, $($param,)* R> dyn $trait($($($prefix)* $param),*) -> R $(+ $marker)* + 'o as Wide
            where [$($wide: ?Sized),*] = Descriptor::dynamically_sized::<Self, u8>(
                pattern!(
                    concat!("dyn ", stringify!($trait), "(", $($text,)* ") -> {}" $(, " + ", stringify!($marker))*)
                    $(, $param)*, R
                ),
                Kind::Func,
                Shape::Func(const { &Table::shape(describe::<$($param,)* R>(), || const { &Table::new::<Self>(
                    closure!(@passing $trait),
                    |this, call| {
                        // SAFETY: by the contract of `Run`, it is the address of such a closure.
                        let this = unsafe { this.restore::<Self>() };
                        // SAFETY: by the contract of `Run`, it has the rights that this trait needs.
                        run::<$($param,)* R, Self>(unsafe { closure!(@this $trait this) }, call)
                    },
                    closure!(@wrap [$($marker)*] dyn $trait($($($prefix)* $param),*) -> R + '_, wrap::<$($param,)* R>),
                ) }) }),
            )
            .with_role(Role::Added);
        }
    };
}

/// Reflects the closures with one list of inputs, which share their code. Each input is its type
/// parameter, a name for the argument, its `Passing`, its marker, its function in `Callback`, and
/// the tokens before its type.
macro_rules! form {
    (@each [$($traits:tt)*] $wide:tt $inputs:tt) => { $(closure!($traits $wide $inputs);)* };
    (
        [$($wide:ident)*]
        $(($param:ident $arg:ident $passing:ident $marker:ident $erase:ident [$($prefix:tt)*] $text:expr))*
    ) => {
        const _: () = {
            const fn describe<$($param: Reflect,)* R: Reflect>() -> Signature
            where $($wide: ?Sized),*
            {
                signature::<R>(const { &[$(parameter::<$param>("", Passing::$passing)),*] }, false)
            }

            fn run<'a, 's, $($param: Reflect + 's,)* R: Reflect + 's, Scope: ?Sized>(
                this: impl FnOnce($($($prefix)* $param),*) -> R,
                call: Call<'_, 'a, 's, Scope>,
            ) -> Result<Owned<'a>, Error>
            where $($wide: ?Sized),*
            {
                let (exit, nested!($($arg)*)) = call.arguments::<nested!($($marker<$param>),*)>(false)?;
                Ok(exit.exact(this($($arg),*)))
            }

            fn wrap<$($param: Reflect,)* R: Reflect>(callback: Callback) -> impl Fn($($($prefix)* $param),*) -> R
            where $($wide: ?Sized),*
            {
                move |$($arg),*| {
                    // SAFETY: by the invariant of `Callback`, the input is `'static`.
                    let arguments = ($(unsafe { Callback::$erase($arg) },)*);
                    // SAFETY: so is the output.
                    unsafe { callback.call(arguments) }
                }
            }

            form!(
                @each [[Fn] [Fn Send] [Fn Send Sync] [FnMut] [FnMut Send] [FnMut Send Sync] [FnOnce] [FnOnce Send]]
                [$($wide)*] [$(($param [$($prefix)*] $text))*]
            );
        };
    };
}

/// The form with these inputs, each after the way in which it is passed.
macro_rules! forms {
    ($(($($inputs:tt)*))*) => { $(forms!(@ [] [] "" $($inputs)*);)* };
    (@ $wide:tt [$($done:tt)*] $comma:literal) => { form!($wide $($done)*); };
    (@ [$($wide:ident)*] [$($done:tt)*] $comma:literal &mut $param:ident $arg:ident $($rest:tt)*) => {
        forms!(@ [$($wide)* $param] [$($done)* ($param $arg Mut ByMut exclusive [&mut] concat!($comma, "&mut {}"))] ", " $($rest)*);
    };
    (@ [$($wide:ident)*] [$($done:tt)*] $comma:literal &$param:ident $arg:ident $($rest:tt)*) => {
        forms!(@ [$($wide)* $param] [$($done)* ($param $arg Ref ByRef shared [&] concat!($comma, "&{}"))] ", " $($rest)*);
    };
    (@ $wide:tt [$($done:tt)*] $comma:literal $param:ident $arg:ident $($rest:tt)*) => {
        forms!(@ $wide [$($done)* ($param $arg Value ByValue owned [] concat!($comma, "{}"))] ", " $($rest)*);
    };
}

forms! {
    () (A a) (&A a) (&mut A a)
    (A a B b) (A a &B b) (&A a B b) (&A a &B b) (&mut A a B b) (&mut A a &B b)
    (A a B b C c)
}
