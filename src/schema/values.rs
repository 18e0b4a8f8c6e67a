//! The schema of a value that stands by itself.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::net::IpAddr;

use super::generator::{Generator, is_declared, stand_in};
use super::keys::Keys;
use super::rules::{self, Limits};
use super::strict;
use crate::json::Object;
use crate::wire::{Arrangement, Body, Case, Form, Member, Model, Side, Tagging};
use crate::{Any, Error, Kind, Segment, Type};

impl Generator<'_> {
    pub(super) fn value(&mut self, model: &'static Model) -> Result<Object, Error> {
        let schema = match (model.form(), stand_in(model)) {
            _ if model.discriminants().is_some() && !model.takes_any_number() => self.leaf(model),
            (_, Some(other)) if is_declared(model) && !self.open.contains(&other.ty()) => {
                self.spelled_out(other)
            }
            (_, Some(other)) => self.schema(other),
            (Form::Option(inner) | Form::Weak(inner), _) => {
                self.schema(inner.model()).map(nullable)
            }
            (Form::Pointer(inner) | Form::Cell(inner), _) => self.schema(inner.model()),
            (Form::Sequence(element) | Form::Array(element, _), _) => {
                self.schema(element.model()).map(|items| array(model, items))
            }
            (Form::Map { key, value }, _) if !self.is_strict => {
                self.schema(value.model()).map(|values| self.map(key.model(), values))
            }
            (Form::Struct(body), _) => self.body(body),
            (Form::Enum(variants), _) => self.variants(variants),
            _ => self.leaf(model),
        };
        schema.map(|schema| self.finished(model, schema))
    }

    fn finished(&self, model: &Model, mut schema: Object) -> Object {
        let format = model.text_format().filter(|it| !self.is_strict || strict::has_format(it));
        schema.extend(format.map(|format| ("format", Any::new(format))));
        if model.reads_null_as_empty() && !self.is_strict { nullable(schema) } else { schema }
    }

    /// The schema of a type whose parts need none.
    fn leaf(&self, model: &'static Model) -> Result<Object, Error> {
        if let Some(numbers) = model.discriminants() {
            let numbers = Vec::from_iter(numbers.map(|(_, number)| number));
            return Ok(object! { "type": "integer", "enum": numbers });
        }
        Ok(match model.form() {
            Form::Scalar => self.scalar(model, Limits::default()),
            Form::Numeral => object! { "type": "number" },
            Form::Serde(_) if model.is_number() => object! { "type": "number" },
            Form::Text | Form::Displayed => self.text(model),
            Form::Refused(error) => return Err(error.clone()),
            _ if self.is_strict => return Err(strict::cannot_express(model)),
            Form::Interface => object! { "type": "object", "minProperties": 1, "maxProperties": 1 },
            // Serde code, untyped data and raw JSON can be anything.
            _ => Object::new(),
        })
    }

    fn text(&self, model: &Model) -> Object {
        match model.is_base64() {
            true if self.is_strict => object! { "type": "string", "pattern": strict::BASE64 },
            true => object! { "type": "string", "contentEncoding": "base64" },
            false if model.ty() == Type::of::<IpAddr>() => object! {
                "anyOf": ["ipv4", "ipv6"].map(|it| object! { "type": "string", "format": it }),
            },
            false => object! { "type": "string" },
        }
    }

    fn map(&self, key: &'static Model, values: Object) -> Object {
        let mut schema = object! { "type": "object" };
        schema.extend(self.key(key).map(|names| ("propertyNames", Any::new(names))));
        schema.insert("additionalProperties", Any::new(values));
        schema
    }

    /// The schema of what serde code handles in `owner`.
    pub(super) fn serde_code(
        &mut self,
        like: Option<&'static Model>,
        owner: &str,
    ) -> Result<Object, Error> {
        match like {
            Some(like) => self.schema(like),
            None if self.is_strict => Err(strict::lacks_description(owner)),
            None => Ok(Object::new()),
        }
    }

    /// The schema of a struct, or of the content of a variant.
    pub(super) fn body(&mut self, body: &'static Body) -> Result<Object, Error> {
        self.require_readable(body)?;
        match (body.arrangement(), body.content()) {
            (_, Some(only)) => self.member(only),
            (Arrangement::Keyed, _) => {
                let mut keys = Keys::default();
                self.add_body(&mut keys, body)?;
                keys.denies_unknown = body.denies_unknown();
                self.object(keys)
            }
            (Arrangement::Positional, _) => self.positional(body),
            _ => Ok(object! { "type": "null" }),
        }
    }

    /// A strict schema promises that what it allows is read.
    pub(super) fn require_readable(&self, body: &Body) -> Result<(), Error> {
        body.refusal().filter(|_| self.is_strict).map_or(Ok(()), |error| Err(error.clone()))
    }

    fn positional(&mut self, body: &'static Body) -> Result<Object, Error> {
        let members = || body.own();
        let items: Vec<Object> =
            members().map(|member| self.member(member)).collect::<Result<_, _>>()?;
        if self.is_strict {
            return strict::tuple(body, items);
        }
        let required = Vec::from_iter(members().map(Member::is_required));
        let (most, least) =
            (items.len(), required.iter().rposition(|&is| is).map_or(0, |last| last + 1));
        let mut schema = object! { "type": "array" };
        schema.extend((most > 0).then_some(("prefixItems", Any::new(items))));
        schema.extend(object! { "minItems": least, "maxItems": most });
        Ok(schema)
    }

    pub(super) fn member(&mut self, member: &'static Member) -> Result<Object, Error> {
        let field = member.field();
        self.path.push(member.key());
        let schema = self.secret_if(field.is_secret(), |this| {
            match this.side == Side::Read && field.rules().next().is_some() {
                true => this.with_rules(member),
                false => this.without_rules(member),
            }
        });
        self.path.pop();
        schema
            .map(|schema| self.described(schema, field.docs()))
            .map_err(|error| error.within(Segment::field(member.key())))
    }

    pub(super) fn without_rules(&mut self, member: &'static Member) -> Result<Object, Error> {
        match member.described_as() {
            None if !member.has_serde_code() && member.is_quoted() => {
                Ok(quoted(member.field().ty()))
            }
            None if !member.has_serde_code() => self.schema(member.model()),
            like => self.serde_code(like, member.field().name()),
        }
    }

    /// The schema of the keys of a map, if not every string is one.
    pub(super) fn key(&self, key: &'static Model) -> Option<Object> {
        let mut numbered = key.layers().filter(|it| !it.takes_any_number());
        if let Some(numbers) = numbered.find_map(Model::discriminants) {
            let names = Vec::from_iter(numbers.map(|(_, number)| number.to_string()));
            return Some(object! { "enum": names });
        }
        if let Some(format) = key.layers().find_map(Model::text_format) {
            return Some(object! { "format": format });
        }
        let model = key.innermost();
        match (model.form(), model.ty().kind()) {
            (Form::Scalar, Kind::Bool) => Some(object! { "enum": ["false", "true"] }),
            (Form::Scalar, Kind::Char) => Some(self.scalar(model, Limits::default())),
            (Form::Text, _) if self.side == Side::Read => rules::of_key(key),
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

fn array(model: &Model, items: Object) -> Object {
    let mut schema = object! { "type": "array", "items": items };
    match model.form() {
        Form::Array(_, len) => schema.extend(object! { "minItems": *len, "maxItems": *len }),
        // A reader takes repeats, and members that differ in skipped fields look the same.
        Form::Sequence(element)
            if model.side() == Side::Write
                && model.ty().kind() == Kind::Set
                && matches!(element.model().form(), Form::Scalar | Form::Text) =>
        {
            schema.insert("uniqueItems", Any::new(true));
        }
        _ => {}
    }
    schema
}

/// Go's `string` option.
fn quoted(ty: Type) -> Object {
    match (ty.kind(), ty.element()) {
        (Kind::Pointer, Ok(target)) => quoted(target),
        (Kind::Option, _) => object! { "type": ["string", "null"] },
        _ => object! { "type": "string" },
    }
}

pub(super) fn nullable(mut schema: Object) -> Object {
    let only_type =
        schema.get("type").and_then(|ty| ty.value().downcast::<&'static str>().ok().copied());
    match only_type {
        Some("null") => {}
        Some(ty) if schema.get("enum").is_none() => {
            _ = schema.insert("type", Any::new([ty, "null"]))
        }
        None if schema.is_empty() => {}
        _ => return object! { "anyOf": [schema, object! { "type": "null" }] },
    }
    schema
}
