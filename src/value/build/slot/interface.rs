//! Which types implement which traits, and so can be written behind a pointer to a `dyn Trait`.

#![allow(unsafe_code)]

use alloc::string::String;
use core::any::TypeId;
use core::fmt::{Debug, Display};
use core::hash::BuildHasher;
use core::ptr;

use super::{Fill, Filled, Slot, require_sized};
use crate::descriptor::address::Address;
use crate::descriptor::behaviour::{Implementation, InterfaceKey, InterfaceShape};
use crate::descriptor::memory::Allocation;
use crate::descriptor::pointer::Wide;
use crate::descriptor::shape::Shape;
use crate::descriptor::table::Table;
use crate::descriptor::{Descriptor, Edge, Name, flag};
use crate::error::error;
use crate::value::flags::Tag;
use crate::{Any, BorrowFrom, Error, Kind, Reflect, Type};

/// Says that `T` implements the trait of this `dyn Trait`. `#[rtype::interface]` grants it.
///
/// ```
/// use rtype::{ImplementedBy, Reflect, Value};
///
/// fn allow<T: Reflect + 'static, I: ?Sized + ImplementedBy<T> + 'static>() {
///     rtype::implement::<T, I>();
/// }
/// allow::<Vec<u8>, dyn std::fmt::Debug>();
/// assert!(Value::of(&vec![1u8]).cast::<dyn std::fmt::Debug>().is_ok());
/// ```
///
/// # Safety
///
/// `__NULL` must be a null `*const T`, unsized.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be cast to `{Self}`",
    note = "the trait needs `#[rtype::interface]`, and `{T}` must implement it"
)]
pub unsafe trait ImplementedBy<T>: Interface {
    #[doc(hidden)]
    const __NULL: *const Self;
}

/// A `dyn Trait` that is reflected.
///
/// # Safety
///
/// The key must be a `static` that no other `dyn Trait` has.
pub unsafe trait Interface: Reflect {
    #[doc(hidden)]
    const __KEY: &'static InterfaceKey;
}

impl InterfaceKey {
    /// The key of `I`.
    pub const fn of<I: ?Sized + Reflect>() -> Self {
        Self(Edge::to::<I>())
    }
}

impl Implementation {
    /// That `T` implements `I`.
    pub const fn of<T, I: ?Sized + ImplementedBy<T>>() -> Self {
        Self { key: I::__KEY, null: Address::of(I::__NULL) }
    }

    #[inline(always)]
    pub(crate) fn is_of(&self, key: &InterfaceKey) -> bool {
        ptr::eq(self.key, key)
    }

    /// The address of the `dyn Trait` for the value at `data`, with the same rights.
    #[inline(always)]
    pub(crate) fn cast(mut self, data: *mut u8) -> Address {
        self.null.data = data;
        self.null
    }
}

macro_rules! standard_interfaces {
    ($($module:literal $name:literal $trait:path;)*) => {$(
        standard_interfaces!(@one $module, $name, $trait, false,);
        standard_interfaces!(@one $module, concat!($name, " + Send"), $trait, true, Send);
        standard_interfaces!(@one $module, concat!($name, " + Send + Sync"), $trait, true, Send Sync);
    )*};
    (@one $module:literal, $name:expr, $trait:path, $has_markers:literal, $($marker:ident)*) => {
        // SAFETY: the descriptor is made for `Self`, which is taken to borrow.
        unsafe impl Reflect for dyn $trait $(+ $marker)* + '_ {
            const DESCRIPTOR: &'static Descriptor = &Descriptor::dynamically_sized::<Self, u8>(
                Name::new($module, $name, &[]),
                Kind::Interface,
                Shape::Interface(&InterfaceShape {
                    key: Self::__KEY,
                    concrete: |_| None,
                    has_markers: $has_markers,
                }),
            )
            .with_natives(crate::__natives!(Self))
            .with_threads(threads!(Self));
            const BORROWS: bool = true;
            type Sizing = Wide;
        }

        // SAFETY: a decoder puts only `'static` values behind an interface.
        unsafe impl BorrowFrom<'_> for dyn $trait $(+ $marker)* + '_ {}

        // SAFETY: each expansion has a `static` of its own.
        unsafe impl Interface for dyn $trait $(+ $marker)* + '_ {
            const __KEY: &'static InterfaceKey = {
                static KEY: InterfaceKey = InterfaceKey::of::<dyn $trait $(+ $marker)*>();
                &KEY
            };
        }

        // SAFETY: it is the coercion.
        unsafe impl<'x, T: $trait $(+ $marker)* + 'x> ImplementedBy<T> for dyn $trait $(+ $marker)* + 'x {
            const __NULL: *const Self = ptr::null::<T>();
        }
    };
}

