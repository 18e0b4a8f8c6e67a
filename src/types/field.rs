//! Fields, and the ways to name one.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::{fmt, iter, ptr, slice};

use super::{Type, promotion};
use crate::descriptor::flag;
use crate::descriptor::record::{FieldDef, Record};
use crate::descriptor::shape::Shape;
use crate::error::{error, excerpt, suggest};
use crate::{Error, Style};

/// A field of a struct, tuple or variant.
///
/// ```
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect)]
/// struct Row { #[tag(db = "row_id")] pub id: u64 }
///
/// let id = Type::of::<Row>().field("id")?;
/// assert_eq!((id.index(), id.ty(), id.tag("db")), (0, Type::of::<u64>(), Some("row_id")));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Field {
    pub(crate) def: &'static FieldDef,
    index: usize,
    /// The indexes of the embedded fields that this one is promoted through.
    pub(crate) via: &'static [usize],
}

impl Field {
    #[inline]
    pub(crate) fn direct(index: usize, def: &'static FieldDef) -> Self {
        Self { def, index, via: &[] }
    }

    /// The name without `r#`, or the position in a tuple, such as `"0"`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<std::ops::Range<u8>>().field(1)?.name(), "end");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn name(self) -> &'static str {
        self.def.name
    }

    /// The type of the field.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<(u8, char)>().field(1)?.ty(), Type::of::<char>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn ty(self) -> Type {
        Type(self.def.descriptor)
    }

    /// The position among the reflected fields of the type that declares it.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<std::ops::Range<u8>>().field("end")?.index(), 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// The indexes of the embedded fields that it is promoted through, and then its own.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Task { #[reflect(embed)] pub hours: std::ops::Range<u8> }
    ///
    /// assert_eq!(Type::of::<Task>().field("end")?.index_path(), [0, 1]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn index_path(self) -> Vec<usize> {
        self.via.iter().copied().chain([self.index]).collect()
    }

    /// The number of bytes before it in the struct or tuple that declares it.
    ///
    /// Rust does not tell where a variant's fields lie, so for those this is the offset in a
    /// tuple of them. [`Value::address`](crate::Value::address) gives their real place.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<(u8, u32)>().field(1)?.offset(), std::mem::offset_of!((u8, u32), 1));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn offset(self) -> usize {
        self.def.offset
    }

    /// Whether the field is plain `pub`, `#[reflect(open)]` or part of an enum.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Account { pub owner: String, balance: i64 }
    ///
    /// let account = Type::of::<Account>();
    /// assert!(account.field("owner")?.is_exported() && !account.field("balance")?.is_exported());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn is_exported(self) -> bool {
        self.def.is_exported()
    }

    /// Whether the field is marked `#[reflect(embed)]`.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Task { #[reflect(embed)] pub hours: std::ops::Range<u8> }
    ///
    /// assert!(Type::of::<Task>().field("hours")?.is_embedded());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn is_embedded(self) -> bool {
        self.def.is_embedded
    }

    /// Whether the field or its type is marked `#[reflect(secret)]`.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Login { #[reflect(secret)] password: String }
    ///
    /// assert!(Type::of::<Login>().field("password")?.is_secret());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn is_secret(self) -> bool {
        self.def.flags & flag::SECRET != 0
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.ty())
    }
}

/// The fields of a type or variant, in declaration order.
///
/// ```
/// use rtype::Type;
///
/// let mut fields = Type::of::<(u8, char, bool)>().fields();
/// assert_eq!(fields.next_back().map(|field| field.ty()), Some(Type::of::<bool>()));
/// assert_eq!(fields.len(), 2);
/// ```
#[derive(Clone)]
#[must_use = "an iterator does nothing until it is advanced"]
pub struct Fields(iter::Enumerate<slice::Iter<'static, FieldDef>>);

impl Fields {
    #[inline]
    pub(crate) fn new(fields: &'static [FieldDef]) -> Self {
        Self(fields.iter().enumerate())
    }
}

impl Iterator for Fields {
    type Item = Field;

    #[inline]
    fn next(&mut self) -> Option<Field> {
        self.0.next().map(|(index, def)| Field::direct(index, def))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    fn nth(&mut self, skipped: usize) -> Option<Field> {
        self.0.nth(skipped).map(|(index, def)| Field::direct(index, def))
    }
}

impl DoubleEndedIterator for Fields {
    fn next_back(&mut self) -> Option<Field> {
        self.0.next_back().map(|(index, def)| Field::direct(index, def))
    }
}

impl ExactSizeIterator for Fields {}

impl iter::FusedIterator for Fields {}

impl fmt::Debug for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// A way to say which field: its name, its index, an index path, or the [`Field`] itself.
///
/// ```
/// use rtype::Value;
///
/// let value = Value::of(&(1, (2, 3)));
/// assert_eq!(value.field("0")?.to_i64()?, value.field(0)?.to_i64()?);
/// assert_eq!(value.field([1, 1])?.to_i64()?, 3);
/// # Ok::<(), rtype::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a field or variant",
    note = "give a name, a `usize`, an array of `usize` or a `Field`"
)]
pub trait FieldKey: Select {}

impl<K: Select> FieldKey for K {}

/// Seals [`FieldKey`].
pub trait Select {
    fn selector(&self) -> Selector<'_>;
}

