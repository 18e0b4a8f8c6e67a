//! Writing JSON.

mod pretty;
mod tokens;

use alloc::string::String;
use alloc::vec::Vec;

use super::{Encoder, Json};
use crate::codec::encoder::Writing;
use crate::codec::write::{self, Entries, Settings};
use crate::wire::SerdeHook;
use crate::{Error, Value};
use pretty::Indented;
pub(crate) use tokens::Tokens;

impl Encoder {
    /// Whether to put each element and key on a line, indented by two spaces a level.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().pretty(true).to_string(&[1])?, "[\n  1\n]");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub const fn pretty(self, is_pretty: bool) -> Self {
        let indented = const { &Entries::of::<Indented>() };
        Self { pretty: if is_pretty { Some(indented) } else { None }, ..self }
    }

    /// The JSON as text.
    ///
    /// ```
    /// use rtype::json::Encoder;
    ///
    /// assert_eq!(Encoder::new().to_string(&(1, "a"))?, r#"[1,"a"]"#);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Encoder`].
    #[inline]
    pub fn to_string<'v>(self, value: impl Into<Value<'v>>) -> Result<String, Error> {
        self.text(value.into())
    }

    #[inline]
    fn settings(self) -> Settings {
        Settings { depth: self.max_depth, stack: self.max_stack, masks_secrets: self.masks_secrets }
    }

    #[inline(never)]
    fn text(self, value: Value<'_>) -> Result<String, Error> {
        match self.pretty {
            Some(pretty) => (pretty.to_string)(value, self.settings()),
            None => write::to_string::<Tokens>(value, self.settings()),
        }
    }

    /// The compact text that the serde code of a field writes for `value`.
    pub(super) fn text_by(self, hook: SerdeHook, value: Value<'_>) -> Result<String, Error> {
        write::to_string_by::<Tokens>(hook, value, self.settings())
    }
}

impl Writing for Json {
    #[inline(never)]
    fn append(encoder: Encoder, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error> {
        match encoder.pretty {
            Some(pretty) => (pretty.append)(buffer, None, value, encoder.settings()),
            None => write::append::<Tokens>(buffer, None, value, encoder.settings()),
        }
    }

    #[cfg(feature = "std")]
    fn stream(
        encoder: Encoder,
        writer: &mut dyn std::io::Write,
        value: Value<'_>,
    ) -> Result<(), Error> {
        let (mut piece, mut written) = (Vec::with_capacity(16 << 10), Ok(()));
        let mut sink = |piece: &[u8]| {
            if written.is_ok() {
                written = writer.write_all(piece);
            }
        };
        let append = encoder.pretty.map_or(write::append::<Tokens> as _, |pretty| pretty.append);
        let encoded = append(&mut piece, Some(&mut sink), value, encoder.settings());
        let encoded = encoded.map(|()| sink(&piece));
        written.map_err(Error::from).and(encoded)
    }
}
