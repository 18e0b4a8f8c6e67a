//! Reading a value with the calls that serde's derive makes for its type.
//!
//! Most forms are read straight into place. A deserializer cannot rewind, so whatever has to be
//! looked at twice is recorded in a [`Buffer`], for the general reader.

mod adjacent;
mod body;
mod collections;
mod ignored;
mod leaf;
mod plain;
mod variants;

use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use ::serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

use super::buffer::{Buffer, Buffered};
use super::plan::{Link, Override, Plan};
use super::primitive::{Primitive, match_primitive};
use crate::codec::depth::Depth;
use crate::codec::read::{Options, Parser, Scratch};
use crate::depth::{DEFAULT_STACK, StackScope};
use crate::descriptor::attr::find_attr;
use crate::descriptor::flag;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::check::{Borrowing, readable};
use crate::wire::draft::wrap;
use crate::wire::variants::{Tagging, Variants};
use crate::wire::{Form, SerdeHook, Side};
use crate::{Any, BorrowFrom, Error, Kind, Reflect, Registry, Type};

/// A format's error, in the form that the functions which fill slots need.
pub(super) struct Failure<E>(pub(super) E);

impl<E: de::Error> From<Error> for Failure<E> {
    #[cold]
    fn from(error: Error) -> Self {
        Self(fail(error))
    }
}

impl<E> Failure<E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn into_inner(self) -> E {
        self.0
    }
}

#[cold]
pub(super) fn fail<E: de::Error>(error: Error) -> E {
    E::custom(super::worded(error))
}

/// What holds for a whole input.
#[derive(Clone, Copy)]
struct Context<'c> {
    registry: Option<&'c Registry>,
    /// Whether the format has accepted the start of the current value. See [`Reader::guarded`].
    is_accepted: &'c Cell<bool>,
}

/// What is passed down to each part of a value.
///
/// Invariant: where `borrowing` allows it, `'de` outlives the lifetimes of the type being read.
#[derive(Clone, Copy)]
struct Reader<'c, 'de> {
    context: &'c Context<'c>,
    depth: Depth,
    borrowing: Borrowing,
    input: PhantomData<fn(&'de ()) -> &'de ()>,
}

/// Fills `slot` with a value that borrows nothing from the input.
#[inline]
pub(super) fn owned<'s, 'de, D: Deserializer<'de>>(
    slot: Slot<'s>,
    registry: Option<&Registry>,
    deserializer: D,
) -> Result<Filled<'s>, D::Error> {
    let context = Context { registry, is_accepted: &Cell::new(false) };
    Reader::new(&context, super::DEEPEST, Borrowing::No).root(slot, deserializer)
}

#[inline]
pub(super) fn borrowed<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: Reflect + BorrowFrom<'de>,
    D: Deserializer<'de>,
{
    let context = Context { registry: None, is_accepted: &Cell::new(false) };
    Slot::make(|slot| {
        Reader::new(&context, super::DEEPEST, Borrowing::Yes).root(slot, deserializer)
    })
}

impl<'c, 'de> Reader<'c, 'de> {
    fn new(context: &'c Context<'c>, depth: Depth, borrowing: Borrowing) -> Self {
        Self { context, depth, borrowing, input: PhantomData }
    }

    #[inline]
    fn root<'s, D: Deserializer<'de>>(
        self,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let largest = readable(slot.ty(), self.borrowing).map_err(fail)?;
        let _stack = StackScope::of(DEFAULT_STACK, largest);
        self.read(&Plan::of(slot.ty(), Side::Read).own, slot, deserializer)
    }

