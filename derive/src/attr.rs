//! Parsing `#[reflect(..)]`, `#[serde(..)]`, `#[tag(..)]` and doc comments, from one table.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, ExprPath, Ident, Lit, LitStr, Result, Token, Type, WherePredicate,
};

use crate::case::Case;

/// What an attribute stands on.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Struct,
    Enum,
    Variant,
    Field,
}

/// What follows the name of a setting.
#[derive(Clone, Copy)]
enum Form {
    Word,
    Text,
    /// A word, or text that is not needed.
    WordOrText,
    Function,
    WordOrFunction,
    Expr,
    Type,
    Types,
    Names,
    Cases,
    Bounds,
    /// A word, or one with `(serialize)` or `(deserialize)`.
    Directions,
}

pub enum Payload {
    None,
    Text(LitStr),
    Function(ExprPath),
    Expr(Expr),
    Types(Vec<Type>),
    Names(Sides<LitStr>),
    Cases(Sides<Case>),
    Bounds(Vec<WherePredicate>),
    Directions(Sides<()>),
}

impl Payload {
    /// Whether both name something for the same direction.
    fn overlaps(&self, other: &Self) -> bool {
        let sides = |payload: &Self| match payload {
            Self::Names(Sides { write, read }) => (write.is_some(), read.is_some()),
            Self::Cases(Sides { write, read }) => (write.is_some(), read.is_some()),
            _ => (false, false),
        };
        matches!((sides(self), sides(other)), ((true, _), (true, _)) | ((_, true), (_, true)))
    }
}

/// A setting that can differ between writing and reading.
#[derive(Clone, Copy)]
pub struct Sides<T> {
    pub write: Option<T>,
    pub read: Option<T>,
}

impl<T> Sides<T> {
    pub const NONE: Self = Self { write: None, read: None };

    /// Each side, or else that of `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self { write: self.write.or(fallback.write), read: self.read.or(fallback.read) }
    }

    /// The sides that `wanted` has too.
    pub fn only(self, wanted: Sides<()>) -> Self {
        Self { write: wanted.write.and(self.write), read: wanted.read.and(self.read) }
    }
}

impl Sides<()> {
    pub fn when(write: bool, read: bool) -> Self {
        Self { write: write.then_some(()), read: read.then_some(()) }
    }
}

macro_rules! settings {
    ($($key:ident = $($family:ident)|+ ($name:literal, $form:ident) on $($place:ident)|+;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Key { $($key),* }

        const TABLE: &[Row] = &[$(Row {
            key: Key::$key,
            families: &[$(stringify!($family)),+],
            name: $name,
            form: Form::$form,
            places: &[$(Place::$place),+],
        }),*];
    };
}

struct Row {
    key: Key,
    families: &'static [&'static str],
    name: &'static str,
    form: Form,
    places: &'static [Place],
}

