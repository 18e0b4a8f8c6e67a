//! Small changes to a document, most of which keep it well formed.

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;
use serde_json::Value;

const LEAVES: [&str; 14] = [
    "null",
    "true",
    "0",
    "1",
    "-1",
    "256",
    "1.5",
    "70000",
    "5000000000",
    "\"\"",
    "\"z\"",
    "[]",
    "{}",
    "[null]",
];

/// JSON whose objects can repeat keys.
#[derive(Clone)]
enum Tree {
    Leaf(String),
    Array(Vec<Tree>),
    Object(Vec<(String, Tree)>),
}

pub struct Damage {
    /// The keys and strings of a type's documents, and the aliases that no document has.
    words: Vec<String>,
}

impl Damage {
    pub fn with_words_of(documents: &[String]) -> Self {
        let mut words = BTreeSet::from(["old", "older", "Old", "zzz"].map(String::from));
        for document in documents {
            let strings = document.split('"').filter(|word| {
                !word.is_empty()
                    && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
            });
            words.extend(strings.map(String::from));
        }
        Self { words: words.into_iter().collect() }
    }

    pub fn apply(&self, document: &str, rng: &mut Rng) -> String {
        if rng.u8(..12) == 0 {
            let mut text: Vec<char> = document.chars().collect();
            text.remove(rng.usize(..text.len()));
            return text.into_iter().collect();
        }
        let mut tree = Tree::from(serde_json::from_str::<Value>(document).expect("JSON"));
        for _ in 0..rng.u8(1..3) {
            self.change(&mut tree, rng);
        }
        tree.to_string()
    }

    fn word(&self, rng: &mut Rng) -> String {
        self.words[rng.usize(..self.words.len())].clone()
    }

    fn leaf(&self, rng: &mut Rng) -> Tree {
        Tree::Leaf(if rng.u8(..3) == 0 {
            format!("\"{}\"", self.word(rng))
        } else {
            LEAVES[rng.usize(..LEAVES.len())].into()
        })
    }

    fn change(&self, tree: &mut Tree, rng: &mut Rng) {
        let (way, at) = (rng.u8(..16), rng.usize(..1 << 16));
        match tree {
            Tree::Object(entries) if !entries.is_empty() => {
                let at = at % entries.len();
                match way {
                    0 | 1 => _ = entries.remove(at),
                    2 => entries.push(entries[at].clone()),
                    3 | 4 => entries.insert(at, (self.word(rng), self.leaf(rng))),
                    5 => entries[at].0 = self.word(rng),
                    6 => rng.shuffle(entries),
                    7 => {
                        *tree = Tree::Array(
                            entries.iter().rev().map(|(_, value)| value.clone()).collect(),
                        )
                    }
                    8 => *tree = self.leaf(rng),
                    _ => self.change(&mut entries[at].1, rng),
                }
            }
            Tree::Array(elements) if !elements.is_empty() => {
                let at = at % elements.len();
                match way {
                    0 | 1 => _ = elements.remove(at),
                    2 => elements.push(self.leaf(rng)),
                    3 => rng.shuffle(elements),
                    4 => *tree = self.leaf(rng),
                    _ => self.change(&mut elements[at], rng),
                }
            }
            _ if way == 0 => *tree = Tree::Array(vec![tree.clone()]),
            _ if way == 1 => *tree = Tree::Object(vec![(self.word(rng), self.leaf(rng))]),
            _ => *tree = self.leaf(rng),
        }
    }
}

pub fn bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len().max(1));
    match bytes.get_mut(at) {
        Some(byte) if rng.u8(..4) > 0 => *byte ^= 1 << rng.u8(..8),
        _ => bytes.truncate(at),
    }
}

impl From<Value> for Tree {
    fn from(value: Value) -> Self {
        match value {
            Value::Array(elements) => Self::Array(elements.into_iter().map(Self::from).collect()),
            Value::Object(entries) => {
                Self::Object(entries.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
            leaf => Self::Leaf(leaf.to_string()),
        }
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry =
            |(key, value): &(String, Self)| format!("{}:{value}", Value::from(key.as_str()));
        match self {
            Self::Leaf(text) => f.write_str(text),
            Self::Array(elements) => {
                write!(f, "[{}]", Vec::from_iter(elements.iter().map(Self::to_string)).join(","))
            }
            Self::Object(entries) => {
                write!(f, "{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(","))
            }
        }
    }
}
