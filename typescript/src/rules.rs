//! The rules that a field declares, as JSDoc tags.

use std::ops::Bound::{Excluded, Included, Unbounded};

use rtype::wire::{Form, Member};
use rtype::{Number, Rule};

use crate::text::comment;

/// The tags have the names of JSON Schema's keywords, which tools that read JSDoc know.
pub(crate) fn tags(member: &'static Member) -> Vec<String> {
    let unit = match member.model().innermost().form() {
        Form::Sequence(_) | Form::Array(..) => "Items",
        Form::Map { .. } => "Properties",
        _ => "Length",
    };
    let mut tags = Vec::new();
    for rule in member.field().rules() {
        match rule {
            Rule::Range { min, max } => {
                let ends =
                    [(min, "minimum", "exclusiveMinimum"), (max, "maximum", "exclusiveMaximum")];
                tags.extend(ends.into_iter().filter_map(|(bound, closed, open)| match bound {
                    Included(number) => Some(format!("@{closed} {}", digits(number))),
                    Excluded(number) => Some(format!("@{open} {}", digits(number))),
                    Unbounded => None,
                }));
            }
            // The length of bytes is not that of their text.
            Rule::Len { .. } if member.model().innermost().is_base64() => {}
            Rule::Len { min, max } => {
                tags.extend((min > 0).then(|| format!("@min{unit} {min}")));
                tags.extend(max.map(|max| format!("@max{unit} {max}")));
            }
            Rule::Pattern(pattern) => tags.push(format!("@pattern {}", comment(pattern))),
            _ => {}
        }
    }
    tags
}

fn digits(number: Number) -> String {
    match number {
        Number::Signed(it) => it.to_string(),
        Number::Unsigned(it) => it.to_string(),
        Number::Float(it) => it.to_string(),
    }
}
