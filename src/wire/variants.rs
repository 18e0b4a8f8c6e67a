//! The wire form of enums.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::body::{Arrangement, Body, Member};
use super::names::Names;
use super::{Form, Model, SerdeHook, Side, aliases, is_skipped, renamed, serde_hook};
use crate::descriptor::attr::find_attr;
use crate::error::{Reason, error, excerpt, suggest};
use crate::{Error, Type, Value, Variant};

/// The variants of an enum, as they stand outside the program.
///
/// ```
/// use rtype::wire::{Case, Form, Model, Side};
///
/// #[derive(rtype::Reflect)]
/// #[serde(rename_all = "lowercase")]
/// enum Level { Low, High, #[serde(untagged)] Exact(u8) }
///
/// let model = Model::of(rtype::Type::of::<Level>(), Side::Read);
/// let Form::Enum(variants) = model.form() else { panic!() };
/// assert!(variants.tagged().map(Case::name).eq(["low", "high"]));
/// assert_eq!(variants.untagged().count(), 1);
/// ```
pub struct Variants {
    pub(crate) tagging: Tagging,
    /// One for each variant, at that variant's index.
    pub(crate) cases: Box<[Case]>,
    /// Leads from a name to the index of its variant.
    pub(crate) names: Names,
    /// The variant that unknown names stand for, whatever their content.
    pub(crate) other: Option<usize>,
    /// Whether it is read from a bare name. A last newtype variant then takes unknown names.
    pub(crate) is_identifier: bool,
    /// Whether a variant is untagged, even one that is skipped.
    #[cfg(feature = "serde")]
    pub(crate) has_untagged: bool,
    /// The keys of the tag and the content, each empty if there is none.
    pub(crate) keys: [&'static str; 2],
}

/// Where the name of a variant stands, unless the variant is untagged.
///
/// ```
/// use rtype::wire::{Form, Model, Side, Tagging};
///
/// #[derive(rtype::Reflect)]
/// #[serde(tag = "op")]
/// enum Edit { Undo }
///
/// let form = Model::of(rtype::Type::of::<Edit>(), Side::Write).form();
/// assert!(matches!(form, Form::Enum(it) if it.tagging() == Tagging::Internal("op")));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tagging {
    /// As the only key, or alone for a unit variant.
    External,
    /// Under this key, among the variant's own.
    Internal(&'static str),
    /// Under one key, with the content under another.
    Adjacent {
        /// The key of the name.
        tag: &'static str,
        /// The key of the content.
        content: &'static str,
    },
}

/// One of the [`Variants`].
///
/// ```
/// use rtype::wire::{Form, Model, Side};
///
/// let model = Model::of(rtype::Type::of::<Result<u8, String>>(), Side::Write);
/// let Form::Enum(variants) = model.form() else { panic!() };
/// let ok = &variants.cases()[0];
/// assert_eq!((ok.name(), ok.tag(), ok.body().members().len()), ("Ok", None, 1));
/// ```
pub struct Case {
    pub(crate) variant: Variant,
    pub(crate) name: &'static str,
    pub(crate) aliases: Box<[&'static str]>,
    /// The key that the name stands under, if it is the value of one.
    pub(crate) tag: Option<&'static str>,
    pub(crate) placement: Placement,
    pub(crate) is_untagged: bool,
    pub(crate) is_skipped: bool,
    pub(crate) body: Body,
    /// Writes or reads the content in place of the body. It takes or makes the whole enum.
    pub(crate) serde: Option<SerdeHook>,
    /// The other variant that this one's name is read as.
    twin: Option<Variant>,
}

/// Where the content of a variant is written. With [`Case::tag`] it is all that a writer needs.
///
/// ```
/// use rtype::wire::{Case, Form, Model, Placement, Side};
///
/// #[derive(rtype::Reflect)]
/// #[serde(tag = "t", content = "c")]
/// enum Order { Move(i8), Stop }
///
/// let model = Model::of(rtype::Type::of::<Order>(), Side::Write);
/// let Form::Enum(variants) = model.form() else { panic!() };
/// assert!(variants.tagged().map(Case::placement).eq([Placement::Under("c"), Placement::Omitted]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// By itself: `1`.
    Alone,
    /// Under this key: `{"Move": 1}`, or with a tag `{"t": "Move", "c": 1}`.
    Under(&'static str),
    /// With its keys after the tag: `{"t": "Move", "x": 1}`.
    BesideTag,
    /// Nowhere, as it has none: `{"t": "Stop"}`.
    Omitted,
}

/// What an enum with untagged variants is read from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// A value of its own.
    Alone,
    /// The keys of an object that it shares, none of which is a sign of the enum.
    AmongOtherKeys,
    /// The same, with a sign of it.
    AmongOwnKeys,
}

/// One try at reading an enum that has untagged variants.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    /// The index of an untagged variant, or `None` for going by name.
    pub(crate) case: Option<usize>,
    /// Whether it fails unless it uses a key. So a unit does not pass over what a later variant
    /// would read.
    pub(crate) needs_key: bool,
}

