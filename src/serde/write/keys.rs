//! Writing what consists of keys, and can therefore be flattened or stand beside a tag.

use ::serde::ser::{Serialize, SerializeMap, SerializeSeq, SerializeStruct, Serializer};

use super::host::{FlattenedMap, Host, OuterTag, Tags};
use super::plan::{BodyPlan, Plan};
use super::splice::splice;
use super::{Chosen, Out, fail};
use crate::serde::readability;
use crate::wire::body::Arrangement;
use crate::wire::body::Override;
use crate::wire::variants::{Case, Placement, Tagging};
use crate::wire::{Form, Side};

impl Out<'_> {
    /// Writes `tags`, and then the value's keys.
    pub(super) fn keyed<H: Host>(&self, host: H, tags: Tags<'_>) -> Result<H::Ok, H::Error> {
        let plan = self.link.plan();
        match (self.link.note.overriding, &plan.model.form) {
            (None, &Form::Serde(hook)) => self.by_own_impl(hook, |view| splice(view, host, tags)),
            (Some(Override::Serde(hook)), _) => self.by_hook(hook, |view| splice(view, host, tags)),
            (_, Form::Struct(_)) => self.keyed_body(plan.model.name, &plan.bodies[0], host, tags),
            (_, Form::Enum(variants)) => match self.case(plan, variants) {
                Ok(ref chosen) => chosen.keyed(variants.tagging, host, tags),
                Err(error) => Err(error),
            },
            (_, Form::Map { .. }) => self.entries(plan, host, tags),
            (_, Form::Interface) => self.concrete(host, tags),
            _ => self.unwrap(plan, |inner| match inner {
                Some(inner) => inner.keyed(host, tags),
                None => no_keys(host, tags),
            }),
        }
    }

    fn entries<H: Host>(
        &self,
        plan: &'static Plan,
        host: H,
        tags: Tags<'_>,
    ) -> Result<H::Ok, H::Error> {
        let (depth, mut map) = (self.nested()?.depth, host.map(self.value.0.len(), tags)?);
        for (key, value) in self.value.entries().map_err(fail)? {
            let key = Out { value: key, link: &plan.key, depth };
            map.serialize_entry(&key, &Out { value, link: &plan.inner, depth })?;
        }
        map.end()
    }

    fn concrete<H: Host>(&self, host: H, tags: Tags<'_>) -> Result<H::Ok, H::Error> {
        let (key, concrete) = crate::wire::interface::entry(self.value).map_err(fail)?;
        let concrete = Out::within(concrete, self.nested()?.depth);
        let mut map = host.map(Some(1), tags)?;
        map.serialize_entry(key, &concrete)?;
        map.end()
    }

    fn keyed_body<H: Host>(
        &self,
        name: &'static str,
        layout: &'static BodyPlan,
        host: H,
        tags: Tags<'_>,
    ) -> Result<H::Ok, H::Error> {
        match layout.body.arrangement {
            Arrangement::Keyed => self.nested()?.record(name, layout, host, tags),
            Arrangement::Newtype | Arrangement::Transparent(_) => {
                self.content(layout)?.keyed(host, tags)
            }
            Arrangement::Unit => no_keys(host, tags),
            Arrangement::Positional => Err(self.has_no_keys()),
        }
    }

    /// Writes named fields.
    #[inline]
    pub(super) fn record<H: Host>(
        &self,
        name: &'static str,
        layout: &'static BodyPlan,
        host: H,
        tags: Tags<'_>,
    ) -> Result<H::Ok, H::Error> {
        let own = layout.body.tag.map(|(key, name)| OuterTag { key, name, outer: tags });
        let tags = own.as_ref().or(tags);
        if !layout.note.is_struct {
            return self.open_record(layout, host, tags);
        }
        let mut fields = host.fields(name, self.count(layout)?, tags)?;
        self.each_step(layout, |step, field| match field {
            Some(field) => fields.serialize_field(step.member.key, field),
            None => fields.skip_field(step.member.key),
        })?;
        fields.end()
    }

    /// Writes named fields whose keys depend on the value.
    #[inline(never)]
    fn open_record<H: Host>(
        &self,
        layout: &'static BodyPlan,
        host: H,
        tags: Tags<'_>,
    ) -> Result<H::Ok, H::Error> {
        let matters = |part| readability::matters_to(part, Side::Write);
        let is_human_readable = !layout.body.parts().any(matters) || host.is_human_readable();
        let mut map = host.map(None, tags)?;
        self.each_of(&layout.steps, &mut |step, field| match field {
            None => Ok(()),
            Some(field) if step.member.is_own() => map.serialize_entry(step.member.key, field),
            Some(field) => {
                let part = Out { depth: field.depth.flattened().map_err(fail)?, ..*field };
                part.keyed(FlattenedMap { map: H::outermost(&mut map), is_human_readable }, None)
            }
        })?;
        map.end()
    }
}

