//! What a type compiles to for writing: steps and offsets, made once and kept.

use alloc::boxed::Box;

use crate::codec::op::Op;
use crate::codec::part::Omissions;
use crate::codec::part::primitive_in;
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::wire::body::{Body, Member, Role};
use crate::wire::{Form, Model, Node, Side};
use crate::{Error, Segment, Type};

/// What is written to: a format, or serde's `Serializer`. It keeps notes of its own in the plan.
pub(crate) trait Target: Sized + 'static {
    type LinkNote: Send + Sync;
    type BodyNote: Send + Sync;

    fn cache() -> &'static TypeCache<WritePlan<Self>>;

    /// `member` is the one that the link is for, if any.
    fn link_note(model: &'static Model, member: Option<&Member>) -> Self::LinkNote;

    /// Whether a fast path may go by the op of the link that has this note. If not, that is `Other`.
    fn is_plain(_: &Self::LinkNote) -> bool {
        true
    }

    fn body_note(body: &'static Body) -> Self::BodyNote;
}

/// How to write a value of type `ty`. Its plan is found on first use, so types can be recursive.
pub(crate) struct WriteLink<T: Target> {
    pub(crate) op: Op,
    /// If the Rust type is an `Option` or a `Vec` of a primitive, the op of that.
    pub(in crate::codec) primitive: Op,
    pub(crate) ty: Type,
    plan: OnceRef<WritePlan<T>>,
    pub(crate) note: T::LinkNote,
}

impl<T: Target> WriteLink<T> {
    fn new(model: &'static Model, member: Option<&Member>) -> Self {
        let note = T::link_note(model, member);
        let op = if T::is_plain(&note) { Op::of(model) } else { Op::Other };
        Self { op, primitive: primitive_in(model.ty), ty: model.ty, plan: OnceRef::new(), note }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn plan(&self) -> &'static WritePlan<T> {
        self.plan.get_or_init(|| WritePlan::of(self.ty))
    }
}

pub(crate) struct WritePlan<T: Target> {
    /// The link to this very plan.
    pub(crate) own: WriteLink<T>,
    /// What it wraps, or its elements, or its values; otherwise `()`.
    pub(crate) inner: WriteLink<T>,
    /// The keys of a map; otherwise `()`.
    pub(crate) key: WriteLink<T>,
    /// That of a struct, or one for each variant.
    pub(crate) bodies: Box<[WriteBody<T>]>,
    pub(crate) model: &'static Model,
}

/// The fields of a struct or variant.
pub(crate) struct WriteBody<T: Target> {
    pub(crate) steps: Box<[WriteStep<T>]>,
    pub(crate) note: T::BodyNote,
    pub(crate) body: &'static Body,
    pub(in crate::codec) omissions: OnceRef<Omissions>,
}

/// One member that is not skipped.
pub(crate) struct WriteStep<T: Target> {
    /// In a struct. The fields of a variant are found through the enum.
    pub(crate) offset: usize,
    /// The link's, or [`Op::Special`] if the member may be left out or has a form of its own.
    pub(crate) op: Op,
    pub(crate) link: WriteLink<T>,
    pub(crate) member: &'static Member,
    /// The members of an embedded struct.
    pub(crate) inlined: Box<[WriteStep<T>]>,
}

impl<T: Target> WriteStep<T> {
    /// Says that `error` arose in this member.
    #[cold]
    pub(crate) fn blame(&self, error: Error) -> Error {
        let error = error.hidden_if(self.member.field.is_secret());
        if self.member.is_own() { error.within(Segment::field(self.member.key)) } else { error }
    }
}

impl<T: Target> WritePlan<T> {
    #[inline]
    pub(crate) fn of(ty: Type) -> &'static Self {
        T::cache().get_or_insert(ty, || Self::compile(Model::of(ty, Side::Write)))
    }

    /// Those of a struct.
    #[inline]
    pub(crate) fn steps(&self) -> &[WriteStep<T>] {
        &self.bodies[0].steps
    }

    fn compile(model: &'static Model) -> Self {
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
        let body = |body| WriteBody {
            steps: steps(body),
            note: T::body_note(body),
            body,
            omissions: OnceRef::new(),
        };
        let bodies: Box<[_]> = match &model.form {
            Form::Struct(only) => Box::new([body(only)]),
            Form::Enum(variants) => variants.cases.iter().map(|it| body(&it.body)).collect(),
            _ => Box::default(),
        };
        let unit = Model::of(Type::of::<()>(), Side::Write);
        let link = |node: Option<&Node>| WriteLink::new(node.map_or(unit, Node::model), None);
        Self { own: WriteLink::new(model, None), inner: link(inner), key: link(key), bodies, model }
    }
}

fn steps<T: Target>(body: &'static Body) -> Box<[WriteStep<T>]> {
    let step = |member: &'static Member| {
        let link = WriteLink::new(member.node.model(), Some(member));
        let is_plain = member.is_own()
            && !member.omit.is_possible()
            && !member.is_quoted
            && member.serde.is_none();
        WriteStep {
            offset: member.field.offset(),
            op: if is_plain { link.op } else { Op::Special },
            link,
            member,
            inlined: match &member.role {
                Role::Inlined(body) => steps(body),
                _ => Box::default(),
            },
        }
    };
    body.members.iter().filter(|member| !matches!(member.role, Role::Skipped)).map(step).collect()
}
