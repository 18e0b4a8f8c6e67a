//! Descriptors for the types in a method's signature, which need not be `Reflect`.
//!
//! Generated code asks the compiler for the [`Form`] of a type, and then for those of its parts.
//! `anyhow::Result<Vec<u8>>` is not `Reflect` but is a `Result`; its first part is `Reflect`, and
//! its second is opaque, with the operations that [`Leaf`] finds.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, type_name};
use core::cell::Cell;
use core::fmt::{Debug, Display};
use core::hash::Hash;
use core::marker::PhantomData;
use core::pin::Pin;
use core::ptr;
use core::str::FromStr;

use super::future::{self, Boxed};
use super::signature::InSignature;
use crate::descriptor::attr::Attr;
use crate::descriptor::behaviour::{Behaviour, Implementation};
use crate::descriptor::collection::VecShape;
use crate::descriptor::natives::{Natives, Probe};
use crate::descriptor::parts::Sees;
use crate::descriptor::pointer::{Pointer, PointerShape, WhenSized, Wide};
use crate::descriptor::record::{FieldDef, OptionShape, Record, Style, VariantDef};
use crate::descriptor::shape::Shape;
use crate::descriptor::threads::{SEND, SYNC};
use crate::descriptor::{Argument, Descriptor, Edge, Name, Role, names};
use crate::impls::DERIVABLE;
use crate::types::cache::TypeCache;
use crate::{Kind, Native, Reflect, Type};

/// Ties a value to exactly `T`, and is `Send` whatever `T` is.
pub(super) type Exactly<T> = PhantomData<fn(&T) -> &T>;

/// The type of a `T`. `How` lists the forms that it was made of, and is part of its identity.
///
/// Invariant: the descriptor says of `T` what [`Reflect`] promises.
pub struct Described<T: ?Sized, How>(Type, Exactly<T>, Exactly<How>);

impl<T: ?Sized, How> Clone for Described<T, How> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, How> Copy for Described<T, How> {}

impl<T: ?Sized, How> Described<T, How> {
    #[inline(always)]
    pub(super) fn ty(self) -> Type {
        self.0
    }

    /// For an [`Edge`].
    #[inline(always)]
    pub fn descriptor(self) -> &'static Descriptor {
        self.0.0
    }

    /// Whether `T` may mention a lifetime.
    #[inline(always)]
    pub fn borrows(self) -> bool {
        self.0.borrows()
    }
}

/// `T`, as it describes itself.
#[inline(always)]
pub fn reflected<T: ?Sized + InSignature>() -> Described<T, ()> {
    Described(Type::of::<T>(), PhantomData, PhantomData)
}

/// Asks for the form of `T`. Method lookup tries the inherent methods, then [`HasParts`], and
/// then [`Unreflected`], which needs a reference.
pub struct Ask<T: ?Sized>(Exactly<T>);

impl<T: ?Sized> Clone for Ask<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ask<T> {}

impl<T: ?Sized> Ask<T> {
    /// The question.
    pub const NEW: Self = Self(PhantomData);
}

impl<T: ?Sized + Reflect> Ask<T> {
    /// The form of a type whose parts will be described.
    #[inline(always)]
    pub fn __form(self) -> Form<Reflected, T> {
        Form::NEW
    }

    /// The form of a type whose parts will not.
    #[inline(always)]
    pub fn __whole(self) -> Form<Reflected, T> {
        Form::NEW
    }
}

/// A standard type that can be stepped into, though a part of it is not `Reflect`.
pub trait HasParts {
    /// Its form.
    type Form;

    /// See [`Ask::__form`].
    fn __form(self) -> Self::Form;
}

/// Any other type.
pub trait Unreflected<T: ?Sized> {
    /// See [`Ask::__form`].
    fn __form(&self) -> Form<Opaque, T, (), (), T> {
        Form::NEW
    }

    /// See [`Ask::__whole`].
    fn __whole(&self) -> Form<Opaque, T, (), (), T> {
        Form::NEW
    }
}

impl<T: ?Sized> Unreflected<T> for Ask<T> {}

/// How `T` is described: by `By`, from its parts `A` and `B`, or from the operations of `Probed`.
///
/// Merely asking for an operation can be a lifetime error, so `Probed` is `T` only if it is opaque.
pub struct Form<By, T: ?Sized, A: ?Sized = (), B = (), Probed: ?Sized = Unprobed> {
    /// The first part.
    pub first: Ask<A>,
    /// The second part.
    pub second: Ask<B>,
    _by: (Exactly<By>, Exactly<T>, Exactly<Probed>),
}

/// Finds the operations of a `T`. `Hidden` lists the types that are written inside it, so that an
/// alias, which shows none of their secrets, does not share a descriptor with the full name.
type Find<T, Hidden> = fn(&mut Leaf<T>) -> Hidden;

