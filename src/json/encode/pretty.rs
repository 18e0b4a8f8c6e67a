//! Indented JSON as a format of the writer.

use super::Tokens;
use crate::Error;
use crate::codec::text_syntax::{Ascii, Fragment, TextSyntax, Token};
use crate::codec::write::WritePlans;

#[derive(Clone, Copy, Default)]
pub(super) struct Indented;

impl TextSyntax for Indented {
    const OPEN_ARRAY: Ascii = Tokens::OPEN_ARRAY;
    const CLOSE_ARRAY: Ascii = Tokens::CLOSE_ARRAY;
    const OPEN_OBJECT: Ascii = Tokens::OPEN_OBJECT;
    const CLOSE_OBJECT: Ascii = Tokens::CLOSE_OBJECT;
    const COMMA: Ascii = Tokens::COMMA;
    const COLON: Ascii = Tokens::COLON;
    const NULL: Token = Tokens::NULL;
    const TRUE: Token = Tokens::TRUE;
    const FALSE: Token = Tokens::FALSE;
    const ESCAPES: &'static [Token; 128] = Tokens::ESCAPES;
    const IS_INDENTED: bool = true;

    #[inline]
    fn plans() -> &'static WritePlans<Self> {
        static PLANS: WritePlans<Indented> = WritePlans::new();
        &PLANS
    }

    fn not_finite() -> Error {
        Tokens::not_finite()
    }

    fn classify(text: &str) -> Fragment<'_> {
        Tokens::classify(text)
    }

    #[inline]
    fn token<'t>(rest: &mut &'t str) -> Option<&'t str> {
        Tokens::token(rest)
    }
}
