//! Reading untagged enums, by trying their variants in turn.
//!
//! Trying one variant after another reads nested values again, which would take exponential
//! time. So while a search lasts, it remembers the outcome of each costly search inside it, and
//! where each long value ends.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::{mem, ptr};

use super::failure::{Failure, Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Class, Dialect, Source};
use crate::codec::linked::Readers;
use crate::codec::plan::EnumPlan;
use crate::descriptor::attr::find_attr;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::variants::{Attempt, Setting};
use crate::{Error, ErrorKind, Type};

/// Going over fewer bytes again is cheaper than remembering.
const WORTH_REMEMBERING: usize = 64;

/// The reasons of variants are given for this many enums inside one another.
const MOST_EXPLAINED: u8 = 2;

#[derive(Default)]
pub(in crate::codec) struct Search {
    /// Whether a variant is only being tried.
    pub(in crate::codec) is_quiet: bool,
    /// The searches that are open, and how many of those are giving their reasons.
    open: usize,
    explaining: u8,
    /// Counts the searches that have begun.
    begun: usize,
    memory: Option<Box<Memory>>,
}

impl Search {
    pub(super) fn is_open(&self) -> bool {
        self.open > 0
    }
}

#[derive(Default)]
struct Memory {
    /// The first attempt that did not fail, or one past the last.
    outcomes: BTreeMap<Question, usize>,
    ends: BTreeMap<usize, usize>,
}

/// All that the outcome of a search depends on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    start: usize,
    plan: usize,
    site: Site,
    available: Vec<usize>,
}

