//! Turns a pattern of ECMA-262, with its `u` flag, into one that means the same to the `regex` crate.
//!
//! `^\d.$` becomes `^[0-9][^\n\r\u2028\u2029]$`. What only one of the two has, or what they read
//! differently and has no translation, is refused.

use std::ops::Range;

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{
    AssertionKind, Ast, ClassBracketed, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem,
    ClassUnicode, ClassUnicodeKind, GroupKind, HexLiteralKind, Literal, LiteralKind,
    RepetitionKind, RepetitionRange, Span, SpecialLiteralKind,
};

/// The most characters and classes that a pattern has once its repetitions are written out.
const MOST_ATOMS: u64 = 10_000;
/// What a Unicode category counts as, since it is many ranges.
const ATOMS_OF_CATEGORY: u64 = 20;

const DOT: &str = r"[^\n\r\u2028\u2029]";
const SPACE: &str = r"\t-\r\x20\xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";
const CATEGORIES: &str = "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Zl Zp Cc Cf Co";

/// The translation, or else why there is none.
pub fn translate(source: &str) -> Result<String, String> {
    let ast =
        Parser::new().parse(source).map_err(|error| format!("bad pattern: {}", error.kind()))?;
    let mut translation = Translation { source, output: String::new(), copied: 0 };
    if translation.expression(&ast)? > MOST_ATOMS {
        return Err(
            "this pattern repeats too much; use `+` or `*`, and limit the text with `len`".into()
        );
    }
    Ok(translation.output + &source[translation.copied..])
}

struct Translation<'a> {
    source: &'a str,
    output: String,
    /// How much of the source the output stands for.
    copied: usize,
}

fn range(span: &Span) -> Range<usize> {
    span.start.offset..span.end.offset
}

