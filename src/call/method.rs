//! Methods: taken from a type, or bound to a value.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;

use super::args::Arguments;
use super::frame::{Call, invoke};
use super::method_set::{Member, MethodSet, unknown};
use super::operand::Operand;
use super::signature::{Declaration, Passing, Signature};
use crate::error::error;
use crate::{Any, Error, Flags, Kind, Owned, Type, Value, ValueMut};

/// A method or associated function, as a plain function whose first argument is the receiver.
///
/// It is one word, and a call through it looks nothing up.
///
/// ```
/// use rtype::{Passing, Reflect, Type};
///
/// #[derive(Reflect)]
/// struct Counter(u32);
///
/// #[rtype::methods]
/// impl Counter {
///     pub fn add(&mut self, step: u32) { self.0 += step }
/// }
///
/// let add = Type::of::<Counter>().method("add")?;
/// assert_eq!(add.receiver(), Some(Passing::Mut));
/// assert_eq!(add.to_string(), "fn add(&mut self, step: u32)");
///
/// let mut counter = Counter(1);
/// add.call((&mut counter, 2u32))?;
/// assert_eq!(counter.0, 3);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Method(pub(crate) &'static Member);

impl Method {
    /// Its name.
    ///
    /// ```
    #[doc = counter!()]
    /// assert_eq!(Type::of::<Counter>().method("add")?.name(), "add");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn name(self) -> &'static str {
        self.0.def.name
    }

    /// Its doc comment, with the `docs` feature.
    ///
    /// ```
    #[doc = counter!()]
    /// let docs = Type::of::<Counter>().method("get")?.docs();
    /// assert!(matches!(docs, Some("The count.") | None));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn docs(self) -> Option<&'static str> {
        self.0.def.docs
    }

    /// How it takes `self`. An associated function does not.
    ///
    /// ```
    #[doc = counter!()]
    /// assert_eq!(Type::of::<Counter>().method("get")?.receiver(), Some(Passing::Ref));
    /// assert_eq!(Type::of::<Counter>().method("new")?.receiver(), None);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn receiver(self) -> Option<Passing> {
        self.0.receiver
    }

    /// Its inputs, the receiver first, and its output.
    ///
    /// ```
    #[doc = counter!()]
    /// let add = Type::of::<Counter>().method("add")?;
    /// assert_eq!(add.signature().inputs()[0].ty(), Type::of::<Counter>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn signature(self) -> Signature {
        Signature { inputs: &self.0.inputs, ..self.0.def.signature }
    }

    /// Its inputs after the receiver.
    ///
    /// ```
    #[doc = counter!()]
    /// let add = Type::of::<Counter>().method("add")?;
    /// assert_eq!(add.parameters()[0].name(), Some("step"));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn parameters(self) -> &'static [crate::Parameter] {
        &self.0.inputs[usize::from(self.0.receiver.is_some())..]
    }

    /// Whether it belongs to an embedded field.
    ///
    /// ```
    #[doc = counter!()]
    /// #[derive(Reflect)]
    /// struct Page(#[reflect(embed)] pub Counter);
    ///
    /// assert!(Type::of::<Page>().method("get")?.is_promoted());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_promoted(self) -> bool {
        !self.0.via.is_empty()
    }

    /// Calls it. The receiver is the first argument.
    ///
    /// ```
    #[doc = counter!()]
    /// let get = Type::of::<Counter>().method("get")?;
    /// assert_eq!(get.call((&Counter(3),))?.take::<u32>()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Before anything runs: `TypeMismatch` for the number or type of the arguments, `ReadOnly`
    /// for one that is private or lacks the right to change, and `Lifetime` for one that is not
    /// [exact](Flags::is_exact) or that the result could outlive.
    #[inline(always)]
    pub fn call<'a>(self, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        // SAFETY: there is no receiver.
        unsafe { self.call_on(None, arguments) }
    }

    /// # Safety
    ///
    /// As for [`invoke`].
    #[inline(always)]
    unsafe fn call_on<'a>(
        self,
        receiver: Option<Operand>,
        arguments: impl Arguments<'a>,
    ) -> Result<Owned<'a>, Error> {
        let (declaration, arity) = (|| self.declaration(), self.0.inputs.len());
        // SAFETY: the caller's obligation.
        unsafe { invoke(declaration, arity, receiver, arguments, |call| self.run(call)) }
    }

    #[inline(always)]
    pub(crate) fn run<'a>(self, call: Call<'_, 'a, 'static, ()>) -> Result<Owned<'a>, Error> {
        if self.is_promoted() { self.run_promoted(call) } else { (self.0.def.thunk)(call) }
    }

    fn run_promoted<'a>(self, mut call: Call<'_, 'a, 'static, ()>) -> Result<Owned<'a>, Error> {
        call.promote(self.0.inputs[0].passing(), self.0.owner, &self.0.via)?;
        (self.0.def.thunk)(call)
    }

    fn declaration(self) -> Declaration<'static> {
        self.signature().named(self.name())
    }

    #[inline(always)]
    fn is_offered(self, rights: Passing) -> bool {
        self.receiver().is_some_and(|needed| needed <= rights)
    }

    #[cold]
    fn is_not_offered(self) -> Error {
        match self.receiver() {
            None => error!(TypeMismatch, "`{self}` has no receiver; call it from the `Type`"),
            Some(Passing::Value) => {
                error!(TypeMismatch, "`{self}` consumes its receiver; call it on an `Any`")
            }
            Some(_) => error!(
                ReadOnly,
                "`{self}` needs `&mut self`, and this value is shared; call it on a `ValueMut`"
            ),
        }
    }
}