standard_interfaces! {
    "std::fmt" "dyn Debug" Debug;
    "std::fmt" "dyn Display" Display;
    "std::error" "dyn Error" core::error::Error;
}

/// `Debug` and `Display` for scalars and `String`.
fn built_in(ty: Type) -> &'static [Implementation] {
    macro_rules! by_kind {
        ($($kind:ident $ty:ty),*) => {
            match ty.kind() {
                $(Kind::$kind if ty.is::<$ty>() => const {
                    &[Implementation::of::<$ty, dyn Debug>(), Implementation::of::<$ty, dyn Display>()]
                },)*
                _ => &[],
            }
        };
    }
    by_kind!(
        Bool bool, Char char, F32 f32, F64 f64, String String,
        I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize,
        U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, Usize usize
    )
}

/// What [`implement`] has added, under each type and a count from zero.
static ADDED: Table<(TypeId, usize), Implementation> = Table::new();

fn hash_of(key: &(TypeId, usize)) -> u64 {
    #[derive(Default)]
    struct Mixer(u64);

    impl core::hash::Hasher for Mixer {
        fn write(&mut self, bytes: &[u8]) {
            bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
        }

        fn write_u64(&mut self, word: u64) {
            self.0 = (self.0.rotate_left(5) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }

    core::hash::BuildHasherDefault::<Mixer>::new().hash_one(key)
}

/// Makes it known, to the whole program, that `T` implements the interface `I`.
///
/// This is for a type of another crate; your own take `#[reflect(implements(..))]`. A form with
/// `Send` or `Sync` is an interface of its own.
///
/// ```
/// #[rtype::interface]
/// trait Loud {
///     fn shout(&self) -> String;
/// }
///
/// impl Loud for String {
///     fn shout(&self) -> String { self.to_uppercase() }
/// }
///
/// rtype::implement::<String, dyn Loud>();
/// assert_eq!(rtype::Value::of(&String::from("hi")).cast::<dyn Loud>()?.shout(), "HI");
/// # Ok::<(), rtype::Error>(())
/// ```
pub fn implement<T: Reflect + 'static, I: ?Sized + ImplementedBy<T> + 'static>() {
    for key in (0..).map(|count| (TypeId::of::<T>(), count)) {
        let kept = ADDED.insert(hash_of(&key), key, Implementation::of::<T, I>());
        if kept.is_of(I::__KEY) {
            return;
        }
    }
}

/// # Interfaces
///
/// ```
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect, Debug)]
/// #[reflect(implements(std::fmt::Debug))]
/// struct Point(i32, i32);
///
/// let debug = Type::of::<dyn std::fmt::Debug>();
/// assert!(Type::of::<Point>().implements(debug));
/// assert_eq!(Type::of::<Point>().interfaces().collect::<Vec<_>>(), [debug]);
/// ```
impl Type {
    /// The interfaces that the type is known to implement, without their `Send` and `Sync` forms.
    ///
    /// ```
    /// # use rtype::Type;
    /// let interfaces = Type::of::<u8>().interfaces();
    /// assert!(interfaces.map(Type::name).eq(["dyn Debug", "dyn Display"]));
    /// ```
    pub fn interfaces(self) -> impl Iterator<Item = Type> {
        let mut seen = alloc::collections::BTreeSet::new();
        (self.implementations())
            .filter(move |implementation| seen.insert(ptr::from_ref(implementation.key)))
            .map(|implementation| Type(implementation.key.0.get()))
            .filter(|ty| matches!(ty.shape(), Shape::Interface(shape) if !shape.has_markers))
    }

