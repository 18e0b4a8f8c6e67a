//! Reading the fields of a struct, tuple or variant.

use alloc::string::String;
use core::fmt;

use ::serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};

use super::errors::{Expecting, inside, too_few};
use super::ignored::Ignored;
use super::plan::{BodyPlan, Step};
use super::{Failure, Reader, fail, redacting};
use crate::Kind;
use crate::codec::dialect::Bracket;
use crate::codec::op::Op;
use crate::codec::plan::Part;
use crate::descriptor::names::ends;
use crate::serde::buffer::{Buffer, Buffered, Request};
use crate::serde::readability;
use crate::value::build::slot::{Fill, Filled, Slot};
use crate::wire::Side;
use crate::wire::body::{Absence, Arrangement};
use crate::wire::draft::{Draft, embed};

impl<'c, 'de> Reader<'c, 'de> {
    #[inline]
    pub(super) fn structure<'s, D: Deserializer<'de>>(
        self,
        name: &'static str,
        plan: &'static BodyPlan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let is_nameless = slot.ty().kind() == Kind::Tuple;
        let fields = self.fields(plan, slot);
        match plan.body.arrangement {
            Arrangement::Keyed => fields.keyed(name, deserializer),
            Arrangement::Positional if is_nameless => {
                deserializer.deserialize_tuple(plan.steps.len(), fields)
            }
            Arrangement::Positional => {
                deserializer.deserialize_tuple_struct(name, plan.steps.len(), fields)
            }
            Arrangement::Unit if is_nameless => deserializer.deserialize_unit(fields),
            Arrangement::Unit => deserializer.deserialize_unit_struct(name, fields),
            Arrangement::Newtype => deserializer.deserialize_newtype_struct(name, fields),
            Arrangement::Transparent(_) => fields.content(deserializer),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fields<'s>(self, plan: &'static BodyPlan, slot: Slot<'s>) -> Fields<'s, 'c, 'de> {
        Fields { reader: self, plan, slot, needs_keys: false }
    }

    /// Reads the field of `step`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn member<'s, D: Deserializer<'de>>(
        self,
        step: &'static Step,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match (step.op == Op::Special).then(|| step.member.overriding()).flatten() {
            Some(overriding) => {
                self.overriding(overriding, step.link.borrowing, slot, deserializer)
            }
            None => self.read(&step.link, slot, deserializer),
        }
    }
}

impl Step {
    /// Has `fill` make this field of `draft`, and runs the field's validators.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn fill<E: de::Error>(
        &self,
        draft: &mut Draft<'_>,
        fill: impl Fill<E>,
    ) -> Result<(), E> {
        let written = draft.fill(self.index, |slot| {
            let filled = fill(slot).map_err(Failure)?;
            Ok(if self.op == Op::Special { self.member.checked(filled)? } else { filled })
        });
        written.map_err(Failure::into_inner)
    }
}

/// The slot of a struct or enum, and the fields that it is made from.
pub(super) struct Fields<'s, 'c, 'de> {
    reader: Reader<'c, 'de>,
    plan: &'static BodyPlan,
    slot: Slot<'s>,
    /// Whether a sequence is refused.
    needs_keys: bool,
}

