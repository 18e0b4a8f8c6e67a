//! The rules that hold around a user's serde code.

use super::SerdeHook;
use crate::descriptor::serde_hooks::Code;
use crate::error::error;
use crate::tokens::{Input, Pull, Token, Want};
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::{Error, Type};

/// Input that only an option can read.
struct Absent;

impl Pull<'static> for Absent {
    fn token(&mut self, want: Want<'_>) -> Result<Token<'static>, Error> {
        match want {
            Want::Option => Ok(Token::Null),
            _ => Err(error!(MissingField, "the value cannot be absent")),
        }
    }
}

impl SerdeHook {
    /// Writes what the code makes of an absent key, such as `None`.
    pub(crate) fn absent(self, slot: Slot<'_>) -> Result<Filled<'_>, Error> {
        self.checked(self.fill(slot, &mut Input::new(&mut Absent, None))?)
    }

    /// Whether serde's derive would read an absent key as a `ty`, as it does for an option.
    pub(super) fn reads_absent(self, ty: Type) -> bool {
        matches!(self.code(), Code::Read(code) if code.is_own)
            && Slot::temporary(Tag::new(ty.0, 0), |slot| self.absent(slot), |_| Ok(())).is_ok()
    }

    /// Runs the validators of a value that the code has just read, and those of its parts.
    #[inline]
    pub(crate) fn checked(self, filled: Filled<'_>) -> Result<Filled<'_>, Error> {
        super::draft::check_made(filled.value()).map(|()| filled)
    }
}
