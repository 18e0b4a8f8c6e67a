//! The type of an object whose keys come from several parts.
//!
//! An `id` beside a flattened `Option<Point>` gives
//! `{ id: number } & ({ x: number } | { x?: never })`.

use std::collections::{BTreeMap, BTreeSet};

use crate::tree::{Head, Tree, index, union, word};

/// TypeScript multiplies the choices of an object out. Past this many combinations, the keys of a
/// further choice are just optional.
const MOST_COMBINATIONS: usize = 1024;

#[derive(Clone)]
pub(crate) struct Property {
    pub key: &'static str,
    pub is_required: bool,
    pub docs: Vec<String>,
    pub value: Tree,
}

pub(crate) enum Part {
    Property(Property),
    /// A map, which takes all other keys.
    Rest(Tree),
    /// One of these holds.
    Choice(Vec<Alternative>),
    /// There is no such object, for this reason.
    Impossible(String),
}

#[derive(Default)]
pub(crate) struct Alternative {
    pub docs: Vec<String>,
    pub parts: Vec<Part>,
}

impl Part {
    pub fn property(key: &'static str, is_required: bool, value: Tree) -> Self {
        Self::Property(Property { key, is_required, docs: Vec::new(), value })
    }

    pub fn one_of(alternatives: impl IntoIterator<Item = Vec<Self>>) -> Self {
        let plain = |parts| Alternative { docs: Vec::new(), parts };
        Self::Choice(alternatives.into_iter().map(plain).collect())
    }

    pub fn anything() -> Self {
        Self::Rest(word("unknown"))
    }

    /// This part, or all those in its alternatives that are possible.
    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Choice(all) => possible(all).flat_map(|it| leaves(&it.parts)).collect(),
            _ => vec![self],
        }
    }

    fn as_property(&self) -> Option<&Property> {
        if let Self::Property(property) = self { Some(property) } else { None }
    }

    fn obstacle(&self) -> Option<&str> {
        match self {
            Self::Impossible(reason) => Some(reason),
            Self::Choice(all) if possible(all).next().is_none() => Some("no variant has keys"),
            _ => None,
        }
    }

    fn combinations(&self) -> usize {
        let Self::Choice(all) = self else { return 1 };
        let product = |it: &Alternative| {
            it.parts.iter().map(Self::combinations).fold(1, usize::saturating_mul)
        };
        possible(all).map(product).fold(0, usize::saturating_add)
    }
}

fn possible(all: &[Alternative]) -> impl Iterator<Item = &Alternative> {
    all.iter().filter(|it| it.parts.iter().all(|part| part.obstacle().is_none()))
}

fn leaves(parts: &[Part]) -> Vec<&Part> {
    parts.iter().flat_map(Part::leaves).collect()
}

fn properties(parts: &[Part]) -> impl Iterator<Item = &Property> {
    leaves(parts).into_iter().filter_map(Part::as_property)
}

/// What the other parts of the object say about its keys.
#[derive(Clone, Default)]
struct Context {
    /// The keys of earlier parts. The first part that has a key takes it.
    taken: BTreeSet<&'static str>,
    /// The values of keys that only some alternatives of an earlier choice take.
    contested: BTreeMap<&'static str, Vec<Tree>>,
    /// The keys of later parts.
    later: BTreeSet<&'static str>,
}

pub(crate) fn object(parts: &[Part]) -> Tree {
    if let Some(reason) = parts.iter().find_map(Part::obstacle) {
        return word("never").with_remark(reason);
    }
    // An index signature covers the named keys too.
    let values = leaves(parts).into_iter().flat_map(|part| match part {
        Part::Property(it) if it.is_required => vec![it.value.clone()],
        Part::Property(it) => vec![it.value.clone(), word("undefined")],
        Part::Rest(values) => vec![values.clone()],
        _ => Vec::new(),
    });
    let mut values = Vec::from_iter(values);
    values.sort_by_key(|it| *it == word("undefined"));
    match values.is_empty() {
        // `{}` would take every value but null.
        true => Head::Object.of([index("string", word("never"))]),
        false => intersection(parts, Context::default(), &union(values)),
    }
}

fn intersection(parts: &[Part], mut context: Context, any_value: &Tree) -> Tree {
    let (mut members, mut choices, mut is_open) = (Vec::new(), Vec::new(), false);
    let mut combinations = 1_usize;
    for (at, part) in parts.iter().enumerate() {
        let with_part = combinations.saturating_mul(part.combinations());
        match part {
            Part::Property(property) => members.extend(context.member(property.clone())),
            Part::Choice(_) if combinations > 1 && with_part > MOST_COMBINATIONS => {
                is_open |= part.leaves().iter().any(|it| matches!(it, Part::Rest(_)));
                for (key, values) in values_by_key(part) {
                    let (docs, value) = (Vec::new(), union(values));
                    let optional = Property { key, is_required: false, docs, value };
                    members.extend(context.member(optional));
                }
            }
            Part::Choice(alternatives) => {
                combinations = with_part;
                let mut inner = context.clone();
                inner.later.extend(properties(&parts[at + 1..]).map(|it| it.key));
                let values = values_by_key(part);
                let each = possible(alternatives).map(|it| {
                    let tree = match it.parts.is_empty() {
                        true => inner.without(values.keys().copied()),
                        false => intersection(&it.parts, inner.clone(), any_value),
                    };
                    tree.with_docs(it.docs.clone())
                });
                choices.push(union(each));
                for (key, values) in values {
                    context.contested.entry(key).or_default().extend(values);
                }
            }
            Part::Rest(_) => is_open = true,
            Part::Impossible(_) => {}
        }
    }
    members.extend(is_open.then(|| index("string", any_value.clone())));
    if !members.is_empty() || choices.is_empty() {
        choices.insert(0, Head::Object.of(members));
    }
    if choices.len() == 1 { choices.remove(0) } else { Head::Intersection.of(choices) }
}

fn values_by_key(part: &Part) -> BTreeMap<&'static str, Vec<Tree>> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for property in part.leaves().into_iter().filter_map(Part::as_property) {
        values.entry(property.key).or_default().push(property.value.clone());
    }
    values
}

impl Context {
    fn member(&mut self, property: Property) -> Option<Tree> {
        let Property { key, mut is_required, docs, mut value } = property;
        self.taken.insert(key).then_some(())?;
        if let Some(earlier) = self.contested.get(key) {
            (is_required, value) = (false, union(earlier.iter().cloned().chain([value])));
        }
        Some(Head::Property { key, is_required }.of([value]).with_docs(docs))
    }

    /// An object that has none of `keys`, apart from those of other parts.
    fn without(&self, keys: impl Iterator<Item = &'static str>) -> Tree {
        let is_shared = |key: &&str| {
            self.taken.contains(key) || self.contested.contains_key(key) || self.later.contains(key)
        };
        let absent = |key| Head::Property { key, is_required: false }.of([word("never")]);
        Head::Object.of(keys.filter(|key| !is_shared(key)).map(absent))
    }
}
