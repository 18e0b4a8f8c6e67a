//! Finding the attributes around a place in a source file, and the file's `use` declarations.
//!
//! The compiler's own tokens of a file have no positions. So this passes over comments and literals
//! by itself, and leaves all else to `syn`.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

#[derive(Default)]
pub struct Source {
    text: String,
    line_starts: Vec<usize>,
    /// What stands between the brackets of each attribute, and whether only a macro's repetition
    /// parts it from the one before.
    attributes: Vec<(Range<usize>, bool)>,
    uses: Vec<Range<usize>>,
}

impl Source {
    /// The file that `span` starts in, and its offset there.
    pub fn of(span: proc_macro::Span) -> Option<(Rc<Self>, usize)> {
        thread_local!(static LAST: RefCell<Rc<Source>> = RefCell::default());
        let text = std::fs::read_to_string(span.local_file()?).ok()?;
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(&text);
        let source = LAST.with_borrow_mut(|last| {
            if last.text != text {
                *last = Rc::new(Self::scan(text));
            }
            Rc::clone(last)
        });
        let line = *source.line_starts.get(span.line().checked_sub(1)?)?;
        let (column, _) = text[line..].char_indices().nth(span.column().checked_sub(1)?)?;
        Some((source, line + column))
    }

    /// The attributes of one item, and the place among them of the one that holds `offset`.
    pub fn attributes_around(&self, offset: usize) -> Option<(Vec<&str>, usize)> {
        let all = &self.attributes;
        let own = all.partition_point(|(range, _)| range.end <= offset);
        all.get(own).filter(|(range, _)| range.contains(&offset))?;
        let first = all[..=own].iter().rposition(|(_, follows)| !follows)?;
        let end = own + 1 + all[own + 1..].iter().take_while(|(_, follows)| *follows).count();
        Some((
            all[first..end].iter().map(|(range, _)| &self.text[range.clone()]).collect(),
            own - first,
        ))
    }

    pub fn uses(&self) -> impl Iterator<Item = &str> {
        self.uses.iter().map(|range| &self.text[range.clone()])
    }

    fn scan(text: &str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        let mut source =
            Self { text: text.into(), line_starts: line_starts.collect(), ..Self::default() };
        let (mut tokens, mut follows) = (Tokens { text, at: 0 }, false);
        while let Some(token) = tokens.next() {
            match token {
                "#" if { tokens }.next() == Some("[") => {
                    tokens.next();
                    let (start, mut open) = (tokens.at, 1);
                    tokens.find(|&token| {
                        open += i32::from(token == "[") - i32::from(token == "]");
                        open == 0
                    });
                    source.attributes.push((start..tokens.at - usize::from(open == 0), follows));
                    follows = true;
                }
                "$" | "(" | ")" | "*" | "+" | "?" => {}
                // `use<..>` is a bound.
                "use" if { tokens }.next() != Some("<") => {
                    let (start, mut ahead) = (tokens.at - token.len(), tokens);
                    ahead.find(|&token| token == ";");
                    source.uses.push(start..ahead.at);
                    follows = false;
                }
                _ => follows = false,
            }
        }
        source
    }
}

/// Words, literals and single marks, without comments.
#[derive(Clone, Copy)]
struct Tokens<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        loop {
            let rest = self.text[self.at..].trim_start();
            let start = self.text.len() - rest.len();
            let (len, is_comment) = match rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => (rest.find('\n'), true),
                [b'/', b'*', ..] => (block_comment(rest.as_bytes()), true),
                _ => (token(rest), false),
            };
            self.at = start + len.unwrap_or(rest.len());
            if !is_comment {
                return Some(&self.text[start..self.at]);
            }
        }
    }
}

fn block_comment(rest: &[u8]) -> Option<usize> {
    let (mut open, mut at) = (1, 2);
    while open > 0 {
        (open, at) = match rest.get(at..at + 2)? {
            b"/*" => (open + 1, at + 2),
            b"*/" => (open - 1, at + 2),
            _ => (open, at + 1),
        };
    }
    Some(at)
}

/// The length of the token that `rest` starts with, unless that does not end.
fn token(rest: &str) -> Option<usize> {
    let word = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_')?;
    let after_hashes = rest[word..].trim_start_matches('#');
    if matches!(&rest[..word], "r" | "br" | "cr") && after_hashes.starts_with('"') {
        let quote = rest.len() - after_hashes.len();
        let closing = format!("\"{}", &rest[word..quote]);
        return Some(quote + 1 + rest[quote + 1..].find(&closing)? + closing.len());
    }
    let mut letters = rest.chars();
    match (letters.next()?, letters.next(), letters.next()) {
        _ if word > 0 => Some(word),
        (quote @ '"', ..) | (quote @ '\'', Some('\\'), _) | (quote @ '\'', _, Some('\'')) => {
            let mut is_escaped = false;
            let end = rest[1..].find(|letter| {
                let ends = letter == quote && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                ends
            });
            Some(end? + 2)
        }
        (mark, ..) => Some(mark.len_utf8()),
    }
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn attributes_are_found_whatever_stands_before_them() {
        let decoys = [
            "// #[derive(No)] \"\n",
            "/* /* #[derive(No)] */ \" */",
            r####"const A: &str = r#"" #[derive(No)] "#;"####,
            r#"const B: &str = "\" #[derive(No)] \\";"#,
            r#"const C: [char; 4] = ['"', '\'', '[', 'é'];"#,
            "fn f<'a>(r#use: &'a u8) -> impl Sized + use<'a> {}",
            "#[derive(Other)] struct Before;",
        ];
        for (first, second) in decoys.iter().flat_map(|a| decoys.iter().map(move |b| (a, b))) {
            let text = format!(
                "{first} {second} #[doc = \"]\"] /// x\n$(#[$m])* #[derive(Own)] struct S(#[a] u8);"
            );
            let source = Source::scan(&text);
            let found = source.attributes_around(text.find("Own").unwrap());
            assert_eq!(found, Some((vec!["doc = \"]\"", "$m", "derive(Own)"], 2)), "{text}");
            assert_eq!(source.attributes_around(text.find("struct S").unwrap()), None);
        }
    }
}