/// As Rust declares it: `fn add(&mut self, step: u32)`.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declaration().fmt(f)
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// # Methods
///
/// ```
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect)]
/// struct Circle { radius: f64 }
///
/// #[rtype::methods]
/// impl Circle {
///     pub fn new(radius: f64) -> Self { Self { radius } }
///     pub fn diameter(&self) -> f64 { self.radius * 2.0 }
/// }
///
/// let ty = Type::of::<Circle>();
/// assert_eq!(ty.methods().map(|method| method.name()).collect::<Vec<_>>(), ["diameter"]);
/// assert_eq!(ty.functions().map(|function| function.name()).collect::<Vec<_>>(), ["new"]);
/// let circle = ty.call("new", (1.5,))?;
/// assert_eq!(circle.value().call("diameter", ())?.take::<f64>()?, 3.0);
/// # Ok::<(), rtype::Error>(())
/// ```
impl Type {
    /// The exported methods, promoted ones too, sorted by name.
    ///
    /// ```
    #[doc = counter!()]
    /// assert!(Type::of::<Counter>().methods().map(Method::name).eq(["add", "finish", "get"]));
    /// ```
    pub fn methods(self) -> impl Iterator<Item = Method> + Clone {
        MethodSet::of(self).iter().filter(|method| method.receiver().is_some())
    }

    /// The exported associated functions, such as `new`, sorted by name.
    ///
    /// ```
    #[doc = counter!()]
    /// assert!(Type::of::<Counter>().functions().map(Method::name).eq(["new"]));
    /// ```
    pub fn functions(self) -> impl Iterator<Item = Method> + Clone {
        MethodSet::of(self).iter().filter(|method| method.receiver().is_none())
    }

    /// The method or associated function called `name`.
    ///
    /// ```
    #[doc = counter!()]
    /// let error = Type::of::<Counter>().method("finnish").unwrap_err();
    /// assert!(error.to_string().ends_with("did you mean `finish`?"));
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound`. For one of an embedded field: `Ambiguous`, `ReadOnly` if the field is private,
    /// or `Unsupported` if it takes `self`.
    #[inline(always)]
    pub fn method(self, name: &str) -> Result<Method, Error> {
        let set = MethodSet::of(self);
        set.find(name).ok_or_else(|| set.withheld(name).unwrap_or_else(|| unknown(&[self], name)))
    }

    /// Calls an associated function, or a method with its receiver as the first argument.
    ///
    /// ```
    #[doc = counter!()]
    /// assert_eq!(Type::of::<Counter>().call("new", (5u32,))?.take::<Counter>()?.0, 5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`method`](Self::method) and [`Method::call`].
    #[inline(always)]
    pub fn call<'a>(self, name: &str, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        self.method(name)?.call(arguments)
    }
}

impl<'a> Value<'a> {
    /// This value and those behind it, as Rust's `.` tries them.
    fn receivers(self) -> impl Iterator<Item = Self> + Clone {
        core::iter::successors(Some(self), |value| {
            value.0.has_target().then(|| value.deref().ok()).flatten()
        })
    }

    fn offered(self, rights: Passing) -> impl Iterator<Item = Method> + use<> {
        let mut methods: Vec<Method> =
            self.receivers().flat_map(|value| value.ty().methods()).collect();
        methods.sort_by_key(|method| method.name());
        methods.dedup_by_key(|method| method.name());
        methods.into_iter().filter(move |method| method.is_offered(rights))
    }

