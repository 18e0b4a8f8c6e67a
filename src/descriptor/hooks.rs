//! The user's code with its types erased: attributes' functions, native operations, serde code.

use core::fmt::{self, Debug, Display};
use core::hash::{Hash, Hasher};
use core::mem::transmute;
use core::ptr;
use core::str::FromStr;

use super::address::Address;
use super::attr::{Attr, Conversion};
use super::natives::{Compare, Probe, verdict};
use super::{Descriptor, Edge, Reflect};
use crate::Error;

/// A function from one value to another, with both types erased.
#[derive(Clone, Copy)]
pub struct Hook {
    /// Invariant: `thunk` was made for the real type of `function`.
    function: fn(),
    thunk: HookThunk,
}

type HookThunk = unsafe fn(fn(), src: *mut u8, dst: *mut u8) -> Result<(), Error>;

impl Hook {
    /// A function that takes its argument and cannot fail.
    pub const fn total<A, B>(function: fn(A) -> B) -> Self {
        Self {
            // SAFETY: it is not called before the thunk gives it its type back.
            function: unsafe { transmute::<fn(A) -> B, fn()>(function) },
            thunk: |function, src, dst| {
                // SAFETY: by the invariant, and the contract of erased functions.
                let result =
                    unsafe { transmute::<fn(), fn(A) -> B>(function)(src.cast::<A>().read()) };
                // SAFETY: by the contract of erased functions.
                unsafe { dst.cast::<B>().write(result) };
                Ok(())
            },
        }
    }

    /// A function that takes its argument, even if it fails.
    const fn partial<A, B>(function: fn(A) -> Result<B, Error>) -> Self {
        type Function<A, B> = fn(A) -> Result<B, Error>;
        Self {
            // SAFETY: it is not called before the thunk gives it its type back.
            function: unsafe { transmute::<Function<A, B>, fn()>(function) },
            thunk: |function, src, dst| {
                // SAFETY: by the invariant, and the contract of erased functions.
                let result =
                    unsafe { transmute::<fn(), Function<A, B>>(function)(src.cast::<A>().read()) }?;
                // SAFETY: by the contract of erased functions.
                unsafe { dst.cast::<B>().write(result) };
                Ok(())
            },
        }
    }

    /// Moves the argument out of `src`, and then, on success, writes the result to `dst`.
    ///
    /// # Safety
    ///
    /// `src` must own the function's argument, and `dst` must have room for its result. They may
    /// overlap.
    #[inline]
    pub(crate) unsafe fn call(self, src: *mut u8, dst: *mut u8) -> Result<(), Error> {
        // SAFETY: by the invariant the thunk suits the function; the caller vouches for the pointers.
        unsafe { (self.thunk)(self.function, src, dst) }
    }
}

/// A function that looks at a value, with the value's type erased.
pub struct Predicate<R>(unsafe fn(*const u8) -> R);

impl<R> Predicate<R> {
    /// Erases `T`.
    pub const fn new<T>(function: fn(&T) -> R) -> Self {
        // SAFETY: a reference to a sized type is ABI-compatible with a thin pointer.
        Self(unsafe { transmute::<fn(&T) -> R, unsafe fn(*const u8) -> R>(function) })
    }

    /// # Safety
    ///
    /// `value` must share a value of the type that the function takes.
    #[inline]
    pub(crate) unsafe fn call(self, value: *const u8) -> R {
        // SAFETY: `new` made this from a function of a `&T`, and the caller shares a `T`.
        unsafe { (self.0)(value) }
    }
}

impl<R> Clone for Predicate<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Predicate<R> {}

impl Attr {
    /// Writes a `T` as the `Proxy` that `function` makes. The hook's argument is the reference.
    pub const fn write_as<T, Proxy: Reflect>(function: fn(&T) -> Result<Proxy, Error>) -> Self {
        type ByPointer<Proxy> = fn(*const u8) -> Result<Proxy, Error>;
        // SAFETY: a reference to a sized type is ABI-compatible with a thin pointer, and only
        // `Hook::call`, which is unsafe, can call the result.
        let function =
            unsafe { transmute::<fn(&T) -> Result<Proxy, Error>, ByPointer<Proxy>>(function) };
        Self::Into(Conversion { proxy: Edge::to::<Proxy>(), hook: Hook::partial(function) })
    }

    /// Reads a `T` as a `Proxy`, which `function` then converts.
    pub const fn read_as<T, Proxy: Reflect>(function: fn(Proxy) -> Result<T, Error>) -> Self {
        Self::From(Conversion { proxy: Edge::to::<Proxy>(), hook: Hook::partial(function) })
    }
}

