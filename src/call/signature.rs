//! Making, reading and printing signatures.

use alloc::string::String;
use core::fmt;

pub use crate::descriptor::signature::{Parameter, Passing, Signature};
use crate::descriptor::{Descriptor, Edge};
use crate::error::error;
use crate::{Error, Kind, Reflect, Type};

/// [`Reflect`], with the advice that suits a signature.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be reflected, so neither can this method",
    label = "this type does not implement `Reflect`",
    note = "add `#[derive(Reflect)]` to `{Self}`, or mark the method `#[reflect(skip)]`",
    note = "for a `dyn Trait`, put `#[rtype::interface]` on the trait"
)]
pub trait InSignature: Reflect {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + Reflect> InSignature for T {}

/// The parameter `name`, which is empty if there is none.
pub const fn parameter<T: ?Sized + InSignature>(name: &'static str, passing: Passing) -> Parameter {
    Parameter { name, passing, ty: Edge::to::<T>(), owned: None }
}

/// A method's parameter, whose type need not be `Reflect`.
pub const fn method_parameter(
    name: &'static str,
    passing: Passing,
    ty: fn() -> &'static Descriptor,
    owned: Option<Edge>,
) -> Parameter {
    Parameter { name, passing, ty: Edge::Lazy(ty), owned }
}

/// A method's signature, whose output need not be `Reflect`.
pub const fn method_signature(
    inputs: &'static [Parameter],
    output: fn() -> &'static Descriptor,
    is_async: bool,
) -> Signature {
    Signature { inputs, output: Edge::Lazy(output), is_async }
}

impl Parameter {
    pub(crate) const fn new(name: &'static str, passing: Passing, ty: Type) -> Self {
        Self { name, passing, ty: Edge::Direct(ty.0), owned: None }
    }

    /// Its name in a method, where a receiver's is `self`. A pattern has none.
    ///
    /// ```
    #[doc = counter!()]
    /// let add = Type::of::<Counter>().method("add")?;
    /// assert!(add.signature().inputs().iter().map(|it| it.name()).eq([Some("self"), Some("step")]));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn name(self) -> Option<&'static str> {
        Some(self.name).filter(|name| !name.is_empty())
    }

    /// Whether it is borrowed or moved.
    ///
    /// ```
    /// # use rtype::{Passing, Type};
    /// let input = Type::of::<fn(&str)>().signature()?.inputs()[0];
    /// assert_eq!(input.passing(), Passing::Ref);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn passing(self) -> Passing {
        self.passing
    }

    /// Its type, without the `&` or `&mut` that [`passing`](Self::passing) stands for.
    ///
    /// ```
    /// # use rtype::Type;
    /// let input = Type::of::<fn(&str)>().signature()?.inputs()[0];
    /// assert_eq!(input.ty(), Type::of::<str>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn ty(self) -> Type {
        Type(self.ty.get())
    }

    /// The type of an owned value that can be passed for it, which is what a decoder should
    /// make: `String` for `&str`, and otherwise [`ty`](Self::ty). For a method it is also `Vec<T>`
    /// for `&[T]`, `Option<String>` for `Option<&str>`, `Vec<String>` for `&[&str]`, and so on.
    ///
    /// ```
    /// # use rtype::Type;
    /// let input = Type::of::<fn(&str)>().signature()?.inputs()[0];
    /// assert_eq!(input.owned_type()?, Type::of::<String>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` for other unsized types.
    pub fn owned_type(self) -> Result<Type, Error> {
        match (self.ty(), self.owned) {
            (_, Some(owned)) => Ok(Type(owned.get())),
            (ty, _) if ty.is_sized() => Ok(ty),
            (ty, _) if ty.kind() == Kind::Str && self.passing == Passing::Ref => {
                Ok(Type::of::<String>())
            }
            _ => Err(error!(Unsupported, "no owned type is known for `{self}`")),
        }
    }
}

/// As Rust spells it: `name: &str`.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.passing.prefix();
        match self.name {
            "self" => write!(f, "{prefix}self"),
            "" => write!(f, "{prefix}{}", self.ty()),
            name => write!(f, "{name}: {prefix}{}", self.ty()),
        }
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The signature of a function that gives an `R`, at once or when awaited.
pub const fn signature<R: InSignature>(inputs: &'static [Parameter], is_async: bool) -> Signature {
    Signature { inputs, output: Edge::to::<R>(), is_async }
}

impl Signature {
    /// The inputs, in order. A receiver that is not bound comes first.
    ///
    /// ```
    /// # use rtype::Type;
    /// assert_eq!(Type::of::<fn(u8, bool)>().signature()?.inputs()[1].ty(), Type::of::<bool>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn inputs(self) -> &'static [Parameter] {
        self.inputs
    }

    /// The type of the result, which an `async` method gives when it is awaited.
    ///
    /// ```
    /// # use rtype::Type;
    /// assert_eq!(Type::of::<fn() -> u8>().signature()?.output(), Type::of::<u8>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn output(self) -> Type {
        Type(self.output.get())
    }

    /// Whether a call gives a future, for [`Owned::into_future`](crate::Owned::into_future).
    ///
    /// ```
    /// # use rtype::Type;
    /// assert!(!Type::of::<fn()>().signature()?.is_async());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_async(self) -> bool {
        self.is_async
    }

    pub(crate) fn without_receiver(self) -> Self {
        Self { inputs: self.inputs.get(1..).unwrap_or_default(), ..self }
    }

    pub(crate) fn named(self, name: &str) -> Declaration<'_> {
        Declaration { name, signature: self }
    }
}

/// As Rust spells it: `fn(&self, years: u32) -> u32`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.named("").fmt(f)
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A signature with its function's name, which may be empty.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'n> {
    name: &'n str,
    pub(crate) signature: Signature,
}

impl fmt::Display for Declaration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, signature } = *self;
        f.write_str(if signature.is_async { "async fn" } else { "fn" })?;
        write!(f, "{}{name}(", if name.is_empty() { "" } else { " " })?;
        for (position, input) in signature.inputs.iter().enumerate() {
            write!(f, "{}{input}", if position == 0 { "" } else { ", " })?;
        }
        match signature.output() {
            unit if unit.is::<()>() => f.write_str(")"),
            output => write!(f, ") -> {output}"),
        }
    }
}
