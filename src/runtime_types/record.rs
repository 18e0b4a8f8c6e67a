//! Run-time structs and tuples.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::alloc::Layout;

use super::containers::{generic, too_large};
use super::intern::{Token, intern};
use super::storage;
use crate::descriptor::Name;
use crate::descriptor::attr::Attr;
use crate::descriptor::names;
use crate::descriptor::record::{FieldDef, Record};
use crate::error::{error, excerpt};
use crate::impls::DERIVABLE;
use crate::value::build::slot::require_sized;
use crate::{Error, Field, Kind, Native, Segment, Style, TagString, Type};

const MOST_FIELDS: usize = 1 << 15;

/// The description of one field, for [`Type::struct_of`].
///
/// A name and a type convert to one, and so does the [`Field`] of another type.
///
/// ```
/// use rtype::{FieldSpec, Type};
///
/// let id = FieldSpec::new("id", Type::of::<u64>()).tag("db", "row_id");
/// let row = Type::struct_of("Row", [id.clone()])?;
/// assert_eq!(row.field("id")?.tag("db"), Some("row_id"));
/// assert_eq!(FieldSpec::from(row.field("id")?), id);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct FieldSpec {
    name: String,
    ty: Type,
    tags: Vec<(String, String)>,
    is_embedded: bool,
    is_private: bool,
    is_secret: bool,
}

impl FieldSpec {
    /// An exported field. Its name may be any text.
    ///
    /// ```
    /// use rtype::{FieldSpec, Type};
    ///
    /// let row = Type::struct_of("Row", [FieldSpec::new("count(*)", Type::of::<u64>())])?;
    /// assert!(row.field("count(*)")?.is_exported());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        let (name, is_secret) = (name.into(), ty.is_secret());
        Self { name, ty, tags: Vec::new(), is_embedded: false, is_private: false, is_secret }
    }

    /// Adds a tag, as `#[tag(key = "value")]` does.
    ///
    /// ```
    /// use rtype::{FieldSpec, Type};
    ///
    /// let id = FieldSpec::new("id", Type::of::<u64>()).tag("db", "row_id");
    /// assert_eq!(Type::struct_of("Row", [id])?.field(0)?.tag("db"), Some("row_id"));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.tags.push((key.into(), value.into()));
        self
    }

    /// Adds the tags of a Go tag string.
    ///
    /// ```
    /// use rtype::{FieldSpec, TagString, Type};
    ///
    /// let id = FieldSpec::new("id", Type::of::<u64>()).tags(TagString::new(r#"db:"row_id""#));
    /// assert_eq!(Type::struct_of("Row", [id])?.field(0)?.tag("db"), Some("row_id"));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn tags(self, tags: TagString<'_>) -> Self {
        tags.iter().fold(self, |field, (key, value)| field.tag(key, value))
    }

    /// Promotes the field's own fields and methods, as `#[reflect(embed)]` does.
    ///
    /// ```
    /// use rtype::{FieldSpec, Type};
    ///
    /// let hours = FieldSpec::new("hours", Type::of::<std::ops::Range<u8>>()).embedded();
    /// assert_eq!(Type::struct_of("Shift", [hours])?.field("end")?.index_path(), [0, 1]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn embedded(self) -> Self {
        Self { is_embedded: true, ..self }
    }

    /// Makes the field read-only, so that it keeps its type's default.
    ///
    /// ```
    /// use rtype::{FieldSpec, Type};
    ///
    /// let id = FieldSpec::new("id", Type::of::<u64>()).private();
    /// assert!(!Type::struct_of("Row", [id])?.field(0)?.is_exported());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    /// Keeps the field's content from people's eyes, as `#[reflect(secret)]` does.
    ///
    /// ```
    /// use rtype::{FieldSpec, Type};
    ///
    /// let pin = FieldSpec::new("pin", Type::of::<u16>()).secret();
    /// let card = Type::struct_of("Card", [pin])?.default_value()?;
    /// assert_eq!(format!("{:?}", card.value()), "Card { pin: <secret> }");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    fn tokens(&self) -> impl Iterator<Item = Token> {
        let numbers = [self.is_embedded, self.is_private, self.is_secret].map(usize::from);
        let tags = self.tags.iter().flat_map(|(key, value)| [key, value]);
        [Token::Text(self.name.clone()), Token::Type(self.ty)]
            .into_iter()
            .chain(tags.cloned().map(Token::Text))
            .chain(numbers.map(Token::Number))
    }

    fn leak(self, offset: usize) -> FieldDef {
        let tags = self.tags.into_iter().map(|(key, value)| Attr::Tag(key.leak(), value.leak()));
        let def = FieldDef::new(self.name.leak(), offset, self.ty.0)
            .with_attrs(Box::leak(tags.collect::<Box<[_]>>()));
        let def = if self.is_embedded { def.embedded() } else { def };
        let def = if self.is_private { def.private() } else { def };
        if self.is_secret { def.secret() } else { def }
    }
}

