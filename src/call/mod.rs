//! Functions, methods, interfaces and channels.

mod args;
mod blocks;
#[cfg(feature = "std")]
pub(crate) mod channel;
pub(crate) mod frame;
mod interface;
mod method;
mod method_set;
mod operand;
mod outcome;
mod registry;
pub(crate) mod signature;

/// The public names of this floor.
pub(crate) mod api {
    pub use rtype_derive::{interface, methods};

    pub use super::args::{Args, Argument, Arguments};
    pub use super::interface::{ImplementedBy, implement};
    pub use super::method::{BoundMethod, BoundMethodMut, Method};
    pub use super::registry::Registry;
    pub use super::signature::{Parameter, Passing, Signature};
    #[cfg(feature = "std")]
    pub use crate::raw::behaviour::Direction;
}

/// What the generated code of this floor needs.
pub(crate) mod support {
    pub use core::marker::{Send, Sync};

    #[cfg(feature = "inventory")]
    pub use inventory;

    pub use super::blocks::{HasMethods, NoMethods, WantsMethods, has_methods, wants_methods};
    pub use super::frame::{ByMut, ByRef, ByValue};
    pub use super::interface::{Casts, Concrete, ImplementedBy, Lacking};
    #[cfg(feature = "inventory")]
    pub use super::registry::Linked;
    pub use super::signature::{Passing, parameter, signature};
    pub use crate::__register as register;
    pub use crate::raw::behaviour::{Behaviour, Implementation, MethodDef};
}
