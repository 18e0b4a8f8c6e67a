//! The schema of an enum.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::iter::once;

use super::generator::Generator;
use super::keys::{Keys, choice};
use super::strict;
use crate::json::Object;
use crate::wire::{Arrangement, Case, Form, Model, Placement, Side, Tagging, Variants};
use crate::{Any, Error};

impl Generator<'_> {
    pub(super) fn variants(&mut self, variants: &'static Variants) -> Result<Object, Error> {
        let names = Vec::from_iter(variants.tagged().flat_map(|case| self.offered(case.names())));
        let is_bare = |case: &Case| case.is_unit() && case.variant().docs().is_none();
        if variants.tagging() == Tagging::External
            && self.has_fixed_names(variants)
            && variants.tagged().all(is_bare)
            && !(self.is_strict && names.is_empty())
        {
            return Ok(object! { "type": "string", "enum": names });
        }
        let mut alternatives = Vec::new();
        for case in variants.cases().iter().filter(|case| !case.is_skipped()) {
            alternatives.extend(
                self.variant(variants, case)?
                    .map(|schema| self.described(schema, case.variant().docs())),
            );
        }
        if self.is_strict {
            return strict::any_of(alternatives);
        }
        let are_exclusive =
            self.has_fixed_names(variants) && BTreeSet::from_iter(&names).len() == names.len();
        Ok(choice(if are_exclusive { "oneOf" } else { "anyOf" }, alternatives))
    }

    /// Whether every variant goes by one of the names that it declares.
    pub(super) fn has_fixed_names(&self, variants: &Variants) -> bool {
        variants.untagged().next().is_none()
            && !variants.tagged().any(|case| self.takes_other_names(variants, case))
    }

    fn takes_other_names(&self, variants: &Variants, case: &Case) -> bool {
        self.is_other(variants, case)
            || self.side == Side::Read
                && variants.is_identifier()
                && (!case.is_unit() || is_marked_other(variants, case))
    }

    fn is_other(&self, variants: &Variants, case: &Case) -> bool {
        self.side == Side::Read
            && !self.is_strict
            && is_marked_other(variants, case)
            && !variants.is_identifier()
    }

    fn variant(
        &mut self,
        variants: &'static Variants,
        case: &'static Case,
    ) -> Result<Option<Object>, Error> {
        if case.is_untagged() {
            return self.content(case).map(Some);
        }
        let is_external = case.is_keyed_by_name();
        if is_external && self.is_other(variants, case) {
            let name = self.name(variants, case);
            let keyed = object! { "type": "object", "minProperties": 1, "maxProperties": 1, "propertyNames": self.name(variants, case) };
            return Ok(Some(choice("anyOf", alloc::vec![name, keyed])));
        }
        if is_external && (case.is_unit() || self.takes_other_names(variants, case)) {
            return Ok(Some(self.name(variants, case)));
        }
        let Some(keys) = self.keys_of(variants, case)? else { return Ok(None) };
        self.keyed(keys, case).map(Some)
    }

    fn keyed(&self, mut keys: Keys, case: &Case) -> Result<Object, Error> {
        let is_external = case.is_keyed_by_name();
        keys.denies_unknown |= is_external;
        let mut schema = self.object(keys)?;
        let has_aliases = is_external && self.offered(case.names()).count() > 1;
        schema.extend(has_aliases.then(|| ("maxProperties", Any::new(1))));
        Ok(schema)
    }

    fn content(&mut self, case: &'static Case) -> Result<Object, Error> {
        match case.has_serde_code() {
            true => self.serde_code(case.described_as(), case.variant().name()),
            false => self.body(case.body()),
        }
    }

    fn name(&self, variants: &Variants, case: &Case) -> Object {
        if self.is_strict {
            return self.constant(case.name());
        }
        if self.takes_other_names(variants, case) {
            let others = variants.tagged().filter(|other| other.variant() != case.variant());
            return object! { "type": "string", "not": object! { "enum": Vec::from_iter(others.flat_map(Case::names)) } };
        }
        match case.aliases().is_empty() {
            true => self.constant(case.name()),
            false => object! { "enum": Vec::from_iter(case.names()) },
        }
    }

    pub(super) fn add_variants(
        &mut self,
        keys: &mut Keys,
        model: &'static Model,
        variants: &'static Variants,
    ) -> Result<(), Error> {
        let mut alternatives = Vec::new();
        for case in variants.cases().iter().filter(|case| !case.is_skipped()) {
            let is_null = case.is_untagged() && case.is_unit() && self.side == Side::Read;
            match is_null {
                true => alternatives.push(keys.without(model.identifying_keys())),
                false => alternatives.extend(self.keys_of(variants, case)?),
            }
        }
        keys.add_choice(alternatives);
        Ok(())
    }

    /// `None` for a variant whose content would have to have keys, and has none. No document is one.
    fn keys_of(
        &mut self,
        variants: &'static Variants,
        case: &'static Case,
    ) -> Result<Option<Keys>, Error> {
        let mut keys = Keys::default();
        if let Some(tag) = case.tag() {
            keys.add(once(tag), true, || Ok(self.name(variants, case)))?;
        }
        let is_other = self.is_other(variants, case);
        match (case.placement(), variants.tagging()) {
            (_, Tagging::Adjacent { .. }) if self.is_strict && case.is_unit() => {}
            // A reader takes the key of the content after a unit too.
            (Placement::Under(_) | Placement::Omitted, Tagging::Adjacent { content, .. }) => {
                let is_required =
                    !case.is_unit() && (self.side == Side::Write || !case.may_lack_content());
                keys.add(once(content), is_required, || {
                    if is_other { Ok(Object::new()) } else { self.content(case) }
                })?;
                keys.denies_unknown = case.body().denies_unknown();
            }
            (Placement::Under(_), _) if is_other => keys.allow_any(),
            (Placement::Under(_), _) => {
                keys.add(self.offered(case.content_keys()), true, || self.content(case))?
            }
            _ => return self.with_content(keys, case),
        }
        Ok(Some(keys))
    }

    fn with_content(&mut self, mut keys: Keys, case: &'static Case) -> Result<Option<Keys>, Error> {
        let only = case.body().content().filter(|only| !only.has_serde_code());
        let has_keys = match only.map(|only| only.model().innermost().form()) {
            Some(Form::Struct(body)) => body.arrangement() != Arrangement::Positional,
            Some(form) => !matches!(
                form,
                Form::Scalar | Form::Text | Form::Displayed | Form::Sequence(_) | Form::Array(..)
            ),
            None => case.body().arrangement() != Arrangement::Positional,
        };
        keys.denies_unknown = denies_beside_tag(case);
        match case.has_serde_code() {
            true => match case.described_as() {
                Some(like) => self.add_value(&mut keys, like)?,
                None => keys.allow_any(),
            },
            false if has_keys => self.add_body(&mut keys, case.body())?,
            false => return Ok(None),
        }
        Ok(Some(keys))
    }
}

fn is_marked_other(variants: &Variants, case: &Case) -> bool {
    variants.other().is_some_and(|other| other.variant() == case.variant())
}

/// As in serde, it is up to the type inside a newtype variant, and a unit variant denies nothing.
fn denies_beside_tag(case: &'static Case) -> bool {
    match case.body().content().map(|only| only.model().innermost().form()) {
        Some(Form::Struct(body)) => {
            body.denies_unknown() || body.arrangement() == Arrangement::Unit
        }
        Some(Form::Enum(inner)) => {
            inner.tagging() == Tagging::External && inner.untagged().next().is_none()
        }
        Some(_) => false,
        None => case.body().denies_unknown() && !case.is_unit(),
    }
}
