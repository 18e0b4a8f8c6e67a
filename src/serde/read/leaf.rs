//! Reading what is written as a string.

use alloc::string::String;
use core::fmt;

use ::serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Unexpected, Visitor};

use super::plan::Plan;
use super::{Failure, Reader, expecting, fail};
use crate::error::{error, excerpt};
use crate::serde::buffer::TOML_DATE;
use crate::serde::primitive::{Primitive, match_primitive};
use crate::value::build::slot::{Filled, Slot};
use crate::wire::Model;
use crate::{Error, Kind, json};

/// The slot of a pointer to `str` or `Path`.
pub(super) struct Text<'s, 'c, 'de> {
    reader: Reader<'c, 'de>,
    plan: &'static Plan,
    slot: Slot<'s>,
}

impl<'c, 'de> Reader<'c, 'de> {
    pub(super) fn text<'s>(self, plan: &'static Plan, slot: Slot<'s>) -> Text<'s, 'c, 'de> {
        Text { reader: self, plan, slot }
    }
}

fn utf8<'b, E: de::Error>(bytes: &'b [u8], expected: &dyn de::Expected) -> Result<&'b str, E> {
    str::from_utf8(bytes).map_err(|_| E::invalid_value(Unexpected::Bytes(bytes), expected))
}

impl<'s, 'de> Visitor<'de> for Text<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Filled<'s>, E> {
        let Self { reader, plan, slot } = self;
        reader.input.lend(plan, slot, text).or_else(|slot| reader.text(plan, slot).visit_str(text))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Filled<'s>, E> {
        self.visit_string(text.into())
    }

    fn visit_string<E: de::Error>(self, text: String) -> Result<Filled<'s>, E> {
        let ty = self.slot.ty();
        self.slot.text(text).map_err(|_| {
            fail(error!(
                Lifetime,
                "a `{ty}` cannot borrow this string from the input; use a `Cow` or `String`"
            ))
        })
    }

    fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Filled<'s>, E> {
        utf8(bytes, &self).and_then(|text| self.visit_borrowed_str(text))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Filled<'s>, E> {
        utf8(bytes, &self).and_then(|text| self.visit_str(text))
    }
}

/// The slot of a type that is read with its `FromStr`.
pub(super) struct Parsed<'s>(pub(super) &'static Model, pub(super) Slot<'s>);

impl<'s, 'de> Visitor<'de> for Parsed<'s> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.0.ty, f)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Filled<'s>, E> {
        self.1.parse(text).map_err(fail)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Filled<'s>, E> {
        self.0.parse_bytes(self.1, bytes).map_err(fail)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        match access.next_key::<String>() {
            Ok(Some(key)) if key == TOML_DATE => self.visit_str(&access.next_value::<String>()?),
            _ => Err(de::Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

/// The slot of a field with Go's `string` option.
pub(super) struct Quoted<'s>(pub(super) Slot<'s>);

impl<'s, 'de> DeserializeSeed<'de> for Quoted<'s> {
    type Value = Filled<'s>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        match (self.0.ty().kind(), self.0.ty().held()) {
            (Kind::Option, _) => deserializer.deserialize_option(self),
            (Kind::Pointer, Some(target)) if target.is_sized() => self.visit_some(deserializer),
            _ => deserializer.deserialize_string(self),
        }
    }
}

impl<'s, 'de> Visitor<'de> for Quoted<'s> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` inside a string", self.0.ty())
    }

    fn visit_none<E: de::Error>(self) -> Result<Filled<'s>, E> {
        match self.0.ty().kind() {
            Kind::Option => self.0.default().map_err(fail),
            _ => Err(E::invalid_type(Unexpected::Option, &self)),
        }
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        let filled = self.0.around(|slot| Quoted(slot).deserialize(deserializer).map_err(Failure));
        filled.map_err(Failure::into_inner)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Filled<'s>, E> {
        unquote(text, self.0).map_err(|error| {
            fail(error!(Invalid, "in the string {:?}: {}", excerpt(text), error.message()))
        })
    }
}

fn unquote<'s>(text: &str, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    match_primitive! { slot.ty().kind(),
        T => json::from_str::<T>(text)?.put(slot),
        _ => slot.text(json::from_str(text)?)
    }
}
