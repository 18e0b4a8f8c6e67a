//! [`Type`], and what can be asked of it without a value.

pub(crate) mod cache;
pub(crate) mod field;
mod fingerprint;
mod name;
mod pointers;
pub(crate) mod promotion;
mod reach;
mod rules;
pub(crate) mod set;
mod slice;
pub(crate) mod tags;
mod threads;
pub(crate) mod variant;

use alloc::string::String;
use core::alloc::Layout;
use core::any::TypeId;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::ptr;

use crate::descriptor::hint::unlikely;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Argument, Descriptor, Identity, Role, flag};
use crate::error::error;
use crate::{Error, Kind, Native, Reflect};

/// A type, at run time: one word, and free to copy, compare and send.
///
/// Lifetimes are no part of it, so `Foo<'a>` and `Foo<'static>` are the same `Type`.
///
/// ```
/// use rtype::{Kind, Type};
///
/// let ty = Type::of::<Vec<u16>>();
/// assert_eq!((ty.name(), ty.kind()), ("Vec<u16>", Kind::List));
/// assert_eq!(ty.element()?, Type::of::<u16>());
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Type(pub(crate) &'static Descriptor);

impl Type {
    /// The type `T`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// const TEXT: Type = Type::of::<str>();
    /// assert_eq!(TEXT.name(), "str");
    /// ```
    #[inline]
    pub const fn of<T: ?Sized + Reflect>() -> Self {
        Self(T::DESCRIPTOR)
    }

    /// Whether values of this type are `T`s, up to lifetimes. `T` need not be `Reflect`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::of::<u8>().is::<u8>() && !Type::of::<u8>().is::<i8>());
    /// ```
    #[inline]
    pub fn is<T: ?Sized>(self) -> bool {
        self.has_id(typeid::of::<T>())
    }

    /// Where `id` is a constant, a scalar or `String` is recognised by its shape, without a call.
    #[inline(always)]
    fn has_id(self, id: TypeId) -> bool {
        let has_its_shape = match scalar_kind(id) {
            Some(kind) => (self.kind() == kind) & matches!(self.shape(), Shape::Scalar),
            None if id == TypeId::of::<String>() => matches!(self.shape(), Shape::String),
            None => return self.0.rust_type() == Some(id),
        };
        // Such a type can also be described as opaque.
        has_its_shape || {
            unlikely();
            self.0.rust_type() == Some(id)
        }
    }

    /// The class of this type.
    ///
    /// ```
    /// use rtype::{Kind, Type};
    ///
    /// assert_eq!(Type::of::<Box<u8>>().kind(), Kind::Pointer);
    /// ```
    #[inline]
    pub const fn kind(self) -> Kind {
        self.0.kind
    }

    /// The size of a value in bytes, or 0 if the type is not [sized](Self::is_sized).
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<[u16; 3]>().size(), 6);
    /// ```
    #[inline]
    pub const fn size(self) -> usize {
        self.0.layout.size()
    }

    /// The alignment of a value in bytes, or the least that it can be if the type is unsized.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<[u16; 3]>().align(), 2);
    /// ```
    #[inline]
    pub const fn align(self) -> usize {
        self.0.layout.align()
    }

    /// False for `str`, slices and `dyn Trait`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::of::<&str>().is_sized() && !Type::of::<str>().is_sized());
    /// ```
    #[inline]
    pub const fn is_sized(self) -> bool {
        self.0.is_sized
    }

    /// Whether dropping a value runs code.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::of::<String>().needs_drop() && !Type::of::<u8>().needs_drop());
    /// ```
    #[inline]
    pub fn needs_drop(self) -> bool {
        self.0.needs_drop()
    }

    /// Whether the type may mention a lifetime. See [`Flags::is_exact`](crate::Flags::is_exact).
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::of::<Vec<&str>>().borrows() && !Type::of::<Vec<String>>().borrows());
    /// ```
    #[inline]
    pub const fn borrows(self) -> bool {
        self.0.flags & flag::EXACT == 0
    }

    /// Whether the type itself is marked `#[reflect(secret)]`.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// #[reflect(secret)]
    /// struct Token(String);
    ///
    /// assert!(Type::of::<Token>().is_secret() && !Type::of::<Vec<Token>>().is_secret());
    /// ```
    pub const fn is_secret(self) -> bool {
        self.0.flags & flag::SECRET != 0
    }

    /// Whether the type is known to implement an operation's trait.
    ///
    /// For a generic type of your own, that takes a bound that implies the trait, or naming it:
    /// `#[reflect(Clone)]`.
    ///
    /// ```
    /// use rtype::{Native, Type};
    ///
    /// assert!(Type::of::<f64>().has(Native::PartialEq) && !Type::of::<f64>().has(Native::Hash));
    /// ```
    pub fn has(self, native: Native) -> bool {
        self.0.implemented.contains(native)
            || self.0.inherited.contains(native) && self.arguments().all(|ty| ty.has(native))
    }

    /// The reflected type arguments, in order.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let arguments = Type::of::<Result<u8, String>>().arguments();
    /// assert!(arguments.eq([Type::of::<u8>(), Type::of::<String>()]));
    /// ```
    pub fn arguments(self) -> impl Iterator<Item = Type> + Clone {
        self.0.name.arguments.iter().filter_map(|argument| match argument {
            Argument::Type(edge) => Some(Self(edge.get())),
            Argument::Const(_) | Argument::Unknown => None,
        })
    }

    /// What this type holds: the elements of a sequence, set or channel, the values of a map,
    /// the payload of an option or cell, or the target of a pointer.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Option<char>>().element()?, Type::of::<char>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn element(self) -> Result<Type, Error> {
        self.held().ok_or_else(|| self.is_not("a container or pointer"))
    }

    /// The keys of a map, or the members of a set.
    ///
    /// ```
    /// use rtype::Type;
    /// use std::collections::BTreeMap;
    ///
    /// assert_eq!(Type::of::<BTreeMap<char, u8>>().key()?, Type::of::<char>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn key(self) -> Result<Type, Error> {
        match self.shape() {
            Shape::Map(map) => Ok(Self(map.key.get())),
            _ => Err(self.is_not("a map or set")),
        }
    }

    /// The length of an array.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<[u8; 3]>().array_len()?, 3);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds.
    #[inline]
    pub fn array_len(self) -> Result<usize, Error> {
        match *self.shape() {
            Shape::Array { len, .. } => Ok(len),
            _ => Err(self.is_not("an array")),
        }
    }

    /// [`element`](Self::element), without the cost of an error.
    #[inline]
    pub(crate) fn held(self) -> Option<Type> {
        Some(Self(match self.shape() {
            Shape::Array { element, .. } => element,
            Shape::Slice(edge) | Shape::RawPointer(edge) => edge.get(),
            Shape::Vec(vec) => vec.element.get(),
            Shape::List(list) => list.element.get(),
            Shape::Map(set) if self.kind() == Kind::Set => set.key.get(),
            Shape::Map(map) => map.value.get(),
            Shape::Option(option) => option.inner,
            Shape::Pointer(pointer) => pointer.target.get(),
            Shape::Weak(weak) => weak.target.get(),
            Shape::Cell(cell) => cell.inner,
            Shape::Chan(chan) => chan.element.get(),
            _ => return None,
        }))
    }

    #[inline]
    pub(crate) fn shape(self) -> &'static Shape {
        &self.0.shape
    }

    #[inline]
    pub(crate) fn layout(self) -> Layout {
        self.0.layout
    }

    /// Whether a value of this type is also one of `other`, however each describes it.
    #[inline]
    pub(crate) fn same_values(self, other: Type) -> bool {
        ptr::eq(self.0, other.0)
            || self.0.rust_type().is_some_and(|id| other.0.rust_type() == Some(id))
    }

    /// The error for an operation that needs `expected`, such as "an array".
    #[cold]
    pub(crate) fn is_not(self, expected: &str) -> Error {
        error!(TypeMismatch, "expected {expected}, found `{self}`")
    }

    /// The error for setting an opaque value from what is `found`, such as "an integer".
    #[cold]
    pub(crate) fn is_opaque_to(self, found: &str) -> Error {
        let setter = if self.0.natives.parse.is_some() { "`set` or `set_parsed`" } else { "`set`" };
        error!(TypeMismatch, "expected `{self}`, found {found}; it is opaque, so use {setter}")
    }

    /// Whether this is a `PhantomData`.
    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    pub(crate) fn is_marker(self) -> bool {
        self.0.role == Role::Marker
    }

    /// Whether it is `str` or `Path`.
    pub(crate) fn is_text(self) -> bool {
        self.kind() == Kind::Str || self.0.role == Role::Path
    }

    /// The error for a value of type `found`, where one of this type belongs.
    #[cold]
    pub(crate) fn mismatch(self, found: Type) -> Error {
        if self.name() == found.name() {
            let (expected, found) = (self.full_name(), found.full_name());
            let twin = if expected == found { "another type named " } else { "" };
            error!(TypeMismatch, "expected `{expected}`, found {twin}`{found}`")
        } else {
            error!(TypeMismatch, "expected `{self}`, found `{found}`")
        }
    }

    fn ids(self) -> Option<(TypeId, Option<TypeId>)> {
        match self.0.identity {
            Identity::Own(id) => Some((id(), None)),
            Identity::Described(id, describer) => Some((id(), Some(describer()))),
            Identity::RunTime | Identity::Carried(_) => None,
        }
    }
}

