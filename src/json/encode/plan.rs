//! What a type compiles to for writing: steps and offsets, made once and kept.

use alloc::boxed::Box;

use super::program::Program;
use crate::codec::op::Op;
use crate::descriptor::table::OnceRef;
use crate::json::secrets::hide_if;
use crate::types::cache::TypeCache;
use crate::wire::body::{Body, Member, Role};
use crate::wire::{Form, Model, Side};
use crate::{Error, Segment, Type};

/// How to write a value of type `ty`. Its plan is found on first use, so types can be recursive.
pub(super) struct Link {
    pub(super) op: Op,
    pub(super) ty: Type,
    plan: OnceRef<Plan>,
    program: OnceRef<Program>,
}

impl Link {
    fn new(model: &Model) -> Self {
        Self { op: Op::of(model), ty: model.ty, plan: OnceRef::new(), program: OnceRef::new() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn program(&self) -> &'static Program {
        self.program.get_or_init(|| Program::of(self.ty))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn plan(&self) -> &'static Plan {
        self.plan.get_or_init(|| Plan::of(self.ty))
    }
}

pub(super) struct Plan {
    /// The link to this very plan.
    pub(super) own: Link,
    /// What an option, pointer, sequence or map holds; otherwise `()`.
    pub(super) inner: Link,
    /// The keys of a map; otherwise `()`.
    pub(super) key: Link,
    /// The members of a struct.
    pub(super) steps: Box<[Step]>,
    /// The variants of an enum.
    pub(super) cases: Box<[CasePlan]>,
    pub(super) model: &'static Model,
}

pub(super) struct CasePlan {
    /// The variant's name as a JSON string.
    pub(super) name: Box<[u8]>,
    pub(super) steps: Box<[Step]>,
    pub(super) program: OnceRef<Program>,
}

/// One member that is not skipped.
pub(super) struct Step {
    /// In a struct. The fields of a variant are found through the enum.
    pub(super) offset: usize,
    /// The link's, or [`Op::Special`] if the member may be left out or has a form of its own.
    pub(super) op: Op,
    pub(super) link: Link,
    pub(super) member: &'static Member,
    /// The members of an embedded struct.
    pub(super) inlined: Box<[Step]>,
}

impl Step {
    /// Says that `error` arose in this member.
    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        let error = hide_if(self.member.field.is_secret(), error);
        if self.member.is_own() { error.within(Segment::field(self.member.key)) } else { error }
    }
}

impl Plan {
    #[inline]
    pub(super) fn of(ty: Type) -> &'static Self {
        static PLANS: TypeCache<Plan> = TypeCache::new();
        PLANS.get_or_insert(ty, || Self::compile(Model::of(ty, Side::Write)))
    }

    fn compile(model: &'static Model) -> Self {
        let unit = Model::of(Type::of::<()>(), Side::Write);
        let (key, inner) = match &model.form {
            Form::Option(inner)
            | Form::Pointer(inner)
            | Form::Sequence(inner)
            | Form::Array(inner, _) => (unit, inner.model()),
            Form::Map { key, value } => (key.model(), value.model()),
            _ => (unit, unit),
        };
        let (steps, cases) = match &model.form {
            Form::Struct(body) => (steps(body), Box::default()),
            Form::Enum(variants) => {
                let case = |case: &'static crate::wire::variants::Case| CasePlan {
                    name: super::quoted(case.name).into(),
                    steps: steps(&case.body),
                    program: OnceRef::new(),
                };
                (Box::default(), variants.cases.iter().map(case).collect())
            }
            _ => Default::default(),
        };
        Self {
            own: Link::new(model),
            inner: Link::new(inner),
            key: Link::new(key),
            steps,
            cases,
            model,
        }
    }
}

fn steps(body: &'static Body) -> Box<[Step]> {
    let step = |member: &'static Member| {
        let link = Link::new(member.node.model());
        let is_plain = member.is_own()
            && !member.omit.is_possible()
            && !member.is_quoted
            && member.serde.is_none();
        Step {
            offset: member.field.offset(),
            op: if is_plain { link.op } else { Op::Special },
            link,
            member,
            inlined: if let Role::Inlined(body) = &member.role {
                steps(body)
            } else {
                Box::default()
            },
        }
    };
    body.members.iter().filter(|member| !matches!(member.role, Role::Skipped)).map(step).collect()
}
