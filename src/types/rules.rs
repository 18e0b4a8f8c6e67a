//! The rules of a field.

use crate::descriptor::attr::Attr;
use crate::{Field, Rule};

impl Field {
    /// What the field declares with `range`, `len` and `pattern`.
    pub fn rules(self) -> impl Iterator<Item = Rule> {
        self.declared().iter().filter_map(|attr| match attr {
            Attr::Rule(rule) => Some(**rule),
            _ => None,
        })
    }
}