/// A type without operations.
pub struct Unprobed(PhantomData<*const ()>);

impl<By, T: ?Sized, A: ?Sized, B, Probed: ?Sized> Form<By, T, A, B, Probed> {
    const NEW: Self =
        Self { first: Ask::NEW, second: Ask::NEW, _by: (PhantomData, PhantomData, PhantomData) };

    /// For a type whose parts are not described.
    #[inline(always)]
    pub fn describe_whole<Hidden>(
        self,
        find: Find<Probed, Hidden>,
    ) -> Described<T, By::How<(), (), Hidden>>
    where
        By: Build<T, (), (), Probed>,
    {
        Described(By::build::<(), Hidden>([Type::of::<()>(); 2], find), PhantomData, PhantomData)
    }

    /// Compiles only if `T`, which is written with a lifetime, is not opaque.
    #[inline(always)]
    pub fn borrowing(self) -> Self
    where
        By: MayBorrow<T>,
    {
        self
    }

    /// Puts the answers together. `find` runs only on the first use of an opaque type.
    #[inline(always)]
    pub fn describe<HowA, HowB, Hidden>(
        self,
        first: Described<A, HowA>,
        second: Described<B, HowB>,
        find: Find<Probed, Hidden>,
    ) -> Described<T, By::How<HowA, HowB, Hidden>>
    where
        By: Build<T, A, B, Probed>,
    {
        let ty = By::build::<(HowA, HowB), Hidden>([first.0, second.0], find);
        Described(ty, PhantomData, PhantomData)
    }
}

/// The form of a type that is `Reflect`.
pub struct Reflected;

/// The form of a [`HasParts`].
pub struct Parts;

/// The form of a boxed future.
pub struct Awaited;

/// The form of any other type.
pub struct Opaque;

/// A form that knows whether its type borrows.
#[diagnostic::on_unimplemented(
    message = "`{T}` has a lifetime and is not `Reflect`, so this method cannot be reflected",
    label = "only a `'static` type can be opaque",
    note = "add `#[derive(Reflect)]` to the type, or mark the method `#[reflect(skip)]`"
)]
pub trait MayBorrow<T: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> MayBorrow<T> for Reflected {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> MayBorrow<T> for Parts {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> MayBorrow<T> for Awaited {}

/// Makes the descriptor of a form. Only this file implements it, and keeps the invariant of
/// [`Described`], given that `parts` describe `A` and `B`.
#[diagnostic::on_unimplemented(
    message = "`{T}` is neither `Reflect` nor sized, so this method cannot be reflected",
    note = "for a `dyn Trait`, put `#[rtype::interface]` on the trait; or mark the method `#[reflect(skip)]`"
)]
pub trait Build<T: ?Sized, A: ?Sized, B, Probed: ?Sized = Unprobed> {
    /// The `How` of `T`, given those of its parts.
    type How<HowA, HowB, Hidden>;

    #[doc(hidden)]
    fn build<How, Hidden>(parts: [Type; 2], find: Find<Probed, Hidden>) -> Type;
}

impl<T: ?Sized + Reflect> Build<T, (), ()> for Reflected {
    type How<HowA, HowB, Hidden> = ();

    #[inline(always)]
    fn build<How, Hidden>(_: [Type; 2], _: Find<Unprobed, Hidden>) -> Type {
        Type::of::<T>()
    }
}

#[diagnostic::do_not_recommend]
impl<T: 'static> Build<T, (), (), T> for Opaque {
    type How<HowA, HowB, Hidden> = (Self, Hidden);

    fn build<How, Hidden>(_: [Type; 2], find: Find<T, Hidden>) -> Type {
        once::<T, (Self, Hidden)>(|store| {
            let mut leaf = Leaf(Found::NOTHING, PhantomData);
            find(&mut leaf);
            let Found { natives, threads, casts, hidden } = leaf.0;
            Descriptor::opaque::<T>(store.name(type_name::<T>()), natives)
                .with_behaviour(store.keep(Behaviour::new(&[], store.keep(casts).as_slice())))
                .with_attrs(store.keep(hidden).as_slice())
                .with_threads(threads)
                .borrowing(false)
        })
    }
}

