//! The model of a type that `Reflect` is derived for.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Ident, LitStr, Member, Result, Type, Visibility};

use crate::attr::{Attrs, Key, Place, Sides};

pub struct Item<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub attrs: Attrs,
    pub body: Body<'a>,
    /// The module of a type from another crate, which rtype itself reflects.
    pub foreign: Option<Foreign>,
    /// Where `#[repr(packed)]` stands.
    pub packed: Option<Span>,
}

pub enum Body<'a> {
    Struct(Record<'a>),
    Enum(Vec<Variant<'a>>),
    /// Only an opaque type may be one.
    Union(Span),
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub attrs: Attrs,
    pub record: Record<'a>,
}

pub struct Record<'a> {
    pub style: Style,
    pub fields: Vec<Field<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

pub struct Field<'a> {
    pub member: Member,
    /// The place in the declaration, skipped fields included.
    pub position: usize,
    pub ty: &'a Type,
    pub attrs: Attrs,
    pub is_exported: bool,
    pub view: View,
}

/// How much reflection sees of a field.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// Its type must be `Reflect`.
    Reflected,
    /// Its type is opaque unless it is `Reflect`, since serde would not need that either.
    Lenient,
    Opaque,
    /// Another type describes it.
    Described,
    Skipped,
}

/// What the fields of a struct or variant take from it.
#[derive(Clone, Copy)]
struct Surroundings {
    is_open: bool,
    view: View,
}

impl<'a> Item<'a> {
    pub fn parse(input: &'a DeriveInput, foreign: Option<Foreign>) -> Result<Self> {
        let place = if matches!(input.data, Data::Enum(_)) { Place::Enum } else { Place::Struct };
        let attrs = Attrs::parse(&input.attrs, place)?;
        let is_replaced = attrs.has_any(&[Key::Proxy, Key::Text])
            || attrs.has(Key::Into) && attrs.has_any(&[Key::From, Key::TryFrom]);
        let view = match attrs.has_any(&[Key::Opaque, Key::List, Key::Map, Key::Set]) {
            true => View::Skipped,
            false if is_replaced => View::Lenient,
            false => View::Reflected,
        };
        let body = match &input.data {
            Data::Struct(data) => Body::Struct(Record::parse(
                &data.fields,
                Surroundings { is_open: attrs.has(Key::Open), view },
            )?),
            Data::Enum(data) => Body::Enum(
                data.variants
                    .iter()
                    .map(|variant| Variant::parse(variant, view))
                    .collect::<Result<_>>()?,
            ),
            Data::Union(data) => Body::Union(data.union_token.span),
        };
        let packed = packed(&input.attrs)?;
        Ok(Self { ident: &input.ident, generics: &input.generics, attrs, body, foreign, packed })
    }

    /// Whether the declared fields and variants are what reflection shows.
    pub fn is_structural(&self) -> bool {
        !self.attrs.has_any(&[Key::Opaque, Key::List, Key::Map, Key::Set])
    }

    pub fn variants(&self) -> &[Variant<'a>] {
        match &self.body {
            Body::Enum(variants) => variants,
            Body::Struct(_) | Body::Union(_) => &[],
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record<'a>> {
        let own = match &self.body {
            Body::Struct(record) => Some(record),
            Body::Enum(_) | Body::Union(_) => None,
        };
        own.into_iter().chain(self.variants().iter().map(|variant| &variant.record))
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.records().flat_map(|record| &record.fields)
    }
}

impl<'a> Variant<'a> {
    fn parse(variant: &'a syn::Variant, view: View) -> Result<Self> {
        let attrs = Attrs::parse(&variant.attrs, Place::Variant)?;
        let view = match view {
            _ if attrs.has(Key::Skip) => View::Skipped,
            View::Reflected if attrs.has_any(LENIENT) => View::Lenient,
            view => view,
        };
        let record = Record::parse(&variant.fields, Surroundings { is_open: true, view })?;
        Ok(Self { ident: &variant.ident, attrs, record })
    }

    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

const LENIENT: &[Key] = &[Key::SkipWire, Key::With, Key::WriteWith, Key::ReadWith, Key::Serde];

impl<'a> Record<'a> {
    fn parse(fields: &'a syn::Fields, surroundings: Surroundings) -> Result<Self> {
        let style = match fields {
            syn::Fields::Named(_) => Style::Named,
            syn::Fields::Unnamed(_) => Style::Tuple,
            syn::Fields::Unit => Style::Unit,
        };
        let fields = fields.iter().zip(fields.members()).enumerate();
        let fields = fields
            .map(|(position, (field, member))| Field::parse(field, member, position, surroundings));
        Ok(Self { style, fields: fields.collect::<Result<_>>()? })
    }

    pub fn reflected(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| field.view != View::Skipped)
    }

    /// The fields in the order of the descriptor, which has the skipped ones last.
    pub fn described(&self) -> impl Iterator<Item = &Field<'a>> {
        self.reflected().chain(self.fields.iter().filter(|field| field.view == View::Skipped))
    }
}

impl<'a> Field<'a> {
    fn parse(
        field: &'a syn::Field,
        member: Member,
        position: usize,
        around: Surroundings,
    ) -> Result<Self> {
        let attrs = Attrs::parse(&field.attrs, Place::Field)?;
        let is_off_wire = attrs.has(Key::SkipWriting) && attrs.has(Key::SkipReading)
            || attrs.tag("json").is_some_and(|tag| tag.value() == "-");
        let view = match around.view {
            View::Skipped => View::Skipped,
            _ if attrs.has(Key::Skip) => View::Skipped,
            _ if attrs.has(Key::DescribedBy) => View::Described,
            _ if attrs.has_any(&[Key::Opaque, Key::Proxy, Key::Text]) => View::Opaque,
            _ if attrs.has_any(LENIENT) || is_off_wire => View::Lenient,
            view => view,
        };
        let is_exported =
            around.is_open || attrs.has(Key::Open) || matches!(field.vis, Visibility::Public(_));
        Ok(Self { member, position, ty: &field.ty, attrs, is_exported, view })
    }

    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    pub fn span(&self) -> Span {
        match &self.member {
            Member::Named(ident) => ident.span(),
            Member::Unnamed(_) => self.ty.span(),
        }
    }

    /// The directions in which `#[reflect(serde)]` has the field's type do its own work.
    pub fn own_serde_impls(&self) -> Sides<()> {
        let side = |others: [Key; 2]| {
            let is_taken =
                self.attrs.has_any(&others) || self.attrs.has_any(&[Key::With, Key::SkipWire]);
            (self.attrs.has(Key::Serde) && !is_taken).then_some(())
        };
        Sides {
            write: side([Key::WriteWith, Key::SkipWriting]),
            read: side([Key::ReadWith, Key::SkipReading]),
        }
    }

    /// The name and the options of its `json` tag.
    pub fn go_tag(&self) -> Option<(String, Vec<String>)> {
        let tag = self.attrs.tag("json")?.value();
        let mut words = tag.split(',').map(String::from);
        Some((words.next()?, words.collect()))
    }
}

fn packed(attributes: &[syn::Attribute]) -> Result<Option<Span>> {
    let reprs = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    for repr in reprs {
        let mut tokens = repr.meta.require_list()?.tokens.clone().into_iter();
        if let Some(word) = tokens.find(|token| token.to_string() == "packed") {
            return Ok(Some(word.span()));
        }
    }
    Ok(None)
}

/// What stands before an item in `reflect_foreign!`: `"module"`, or `"module" as Role`.
pub struct Foreign {
    pub module: LitStr,
    pub role: Option<syn::Ident>,
}
