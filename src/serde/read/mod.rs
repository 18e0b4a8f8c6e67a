//! Reading a value with the calls that serde's derive makes for its type.
//!
//! Most forms are read straight into place. A deserializer cannot rewind, so whatever has to be
//! looked at twice is recorded in a [`Buffer`], for the general reader.

mod adjacent;
mod body;
mod collections;
mod errors;
mod fast;
mod ignored;
mod leaf;
mod plan;
mod variants;

use core::cell::Cell;
use core::fmt;
use core::panic::Location;

use ::serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

use super::buffer::{Buffer, Buffered, Request};
use super::own::{self, Caller, Scope};
use super::primitive::{Primitive, match_primitive};
use super::readability;
use crate::codec::depth::Depth;
use crate::codec::plan::Program;
use crate::codec::read::{Options, Parser, Scratch};
use crate::codec::root::{Input, Root};
use crate::depth::{DEFAULT_STACK, StackScope};
use crate::descriptor::attr::find_attr;
use crate::descriptor::shape::Shape;
use crate::descriptor::{Role, flag};
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::body::Override;
use crate::wire::check::Borrowing;
use crate::wire::draft::wrap;
use crate::wire::variants::{Tagging, Variants};
use crate::wire::{Form, SerdeHook, Side};
use crate::{Any, BorrowFrom, Error, Kind, Reflect, Registry, Type};
use errors::expecting;
pub(super) use errors::{fail, inside};
pub(super) use plan::Note;
use plan::{Link, Plan};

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

/// What the caller chooses.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Settings<'r> {
    pub(super) registry: Option<&'r Registry>,
    /// See [`Seed::old_forms`](super::Seed::old_forms).
    pub(super) reads_old_forms: bool,
}

/// What holds for a whole input.
#[derive(Clone, Copy)]
struct Context<'c> {
    settings: Settings<'c>,
    /// Whether the format has accepted the start of the current value. See [`Reader::guarded`].
    is_accepted: &'c Cell<bool>,
}

/// What is passed down to each part of a value.
///
/// Invariant: its links come from a [`Root`] for `'de`.
#[derive(Clone, Copy)]
struct Reader<'c, 'de> {
    context: &'c Context<'c>,
    depth: Depth,
    input: Input<'de>,
}

/// Fills `slot` with a value that borrows nothing from the input.
#[inline]
pub(super) fn owned<'s, 'de, D: Deserializer<'de>>(
    slot: Slot<'s>,
    settings: Settings<'_>,
    caller: Caller,
    deserializer: D,
) -> Result<Filled<'s>, D::Error> {
    let context = Context { settings, is_accepted: &Cell::new(false) };
    let root = Root::owned(slot);
    Reader::new(&context, super::DEEPEST, root.input()).root(root, caller, deserializer)
}

#[inline]
pub(super) fn borrowed<'de, T, D>(caller: Caller, deserializer: D) -> Result<T, D::Error>
where
    T: Reflect + BorrowFrom<'de>,
    D: Deserializer<'de>,
{
    let context = Context { settings: Settings::default(), is_accepted: &Cell::new(false) };
    Root::borrowed(|root| {
        Reader::new(&context, super::DEEPEST, root.input()).root(root, caller, deserializer)
    })
}

impl<'c, 'de> Reader<'c, 'de> {
    fn new(context: &'c Context<'c>, depth: Depth, input: Input<'de>) -> Self {
        Self { context, depth, input }
    }

