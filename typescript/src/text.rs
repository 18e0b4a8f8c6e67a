//! Names, literals and comments, in which a user's text stays text.

use std::fmt::Write;

/// Words that cannot name a type, and global types that code beside the declarations counts on.
const RESERVED: &str = "abstract any arguments as asserts async await bigint boolean break case \
    catch class const continue debugger declare default delete do else enum eval export extends \
    false finally for function globalThis if implements import in infer instanceof interface \
    intrinsic is keyof let module namespace never new null number object of package private \
    protected public readonly return satisfies static string super switch symbol this throw true \
    try type typeof undefined unique unknown var void while with yield \
    Array Awaited BigInt Boolean Date Exclude Extract Function Map NonNullable Number Object Omit \
    Partial Pick Promise Readonly ReadonlyArray Record RegExp Required Set String Symbol";

/// A name for a declaration: `Page<User>` gives `Page_User`, and `Date` gives `Date_`.
pub(crate) fn identifier(name: &str, suffix: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = Vec::from_iter(words).join("_");
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert_str(0, "Type");
    }
    name.push_str(suffix);
    let is_parameter =
        name.strip_prefix('T').is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit()));
    if is_parameter || RESERVED.split(' ').any(|word| word == name) {
        name.push('_');
    }
    name
}

pub(crate) fn parameter(index: usize, count: usize) -> String {
    if count == 1 { "T".into() } else { format!("T{}", index + 1) }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub(crate) fn literal(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if c.is_control() || is_line_break(c) => {
                _ = write!(quoted, "\\u{:04x}", u32::from(c));
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

pub(crate) fn key(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    if is_plain { text.into() } else { literal(text) }
}

/// One line that neither ends a comment, nor holds a tag or a directive.
pub(crate) fn comment(text: &str) -> String {
    let (mut line, mut last) = (String::new(), ' ');
    for c in text.chars() {
        if c == '/' && last == '*' || c == '@' && !last.is_alphanumeric() {
            line.push('\\');
        }
        last = if c.is_control() || is_line_break(c) { ' ' } else { c };
        line.push(last);
    }
    line
}

pub(crate) fn doc_lines(docs: Option<&str>) -> Vec<String> {
    let lines = docs.into_iter().flat_map(str::lines).flat_map(|line| line.split(is_line_break));
    lines.map(comment).collect()
}
