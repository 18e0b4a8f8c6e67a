//! The ends of channels.

#![allow(unsafe_code)]

use core::fmt;
use core::mem::ManuallyDrop;
use std::sync::mpsc;

use crate::descriptor::behaviour::{ChanShape, Direction};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Edge, flag};
use crate::error::error;
use crate::value::flags::Tag;
use crate::value::place::{Place, Shared};
use crate::{__natives, Any, Error, Kind, Owned, Reflect, Type, Value};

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

    fn put(&self, element: Self::Element, when: When<'_>) -> Result<(), (Self::Element, Stall)>;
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

impl<T> Sends for mpsc::Sender<T> {
    type Element = T;

    fn put(&self, element: T, _: When<'_>) -> Result<(), (T, Stall)> {
        self.send(element).map_err(|error| (error.0, Stall::Disconnected))
    }
}

impl<T> Sends for mpsc::SyncSender<T> {
    type Element = T;

    fn put(&self, element: T, when: When<'_>) -> Result<(), (T, Stall)> {
        let sent = match when {
            When::Ready => self.send(element).map_err(Into::into),
            _ => self.try_send(element),
        };
        sent.map_err(|error| match error {
            mpsc::TrySendError::Full(element) => (element, Stall::NotReady),
            mpsc::TrySendError::Disconnected(element) => (element, Stall::Disconnected),
        })
    }
}

impl<T> Receives for mpsc::Receiver<T> {
    type Element = T;

    fn get(&self, when: When<'_>) -> Result<T, Stall> {
        let received = match when {
            When::Ready => self.recv().map_err(Into::into),
            _ => self.try_recv(),
        };
        received.map_err(|error| match error {
            mpsc::TryRecvError::Empty => Stall::NotReady,
            mpsc::TryRecvError::Disconnected => Stall::Disconnected,
        })
    }
}

/// Reflects the ends of a kind of channel.
macro_rules! channel_ends {
    ($module:literal $path:ident: $($ident:ident = $end:expr;)*) => {
        reflect! {$(
            impl<T> $path::$ident<T> = Descriptor::sized::<Self>(
                name!($module, stringify!($ident), T),
                Kind::Chan,
                Shape::Chan(const { &ChanShape { element: Edge::to::<T>(), end: $end } }),
            )
            .with_natives(__natives!(Self));
        )*}
    };
}

channel_ends! {
    "std::sync::mpsc" mpsc:
    Sender = End::sending::<Self>();
    SyncSender = End::sending::<Self>();
    Receiver = End::receiving::<Self>();
}

/// A usable end of a channel, whose direction has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Port<'a> {
    pub(crate) place: Place<'a, Shared>,
    shape: &'static ChanShape,
}

impl<'a> Port<'a> {
    pub(crate) fn of(value: Value<'a>, direction: Direction) -> Result<Self, Error> {
        let place = value.0.peeled()?;
        match (place.shape(), direction) {
            (Shape::Chan(shape), _) if shape.end.direction == direction => {
                place.tag().require_usable().map(|()| Self { place, shape })
            }
            (_, Direction::Send) => Err(place.ty().is_not("the sending end of a channel")),
            (_, Direction::Recv) => Err(place.ty().is_not("the receiving end of a channel")),
        }
    }

    fn element(self) -> Type {
        Type(self.shape.element.get())
    }

    pub(crate) fn accepts(self, value: &Any) -> Result<(), Error> {
        let element = self.element();
        let fits = element.same_values(value.ty()) || element.is::<Any>();
        if fits { Ok(()) } else { Err(element.mismatch(value.ty())) }
    }

