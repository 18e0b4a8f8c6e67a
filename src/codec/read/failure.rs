//! How reading fails: loudly, quietly while variants are tried, or with many errors at once.

use super::Parser;
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Dialect, Left, Source};
use crate::codec::plan::Step;
use crate::descriptor::attr::find_attr;
use crate::error::error;
use crate::value::build::slot::Filled;
use crate::{Error, ErrorKind, Segment, Type};

/// The most errors that are collected from one document.
const MOST_COLLECTED: usize = 100;

/// An error, or nothing where nobody would read it.
pub(in crate::codec) struct Failure(pub(in crate::codec) Option<Error>);

pub(in crate::codec) type Outcome<T = ()> = Result<T, Failure>;

/// The outcome of filling a slot.
pub(in crate::codec) type Read<'s> = Outcome<Filled<'s>>;

impl From<Error> for Failure {
    #[inline]
    fn from(error: Error) -> Self {
        Self(Some(error))
    }
}

impl Failure {
    /// Whether the document is at fault, so that no other way of reading it can succeed.
    pub(in crate::codec) fn is_fatal(&self) -> bool {
        use ErrorKind::{Syntax, TooDeep, TooLarge};
        self.0.as_ref().is_some_and(|error| matches!(error.kind(), Syntax | TooDeep | TooLarge))
    }

    /// Gives the error this place in the input, unless it has one.
    #[cold]
    pub(in crate::codec) fn at(self, offset: usize) -> Self {
        Self(self.0.map(|error| error.located(offset)))
    }

    #[cold]
    pub(in crate::codec) fn within(self, segment: impl FnOnce() -> Segment) -> Self {
        Self(self.0.map(|error| {
            let segment = segment().abridged();
            error.map_all(|error| error.within(segment.clone()))
        }))
    }

    #[cold]
    pub(in crate::codec) fn hidden_if(self, is_secret: bool) -> Self {
        Self(self.0.map(|error| error.hidden_if(is_secret)))
    }

    /// Says that it arose under `key`, which is an index if it `may_be` one.
    #[cold]
    pub(in crate::codec) fn under(self, key: &str, may_be: bool) -> Self {
        self.within(|| match key.parse() {
            Ok(index) if may_be => Segment::Index(index),
            _ => Segment::key(alloc::string::String::from(key)),
        })
    }

    /// Says that it arose in the member of `step`.
    #[cold]
    pub(in crate::codec) fn in_member<F: Dialect>(self, step: &Step<F>) -> Self {
        let failure = self.hidden_if(step.member.field.is_secret());
        match step.member.is_own() {
            true => failure.within(|| Segment::field(step.member.key)),
            false => failure,
        }
    }
}

/// The errors of one array or object so far: the first, with the others related to it.
#[derive(Default)]
pub(in crate::codec) struct Faults(Option<Error>);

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
    pub(in crate::codec) fn finish(&mut self) -> Outcome {
        self.0.take().map_or(Ok(()), |error| Err(error.into()))
    }
}

impl<F: Dialect> Parser<'_, '_, F> {
    /// Whether a failure here would be dropped unread.
    #[inline]
    pub(in crate::codec) fn is_quiet(&self) -> bool {
        self.search.is_quiet || self.entries.is_probing()
    }

    /// Fails at `offset`, and makes the error only if it will be read.
    #[cold]
    pub(in crate::codec) fn fail(&self, offset: usize, error: impl FnOnce() -> Error) -> Failure {
        Failure((!self.is_quiet()).then(|| error().located(offset)))
    }

    /// Fails because the next value is not `expected`, which is what a `ty` needs.
    #[cold]
    #[inline(never)]
    pub(in crate::codec) fn mismatch(&mut self, expected: &str, ty: Type) -> Failure {
        self.input.pad();
        self.fail(self.input.offset(), || {
            let expected = match find_attr!(ty.declared(), Expecting(_)) {
                Some(expected) => expected.into(),
                None => alloc::format!("{expected} for `{ty}`"),
            };
            let mut scout = self.input;
            match (self.input.describe(), scout.skip(0)) {
                (Some(_), Err(error)) if error.kind() == ErrorKind::Syntax => error,
                (Some(found), _) => error!(TypeMismatch, "expected {expected}, found {found}"),
                (None, _) => self.input.unexpected(&expected),
            }
        })
    }

    /// Keeps `failure` and goes on if errors are being collected. Otherwise it ends the container.
    #[cold]
    pub(in crate::codec) fn collect(&self, faults: &mut Faults, failure: Failure) -> Outcome {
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
    pub(in crate::codec) fn recover(
        &mut self,
        faults: &mut Faults,
        failure: Failure,
        start: usize,
        depth: Depth,
    ) -> Outcome {
        self.collect(faults, failure)?;
        self.input.seek(start);
        self.skip(depth).or_else(|failure| self.collect(faults, failure))
    }

    /// Passes a comma and gives true, or passes `close`. A syntax error joins the `faults`.
    #[inline]
    pub(in crate::codec) fn more(
        &mut self,
        close: Bracket,
        left: &mut Left,
        faults: &mut Faults,
    ) -> Outcome<bool> {
        self.input
            .more(close, left)
            .or_else(|error| self.collect(faults, error.into()).map(|()| false))
    }

    /// The depth left inside the array or object that starts here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn nested(&self, depth: Depth) -> Outcome<Depth> {
        self.stack
            .check()
            .and_then(|()| depth.nested())
            .map_err(|error| Failure::from(error).at(self.input.offset()))
    }

    /// The depth left inside an option, a pointer or the like.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::codec) fn wrapped(&self, depth: Depth) -> Outcome<Depth> {
        self.stack.check().and_then(|()| depth.wrapped()).map_err(Failure::from)
    }
}
