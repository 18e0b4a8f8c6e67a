//! A type's own `Clone`, `Debug` and so on, and how the derive finds out that it has them.

use core::fmt::Display;
use core::hash::Hasher;
use core::marker::PhantomData;

use super::attr::Attr;
pub(crate) use super::hooks::{CloneFn, DefaultFn, EqFn, FormatFn, HashFn, ParseFn, destructor};
use super::needs::Linker;
use super::pointer::WhenSized;
use super::{Argument, Descriptor};
use super::{BorrowFrom, Reflect};
use crate::{Error, ErrorKind};

/// An operation that a type implements by itself.
///
/// ```
/// use rtype::{Native, Type};
///
/// assert!(Type::of::<Vec<f64>>().has(Native::Clone));
/// assert!(!Type::of::<Vec<f64>>().has(Native::Hash));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Native {
    /// [`Default`].
    Default,
    /// [`Clone`].
    Clone,
    /// [`PartialEq`].
    PartialEq,
    /// [`Hash`](trait@core::hash::Hash).
    Hash,
    /// [`Debug`](trait@core::fmt::Debug).
    Debug,
    /// [`Display`].
    Display,
    /// [`FromStr`](core::str::FromStr).
    FromStr,
}

/// A set of [`Native`] operations.
#[derive(Clone, Copy)]
pub struct NativeSet(u8);

impl NativeSet {
    /// The set of `natives`.
    pub const fn of(mut natives: &[Native]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = natives {
            bits |= 1 << *first as u8;
            natives = rest;
        }
        Self(bits)
    }

    pub(crate) const fn contains(self, native: Native) -> bool {
        self.0 & 1 << native as u8 != 0
    }

    pub(crate) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The code of a type's native operations.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each field is the trait of its name")]
pub struct Natives {
    pub default: Option<DefaultFn>,
    pub clone: Option<CloneFn>,
    pub eq: Option<EqFn>,
    pub hash: Option<HashFn>,
    pub debug: Option<FormatFn>,
    pub display: Option<FormatFn>,
    pub parse: Option<ParseFn>,
}

impl Natives {
    /// No operation at all.
    pub const NONE: Self = Self {
        default: None,
        clone: None,
        eq: None,
        hash: None,
        debug: None,
        display: None,
        parse: None,
    };

    pub(crate) const fn present(&self) -> NativeSet {
        NativeSet(
            (self.default.is_some() as u8) << Native::Default as u8
                | (self.clone.is_some() as u8) << Native::Clone as u8
                | (self.eq.is_some() as u8) << Native::PartialEq as u8
                | (self.hash.is_some() as u8) << Native::Hash as u8
                | (self.debug.is_some() as u8) << Native::Debug as u8
                | (self.display.is_some() as u8) << Native::Display as u8
                | (self.parse.is_some() as u8) << Native::FromStr as u8,
        )
    }

    /// Drops the code that a type's structure can stand in for, unless `kept` names it.
    pub(crate) const fn trimmed(self, kept: NativeSet) -> Self {
        Self {
            clone: if kept.contains(Native::Clone) { self.clone } else { None },
            eq: if kept.contains(Native::PartialEq) { self.eq } else { None },
            hash: if kept.contains(Native::Hash) { self.hash } else { None },
            debug: if kept.contains(Native::Debug) { self.debug } else { None },
            ..self
        }
    }
}

/// `PartialEq` and `Hash` for an opaque type of another crate, which lacks one of them.
pub(crate) trait Compare {
    fn equals(&self, other: &Self) -> bool;
    fn feed(&self, state: &mut dyn Hasher);
}

/// The [`Natives`] that a type is known to have at the place of the call.
#[doc(hidden)]
#[macro_export]
macro_rules! __natives {
    ($ty:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::Absent as _;
        $crate::__private::Natives {
            default: <$crate::__private::Probe<$ty>>::DEFAULT,
            clone: <$crate::__private::Probe<$ty>>::CLONE,
            eq: <$crate::__private::Probe<$ty>>::EQ,
            hash: <$crate::__private::Probe<$ty>>::HASH,
            debug: <$crate::__private::Probe<$ty>>::DEBUG,
            display: <$crate::__private::Probe<$ty>>::DISPLAY,
            parse: <$crate::__private::Probe<$ty>>::PARSE,
        }
    }};
}

