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
use super::plan::EnumPlan;
use super::{Parser, Source};
use crate::error::error;
use crate::json::op::Room;
use crate::json::secrets::may_quote;
use crate::raw::attr::find_attr;
use crate::value::slot::{Filled, Slot};
use crate::wire::variants::{Attempt, Setting};
use crate::{Error, Type};

/// Going over fewer bytes again is cheaper than remembering.
const WORTH_REMEMBERING: usize = 64;

/// The reasons of variants are given for this many enums inside one another.
const MOST_EXPLAINED: u8 = 2;

#[derive(Default)]
pub(super) struct Search {
    /// Whether a variant is only being tried.
    pub(super) is_quiet: bool,
    /// The searches that are open, and how many of those are giving their reasons.
    open: usize,
    explaining: u8,
    /// Counts the searches that have begun.
    begun: usize,
    memory: Option<Box<Memory>>,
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
    source: Source,
    available: Vec<usize>,
}

impl Parser<'_, '_> {
    /// Passes one value, and checks its syntax.
    #[inline]
    pub(super) fn skip(&mut self, room: Room) -> Outcome {
        match self.search.open > 0 && matches!(self.input.peek(), b'[' | b'{') {
            true => self.skip_once(room),
            false => Ok(self.input.skip(room.levels())?),
        }
    }

    fn skip_once(&mut self, room: Room) -> Outcome {
        let start = self.input.at;
        if let Some(&end) = self.search.memory.as_ref().and_then(|memory| memory.ends.get(&start)) {
            self.input.at = end;
            return Ok(());
        }
        self.input.skip(room.levels())?;
        if self.search.open > 1 && self.input.at - start > WORTH_REMEMBERING {
            self.search.memory.get_or_insert_default().ends.insert(start, self.input.at);
        }
        Ok(())
    }