    pub(crate) fn send(self, mut value: Any, when: When<'_>) -> Result<(), SendError> {
        if let Err(error) = self.accepts(&value) {
            return Err(SendError { error, value });
        }
        let wrappers = usize::from(!self.element().same_values(value.ty()))
            + usize::from(self.shape.end.is_boxed);
        for _ in 0..wrappers {
            value = Any::new(value);
        }
        let mut value = ManuallyDrop::new(value);
        let (end, element) = (self.place.address().data, value.value_mut().0.address().data);
        // SAFETY: the end and the value are exact, and the value is what the channel carries.
        let sent = unsafe { (self.shape.end.transfer)(end, element, when) };
        let mut value = ManuallyDrop::into_inner(value);
        let Err(stall) = sent else {
            // SAFETY: the channel has the value, so only its memory is left to free.
            unsafe { Owned::from(value).move_out(|_| ()) };
            return Ok(());
        };
        for _ in 0..wrappers {
            value = value.take().expect("it was wrapped above");
        }
        Err(SendError { error: self.stalled(stall), value })
    }

    pub(crate) fn recv(self, when: When<'_>) -> Result<Any, Error> {
        let End { is_boxed, transfer, .. } = self.shape.end;
        let carried = if is_boxed { Type::of::<Any>() } else { self.element() };
        let receive = |place| {
            // SAFETY: the end is exact, and the place has room for what the channel carries.
            unsafe { transfer(self.place.address().data, place, when) }
                .map_err(|stall| self.stalled(stall))
        };
        // SAFETY: the elements of an exact channel are `'static`.
        let owned = unsafe { Owned::emplace(Tag::new(carried.0, flag::EXACT), receive) }?;
        let value = if is_boxed { owned.take() } else { owned.into_any() }?;
        Ok(value.secret_if(self.place.tag().has(flag::SECRET)))
    }

    #[cold]
    fn stalled(self, stall: Stall) -> Error {
        let ty = self.place.ty();
        match (stall, self.shape.end.direction) {
            (Stall::Disconnected, _) => error!(Disconnected, "the other end of the `{ty}` is gone"),
            (Stall::NotReady, Direction::Send) => error!(Busy, "the `{ty}` is full"),
            (Stall::NotReady, Direction::Recv) => error!(Busy, "the `{ty}` is empty"),
        }
    }
}

/// Adding ends to a selection.
#[cfg(feature = "crossbeam-channel")]
mod watching {
    use crossbeam_channel::{Receiver, Select, Sender};

    use super::{End, Error, Port, error};

    /// Lets the selection's lifetime, which `T` is not known to outlive, be any that `T` does.
    ///
    /// # Safety
    ///
    /// What is added to the result must outlive the use of `select`.
    unsafe fn shortened<'r, 'short>(select: &'r mut Select<'_>) -> &'r mut Select<'short> {
        // SAFETY: the caller's obligation.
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

    impl<'a> Port<'a> {
        /// Adds this end to `select`, and gives the index of its case.
        pub(crate) fn watch(self, select: &mut Select<'a>) -> Result<usize, Error> {
            let watch = self.shape.end.watch.ok_or_else(|| {
                let ty = self.place.ty();
                error!(
                    Unsupported,
                    "a `{ty:?}` cannot be selected; use a `crossbeam-channel` channel"
                )
            })?;
            // SAFETY: the function is the end's own, and the end is borrowed for `'a`.
            Ok(unsafe { watch(self.place.address().data, select) })
        }
    }
}

/// An [`Error`], and the value that was not sent. `?` turns it into the `Error`.
///
/// ```
/// use rtype::{ErrorKind, Value};
///
/// let (sender, _receiver) = std::sync::mpsc::sync_channel::<u8>(0);
/// let unsent = Value::of(&sender).try_send(7u8).unwrap_err();
/// assert_eq!(unsent.error().kind(), ErrorKind::Busy);
/// assert_eq!(unsent.into_value().take::<u8>()?, 7);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug)]
pub struct SendError {
    pub(crate) error: Error,
    pub(crate) value: Any,
}

impl SendError {
    /// What went wrong.
    ///
    /// ```
    /// # use rtype::{ErrorKind, Value};
    /// let (sender, _) = std::sync::mpsc::channel::<u8>();
    /// let unsent = Value::of(&sender).send(7u8).unwrap_err();
    /// assert_eq!(unsent.error().kind(), ErrorKind::Disconnected);
    /// ```
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The value.
    ///
    /// ```
    /// # use rtype::Value;
    /// let (sender, _) = std::sync::mpsc::channel::<u8>();
    /// let unsent = Value::of(&sender).send(7u8).unwrap_err();
    /// assert_eq!(unsent.into_value().take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn into_value(self) -> Any {
        self.value
    }
}

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl core::error::Error for SendError {}