settings! {
    Embed = reflect("embed", Word) on Field;
    Open = reflect("open", Word) on Struct | Enum | Variant | Field;
    Skip = reflect("skip", Word) on Variant | Field;
    Opaque = reflect("opaque", Word) on Struct | Enum | Field;
    Secret = reflect("secret", Word) on Struct | Enum | Field;
    Validate = reflect("validate", Function) on Struct | Enum | Field;
    Range = reflect("range", Expr) on Field;
    Len = reflect("len", Expr) on Field;
    Pattern = reflect("pattern", Text) on Field;
    Typed = reflect("attr", Expr) on Struct | Enum | Variant | Field;
    Name = reflect("name", Text) on Struct | Enum;
    NameAlias = reflect("alias", Text) on Struct | Enum;
    Bound = reflect("bound", Bounds) on Struct | Enum;
    Crate = reflect("crate", Function) on Struct | Enum;
    Remote = reflect | serde("remote", Type) on Struct | Enum;
    DescribedBy = reflect("with", Type) on Field;
    Proxy = reflect("proxy", Type) on Struct | Enum | Field;
    Text = reflect("text", Word) on Struct | Enum | Field;
    Base64 = reflect("base64", Word) on Field;
    Discriminant = reflect("discriminant", Word) on Enum;
    DefaultValue = reflect("default", Expr) on Field;
    List = reflect("list", Word) on Struct | Enum;
    Map = reflect("map", Word) on Struct | Enum;
    Set = reflect("set", Word) on Struct | Enum;
    Serde = reflect("serde", Word) on Struct | Enum | Field;
    BySerde = reflect("by_serde", Directions) on Struct | Enum;
    ByStructure = reflect("by_structure", Directions) on Struct | Enum;
    Implements = reflect("implements", Types) on Struct | Enum;
    Methods = reflect("methods", Word) on Struct | Enum;
    Register = reflect("register", Word) on Struct | Enum;
    Without = reflect("without", Types) on Struct | Enum | Field;
    NativeClone = reflect("Clone", Word) on Struct | Enum;
    NativeDebug = reflect("Debug", Word) on Struct | Enum;
    NativeDefault = reflect("Default", Word) on Struct | Enum;
    NativeDisplay = reflect("Display", Word) on Struct | Enum;
    NativeFromStr = reflect("FromStr", Word) on Struct | Enum;
    NativeHash = reflect("Hash", Word) on Struct | Enum;
    NativePartialEq = reflect("PartialEq", Word) on Struct | Enum;

    Rename = serde("rename", Names) on Struct | Enum | Variant | Field;
    RenameAll = serde("rename_all", Cases) on Struct | Enum | Variant;
    RenameAllFields = serde("rename_all_fields", Cases) on Enum;
    Alias = serde("alias", Text) on Variant | Field;
    DenyUnknown = serde("deny_unknown_fields", Word) on Struct | Enum;
    Tag = serde("tag", Text) on Struct | Enum;
    Content = serde("content", Text) on Enum;
    Untagged = serde("untagged", Word) on Enum | Variant;
    Other = serde("other", Word) on Variant;
    VariantIdentifier = serde("variant_identifier", Word) on Enum;
    FieldIdentifier = serde("field_identifier", Word) on Enum;
    Transparent = serde("transparent", Word) on Struct;
    From = serde("from", Type) on Struct | Enum;
    TryFrom = serde("try_from", Type) on Struct | Enum;
    Into = serde("into", Type) on Struct | Enum;
    Default = serde("default", WordOrFunction) on Struct | Field;
    Flatten = serde("flatten", Word) on Field;
    SkipWire = serde("skip", Word) on Variant | Field;
    SkipWriting = serde("skip_serializing", Word) on Variant | Field;
    SkipReading = serde("skip_deserializing", Word) on Variant | Field;
    SkipIf = serde("skip_serializing_if", Function) on Field;
    With = serde("with", Function) on Variant | Field;
    WriteWith = serde("serialize_with", Function) on Variant | Field;
    ReadWith = serde("deserialize_with", Function) on Variant | Field;
    Borrow = serde("borrow", WordOrText) on Variant | Field;
    Getter = serde("getter", Function) on Field;
    SerdeBound = serde("bound", Bounds) on Struct | Enum | Variant | Field;
    SerdeCrate = serde("crate", Text) on Struct | Enum;
    Expecting = serde("expecting", Text) on Struct | Enum;
}

impl Key {
    /// The setting as the user writes it.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }
}

pub struct Setting {
    pub key: Key,
    pub span: Span,
    pub payload: Payload,
}

/// All attributes of one type, variant or field.
#[derive(Default)]
pub struct Attrs {
    pub settings: Vec<Setting>,
    pub tags: Vec<(LitStr, LitStr)>,
    pub docs: Option<String>,
    pub is_non_exhaustive: bool,
}