    #[inline]
    fn root<'s, D: Deserializer<'de>>(
        self,
        root: Root<'s, 'de>,
        caller: Caller,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let structure = own::for_reading(root.ty(), caller);
        let (slot, link, largest) = match structure {
            Some((twin, _)) => root.open_as(twin),
            None => root.open(),
        }
        .map_err(fail)?;
        let _stack = StackScope::of(DEFAULT_STACK, largest);
        self.read(link, slot, deserializer)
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        redacting(slot, |slot| match link.note.fast {
            _ if link.note.reaches_secret => self.secret_composite(link, slot, deserializer),
            Kind::Opaque => self.composite(link, slot, deserializer),
            _ => self.fast(link, slot, deserializer),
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
        let filled = match (&plan.program, &plan.model.form) {
            (Program::Body(body), _) => self.structure(plan.model.name, body, slot, deserializer),
            _ if plan.model.reads_null_as_empty() && deserializer.is_human_readable() => {
                self.nullable(plan, slot, deserializer)
            }
            (Program::Sequence(element), _)
                if plan.model.is_bytes && !self.context.settings.reads_old_forms =>
            {
                deserializer.deserialize_byte_buf(self.elements(plan, element, slot))
            }
            (Program::Sequence(element), form) => {
                match (form, self.elements(plan, element, slot)) {
                    (Form::Array(_, len), elements) => {
                        deserializer.deserialize_tuple(*len, elements)
                    }
                    (_, elements) => deserializer.deserialize_seq(elements),
                }
            }
            (Program::Map { key, value }, _) => {
                deserializer.deserialize_map(self.entries(plan, [key, value], slot))
            }
            (Program::Enum(plan), _) if plan.is_streamed() => {
                self.variant(plan, slot, deserializer)
            }
            // The general reader runs the validators of these.
            (_, form @ (Form::Untyped | Form::Raw | Form::Numeral | Form::Enum(_))) => {
                let request = match form {
                    _ if link.ty.0.role == Role::JsonValue => {
                        Request::Untyped { has_text_keys: true }
                    }
                    Form::Untyped | Form::Raw => Request::Untyped { has_text_keys: false },
                    Form::Enum(variants) if variants.is_identifier => Request::Identifier,
                    Form::Enum(Variants {
                        tagging: Tagging::Internal(tag),
                        has_untagged: false,
                        ..
                    }) => Request::Tagged(tag),
                    _ => Request::Any,
                };
                return self.buffered(link, request, slot, deserializer);
            }
            (Program::Option(inner), _) => {
                deserializer.deserialize_option(Optional(self.place(inner, slot)))
            }
            _ => self.uncommon(link, slot, deserializer),
        }?;
        plan.model.checked(filled).map_err(fail)
    }

    /// Records a value that has to be looked at twice, and has the general reader read it.
    #[inline(never)]
    fn buffered<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        request: Request,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let (model, mut slot, mut filled) = (link.plan().model, Some(slot), None);
        let mut read = |buffer: &Buffer<'de>| {
            let read = |slot| {
                self.replaying(buffer, link.ty, |parser| parser.value(link, slot, self.depth))
            };
            slot.take().map(read).transpose().map(|read| filled = read)
        };
        let mut buffer = Buffer::new(readability::matters(model, Side::Read));
        buffer.recorder(self.depth, request).then(&mut read).deserialize(deserializer)?;
        filled.ok_or_else(|| fail(error!(Invalid, "the format gave no value for `{}`", link.ty)))
    }

