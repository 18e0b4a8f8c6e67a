//! A method's parameters as values, each of which makes an operand into a typed argument.
//!
//! Most take the operand as it is. One such as `Option<&str>` is gathered: the references are
//! taken from the parts of an `Option<String>`, or of whatever else has them.

#![allow(unsafe_code)]

use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::described::{Ask, Described, Exactly};
use super::frame::{ByMut, ByRef, ByValue, too_few};
use super::operand::Operand;
use super::signature::Passing;
use crate::descriptor::{Edge, flag};
use crate::{Error, Kind, Reflect, Segment, Type, Value};

/// A parameter.
///
/// # Safety
///
/// `take` must be sound after `claim` has succeeded.
pub unsafe trait Bind<'a, 's> {
    /// What the method gets.
    type Item;

    /// # Safety
    ///
    /// The operand must meet the invariant of a `Call` for `'a` and `'s`.
    unsafe fn claim(&mut self, operand: &mut Operand, result_borrows: bool) -> Result<(), Error>;

    /// # Safety
    ///
    /// The operand must be claimed by this parameter, and be taken only once.
    unsafe fn take(self, operand: &mut Operand) -> Self::Item;
}

/// A parameter that takes its operand as `Marker` says.
///
/// Invariant: the type describes the marker's argument.
pub struct Passed<Marker>(Type, Exactly<Marker>);

macro_rules! passed {
    ($(
        $make:ident $passing:ident $marker:ident [$($bound:tt)*] $item:ty =
            |$operand:ident| $take:expr;
    )*) => {$(
        impl<T: $($bound)*, How> Described<T, How> {
            /// A parameter that takes a `T` in this way.
            #[inline(always)]
            pub fn $make(self) -> Passed<$marker<T>> {
                Passed(self.ty(), PhantomData)
            }
        }

        // SAFETY: the claim finds an exact `T`, and this `T` outlives `'s`, which is `'static`.
        unsafe impl<'a, 's: 'a, T: $($bound)* + 's> Bind<'a, 's> for Passed<$marker<T>> {
            type Item = $item;

            #[inline(always)]
            unsafe fn claim(&mut self, operand: &mut Operand, borrows: bool) -> Result<(), Error> {
                // SAFETY: the operand of a `Call` is valid, and neither moved nor claimed.
                unsafe { operand.claim(Passing::$passing, self.0, borrows) }
            }

            #[inline(always)]
            unsafe fn take(self, $operand: &mut Operand) -> $item {
                // SAFETY: it is claimed as a `T` with these rights, lasts for `'a`, and is taken once.
                unsafe { $take }
            }
        }
    )*};
}

passed! {
    by_value Value ByValue [Sized] T = |operand| operand.take();
    by_ref Ref ByRef [?Sized] &'a T = |operand| &*operand.address().restore();
    by_mut Mut ByMut [?Sized] &'a mut T = |operand| &mut *operand.address().restore();
}

/// Makes references to the parts of a value.
pub trait Gather<'a, 's> {
    /// The references.
    type Item;

    /// Sets `is_secret` if one of them is.
    ///
    /// # Safety
    ///
    /// `'s` must be that of a `Call`.
    unsafe fn gather(&self, value: Value<'a>, is_secret: &mut bool) -> Result<Self::Item, Error>;
}

impl<'a, 's: 'a, T: ?Sized + 's> Gather<'a, 's> for Passed<ByRef<T>> {
    type Item = &'a T;

    unsafe fn gather(&self, value: Value<'a>, is_secret: &mut bool) -> Result<&'a T, Error> {
        let mut part = Operand::borrowed(value.0);
        part.lend(value.0, self.0, false)?;
        *is_secret |= part.is_secret();
        // SAFETY: `lend` made it the address of an exact `T` that is shared for `'a`, and this `T`
        // outlives `'s`, which is `'static`.
        Ok(unsafe { &*part.address().restore() })
    }
}

/// An `Option` of what `G` gathers.
pub struct Optional<G>(pub G);

/// A `Vec` of what `G` gathers.
pub struct Listed<G>(pub G);

/// The container behind any pointers.
fn opened<'a>(value: Value<'a>, is_secret: &mut bool) -> Result<Value<'a>, Error> {
    let place = value.0.peeled()?;
    *is_secret |= place.tag().has(flag::SECRET);
    place.tag().require_writable().map(|()| Value(place))
}

impl<'a, 's, G: Gather<'a, 's>> Gather<'a, 's> for Optional<G> {
    type Item = Option<G::Item>;

    unsafe fn gather(&self, value: Value<'a>, is_secret: &mut bool) -> Result<Self::Item, Error> {
        // Untyped data has `()` for none, and the bare value for some.
        let given = opened(value, is_secret)?;
        let payload = match given.kind() {
            Kind::Option => given.option()?,
            _ => Some(given).filter(|given| !given.ty().is::<()>()),
        };
        // SAFETY: the caller's obligation.
        payload.map(|payload| unsafe { self.0.gather(payload, is_secret) }).transpose()
    }
}

