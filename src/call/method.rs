//! The methods of a type, as plain functions.

use core::fmt;

use super::args::Arguments;
use super::frame::{Call, Receiver, invoke};
use super::method_set::{Member, MethodSet, unknown};
use super::signature::{Declaration, Passing, Signature};
use crate::error::error;
use crate::value::attrs;
use crate::{Error, Owned, Type, Value};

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

    /// Its first `#[reflect(attr = ..)]` of type `T`.
    ///
    /// ```
    /// # use rtype::{Reflect, Type};
    /// #[derive(Reflect)]
    /// struct Route(&'static str);
    /// # #[derive(Reflect)]
    /// # struct Site;
    ///
    /// #[rtype::methods]
    /// impl Site {
    ///     #[reflect(attr = Route("/"))]
    ///     pub fn home(&self) {}
    /// }
    ///
    /// assert_eq!(Type::of::<Site>().method("home")?.attr::<Route>().unwrap().0, "/");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn attr<T: 'static>(self) -> Option<&'static T> {
        attrs::find(self.0.def.attrs)
    }

    /// Each `#[reflect(attr = ..)]`, in order.
    ///
    /// ```
    #[doc = counter!()]
    /// assert_eq!(Type::of::<Counter>().method("get")?.attrs().count(), 0);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn attrs(self) -> impl Iterator<Item = Value<'static>> + Clone {
        attrs::list(self.0.def.attrs)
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
    /// [exact](crate::Flags::is_exact) or that the result could outlive.
    #[inline(always)]
    pub fn call<'a>(self, arguments: impl Arguments<'a>) -> Result<Owned<'a>, Error> {
        self.call_on(None, arguments)
    }

    #[inline(always)]
    pub(super) fn call_on<'a>(
        self,
        receiver: Option<Receiver<'a>>,
        arguments: impl Arguments<'a>,
    ) -> Result<Owned<'a>, Error> {
        let (declaration, arity) = (|| self.declaration(), self.0.inputs.len());
        invoke(declaration, arity, receiver, arguments, |call| self.run(call))
    }

    #[inline(always)]
    pub(crate) fn run<'a>(self, call: Call<'_, 'a, 'static, ()>) -> Result<Owned<'a>, Error> {
        if self.is_promoted() { self.run_promoted(call) } else { self.0.def.typed_thunk()(call) }
    }

    fn run_promoted<'a>(self, mut call: Call<'_, 'a, 'static, ()>) -> Result<Owned<'a>, Error> {
        call.promote(self.0.inputs[0].passing(), self.0.owner, &self.0.via)?;
        self.0.def.typed_thunk()(call)
    }

    fn declaration(self) -> Declaration<'static> {
        self.signature().named(self.name())
    }

    #[inline(always)]
    pub(super) fn is_offered(self, rights: Passing) -> bool {
        self.receiver().is_some_and(|needed| needed <= rights)
    }

    #[cold]
    pub(super) fn is_not_offered(self) -> Error {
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
        set.find(name).ok_or_else(|| set.unpromoted(name).unwrap_or_else(|| unknown(&[self], name)))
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
