//! What attributes leave in a descriptor: tags, docs, and the user's functions, erased.

use core::fmt::Display;
use core::mem::transmute;
use core::str::FromStr;

use super::Reflect;
use super::{Argument, Edge};
use crate::Error;

/// One attribute of a type, field or variant.
#[derive(Clone, Copy)]
pub enum Attr {
    /// `#[tag(key = "value")]`.
    Tag(&'static str, &'static str),
    /// The doc comment.
    Doc(&'static str),
    /// Makes the value that stands in for an absent one, from `()`.
    Default(Hook),
    /// Checks a finished value.
    Validate(Predicate<Result<(), Error>>),
    /// The name outside the program, when writing.
    WriteAs(&'static str),
    /// The name outside the program, when reading.
    ReadAs(&'static str),
    /// The names were given to this very field, and not by a style for all.
    Renamed,
    /// A further name, when reading.
    Alias(&'static str),
    /// Never written.
    SkipWriting,
    /// Never read.
    SkipReading,
    /// Not written if the function says so.
    SkipIf(Predicate<bool>),
    /// The field's keys stand among those of its struct.
    Flatten,
    /// Unknown keys are an error.
    DenyUnknown,
    /// The key that holds the name of the variant, or of the struct.
    TagKey(&'static str),
    /// The key that holds the variant's content.
    ContentKey(&'static str),
    /// The enum or variant is written without its name.
    Untagged,
    /// The variant that unknown names stand for.
    Other,
    /// The struct looks like its one field.
    Transparent,
    /// The enum is read from a bare name or index.
    Identifier,
    /// What errors say was expected.
    Expecting(&'static str),
    /// The type is written with its `Display` and read with its `FromStr`.
    Text,
    /// The JSON Schema `format` of that text.
    Format(&'static str),
    /// The type holds JSON text that is written as it is.
    RawJson,
    /// The type takes a number with all its digits.
    Numeral,
    /// The value has a part that reflection does not show, and that may hold a secret. It is
    /// [`Argument::Unknown`] for a type parameter that the derive cannot ask.
    Hides(Argument),
    /// The type is written as another, made from a reference to it.
    Into(Conversion),
    /// The type is read as another, and then made from that.
    From(Conversion),
    /// The type or field is written or read by serde code.
    #[cfg(feature = "serde")]
    Serde(super::serde_hooks::SerdeHook),
}

/// The first attribute in a list that matches a pattern, or its payload.
macro_rules! find_attr {
    ($attrs:expr, $variant:ident) => {
        $attrs.iter().any(|attr| matches!(attr, $crate::descriptor::attr::Attr::$variant))
    };
    ($attrs:expr, $variant:ident(_)) => {
        $attrs.iter().find_map(|attr| match attr {
            $crate::descriptor::attr::Attr::$variant(payload) => Some(*payload),
            _ => None,
        })
    };
}
pub(crate) use find_attr;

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
        // SAFETY: the caller's obligation.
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
        // SAFETY: the caller's obligation.
        unsafe { (self.0)(value) }
    }
}

impl<R> Clone for Predicate<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Predicate<R> {}

/// The way between a type and the proxy that stands in for it outside the program.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub(crate) proxy: Edge,
    pub(crate) hook: Hook,
}

impl Attr {
    /// [`Attr::Text`], which compiles only if `T` has a text form.
    pub const fn text<T: Display + FromStr<Err: Display>>() -> Self {
        Self::Text
    }

    /// [`Attr::Hides`] for a type that is `Reflect`, or else could show in a print. For any other
    /// it says nothing, by naming `()`.
    pub const fn hides(ty: Argument, may_show: bool) -> Self {
        match ty {
            Argument::Unknown if !may_show => Self::Hides(Argument::of::<()>()),
            _ => Self::Hides(ty),
        }
    }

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
