//! The engine's writer, with the tokens of an [`Emit`] as its output.

mod fast;
mod general;
mod plan;
mod push;

use alloc::vec::Vec;
use core::mem;

use super::check::require_fixed_layout;
use super::{Emit, Encoder};
use crate::codec::depth::Depth;
use crate::codec::encoder::Writing;
use crate::codec::write::forms::GeneralWriter;
use crate::depth::{StackLimit, StackScope};
use crate::error::error;
use crate::wire::Side;
use crate::{Error, Value};

type Outcome = Result<(), Error>;

impl<F: Emit> Encoder<F> {
    /// As [`append`](Self::append), for a format that goes on from this `state`, where the others
    /// start from the default. After an error the state is as the format left it.
    ///
    /// ```
    /// # #[cfg(feature = "msgpack")] {
    /// use rtype::msgpack::{Encoder, MessagePack};
    ///
    /// let mut buffer = Vec::new();
    /// Encoder::new().append_with(&mut MessagePack, &mut buffer, &7)?;
    /// assert_eq!(buffer, [7]);
    /// # }
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Encoder`].
    #[inline]
    pub fn append_with<'v>(
        self,
        state: &mut F,
        buffer: &mut Vec<u8>,
        value: impl Into<Value<'v>>,
    ) -> Result<(), Error> {
        let len = buffer.len();
        write(&self, state, buffer, value.into()).inspect_err(|_| buffer.truncate(len))
    }

    /// Whether to write a struct as an array of its fields, which is shorter and ties the bytes to
    /// their order. No field is left out there, since the next would take its place. A struct that
    /// has a flattened part stays a map. A decoder reads both forms.
    ///
    /// ```
    /// # #[cfg(feature = "msgpack")] {
    /// assert_eq!(rtype::msgpack::Encoder::new().positional(true).to_vec(&(1..3))?, [0x92, 1, 3]);
    /// # }
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    pub const fn positional(mut self, is_positional: bool) -> Self {
        self.is_positional = is_positional;
        self
    }
}

/// The state of writing one document.
struct Writer<'o, F> {
    format: &'o mut F,
    /// The caller's buffer, which is held here so that the hot loops reach it in one step.
    out: Vec<u8>,
    owner: &'o mut Vec<u8>,
    /// What the general path has open, where it has to count or to leave out keys.
    frames: Vec<push::Frame>,
    /// What the format has refused where the general path cannot fail.
    refusal: Option<Error>,
    stack: StackLimit,
    is_positional: bool,
    masks_secrets: bool,
}

/// Gives the buffer back, also after a panic.
impl<F> Drop for Writer<'_, F> {
    #[inline]
    fn drop(&mut self) {
        mem::swap(self.owner, &mut self.out);
    }
}

impl<F: Emit> Writer<'_, F> {
    #[inline(always)]
    fn is_positional(&self) -> bool {
        !F::SELF_DESCRIBING || self.is_positional
    }
}

impl<F: Emit> Writing for F {
    #[inline]
    fn append(encoder: Encoder<F>, buffer: &mut Vec<u8>, value: Value<'_>) -> Outcome {
        write(&encoder, &mut F::default(), buffer, value)
    }
}

fn write<F: Emit>(
    encoder: &Encoder<F>,
    format: &mut F,
    buffer: &mut Vec<u8>,
    value: Value<'_>,
) -> Outcome {
    const {
        assert!(
            F::CONTEXT_FREE || !F::NEEDS_LENGTHS,
            "a format that needs lengths must be context-free"
        );
    }
    if !F::SELF_DESCRIBING {
        require_fixed_layout(value.ty(), Side::Write)?;
    }
    let stack = StackScope::of(encoder.max_stack, 0);
    let mut writer = Writer {
        format,
        out: mem::take(buffer),
        owner: buffer,
        frames: Vec::new(),
        refusal: None,
        stack: stack.limit(),
        is_positional: encoder.is_positional,
        masks_secrets: encoder.masks_secrets,
    };
    writer.write_whole(value, Depth::new(encoder.max_depth))?;
    match writer.frames.is_empty() {
        true => Ok(()),
        false => Err(error!(Invalid, "serde code has left an array or object open")),
    }
}
