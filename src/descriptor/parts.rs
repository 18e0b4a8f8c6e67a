//! Containers whose parts are described by a field's attribute, and not by their own `Reflect`.
//!
//! For `#[reflect(with = Vec3Def)] points: Vec<(u8, Vec3)>` the derive numbers the types that are
//! written there, and gives each a [`Part`] impl. `Vec3` matches the attribute. The tuple and the
//! `Vec` hold something that does, so each is made as a [`Container`] of its parts. `u8` stays as
//! it is. A container's own `Reflect` is made in the same way, with [`Own`] for every part.

use core::fmt::Display;
use core::marker::PhantomData;
use core::str::FromStr;

use super::attr::Attr;
use super::natives::{Natives, Probe, verdict};
use super::pointer::{Sizing, Thin, WhenSized, Wide};
use super::shape::{Kind, Shape};
use super::{Argument, Describes, Descriptor, Edge, Name, Reflect};

/// A way to see a `T` that a container holds.
///
/// # Safety
///
/// As for [`Reflect::DESCRIPTOR`], about `T`.
pub unsafe trait Sees<T: ?Sized> {
    /// The descriptor of `T`.
    const DESCRIPTOR: &'static Descriptor;
    /// The link to that.
    const EDGE: Edge;
    /// What counted pointers to a `T` can do.
    const WHEN_SIZED: WhenSized;
    /// Where the pointers to an unsized `T` get their wire form from.
    type Sizing: Sizing<T>;
}

/// Sees a type as it describes itself.
pub struct Own;

// SAFETY: `T` vouches for its descriptor.
unsafe impl<T: ?Sized + Reflect> Sees<T> for Own {
    const DESCRIPTOR: &'static Descriptor = T::DESCRIPTOR;
    const EDGE: Edge = Edge::to::<T>();
    const WHEN_SIZED: WhenSized = <T::Sizing as Sizing<T>>::WHEN_SIZED;
    type Sizing = T::Sizing;
}

/// A type whose descriptor can be made from those of its parts. `Parts` is a list such as
/// `(First, (Second, ()))` of what [`Sees`] each type argument, and may be longer.
///
/// # Safety
///
/// `DESCRIPTOR` must describe `Self` for every choice of its lifetimes, and must not be exact.
pub unsafe trait Container<Parts> {
    /// The descriptor.
    const DESCRIPTOR: Descriptor;
}