impl<'s, 'de> Fields<'s, '_, 'de> {
    /// Reads named fields, from whatever has their keys.
    pub(super) fn by_keys<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        deserializer.deserialize_any(Self { needs_keys: true, ..self })
    }

    /// Reads named fields: as a struct if they have fixed keys, and else as a map.
    #[inline]
    pub(super) fn keyed<D: Deserializer<'de>>(
        self,
        name: &'static str,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match self.plan.is_struct() {
            true => deserializer.deserialize_struct(name, self.plan.body.fixed_keys(), self),
            false => deserializer.deserialize_map(self),
        }
    }

    /// Reads the one field of a newtype or transparent struct.
    #[inline]
    pub(super) fn content<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let step = &self.plan.steps[0];
        let reader = self.reader.wrapped()?;
        Draft::of_content(self.slot, self.plan.body, |slot| {
            reader.member(step, slot, deserializer).map_err(Failure)
        })
        .map_err(Failure::into_inner)
    }

    /// Gives every field what its absence means.
    pub(super) fn empty<E: de::Error>(self) -> Result<Filled<'s>, E> {
        finish(self.plan, Draft::new(self.slot, self.plan.body).map_err(fail)?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_order<A: SeqAccess<'de>>(self, access: &mut A) -> Result<Filled<'s>, A::Error> {
        let (reader, body) = (self.reader.nested()?, self.plan.body);
        let mut draft = Draft::new(self.slot, body).map_err(fail)?;
        let (plan, mut steps) = (self.plan, self.plan.steps.iter());
        let members = body.members.iter().filter(|member| member.is_own() || member.is_part());
        for (position, member) in members.enumerate() {
            let is_this = |part: &&Part<Buffered>| part.step.index == member.field.index();
            if let Some(Part { step, inlined: Some(inlined) }) = plan.parts.iter().find(is_this) {
                reader.embedded_in_order(step, inlined, &mut draft, access)?;
            } else if let Some(step) = steps.next()
                && access.next_element_seed(Field { reader, step, draft: &mut draft })?.is_none()
                && matches!(body.absence(member), Absence::Required | Absence::Null)
            {
                let len = plan.steps.len() + plan.parts.len();
                return Err(too_few(body, len, position));
            }
        }
        finish(plan, draft)
    }

    /// Reads its own keys into place, and keeps the others for the flattened and embedded parts.
    #[inline(never)]
    fn with_parts<A: MapAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (reader, plan) = (self.reader.nested()?, self.plan);
        let mut draft = Draft::new(self.slot, plan.body).map_err(fail)?;
        let matters = |part: &Part<Buffered>| readability::matters_to(part.step.member, Side::Read);
        let mut buffer = Buffer::of_open_object(plan.parts.iter().any(matters));
        while let Some(key) =
            access.next_key_seed(buffer.recorder(reader.depth, Request::Identifier))?
        {
            match buffer.name(key).and_then(|name| plan.names.find(name, false)) {
                Some(position) => {
                    buffer.truncate(key);
                    access.next_value_seed(Field {
                        reader,
                        step: &plan.steps[position],
                        draft: &mut draft,
                    })?;
                }
                None => {
                    let request = buffer
                        .name(key)
                        .map_or(Request::Any, |name| Request::of_key(plan.body, name));
                    let recorded = access.next_value_seed(buffer.recorder(reader.depth, request));
                    // A format quotes a value that is not what it was asked for.
                    let may_quote = !matches!(request, Request::Any);
                    recorded.map_err(|error| {
                        if may_quote && plan.body.ty.reaches_secret() {
                            super::redacted()
                        } else {
                            error
                        }
                    })?;
                }
            }
        }
        buffer.close(Bracket::Object, 0);
        let depth = self.reader.depth;
        reader
            .replaying(&buffer, plan.body.ty, |parser| parser.rest_of_draft(plan, draft, depth))
            .map_err(fail)
    }
}

#[inline]
fn finish<'s, E: de::Error>(plan: &BodyPlan, draft: Draft<'s>) -> Result<Filled<'s>, E> {
    draft.finish().map_err(|error| fail(inside(plan.body.ty, error)))
}

impl<'de> Reader<'_, 'de> {
    #[inline(never)]
    fn embedded_in_order<A: SeqAccess<'de>>(
        self,
        step: &Step,
        inlined: &'static BodyPlan,
        draft: &mut Draft<'_>,
        access: &mut A,
    ) -> Result<(), A::Error> {
        step.fill(draft, |slot| {
            embed(inlined.body, true, slot, |slot| {
                redacting(slot, |slot| self.fields(inlined, slot).in_order(access)).map_err(Failure)
            })
            .map_err(Failure::into_inner)
        })
    }
}