impl<N: Into<String>> From<(N, Type)> for FieldSpec {
    fn from((name, ty): (N, Type)) -> Self {
        Self::new(name, ty)
    }
}

/// Keeps the name, type, tags, embedding, privacy and secrecy, and no other attribute.
impl From<Field> for FieldSpec {
    fn from(field: Field) -> Self {
        Self {
            name: field.name().into(),
            ty: field.ty(),
            tags: field.tags().map(|(key, value)| (key.into(), value.into())).collect(),
            is_embedded: field.is_embedded(),
            is_private: !field.is_exported(),
            is_secret: field.is_secret(),
        }
    }
}

impl Type {
    /// The struct type with these fields, laid out as C would in the order given.
    ///
    /// Equal descriptions give the same type, which is kept for good.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let row = Type::struct_of("Row", [("ok", Type::of::<bool>()), ("id", Type::of::<u32>())])?;
    /// assert_eq!((row.size(), row.field("id")?.offset()), (8, 4));
    ///
    /// let mut value = row.default_value()?;
    /// value.value_mut().field("id")?.set_int(7)?;
    /// assert_eq!(value.value().field("id")?.to_u64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Duplicate` if two fields have one name, `TooLarge` past 32,768 fields, and otherwise as
    /// for [containers](Self::array_of).
    pub fn struct_of(
        name: &str,
        fields: impl IntoIterator<Item: Into<FieldSpec>>,
    ) -> Result<Type, Error> {
        structure(name, PlacedFields::new(&mut fields.into_iter().map(Into::into))?)
    }

    /// The tuple type of these types, laid out as a [struct](Self::struct_of). Of none it is `()`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let pair = Type::tuple_of([Type::of::<u8>(), Type::of::<String>()])?;
    /// assert_eq!((pair.name(), pair.field(1)?.ty()), ("(u8, String)", Type::of::<String>()));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`struct_of`](Self::struct_of).
    pub fn tuple_of(types: impl IntoIterator<Item = Type>) -> Result<Type, Error> {
        let numbered = |(index, ty): (usize, Type)| FieldSpec::new(index.to_string(), ty);
        tuple(PlacedFields::new(&mut types.into_iter().enumerate().map(numbered))?)
    }
}

fn structure(name: &str, placed: PlacedFields) -> Result<Type, Error> {
    // The number keeps a struct's name apart from the patterns that other descriptions start with.
    let mut description = vec![Token::Number(placed.fields.len()), Token::Text(name.into())];
    description.extend(placed.fields.iter().flat_map(|(field, _)| field.tokens()));
    intern(description, || {
        let all_have = |native: &Native| placed.types().all(|ty| ty.has(*native));
        let natives: Vec<_> =
            DERIVABLE.iter().chain(&[Native::Default]).copied().filter(all_have).collect();
        let (name, layout) = (Name::new("", String::from(name).leak(), &[]), placed.layout);
        Ok(storage::record(name, Kind::Struct, placed.leak(Style::Named), layout)
            .implementing(&natives))
    })
}

fn tuple(placed: PlacedFields) -> Result<Type, Error> {
    let (types, layout): (Vec<_>, _) = (placed.types().collect(), placed.layout);
    let pattern = match types.len() {
        0 => return Ok(Type::of::<()>()),
        1 => "({},)".into(),
        len => format!("({})", vec!["{}"; len].join(", ")),
    };
    generic(pattern, &types, |name| {
        storage::record(name, Kind::Tuple, placed.leak(Style::Tuple), layout)
            .inheriting(&[Native::Default])
    })
}

/// Fields that passed every check, with their offsets.
struct PlacedFields {
    fields: Vec<(FieldSpec, usize)>,
    layout: Layout,
}

impl PlacedFields {
    fn new(given: &mut dyn Iterator<Item = FieldSpec>) -> Result<Self, Error> {
        let (mut fields, mut layout) = (Vec::new(), Layout::new::<()>());
        for field in given {
            if fields.len() == MOST_FIELDS {
                return Err(error!(TooLarge, "a run-time type has at most {MOST_FIELDS} fields"));
            }
            let blame = |error: Error| error.within(Segment::field(field.name.clone()));
            require_sized(field.ty).map_err(blame)?;
            let offset;
            (layout, offset) = layout.extend(field.ty.layout()).map_err(|_| blame(too_large()))?;
            fields.push((field, offset));
        }
        let mut names = BTreeSet::new();
        if let Some((twin, _)) = fields.iter().find(|(field, _)| !names.insert(&field.name)) {
            return Err(error!(Duplicate, "two fields are named `{}`", excerpt(&twin.name)));
        }
        Ok(Self { fields, layout: layout.pad_to_align() })
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        self.fields.iter().map(|(field, _)| field.ty)
    }

    fn leak(self, style: Style) -> Record {
        let fields: Box<[_]> =
            self.fields.into_iter().map(|(field, offset)| field.leak(offset)).collect();
        let names: Vec<_> = fields.iter().map(|field| field.name).collect();
        Record::new(style, Box::leak(fields), 0, Box::leak(names::boxed_table(&names)))
    }
}
