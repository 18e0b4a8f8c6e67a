//! A plan, flattened for the interpreter.
//!
//! Structs, tuples and short arrays that lie inside a value are laid out in line, and all that is
//! known in advance (brackets, commas, keys, tags) is joined into the texts between the values.
//!
//! A program serves at any indentation, so indented text has an instruction for each line.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::plan::{Target, WriteLink, WritePlan, WriteStep};
use crate::codec::fast::write::quoted;
use crate::codec::op::Op;
use crate::codec::text_syntax::{Ascii, TextSyntax};
use crate::descriptor::attr::{Predicate, find_attr};
use crate::descriptor::collection::{LenFn, PartsFn, PayloadFn};
use crate::descriptor::shape::{OptionShape, Shape};
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::wire::Form;
use crate::wire::Model;
use crate::wire::body::Member;
use crate::wire::body::{Arrangement, Body, Role};
use crate::wire::variants::Placement;
use crate::{Error, Segment, Type};

/// The plans and programs of one format.
pub(crate) struct WritePlans<E: TextSyntax> {
    plans: TypeCache<WritePlan<E>>,
    programs: TypeCache<Bytecode<E>>,
}

impl<E: TextSyntax> WritePlans<E> {
    pub(crate) const fn new() -> Self {
        Self { plans: TypeCache::new(), programs: TypeCache::new() }
    }
}

/// What a format keeps for a link. Only this file fills it, with the program of the link's type.
pub(crate) struct LinkNote<E: TextSyntax>(OnceRef<Bytecode<E>>);

/// What a format keeps for a variant.
pub(crate) struct CaseNote<E: TextSyntax> {
    pub(in crate::codec) program: OnceRef<Bytecode<E>>,
    pub(in crate::codec) flattened: OnceRef<Option<Bytecode<E>>>,
}

impl<E: TextSyntax> Target for E {
    type LinkNote = LinkNote<E>;
    type BodyNote = CaseNote<E>;

    #[inline]
    fn cache() -> &'static TypeCache<WritePlan<E>> {
        &E::plans().plans
    }

    fn link_note(_: &Model, _: Option<&Member>) -> LinkNote<E> {
        LinkNote(OnceRef::new())
    }

    fn body_note(_: &Body) -> CaseNote<E> {
        CaseNote { program: OnceRef::new(), flattened: OnceRef::new() }
    }
}

impl<E: TextSyntax> WriteLink<E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn program(&self) -> &'static Bytecode<E> {
        self.note.0.get_or_init(|| Bytecode::of(self.ty))
    }
}

/// Beyond these, a part gets a program of its own.
const MOST_INLINE_INSTRUCTIONS: usize = 128;
const MOST_INLINE_DEPTH: usize = 12;
const LONGEST_INLINE_ARRAY: usize = 4;

/// The program that writes one type, or one variant.
///
/// Invariant (ended): the instructions end with [`Action::End`], and none skips that.
/// Invariant (typed): each action, with its link and operand, fits the type at its offset.
/// Invariant (text): the texts are UTF-8, and a character is cut only at an [`Action::Nothing`].
pub(crate) struct Bytecode<E: TextSyntax> {
    instructions: Box<[Instruction<E>]>,
    /// How many brackets it opens at once.
    pub(in crate::codec) levels: u32,
    /// Whether the value needs the general path, which takes unsized ones too.
    pub(in crate::codec) is_other: bool,
    /// Of the value.
    pub(in crate::codec) size: usize,
    /// The way to each instruction's value.
    trails: Box<[Box<[Crumb<E>]>]>,
}

/// Writes its text, and then acts on the value at `offset`.
pub(in crate::codec) struct Instruction<E: TextSyntax> {
    pub(in crate::codec) head: Head,
    pub(in crate::codec) offset: usize,
    /// For the payload of an option, the element of a `Vec`, or else the value itself.
    pub(in crate::codec) link: &'static WriteLink<E>,
    pub(in crate::codec) operand: Operand<E>,
}

