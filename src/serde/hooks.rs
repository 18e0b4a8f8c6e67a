//! Running a user's serde code on a format's own serializer or deserializer.

use ::serde::{Deserializer, de, ser};

use crate::Value;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::SerdeHook;

impl SerdeHook {
    /// Passes on what writes `value`.
    pub(super) fn view<R, E: ser::Error>(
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

    /// Fills `slot` with a value that borrows nothing.
    pub(super) fn read<'s, 'de, D: Deserializer<'de>>(
        self,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let mut erased = <dyn erased_serde::Deserializer<'_>>::erase(deserializer);
        let filled = self.fill_erased(slot, &mut erased).map_err(de::Error::custom)?;
        self.checked(filled).map_err(super::read::fail)
    }
}
