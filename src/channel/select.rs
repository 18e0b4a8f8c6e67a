//! The channels of `crossbeam-channel`, and waiting on several at once.

use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use crossbeam_channel::{Receiver, SelectedOperation, Sender, TryRecvError, TrySendError};

use super::port::SendError;
use crate::descriptor::behaviour::{ChanShape, Direction, End, Receives, Sends, Stall, When};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Edge};
use crate::error::error;
use crate::value::place::native::Port;
use crate::{__natives, Any, Error, Kind, Reflect, Value};

impl<T> Sends for Sender<T> {
    type Element = T;

    fn put(&self, element: T, when: When<'_>) -> Result<(), (T, Stall)> {
        let sent = match when {
            When::Ready => self.send(element).map_err(Into::into),
            When::Now => self.try_send(element),
            When::Selected(operation) => operation.send(self, element).map_err(Into::into),
        };
        sent.map_err(|error: TrySendError<T>| {
            let stall = if error.is_full() { Stall::NotReady } else { Stall::Disconnected };
            (error.into_inner(), stall)
        })
    }
}

impl<T> Receives for Receiver<T> {
    type Element = T;

    fn get(&self, when: When<'_>) -> Result<T, Stall> {
        let received: Result<T, TryRecvError> = match when {
            When::Ready => self.recv().map_err(Into::into),
            When::Now => self.try_recv(),
            When::Selected(operation) => operation.recv(self).map_err(Into::into),
        };
        received
            .map_err(|error| if error.is_empty() { Stall::NotReady } else { Stall::Disconnected })
    }
}

channel_ends! {
    "crossbeam_channel" crossbeam_channel:
    Sender = End::watched_sending::<T>();
    Receiver = End::watched_receiving::<T>();
}

/// Waits for the first of several channel operations that are chosen at run time.
///
/// It takes the ends of `crossbeam-channel` and those from
/// [`Type::make_channel`](crate::Type::make_channel). A case that receives stays for the next
/// wait, and one that sends is over once it has been chosen.
///
/// ```
/// use rtype::{Select, Type};
///
/// let (_numbers, number) = Type::make_channel(Type::of::<u8>(), None)?;
/// let (flags, flag) = Type::make_channel(Type::of::<bool>(), None)?;
/// flags.value().send(true)?;
///
/// let mut select = Select::new();
/// select.recv(number.value())?;
/// let second = select.recv(flag.value())?;
/// let selected = select.wait()?;
/// assert_eq!(selected.index(), second);
/// assert!(selected.into_result()?.take::<bool>()?);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Default)]
pub struct Select<'a> {
    select: crossbeam_channel::Select<'a>,
    /// By index; nothing for a case that is over.
    cases: Vec<Option<Case<'a>>>,
}

struct Case<'a> {
    port: Port<'a>,
    to_send: Option<Any>,
}

impl<'a> Select<'a> {
    /// A selection without cases.
    ///
    /// ```
    /// # use rtype::{ErrorKind, Select};
    /// assert_eq!(Select::new().wait().unwrap_err().kind(), ErrorKind::NotFound);
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a case that receives from `channel`, and gives its index.
    ///
    /// ```
    /// # use rtype::{Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// assert_eq!(select.recv(Value::of(&receiver))?, 0);
    /// assert!(select.recv(Value::of(&sender)).is_err());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::recv`], and `Unsupported` for an end of `std::sync::mpsc`.
    pub fn recv(&mut self, channel: Value<'a>) -> Result<usize, Error> {
        let port = Port::of(channel, Direction::Recv)?;
        let index = port.watch(&mut self.select)?;
        self.cases.push(Some(Case { port, to_send: None }));
        Ok(index)
    }

