//! Reading every form in safe code: the choice among them, and wrappers, sequences and maps.

use alloc::string::String;
use core::cell::RefCell;

use super::failure::{Failure, Faults, Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, Left, Source};
use crate::codec::linked::Readers;
use crate::codec::op::Op;
use crate::codec::plan::{Link, Plan, Program, keeps_exotic};
use crate::error::{Reason, error, excerpt};
use crate::tokens::Position;
use crate::untyped::{Raw, Unknown};
use crate::value::build::assemble::wrong_length;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::check::Borrowing;
use crate::wire::draft::wrap;
use crate::wire::{Form, Model};
use crate::{Any, Error, Kind, Segment, Type};

impl<F: Dialect> Parser<'_, '_, F> {
    /// Fills `slot`, which `plan` is for, from `site`.
    #[inline(never)]
    pub(in crate::codec) fn form<'s>(
        &mut self,
        plan: &Plan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        self.hint_at(plan.model, site);
        self.input.pad();
        let start = self.input.offset();
        let read = match &plan.program {
            Program::Option(inner) => self.optional(inner, slot, site, depth),
            Program::Wrapper(inner) => Readers::wrapper(self, plan.model, inner, slot, site, depth),
            Program::Body(body) => self.body(body, slot, site, depth),
            Program::Enum(variants) => Readers::variant(self, variants, slot, site, depth),
            _ => self.leaf_or_collection(plan, slot, site, depth),
        };
        checked(plan.model, read, start)
    }

    /// These stand apart since one level can take many of the other forms, and so much stack.
    #[inline]
    fn leaf_or_collection<'s>(
        &mut self,
        plan: &Plan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match &plan.program {
            Program::Interface => Readers::rare_form(self, plan, slot, site, depth),
            &Program::Binary(binary) if const { F::IS_TOKENIZED } => {
                self.binary(binary, slot, site, depth)
            }
            _ if matches!(site, Site::Input) && self.null_as_empty(plan.model) => {
                empty(plan.model, slot)
            }
            Program::Sequence(element) if self.is_byte_string(plan.model, element, site) => {
                Readers::rare_form(self, plan, slot, site, depth)
            }
            Program::Sequence(element) => self.sequence(plan.model, element, slot, site, depth),
            Program::Map { key, value } => Readers::map(self, [key, value], slot, site, depth),
            _ => self.leaf(plan, slot, site, depth),
        }
    }

    /// Whether a sequence stands as bytes, which any sequence of `u8` takes from a public format.
    #[inline]
    fn is_byte_string(&mut self, model: &Model, element: &Link<F>, site: Site) -> bool {
        let takes_bytes = F::IS_TOKENIZED
            && element.op == Op::U8
            && element.ty.kind() == Kind::U8
            && !site.is_tail();
        model.is_bytes && self.input.peek() != Class::Array
            || takes_bytes && { self.input }.bytes().is_some()
    }

    /// Passes a `null` that stands for an empty list or map.
    #[inline]
    fn null_as_empty(&mut self, model: &Model) -> bool {
        model.reads_null_as_empty() && self.input.null()
    }

    #[inline(never)]
    fn optional<'s>(
        &mut self,
        inner: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match site {
            Site::Entries { .. } => Readers::flattened_option(self, inner, slot, site, depth),
            _ => self.whole_option(inner, slot, site, depth),
        }
    }

    #[inline]
    fn whole_option<'s>(
        &mut self,
        inner: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let is_kept =
            F::IS_TOKENIZED && { self.input }.exotic().is_some() && keeps_exotic::<F>(inner.ty);
        match matches!(site, Site::Input | Site::Quoted) && !is_kept && self.input.none()? {
            true => slot.blank().map_err(Failure::from),
            false => slot.some(|slot| self.inner(inner, slot, site, depth)),
        }
    }

    /// Reads what a value only wraps.
    #[inline]
    pub(super) fn inner<'s>(
        &mut self,
        link: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match self.wrapped(depth) {
            Ok(depth) => self.read(link, slot, site, depth),
            Err(failure) => Err(failure),
        }
    }

    #[inline(never)]
    pub(in crate::codec) fn wrapper<'s>(
        &mut self,
        model: &'static Model,
        inner: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match model.form {
            Form::Pointer(_) => slot.pointing(|slot| self.inner(inner, slot, site, depth)),
            _ => wrap(model, slot, |slot| self.inner(inner, slot, site, depth)),
        }
    }

    /// Reads `{"key": value}`.
    #[inline(never)]
    pub(super) fn interface<'s>(&mut self, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        let ty = slot.ty();
        let Some(registry) = self.options.registry else {
            return Err(error!(
                Unsupported,
                "a `{ty}` is read only with a registry; pass one to the `registry` option"
            )
            .into());
        };
        if let Site::Entries { first, .. } = site {
            let Some((concrete, value_start)) =
                self.take_entry(first, |key| registry.concrete(ty, key).transpose())
            else {
                return Err(self.fail(self.input.offset(), || {
                    error!(MissingField, "`{ty}` needs a key that names a type of the registry")
                }));
            };
            let concrete = concrete.map_err(|error| Failure::from(error).at(value_start))?;
            return self.at(value_start, |this| this.concrete(concrete, slot, depth));
        }
        let mut left = Left::default();
        let (name, key_start, depth) = self.open_single(ty, site, &mut left, depth)?;
        let at_key = |error| Failure::from(error).at(key_start);
        let name = name.ok_or_else(|| at_key(registry.lacks("")))?;
        let filled = match registry.concrete_or_unknown(ty, &name).map_err(at_key)? {
            Some(concrete) => self.concrete(concrete, slot, depth),
            None => self.unknown(name.into_owned(), slot, depth),
        }?;
        self.close_single(ty, left).map(|()| filled)
    }

    fn concrete<'s>(&mut self, concrete: Type, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        let (link, _) = Link::root(concrete, Borrowing::No)?;
        (slot.interface(concrete, |slot| self.read(link, slot, Site::Input, self.wrapped(depth)?)))
            .map_err(|failure| failure.within(|| Segment::key(concrete.object_key())))
    }

    /// Keeps the value under a `key` that names no type: JSON as its text, and any other as data.
    #[inline(never)]
    fn unknown<'s>(&mut self, key: String, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        let ty =
            if self.input.json(0, 0).is_some() { Type::of::<Raw>() } else { Type::of::<Any>() };
        let (link, _) = Link::root(ty, Borrowing::No)?;
        let data = Any::build(ty, |slot| self.inner(link, slot, Site::Input, depth))
            .map_err(|failure| failure.within(|| Segment::key(key.clone())))?;
        Ok(slot.write(Unknown::new(key, data)?)?)
    }

    /// Passes the start of an array, and gives whether an element follows and the depth left inside.
    pub(in crate::codec) fn open_array(
        &mut self,
        ty: Type,
        site: Site,
        left: &mut Left,
        depth: Depth,
    ) -> Outcome<(bool, Depth)> {
        match site {
            Site::Tail(rest) => {
                *left = rest;
                Ok((self.input.more(Bracket::Array, left)?, depth))
            }
            Site::Entries { .. } => Err(self.has_no_keys(ty)),
            _ if self.input.peek() != Class::Array => Err(self.mismatch("an array", ty)),
            _ => self.nested(depth).map(|depth| (self.input.open(Bracket::Array, left), depth)),
        }
    }

    #[inline(never)]
    fn sequence<'s>(
        &mut self,
        model: &Model,
        element: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let mut left = Left::default();
        let (mut more, depth) = self.open_array(model.ty, site, &mut left, depth)?;
        let (mut sequence, mut faults, mut index) = (slot.sequence()?, Faults::default(), 0);
        while more {
            let start = self.input.offset();
            if matches!(model.form, Form::Array(_, len) if len == index) {
                let failure = self.too_many(model.ty, index);
                self.collect(&mut faults, failure)?;
                break;
            }
            if let Err(failure) = sequence.push(|slot| self.read(element, slot, Site::Input, depth))
            {
                self.recover(&mut faults, failure.within(|| Segment::Index(index)), start, depth)?;
            }
            (more, index) = (self.more(Bracket::Array, &mut left, &mut faults)?, index + 1);
        }
        faults.finish()?;
        Ok(sequence.finish()?)
    }

    #[inline(never)]
    pub(in crate::codec) fn map<'s>(
        &mut self,
        links: [&Link<F>; 2],
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match site {
            Site::Entries { first, .. } => self.flattened_map(links, slot, first, depth),
            _ if site.is_tail() || self.input.peek() != Class::Object => {
                Err(self.mismatch("an object", slot.ty()))
            }
            _ => self.whole_map(links, slot, depth),
        }
    }

    fn whole_map<'s>(&mut self, links: [&Link<F>; 2], slot: Slot<'s>, depth: Depth) -> Read<'s> {
        let (depth, mut map, mut faults) =
            (self.nested(depth)?, slot.default()?, Faults::default());
        let mut left = Left::default();
        let mut more = self.input.open(Bracket::Object, &mut left);
        while more {
            let start = self.input.offset();
            if let Err(failure) = self.map_entry(links, &mut map, depth) {
                self.pass_entry(&mut faults, failure, start, depth)?;
            }
            more = self.more(Bracket::Object, &mut left, &mut faults)?;
        }
        faults.finish().map(|()| map)
    }

    #[cold]
    fn pass_entry(
        &mut self,
        faults: &mut Faults,
        failure: Failure,
        start: usize,
        depth: Depth,
    ) -> Outcome {
        self.collect(faults, failure)?;
        self.input.seek(start);
        let passed = self.input.key().map_err(Failure::from).and_then(|_| self.skip(depth));
        passed.or_else(|failure| self.collect(faults, failure))
    }

    /// Reads a key, its colon and its value into `map`.
    pub(in crate::codec) fn map_entry(
        &mut self,
        [key, value]: [&Link<F>; 2],
        map: &mut Filled<'_>,
        depth: Depth,
    ) -> Outcome {
        let start = self.input.offset();
        self.input.start_key()?;
        let site = if key.op == Op::String { Site::Input } else { self.key_site() };
        let this = RefCell::new(&mut *self);
        let inserted = map.value_mut().0.insert_entry_with(
            |slot| this.borrow_mut().read(key, slot, site, depth),
            |slot| {
                let mut this = this.borrow_mut();
                this.input.end_key()?;
                this.read(value, slot, Site::Input, depth)
            },
        );
        match inserted {
            Ok(true) => self.allow_repeated_key(start, key),
            Ok(false) => Ok(()),
            Err(failure) => Err(self.in_entry(failure, start, key)),
        }
    }

    /// How to read the key that is next. In a public format any value can be one.
    #[inline]
    pub(in crate::codec) fn key_site(&mut self) -> Site {
        let is_value = F::IS_TOKENIZED && !(F::SELF_DESCRIBING && self.input.peek() == Class::Text);
        if is_value { Site::Input } else { Site::Key }
    }

    /// Fails if the options deny that the key at `start`, which `link` reads, came before.
    pub(in crate::codec) fn allow_repeated_key(&self, start: usize, link: &Link<F>) -> Outcome {
        match self.options.denies_repeated_keys {
            true => Err(self.repeated_map_key(start).hidden_if(link.ty.reaches_secret())),
            false => Ok(()),
        }
    }

    /// Says that `failure` arose in the entry at `start`, whose key `link` reads.
    #[cold]
    pub(in crate::codec) fn in_entry(
        &mut self,
        failure: Failure,
        start: usize,
        link: &Link<F>,
    ) -> Failure {
        self.hint_at(link.plan().model, Site::Input);
        self.under_key(failure, start, link.ty.kind().is_integer())
            .hidden_if(link.ty.reaches_secret())
    }

    /// Says that `failure` arose under the key at `start`, which is an index if it `may_be` one.
    #[cold]
    pub(in crate::codec) fn under_key(
        &self,
        failure: Failure,
        start: usize,
        may_be: bool,
    ) -> Failure {
        let Some(key) = failure.0.as_ref().and_then(|_| self.input.spelling_at(start)) else {
            return failure;
        };
        failure.under(&key, may_be)
    }

    /// The same where it is not yet known what the key is for, so that it may be a secret.
    #[cold]
    pub(in crate::codec) fn under_unread_key(&self, failure: Failure, start: usize) -> Failure {
        match self.input.name_at(start) {
            Some(key) if !self.root.reaches_secret() => {
                failure.within(|| Segment::field(key.into_owned()))
            }
            _ => failure,
        }
    }

    #[cold]
    pub(in crate::codec) fn repeated_map_key(&self, start: usize) -> Failure {
        self.repeated(&self.input.spelling_at(start).unwrap_or_default(), start)
    }

    #[cold]
    pub(in crate::codec) fn repeated(&self, key: &str, start: usize) -> Failure {
        self.fail(start, || given_twice(key))
    }

    /// The same for the key of a member or a tag.
    #[cold]
    pub(in crate::codec) fn repeated_member(&self, key: &'static str, start: usize) -> Failure {
        Failure(self.repeated(key, start).0.map(|error| error.because(|| Reason::RepeatedKey(key))))
    }

    /// Fails at the element that is one more than the `expected` ones.
    #[cold]
    pub(in crate::codec) fn too_many(&self, ty: Type, expected: usize) -> Failure {
        match self.input.describe() {
            Some(_) => self.fail(self.input.offset(), || wrong_length(ty, expected, "more")),
            None => self.input.unexpected("a value").into(),
        }
    }

    #[cold]
    pub(in crate::codec) fn too_few(
        &self,
        ty: Type,
        expected: usize,
        found: usize,
        start: usize,
    ) -> Failure {
        self.fail(start, || {
            wrong_length(ty, expected, found).because(|| Reason::TooFew { expected, found })
        })
    }

    #[cold]
    pub(in crate::codec) fn has_no_keys(&self, ty: Type) -> Failure {
        self.fail(self.input.offset(), || Position::Flattened.refusal(&format_args!("`{ty}`")))
    }
}

#[cold]
pub(super) fn given_twice(key: &str) -> Error {
    error!(Duplicate, "the key {:?} is given twice", excerpt(key))
}

fn empty<'s>(model: &Model, slot: Slot<'s>) -> Read<'s> {
    Ok(model.empty(slot)?)
}

/// Runs the type's validators on what was read at `start`, and gives any error its place.
#[inline]
fn checked<'s>(model: &Model, read: Read<'s>, start: usize) -> Read<'s> {
    read.and_then(|filled| Ok(model.checked(filled)?))
        .map_err(|failure| failure.at(start).hidden_if(model.is_secret))
}
