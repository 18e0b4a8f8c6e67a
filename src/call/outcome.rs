//! Taking the result of a call apart.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::pin::Pin;
use core::ptr;

use crate::raw::descriptor::{Descriptor, flag};
use crate::raw::natives::Natives;
use crate::value::flags::Tag;
use crate::{Error, Owned, Type};

/// Moves the value at `source` into an [`Owned`]. Like `Box::new`, it aborts without memory.
///
/// # Safety
///
/// `source` must own a value of a sized type that meets the invariant of `Owned<'a>` with `tag`.
#[inline(always)]
pub(crate) unsafe fn relocate<'a>(tag: Tag, source: *const u8) -> Owned<'a> {
    let layout = tag.ty().layout();
    let write = |place| {
        // SAFETY: the place is new, and has room for the value.
        unsafe { ptr::copy_nonoverlapping(source, place, layout.size()) };
        Ok::<(), Error>(())
    };
    // SAFETY: the caller's obligation.
    unsafe { Owned::emplace(tag, write) }
        .unwrap_or_else(|_| alloc::alloc::handle_alloc_error(layout))
}

/// What a call to an `async` method gives.
pub(crate) struct BoxFuture<'a>(pub(crate) Pin<Box<dyn Future<Output = Owned<'a>> + 'a>>);

reflect! {
    impl<'a,> BoxFuture<'a> = Descriptor::opaque::<Self>(name!("rtype", "Future"), Natives::NONE);
}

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
        let (name, result) = (&self.0.name, &Type::of::<Result<(), ()>>().0.name);
        // Only the descriptors of this crate inherit operations, so no namesake passes for one.
        let is_std = self.0.inherited.contains(crate::Native::Clone);
        let mut arguments = self.arguments();
        (is_std && name.text == result.text && name.module == result.module)
            .then(|| arguments.next().zip(arguments.next()))?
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
        let place = self.value().0;
        let Some(content) = self.ty().result_parts().and_then(|_| place.field_at(0)) else {
            return Ok(self);
        };
        let is_ok = place.variant_index() == Some(0);
        let offset = content.address().data.addr() - place.address().data.addr();
        let tag = content.tag();
        // SAFETY: a `Result` owns nothing but this field, which borrows no longer than it does.
        let content = unsafe { self.move_out(|result| relocate(tag, result.wrapping_add(offset))) };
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
        if !self.ty().is::<BoxFuture<'_>>() {
            return Box::pin(core::future::ready(self));
        }
        let is_secret = self.tag().has(flag::SECRET);
        // SAFETY: it is a `BoxFuture` that outlives `'a`, and a future only gives values out, so
        // its lifetime may shrink.
        let future = unsafe { self.move_out(|future| future.cast::<BoxFuture<'a>>().read()) }.0;
        if is_secret { Box::pin(async { future.await.secret_if(true) }) } else { future }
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
