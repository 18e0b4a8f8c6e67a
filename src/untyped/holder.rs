//! The two types that untyped data is read into.

use alloc::vec::Vec;

use super::{Object, Pairs, SendPairs, SendTagged, Tagged};
use crate::descriptor::shape::Shape;
use crate::{Any, Reflect, SendAny, Type};

/// [`Any`] or [`SendAny`]. Each has containers of its own: were there an `Any` inside a `SendAny`,
/// an `Rc` could be put into it.
pub(crate) trait Untyped: Default + Into<Any> {
    fn new<T: Reflect + Send + 'static>(leaf: T) -> Self;
    fn of_list(elements: Vec<Self>) -> Self;
    fn of_object(object: Object<Self>) -> Self;
    fn of_pairs(pairs: Vec<(Self, Self)>) -> Self;
    fn of_tagged(tag: u64, value: Self) -> Self;
    fn any(&self) -> &Any;
}

macro_rules! untyped {
    ($($holder:ident $pairs:ident $tagged:ident;)*) => {$(
        impl Untyped for $holder {
            #[inline]
            fn new<T: Reflect + Send + 'static>(leaf: T) -> Self {
                Self::new(leaf)
            }

            #[inline]
            fn of_list(elements: Vec<Self>) -> Self {
                Self::new(elements)
            }

            #[inline]
            fn of_object(object: Object<Self>) -> Self {
                Self::new(object)
            }

            fn of_pairs(pairs: Vec<(Self, Self)>) -> Self {
                Self::new($pairs(pairs))
            }

            fn of_tagged(tag: u64, value: Self) -> Self {
                Self::new($tagged { tag, value })
            }

            #[inline]
            fn any(&self) -> &Any {
                self
            }
        }
    )*};
}

untyped! {
    Any Pairs Tagged;
    SendAny SendPairs SendTagged;
}

/// Whether the untyped data of a `ty` is made of `SendAny`s.
#[inline]
pub(crate) fn is_sent(ty: Type) -> bool {
    match ty.shape() {
        Shape::Struct(_) => ty.is::<SendPairs>() || ty.is::<SendTagged>(),
        shape => matches!(shape, Shape::SendAny),
    }
}
