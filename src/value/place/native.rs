//! Calls into a type's own code: its traits, validators, proxy, serde code and channel ends.

#![allow(unsafe_code)]

use core::fmt;
use core::hash::Hasher;

use super::owned::Owned;
use crate::descriptor::attr::{Attr, Conversion, find_attr};
use crate::descriptor::flag;
use crate::descriptor::natives::FormatFn;
use crate::error::error;
use crate::{Any, Error, Kind, Segment, Value};

/// A value with one of its type's own formatting functions.
struct Formatted<'a>(Value<'a>, FormatFn);

impl fmt::Display for Formatted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the function is from the value's own descriptor.
        unsafe { (self.1)(self.0.0.address(), f) }
    }
}

impl fmt::Debug for Formatted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// # Native operations
///
/// These run the type's own code. Scalars, strings and opaque types keep it. Other types keep
/// `Display`, and the rest only where their structure cannot stand in for it or they name it, as
/// in `#[reflect(PartialEq)]`. They do not look through pointers.
///
/// ```
/// use rtype::Value;
/// use std::time::Duration;
///
/// let (a, b) = (Duration::from_secs(1), Duration::from_millis(1000));
/// assert!(Value::of(&a).native_eq(Value::of(&b))?);
/// assert_eq!(format!("{:?}", Value::of(&a).native_debug()?), "1s");
/// assert_eq!(Value::of(&a).native_clone()?.take::<Duration>()?, b);
/// assert!(Value::of(&a).native_display().is_err());
/// # Ok::<(), rtype::Error>(())
/// ```
impl<'a> Value<'a> {
    /// The value as its own `Display` shows it.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let address = std::net::Ipv4Addr::LOCALHOST;
    /// assert_eq!(Value::of(&address).native_display()?.to_string(), "127.0.0.1");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if there is no such code.
    pub fn native_display(self) -> Result<impl fmt::Display + 'a, Error> {
        Ok(Formatted(self, self.ty().0.natives.display.ok_or_else(|| self.lacks("Display"))?))
    }

    /// The value as its own `Debug` shows it, secrets and all.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// let time = std::time::Duration::from_millis(1500);
    /// assert_eq!(format!("{:?}", Value::of(&time).native_debug()?), "1.5s");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if there is no such code.
    pub fn native_debug(self) -> Result<impl fmt::Debug + 'a, Error> {
        Ok(Formatted(self, self.ty().0.natives.debug.ok_or_else(|| self.lacks("Debug"))?))
    }

    /// Compares with the type's own `PartialEq`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert!(Value::of(&0.0).native_eq(Value::of(&-0.0))?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if there is no such code, `TypeMismatch`, or `Lifetime` unless both are exact.
    pub fn native_eq(self, other: Value<'_>) -> Result<bool, Error> {
        let eq = self.ty().0.natives.eq.ok_or_else(|| self.lacks("PartialEq"))?;
        if !self.ty().same_values(other.ty()) {
            return Err(self.ty().mismatch(other.ty()));
        }
        self.0.tag().require_exact()?;
        other.0.tag().require_exact()?;
        // SAFETY: both are of the one `'static` type that the function is for.
        Ok(unsafe { eq(self.0.address(), other.0.address()) })
    }

    /// Feeds `state` with the type's own `Hash`.
    ///
    /// ```
    /// use rtype::Value;
    /// use std::hash::{DefaultHasher, Hash, Hasher};
    ///
    /// let (mut reflected, mut direct) = (DefaultHasher::new(), DefaultHasher::new());
    /// Value::of(&7u8).native_hash(&mut reflected)?;
    /// 7u8.hash(&mut direct);
    /// assert_eq!(reflected.finish(), direct.finish());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if there is no such code.
    pub fn native_hash(self, state: &mut dyn Hasher) -> Result<(), Error> {
        let hash = self.ty().0.natives.hash.ok_or_else(|| self.lacks("Hash"))?;
        // SAFETY: the function is from the value's own descriptor.
        unsafe { hash(self.0.address(), state) };
        Ok(())
    }

    /// Copies with the type's own `Clone`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&String::from("tea")).native_clone()?.take::<String>()?, "tea");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` if there is no such code, `ReadOnly` or `Lifetime`.
    pub fn native_clone(self) -> Result<Any, Error> {
        let clone = self.ty().0.natives.clone.ok_or_else(|| self.lacks("Clone"))?;
        self.0.tag().require_usable()?;
        let write = |dst| {
            // SAFETY: the function is from the value's own descriptor, and `dst` has room.
            unsafe { clone(self.0.address().data, dst) };
            Ok::<(), Error>(())
        };
        // SAFETY: the clone has the type of its source.
        unsafe { Owned::emplace(self.0.tag(), write) }?.into_any()
    }

    /// The value that this one is written as, if its type has a proxy.
    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    pub(crate) fn proxy(self, is_secret: bool) -> Option<Result<Owned<'a>, Error>> {
        let Conversion { proxy, hook } = find_attr!(self.ty().declared(), Into(_))?;
        let (tag, mut reference) = (self.0.tag().secret_if(is_secret), self.0.address().data);
        // SAFETY: the hook takes a reference to this type, and `dst` has room for its result.
        let convert = |dst| unsafe { hook.call((&raw mut reference).cast(), dst) };
        // SAFETY: the proxy borrows at most what this value does.
        Some(
            unsafe { Owned::emplace(tag.derived(proxy.get()), convert) }
                .map_err(|error| tag.redact(error)),
        )
    }

    /// Passes on the same, which then needs no allocation if it is small.
    #[cfg(feature = "json")]
    #[inline(never)]
    pub(crate) fn with_proxy<R>(
        self,
        is_secret: bool,
        then: impl FnOnce(Value<'_>) -> R,
    ) -> Result<R, Error> {
        use crate::descriptor::{address::Address, memory::Scratch};
        use crate::value::build::assemble::Prefix;
        let conversion = find_attr!(self.ty().declared(), Into(_));
        let Conversion { proxy, hook } =
            conversion.ok_or_else(|| self.ty().is_not("written as a proxy"))?;
        let (own, mut reference) = (self.0.tag().secret_if(is_secret), self.0.address().data);
        let (tag, mut scratch) = (own.derived(proxy.get()), Scratch::<64>::new());
        let data = scratch.reserve(tag.ty().layout())?;
        // SAFETY: the hook takes a reference to this type, and `data` has room for its result.
        unsafe { hook.call((&raw mut reference).cast(), data) }
            .map_err(|error| own.redact(error))?;
        // SAFETY: that wrote the proxy, which nothing else owns.
        let _owner = unsafe { Prefix::of_one(data, tag.ty().0) };
        // SAFETY: the proxy borrows at most what this value does, and outlives the call.
        Ok(then(Value(unsafe { super::Place::new(Address::thin(data), tag) })))
    }

    /// The value as its real type, if it is a field that `text` or `proxy` has made opaque.
    pub(crate) fn unconverted(self) -> Option<Self> {
        let tag = self.0.tag().derived(self.ty().converted()?.0);
        // SAFETY: `converted` gives only another descriptor of the same Rust type.
        Some(Value(unsafe { super::Place::new(self.0.address(), tag) }))
    }

    /// Runs the validators of this value's own fields, and then those of its type.
    pub(crate) fn check_own_rules(self) -> Result<(), Error> {
        for (field, value) in self.0.fields().into_iter().flatten() {
            let checked = Value(value).check_as(field);
            checked.map_err(|error| error.within(Segment::field(field.name())))?;
        }
        self.check_type()
    }

    /// Runs the validators of this value's type.
    #[inline]
    pub(crate) fn check_type(self) -> Result<(), Error> {
        // SAFETY: a type's validators take that type.
        unsafe { self.check(self.ty().declared()) }
    }

    /// Runs the validators of `field`, if this value is of its type.
    #[inline]
    pub(crate) fn check_as(self, field: crate::Field) -> Result<(), Error> {
        if field.declared().is_empty() || !self.ty().same_values(field.ty()) {
            return Ok(());
        }
        // SAFETY: a field's validators take that field's type.
        unsafe { self.check(field.declared()) }
    }

    /// Whether `field` has a `skip_serializing_if` that holds for this value.
    #[cfg(feature = "json")]
    #[inline]
    pub(crate) fn is_skipped_as(self, field: crate::Field) -> bool {
        let test =
            find_attr!(field.declared(), SkipIf(_)).filter(|_| self.ty().same_values(field.ty()));
        // SAFETY: the test takes the field's type, which is this value's.
        test.is_some_and(|test| unsafe { test.call(self.0.address().data) })
    }

    /// # Safety
    ///
    /// The validators and rules among `attrs` must take this value's type.
    #[inline]
    unsafe fn check(self, attrs: &[Attr]) -> Result<(), Error> {
        attrs.iter().try_for_each(|attr| match attr {
            // SAFETY: the rule takes this value's type, and only shares it.
            Attr::Validate(rule) => unsafe { rule.call(self.0.address().data) }.map_err(|error| {
                let may_quote_a_secret =
                    self.0.tag().has(flag::SECRET) || self.ty().reaches_secret();
                if may_quote_a_secret { error.redacted() } else { error }
            }),
            Attr::Rule(declared) => {
                // SAFETY: the rule has the descriptor that this value's type gives itself.
                let own = unsafe {
                    super::Place::new(self.0.address(), self.0.tag().derived(declared.ty))
                };
                Value(own).check_rule(declared).map_err(|error| self.0.tag().redact(error))
            }
            _ => Ok(()),
        })
    }

    #[cold]
    fn lacks(self, name: &str) -> Error {
        let ty = self.ty();
        let lack = alloc::format!("`{ty}` keeps no `{name}` for reflection to call");
        match ty.kind() {
            Kind::Pointer | Kind::Interface => error!(Unsupported, "{lack}; `deref` it first"),
            _ => error!(Unsupported, "{lack}; a type of your own names it in `#[reflect({name})]`"),
        }
    }
}

