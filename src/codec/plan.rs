//! What a type compiles to for reading: steps, offsets and tables of names, made once and kept.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::fast::read::{Blanks, KeyOrder, Routine, routine, ruled_routine};
use crate::codec::dialect::Dialect;
use crate::codec::linked::Readers;
use crate::codec::op::{Op, is_plain, misleads};
use crate::codec::window::Window;
use crate::descriptor::memory::fits;
use crate::descriptor::needs::Needs;
use crate::descriptor::shape::Shape;
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::untyped::Binary;
use crate::wire::body::{Arrangement, Body, Member, Role};
use crate::wire::check::{Borrowing, readable};
use crate::wire::names::{Names, same_letters};
use crate::wire::variants::{Attempt, Case, Setting, Tagging, Variants};
use crate::wire::{Form, Model, Node, Side};
use crate::{Any, Error, Field, Kind, SendAny, Type};

/// See [`Link::root`].
type RootLink<F> = Result<(Link<F>, usize), Error>;

/// The plans of one format.
pub(crate) struct Plans<F: Dialect> {
    /// For each [`Borrowing`].
    roots: [TypeCache<RootLink<F>>; 2],
    /// For each [`Borrowing`], without Go's tag and under it.
    plans: [TypeCache<Plan<F>>; 4],
    pub(super) readers: Readers<F>,
}

impl<F: Dialect> Plans<F> {
    pub(crate) const fn new() -> Self {
        Self {
            roots: [const { TypeCache::new() }; 2],
            plans: [const { TypeCache::new() }; 4],
            readers: Readers::new(),
        }
    }

    /// Links the readers that serve these needs.
    pub(crate) fn link<const NEEDS: Needs>() {
        Readers::<F>::link::<NEEDS>();
    }
}

/// How to read a value of type `ty`. Its plan is found on first use, so types can be recursive.
pub(crate) struct Link<F: Dialect> {
    pub(crate) op: Op,
    pub(crate) borrowing: Borrowing,
    is_under_go_tag: bool,
    pub(crate) ty: Type,
    #[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "JSON keeps none"))]
    pub(crate) note: F::Note,
    /// The op's.
    pub(super) routine: Routine<F>,
    plan: OnceRef<Plan<F>>,
    /// Only the link of a step has any. Then its routine checks them.
    pub(super) rules: Option<Box<Rules<F>>>,
}

/// What the fast path needs to check the declared rules of a field.
pub(super) struct Rules<F: Dialect> {
    pub(super) window: Window,
    pub(super) field: Field,
    /// That of the type, or of its payload if it is an option.
    pub(super) inner_op: Op,
    /// Reads the value without checking it.
    pub(super) unchecked: Routine<F>,
}

impl<F: Dialect> Link<F> {
    pub(super) fn new(model: &'static Model, borrowing: Borrowing) -> Self {
        let needs_care = match &model.form {
            Form::Struct(body) => {
                body.refusal.is_some()
                    || body.arrangement == Arrangement::Keyed && Group::all(body).is_none()
            }
            // An option of a type without values has no room to build one in.
            Form::Option(inner) => {
                !fits(inner.ty.layout(), model.ty.layout()) || keeps_exotic::<F>(inner.ty)
            }
            Form::Enum(variants) => variants.is_identifier || variants.untagged().next().is_some(),
            _ => false,
        };
        let needs_care = needs_care
            || model.validates
            || model.is_secret
            || F::IS_TOKENIZED && misleads(model.ty)
            || binary::<F>(model).is_some();
        let op = if needs_care { Op::Other } else { Op::of(model) };
        Self {
            op,
            note: F::note(model, op),
            routine: routine(model, op),
            borrowing: borrowing.to(model.ty, true),
            is_under_go_tag: model.is_under_go_tag,
            ty: model.ty,
            plan: OnceRef::new(),
            rules: None,
        }
    }