    #[inline(always)]
    fn find_method(self, name: &str, rights: Passing) -> Result<Method, Error> {
        let own = MethodSet::of(self.ty()).find(name);
        let method = own.map_or_else(|| self.find_behind(name), Ok)?;
        if method.is_offered(rights) { Ok(method) } else { Err(method.is_not_offered()) }
    }

    #[inline(never)]
    fn find_behind(self, name: &str) -> Result<Method, Error> {
        let types = self.receivers().map(Value::ty);
        let mut sets = types.clone().map(MethodSet::of);
        sets.find_map(|set| set.find(name).map(Ok).or_else(|| set.withheld(name).map(Err)))
            .unwrap_or_else(|| Err(unknown(&types.collect::<Vec<_>>(), name)))
    }

    /// The `&self` methods, also those behind pointers and interfaces, sorted by name.
    ///
    /// ```
    #[doc = counter!()]
    /// assert!(Value::of(&Box::new(Counter(0))).methods().map(Method::name).eq(["get"]));
    /// ```
    pub fn methods(self) -> impl Iterator<Item = Method> + use<> {
        self.offered(Passing::Ref)
    }

    /// The `&self` method called `name`, bound to this value.
    ///
    /// ```
    #[doc = counter!()]
    /// let get = Value::of(&Counter(3)).method("get")?;
    /// assert_eq!(get.call(())?.take::<u32>()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::method`], and `ReadOnly` for a `&mut self` method.
    #[inline(always)]
    pub fn method(self, name: &str) -> Result<BoundMethod<'a>, Error> {
        Ok(BoundMethod { method: self.find_method(name, Passing::Ref)?, receiver: self })
    }

    /// Calls the `&self` method called `name`.
    ///
    /// ```
    #[doc = counter!()]
    /// assert_eq!(Value::of(&Counter(3)).call("get", ())?.take::<u32>()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`method`](Self::method) and [`Method::call`].
    #[inline(always)]
    pub fn call(self, name: &str, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        self.method(name)?.call(arguments)
    }
}

impl<'a> ValueMut<'a> {
    /// As [`Value::methods`], with the `&mut self` methods.
    ///
    /// ```
    #[doc = counter!()]
    /// assert!(ValueMut::of(&mut Counter(0)).methods().map(Method::name).eq(["add", "get"]));
    /// ```
    pub fn methods(&self) -> impl Iterator<Item = Method> + use<> {
        self.value().offered(Passing::Mut)
    }

    /// The `&self` or `&mut self` method called `name`, bound to this value.
    ///
    /// ```
    #[doc = counter!()]
    /// let mut counter = Counter(1);
    /// ValueMut::of(&mut counter).method("add")?.call((2u32,))?;
    /// assert_eq!(counter.0, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::method`], and `TypeMismatch` for a method that takes `self`.
    #[inline(always)]
    pub fn method(self, name: &str) -> Result<BoundMethodMut<'a>, Error> {
        Ok(BoundMethodMut { method: self.value().find_method(name, Passing::Mut)?, receiver: self })
    }

    /// Calls the `&self` or `&mut self` method called `name`.
    ///
    /// ```
    #[doc = counter!()]
    /// let mut counter = Counter(1);
    /// ValueMut::of(&mut counter).call("add", (2u32,))?;
    /// assert_eq!(counter.0, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`method`](Self::method) and [`Method::call`].
    #[inline(always)]
    pub fn call(self, name: &str, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        let method = self.value().find_method(name, Passing::Mut)?;
        // SAFETY: the receiver is borrowed for `'a`.
        unsafe { method.call_on(Some(Operand::borrowed(self.0)), arguments) }
    }
}

impl Any {
    /// As [`ValueMut::methods`], with the methods that take `self`.
    ///
    /// ```
    #[doc = counter!()]
    /// assert!(Any::new(Counter(0)).methods().map(Method::name).eq(["add", "finish", "get"]));
    /// ```
    pub fn methods(&self) -> impl Iterator<Item = Method> + use<> {
        let ty = self.ty();
        let methods = self.value().offered(Passing::Value);
        methods.filter(move |method| method.is_offered(Passing::Mut) || method.0.owner == ty)
    }