macro_rules! containers {
    ($(
        [$($generics:tt)*] $ty:ty: $by:ident, $a:ty, $b:ty $(where [$($bound:tt)*])? =
            |$store:ident, $parts:pat_param| $descriptor:expr;
    )*) => {$(
        impl<$($generics)*> HasParts for Ask<$ty> $(where $($bound)*)? {
            type Form = Form<$by, $ty, $a, $b>;

            fn __form(self) -> Self::Form {
                Form::NEW
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Build<$ty, $a, $b> for $by $(where $($bound)*)? {
            type How<HowA, HowB, Hidden> = (HowA, HowB);

            fn build<How, Hidden>($parts: [Type; 2], _: Find<Unprobed, Hidden>) -> Type {
                once::<$ty, How>(|$store| $descriptor)
            }
        }
    )*};
}

containers! {
    [A] Option<A>: Parts, A, () = |store, [a, _]| {
        let name = Name::new("std::option", "Option", store.arguments(&[a]));
        let shape = Shape::Option(OptionShape::of::<Option<A>>(a.0));
        owning(Descriptor::sized::<Option<A>>(name, Kind::Option, shape), &[a])
            .implementing(&[Native::Default])
    };
    [A] Vec<A>: Parts, A, () = |store, [a, _]| {
        let name = Name::new("std::vec", "Vec", store.arguments(&[a]));
        let shape = Shape::Vec(VecShape { element: Edge::Direct(a.0), ..VecShape::of::<A, Blank>() });
        owning(Descriptor::sized::<Vec<A>>(name, Kind::List, shape), &[a])
            .with_role(Role::Collection)
            .implementing(&[Native::Default])
    };
    [A] [A]: Parts, A, () = |store, [a, _]| {
        let name = Name::pattern("[{}]", store.arguments(&[a]));
        let shape = Shape::Slice(Edge::Direct(a.0));
        owning(Descriptor::dynamically_sized::<[A], A>(name, Kind::Slice, shape), &[a])
    };
    [A, B] Result<A, B>: Parts, A, B = |store, parts| result::<A, B>(store, parts);
    ['r, A: ?Sized] &'r A: Parts, A, () = |store, [a, _]| {
        pointer::<&A>(store, "&{}", a)
            .with_natives(Natives { clone: Probe::<&A>::CLONE, ..Natives::NONE })
            .with_role(Role::Ref)
            .with_threads_if(1, 0, SEND | SYNC)
    };
    ['r, A: ?Sized] &'r mut A: Parts, A, () = |store, [a, _]| {
        pointer::<&mut A>(store, "&mut {}", a)
            .with_role(Role::Mut)
            .with_threads_if(1, SEND, SEND | SYNC)
    };
    [P] Pin<P>: Awaited, <Pin<P> as Future>::Output, ()
        where [Pin<P>: Boxed] = |store, [output, _]|
    {
        let behaviour = store.keep(future::behaviour::<Pin<P>>(Edge::Direct(output.0)));
        future::describe::<Pin<P>>(store.arguments(&[output]), behaviour)
    };
}

/// What holds for a container that owns its `parts`.
fn owning(descriptor: Descriptor, parts: &[Type]) -> Descriptor {
    descriptor
        .inheriting(DERIVABLE)
        .with_threads_if(parts.len(), SEND, SEND | SYNC)
        .borrowing(parts.iter().any(|part| part.borrows()))
}

fn result<A, B>(store: &Store, parts: [Type; 2]) -> Descriptor {
    const TABLE: [u32; names::table_len(1)] = names::table(&["0"]);
    let [ok, err] = store.keep(parts.map(|part| [FieldDef::new("0", 0, part.0)]));
    let record = |fields| Record::new(Style::Tuple, fields, 0, &TABLE);
    let variants = store.keep([
        VariantDef::new("Ok", record(ok), Ok::<A, B>, &[]),
        VariantDef::new("Err", record(err), Err::<A, B>, &[]),
    ]);
    let name = Name::new("std::result", "Result", store.arguments(&parts));
    let descriptor = Descriptor::enumeration::<Result<A, B>>(name, variants, |it, _| match it {
        Ok(value) => (0, ptr::from_ref(value).cast()),
        Err(error) => (1, ptr::from_ref(error).cast()),
    });
    owning(descriptor, &parts).with_role(Role::Result)
}

/// Holds the place of a part in a shape, until its descriptor is put there.
struct Blank;

// SAFETY: the descriptor offers no operation, and each use in this file replaces it at once.
unsafe impl<T: ?Sized> Sees<T> for Blank {
    const DESCRIPTOR: &'static Descriptor = &blank::<T>();
    const EDGE: Edge = Edge::Direct(<Self as Sees<T>>::DESCRIPTOR);
    const WHEN_SIZED: WhenSized = WhenSized::NONE;
    type Sizing = Wide;
}

const fn blank<T: ?Sized>() -> Descriptor {
    Descriptor::dynamically_sized::<T, u8>(Name::new("", "", &[]), Kind::Opaque, Shape::Opaque)
}

fn pointer<P: Pointer>(store: &Store, pattern: &'static str, target: Type) -> Descriptor {
    let name = Name::pattern(pattern, store.arguments(&[target]));
    let shape =
        PointerShape { target: Edge::Direct(target.0), ..PointerShape::of::<P, Blank>(None) };
    Descriptor::sized::<P>(name, Kind::Pointer, Shape::Pointer(store.keep(shape))).inheriting(&[
        Native::PartialEq,
        Native::Hash,
        Native::Debug,
        Native::Display,
    ])
}

/// The descriptor of `T` that is made as `How` says, which `make` makes on first use.
fn once<T: ?Sized, How>(make: impl FnOnce(&Store) -> Descriptor) -> Type {
    static MADE: TypeCache<Descriptor> = TypeCache::new();
    let key = Type(const { &blank::<T>().described_by::<How>() });
    let store = Store { key, used: Cell::new(0) };
    Type(MADE.get_or_insert(key, || make(&store).described_by::<How>()))
}

/// Keeps what one descriptor points to, so that a thread which loses a race leaks nothing.
struct Store {
    key: Type,
    used: Cell<usize>,
}

impl Store {
    fn keep<V: Any + Send + Sync>(&self, value: V) -> &'static V {
        static KEPT: [TypeCache<Box<dyn Any + Send + Sync>>; 4] = [const { TypeCache::new() }; 4];
        let cache = &KEPT[self.used.replace(self.used.get() + 1)];
        let kept = cache.get_or_insert(self.key, || Box::new(value));
        kept.downcast_ref().expect("each thread keeps the same things in the same order")
    }

    fn arguments(&self, types: &[Type]) -> &'static [Argument] {
        let arguments = types.iter().map(|ty| Argument::Type(Edge::Direct(ty.0)));
        self.keep(arguments.collect::<Vec<_>>()).as_slice()
    }

    /// Makes `Rc<Socket>`, in `alloc::rc`, of `alloc::rc::Rc<app::Socket>`.
    fn name(&self, full: &'static str) -> Name {
        let is_in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':');
        let head = full.split(|c| !is_in_path(c)).next().unwrap_or(full);
        let paths = full.split_inclusive(|c| !is_in_path(c));
        let short: String = paths.filter_map(|path| path.rsplit("::").next()).collect();
        Name::new(head.rsplit_once("::").map_or("", |it| it.0), self.keep(short).as_str(), &[])
    }
}

/// The operations of a `T` that have been found. Each inherent method exists only if `T` has its
/// trait, and then hides that of [`Unfound`].
pub struct Leaf<T: ?Sized>(Found, Exactly<T>);

struct Found {
    natives: Natives,
    threads: u8,
    casts: Vec<Option<Implementation>>,
    hidden: Vec<Attr>,
}

impl Found {
    const NOTHING: Self =
        Self { natives: Natives::NONE, threads: 0, casts: Vec::new(), hidden: Vec::new() };
}

impl<T: ?Sized> Leaf<T> {
    /// Notes a type that is written inside `T`, so that a secret in it is not printed.
    pub fn hides<Inner: ?Sized>(&mut self, inner: Argument) -> Ask<Inner> {
        self.0.hidden.push(Attr::hides(inner, false));
        Ask::NEW
    }
}

macro_rules! operations {
    ($($find:ident [$($bound:tt)*] |$found:ident| $record:expr;)*) => {
        /// The answers for the traits that a type lacks.
        #[allow(missing_docs, reason = "see the inherent methods")]
        pub trait Unfound {
            $(fn $find(&mut self) {})*
        }

        impl<T: ?Sized> Unfound for Leaf<T> {}

        $(impl<T: $($bound)*> Leaf<T> {
            /// Records that `T` has the trait.
            pub fn $find(&mut self) {
                let $found = &mut self.0;
                $record;
            }
        })*
    };
}

operations! {
    __default [Default] |it| it.natives.default = Probe::<T>::DEFAULT;
    __clone [Clone] |it| it.natives.clone = Probe::<T>::CLONE;
    __eq [PartialEq] |it| it.natives.eq = Probe::<T>::EQ;
    __hash [Hash] |it| it.natives.hash = Probe::<T>::HASH;
    __parse [FromStr<Err: Display>] |it| it.natives.parse = Probe::<T>::PARSE;
    __send [Send] |it| it.threads |= SEND;
    __sync [Sync] |it| it.threads |= SYNC;
    __error [core::error::Error] |it| {
        it.casts.push(Some(Implementation::of::<T, dyn core::error::Error>()));
    };
    __debug [Debug] |it| {
        it.natives.debug = Probe::<T>::DEBUG;
        it.casts.push(Some(Implementation::of::<T, dyn Debug>()));
    };
    __display [Display] |it| {
        it.natives.display = Probe::<T>::DISPLAY;
        it.casts.push(Some(Implementation::of::<T, dyn Display>()));
    };
}
