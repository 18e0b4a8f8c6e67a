//! Calling a user's serde code, which the model of a value or slot names.

use core::fmt;

use serde::{Deserializer, de, ser};

use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::SerdeHook;
use crate::{Error, Value};

impl SerdeHook {
    /// Passes on what writes `value`.
    pub(crate) fn view<R, E: ser::Error>(
        self,
        value: Value<'_>,
        then: impl FnOnce(&dyn erased_serde::Serialize) -> Result<R, E>,
    ) -> Result<R, E> {
        let (mut then, mut written) = (Some(then), None);
        self.show(value, &mut |view| written = then.take().map(|then| then(view)));
        written.unwrap_or_else(|| {
            Err(E::custom(error!(Unsupported, "`{}` has no serde code to write it", value.ty())))
        })
    }

    pub(crate) fn read<'s, 'de, D: Deserializer<'de>>(
        self,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let (ty, mut erased) =
            (slot.ty(), <dyn erased_serde::Deserializer<'_>>::erase(deserializer));
        match self.fill(slot, &mut erased) {
            Some(read) => read.map_err(de::Error::custom),
            None => {
                Err(de::Error::custom(error!(Unsupported, "`{ty}` has no serde code to read it")))
            }
        }
    }
}

/// A slot, and the serde code that fills it.
pub(crate) struct Hooked<'s>(pub(crate) SerdeHook, pub(crate) Slot<'s>);

impl<'s, 'de> de::DeserializeSeed<'de> for Hooked<'s> {
    type Value = Filled<'s>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Filled<'s>, D::Error> {
        self.0.read(self.1, deserializer)
    }
}

/// The error of the engine's own deserializers.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) Error);

impl Fault {
    pub(crate) fn of(message: impl fmt::Display) -> Self {
        Self(error!(Invalid, "{message}"))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.message())
    }
}

impl core::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::of(message)
    }
}