/// Asks what `T` implements: an inherent constant exists only if `T` meets its bound, and then
/// hides the constant of the same name in [`Absent`].
///
/// Merely asking can be a lifetime error, if an impl holds for `'static` alone. So the derive asks
/// about a field's type behind that type's `GATE`, which leaves out what is known already.
pub struct Probe<T: ?Sized, const GATE: u8 = 0>(PhantomData<T>);

/// The answers of a [`Probe`] for the traits that its type lacks.
#[allow(missing_docs, reason = "see the inherent constants")]
pub trait Absent {
    const DEFAULT: Option<DefaultFn> = None;
    const CLONE: Option<CloneFn> = None;
    const EQ: Option<EqFn> = None;
    const HASH: Option<HashFn> = None;
    const DEBUG: Option<FormatFn> = None;
    const DISPLAY: Option<FormatFn> = None;
    const PARSE: Option<ParseFn> = None;
    const HAS_DROP: bool = false;
    const SEND: u8 = 0;
    const SYNC: u8 = 0;
    const INSTANCE_SEND: u8 = 0;
    const INSTANCE_SYNC: u8 = 0;
    const BORROWS: bool = true;
    const ARGUMENT: Argument = Argument::Unknown;
    const DESCRIPTOR: Option<&'static Descriptor> = None;
    const GATE: u8 = 0;
    const UNSETTLED: u8 = 0;
    const SERIALIZE: Attr = Attr::Nothing;
    const DESERIALIZE: Attr = Attr::Nothing;
    const LATE_SERIALIZE: Attr = Attr::Nothing;
    const LATE_DESERIALIZE: Attr = Attr::Nothing;
    const SERIALIZES: bool = false;
    const DESERIALIZES: bool = false;
    const WRITE_MARK: () = ();
    const READ_MARK: () = ();
    const WRITE_AS: Attr = Attr::Nothing;
    const READ_AS: Attr = Attr::Nothing;
    const OPAQUE: Option<Descriptor> = None;
    const WHEN_SIZED: WhenSized = WhenSized::NONE;
    const IS_CONTAINER: bool = false;
    const CONTAINER: Option<Descriptor> = None;
    const IS_DESCRIBED: bool = false;
    const DESCRIBED: Option<Descriptor> = None;
    const TEXT: Attr = Attr::Nothing;
    const HAS_PROXY: bool = false;
    const TO_PROXY: Attr = Attr::Nothing;
    const FROM_PROXY: Attr = Attr::Nothing;
    const IS_SAME: bool = false;

    #[inline]
    fn link<L: Linker>(_: &mut L) {}

    // The bound lets a caller name the lifetime.
    fn lends<'de>()
    where
        'de: 'de,
    {
    }
}

impl<T: ?Sized, const GATE: u8> Absent for Probe<T, GATE> {}

#[allow(drop_bounds, reason = "the question is whether `T` itself has a destructor")]
impl<T: Drop> Probe<T> {
    /// Whether `T` implements `Drop`.
    pub const HAS_DROP: bool = true;
}

impl<T: ?Sized + Reflect> Probe<T> {
    /// Whether `T` may mention a lifetime.
    pub const BORROWS: bool = T::BORROWS;
    /// `T` as a type argument.
    pub const ARGUMENT: Argument = Argument::of::<T>();
    /// The descriptor of `T`.
    pub const DESCRIPTOR: Option<&'static Descriptor> = Some(T::DESCRIPTOR);

    /// Has `linker` meet `T`.
    #[inline]
    pub fn link<L: Linker>(linker: &mut L) {
        if linker.enter::<T>() {
            T::__link_parts(linker);
        }
    }

    /// Compiles only if `T` may borrow from `'de`. A field that is not `Reflect` has its own
    /// error, and gets no second one from here.
    pub fn lends<'de>()
    where
        T: BorrowFrom<'de>,
    {
    }
}

impl<T: Clone + Into<Proxy>, Proxy: Reflect> Probe<(T, Proxy)> {
    /// serde's `into`.
    pub const WRITE_AS: Attr = Attr::write_as::<T, Proxy>(|value| Ok(value.clone().into()));
}

impl<T, Proxy: Reflect + TryInto<T, Error: Display>> Probe<(T, Proxy)> {
    /// serde's `from` and `try_from`.
    pub const READ_AS: Attr = Attr::read_as::<T, Proxy>(|proxy| verdict(proxy.try_into()));
}

/// The result of a user's validator, parser or conversion, with an [`Error`] for its error.
#[inline]
pub fn verdict<T>(result: Result<T, impl Display>) -> Result<T, Error> {
    result.map_err(|reason| Error::new(ErrorKind::Invalid, &reason as &dyn Display))
}
