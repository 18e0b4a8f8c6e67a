//! Passing one token, and finding where a value ends.

use alloc::vec::Vec;

use crate::Error;
use crate::codec::depth::too_deep;
use crate::error::error;
use crate::format::{Expected, Input, Malformed, Scan, Token};

/// The token at `at`, and where it ends. Nothing that the format says is trusted.
pub(super) fn token<F: Scan>(
    bytes: &[u8],
    at: usize,
    expected: Expected,
) -> Result<(Token<'_>, usize), Malformed> {
    let rest = bytes.get(at..).ok_or(Malformed::Truncated)?;
    let mut input = Input::new(rest);
    let (token, left) = (F::token(&mut input, expected)?, input.rest().len());
    match token {
        _ if left > rest.len() || F::SELF_DESCRIBING && left == rest.len() => {
            Err(Malformed::Invalid("the format has given a token without passing it"))
        }
        // Each part has a byte.
        Token::Array(Some(len)) | Token::Map(Some(len)) if F::SELF_DESCRIBING && len > left => {
            Err(Malformed::Truncated)
        }
        Token::Array(None) | Token::Map(None) | Token::Tag(_) if !F::SELF_DESCRIBING => Err(
            Malformed::Invalid("a format that does not describe itself has lengths, and no tags"),
        ),
        token => Ok((token, bytes.len() - left)),
    }
}

#[cold]
pub(super) fn syntax(fault: Malformed, at: usize) -> Error {
    match fault {
        Malformed::Truncated => error!(Syntax, "the input ends before this value does"),
        Malformed::Invalid(message) => error!(Syntax, "{message}"),
    }
    .located(at)
}

pub(super) const STRAY_END: Malformed =
    Malformed::Invalid("expected a value, found the end of an array or map");

/// What an array or map still needs. Keys and values count alike.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Values(usize),
    EndOfArray,
    EndOfMap { is_after_key: bool },
}

/// An array or map, with how much deeper its parts may nest.
type Level = (Needs, u32);

/// A stack that allocates only for nesting that is unusually deep.
#[derive(Default)]
struct Levels {
    len: usize,
    first: [Option<Level>; 8],
    further: Vec<Level>,
}

impl Levels {
    #[inline]
    fn push(&mut self, level: Level) {
        match self.first.get_mut(self.len) {
            Some(place) => *place = Some(level),
            None => self.further.push(level),
        }
        self.len += 1;
    }

    #[inline]
    fn pop(&mut self) -> Option<Level> {
        self.len = self.len.checked_sub(1)?;
        self.first.get(self.len).copied().unwrap_or_else(|| self.further.pop())
    }
}

/// Why a search for the end has stopped short.
pub(super) enum Stop {
    Malformed(Malformed),
    TooDeep,
}

/// The search for the end of one value, in a format that describes itself. After `Truncated` it can
/// go on with more input.
pub(super) struct Extent {
    pub(super) at: usize,
    /// The innermost array or map.
    open: Level,
    /// Those around it that need more.
    outer: Levels,
    is_after_tag: bool,
}

impl Extent {
    pub(super) fn new(at: usize, levels: u32) -> Self {
        Self { at, open: (Needs::Values(1), levels), outer: Levels::default(), is_after_tag: false }
    }

    /// Moves to the end of the value, or else to the token that is at fault.
    pub(super) fn find<F: Scan>(&mut self, bytes: &[u8], expected: Expected) -> Result<(), Stop> {
        loop {
            if self.open.0 == Needs::Values(0) {
                let Some(outer) = self.outer.pop() else { return Ok(()) };
                self.open = outer;
            }
            let (token, end) = token::<F>(bytes, self.at, expected).map_err(Stop::Malformed)?;
            match token {
                // More input could make the token longer.
                _ if !F::SELF_DELIMITING && expected == Expected::Extent && end == bytes.len() => {
                    return Err(Stop::Malformed(Malformed::Truncated));
                }
                Token::Tag(_) | Token::Some => self.is_after_tag = true,
                Token::End => self.close()?,
                Token::Array(len) => self.enter(len.map_or(Needs::EndOfArray, Needs::Values))?,
                Token::Map(Some(len)) => self.enter(Needs::Values(2 * len))?,
                Token::Map(None) => self.enter(Needs::EndOfMap { is_after_key: false })?,
                _ => self.count(),
            }
            self.at = end;
        }
    }

    fn count(&mut self) {
        self.is_after_tag = false;
        match &mut self.open.0 {
            Needs::Values(left) => *left -= 1,
            Needs::EndOfMap { is_after_key } => *is_after_key ^= true,
            Needs::EndOfArray => {}
        }
    }

    fn enter(&mut self, needs: Needs) -> Result<(), Stop> {
        let levels = self.open.1.checked_sub(1).ok_or(Stop::TooDeep)?;
        self.count();
        let outer = core::mem::replace(&mut self.open, (needs, levels));
        if outer.0 != Needs::Values(0) {
            self.outer.push(outer);
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), Stop> {
        match self.open.0 {
            Needs::EndOfArray | Needs::EndOfMap { is_after_key: false } if !self.is_after_tag => {
                self.open.0 = Needs::Values(0);
                Ok(())
            }
            _ => Err(Stop::Malformed(STRAY_END)),
        }
    }

    #[cold]
    pub(super) fn error(&self, stop: Stop) -> Error {
        match stop {
            Stop::Malformed(fault) => syntax(fault, self.at),
            Stop::TooDeep => too_deep().located(self.at),
        }
    }
}