pub(crate) type DefaultFn = unsafe fn(dst: *mut u8);
pub(crate) type CloneFn = unsafe fn(*const u8, dst: *mut u8);
pub(crate) type EqFn = unsafe fn(Address, Address) -> bool;
pub(crate) type HashFn = unsafe fn(Address, &mut dyn Hasher);
pub(crate) type FormatFn = unsafe fn(Address, &mut fmt::Formatter<'_>) -> fmt::Result;
pub(crate) type ParseFn = unsafe fn(&str, dst: *mut u8) -> Result<(), Error>;

impl Descriptor {
    /// Has reflection compare and hash by [`Compare`]. `T` must be the type that this describes.
    pub(crate) const fn compared_as<T: Compare>(mut self) -> Self {
        // SAFETY: by the contract of erased functions.
        self.natives.eq = Some(|a, b| unsafe { (*a.restore::<T>()).equals(&*b.restore()) });
        // SAFETY: likewise.
        self.natives.hash = Some(|value, state| unsafe { &*value.restore::<T>() }.feed(state));
        self
    }
}

impl<T: Default> Probe<T> {
    /// `T::default`.
    // SAFETY: by the contract of erased functions.
    pub const DEFAULT: Option<DefaultFn> =
        Some(|dst| unsafe { dst.cast::<T>().write(T::default()) });
}

impl<T: Clone> Probe<T> {
    /// `T::clone`.
    pub const CLONE: Option<CloneFn> =
        // SAFETY: by the contract of erased functions.
        Some(|value, dst| unsafe { dst.cast::<T>().write((*value.cast::<T>()).clone()) });
}

impl<T: ?Sized + PartialEq> Probe<T> {
    /// `T::eq`.
    // SAFETY: by the contract of erased functions.
    pub const EQ: Option<EqFn> = Some(|a, b| unsafe { *a.restore::<T>() == *b.restore::<T>() });
}

impl<T: ?Sized + Hash> Probe<T> {
    /// `T::hash`.
    pub const HASH: Option<HashFn> =
        // SAFETY: by the contract of erased functions.
        Some(|value, mut state| unsafe { &*value.restore::<T>() }.hash(&mut state));
}

impl<T: ?Sized + Debug> Probe<T> {
    /// `<T as Debug>::fmt`.
    pub const DEBUG: Option<FormatFn> =
        // SAFETY: by the contract of erased functions.
        Some(|value, f| Debug::fmt(unsafe { &*value.restore::<T>() }, f));
}

impl<T: ?Sized + Display> Probe<T> {
    /// `<T as Display>::fmt`.
    pub const DISPLAY: Option<FormatFn> =
        // SAFETY: by the contract of erased functions.
        Some(|value, f| Display::fmt(unsafe { &*value.restore::<T>() }, f));
}

impl<T: FromStr<Err: Display>> Probe<T> {
    /// `T::from_str`.
    pub const PARSE: Option<ParseFn> = Some(|text, dst| {
        let value = verdict(text.parse::<T>())?;
        // SAFETY: by the contract of erased functions.
        unsafe { dst.cast::<T>().write(value) };
        Ok(())
    });
}

/// `ptr::drop_in_place::<T>` itself, since a wrapper would be a second copy in the binary.
pub(crate) const fn destructor<T>() -> unsafe fn(*mut u8) {
    // SAFETY: thin raw pointers are ABI-compatible.
    unsafe { transmute::<unsafe fn(*mut T), _>(ptr::drop_in_place::<T>) }
}

#[cfg_attr(not(feature = "json"), allow(dead_code, reason = "only formats run serde code"))]
pub(crate) mod serde_code {
    use core::any::TypeId;
    use core::mem::transmute;

    use serde_core::Deserializer;

    use crate::descriptor::serde_hooks::{Reads, Writes};
    use crate::tokens::{Fault, Input, Output};

    /// The serde code of a type, field or variant, for one direction. Only rtype can run it.
    #[derive(Clone, Copy)]
    pub struct SerdeHook {
        /// What the functions take or give.
        subject: fn() -> TypeId,
        code: Code,
    }

    #[derive(Clone, Copy)]
    pub(crate) enum Code {
        Write(Writer),
        Read(Reader),
    }

    #[derive(Clone, Copy)]
    pub(crate) struct Writer {
        pub(crate) engine: unsafe fn(*const u8, Output<'_>) -> Result<(), Fault>,
        /// Passes a view of the value on, for any other serializer.
        #[cfg(feature = "serde")]
        pub(crate) erased: unsafe fn(*const u8, Viewer<'_>),
    }

    /// Each function writes `dst` if its result is `Ok`. Its input must live as [`Needs`] says.
    #[derive(Clone, Copy)]
    pub(crate) struct Reader {
        pub(crate) engine: unsafe fn(&mut Input<'_, '_>, dst: *mut u8) -> Result<(), Fault>,
        #[cfg(feature = "serde")]
        pub(crate) erased: unsafe fn(&mut Erased<'_, '_>, dst: *mut u8) -> erased_serde::Result<()>,
        pub(crate) needs: Needs,
        /// Whether it is the type's own impl, which serde's derive asks about an absent key.
        pub(crate) is_own: bool,
    }

    #[cfg(feature = "serde")]
    type Viewer<'a> = &'a mut dyn FnMut(&dyn erased_serde::Serialize);
    #[cfg(feature = "serde")]
    type Erased<'a, 'de> = dyn erased_serde::Deserializer<'de> + 'a;

    /// How long the text that an input lends to a [`Reader`] must live.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) enum Needs {
        /// For the call.
        Call,
        /// As long as the lifetimes of the type that has the hook, or has its field or variant.
        Owner,
        Static,
    }

    impl core::fmt::Debug for SerdeHook {
        fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            f.write_str("SerdeHook")
        }
    }

    #[doc(hidden)]
    impl SerdeHook {
        /// A hook that writes.
        pub const fn writing<T, C: Writes<T, Site>, Site>() -> Self {
            let writer = Writer {
                // SAFETY: by the contract of erased functions.
                engine: |value, output| C::write(unsafe { &*value.cast() }, output),
                #[cfg(feature = "serde")]
                erased: |value, then| {
                    // SAFETY: by the contract of erased functions.
                    then(&View::<T, C, Site>(unsafe { &*value.cast() }, core::marker::PhantomData));
                },
            };
            Self { subject: typeid::of::<T>, code: Code::Write(writer) }
        }

        /// A hook that reads, and keeps nothing of its input.
        pub const fn reading<T, C: for<'de> Reads<'de, T, Site>, Site>() -> Self {
            let reader = Reader {
                // SAFETY: by the contract of erased functions.
                engine: |input, dst| unsafe { read::<T, C, Site, _>(input, dst) },
                #[cfg(feature = "serde")]
                // SAFETY: likewise.
                erased: |input, dst| unsafe { read::<T, C, Site, _>(input, dst) },
                needs: Needs::Call,
                is_own: C::IS_OWN,
            };
            Self { subject: typeid::of::<T>, code: Code::Read(reader) }
        }

        /// A hook that may keep text for `'de`. `lends` says that this is a lifetime parameter of
        /// the type whose descriptor has the hook.
        pub const fn borrowing<'de, T, C: Reads<'de, T, Site>, Site>(lends: bool) -> Self {
            let reader = Reader {
                engine: |input, dst| {
                    // SAFETY: only the lifetime changes, and the caller lends for that long.
                    let input =
                        unsafe { transmute::<&mut Input<'_, '_>, &mut Input<'_, 'de>>(input) };
                    // SAFETY: by the contract of erased functions.
                    unsafe { read::<T, C, Site, _>(input, dst) }
                },
                #[cfg(feature = "serde")]
                erased: |input, dst| {
                    // SAFETY: only the lifetime changes, and the caller lends for that long.
                    let input =
                        unsafe { transmute::<&mut Erased<'_, '_>, &mut Erased<'_, 'de>>(input) };
                    // SAFETY: by the contract of erased functions.
                    unsafe { read::<T, C, Site, _>(input, dst) }
                },
                needs: if lends { Needs::Owner } else { Needs::Static },
                is_own: C::IS_OWN,
            };
            Self { subject: typeid::of::<T>, code: Code::Read(reader) }
        }

        pub(crate) const fn code(self) -> Code {
            self.code
        }

        /// The type that the code takes or gives, without its lifetimes.
        #[inline]
        pub(crate) fn subject(self) -> TypeId {
            (self.subject)()
        }
    }

    /// # Safety
    ///
    /// `dst` must be vacant memory for a `T`.
    #[inline]
    unsafe fn read<'de, T, C: Reads<'de, T, Site>, Site, D: Deserializer<'de>>(
        input: D,
        dst: *mut u8,
    ) -> Result<(), D::Error> {
        // SAFETY: the caller vouches for room for a `T`.
        C::read(input).map(|value| unsafe { dst.cast::<T>().write(value) })
    }

    #[cfg(feature = "serde")]
    struct View<'a, T, C, Site>(&'a T, core::marker::PhantomData<(C, Site)>);

    #[cfg(feature = "serde")]
    impl<T, C: Writes<T, Site>, Site> serde_core::Serialize for View<'_, T, C, Site> {
        fn serialize<S: serde_core::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            C::write(self.0, serializer)
        }
    }
}
