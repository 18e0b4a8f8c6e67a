//! What a format is asked for when a value is recorded.
//!
//! The answer can depend on it. A URL query gives `limit=10` as text unless it is asked for a
//! number, and YAML gives `1` as a number unless it is asked for text.

use core::fmt;

use ::serde::de::{Deserializer, Visitor};

use crate::Kind;
use crate::wire::body::{Arrangement, Body, Member, Role};
use crate::wire::{Form, Model};

/// A struct can flatten itself behind an option, so the search for a key has to end.
const MOST_FLATTENED: usize = 16;

#[derive(Clone, Copy)]
pub(in crate::serde) enum Request {
    Any,
    /// Any value, for untyped data. Its keys are asked for as text if the flag is set.
    Untyped {
        has_text_keys: bool,
    },
    /// A key, or a variant that stands alone or first in an array.
    Identifier,
    /// A variant as the value of a key, which is written as a string.
    Tag,
    /// Any value, with a tag under this key or as its first element.
    Tagged(&'static str),
    Text,
    Scalar(Kind),
    /// An option of this.
    Option(&'static Model),
    /// A newtype of this name around this.
    Newtype(&'static str, &'static Model),
}

impl Request {
    /// For the value of `key`, which may be a field of a struct that is flattened into `body`.
    pub(in crate::serde) fn of_key(mut body: &'static Body, key: &str) -> Self {
        for _ in 0..MOST_FLATTENED {
            let part = body.parts_in_turn().find(|&part| part.keys().may_take(key));
            let Some(part) = part.filter(|part| part.serde.is_none()) else { break };
            body = match (&part.role, &part.node.model().innermost().form) {
                (Role::Inlined(inner), _) => inner,
                (_, Form::Struct(inner)) if inner.arrangement == Arrangement::Keyed => inner,
                _ => break,
            };
            if let Some(member) = body.own().find(|member| member.names().any(|it| it == key)) {
                return Self::of_member(member);
            }
        }
        Self::Any
    }

    fn of_member(member: &Member) -> Self {
        if member.overriding().is_some() { Self::Any } else { Self::of(member.node.model()) }
    }

    fn of(model: &'static Model) -> Self {
        let request = |model: &'static Model| match &model.form {
            Form::Scalar => Some(Self::Scalar(model.ty.kind())),
            Form::Text => Some(Self::Text),
            Form::Displayed if model.compact.is_none() && !model.is_bytes => Some(Self::Text),
            Form::Option(inner) => Some(Self::Option(inner.model())),
            Form::Struct(body) => match body.content()? {
                only if only.overriding().is_some() => Some(Self::Any),
                only => (body.arrangement == Arrangement::Newtype)
                    .then(|| Self::Newtype(model.name, only.node.model())),
            },
            _ => None,
        };
        model.layers().find_map(request).unwrap_or(Self::Any)
    }

    pub(super) fn is_name(self) -> bool {
        matches!(self, Self::Identifier | Self::Tag)
    }

    /// For the payload of an option or newtype.
    pub(super) fn inner(self) -> Self {
        match self {
            Self::Option(inner) | Self::Newtype(_, inner) => Self::of(inner),
            _ => self.part(),
        }
    }

    pub(super) fn element(self, index: usize) -> Self {
        match self {
            Self::Tagged(_) if index == 0 => Self::Identifier,
            _ => self.part(),
        }
    }

    pub(super) fn value(self, key: Option<&str>) -> Self {
        match self {
            Self::Tagged(tag) if key == Some(tag) => Self::Tag,
            _ => self.part(),
        }
    }

    pub(super) fn key(self) -> Self {
        match self {
            Self::Untyped { has_text_keys: true } => Self::Text,
            _ => self.part(),
        }
    }

    /// For any other part.
    pub(super) fn part(self) -> Self {
        if let Self::Untyped { .. } = self { self } else { Self::Any }
    }

    pub(super) fn make<'de, D: Deserializer<'de>, V: Visitor<'de>>(
        self,
        input: D,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        match self {
            Self::Any | Self::Untyped { .. } | Self::Tagged(_) => input.deserialize_any(visitor),
            Self::Identifier => input.deserialize_identifier(visitor),
            Self::Tag => input.deserialize_str(visitor),
            Self::Text => input.deserialize_string(visitor),
            Self::Scalar(Kind::Char) => input.deserialize_char(visitor),
            Self::Option(_) => input.deserialize_option(visitor),
            Self::Newtype(name, _) => input.deserialize_newtype_struct(name, visitor),
            Self::Scalar(Kind::Bool) => input.deserialize_bool(visitor),
            Self::Scalar(Kind::I128) => input.deserialize_i128(visitor),
            Self::Scalar(Kind::U128) => input.deserialize_u128(visitor),
            Self::Scalar(kind) if kind.is_signed() => input.deserialize_i64(visitor),
            Self::Scalar(kind) if kind.is_unsigned() => input.deserialize_u64(visitor),
            Self::Scalar(_) => input.deserialize_f64(visitor),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Identifier | Self::Tag => f.write_str("a name"),
            Self::Text => f.write_str("a string"),
            Self::Scalar(kind) => write!(f, "{kind}"),
            _ => f.write_str("any value"),
        }
    }
}
