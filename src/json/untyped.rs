//! Building the untyped data that a value's JSON reads as, without that text.
//!
//! The common forms go straight from memory. The general path gives tokens for all else, which are
//! gathered in frames.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::encode::Tokens;
use super::tape::{quoted_spelling, spelling, widen};
use super::{DEFAULT_DEPTH, Decoder, secrets};
use crate::codec::block::copy_of;
use crate::codec::depth::Depth;
use crate::codec::op::Op;
use crate::codec::part::{Members, Part};
use crate::codec::text_syntax::{Fragment, TextSyntax};
use crate::codec::write::forms::GeneralWriter;
use crate::codec::write::plan::{WriteLink, WritePlan, WriteStep};
use crate::depth::{DEFAULT_STACK, StackLimit, StackScope};
use crate::error::error;
use crate::tokens::{Bracket, Leaf, Opening, Position, Push};
use crate::untyped::{KeyCache, Object};
use crate::wire::Form;
use crate::{Any, Error, Reflect, Segment, Value};

type Outcome<T = ()> = Result<T, Error>;

/// A value that the general path is in the middle of.
enum Frame {
    Whole(Option<Any>),
    Array(Vec<Any>),
    /// With the key whose value is due.
    Object(Entries<'static>, Option<String>),
}

/// The keys of an object, and a value for each.
#[derive(Default)]
struct Entries<'k> {
    keys: Vec<Cow<'k, str>>,
    values: Vec<Any>,
}

impl<'k> Entries<'k> {
    #[inline]
    fn with_capacity(len: usize) -> Self {
        Self { keys: Vec::with_capacity(len), values: Vec::with_capacity(len) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&mut self, key: Cow<'k, str>, value: Any) {
        self.keys.push(key);
        self.values.push(value);
    }

    #[inline(never)]
    fn finish(self, cache: &mut KeyCache) -> Any {
        Any::new(Object::of_keys(&self.keys, self.values, cache))
    }
}

/// It is generic, so that it is compiled only in a crate that converts.
struct Builder<E> {
    frames: Vec<Frame>,
    /// How much deeper the general path may nest.
    levels: u32,
    /// Whether serde code has written what is no JSON.
    is_broken: bool,
    stack: StackLimit,
    keys: KeyCache,
    syntax: PhantomData<E>,
}

#[inline]
pub(super) fn build(value: Value<'_>) -> Outcome<Any> {
    let stack = StackScope::of(DEFAULT_STACK, 0);
    let mut builder = Builder::<Tokens> {
        frames: Vec::new(),
        levels: 0,
        is_broken: false,
        stack: stack.limit(),
        keys: KeyCache::default(),
        syntax: PhantomData,
    };
    let data = builder.data(&WritePlan::of(value.ty()).own, value, Depth::new(DEFAULT_DEPTH))?;
    if builder.is_broken { Err(broken()) } else { Ok(data) }
}

impl<E: TextSyntax> Builder<E> {
    /// `link` is for the value's type.
    #[inline]
    fn data(&mut self, link: &WriteLink<E>, value: Value<'_>, depth: Depth) -> Outcome<Any> {
        match Part::of(value, link).filter(|_| !value.flags().is_secret()) {
            Some(part) => self.part(part, depth),
            None => self.general(link.plan(), value, depth),
        }
    }

