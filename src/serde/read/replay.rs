//! The deserializer of a value on a tape.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;

use ::serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::tape::{Nest, Node, Tape};
use crate::error::error;
use crate::{Error, Segment};

/// The error of a replay. A format no longer knows where it arose, so it has a path.
#[derive(Clone, Debug)]
pub(super) struct Fault(pub(super) Error);

impl Fault {
    #[cold]
    pub(super) fn into_error<E: de::Error>(self) -> E {
        E::custom(self.0)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl core::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(error!(Invalid, "{message}"))
    }

    /// It quotes nothing, since a value of the wrong kind may be a misplaced secret.
    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        use de::Unexpected::{Char, Float, Other, Signed, Str, Unsigned};
        let found = match found {
            Char(_) | Str(_) => Other("a string"),
            Signed(_) | Unsigned(_) => Other("an integer"),
            Float(_) => Other("a float"),
            found => found,
        };
        Self::custom(format_args!("invalid type: {found}, expected {expected}"))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub(super) at: usize,
    /// How many elements of this sequence were tags, and are read already.
    tags: usize,
    /// A format may have turned a key into text.
    is_key: bool,
}

impl Spot {
    pub(super) fn whole(at: usize) -> Self {
        Self { at, ..Self::default() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Replay<'t, 'de> {
    pub(super) tape: &'t Tape<'de>,
    pub(super) spot: Spot,
}

impl<'t, 'de> Replay<'t, 'de> {
    pub(super) fn new(tape: &'t Tape<'de>, at: usize) -> Self {
        Self { tape, spot: Spot::whole(at) }
    }

    pub(super) fn node(self) -> &'t Node<'de> {
        &self.tape.nodes[self.spot.at]
    }

    pub(super) fn is(self, expected: Nest) -> bool {
        matches!(self.node(), Node::Nested { nest, .. } if *nest == expected)
    }

    fn is_empty(self, expected: Nest) -> bool {
        self.is(expected) && self.parts().next().is_none()
    }

    pub(super) fn is_identifier(self) -> bool {
        matches!(self.node(), Node::Text(_) | Node::Bytes(_) | Node::Unsigned(_))
    }

    /// Where the values directly inside this one start.
    pub(super) fn parts(self) -> impl Iterator<Item = usize> + use<'t, 'de> {
        let (tape, end) = (self.tape, self.tape.after(self.spot.at));
        let inside = move |at: usize| (at < end).then_some(at);
        core::iter::successors(inside(self.spot.at + 1), move |&at| inside(tape.after(at)))
            .skip(self.spot.tags)
    }

    pub(super) fn keys(self) -> impl Iterator<Item = usize> + use<'t, 'de> {
        self.parts().step_by(2)
    }

    /// What an option or newtype wraps.
    pub(super) fn inner(self) -> Self {
        Self::new(self.tape, self.spot.at + 1)
    }

    /// The first element of a sequence, and the sequence without it.
    pub(super) fn split_first(self) -> Option<(Self, Self)> {
        let first = self.parts().next().filter(|_| self.is(Nest::Seq))?;
        Some((
            Self::new(self.tape, first),
            Self { spot: Spot { tags: self.spot.tags + 1, ..self.spot }, ..self },
        ))
    }

    /// The error of a visitor that takes nothing.
    #[cold]
    pub(super) fn mismatch(self, expected: &dyn de::Expected) -> Fault {
        struct Nothing<'e>(&'e dyn de::Expected);

        impl Visitor<'_> for Nothing<'_> {
            type Value = core::convert::Infallible;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        let Err(fault) = self.deserialize_any(Nothing(expected));
        fault
    }

    /// The scalar that this key spells.
    fn parsed_key<T: core::str::FromStr>(self) -> Option<T> {
        self.tape.name(self.spot.at).filter(|_| self.spot.is_key)?.parse().ok()
    }

    fn only<V: Visitor<'de>>(self, nest: Nest, visitor: V) -> Result<V::Value, Fault> {
        if self.is(nest) { self.deserialize_any(visitor) } else { Err(self.mismatch(&visitor)) }
    }
}

macro_rules! scalars {
    ($($method:ident => $visit:ident;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.parsed_key() {
                Some(key) => visitor.$visit(key),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Replay<'_, 'de> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        self.tape.is_human_readable
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match *self.node() {
            Node::Unit => visitor.visit_unit(),
            Node::None => visitor.visit_none(),
            Node::Bool(value) => visitor.visit_bool(value),
            Node::Char(value) => visitor.visit_char(value),
            Node::Signed(wide) => match wide.try_into() {
                Ok(value) => visitor.visit_i64(value),
                Err(_) => visitor.visit_i128(wide),
            },
            Node::Unsigned(wide) => match wide.try_into() {
                Ok(value) => visitor.visit_u64(value),
                Err(_) => visitor.visit_u128(wide),
            },
            Node::F32(value) => visitor.visit_f32(value),
            Node::F64(value) => visitor.visit_f64(value),
            Node::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Node::Text(ref text) => visitor.visit_str(text),
            Node::Bytes(Cow::Borrowed(bytes)) => visitor.visit_borrowed_bytes(bytes),
            Node::Bytes(ref bytes) => visitor.visit_bytes(bytes),
            Node::Nested { nest: Nest::Some, .. } => visitor.visit_some(self.inner()),
            Node::Nested { nest: Nest::Newtype, .. } => visitor.visit_newtype_struct(self.inner()),
            Node::Nested { nest: Nest::Map, .. } => {
                visitor.visit_map(Entries::new(self.tape, self.keys()))
            }
            Node::Nested { nest: Nest::Seq, .. } => {
                let mut elements =
                    Elements { tape: self.tape, parts: self.parts(), index: self.spot.tags };
                let value = visitor.visit_seq(&mut elements)?;
                match (elements.index, elements.parts.count()) {
                    (_, 0) => Ok(value),
                    (taken, left) => Err(error!(
                        TypeMismatch,
                        "expected {taken} elements, found {}",
                        taken + left
                    )
                    .into()),
                }
            }
        }
    }

    scalars! {
        deserialize_bool => visit_bool; deserialize_f32 => visit_f32; deserialize_f64 => visit_f64;
        deserialize_i8 => visit_i64; deserialize_i16 => visit_i64; deserialize_i32 => visit_i64;
        deserialize_i64 => visit_i64; deserialize_i128 => visit_i128;
        deserialize_u8 => visit_u64; deserialize_u16 => visit_u64; deserialize_u32 => visit_u64;
        deserialize_u64 => visit_u64; deserialize_u128 => visit_u128;
    }

    ::serde::forward_to_deserialize_any! {
        char str string bytes byte_buf seq tuple tuple_struct struct
    }

    /// In text, a number is not the index of a variant.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.node() {
            Node::Unsigned(_) if self.is_human_readable() && !self.spot.is_key => {
                Err(self.mismatch(&visitor))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.only(Nest::Map, visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.node() {
            Node::Unit | Node::None => visitor.visit_none(),
            _ if self.is(Nest::Some) => visitor.visit_some(self.inner()),
            _ => visitor.visit_some(self),
        }
    }

    /// TOML has no unit, so as in serde an empty map does, except where it would choose a variant.
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.is_empty(Nest::Map) && !self.tape.is_trying.get() {
            true => visitor.visit_unit(),
            false => self.deserialize_any(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        // MessagePack writes a unit struct as an empty sequence.
        let may_be_sequence =
            !self.is_human_readable() || !self.tape.is_trying.get() || self.spot.tags > 0;
        match may_be_sequence && self.is_empty(Nest::Seq) {
            true => visitor.visit_unit(),
            false => self.deserialize_unit(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(if self.is(Nest::Newtype) { self.inner() } else { self })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let mut keys = self.keys();
        match (self.node(), keys.next(), keys.next()) {
            (Node::Text(_), ..) => visitor.visit_enum(Variant { name: self, content: None }),
            (_, Some(key), None) if self.is(Nest::Map) => {
                visitor.visit_enum(Variant::under(self.tape, key))
            }
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.tape.passed.set(self.spot);
        visitor.visit_unit()
    }
}

impl<'de> Tape<'de> {
    /// Has `read` read the value under the key at `key`.
    pub(super) fn under<'t, R>(
        &'t self,
        key: usize,
        read: impl FnOnce(Replay<'t, 'de>) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        read(Replay::new(self, self.after(key))).map_err(|Fault(error)| match self.name(key) {
            Some(name) => {
                Fault(error.within(Segment::field(String::from(crate::error::excerpt(name)))))
            }
            None => Fault(error),
        })
    }
}

struct Elements<'t, 'de, I> {
    tape: &'t Tape<'de>,
    parts: I,
    index: usize,
}

impl<'de, I: Iterator<Item = usize>> SeqAccess<'de> for Elements<'_, 'de, I> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Fault> {
        let Some(at) = self.parts.next() else { return Ok(None) };
        self.index += 1;
        let element = seed.deserialize(Replay::new(self.tape, at));
        element
            .map(Some)
            .map_err(|Fault(error)| Fault(error.within(Segment::Index(self.index - 1))))
    }
}

/// The entries under some keys of a tape.
pub(super) struct Entries<'t, 'de, I> {
    tape: &'t Tape<'de>,
    keys: I,
    current: usize,
}

impl<'t, 'de, I> Entries<'t, 'de, I> {
    pub(super) fn new(tape: &'t Tape<'de>, keys: I) -> Self {
        Self { tape, keys, current: 0 }
    }
}

impl<'de, I: Iterator<Item = usize>> MapAccess<'de> for Entries<'_, 'de, I> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Fault> {
        let Some(at) = self.keys.next() else { return Ok(None) };
        self.current = at;
        seed.deserialize(Replay { tape: self.tape, spot: Spot { at, tags: 0, is_key: true } })
            .map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Fault> {
        self.tape.under(self.current, |value| seed.deserialize(value))
    }
}

pub(super) struct Variant<'t, 'de> {
    name: Replay<'t, 'de>,
    /// The key that the content stands under.
    content: Option<usize>,
}

impl<'t, 'de> Variant<'t, 'de> {
    pub(super) fn under(tape: &'t Tape<'de>, key: usize) -> Self {
        Self { name: Replay::new(tape, key), content: Some(key) }
    }

    fn content<R>(
        self,
        read: impl FnOnce(Replay<'t, 'de>) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let key = self.content.ok_or_else(|| {
            error!(TypeMismatch, "expected a variant with content, found only its name")
        })?;
        self.name.tape.under(key, read)
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Fault> {
        Ok((seed.deserialize(self.name)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        if self.content.is_none() { Ok(()) } else { self.content(de::Deserialize::deserialize) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Fault> {
        self.content(|content| seed.deserialize(content))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.content(|content| content.only(Nest::Seq, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.content(|content| content.deserialize_any(visitor))
    }
}
