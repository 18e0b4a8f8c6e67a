//! Reading enums whose tag and content stand under keys of their own.

use alloc::string::String;
use core::fmt;

use ::serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::errors::Expecting;
use super::ignored::Ignored;
use super::variants::{Choice, Found};
use super::{expecting, fail};
use crate::Segment;
use crate::descriptor::attr::find_attr;
use crate::error::excerpt;
use crate::serde::buffer::{Buffer, Request};
use crate::serde::readability;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::Side;
use crate::wire::variants::Case;

impl<'de> Choice<'_, 'de> {
    #[inline(never)]
    pub(super) fn adjacent<'s, D: Deserializer<'de>>(
        self,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let pair = Pair { choice: self, slot };
        deserializer.deserialize_struct(self.plan.model.name, &self.plan.variants.keys, pair)
    }
}

struct Pair<'s, 'c, 'de> {
    choice: Choice<'c, 'de>,
    slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for Pair<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.slot.ty(), f)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let Self { choice, slot } = self;
        let choice = Choice { reader: choice.reader.nested()?, ..choice };
        let too_few =
            |found| de::Error::invalid_length(found, &Expecting(choice.plan.model.ty, None));
        let (Found { case, has_any_content, .. }, is_human_readable) =
            access.next_element_seed(First(choice))?.ok_or_else(|| too_few(0))?;
        if has_any_content && !is_human_readable {
            access.next_element::<Ignored>()?;
            return choice.content(case, slot).fields().empty();
        }
        // Formats that write structs as sequences have written nothing after this tag.
        if case.is_unit() && !is_human_readable {
            return choice.content(case, slot).fields().empty();
        }
        access
            .next_element_seed(Beside { choice, case, slot, needs_keys: is_human_readable })?
            .ok_or_else(|| too_few(1))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let Self { choice, slot } = self;
        let choice = Choice { reader: choice.reader.nested()?, ..choice };
        let [tag, content] = choice.plan.variants.keys;
        let filled = match choice
            .next_half(&mut access)?
            .ok_or_else(|| de::Error::missing_field(tag))?
        {
            Half::Tag => {
                let case = access.next_value_seed(TagSeed(choice))?.case;
                match choice.next_half(&mut access)? {
                    Some(Half::Content) => {
                        access.next_value_seed(Beside { choice, case, slot, needs_keys: true })?
                    }
                    Some(Half::Tag) => return Err(de::Error::duplicate_field(tag)),
                    None => return choice.content(case, slot).absent(content),
                }
            }
            Half::Content => {
                let mut buffer =
                    Buffer::new(readability::matters_inside(choice.plan.model, Side::Read));
                access.next_value_seed(buffer.recorder(choice.reader.depth, Request::Any))?;
                let case = match choice
                    .next_half(&mut access)?
                    .ok_or_else(|| de::Error::missing_field(tag))?
                {
                    Half::Tag => access.next_value_seed(TagSeed(choice))?.case,
                    Half::Content => return Err(de::Error::duplicate_field(content)),
                };
                let Choice { reader, plan, .. } = choice;
                reader
                    .replaying(&buffer, plan.model.ty, |parser| {
                        parser
                            .content_of_variant(plan, case.variant.index(), slot, reader.depth)
                            .map_err(|error| error.within(Segment::field(content)))
                    })
                    .map_err(fail)?
            }
        };
        match choice.next_half(&mut access)? {
            Some(half) => Err(de::Error::duplicate_field(choice.plan.variants.keys[half as usize])),
            None => Ok(filled),
        }
    }
}

#[derive(Clone, Copy)]
enum Half {
    Tag,
    Content,
}

impl<'de> Choice<'_, 'de> {
    /// Passes over other keys.
    fn next_half<A: MapAccess<'de>>(self, access: &mut A) -> Result<Option<Half>, A::Error> {
        loop {
            match access.next_key_seed(Key(self))? {
                Some(None) => _ = access.next_value::<Ignored>()?,
                half => return Ok(half.flatten()),
            }
        }
    }
}

struct Key<'c, 'de>(Choice<'c, 'de>);

impl<'de> DeserializeSeed<'de> for Key<'_, 'de> {
    type Value = Option<Half>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<Half>, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for Key<'_, 'de> {
    type Value = Option<Half>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [tag, content] = self.0.plan.variants.keys;
        write!(f, "`{tag}` or `{content}`")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Option<Half>, E> {
        let (ty, [tag, content]) = (self.0.plan.model.ty, self.0.plan.variants.keys);
        match key {
            _ if key == tag => Ok(Some(Half::Tag)),
            _ if key == content => Ok(Some(Half::Content)),
            _ if find_attr!(ty.declared(), DenyUnknown) => {
                Err(E::unknown_field(&excerpt(key), &self.0.plan.variants.keys))
            }
            _ => Ok(None),
        }
    }

    fn visit_bytes<E: de::Error>(self, key: &[u8]) -> Result<Option<Half>, E> {
        self.visit_str(&String::from_utf8_lossy(key))
    }

    fn visit_u64<E: de::Error>(self, position: u64) -> Result<Option<Half>, E> {
        match position {
            0 => Ok(Some(Half::Tag)),
            1 => Ok(Some(Half::Content)),
            _ => self.visit_str(&alloc::format!("{position}")),
        }
    }
}

/// Reads the tag, which is written as a unit variant.
pub(super) struct TagSeed<'c, 'de>(pub(super) Choice<'c, 'de>);

impl<'de> DeserializeSeed<'de> for TagSeed<'_, 'de> {
    type Value = Found;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Found, D::Error> {
        deserializer.deserialize_enum(
            self.0.plan.model.name,
            self.0.plan.variants.names.listed(),
            self,
        )
    }
}

impl<'de> Visitor<'de> for TagSeed<'_, 'de> {
    type Value = Found;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.name().expecting(f)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Found, A::Error> {
        let (case, content) = access.variant_seed(self.0.name())?;
        content.unit_variant().map(|()| case)
    }
}

/// Reads the tag at the start of a sequence, and tells whether the format is human-readable.
struct First<'c, 'de>(Choice<'c, 'de>);

impl<'de> DeserializeSeed<'de> for First<'_, 'de> {
    type Value = (Found, bool);

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(Found, bool), D::Error> {
        match deserializer.is_human_readable() {
            true => Ok((self.0.name().deserialize(deserializer)?, true)),
            false => Ok((TagSeed(self.0).deserialize(deserializer)?, false)),
        }
    }
}

/// Reads the content.
struct Beside<'s, 'c, 'de> {
    choice: Choice<'c, 'de>,
    case: &'static Case,
    slot: Slot<'s>,
    /// Whether a struct variant must name its fields. With serde's derive it always must.
    needs_keys: bool,
}

impl<'s, 'de> DeserializeSeed<'de> for Beside<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        let Self { choice, case, slot, needs_keys } = self;
        let content = choice.content(case, slot);
        choice.reader.guarded(case.body.ty, || match needs_keys {
            _ if choice.is_other(case) => <Ignored as de::Deserialize>::deserialize(deserializer)
                .and_then(|_| content.fields().empty()),
            true => content.by_keys(deserializer),
            false => content.deserialize(deserializer),
        })
    }
}
