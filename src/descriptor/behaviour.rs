//! What a type can do: its methods and interfaces, and the shapes of functions and channels.

use core::task::{Context, Poll};

use super::address::Address;
use super::attr::Attr;
use super::signature::Signature;
use super::{Descriptor, Edge};

#[cfg(feature = "std")]
pub(crate) use self::end::{End, Receives, Sends, Stall, When};

/// The methods and interfaces of a type.
pub struct Behaviour {
    /// One list for each `#[rtype::methods]` block.
    pub(crate) blocks: &'static [&'static [MethodDef]],
    pub(crate) implementations: &'static [Option<Implementation>],
    pub(crate) future: Option<FutureShape>,
}

/// A boxed future.
#[derive(Clone, Copy)]
pub(crate) struct FutureShape {
    pub(crate) output: Edge,
    pub(crate) poll: PollFn,
}

/// Polls a future. If it is ready, `take` becomes the owner of the output at that address.
type PollFn = unsafe fn(*mut u8, &mut Context<'_>, take: &mut dyn FnMut(*const u8)) -> Poll<()>;

impl Behaviour {
    /// No methods and no interfaces.
    pub const NONE: Self = Self::new(&[], &[]);

    /// These methods, and those of `implementations` that exist.
    pub const fn new(
        blocks: &'static [&'static [MethodDef]],
        implementations: &'static [Option<Implementation>],
    ) -> Self {
        Self { blocks, implementations, future: None }
    }

    pub(super) const fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.implementations.is_empty() && self.future.is_none()
    }
}

/// A method or associated function. Its thunk checks the arguments by itself.
pub struct MethodDef {
    pub(crate) name: &'static str,
    pub(crate) docs: Option<&'static str>,
    pub(crate) signature: Signature,
    pub(crate) attrs: &'static [Attr],
    pub(crate) thunk: Thunk,
}

/// The code of a method. Its real type names values, so it is erased on this floor.
///
/// Invariant: it is a `call::frame::TypedThunk<()>`.
#[derive(Clone, Copy)]
pub(crate) struct Thunk(unsafe fn());

/// The code that calls a function pointer, erased as a [`Thunk`] is.
///
/// Invariant: it is a `call::frame::BodyByPointer`, or for an unsized type a
/// `fn() -> &'static call::closure::Table`.
#[derive(Clone, Copy)]
pub(crate) struct Body(unsafe fn());

macro_rules! erased_code {
    ($($ty:ident)*) => {$(
        impl $ty {
            /// # Safety
            ///
            /// `code` must be a function of the type that the invariant names.
            pub(crate) const unsafe fn new(code: unsafe fn()) -> Self {
                Self(code)
            }

            #[inline(always)]
            pub(crate) fn code(self) -> unsafe fn() {
                self.0
            }
        }
    )*};
}

erased_code!(Thunk Body);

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
    pub(crate) end: End,
}

#[cfg(feature = "std")]
mod end {
    use super::Direction;

    /// When an operation takes place.
    pub(crate) enum When<'s> {
        /// As soon as the channel is ready.
        Ready,
        /// Now, or not at all.
        Now,
        #[cfg(feature = "crossbeam-channel")]
        Selected(crossbeam_channel::SelectedOperation<'s>),
        #[cfg(not(feature = "crossbeam-channel"))]
        #[allow(dead_code, reason = "keeps the lifetime")]
        Selected(&'s core::convert::Infallible),
    }

    /// Why an operation did not take place.
    #[derive(Clone, Copy)]
    pub(crate) enum Stall {
        NotReady,
        Disconnected,
    }

    /// The erased operations of an end.
    #[derive(Clone, Copy)]
    pub(crate) struct End {
        pub(crate) direction: Direction,
        /// Whether each element travels in an `Any`, as in a channel that was made at run time.
        pub(crate) is_boxed: bool,
        /// Moves an element from or to the second address, which is as it was after a stall.
        pub(crate) transfer: unsafe fn(*const u8, *mut u8, When<'_>) -> Result<(), Stall>,
        /// Adds the operation to a selection, which the end must outlive.
        #[cfg(feature = "crossbeam-channel")]
        pub(crate) watch: Option<Watch>,
    }

    #[cfg(feature = "crossbeam-channel")]
    pub(crate) type Watch = unsafe fn(*const u8, &mut crossbeam_channel::Select<'_>) -> usize;

    /// The typed form of a sending [`End`].
    pub(crate) trait Sends {
        type Element;

        fn put(&self, element: Self::Element, when: When<'_>)
        -> Result<(), (Self::Element, Stall)>;
    }

    /// The typed form of a receiving [`End`].
    pub(crate) trait Receives {
        type Element;

        fn get(&self, when: When<'_>) -> Result<Self::Element, Stall>;
    }

    impl End {
        pub(crate) const fn sending<C: Sends>() -> Self {
            Self::new(Direction::Send, |end, place, when| {
                let place = place.cast::<C::Element>();
                // SAFETY: by the contract of erased functions.
                let (end, element) = unsafe { (&*end.cast::<C>(), place.read()) };
                end.put(element, when).map_err(|(element, stall)| {
                    // SAFETY: it goes back to where it was moved from.
                    unsafe { place.write(element) };
                    stall
                })
            })
        }

        pub(crate) const fn receiving<C: Receives>() -> Self {
            Self::new(Direction::Recv, |end, place, when| {
                // SAFETY: by the contract of erased functions.
                let element = unsafe { &*end.cast::<C>() }.get(when)?;
                // SAFETY: likewise.
                unsafe { place.cast::<C::Element>().write(element) };
                Ok(())
            })
        }

        const fn new(
            direction: Direction,
            transfer: unsafe fn(*const u8, *mut u8, When<'_>) -> Result<(), Stall>,
        ) -> Self {
            Self {
                direction,
                is_boxed: false,
                transfer,
                #[cfg(feature = "crossbeam-channel")]
                watch: None,
            }
        }
    }

    /// Adding ends to a selection.
    #[cfg(feature = "crossbeam-channel")]
    mod watching {
        use crossbeam_channel::{Receiver, Select, Sender};

        use super::End;

        /// Lets the selection's lifetime, which `T` is not known to outlive, be any that `T` does.
        ///
        /// # Safety
        ///
        /// What is added to the result must outlive the use of `select`.
        unsafe fn shortened<'r, 'short>(select: &'r mut Select<'_>) -> &'r mut Select<'short> {
            // SAFETY: the types differ only in a lifetime, which bounds the ends that are added, and
            // the caller keeps those alive.
            unsafe { &mut *core::ptr::from_mut(select).cast() }
        }

        impl End {
            pub(crate) const fn watched_sending<T>() -> Self {
                let mut end = Self::sending::<Sender<T>>();
                end.watch =
                    // SAFETY: by the contract of `End::watch`.
                    Some(|end, select| unsafe { shortened(select).send(&*end.cast::<Sender<T>>()) });
                end
            }

            pub(crate) const fn watched_receiving<T>() -> Self {
                let mut end = Self::receiving::<Receiver<T>>();
                end.watch =
                    // SAFETY: by the contract of `End::watch`.
                    Some(|end, select| unsafe { shortened(select).recv(&*end.cast::<Receiver<T>>()) });
                end
            }
        }
    }
}