/// The hook must come from the model of the field, variant or type that it is used on, which
/// settles its lifetimes. Its type is checked here, since a name in the derive's output can hide
/// the one that the user meant.
#[cfg(feature = "json")]
mod serde_code {
    use crate::descriptor::flag;
    use crate::descriptor::serde_hooks::{Code, Needs, SerdeHook};
    use crate::error::error;
    use crate::tokens::{Input, Output};
    use crate::value::build::slot::{Filled, Slot};
    use crate::{Error, Type, Value};

    impl SerdeHook {
        #[inline]
        pub(crate) fn write(self, value: Value<'_>, output: Output<'_>) -> Result<(), Error> {
            let Some(Code::Write(code)) = self.code_for(value.ty()) else {
                return Err(is_not_for(value.ty()));
            };
            // SAFETY: the code takes this type, which is sized.
            unsafe { (code.engine)(value.0.address().data, output) }.map_err(|fault| fault.0)
        }

        /// Fills `slot` with a value that borrows nothing from `input`.
        #[inline]
        pub(crate) fn fill<'s>(
            &self,
            slot: Slot<'s>,
            input: &mut Input<'_, '_>,
        ) -> Result<Filled<'s>, Error> {
            match self.needs() {
                // SAFETY: the code keeps nothing of its input.
                Needs::Call => unsafe { self.fill_lending(slot, input) },
                // SAFETY: this input lends only what is `'static`.
                _ => input.copying(|input| unsafe { self.fill_lending(slot, input) }),
            }
        }

        /// Whether the code may borrow, if its input outlives the lifetimes of the slot's owner.
        /// An exact slot lies in a type without lifetimes, of whose insides nothing is proven.
        #[inline]
        pub(crate) fn may_borrow_into(&self, slot: &Slot<'_>) -> bool {
            self.needs() == Needs::Owner && !slot.tag().has(flag::EXACT)
        }

        /// # Safety
        ///
        /// What `input` lends must live as long as the code [`Needs`].
        #[inline]
        pub(crate) unsafe fn fill_lending<'s>(
            &self,
            slot: Slot<'s>,
            input: &mut Input<'_, '_>,
        ) -> Result<Filled<'s>, Error> {
            let Some(Code::Read(code)) = self.code_for(slot.ty()) else {
                return Err(is_not_for(slot.ty()));
            };
            // SAFETY: the code gives this type, and the caller vouches for the input.
            unsafe { (code.engine)(input, slot.as_ptr()) }.map_err(|fault| fault.0)?;
            // SAFETY: that wrote it.
            Ok(unsafe { slot.assume_filled() })
        }

        fn needs(&self) -> Needs {
            if let Code::Read(code) = self.code() { code.needs } else { Needs::Call }
        }

        #[inline]
        fn code_for(&self, ty: Type) -> Option<Code> {
            (ty.0.rust_type() == Some(self.subject())).then(|| self.code())
        }
    }

    #[cfg(feature = "serde")]
    impl SerdeHook {
        /// Calls `then` on what writes `value`, if this hook writes its type.
        pub(crate) fn show(
            self,
            value: Value<'_>,
            then: &mut dyn FnMut(&dyn erased_serde::Serialize),
        ) {
            if let Some(Code::Write(code)) = self.code_for(value.ty()) {
                // SAFETY: the code takes this type, which is sized.
                unsafe { (code.erased)(value.0.address().data, then) }
            }
        }

        /// Fills `slot` with a value that borrows nothing from `input`.
        pub(crate) fn fill_erased<'s>(
            self,
            slot: Slot<'s>,
            input: &mut dyn erased_serde::Deserializer<'_>,
        ) -> erased_serde::Result<Filled<'s>> {
            if self.needs() != Needs::Call {
                let ty = slot.ty();
                let error = error!(
                    Lifetime,
                    "the serde code of this `{ty}` borrows from the input; read it with `Borrowed`"
                );
                return Err(serde_core::de::Error::custom(error));
            }
            // SAFETY: the code keeps nothing of its input.
            unsafe { self.fill_erased_lending(slot, input) }
        }

        /// # Safety
        ///
        /// What `input` lends must live as long as the code [`Needs`].
        pub(crate) unsafe fn fill_erased_lending<'s>(
            self,
            slot: Slot<'s>,
            input: &mut dyn erased_serde::Deserializer<'_>,
        ) -> erased_serde::Result<Filled<'s>> {
            let Some(Code::Read(code)) = self.code_for(slot.ty()) else {
                return Err(serde_core::de::Error::custom(is_not_for(slot.ty())));
            };
            // SAFETY: the code gives this type, and the caller vouches for the input.
            unsafe { (code.erased)(input, slot.as_ptr()) }?;
            // SAFETY: that wrote it.
            Ok(unsafe { slot.assume_filled() })
        }
    }

    #[cold]
    fn is_not_for(ty: Type) -> Error {
        error!(Unsupported, "`{ty}` has no serde code here that is for its type")
    }
}

