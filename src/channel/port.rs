//! Sending and receiving through a reflected end of a channel.

use core::fmt;

use crate::descriptor::behaviour::{Direction, Stall, When};
use crate::error::error;
use crate::value::place::native::Port;
use crate::{Any, Error, Reflect, Type, Value};

impl Port<'_> {
    pub(crate) fn accepts(self, value: &Any) -> Result<(), Error> {
        let element = self.element();
        let fits = element.same_values(value.ty()) || element.is::<Any>();
        if fits { Ok(()) } else { Err(element.mismatch(value.ty())) }
    }

    pub(crate) fn send(self, mut value: Any, when: When<'_>) -> Result<(), SendError> {
        if let Err(error) = self.accepts(&value) {
            return Err(SendError { error, value });
        }
        let wrappers =
            usize::from(!self.element().same_values(value.ty())) + usize::from(self.end().is_boxed);
        for _ in 0..wrappers {
            value = Any::new(value);
        }
        let Err((stall, mut value)) = self.put(value, when) else { return Ok(()) };
        for _ in 0..wrappers {
            value = value.take().expect("it was wrapped above");
        }
        Err(SendError { error: self.stalled(stall), value })
    }

    pub(crate) fn recv(self, when: When<'_>) -> Result<Any, Error> {
        self.take(when, |stall| self.stalled(stall))
    }

    #[cold]
    fn stalled(self, stall: Stall) -> Error {
        let ty = self.ty();
        match (stall, self.end().direction) {
            (Stall::Disconnected, _) => error!(Disconnected, "the other end of the `{ty}` is gone"),
            (Stall::NotReady, Direction::Send) => error!(Busy, "the `{ty}` is full"),
            (Stall::NotReady, Direction::Recv) => error!(Busy, "the `{ty}` is empty"),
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
