//! The parts of a document that a user's serde code writes or reads, which serde_json runs.
//!
//! A hook must come from the model of the field, variant or type that it is used for.

#[cfg(not(feature = "serde"))]
pub(super) use disabled::{read, write, write as write_keys};
#[cfg(feature = "serde")]
pub(super) use enabled::{invalid, read, write, write_keys};

#[cfg(feature = "serde")]
mod enabled {
    use alloc::string::{String, ToString};

    use crate::codec::write::splice::Spliced;
    use crate::error::error;
    use crate::value::build::slot::{Filled, Slot};
    use crate::wire::SerdeHook;
    use crate::{Error, Value};

    pub(in crate::json) fn write(hook: SerdeHook, value: Value<'_>) -> Result<String, Error> {
        hook.view(value, |view| serde_json::to_string(view)).map_err(invalid)
    }

    /// Writes an object with the keys of a value that is flattened or stands beside a tag.
    pub(in crate::json) fn write_keys(hook: SerdeHook, value: Value<'_>) -> Result<String, Error> {
        hook.view(value, |view| serde_json::to_string(&Spliced(view))).map_err(invalid)
    }

    pub(in crate::json) fn read<'s>(
        hook: SerdeHook,
        text: &str,
        slot: Slot<'s>,
    ) -> Result<Filled<'s>, Error> {
        hook.read(slot, &mut serde_json::Deserializer::from_str(text)).map_err(invalid)
    }

    /// Leaves out serde_json's position, which is one in this part and not in the document.
    pub(in crate::json) fn invalid(reason: serde_json::Error) -> Error {
        let reason = reason.to_string();
        error!(
            Invalid,
            "{}",
            reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason)
        )
    }
}

#[cfg(not(feature = "serde"))]
mod disabled {
    use alloc::string::String;

    use crate::value::build::slot::{Filled, Slot};
    use crate::wire::SerdeHook;
    use crate::{Error, Value};

    pub(in crate::json) fn write(hook: SerdeHook, _: Value<'_>) -> Result<String, Error> {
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