    /// Calls the method called `name`. One that takes `self` leaves this empty, if it runs.
    ///
    /// ```
    /// #[derive(rtype::Reflect)]
    /// struct Name(String);
    ///
    /// #[rtype::methods]
    /// impl Name {
    ///     pub fn into_text(self) -> String { self.0 }
    /// }
    ///
    /// let mut any = rtype::Any::new(Name("Ada".into()));
    /// assert_eq!(any.call("into_text", ())?.take::<String>()?, "Ada");
    /// assert!(any.is_empty());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::method`] and [`Method::call`].
    pub fn call<'a>(
        &'a mut self,
        name: &str,
        arguments: impl Arguments<'a>,
    ) -> Result<Owned<'a>, Error> {
        let method = self.value().find_method(name, Passing::Value)?;
        // SAFETY: the receiver is an `Any` that is borrowed for `'a`. No method is `Any`'s own,
        // so at most its content is moved.
        unsafe { method.call_on(Some(Operand::typed(self, false)), arguments) }
    }
}

/// A method with its shared receiver: Go's method value.
///
/// ```
/// use rtype::{Kind, Reflect, Value};
///
/// #[derive(Reflect)]
/// struct Scale(u32);
///
/// #[rtype::methods]
/// impl Scale {
///     pub fn apply(&self, x: u32) -> u32 { self.0 * x }
/// }
///
/// let apply = Value::of(&Scale(3)).method("apply")?;
/// assert!(apply.kind() == Kind::Func && apply.flags().is_method());
/// assert_eq!(apply.signature().to_string(), "fn(x: u32) -> u32");
/// assert_eq!(apply.call((2u32,))?.take::<u32>()?, 6);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BoundMethod<'a> {
    method: Method,
    receiver: Value<'a>,
}

/// A method with its exclusive receiver.
///
/// ```
/// #[derive(rtype::Reflect)]
/// struct Ticker(u32);
///
/// #[rtype::methods]
/// impl Ticker {
///     pub fn tick(&mut self) { self.0 += 1 }
/// }
///
/// let mut ticker = Ticker(0);
/// let mut tick = rtype::ValueMut::of(&mut ticker).method("tick")?;
/// tick.call(())?;
/// tick.call(())?;
/// assert_eq!(ticker.0, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug)]
pub struct BoundMethodMut<'a> {
    method: Method,
    receiver: ValueMut<'a>,
}

macro_rules! bound_methods {
    ($($bound:ident),*) => {$(
        impl $bound<'_> {
            /// The method without its receiver.
            ///
            /// ```
            #[doc = counter!()]
            /// assert_eq!(Value::of(&Counter(0)).method("get")?.method().name(), "get");
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn method(&self) -> Method {
                self.method
            }

            /// Always [`Kind::Func`].
            ///
            /// ```
            #[doc = counter!()]
            /// assert_eq!(Value::of(&Counter(0)).method("get")?.kind(), Kind::Func);
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn kind(&self) -> Kind {
                Kind::Func
            }

            /// The receiver's flags, with [`Flags::is_method`].
            ///
            /// ```
            #[doc = counter!()]
            /// assert!(Value::of(&Counter(0)).method("get")?.flags().is_method());
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn flags(&self) -> Flags {
                self.receiver.flags().of_method()
            }

            /// Its inputs, without the receiver, and its output.
            ///
            /// ```
            #[doc = counter!()]
            /// let signature = ValueMut::of(&mut Counter(0)).method("add")?.signature();
            /// assert_eq!(signature.to_string(), "fn(step: u32)");
            /// # Ok::<(), rtype::Error>(())
            /// ```
            pub fn signature(&self) -> Signature {
                self.method.signature().without_receiver()
            }
        }
    )*};
}

bound_methods!(BoundMethod, BoundMethodMut);

impl<'a> BoundMethod<'a> {
    /// Calls it.
    ///
    /// ```
    #[doc = counter!()]
    /// let get = Value::of(&Counter(3)).method("get")?;
    /// assert_eq!(get.call(())?.take::<u32>()?, 3);
    /// assert!(get.call((1u32,)).is_err());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Method::call`].
    #[inline(always)]
    pub fn call(self, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        // SAFETY: the receiver is borrowed for `'a`.
        unsafe { self.method.call_on(Some(Operand::borrowed(self.receiver.0)), arguments) }
    }
}

impl BoundMethodMut<'_> {
    /// Calls it.
    ///
    /// ```
    #[doc = counter!()]
    /// let mut counter = Counter(1);
    /// let mut add = ValueMut::of(&mut counter).method("add")?;
    /// add.call((2u32,))?;
    /// add.call((3u32,))?;
    /// assert_eq!(counter.0, 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Method::call`].
    #[inline(always)]
    pub fn call<'a>(&'a mut self, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        let receiver = Operand::borrowed(self.receiver.0.reborrow());
        // SAFETY: the receiver is borrowed for `'a`.
        unsafe { self.method.call_on(Some(receiver), arguments) }
    }
}
