//! The wire model, arranged for serde's `Serializer` once for each type.

use alloc::boxed::Box;

use crate::codec::op::Op;
use crate::descriptor::shape::Shape;
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::wire::body::{Body, Member, Override, Role};
use crate::wire::{Form, Model, Node, Side};
use crate::{Kind, Type};

pub(super) struct Plan {
    pub(super) model: &'static Model,
    /// The type itself.
    pub(super) own: Link,
    /// What it wraps, or its elements, or its values.
    pub(super) inner: Link,
    /// The keys of a map.
    pub(super) key: Link,
    /// That of a struct, or one for each variant.
    pub(super) layouts: Box<[Layout]>,
}

/// The way to a part of a value. Its plan is made on first use, so that types can be recursive.
pub(super) struct Link {
    /// The kind of a primitive that nothing stands in for, and `Opaque` for everything else.
    pub(super) primitive: Kind,
    /// See [`plain_kind`].
    pub(super) plain: Kind,
    /// Whether the part is a secret field.
    pub(super) is_secret: bool,
    pub(super) overriding: Option<Override>,
    pub(super) ty: Type,
    plan: OnceRef<Plan>,
}

/// The fields of a struct or variant.
pub(super) struct Layout {
    pub(super) body: &'static Body,
    /// One for each member that is not skipped.
    pub(super) steps: Box<[Step]>,
    /// Whether the type alone tells the keys, so that formats can treat this as a struct.
    pub(super) is_struct: bool,
    /// Whether every step is written, and as one field.
    pub(super) is_plain: bool,
}

pub(super) struct Step {
    pub(super) member: &'static Member,
    pub(super) index: usize,
    /// Of the field, if it is a struct's.
    pub(super) offset: usize,
    pub(super) link: Link,
    pub(super) inlined: Option<Box<Layout>>,
}

impl Plan {
    #[inline]
    pub(super) fn of(ty: Type) -> &'static Self {
        static PLANS: TypeCache<Plan> = TypeCache::new();
        PLANS.get_or_insert(ty, || Self::new(Model::of(ty, Side::Write)))
    }

    fn new(model: &'static Model) -> Self {
        let (key, inner) = match &model.form {
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Weak(inner)
            | Form::Cell(inner)
            | Form::Proxy(inner)
            | Form::Sequence(inner)
            | Form::Array(inner, _) => (None, Some(inner)),
            Form::Map { key, value } => (Some(key), Some(value)),
            _ => (None, None),
        };
        let layouts: Box<[_]> = match &model.form {
            Form::Struct(body) => Box::new([Layout::new(body)]),
            Form::Enum(variants) => variants.cases.iter().map(|it| Layout::new(&it.body)).collect(),
            _ => Box::default(),
        };
        let unit = Model::of(Type::of::<()>(), Side::Write);
        let link = |node: Option<&Node>| Link::new(node.map_or(unit, Node::model), None, false);
        Self {
            model,
            own: Link::new(model, None, false),
            inner: link(inner),
            key: link(key),
            layouts,
        }
    }
}

impl Link {
    fn new(model: &'static Model, overriding: Option<Override>, is_secret: bool) -> Self {
        let ty = model.ty;
        let is_primitive = overriding.is_none()
            && matches!(ty.shape(), Shape::Scalar | Shape::NonZero | Shape::String)
            && ty.attrs().is_empty();
        let primitive = if is_primitive { ty.kind() } else { Kind::Opaque };
        let is_special = overriding.is_some() || is_secret || ty.is_secret();
        let plain = if is_special { Kind::Opaque } else { plain_kind(model) };
        Self { primitive, plain, is_secret, overriding, ty, plan: OnceRef::new() }
    }

    #[inline]
    pub(super) fn plan(&self) -> &'static Plan {
        self.plan.get_or_init(|| Plan::of(self.ty))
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

impl Layout {
    fn new(body: &'static Body) -> Self {
        let step = |member: &'static Member| Step {
            member,
            index: member.field.index(),
            offset: member.field.def.offset,
            link: Link::new(member.node.model(), member.overriding(), member.field.is_secret()),
            inlined: match &member.role {
                Role::Inlined(body) => Some(Box::new(Self::new(body))),
                _ => None,
            },
        };
        let members = body.members.iter().filter(|member| !matches!(member.role, Role::Skipped));
        let steps = members.map(step).collect();
        Self { body, steps, is_struct: body.has_fixed_keys(), is_plain: is_plain(body) }
    }
}
