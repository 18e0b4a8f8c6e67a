//! Closures as values, and functions and function types that are made at run time.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::args::Arguments;
use super::frame::{BoxFuture, ByMut, ByRef, ByValue, Call, Take, invoke};
use super::signature::{Parameter, Passing, Signature, parameter, signature};
use crate::descriptor::behaviour::FuncShape;
use crate::descriptor::pointer::{Reference, Thin};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Argument, Descriptor, Edge, Name, Role};
use crate::error::error;
use crate::runtime_types::intern::{Token, intern};
use crate::{__natives, Any, Args, Error, Kind, Method, Owned, Reflect, Type};

type Callee = dyn for<'f, 'a> Fn(Call<'f, 'a, 'static, ()>) -> Result<Owned<'a>, Error>;

/// A closure, function or method of any signature, as a value of kind `Func`. Clones share it.
///
/// ```
/// use rtype::Func;
///
/// let suffix = String::from("!");
/// let shout = Func::new(move |text: &str, times: usize| text.repeat(times) + &suffix);
/// assert_eq!(shout.signature().to_string(), "fn(&str, usize) -> String");
/// assert_eq!(shout.call(("ho", 2usize))?.take::<String>()?, "hoho!");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone)]
pub struct Func {
    name: &'static str,
    signature: Signature,
    callee: Rc<Callee>,
}

reflect! {
    impl<> Func = Descriptor::sized::<Self>(
        name!("rtype", "Func"),
        Kind::Func,
        Shape::Func(&FuncShape { signature: None, body: None }),
    )
    .with_natives(__natives!(Self));
}

impl Func {
    /// Takes a function or closure of up to eight arguments, each a `T`, `&T` or `&mut T`.
    ///
    /// ```
    /// # use rtype::Func;
    /// let push = Func::new(String::push_str);
    /// let mut text = String::from("a");
    /// push.call((&mut text, "b"))?;
    /// assert_eq!(text, "ab");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new<F: IntoFunc<Inputs>, Inputs>(function: F) -> Self {
        function.into_func()
    }

    /// A function of type `ty`, whose `body` gets arguments that have been checked against it:
    /// Go's `MakeFunc`. A call gives `TypeMismatch` if the body's result has another type.
    ///
    /// ```
    /// use rtype::{Func, Owned};
    ///
    /// let inner = Func::new(|text: &str| text.len());
    /// let doubled = Func::dynamic(inner.ty()?, move |args| {
    ///     Ok(Owned::new(inner.call(args)?.take::<usize>()? * 2))
    /// })?;
    /// assert_eq!(doubled.call(("abc",))?.take::<usize>()?, 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` unless `ty` is a function type.
    pub fn dynamic(
        ty: Type,
        body: impl for<'a> Fn(Args<'a>) -> Result<Owned<'a>, Error> + 'static,
    ) -> Result<Self, Error> {
        let signature = ty.signature()?;
        let expected =
            if signature.is_async { Type::of::<BoxFuture>() } else { signature.output() };
        Ok(Self::from_callee("", signature, move |call| {
            let result = body(call.dynamic_arguments(signature)?)?;
            if result.ty().same_values(expected) {
                return Ok(result);
            }
            Err(error!(TypeMismatch, "the result of `{ty}`: {}", expected.mismatch(result.ty())))
        }))
    }

    fn from_callee(
        name: &'static str,
        signature: Signature,
        callee: impl for<'f, 'a> Fn(Call<'f, 'a, 'static, ()>) -> Result<Owned<'a>, Error> + 'static,
    ) -> Self {
        Self { name, signature, callee: Rc::new(callee) }
    }

    /// Its inputs and output.
    ///
    /// ```
    /// # use rtype::{Func, Type};
    /// assert_eq!(Func::new(str::len).signature().output(), Type::of::<usize>());
    /// ```
    pub fn signature(&self) -> Signature {
        self.signature
    }

    /// Its function type, as [`Type::func_of`] makes it.
    ///
    /// ```
    /// # use rtype::Func;
    /// assert_eq!(Func::new(str::len).ty()?.name(), "Fn(&str) -> usize");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TooLarge` past the limit on run-time types.
    pub fn ty(&self) -> Result<Type, Error> {
        let inputs = self.signature.inputs.iter().map(|input| (input.passing(), input.ty()));
        func_type(inputs.collect(), self.signature.output(), self.signature.is_async)
    }

    /// Calls it.
    ///
    /// ```
    /// # use rtype::Func;
    /// assert_eq!(Func::new(str::len).call(("abc",))?.take::<usize>()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Method::call`].
    #[inline]
    pub fn call<'a>(&self, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        let (declaration, arity) =
            (|| self.signature.named(self.name), self.signature.inputs.len());
        invoke(declaration, arity, None, arguments, |call| (self.callee)(call))
    }

    /// The function as a value of its own [type](Self::ty), as a field of that type needs it.
    ///
    /// ```
    /// # use rtype::Func;
    /// let len = Func::new(str::len).into_any()?;
    /// assert_eq!(len.ty().name(), "Fn(&str) -> usize");
    /// assert_eq!(len.value().invoke(("abc",))?.take::<usize>()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`ty`](Self::ty).
    pub fn into_any(self) -> Result<Any, Error> {
        Any::build(self.ty()?, |slot| slot.store(self))
    }
}

