//! `Reflect` for the ends of the standard library's channels.

use std::sync::mpsc;

use crate::descriptor::behaviour::{ChanShape, End, Receives, Sends, Stall, When};
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Edge};
use crate::{__natives, Kind};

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
