//! Making a value in place, safely.
//!
//! A [`Slot`] is room for a value, and the only way to turn it into a [`Filled`] is to write one.
//! Both carry a brand, a lifetime that is unique to the call that made the slot, so a function
//! that returns `Filled<'s>` has provably filled `Slot<'s>` and no other.

#![allow(unsafe_code)]

pub(crate) mod interface;

use alloc::boxed::Box;
use alloc::string::String;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr;

use crate::descriptor::address::Address;
use crate::descriptor::attr::{Conversion, Hook, find_attr};
use crate::descriptor::memory::{Allocation, Scratch, fits};
use crate::descriptor::pointer::{Counted, PointerShape};
use crate::descriptor::record::FieldDef;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Descriptor, flag};
use crate::error::error;
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::value::place::owned::Owned;
use crate::value::scalar::Scalar;
use crate::{Any, Error, Kind, Reflect, Type, Value, ValueMut};

pub(super) type Brand<'s> = PhantomData<fn(&'s ()) -> &'s ()>;

/// Room for one value.
///
/// Invariant: `data` is exclusive, uninitialised memory for the tag's sized type. Where the tag
/// has `EXACT` that type is `'static`; otherwise what is written must suit any lifetimes.
pub(crate) struct Slot<'s> {
    data: *mut u8,
    tag: Tag,
    brand: Brand<'s>,
}

/// A slot that has been written. It owns the value until the slot's maker takes it.
pub(crate) struct Filled<'s>(Slot<'s>);

/// A function that fills the slot it is given.
pub(crate) trait Fill<E>: for<'s> FnOnce(Slot<'s>) -> Result<Filled<'s>, E> {}

impl<E, F: for<'s> FnOnce(Slot<'s>) -> Result<Filled<'s>, E>> Fill<E> for F {}

#[inline]
pub(crate) fn require_sized(ty: Type) -> Result<(), Error> {
    if ty.is_sized() { Ok(()) } else { Err(ty.is_not("a sized type")) }
}

#[cold]
pub(crate) fn not_send(ty: Type) -> Error {
    error!(
        TypeMismatch,
        "`{ty}` is not known to be `Send`, so a `SendAny` cannot take it; give a `SendAny::new(..)` if it is, or copy untyped data with `json::from_value`"
    )
}

impl Slot<'_> {
    /// Makes a `T`.
    #[inline]
    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    pub(crate) fn make<T: Reflect, E>(fill: impl Fill<E>) -> Result<T, E> {
        // SAFETY: `T` vouches for its descriptor.
        unsafe { Self::make_as(T::DESCRIPTOR, fill) }
    }

    /// The same out of line, in code that depends only on the layout of the result. So types share
    /// it, unless `fill` names them.
    #[inline]
    #[cfg(feature = "json")]
    pub(crate) fn make_apart<T: Reflect, E>(fill: impl Fill<E>) -> Result<T, E> {
        /// # Safety
        ///
        /// As for [`Slot::make_as`].
        #[inline(never)]
        unsafe fn apart<T, E>(descriptor: &'static Descriptor, fill: impl Fill<E>) -> Result<T, E> {
            // SAFETY: the caller's obligation, which is the same.
            unsafe { Slot::make_as(descriptor, fill) }
        }

        // SAFETY: `T` vouches for its descriptor.
        unsafe { apart(T::DESCRIPTOR, fill) }
    }

    /// Makes a `T`, as `D` describes it.
    #[cfg(feature = "serde")]
    pub(crate) fn make_described<T, D: ?Sized + crate::descriptor::Describes<T>, E>(
        fill: impl Fill<E>,
    ) -> Result<T, E> {
        // SAFETY: `D` vouches for the descriptor.
        unsafe { Self::make_as(D::DESCRIPTOR, fill) }
    }

    /// # Safety
    ///
    /// `descriptor` must describe `T`, and be exact only if that cannot borrow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn make_as<T, E>(descriptor: &'static Descriptor, fill: impl Fill<E>) -> Result<T, E> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: it is room for a `T`; for the tag, the caller's obligation.
        unsafe { Self::run(value.as_mut_ptr().cast(), Tag::new(descriptor, 0), fill) }?;
        // SAFETY: `run` wrote it.
        Ok(unsafe { value.assume_init() })
    }

    /// Makes a value that lives only while `then` runs. `then` may move from it by [`Filled::leak`].
    #[inline]
    pub(crate) fn temporary<R, E: From<Error>>(
        tag: Tag,
        fill: impl Fill<E>,
        then: impl FnOnce(Filled<'_>) -> Result<R, E>,
    ) -> Result<R, E> {
        require_sized(tag.ty())?;
        let mut scratch = Scratch::<256>::new();
        let data = scratch.reserve(tag.ty().layout())?;
        then(fill(Slot { data, tag, brand: PhantomData })?)
    }

    /// Has `fill` write to `data`. On success the caller owns the value.
    ///
    /// # Safety
    ///
    /// `data` and `tag` must meet the invariant of a slot.
    #[inline]
    pub(crate) unsafe fn run<E>(data: *mut u8, tag: Tag, fill: impl Fill<E>) -> Result<(), E> {
        fill(Slot { data, tag, brand: PhantomData }).map(|filled| _ = filled.leak())
    }
}

