//! Makes copies of a JSON document with one fault in each.

use std::ops::Range;

use serde::de::IgnoredAny;

const REPLACEMENTS: &[&str] = &[
    "null",
    "true",
    "7",
    "-1",
    "0.5",
    "4294967296",
    "\"\"",
    "\"?\"",
    "[]",
    "[7]",
    "{}",
    "{\"?\":7}",
];

/// Yields a description and a copy: the first half, and then the whole with one key or value
/// replaced. A large document gets fewer copies.
pub fn copies(text: &str) -> impl Iterator<Item = (String, String)> {
    let starts = starts(text);
    let count = (4_000_000 / text.len()).clamp(1, 200).min(2 * starts.len());
    let mut random = fastrand::Rng::with_seed(text.len() as u64);
    let half = text.chars().take(text.chars().count() / 2).collect();
    let replaced = (0..count).map(move |_| {
        let span = span(text, starts[random.usize(..starts.len())]);
        let is_key = text[span.end..].trim_start().starts_with(':');
        let new = if is_key { "\"?\"" } else { REPLACEMENTS[random.usize(..REPLACEMENTS.len())] };
        let change =
            format!("`{:.40}` at byte {} becomes `{new}`", &text[span.clone()], span.start);
        (change, [&text[..span.start], new, &text[span.end..]].concat())
    });
    [("cut in half".into(), half)].into_iter().chain(replaced)
}

/// Where each key and value starts.
fn starts(text: &str) -> Vec<usize> {
    let (mut starts, mut at) = (Vec::new(), 0);
    while let Some(byte) = text.as_bytes().get(at) {
        if b",:]} \t\r\n".contains(byte) {
            at += 1;
        } else {
            starts.push(at);
            at = if b"[{".contains(byte) { at + 1 } else { span(text, at).end };
        }
    }
    starts
}

fn span(text: &str, start: usize) -> Range<usize> {
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
    values.next().expect("a value").expect("well-formed JSON");
    start..start + values.byte_offset()
}