impl Translation<'_> {
    fn replace(&mut self, span: &Span, text: &str) {
        self.output.extend([&self.source[self.copied..span.start.offset], text]);
        self.copied = span.end.offset;
    }

    fn refuse<T>(&self, span: &Span, fix: &str) -> Result<T, String> {
        let part = &self.source[range(span)];
        Err(format!(
            "`{part}` does not mean the same in JSON Schema's patterns and in Rust's; {fix}"
        ))
    }

    /// Gives the number of its atoms.
    fn expression(&mut self, ast: &Ast) -> Result<u64, String> {
        const NO_FLAGS: &str = "use no flags, and write `[aA]` for either case";
        match ast {
            Ast::Empty(_) => {}
            Ast::Flags(flags) => return self.refuse(&flags.span, NO_FLAGS),
            Ast::Literal(literal) => self.literal(literal, false)?,
            Ast::Dot(span) => self.replace(span, DOT),
            Ast::Assertion(assertion) => match assertion.kind {
                AssertionKind::StartLine | AssertionKind::EndLine => {}
                AssertionKind::WordBoundary => self.replace(&assertion.span, r"(?-u:\b)"),
                _ => return self.refuse(&assertion.span, r"use `^`, `$` or `\b`"),
            },
            Ast::ClassUnicode(class) => return self.category(class),
            Ast::ClassPerl(class) => self.shorthand(class),
            Ast::ClassBracketed(class) => return self.class(class),
            Ast::Repetition(repetition) => {
                if matches!(*repetition.ast, Ast::Repetition(_) | Ast::Assertion(_)) {
                    return self.refuse(&repetition.span, "put what is repeated in parentheses");
                }
                if self.source[range(&repetition.op.span)].contains(char::is_whitespace) {
                    return self.refuse(&repetition.op.span, "remove the spaces");
                }
                let times = match repetition.op.kind {
                    RepetitionKind::Range(
                        RepetitionRange::Exactly(times)
                        | RepetitionRange::AtLeast(times)
                        | RepetitionRange::Bounded(_, times),
                    ) => times.max(1),
                    _ => 1,
                };
                return Ok(self.expression(&repetition.ast)?.saturating_mul(times.into()));
            }
            Ast::Group(group) => {
                return match &group.kind {
                    GroupKind::CaptureName { .. } => {
                        self.refuse(&group.span, "give the group no name")
                    }
                    GroupKind::NonCapturing(flags) if !flags.items.is_empty() => {
                        self.refuse(&group.span, NO_FLAGS)
                    }
                    _ => self.expression(&group.ast),
                };
            }
            Ast::Alternation(alternation) => return self.each(&alternation.asts),
            Ast::Concat(concat) => return self.each(&concat.asts),
        }
        Ok(1)
    }

    fn each(&mut self, asts: &[Ast]) -> Result<u64, String> {
        asts.iter().try_fold(0, |atoms, ast| Ok(self.expression(ast)?.saturating_add(atoms)))
    }

    fn literal(&self, literal: &Literal, is_in_class: bool) -> Result<(), String> {
        let (span, c) = (&literal.span, literal.c);
        match literal.kind {
            LiteralKind::Verbatim if c == ']' || !is_in_class && "{}".contains(c) => {
                self.refuse(span, "put a backslash before it")
            }
            LiteralKind::Meta | LiteralKind::Superfluous
                if !(r"^$\.*+?()[]{}|/".contains(c) || is_in_class && c == '-') =>
            {
                self.refuse(span, "remove the backslash")
            }
            LiteralKind::Octal
            | LiteralKind::HexFixed(HexLiteralKind::UnicodeLong)
            | LiteralKind::HexBrace(HexLiteralKind::X | HexLiteralKind::UnicodeLong)
            | LiteralKind::Special(SpecialLiteralKind::Bell) => {
                self.refuse(span, r"write it as `\u{..}`")
            }
            _ => Ok(()),
        }
    }

    /// `\d`, `\w` and `\s`. Rust's classes nest, so the translation also serves inside one.
    fn shorthand(&mut self, class: &ClassPerl) {
        let members = match class.kind {
            ClassPerlKind::Digit => "0-9",
            ClassPerlKind::Word => "0-9A-Za-z_",
            ClassPerlKind::Space => SPACE,
        };
        self.replace(&class.span, &format!("[{}{members}]", if class.negated { "^" } else { "" }));
    }

    fn category(&self, class: &ClassUnicode) -> Result<u64, String> {
        let is_known = |name: &str| CATEGORIES.split(' ').any(|known| known == name);
        let is_tight = !self.source[range(&class.span)].contains(char::is_whitespace);
        match &class.kind {
            ClassUnicodeKind::Named(name) if is_known(name) && is_tight => Ok(ATOMS_OF_CATEGORY),
            _ => self
                .refuse(&class.span, r"use the short name of a general category, such as `\p{L}`"),
        }
    }

    fn class(&mut self, class: &ClassBracketed) -> Result<u64, String> {
        let items = match &class.kind {
            ClassSet::Item(ClassSetItem::Union(union)) => &union.items[..],
            ClassSet::Item(only) => std::slice::from_ref(only),
            ClassSet::BinaryOp(operation) => {
                return self.refuse(&operation.span, "use no `&&`, `--` or `~~` in a class");
            }
        };
        let mut atoms = 1;
        for (at, item) in items.iter().enumerate() {
            let is_dash =
                |literal: &Literal| literal.c == '-' && literal.kind == LiteralKind::Verbatim;
            // Anywhere else, ECMA-262 makes a range of a dash and its neighbours.
            let may_be_dash =
                at == 0 || at + 1 == items.len() || matches!(items[at - 1], ClassSetItem::Range(_));
            match item {
                ClassSetItem::Empty(_) => {}
                ClassSetItem::Literal(literal) if is_dash(literal) && !may_be_dash => {
                    return self.refuse(&literal.span, "put a backslash before it");
                }
                ClassSetItem::Literal(literal) => self.literal(literal, true)?,
                ClassSetItem::Range(range) => {
                    self.literal(&range.start, true)?;
                    self.literal(&range.end, true)?;
                }
                ClassSetItem::Perl(class) => self.shorthand(class),
                ClassSetItem::Unicode(class) => atoms += self.category(class)?,
                _ => {
                    return self
                        .refuse(item.span(), r"list the characters, and write `\[` for a bracket");
                }
            }
        }
        Ok(atoms)
    }
}

#[cfg(test)]
mod tests {
    use super::translate;

    #[test]
    fn what_the_two_dialects_read_differently_is_refused() {
        let patterns = r"( (?i)a (?i:a) (?P<n>a) (?=a) (a)\1 \Aa a\z \B \<a a** ^* a] a} \# \- \a \x{41}
            \U00000041 \pL \p{Greek} [[:alpha:]] [a[b]] [a&&b] []a] [--a] (a{200}){200}";
        for pattern in patterns.split_whitespace().chain(["a{1, 2}"]) {
            assert!(translate(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn what_they_share_stays_as_it_is() {
        for pattern in
            r"^a|b$ (?:a+?)(b){1,2} [-a] [a-] [a\-b] [^a-z-_.] \.\/\u{41}\x41\n \P{L}".split(' ')
        {
            assert_eq!(translate(pattern).as_deref(), Ok(pattern));
        }
    }
}