impl<'s> Slot<'s> {
    #[inline(always)]
    pub(crate) fn ty(&self) -> Type {
        self.tag.ty()
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> Tag {
        self.tag
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.data
    }

    /// # Safety
    ///
    /// A value that meets the invariant must have been written to [`as_ptr`](Self::as_ptr).
    #[inline(always)]
    pub(crate) unsafe fn assume_filled(self) -> Filled<'s> {
        Filled(self)
    }

    /// # Safety
    ///
    /// `value` must meet the invariant.
    #[inline(always)]
    unsafe fn put<T>(self, value: T) -> Filled<'s> {
        // SAFETY: `data` is vacant memory for the slot's type, which `value` is of.
        unsafe { self.data.cast::<T>().write(value) };
        Filled(self)
    }

    /// Writes `value`; or what it holds, if it is an `Any`; or an `Any` of it, if that is the type.
    #[inline]
    pub(crate) fn write<T: Reflect + 'static>(self, value: T) -> Result<Filled<'s>, Error> {
        if Type::of::<T>().is::<Any>() || !self.ty().same_values(Type::of::<T>()) {
            return self.write_any(Any::absorb(value));
        }
        self.tag.require_exact()?;
        // SAFETY: the types are one up to lifetimes, and both are `'static`.
        Ok(unsafe { self.put(value) })
    }

    /// Writes exactly what `any` holds, even if that is another `Any`. An `Any`, a `SendAny` or a
    /// pointer to a `dyn Trait` is made around it.
    pub(crate) fn write_any(self, any: Any) -> Result<Filled<'s>, Error> {
        if !self.ty().same_values(any.ty()) {
            return match (self.ty().shape(), self.ty().owned_interface()) {
                // SAFETY: by the shape.
                (Shape::Any, _) => Ok(unsafe { self.put(any) }),
                (Shape::SendAny, _) => {
                    self.store(any.into_send().map_err(|any| not_send(any.ty()))?)
                }
                (_, Some(interface)) => self.boxed(interface, any),
                _ => match any.value().to_closure(self.ty()) {
                    Some(closure) => self.write_any(closure?),
                    None => Err(self.ty().mismatch(any.ty())),
                },
            };
        }
        self.tag.require_exact()?;
        let size = self.ty().size();
        // SAFETY: the types are one up to lifetimes, and both are `'static`; the copy moves it.
        unsafe {
            Owned::from(any).move_out(|value| ptr::copy_nonoverlapping(value, self.data, size))
        };
        Ok(Filled(self))
    }

    /// Writes a `value` of the Rust type that this type's values are stored as.
    pub(crate) fn store<T: 'static>(self, value: T) -> Result<Filled<'s>, Error> {
        if !self.ty().0.is_stored_as::<T>() {
            return Err(self.ty().is_not(core::any::type_name::<T>()));
        }
        self.tag.require_exact()?;
        // SAFETY: the types are one up to lifetimes, and both are `'static`.
        Ok(unsafe { self.put(value) })
    }

    /// Writes an `Any` or `SendAny` like `model`, around a `content` of the type that `model` holds.
    pub(crate) fn any_like(self, model: Value<'_>, content: Any) -> Result<Filled<'s>, Error> {
        let is_any = matches!(self.ty().shape(), Shape::Any | Shape::SendAny);
        if !is_any || self.ty() != model.ty() || !model.deref()?.ty().same_values(content.ty()) {
            return Err(self.ty().mismatch(model.ty()));
        }
        // SAFETY: both are laid out as an `Any`, and what a `SendAny` holds is of a `Send` type.
        Ok(unsafe { self.put(content) })
    }

    /// Writes a weak pointer to the target of `strong`.
    pub(crate) fn downgrade(self, strong: &Any) -> Result<Filled<'s>, Error> {
        match self.ty().shape() {
            Shape::Weak(weak) if strong.ty().same_values(Type(weak.strong.get())) => {
                self.tag.require_exact()?;
                // SAFETY: `strong` is the strong form of this pointer, and both are `'static`.
                unsafe { (weak.downgrade)(self.data, strong.value().0.address().data) };
                Ok(Filled(self))
            }
            _ => Err(self.ty().mismatch(strong.ty())),
        }
    }

    /// Writes a number, `bool`, `char` or `String` of just this type, or else gives both back.
    #[cfg(feature = "serde")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn primitive<T: Reflect>(self, value: T) -> Result<Filled<'s>, (Self, T)> {
        match self.ty().0.is_primitive::<T>() {
            // SAFETY: it is room for a `T`, which has no lifetimes.
            true => Ok(unsafe { self.put(value) }),
            false => Err((self, value)),
        }
    }

    /// Writes a pointer that borrows `text`, or else gives the slot back. An exact slot refuses:
    /// it lies in a type without lifetimes, of whose insides `BorrowFrom` says nothing.
    ///
    /// # Safety
    ///
    /// Unless the slot is exact, `text` must outlive the lifetimes of its type.
    #[cfg(feature = "json")]
    #[inline]
    pub(crate) unsafe fn lend(self, text: &str) -> Result<Filled<'s>, Self> {
        if let Shape::Pointer(PointerShape { from_ref: Some(from_ref), target, .. }) =
            self.ty().shape()
            && !self.tag.has(flag::EXACT)
        {
            let address = match target.get() {
                Descriptor { shape: Shape::Str, .. } => Address::of(text),
                #[cfg(feature = "std")]
                Descriptor { role: crate::descriptor::Role::Path, .. } => {
                    Address::of(std::path::Path::new(text))
                }
                _ => return Err(self),
            };
            // SAFETY: it has the target's type, and lives long enough by the caller's obligation.
            unsafe { from_ref(self.data, address) };
            return Ok(Filled(self));
        }
        Err(self)
    }

    /// Writes a primitive, if it is of the slot's class and in its range.
    #[inline]
    pub(crate) fn scalar(self, scalar: Scalar) -> Result<Filled<'s>, Error> {
        // SAFETY: the memory is exclusive.
        unsafe { write_scalar(self.data, self.tag, scalar) }?;
        Ok(Filled(self))
    }

    /// Writes a `String`, or a pointer that owns a `str` or `Path`.
    #[inline]
    pub(crate) fn text(self, text: String) -> Result<Filled<'s>, Error> {
        match self.ty().shape() {
            // SAFETY: by the shape.
            Shape::String => Ok(unsafe { self.put(text) }),
            Shape::Pointer(pointer) if matches!(pointer.target.get().shape, Shape::Str) => {
                let from_box = self.boxing(pointer)?;
                // SAFETY: the target is `str`.
                unsafe { from_box(self.data, Address::of(Box::into_raw(text.into_boxed_str()))) };
                Ok(Filled(self))
            }
            #[cfg(feature = "std")]
            Shape::Pointer(pointer)
                if pointer.target.get().role == crate::descriptor::Role::Path =>
            {
                let from_box = self.boxing(pointer)?;
                let path = std::path::PathBuf::from(text).into_boxed_path();
                // SAFETY: by its role the target is `Path`.
                unsafe { from_box(self.data, Address::of(Box::into_raw(path))) };
                Ok(Filled(self))
            }
            Shape::Opaque => Err(self.ty().is_opaque_to("text")),
            _ => Err(error!(TypeMismatch, "expected `{}`, found text", self.ty())),
        }
    }

    /// Writes the type's own default or an empty collection, or else gives the slot back.
    pub(in crate::value) fn native_default(self) -> Result<Filled<'s>, Self> {
        let descriptor = self.ty().0;
        match (descriptor.natives.default, &descriptor.shape) {
            // SAFETY: it was probed for this type, at every lifetime.
            (Some(default), _) => unsafe { default(self.data) },
            // SAFETY: there is room for the option.
            (_, Shape::Option(option)) => unsafe { option.write(self.data, ptr::null_mut()) },
            // SAFETY: there is room for the list.
            (_, Shape::List(list)) => unsafe { (list.new)(self.data) },
            // SAFETY: there is room for the map.
            (_, Shape::Map(map)) => unsafe { (map.new)(self.data, descriptor) },
            _ => return Err(self),
        }
        Ok(Filled(self))
    }

    /// Writes what the type's own `FromStr` makes of `text`, or else gives the slot back.
    pub(crate) fn native_parse(self, text: &str) -> Result<Result<Filled<'s>, Error>, Self> {
        let Some(parse) = self.ty().0.natives.parse else { return Err(self) };
        // SAFETY: it was probed for this type, at every lifetime.
        Ok(unsafe { parse(text, self.data) }.map(|()| Filled(self)))
    }

    /// Writes what the type's own `Clone` makes of `value`, or else gives the slot back.
    #[inline]
    pub(crate) fn native_clone(self, value: Value<'_>) -> Result<Result<Filled<'s>, Error>, Self> {
        let clone = value.ty().0.natives.clone.filter(|_| self.ty().same_values(value.ty()));
        let Some(clone) = clone else { return Err(self) };
        Ok(value.0.tag().require_usable().and(self.tag.require_exact()).map(|()| {
            // SAFETY: the function is for the value's type, which is the slot's and `'static`.
            unsafe { clone(value.0.address().data, self.data) };
            Filled(self)
        }))
    }

    /// Has `fill` try, and gives the slot back if it fails.
    #[cfg(feature = "json")]
    #[inline]
    pub(crate) fn attempt<E>(self, fill: impl Fill<E>) -> Result<Filled<'s>, (Self, E)> {
        // SAFETY: this slot meets the invariant, and is not used while the other one lives.
        match unsafe { Slot::run(self.data, self.tag, fill) } {
            Ok(()) => Ok(Filled(self)),
            Err(error) => Err((self, error)),
        }
    }

    /// Writes `Some` of what `fill` makes.
    #[inline]
    pub(crate) fn some<E: From<Error>>(self, fill: impl Fill<E>) -> Result<Filled<'s>, E> {
        let Shape::Option(option) = self.ty().shape() else {
            return Err(self.ty().is_not("an option").into());
        };
        // SAFETY: `write` takes a payload, which may lie in the option's own memory.
        unsafe { self.wrap(option.inner, fill, |dst, src| option.write(dst, src)) }
    }

    /// Writes a pointer around what `fill` makes.
    pub(crate) fn pointing<E: From<Error>>(self, fill: impl Fill<E>) -> Result<Filled<'s>, E> {
        match self.target_memory() {
            Ok((memory, target)) => {
                // SAFETY: it is room for the target, whose lifetimes are among this type's.
                let written = unsafe { Slot::run(memory.as_ptr(), target, fill) };
                // SAFETY: the memory is for this pointer's target, and is written.
                written.map(|()| unsafe { self.adopt(memory) })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Writes an option, cell or pointer around what `fill` makes.
    pub(crate) fn around<E: From<Error>>(self, fill: impl Fill<E>) -> Result<Filled<'s>, E> {
        match self.ty().shape() {
            // SAFETY: `put` takes the content, which may lie in the cell's own memory.
            Shape::Cell(cell) => unsafe {
                self.wrap(cell.inner, fill, |dst, src| (cell.put)(dst, src))
            },
            Shape::Pointer(_) => self.pointing(fill),
            Shape::Option(_) => self.some(fill),
            _ => Err(self.ty().is_not("an option, pointer or cell").into()),
        }
    }

    /// # Safety
    ///
    /// `wrap` must turn an `inner` at its second argument into this type at its first, also when
    /// they are one address.
    #[inline]
    unsafe fn wrap<E: From<Error>>(
        self,
        inner: &'static Descriptor,
        fill: impl Fill<E>,
        wrap: impl FnOnce(*mut u8, *mut u8),
    ) -> Result<Filled<'s>, E> {
        let payload_buffer = self.payload_buffer(inner.layout);
        let data = match payload_buffer {
            Ok((data, _)) => data,
            Err(error) => return Err(error.into()),
        };
        // SAFETY: the payload buffer has room for `inner`, whose lifetimes are among this type's.
        unsafe { Slot::run(data, self.tag.element(inner), fill) }.map(|()| {
            wrap(self.data, data);
            Filled(self)
        })
    }

    /// Memory for what this value is made from: its own wherever that is enough, and else an
    /// allocation, which the caller keeps alive.
    #[inline]
    pub(super) fn payload_buffer(
        &self,
        layout: Layout,
    ) -> Result<(*mut u8, Option<Allocation>), Error> {
        let spare =
            (!fits(layout, self.ty().layout())).then(|| Allocation::new(layout)).transpose()?;
        Ok((spare.as_ref().map_or(self.data, Allocation::as_ptr), spare))
    }

    /// The memory for this pointer's target, and its tag.
    fn target_memory(&self) -> Result<(TargetMemory, Tag), Error> {
        let Shape::Pointer(pointer) = self.ty().shape() else {
            return Err(self.ty().is_not("a pointer"));
        };
        let (from_box, target) = (self.boxing(pointer)?, self.tag.element(pointer.target.get()));
        require_sized(target.ty())?;
        let memory = match pointer.counted {
            Some(counted) => TargetMemory::Counted(CountedPlace((counted.allocate)(), counted)),
            None => TargetMemory::Boxed(Allocation::new(target.ty().layout())?, from_box),
        };
        Ok((memory, target))
    }

    /// # Safety
    ///
    /// `memory` must come from this slot's [`target_memory`](Self::target_memory), and be written.
    unsafe fn adopt(self, memory: TargetMemory) -> Filled<'s> {
        match memory {
            TargetMemory::Counted(place) => {
                let place = ManuallyDrop::new(place);
                // SAFETY: the place came from this pointer's `allocate`, and the caller wrote it.
                unsafe { (place.1.adopt)(self.data, place.0) }
            }
            // SAFETY: an allocation that is written is the raw form of a box.
            TargetMemory::Boxed(place, from_box) => unsafe {
                from_box(self.data, Address::thin(place.leak()))
            },
        }
        Filled(self)
    }

    /// How this pointer takes over a box, if it can own its target.
    pub(crate) fn boxing(
        &self,
        pointer: &PointerShape,
    ) -> Result<unsafe fn(*mut u8, Address), Error> {
        pointer.from_box.ok_or_else(|| {
            error!(
                Unsupported,
                "a `{}` cannot own its target, so it cannot be made here",
                self.ty()
            )
        })
    }

    /// Writes what a default hook makes.
    ///
    /// # Safety
    ///
    /// `hook` must be an `Attr::Default` that gives this slot's type, at its lifetimes.
    #[inline]
    unsafe fn by_hook(self, hook: Hook) -> Result<Filled<'s>, Error> {
        // SAFETY: the hook takes `()`, and gives this type at every lifetime.
        unsafe { hook.call(ptr::dangling_mut(), self.data) }.map(|()| Filled(self))
    }

    /// Writes what the `default` attribute of the field makes, or else the type's default.
    ///
    /// # Safety
    ///
    /// The slot must be for the field's type, at the lifetimes of some value of its owner.
    pub(super) unsafe fn default_of(self, def: &FieldDef) -> Result<Filled<'s>, Error> {
        match find_attr!(def.attrs, Default(_)) {
            // SAFETY: the hook gives the field's type, at all lifetimes of its owner.
            Some(hook) => unsafe { self.by_hook(hook) },
            None => self.default(),
        }
    }

    /// Writes the default of `field`, outside its owner.
    pub(crate) fn field_default(self, field: crate::Field) -> Result<Filled<'s>, Error> {
        if !self.ty().same_values(field.ty()) {
            return Err(self.ty().mismatch(field.ty()));
        }
        if find_attr!(field.declared(), Default(_)).is_some() {
            self.tag.require_exact()?;
        }
        // SAFETY: it is the field's type. Where a hook runs it is `'static`, as it is in an owner
        // whose lifetimes all are.
        unsafe { self.default_of(field.def) }
    }

    /// Says whether `test` holds for the default of `field`, if there is one.
    #[cfg(feature = "json")]
    pub(crate) fn test_default(
        field: crate::Field,
        test: &dyn Fn(Value<'_>) -> bool,
    ) -> Option<bool> {
        Slot::temporary(
            Tag::new(field.ty().0, 0),
            // SAFETY: it is the field's type. The tag is exact only if that cannot borrow, so the
            // value is only read and dropped, at whatever lifetimes the hook gives it.
            |slot| unsafe { slot.default_of(field.def) },
            |default| Ok(test(default.value())),
        )
        .ok()
    }

    /// Writes what the `default` attribute of the struct makes.
    pub(crate) fn struct_default(self) -> Result<Filled<'s>, Error> {
        let hook = find_attr!(self.ty().declared(), Default(_));
        let hook = hook.ok_or_else(|| self.ty().is_not("a struct with a default"))?;
        // SAFETY: a type's own hook gives that type, at every lifetime.
        unsafe { self.by_hook(hook) }
    }

    /// Hides what a parser or conversion says, if it may quote a secret of this value.
    #[cold]
    pub(in crate::value) fn redact(&self, error: Error) -> Error {
        self.tag.secret_if(self.ty().reaches_secret()).redact(error)
    }

    /// Has `fill` make the proxy that the type is read as, and writes its conversion.
    pub(crate) fn by_proxy<E: From<Error>>(self, fill: impl Fill<E>) -> Result<Filled<'s>, E> {
        let Some(Conversion { proxy, hook }) = find_attr!(self.ty().declared(), From(_)) else {
            return Err(self.ty().is_not("a type with a proxy").into());
        };
        // The proxy may have lifetimes of its own, so it is exact only by its type.
        Slot::temporary(self.tag.derived(proxy.get()), fill, |proxy| {
            // SAFETY: the hook takes the proxy, and gives this type.
            let converted = unsafe { hook.call(proxy.leak(), self.data) };
            converted.map_err(|error| self.redact(error).into())
        })?;
        Ok(Filled(self))
    }
}

