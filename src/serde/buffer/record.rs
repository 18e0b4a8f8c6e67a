//! Recording what a deserializer gives.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use ::serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor,
};

use super::request::Request;
use super::{Buffer, Node};
use crate::Error;
use crate::codec::depth::Depth;
use crate::codec::dialect::Bracket;
use crate::serde::read::fail;
use crate::value::scalar::Scalar;

/// Reads a buffer once its value is whole.
type Then<'b, 'de> = &'b mut dyn FnMut(&Buffer<'de>) -> Result<(), Error>;

/// Adds one value to a buffer, and gives its offset.
pub(in crate::serde) struct Recorder<'b, 'de> {
    buffer: &'b mut Buffer<'de>,
    depth: Depth,
    request: Request,
    then: Option<Then<'b, 'de>>,
}

impl<'de> Buffer<'de> {
    pub(in crate::serde) fn recorder(
        &mut self,
        depth: Depth,
        request: Request,
    ) -> Recorder<'_, 'de> {
        Recorder { buffer: self, depth, request, then: None }
    }
}

impl<'b, 'de> Recorder<'b, 'de> {
    /// Calls `then` from the format's visitor, so that the format adds its position to an error.
    pub(in crate::serde) fn then(self, then: Then<'b, 'de>) -> Self {
        Self { then: Some(then), ..self }
    }

    fn nested<E: de::Error>(
        &mut self,
        bracket: Bracket,
        record: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.request.is_name() {
            return Err(E::invalid_type(Unexpected::Other("a collection"), &"a name"));
        }
        self.depth = self.depth.measured_nested().map_err(fail)?;
        let offset = self.buffer.nodes.len();
        self.buffer.nodes.push(Node::Unit);
        record(self)?;
        self.buffer.close(bracket, offset);
        Ok(())
    }

    fn inner<D: Deserializer<'de>>(&mut self, inner: D) -> Result<(), D::Error> {
        self.depth = self.depth.measured_wrapped().map_err(fail)?;
        self.next(self.request.inner()).deserialize(inner).map(drop)
    }

    fn next(&mut self, request: Request) -> Recorder<'_, 'de> {
        self.buffer.recorder(self.depth, request)
    }
}

impl<'de> DeserializeSeed<'de> for Recorder<'_, 'de> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        if self.buffer.needs_readability && self.buffer.is_human_readable.is_none() {
            self.buffer.is_human_readable = Some(deserializer.is_human_readable());
        }
        let offset = self.buffer.nodes.len();
        match self.request {
            // Untyped data has no variants, so the name of a struct must not become a key.
            Request::Untyped { .. } => {
                deserializer.deserialize_any(Recording { recorder: self, other: IgnoredAny })?;
            }
            _ => _ = Untagged::deserialize(Intercepted { recorder: self, deserializer })?,
        }
        Ok(offset)
    }
}

/// RON gives the names of variants only to a visitor that makes serde's private buffer. Any other
/// gets a unit for `Fast`, and would misread it. Deriving this is the one way to such a visitor.
#[derive(::serde::Deserialize)]
#[serde(untagged)]
enum Untagged {
    Anything(IgnoredAny),
}

/// Takes the visitor of [`Untagged`], and records the value in its place.
struct Intercepted<'b, 'de, D> {
    recorder: Recorder<'b, 'de>,
    deserializer: D,
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Intercepted<'_, 'de, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, other: V) -> Result<V::Value, D::Error> {
        let Self { recorder, deserializer } = self;
        recorder.request.make(deserializer, Recording { recorder, other })
    }

    ::serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier
        ignored_any
    }
}

/// A visitor that records, and has the result of another visitor, which gets only a unit.
struct Recording<'b, 'de, V> {
    recorder: Recorder<'b, 'de>,
    other: V,
}

impl<'de, V: Visitor<'de>> Recording<'_, 'de, V> {
    fn leaf<E: de::Error>(self, node: Node<'de>) -> Result<V::Value, E> {
        self.recorder.buffer.nodes.push(node);
        self.finish()
    }

    fn finish<E: de::Error>(self) -> Result<V::Value, E> {
        if let Some(then) = self.recorder.then {
            then(self.recorder.buffer).map_err(fail)?;
        }
        self.other.visit_unit()
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ident: $ty:ty)?) => $node:expr;)*) => {$(
        fn $method<E: de::Error>(self $(, $value: $ty)?) -> Result<V::Value, E> {
            self.leaf($node)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Recording<'_, 'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.recorder.request, f)
    }

    leaves! {
        visit_unit() => Node::Unit;
        visit_none() => Node::None;
        visit_bool(value: bool) => Node::Bool(value);
        visit_i64(value: i64) => Node::Number(Scalar::Signed(value.into()));
        visit_i128(value: i128) => Node::Number(Scalar::Signed(value));
        visit_u128(value: u128) => Node::Number(Scalar::Unsigned(value));
        visit_f32(value: f32) => Node::Number(Scalar::F32(value));
        visit_f64(value: f64) => Node::Number(Scalar::F64(value));
        visit_str(text: &str) => Node::Text(Cow::Owned(text.into()));
        visit_string(text: String) => Node::Text(Cow::Owned(text));
        visit_borrowed_str(text: &'de str) => Node::Text(Cow::Borrowed(text));
        visit_bytes(bytes: &[u8]) => Node::Bytes(Cow::Owned(bytes.into()));
        visit_byte_buf(bytes: Vec<u8>) => Node::Bytes(Cow::Owned(bytes));
        visit_borrowed_bytes(bytes: &'de [u8]) => Node::Bytes(Cow::Borrowed(bytes));
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<V::Value, E> {
        // Only a binary format gives an index when it is asked for a name.
        if self.recorder.request.is_name() {
            self.recorder.buffer.is_human_readable.get_or_insert(false);
        }
        self.leaf(Node::Number(Scalar::Unsigned(value.into())))
    }

    fn visit_some<D: Deserializer<'de>>(mut self, inner: D) -> Result<V::Value, D::Error> {
        self.recorder.buffer.nodes.push(Node::Some);
        self.recorder.inner(inner)?;
        self.finish()
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(
        mut self,
        inner: D,
    ) -> Result<V::Value, D::Error> {
        self.recorder.inner(inner)?;
        self.finish()
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<V::Value, A::Error> {
        self.recorder.nested(Bracket::Array, |inside| {
            let mut index = 0;
            while access.next_element_seed(inside.next(inside.request.element(index)))?.is_some() {
                index += 1;
            }
            Ok(())
        })?;
        self.finish()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<V::Value, A::Error> {
        self.recorder.nested(Bracket::Object, |inside| {
            while let Some(key) = access.next_key_seed(inside.next(inside.request.key()))? {
                let request = inside.request.value(inside.buffer.name(key));
                access.next_value_seed(inside.next(request))?;
            }
            Ok(())
        })?;
        self.finish()
    }

    /// A variant that the format marks as one, such as a YAML tag, is a map with one entry.
    fn visit_enum<A: EnumAccess<'de>>(mut self, access: A) -> Result<V::Value, A::Error> {
        self.recorder.nested(Bracket::Object, |inside| {
            let (_, content) = access.variant_seed(inside.next(Request::Any))?;
            content.newtype_variant_seed(inside.next(inside.request.part())).map(drop)
        })?;
        self.finish()
    }
}
