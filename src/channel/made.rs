//! Channel types and channels that are made at run time. Their elements travel in `Any`s.

use alloc::boxed::Box;
use alloc::vec;

use self::backing::{Receiver, Sender};
use crate::descriptor::behaviour::{ChanShape, Direction, End};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Argument, Descriptor, Edge, Name};
use crate::error::error;
use crate::runtime_types::intern::{Token, intern};
use crate::value::build::slot::require_sized;
use crate::{__natives, Any, Error, Kind, Type};

/// A bounded channel allocates all its room at once.
const MOST_CAPACITY: usize = 1 << 24;

/// These can take part in a selection.
#[cfg(feature = "crossbeam-channel")]
mod backing {
    use super::{Any, End};

    pub(super) type Sender = crossbeam_channel::Sender<Any>;
    pub(super) type Receiver = crossbeam_channel::Receiver<Any>;
    pub(super) const SENDING: End = End::watched_sending::<Any>();
    pub(super) const RECEIVING: End = End::watched_receiving::<Any>();

    pub(super) fn open(capacity: Option<usize>) -> (Sender, Receiver) {
        capacity.map_or_else(crossbeam_channel::unbounded, crossbeam_channel::bounded)
    }
}

#[cfg(not(feature = "crossbeam-channel"))]
mod backing {
    use std::sync::mpsc;

    use super::{Any, End};
    use crate::descriptor::behaviour::{Sends, Stall, When};

    #[derive(Clone, Debug)]
    pub(super) enum Sender {
        Unbounded(mpsc::Sender<Any>),
        Bounded(mpsc::SyncSender<Any>),
    }

    pub(super) type Receiver = mpsc::Receiver<Any>;
    pub(super) const SENDING: End = End::sending::<Sender>();
    pub(super) const RECEIVING: End = End::receiving::<Receiver>();

    impl Sends for Sender {
        type Element = Any;

        fn put(&self, element: Any, when: When<'_>) -> Result<(), (Any, Stall)> {
            match self {
                Self::Unbounded(sender) => sender.put(element, when),
                Self::Bounded(sender) => sender.put(element, when),
            }
        }
    }

    pub(super) fn open(capacity: Option<usize>) -> (Sender, Receiver) {
        let Some(capacity) = capacity else {
            let (sender, receiver) = mpsc::channel();
            return (Sender::Unbounded(sender), receiver);
        };
        let (sender, receiver) = mpsc::sync_channel(capacity);
        (Sender::Bounded(sender), receiver)
    }
}

/// # Channels
///
/// ```
/// use rtype::{Direction, Type};
///
/// let element = Type::of::<String>();
/// let (sender, receiver) = Type::make_channel(element, Some(1))?;
/// assert_eq!(sender.ty(), Type::channel_of(element, Direction::Send)?);
/// assert_eq!(receiver.ty().direction()?, Direction::Recv);
/// sender.value().send(String::from("hi"))?;
/// assert_eq!(receiver.value().recv()?.take::<String>()?, "hi");
/// # Ok::<(), rtype::Error>(())
/// ```
impl Type {
    /// Which end of a channel this is. [`element`](Self::element) tells what it carries.
    ///
    /// ```
    /// # use rtype::{Direction, Type};
    /// assert_eq!(Type::of::<std::sync::mpsc::Receiver<u8>>().direction()?, Direction::Recv);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    pub fn direction(self) -> Result<Direction, Error> {
        match self.shape() {
            Shape::Chan(shape) => Ok(shape.end.direction),
            _ => Err(self.is_not("an end of a channel")),
        }
    }

    /// The type of one end of the channels that [`make_channel`](Self::make_channel) makes: Go's
    /// `ChanOf`.
    ///
    /// ```
    /// # use rtype::{Direction, Type};
    /// assert_eq!(Type::channel_of(Type::of::<u8>(), Direction::Recv)?.name(), "<-chan u8");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` if `element` is not sized, or `TooLarge` past the limit on run-time types.
    pub fn channel_of(element: Type, direction: Direction) -> Result<Type, Error> {
        require_sized(element)?;
        let pattern = match direction {
            Direction::Send => "chan<- {}",
            Direction::Recv => "<-chan {}",
        };
        intern(vec![Token::Text(pattern.into()), Token::Type(element)], || {
            let element = Edge::Direct(element.0);
            let name = Name::pattern(pattern, vec![Argument::Type(element)].leak());
            let shape = |end: End| {
                let end = End { is_boxed: true, ..end };
                Shape::Chan(Box::leak(Box::new(ChanShape { element, end })))
            };
            let descriptor = match direction {
                Direction::Send => {
                    Descriptor::sized::<Sender>(name, Kind::Chan, shape(backing::SENDING))
                        .with_natives(__natives!(Sender))
                }
                Direction::Recv => {
                    Descriptor::sized::<Receiver>(name, Kind::Chan, shape(backing::RECEIVING))
                        .with_natives(__natives!(Receiver))
                }
            };
            Ok(descriptor.carried())
        })
    }

    /// The sending and the receiving end of a new channel of `element`s, which is unbounded
    /// without a `capacity`: Go's `MakeChan`. [`Any::into_send`] takes an end to another thread.
    ///
    /// ```
    /// # use rtype::Type;
    /// let (sender, receiver) = Type::make_channel(Type::of::<u8>(), None)?;
    /// sender.value().send(7u8)?;
    /// assert_eq!(receiver.value().recv()?.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`channel_of`](Self::channel_of), and `TooLarge` for a capacity past 2²⁴.
    pub fn make_channel(element: Type, capacity: Option<usize>) -> Result<(Any, Any), Error> {
        if capacity.is_some_and(|capacity| capacity > MOST_CAPACITY) {
            return Err(error!(TooLarge, "a channel has room for at most {MOST_CAPACITY} values"));
        }
        let (sender, receiver) = backing::open(capacity);
        Ok((
            Any::build(Self::channel_of(element, Direction::Send)?, |slot| slot.store(sender))?,
            Any::build(Self::channel_of(element, Direction::Recv)?, |slot| slot.store(receiver))?,
        ))
    }
}