    /// The same link, which is that of `member`, with a routine that also checks its rules.
    pub(super) fn with_rules(self, member: &Member) -> Self {
        let (field, model) = (member.field, member.node.model());
        let inner_op = match (&model.form, model.ty.shape()) {
            (Form::Option(payload), Shape::Option(_)) => Op::of(payload.model()),
            _ => Op::of(model),
        };
        let rules = Rules { window: Window::of(field), field, inner_op, unchecked: self.routine };
        Self {
            // No loop may read it as a bare primitive.
            op: if self.op == Op::Other { Op::Other } else { Op::Special },
            routine: ruled_routine(self.op),
            rules: Some(Box::new(rules)),
            ..self
        }
    }

    /// The link to a whole document's type, if outside data can build all that it leads to, and
    /// the size of the largest of those.
    #[inline]
    pub(crate) fn root(ty: Type, borrowing: Borrowing) -> Result<(&'static Self, usize), Error> {
        F::link_all();
        Self::linked_root(ty, borrowing, || {})
    }

    /// The same with only the readers that `link_readers` links, when the type is first read.
    #[inline]
    pub(crate) fn linked_root(
        ty: Type,
        borrowing: Borrowing,
        link_readers: fn(),
    ) -> Result<(&'static Self, usize), Error> {
        let link = |largest| {
            link_readers();
            (Self::new(Model::of(ty, Side::Read), borrowing), largest)
        };
        match F::plans().roots[borrowing as usize]
            .get_or_insert(ty, || readable(ty, borrowing).map(link))
        {
            Ok((link, largest)) => Ok((link, *largest)),
            Err(error) => Err(error.clone()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn plan(&self) -> &'static Plan<F> {
        self.plan.get_or_init(|| {
            let model = || Model::find(self.ty, Side::Read, self.is_under_go_tag);
            let plans =
                &F::plans().plans[self.borrowing as usize * 2 + usize::from(self.is_under_go_tag)];
            plans.get_or_insert(self.ty, || Plan::compile(model(), self.borrowing))
        })
    }
}

pub(crate) struct Plan<F: Dialect> {
    pub(crate) program: Program<F>,
    pub(crate) model: &'static Model,
    pub(crate) borrowing: Borrowing,
}

#[repr(u8)] // A plain tag is quicker to test than a niche.
pub(crate) enum Program<F: Dialect> {
    /// A form without parts.
    Leaf,
    Option(Link<F>),
    /// A pointer, a cell or a proxy.
    Wrapper(Link<F>),
    /// A pointer to a `dyn Trait`.
    Interface,
    Sequence(Link<F>),
    Map {
        key: Link<F>,
        value: Link<F>,
    },
    Body(BodyPlan<F>),
    Enum(Box<EnumPlan<F>>),
    /// A type that the format has a token for.
    Binary(Binary),
}

/// Whether the type keeps what others pass over, such as the tag of a `null`.
pub(crate) fn keeps_exotic<F: Dialect>(ty: Type) -> bool {
    let keeps = || {
        matches!(Binary::of(ty), Some(Binary::Tagged | Binary::Simple))
            || [Type::of::<Any>(), Type::of::<SendAny>()].contains(&ty)
    };
    F::IS_TOKENIZED && F::SELF_DESCRIBING && keeps()
}

fn binary<F: Dialect>(model: &Model) -> Option<Binary> {
    if F::IS_TOKENIZED && F::SELF_DESCRIBING { Binary::of(model.ty) } else { None }
}

impl<F: Dialect> Plan<F> {
    fn compile(model: &'static Model, borrowing: Borrowing) -> Self {
        let link = |node: &Node| Link::new(node.model(), borrowing);
        if let Some(binary) = binary::<F>(model) {
            return Self { program: Program::Binary(binary), model, borrowing };
        }
        let program = match &model.form {
            Form::Option(inner) => Program::Option(link(inner)),
            Form::Pointer(target)
                if target.ty.kind() == Kind::Interface && !target.ty.is_sized() =>
            {
                Program::Interface
            }
            Form::Pointer(inner) | Form::Cell(inner) => Program::Wrapper(link(inner)),
            // A proxy's lifetimes are its own, and nothing proves the input to outlive them.
            Form::Proxy(proxy) => Program::Wrapper(Link::new(proxy.model(), Borrowing::No)),
            Form::Sequence(element) | Form::Array(element, _) => Program::Sequence(link(element)),
            Form::Map { key, value } => Program::Map { key: link(key), value: link(value) },
            Form::Struct(body) => Program::Body(BodyPlan::new(body, borrowing)),
            Form::Enum(variants) => Program::Enum(Readers::enum_plan(model, variants, borrowing)),
            _ => Program::Leaf,
        };
        Self { program, model, borrowing }
    }
}

/// The members of a struct, tuple or variant.
pub(crate) struct BodyPlan<F: Dialect> {
    /// Those that stand under their own key or position, in order.
    pub(crate) steps: Box<[Step<F>]>,
    pub(crate) body: &'static Body,
    /// Leads from a key to its place in `steps`.
    pub(crate) names: Names,
    /// The plain options among the steps, which are `None` when absent.
    pub(crate) blanks: Blanks,
    pub(super) order: KeyOrder,
    /// Those whose keys stand among the body's. The ones that take any key come last.
    pub(crate) parts: Box<[Part<F>]>,
    /// The structs that the steps fill, the body's own last. Empty unless the interpreter can read
    /// the keys.
    pub(crate) groups: Box<[Group]>,
    /// The bits that are set once nothing is absent.
    pub(crate) whole: u64,
    /// The same body with the members of its parts among the steps, if all are plain structs.
    merged: Option<Box<BodyPlan<F>>>,
}

/// The fields of one struct, which have a bit each while an object is read.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) body: &'static Body,
    pub(crate) offset: usize,
    pub(crate) bits: u64,
    /// The bit of the field that this struct is, unless it is the whole.
    pub(crate) bit: u64,
}

impl Group {
    /// The groups of an object, if each key belongs to one field and there are enough bits.
    fn all(body: &'static Body) -> Option<Box<[Self]>> {
        let mut taken = 0;
        let mut group = |body: &'static Body, offset, bit| {
            let (first, len) = (taken, body.record.all.len());
            taken += len;
            let is_plain = body.arrangement == Arrangement::Keyed && body.tag.is_none();
            (is_plain && taken < 64).then(|| Self {
                body,
                offset,
                bit,
                bits: ((1 << len) - 1) << first,
            })
        };
        let own = group(body, 0, 0)?;
        let part = |member: &'static Member| {
            group(plain_part(member)?, member.field.def.offset, 1 << member.field.index())
        };
        let groups: Box<[Self]> =
            body.parts().map(part).chain([Some(own)]).collect::<Option<_>>()?;
        let names = || Self::names(&groups);
        let is_unique = |(at, name)| !names().take(at).any(|earlier| same_letters(earlier, name));
        (groups.len() == 1 || names().enumerate().all(is_unique)).then_some(groups)
    }

    fn names(groups: &[Self]) -> impl Iterator<Item = &'static str> {
        groups.iter().flat_map(|group| group.body.own()).flat_map(Member::names)
    }

    fn bit_of(&self, index: usize) -> u64 {
        1 << (self.bits.trailing_zeros() as usize + index)
    }
}

