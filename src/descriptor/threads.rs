//! What the compiler has proved about a type's `Send` and `Sync`.
//!
//! Fields do not tell, since an `unsafe impl Send` may ask more than they do. So each answer comes
//! from a probe. A generic type is also probed with stand-ins for its parameters, which says what
//! holds whenever its arguments are `Send`, or `Send` and `Sync`.

use core::convert::Infallible;
use core::fmt;
use core::marker::PhantomData;

use super::natives::{Natives, Probe};
use super::{Argument, Descriptor, Name, Reflect, pointer};

pub(crate) const SEND: u8 = 1;
pub(crate) const SYNC: u8 = 2;

/// Three sets of the bits [`SEND`] and [`SYNC`].
#[derive(Clone, Copy)]
pub(crate) struct Threads(u8);

impl Threads {
    pub(crate) const UNKNOWN: Self = Self(0);

    /// What holds for the type, given what holds for all its arguments.
    pub(crate) fn given(self, arguments: impl FnOnce() -> u8) -> u8 {
        let [always, if_send, if_shared] = [0, 2, 4].map(|shift| self.0 >> shift & (SEND | SYNC));
        match (if_send | if_shared) & !always {
            0 => always,
            _ => match arguments() {
                SEND => always | if_send,
                both if both == SEND | SYNC => always | if_send | if_shared,
                _ => always,
            },
        }
    }
}

impl Descriptor {
    /// Records what [`__threads`](crate::__threads) says of the type.
    pub const fn with_threads(mut self, always: u8) -> Self {
        self.threads.0 |= always;
        self
    }

    /// Records what it says with [`Sent`], and with [`Shared`], for each of that many type
    /// parameters. That is of no use unless the name lists them all.
    pub const fn with_threads_if(mut self, parameters: usize, if_send: u8, if_shared: u8) -> Self {
        let (mut rest, mut listed) = (self.name.arguments, 0);
        while let [argument, later @ ..] = rest {
            listed += !matches!(argument, Argument::Const(_)) as usize;
            rest = later;
        }
        if listed == parameters {
            self.threads.0 |= if_send << 2 | if_shared << 4;
        }
        self
    }
}

/// The bits of the traits that a type is known to have at the place of the call.
#[doc(hidden)]
#[macro_export]
macro_rules! __threads {
    ($ty:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::Absent as _;
        <$crate::__private::Probe<$ty>>::SEND | <$crate::__private::Probe<$ty>>::SYNC
    }};
}

/// A shorter name for [`__threads`].
macro_rules! threads {
    ($ty:ty) => {
        $crate::__threads!($ty)
    };
}

impl<T: ?Sized + Send> Probe<T> {
    /// Whether `T` is `Send`.
    pub const SEND: u8 = SEND;
}

impl<T: ?Sized + Sync> Probe<T> {
    /// Whether `T` is `Sync`.
    pub const SYNC: u8 = SYNC;
}

/// A generic type, for those `Arguments` that meet its bounds.
pub trait Instance<Arguments> {
    /// The type with them.
    type Of: ?Sized;
}

impl<Item: Instance<Arguments, Of: Send>, Arguments> Probe<(Item, Arguments)> {
    /// Whether that instance exists and is `Send`.
    pub const INSTANCE_SEND: u8 = SEND;
}

impl<Item: Instance<Arguments, Of: Sync>, Arguments> Probe<(Item, Arguments)> {
    /// Whether that instance exists and is `Sync`.
    pub const INSTANCE_SYNC: u8 = SYNC;
}

/// Stands for a `T` that is `Send`, and also `Sync` if it `IS_SYNC`. Every other trait that it has,
/// `T` has too, so what is proved of it holds for such a `T`.
///
/// Invariant: it has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Assumed<T: ?Sized, const IS_SYNC: bool>(Infallible, PhantomData<*const ()>, T);

// SAFETY: by the invariant.
unsafe impl<T: ?Sized, const IS_SYNC: bool> Send for Assumed<T, IS_SYNC> {}
// SAFETY: likewise.
unsafe impl<T: ?Sized> Sync for Assumed<T, true> {}

impl<T: Default, const IS_SYNC: bool> Default for Assumed<T, IS_SYNC> {
    fn default() -> Self {
        unreachable!("it only stands in bounds")
    }
}

impl<T: ?Sized + fmt::Display, const IS_SYNC: bool> fmt::Display for Assumed<T, IS_SYNC> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {}
    }
}

// SAFETY: the descriptor is made for `Self`, which is taken to borrow.
unsafe impl<T: Reflect, const IS_SYNC: bool> Reflect for Assumed<T, IS_SYNC> {
    const DESCRIPTOR: &'static Descriptor =
        &Descriptor::opaque::<Self>(Name::new("rtype", "Assumed", &[]), Natives::NONE);
    const BORROWS: bool = true;
    type Sizing = pointer::Thin;
}

/// A stand-in for a `T` that is `Send`.
pub type Sent<T> = Assumed<T, false>;
/// A stand-in for a `T` that is `Send` and `Sync`.
pub type Shared<T> = Assumed<T, true>;