    /// Has `read` read a `ty`, or the rest of one, from `buffer`.
    #[inline(never)]
    fn replaying<'s>(
        self,
        buffer: &Buffer<'de>,
        ty: Type,
        read: impl FnOnce(&mut Parser<'de, '_, Buffered>) -> Result<Filled<'s>, Error>,
    ) -> Result<Filled<'s>, Error> {
        // The general reader keeps secrets by itself.
        self.context.is_accepted.set(true);
        let (stack, mut scratch) = (StackScope::enter(), Scratch::default());
        let options = Options { registry: self.context.settings.registry, ..Options::DEFAULT };
        read(&mut Parser::new(
            buffer.start(),
            self.input,
            (),
            options,
            ty,
            stack.limit(),
            &mut scratch,
        ))
        .map_err(|error| inside(ty, error))
    }

    /// Reads a list or map that may be `null`, which a text format offers only if asked for anything.
    #[inline(never)]
    fn nullable<'s, D: Deserializer<'de>>(
        self,
        plan: &'static Plan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        match &plan.program {
            Program::Map { key, value } => {
                deserializer.deserialize_any(self.entries(plan, [key, value], slot))
            }
            Program::Sequence(element) => {
                deserializer.deserialize_any(self.elements(plan, element, slot))
            }
            _ => Err(fail(slot.ty().is_not("a list or map"))),
        }
    }

    #[inline(never)]
    fn uncommon<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let plan = link.plan();
        match &plan.program {
            Program::Interface => deserializer.deserialize_map(self.concrete(slot)),
            Program::Wrapper(inner) => {
                // A binary format may be unable to tell text from a number.
                let is_text = find_attr!(link.ty.declared(), TextOrNumber)
                    && !self.context.settings.reads_old_forms
                    && !deserializer.is_human_readable();
                let reader = self.wrapped()?;
                wrap(plan.model, slot, |slot| {
                    match is_text {
                        true => reader.buffered(inner, Request::Text, slot, deserializer),
                        false => reader.read(inner, slot, deserializer),
                    }
                    .map_err(Failure)
                })
                .map_err(Failure::into_inner)
            }
            _ => self.leaf(link, slot, deserializer),
        }
    }

    #[inline(never)]
    fn leaf<'s, D: Deserializer<'de>>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let plan = link.plan();
        match &plan.model.form {
            Form::Weak(_) => deserializer.deserialize_option(Optional(self.place(link, slot))),
            Form::Text if !matches!(link.ty.shape(), Shape::String) => match plan.borrowing {
                Borrowing::Yes => deserializer.deserialize_str(self.text(plan, slot)),
                // CBOR gives long text only to a visitor that would own it.
                Borrowing::No => deserializer.deserialize_string(self.text(plan, slot)),
            },
            Form::Scalar | Form::Text => primitive(link.ty.kind(), slot, deserializer),
            Form::Displayed => match plan.model.compact {
                Some(compact) => self.by_own_impl(compact, plan, slot, deserializer),
                None if plan.model.is_bytes
                    && !self.context.settings.reads_old_forms
                    && !deserializer.is_human_readable() =>
                {
                    deserializer.deserialize_bytes(leaf::Parsed(plan.model, slot))
                }
                None => deserializer.deserialize_string(leaf::Parsed(plan.model, slot)),
            },
            Form::Serde(hook) => self.by_own_impl(*hook, plan, slot, deserializer),
            Form::Refused(error) => Err(fail(error.clone())),
            _ => Err(fail(slot.ty().is_not("a type that can be read"))),
        }
    }

    #[inline(never)]
    fn overriding<'s, D: Deserializer<'de>>(
        self,
        overriding: Override,
        borrowing: Borrowing,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        redacting(slot, |slot| match overriding {
            Override::Serde(hook) => self.by_hook(hook, borrowing, slot, deserializer),
            Override::Quoted => leaf::Quoted(slot).deserialize(deserializer),
        })
    }

    fn by_own_impl<'s, D: Deserializer<'de>>(
        self,
        hook: SerdeHook,
        plan: &Plan,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let _scope = Scope::inside(slot.ty(), Side::Read);
        self.by_hook(hook, plan.borrowing, slot, deserializer)
    }

    #[inline(never)]
    fn by_hook<'s, D: Deserializer<'de>>(
        self,
        hook: SerdeHook,
        borrowing: Borrowing,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let ty = self.wrapped().map(|_| slot.ty())?;
        hook.read((self.input, borrowing), slot, deserializer)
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

/// The slot of an option with the link to its payload, or a weak pointer's with its own.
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
            Kind::Weak => reader.dangling(slot, deserializer),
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
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, Failure<D::Error>> {
        if deserializer.is_human_readable() {
            ignored::Ignored::deserialize(deserializer).map_err(Failure)?;
        } else {
            let target = slot.ty().held().ok_or_else(|| slot.ty().is_not("a weak pointer"))?;
            Any::build(target, |slot| {
                self.root(Root::owned(slot), Location::caller(), deserializer).map_err(Failure)
            })?;
        }
        Ok(slot.default()?)
    }
}
