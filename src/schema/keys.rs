//! The schema of an object whose keys come from several parts.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::generator::Generator;
use super::{defaults, strict};
use crate::json::{self, Object, Raw};
use crate::wire::{Arrangement, Body, Form, Member, Model, Role, Side};
use crate::{Any, Error, ErrorKind, Segment};

/// What some parts ask of an object. It allows other keys, so that further parts can be added.
#[derive(Default)]
pub(super) struct Keys {
    properties: Object,
    /// The keys of `properties`.
    own: Vec<&'static str>,
    required: Vec<&'static str>,
    conditions: Vec<Object>,
    /// One alternative of each must hold.
    choices: Vec<Vec<Keys>>,
    /// The maps among the parts, which take all other keys.
    rest: Vec<Rest>,
    /// Whether, as an alternative, it denies the keys that no part has.
    pub(super) denies_unknown: bool,
}

#[derive(Default)]
struct Rest {
    /// The schema of its keys, if not every string is one.
    names: Option<Object>,
    values: Object,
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
            // The first part that has a key takes it.
            if self.properties.get(name).is_none() {
                self.properties.insert(name, Any::new(schema()?));
                self.own.push(name);
            }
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
        Ok(())
    }

    /// Adds that one of `alternatives` must hold.
    pub(super) fn add_choice(&mut self, alternatives: Vec<Keys>) {
        self.choices.push(alternatives);
    }

    /// Adds that `present` holds, or that none of its keys is there.
    fn add_optional(&mut self, present: Keys) {
        let absent = self.without(present.named());
        self.add_choice(alloc::vec![present, absent]);
    }

    /// The alternative that none of `names` is there, apart from those of the parts so far.
    pub(super) fn without(&self, names: impl IntoIterator<Item = &'static str>) -> Keys {
        let earlier = self.named();
        let names = names.into_iter().filter(|name| !earlier.contains(name));
        Keys { properties: names.map(|name| (name, Any::new(false))).collect(), ..Keys::default() }
    }

    pub(super) fn allow_any(&mut self) {
        self.rest.push(Rest::default());
    }

    /// Every key that is named here or in an alternative.
    fn named(&self) -> Names {
        let inner = self.choices.iter().flatten().flat_map(Self::named);
        self.own.iter().copied().chain(inner).collect()
    }

    /// Whether a map here or in an alternative takes other keys.
    fn is_open(&self) -> bool {
        !self.rest.is_empty() || self.choices.iter().flatten().any(Self::is_open)
    }

    /// Takes the schemas of all those maps, since only the whole object knows which keys are left.
    fn take_rest(&mut self, all: &mut Vec<Rest>) {
        all.extend(self.rest.iter_mut().map(core::mem::take));
        self.choices.iter_mut().flatten().for_each(|keys| keys.take_rest(all));
    }

    /// `outer` has the keys of the other parts, unless those take any key.
    fn into_schema(mut self, outer: Option<&Names>) -> Object {
        let mut schema = Object::new();
        let is_closed = self.denies_unknown && !self.is_open();
        let allowed = outer.filter(|_| is_closed).map(|outer| outer | &self.named());
        let beside = |choice: usize| {
            let others = self.choices.iter().enumerate().filter(|&(at, _)| at != choice);
            let mut names = outer.filter(|_| self.rest.is_empty())?.clone();
            names.extend(&self.own);
            others
                .flat_map(|(_, alternatives)| alternatives)
                .try_fold(names, |names, keys| (!keys.is_open()).then(|| &names | &keys.named()))
        };
        let outers = Vec::from_iter((0..self.choices.len()).map(beside));
        for (alternatives, outer) in self.choices.into_iter().zip(outers) {
            let schemas = alternatives.into_iter().map(|keys| keys.into_schema(outer.as_ref()));
            self.conditions.push(choice("anyOf", schemas.collect()));
        }
        self.conditions.extend(allowed.map(|names| object! { "propertyNames": one_of(names) }));
        schema.extend(
            (!self.properties.is_empty()).then(|| ("properties", Any::new(self.properties))),
        );
        schema.extend((!self.required.is_empty()).then(|| ("required", Any::new(self.required))));
        match &self.conditions[..] {
            [] => {}
            [only] if only.iter().all(|(keyword, _)| schema.get(keyword).is_none()) => {
                schema.extend(self.conditions.into_iter().flatten());
            }
            _ => _ = schema.insert("allOf", Any::new(self.conditions)),
        }
        schema
    }

    /// The properties of each object that one alternative of every choice makes.
    fn combinations(&self) -> Result<Vec<Vec<(String, Raw)>>, Error> {
        let present =
            self.properties.iter().filter(|(_, schema)| !schema.value().ty().is::<bool>());
        let own = present.map(|(key, it)| Ok((key.into(), Raw::new(&json::to_string(it)?)?)));
        let mut all = alloc::vec![own.collect::<Result<Vec<_>, Error>>()?];
        for alternatives in &self.choices {
            let each =
                alternatives.iter().map(Self::combinations).collect::<Result<Vec<_>, _>>()?;
            let further = each.concat();
            strict::allow_combinations(all.len().saturating_mul(further.len()))?;
            let pairs = all.iter().flat_map(|so_far| further.iter().map(move |it| (so_far, it)));
            all = pairs.map(|(so_far, further)| [&so_far[..], further].concat()).collect();
        }
        Ok(all)
    }

    /// The schema of the whole object.
    fn into_object(mut self) -> Object {
        let (named, denies_unknown) = (self.named(), core::mem::take(&mut self.denies_unknown));
        let (is_open, mut rest) = (self.is_open(), Vec::new());
        self.take_rest(&mut rest);
        let (names, values): (Vec<_>, Vec<_>) =
            rest.into_iter().map(|Rest { names, values }| (names, values)).unzip();
        let others = match values {
            _ if !is_open => denies_unknown.then(|| Any::new(false)),
            values if values.iter().any(Object::is_empty) => None,
            values => Some(Any::new(choice("anyOf", values))),
        };
        // Only the second keyword sees the keys that alternatives name.
        let is_flat = named.len() == self.own.len();
        let keyword = if is_flat { "additionalProperties" } else { "unevaluatedProperties" };
        if let (true, Some(mut names)) = (is_open, names.into_iter().collect::<Option<Vec<_>>>()) {
            names.extend((!named.is_empty()).then(|| one_of(named)));
            self.conditions.push(object! { "propertyNames": choice("anyOf", names) });
        }
        let mut schema = object! { "type": "object" };
        schema.extend(self.into_schema(Some(&Names::new())));
        schema.extend(others.map(|others| (keyword, others)));
        schema
    }
}