/// Memory for the target of a pointer, which is not written yet.
enum TargetMemory {
    Counted(CountedPlace),
    Boxed(Allocation, unsafe fn(*mut u8, Address)),
}

impl TargetMemory {
    fn as_ptr(&self) -> *mut u8 {
        match self {
            Self::Counted(place) => place.0,
            Self::Boxed(allocation, _) => allocation.as_ptr(),
        }
    }
}

/// The allocation of an `Rc` or `Arc` whose value is not written yet.
struct CountedPlace(*mut u8, Counted);

impl Drop for CountedPlace {
    fn drop(&mut self) {
        // SAFETY: the place came from `allocate`, and nobody adopted it.
        unsafe { (self.1.abandon)(self.0) }
    }
}

impl<'s> Filled<'s> {
    /// # Safety
    ///
    /// `data` and `tag` must be those of the slot with this brand, which is written and given up.
    #[inline(always)]
    pub(super) unsafe fn new(data: *mut u8, tag: Tag) -> Self {
        Self(Slot { data, tag, brand: PhantomData })
    }

    #[inline]
    pub(crate) fn value(&self) -> Value<'_> {
        // SAFETY: the slot is written, and borrowed from `self`.
        Value(unsafe { Place::new(Address::thin(self.0.data), self.0.tag) })
    }

    #[inline]
    pub(crate) fn value_mut(&mut self) -> ValueMut<'_> {
        // SAFETY: the slot is written, and borrowed exclusively from `self`.
        ValueMut(unsafe { Place::new(Address::thin(self.0.data), self.0.tag) })
    }

    /// Gives up the value, which the caller owns from now on.
    #[inline]
    pub(crate) fn leak(self) -> *mut u8 {
        ManuallyDrop::new(self).0.data
    }

    /// Runs the validators of the value's type and of its own fields.
    #[inline]
    pub(crate) fn validated(self) -> Result<Self, Error> {
        self.value().check_own_rules().map(|()| self)
    }

    /// Runs those of all its parts too, which a default or a parser may have made.
    #[inline]
    pub(crate) fn validated_throughout(self) -> Result<Self, Error> {
        self.value().check_made().map(|()| self)
    }
}

