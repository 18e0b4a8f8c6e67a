//! Spelling text so that it cannot end its field or its line.

const HEX: &[u8; 16] = b"0123456789abcdef";

/// The byte cannot stand in a logfmt key.
const NOT_IN_KEY: u8 = 1;
/// The byte cannot stand in a logfmt value that has no quotes.
const NOT_BARE: u8 = 2;
/// The byte may start a character that `is_escaped`.
const SUSPECT: u8 = 4;

static CLASSES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = match byte as u8 {
            ..0x20 | b'"' | b'\\' | 0x7f | 0xc2 | 0xd8 | 0xe2 => NOT_IN_KEY | NOT_BARE | SUSPECT,
            b' ' | b'=' | 0x80.. => NOT_IN_KEY | NOT_BARE,
            b'.' | b'%' => NOT_IN_KEY,
            _ => 0,
        };
        byte += 1;
    }
    table
};

/// The classes of all the bytes together.
#[inline]
fn classes(text: &str) -> u8 {
    text.bytes().fold(0, |all, byte| all | CLASSES[usize::from(byte)])
}

fn is_escaped(character: char) -> bool {
    let separates_lines = matches!(character, '\u{2028}' | '\u{2029}');
    let changes_direction = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    character.is_control()
        || matches!(character, '"' | '\\')
        || separates_lines
        || changes_direction
}

/// Writes a string of JSON.
#[inline]
pub fn quoted(out: &mut Vec<u8>, text: &str) {
    in_quotes(out, text, classes(text));
}

/// Writes a value of logfmt, in quotes unless it is one word of ASCII.
#[inline]
pub fn word(out: &mut Vec<u8>, text: &str) {
    match classes(text) {
        found if found & NOT_BARE != 0 || text.is_empty() => in_quotes(out, text, found),
        _ => out.extend_from_slice(text.as_bytes()),
    }
}

/// Writes one part of a logfmt key. The empty one is `%`, which no other can be.
#[inline]
pub fn key(out: &mut Vec<u8>, text: &str) {
    if classes(text) & NOT_IN_KEY == 0 && !text.is_empty() {
        out.extend_from_slice(text.as_bytes());
    } else {
        percent_encoded(out, text);
    }
}

/// Writes two digits for a byte.
fn hex(out: &mut Vec<u8>, byte: u8) {
    out.extend_from_slice(&[HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
}

#[inline]
fn in_quotes(out: &mut Vec<u8>, text: &str, classes: u8) {
    out.push(b'"');
    if classes & SUSPECT == 0 {
        out.extend_from_slice(text.as_bytes());
    } else {
        with_escapes(out, text);
    }
    out.push(b'"');
}

#[inline(never)]
fn with_escapes(out: &mut Vec<u8>, mut text: &str) {
    while let Some(at) = text.bytes().position(|byte| CLASSES[usize::from(byte)] & SUSPECT != 0) {
        out.extend_from_slice(&text.as_bytes()[..at]);
        let character = text[at..].chars().next().expect("a suspect byte starts a character");
        let (spelling, rest) = text[at..].split_at(character.len_utf8());
        match character {
            '\n' => out.extend_from_slice(br"\n"),
            '\r' => out.extend_from_slice(br"\r"),
            '\t' => out.extend_from_slice(br"\t"),
            '"' | '\\' => out.extend_from_slice(&[b'\\', character as u8]),
            _ if is_escaped(character) => {
                out.extend_from_slice(br"\u");
                (character as u16).to_be_bytes().into_iter().for_each(|byte| hex(out, byte));
            }
            _ => out.extend_from_slice(spelling.as_bytes()),
        }
        text = rest;
    }
    out.extend_from_slice(text.as_bytes());
}

#[cold]
fn percent_encoded(out: &mut Vec<u8>, text: &str) {
    if text.is_empty() {
        out.push(b'%');
    }
    for byte in text.bytes() {
        if CLASSES[usize::from(byte)] & NOT_IN_KEY == 0 {
            out.push(byte);
        } else {
            out.push(b'%');
            hex(out, byte);
        }
    }
}
