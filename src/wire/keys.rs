//! Which keys of an object a part owns, when it is flattened, embedded or stands beside a tag.
//!
//! For `#[serde(tag = "op")] enum Edit { Add { n: u8 }, Extra(Map) }` the set has the names `op`
//! and `n`. Only `op` is a *sign* that the enum is there. It is *open*, since one variant takes
//! whatever keys are left.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ptr;

use super::body::{Arrangement, Body, Member, Role};
use super::linked::Rules;
use super::names::Names;
use super::variants::{Case, Tagging, Variants};
use super::{Form, Model};

pub(crate) struct KeySet {
    /// Each stands for 1 if it is a sign, and else for 0.
    names: Names,
    traits: Traits,
}

/// What a set has beside its names.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// How many parts at once can have keys that their type does not tell. Those of serde code
    /// are its author's affair, and do not count.
    unnamed_parts: u8,
    is_open: bool,
    /// Whether that is so in every variant.
    is_always_open: bool,
    any_key_is_sign: bool,
    /// Whether a part picks among the keys that are left: serde code, an `other` variant, or an
    /// untagged one without keys.
    picks: bool,
    /// Whether two parts at once can have one name.
    overlaps: bool,
    is_recursive: bool,
}

impl KeySet {
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.names.iter()
    }

    pub(crate) fn signs(&self) -> impl Iterator<Item = &'static str> {
        self.names().filter(|name| self.names.find(name, false) == Some(1))
    }

    /// Whether some variant of some part goes by `key`.
    pub(crate) fn has_name(&self, key: &str, ignores_case: bool) -> bool {
        self.names.find(key, ignores_case).is_some()
    }

    /// Whether `key` shows that the part is there. It is `None` for a key that is not text.
    pub(crate) fn is_sign(&self, key: Option<&str>, ignores_case: bool) -> bool {
        self.traits.any_key_is_sign
            || key.is_some_and(|key| self.names.find(key, ignores_case) == Some(1))
    }

    /// Whether the part could be read from an entry under `key`.
    pub(crate) fn may_take(&self, key: &str) -> bool {
        self.traits.is_open || self.traits.any_key_is_sign || self.has_name(key, false)
    }

    /// Whether it can take all the keys that are left.
    pub(crate) fn is_open(&self) -> bool {
        self.traits.is_open
    }

    /// Whether a part is flattened into itself.
    pub(crate) fn is_recursive(&self) -> bool {
        self.traits.is_recursive
    }

    /// Whether two parts can have one name, or two have keys that their types do not tell.
    pub(super) fn overlaps(&self) -> bool {
        self.traits.overlaps || self.traits.unnamed_parts > 1
    }

    /// Whether a part has keys that its type does not tell.
    pub(super) fn has_unnamed_keys(&self) -> bool {
        self.traits.unnamed_parts > 0
    }

    /// Parts read in the order of this: the more keys one may take, the later.
    fn turn(&self) -> u8 {
        let Traits { picks, is_open, is_always_open, .. } = self.traits;
        match (picks, is_open) {
            (false, false) => 0,
            (_, true) if self.names().next().is_none() && !(picks && is_always_open) => 3,
            _ if is_always_open => 2,
            _ => 1,
        }
    }
}