impl Chosen<'_> {
    fn keyed<H: Host>(&self, tagging: Tagging, host: H, tags: Tags<'_>) -> Result<H::Ok, H::Error> {
        let Case { tag, name, placement, .. } = *self.case;
        let own = tag.map(|key| OuterTag { key, name, outer: tags });
        match placement {
            Placement::Alone | Placement::BesideTag => {
                self.keyed_content(host, own.as_ref().or(tags))
            }
            Placement::Omitted if matches!(tagging, Tagging::Internal(_)) => {
                host.fields(self.enum_name, 0, own.as_ref())?.end()
            }
            Placement::Under(key) => self.under_key(Some(key), host, tags),
            Placement::Omitted => self.under_key(None, host, tags),
        }
    }

    /// Writes a variant whose content, if it has any, stands under `key`. serde gives such a tag
    /// to the format as a unit variant, where one among the content's keys is a string.
    fn under_key<H: Host>(
        &self,
        key: Option<&'static str>,
        host: H,
        tags: Tags<'_>,
    ) -> Result<H::Ok, H::Error> {
        let nested = || self.whole.nested().map(|whole| Chosen { whole, ..*self });
        let Some(tag) = self.case.tag else {
            let is_tuple = self.case.serde.is_none()
                && self.layout.body.arrangement == Arrangement::Positional;
            let mut map = host.map(Some(1), tags)?;
            match H::LISTS_TUPLES && tags.is_none() && is_tuple {
                true => map.serialize_entry(self.case.name, &ListOf(nested()?))?,
                false => map.serialize_entry(self.case.name, &nested()?)?,
            }
            return map.end();
        };
        let mut fields = host.fields(self.enum_name, 1 + usize::from(key.is_some()), tags)?;
        fields.serialize_field(tag, &NameOf(self))?;
        if let Some(key) = key {
            fields.serialize_field(key, &nested()?)?;
        }
        fields.end()
    }

    fn keyed_content<H: Host>(&self, host: H, tags: Tags<'_>) -> Result<H::Ok, H::Error> {
        match self.case.serde {
            Some(hook) => self.whole.by_hook(hook, |view| splice(view, host, tags)),
            None => self.whole.keyed_body(self.enum_name, self.layout, host, tags),
        }
    }
}

fn no_keys<H: Host>(host: H, tags: Tags<'_>) -> Result<H::Ok, H::Error> {
    host.map(Some(0), tags)?.end()
}

/// The fields of a tuple variant, as a sequence.
struct ListOf<'a>(Chosen<'a>);

impl Serialize for ListOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Chosen { whole, layout, .. } = self.0;
        layout.body.require_readable(whole.value).map_err(fail)?;
        let mut list = serializer.serialize_seq(Some(whole.count(layout)?))?;
        whole.nested()?.each_field(layout, |field| list.serialize_element(field))?;
        list.end()
    }
}

/// A variant without its content.
struct NameOf<'c, 'a>(&'c Chosen<'a>);

impl Serialize for NameOf<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant(self.0.enum_name, self.0.index(), self.0.case.name)
    }
}
