//! The limit on recursion.

use crate::Error;
use crate::error::error;

/// Lower than JSON's, since each level also takes a format's own stack frames.
const DEEPEST: u16 = 128;

/// How much deeper the bridge may still go.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// Sequences, maps and structs.
    levels: u16,
    /// Options, pointers, newtypes and the like.
    wrappers: u16,
}

impl Room {
    pub(super) const FULL: Self = Self { levels: DEEPEST, wrappers: 3 * DEEPEST + 32 };

    #[inline(always)]
    pub(super) fn nested(self) -> Result<Self, Error> {
        Ok(Self { levels: self.levels.checked_sub(1).ok_or_else(too_deep)?, ..self })
    }

    #[inline(always)]
    pub(super) fn wrapped(self) -> Result<Self, Error> {
        Ok(Self { wrappers: self.wrappers.checked_sub(1).ok_or_else(too_deep)?, ..self })
    }
}

#[cold]
fn too_deep() -> Error {
    error!(TooDeep, "the value is nested more than {DEEPEST} levels deep, or contains itself")
}
