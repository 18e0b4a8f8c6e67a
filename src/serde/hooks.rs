//! Calling a user's serde code, which the model of a value or slot names.

#![allow(unsafe_code)]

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
        if let Some(serialize) = self.serialize.filter(|_| self.takes(value.ty())) {
            // SAFETY: the hook takes this type.
            unsafe {
                serialize(value.0.address(), &mut |view| {
                    written = then.take().map(|then| then(view))
                })
            };
        }
        written.unwrap_or_else(|| {
            Err(E::custom(error!(Unsupported, "`{}` has no serde code to write it", value.ty())))
        })
    }

    pub(crate) fn read<'s, 'de, D: Deserializer<'de>>(
        self,
        slot: Slot<'s>,
        deserializer: D,
    ) -> Result<Filled<'s>, D::Error> {
        let Some(deserialize) = self.deserialize.filter(|_| self.takes(slot.ty())) else {
            return Err(de::Error::custom(error!(
                Unsupported,
                "`{}` has no serde code to read it",
                slot.ty()
            )));
        };
        let mut erased = <dyn erased_serde::Deserializer<'_>>::erase(deserializer);
        // SAFETY: the hook gives this type, at the lifetimes of the owner whose model it is from.
        unsafe { deserialize(&mut erased, slot.as_ptr()) }.map_err(de::Error::custom)?;
        // SAFETY: the hook wrote it.
        Ok(unsafe { slot.assume_filled() })
    }

    fn takes(self, ty: crate::Type) -> bool {
        ty.0.rust_type() == Some((self.subject)())
    }
}
