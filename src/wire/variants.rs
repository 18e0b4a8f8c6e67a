//! The wire form of enums.

use alloc::boxed::Box;

use super::body::{Body, Member};
use super::{SerdeHook, Side, aliases, is_skipped, renamed, serde_hook};
use crate::error::{error, excerpt, suggest};
use crate::raw::attr::find_attr;
use crate::{Error, Type, Variant};

pub(crate) struct Variants {
    pub(crate) tagging: Tagging,
    /// One for each variant, at that variant's index.
    pub(crate) cases: Box<[Case]>,
    /// The variant that unknown names stand for.
    pub(crate) other: Option<usize>,
    /// Whether it is read from a bare name. A last newtype variant then takes unknown names.
    pub(crate) is_identifier: bool,
}

/// Where the name of a variant stands, unless the variant is untagged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tagging {
    /// As the only key, or alone for a unit variant.
    External,
    /// Under this key, among the variant's own.
    Internal(&'static str),
    /// Under one key, with the content under another.
    Adjacent { tag: &'static str, content: &'static str },
}

pub(crate) struct Case {
    pub(crate) variant: Variant,
    pub(crate) name: &'static str,
    pub(crate) aliases: Box<[&'static str]>,
    pub(crate) is_untagged: bool,
    pub(crate) is_skipped: bool,
    pub(crate) body: Body,
    /// Writes or reads the content in place of the body. It takes or makes the whole enum.
    pub(crate) serde: Option<SerdeHook>,
}

impl Variants {
    pub(super) fn of(ty: Type, side: Side) -> Self {
        let attrs = ty.attrs();
        let case = |variant: Variant| Case {
            variant,
            name: renamed(variant.attrs(), side).unwrap_or(variant.name()),
            aliases: aliases(variant.attrs(), side),
            is_untagged: find_attr!(attrs, Untagged) || find_attr!(variant.attrs(), Untagged),
            is_skipped: is_skipped(variant.attrs(), side),
            body: Body::of_variant(ty, variant, side),
            serde: serde_hook(variant.attrs(), side),
        };
        Self {
            tagging: match (find_attr!(attrs, TagKey(_)), find_attr!(attrs, ContentKey(_))) {
                (Some(tag), Some(content)) => Tagging::Adjacent { tag, content },
                (Some(tag), None) => Tagging::Internal(tag),
                (None, _) => Tagging::External,
            },
            cases: ty.variants().map(case).collect(),
            other: ty.variants().position(|variant| find_attr!(variant.attrs(), Other)),
            is_identifier: find_attr!(attrs, Identifier),
        }
    }

    /// The variants that go by a name.
    pub(crate) fn tagged(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().filter(|case| !case.is_skipped && !case.is_untagged)
    }

    /// The variants that are tried in turn when no name fits.
    pub(crate) fn untagged(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().filter(|case| !case.is_skipped && case.is_untagged)
    }

    #[cold]
    pub(crate) fn unknown_name(&self, ty: Type, name: &str) -> Error {
        let hint = suggest::hint(name, self.tagged().map(|case| case.name));
        error!(NotFound, "`{ty}` has no variant {:?}{hint}", excerpt(name))
    }
}

impl Case {
    /// The name, and then the aliases.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + Clone {
        core::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// Whether the variant has no content outside the program.
    pub(crate) fn is_unit(&self) -> bool {
        self.serde.is_none() && self.body.arrangement == super::body::Arrangement::Unit
    }

    /// Whether it is a newtype of an option, which is `None` if a tag stands without content.
    pub(crate) fn may_lack_content(&self) -> bool {
        self.serde.is_none() && self.body.content().is_some_and(Member::is_optional)
    }

    #[cold]
    pub(crate) fn not_writable(&self) -> Error {
        error!(Unsupported, "the variant `{:?}` is skipped, so it cannot be written", self.variant)
    }
}
