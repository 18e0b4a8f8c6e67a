//! Where errors are: lines and columns, and the source line with a caret.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;
use core::mem;

use super::comments;
use super::decode::BYTE_ORDER_MARK;
use crate::{Error, Position, Segment};

pub(super) const START: Position = Position { line: 1, column: 1, offset: 0 };

/// So many characters of a line are shown on each side of the caret.
const CONTEXT: usize = 50;

/// Masking must read every quote before the caret, so it gives up this many bytes into a line.
const LONGEST_MASKED: usize = 1 << 16;

/// The position after `bytes`, which start at `position`.
pub(super) fn after(position: Position, bytes: &[u8]) -> Position {
    let breaks = bytes.iter().filter(|&&byte| byte == b'\n').count();
    let mut last_line = bytes.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    if position.offset == 0 {
        last_line = last_line.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(last_line);
    }
    let characters = last_line.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
    Position {
        line: position.line + breaks,
        column: characters + if breaks == 0 { position.column } else { 1 },
        offset: position.offset + bytes.len(),
    }
}

/// Puts the errors of one `input` in order, and gives each its line and column.
#[cold]
pub(super) fn finish(error: Error, input: &[u8], has_secrets: bool) -> Error {
    let offset = |error: &Error| error.position().map_or(0, Position::offset).min(input.len());
    let mut position = START;
    error.in_input_order().map_all(|mut error| {
        position = after(position, &input[position.offset..offset(&error)]);
        *error.position_mut() = Some(position);
        if has_secrets {
            error.mask_input();
        }
        error
    })
}

/// Turns positions in a part of an input that begins at `start` into those of the whole.
#[cfg(feature = "std")]
pub(super) fn shift(error: Error, start: Position) -> Error {
    error.map_all(|mut error| {
        if let Some(Position { line, column, offset }) = error.position_mut() {
            *column = if *line <= 1 { start.column + column.saturating_sub(1) } else { *column };
            (*line, *offset) = (start.line + line.saturating_sub(1), start.offset + *offset);
        }
        error
    })
}

impl Error {
    /// The message, and under it the line of `source` with a caret at the fault.
    ///
    /// `source` is the text that was decoded. If the target type can hold a secret, the line
    /// shows only its punctuation and the keys on the error's path, and is left out where the
    /// fault lies 64 KiB or more into it.
    ///
    /// ```
    /// let source = "[1,\n 2, x]";
    /// let error = rtype::json::from_str::<Vec<u8>>(source).unwrap_err();
    /// assert!(error.annotate(source).ends_with("\n2 |  2, x]\n  |     ^"));
    /// ```
    pub fn annotate(&self, source: impl AsRef<[u8]>) -> String {
        let all = || core::iter::once(self).chain(self.related());
        // A comment can hold a secret, or a quote that makes one look like punctuation.
        let blanked =
            all().any(Self::masks_input).then(|| comments::blanked(source.as_ref(), b'/').0);
        let source = blanked.as_deref().unwrap_or(source.as_ref());
        let annotated = |error: &Self| {
            let mut alone = error.clone();
            alone.related_mut().clear();
            let mut text = alloc::format!("{alone}");
            error.position().into_iter().for_each(|at| show_line(&mut text, error, source, at));
            text
        };
        all().map(annotated).collect::<Vec<_>>().join("\n")
    }
}

fn show_line(text: &mut String, error: &Error, source: &[u8], at: Position) {
    let Some((before, after)) = source.split_at_checked(at.offset) else { return };
    // A character has up to four bytes.
    let reach = if error.masks_input() { LONGEST_MASKED } else { 5 * CONTEXT };
    let before = &before[before.len().saturating_sub(reach)..];
    let after = &after[..after.len().min(reach)];
    let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    if before.len() == LONGEST_MASKED {
        return;
    }
    let before =
        String::from_utf8_lossy(before.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(before));
    let after = after.split(|&byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
    let (mut line, mut caret) =
        (alloc::format!("{before}{}", String::from_utf8_lossy(after)), before.len());
    if error.masks_input() {
        (line, caret) = masked(&line, caret, error);
    }
    // Control characters could drive the terminal that shows this.
    let printable = |character: char| if character.is_control() { ' ' } else { character };
    let (before, after) = line.split_at(caret);
    let cut = before.chars().count().saturating_sub(CONTEXT);
    let before: String =
        "…".chars().filter(|_| cut > 0).chain(before.chars().skip(cut).map(printable)).collect();
    let ellipsis = after.chars().nth(CONTEXT).map(|_| '…');
    let after: String = after.chars().take(CONTEXT).map(printable).chain(ellipsis).collect();
    let number = alloc::format!("{}", at.line);
    let (margin, indent) = (" ".repeat(number.len()), " ".repeat(before.chars().count()));
    // Writing to a string cannot fail.
    _ = write!(text, "\n{number} | {before}{after}\n{margin} | {indent}^");
}

/// `line` with stars for each value and each key that is not on the path, and the caret's new place.
fn masked(line: &str, caret: usize, error: &Error) -> (String, usize) {
    let is_on_path = |key: &str| {
        error
            .path()
            .segments()
            .any(|segment| matches!(segment, Segment::Field(name) if name == key))
    };
    let (mut shown, mut new_caret, mut rest) = (String::new(), None, line);
    while let Some(first) = rest.chars().next() {
        let is_punctuation = "{}[]:, \t".contains(first);
        let len = match first {
            _ if is_punctuation => 1,
            // All that is left of a comment.
            '/' if rest.starts_with("/ ") => rest.len() - rest[1..].trim_start_matches(' ').len(),
            _ => token_len(rest, first),
        };
        let (token, later) = rest.split_at(len);
        if line.len() - later.len() > caret {
            new_caret.get_or_insert(shown.len());
        }
        let is_known_key = later.trim_start().starts_with(':')
            && first == '"'
            && is_on_path(token.trim_matches('"'));
        shown.push_str(if is_punctuation || is_known_key { token } else { "***" });
        rest = later;
    }
    let caret = new_caret.unwrap_or(shown.len());
    (shown, caret)
}

/// The length of the quoted text or bare word that `text` starts with.
fn token_len(text: &str, first: char) -> usize {
    let mut is_escaped = false;
    let mut ends = |character: char| match first {
        '"' | '\'' => {
            !mem::replace(&mut is_escaped, false) && {
                is_escaped = character == '\\';
                character == first
            }
        }
        _ => ",]}".contains(character),
    };
    let end = text.char_indices().skip(1).find(|&(_, character)| ends(character));
    end.map_or(text.len(), |(at, character)| at + usize::from(character == first))
}
