//! The limit on recursion.

use crate::Error;
use crate::error::error;

/// Lower than JSON's, since each level also takes a format's own stack frames.
const DEEPEST: u8 = 128;

/// Each call of a user's serde code wraps the format in one more layer, which every level below it
/// passes through. So there a count of levels does not bound the stack, nor does it in a debug
/// build. This is how much of it they may take.
#[cfg(feature = "std")]
const MOST_STACK: usize = if cfg!(debug_assertions) { 1600 << 10 } else { 512 << 10 };

/// How much deeper the bridge may still go.
#[derive(Clone, Copy)]
#[repr(C, align(4))] // It travels in one register.
pub(super) struct Room {
    /// Sequences, maps and structs.
    levels: u8,
    /// The same where the stack is measured too. Then `levels` is 0.
    measured_levels: u8,
    /// Options, pointers, newtypes and the like.
    wrappers: u16,
}

impl Room {
    const FULL: Self =
        Self { levels: DEEPEST, measured_levels: 0, wrappers: 3 * DEEPEST as u16 + 32 };

    /// Gives `work` the room of a whole value: all, unless serde code has come back to the bridge.
    #[inline]
    pub(super) fn for_root<R>(work: impl FnOnce(Self) -> R) -> R {
        let room = loan::room().unwrap_or(Self::FULL);
        if !cfg!(debug_assertions) {
            return work(room);
        }
        let _loan = loan::Loan::new(room.measured());
        work(room.measured())
    }

    #[inline]
    pub(super) fn nested(self) -> Result<Self, Error> {
        if let Some(levels) = self.levels.checked_sub(1) {
            return Ok(Self { levels, ..self });
        }
        let measured_levels = self.measured_levels.checked_sub(1).ok_or_else(too_deep)?;
        loan::require_stack().map(|()| Self { measured_levels, ..self })
    }

    #[inline]
    pub(super) fn wrapped(self) -> Result<Self, Error> {
        if self.levels == 0 {
            loan::require_stack()?;
        }
        Ok(Self { wrappers: self.wrappers.checked_sub(1).ok_or_else(too_deep)?, ..self })
    }

    /// The room of a flattened part, which enters the level that its owner has entered already.
    pub(super) fn flattened(self) -> Result<Self, Error> {
        match self.levels {
            0 => Self { measured_levels: self.measured_levels + 1, ..self },
            levels => Self { levels: levels + 1, ..self },
        }
        .wrapped()
    }

    /// Makes this the room of any root, while the result lives.
    pub(super) fn lend(self) -> Result<loan::Loan, Error> {
        self.wrapped().map(|room| loan::Loan::new(room.measured()))
    }

    fn measured(self) -> Self {
        Self { levels: 0, measured_levels: self.levels + self.measured_levels, ..self }
    }
}

#[cold]
fn too_deep() -> Error {
    error!(TooDeep, "the value is nested more than {DEEPEST} levels deep, or contains itself")
}

#[cfg(feature = "std")]
mod loan {
    use core::cell::Cell;

    use super::{Error, MOST_STACK, Room, error};

    std::thread_local! {
        static LENT: Cell<Option<Room>> = const { Cell::new(None) };
        /// How low the stack may go while any room is lent.
        static FLOOR: Cell<usize> = const { Cell::new(0) };
    }

    /// It has the room that was lent before.
    pub(in crate::serde) struct Loan(Option<Room>);

    impl Loan {
        pub(super) fn new(room: Room) -> Self {
            if LENT.get().is_none() {
                FLOOR.set(stack_position().saturating_sub(MOST_STACK));
            }
            Self(LENT.replace(Some(room)))
        }
    }

    impl Drop for Loan {
        fn drop(&mut self) {
            LENT.set(self.0);
        }
    }

    #[inline]
    pub(super) fn room() -> Option<Room> {
        LENT.get()
    }

    #[cold]
    pub(super) fn require_stack() -> Result<(), Error> {
        if LENT.get().is_none() || stack_position() >= FLOOR.get() {
            return Ok(());
        }
        // It fails from now on, or an untagged enum could settle for a later variant.
        FLOOR.set(usize::MAX);
        Err(error!(
            TooDeep,
            "the value is nested too deep for serde code or a debug build, or contains itself"
        ))
    }

    #[inline(never)]
    fn stack_position() -> usize {
        let local = 0u8;
        core::hint::black_box(&raw const local).addr()
    }
}

/// Without thread-local storage, nothing can be passed through a user's serde code.
#[cfg(not(feature = "std"))]
mod loan {
    use super::{Error, Room};

    pub(in crate::serde) struct Loan;

    impl Loan {
        pub(super) fn new(_: Room) -> Self {
            Self
        }
    }

    pub(super) fn room() -> Option<Room> {
        None
    }

    pub(super) fn require_stack() -> Result<(), Error> {
        Ok(())
    }
}
