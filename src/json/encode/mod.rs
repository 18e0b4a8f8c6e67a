//! Writing JSON.

mod pretty;
mod tokens;

use alloc::string::String;
use alloc::vec::Vec;

use super::{Encoder, Json};
use crate::codec::encoder::Writing;
use crate::codec::text_syntax::Ascii;
use crate::codec::write::{self, Settings, Sink};
use crate::error::error;
use crate::wire::SerdeHook;
use crate::{Error, Value};
use pretty::Indenter;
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
    pub const fn pretty(self, is_pretty: bool) -> Self {
        Self { is_pretty, ..self }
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
        let fence = self.is_pretty.then_some(Ascii::new(pretty::FENCE));
        Settings {
            depth: self.max_depth,
            stack: self.max_stack,
            fence,
            masks_secrets: self.masks_secrets,
        }
    }

    #[inline(never)]
    fn text(self, value: Value<'_>) -> Result<String, Error> {
        match self.is_pretty {
            true => String::from_utf8(self.fresh(value)?).map_err(|it| error!(Invalid, "{it}")),
            false => write::to_string::<Tokens>(value, self.settings()),
        }
    }

    /// The compact text that the serde code of a field writes for `value`.
    pub(super) fn text_by(self, hook: SerdeHook, value: Value<'_>) -> Result<String, Error> {
        write::to_string_by::<Tokens>(hook, value, self.pretty(false).settings())
    }

    /// Gives the compact text to `sink`, piece by piece.
    fn in_pieces(self, value: Value<'_>, sink: Sink<'_>) -> Result<(), Error> {
        let mut piece = Vec::with_capacity(16 << 10);
        write::append::<Tokens>(&mut piece, Some(&mut *sink), value, self.settings())?;
        sink(&piece);
        Ok(())
    }

    #[inline(never)]
    fn indented(self, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error> {
        let mut indenter = Indenter::default();
        self.in_pieces(value, &mut |piece| indenter.indent(piece, buffer))
    }
}

impl Writing for Json {
    #[inline(never)]
    fn append(encoder: Encoder, buffer: &mut Vec<u8>, value: Value<'_>) -> Result<(), Error> {
        match encoder.is_pretty {
            true => encoder.indented(buffer, value),
            false => write::append::<Tokens>(buffer, None, value, encoder.settings()),
        }
    }

    #[cfg(feature = "std")]
    fn stream(
        encoder: Encoder,
        writer: &mut dyn std::io::Write,
        value: Value<'_>,
    ) -> Result<(), Error> {
        let (mut indenter, mut indented, mut written) = (Indenter::default(), Vec::new(), Ok(()));
        let encoded = encoder.in_pieces(value, &mut |piece| {
            if written.is_ok() && encoder.is_pretty {
                indented.clear();
                indenter.indent(piece, &mut indented);
                written = writer.write_all(&indented);
            } else if written.is_ok() {
                written = writer.write_all(piece);
            }
        });
        written.map_err(Error::from).and(encoded)
    }
}
