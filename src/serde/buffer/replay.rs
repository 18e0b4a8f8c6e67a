//! Giving a recorded value to a user's serde code.

use alloc::borrow::Cow;

use ::serde::de::value::{MapDeserializer, SeqDeserializer};
use ::serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::{Cursor, Node};
use crate::codec::format::{Bracket, Source};
use crate::codec::read::TextKey;
use crate::codec::serde_code::Fault;
use crate::value::scalar::Scalar;

#[derive(Clone, Copy)]
pub(super) struct Replay<'i> {
    cursor: Cursor<'i, 'i>,
    /// A format may have turned a key into text.
    is_key: bool,
}

impl<'i> Replay<'i> {
    pub(super) fn new(cursor: Cursor<'i, 'i>) -> Self {
        Self { cursor, is_key: false }
    }

    /// The values directly inside this one.
    fn parts(self) -> impl Iterator<Item = Self> {
        let mut next = self.cursor.at(self.cursor.at + 1);
        core::iter::from_fn(move || {
            let part = (!matches!(next.node(), Node::Close)).then_some(Self::new(next))?;
            next.skip(0).ok().map(|()| part)
        })
    }

    fn entries(self) -> MapDeserializer<'i, impl Iterator<Item = (Self, Self)>, Fault> {
        let mut parts = self.parts();
        let entry = move || Some((Self { is_key: true, ..parts.next()? }, parts.next()?));
        MapDeserializer::new(core::iter::from_fn(entry))
    }

    fn text(self) -> Option<TextKey<'i>> {
        let text = self.cursor.node().text()?;
        Some(TextKey(Cow::Borrowed(text), self.is_human_readable()))
    }
}

impl<'i> IntoDeserializer<'i, Fault> for Replay<'i> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! scalars {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.text().filter(|_| self.is_key) {
                Some(key) => key.$method(visitor),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'i> Deserializer<'i> for Replay<'i> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        self.cursor.is_human_readable()
    }

    fn deserialize_any<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        crate::depth::require_stack()?;
        match *self.cursor.node() {
            Node::Unit | Node::Close => visitor.visit_unit(),
            Node::None => visitor.visit_none(),
            Node::Some => visitor.visit_some(Self::new(self.cursor.at(self.cursor.at + 1))),
            Node::Bool(value) => visitor.visit_bool(value),
            Node::Number(Scalar::F32(value)) => visitor.visit_f32(value),
            Node::Number(Scalar::F64(value)) => visitor.visit_f64(value),
            Node::Number(number) => match (number.integer(), number.integer(), number.integer()) {
                (Some(value), ..) => visitor.visit_u64(value),
                (_, Some(value), _) => visitor.visit_i64(value),
                (.., Some(value)) => visitor.visit_u128(value),
                _ => visitor.visit_i128(number.integer().unwrap_or_default()),
            },
            Node::Digits(ref digits) => visitor.visit_f64(digits.parse().map_err(Fault::of)?),
            Node::Text(ref text) => visitor.visit_borrowed_str(text),
            Node::Bytes(ref bytes) => visitor.visit_borrowed_bytes(bytes),
            Node::Open(Bracket::Object, _) => self.entries().deserialize_any(visitor),
            Node::Open(Bracket::Array, _) => {
                SeqDeserializer::new(self.parts()).deserialize_any(visitor)
            }
        }
    }

    scalars! {
        deserialize_bool deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    ::serde::forward_to_deserialize_any! {
        <V: Visitor<'i>>
        char str string bytes byte_buf seq tuple tuple_struct map struct identifier
    }

    fn deserialize_option<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.cursor.node() {
            Node::Unit | Node::None => visitor.visit_none(),
            Node::Some => self.deserialize_any(visitor),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'i>>(mut self, visitor: V) -> Result<V::Value, Fault> {
        match self.cursor.empty(Bracket::Object) {
            true => visitor.visit_unit(),
            false => self.deserialize_any(visitor),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'i>>(
        mut self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.cursor.empty(Bracket::Array) {
            true => visitor.visit_unit(),
            false => self.deserialize_unit(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'i>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'i>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match (self.text(), self.cursor.node()) {
            (Some(text), _) => text.deserialize_enum(name, variants, visitor),
            (_, Node::Open(Bracket::Object, _)) if self.parts().count() == 2 => {
                visitor.visit_enum(::serde::de::value::MapAccessDeserializer::new(self.entries()))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }
}