impl Variants {
    pub(super) fn of(ty: Type, side: Side) -> Self {
        let attrs = ty.declared();
        let tagging = match (find_attr!(attrs, TagKey(_)), find_attr!(attrs, ContentKey(_))) {
            (Some(tag), Some(content)) => Tagging::Adjacent { tag, content },
            (Some(tag), None) => Tagging::Internal(tag),
            (None, _) => Tagging::External,
        };
        let is_untagged = |variant: Variant| {
            find_attr!(attrs, Untagged) || find_attr!(variant.declared(), Untagged)
        };
        let name_of =
            |variant: Variant, side| renamed(variant.declared(), side).unwrap_or(variant.name());
        let is_named =
            |variant: Variant, side| !is_untagged(variant) && !is_skipped(variant.declared(), side);
        let names = |side| {
            let named = ty.variants().filter(move |&variant| is_named(variant, side));
            Names::new(named.map(|variant| {
                let others = aliases(variant.declared(), side);
                (variant.index(), core::iter::once(name_of(variant, side)).chain(others))
            }))
        };
        let read_names = names(Side::Read);
        let case = |variant: Variant| {
            let mut body = Body::of_variant(ty, variant, side);
            let (name, serde) = (name_of(variant, side), serde_hook(variant.declared(), side));
            let is_unit = serde.is_none() && body.arrangement == Arrangement::Unit;
            let (tag, placement) = match tagging {
                _ if is_untagged(variant) => (None, Placement::Alone),
                Tagging::External => (None, Placement::Under(name)),
                Tagging::Internal(tag) | Tagging::Adjacent { tag, .. } if is_unit => {
                    (Some(tag), Placement::Omitted)
                }
                Tagging::Internal(tag) => (Some(tag), Placement::BesideTag),
                Tagging::Adjacent { tag, content } => (Some(tag), Placement::Under(content)),
            };
            body.variant_tag = tag.filter(|_| matches!(tagging, Tagging::Internal(_)));
            let read_as = read_names.find(name, false).filter(|_| is_named(variant, Side::Read));
            Case {
                variant,
                name,
                aliases: aliases(variant.declared(), side),
                tag,
                placement,
                is_untagged: is_untagged(variant),
                is_skipped: is_skipped(variant.declared(), side),
                body,
                serde,
                twin: read_as.and_then(|index| ty.variant(index).ok()).filter(|&it| it != variant),
            }
        };
        Self {
            tagging,
            cases: ty.variants().map(case).collect(),
            names: if side == Side::Read { read_names } else { names(side) },
            other: ty.variants().position(|variant| find_attr!(variant.declared(), Other)),
            is_identifier: find_attr!(attrs, Identifier),
            #[cfg(feature = "serde")]
            has_untagged: ty.variants().any(is_untagged),
            keys: match tagging {
                Tagging::External => ["", ""],
                Tagging::Internal(tag) => [tag, ""],
                Tagging::Adjacent { tag, content } => [tag, content],
            },
        }
    }

    /// The current variant of `value`, if that may be written.
    #[inline]
    pub(crate) fn case_of(&self, value: Value<'_>) -> Result<&Case, Error> {
        let index = value.0.variant_index().ok_or_else(|| value.ty().is_not("an enum"))?;
        let case = &self.cases[index];
        if case.is_writable() { Ok(case) } else { Err(case.not_writable()) }
    }

    /// What is tried in turn, or nothing if no variant is untagged. `model` is the enum's.
    pub(crate) fn attempts(&'static self, model: &'static Model, setting: Setting) -> Vec<Attempt> {
        if self.untagged().next().is_none() {
            return Vec::new();
        }
        let attempt =
            |case: &Case, needs_key| Attempt { case: Some(case.variant.index()), needs_key };
        // An object without keys is an empty map before it is a `null`.
        let defers_null = setting == Setting::AmongOtherKeys && model.keys().is_open();
        let refuses_null = defers_null || setting == Setting::AmongOwnKeys;
        let by_name = self.tagged().next().map(|_| Attempt { case: None, needs_key: false });
        let first = self.untagged().map(|case| attempt(case, refuses_null && case.may_be_null()));
        let deferred = self.untagged().filter(|case| defers_null && case.may_be_null());
        by_name.into_iter().chain(first).chain(deferred.map(|case| attempt(case, false))).collect()
    }

