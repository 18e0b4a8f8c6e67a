//! The methods of a value: finding them behind pointers, and binding them to it.

use alloc::vec::Vec;

use super::args::Arguments;
use super::frame::Receiver;
use super::method::Method;
use super::method_set::{MethodSet, unknown};
use super::signature::{Passing, Signature};
use crate::{Any, Error, Flags, Kind, Owned, Value, ValueMut};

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
        sets.find_map(|set| set.find(name).map(Ok).or_else(|| set.unpromoted(name).map(Err)))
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
    /// As for [`Type::method`](crate::Type::method), and `ReadOnly` for a `&mut self` method.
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
    /// As for [`Type::method`](crate::Type::method), and `TypeMismatch` for a method that takes `self`.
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
        method.call_on(Some(Receiver::borrowed(self.0)), arguments)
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
    /// As for [`Type::method`](crate::Type::method) and [`Method::call`].
    pub fn call<'a>(
        &'a mut self,
        name: &str,
        arguments: impl Arguments<'a>,
    ) -> Result<Owned<'a>, Error> {
        let method = self.value().find_method(name, Passing::Value)?;
        method.call_on(Some(Receiver::within(self)), arguments)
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
        self.method.call_on(Some(Receiver::borrowed(self.receiver.0)), arguments)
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
        let receiver = Receiver::borrowed(self.receiver.0.reborrow());
        self.method.call_on(Some(receiver), arguments)
    }
}
