//! How reading fails: loudly, quietly while variants are tried, or with many errors at once.

use super::Parser;
use super::plan::Step;
use crate::error::error;
use crate::json::lex::located;
use crate::json::op::Room;
use crate::json::report::map_all;
use crate::json::secrets::hide_if;
use crate::raw::attr::find_attr;
use crate::value::slot::Filled;
use crate::{Error, ErrorKind, Segment, Type};

/// The most errors that are collected from one document.
const MOST_COLLECTED: usize = 100;

/// An error, or nothing where nobody would read it.
pub(super) struct Failure(pub(super) Option<Error>);

pub(super) type Outcome<T = ()> = Result<T, Failure>;

/// The outcome of filling a slot.
pub(super) type Read<'s> = Outcome<Filled<'s>>;

impl From<Error> for Failure {
    #[inline]
    fn from(error: Error) -> Self {
        Self(Some(error))
    }
}

impl Failure {
    /// Whether the document is at fault, so that no other way of reading it can succeed.
    pub(super) fn is_fatal(&self) -> bool {
        use ErrorKind::{Syntax, TooDeep, TooLarge};
        self.0.as_ref().is_some_and(|error| matches!(error.kind(), Syntax | TooDeep | TooLarge))
    }

    /// Gives the error this place in the input, unless it has one.
    #[cold]
    pub(super) fn at(self, offset: usize) -> Self {
        Self(self.0.map(|error| located(error, offset)))
    }

    #[cold]
    pub(super) fn within(self, segment: impl FnOnce() -> Segment) -> Self {
        Self(self.0.map(|error| {
            let segment = segment().abridged();
            map_all(error, |error| error.within(segment.clone()))
        }))
    }

    #[cold]
    pub(super) fn hidden_if(self, is_secret: bool) -> Self {
        Self(self.0.map(|error| hide_if(is_secret, error)))
    }

    /// Says that it arose in the member of `step`.
    #[cold]
    pub(super) fn in_member(self, step: &Step) -> Self {
        let failure = self.hidden_if(step.member.field.is_secret());
        match step.member.is_own() {
            true => failure.within(|| Segment::field(step.member.key)),
            false => failure,
        }
    }
}

/// The errors of one array or object so far: the first, with the others related to it.
#[derive(Default)]
pub(super) struct Faults(Option<Error>);

impl Faults {
    fn add(&mut self, mut error: Error) {
        let Some(first) = &mut self.0 else { return self.0 = Some(error) };
        let later = core::mem::take(error.related_mut());
        first.related_mut().extend(core::iter::once(error).chain(later));
        first.related_mut().truncate(MOST_COLLECTED - 1);
    }

    fn is_full(&self) -> bool {
        self.0.as_ref().is_some_and(|first| first.related().len() + 1 >= MOST_COLLECTED)
    }

    /// Fails if anything was collected.
    #[inline]
    pub(super) fn finish(&mut self) -> Outcome {
        self.0.take().map_or(Ok(()), |error| Err(error.into()))
    }
}

impl Parser<'_, '_> {
    /// Whether a failure here would be dropped unread.
    #[inline]
    pub(super) fn is_quiet(&self) -> bool {
        self.search.is_quiet || self.entries.is_probing()
    }

    /// Fails at `offset`, and makes the error only if it will be read.
    #[cold]
    pub(super) fn fail(&self, offset: usize, error: impl FnOnce() -> Error) -> Failure {
        Failure((!self.is_quiet()).then(|| located(error(), offset)))
    }

    /// Fails because the next value is not `expected`, which is what a `ty` needs.
    #[cold]
    #[inline(never)]
    pub(super) fn mismatch(&mut self, expected: &str, ty: Type) -> Failure {
        self.input.peek();
        self.fail(self.input.at, || {
            let expected = match find_attr!(ty.attrs(), Expecting(_)) {
                Some(expected) => expected.into(),
                None => alloc::format!("{expected} for `{ty}`"),
            };
            let mut scout = self.input;
            match (self.input.value_class(), scout.skip(0)) {
                (Some(_), Err(error)) if error.kind() == ErrorKind::Syntax => error,
                (Some(found), _) => error!(TypeMismatch, "expected {expected}, found {found}"),
                (None, _) => self.input.unexpected(&expected),
            }
        })
    }

    /// Keeps `failure` and goes on if errors are being collected. Otherwise it ends the container.
    #[cold]
    pub(super) fn collect(&self, faults: &mut Faults, failure: Failure) -> Outcome {
        let goes_on = self.options.collects_errors && !self.is_quiet() && !failure.is_fatal();
        let Some(error) = failure.0 else { return Err(Failure(faults.0.take())) };
        // What ends the document comes first, so that the containers around it stop too.
        match (goes_on, faults.0.take()) {
            (false, Some(earlier)) => [error, earlier].into_iter().for_each(|it| faults.add(it)),
            (_, earlier) => earlier.into_iter().chain([error]).for_each(|it| faults.add(it)),
        }
        if goes_on && !faults.is_full() { Ok(()) } else { faults.finish() }
    }

    /// The same for the value at `start`, which it then passes.
    #[cold]
    pub(super) fn recover(
        &mut self,
        faults: &mut Faults,
        failure: Failure,
        start: usize,
        room: Room,
    ) -> Outcome {
        self.collect(faults, failure)?;
        self.input.at = start;
        self.skip(room).or_else(|failure| self.collect(faults, failure))
    }

    /// Passes a comma and gives true, or passes `close`. A syntax error joins the `faults`.
    #[inline]
    pub(super) fn more(&mut self, close: u8, faults: &mut Faults) -> Outcome<bool> {
        self.input.more(close).or_else(|error| self.collect(faults, error.into()).map(|()| false))
    }

    /// The room inside the array or object that starts here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn nested(&self, room: Room) -> Outcome<Room> {
        self.stack
            .check()
            .and_then(|()| room.nested())
            .map_err(|error| Failure::from(error).at(self.input.at))
    }

    /// The room inside an option, a pointer or the like.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn wrapped(&self, room: Room) -> Outcome<Room> {
        self.stack.check().and_then(|()| room.wrapped()).map_err(Failure::from)
    }
}
