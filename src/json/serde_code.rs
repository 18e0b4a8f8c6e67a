//! The parts of a document that a user's serde code writes or reads, which serde_json runs.

#[cfg(feature = "serde")]
pub(super) use enabled::{read, write};

#[cfg(not(feature = "serde"))]
pub(super) use disabled::{read, write};

#[cfg(feature = "serde")]
#[allow(unsafe_code)]
mod enabled {
    use alloc::string::{String, ToString};

    use crate::error::error;
    use crate::value::slot::{Filled, Slot};
    use crate::wire::SerdeHook;
    use crate::{Error, Value};

    /// `hook` must come from the model of the field, variant or type that `value` is.
    pub(in crate::json) fn write(hook: SerdeHook, value: Value<'_>) -> Result<String, Error> {
        let mut text = None;
        if let Some(serialize) = hook.serialize {
            // SAFETY: the hook is for this value.
            unsafe {
                serialize(value.0.address(), &mut |view| text = Some(serde_json::to_string(view)))
            };
        }
        let text = text
            .ok_or_else(|| error!(Unsupported, "`{}` has no serde code to write it", value.ty()))?;
        text.map_err(|reason| error!(Invalid, "{reason}"))
    }

    /// `hook` must come from the model of the field, variant or type that `slot` is for.
    pub(in crate::json) fn read<'s>(
        hook: SerdeHook,
        text: &str,
        slot: Slot<'s>,
    ) -> Result<Filled<'s>, Error> {
        let deserialize = hook
            .deserialize
            .ok_or_else(|| error!(Unsupported, "`{}` has no serde code to read it", slot.ty()))?;
        let mut source = serde_json::Deserializer::from_str(text);
        // SAFETY: the hook is for this slot.
        match unsafe {
            deserialize(
                &mut <dyn erased_serde::Deserializer<'_>>::erase(&mut source),
                slot.as_ptr(),
            )
        } {
            // SAFETY: the hook wrote it.
            Ok(()) => Ok(unsafe { slot.assume_filled() }),
            Err(reason) => {
                // serde_json's position is one in this part, not in the document.
                let reason = reason.to_string();
                Err(error!(
                    Invalid,
                    "{}",
                    reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason)
                ))
            }
        }
    }
}

#[cfg(not(feature = "serde"))]
mod disabled {
    use crate::value::slot::{Filled, Slot};
    use crate::wire::SerdeHook;
    use crate::{Error, Value};

    pub(in crate::json) fn write(
        hook: SerdeHook,
        _: Value<'_>,
    ) -> Result<alloc::string::String, Error> {
        match hook {}
    }

    pub(in crate::json) fn read<'s>(
        hook: SerdeHook,
        _: &str,
        _: Slot<'s>,
    ) -> Result<Filled<'s>, Error> {
        match hook {}
    }
}