impl Body {
    /// The keys of the body's object: its own, those of its parts, and its variant's tag.
    pub(crate) fn keys(&'static self) -> &'static KeySet {
        self.keys.get_or_keep(|| {
            let content = Search::default().body(self);
            Collected::all([Collected::of(self.variant_tag), content]).finish()
        })
    }

    /// The members whose keys stand among the body's, in the order in which they read.
    pub(crate) fn parts_in_turn(&'static self) -> impl Iterator<Item = &'static Member> {
        let is_in = |turn| move |&part: &&'static Member| Rules::keys_of_part(part).turn() == turn;
        (0..4).flat_map(move |turn| self.parts().filter(is_in(turn)))
    }

    /// The parts that have keys which their types do not tell.
    pub(crate) fn unnamed_parts(&'static self) -> &'static [&'static Member] {
        let is_unnamed = |part: &&'static Member| part.keys().has_unnamed_keys();
        self.unnamed_parts.get_or_keep(|| self.parts().filter(is_unnamed).collect())
    }
}

impl Member {
    /// The keys that the member has where it is flattened or embedded.
    pub(crate) fn keys(&'static self) -> &'static KeySet {
        self.keys.get_or_keep(|| Search::default().part(self).finish())
    }
}

impl Model {
    /// The keys that the type has where it is flattened.
    pub(crate) fn keys(&'static self) -> &'static KeySet {
        self.keys.get_or_keep(|| Search::default().model(self).finish())
    }
}

/// A set that is being put together.
#[derive(Default)]
struct Collected {
    /// Each name once, and whether it is a sign.
    names: Vec<(&'static str, bool)>,
    traits: Traits,
}

impl Collected {
    /// One part that goes by any of `names`.
    fn of(names: impl IntoIterator<Item = &'static str>) -> Self {
        let one = |name| Self { names: alloc::vec![(name, true)], ..Self::default() };
        Self::one_of(Vec::from_iter(names.into_iter().map(one)))
    }

    fn unnamed(is_open: bool, is_serde_code: bool) -> Self {
        let traits = Traits {
            unnamed_parts: (!is_serde_code).into(),
            is_open,
            is_always_open: is_open,
            any_key_is_sign: true,
            picks: is_serde_code,
            ..Traits::default()
        };
        Self { traits, ..Self::default() }
    }

    fn all(parts: impl Into<Vec<Self>>) -> Self {
        Self::join(parts.into(), true)
    }

    fn one_of(alternatives: Vec<Self>) -> Self {
        Self::join(alternatives, false)
    }

    fn join(parts: Vec<Self>, are_together: bool) -> Self {
        let (mut whole, mut places) = (Self::default(), BTreeMap::new());
        let is_open = |part: &Self| part.traits.is_always_open;
        whole.traits.is_always_open =
            parts.iter().any(is_open) && (are_together || parts.iter().all(is_open));
        for Self { names, traits } in parts {
            let sum = &mut whole.traits;
            sum.unnamed_parts = match are_together {
                true => sum.unnamed_parts.saturating_add(traits.unnamed_parts),
                false => sum.unnamed_parts.max(traits.unnamed_parts),
            };
            sum.is_open |= traits.is_open;
            sum.any_key_is_sign |= traits.any_key_is_sign;
            sum.picks |= traits.picks;
            sum.overlaps |= traits.overlaps;
            sum.is_recursive |= traits.is_recursive;
            for (name, is_sign) in names {
                match whole.names.get_mut(*places.entry(name).or_insert(usize::MAX)) {
                    Some((_, was_sign)) => {
                        *was_sign |= is_sign;
                        sum.overlaps |= are_together;
                    }
                    None => {
                        places.insert(name, whole.names.len());
                        whole.names.push((name, is_sign));
                    }
                }
            }
        }
        whole
    }

    /// The same keys, which count only once a tag has chosen them.
    fn behind_tag(mut self) -> Self {
        self.names.iter_mut().for_each(|(_, is_sign)| *is_sign = false);
        self.traits.any_key_is_sign = false;
        self
    }

    fn finish(self) -> KeySet {
        let names = self.names.into_iter().map(|(name, is_sign)| (name, is_sign.into()));
        KeySet { names: Names::of(names.collect()), traits: self.traits }
    }
}

#[derive(Default)]
struct Search {
    /// The types that are being searched, outermost first.
    open: Vec<&'static Model>,
}

impl Search {
    fn model(&mut self, model: &'static Model) -> Collected {
        if self.open.iter().any(|&outer| ptr::eq(outer, model)) {
            let traits = Traits { overlaps: true, is_recursive: true, ..Traits::default() };
            return Collected { traits, ..Collected::default() };
        }
        self.open.push(model);
        let keys = match &model.form {
            Form::Struct(body) => self.body(body),
            Form::Enum(variants) => self.variants(variants),
            Form::Option(inner) => {
                // Any key makes it `Some`, also where serde code reads it.
                let mut keys = self.model(inner.model());
                let least = keys.traits.any_key_is_sign.into();
                keys.traits.unnamed_parts = keys.traits.unnamed_parts.max(least);
                keys
            }
            Form::Pointer(inner) | Form::Weak(inner) | Form::Cell(inner) | Form::Proxy(inner) => {
                self.model(inner.model())
            }
            Form::Map { .. } | Form::Untyped | Form::Raw => Collected::unnamed(true, false),
            Form::Serde(_) => Collected::unnamed(true, true),
            Form::Interface => Collected::unnamed(false, false),
            _ => Collected::default(),
        };
        self.open.pop();
        keys
    }

    fn part(&mut self, member: &'static Member) -> Collected {
        match (&member.role, member.serde) {
            (Role::Inlined(body), _) => self.body(body),
            (_, Some(_)) => Collected::unnamed(true, true),
            _ => self.model(member.node.model()),
        }
    }

    fn body(&mut self, body: &'static Body) -> Collected {
        match (body.arrangement, body.content()) {
            (_, Some(only)) => self.part(only),
            (Arrangement::Keyed, _) => {
                let mut parts =
                    Vec::from_iter(body.own().map(|member| Collected::of(member.names())));
                parts.push(Collected::of(body.tag.map(|(key, _)| key)));
                parts.extend(body.parts().map(|part| self.part(part)));
                Collected::all(parts)
            }
            _ => Collected::default(),
        }
    }

    fn variants(&mut self, variants: &'static Variants) -> Collected {
        let cases = variants.cases.iter().filter(|case| !case.is_skipped);
        let alternatives = cases.map(|case| match variants.tagging {
            _ if case.is_untagged => self.content(case),
            Tagging::External => Collected::of(case.names()),
            Tagging::Internal(tag) => {
                Collected::all([Collected::of([tag]), self.content(case).behind_tag()])
            }
            Tagging::Adjacent { tag, content } => Collected::of([tag, content]),
        });
        let mut keys = Collected::one_of(alternatives.collect());
        keys.traits.picks |= variants.tagging == Tagging::External && variants.other.is_some()
            || variants.untagged().any(Case::may_be_null);
        keys
    }

    fn content(&mut self, case: &'static Case) -> Collected {
        if case.serde.is_some() { Collected::unnamed(true, true) } else { self.body(&case.body) }
    }
}
