//! The wire model, arranged for serde's interfaces once for each type.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::buffer::Buffered;
use crate::codec::plan as engine;
use crate::descriptor::attr::find_attr;
use crate::descriptor::memory::fits;
use crate::descriptor::shape::Shape;
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::types::promotion::behind_pointers;
use crate::wire::body::{Arrangement, Body, Member, Role};
use crate::wire::check::Borrowing;
use crate::wire::variants::{Case, Tagging};
use crate::wire::{Form, Model, SerdeHook, Side};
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
    /// The names of the variants.
    pub(super) names: Names,
    pub(super) has_untagged: bool,
    /// The keys of the tag and the content, if they stand next to each other.
    pub(super) adjacent_keys: [&'static str; 2],
    buffered: [OnceRef<engine::Link<Buffered>>; 2],
}

/// The way to a part of a value. Its plan is made on first use, so that types can be recursive.
pub(super) struct Link {
    /// The kind of a primitive that nothing stands in for, and `Opaque` for everything else.
    pub(super) primitive: Kind,
    /// The kind of a part that needs no more than its layout, and `Opaque` for everything else.
    /// See [`plain_kind`] for what each promises.
    pub(super) plain: Kind,
    /// Whether the part is a secret field.
    pub(super) is_secret: bool,
    pub(super) overriding: Option<Override>,
    pub(super) ty: Type,
    /// Whether the type can hold a secret, which a format may quote if it refuses the value.
    pub(super) reaches_secret: bool,
    side: Side,
    is_under_go_tag: bool,
    plan: OnceRef<Plan>,
}

/// What is used in place of a part's own plan.
#[derive(Clone, Copy)]
pub(super) enum Override {
    Serde(SerdeHook),
    /// Go's `string` option.
    Quoted,
}

/// The fields of a struct or variant.
pub(super) struct Layout {
    pub(super) body: &'static Body,
    /// One for each member that is not skipped.
    pub(super) steps: Box<[Step]>,
    /// The keys of the steps. It lists those of embedded structs too, but does not find them.
    pub(super) names: Names,
    buffered: [OnceRef<engine::BodyPlan<Buffered>>; 2],
    /// Whether the type alone tells the keys, so that formats can treat this as a struct.
    pub(super) is_struct: bool,
    /// Whether every step is written, and as one field.
    pub(super) is_plain: bool,
    /// Whether two steps have one name, which then goes to the first.
    pub(super) has_twin_keys: bool,
}

pub(super) struct Step {
    pub(super) member: &'static Member,
    pub(super) index: usize,
    /// Of the field, if it is a struct's.
    pub(super) offset: usize,
    pub(super) link: Link,
    pub(super) inlined: Option<Box<Layout>>,
    pub(super) validates: bool,
}

/// Names and aliases, each of which stands for a position.
#[derive(Default)]
pub(super) struct Names {
    /// In the order of declaration, as formats are told them.
    pub(super) listed: Box<[&'static str]>,
    sorted: Box<[(&'static str, usize)]>,
}

impl Plan {
    #[inline]
    pub(super) fn of(ty: Type, side: Side) -> &'static Self {
        Self::find(ty, side, false)
    }

    #[inline]
    fn find(ty: Type, side: Side, is_under_go_tag: bool) -> &'static Self {
        static PLANS: [TypeCache<Plan>; 3] = [const { TypeCache::new() }; 3];
        let plans = &PLANS[side as usize + usize::from(is_under_go_tag)];
        plans.get_or_insert(ty, || Self::new(Model::find(ty, side, is_under_go_tag), side))
    }

    pub(super) fn buffered(&self, borrowing: Borrowing) -> &'static engine::Link<Buffered> {
        self.buffered[borrowing as usize].get_or_keep(|| engine::Link::new(self.model, borrowing))
    }

    /// Whether no error from inside it may be shown. One about an entry may name its key.
    pub(super) fn is_secret(&self) -> bool {
        self.model.is_secret || self.key.reaches_secret
    }

    fn new(model: &'static Model, side: Side) -> Self {
        let link = |model| Link::new(model, side, None, false);
        let unit = Model::of(Type::of::<()>(), side);
        let mut plan = Self {
            model,
            own: link(model),
            inner: link(unit),
            key: link(unit),
            layouts: Box::default(),
            names: Names::default(),
            has_untagged: false,
            adjacent_keys: [""; 2],
            buffered: [const { OnceRef::new() }; 2],
        };
        match &model.form {
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Weak(inner)
            | Form::Cell(inner)
            | Form::Proxy(inner)
            | Form::Sequence(inner)
            | Form::Array(inner, _) => plan.inner = link(inner.model()),
            Form::Map { key, value } => {
                (plan.key, plan.inner) = (link(key.model()), link(value.model()))
            }
            Form::Struct(body) => plan.layouts = Box::new([Layout::new(body, side)]),
            Form::Enum(variants) => {
                let layout = |case: &'static Case| Layout::new(&case.body, side);
                plan.layouts = variants.cases.iter().map(layout).collect();
                let named =
                    |case: &'static Case| case.names().map(|name| (name, case.variant.index()));
                plan.names = Names::new(variants.tagged().flat_map(named).collect());
                plan.has_untagged = variants.cases.iter().any(|case| case.is_untagged);
                if let Tagging::Adjacent { tag, content } = variants.tagging {
                    plan.adjacent_keys = [tag, content];
                }
            }
            _ => {}
        }
        plan
    }
}