/// Implements [`Container`] and `Reflect` by one expression. Each parameter stands with the name of what
/// [`Sees`] it, or sees the argument that follows `as`. The rest is as for `reflect!`.
///
/// `inline!(T => S)` is the descriptor of a part that lies in the container itself. It spares
/// `Reflect` a step through [`Own`], since the compiler limits how deep constants may nest.
macro_rules! container {
    ($(
        $(#[$cfg:meta])*
        impl<$($life:lifetime,)? $($param:ident by $sees:ident $(as $argument:ty)?),+ $(; $($fixed:ident),* $(; $len:ident)?)?>
        $ty:ty $(as $sizing:ident)? $(where [$($bound:tt)*])? = $descriptor:expr;
    )*) => {$(
        $(#[$cfg])*
        #[allow(unsafe_code)]
        // SAFETY: the descriptor is made for `Self`, from those that vouch for its parts.
        unsafe impl<
            $($life,)? $($param, $sees: $crate::descriptor::parts::Sees<container!(@first $($argument,)? $param,)>,)+ Rest,
            $($($fixed: 'static,)* $(const $len: usize)?)?
        > $crate::descriptor::parts::Container<container!(@list Rest; $($sees)+)> for $ty $(where $($bound)*)? {
            const DESCRIPTOR: $crate::descriptor::Descriptor = {
                #[allow(unused_macros)]
                macro_rules! inline {
                    ($part:ty => $by:ty) => { <$by as $crate::descriptor::parts::Sees<$part>>::DESCRIPTOR };
                }
                reflect!(@threads $descriptor, $ty; $($param)+; $($($fixed)*)?)
            };
        }

        reflect! {
            $(#[$cfg])*
            impl<$($life,)? $($param),+ $(; $($fixed),* $(; $len)?)?> $ty $(as $sizing)? $(where [$($bound)*])? = {
                $(type $sees = $crate::descriptor::parts::Own;)+
                #[allow(unused_macros)]
                macro_rules! inline {
                    ($part:ty => $by:ty) => { <$part as $crate::Reflect>::DESCRIPTOR };
                }
                $descriptor
            };
        }
    )*};
    (@first $first:ty, $($later:ty,)?) => { $first };
    (@list $rest:ty;) => { $rest };
    (@list $rest:ty; $first:ident $($later:ident)*) => { ($first, container!(@list $rest; $($later)*)) };
}

/// The `N`th of the types in the fields of `Self` that have `with`, `text` or `proxy`.
///
/// # Safety
///
/// As for [`Reflect::DESCRIPTOR`], about `T`.
pub unsafe trait Part<const N: usize, T: ?Sized> {
    /// Whether the attribute is about `T` itself.
    const MATCHES: bool;
    /// Whether it is about that, or about something that `T` holds as a `Container`.
    const IS_REACHED: bool;
    /// The descriptor of `T` in this place.
    const DESCRIPTOR: Descriptor;
    /// [`Sees::WHEN_SIZED`].
    const WHEN_SIZED: WhenSized;
}

/// Sees a type as a [`Part`] of `Owner`.
pub struct PartOf<Owner, const N: usize>(PhantomData<Owner>);

// SAFETY: `Owner` vouches for the descriptor.
unsafe impl<Owner: Part<N, T>, const N: usize, T: ?Sized> Sees<T> for PartOf<Owner, N> {
    const DESCRIPTOR: &'static Descriptor = &Owner::DESCRIPTOR;
    const EDGE: Edge = Edge::Lazy(|| <Self as Sees<T>>::DESCRIPTOR);
    const WHEN_SIZED: WhenSized = Owner::WHEN_SIZED;
    type Sizing = Wide;
}

/// Sees a `T` as `S` sees the elements of a `[T; N]`.
#[cfg(feature = "smallvec")]
pub struct ElementOf<S, const N: usize>(PhantomData<S>);

#[cfg(feature = "smallvec")]
// SAFETY: `S` vouches for the array's descriptor, and so for that of its elements.
unsafe impl<T, S: Sees<[T; N]>, const N: usize> Sees<T> for ElementOf<S, N> {
    const DESCRIPTOR: &'static Descriptor = match S::DESCRIPTOR.shape {
        Shape::Array { element, .. } => element,
        _ => panic!("the attribute must be about the elements, not about the array"),
    };
    const EDGE: Edge = Edge::Lazy(|| <Self as Sees<T>>::DESCRIPTOR);
    const WHEN_SIZED: WhenSized = WhenSized::NONE;
    type Sizing = Wide;
}

impl Argument {
    /// The argument `T`, as `S` sees it.
    pub(crate) const fn seen<T: ?Sized, S: Sees<T>>() -> Self {
        Self::Type(S::EDGE)
    }
}

impl Descriptor {
    /// `T` as opaque, given its [`Probe::OPAQUE`].
    pub const fn opaque_part<T: ?Sized>(sized: Option<Self>, name: Name, natives: Natives) -> Self {
        let bare = match sized {
            Some(bare) => bare,
            None => Self::dynamically_sized::<T, u8>(name, Kind::Opaque, Shape::Opaque),
        };
        Self { name, ..bare }.with_natives(natives)
    }

    /// `descriptor` if it `applies`.
    pub const fn only_if(descriptor: Option<Self>, applies: bool) -> Option<Self> {
        if applies { descriptor } else { None }
    }

    /// The descriptor of a [`Part`]. `inside` is for a container in which the attribute of the
    /// `Describer` reaches something.
    pub const fn of_part<Describer: ?Sized>(
        matched: Option<Self>,
        inside: Option<Self>,
        own: Option<&'static Self>,
        opaque: Self,
    ) -> Self {
        match (matched, inside, own) {
            (Some(matched), ..) => matched,
            (_, Some(container), _) => container.described_by::<Describer>(),
            (.., Some(own)) => *own,
            _ => opaque,
        }
    }
}

// The probes take a `*const T`, since a tuple cannot start with an unsized type.

impl<T> Probe<T> {
    /// `T` as opaque and without a name, if it is sized.
    pub const OPAQUE: Option<Descriptor> =
        Some(Descriptor::opaque::<T>(Name::new("", "", &[]), Natives::NONE));
    /// [`Sees::WHEN_SIZED`].
    pub const WHEN_SIZED: WhenSized = <Thin as Sizing<T>>::WHEN_SIZED;
}

impl<T: ?Sized + Container<Parts>, Parts> Probe<(*const T, Parts)> {
    /// Whether `T` can be made of these parts.
    pub const IS_CONTAINER: bool = true;
    /// Its descriptor then.
    pub const CONTAINER: Option<Descriptor> = Some(T::DESCRIPTOR);
}

impl<T, Describer: Describes<T>> Probe<(*const T, Describer)> {
    /// Whether `with = Describer` is about `T`.
    pub const IS_DESCRIBED: bool = true;
    /// Its descriptor then.
    pub const DESCRIBED: Option<Descriptor> = Some(*Describer::DESCRIPTOR);
}

impl<T: Display + FromStr<Err: Display>> Probe<T> {
    /// What `text` adds to `T`.
    pub const TEXT: Attr = Attr::Text;
}

impl<T, Proxy> Probe<(*const T, Proxy)>
where
    Proxy: Reflect + TryInto<T, Error: Display>,
    for<'t> &'t T: Into<Proxy>,
{
    /// Whether `proxy = Proxy` can be about `T`.
    pub const HAS_PROXY: bool = true;
    /// What it adds to `T` for writing.
    pub const TO_PROXY: Attr = Attr::write_as::<T, Proxy>(|value| Ok(value.into()));
    /// What it adds for reading.
    pub const FROM_PROXY: Attr = Attr::read_as::<T, Proxy>(|proxy| verdict(proxy.try_into()));
}

impl<T> Probe<(*const T, T)> {
    /// Whether the two types are one.
    pub const IS_SAME: bool = true;
}
