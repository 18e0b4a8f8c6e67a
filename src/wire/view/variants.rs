//! The facts about an enum and its cases.

use core::fmt;

use crate::Variant;
use crate::wire::{Body, Case, Placement, Tagging, Variants};

impl Variants {
    /// Where the names stand. It says nothing of the cases that are [untagged](Case::is_untagged),
    /// which all are in an enum marked `untagged`.
    #[inline]
    pub fn tagging(&self) -> Tagging {
        self.tagging
    }

    /// One case for each variant, at that variant's index. The [skipped](Case::is_skipped) ones are
    /// among them.
    #[inline]
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The case marked `other`, which unknown names are read as.
    pub fn other(&self) -> Option<&Case> {
        self.other.map(|index| &self.cases[index])
    }

    /// Whether it is read from a bare name, by `variant_identifier` or `field_identifier`. A last
    /// newtype variant then takes unknown names.
    pub fn is_identifier(&self) -> bool {
        self.is_identifier
    }
}

impl Case {
    /// The variant, which has the tags, the docs and the discriminant.
    #[inline]
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The name, after all renaming.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The further names that it is read by. A model for writing has none.
    #[inline]
    pub fn aliases(&self) -> &[&'static str] {
        &self.aliases
    }

    /// The key that the name stands under, if it is the value of one.
    #[inline]
    pub fn tag(&self) -> Option<&'static str> {
        self.tag
    }

    /// Where the content stands.
    #[inline]
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// The content. It does not apply where the case [has serde code](Self::has_serde_code).
    #[inline]
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Whether it goes without its name.
    #[inline]
    pub fn is_untagged(&self) -> bool {
        self.is_untagged
    }

    /// Whether it cannot be written, or cannot be read, as the model's direction is.
    #[inline]
    pub fn is_skipped(&self) -> bool {
        self.is_skipped
    }

    /// Whether only serde code knows what the content looks like, as by `with`.
    #[inline]
    pub fn has_serde_code(&self) -> bool {
        self.serde.is_some()
    }
}

impl fmt::Debug for Variants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Variants").field("tagging", &self.tagging))
            .field("cases", &self.cases)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Case").field("name", &self.name).field("placement", &self.placement))
            .field("body", &self.body)
            .finish_non_exhaustive()
    }
}
