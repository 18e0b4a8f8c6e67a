//! What a type can do: its methods and interfaces, and the shapes of functions and channels.

use super::address::Address;
use super::descriptor::{Descriptor, Edge};

/// The methods and interfaces of a type.
pub struct Behaviour {}

impl Behaviour {
    /// No methods and no interfaces.
    pub const NONE: Self = Self {};
}

/// A `dyn Trait`.
pub(crate) struct InterfaceShape {
    /// The type of the value behind the object, which lies at the same address.
    pub(crate) concrete: unsafe fn(Address) -> Option<&'static Descriptor>,
}

/// A function.
pub(crate) struct FuncShape {}

/// An end of a channel.
pub(crate) struct ChanShape {
    pub(crate) element: Edge,
}