/// The plain function whose first argument is the receiver.
impl From<Method> for Func {
    fn from(method: Method) -> Self {
        Self::from_callee(method.name(), method.signature(), move |call| method.run(call))
    }
}

impl fmt::Debug for Func {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.signature.named(self.name))
    }
}

impl Type {
    /// The type of the [`Func`]s with these inputs and this output: Go's `FuncOf`. An input that
    /// is a reference is borrowed for each call.
    ///
    /// ```
    /// use rtype::{Func, Type};
    ///
    /// let ty = Type::func_of(&[Type::of::<&str>()], Type::of::<usize>())?;
    /// assert_eq!(ty.name(), "Fn(&str) -> usize");
    /// assert_eq!(ty, Func::new(str::len).ty()?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for a type that is not sized, or `TooLarge` past 128 inputs or the limit on
    /// run-time types.
    pub fn func_of(inputs: &[Type], output: Type) -> Result<Type, Error> {
        const MOST_INPUTS: usize = 128;
        if inputs.len() > MOST_INPUTS {
            return Err(error!(TooLarge, "a function has at most {MOST_INPUTS} inputs"));
        }
        inputs
            .iter()
            .chain([&output])
            .try_for_each(|&ty| crate::value::build::slot::require_sized(ty))?;
        let split = |&ty: &Type| match (ty.0.role, ty.held()) {
            (Role::Ref, Some(target)) => (Passing::Ref, target),
            (Role::Mut, Some(target)) => (Passing::Mut, target),
            _ => (Passing::Value, ty),
        };
        func_type(inputs.iter().map(split).collect(), output, false)
    }

    /// The inputs and output of a function type.
    ///
    /// ```
    /// # use rtype::Type;
    /// assert_eq!(Type::of::<fn(&str) -> bool>().signature()?.inputs().len(), 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, and for [`Func`], whose values each have their own.
    pub fn signature(self) -> Result<Signature, Error> {
        match self.shape() {
            Shape::Func(FuncShape { signature: Some(signature), .. }) => Ok(*signature),
            _ => Err(self.is_not("a function type with one signature")),
        }
    }
}

fn func_type(inputs: Vec<(Passing, Type)>, output: Type, is_async: bool) -> Result<Type, Error> {
    let holes: Vec<String> =
        inputs.iter().map(|(passing, _)| [passing.prefix(), "{}"].concat()).collect();
    let keyword = if is_async { "AsyncFn" } else { "Fn" };
    let pattern = alloc::format!("{keyword}({}) -> {{}}", holes.join(", "));
    let types = inputs.iter().map(|&(_, ty)| ty).chain([output]);
    let description =
        [Token::Text(pattern.clone())].into_iter().chain(types.clone().map(Token::Type));
    intern(description.collect(), || {
        let arguments: Vec<_> = types.map(|ty| Argument::Type(Edge::Direct(ty.0))).collect();
        let inputs: Vec<_> =
            inputs.iter().map(|&(passing, ty)| Parameter::new("", passing, ty)).collect();
        let signature =
            Signature { inputs: inputs.leak(), output: Edge::Direct(output.0), is_async };
        let shape = Box::new(FuncShape { signature: Some(signature), body: None });
        Ok(Descriptor {
            name: Name::pattern(pattern.leak(), arguments.leak()),
            shape: Shape::Func(Box::leak(shape)),
            ..Func::DESCRIPTOR.carried()
        })
    })
}

