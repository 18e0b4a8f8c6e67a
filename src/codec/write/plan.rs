//! What a type compiles to for writing: steps and offsets, made once and kept.

use alloc::boxed::Box;
use core::marker::PhantomData;

use super::bytecode::Bytecode;
use crate::codec::emit::Emit;
use crate::codec::fast::write::quoted;
use crate::codec::op::Op;
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::wire::body::{Body, Member, Role};
use crate::wire::{Form, Model, Side};
use crate::{Error, Segment, Type};

/// The plans and programs of one format.
pub(crate) struct WritePlans<E: Emit> {
    plans: TypeCache<WritePlan<E>>,
    pub(super) programs: TypeCache<Bytecode<E>>,
}

impl<E: Emit> WritePlans<E> {
    pub(crate) const fn new() -> Self {
        Self { plans: TypeCache::new(), programs: TypeCache::new() }
    }
}

/// How to write a value of type `ty`. Its plan is found on first use, so types can be recursive.
pub(in crate::codec) struct WriteLink<E: Emit> {
    pub(in crate::codec) op: Op,
    pub(in crate::codec) ty: Type,
    plan: OnceRef<WritePlan<E>>,
    program: OnceRef<Bytecode<E>>,
    format: PhantomData<E>,
}

impl<E: Emit> WriteLink<E> {
    fn new(model: &Model) -> Self {
        Self {
            op: Op::of(model),
            ty: model.ty,
            plan: OnceRef::new(),
            program: OnceRef::new(),
            format: PhantomData,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn program(&self) -> &'static Bytecode<E> {
        self.program.get_or_init(|| Bytecode::of(self.ty))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn plan(&self) -> &'static WritePlan<E> {
        self.plan.get_or_init(|| WritePlan::of(self.ty))
    }
}

pub(in crate::codec) struct WritePlan<E: Emit> {
    /// The link to this very plan.
    pub(in crate::codec) own: WriteLink<E>,
    /// What an option, pointer, sequence or map holds; otherwise `()`.
    pub(in crate::codec) inner: WriteLink<E>,
    /// The keys of a map; otherwise `()`.
    pub(in crate::codec) key: WriteLink<E>,
    /// The members of a struct.
    pub(in crate::codec) steps: Box<[WriteStep<E>]>,
    /// The variants of an enum.
    pub(in crate::codec) cases: Box<[WriteCase<E>]>,
    pub(in crate::codec) model: &'static Model,
}

pub(in crate::codec) struct WriteCase<E: Emit> {
    /// The variant's name as a string of the format.
    pub(in crate::codec) name: Box<str>,
    pub(in crate::codec) steps: Box<[WriteStep<E>]>,
    pub(in crate::codec) program: OnceRef<Bytecode<E>>,
}

/// One member that is not skipped.
pub(in crate::codec) struct WriteStep<E: Emit> {
    /// In a struct. The fields of a variant are found through the enum.
    pub(in crate::codec) offset: usize,
    /// The link's, or [`Op::Special`] if the member may be left out or has a form of its own.
    pub(in crate::codec) op: Op,
    pub(in crate::codec) link: WriteLink<E>,
    pub(in crate::codec) member: &'static Member,
    /// The members of an embedded struct.
    pub(in crate::codec) inlined: Box<[WriteStep<E>]>,
}

impl<E: Emit> WriteStep<E> {
    /// Says that `error` arose in this member.
    #[cold]
    pub(in crate::codec) fn blame(&self, error: Error) -> Error {
        let error = error.hidden_if(self.member.field.is_secret());
        if self.member.is_own() { error.within(Segment::field(self.member.key)) } else { error }
    }
}

impl<E: Emit> WritePlan<E> {
    #[inline]
    pub(in crate::codec) fn of(ty: Type) -> &'static Self {
        E::plans().plans.get_or_insert(ty, || Self::compile(Model::of(ty, Side::Write)))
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
                let case = |case: &'static crate::wire::variants::Case| WriteCase {
                    name: quoted::<E>(case.name).into(),
                    steps: steps(&case.body),
                    program: OnceRef::new(),
                };
                (Box::default(), variants.cases.iter().map(case).collect())
            }
            _ => Default::default(),
        };
        Self {
            own: WriteLink::new(model),
            inner: WriteLink::new(inner),
            key: WriteLink::new(key),
            steps,
            cases,
            model,
        }
    }
}

fn steps<E: Emit>(body: &'static Body) -> Box<[WriteStep<E>]> {
    let step = |member: &'static Member| {
        let link = WriteLink::new(member.node.model());
        let is_plain = member.is_own()
            && !member.omit.is_possible()
            && !member.is_quoted
            && member.serde.is_none();
        WriteStep {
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
