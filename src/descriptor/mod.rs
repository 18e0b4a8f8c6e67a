//! Descriptors, erased pointers and vtables: the floor that everything else stands on.
//!
//! Making a descriptor is safe, because it is only data. It gains its meaning through
//! `unsafe impl Reflect`, which promises that it tells the truth about `Self`.
//!
//! Every erased function on this floor has the same contract: each pointer argument addresses
//! the type that the function was made for, with the rights that its name or doc gives
//! (`*const`: shared; `*mut`: exclusive; `dst`: uninitialised; `src`: moved from).

#![allow(unsafe_code)]

pub(crate) mod address;
pub(crate) mod attr;
pub(crate) mod behaviour;
pub(crate) mod cell;
pub(crate) mod collection;
pub(crate) mod hint;
mod hooks;
pub(crate) mod memory;
pub(crate) mod names;
pub(crate) mod natives;
pub(crate) mod needs;
pub(crate) mod numbers;
#[macro_use]
pub(crate) mod parts;
#[cfg(feature = "pattern")]
pub(crate) mod pattern;
pub(crate) mod pieces;
pub(crate) mod pointer;
pub(crate) mod record;
pub(crate) mod rule;
pub(crate) mod serde_hooks;
pub(crate) mod shape;
pub(crate) mod signature;
pub(crate) mod table;
#[macro_use]
pub(crate) mod threads;

use core::alloc::Layout;
use core::any::TypeId;
use core::fmt::Display;
use core::marker::PhantomData;
use core::ptr::NonNull;

use self::attr::Attr;
use self::behaviour::Behaviour;
use self::natives::{Native, NativeSet, Natives, Probe, destructor};
use self::needs::Linker;
use self::pointer::Sizing;
use self::record::{Record, Style, VariantDef};
use self::shape::{EnumShape, Kind, Shape};
use self::threads::Threads;

/// A type that can be inspected and changed at run time. Derive it.
///
/// ```
/// use rtype::{Reflect, Value};
///
/// #[derive(Reflect)]
/// struct Point { x: i32, y: i32 }
///
/// assert_eq!(Value::of(&Point { x: 1, y: 2 }).field("y")?.to_i64()?, 2);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Safety
///
/// Only the derive and this crate implement it, and its items are no part of the public API.
/// `DESCRIPTOR` must describe `Self` for every choice of its lifetimes, and `BORROWS` may be
/// false only if `Self` is `'static` for all of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be reflected",
    label = "this type does not implement `Reflect`",
    note = "add `#[derive(Reflect)]` to `{Self}`, or mark the field `#[reflect(skip)]`",
    note = "a field's type may have serde's traits instead; one that is never written or read may be `#[reflect(opaque)]`",
    note = "for a `dyn Trait`, put `#[rtype::interface]` on the trait"
)]
pub unsafe trait Reflect {
    #[doc(hidden)]
    const DESCRIPTOR: &'static Descriptor;
    #[doc(hidden)]
    const BORROWS: bool;
    #[doc(hidden)]
    const UNSETTLED: u8 = 0;
    #[doc(hidden)]
    type Sizing: Sizing<Self>;
    /// Has `linker` meet the types that the descriptor leads to.
    #[doc(hidden)]
    #[inline]
    fn __link_parts<L: Linker>(linker: &mut L) {
        linker.link_all();
    }
}

/// A type that can borrow text from an input that lives for `'de`. `#[derive(Reflect)]` grants it.
///
/// ```
/// # #[cfg(feature = "json")] {
/// fn parse<'de, T: rtype::Reflect + rtype::BorrowFrom<'de>>(text: &'de str) -> T {
///     rtype::json::from_str_borrowed(text).unwrap()
/// }
/// assert_eq!(parse::<Vec<&str>>(r#"["a"]"#), ["a"]);
/// # }
/// ```
///
/// # Safety
///
/// `'de` must outlive every reference that a decoder reaches through containers and through the
/// fields that are marked as borrowing.
pub unsafe trait BorrowFrom<'de> {
    /// The derive proves the marked fields in this function's body.
    #[doc(hidden)]
    fn __witness() {}
}

