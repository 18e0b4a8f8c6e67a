//! The model of a type that `Reflect` is derived for.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Expr, Generics, Ident, LitStr, Member, Result, Type, Visibility};

use crate::attr::{Attrs, Key, Payload, Place, Setting, Sides};
use crate::siblings::Sibling;
use crate::spelling;

pub struct Item<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub attrs: Attrs,
    pub body: Body<'a>,
    /// The module of a type from another crate, which rtype itself reflects.
    pub foreign: Option<Foreign>,
    /// Where `#[repr(packed)]` stands.
    pub packed: Option<Span>,
    /// The integer type in `#[repr(..)]`, or else `isize`.
    pub discriminant_type: &'static str,
    pub halves: Halves,
    /// Whether serde's derive would have the type borrow from its input.
    pub borrows: bool,
}

/// How the type is written and how it is read.
#[derive(Clone, Copy)]
pub struct Halves {
    pub write: Half,
    pub read: Half,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    /// By its structure, from which serde derives the same.
    Derived,
    /// By its structure, or by the attribute that stands in for that, whatever impl it has.
    Structure,
    /// By its own serde code, which it must have.
    Serde,
    /// By its own serde code if it has any, which serde does not derive.
    Probed,
    /// The same, but serde may derive it.
    Unknown,
}

impl Halves {
    fn new(attrs: &Attrs, [write, read]: [Sibling; 2], is_foreign: bool) -> Self {
        const SETTLING: &[Key] =
            &[Key::Serde, Key::Text, Key::Proxy, Key::Discriminant, Key::Remote];
        let is_settled = is_foreign || attrs.has_any(SETTLING);
        let half = |sibling, by_serde: Option<()>, by_structure: Option<()>| match sibling {
            _ if by_serde.is_some() => Half::Serde,
            Sibling::Present => Half::Derived,
            _ if by_structure.is_some() || is_settled => Half::Structure,
            Sibling::Absent => Half::Probed,
            Sibling::Unknown => Half::Unknown,
        };
        let (serde, structure) =
            (attrs.directions(Key::BySerde), attrs.directions(Key::ByStructure));
        Self {
            write: half(write, serde.write, structure.write),
            read: half(read, serde.read, structure.read),
        }
    }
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
    pub discriminant: Option<&'a Expr>,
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
    /// How many types the item's earlier fields are written with, parts and wholes alike.
    pub first_part: usize,
    pub ty: &'a Type,
    pub attrs: Attrs,
    pub is_exported: bool,
    pub view: View,
}

