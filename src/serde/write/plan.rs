//! What the bridge writes by: the engine's plans, with notes for serde's interfaces.

use crate::Kind;
use crate::codec::op::Op;
use crate::codec::write::plan::{Target, WriteBody, WriteLink, WritePlan, WriteStep};
use crate::descriptor::shape::Shape;
use crate::types::cache::TypeCache;
use crate::wire::body::{Body, Member, Override};
use crate::wire::{Form, Model};

pub(super) type Plan = WritePlan<Bridge>;
pub(super) type Link = WriteLink<Bridge>;
pub(super) type BodyPlan = WriteBody<Bridge>;
pub(super) type Step = WriteStep<Bridge>;

/// Any `Serializer`.
pub(super) struct Bridge;

pub(super) struct LinkNote {
    /// The kind of a primitive that nothing stands in for, and `Opaque` for everything else.
    pub(super) primitive: Kind,
    /// See [`plain_kind`].
    pub(super) plain: Kind,
    /// Whether the part is a secret field.
    pub(super) is_secret: bool,
    pub(super) overriding: Option<Override>,
}

pub(super) struct BodyNote {
    /// Whether the type alone tells the keys, so that formats can treat this as a struct.
    pub(super) is_struct: bool,
    /// Whether every step is written, and as one field.
    pub(super) is_plain: bool,
}

impl Target for Bridge {
    type LinkNote = LinkNote;
    type BodyNote = BodyNote;

    #[inline]
    fn cache() -> &'static TypeCache<Plan> {
        static PLANS: TypeCache<Plan> = TypeCache::new();
        &PLANS
    }

    fn link_note(model: &'static Model, member: Option<&Member>) -> LinkNote {
        let (ty, overriding) = (model.ty, member.and_then(Member::overriding));
        let is_secret = member.is_some_and(|member| member.field.is_secret());
        let is_primitive = overriding.is_none()
            && matches!(ty.shape(), Shape::Scalar | Shape::NonZero | Shape::String)
            && ty.attrs().is_empty();
        let primitive = if is_primitive { ty.kind() } else { Kind::Opaque };
        let is_special = overriding.is_some() || is_secret || ty.is_secret();
        let plain = if is_special { Kind::Opaque } else { plain_kind(model) };
        LinkNote { primitive, plain, is_secret, overriding }
    }

    fn body_note(body: &Body) -> BodyNote {
        BodyNote { is_struct: body.has_fixed_keys(), is_plain: is_plain(body) }
    }
}

/// The kind of a value that the fast path writes, and else `Opaque`. It is that of a primitive, or
/// `List`, `Array`, `Option`, `Struct` or `Tuple`, with the promise of its [`Op`]. Each step of a
/// struct is also always there.
fn plain_kind(model: &'static Model) -> Kind {
    match (Op::of(model), &model.form) {
        _ if !model.ty.is_sized() => Kind::Opaque,
        (_, Form::Struct(body))
            if body.tag.is_some() || !is_plain(body) || body.may_be_unreadable() =>
        {
            Kind::Opaque
        }
        (Op::Object, _) => Kind::Struct,
        (Op::Tuple, _) => Kind::Tuple,
        (Op::Vec, _) => Kind::List,
        (Op::Array, _) => Kind::Array,
        (Op::Option, _) => Kind::Option,
        (Op::String, _) => Kind::String,
        (_, Form::Scalar) if matches!(model.ty.shape(), Shape::Scalar) => model.ty.kind(),
        _ => Kind::Opaque,
    }
}

fn is_plain(body: &Body) -> bool {
    body.parts().next().is_none() && body.own().all(|member| !member.omit.is_possible())
}