/// A function or closure that [`Func::new`] takes. `Inputs` is inferred.
///
/// ```
/// use rtype::{Func, IntoFunc};
///
/// fn arity<Inputs>(function: impl IntoFunc<Inputs>) -> usize {
///     Func::new(function).signature().inputs().len()
/// }
/// assert_eq!(arity(|a: u8, b: &u8| a + b), 2);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be made a `Func`",
    note = "it must be a `'static` `Fn` of at most eight arguments, whose types are written out and are `Reflect`"
)]
pub trait IntoFunc<Inputs>: Wrap<Inputs> {}

#[diagnostic::do_not_recommend]
impl<F: Wrap<Inputs>, Inputs> IntoFunc<Inputs> for F {}

/// Seals [`IntoFunc`].
pub trait Wrap<Inputs> {
    #[doc(hidden)]
    fn into_func(self) -> Func;
}

/// The type of a closure's argument. `Sizing` keeps references apart from other types.
pub trait Input<Sizing> {
    type Marker: for<'a> Take<'a, 'static>;
}

impl<T: Reflect + 'static> Input<Thin> for T {
    type Marker = ByValue<T>;
}

impl<T: ?Sized + Reflect> Input<Reference> for &'static T {
    type Marker = ByRef<T>;
}

impl<T: ?Sized + Reflect> Input<Reference> for &'static mut T {
    type Marker = ByMut<T>;
}

type Marker<A> = <A as Input<<A as Reflect>::Sizing>>::Marker;
type Item<'a, A> = <Marker<A> as Take<'a, 'static>>::Item;

const fn describe<M: Take<'static, 'static>>() -> Parameter {
    parameter::<M::Target>("", M::PASSING)
}

/// `Fn`, with an output that may depend on `'a`.
pub trait Apply<'a, Arguments> {
    type Output: Reflect + 'a;

    fn apply(&self, arguments: Arguments) -> Self::Output;
}

macro_rules! closures {
    ($($param:ident $arg:ident)*;) => {
        impl<'a, Function, R: Reflect + 'a, $($param),*> Apply<'a, nested!($($param),*)> for Function
        where
            Function: Fn($($param),*) -> R,
        {
            type Output = R;

            #[inline]
            fn apply(&self, nested!($($arg)*): nested!($($param),*)) -> R {
                self($($arg),*)
            }
        }

        impl<Function, R, $($param),*> Wrap<fn($($param),*) -> R> for Function
        where
            Function: Fn($($param),*) -> R + for<'a> Apply<'a, nested!($(Item<'a, $param>),*)> + 'static,
            R: Reflect + 'static,
            $($param: Reflect + Input<<$param as Reflect>::Sizing> + 'static,)*
        {
            fn into_func(self) -> Func {
                let inputs: &'static [Parameter] = const { &[$(describe::<Marker<$param>>()),*] };
                Func::from_callee("", signature::<R>(inputs, false), move |call| {
                    if const { false $(|| !matches!(<Marker<$param> as Take<'_, '_>>::PASSING, Passing::Value))* } {
                        let (exit, arguments) = call.arguments::<nested!($(Marker<$param>),*)>(R::BORROWS)?;
                        Ok(exit.borrowed(self.apply(arguments)))
                    } else {
                        let (exit, nested!($($arg)*)) = call.arguments::<nested!($(ByValue<$param>),*)>(false)?;
                        Ok(exit.exact(self($($arg),*)))
                    }
                })
            }
        }
    };
    ($($param:ident $arg:ident)*; $next:ident $next_arg:ident $($rest:tt)*) => {
        closures!($($param $arg)*;);
        closures!($($param $arg)* $next $next_arg; $($rest)*);
    };
}

closures!(; A a B b C c D d E e F f G g H h);
