//! What the bridge reads by: the engine's plans, with a note on each link.

use crate::codec::op::{Op, is_plain};
use crate::codec::plan::{self, Program};
use crate::descriptor::shape::Shape;
use crate::serde::buffer::Buffered;
use crate::serde::primitive::match_primitive;
use crate::wire::variants::Tagging;
use crate::wire::{Form, Model};
use crate::{Kind, Type};

pub(super) type Link = plan::Link<Buffered>;
pub(super) type Plan = plan::Plan<Buffered>;
pub(super) type BodyPlan = plan::BodyPlan<Buffered>;
pub(super) type EnumPlan = plan::EnumPlan<Buffered>;
pub(super) type Step = plan::Step<Buffered>;

/// What a reader must know beforehand, since it cannot rewind.
#[derive(Clone, Copy)]
pub(crate) struct Note {
    /// The kind of a value that the fast path reads, and else `Opaque`. It is that of a primitive,
    /// or `List`, `Array`, `Option`, `Struct` or `Tuple`, with the promise of the link's [`Op`].
    /// Such a value is *plain*: it borrows nothing, and each field of a struct is a step with no
    /// form of its own. Those are exported and not sealed, since a refusal makes the op `Other`.
    pub(super) fast: Kind,
    /// If the value is plain and is an `Option` of a primitive, the kind of that. Else `Opaque`.
    pub(super) optional: Kind,
    /// Whether the type can hold a secret, which a format may quote if it refuses the value.
    pub(super) reaches_secret: bool,
}

impl Note {
    pub(in crate::serde) fn new(model: &Model, op: Op) -> Self {
        let (ty, reaches_secret) = (model.ty, model.ty.reaches_secret());
        let fast = match (op, &model.form) {
            _ if reaches_secret || ty.borrows() || model.reads_null_as_empty() => Kind::Opaque,
            (_, Form::Struct(body))
                if body.own().filter(|it| is_plain(it) && !it.field.has_rules()).count()
                    < body.record.all.len() =>
            {
                Kind::Opaque
            }
            (Op::Object, _) => Kind::Struct,
            (Op::Tuple, Form::Struct(body)) if body.tag.is_none() => Kind::Tuple,
            (Op::Vec, _) => Kind::List,
            (Op::Array, _) => Kind::Array,
            (Op::Option, _) => Kind::Option,
            (Op::String, _) => Kind::String,
            (_, Form::Scalar) if matches!(ty.shape(), Shape::Scalar) && !model.validates => {
                ty.kind()
            }
            _ => Kind::Opaque,
        };
        let payload = ty.held().filter(|it| fast == Kind::Option && it.declared().is_empty());
        let optional = payload.map(Type::kind).filter(|&kind| {
            match_primitive! { kind, T => ty.is::<Option<T>>(), _ => false }
        });
        Self { fast, optional: optional.unwrap_or(Kind::Opaque), reaches_secret }
    }
}

impl Plan {
    /// Whether no error from inside it may be shown. One about an entry may name its key.
    pub(super) fn is_secret(&self) -> bool {
        self.model.is_secret
            || matches!(&self.program, Program::Map { key, .. } if key.note.reaches_secret)
    }
}

impl BodyPlan {
    /// Whether the type alone tells the keys, so that formats can treat this as a struct.
    #[inline]
    pub(super) fn is_struct(&self) -> bool {
        self.parts.is_empty() || self.body.has_fixed_keys()
    }
}

impl EnumPlan {
    /// Whether the variant is named apart from its content, so that it is read without a search.
    #[inline]
    pub(super) fn is_streamed(&self) -> bool {
        !self.variants.has_untagged
            && !self.variants.is_identifier
            && !matches!(self.variants.tagging, Tagging::Internal(_))
    }
}