/// Describes `T`, a type from another crate. `#[reflect(remote = T)]` implements it.
///
/// # Safety
///
/// As for [`Reflect::DESCRIPTOR`], about `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe `{T}`",
    note = "give `{Self}` `#[derive(Reflect)]` and `#[reflect(remote = {T})]`"
)]
pub unsafe trait Describes<T> {
    /// The descriptor of `T`.
    const DESCRIPTOR: &'static Descriptor;
}

/// Implements `Reflect` and `BorrowFrom`, given a descriptor that is made for `Self`.
///
/// The generics are `<'lifetime, Reflected..; Static..; UsizeConst..>`. All that the two unsafe
/// traits say about lifetimes is computed from that list, so no impl can get it wrong.
macro_rules! reflect {
    ($(
        $(#[$cfg:meta])*
        impl<$($life:lifetime,)? $($param:ident),* $(; $($fixed:ident),* $(; $len:ident)?)?>
        $ty:ty $(as $sizing:ident)? $(where [$($bound:tt)*])? = $descriptor:expr;
    )*) => {$(
        $(#[$cfg])*
        #[allow(unsafe_code)]
        // SAFETY: the descriptor is made for `Self`, whose lifetimes are all in the generics.
        unsafe impl<$($life,)? $($param: $crate::Reflect,)* $($($fixed: 'static,)* $(const $len: usize)?)?>
            $crate::Reflect for $ty $(where $($bound)*)?
        {
            const DESCRIPTOR: &'static $crate::descriptor::Descriptor =
                &reflect!(@threads $descriptor, $ty; $($param)*; $($($fixed)*)?).borrowing(Self::BORROWS);
            const BORROWS: bool = false $(|| !stringify!($life).is_empty())? $(|| $param::BORROWS)*;
            const UNSETTLED: u8 = 0 $(| $param::UNSETTLED)*;
            type Sizing = reflect!(@sizing $($sizing)?);

            #[inline]
            fn __link_parts<Visit: $crate::descriptor::needs::Linker>(linker: &mut Visit) {
                reflect!(@link linker; $($param)*);
            }
        }

        $(#[$cfg])*
        #[allow(unsafe_code)]
        // SAFETY: `'de` outlives the type's own lifetime and, by their impls, those of its arguments.
        unsafe impl<
            'de $(: $life, $life)?,
            $($param: $crate::Reflect + $crate::BorrowFrom<'de>,)*
            $($($fixed: 'static,)* $(const $len: usize)?)?
        > $crate::BorrowFrom<'de> for $ty $(where $($bound)*)? {}
    )*};
    (@threads $descriptor:expr, $ty:ty;;) => { $descriptor.with_threads(threads!($ty)) };
    // The aliases hide the parameters. A `$fixed` one is a hasher, which `Type::is_send` looks at.
    (@threads $descriptor:expr, $ty:ty; $($param:ident)*; $($fixed:ident)*) => {
        $descriptor
            .with_threads(threads!($ty))
            .with_threads_if(
                [$(stringify!($param)),*].len(),
                { $(type $param = $crate::descriptor::threads::Sent<()>;)* $(type $fixed = ();)* threads!($ty) },
                { $(type $param = $crate::descriptor::threads::Shared<()>;)* $(type $fixed = ();)* threads!($ty) },
            )
            $(.with_attrs(const { &[$crate::descriptor::attr::Attr::Hasher(typeid::of::<$fixed>)] }))*
    };
    // Without parameters, only a map leads to more than scalars and text.
    (@link $linker:ident;) => {
        if const { matches!(Self::DESCRIPTOR.shape, $crate::descriptor::shape::Shape::Map(_)) } {
            $linker.link_all();
        }
    };
    (@link $linker:ident; $($param:ident)*) => {
        $(if $linker.enter::<$param>() {
            $param::__link_parts($linker);
        })*
    };
    (@sizing) => { $crate::descriptor::pointer::Thin };
    (@sizing $sizing:ident) => { $crate::descriptor::pointer::$sizing };
}

// SAFETY: the descriptor is made for `Self`, which is taken to borrow since `T` is not known.
unsafe impl<T: ?Sized> Reflect for PhantomData<T> {
    const DESCRIPTOR: &'static Descriptor = &phantom::<T>();
    const BORROWS: bool = true;
    type Sizing = pointer::Thin;

    #[inline]
    fn __link_parts<L: Linker>(_: &mut L) {}
}

// SAFETY: a decoder reaches nothing inside it.
unsafe impl<T: ?Sized> BorrowFrom<'_> for PhantomData<T> {}

const fn phantom<T: ?Sized>() -> Descriptor {
    let name = Name::new("std::marker", "PhantomData", &[Argument::Unknown]);
    let natives = Natives { default: Probe::<PhantomData<T>>::DEFAULT, ..Natives::NONE };
    Descriptor::structure::<PhantomData<T>>(name, Record::new(Style::Unit, &[], 0, &[]))
        .with_needed_natives(natives, NativeSet::of(&[]))
        .with_role(Role::Marker)
        .implementing(&[Native::Clone, Native::PartialEq, Native::Hash, Native::Debug])
}

/// The flags of a value. They travel in the low bits of the pointer to its descriptor.
pub(crate) mod flag {
    /// Reached through a private field.
    pub(crate) const STICKY: u8 = 1;
    /// A private embedded field, whose own exported fields are free again.
    pub(crate) const EMBED: u8 = 2;
    /// Every lifetime in the value's type is `'static`.
    pub(crate) const EXACT: u8 = 4;
    /// Not for people to read.
    pub(crate) const SECRET: u8 = 8;

    pub(crate) const READ_ONLY: u8 = STICKY | EMBED;
    pub(crate) const ALL: u8 = READ_ONLY | EXACT | SECRET;
}

/// A descriptor and some [`flag`]s, in one word.
///
/// Invariant: without its low bits, this is a `&'static Descriptor`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Flagged(NonNull<Descriptor>);

const _: () = assert!(align_of::<Descriptor>() > flag::ALL as usize);

impl Flagged {
    #[inline(always)]
    pub(crate) fn new(descriptor: &'static Descriptor, flags: u8) -> Self {
        // Exposing it lets `descriptor` be one instruction, where `map_addr` makes four.
        let pointer = NonNull::from(descriptor);
        #[cfg(not(miri))]
        pointer.as_ptr().expose_provenance();
        Self(pointer.map_addr(|address| address | usize::from(flags & flag::ALL)))
    }

    #[inline(always)]
    pub(crate) fn descriptor(self) -> &'static Descriptor {
        let address = self.0.addr().get() & !usize::from(flag::ALL);
        #[cfg(not(miri))]
        let pointer = core::ptr::with_exposed_provenance::<Descriptor>(address);
        #[cfg(miri)]
        let pointer = self.0.as_ptr().cast_const().with_addr(address);
        // SAFETY: by the invariant this is the address of a `&'static Descriptor`, whose provenance
        // `new` exposed and `self.0` still has.
        unsafe { &*pointer }
    }

    #[inline(always)]
    pub(crate) fn flags(self) -> u8 {
        self.0.addr().get() as u8 & flag::ALL
    }
}

/// Everything that is known about a type.
#[derive(Clone, Copy)]
#[repr(C, align(16))] // The alignment makes room for the flags; the hot fields come first.
pub struct Descriptor {
    pub(crate) kind: Kind,
    /// The flags that a value gains by being of this type.
    pub(crate) flags: u8,
    pub(crate) is_sized: bool,
    pub(crate) role: Role,
    /// The operations that exist, whether or not `natives` keeps their code.
    pub(crate) implemented: NativeSet,
    /// The operations that exist if every type argument has them.
    pub(crate) inherited: NativeSet,
    pub(crate) threads: Threads,
    /// The low byte of the type's own [`needs`], which `link_rules` serves.
    #[cfg(feature = "json")]
    pub(crate) rules: u8,
    pub(crate) shape: Shape,
    pub(crate) identity: Identity,
    /// For an unsized type, no bytes at the least alignment it can have.
    pub(crate) layout: Layout,
    pub(crate) glue: Glue,
    /// Most types have none, which spares the program a relocation for each.
    pub(crate) behaviour: Option<&'static Behaviour>,
    pub(crate) attrs: &'static [Attr],
    pub(crate) natives: Natives,
    pub(crate) name: Name,
    #[cfg(feature = "json")]
    pub(crate) link_rules: Option<fn()>,
}

// Every type that a program reflects has one.
const _: () = assert!(size_of::<Descriptor>() <= 256);

/// Which of the standard library's types this is, where that matters and the shape does not tell.
/// Only this crate's own impls have one, so no namesake passes for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    None,
    /// `&T`.
    Ref,
    /// `&mut T`.
    Mut,
    Result,
    /// `a..b`, with or without either end.
    Range,
    RangeToInclusive,
    Atomic,
    /// `PhantomData`.
    Marker,
    /// `std::path::Path`.
    Path,
    /// A list, map or set that keeps no copy of what it is given.
    Collection,
    /// A type that format version 1 did not reflect, which fingerprints must know.
    Added,
    /// `serde_json::Value`.
    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    JsonValue,
}

/// What makes two descriptors the same type. Their addresses differ between crates.
#[derive(Clone, Copy)]
pub(crate) enum Identity {
    /// A Rust type, as it describes itself.
    Own(fn() -> TypeId),
    /// A Rust type, as the second type describes it.
    Described(fn() -> TypeId, fn() -> TypeId),
    /// An interned run-time type, whose address is unique.
    RunTime,
    /// The same, where each value is one of this `'static` Rust type, under another name.
    Carried(fn() -> TypeId),
}

/// How to drop a value.
#[derive(Clone, Copy)]
pub(crate) enum Glue {
    None,
    Rust(unsafe fn(*mut u8)),
    /// For run-time types, which have no code of their own.
    Described(unsafe fn(*mut u8, &'static Descriptor)),
}

/// A link to another type. A lazy one lets a type contain itself through an indirection.
#[derive(Clone, Copy)]
pub enum Edge {
    /// Resolved on use.
    Lazy(fn() -> &'static Descriptor),
    /// For run-time types, which cannot be recursive.
    Direct(&'static Descriptor),
}

impl Edge {
    /// The lazy link to `T`.
    pub const fn to<T: ?Sized + Reflect>() -> Self {
        Self::Lazy(|| T::DESCRIPTOR)
    }

    #[inline]
    pub(crate) fn get(self) -> &'static Descriptor {
        match self {
            Self::Lazy(resolve) => resolve(),
            Self::Direct(descriptor) => descriptor,
        }
    }
}

/// A generic argument, other than a lifetime.
#[derive(Clone, Copy)]
pub enum Argument {
    /// A reflected type.
    Type(Edge),
    /// A const argument.
    Const(&'static (dyn Display + Sync)),
    /// A type that need not be `Reflect`.
    Unknown,
}

impl Argument {
    /// The argument `T`.
    pub const fn of<T: ?Sized + Reflect>() -> Self {
        Self::Type(Edge::to::<T>())
    }
}

/// A type's name as the source spells it, because `type_name` changes between compilers.
#[derive(Clone, Copy)]
pub struct Name {
    pub(crate) module: &'static str,
    pub(crate) text: &'static str,
    pub(crate) arguments: &'static [Argument],
    /// Whether each `{}` in `text` stands for an argument. Otherwise they follow it in `<>`.
    pub(crate) is_pattern: bool,
}

impl Name {
    /// `module::ident<arguments>`.
    pub const fn new(
        module: &'static str,
        ident: &'static str,
        arguments: &'static [Argument],
    ) -> Self {
        Self { module, text: ident, arguments, is_pattern: false }
    }

    /// A name with syntax of its own, such as `[{}; {}]`.
    pub const fn pattern(text: &'static str, arguments: &'static [Argument]) -> Self {
        Self { module: "", text, arguments, is_pattern: true }
    }
}

impl Descriptor {
    /// A run-time type that may borrow and has no operations: the base of all other descriptors.
    pub(crate) const fn bare(name: Name, kind: Kind, shape: Shape, layout: Layout) -> Self {
        let bare = Self {
            kind,
            flags: 0,
            is_sized: true,
            role: Role::None,
            implemented: NativeSet::of(&[]),
            inherited: NativeSet::of(&[]),
            threads: Threads::UNKNOWN,
            shape,
            identity: Identity::RunTime,
            layout,
            glue: Glue::None,
            behaviour: None,
            attrs: &[],
            natives: Natives::NONE,
            name,
            #[cfg(feature = "json")]
            rules: 0,
            #[cfg(feature = "json")]
            link_rules: None,
        };
        #[cfg(feature = "json")]
        let bare = bare.needing(needs::of_shape(&shape));
        bare
    }

    pub(crate) const fn sized<T>(name: Name, kind: Kind, shape: Shape) -> Self {
        Self {
            identity: Identity::Own(typeid::of::<T>),
            glue: match core::mem::needs_drop::<T>() {
                true => Glue::Rust(destructor::<T>()),
                false => Glue::None,
            },
            ..Self::bare(name, kind, shape, Layout::new::<T>())
        }
    }

    /// The unsized type `T`, whose values are aligned at least like a `Unit`.
    pub(crate) const fn dynamically_sized<T: ?Sized, Unit>(
        name: Name,
        kind: Kind,
        shape: Shape,
    ) -> Self {
        Self {
            identity: Identity::Own(typeid::of::<T>),
            is_sized: false,
            ..Self::bare(name, kind, shape, Layout::new::<[Unit; 0]>())
        }
    }

    /// The struct `T`.
    pub const fn structure<T>(name: Name, record: Record) -> Self {
        Self::sized::<T>(name, Kind::Struct, Shape::Struct(record))
    }

    /// The enum `T`. `locate` gives a value's variant, and the address of that variant's field
    /// at the given position in [`Record::new`]'s list.
    pub const fn enumeration<T>(
        name: Name,
        variants: &'static [VariantDef],
        locate: fn(&T, usize) -> (usize, *const u8),
    ) -> Self {
        Self::sized::<T>(name, Kind::Enum, Shape::Enum(EnumShape::new(variants, locate)))
    }

    /// `T`, with nothing to see inside.
    pub const fn opaque<T>(name: Name, natives: Natives) -> Self {
        Self::sized::<T>(name, Kind::Opaque, Shape::Opaque).with_natives(natives)
    }

    /// A `T` of which nothing is known but the compiler's name for it.
    pub(crate) const fn unreflected<T: 'static>() -> Self {
        struct TypeName<T>(PhantomData<fn() -> T>);

        impl<T> Display for TypeName<T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(core::any::type_name::<T>())
            }
        }

        let name = Name::pattern("{}", const { &[Argument::Const(&TypeName::<T>(PhantomData))] });
        Self::opaque::<T>(name, Natives::NONE).described_by::<()>().borrowing(false)
    }

    /// Keeps the code of all `natives`.
    pub const fn with_natives(mut self, natives: Natives) -> Self {
        self.implemented = natives.present();
        self.natives = natives;
        self
    }

    /// Records which `natives` exist, but keeps the code of those that the structure can stand
    /// in for only if the user `named` them: all of it would cost some 2 KB a type.
    pub const fn with_needed_natives(mut self, natives: Natives, named: NativeSet) -> Self {
        let needed = match self.shape.clones_by_structure() {
            true => NativeSet::of(&[]),
            false => NativeSet::of(&[Native::Clone]),
        };
        self.implemented = natives.present();
        self.natives = natives.trimmed(named.union(needed));
        self
    }

    /// Records that `natives` exist, without keeping their code.
    pub(crate) const fn implementing(mut self, natives: &[Native]) -> Self {
        self.implemented = self.implemented.union(NativeSet::of(natives));
        self
    }

    /// Records that `natives` exist wherever every type argument has them.
    pub(crate) const fn inheriting(mut self, natives: &[Native]) -> Self {
        self.inherited = self.inherited.union(NativeSet::of(natives));
        self
    }

    pub(crate) const fn with_role(mut self, role: Role) -> Self {
        self.role = role;
        self
    }

    /// Adds tags, docs, hooks and wire attributes.
    pub const fn with_attrs(mut self, attrs: &'static [Attr]) -> Self {
        self.attrs = Attr::trimmed(attrs);
        #[cfg(feature = "json")]
        return self.needing(needs::of_attrs(attrs));
        #[cfg(not(feature = "json"))]
        self
    }

    /// Adds methods and interfaces.
    pub const fn with_behaviour(mut self, behaviour: &'static Behaviour) -> Self {
        self.behaviour = if behaviour.is_empty() { None } else { Some(behaviour) };
        self
    }

    #[inline]
    pub(crate) fn behaviour(&self) -> &'static Behaviour {
        self.behaviour.unwrap_or(&Behaviour::NONE)
    }

    /// Says whether the type may mention a lifetime.
    pub const fn borrowing(mut self, borrows: bool) -> Self {
        self.flags = self.flags & !flag::EXACT | if borrows { 0 } else { flag::EXACT };
        self
    }

    /// Marks every value of the type as secret.
    pub const fn secret(mut self) -> Self {
        self.flags |= flag::SECRET;
        self
    }

    /// Makes this a type of its own: the Rust type as `Describer` sees it.
    pub const fn described_by<Describer: ?Sized>(mut self) -> Self {
        if let Identity::Own(id) | Identity::Described(id, _) = self.identity {
            self.identity = Identity::Described(id, typeid::of::<Describer>);
        }
        self
    }

    /// The Rust type of the values, without its lifetimes.
    #[inline]
    pub(crate) fn rust_type(&self) -> Option<TypeId> {
        match self.identity {
            Identity::Own(id) | Identity::Described(id, _) => Some(id()),
            Identity::RunTime | Identity::Carried(_) => None,
        }
    }

    /// Makes this a run-time type, whose values are those of the Rust type that it was made for.
    pub(crate) const fn carried(mut self) -> Self {
        if let Identity::Own(id) = self.identity {
            self.identity = Identity::Carried(id);
        }
        self.borrowing(false)
    }

    /// Whether the values lie in memory as `T`s do, up to lifetimes.
    #[inline]
    pub(crate) fn is_stored_as<T: 'static>(&self) -> bool {
        match self.identity {
            Identity::Own(id) | Identity::Described(id, _) | Identity::Carried(id) => {
                id() == TypeId::of::<T>()
            }
            Identity::RunTime => false,
        }
    }

    /// Whether `T` is a number, `bool`, `char` or `String`, and this is that type as it describes
    /// itself. It takes no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_primitive<T: Reflect>(&self) -> bool {
        let wanted = const { matches!(T::DESCRIPTOR.shape, Shape::Scalar | Shape::String) };
        wanted
            && self.kind == const { T::DESCRIPTOR.kind }
            && matches!(self.shape, Shape::Scalar | Shape::String)
    }

    /// Whether the type was made at run time. It has no code then, and so no invariant of its own.
    #[inline]
    pub(crate) fn is_run_time(&self) -> bool {
        matches!(self.identity, Identity::RunTime | Identity::Carried(_))
    }

    #[inline]
    pub(crate) fn needs_drop(&self) -> bool {
        !matches!(self.glue, Glue::None)
    }

    /// # Safety
    ///
    /// `value` must own a valid value of this sized type, which is gone afterwards.
    #[inline]
    pub(crate) unsafe fn drop_value(&'static self, value: *mut u8) {
        match self.glue {
            Glue::None => {}
            // SAFETY: the glue was made for this type, a value of which the caller gives up.
            Glue::Rust(drop) => unsafe { drop(value) },
            // SAFETY: likewise, and it gets the descriptor that it was made for.
            Glue::Described(drop) => unsafe { drop(value, self) },
        }
    }
}

/// Drops each of `values`, and goes on with the rest if one panics, as Rust's own glue does.
///
/// # Safety
///
/// As for [`Descriptor::drop_value`], for each item.
pub(crate) unsafe fn drop_each(values: &mut dyn Iterator<Item = (*mut u8, &'static Descriptor)>) {
    struct Rest<'r>(&'r mut dyn Iterator<Item = (*mut u8, &'static Descriptor)>);

    impl Rest<'_> {
        fn drain(&mut self) {
            for (value, descriptor) in &mut *self.0 {
                // SAFETY: the obligation of `drop_each`'s caller; an iterator gives an item once.
                unsafe { descriptor.drop_value(value) }
            }
        }
    }

    impl Drop for Rest<'_> {
        fn drop(&mut self) {
            self.drain();
        }
    }

    let mut rest = Rest(values);
    rest.drain();
    core::mem::forget(rest);
}

/// Drops `len` values that lie one after another.
///
/// # Safety
///
/// As for [`Descriptor::drop_value`], for each of them.
pub(crate) unsafe fn drop_run(first: *mut u8, len: usize, element: &'static Descriptor) {
    if element.needs_drop() {
        let stride = element.layout.size();
        // SAFETY: the caller gives up `len` values, and the iterator yields each of them once.
        unsafe { drop_each(&mut (0..len).map(|at| (first.wrapping_add(at * stride), element))) }
    }
}