/// 32 bytes that start with the text, to be copied in one piece.
#[derive(Clone, Copy)]
#[repr(C)]
pub(in crate::codec) struct Head {
    /// In indented text it ends with a [`Line`].
    text: [u8; 28],
    pub(in crate::codec) len: u8,
    /// The program's brackets that are open at the value.
    pub(in crate::codec) levels: u8,
    pub(in crate::codec) action: Action,
    /// For the payload of an option, or the elements of a `Vec`.
    pub(in crate::codec) then: Action,
}

/// The line that starts before a head's text: the ASCII that ends the line before, or else zero,
/// and one more than the program's brackets that are open. No line starts if that is zero.
type Line = [u8; 2];

impl Head {
    /// The two parts of its [`Line`], if it has one.
    #[inline(always)]
    pub(in crate::codec) fn line(&self) -> Option<(Ascii, u32)> {
        let [.., lead, level] = self.text;
        Some((Ascii::new(lead & 0x7F), u32::from(level).checked_sub(1)?))
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(in crate::codec) enum Action {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    String,
    Option,
    Vec,
    Array,
    Map,
    Pointer,
    Enum,
    /// Runs the link's program.
    Call,
    /// Leaves the value to the general path.
    Other,
    /// Leaves a whole member to the general path, with the separator before it.
    Member,
    /// Fails if the struct or variant would not read back.
    Check,
    /// Skips the instructions of a member that is left out.
    Omit,
    /// Skips instructions that have nothing to do for an empty map.
    OmitEmpty,
    /// Asks which members of a [`Run`] are left out, and goes to the first that is not.
    Survey,
    /// Goes to the next such member and writes the separator before it, or goes past the run.
    Pick,
    /// Adds the keys of an enum's current variant to the object that is open.
    Spread,
    /// Takes over the separator of that object, and gives it back.
    Resume,
    Suspend,
    /// Starts an object whose first member is not known in advance, without writing its brace.
    Open,
    /// Writes that brace if it is still due, or else a comma.
    Separate,
    /// Writes that brace if it is still due.
    Close,
    Nothing,
    End,
}

#[derive(Clone, Copy)]
pub(in crate::codec) enum Operand<E: TextSyntax> {
    None,
    Option { get: PayloadFn, size: u32 },
    Vec(PartsFn),
    Member(&'static WriteStep<E>),
    Check(&'static Body),
    Omit { test: Predicate<bool>, skipped: u32 },
    OmitEmpty { len: LenFn, skipped: u32 },
    Run(&'static Run),
}

/// Members in a row that may each be left out. A member's bit is its place in the row.
pub(in crate::codec) struct Run {
    /// Takes the struct, and gives the bits of those that are left out.
    pub(in crate::codec) test: Predicate<u64>,
    /// The bits of the members that are laid out.
    pub(in crate::codec) members: u64,
    /// The bits of those that do not write their separator themselves.
    pub(in crate::codec) separated: u64,
    /// The index of each member's first instruction. The last is of the one after the run.
    pub(in crate::codec) starts: [u32; 65],
}

#[derive(Clone, Copy)]
enum Crumb<E: TextSyntax> {
    Member(&'static WriteStep<E>),
    Key(&'static str),
    Index(usize),
    Secret,
}

impl<E: TextSyntax> Bytecode<E> {
    #[inline]
    pub(in crate::codec) fn of(ty: Type) -> &'static Self {
        E::plans().programs.get_or_insert(ty, || {
            let link = &WritePlan::of(ty).own;
            let mut compiler = Compiler::default();
            compiler.value(link, 0);
            compiler.finish(link)
        })
    }

    /// The program for the variant at `index`, whose fields lie at these offsets in the enum.
    /// The interpreter trusts them, and runs only a program whose offsets it took from a value.
    pub(in crate::codec) fn of_variant(
        plan: &'static WritePlan<E>,
        index: usize,
        offsets: Offsets<'_, E>,
    ) -> Self {
        let mut compiler = Compiler::default();
        if compiler.variant(plan, index, offsets).is_none() {
            compiler = Compiler::default();
            compiler.emit(Action::Other, &plan.own, 0);
        }
        compiler.finish(&plan.own)
    }

    /// The same for a variant that is flattened, unless it is one for the general path.
    pub(in crate::codec) fn of_flattened(
        plan: &'static WritePlan<E>,
        index: usize,
        offsets: Offsets<'_, E>,
    ) -> Option<Self> {
        let mut compiler = Compiler::default();
        compiler.emit(Action::Resume, &plan.own, 0);
        compiler.flattened_variant(plan, index, offsets)?;
        compiler.emit(Action::Suspend, &plan.own, 0);
        Some(compiler.finish(&plan.own))
    }

    #[inline(always)]
    pub(in crate::codec) fn instructions(&self) -> &[Instruction<E>] {
        &self.instructions
    }

    /// Says that `error` arose at `instruction`.
    #[cold]
    pub(in crate::codec) fn blame(
        &self,
        error: Error,
        instruction: *const Instruction<E>,
    ) -> Error {
        let at =
            (instruction.addr() - self.instructions.as_ptr().addr()) / size_of::<Instruction<E>>();
        self.trails[at].iter().rfold(error, |error, crumb| match *crumb {
            Crumb::Member(step) => step.blame(error),
            Crumb::Key(key) => error.within(Segment::field(key)),
            Crumb::Index(index) => error.within(Segment::Index(index)),
            Crumb::Secret => error.hidden_if(true),
        })
    }
}

impl Action {
    /// The action that needs nothing but the link.
    fn of<E: TextSyntax>(link: &WriteLink<E>) -> Self {
        match link.op {
            Op::Bool => Self::Bool,
            Op::U8 => Self::U8,
            Op::U16 => Self::U16,
            Op::U32 => Self::U32,
            Op::U64 => Self::U64,
            Op::I8 => Self::I8,
            Op::I16 => Self::I16,
            Op::I32 => Self::I32,
            Op::I64 => Self::I64,
            Op::F32 => Self::F32,
            Op::F64 => Self::F64,
            Op::String => Self::String,
            Op::Array => Self::Array,
            Op::Map => Self::Map,
            Op::Pointer => Self::Pointer,
            Op::Enum => Self::Enum,
            Op::Object | Op::Tuple | Op::Newtype | Op::Vec | Op::Option => Self::Call,
            Op::Other | Op::Special => Self::Other,
        }
    }
}

/// Where each member of a body lies in the program's value.
type Offsets<'o, E> = &'o dyn Fn(&WriteStep<E>) -> usize;

/// What the next member of an object comes after.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    Member,
    /// Members that may all be left out.
    Unknown,
}

#[derive(Default)]
struct Compiler<E: TextSyntax> {
    instructions: Vec<Instruction<E>>,
    trails: Vec<Box<[Crumb<E>]>>,
    /// What the next instruction starts with.
    line: Line,
    text: String,
    trail: Vec<Crumb<E>>,
    levels: u8,
    most_levels: u8,
    /// How many values are being laid out inside one another.
    depth: usize,
}

impl<E: TextSyntax> Compiler<E> {
    fn finish(mut self, link: &'static WriteLink<E>) -> Bytecode<E> {
        self.emit(Action::End, link, 0);
        Bytecode {
            instructions: self.instructions.into(),
            levels: self.most_levels.into(),
            is_other: link.op == Op::Other,
            size: link.ty.size(),
            trails: self.trails.into(),
        }
    }

    fn emit(
        &mut self,
        action: Action,
        link: &'static WriteLink<E>,
        offset: usize,
    ) -> &mut Instruction<E> {
        let whole = core::mem::take(&mut self.text);
        let mut rest = whole.as_bytes();
        loop {
            let mut text = core::array::from_fn(|_| 0);
            let mut head = Head { text, len: 0, levels: self.levels, action, then: action };
            let mut len = rest.len().min(text.len());
            if const { E::IS_INDENTED } {
                let [room @ .., lead, level] = &mut text;
                (len, [*lead, *level]) = (len.min(room.len()), core::mem::take(&mut self.line));
            }
            text[..len].copy_from_slice(&rest[..len]);
            (head.text, head.len, rest) = (text, len as u8, &rest[len..]);
            if !rest.is_empty() {
                head.action = Action::Nothing;
            }
            self.trails.push(self.trail.as_slice().into());
            self.instructions.push(Instruction { head, offset, link, operand: Operand::None });
            if rest.is_empty() {
                let last = self.instructions.len() - 1;
                return &mut self.instructions[last];
            }
        }
    }

    /// In indented text, starts a line. It is one for a closing if `is_last`.
    #[inline]
    fn line(&mut self, is_last: bool) {
        if const { E::IS_INDENTED } {
            let lead = self.text.bytes().last().filter(u8::is_ascii).unwrap_or(0);
            self.text.truncate(self.text.len() - usize::from(lead != 0));
            if !self.text.is_empty() || self.line != Line::default() {
                self.emit(Action::Nothing, &WritePlan::of(Type::of::<()>()).own, 0);
            }
            self.line = [lead, self.levels + u8::from(!is_last)];
        }
    }

    fn within<R>(&mut self, crumb: Option<Crumb<E>>, compile: impl FnOnce(&mut Self) -> R) -> R {
        let len = self.trail.len();
        self.trail.extend(crumb);
        let result = compile(self);
        self.trail.truncate(len);
        result
    }

    /// Has `compile` lay out what an array or object holds, with its opening bracket.
    fn nested<R>(&mut self, close: Ascii, compile: impl FnOnce(&mut Self) -> R) -> R {
        self.levels += 1;
        self.most_levels = self.most_levels.max(self.levels);
        let result = compile(self);
        self.levels -= 1;
        self.text.push(close.char());
        result
    }

    fn has_room(&self) -> bool {
        self.depth < MOST_INLINE_DEPTH && self.instructions.len() < MOST_INLINE_INSTRUCTIONS
    }

    fn value(&mut self, link: &'static WriteLink<E>, offset: usize) {
        let has_room = self.has_room();
        self.depth += 1;
        self.within(link.ty.is_secret().then_some(Crumb::Secret), |this| {
            let plan = || link.plan();
            match (link.op, link.ty.shape()) {
                (Op::Object | Op::Tuple | Op::Newtype, _) if has_room => {
                    let Form::Struct(body) = &plan().model.form else { return };
                    this.check(body, link, offset);
                    if this.body(body, plan().steps(), &|step| offset + step.offset).is_none() {
                        this.emit(Action::Other, link, offset);
                    }
                }
                (Op::Array, &Shape::Array { len: len @ 1..=LONGEST_INLINE_ARRAY, .. })
                    if has_room =>
                {
                    let element = &plan().inner;
                    let at =
                        |index| (Crumb::Index(index), element, offset + index * element.ty.size());
                    this.elements((0..len).map(at));
                }
                _ => this.single(link, offset),
            }
        });
        self.depth -= 1;
    }

    /// `link` is for the struct or enum at `offset` that has this body.
    fn check(&mut self, body: &'static Body, link: &'static WriteLink<E>, offset: usize) {
        let check = |this: &mut Self| {
            this.emit(Action::Check, link, offset).operand = Operand::Check(body);
        };
        let is_by_map = body.variant.is_none() && body.clashes_only_by_unnamed_keys();
        match is_by_map.then(|| flattened_map(link.plan().steps(), offset)).flatten() {
            Some((map, offset)) => self.unless_empty(map, offset, check),
            None if body.may_be_unreadable() => check(self),
            None => {}
        }
    }

    /// Has `compile` lay out instructions that are skipped if the value is an empty map.
    fn unless_empty(
        &mut self,
        link: &'static WriteLink<E>,
        offset: usize,
        compile: impl FnOnce(&mut Self),
    ) {
        let (Op::Map, Shape::Map(map)) = (link.op, link.ty.shape()) else { return compile(self) };
        self.emit(Action::OmitEmpty, link, offset);
        let start = self.instructions.len();
        compile(self);
        let skipped = (self.instructions.len() - start) as u32;
        self.instructions[start - 1].operand = Operand::OmitEmpty { len: map.len, skipped };
    }

    /// Writes a value with one instruction.
    fn single(&mut self, link: &'static WriteLink<E>, offset: usize) {
        let (action, operand) = match (link.op, link.ty.shape()) {
            (Op::Option, &Shape::Option(OptionShape { inner, get, .. })) => {
                match u32::try_from(inner.layout.size()) {
                    Ok(size) => (Action::Option, Some(Operand::Option { get, size })),
                    Err(_) => (Action::Other, None),
                }
            }
            (Op::Vec, Shape::Vec(vec)) => (Action::Vec, Some(Operand::Vec(vec.parts))),
            _ => (Action::of(link), None),
        };
        let link = if operand.is_some() { &link.plan().inner } else { link };
        let instruction = self.emit(action, link, offset);
        instruction.head.then = Action::of(link);
        instruction.operand = operand.unwrap_or(Operand::None);
    }

    fn elements(
        &mut self,
        elements: impl Iterator<Item = (Crumb<E>, &'static WriteLink<E>, usize)>,
    ) {
        self.nested(E::CLOSE_ARRAY, |this| {
            this.text.push(E::OPEN_ARRAY.char());
            let mut is_first = true;
            for (crumb, link, offset) in elements {
                this.text.extend((!core::mem::take(&mut is_first)).then_some(E::COMMA.char()));
                this.line(false);
                this.within(Some(crumb), |this| this.value(link, offset));
            }
            if !is_first {
                this.line(true);
            }
        });
    }

    /// Lays out a struct or the content of a variant, or else leaves everything as it is.
    fn body(
        &mut self,
        body: &Body,
        steps: &'static [WriteStep<E>],
        offsets: Offsets<'_, E>,
    ) -> Option<()> {
        match (body.arrangement, steps) {
            (Arrangement::Keyed, _) => self.object(None, body, steps, offsets),
            _ if steps.iter().any(|step| step.op == Op::Special) => return None,
            (Arrangement::Positional, _) => {
                self.elements(
                    steps.iter().map(|step| (Crumb::Member(step), &step.link, offsets(step))),
                );
            }
            (Arrangement::Unit, _) => self.text.extend(E::NULL.chars()),
            (_, [only, ..]) => {
                self.within(secret(only), |this| this.value(&only.link, offsets(only)))
            }
            _ => return None,
        }
        Some(())
    }

    /// Lays out an object that starts with `tag`, which is a key and its text.
    fn object(
        &mut self,
        tag: Option<(&str, &str)>,
        body: &Body,
        steps: &'static [WriteStep<E>],
        offsets: Offsets<'_, E>,
    ) {
        self.nested(E::CLOSE_OBJECT, |this| {
            let mut after = this.tags(tag.into_iter().chain(body.tag));
            this.members(steps, offsets, &mut after);
            match (after, steps.first()) {
                (After::Nothing, _) => this.text.push(E::OPEN_OBJECT.char()),
                (After::Unknown, Some(any)) => _ = this.emit(Action::Close, &any.link, 0),
                _ => this.line(true),
            }
        });
    }

    /// Starts an object with these keys and their texts.
    fn tags<'t>(&mut self, tags: impl IntoIterator<Item = (&'t str, &'t str)>) -> After {
        let mut after = After::Nothing;
        for (key, name) in tags {
            self.key(key, &mut after, None);
            self.text.push_str(&quoted::<E>(name));
        }
        after
    }

    /// `link` is needed only after [`After::Unknown`].
    fn key(&mut self, key: &str, after: &mut After, link: Option<&'static WriteLink<E>>) {
        match (core::mem::replace(after, After::Member), link) {
            (After::Nothing, _) => self.text.push(E::OPEN_OBJECT.char()),
            (After::Unknown, Some(link)) => _ = self.emit(Action::Separate, link, 0),
            _ => self.text.push(E::COMMA.char()),
        }
        self.name(key);
    }

    /// A key without the separator before it.
    fn name(&mut self, key: &str) {
        self.line(false);
        self.text.push_str(&quoted::<E>(key));
        self.text.push(E::COLON.char());
        if const { E::IS_INDENTED } {
            self.text.push(' ');
        }
    }

    fn members(
        &mut self,
        steps: &'static [WriteStep<E>],
        offsets: Offsets<'_, E>,
        after: &mut After,
    ) {
        let mut rest = steps;
        while let [step, later @ ..] = rest {
            if let Some(len) = self.run(rest, offsets, after) {
                rest = &rest[len..];
                continue;
            }
            rest = later;
            let (link, offset, member) = (&step.link, offsets(step), step.member);
            let crumb = Some(Crumb::Member(step));
            if step.op != Op::Special {
                self.key(member.key, after, Some(link));
                self.within(crumb, |this| this.value(link, offset));
                continue;
            }
            if let Some(inner) = step.spread().filter(|_| self.has_room()) {
                self.depth += 1;
                self.within(crumb, |this| this.members(inner, &|step| offset + step.offset, after));
                self.depth -= 1;
                continue;
            }
            self.open(link, after);
            match member.omit.only_test().filter(|_| member.is_own() && step.has_own_form()) {
                Some(test) => {
                    self.emit(Action::Omit, link, offset);
                    let start = self.instructions.len();
                    self.key(member.key, &mut { *after }, Some(link));
                    self.within(crumb, |this| this.single(link, offset));
                    let skipped = (self.instructions.len() - start) as u32;
                    self.instructions[start - 1].operand = Operand::Omit { test, skipped };
                }
                None if step.is_flattened_map() => {
                    self.unless_empty(link, offset, |this| this.member(step, offset));
                }
                None if step.is_flattened_enum() => {
                    self.within(crumb, |this| _ = this.emit(Action::Spread, link, offset));
                }
                None => self.member(step, offset),
            }
        }
    }

    fn member(&mut self, step: &'static WriteStep<E>, offset: usize) {
        self.emit(Action::Member, &step.link, offset).operand = Operand::Member(step);
    }

    /// Comes before a member that may write nothing.
    fn open(&mut self, link: &'static WriteLink<E>, after: &mut After) {
        if *after == After::Nothing {
            self.emit(Action::Open, link, 0);
            *after = After::Unknown;
        }
    }

    /// Lays out the [`Run`] that starts with the first of `steps`, if one does, and gives how many
    /// steps it has.
    fn run(
        &mut self,
        steps: &'static [WriteStep<E>],
        offsets: Offsets<'_, E>,
        after: &mut After,
    ) -> Option<usize> {
        let first = steps.first().filter(|first| first.member.is_own())?;
        let &(len, test) = find_attr!(first.member.field.declared(), SkipRun(_))?;
        let bit = |step: &WriteStep<E>| step.member.field.index() - first.member.field.index();
        let is_in_run = |step: &&WriteStep<E>| bit(step) < len.into() && step.member.is_own();
        let steps = &steps[..steps.iter().take_while(is_in_run).count()];
        let mut run = Run { test, members: 0, separated: 0, starts: [0; 65] };
        self.open(&first.link, after);
        // Only the fields of a struct have the attribute, and they lie at their own offsets in it.
        self.emit(Action::Survey, &first.link, offsets(first) - first.offset);
        let mut jumps = alloc::vec![self.instructions.len() - 1];
        // The derive allows no Go option that omits beside a test, so the test alone decides.
        for step in steps {
            run.members |= 1 << bit(step);
            run.starts[bit(step)] = self.instructions.len() as u32;
            if step.has_own_form() {
                run.separated |= 1 << bit(step);
                self.name(step.member.key);
                self.within(Some(Crumb::Member(step)), |this| {
                    this.single(&step.link, offsets(step))
                });
            } else {
                self.member(step, offsets(step));
            }
            self.emit(Action::Pick, &step.link, 0);
            jumps.push(self.instructions.len() - 1);
        }
        run.starts[64] = self.instructions.len() as u32;
        let run = &*Box::leak(Box::new(run));
        jumps.into_iter().for_each(|at| self.instructions[at].operand = Operand::Run(run));
        Some(steps.len())
    }

    fn variant(
        &mut self,
        plan: &'static WritePlan<E>,
        index: usize,
        offsets: Offsets<'_, E>,
    ) -> Option<()> {
        let Form::Enum(variants) = &plan.model.form else { return None };
        let (case, steps) = (&variants.cases[index], &*plan.bodies[index].steps);
        let tag = case.tag.map(|key| (key, case.name));
        self.trail.extend(plan.own.ty.is_secret().then_some(Crumb::Secret));
        self.check(&case.body, &plan.own, 0);
        match (case.placement, steps) {
            _ if !case.is_writable() || case.serde.is_some() => return None,
            _ if case.is_bare_name() => self.text.push_str(&quoted::<E>(case.name)),
            (Placement::Alone, _) => self.body(&case.body, steps, offsets)?,
            (Placement::Under(key), _) => self.nested(E::CLOSE_OBJECT, |this| {
                let mut after = this.tags(tag);
                this.key(key, &mut after, None);
                this.within(Some(Crumb::Key(key)), |this| this.body(&case.body, steps, offsets))
                    .map(|()| this.line(true))
            })?,
            (Placement::Omitted, _) => self.object(tag, &case.body, &[], offsets),
            _ if case.body.arrangement == Arrangement::Keyed => {
                self.object(tag, &case.body, steps, offsets);
            }
            (Placement::BesideTag, [only]) if case.body.content().is_some() => {
                let (inner, offset) = (only.link.plan(), offsets(only));
                let (Op::Object, Form::Struct(body)) = (only.op, &inner.model.form) else {
                    return None;
                };
                self.trail.extend(secret(only));
                self.object(tag, body, inner.steps(), &|step| offset + step.offset);
            }
            _ => return None,
        }
        Some(())
    }

    fn flattened_variant(
        &mut self,
        plan: &'static WritePlan<E>,
        index: usize,
        offsets: Offsets<'_, E>,
    ) -> Option<()> {
        let Form::Enum(variants) = &plan.model.form else { return None };
        let (case, steps) = (&variants.cases[index], &*plan.bodies[index].steps);
        let mut after = After::Unknown;
        self.trail.extend(plan.own.ty.is_secret().then_some(Crumb::Secret));
        match (case.placement, case.tag) {
            _ if !case.is_writable() || case.serde.is_some() => return None,
            (Placement::Alone, _) => {}
            (Placement::BesideTag, Some(tag)) => {
                self.key(tag, &mut after, Some(&plan.own));
                self.text.push_str(&quoted::<E>(case.name));
            }
            _ => return None,
        }
        if case.body.arrangement == Arrangement::Keyed {
            self.members(steps, offsets, &mut after);
            return Some(());
        }
        let ([only], Some(_)) = (steps, case.body.content()) else { return None };
        let (inner, offset) = (only.link.plan(), offsets(only));
        self.trail.extend(secret(only));
        match (only.op, &inner.model.form) {
            (Op::Object, Form::Struct(Body { tag: None, .. })) => {
                self.members(inner.steps(), &|step| offset + step.offset, &mut after);
            }
            (Op::Enum, _) => _ = self.emit(Action::Spread, &only.link, offset),
            _ => return None,
        }
        Some(())
    }
}

fn secret<E: TextSyntax>(step: &WriteStep<E>) -> Option<Crumb<E>> {
    (step.member.field.is_secret() || step.link.ty.is_secret()).then_some(Crumb::Secret)
}

/// The map that is flattened into the struct at `offset`, also through other structs.
fn flattened_map<E: TextSyntax>(
    steps: &'static [WriteStep<E>],
    offset: usize,
) -> Option<(&'static WriteLink<E>, usize)> {
    steps.iter().find_map(|step| match step.is_flattened_map() {
        true => Some((&step.link, offset + step.offset)),
        false => flattened_map(step.spread()?, offset + step.offset),
    })
}

impl<E: TextSyntax> WriteStep<E> {
    fn is_flattened_map(&self) -> bool {
        matches!(self.member.role, Role::Flattened)
            && self.has_own_form()
            && self.link.op == Op::Map
    }

    fn is_flattened_enum(&self) -> bool {
        matches!(self.member.role, Role::Flattened) && self.is_plain() && self.link.op == Op::Enum
    }

    /// Whether the value is always written, and as its type says.
    fn is_plain(&self) -> bool {
        self.has_own_form() && !self.member.omit.is_possible()
    }

    /// Whether the value is written as its type says.
    #[inline]
    pub(crate) fn has_own_form(&self) -> bool {
        !self.member.is_quoted && self.member.serde.is_none()
    }

    /// The members of a struct that is flattened or embedded in place, and always written.
    fn spread(&'static self) -> Option<&'static [WriteStep<E>]> {
        if !self.is_plain() || self.link.ty.is_secret() || self.link.ty.record().is_none() {
            return None;
        }
        match (&self.member.role, &self.link.plan().model.form) {
            (Role::Inlined(_), _) => Some(&self.inlined),
            (Role::Flattened, Form::Struct(body))
                if body.arrangement == Arrangement::Keyed && body.tag.is_none() =>
            {
                Some(self.link.plan().steps())
            }
            _ => None,
        }
    }
}
