//! Taking the result of a call apart.

use alloc::boxed::Box;
use core::pin::Pin;

use super::frame::BoxFuture;
use crate::descriptor::{Role, flag};
use crate::{Owned, Type};

impl Type {
    /// The `T` and `E` of a `Result<T, E>`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let parts = Type::of::<Result<u8, String>>().result_parts();
    /// assert_eq!(parts, Some((Type::of::<u8>(), Type::of::<String>())));
    /// assert_eq!(Type::of::<u8>().result_parts(), None);
    /// ```
    pub fn result_parts(self) -> Option<(Type, Type)> {
        let mut arguments = self.arguments();
        (self.0.role == Role::Result).then(|| arguments.next().zip(arguments.next()))?
    }
}

impl<'a> Owned<'a> {
    /// The content of a `Result`. Any other value is `Ok` as it is.
    ///
    /// ```
    /// let failed = rtype::Owned::new(Err::<u8, _>("no")).into_result();
    /// assert_eq!(failed.unwrap_err().value().as_str()?, "no");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The content of an `Err`.
    pub fn into_result(self) -> Result<Self, Self> {
        if self.ty().result_parts().is_none() {
            return Ok(self);
        }
        let is_ok = self.value().0.variant_index() == Some(0);
        let content = self.into_only_field()?;
        if is_ok { Ok(content) } else { Err(content) }
    }

    /// The boxed future that a call to an `async` method gave. Any other value is ready at once,
    /// so every result can be awaited.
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
        let is_secret = self.tag().has(flag::SECRET);
        match BoxFuture::out_of(self) {
            Ok(future) if is_secret => Box::pin(async { future.0.await.secret_if(true) }),
            Ok(future) => future.0,
            Err(ready) => Box::pin(core::future::ready(ready)),
        }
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
