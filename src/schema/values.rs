//! The schema of a value that stands by itself.

use alloc::vec::Vec;

use super::generator::{Generator, described, is_declared};
use super::keys::Keys;
use crate::json::{self, Object, Raw};
use crate::wire::{Arrangement, Body, Case, Form, Member, Model, Side, Tagging};
use crate::{Any, Error, Kind, Segment, Type};

impl Generator<'_> {
    pub(super) fn value(&mut self, model: &'static Model) -> Result<Object, Error> {
        let mut schema = match model.form() {
            Form::Scalar => scalar(model),
            Form::Numeral => object! { "type": "number" },
            Form::Text | Form::Displayed => object! { "type": "string" },
            Form::Option(inner) | Form::Weak(inner) => nullable(self.schema(inner.model())?),
            Form::Proxy(proxy) if is_declared(model) && !self.open.contains(&proxy.ty()) => {
                self.spelled_out(proxy.model())?
            }
            Form::Pointer(inner) | Form::Cell(inner) | Form::Proxy(inner) => {
                self.schema(inner.model())?
            }
            Form::Sequence(element) => {
                let mut schema =
                    object! { "type": "array", "items": self.schema(element.model())? };
                // A reader takes repeats, and members that differ in skipped fields look the same.
                let is_unique = self.side == Side::Write
                    && model.ty().kind() == Kind::Set
                    && matches!(element.model().form(), Form::Scalar | Form::Text);
                schema.extend(is_unique.then(|| ("uniqueItems", Any::new(true))));
                schema
            }
            Form::Array(element, len) => object! {
                "type": "array", "items": self.schema(element.model())?, "minItems": *len, "maxItems": *len,
            },
            Form::Map { key, value } => {
                let mut schema = object! { "type": "object" };
                schema
                    .extend(self.key(key.model()).map(|names| ("propertyNames", Any::new(names))));
                schema.insert("additionalProperties", Any::new(self.schema(value.model())?));
                schema
            }
            Form::Struct(body) => self.body(body)?,
            Form::Enum(variants) => self.variants(variants)?,
            Form::Interface => object! { "type": "object", "minProperties": 1, "maxProperties": 1 },
            Form::Serde(_) if model.is_number() => object! { "type": "number" },
            Form::Refused(error) => return Err(error.clone()),
            // Serde code, untyped data and raw JSON can be anything.
            _ => Object::new(),
        };
        schema.extend(model.text_format().map(|format| ("format", Any::new(format))));
        Ok(if model.reads_null_as_empty() { nullable(schema) } else { schema })
    }

    /// The schema of a struct, or of the content of a variant.
    pub(super) fn body(&mut self, body: &'static Body) -> Result<Object, Error> {
        match (body.arrangement(), body.content()) {
            (_, Some(only)) => self.member(only),
            (Arrangement::Keyed, _) => {
                let mut keys = Keys::default();
                self.add_body(&mut keys, body)?;
                keys.denies_unknown = body.denies_unknown();
                Ok(keys.into_object())
            }
            (Arrangement::Positional, _) => self.positional(body),
            _ => Ok(object! { "type": "null" }),
        }
    }

    fn positional(&mut self, body: &'static Body) -> Result<Object, Error> {
        let members = || body.own();
        let items: Vec<Object> =
            members().map(|member| self.member(member)).collect::<Result<_, _>>()?;
        let required = Vec::from_iter(members().map(Member::is_required));
        let (most, least) =
            (items.len(), required.iter().rposition(|&is| is).map_or(0, |last| last + 1));
        let mut schema = object! { "type": "array" };
        schema.extend((most > 0).then_some(("prefixItems", Any::new(items))));
        schema.extend(object! { "minItems": least, "maxItems": most });
        Ok(schema)
    }

    pub(super) fn member(&mut self, member: &'static Member) -> Result<Object, Error> {
        let (field, model) = (member.field(), member.model());
        self.path.push(member.key());
        let schema = self.secret_if(field.is_secret(), |this| match member.described_as() {
            Some(like) => this.schema(like),
            None if member.has_serde_code() => Ok(Object::new()),
            None if member.is_quoted() => Ok(quoted(field.ty())),
            None => this.schema(model),
        });
        self.path.pop();
        let schema = schema.map_err(|error| error.within(Segment::field(member.key())))?;
        Ok(described(schema, field.docs()))
    }

    /// What an absent `member` becomes, if that may be shown.
    pub(super) fn default(&self, member: &Member) -> Option<Raw> {
        let field = member.field();
        let has_own_form = member.has_serde_code() || member.is_quoted();
        let is_secret = self.is_secret || field.is_secret() || field.ty().may_hold_secret();
        if self.side == Side::Write || self.is_strict || has_own_form || is_secret {
            return None;
        }
        Raw::new(&json::to_string(member.default_value().ok()??.value()).ok()?).ok()
    }

    /// The schema of the keys of a map, if not every string is one.
    pub(super) fn key(&self, model: &'static Model) -> Option<Object> {
        let model = model.innermost();
        match (model.form(), model.ty().kind()) {
            (Form::Scalar, Kind::Bool) => Some(object! { "enum": ["false", "true"] }),
            (Form::Scalar, Kind::Char) => Some(scalar(model)),
            (Form::Scalar, kind) if kind.is_signed() => {
                Some(object! { "pattern": "^(0|-?[1-9][0-9]*)$" })
            }
            (Form::Scalar, kind) if kind.is_unsigned() => {
                Some(object! { "pattern": "^(0|[1-9][0-9]*)$" })
            }
            (Form::Enum(variants), _)
                if variants.tagging() == Tagging::External && self.has_fixed_names(variants) =>
            {
                let names = variants.tagged().filter(|case| case.is_unit()).flat_map(Case::names);
                Some(object! { "enum": Vec::from_iter(names) })
            }
            _ => None,
        }
    }
}

fn scalar(model: &Model) -> Object {
    match (model.ty().kind(), model.integer_range()) {
        (kind, Some((least, most))) => {
            let mut schema = object! { "type": "integer", "minimum": least, "maximum": most };
            let has_gap = kind.is_signed() && model.excludes_zero();
            schema.extend(has_gap.then(|| ("not", Any::new(object! { "const": 0 }))));
            schema
        }
        (Kind::Bool, _) => object! { "type": "boolean" },
        (Kind::Char, _) => object! { "type": "string", "minLength": 1, "maxLength": 1 },
        _ => object! { "type": "number" },
    }
}

/// Go's `string` option.
fn quoted(ty: Type) -> Object {
    match (ty.kind(), ty.element()) {
        (Kind::Pointer, Ok(target)) => quoted(target),
        (Kind::Option, _) => object! { "type": ["string", "null"] },
        _ => object! { "type": "string" },
    }
}

fn nullable(mut schema: Object) -> Object {
    let only_type =
        schema.get("type").and_then(|ty| ty.value().downcast::<&'static str>().ok().copied());
    match only_type {
        Some("null") => {}
        Some(ty) => _ = schema.insert("type", Any::new([ty, "null"])),
        None if schema.is_empty() => {}
        None => return object! { "anyOf": [schema, object! { "type": "null" }] },
    }
    schema
}