type Names = BTreeSet<&'static str>;

fn one_of(names: Names) -> Object {
    object! { "enum": Vec::from_iter(names) }
}

/// The schema that joins `alternatives` by `keyword`, which JSON Schema allows only for some.
pub(super) fn choice(keyword: &str, mut alternatives: Vec<Object>) -> Object {
    match alternatives.len() {
        0 | 1 => alternatives.pop().unwrap_or_else(|| object! { "not": Object::new() }),
        _ => Object::from_iter([(keyword, Any::new(alternatives))]),
    }
}

impl Generator<'_> {
    pub(super) fn object(&self, keys: Keys) -> Result<Object, Error> {
        match self.is_strict {
            true if keys.is_open() => Err(strict::has_open_keys()),
            true => strict::any_of(keys.combinations()?.into_iter().map(strict::object).collect()),
            false => Ok(keys.into_object()),
        }
    }

    /// Of a name and its aliases, those that the schema has.
    pub(super) fn offered<I: Iterator>(&self, names: I) -> core::iter::Take<I> {
        names.take(if self.is_strict { 1 } else { usize::MAX })
    }

    /// The schema of exactly this string.
    pub(super) fn constant(&self, text: &'static str) -> Object {
        match self.is_strict {
            true => object! { "type": "string", "enum": [text] },
            false => object! { "const": text },
        }
    }

    /// `schema`, with the default of `member` if that may be shown.
    fn with_default(&self, mut schema: Object, member: &'static Member) -> Object {
        if self.side == Side::Read && !self.is_strict && !self.is_secret {
            schema.extend(defaults::shown(member).map(|value| ("default", Any::new(value))));
        }
        schema
    }

    pub(super) fn add_body(&mut self, keys: &mut Keys, body: &'static Body) -> Result<(), Error> {
        self.require_readable(body)?;
        match (body.arrangement(), body.content()) {
            (_, Some(only)) => return self.add_part(keys, only),
            (Arrangement::Positional, _) => return Err(has_no_keys(body.title())),
            _ => {}
        }
        if let Some((key, name)) = body.tag() {
            let is_fixed = self.side == Side::Write || self.is_strict;
            let schema = || Ok(if is_fixed { self.constant(name) } else { Object::new() });
            keys.add([key].into_iter(), is_fixed, schema)?;
        }
        for member in body.own() {
            let is_required = member.is_required();
            keys.add(self.offered(member.names()), is_required, || {
                let schema = self.member(member)?;
                Ok(if is_required { schema } else { self.with_default(schema, member) })
            })?;
        }
        body.parts().try_for_each(|part| {
            self.add_part(keys, part).map_err(|error| error.within(Segment::field(part.key())))
        })
    }

    fn add_part(&mut self, keys: &mut Keys, part: &'static Member) -> Result<(), Error> {
        let add = |this: &mut Self, keys: &mut Keys| {
            this.secret_if(part.field().is_secret(), |this| {
                match (part.role(), part.described_as()) {
                    (Role::Inlined(body), _) => {
                        this.inside(body.ty(), |this| this.add_body(keys, body))
                    }
                    _ if this.is_strict && part.field().rules().next().is_some() => {
                        Err(strict::cannot_state_rule())
                    }
                    (_, Some(like)) => this.add_value(keys, like),
                    _ if !part.has_serde_code() => this.add_value(keys, part.model()),
                    _ => {
                        keys.allow_any();
                        Ok(())
                    }
                }
            })
        };
        let may_be_absent = match part.role() {
            Role::Inlined(_) => !part.is_required(),
            _ => self.side == Side::Write && part.may_be_omitted(),
        };
        if !may_be_absent {
            return add(self, keys);
        }
        let mut present = Keys::default();
        add(self, &mut present).map(|()| keys.add_optional(present))
    }

    pub(super) fn add_value(
        &mut self,
        keys: &mut Keys,
        model: &'static Model,
    ) -> Result<(), Error> {
        if self.flattened.contains(&model.ty()) {
            keys.allow_any();
            return Ok(());
        }
        self.flattened.push(model.ty());
        let added = self.secret_if(model.is_secret(), |this| this.add_form(keys, model));
        self.flattened.pop();
        added
    }

    fn add_form(&mut self, keys: &mut Keys, model: &'static Model) -> Result<(), Error> {
        if let Some(like) = model.described_as() {
            return self.add_value(keys, like);
        }
        match model.form() {
            Form::Struct(body) => self.add_body(keys, body)?,
            Form::Enum(variants) => self.add_variants(keys, model, variants)?,
            Form::Pointer(inner) | Form::Cell(inner) | Form::Proxy(inner) => {
                self.add_value(keys, inner.model())?
            }
            Form::Option(inner) | Form::Weak(inner) => {
                let mut present = Keys::default();
                self.add_value(&mut present, inner.model())?;
                keys.add_optional(present);
            }
            Form::Map { key, value } => {
                let values = self.schema(value.model())?;
                keys.rest.push(Rest { names: self.key(key.model()), values });
            }
            Form::Serde(_) | Form::Untyped | Form::Raw | Form::Interface => keys.allow_any(),
            Form::Refused(error) => return Err(error.clone()),
            _ => return Err(has_no_keys(model.ty())),
        }
        Ok(())
    }
}

fn has_no_keys(what: impl core::fmt::Display) -> Error {
    let message =
        format!("`{what}` has no keys, so it cannot be flattened or stand beside a `tag`");
    Error::new(ErrorKind::Unsupported, message)
}