/// The body of a struct that is flattened or embedded in place, with nothing to do around it.
fn plain_part(member: &'static Member) -> Option<&'static Body> {
    let model = member.node.model();
    let body = match (&member.role, &model.form) {
        (Role::Inlined(body), Form::Struct(_)) if body.ty == model.ty => body,
        (Role::Flattened, Form::Struct(body)) => body,
        _ => return None,
    };
    let is_secret = member.field.is_secret() || model.ty.is_secret();
    let is_checked = model.validates || body.refusal.is_some() || body.denies_unknown;
    (is_plain(member) && !is_secret && !is_checked && body.parts().next().is_none()).then_some(body)
}

pub(crate) struct Step<F: Dialect> {
    pub(crate) key: F::Key,
    /// That of the field's type, or [`Op::Special`] if the member has a validator or a form of its own.
    pub(crate) op: Op,
    /// Among those of its plan's groups.
    pub(crate) bit: u64,
    /// Of the field.
    pub(crate) index: usize,
    pub(crate) offset: usize,
    pub(crate) link: Link<F>,
    pub(crate) member: &'static Member,
}

pub(crate) struct Part<F: Dialect> {
    pub(crate) step: Step<F>,
    /// The members of an embedded struct.
    pub(crate) inlined: Option<BodyPlan<F>>,
}

impl<F: Dialect> Step<F> {
    fn new(member: &'static Member, borrowing: Borrowing) -> Self {
        let field = member.field;
        let link = Link::new(member.node.model(), borrowing.to(field.ty(), field.def.lends));
        let (op, link) = match (is_plain(member), field.has_rules()) {
            (true, false) => (link.op, link),
            (true, true) if F::HAS_FAST_PATH => (link.op, Readers::with_rules(link, member)),
            _ => (Op::Special, link),
        };
        Self {
            key: F::key(Some(member.key)),
            bit: 0,
            op,
            index: field.index(),
            offset: field.def.offset,
            link,
            member,
        }
    }
}

impl<F: Dialect> BodyPlan<F> {
    fn new(body: &'static Body, borrowing: Borrowing) -> Self {
        let part = |member: &'static Member| {
            let step = Step::new(member, borrowing);
            let inlined = match &member.role {
                Role::Inlined(inner) => Some(Self::new(inner, step.link.borrowing)),
                _ => None,
            };
            Part { step, inlined }
        };
        let parts: Box<[Part<F>]> = body.parts_in_turn().map(part).collect();
        let grouped = Group::all(body).map(|groups| Self::grouped(body, groups, borrowing));
        match grouped {
            Some(plan) if parts.is_empty() => plan,
            merged => {
                let steps = body.own().map(|member| Step::new(member, borrowing)).collect();
                Self { parts, merged: merged.map(Box::new), ..Self::of_steps(body, steps) }
            }
        }
    }

    fn of_steps(body: &'static Body, mut steps: Box<[Step<F>]>) -> Self {
        let names = Names::new(steps.iter().map(|step| step.member.names()).enumerate());
        for (at, step) in steps.iter_mut().enumerate() {
            // A key that two claim goes to the first, also where the second is expected.
            if names.find_exactly(step.member.key.as_bytes()) != Some(at) {
                step.key = F::key(None);
            }
        }
        let (blanks, (parts, groups)) = (Blanks::new(&steps), Default::default());
        let order = KeyOrder::new(steps.len());
        Self { steps, body, names, blanks, order, parts, groups, whole: 0, merged: None }
    }

    /// The plan whose steps are the members of all `groups`, in the order they are written in.
    fn grouped(body: &'static Body, groups: Box<[Group]>, borrowing: Borrowing) -> Self {
        let mut steps = Vec::with_capacity(body.members.len());
        let mut add = |group: &Group, member: &'static Member, borrowing| {
            let step = Step::new(member, borrowing);
            steps.push(Step {
                bit: group.bit_of(step.index),
                offset: group.offset + step.offset,
                ..step
            });
        };
        for member in &body.members {
            let field = member.field;
            match groups.iter().find(|group| group.bit == 1 << field.index()) {
                Some(part) => {
                    let borrowing = borrowing.to(field.ty(), field.def.lends);
                    part.body.own().for_each(|inner| add(part, inner, borrowing));
                }
                None if member.is_own() => add(&groups[groups.len() - 1], member, borrowing),
                None => {}
            }
        }
        let whole = groups.iter().fold(0, |bits, group| bits ^ group.bits ^ group.bit);
        Self { groups, whole, ..Self::of_steps(body, steps.into()) }
    }

    /// Whether each key belongs to one step, so that an object can be read in one pass.
    pub(crate) fn is_flat(&self) -> bool {
        self.merged.is_some() || self.parts.is_empty() && self.body.tag.is_none()
    }

    /// The plan for that pass.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn flat(&self) -> &Self {
        self.merged.as_deref().unwrap_or(self)
    }
}

