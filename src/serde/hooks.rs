//! Calling a user's serde code, which the model of a value or slot names.

use ::serde::{Deserializer, de, ser};

use crate::Value;
use crate::error::error;
use crate::value::slot::{Filled, Slot};
use crate::wire::SerdeHook;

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
