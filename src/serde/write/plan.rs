//! What the bridge writes by: the engine's plans, with notes for serde's interfaces.

use crate::Kind;
use crate::codec::op::{Op, misleads};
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
    /// Whether the fast path writes it by its op.
    is_plain: bool,
    /// Whether it is an option of a scalar or a `String`.
    pub(super) is_optional_primitive: bool,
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
            && ty.declared().is_empty();
        let primitive = if is_primitive { ty.kind() } else { Kind::Opaque };
        let is_special = overriding.is_some() || is_secret || ty.is_secret();
        LinkNote {
            primitive,
            is_plain: !is_special && has_plain_form(model),
            is_optional_primitive: matches!(&model.form, Form::Option(inner) if matches!(inner.ty.shape(), Shape::Scalar | Shape::String)),
            is_secret,
            overriding,
        }
    }

    fn is_plain(note: &LinkNote) -> bool {
        note.is_plain
    }

    fn body_note(body: &Body) -> BodyNote {
        BodyNote { is_struct: body.has_fixed_keys(), is_plain: is_plain(body) }
    }
}

/// The fast path notes in a `u128` which fields are left out.
const MOST_OPTIONAL_STEPS: usize = u128::BITS as usize;

/// Whether it is a primitive, a container, or a struct or tuple that has nothing but its own fields.
fn has_plain_form(model: &'static Model) -> bool {
    match (Op::of(model), &model.form) {
        (op @ (Op::Object | Op::Tuple | Op::Newtype), Form::Struct(body)) => {
            let may_omit = op == Op::Object
                && body.parts().next().is_none()
                && body.own().count() <= MOST_OPTIONAL_STEPS;
            body.tag.is_none() && (may_omit || is_plain(body)) && !body.may_be_unreadable()
        }
        (Op::Vec | Op::Array | Op::Map | Op::Option | Op::Pointer | Op::String, _) => true,
        (op, form) => op != Op::Other && matches!(form, Form::Scalar) && !misleads(model.ty),
    }
}

fn is_plain(body: &Body) -> bool {
    body.parts().next().is_none() && body.own().all(|member| !member.omit.is_possible())
}