pub(crate) struct EnumPlan<F: Dialect> {
    pub(crate) variants: &'static Variants,
    /// One for each variant, at that variant's index.
    pub(crate) bodies: Box<[BodyPlan<F>]>,
    /// One for each variant.
    pub(crate) contents: Box<[Content]>,
    pub(crate) tag: F::Key,
    pub(crate) content: F::Key,
    /// What is tried in turn in each [`Setting`], if any variant is untagged.
    pub(crate) attempts: [Box<[Attempt]>; 3],
    pub(crate) model: &'static Model,
    pub(crate) borrowing: Borrowing,
    #[cfg(feature = "serde_json")]
    pub(crate) is_json_value: bool,
}

/// What the interpreter finds in a variant that it can build in the enum's own memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    Nothing,
    /// The one field, which is the first step.
    Value,
    /// A body that has groups.
    Object,
    Tuple,
    /// It is left to the general path.
    Other,
}

impl Content {
    fn of<F: Dialect>(case: &Case, plan: &BodyPlan<F>, tagging: Tagging) -> Self {
        let (body, payload) = (plan.body, case.variant.def.payload);
        let takes_tag = matches!(tagging, Tagging::Internal(tag) if has_member(plan, tag));
        let is_plain = case.serde.is_none() && body.refusal.is_none() && !takes_tag;
        match (body.arrangement, &*plan.steps, body.record.all.len()) {
            _ if !is_plain || !fits(payload, body.ty.layout()) => Self::Other,
            (Arrangement::Unit, _, 0) if case.is_unit() => Self::Nothing,
            (Arrangement::Newtype, [only], 1)
                if only.op != Op::Special && !only.member.field.is_secret() =>
            {
                Self::Value
            }
            (Arrangement::Keyed, ..) if !plan.flat().groups.is_empty() => Self::Object,
            (Arrangement::Positional, ..) => Self::Tuple,
            _ => Self::Other,
        }
    }
}