    /// The reader of elements, entries or fields.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nested<E: de::Error>(self) -> Result<Self, E> {
        self.context.is_accepted.set(true);
        Ok(Self { depth: self.depth.measured_nested().map_err(fail)?, ..self })
    }

    /// The reader of what a value only wraps.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn wrapped<E: de::Error>(self) -> Result<Self, E> {
        self.context.is_accepted.set(true);
        Ok(Self { depth: self.depth.measured_wrapped().map_err(fail)?, ..self })
    }

    /// The reader of a part that may borrow only if `is_proven`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn borrowing_if(self, is_proven: bool) -> Self {
        Self { borrowing: if is_proven { self.borrowing } else { Borrowing::No }, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        redacting(slot, |slot| match (link.primitive, link.plain) {
            _ if link.reaches_secret => self.secret_composite(link, slot, deserializer),
            (Kind::Opaque, Kind::Opaque) => self.composite(link, slot, deserializer),
            (Kind::Opaque, _) => self.plain(link, slot, deserializer),
            (kind, _) => primitive(kind, slot, deserializer),
        })
    }

    #[inline(never)]
    fn secret_composite<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let read = self.guarded(link.ty, || self.composite(link, slot, deserializer));
        read.map_err(|error| if link.plan().is_secret() { redacted() } else { error })
    }

    /// Has `read` read a `ty`. A format quotes a value of the wrong kind, such as a string where a
    /// struct belongs. If that may hold a secret, the error is replaced.
    #[inline]
    fn guarded<R, E: de::Error>(
        self,
        ty: Type,
        read: impl FnOnce() -> Result<R, E>,
    ) -> Result<R, E> {
        self.context.is_accepted.set(false);
        let read = read();
        match (read, self.context.is_accepted.replace(true)) {
            (Err(_), false) if ty.reaches_secret() => {
                Err(fail(error!(TypeMismatch, "expected a `{ty}`; what was found may be a secret")))
            }
            (read, _) => read,
        }
    }

    #[inline(never)]
    fn composite<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let plan = link.plan();
        if let Some(overriding) = link.overriding {
            return self.overriding(overriding, slot, deserializer);
        }
        let filled = match &plan.model.form {
            Form::Struct(_) => self.structure(plan, slot, deserializer),
            _ if plan.model.reads_null_as_empty() && deserializer.is_human_readable() => {
                self.nullable(plan, slot, deserializer)
            }
            Form::Sequence(_) => deserializer.deserialize_seq(self.elements(plan, slot)),
            Form::Array(_, len) => deserializer.deserialize_tuple(*len, self.elements(plan, slot)),
            Form::Map { .. } => deserializer.deserialize_map(self.entries(plan, slot)),
            // The general reader runs the validators of these.
            Form::Untyped | Form::Raw => return self.buffered(plan, slot, deserializer),
            Form::Enum(variants)
                if plan.has_untagged
                    || variants.is_identifier
                    || matches!(variants.tagging, Tagging::Internal(_)) =>
            {
                return self.buffered(plan, slot, deserializer);
            }
            Form::Enum(variants) => self.variant(plan, variants, slot, deserializer),
            Form::Option(_) => {
                deserializer.deserialize_option(Optional(self.place(&plan.inner, slot)))
            }
            _ => self.uncommon(plan, slot, deserializer),
        }?;
        plan.model.checked(filled).map_err(fail)
    }

    /// Records a value that has to be looked at twice, and has the general reader read it.
    #[inline(never)]
    fn buffered<'s, D: Deserializer<'de>>(
        self,
        plan: &'static Plan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let mut buffer = Buffer::new(deserializer.is_human_readable());
        let recorder = match &plan.model.form {
            Form::Enum(variants) if variants.is_identifier => buffer.name_recorder(self.depth),
            Form::Enum(Variants { tagging: Tagging::Internal(tag), .. }) if !plan.has_untagged => {
                buffer.recorder(self.depth, Some(tag))
            }
            _ => buffer.recorder(self.depth, None),
        };
        recorder.deserialize(deserializer)?;
        let link = plan.buffered(self.borrowing);
        self.replaying(&buffer, plan.model.ty, |parser| parser.value(link, slot, self.depth))
    }

    /// Has `read` read a `ty`, or the rest of one, from `buffer`.
    #[inline(never)]
    fn replaying<'s, E: de::Error>(
        self,
        buffer: &Buffer<'de>,
        ty: Type,
        read: impl FnOnce(&mut Parser<'de, '_, Buffered>) -> Result<Filled<'s>, Error>,
    ) -> Result<Filled<'s>, E> {
        // The general reader keeps secrets by itself.
        self.context.is_accepted.set(true);
        let (stack, mut scratch) = (StackScope::enter(), Scratch::default());
        let options = Options { registry: self.context.registry, ..Options::default() };
        read(&mut Parser::new(buffer.start(), (), options, ty, stack.limit(), &mut scratch))
            .map_err(fail)
    }

    /// Reads a list or map that may be `null`, which a text format offers only if asked for anything.
    #[inline(never)]
    fn nullable<'s, D: Deserializer<'de>>(
        self,
        plan: &'static Plan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match plan.model.form {
            Form::Map { .. } => deserializer.deserialize_any(self.entries(plan, slot)),
            _ => deserializer.deserialize_any(self.elements(plan, slot)),
        }
    }

    #[inline(never)]
    fn uncommon<'s, D: Deserializer<'de>>(
        self,
        plan: &'static Plan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match &plan.model.form {
            Form::Pointer(target) if target.ty.kind() == Kind::Interface => {
                deserializer.deserialize_map(self.concrete(slot))
            }
            Form::Pointer(_) | Form::Cell(_) | Form::Proxy(_) => {
                let reader = self.inside(plan)?;
                wrap(plan.model, slot, |slot| {
                    reader.read(&plan.inner, slot, deserializer).map_err(Failure)
                })
                .map_err(Failure::into_inner)
            }
            Form::Weak(_) => {
                deserializer.deserialize_option(Optional(self.place(&plan.inner, slot)))
            }
            Form::Numeral => deserializer.deserialize_any(leaf::Number(slot)),
            Form::Text => deserializer.deserialize_str(self.text(slot)),
            Form::Displayed => match plan.model.compact_code() {
                Some(compact) => compact.read(slot, deserializer),
                None => deserializer.deserialize_str(leaf::Parsed(slot)),
            },
            Form::Serde(hook) => self.by_hook(*hook, slot, deserializer),
            Form::Refused(error) => Err(fail(error.clone())),
            _ => Err(fail(slot.ty().is_not("a type that can be read"))),
        }
    }

    /// The reader of what a pointer, cell or proxy stands for.
    fn inside<E: de::Error>(self, plan: &Plan) -> Result<Self, E> {
        self.borrowing_if(!matches!(plan.model.form, Form::Proxy(_))).wrapped()
    }

    #[inline(never)]
    fn overriding<'s, D: Deserializer<'de>>(
        self,
        overriding: Override,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match overriding {
            Override::Serde(hook) => self.by_hook(hook, slot, deserializer),
            Override::Quoted => leaf::Quoted(slot).deserialize(deserializer),
        }
    }

    #[inline(never)]
    fn by_hook<'s, D: Deserializer<'de>>(
        self,
        hook: SerdeHook,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let ty = self.wrapped().map(|_| slot.ty())?;
        hook.read(slot, deserializer)
            .map_err(|error| if ty.reaches_secret() { redacted() } else { error })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn place<'s>(self, link: &'static Link, slot: Slot<'s>) -> Place<'s, 'c, 'de> {
        Place { reader: self, link, slot }
    }
}