impl<'s, 'de> Visitor<'de> for Fields<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        de::Expected::fmt(&Expecting(self.plan.body.ty, Some(self.plan.body)), f)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Filled<'s>, E> {
        match self.plan.body.arrangement {
            Arrangement::Unit => self.empty(),
            _ => Err(E::invalid_type(Unexpected::Unit, &self)),
        }
    }

    fn visit_none<E: de::Error>(self) -> Result<Filled<'s>, E> {
        self.visit_unit()
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match self.plan.body.arrangement {
            Arrangement::Newtype => self.content(deserializer),
            _ => Err(de::Error::invalid_type(Unexpected::NewtypeStruct, &self)),
        }
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, access: A) -> Result<Filled<'s>, A::Error> {
        if self.needs_keys
            || !self.plan.is_struct()
            || self.plan.body.arrangement == Arrangement::Unit
        {
            return Err(de::Error::invalid_type(Unexpected::Seq, &self));
        }
        let body = self.plan.body;
        let mut access = PastTag { access, has_tag: body.tag.is_some() };
        let filled = self.in_order(&mut access)?;
        // A struct without fields has not come to its tag yet.
        match access.has_tag && access.next_element::<Ignored>()?.is_some() {
            true => Err(too_few(body, 0, 1)),
            false => Ok(filled),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let plan = self.plan;
        if plan.body.arrangement != Arrangement::Keyed {
            return Err(de::Error::invalid_type(Unexpected::Map, &self));
        } else if !plan.parts.is_empty() {
            return self.with_parts(access);
        }
        let (reader, mut expected) = (self.reader.nested()?, 0);
        let mut draft = Draft::new(self.slot, plan.body).map_err(fail)?;
        while let Some(key) = access.next_key_seed(Key { plan, expected })? {
            match key {
                Some(position) => {
                    access.next_value_seed(Field {
                        reader,
                        step: &plan.steps[position],
                        draft: &mut draft,
                    })?;
                    expected = position + 1;
                }
                None => _ = access.next_value::<Ignored>()?,
            }
        }
        finish(plan, draft)
    }
}

/// The elements of a struct. A binary format has written the struct's own tag before them.
struct PastTag<A> {
    access: A,
    has_tag: bool,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for PastTag<A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        mut seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        loop {
            let has_tag = core::mem::take(&mut self.has_tag);
            match self.access.next_element_seed(TagOr { seed, has_tag })? {
                Some(Err(unused)) => seed = unused,
                read => return Ok(read.and_then(Result::ok)),
            }
        }
    }
}

/// Passes a tag and gives the seed back, or else uses the seed.
struct TagOr<S> {
    seed: S,
    has_tag: bool,
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for TagOr<S> {
    type Value = Result<S::Value, S>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        match self.has_tag && !deserializer.is_human_readable() {
            true => <String as de::Deserialize>::deserialize(deserializer).map(|_| Err(self.seed)),
            false => self.seed.deserialize(deserializer).map(Ok),
        }
    }
}

/// One field of a draft.
pub(super) struct Field<'d, 's, 'c, 'de> {
    pub(super) reader: Reader<'c, 'de>,
    pub(super) step: &'static Step,
    pub(super) draft: &'d mut Draft<'s>,
}

impl<'de> DeserializeSeed<'de> for Field<'_, '_, '_, 'de> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self { reader, step, draft } = self;
        step.fill(draft, |slot| reader.member(step, slot, deserializer))
    }
}

/// Reads a key as the position of its step, if it has one.
pub(super) struct Key {
    pub(super) plan: &'static BodyPlan,
    /// Keys mostly come in order, so this position is tried first.
    pub(super) expected: usize,
}

impl Key {
    #[inline(never)]
    fn find(&self, key: &str) -> Option<usize> {
        self.plan.names.find(key, false)
    }

    #[cold]
    fn unknown<E: de::Error>(self, key: &str) -> Result<Option<usize>, E> {
        let body = self.plan.body;
        match body.denies_unknown && body.tag.is_none_or(|(tag, _)| tag != key) {
            true => Err(fail(body.unknown_key(key))),
            false => Ok(None),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Option<usize>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<usize>, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_str<E: de::Error>(self, key: &str) -> Result<Option<usize>, E> {
        if let Some(step) = self.plan.steps.get(self.expected)
            && step.key == Some((key.len(), ends(key.as_bytes())))
            && (key.len() <= 16 || step.member.key == key)
        {
            return Ok(Some(self.expected));
        }
        self.find(key).map_or_else(|| self.unknown(key), |position| Ok(Some(position)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_borrowed_str<E: de::Error>(self, key: &str) -> Result<Option<usize>, E> {
        self.visit_str(key)
    }

    fn visit_bytes<E: de::Error>(self, key: &[u8]) -> Result<Option<usize>, E> {
        self.visit_str(&String::from_utf8_lossy(key))
    }

    fn visit_u64<E: de::Error>(self, position: u64) -> Result<Option<usize>, E> {
        match usize::try_from(position) {
            Ok(position) if position < self.plan.steps.len() => Ok(Some(position)),
            _ => self.unknown(&alloc::format!("{position}")),
        }
    }
}