    /// Adds a case that sends `value` to `channel`, and gives its index.
    ///
    /// ```
    /// # use rtype::{Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// select.send(Value::of(&sender), 7u8)?;
    /// select.wait()?;
    /// assert_eq!(receiver.recv(), Ok(7));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::send`], and `Unsupported` for an end of `std::sync::mpsc`.
    pub fn send<T: Reflect + 'static>(
        &mut self,
        channel: Value<'a>,
        value: T,
    ) -> Result<usize, SendError> {
        let value = channel.parcel(value);
        let watched = Port::of(channel, Direction::Send).and_then(|port| {
            port.accepts(&value)?;
            Ok((port, port.watch(&mut self.select)?))
        });
        match watched {
            Ok((port, index)) => {
                self.cases.push(Some(Case { port, to_send: Some(value) }));
                Ok(index)
            }
            Err(error) => Err(SendError { error, value }),
        }
    }

    /// Ends the case at `index`, and gives the value that it has not sent, if any.
    ///
    /// ```
    /// # use rtype::{Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// let case = select.send(Value::of(&sender), 7u8)?;
    /// assert_eq!(select.remove(case).unwrap().take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn remove(&mut self, index: usize) -> Option<Any> {
        let case = self.cases.get_mut(index)?.take()?;
        self.select.remove(index);
        case.to_send
    }

    /// Waits until a case is ready, and runs it. Of several, one is chosen at random.
    ///
    /// ```
    /// # use rtype::{Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// let case = select.recv(Value::of(&receiver))?;
    /// std::thread::spawn(move || sender.send(7));
    /// assert_eq!(select.wait()?.index(), case);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound` if there is no case.
    pub fn wait(&mut self) -> Result<Selected, Error> {
        self.run(|select| Some(select.select()))
    }

    /// As [`wait`](Self::wait), for at most `timeout`. Zero is Go's `default` case.
    ///
    /// ```
    /// # use rtype::{ErrorKind, Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// select.recv(Value::of(&receiver))?;
    /// let error = select.wait_for(std::time::Duration::ZERO).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Busy);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Also `Busy` if no case was ready in time.
    pub fn wait_for(&mut self, timeout: Duration) -> Result<Selected, Error> {
        self.run(|select| select.select_timeout(timeout).ok())
    }

    fn run(
        &mut self,
        choose: impl FnOnce(&mut crossbeam_channel::Select<'a>) -> Option<SelectedOperation<'a>>,
    ) -> Result<Selected, Error> {
        if self.cases.iter().all(Option::is_none) {
            return Err(error!(NotFound, "the selection has no case to wait for"));
        }
        let operation = choose(&mut self.select).ok_or_else(|| error!(Busy, "no case is ready"))?;
        let index = operation.index();
        let case = self.cases[index].as_mut().expect("a case that is over is not watched");
        let (port, when) = (case.port, When::Selected(operation));
        let outcome = match case.to_send.take() {
            None => port.recv(when).map_err(|error| SendError { error, value: Any::empty() }),
            Some(value) => {
                let sent = port.send(value, when);
                self.remove(index);
                sent.map(|()| Any::empty())
            }
        };
        Ok(Selected { index, outcome })
    }
}

impl fmt::Debug for Select<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.cases.iter().flatten().map(|case| case.port.ty())).finish()
    }
}

/// The case that a [`Select`] ran.
///
/// ```
/// use rtype::Type;
///
/// let (sender, receiver) = Type::make_channel(Type::of::<u8>(), None)?;
/// sender.value().send(7u8)?;
/// let mut select = rtype::Select::new();
/// let case = select.recv(receiver.value())?;
/// assert_eq!(select.wait()?.index(), case);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug)]
pub struct Selected {
    index: usize,
    outcome: Result<Any, SendError>,
}

impl Selected {
    /// The index of the case.
    ///
    /// ```
    /// # use rtype::{Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// select.recv(Value::of(&receiver))?;
    /// select.send(Value::of(&sender), 7u8)?;
    /// assert_eq!(select.wait()?.index(), 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn index(&self) -> usize {
        self.index
    }

    /// The value that was received, or the empty `Any` if one was sent.
    ///
    /// ```
    /// # use rtype::{Select, Value};
    /// # let (sender, receiver) = crossbeam_channel::unbounded::<u8>();
    /// let mut select = Select::new();
    /// select.recv(Value::of(&receiver))?;
    /// sender.send(7).unwrap();
    /// assert_eq!(select.wait()?.into_result()?.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Disconnected`, with the value that was not sent, or the empty `Any` for a receiving case.
    pub fn into_result(self) -> Result<Any, SendError> {
        self.outcome
    }
}
