//! Reading enums by trying their variants in turn.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Write;

use super::pool::{Mark, Pool, Scope};
use super::replay::{Fault, Replay, Spot};
use super::tape::Tape;
use super::variants::Choice;
use crate::error::error;
use crate::raw::attr::find_attr;
use crate::value::slot::{Filled, Slot};
use crate::wire::variants::{Attempt, Case, Setting};

/// Reasons quote those of nested enums, so without a limit they could double at each level.
const LONGEST_REASON: usize = 240;

/// An enum, by the address of its plan, and the input that it is tried on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Question {
    Whole(usize, Spot),
    Pooled(usize, Scope, Vec<(usize, Mark)>),
}

/// The attempt that succeeds.
pub(super) type Verdict = Result<Attempt, Fault>;

/// Reads an enum as this variant, or else by the name of one.
type Way<'w> = dyn for<'s> FnMut(Attempt, Slot<'s>) -> Result<Filled<'s>, Fault> + 'w;

impl<'de> Choice<'_, 'de> {
    pub(super) fn first_match<'s>(
        self,
        slot: Slot<'s>,
        replay: Replay<'_, 'de>,
    ) -> Result<Filled<'s>, Fault> {
        let question = Question::Whole(core::ptr::from_ref(self.plan).addr(), replay.spot);
        let choice = Choice { reader: self.reader.wrapped::<Fault>()?, ..self };
        self.search(replay.tape, question, Setting::Alone, slot, &mut |attempt, slot| match self
            .case(attempt)
        {
            Some(case) => choice.content(case, slot).by_keys(replay),
            None => choice.tagged(slot, replay),
        })
    }

    pub(super) fn first_pooled_match<'s>(
        self,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        if !self.plan.has_untagged {
            return self.pooled_tagged(slot, pool, scope);
        }
        let before = pool.entries.clone();
        let question =
            Question::Pooled(core::ptr::from_ref(self.plan).addr(), scope, before.clone());
        let has_sign = pool.offers(self.plan.model.keys());
        let setting = if has_sign { Setting::AmongOwnKeys } else { Setting::AmongOtherKeys };
        self.search(pool.tape, question, setting, slot, &mut |attempt, slot| {
            pool.entries.clone_from(&before);
            let filled = match self.case(attempt) {
                Some(case) => self.pooled_case(case, slot, pool, scope),
                None => self.pooled_tagged(slot, pool, scope),
            }?;
            match attempt.needs_key && pool.entries == before {
                true => Err(error!(TypeMismatch, "it has no keys").into()),
                false => Ok(filled),
            }
        })
    }

    fn case(self, attempt: Attempt) -> Option<&'static Case> {
        attempt.case.map(|index| &self.variants.cases[index])
    }

    /// Has `read` try each way to read the enum, unless the tape remembers the verdict.
    fn search<'s>(
        self,
        tape: &Tape<'de>,
        question: Question,
        setting: Setting,
        mut slot: Slot<'s>,
        read: &mut Way<'_>,
    ) -> Result<Filled<'s>, Fault> {
        let mut read = |case, slot| {
            let was_trying = tape.is_trying.replace(true);
            let read = Slot::attempt(slot, |slot| read(case, slot));
            tape.is_trying.set(was_trying);
            read
        };
        let remember = |verdict| drop(tape.verdicts.borrow_mut().insert(question.clone(), verdict));
        let known = tape.verdicts.borrow().get(&question).cloned();
        if let Some(verdict) = known {
            return read(verdict?, slot).map_err(|(_, fault)| fault);
        }
        // A variant that leads back here with the same input can never end.
        remember(Err(error!(TooDeep, "it only wraps itself").into()));

        let mut failures = Vec::new();
        for case in self.variants.attempts(self.plan.model, setting) {
            match read(case, slot) {
                Ok(filled) => {
                    remember(Ok(case));
                    return Ok(filled);
                }
                Err((unfilled, fault)) => {
                    slot = unfilled;
                    failures.push((self.case(case), fault));
                }
            }
        }
        let fault = self.no_match(&failures);
        remember(Err(fault.clone()));
        Err(fault)
    }

    #[cold]
    fn no_match(self, failures: &[(Option<&'static Case>, Fault)]) -> Fault {
        let ty = self.plan.model.ty;
        if let Some(message) = find_attr!(ty.attrs(), Expecting(_)) {
            return error!(TypeMismatch, "{message}").into();
        }
        let mut reasons = String::new();
        // One variant may quote what another keeps secret.
        for (case, fault) in failures.iter().filter(|_| !ty.reaches_secret()) {
            let mut reason = fault.to_string();
            if let Some((end, _)) = reason.char_indices().nth(LONGEST_REASON) {
                reason.replace_range(end.., "…");
            }
            _ = match case {
                Some(case) => write!(reasons, "; as `{}`: {reason}", case.variant.name()),
                None => write!(reasons, "; by its tag: {reason}"),
            };
        }
        error!(TypeMismatch, "no variant of `{ty}` fits{reasons}").into()
    }
}