/// The kind of the primitive that `id` names.
#[inline(always)]
fn scalar_kind(id: TypeId) -> Option<Kind> {
    macro_rules! find {
        ($($kind:ident $ty:ty),*) => {
            $(if id == TypeId::of::<$ty>() { Some(Kind::$kind) } else)* { None }
        };
    }
    find!(
        Bool bool, Char char, F32 f32, F64 f64,
        I8 i8, I16 i16, I32 i32, I64 i64, I128 i128, Isize isize,
        U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, Usize usize
    )
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
            || self.kind() == other.kind() && self.ids().is_some_and(|ids| other.ids() == Some(ids))
    }
}

impl Eq for Type {}

/// An order for sorted collections. It has no meaning, and may differ between builds.
impl Ord for Type {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |ty: &Self| (TypeKey::from(*ty), ty.kind() as u8);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Type {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.ids() {
            Some(ids) => ids.hash(state),
            None => ptr::hash(self.0, state),
        }
    }
}

/// A key for ordered maps that is equal exactly when the types are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TypeKey {
    Rust(TypeId, Option<TypeId>),
    RunTime(usize),
}

impl From<Type> for TypeKey {
    fn from(ty: Type) -> Self {
        match ty.ids() {
            Some((id, describer)) => Self::Rust(id, describer),
            None => Self::RunTime(ptr::from_ref(ty.0).addr()),
        }
    }
}
