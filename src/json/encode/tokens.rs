//! JSON as a format of the writer.

use crate::Error;
use crate::codec::text_syntax::{Ascii, Fragment, TextSyntax, Token};
use crate::codec::write::WritePlans;
use crate::error::error;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tokens;

impl TextSyntax for Tokens {
    const OPEN_ARRAY: Ascii = Ascii::new(b'[');
    const CLOSE_ARRAY: Ascii = Ascii::new(b']');
    const OPEN_OBJECT: Ascii = Ascii::new(b'{');
    const CLOSE_OBJECT: Ascii = Ascii::new(b'}');
    const COMMA: Ascii = Ascii::new(b',');
    const COLON: Ascii = Ascii::new(b':');
    const NULL: Token = Token::new(b"null");
    const TRUE: Token = Token::new(b"true");
    const FALSE: Token = Token::new(b"false");
    const ESCAPES: &'static [Token; 128] = &{
        let (mut escapes, mut byte) = ([Token::new(b""); 128], 0);
        while byte < escapes.len() {
            escapes[byte] = escape_of(byte as u8);
            byte += 1;
        }
        escapes
    };

    #[inline]
    fn plans() -> &'static WritePlans<Self> {
        static PLANS: WritePlans<Tokens> = WritePlans::new();
        &PLANS
    }

    #[cold]
    fn not_finite() -> Error {
        error!(Invalid, "JSON has no form for NaN or infinity; use an `Option`, or a proxy")
    }

    fn classify(text: &str) -> Fragment<'_> {
        match text.as_bytes() {
            b"null" => Fragment::Null,
            [b'"', ..] => Fragment::String,
            [b'-' | b'0'..=b'9' | b't' | b'f', ..] => Fragment::Scalar,
            [b'{', .., b'}'] => {
                let entries = &text[1..text.len() - 1];
                Fragment::Object((!entries.trim_ascii().is_empty()).then_some(entries))
            }
            _ => Fragment::Other,
        }
    }

    #[inline]
    fn token<'t>(rest: &mut &'t str) -> Option<&'t str> {
        let text = rest.trim_ascii_start();
        let is_mark = |byte: &u8| b"[]{},:".contains(byte);
        let (first, mut later) = text.as_bytes().split_first().map(|it| (it.0, it.1.iter()))?;
        let len = match first {
            b'"' => {
                let mut is_escaped = false;
                let is_end = |&byte: &u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && byte == b'\\';
                    !was_escaped && byte == b'"'
                };
                later.position(is_end).map(|at| at + 2)
            }
            _ if is_mark(first) => Some(1),
            _ => later.position(|it| is_mark(it) || it.is_ascii_whitespace()).map(|at| at + 1),
        };
        let (token, after) = text.split_at(len.unwrap_or(text.len()));
        *rest = after;
        Some(token)
    }
}

const fn escape_of(byte: u8) -> Token {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    match byte {
        b'"' | b'\\' => Token::new(&[b'\\', byte]),
        0x08 => Token::new(br"\b"),
        b'\t' => Token::new(br"\t"),
        b'\n' => Token::new(br"\n"),
        0x0C => Token::new(br"\f"),
        b'\r' => Token::new(br"\r"),
        _ => {
            Token::new(&[b'\\', b'u', b'0', b'0', HEX[byte as usize / 16], HEX[byte as usize % 16]])
        }
    }
}
