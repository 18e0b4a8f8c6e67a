//! Recording what a deserializer gives.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use ::serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};

use super::{Buffer, Node};
use crate::codec::depth::Depth;
use crate::codec::format::Bracket;
use crate::serde::read::fail;
use crate::value::scalar::Scalar;

/// Adds one value to a buffer, and gives its offset.
pub(in crate::serde) struct Recorder<'b, 'de> {
    nodes: &'b mut Vec<Node<'de>>,
    depth: Depth,
    is_name: bool,
    /// The key of a name in this value. Asked for a name, YAML gives `1` as text.
    tag: Option<&'static str>,
}

impl<'de> Buffer<'de> {
    pub(in crate::serde) fn recorder(
        &mut self,
        depth: Depth,
        tag: Option<&'static str>,
    ) -> Recorder<'_, 'de> {
        Recorder { nodes: &mut self.nodes, depth, is_name: false, tag }
    }

    pub(in crate::serde) fn name_recorder(&mut self, depth: Depth) -> Recorder<'_, 'de> {
        Recorder { is_name: true, ..self.recorder(depth, None) }
    }
}

impl<'de> Recorder<'_, 'de> {
    fn leaf<E>(self, node: Node<'de>) -> Result<usize, E> {
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    fn nested<E: de::Error>(
        mut self,
        bracket: Bracket,
        record: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<usize, E> {
        if self.is_name {
            return Err(E::invalid_type(Unexpected::Other("a collection"), &"a name"));
        }
        self.depth = self.depth.measured_nested().map_err(fail)?;
        let offset = self.nodes.len();
        self.nodes.push(Node::Unit);
        record(&mut self)?;
        self.nodes.push(Node::Close);
        self.nodes[offset] = Node::Open(bracket, self.nodes.len());
        Ok(offset)
    }

    fn inner<D: Deserializer<'de>>(mut self, inner: D) -> Result<usize, D::Error> {
        self.depth = self.depth.measured_wrapped().map_err(fail)?;
        self.next(false).deserialize(inner)
    }

    fn next(&mut self, is_name: bool) -> Recorder<'_, 'de> {
        Recorder { nodes: self.nodes, depth: self.depth, is_name, tag: None }
    }
}

impl<'de> DeserializeSeed<'de> for Recorder<'_, 'de> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        match self.is_name {
            true => deserializer.deserialize_identifier(self),
            false => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! leaves {
    ($($method:ident($($value:ident: $ty:ty)?) => $node:expr;)*) => {$(
        fn $method<E: de::Error>(self $(, $value: $ty)?) -> Result<usize, E> {
            self.leaf($node)
        }
    )*};
}

impl<'de> Visitor<'de> for Recorder<'_, 'de> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    leaves! {
        visit_unit() => Node::Unit;
        visit_none() => Node::None;
        visit_bool(value: bool) => Node::Bool(value);
        visit_i64(value: i64) => Node::Number(Scalar::Signed(value.into()));
        visit_i128(value: i128) => Node::Number(Scalar::Signed(value));
        visit_u64(value: u64) => Node::Number(Scalar::Unsigned(value.into()));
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

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<usize, D::Error> {
        self.nodes.push(Node::Some);
        self.inner(inner).map(|offset| offset - 1)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<usize, D::Error> {
        self.inner(inner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<usize, A::Error> {
        self.nested(Bracket::Array, |inside| {
            let mut is_tag = inside.tag.is_some();
            while access.next_element_seed(inside.next(is_tag))?.is_some() {
                is_tag = false;
            }
            Ok(())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<usize, A::Error> {
        self.nested(Bracket::Object, |inside| {
            while let Some(key) = access.next_key_seed(inside.next(false))? {
                let is_tag = inside.tag.is_some()
                    && inside.nodes.get(key).and_then(Node::text) == inside.tag;
                access.next_value_seed(inside.next(is_tag))?;
            }
            Ok(())
        })
    }

    /// A variant that the format marks as one, such as a YAML tag, is a map with one entry.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<usize, A::Error> {
        self.nested(Bracket::Object, |inside| {
            let (_, content) = access.variant_seed(inside.next(false))?;
            content.newtype_variant_seed(inside.next(false)).map(drop)
        })
    }
}
