//! Functions, methods, interfaces and the registry.

/// The list `(A, (B, ()))` of these types, or the pattern that binds these names in one.
macro_rules! nested {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, nested!($($rest)*)) };
    ($first:ty $(, $rest:ty)*) => { ($first, nested!($($rest),*)) };
}

/// The hidden start of the examples on methods.
macro_rules! counter {
    () => {
        " # use rtype::{Any, Kind, Method, Passing, Reflect, Type, Value, ValueMut};
 # #[derive(Reflect)]
 # struct Counter(u32);
 # #[rtype::methods]
 # impl Counter {
 #     pub fn new(start: u32) -> Self { Self(start) }
 #     /// The count.
 #     pub fn get(&self) -> u32 { self.0 }
 #     pub fn add(&mut self, step: u32) { self.0 += step }
 #     pub fn finish(self) -> u32 { self.0 }
 # }"
    };
}

mod args;
mod bind;
mod blocks;
mod bound;
mod closure;
mod described;
mod errors;
mod fn_pointer;
pub(crate) mod frame;
mod func;
mod future;
mod interface;
mod method;
mod method_set;
mod operand;
mod outcome;
mod registry;
pub(crate) mod signature;

/// The public names of this floor.
pub(crate) mod api {
    /// # Example
    ///
    /// ```
    /// #[rtype::interface]
    /// trait Named {
    ///     fn name(&self) -> &str;
    /// }
    ///
    /// assert!(rtype::Type::of::<dyn Named>().method("name").is_ok());
    /// ```
    pub use rtype_derive::interface;
    /// # Example
    ///
    /// ```
    /// #[derive(rtype::Reflect)]
    /// struct Square(u32);
    ///
    /// #[rtype::methods]
    /// impl Square {
    ///     pub fn area(&self) -> u32 { self.0 * self.0 }
    /// }
    ///
    /// assert_eq!(rtype::Value::of(&Square(3)).call("area", ())?.take::<u32>()?, 9);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub use rtype_derive::methods;

    pub use super::args::{Args, Argument, Arguments};
    pub use super::bound::{BoundMethod, BoundMethodMut};
    pub use super::func::{Func, IntoFunc};
    pub use super::interface::{ImplementedBy, implement};
    pub use super::method::Method;
    pub use super::registry::Registry;
    pub use super::signature::{Parameter, Passing, Signature};
}

/// What the generated code of this floor needs.
pub(crate) mod support {
    pub use alloc::vec::Vec;
    pub use core::marker::{Send, Sync};

    #[cfg(feature = "inventory")]
    pub use inventory;

    pub use super::bind::{Gathered, Listed, Optional, Unowned};
    pub use super::blocks::{HasMethods, NoMethods, WantsMethods, has_methods, wants_methods};
    pub use super::described::{Ask, HasParts, Unfound, Unreflected, reflected};
    pub use super::frame::ByValue;
    pub use super::interface::{Casts, Concrete, ImplementedBy, Interface, Lacking};
    #[cfg(feature = "inventory")]
    pub use super::registry::Linked;
    pub use super::signature::{Passing, method_parameter, method_signature, parameter, signature};
    pub use crate::__register as register;
    pub use crate::descriptor::behaviour::{Behaviour, Implementation, InterfaceKey, MethodDef};
}