impl<'a, 's, G: Gather<'a, 's>> Gather<'a, 's> for Listed<G> {
    type Item = Vec<G::Item>;

    unsafe fn gather(&self, value: Value<'a>, is_secret: &mut bool) -> Result<Self::Item, Error> {
        let list = opened(value, is_secret)?;
        if !matches!(list.kind(), Kind::List | Kind::Array | Kind::Slice) {
            return Err(list.ty().is_not("a list"));
        }
        let items = list.elements()?.enumerate().map(|(index, element)| {
            // SAFETY: the caller's obligation.
            let item = unsafe { self.0.gather(element, is_secret) };
            item.map_err(|error| error.within(Segment::Index(index)))
        });
        items.collect()
    }
}

/// A parameter that borrows from the parts of its operand.
pub struct Gathered<G, Item>(G, Option<Item>);

impl<G, Item> Gathered<G, Item> {
    /// The parameter that `gather` serves.
    pub fn new(gather: G) -> Self {
        Self(gather, None)
    }
}

// SAFETY: `take` does nothing unsafe.
unsafe impl<'a, 's, G: Gather<'a, 's, Item = Item>, Item> Bind<'a, 's> for Gathered<G, Item> {
    type Item = Item;

    unsafe fn claim(&mut self, operand: &mut Operand, result_borrows: bool) -> Result<(), Error> {
        // SAFETY: the caller's obligation.
        let gather = |value, is_secret: &mut _| unsafe { self.0.gather(value, is_secret) };
        // SAFETY: the operand of a `Call` is valid for `'a`, and neither moved nor claimed.
        self.1 = Some(unsafe { operand.lend_parts(result_borrows, gather) }?);
        Ok(())
    }

    unsafe fn take(self, _: &mut Operand) -> Item {
        self.1.expect("the claim gathered it")
    }
}

/// A list of parameters: `(first, (second, ()))`.
///
/// # Safety
///
/// As for [`Bind`], whose obligations its functions have for each operand.
#[allow(clippy::missing_safety_doc, missing_docs, reason = "see `Bind`")]
pub unsafe trait BindAll<'a, 's> {
    type Items;

    unsafe fn claim(&mut self, operands: &mut [Operand], borrows: bool) -> Result<(), Error>;
    unsafe fn take(self, operands: &mut [Operand]) -> Self::Items;
}

// SAFETY: it takes nothing.
unsafe impl BindAll<'_, '_> for () {
    type Items = ();

    #[inline(always)]
    unsafe fn claim(&mut self, _: &mut [Operand], _: bool) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    unsafe fn take(self, _: &mut [Operand]) {}
}

// SAFETY: each operand is taken by the parameter that claimed it.
unsafe impl<'a, 's, First: Bind<'a, 's>, Rest: BindAll<'a, 's>> BindAll<'a, 's> for (First, Rest) {
    type Items = (First::Item, Rest::Items);

    #[inline(always)]
    unsafe fn claim(&mut self, operands: &mut [Operand], borrows: bool) -> Result<(), Error> {
        let (first, rest) = operands.split_first_mut().ok_or_else(too_few)?;
        // SAFETY: the caller's obligation.
        unsafe { self.0.claim(first, borrows) }?;
        // SAFETY: likewise.
        unsafe { self.1.claim(rest, borrows) }
    }

    #[inline(always)]
    unsafe fn take(self, operands: &mut [Operand]) -> Self::Items {
        let (first, rest) = operands.split_at_mut(1);
        // SAFETY: `claim` split the operands in the same way, so each goes to the parameter that
        // claimed it, once.
        let first = unsafe { self.0.take(&mut first[0]) };
        // SAFETY: likewise.
        (first, unsafe { self.1.take(rest) })
    }
}

/// A type of references, which can be gathered from an `Owner`.
pub trait Borrows {
    /// The type that a decoder should make.
    type Owner;
}

impl<T> Borrows for &T {
    type Owner = T;
}

impl Borrows for &str {
    type Owner = String;
}

impl<T> Borrows for &[T] {
    type Owner = Vec<T>;
}

impl<T: Borrows> Borrows for Option<T> {
    type Owner = Option<T::Owner>;
}

impl<T: Borrows> Borrows for Vec<T> {
    type Owner = Vec<T::Owner>;
}

impl<T: Borrows<Owner: Reflect>> Ask<T> {
    /// The owner of `T`.
    pub const OWNER: Option<Edge> = Some(Edge::to::<T::Owner>());
}

/// The answer for a type without an owner that is `Reflect`.
pub trait Unowned {
    /// Nothing.
    const OWNER: Option<Edge> = None;
}

impl<T: ?Sized> Unowned for Ask<T> {}
