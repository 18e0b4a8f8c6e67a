//! What the writer asks of a text format. All of it is safe: a format that lies gives wrong text,
//! and nothing worse.
//!
//! The writer itself spells numbers in decimal, and puts strings between double quotes.

use super::write::WritePlans;
use crate::Error;

/// The tokens of a format.
pub(crate) trait TextSyntax: Copy + Default + Send + Sync + 'static {
    const OPEN_ARRAY: Ascii;
    const CLOSE_ARRAY: Ascii;
    const OPEN_OBJECT: Ascii;
    const CLOSE_OBJECT: Ascii;
    /// Between two elements or entries. It differs from both openings.
    const COMMA: Ascii;
    /// Between a key and its value.
    const COLON: Ascii;
    const NULL: Token;
    const TRUE: Token;
    const FALSE: Token;
    /// What stands in a string for a double quote, a backslash or a control character, by its code.
    const ESCAPES: &'static [Token; 128];
    /// Whether each element and key has a line, indented by two spaces a level.
    const IS_INDENTED: bool = false;

    /// A `static` in a generic function is shared by all its instances, so each format has its own.
    fn plans() -> &'static WritePlans<Self>;

    /// The error for NaN or an infinity.
    fn not_finite() -> Error;

    /// What a value holds that is text already.
    fn classify(text: &str) -> Fragment<'_>;

    /// Takes the next bracket, separator, string or scalar from such text, without its padding.
    fn token<'t>(rest: &mut &'t str) -> Option<&'t str>;
}

/// The kind of a value that is text already. It decides whether that can be a key, or flattened.
pub(crate) enum Fragment<'t> {
    Null,
    String,
    /// A number or a boolean.
    Scalar,
    /// With what stands between its brackets, unless it has no entries.
    Object(Option<&'t str>),
    Other,
}

/// Invariant: the byte is ASCII.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ascii(u8);

impl Ascii {
    pub(super) const QUOTE: Self = Self::new(b'"');
    pub(super) const SPACE: Self = Self::new(b' ');

    #[inline]
    pub(crate) const fn new(byte: u8) -> Self {
        assert!(byte.is_ascii());
        Self(byte)
    }

    #[inline(always)]
    pub(super) fn byte(self) -> u8 {
        self.0
    }

    pub(super) fn char(self) -> char {
        self.0.into()
    }
}

/// A short text that is written with one store.
///
/// Invariant: the bytes of `word` are ASCII, and `len` is at most eight.
#[derive(Clone, Copy)]
pub(crate) struct Token {
    word: u64,
    len: usize,
}

impl Token {
    /// Panics unless `text` is at most eight bytes of ASCII.
    pub(crate) const fn new(text: &[u8]) -> Self {
        assert!(text.is_ascii());
        let mut bytes = [0; 8];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        Self { word: u64::from_ne_bytes(bytes), len: text.len() }
    }

    /// A word that starts with the text in memory, and the length of that text.
    #[inline(always)]
    pub(super) fn padded(self) -> (u64, usize) {
        (self.word, self.len)
    }

    pub(super) fn chars(self) -> impl Iterator<Item = char> {
        self.word.to_ne_bytes().into_iter().take(self.len).map(char::from)
    }
}
