//! The schema of an object whose keys come from several parts.

use alloc::vec::Vec;

use super::generator::Generator;
use crate::error::error;
use crate::json::Object;
use crate::wire::body::{Arrangement, Body, Member, Role};
use crate::wire::{Form, Model, Side};
use crate::{Any, Error, Segment};

/// What some parts ask of an object. It allows other keys, so that further parts can be added.
#[derive(Default)]
pub(super) struct Keys {
    properties: Object,
    required: Vec<&'static str>,
    conditions: Vec<Object>,
    /// The values that maps among the parts take under all other keys.
    rest: Vec<Object>,
    /// Every key that is named here or in a condition.
    named: Vec<&'static str>,
}

impl Keys {
    /// Adds a key that goes by any one of `names`.
    pub(super) fn add(
        &mut self,
        names: impl Iterator<Item = &'static str>,
        is_required: bool,
        mut schema: impl FnMut() -> Result<Object, Error>,
    ) -> Result<(), Error> {
        let names = Vec::from_iter(names);
        for &name in &names {
            self.properties.insert(name, Any::new(schema()?));
        }
        match names[..] {
            _ if !is_required => {}
            [only] if self.required.contains(&only) => {}
            [only] => self.required.push(only),
            _ => {
                let each = names.iter().map(|&name| object! { "required": [name] });
                self.conditions.push(object! { "anyOf": Vec::from_iter(each) });
            }
        }
        self.named.extend(names);
        Ok(())
    }

    /// Adds that one of `alternatives` must hold.
    pub(super) fn add_choice(&mut self, alternatives: Vec<Keys>) {
        let mut schemas = Vec::new();
        for mut keys in alternatives {
            // Only the whole object knows which keys are left.
            self.rest.append(&mut keys.rest);
            self.named.append(&mut keys.named);
            schemas.push(keys.into_schema());
        }
        self.conditions.push(choice("anyOf", schemas));
    }

    /// Adds that `present` holds, or that none of its keys is there.
    fn add_optional(&mut self, present: Keys) {
        let is_own = |name: &&&'static str| !self.named.contains(name);
        let properties =
            present.named.iter().filter(is_own).map(|&name| (name, Any::new(false))).collect();
        self.add_choice(alloc::vec![present, Keys { properties, ..Keys::default() }]);
    }

    pub(super) fn allow_any(&mut self) {
        self.rest.push(Object::new());
    }

    fn into_schema(mut self) -> Object {
        let mut schema = Object::new();
        schema.extend(
            (!self.properties.is_empty()).then(|| ("properties", Any::new(self.properties))),
        );
        schema.extend((!self.required.is_empty()).then(|| ("required", Any::new(self.required))));
        match self.conditions.len() {
            0 | 1 => schema.extend(self.conditions.pop().into_iter().flatten()),
            _ => _ = schema.insert("allOf", Any::new(self.conditions)),
        }
        schema
    }

    /// The schema of the whole object.
    pub(super) fn into_object(mut self, denies_unknown: bool) -> Object {
        let others = match core::mem::take(&mut self.rest) {
            rest if rest.is_empty() => denies_unknown.then(|| Any::new(false)),
            rest if rest.iter().any(Object::is_empty) => None,
            rest => Some(Any::new(choice("anyOf", rest))),
        };
        // Only the second keyword sees the keys that conditions name.
        let is_flat = self.named.iter().all(|name| self.properties.get(name).is_some());
        let keyword = if is_flat { "additionalProperties" } else { "unevaluatedProperties" };
        let mut schema = object! { "type": "object" };
        schema.extend(self.into_schema());
        schema.extend(others.map(|others| (keyword, others)));
        schema
    }
}

/// The schema that joins `alternatives` by `keyword`, which JSON Schema allows only for some.
pub(super) fn choice(keyword: &str, mut alternatives: Vec<Object>) -> Object {
    match alternatives.len() {
        0 | 1 => alternatives.pop().unwrap_or_else(|| object! { "not": Object::new() }),
        _ => Object::from_iter([(keyword, Any::new(alternatives))]),
    }
}

impl Generator {
    pub(super) fn add_body(&mut self, keys: &mut Keys, body: &'static Body) -> Result<(), Error> {
        match (body.arrangement, body.content()) {
            (_, Some(only)) => return self.add_part(keys, only),
            (Arrangement::Positional, _) => return Err(has_no_keys(body.title())),
            _ => {}
        }
        if let Some((key, name)) = body.tag {
            let is_written = self.side == Side::Write;
            let schema = || {
                Ok(if is_written {
                    object! { "const": name }
                } else {
                    Object::new()
                })
            };
            keys.add([key].into_iter(), is_written, schema)?;
        }
        let whole = (self.side == Side::Read).then(|| body.default_value()).flatten();
        for member in body.own() {
            keys.add(member.names(), self.is_required(body, member), || {
                let mut schema = self.member(member)?;
                schema.extend(
                    self.default(body, member, whole.as_ref())
                        .map(|value| ("default", Any::new(value))),
                );
                Ok(schema)
            })?;
        }
        body.parts().try_for_each(|part| {
            self.add_part(keys, part).map_err(|error| error.within(Segment::field(part.key)))
        })
    }

    fn add_part(&mut self, keys: &mut Keys, part: &'static Member) -> Result<(), Error> {
        let add = |this: &mut Self, keys: &mut Keys| {
            this.secret_if(part.field.is_secret(), |this| match &part.role {
                Role::Inlined(body) => this.inside(body.ty, |this| this.add_body(keys, body)),
                _ if part.serde.is_none() => this.add_value(keys, part.node.model()),
                _ => {
                    keys.allow_any();
                    Ok(())
                }
            })
        };
        let may_be_absent = match part.role {
            Role::Inlined(_) => part.is_optional(),
            _ => self.side == Side::Write && part.omit.is_possible(),
        };
        if !may_be_absent {
            return add(self, keys);
        }
        let mut present = Keys::default();
        add(self, &mut present).map(|()| keys.add_optional(present))
    }

    fn add_value(&mut self, keys: &mut Keys, model: &'static Model) -> Result<(), Error> {
        if self.flattened.contains(&model.ty) {
            keys.allow_any();
            return Ok(());
        }
        self.flattened.push(model.ty);
        let added = self.secret_if(model.ty.is_secret(), |this| this.add_form(keys, model));
        self.flattened.pop();
        added
    }

    fn add_form(&mut self, keys: &mut Keys, model: &'static Model) -> Result<(), Error> {
        match &model.form {
            Form::Struct(body) => self.add_body(keys, body)?,
            Form::Enum(variants) => self.add_variants(keys, variants)?,
            Form::Pointer(inner) | Form::Cell(inner) | Form::Proxy(inner) => {
                self.add_value(keys, inner.model())?
            }
            Form::Option(inner) | Form::Weak(inner) => {
                let mut present = Keys::default();
                self.add_value(&mut present, inner.model())?;
                keys.add_optional(present);
            }
            Form::Map { value, .. } => keys.rest.push(self.schema(value.model())?),
            Form::Serde(_) | Form::Untyped | Form::Raw | Form::Interface => keys.allow_any(),
            Form::Refused(error) => return Err(error.clone()),
            _ => return Err(has_no_keys(model.ty)),
        }
        Ok(())
    }
}

fn has_no_keys(what: impl core::fmt::Display) -> Error {
    error!(Unsupported, "`{what}` has no keys, so it cannot be flattened or stand beside a `tag`")
}
