//! Boxed futures as values, and awaiting the result of a call.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::future::poll_fn;
use core::mem::{ManuallyDrop, transmute};
use core::pin::Pin;
use core::task::Poll;

use super::frame::BoxFuture;
use crate::descriptor::behaviour::{Behaviour, FutureShape};
use crate::descriptor::natives::Natives;
use crate::descriptor::{Argument, Descriptor, Edge, Name, flag};
use crate::error::error;
use crate::{Error, Owned};

type Local<'a> = Pin<Box<dyn Future<Output = Owned<'a>> + 'a>>;
type Sendable<'a> = Pin<Box<dyn Future<Output = Owned<'a>> + Send + 'a>>;

/// A `Pin<Box<dyn Future>>`.
pub trait Boxed: Future + Unpin + Sized {
    /// Its name, with `{}` for its output.
    const PATTERN: &'static str;
    /// Whether it is `Send` and `Sync`.
    const THREADS: u8;
}

macro_rules! boxed_futures {
    ($([$($marker:ident)*])*) => {$(
        impl<'f, T> Boxed for Pin<Box<dyn Future<Output = T> $(+ $marker)* + 'f>> {
            const PATTERN: &'static str =
                concat!("Pin<Box<dyn Future<Output = {}>", $(" + ", stringify!($marker),)* ">>");
            const THREADS: u8 = threads!(Self);
        }

        reflect! {
            impl<'f, T> Pin<Box<dyn Future<Output = T> $(+ $marker)* + 'f>> = describe::<Self>(
                const { &[Argument::of::<T>()] },
                const { &behaviour::<Self>(Edge::to::<T>()) },
            );
        }
    )*};
}

boxed_futures!([] [Send] [Send Sync]);

/// The descriptor of `F`, given its output as an argument and its [`behaviour`].
pub(super) const fn describe<F: Boxed>(
    output: &'static [Argument],
    behaviour: &'static Behaviour,
) -> Descriptor {
    Descriptor::opaque::<F>(Name::pattern(F::PATTERN, output), Natives::NONE)
        .with_behaviour(behaviour)
        .with_threads(F::THREADS)
}

/// How to await an `F`, whose output `output` describes.
pub(super) const fn behaviour<F: Boxed>(output: Edge) -> Behaviour {
    let future = FutureShape {
        output,
        poll: |future, context, take| {
            // SAFETY: by the contract of erased functions.
            let future = Pin::new(unsafe { &mut *future.cast::<F>() });
            future.poll(context).map(|output| {
                let output = ManuallyDrop::new(output);
                take((&raw const output).cast());
            })
        },
    };
    Behaviour { future: Some(future), ..Behaviour::NONE }
}

impl<'a> Owned<'a> {
    /// The future that this is: the result of an `async` method, or a `Pin<Box<dyn Future>>`. Any
    /// other value is ready at once, so every result can be awaited.
    ///
    /// ```
    /// use std::task::{Context, Poll, Waker};
    ///
    /// let mut future = rtype::Owned::new(7u8).into_future();
    /// let Poll::Ready(seven) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
    ///     unreachable!()
    /// };
    /// assert_eq!(seven.take::<u8>()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[allow(clippy::should_implement_trait, reason = "`IntoFuture` leads here")]
    pub fn into_future(self) -> Pin<Box<dyn Future<Output = Self> + 'a>> {
        self.into_box_future().future
    }

    /// As [`into_future`](Self::into_future), for a task that moves between threads.
    ///
    /// The future's output is not `Send`: use it, or turn it into a [`SendAny`](crate::SendAny),
    /// before the next `.await`.
    ///
    /// ```
    /// use std::task::{Context, Poll, Waker};
    ///
    /// #[derive(rtype::Reflect)]
    /// struct Store(u32);
    ///
    /// #[rtype::methods(send)]
    /// impl Store {
    ///     pub async fn count(&self) -> u32 { self.0 }
    /// }
    ///
    /// let mut future = rtype::Value::of(&Store(7)).call("count", ())?.into_send_future()?;
    /// let count = std::thread::spawn(move || {
    ///     let polled = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    ///     polled.map(|count| count.take::<u32>().ok())
    /// });
    /// assert_eq!(count.join().unwrap(), Poll::Ready(Some(7)));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// The compiler checks the mark:
    ///
    /// ```compile_fail
    /// # #[derive(rtype::Reflect)]
    /// # struct Store(std::cell::Cell<u32>);
    /// #[rtype::methods(send)]
    /// impl Store {
    ///     pub async fn count(&self) -> u32 { self.0.get() }
    /// }
    /// ```
    ///
    /// And the future keeps the call's borrows:
    ///
    /// ```compile_fail,E0597
    /// let text = String::new();
    /// let future = rtype::Owned::new(&text).into_send_future().unwrap();
    /// std::thread::spawn(move || drop(future));
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` for an `async` method that is not marked `send`, none of which has run then,
    /// and for any other value whose type is not [known to be `Send`](crate::Type::is_send).
    pub fn into_send_future(
        self,
    ) -> Result<Pin<Box<dyn Future<Output = Self> + Send + 'a>>, Error> {
        let ty = self.ty();
        let BoxFuture { future, is_send } = self.into_box_future();
        if is_send {
            // SAFETY: by the invariant of `BoxFuture`; an auto trait adds nothing to a vtable.
            return Ok(unsafe { transmute::<Local<'a>, Sendable<'a>>(future) });
        }
        let (what, fix) = match ty.0.behaviour().future {
            _ if ty.is::<BoxFuture>() => (
                "the future of this `async` method".into(),
                "mark the method `#[reflect(send)]` or its block `#[rtype::methods(send)]`",
            ),
            Some(_) => (alloc::format!("`{ty}`"), "add `+ Send` to its `dyn Future`"),
            None => (alloc::format!("`{ty}`"), "give a type that is"),
        };
        Err(error!(
            Unsupported,
            "{what} is not known to be `Send`; {fix}, or use `into_future` on one thread"
        ))
    }

    /// Each future here holds nothing but the value, so it is `Send` if the value is.
    fn into_box_future(self) -> BoxFuture<'a> {
        let (tag, ty) = (self.tag(), self.ty());
        let future: Local<'a> = match (BoxFuture::out_of(self), ty.0.behaviour().future) {
            (Ok(BoxFuture { future, is_send }), _) if tag.has(flag::SECRET) => {
                let future = Box::pin(async { future.await.secret_if(true) });
                return BoxFuture { future, is_send };
            }
            (Ok(future), _) => return future,
            (Err(ready), None) => Box::pin(core::future::ready(ready)),
            (Err(mut boxed), Some(shape)) => Box::pin(poll_fn(move |context| {
                let (mut output, future) = (Poll::Pending, boxed.value_mut().0.address().data);
                let take = &mut |value| {
                    let tag = tag.target(shape.output.get());
                    // SAFETY: `poll` gives the output up. It is a part of the future's type, so it
                    // outlives `'a`, and is `'static` if that is.
                    output = Poll::Ready(unsafe { Self::relocate(tag, value) });
                };
                // SAFETY: `shape` is from the descriptor of this value, which is owned.
                let _ = unsafe { (shape.poll)(future, context, take) };
                output
            })),
        };
        BoxFuture { future, is_send: ty.is_send() }
    }
}

/// See [`Owned::into_future`].
impl<'a> IntoFuture for Owned<'a> {
    type Output = Self;
    type IntoFuture = Pin<Box<dyn Future<Output = Self> + 'a>>;

    fn into_future(self) -> Self::IntoFuture {
        self.into_future()
    }
}
