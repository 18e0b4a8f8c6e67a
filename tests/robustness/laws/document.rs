//! JSON that is close to a sample, since noise alone seldom gets past the first key.

use std::fmt::{self, Display};

use serde_json::Value;

use super::dice::Dice;

/// The names that the sample types use, one that none does, and some odd spellings.
const NAMES: &[&str] = &[
    "a", "b", "c", "d", "t", "x", "y", "z", "A", "B", "C", "D", "E", "0", "-1", "", "\\u0061", "é",
];

#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "null", "true", "false", "0", "1", "-1", "-0", "255", "256", "-129", "65536", "4294967296",
    "9223372036854775807", "-9223372036854775809", "18446744073709551615", "18446744073709551616",
    "0.5", "1.0", "1e2", "3.4028236e38", "1e309", "5e-324", "2.2250738585072011e-308",
    r#""\n\"\\\/""#, r#""\ud83e\udd80""#, r#""\ud83e""#, r#""longer than any one block of text""#,
];

/// Unlike a `Value`, it keeps the order of keys, their repeats, and the spelling of numbers.
#[derive(Clone)]
pub enum Document {
    Leaf(String),
    Array(Vec<Document>),
    Object(Vec<(String, Document)>),
}

impl Document {
    /// Bytes of the fuzzer's own, or `sample` after a few edits.
    pub fn near(dice: &mut Dice<'_>, sample: &str) -> Vec<u8> {
        if dice.one_in(8) {
            return std::mem::take(&mut dice.0).to_vec();
        }
        let mut text = Self::edited(dice, sample).to_string().into_bytes();
        while dice.one_in(8) {
            let start = dice.below(text.len() + 1);
            let end = text.len().min(start + dice.below(3));
            text.splice(start..end, dice.bytes(24).iter().copied());
        }
        text
    }

    pub fn edited(dice: &mut Dice<'_>, sample: &str) -> Self {
        let mut document = Self::from(serde_json::from_str::<Value>(sample).unwrap());
        (0..dice.below(6)).for_each(|_| document.edit(dice));
        document
    }

    pub fn random(dice: &mut Dice<'_>, depth: usize) -> Self {
        let part = |dice: &mut Dice<'_>| Self::random(dice, depth - 1);
        match dice.below(if depth == 0 { 2 } else { 4 }) {
            0 => Self::Leaf(dice.pick(LEAVES).into()),
            1 => Self::Leaf(name(dice)),
            2 => Self::Array((0..dice.below(4)).map(|_| part(dice)).collect()),
            _ => Self::Object((0..dice.below(4)).map(|_| (name(dice), part(dice))).collect()),
        }
    }

    fn edit(&mut self, dice: &mut Dice<'_>) {
        match (dice.below(8), self) {
            (0..5, Self::Array(parts)) if !parts.is_empty() => {
                let at = dice.below(parts.len());
                parts[at].edit(dice);
            }
            (0..5, Self::Object(entries)) if !entries.is_empty() => {
                let at = dice.below(entries.len());
                entries[at].1.edit(dice);
            }
            (5..7, Self::Array(parts)) => rearrange(dice, parts, |dice| Self::random(dice, 3)),
            (5..7, Self::Object(entries)) => {
                rearrange(dice, entries, |dice| (name(dice), Self::random(dice, 3)));
            }
            (_, whole) => *whole = Self::random(dice, 3),
        }
    }
}

fn name(dice: &mut Dice<'_>) -> String {
    format!("\"{}\"", dice.pick(NAMES))
}

fn rearrange<T: Clone>(dice: &mut Dice<'_>, parts: &mut Vec<T>, new: fn(&mut Dice<'_>) -> T) {
    let at = dice.below(parts.len() + 1);
    match dice.below(4) {
        0 => parts.rotate_left(at),
        1 if at < parts.len() => drop(parts.remove(at)),
        2 if at < parts.len() => parts.push(parts[at].clone()),
        _ => parts.insert(at, new(dice)),
    }
}

impl From<Value> for Document {
    fn from(value: Value) -> Self {
        let entry = |(key, value): (String, Value)| (Value::from(key).to_string(), value.into());
        match value {
            Value::Array(parts) => Self::Array(parts.into_iter().map(Self::from).collect()),
            Value::Object(entries) => Self::Object(entries.into_iter().map(entry).collect()),
            leaf => Self::Leaf(leaf.to_string()),
        }
    }
}

impl Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Leaf(text) => f.write_str(text),
            Self::Array(parts) => {
                write!(f, "[{}]", Vec::from_iter(parts.iter().map(Self::to_string)).join(","))
            }
            Self::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{key}:{value}"));
                write!(f, "{{{}}}", Vec::from_iter(entries).join(","))
            }
        }
    }
}