impl Link {
    fn new(
        model: &'static Model,
        side: Side,
        overriding: Option<Override>,
        is_secret: bool,
    ) -> Self {
        let (ty, is_under_go_tag) = (model.ty, model.is_under_go_tag);
        let is_primitive = overriding.is_none()
            && matches!(ty.shape(), Shape::Scalar | Shape::NonZero | Shape::String)
            && ty.attrs().is_empty();
        let primitive = if is_primitive { ty.kind() } else { Kind::Opaque };
        let plain =
            if overriding.is_some() || is_secret { Kind::Opaque } else { plain_kind(model, side) };
        let reaches_secret = ty.reaches_secret();
        Self {
            primitive,
            plain,
            is_secret,
            overriding,
            ty,
            reaches_secret,
            side,
            is_under_go_tag,
            plan: OnceRef::new(),
        }
    }

    #[inline]
    pub(super) fn plan(&self) -> &'static Plan {
        self.plan.get_or_init(|| Plan::find(self.ty, self.side, self.is_under_go_tag))
    }
}

/// The kind of `ty` if it is one of these, and else `Opaque`:
///
/// - a primitive, but no `NonZero`;
/// - `List`, `Array` or `Option`, with the shape of a `Vec`, an array or an option;
/// - `Struct` or `Tuple`: a struct with keys or with positions, each of whose steps is always there.
///
/// For reading, it also borrows nothing and has no validator of its own or on a field; the steps
/// of a struct are all its fields, which outside data may write; and an option has room for its
/// payload.
fn plain_kind(model: &'static Model, side: Side) -> Kind {
    let (ty, is_read) = (model.ty, side == Side::Read);
    let is_plain = |body: &'static Body| match side {
        Side::Write => {
            !body.may_be_unreadable()
                && body.parts().next().is_none()
                && body.own().all(|member| !member.omit.is_possible())
        }
        Side::Read => {
            let is_free =
                |member: &&Member| find_attr!(member.field.attrs(), Validate(_)).is_none();
            body.refusal.is_none() && body.own().filter(is_free).count() == body.record.all.len()
        }
    };
    match (&model.form, ty.shape()) {
        _ if !ty.is_sized() || ty.is_secret() => Kind::Opaque,
        _ if is_read
            && (model.validates
                || ty.borrows()
                || ty.reaches_secret()
                || model.reads_null_as_empty()) =>
        {
            Kind::Opaque
        }
        (Form::Scalar, Shape::Scalar) | (Form::Text, Shape::String) => ty.kind(),
        (Form::Sequence(_), Shape::Vec(_)) => Kind::List,
        (Form::Array(..), Shape::Array { .. }) => Kind::Array,
        (Form::Option(inner), Shape::Option(_)) if fits(inner.ty.layout(), ty.layout()) => {
            Kind::Option
        }
        (Form::Struct(body), Shape::Struct(_)) if body.tag.is_none() && is_plain(body) => {
            match body.arrangement {
                Arrangement::Keyed => Kind::Struct,
                Arrangement::Positional => Kind::Tuple,
                _ => Kind::Opaque,
            }
        }
        _ => Kind::Opaque,
    }
}

impl Layout {
    pub(super) fn buffered(&self, borrowing: Borrowing) -> &'static engine::BodyPlan<Buffered> {
        self.buffered[borrowing as usize]
            .get_or_keep(|| engine::BodyPlan::new(self.body, borrowing))
    }

    fn new(body: &'static Body, side: Side) -> Self {
        let members = body.members.iter().filter(|member| !matches!(member.role, Role::Skipped));
        let steps: Box<[Step]> = members.map(|member| Step::new(member, side)).collect();

        let (mut listed, mut own) = (Vec::from_iter(body.tag.map(|(key, _)| key)), Vec::new());
        for (position, step) in steps.iter().enumerate() {
            if let Some(inlined) = &step.inlined {
                listed.extend(&inlined.names.listed);
            } else if step.member.is_own() {
                listed.extend(step.member.names());
                own.extend(step.member.names().map(|name| (name, position)));
            }
        }
        let (count, names) = (own.len(), Names::new(own));
        Self {
            body,
            has_twin_keys: names.sorted.len() < count,
            names: Names { listed: listed.into(), ..names },
            is_struct: body.has_fixed_keys(),
            is_plain: body.parts().next().is_none()
                && body.own().all(|member| !member.omit.is_possible()),
            buffered: [const { OnceRef::new() }; 2],
            steps,
        }
    }
}

impl Step {
    fn new(member: &'static Member, side: Side) -> Self {
        let ty = member.field.ty();
        // A `char` is a string already.
        let is_quoted = member.is_quoted && behind_pointers(ty).kind() != Kind::Char;
        let overriding =
            member.serde.map(Override::Serde).or(is_quoted.then_some(Override::Quoted));
        Self {
            member,
            index: member.field.index(),
            offset: member.field.def.offset,
            link: Link::new(member.node.model(), side, overriding, member.field.is_secret()),
            inlined: match &member.role {
                Role::Inlined(body) => Some(Box::new(Layout::new(body, side))),
                _ => None,
            },
            validates: find_attr!(member.field.attrs(), Validate(_)).is_some(),
        }
    }
}

impl Names {
    fn new(mut names: Vec<(&'static str, usize)>) -> Self {
        let listed = names.iter().map(|&(name, _)| name).collect();
        names.sort_by_key(|&(name, _)| (name.len(), name));
        names.dedup_by_key(|&mut (name, _)| name);
        Self { listed, sorted: names.into() }
    }

    /// The first position that has this name.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let found =
            self.sorted.binary_search_by_key(&(name.len(), name), |&(at, _)| (at.len(), at));
        found.ok().map(|at| self.sorted[at].1)
    }
}