#[derive(Clone, Copy)]
pub enum Selector<'k> {
    Name(&'k str),
    Index(usize),
    Path(&'k [usize]),
    Field(Field),
}

macro_rules! keys {
    ($([$($generics:tt)*] $ty:ty => |$key:ident| $selector:expr;)*) => {$(
        impl<$($generics)*> Select for $ty {
            #[inline(always)]
            fn selector(&self) -> Selector<'_> {
                let $key = self;
                $selector
            }
        }
    )*};
}

keys! {
    [] str => |name| Selector::Name(name);
    [] String => |name| Selector::Name(name);
    [] usize => |index| Selector::Index(*index);
    [] [usize] => |path| Selector::Path(path);
    [] Vec<usize> => |path| Selector::Path(path);
    [const N: usize] [usize; N] => |path| Selector::Path(path);
    [] Field => |field| Selector::Field(*field);
    [K: ?Sized + Select] &K => |key| K::selector(key);
}

impl Type {
    /// The fields of a struct or tuple in declaration order. Other kinds have none.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let names = Type::of::<std::ops::Range<u8>>().fields().map(|field| field.name());
    /// assert!(names.eq(["start", "end"]));
    /// ```
    #[inline]
    pub fn fields(self) -> Fields {
        Fields::new(self.record().map_or(&[], Record::fields))
    }

    /// A field of a struct or tuple. A name also finds the fields that embedding promotes.
    ///
    /// ```
    /// use rtype::{ErrorKind, Type};
    ///
    /// let error = Type::of::<std::ops::Range<u8>>().field("stop").unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::NotFound);
    /// assert_eq!(Type::of::<(u8, (char, bool))>().field([1, 0])?.ty(), Type::of::<char>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound`, `Ambiguous`, or `TypeMismatch` if this is no struct or tuple.
    #[inline]
    pub fn field(self, key: impl FieldKey) -> Result<Field, Error> {
        let record = self.record().ok_or_else(|| self.is_not("a struct or tuple"))?;
        self.select(record, key.selector())
    }

    /// The fields that a name finds, promoted ones too, in the order of their index paths.
    ///
    /// ```
    /// use rtype::{Reflect, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Task { #[reflect(embed)] pub hours: std::ops::Range<u8>, pub end: bool }
    ///
    /// let names = Type::of::<Task>().visible_fields().map(|field| field.name());
    /// assert!(names.eq(["hours", "start", "end"]));
    /// ```
    pub fn visible_fields(self) -> impl Iterator<Item = Field> + Clone {
        promotion::of(self).visible()
    }

    /// How a struct or tuple writes its fields. Other kinds have no style.
    ///
    /// ```
    /// use rtype::{Style, Type};
    ///
    /// assert_eq!(Type::of::<(u8, u8)>().style(), Some(Style::Tuple));
    /// assert_eq!(Type::of::<u8>().style(), None);
    /// ```
    pub fn style(self) -> Option<Style> {
        self.record().map(|record| record.style)
    }

    #[inline]
    pub(crate) fn record(self) -> Option<&'static Record> {
        match self.shape() {
            Shape::Struct(record) => Some(record),
            _ => None,
        }
    }

    /// A field of `record`, which is this struct or one of this enum's variants.
    #[inline]
    pub(crate) fn select(self, record: &'static Record, key: Selector<'_>) -> Result<Field, Error> {
        match key {
            Selector::Name(name) => match record.find(name) {
                Some((index, def)) => Ok(Field::direct(index, def)),
                None => self.promoted(record, name),
            },
            Selector::Index(index) => match record.fields().get(index) {
                Some(def) => Ok(Field::direct(index, def)),
                None => Err(self.no_field_at(record, index)),
            },
            Selector::Path(path) => self.select_path(record, path),
            Selector::Field(field) => {
                let found = self.select_path(record, &field.index_path())?;
                let is_same = found.name() == field.name() && found.ty() == field.ty();
                is_same
                    .then_some(Field { via: field.via, ..found })
                    .ok_or_else(|| self.has_no(field))
            }
        }
    }

    fn select_path(self, record: &'static Record, path: &[usize]) -> Result<Field, Error> {
        let (&first, rest) = path.split_first().ok_or_else(empty_index_path)?;
        rest.iter().try_fold(self.select(record, Selector::Index(first))?, |outer, &index| {
            promotion::behind_pointers(outer.ty()).field(index)
        })
    }

    fn promoted(self, record: &Record, name: &str) -> Result<Field, Error> {
        let promoted = promotion::of(self);
        promoted.find(self, name).unwrap_or_else(|| {
            let names =
                Fields::new(record.fields()).chain(promoted.only_promoted()).map(Field::name);
            let hint = suggest::hint(name, names);
            Err(error!(NotFound, "`{}` has no field `{}`{hint}", self.label(record), excerpt(name)))
        })
    }

    #[cold]
    fn no_field_at(self, record: &Record, index: usize) -> Error {
        let (label, count) = (self.label(record), record.fields().len());
        error!(NotFound, "`{label}` has no field at index {index}; it has {count}")
    }

    /// What a message calls `record`: this type, or the variant that it is.
    #[cold]
    pub(crate) fn label(self, record: &Record) -> String {
        let variant = self.variants().find(|variant| ptr::eq(&variant.def.record, record));
        variant.map_or_else(|| self.name().into(), |variant| format!("{variant:?}"))
    }

    #[cold]
    pub(crate) fn has_no(self, field: Field) -> Error {
        error!(NotFound, "`{field:?}` is not a field of `{self}`")
    }
}

#[cold]
pub(crate) fn empty_index_path() -> Error {
    error!(NotFound, "an empty index path names no field")
}