impl<F: Dialect> Parser<'_, '_, F> {
    /// Runs `read`, whose failure nobody looks at.
    #[inline(always)]
    pub(in crate::codec) fn quietly<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let was_quiet = mem::replace(&mut self.search.is_quiet, true);
        let read = read(self);
        self.search.is_quiet = was_quiet;
        read
    }

    /// Passes one value, and checks its syntax.
    #[inline]
    pub(in crate::codec) fn skip(&mut self, depth: Depth) -> Outcome {
        match self.search.open > 0 && matches!(self.input.peek(), Class::Array | Class::Object) {
            true => Readers::skip_once(self, depth),
            false => Ok(self.input.skip(depth.levels())?),
        }
    }

    pub(in crate::codec) fn skip_once(&mut self, depth: Depth) -> Outcome {
        let start = self.input.offset();
        if let Some(&end) = self.search.memory.as_ref().and_then(|memory| memory.ends.get(&start)) {
            self.input.seek(end);
            return Ok(());
        }
        self.input.skip(depth.levels())?;
        if self.search.open > 1 && self.input.offset().saturating_sub(start) > WORTH_REMEMBERING {
            self.search.memory.get_or_insert_default().ends.insert(start, self.input.offset());
        }
        Ok(())
    }

    #[inline(never)]
    pub(in crate::codec) fn untagged<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let depth = self.wrapped(depth)?;
        (self.search.open, self.search.begun) = (self.search.open + 1, self.search.begun + 1);
        let was_quiet = mem::replace(&mut self.search.is_quiet, true);
        let found = self.first_that_fits(plan, slot, site, depth);
        self.search.is_quiet = was_quiet;
        let read = match found {
            Ok(read) => read,
            Err(slot) => self.explain(plan, slot, site, depth),
        };
        self.search.open -= 1;
        if self.search.open == 0 {
            self.search.memory = None;
        }
        read
    }

    /// Gives the slot back if no variant fits.
    #[inline]
    fn first_that_fits<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        mut slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Result<Read<'s>, Slot<'s>> {
        let (start, attempts) = (self.input.offset(), self.attempts(plan, site));
        let mut position = self.recall(plan, site);
        while position < attempts.len() {
            let before = (self.search.begun, self.entries.clock);
            match self.attempt(plan, attempts[position], slot, site, depth) {
                Ok(filled) => return Ok(Ok(filled)),
                Err((_, failure)) if failure.is_fatal() => return Ok(Err(failure)),
                Err((returned, _)) => slot = returned,
            }
            position += 1;
            self.give_up(plan, site, position, start, before);
        }
        Err(slot)
    }

    /// Goes back to `start` after an attempt, and remembers its failure if it was costly.
    #[inline]
    fn give_up(
        &mut self,
        plan: &EnumPlan<F>,
        site: Site,
        next: usize,
        start: usize,
        (begun, clock): (usize, usize),
    ) {
        let is_costly = self.search.begun != begun
            || self.entries.clock != clock
            || self.input.offset().saturating_sub(start) > WORTH_REMEMBERING;
        self.rewind(start, site, clock);
        if is_costly {
            self.remember(plan, site, next);
        }
    }

    #[inline]
    fn attempts<'p>(&mut self, plan: &'p EnumPlan<F>, site: Site) -> &'p [Attempt] {
        let setting = match site {
            Site::Entries { first, .. } if self.has_sign(plan.model.keys(), first) => {
                Setting::AmongOwnKeys
            }
            Site::Entries { .. } => Setting::AmongOtherKeys,
            _ => Setting::Alone,
        };
        &plan.attempts[setting as usize]
    }

    #[inline]
    fn attempt<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        attempt: Attempt,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Result<Filled<'s>, (Slot<'s>, Failure)> {
        slot.attempt(|slot| match (attempt.case, site) {
            (Some(index), Site::Entries { first, .. }) if attempt.needs_key => {
                self.with_a_key(first, |this| this.case(plan, index, slot, site, depth))
            }
            (Some(index), _) => self.case(plan, index, slot, site, depth),
            (None, _) => self.tagged(plan, slot, site, depth),
        })
    }

    /// Fails unless `read` uses one of the entries from `first` on.
    fn with_a_key<'s>(
        &mut self,
        first: usize,
        read: impl FnOnce(&mut Self) -> Read<'s>,
    ) -> Read<'s> {
        let began = self.entries.clock;
        let filled = read(self)?;
        match self.entries.any_used_since(first, began) {
            true => Ok(filled),
            false => Err(self.fail(self.input.offset(), || error!(TypeMismatch, "it has no keys"))),
        }
    }

    fn rewind(&mut self, start: usize, site: Site, clock: usize) {
        self.input.seek(start);
        if let Site::Entries { first, .. } = site {
            self.entries.roll_back(first, clock);
        }
    }

    fn question(&mut self, plan: &EnumPlan<F>, site: Site) -> Question {
        let (site, available) = match site {
            Site::Entries { first, is_last } => {
                let available =
                    self.entries.available(first).into_iter().map(|index| index - first);
                (Site::Entries { first: 0, is_last }, available.collect())
            }
            _ => (site, Vec::new()),
        };
        Question { start: self.input.offset(), plan: ptr::from_ref(plan).addr(), site, available }
    }

    /// How many attempts are known to fail here.
    #[inline]
    fn recall(&mut self, plan: &EnumPlan<F>, site: Site) -> usize {
        if self.search.memory.is_none() {
            return 0;
        }
        let question = self.question(plan, site);
        let known =
            self.search.memory.as_ref().and_then(|memory| memory.outcomes.get(&question)).copied();
        // Those attempts used keys, which a flattened option around this goes by.
        self.entries.clock += usize::from(known.is_some());
        known.unwrap_or(0)
    }

    /// Notes that the attempts before `position` fail here, if an outer search may ask again.
    #[inline(never)]
    fn remember(&mut self, plan: &EnumPlan<F>, site: Site, position: usize) {
        if self.search.open > 1 {
            let question = self.question(plan, site);
            self.search.memory.get_or_insert_default().outcomes.insert(question, position);
        }
    }

    /// Tries each variant again, to say why it fails.
    #[cold]
    #[inline(never)]
    fn explain<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        mut slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.offset());
        if self.is_quiet() {
            return Err(Failure(None));
        }
        if site == Site::Input {
            self.at(start, |this| this.skip(depth))?;
        }
        let mut message = match find_attr!(ty.declared(), Expecting(_)) {
            Some(expected) => expected.into(),
            None => alloc::format!("no variant of `{ty}` fits"),
        };
        let is_explained = self.search.explaining < MOST_EXPLAINED;
        let mut kind = ErrorKind::Invalid;
        for &attempt in self.attempts(plan, site).iter().filter(|_| is_explained) {
            let clock = self.entries.clock;
            self.search.explaining += 1;
            let read = self.attempt(plan, attempt, slot, site, depth);
            self.search.explaining -= 1;
            let reason;
            (slot, reason) = match read {
                Ok(filled) => return Ok(filled),
                Err((_, failure)) if failure.is_fatal() => return Err(failure),
                Err((slot, failure)) => (slot, failure.0),
            };
            let name =
                attempt.case.map_or("by name", |index| plan.variants.cases[index].variant.name());
            // A variant that could not be tried may be the one that the input means.
            let is_unsupported = |it: &Error| it.kind() == ErrorKind::Unsupported;
            if reason.iter().any(|it| is_unsupported(it) || it.related().iter().any(is_unsupported))
            {
                kind = ErrorKind::Unsupported;
            }
            reason.into_iter().for_each(|reason| add_reason(&mut message, ty, name, reason));
            self.rewind(start, site, clock);
        }
        Err(self.fail(start, || Error::new(kind, message)))
    }
}

fn add_reason(message: &mut String, ty: Type, variant: &str, mut reason: Error) {
    // What one variant quotes may be meant as the secret of another.
    if ty.reaches_secret() {
        let may_quote = reason.may_quote() || !reason.path().is_empty();
        reason = reason.hidden_if(may_quote);
    }
    *reason.position_mut() = None;
    reason.related_mut().clear();
    // Writing to a string cannot fail.
    _ = write!(message, "\n  {variant}: {}", alloc::format!("{reason}").replace('\n', "\n  "));
}