impl Drop for Filled<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the slot is written, and nobody took the value.
        unsafe { self.0.ty().0.drop_value(self.0.data) }
    }
}

/// Stores `scalar` at `data`, over whatever is there.
///
/// # Safety
///
/// `data` must be exclusive memory for the tag's type.
#[inline]
pub(in crate::value) unsafe fn write_scalar(
    data: *mut u8,
    tag: Tag,
    scalar: Scalar,
) -> Result<(), Error> {
    let ty = tag.ty();
    macro_rules! store {
        ($ty:ty, $value:expr) => {
            // SAFETY: by the shape and kind, it is this primitive or a `NonZero` of it.
            $value.map(|value| unsafe { data.cast::<$ty>().write(value) })
        };
    }
    let is_zero = matches!(scalar, Scalar::Signed(0) | Scalar::Unsigned(0));
    let accepts = matches!((ty.shape(), is_zero), (Shape::Scalar, _) | (Shape::NonZero, false));
    let stored = match (ty.kind(), scalar) {
        _ if !accepts => None,
        (Kind::Bool, Scalar::Bool(value)) => store!(bool, Some(value)),
        (Kind::Char, Scalar::Char(value)) => store!(char, Some(value)),
        (Kind::F32, Scalar::F32(value)) => store!(f32, Some(value)),
        (Kind::F32, Scalar::F64(value)) => {
            store!(f32, Some(value as f32).filter(|narrow| narrow.is_finite() == value.is_finite()))
        }
        (Kind::F64, Scalar::F32(value)) => store!(f64, Some(value.into())),
        (Kind::F64, Scalar::F64(value)) => store!(f64, Some(value)),
        (Kind::I8, _) => store!(i8, scalar.integer()),
        (Kind::I16, _) => store!(i16, scalar.integer()),
        (Kind::I32, _) => store!(i32, scalar.integer()),
        (Kind::I64, _) => store!(i64, scalar.integer()),
        (Kind::I128, _) => store!(i128, scalar.integer()),
        (Kind::Isize, _) => store!(isize, scalar.integer()),
        (Kind::U8, _) => store!(u8, scalar.integer()),
        (Kind::U16, _) => store!(u16, scalar.integer()),
        (Kind::U32, _) => store!(u32, scalar.integer()),
        (Kind::U64, _) => store!(u64, scalar.integer()),
        (Kind::U128, _) => store!(u128, scalar.integer()),
        (Kind::Usize, _) => store!(usize, scalar.integer()),
        _ => None,
    };
    stored.ok_or_else(|| match tag.has(flag::SECRET) {
        true => scalar.misfit(ty).redacted(),
        false => scalar.misfit(ty),
    })
}
