//! What a type can do: its methods and interfaces, and the shapes of functions and channels.

use super::address::Address;
use super::{Descriptor, Edge};
use crate::call::frame::{Body, Thunk};
use crate::call::signature::Signature;

/// The methods and interfaces of a type.
pub struct Behaviour {
    /// One list for each `#[rtype::methods]` block.
    pub(crate) blocks: &'static [&'static [MethodDef]],
    pub(crate) implementations: &'static [Option<Implementation>],
}

impl Behaviour {
    /// No methods and no interfaces.
    pub const NONE: Self = Self::new(&[], &[]);

    /// These methods, and those of `implementations` that exist.
    pub const fn new(
        blocks: &'static [&'static [MethodDef]],
        implementations: &'static [Option<Implementation>],
    ) -> Self {
        Self { blocks, implementations }
    }
}

/// A method or associated function. Its thunk checks the arguments by itself.
pub struct MethodDef {
    pub(crate) name: &'static str,
    pub(crate) docs: Option<&'static str>,
    pub(crate) signature: Signature,
    pub(crate) thunk: Thunk<()>,
}

/// Stands for one `dyn Trait`. Each is a `static`, so a cast compares nothing but addresses.
pub struct InterfaceKey(pub(crate) Edge);

/// That a type implements an interface, when all its lifetimes are `'static`.
#[derive(Clone, Copy)]
pub struct Implementation {
    pub(crate) key: &'static InterfaceKey,
    /// A null pointer to the type, as one to the `dyn Trait`.
    pub(crate) null: Address,
}

// SAFETY: `null` points to nothing but a vtable.
unsafe impl Send for Implementation {}
// SAFETY: likewise.
unsafe impl Sync for Implementation {}

/// A `dyn Trait`.
pub(crate) struct InterfaceShape {
    pub(crate) key: &'static InterfaceKey,
    /// The type of the value behind the object, which lies at the same address.
    pub(crate) concrete: unsafe fn(Address) -> Option<&'static Descriptor>,
    /// Whether `Send` or `Sync` follows the trait.
    pub(crate) has_markers: bool,
}

/// A function.
pub(crate) struct FuncShape {
    /// Nothing for a `Func`, each of which has its own.
    pub(crate) signature: Option<Signature>,
    /// Nothing if the values are laid out as a `Func`.
    pub(crate) body: Option<Body>,
}

/// Which way values pass through an end of a channel.
///
/// ```
/// # #[cfg(feature = "std")] {
/// use rtype::{Direction, Type};
///
/// assert_eq!(Type::of::<std::sync::mpsc::Sender<u8>>().direction()?, Direction::Send);
/// # }
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg(feature = "std")]
pub enum Direction {
    /// Into the channel.
    Send,
    /// Out of the channel.
    Recv,
}

/// An end of a channel.
pub(crate) struct ChanShape {
    pub(crate) element: Edge,
    #[cfg(feature = "std")]
    pub(crate) end: crate::call::channel::End,
}