    /// The variants that go by a name.
    pub fn tagged(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().filter(|case| !case.is_skipped && !case.is_untagged)
    }

    /// The variants that are tried in turn when no name fits.
    pub fn untagged(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().filter(|case| !case.is_skipped && case.is_untagged)
    }

    #[cold]
    pub(crate) fn unknown_name(&'static self, ty: Type, name: &str) -> Error {
        let hint = suggest::hint(name, self.tagged().map(|case| case.name));
        // A secret may have been given without the name of its variant.
        match ty.reaches_secret() {
            true => error!(NotFound, "`{ty}` has no variant of this name{hint}"),
            false => error!(NotFound, "`{ty}` has no variant {:?}{hint}", excerpt(name))
                .because(|| Reason::UnknownVariant(excerpt(name).into(), self.names.listed())),
        }
    }
}

impl Case {
    /// The name, and then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone {
        core::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// Whether the variant has no content outside the program.
    pub fn is_unit(&self) -> bool {
        self.serde.is_none() && self.body.arrangement == Arrangement::Unit
    }

    /// Whether the name is the key of the content.
    pub fn is_keyed_by_name(&self) -> bool {
        self.tag.is_none() && !self.is_untagged
    }

    /// Whether it is written as its name alone, unless it stands among other keys.
    pub fn is_bare_name(&self) -> bool {
        self.is_keyed_by_name() && self.is_unit()
    }

    /// The keys that the content is read from, where it stands under one.
    pub fn content_keys(&self) -> impl Iterator<Item = &'static str> + Clone {
        let own = if let Placement::Under(key) = self.placement { Some(key) } else { None };
        own.into_iter().chain(self.aliases.iter().copied().filter(|_| self.is_keyed_by_name()))
    }

    /// Whether it could be read from an entry under `key`.
    pub(crate) fn may_take(&'static self, key: &str) -> bool {
        let is_in_content = match self.placement {
            Placement::Alone | Placement::BesideTag => {
                self.serde.is_some() || self.body.keys().may_take(key)
            }
            Placement::Under(_) | Placement::Omitted => self.content_keys().any(|it| it == key),
        };
        !self.is_skipped && (is_in_content || self.tag == Some(key))
    }

    /// Whether it is a newtype of an option, which is `None` if a tag stands without content.
    pub fn may_lack_content(&self) -> bool {
        self.serde.is_none() && self.body.content().is_some_and(Member::is_optional)
    }

    /// Whether its content can be `null`, and so have no keys: a unit, or an option.
    pub(super) fn may_be_null(&'static self) -> bool {
        let (mut bodies, mut turn) = (alloc::vec![&self.body], 0);
        while let Some(&body) = bodies.get(turn).filter(|_| self.serde.is_none()) {
            let content = body.content().filter(|only| only.serde.is_none());
            match content.and_then(|only| only.node.model().layers().last()).map(|it| &it.form) {
                Some(Form::Option(_) | Form::Weak(_)) => return true,
                Some(Form::Struct(inner)) if inner.arrangement == Arrangement::Unit => return true,
                Some(Form::Enum(inner)) => {
                    for case in inner.untagged().filter(|case| case.serde.is_none()) {
                        if !bodies.iter().any(|&seen| core::ptr::eq(seen, &case.body)) {
                            bodies.push(&case.body);
                        }
                    }
                }
                _ if body.arrangement == Arrangement::Unit => return true,
                _ => {}
            }
            turn += 1;
        }
        false
    }

    pub(crate) fn is_writable(&self) -> bool {
        !self.is_skipped && self.twin.is_none()
    }

    #[cold]
    fn not_writable(&self) -> Error {
        let (variant, name) = (self.variant, self.name);
        match self.twin.filter(|_| !self.is_skipped) {
            Some(twin) => error!(
                Duplicate,
                "`{variant:?}` is written as {name:?}, which reads back as `{twin:?}`; rename one of the two"
            ),
            None => {
                error!(Unsupported, "the variant `{variant:?}` is skipped, so it cannot be written")
            }
        }
    }
}
