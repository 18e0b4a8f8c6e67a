//! Reading enums by the names of their variants.

use alloc::string::String;
use core::fmt;

use ::serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, VariantAccess, Visitor,
};

use super::ignored::Ignored;
use super::plan::EnumPlan;
use super::{Reader, expecting, fail};
use crate::value::build::slot::{Filled, Slot};
use crate::wire::body::Arrangement;
use crate::wire::draft::Draft;
use crate::wire::variants::{Case, Tagging};

/// An enum, while its variant is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Choice<'c, 'de> {
    pub(super) reader: Reader<'c, 'de>,
    pub(super) plan: &'static EnumPlan,
}

impl<'de> Reader<'_, 'de> {
    #[inline]
    pub(super) fn variant<'s, D: Deserializer<'de>>(
        self,
        plan: &'static EnumPlan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let choice = Choice { reader: self, plan };
        if plan.variants.tagging != Tagging::External {
            return choice.adjacent(slot, deserializer);
        }
        let is_text = plan.variants.other.is_some() && deserializer.is_human_readable();
        let external = External { choice, slot, is_text };
        deserializer.deserialize_enum(plan.model.name, plan.variants.names.listed(), external)
    }
}

impl<'c, 'de> Choice<'c, 'de> {
    pub(super) fn is_other(self, case: &Case) -> bool {
        self.plan.variants.other == Some(case.variant.index())
    }

    pub(super) fn name(self) -> Name {
        Name { plan: self.plan }
    }

    pub(super) fn content<'s>(self, case: &'static Case, slot: Slot<'s>) -> Content<'s, 'c, 'de> {
        Content { choice: self, case, slot }
    }
}

/// Reads the name or the index of a variant.
#[derive(Clone, Copy)]
pub(super) struct Name {
    plan: &'static EnumPlan,
}

/// The variant that a name or index means.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) case: &'static Case,
    /// Whether it is the `other` one, in a format that names its variants. Such a format describes
    /// itself, and so can pass over content.
    pub(super) has_any_content: bool,
    /// Whether the name is borrowed from the input.
    is_lent: bool,
}

impl Name {
    #[cold]
    fn unknown<E: de::Error>(self, name: impl fmt::Display) -> Result<usize, E> {
        self.plan.variants.other.ok_or_else(|| {
            fail(self.plan.variants.unknown_name(self.plan.model.ty, &alloc::format!("{name}")))
        })
    }
}

impl<'de> DeserializeSeed<'de> for Name {
    type Value = Found;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Found, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for Name {
    type Value = Found;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a variant of ").and_then(|()| expecting(self.plan.model.ty, f))
    }

    #[inline]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<Found, E> {
        let index =
            self.plan.variants.names.find(name, false).map_or_else(|| self.unknown(name), Ok)?;
        let has_any_content = self.plan.variants.other == Some(index);
        Ok(Found { case: &self.plan.variants.cases[index], has_any_content, is_lent: false })
    }

    #[inline]
    fn visit_borrowed_str<E: de::Error>(self, name: &'de str) -> Result<Found, E> {
        self.visit_str(name).map(|found| Found { is_lent: true, ..found })
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<Found, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Found, E> {
        let cases = &self.plan.variants.cases;
        let case = match usize::try_from(index).ok().and_then(|index| cases.get(index)) {
            Some(case) if !case.is_skipped && !case.is_untagged => case,
            _ => &cases[self.unknown(index)?],
        };
        Ok(Found { case, has_any_content: false, is_lent: false })
    }
}

/// Passes over the content of a variant, and notes that there was some.
struct AnyContent<'a>(&'a mut bool);

impl<'de> DeserializeSeed<'de> for AnyContent<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        *self.0 = true;
        Ignored::deserialize(deserializer).map(drop)
    }
}

/// The slot of an enum, and the variant whose content comes next.
pub(super) struct Content<'s, 'c, 'de> {
    choice: Choice<'c, 'de>,
    case: &'static Case,
    slot: Slot<'s>,
}

impl<'s, 'c, 'de> Content<'s, 'c, 'de> {
    #[inline]
    pub(super) fn fields(self) -> super::body::Fields<'s, 'c, 'de> {
        self.choice.reader.fields(&self.choice.plan.bodies[self.case.variant.index()], self.slot)
    }

    /// Reads it, but not named fields from a sequence.
    pub(super) fn by_keys<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match (self.case.serde, self.case.body.arrangement) {
            (None, Arrangement::Keyed) => self.fields().by_keys(deserializer),
            _ => self.deserialize(deserializer),
        }
    }

    /// What the variant is when the input has no content for it.
    pub(super) fn absent<E: de::Error>(self, key: &'static str) -> Result<Filled<'s>, E> {
        if self.case.is_unit() {
            self.fields().empty()
        } else if self.case.may_lack_content() {
            Draft::of_nothing(self.slot, &self.case.body).map_err(fail)
        } else {
            Err(E::missing_field(key))
        }
    }
}

impl<'s, 'de> DeserializeSeed<'de> for Content<'s, '_, 'de> {
    type Value = Filled<'s>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        let case = self.case;
        match (case.serde, case.body.arrangement) {
            (Some(hook), _) => self.choice.reader.by_hook(
                hook,
                self.choice.plan.borrowing,
                self.slot,
                deserializer,
            ),
            (_, Arrangement::Keyed) => self.fields().keyed(case.name, deserializer),
            (_, Arrangement::Positional) => {
                deserializer.deserialize_tuple(case.body.own().count(), self.fields())
            }
            (_, Arrangement::Unit) => deserializer.deserialize_any(self.fields()),
            (_, Arrangement::Newtype | Arrangement::Transparent(_)) => {
                self.fields().content(deserializer)
            }
        }
    }
}

struct External<'s, 'c, 'de> {
    choice: Choice<'c, 'de>,
    slot: Slot<'s>,
    /// Whether the format is known to be human-readable.
    is_text: bool,
}

impl<'s, 'de> Visitor<'de> for External<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.slot.ty(), f)
    }

    #[inline]
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Filled<'s>, A::Error> {
        let (Found { case, has_any_content, is_lent }, access) =
            access.variant_seed(self.choice.name())?;
        let plan = &self.choice.plan.bodies[case.variant.index()];
        let content = self.choice.content(case, self.slot);
        match (case.serde, case.body.arrangement) {
            // No call tells whether there is content. A format refuses this one for a bare name,
            // but ciborium gives the next value. Among binary formats it stands out by lending nothing.
            _ if has_any_content && (self.is_text || is_lent) => {
                let mut has_content = false;
                match access.newtype_variant_seed(AnyContent(&mut has_content)) {
                    Err(error) if has_content => Err(error),
                    _ => content.fields().empty(),
                }
            }
            (None, Arrangement::Unit) => {
                access.unit_variant().and_then(|()| content.fields().empty())
            }
            (None, Arrangement::Positional) => {
                access.tuple_variant(plan.steps.len(), content.fields())
            }
            (None, Arrangement::Keyed) if plan.is_struct() => {
                access.struct_variant(plan.body.fixed_keys(), content.fields())
            }
            _ => {
                let reader = self.choice.reader.nested()?;
                let content = Content { choice: Choice { reader, ..self.choice }, ..content };
                reader.guarded(case.body.ty, || access.newtype_variant_seed(content))
            }
        }
    }
}
