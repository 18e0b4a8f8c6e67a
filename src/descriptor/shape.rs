//! What is inside a type, by kind.

use core::fmt;

use super::behaviour::{ChanShape, FuncShape, InterfaceShape};
use super::cell::{CellShape, WeakShape};
use super::collection::{ListShape, MapShape, VecShape};
use super::pointer::PointerShape;
use super::record::Record;
pub(crate) use super::record::{EnumShape, OptionShape};
use super::{Descriptor, Edge};

/// The class of a type, which decides what can be done with its values.
///
/// ```
/// use rtype::{Kind, Type};
///
/// assert_eq!(Type::of::<Vec<u8>>().kind(), Kind::List);
/// assert!(Type::of::<std::num::NonZeroU8>().kind().is_unsigned());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `bool`.
    Bool,
    /// `char`.
    Char,
    /// `i8`. A `NonZero` has the kind of its integer.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `i128`.
    I128,
    /// `isize`.
    Isize,
    /// `u8`.
    U8,
    /// `u16`.
    U16,
    /// `u32`.
    U32,
    /// `u64`.
    U64,
    /// `u128`.
    U128,
    /// `usize`.
    Usize,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `str`.
    Str,
    /// `String`.
    String,
    /// A struct: named, tuple or unit.
    Struct,
    /// A tuple, `()` included.
    Tuple,
    /// An enum other than `Option`.
    Enum,
    /// `[T; N]`.
    Array,
    /// `[T]`.
    Slice,
    /// A sequence that can grow, such as `Vec` or `VecDeque`.
    List,
    /// A map from keys to values.
    Map,
    /// A set.
    Set,
    /// `Option`.
    Option,
    /// A reference, `Box`, `Rc`, `Arc`, `Cow` or `Pin`.
    Pointer,
    /// The `Weak` of an `Rc` or `Arc`.
    Weak,
    /// `Cell`, `RefCell`, `Mutex`, `RwLock` or an atomic.
    Cell,
    /// `*const T`, `*mut T` or `NonNull<T>`, which are never followed.
    RawPointer,
    /// A function, closure or method.
    Func,
    /// An end of a channel.
    Chan,
    /// A `dyn Trait` or an [`Any`](crate::Any), which holds a value of some other type.
    Interface,
    /// A type with nothing to see inside.
    Opaque,
}

impl Kind {
    /// Whether this is a signed integer.
    ///
    /// ```
    /// use rtype::Kind;
    ///
    /// assert!(Kind::I8.is_signed() && !Kind::F32.is_signed());
    /// ```
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 | Self::Isize)
    }

    /// Whether this is an unsigned integer.
    ///
    /// ```
    /// use rtype::Kind;
    ///
    /// assert!(Kind::Usize.is_unsigned() && !Kind::Char.is_unsigned());
    /// ```
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::U128 | Self::Usize)
    }

    /// Whether this is an integer of either sign.
    ///
    /// ```
    /// use rtype::Kind;
    ///
    /// assert!(Kind::I8.is_integer() && Kind::U8.is_integer());
    /// ```
    pub const fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// Whether this is `f32` or `f64`.
    ///
    /// ```
    /// use rtype::Kind;
    ///
    /// assert!(Kind::F32.is_float() && !Kind::I32.is_float());
    /// ```
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&alloc::format!("{self:?}").replace("RawP", "raw p").to_lowercase())
    }
}

/// The data of each kind. Unsafe code goes by this, never by [`Kind`] alone.
#[derive(Clone, Copy)]
#[repr(u8)] // A plain tag is quicker to test than a niche.
pub(crate) enum Shape {
    /// The primitive that the descriptor's kind names.
    Scalar,
    /// The `NonZero` of the integer that the descriptor's kind names.
    NonZero,
    Str,
    String,
    /// A struct or tuple.
    Struct(Record),
    Enum(EnumShape),
    Array {
        element: &'static Descriptor,
        len: usize,
        slice: SliceId,
    },
    Slice(Edge),
    Vec(VecShape),
    List(&'static ListShape),
    /// A map, or a set as a map to `()`.
    Map(&'static MapShape),
    Option(OptionShape),
    Pointer(&'static PointerShape),
    Weak(&'static WeakShape),
    Cell(&'static CellShape),
    /// A raw pointer, whose first word is the address.
    RawPointer(Edge),
    Any,
    /// Laid out as an `Any`, but may only be given values that are `Send`.
    SendAny,
    Interface(&'static InterfaceShape),
    Func(&'static FuncShape),
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    Chan(&'static ChanShape),
    Opaque,
}

impl Shape {
    /// Whether copying the parts one by one gives a whole and lawful clone.
    pub(crate) const fn clones_by_structure(&self) -> bool {
        match self {
            Self::Struct(record) => record.clones_by_structure(),
            Self::Enum(shape) => {
                let mut rest = shape.variants;
                while let [variant, later @ ..] = rest {
                    if !variant.record.clones_by_structure() {
                        return false;
                    }
                    rest = later;
                }
                true
            }
            _ => false,
        }
    }
}

/// Identifies the slice of a Rust array's or `Vec`'s elements. Its whole descriptor is made on
/// first use, so that programs which take no sub-slices do not carry it.
pub(crate) type SliceId = Option<fn() -> core::any::TypeId>;