/// How much reflection sees of a field.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// Its type is `Reflect`, or else is opaque and has serde's traits.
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
    pub fn parse(
        input: &'a DeriveInput,
        foreign: Option<Foreign>,
        mut siblings: [Sibling; 2],
    ) -> Result<Self> {
        let place = if matches!(input.data, Data::Enum(_)) { Place::Enum } else { Place::Struct };
        let (mut attrs, packed) = (Attrs::parse(&input.attrs, place)?, packed(&input.attrs)?);
        // With this, serde derives functions for a hand-written impl to call.
        if attrs
            .ty(Key::Remote)
            .and_then(spelling::path)
            .is_some_and(|(last, _)| last.ident == "Self")
        {
            attrs.settings.retain(|setting| setting.key != Key::Remote);
            siblings = [Sibling::Unknown; 2];
        }
        if let Some(span) =
            packed.filter(|_| siblings.contains(&Sibling::Present) && !attrs.has(Key::Opaque))
        {
            attrs.settings.push(Setting { key: Key::Opaque, span, payload: Payload::None });
        }
        let halves = Halves::new(&attrs, siblings, foreign.is_some());
        let is_replaced = attrs.has_any(&[Key::Proxy, Key::Text])
            || attrs.has(Key::Into) && attrs.has_any(&[Key::From, Key::TryFrom]);
        let view = match attrs.has_any(&[Key::Opaque, Key::List, Key::Map, Key::Set]) {
            true => View::Skipped,
            false if is_replaced => View::Lenient,
            false => View::Reflected,
        };
        let mut body = match &input.data {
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
        body.number_parts();
        let mut item = Self {
            ident: &input.ident,
            generics: &input.generics,
            attrs,
            body,
            foreign,
            packed,
            discriminant_type: discriminant_type(&input.attrs),
            halves,
            borrows: false,
        };
        item.borrows = item.variants().iter().any(|variant| variant.attrs.has(Key::Borrow))
            || item.fields().any(|it| it.attrs.has(Key::Borrow) || spelling::is_borrowed(it.ty));
        Ok(item)
    }

    /// Whether the declared fields and variants are what reflection shows.
    pub fn is_structural(&self) -> bool {
        !self.attrs.has_any(&[Key::Opaque, Key::List, Key::Map, Key::Set])
    }

    pub fn is_opaque(&self) -> bool {
        self.attrs.has(Key::Opaque)
    }

    /// Whether serde derives a half, and so has checked the fields and attributes.
    pub fn derives_serde(&self) -> bool {
        self.halves.write == Half::Derived || self.halves.read == Half::Derived
    }

    /// Whether its fields may have any type, since serde code may be all that writes or reads them.
    pub fn may_go_by_serde(&self) -> bool {
        let is_generic = self.generics.params.len() > self.generics.lifetimes().count();
        [self.halves.write, self.halves.read].into_iter().any(|half| {
            matches!(half, Half::Derived | Half::Serde) || half == Half::Unknown && is_generic
        })
    }

    /// The directions in which a probe decides whether it goes by serde code.
    pub fn probed_sides(&self) -> Sides<()> {
        let is_probed = |half| matches!(half, Half::Probed | Half::Unknown);
        Sides::when(is_probed(self.halves.write), is_probed(self.halves.read))
    }

    /// Whether an attribute that serde does not know changes its wire form.
    pub fn has_own_wire_attrs(&self) -> bool {
        const KEYS: &[Key] =
            &[Key::Embed, Key::Skip, Key::DescribedBy, Key::Proxy, Key::Text, Key::DefaultValue];
        self.variants().iter().any(|variant| variant.attrs.has(Key::Skip))
            || self.fields().any(|field| field.attrs.has_any(KEYS) || field.go_tag().is_some())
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

impl Body<'_> {
    fn number_parts(&mut self) {
        let records = match self {
            Self::Struct(record) => vec![record],
            Self::Enum(variants) => variants.iter_mut().map(|it| &mut it.record).collect(),
            Self::Union(_) => Vec::new(),
        };
        let mut next = 0;
        for field in records.into_iter().flat_map(|record| &mut record.fields) {
            field.first_part = next;
            next += spelling::parts(field.ty).len();
        }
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
        let discriminant = variant.discriminant.as_ref().map(|(_, expr)| expr);
        Ok(Self { ident: &variant.ident, attrs, record, discriminant })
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
        let mut attrs = Attrs::parse(&field.attrs, Place::Field)?;
        if let Some(&Setting { span, .. }) = attrs.get(Key::Base64) {
            if let Some(proxy) = attrs.get(Key::Proxy) {
                return Err(syn::Error::new(
                    proxy.span,
                    "`proxy` conflicts with `base64`; remove one",
                ));
            }
            let proxy = syn::parse_quote!(__rtype::Base64);
            attrs.settings.push(Setting {
                key: Key::Proxy,
                span,
                payload: Payload::Types(vec![proxy]),
            });
        }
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
        Ok(Self { member, position, first_part: 0, ty: &field.ty, attrs, is_exported, view })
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

    /// The directions in which it is written or read, and no attribute says how.
    pub fn sides_without_code(&self) -> Sides<()> {
        let is_free = |others: [Key; 2]| {
            !self.attrs.has_any(&others)
                && !self.attrs.has_any(&[Key::With, Key::SkipWire, Key::Text, Key::Proxy])
        };
        let is_seen = self.view != View::Skipped;
        Sides::when(
            is_seen && is_free([Key::WriteWith, Key::SkipWriting]),
            is_seen && is_free([Key::ReadWith, Key::SkipReading]),
        )
    }

    /// Whether the compiler is asked if its type is `Reflect`, in place of requiring that.
    pub fn is_probed(&self, item: &Item<'_>) -> bool {
        // An unmet bound of a parameter is better told than passed over.
        let is_concrete = || spelling::without_generics(self.ty, item).is_some();
        match self.view {
            _ if spelling::is_basic(self.ty) || item.foreign.is_some() => false,
            View::Reflected => item.may_go_by_serde() || is_concrete(),
            view => view == View::Lenient,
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

fn discriminant_type(attributes: &[syn::Attribute]) -> &'static str {
    const INTEGERS: [&str; 11] =
        ["i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128", "usize"];
    let reprs = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let lists = reprs.filter_map(|repr| repr.meta.require_list().ok());
    let mut words = lists.flat_map(|list| list.tokens.clone()).map(|token| token.to_string());
    words.find_map(|word| INTEGERS.into_iter().find(|&name| name == word)).unwrap_or("isize")
}

/// What stands before an item in `reflect_foreign!`: `"module"`, or `"module" as Role`.
pub struct Foreign {
    pub module: LitStr,
    pub role: Option<syn::Ident>,
}