impl Attrs {
    pub fn parse(attributes: &[Attribute], place: Place) -> Result<Self> {
        let mut attrs = Self { docs: docs(attributes), ..Self::default() };
        for attribute in attributes {
            let Some(family) = attribute.path().get_ident().map(Ident::to_string) else { continue };
            match family.as_str() {
                "reflect" | "serde" => {
                    attribute.parse_nested_meta(|meta| attrs.setting(&family, place, &meta))?
                }
                "tag" => {
                    attribute.parse_args_with(|input: ParseStream<'_>| attrs.tag_list(input))?
                }
                "non_exhaustive" => attrs.is_non_exhaustive = true,
                _ => {}
            }
        }
        Ok(attrs)
    }

    fn setting(&mut self, family: &str, place: Place, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let rows = || TABLE.iter().filter(|row| row.families.contains(&family));
        let Some(row) =
            rows().find(|row| meta.path.is_ident(row.name) && row.places.contains(&place))
        else {
            let known: Vec<&str> =
                rows().filter(|row| row.places.contains(&place)).map(|row| row.name).collect();
            let problem = match rows().any(|row| meta.path.is_ident(row.name)) {
                true => format!("this `{family}` attribute does not belong here"),
                false => format!("unknown `{family}` attribute"),
            };
            return Err(meta.error(format!("{problem}; use one of {}", known.join(", "))));
        };
        let repeats = matches!(row.form, Form::Names | Form::Cases | Form::Bounds | Form::Types)
            || matches!(row.key, Key::Alias | Key::NameAlias | Key::Typed | Key::Validate);
        let (span, payload) = (meta.path.span(), payload(row.form, meta)?);
        if self.all(row.key).any(|earlier| !repeats || earlier.payload.overlaps(&payload)) {
            return Err(Error::new(span, format!("`{}` is given twice; remove one", row.name)));
        }
        self.settings.push(Setting { key: row.key, span, payload });
        Ok(())
    }

    fn tag_list(&mut self, input: ParseStream<'_>) -> Result<()> {
        while !input.is_empty() {
            let key = match input.peek(LitStr) {
                true => input.parse()?,
                false => input
                    .call(Ident::parse_any)
                    .map(|key| LitStr::new(&key.unraw().to_string(), key.span()))?,
            };
            if self.tag(&key.value()).is_some() {
                return Err(Error::new(key.span(), "this tag is given twice; remove one"));
            }
            let value = input.parse::<Token![=]>().and_then(|_| input.parse());
            let value =
                value.map_err(|_| Error::new(key.span(), "write a tag as `key = \"value\"`"))?;
            self.tags.push((key, value));
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    pub fn tag(&self, key: &str) -> Option<&LitStr> {
        self.tags.iter().find(|(found, _)| found.value() == key).map(|(_, value)| value)
    }

    pub fn all(&self, key: Key) -> impl Iterator<Item = &Setting> {
        self.settings.iter().filter(move |setting| setting.key == key)
    }

    pub fn get(&self, key: Key) -> Option<&Setting> {
        self.all(key).next()
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    pub fn has_any(&self, keys: &[Key]) -> bool {
        keys.iter().any(|&key| self.has(key))
    }

    pub fn text(&self, key: Key) -> Option<&LitStr> {
        match &self.get(key)?.payload {
            Payload::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn function(&self, key: Key) -> Option<&ExprPath> {
        match &self.get(key)?.payload {
            Payload::Function(path) => Some(path),
            _ => None,
        }
    }

    pub fn types(&self, key: Key) -> impl Iterator<Item = &Type> {
        self.all(key).flat_map(|setting| match &setting.payload {
            Payload::Types(types) => &types[..],
            _ => &[],
        })
    }

    pub fn ty(&self, key: Key) -> Option<&Type> {
        self.types(key).next()
    }

    pub fn bounds(&self, key: Key) -> impl Iterator<Item = &WherePredicate> {
        self.all(key).flat_map(|setting| match &setting.payload {
            Payload::Bounds(bounds) => &bounds[..],
            _ => &[],
        })
    }

    pub fn renames(&self) -> Sides<String> {
        self.all(Key::Rename).fold(Sides::NONE, |sides, setting| match &setting.payload {
            Payload::Names(Sides { write, read }) => sides.or(Sides {
                write: write.as_ref().map(LitStr::value),
                read: read.as_ref().map(LitStr::value),
            }),
            _ => sides,
        })
    }

    pub fn directions(&self, key: Key) -> Sides<()> {
        match self.get(key) {
            Some(&Setting { payload: Payload::Directions(sides), .. }) => sides,
            _ => Sides::NONE,
        }
    }

    pub fn cases(&self, key: Key) -> Sides<Case> {
        self.all(key).fold(Sides::NONE, |sides, setting| match setting.payload {
            Payload::Cases(cases) => sides.or(cases),
            _ => sides,
        })
    }
}

fn payload(form: Form, meta: &ParseNestedMeta<'_>) -> Result<Payload> {
    let has_value = meta.input.peek(Token![=]);
    Ok(match form {
        Form::Word if has_value => return Err(meta.error("this attribute takes no value")),
        Form::Word => Payload::None,
        Form::WordOrText | Form::WordOrFunction if !has_value => Payload::None,
        Form::Text | Form::WordOrText => Payload::Text(meta.value()?.parse()?),
        Form::Function | Form::WordOrFunction => Payload::Function(maybe_quoted(meta.value()?)?),
        Form::Expr => Payload::Expr(meta.value()?.parse()?),
        Form::Type => Payload::Types(vec![maybe_quoted(meta.value()?)?]),
        Form::Types => {
            let list;
            syn::parenthesized!(list in meta.input);
            Payload::Types(list.parse_terminated(Type::parse, Token![,])?.into_iter().collect())
        }
        Form::Directions if !meta.input.peek(syn::token::Paren) => {
            Payload::Directions(Sides::when(true, true))
        }
        Form::Directions => Payload::Directions(each_side(meta, |_| Ok(()))?),
        Form::Names => Payload::Names(sides(meta)?),
        Form::Cases => {
            let Sides { write, read } = sides(meta)?;
            let parse = |name: Option<LitStr>| name.as_ref().map(Case::parse).transpose();
            Payload::Cases(Sides { write: parse(write)?, read: parse(read)? })
        }
        Form::Bounds => {
            let Sides { write, read } = sides(meta)?;
            let mut bounds = Vec::new();
            for text in write.iter().chain(read.iter().filter(|_| !has_value)) {
                bounds.extend(
                    text.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)?,
                );
            }
            Payload::Bounds(bounds)
        }
    })
}

/// Rust syntax, which serde's attributes put in quotes.
fn maybe_quoted<T: Parse>(input: ParseStream<'_>) -> Result<T> {
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}

/// `= "both"`, or `(serialize = "..", deserialize = "..")`.
fn sides(meta: &ParseNestedMeta<'_>) -> Result<Sides<LitStr>> {
    if meta.input.peek(Token![=]) {
        let both: LitStr = meta.value()?.parse()?;
        return Ok(Sides { write: Some(both.clone()), read: Some(both) });
    }
    each_side(meta, |side| side.value()?.parse())
}

fn each_side<T>(
    meta: &ParseNestedMeta<'_>,
    value: fn(&ParseNestedMeta<'_>) -> Result<T>,
) -> Result<Sides<T>> {
    let mut sides = Sides::NONE;
    meta.parse_nested_meta(|side| {
        let target = match side.path.get_ident().map(Ident::to_string).as_deref() {
            Some("serialize") => &mut sides.write,
            Some("deserialize") => &mut sides.read,
            _ => return Err(side.error("expected `serialize` or `deserialize`")),
        };
        *target = Some(value(&side)?);
        Ok(())
    })?;
    Ok(sides)
}

/// The doc comment, if the `docs` feature keeps them.
pub fn docs(attributes: &[Attribute]) -> Option<String> {
    let docs = attributes
        .iter()
        .filter(|attribute| cfg!(feature = "docs") && attribute.path().is_ident("doc"));
    let lines = docs.filter_map(|doc| match &doc.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
        _ => None,
    });
    let lines: Vec<String> =
        lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}