    /// Has `read` try, without making errors that cost anything.
    #[inline]
    pub(super) fn quietly<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let was_quiet = mem::replace(&mut self.search.is_quiet, true);
        let read = read(self);
        self.search.is_quiet = was_quiet;
        read
    }

    #[inline(never)]
    pub(super) fn untagged<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let room = self.wrapped(room)?;
        (self.search.open, self.search.begun) = (self.search.open + 1, self.search.begun + 1);
        let was_quiet = mem::replace(&mut self.search.is_quiet, true);
        let found = self.first_that_fits(plan, slot, source, room);
        self.search.is_quiet = was_quiet;
        let read = match found {
            Ok(read) => read,
            Err(slot) => self.explain(plan, slot, source, room),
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
        plan: &EnumPlan,
        mut slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Result<Read<'s>, Slot<'s>> {
        let (start, attempts) = (self.input.at, self.attempts(plan, source));
        let mut is_costly = false;
        for (position, &attempt) in attempts.iter().enumerate().skip(self.recall(plan, source)) {
            let (begun, clock) = (self.search.begun, self.entries.clock);
            if mem::take(&mut is_costly) {
                self.remember(plan, source, position);
            }
            match self.attempt(plan, attempt, slot, source, room) {
                Ok(filled) => return Ok(Ok(filled)),
                Err((_, failure)) if failure.is_fatal() => return Ok(Err(failure)),
                Err((returned, _)) => slot = returned,
            }
            is_costly = self.search.begun != begun
                || self.entries.clock != clock
                || self.input.at - start > WORTH_REMEMBERING;
            self.rewind(start, source, clock);
        }
        if is_costly {
            self.remember(plan, source, attempts.len());
        }
        Err(slot)
    }

    #[inline]
    fn attempts<'p>(&mut self, plan: &'p EnumPlan, source: Source) -> &'p [Attempt] {
        let setting = match source {
            Source::Entries { first, .. } if self.has_sign(plan.model.keys(), first) => {
                Setting::AmongOwnKeys
            }
            Source::Entries { .. } => Setting::AmongOtherKeys,
            _ => Setting::Alone,
        };
        &plan.attempts[setting as usize]
    }

    #[inline]
    fn attempt<'s>(
        &mut self,
        plan: &EnumPlan,
        attempt: Attempt,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Result<Filled<'s>, (Slot<'s>, Failure)> {
        slot.attempt(|slot| match (attempt.case, source) {
            (Some(index), Source::Entries { first, .. }) if attempt.needs_key => {
                let began = self.entries.clock;
                let filled = self.case(plan, index, slot, source, room)?;
                match self.entries.any_used_since(first, began) {
                    true => Ok(filled),
                    false => {
                        Err(self.fail(self.input.at, || error!(TypeMismatch, "it has no keys")))
                    }
                }
            }
            (Some(index), _) => self.case(plan, index, slot, source, room),
            (None, _) => self.tagged(plan, slot, source, room),
        })
    }

    fn rewind(&mut self, start: usize, source: Source, clock: usize) {
        self.input.at = start;
        if let Source::Entries { first, .. } = source {
            self.entries.roll_back(first, clock);
        }
    }

    fn question(&mut self, plan: &EnumPlan, source: Source) -> Question {
        let (source, available) = match source {
            Source::Entries { first, is_last } => {
                let available =
                    self.entries.available(first).into_iter().map(|index| index - first);
                (Source::Entries { first: 0, is_last }, available.collect())
            }
            _ => (source, Vec::new()),
        };
        Question { start: self.input.at, plan: ptr::from_ref(plan).addr(), source, available }
    }

    /// How many attempts are known to fail here.
    #[inline]
    fn recall(&mut self, plan: &EnumPlan, source: Source) -> usize {
        if self.search.memory.is_none() {
            return 0;
        }
        let question = self.question(plan, source);
        let known =
            self.search.memory.as_ref().and_then(|memory| memory.outcomes.get(&question)).copied();
        // Those attempts used keys, which a flattened option around this goes by.
        self.entries.clock += usize::from(known.is_some());
        known.unwrap_or(0)
    }

    /// Notes that the attempts before `position` fail here, if an outer search may ask again.
    #[inline(never)]
    fn remember(&mut self, plan: &EnumPlan, source: Source, position: usize) {
        if self.search.open > 1 {
            let question = self.question(plan, source);
            self.search.memory.get_or_insert_default().outcomes.insert(question, position);
        }
    }

    /// Tries each variant again, to say why it fails.
    #[cold]
    #[inline(never)]
    fn explain<'s>(
        &mut self,
        plan: &EnumPlan,
        mut slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.at);
        if self.is_quiet() {
            return Err(Failure(None));
        }
        if source == Source::Input {
            self.at(start, |this| this.skip(room))?;
        }
        let mut message = match find_attr!(ty.attrs(), Expecting(_)) {
            Some(expected) => expected.into(),
            None => alloc::format!("no variant of `{ty}` fits"),
        };
        let is_explained = self.search.explaining < MOST_EXPLAINED;
        for &attempt in self.attempts(plan, source).iter().filter(|_| is_explained) {
            let clock = self.entries.clock;
            self.search.explaining += 1;
            let read = self.attempt(plan, attempt, slot, source, room);
            self.search.explaining -= 1;
            let reason;
            (slot, reason) = match read {
                Ok(filled) => return Ok(filled),
                Err((_, failure)) if failure.is_fatal() => return Err(failure),
                Err((slot, failure)) => (slot, failure.0),
            };
            let name =
                attempt.case.map_or("by name", |index| plan.variants.cases[index].variant.name());
            reason.into_iter().for_each(|reason| add_reason(&mut message, ty, name, reason));
            self.rewind(start, source, clock);
        }
        Err(self.fail(start, || error!(Invalid, "{message}")))
    }
}

fn add_reason(message: &mut String, ty: Type, variant: &str, mut reason: Error) {
    // What one variant quotes may be meant as the secret of another.
    if ty.reaches_secret() {
        reason = crate::json::secrets::hide_if(
            may_quote(reason.kind()) || !reason.path().is_empty(),
            reason,
        );
    }
    *reason.position_mut() = None;
    reason.related_mut().clear();
    // Writing to a string cannot fail.
    _ = write!(message, "\n  {variant}: {}", alloc::format!("{reason}").replace('\n', "\n  "));
}
