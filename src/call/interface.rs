//! Casts between a value and a `dyn Trait`.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ptr;

use crate::descriptor::address::Address;
use crate::descriptor::behaviour::{Implementation, InterfaceShape};
use crate::descriptor::memory::Allocation;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, Name};
pub use crate::value::build::slot::interface::{ImplementedBy, Interface, implement};
use crate::value::place::{Place, Rights, Shared};
use crate::{Any, Error, Kind, Owned, Reflect, Type, Value, ValueMut};

/// The supertrait that leads from a `dyn Trait` back to its value.
///
/// # Safety
///
/// The descriptor must be that of `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` implements an `#[rtype::interface]` trait, but cannot be reflected",
    note = "add `#[derive(Reflect)]` to `{Self}`"
)]
pub unsafe trait Concrete {
    #[doc(hidden)]
    fn __rtype_descriptor(&self) -> &'static Descriptor;
}

#[diagnostic::do_not_recommend]
// SAFETY: `T` vouches for its descriptor.
unsafe impl<T: Reflect> Concrete for T {
    fn __rtype_descriptor(&self) -> &'static Descriptor {
        T::DESCRIPTOR
    }
}

impl Descriptor {
    /// The trait object `I`, with `Send` or `Sync` if it has `MARKERS`.
    pub const fn interface<I: ?Sized + Interface + Concrete, const MARKERS: bool>(
        name: Name,
    ) -> Self {
        let shape = const {
            &InterfaceShape {
                key: I::__KEY,
                // SAFETY: by the contract of erased functions.
                concrete: |object| Some(unsafe { &*object.restore::<I>() }.__rtype_descriptor()),
                has_markers: MARKERS,
            }
        };
        Self::dynamically_sized::<I, u8>(name, Kind::Interface, Shape::Interface(shape))
    }
}

/// Asks whether `T` can be cast to `I`, as a `Probe` asks for other traits.
pub struct Casts<T, I: ?Sized>(PhantomData<T>, PhantomData<I>);

impl<T, I: ?Sized + ImplementedBy<T>> Casts<T, I> {
    /// The cast.
    pub const IMPLEMENTATION: Option<Implementation> = Some(Implementation::of::<T, I>());
}

/// What a type has if no inherent constant says otherwise.
pub trait Lacking {
    /// No cast.
    const IMPLEMENTATION: Option<Implementation> = None;
}

impl<T, I: ?Sized> Lacking for Casts<T, I> {}

impl Place<'_, Shared> {
    /// Whether this is a pointer, an `Any`, or a `dyn Trait` that tells its type.
    pub(crate) fn has_target(self) -> bool {
        match self.shape() {
            Shape::Pointer(_) | Shape::Any | Shape::SendAny => true,
            // SAFETY: the place is such an object.
            Shape::Interface(shape) => unsafe { (shape.concrete)(self.address()) }.is_some(),
            _ => false,
        }
    }

    /// The gate, which a `dyn Trait` also passes if its value does: an interface has no generics,
    /// so its one lifetime only bounds that value.
    pub(crate) fn require_static(self) -> Result<(), Error> {
        match self.shape() {
            Shape::Interface(_) if self.has_target() => self.target()?.tag().require_usable(),
            _ => self.tag().require_usable(),
        }
    }
}

impl<R: Rights> Place<'_, R> {
    /// The address of the value as an `I`, with this place's rights and lifetime.
    #[inline(always)]
    fn object<I: ?Sized + Reflect + 'static>(self) -> Result<*mut I, Error> {
        let mut declared = self.ty().0.behaviour().implementations.iter().flatten();
        let found = match Type::of::<I>().shape() {
            Shape::Interface(shape) => declared.find(|found| found.is_of(shape.key)),
            _ => None,
        };
        let address = match found.filter(|_| self.tag().is_usable()) {
            Some(found) => Ok(found.cast(self.address().data)),
            None => self.rarely(|this| this.find_object(Type::of::<I>())),
        };
        // SAFETY: both ways make the address from a pointer to an `I`.
        address.map(|address| unsafe { address.restore() })
    }

    #[inline(never)]
    fn find_object(mut self, interface: Type) -> Result<Address, Error> {
        while !self.ty().implements(interface) {
            if !self.shared().has_target() {
                return Err(self.ty().does_not_implement(interface));
            }
            self = self.target()?;
        }
        self.shared().require_static()?;
        let address = self.address();
        Ok(self.ty().cast_to(interface).map_or(address, |found| found.cast(address.data)))
    }
}

impl<'a> Value<'a> {
    /// The value, or the first one behind it that implements the trait, as a `&dyn Trait`.
    ///
    /// ```
    /// let boxed = Box::new(7u8);
    /// assert_eq!(rtype::Value::of(&boxed).cast::<dyn std::fmt::Display>()?.to_string(), "7");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch`, `ReadOnly` in a private field, or `Lifetime` unless it is exact.
    #[inline]
    pub fn cast<I: ?Sized + Reflect + 'static>(self) -> Result<&'a I, Error> {
        // SAFETY: the object is an exact value that is borrowed for `'a`.
        self.0.object::<I>().map(|object| unsafe { &*object })
    }
}

impl<'a> ValueMut<'a> {
    /// As [`Value::cast`], to a `&mut dyn Trait`.
    ///
    /// ```
    /// # use rtype::ValueMut;
    /// #[rtype::interface]
    /// trait Reset {
    ///     fn reset(&mut self);
    /// }
    ///
    /// #[derive(rtype::Reflect)]
    /// #[reflect(implements(Reset))]
    /// struct Timer(u32);
    ///
    /// impl Reset for Timer {
    ///     fn reset(&mut self) { self.0 = 0 }
    /// }
    ///
    /// let mut timer = Timer(9);
    /// ValueMut::of(&mut timer).cast::<dyn Reset>()?.reset();
    /// assert_eq!(timer.0, 0);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Also `ReadOnly` behind a shared pointer.
    #[inline]
    pub fn cast<I: ?Sized + Reflect + 'static>(self) -> Result<&'a mut I, Error> {
        // SAFETY: as in `Value::cast`; it is not read-only, so it is exclusive.
        self.0.object::<I>().map(|object| unsafe { &mut *object })
    }
}

impl Any {
    /// The value as a `Box<dyn Trait>`.
    ///
    /// ```
    /// let boxed = rtype::Any::new(1.5).cast::<dyn std::fmt::Display>()?;
    /// assert_eq!(boxed.to_string(), "1.5");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch`. [`Type::implements`] tells in advance, without consuming the value.
    pub fn cast<I: ?Sized + Reflect + 'static>(self) -> Result<Box<I>, Error> {
        let (ty, interface) = (self.ty(), Type::of::<I>());
        if ty.is::<Box<I>>() {
            return self.take();
        }
        let found = ty.cast_to(interface).ok_or_else(|| ty.does_not_implement(interface))?;
        let place = Allocation::new(ty.layout())?.leak();
        // SAFETY: the place has room for the value, which the copy moves.
        unsafe {
            Owned::from(self).move_out(|value| ptr::copy_nonoverlapping(value, place, ty.size()));
        }
        // SAFETY: an allocation that is written is the raw form of a box, and the cast is to `I`.
        Ok(unsafe { Box::from_raw(found.cast(place).restore()) })
    }
}