#[cfg(feature = "std")]
pub(crate) use port::Port;

#[cfg(feature = "std")]
mod port {
    use core::mem::ManuallyDrop;

    use crate::descriptor::behaviour::{ChanShape, Direction, End, Stall, When};
    use crate::descriptor::flag;
    use crate::descriptor::shape::Shape;
    use crate::value::flags::Tag;
    use crate::value::place::{Place, Shared};
    use crate::{Any, Error, Owned, Type, Value};

    /// An end of a channel.
    ///
    /// Invariant: the place is exact and not read-only, and `shape` is its own.
    #[derive(Clone, Copy)]
    pub(crate) struct Port<'a> {
        place: Place<'a, Shared>,
        shape: &'static ChanShape,
    }

    impl<'a> Port<'a> {
        pub(crate) fn of(value: Value<'a>, direction: Direction) -> Result<Self, Error> {
            let place = value.0.peeled()?;
            match (place.shape(), direction) {
                (Shape::Chan(shape), _) if shape.end.direction == direction => {
                    place.tag().require_usable().map(|()| Self { place, shape })
                }
                (_, Direction::Send) => Err(place.ty().is_not("the sending end of a channel")),
                (_, Direction::Recv) => Err(place.ty().is_not("the receiving end of a channel")),
            }
        }

        pub(crate) fn ty(self) -> Type {
            self.place.ty()
        }

        pub(crate) fn end(self) -> &'static End {
            &self.shape.end
        }

        pub(crate) fn element(self) -> Type {
            Type(self.shape.element.get())
        }

        /// The type that the channel itself moves.
        fn carried(self) -> Type {
            if self.end().is_boxed { Type::of::<Any>() } else { self.element() }
        }

        /// Sends `value`, or gives it back. Panics unless this end sends that very type.
        pub(crate) fn put(self, value: Any, when: When<'_>) -> Result<(), (Stall, Any)> {
            assert!(
                self.end().direction == Direction::Send && self.carried().same_values(value.ty())
            );
            let mut value = ManuallyDrop::new(value);
            let (end, element) = (self.place.address().data, value.value_mut().0.address().data);
            // SAFETY: the end is exact by the invariant, as an `Any` is, and the assertion shows
            // that it sends the value's type.
            let sent = unsafe { (self.end().transfer)(end, element, when) };
            let value = ManuallyDrop::into_inner(value);
            if let Err(stall) = sent {
                return Err((stall, value));
            }
            // SAFETY: the channel has the value, so only its memory is left to free.
            unsafe { Owned::from(value).move_out(|_| ()) };
            Ok(())
        }

        /// Receives a value. Panics unless this end receives.
        pub(crate) fn take(
            self,
            when: When<'_>,
            stalled: impl FnOnce(Stall) -> Error,
        ) -> Result<Any, Error> {
            assert!(self.end().direction == Direction::Recv);
            let receive = |room| {
                // SAFETY: the end is exact and receives, and `room` is for what it carries.
                unsafe { (self.end().transfer)(self.place.address().data, room, when) }
                    .map_err(stalled)
            };
            // SAFETY: `receive` writes that type, which is `'static` in an exact channel.
            let owned =
                unsafe { Owned::emplace(Tag::new(self.carried().0, flag::EXACT), receive) }?;
            let value = if self.end().is_boxed { owned.take() } else { owned.into_any() }?;
            Ok(value.secret_if(self.place.tag().has(flag::SECRET)))
        }

        /// Adds this end to `select`, and gives the index of its case.
        #[cfg(feature = "crossbeam-channel")]
        pub(crate) fn watch(
            self,
            select: &mut crossbeam_channel::Select<'a>,
        ) -> Result<usize, Error> {
            let watch = self.end().watch.ok_or_else(|| {
                let ty = self.ty();
                crate::error::error!(
                    Unsupported,
                    "a `{ty:?}` cannot be selected; use a `crossbeam-channel` channel"
                )
            })?;
            // SAFETY: the function is the end's own, and the end is borrowed for `'a`.
            Ok(unsafe { watch(self.place.address().data, select) })
        }
    }
}
