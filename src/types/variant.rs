//! The variants of enums.

use core::fmt;
use core::hash::{Hash, Hasher};

use super::Type;
use super::field::{Field, FieldKey, Fields, Selector};
use crate::descriptor::attr::{Attr, find_attr};
use crate::descriptor::record::VariantDef;
use crate::descriptor::shape::Shape;
use crate::error::{error, excerpt, suggest};
use crate::{Error, Reflect, Style};

/// A variant of an enum.
///
/// ```
/// use rtype::Type;
///
/// let err = Type::of::<Result<u8, String>>().variant("Err")?;
/// assert_eq!((err.index(), err.field(0)?.ty()), (1, Type::of::<String>()));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Variant {
    owner: Type,
    index: usize,
    pub(crate) def: &'static VariantDef,
}

impl Variant {
    /// The name, without `r#`.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&1.cmp(&2)).variant()?.name(), "Less");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn name(self) -> &'static str {
        self.def.name
    }

    /// The position in declaration order, whatever the discriminant.
    ///
    /// ```
    /// use rtype::Value;
    ///
    /// assert_eq!(Value::of(&2.cmp(&1)).variant()?.index(), 2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// The discriminant, as any integer type that holds it.
    ///
    /// As in Rust, a variant that declares none has one more than the variant before it, and the
    /// first has 0. That is so for variants with fields too.
    ///
    /// ```
    /// use rtype::{Reflect, Value};
    ///
    /// #[derive(Reflect)]
    /// enum Status { Moved = 301, Found }
    ///
    /// assert_eq!(Value::of(&Status::Found).variant()?.discriminant::<u16>()?, 302);
    /// assert!(Value::of(&Status::Moved).variant()?.discriminant::<u8>().is_err());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Overflow` if it does not fit a `T`. An `i128` holds all but the upper half of a
    /// `#[repr(u128)]`. `Unsupported` for a `remote` enum whose stand-in declares no discriminant.
    pub fn discriminant<T: Reflect + TryFrom<i128> + TryFrom<u128>>(self) -> Result<T, Error> {
        let (bits, is_u128) = self.discriminant_bits()?;
        let number = if is_u128 { T::try_from(bits as u128).ok() } else { T::try_from(bits).ok() };
        number.ok_or_else(|| {
            let target = Type::of::<T>();
            error!(Overflow, "the discriminant of `{self:?}` does not fit in `{target}`")
        })
    }

    /// The discriminant, and whether it is a `u128`.
    fn discriminant_bits(self) -> Result<(i128, bool), Error> {
        let attrs = self.owner.declared();
        if find_attr!(attrs, UnknownDiscriminants) {
            return Err(error!(
                Unsupported,
                "the discriminants of `{}` are not known; declare them in its `remote` stand-in",
                self.owner
            ));
        }
        let declared = attrs.iter().find_map(|attr| match *attr {
            Attr::Discriminants(table, is_u128) => Some((table, is_u128)),
            _ => None,
        });
        let (table, is_u128) = declared.unwrap_or_default();
        let up_to_here = &table[..table.partition_point(|&(at, _)| at as usize <= self.index)];
        let (start, first) = up_to_here.last().copied().unwrap_or_default();
        Ok((first.wrapping_add((self.index - start as usize) as i128), is_u128))
    }

    /// How the variant writes its fields.
    ///
    /// ```
    /// use rtype::{Style, Type};
    ///
    /// assert_eq!(Type::of::<std::ops::Bound<u8>>().variant("Unbounded")?.style(), Style::Unit);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn style(self) -> Style {
        self.def.record.style
    }

    /// The fields in declaration order.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Result<u8, char>>().variant("Ok")?.fields().len(), 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn fields(self) -> Fields {
        Fields::new(self.def.record.fields())
    }

    /// One of the fields.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Result<u8, char>>().variant("Ok")?.field(0)?.ty(), Type::of::<u8>());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound`.
    pub fn field(self, key: impl FieldKey) -> Result<Field, Error> {
        self.owner.select(&self.def.record, key.selector())
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.owner == other.owner
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.owner, self.index).hash(state);
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.owner, self.name())
    }
}

impl Type {
    /// The variants of an enum in declaration order. Other kinds have none.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let names = Type::of::<Result<u8, char>>().variants().map(|variant| variant.name());
    /// assert!(names.eq(["Ok", "Err"]));
    /// ```
    pub fn variants(self) -> impl DoubleEndedIterator<Item = Variant> + ExactSizeIterator + Clone {
        let variants = self.variant_defs().iter().enumerate();
        variants.map(move |(index, def)| Variant { owner: self, index, def })
    }

    /// A variant of an enum, by name or index.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Result<u8, char>>().variant(1)?.name(), "Err");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `NotFound`, or `TypeMismatch` if this is no enum.
    pub fn variant(self, key: impl FieldKey) -> Result<Variant, Error> {
        match key.selector() {
            _ if !matches!(self.shape(), Shape::Enum(_)) => Err(self.is_not("an enum")),
            Selector::Name(name) => {
                self.variants().find(|variant| variant.name() == name).ok_or_else(|| {
                    let hint = suggest::hint(name, self.variants().map(Variant::name));
                    error!(NotFound, "`{self}` has no variant `{}`{hint}", excerpt(name))
                })
            }
            Selector::Index(index) => self.variant_at(index).ok_or_else(|| {
                let count = self.variants().len();
                error!(NotFound, "`{self}` has no variant at index {index}; it has {count}")
            }),
            Selector::Path(_) | Selector::Field(_) => {
                Err(error!(NotFound, "a variant goes by its name or its index"))
            }
        }
    }

    #[inline]
    pub(crate) fn variant_at(self, index: usize) -> Option<Variant> {
        self.variant_defs().get(index).map(|def| Variant { owner: self, index, def })
    }

    #[inline]
    fn variant_defs(self) -> &'static [VariantDef] {
        match self.shape() {
            Shape::Enum(shape) => shape.variants,
            _ => &[],
        }
    }
}