    #[inline(never)]
    fn part(&mut self, part: Part<'_, E>, depth: Depth) -> Outcome<Any> {
        self.by_op(part, depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_op(&mut self, part: Part<'_, E>, depth: Depth) -> Outcome<Any> {
        let data = match part.link().op {
            Op::Bool => part.get::<bool>().copied().map(Any::new),
            Op::U8 => part.get::<u8>().map(integer),
            Op::U16 => part.get::<u16>().map(integer),
            Op::U32 => part.get::<u32>().map(integer),
            Op::U64 => part.get().copied().map(unsigned),
            Op::I8 => part.get::<i8>().map(integer),
            Op::I16 => part.get::<i16>().map(integer),
            Op::I32 => part.get::<i32>().map(integer),
            Op::I64 => part.get::<i64>().map(integer),
            Op::F32 => part.get().copied().and_then(single),
            Op::F64 => part.get().copied().and_then(double),
            Op::String => match part.get::<String>() {
                Some(value) => return Ok(text(value)),
                None => None,
            },
            Op::Option => match part.payload() {
                Some(payload) => return self.part(payload, depth.wrapped()?),
                None => Some(Any::empty()),
            },
            _ if part.link().ty.is_secret() => None,
            Op::Vec | Op::Array => return self.list(part, depth),
            Op::Object => return self.record(part, depth),
            Op::Map => return self.keyed_values(part, depth),
            _ => None,
        };
        data.map_or_else(|| self.rare(part, depth), Ok)
    }

    #[inline(never)]
    fn rare(&mut self, part: Part<'_, E>, depth: Depth) -> Outcome<Any> {
        let plan = part.link().plan();
        let inner = match (&plan.model.form, part.variant()) {
            _ if plan.model.is_secret => None,
            (Form::Enum(variants), Some((index, _))) => match &variants.cases[index] {
                case if case.is_writable() && case.is_bare_name() => return Ok(text(case.name)),
                _ => None,
            },
            _ if part.link().op == Op::Newtype => part.members().and_then(|it| Some(it.get(0)?.1)),
            _ => part.target(),
        };
        self.stack.check()?;
        match inner {
            Some(inner) => self.part(inner, depth.wrapped()?),
            None => self.general(plan, part.value(false), depth),
        }
    }

    #[inline(never)]
    fn general(&mut self, plan: &WritePlan<E>, value: Value<'_>, depth: Depth) -> Outcome<Any> {
        let write = |this: &mut Self| this.form(plan, value, Position::Whole, depth);
        match self.within(Frame::Whole(None), depth, write)? {
            Frame::Whole(Some(data)) => Ok(data),
            _ => Err(broken()),
        }
    }

    /// Has the general path add to `frame`.
    #[inline]
    fn within(
        &mut self,
        frame: Frame,
        depth: Depth,
        write: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<Frame> {
        let (len, levels) =
            (self.frames.len(), core::mem::replace(&mut self.levels, depth.levels()));
        self.frames.push(frame);
        write(self)?;
        self.levels = levels;
        let frame = self.frames.pop().filter(|_| self.frames.len() == len);
        frame.ok_or_else(|| error!(Invalid, "serde code has left an array or object open"))
    }

    #[inline(never)]
    fn list(&mut self, part: Part<'_, E>, depth: Depth) -> Outcome<Any> {
        let Some(elements) = part.elements() else { return self.rare(part, depth) };
        self.stack.check()?;
        let (depth, mut all) = (depth.nested()?, Vec::with_capacity(elements.len()));
        for element in elements {
            let within = |error: Error| error.within(Segment::Index(all.len()));
            all.push(self.by_op(element, depth).map_err(within)?);
        }
        Ok(Any::new(all))
    }

    #[inline(never)]
    fn keyed_values(&mut self, part: Part<'_, E>, depth: Depth) -> Outcome<Any> {
        let is_plain = |op| matches!(op, Op::String | Op::U32 | Op::U64 | Op::I32 | Op::I64);
        let Some((len, pairs)) = part.entries().filter(|_| is_plain(part.link().plan().key.op))
        else {
            return self.rare(part, depth);
        };
        self.stack.check()?;
        // A user's map may tell a wrong length.
        let (depth, mut entries) = (depth.nested()?, Entries::with_capacity(len.min(1 << 16)));
        for (key, value) in pairs {
            let text = match key.get::<String>() {
                Some(text) => Cow::Borrowed(text.as_str()),
                None => Cow::Owned(digits(key)),
            };
            let within = |error: Error| error.within(key.value(false).0.as_segment());
            entries.push(text, self.part(value, depth).map_err(within)?);
        }
        Ok(entries.finish(&mut self.keys))
    }

    #[inline(never)]
    fn record(&mut self, part: Part<'_, E>, depth: Depth) -> Outcome<Any> {
        let is_plain = |members: &Members<'_, E>| {
            let body = members.body().body;
            body.tag.is_none() && !body.may_be_unreadable()
        };
        let Some(members) = part.members().filter(is_plain) else { return self.rare(part, depth) };
        self.stack.check()?;
        let mut entries = Entries::default();
        self.add_members(&members, &mut entries, depth.nested()?)?;
        Ok(entries.finish(&mut self.keys))
    }

    /// Fills `entries`, which are empty.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_members(
        &mut self,
        members: &Members<'_, E>,
        entries: &mut Entries<'static>,
        depth: Depth,
    ) -> Outcome {
        let len = members.body().steps.len();
        if len > u128::BITS as usize {
            let add = |(step, part)| self.other_member(step, part, entries, depth);
            return members.iter().try_for_each(add);
        }
        let mut due = !u128::MAX.unbounded_shl(len as u32);
        members.omitted(|first, bits| due &= !(u128::from(bits) << first));
        *entries = Entries::with_capacity(due.count_ones() as usize);
        for first in (0..len).step_by(64) {
            for (step, part) in members.picked(first, (due >> first) as u64) {
                if step.op == Op::Special && !(step.member.is_own() && step.has_own_form()) {
                    self.other_member(step, part, entries, depth)?;
                    continue;
                }
                let data = self.by_op(part, depth).map_err(|error| step.blame(error))?;
                entries.push(Cow::Borrowed(step.member.key), data);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn other_member(
        &mut self,
        step: &WriteStep<E>,
        part: Part<'_, E>,
        entries: &mut Entries<'static>,
        depth: Depth,
    ) -> Outcome {
        let (frame, value) = (
            Frame::Object(core::mem::take(entries), None),
            part.value(step.member.field.is_secret()),
        );
        match self.within(frame, depth, |this| this.member(step, value, depth))? {
            Frame::Object(all, None) => *entries = all,
            _ => self.is_broken = true,
        }
        Ok(())
    }

    /// Puts `data` where the general path is.
    fn add(&mut self, data: Any) {
        match self.frames.last_mut() {
            Some(Frame::Whole(place @ None)) => *place = Some(data),
            Some(Frame::Array(elements)) => elements.push(data),
            Some(Frame::Object(entries, key @ Some(_))) => {
                entries.push(key.take().unwrap_or_default().into(), data)
            }
            _ => self.is_broken = true,
        }
    }

    fn add_key(&mut self, text: String) {
        match self.frames.last_mut() {
            Some(Frame::Object(_, key @ None)) => *key = Some(text),
            _ => self.is_broken = true,
        }
    }
}

/// Reads JSON that a value holds as text.
fn parse<T: Reflect>(json: &str, levels: u32) -> Outcome<T> {
    Decoder::new().max_depth(levels as usize).decode(json).map_err(secrets::without_position)
}

impl<E: TextSyntax> GeneralWriter for Builder<E> {
    type Target = E;

    fn write_linked(&mut self, link: &WriteLink<E>, value: Value<'_>, depth: Depth) -> Outcome {
        let link = if link.ty == value.ty() { link } else { &WritePlan::of(value.ty()).own };
        match Part::of(value, link).filter(|_| link.op != Op::Other && !value.flags().is_secret()) {
            Some(part) => self.part(part, depth).map(|data| self.add(data)),
            None => self.form(link.plan(), value, Position::Whole, depth),
        }
    }

    fn write_whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.write_linked(&WritePlan::of(value.ty()).own, value, depth)
    }

    fn write_quoted(&mut self, leaf: Leaf<'_>) -> Outcome {
        quoted_spelling(leaf).map(|text| self.add(Any::new(text)))
    }
}

impl<E: TextSyntax> Push for Builder<E> {
    fn value(&mut self, leaf: Leaf<'_>) -> Outcome {
        let data = match leaf {
            Leaf::Null(_) => Any::empty(),
            Leaf::Bool(value) => Any::new(value),
            Leaf::Unsigned(value, _) => unsigned(value),
            Leaf::Signed(value, _) => Any::new(value),
            Leaf::WideUnsigned(_) | Leaf::WideSigned(_) => parse(&spelling(leaf)?, 0)?,
            Leaf::F32(value) => single(value).ok_or_else(E::not_finite)?,
            Leaf::F64(value) => double(value).ok_or_else(E::not_finite)?,
            Leaf::Text(_) | Leaf::Variant(..) | Leaf::Shown(_) => Any::new(spelling(leaf)?),
            Leaf::Bytes(_) => return Err(Position::Whole.refusal(&"string of bytes")),
            Leaf::Json(json) => parse(json, self.levels)?,
        };
        self.add(data);
        Ok(())
    }

    fn text(&mut self, value: &str) {
        self.add(text(value));
    }

    fn open(&mut self, opening: Opening) {
        self.levels = self.levels.saturating_sub(1);
        self.frames.push(match opening.bracket() {
            Bracket::Array => Frame::Array(Vec::new()),
            Bracket::Object => Frame::Object(Entries::default(), None),
        });
    }

    fn close(&mut self, _: Bracket) {
        self.levels += 1;
        match self.frames.pop() {
            Some(Frame::Array(elements)) => self.add(Any::new(elements)),
            Some(Frame::Object(entries, None)) => {
                let object = entries.finish(&mut self.keys);
                self.add(object);
            }
            _ => self.is_broken = true,
        }
    }

    fn element(&mut self) {}

    fn key(&mut self, leaf: Leaf<'_>) -> Outcome {
        spelling(leaf).map(|key| self.add_key(key))
    }

    fn field(&mut self, key: &str) {
        self.add_key(key.into());
    }

    fn entries(&mut self, json: &str) -> Outcome {
        match E::classify(json) {
            Fragment::Null => {}
            Fragment::Object(_) => {
                for (key, data) in parse::<Object>(json, self.levels + 1)? {
                    self.add_key(key);
                    self.add(data);
                }
            }
            _ => return Err(Position::Flattened.refusal(&"value")),
        }
        Ok(())
    }

    fn check_stack(&self) -> Outcome {
        self.stack.check()
    }
}

#[inline(always)]
fn integer(&value: &(impl Into<i64> + Copy)) -> Any {
    Any::new(value.into())
}

#[inline(always)]
fn unsigned(value: u64) -> Any {
    i64::try_from(value).map_or_else(|_| Any::new(value), Any::new)
}

fn single(value: f32) -> Option<Any> {
    value.is_finite().then(|| Any::new(widen(value)))
}

#[inline(always)]
fn double(value: f64) -> Option<Any> {
    value.is_finite().then(|| Any::new(value))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn text(value: &str) -> Any {
    Any::new(copy_of(value))
}

/// Those of a key that is an integer.
fn digits<E: TextSyntax>(key: Part<'_, E>) -> String {
    use alloc::string::ToString;
    (key.get().map(u32::to_string))
        .or_else(|| key.get().map(u64::to_string))
        .or_else(|| key.get().map(i32::to_string))
        .or_else(|| key.get().map(i64::to_string))
        .unwrap_or_default()
}

#[cold]
fn broken() -> Error {
    error!(Syntax, "the value's serde code has written what is no JSON")
}