impl From<SendError> for Error {
    fn from(unsent: SendError) -> Self {
        unsent.error
    }
}

/// # Channels
///
/// Each of these gives `TypeMismatch` for the wrong kind, end or element, `Disconnected` if the
/// other end is gone, `ReadOnly` in a private field, and `Lifetime` unless the end is exact.
///
/// ```
/// use rtype::Value;
///
/// let (sender, receiver) = std::sync::mpsc::channel::<u8>();
/// Value::of(&sender).send(7u8)?;
/// assert_eq!(Value::of(&receiver).recv()?.take::<u8>()?, 7);
/// assert!(Value::of(&receiver).try_recv().is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
impl Value<'_> {
    /// Sends `value`, or what it holds if it is an [`Any`], and waits for room.
    ///
    /// ```
    /// # use rtype::{Any, Value};
    /// let (sender, receiver) = std::sync::mpsc::channel::<u8>();
    /// Value::of(&sender).send(Any::new(7u8))?;
    /// assert_eq!(receiver.recv(), Ok(7));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// With the value: `Disconnected` if the receiver is gone, `TypeMismatch` for its type or if
    /// this is no sending end, and `ReadOnly` or `Lifetime` as for [`downcast`](Self::downcast).
    pub fn send<T: Reflect + 'static>(self, value: T) -> Result<(), SendError> {
        self.send_any(self.parcel(value), When::Ready)
    }

    /// As [`send`](Self::send), but gives `Busy` where that would wait.
    ///
    /// ```
    /// # use rtype::Value;
    /// let (sender, _receiver) = std::sync::mpsc::sync_channel::<u8>(1);
    /// assert!(Value::of(&sender).try_send(1u8).is_ok());
    /// assert!(Value::of(&sender).try_send(2u8).is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy` if the channel is full, and as for [`send`](Self::send).
    pub fn try_send<T: Reflect + 'static>(self, value: T) -> Result<(), SendError> {
        self.send_any(self.parcel(value), When::Now)
    }

    /// `value` in an `Any`, which is unwrapped unless it is the very type of the elements.
    pub(crate) fn parcel<T: Reflect + 'static>(self, value: T) -> Any {
        let element = self.0.peeled().ok().and_then(|end| end.ty().held());
        if element.is_some_and(Type::is::<T>) { Any::new(value) } else { Any::absorb(value) }
    }

    fn send_any(self, value: Any, when: When<'_>) -> Result<(), SendError> {
        match Port::of(self, Direction::Send) {
            Ok(port) => port.send(value, when),
            Err(error) => Err(SendError { error, value }),
        }
    }

    /// Waits for the next value.
    ///
    /// ```
    /// # use rtype::Value;
    /// let (sender, receiver) = std::sync::mpsc::channel::<u8>();
    /// std::thread::spawn(move || sender.send(7));
    /// assert_eq!(Value::of(&receiver).recv()?.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Disconnected` if the channel is empty and every sender is gone, `TypeMismatch` if this is
    /// no receiving end, and `ReadOnly` or `Lifetime` as for [`downcast`](Self::downcast).
    pub fn recv(self) -> Result<Any, Error> {
        Port::of(self, Direction::Recv)?.recv(When::Ready)
    }

    /// As [`recv`](Self::recv), but gives `Busy` where that would wait.
    ///
    /// ```
    /// # use rtype::{ErrorKind, Value};
    /// let (_sender, receiver) = std::sync::mpsc::channel::<u8>();
    /// assert_eq!(Value::of(&receiver).try_recv().unwrap_err().kind(), ErrorKind::Busy);
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy` if the channel is empty, and as for [`recv`](Self::recv).
    pub fn try_recv(self) -> Result<Any, Error> {
        Port::of(self, Direction::Recv)?.recv(When::Now)
    }
}