/// Whether a member of the variant, or of the struct that is its one field, could take `key`.
fn has_member<F: Dialect>(plan: &BodyPlan<F>, key: &str) -> bool {
    let body = match (plan.body.arrangement, &*plan.steps) {
        (Arrangement::Newtype, [only]) => match &only.member.node.model().form {
            Form::Struct(inner) => inner,
            _ => return false,
        },
        _ => plan.body,
    };
    Group::all(body).is_some_and(|groups| Group::names(&groups).any(|name| same_letters(name, key)))
}

impl<F: Dialect> EnumPlan<F> {
    pub(super) fn new(
        model: &'static Model,
        variants: &'static Variants,
        borrowing: Borrowing,
    ) -> Self {
        let [tag, content] = variants.keys;
        let settings = [Setting::Alone, Setting::AmongOtherKeys, Setting::AmongOwnKeys];
        let bodies: Box<[_]> =
            variants.cases.iter().map(|case| BodyPlan::new(&case.body, borrowing)).collect();
        let content_of = |(case, plan)| Content::of(case, plan, variants.tagging);
        Self {
            variants,
            contents: variants.cases.iter().zip(&bodies).map(content_of).collect(),
            bodies,
            model,
            borrowing,
            #[cfg(feature = "serde_json")]
            is_json_value: model.ty.0.role == crate::descriptor::Role::JsonValue,
            tag: F::key(Some(tag)),
            content: F::key(Some(content)),
            attempts: settings.map(|setting| variants.attempts(model, setting).into()),
        }
    }
}
