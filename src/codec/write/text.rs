//! The tokens of the general path and of serde code, as the text of a format.

use core::fmt::Write;
use core::mem;

use super::forms::GeneralWriter;
use super::plan::WriteLink;
use crate::Value;
use crate::codec::depth::Depth;
use crate::codec::fast::write::{Outcome, Writer, quoted};
use crate::codec::text_syntax::{Ascii, Fragment, TextSyntax};
use crate::tokens::{Bracket, Leaf, Opening, Position, Push, display_failed};
use crate::wire::Form;

impl<E: TextSyntax> GeneralWriter for Writer<'_, E> {
    type Target = E;

    #[inline]
    fn masks_secrets(&self) -> bool {
        self.masks_secrets
    }

    #[inline]
    fn write_linked(&mut self, link: &WriteLink<E>, value: Value<'_>, depth: Depth) -> Outcome {
        self.linked(link, value, depth)
    }

    #[inline]
    fn write_whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome {
        self.whole(value, depth)
    }

    fn write_quoted(&mut self, leaf: Leaf<'_>) -> Outcome {
        match leaf {
            Leaf::Text(text) => self.value(Leaf::Text(&quoted::<E>(text))),
            scalar => self.in_quotes(scalar),
        }
    }
}

impl<E: TextSyntax> Writer<'_, E> {
    /// A short cut past [`form`](GeneralWriter::form) for the commonest leaves that have no action.
    #[inline]
    pub(in crate::codec) fn usual_leaf(
        &mut self,
        form: &Form,
        value: Value<'_>,
        depth: Depth,
    ) -> Option<Outcome> {
        match form {
            Form::Serde(hook) => Some(self.by_serde(*hook, value, Position::Whole, depth)),
            Form::Text => Some(self.value(Leaf::Text(value.deref().ok()?.0.text()?))),
            #[cfg(feature = "std")]
            Form::Proxy(_) => {
                Some(self.value(Leaf::Text(value.0.stored::<std::path::PathBuf>()?.to_str()?)))
            }
            _ => None,
        }
    }

    #[inline]
    fn separate(&mut self) {
        self.out.byte(mem::replace(&mut self.separator, E::COMMA));
        self.out.line(self.level);
    }

    #[inline]
    fn colon(&mut self) {
        self.out.byte(E::COLON);
        if const { E::IS_INDENTED } {
            self.out.byte(Ascii::SPACE);
        }
    }

    /// Writes a value, or entries, that are text already.
    #[inline]
    fn fragment(&mut self, text: &str) {
        if const { E::IS_INDENTED } { self.indent(text) } else { self.out.text(text) }
    }

    /// Writes the tokens of `rest`, and lays them out as all others are.
    fn indent(&mut self, mut rest: &str) {
        while let Some(token) = E::token(&mut rest) {
            let mark = token.bytes().next().filter(u8::is_ascii).map(Ascii::new);
            let is = |known| mark == Some(known);
            if is(E::CLOSE_ARRAY) || is(E::CLOSE_OBJECT) {
                self.close(if is(E::CLOSE_ARRAY) { Bracket::Array } else { Bracket::Object });
                continue;
            }
            if self.separator != E::COMMA || is(E::COMMA) {
                self.separate();
            }
            match token {
                _ if is(E::COMMA) => {}
                _ if is(E::COLON) => self.colon(),
                _ if is(E::OPEN_ARRAY) => self.open(Opening::List(None)),
                _ if is(E::OPEN_OBJECT) => self.open(Opening::Map(None)),
                _ => self.out.text(token),
            }
        }
    }

    fn in_quotes(&mut self, scalar: Leaf<'_>) -> Outcome {
        self.out.byte(Ascii::QUOTE);
        self.value(scalar).map(|()| self.out.byte(Ascii::QUOTE))
    }
}

impl<E: TextSyntax> Push for Writer<'_, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, leaf: Leaf<'_>) -> Outcome {
        match leaf {
            Leaf::Null(_) => self.out.token(E::NULL),
            Leaf::Bool(value) => self.out.token(if value { E::TRUE } else { E::FALSE }),
            Leaf::Unsigned(value, _) => self.out.integer(false, value),
            Leaf::Signed(value, _) => self.out.integer(value < 0, value.unsigned_abs()),
            // Digits need no escapes, and writing to the buffer cannot fail.
            Leaf::WideUnsigned(_) | Leaf::WideSigned(_) => _ = write!(self.out, "{leaf}"),
            Leaf::F32(value) => self.out.f32(value).ok_or_else(E::not_finite)?,
            Leaf::F64(value) => self.out.f64(value).ok_or_else(E::not_finite)?,
            Leaf::Text(text) | Leaf::Variant(_, text) => self.out.string(text),
            Leaf::Bytes(_) => return Err(Position::Whole.refusal(&"string of bytes")),
            Leaf::Shown(value) => {
                self.out.byte(Ascii::QUOTE);
                let shown = write!(self.out, "{value}");
                // Serde code may pass over the error, and what follows must stay outside the string.
                self.out.byte(Ascii::QUOTE);
                shown.map_err(|_| display_failed())?;
            }
            Leaf::Json(json) => self.fragment(json),
        }
        Ok(())
    }

    fn unsigned(&mut self, value: u64) {
        self.out.integer(false, value);
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.out.string(text);
    }

    fn verbatim(&mut self, json: &str) -> Outcome {
        self.out.text(json);
        Ok(())
    }

    #[inline]
    fn open(&mut self, opening: Opening) {
        self.separator =
            if opening.bracket() == Bracket::Array { E::OPEN_ARRAY } else { E::OPEN_OBJECT };
        self.level = self.level.wrapping_add(E::IS_INDENTED.into());
    }

    #[inline]
    fn close(&mut self, bracket: Bracket) {
        // Serde code can write brackets that do not match.
        self.level = self.level.saturating_sub(E::IS_INDENTED.into());
        match self.separator == E::COMMA {
            true => self.out.line(self.level),
            false => self.out.byte(mem::replace(&mut self.separator, E::COMMA)),
        }
        self.out.byte(if bracket == Bracket::Array { E::CLOSE_ARRAY } else { E::CLOSE_OBJECT });
    }

    #[inline]
    fn element(&mut self) {
        self.separate();
    }

    fn key(&mut self, leaf: Leaf<'_>) -> Outcome {
        let is_string = match leaf {
            Leaf::Text(_) | Leaf::Variant(..) | Leaf::Shown(_) => true,
            Leaf::Json(json) if matches!(E::classify(json), Fragment::String) => true,
            Leaf::Json(json) if matches!(E::classify(json), Fragment::Scalar) => false,
            Leaf::Json(_) | Leaf::Null(_) => return Err(Position::Key.refusal(&"value")),
            _ => false,
        };
        self.separate();
        if is_string { self.value(leaf) } else { self.in_quotes(leaf) }?;
        self.colon();
        Ok(())
    }

    #[inline]
    fn field(&mut self, key: &str) {
        self.separate();
        self.out.string(key);
        self.colon();
    }

    fn entries(&mut self, json: &str) -> Outcome {
        match E::classify(json) {
            Fragment::Null | Fragment::Object(None) => {}
            Fragment::Object(Some(entries)) => {
                self.separate();
                self.fragment(entries);
            }
            _ => return Err(Position::Flattened.refusal(&"value")),
        }
        Ok(())
    }

    #[inline]
    fn check_stack(&self) -> Outcome {
        self.stack.check()
    }
}
