//! The names of definitions.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::Type;

/// The names that are taken.
#[derive(Debug, Default)]
pub(super) struct Names(BTreeSet<String>);

impl Names {
    /// A new name for `ty`, which needs no escapes in a reference.
    pub(super) fn take(&mut self, ty: Type, suffix: &str) -> String {
        let words = ty.name().split(|c: char| !c.is_ascii_alphanumeric());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let stem = if words.is_empty() { "Type".into() } else { words.join("_") } + suffix;
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}