    /// Whether values of this type can be cast to `interface`, the type of a `dyn Trait`.
    ///
    /// ```
    /// # use rtype::Type;
    /// assert!(Type::of::<u8>().implements(Type::of::<dyn std::fmt::Display>()));
    /// assert!(!Type::of::<u8>().implements(Type::of::<dyn std::error::Error>()));
    /// ```
    pub fn implements(self, interface: Type) -> bool {
        let is_itself = matches!(self.shape(), Shape::Interface(_)) && self == interface;
        is_itself || self.cast_to(interface).is_some()
    }

    fn implementations(self) -> impl Iterator<Item = &'static Implementation> {
        let keys =
            self.0.rust_type().into_iter().flat_map(|id| (0..).map(move |count| (id, count)));
        let added = keys.map_while(|key| ADDED.get(hash_of(&key), &key));
        self.0.behaviour().implementations.iter().flatten().chain(built_in(self)).chain(added)
    }

    pub(crate) fn cast_to(self, interface: Type) -> Option<Implementation> {
        let Shape::Interface(shape) = interface.shape() else { return None };
        self.implementations().find(|found| found.is_of(shape.key)).copied()
    }

    /// The `dyn Trait` that this pointer owns, as a `Box`, `Rc` or `Arc` does.
    pub(crate) fn owned_interface(self) -> Option<Type> {
        let Shape::Pointer(pointer) = self.shape() else { return None };
        let target = pointer.from_box.map(|_| Type(pointer.target.get()));
        target.filter(|target| matches!(target.shape(), Shape::Interface(_)))
    }

    #[cold]
    pub(crate) fn does_not_implement(self, interface: Type) -> Error {
        if !matches!(interface.shape(), Shape::Interface(_)) {
            return interface.is_not("a `dyn Trait`");
        }
        error!(
            TypeMismatch,
            "`{self}` is not known to implement `{interface}`; if it does, name the trait in `#[reflect(implements(..))]`, or call `rtype::implement`"
        )
    }
}

impl<'s> Slot<'s> {
    /// Writes a pointer that owns an `interface`, around what `any` holds.
    pub(super) fn boxed(self, interface: Type, any: Any) -> Result<Filled<'s>, Error> {
        let ty = any.ty();
        // No attribute can make these implement a trait, so the usual advice would not work.
        let is_foreign = matches!(ty.kind(), Kind::Pointer | Kind::Interface) || ty.0.is_run_time();
        if is_foreign && !ty.implements(interface) {
            let pointer = self.ty();
            return Err(error!(
                TypeMismatch,
                "expected `{pointer}`, found `{ty}`; give that, or a value whose own type implements `{interface}`"
            ));
        }
        self.interface(ty, |slot| slot.write_any(any))
    }

    /// Writes a `Box`, `Rc` or `Arc` of a `dyn Trait`, around the `concrete` that `fill` makes.
    pub(crate) fn interface<E: From<Error>>(
        self,
        concrete: Type,
        fill: impl Fill<E>,
    ) -> Result<Filled<'s>, E> {
        let Shape::Pointer(pointer) = self.ty().shape() else {
            return Err(self.ty().is_not("a pointer to a `dyn Trait`").into());
        };
        let (from_box, interface) = (self.boxing(pointer)?, Type(pointer.target.get()));
        // The forms with `Send` and `Sync` have casts of their own, which exist only if they hold.
        let found =
            concrete.cast_to(interface).ok_or_else(|| concrete.does_not_implement(interface))?;
        require_sized(concrete)?;
        let place = Allocation::new(concrete.layout())?;
        let tag = Tag::new(concrete.0, self.tag().bits() & flag::SECRET | flag::EXACT);
        // SAFETY: it is room for a `concrete`, which is made `'static` and so suits any lifetime.
        unsafe { Slot::run(place.as_ptr(), tag, fill) }?;
        // SAFETY: an allocation that is written is the raw form of a box, here of the target.
        unsafe { from_box(self.as_ptr(), found.cast(place.leak())) };
        // SAFETY: that wrote the pointer.
        Ok(unsafe { self.assume_filled() })
    }
}
