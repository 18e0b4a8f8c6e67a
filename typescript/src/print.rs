//! The text of a placed tree.

use std::collections::{BTreeMap, BTreeSet};

use crate::text;
use crate::tree::{Head, Tree};

/// The longest object or union that stays on one line.
const WIDTH: usize = 72;

pub(crate) struct Printer<'a> {
    pub names: &'a BTreeMap<usize, String>,
    /// How many parameters the current declaration has.
    pub parameters: usize,
}

/// A member of a union.
struct Alternative {
    docs: String,
    text: String,
}

impl Printer<'_> {
    pub fn declaration(&self, name: &str, tree: &Tree) -> String {
        let (docs, tree) = split_docs(tree);
        let all = (0..self.parameters).map(|index| text::parameter(index, self.parameters));
        let name = applied(name, all.collect());
        let is_mapped = |it: &Tree| matches!(&it.head, Head::Index(key) if key.ends_with('?'));
        if tree.head == Head::Object && tree.parts.first().is_some_and(|it| !is_mapped(it)) {
            return format!("{docs}export interface {name} {}\n", self.object(tree, 0));
        }
        format!("{docs}export type {name} ={};\n", spaced(self.expression(tree)))
    }

    /// A union of several lines starts with a line break.
    pub fn expression(&self, tree: &Tree) -> String {
        let each = || tree.parts.iter().map(|part| self.expression(part));
        let only = || each().collect::<String>();
        match &tree.head {
            Head::Word(word) => word.clone(),
            Head::Array => format!("{}[]", self.operand(&tree.parts[0])),
            Head::Tuple(required) => {
                let element = |(at, part)| match at < *required {
                    true => self.expression(part),
                    false => self.operand(part) + "?",
                };
                let elements = Vec::from_iter(tree.parts.iter().enumerate().map(element));
                format!("[{}]", elements.join(", "))
            }
            Head::Object => self.object(tree, WIDTH),
            Head::Property { key, is_required } => {
                let mark = if *is_required { "" } else { "?" };
                format!("{}{mark}:{}", text::key(key), spaced(only()))
            }
            Head::Index(key) => format!("{key}:{}", spaced(only())),
            Head::Union => joined(&self.alternatives(tree)),
            Head::Intersection => {
                Vec::from_iter(tree.parts.iter().map(|part| self.operand(part))).join(" & ")
            }
            Head::Remark(remark) => format!("/* {} */ {}", text::comment(remark), only()),
            Head::Declared(index) => applied(&self.names[index], each().collect()),
            Head::Parameter(indices) => text::parameter(indices[0], self.parameters),
            Head::Docs(_) | Head::Of(_) | Head::Instance(_) => only(),
        }
    }

    /// The expression, in parentheses if it has an operator.
    fn operand(&self, tree: &Tree) -> String {
        let mut leaves = Vec::new();
        gather(tree, &mut leaves);
        let text = self.expression(tree);
        match leaves[..] {
            [only] if split_docs(only).1.head != Head::Intersection => text,
            [] => text,
            _ if text.starts_with('\n') => format!("({text}\n)"),
            _ => format!("({text})"),
        }
    }

    fn object(&self, tree: &Tree, width: usize) -> String {
        let members = Vec::from_iter(tree.parts.iter().map(|part| {
            let (docs, member) = split_docs(part);
            docs + &self.expression(member)
        }));
        let line = members.join("; ");
        match line.len() {
            0 => "object".into(),
            len if len <= width && !line.contains('\n') => format!("{{ {line} }}"),
            _ => format!("{{\n  {};\n}}", indented(&members.join(";\n"), "  ")),
        }
    }

    fn alternatives(&self, tree: &Tree) -> Vec<Alternative> {
        let (mut leaves, mut seen) = (Vec::new(), BTreeSet::new());
        gather(tree, &mut leaves);
        let all = leaves.into_iter().map(split_docs);
        let all = all.map(|(docs, leaf)| Alternative { docs, text: self.expression(leaf) });
        let all = Vec::from_iter(all.filter(|it| seen.insert(it.text.clone())));
        match seen.contains("unknown") {
            true => vec![Alternative { docs: String::new(), text: "unknown".into() }],
            false => all,
        }
    }
}

/// Finds the members of a union, and of the unions in it. Only a single member keeps its docs.
fn gather<'a>(tree: &'a Tree, leaves: &mut Vec<&'a Tree>) {
    match (&tree.head, &tree.parts[..]) {
        (Head::Union, parts) => parts.iter().for_each(|part| gather(part, leaves)),
        (Head::Docs(_), [inner]) => {
            let start = leaves.len();
            gather(inner, leaves);
            if let [only] = &mut leaves[start..] {
                *only = tree;
            }
        }
        _ => leaves.push(tree),
    }
}

fn joined(alternatives: &[Alternative]) -> String {
    let line = Vec::from_iter(alternatives.iter().map(|it| &*it.text)).join(" | ");
    let is_short = line.len() <= WIDTH && !line.contains('\n');
    match alternatives {
        [] => "never".into(),
        [_] => line,
        _ if is_short && alternatives.iter().all(|it| it.docs.is_empty()) => line,
        _ => {
            let entry = |it: &Alternative| format!("\n{}| {}", it.docs, indented(&it.text, "  "));
            indented(&String::from_iter(alternatives.iter().map(entry)), "  ")
        }
    }
}

/// The outermost doc comment, with a line break after it, and what it is on.
fn split_docs(tree: &Tree) -> (String, &Tree) {
    let Head::Docs(lines) = &tree.head else { return (String::new(), tree) };
    let docs = match &lines[..] {
        [only] => format!("/** {only} */\n"),
        _ => {
            let lines = lines.iter().map(|line| format!(" * {line}").trim_end().to_owned() + "\n");
            format!("/**\n{} */\n", String::from_iter(lines))
        }
    };
    (docs, split_docs(&tree.parts[0]).1)
}

fn applied(name: &str, arguments: Vec<String>) -> String {
    if arguments.is_empty() { name.into() } else { format!("{name}<{}>", arguments.join(", ")) }
}

fn spaced(text: String) -> String {
    if text.starts_with('\n') { text } else { format!(" {text}") }
}

fn indented(text: &str, by: &str) -> String {
    text.replace('\n', &format!("\n{by}"))
}