/// It has a frame of its own, which recursion does not pass through.
#[inline]
fn primitive<'s, 'de, D: Deserializer<'de>>(
    kind: Kind,
    slot: Slot<'s>,
    deserializer: D,
) -> Result<Filled<'s>, D::Error> {
    match_primitive! { kind,
        T => T::deserialize(deserializer)?.put(slot).map_err(fail),
        _ => Err(fail(slot.ty().is_not("a primitive")))
    }
}

/// Has `fill` fill `slot`. Formats quote what they refuse, so in a secret their errors are replaced.
#[cfg_attr(not(debug_assertions), inline(always))]
fn redacting<'s, E: de::Error>(
    slot: Slot<'s>,
    fill: impl FnOnce(Slot<'s>) -> Result<Filled<'s>, E>,
) -> Result<Filled<'s>, E> {
    let tag = slot.tag();
    fill(slot).map_err(|error| if tag.has(flag::SECRET) { redacted() } else { error })
}

#[cold]
fn redacted<E: de::Error>() -> E {
    fail(error!(Invalid, "").redacted())
}

/// Says what a visitor for `ty` expects.
fn expecting(ty: Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match find_attr!(ty.attrs(), Expecting(_)) {
        Some(text) => f.write_str(text),
        None => write!(f, "`{ty}`"),
    }
}

/// A slot, and the way that it is read.
struct Place<'s, 'c, 'de> {
    reader: Reader<'c, 'de>,
    link: &'static Link,
    slot: Slot<'s>,
}

impl<'s, 'de> DeserializeSeed<'de> for Place<'s, '_, 'de> {
    type Value = Filled<'s>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        self.reader.read(self.link, self.slot, deserializer)
    }
}

/// The slot of an option or weak pointer, with the link to its content.
struct Optional<'s, 'c, 'de>(Place<'s, 'c, 'de>);

impl<'s, 'de> Visitor<'de> for Optional<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.0.slot.ty(), f)
    }

    #[inline]
    fn visit_none<E: de::Error>(self) -> Result<Filled<'s>, E> {
        self.0.slot.default().map_err(fail)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Filled<'s>, E> {
        self.visit_none()
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        let Place { reader, link, slot } = self.0;
        let reader = reader.wrapped()?;
        let filled = match slot.ty().kind() {
            Kind::Weak => reader.dangling(link, slot, deserializer),
            _ => slot.some(|slot| reader.read(link, slot, deserializer).map_err(Failure)),
        };
        filled.map_err(Failure::into_inner)
    }
}

impl<'de> Reader<'_, 'de> {
    /// Nothing would keep a weak pointer's target alive, so it is read only to get past it.
    #[cold]
    fn dangling<'s, D: Deserializer<'de>>(
        self,
        target: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, Failure<D::Error>> {
        if deserializer.is_human_readable() {
            ignored::Ignored::deserialize(deserializer).map_err(Failure)?;
        } else {
            Any::build(target.ty, |slot| {
                self.borrowing_if(false).root(slot, deserializer).map_err(Failure)
            })?;
        }
        Ok(slot.default()?)
    }
}
