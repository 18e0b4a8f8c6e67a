//! The limit on recursion.

use crate::Error;
use crate::depth::require_stack;
use crate::error::error;

/// Lower than JSON's, since each level also takes a format's own stack frames.
const DEEPEST: u16 = 128;

/// Without `std` the stack is not measured, so the count alone has to keep it safe.
const WRAPPERS_A_LEVEL: u16 = if cfg!(feature = "std") { 16 } else { 3 };

/// How much deeper the bridge may still go.
#[derive(Clone, Copy)]
#[repr(C, align(4))] // It travels in one register.
pub(super) struct Room {
    /// Sequences, maps and structs.
    levels: u16,
    /// Options, pointers, newtypes and the like.
    wrappers: u16,
}

impl Room {
    pub(super) const FULL: Self =
        Self { levels: DEEPEST, wrappers: WRAPPERS_A_LEVEL * DEEPEST + 32 };

    #[inline]
    pub(super) fn nested(self) -> Result<Self, Error> {
        require_stack()?;
        Ok(Self { levels: self.levels.checked_sub(1).ok_or_else(too_deep)?, ..self })
    }

    #[inline]
    pub(super) fn wrapped(self) -> Result<Self, Error> {
        require_stack()?;
        Ok(Self { wrappers: self.wrappers.checked_sub(1).ok_or_else(too_deep)?, ..self })
    }

    /// The room of a flattened part, which enters the level that its owner has entered already.
    pub(super) fn flattened(self) -> Result<Self, Error> {
        Self { levels: self.levels + 1, ..self }.wrapped()
    }
}

#[cold]
fn too_deep() -> Error {
    error!(TooDeep, "the value is nested more than {DEEPEST} levels deep, or contains itself")
}
