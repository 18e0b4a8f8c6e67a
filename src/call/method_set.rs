//! The methods of a type, with those that Go's rules promote from its embedded fields.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::vec::Vec;

use super::method::Method;
use super::signature::{Parameter, Passing};
use crate::descriptor::behaviour::MethodDef;
use crate::descriptor::names;
use crate::error::{error, excerpt, suggest};
use crate::types::cache::TypeCache;
use crate::types::promotion::{Embedded, levels, spell};
use crate::{Error, Kind, Type};

/// A method, as a member of `owner`'s set.
pub(crate) struct Member {
    pub(crate) def: &'static MethodDef,
    pub(crate) owner: Type,
    /// The embedded fields that lead to the receiver.
    pub(crate) via: Vec<usize>,
    /// Those of `def`, with `owner` as the receiver.
    pub(crate) inputs: Box<[Parameter]>,
    pub(crate) receiver: Option<Passing>,
}

pub(crate) struct MethodSet {
    /// Sorted by name.
    members: &'static [Member],
    /// Open addressing, at most half full.
    slots: Box<[Option<(Name, &'static Member)>]>,
    /// The names that would be promoted, each with the reason why it is not.
    unpromoted: BTreeMap<&'static str, Error>,
}

/// What tells names of up to 16 bytes apart, without a look at their text.
#[derive(Clone, Copy, PartialEq)]
struct Name {
    ends: (u64, u64),
    len: usize,
}

impl Name {
    #[inline(always)]
    fn of(text: &str) -> Self {
        Self { ends: names::ends(text.as_bytes()), len: text.len() }
    }

    /// The slots to try, in a table whose length is a power of two.
    #[inline(always)]
    fn probes(self, slots: usize) -> impl Iterator<Item = usize> {
        let mixed = self.ends.0 ^ self.ends.1.rotate_left(29);
        let first = ((mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize;
        core::iter::successors(Some(first), |at| Some(at.wrapping_add(1)))
            .map(move |at| at & (slots - 1))
    }
}

/// What a name means at the least depth at which it occurs.
struct Meaning<'e> {
    source: &'e Embedded,
    /// Nothing for a field.
    def: Option<&'static MethodDef>,
    rival: Option<&'e [usize]>,
    /// The way to the first deeper method of this name.
    hidden: Option<&'e [usize]>,
}

fn receiver_of(def: &MethodDef) -> Option<Passing> {
    let first = def.signature.inputs.first().filter(|input| input.name() == Some("self"));
    first.map(|input| input.passing())
}

fn meanings(sources: &[Embedded]) -> BTreeMap<&'static str, Meaning<'_>> {
    let mut meanings = BTreeMap::new();
    for source in sources {
        let Embedded { ty, via, twin } = source;
        let defs = ty.0.behaviour().blocks.iter().copied().flatten();
        let defs = defs.filter(|def| via.is_empty() || receiver_of(def).is_some());
        let fields = ty.fields().filter(|_| ty.kind() == Kind::Struct);
        // A struct's own method comes before its field of that name, as a getter does in Rust.
        let names = defs.map(|def| (def.name, Some(def)));
        for (name, def) in names.chain(fields.map(|field| (field.name(), None))) {
            match meanings.entry(name) {
                Entry::Vacant(entry) => {
                    entry.insert(Meaning { source, def, rival: twin.as_deref(), hidden: None });
                }
                Entry::Occupied(entry) => {
                    let first = entry.into_mut();
                    if first.source.via.len() == via.len() && first.source.via != *via {
                        first.def = first.def.or(def);
                        first.rival.get_or_insert(via);
                    } else if def.is_some() {
                        first.hidden.get_or_insert(via);
                    }
                }
            }
        }
    }
    meanings
}

impl MethodSet {
    #[inline]
    pub(crate) fn of(ty: Type) -> &'static Self {
        static SETS: TypeCache<MethodSet> = TypeCache::new();
        SETS.get_or_insert(ty, || Self::new(ty))
    }

    fn new(owner: Type) -> Self {
        let sources: Vec<Embedded> = levels(owner).into_iter().flatten().collect();
        let (mut members, mut unpromoted) = (Vec::new(), BTreeMap::new());
        for (name, meaning) in meanings(&sources) {
            let (Some(def), via) = (meaning.def, &meaning.source.via) else {
                let field = spell(owner, &meaning.source.via, name);
                unpromoted
                    .extend(meaning.hidden.map(|via| (name, hidden(owner, &field, via, name))));
                continue;
            };
            if let Some(reason) = obstacle(owner, def, &meaning) {
                unpromoted.insert(name, reason);
                continue;
            }
            let receiver = receiver_of(def);
            let mut inputs: Box<[Parameter]> = def.signature.inputs.into();
            if let Some(passing) = receiver {
                inputs[0] = Parameter::new("self", passing, owner);
            }
            members.push(Member { def, owner, via: via.clone(), inputs, receiver });
        }
        // Kept in a cache of their own, so that a thread which loses a race leaks nothing.
        static MEMBERS: TypeCache<Vec<Member>> = TypeCache::new();
        let members: &[Member] = MEMBERS.get_or_insert(owner, || members);
        let mut slots = alloc::vec![None; names::table_len(members.len())];
        for member in members {
            let name = Name::of(member.def.name);
            let free = name.probes(slots.len()).find(|&at| slots[at].is_none());
            slots[free.expect("the probes have no end")] = Some((name, member));
        }
        Self { members, slots: slots.into(), unpromoted }
    }

    pub(crate) fn iter(&'static self) -> impl Iterator<Item = Method> + Clone {
        self.members.iter().map(Method)
    }

    #[inline(always)]
    pub(crate) fn find(&self, text: &str) -> Option<Method> {
        let wanted = Name::of(text);
        let mut taken =
            wanted.probes(self.slots.len()).map_while(|at| self.slots.get(at)?.as_ref());
        taken
            .find(|(name, member)| *name == wanted && (name.len <= 16 || member.def.name == text))
            .map(|&(_, member)| Method(member))
    }

    pub(crate) fn unpromoted(&self, name: &str) -> Option<Error> {
        self.unpromoted.get(name).cloned()
    }
}

/// The error for the method `name` of the type at `via`, which `field` hides.
fn hidden(owner: Type, field: &str, via: &[usize], name: &str) -> Error {
    let method = spell(owner, via, name);
    let receiver = method.rsplit_once('.').map_or("", |(receiver, _)| receiver);
    error!(
        NotFound,
        "the field `{field}` of `{owner}` hides the method `{method}`; step to `{receiver}`, and call it there"
    )
}

/// Why a method of an embedded type is not promoted.
fn obstacle(owner: Type, def: &MethodDef, meaning: &Meaning<'_>) -> Option<Error> {
    let (name, via) = (def.name, &meaning.source.via);
    let field = owner.field(&via[..]).ok()?;
    let path = spell(owner, via, name);
    if let Some(rival) = meaning.rival {
        let rival = spell(owner, rival, name);
        Some(error!(Ambiguous, "`{name}` is ambiguous in `{owner}`; say `{path}` or `{rival}`"))
    } else if !field.is_exported() {
        Some(error!(
            ReadOnly,
            "`{path}` is in a private field of `{owner}`; make the field `pub`, or mark it `#[reflect(open)]`"
        ))
    } else {
        (receiver_of(def) == Some(Passing::Value)).then(|| {
            error!(Unsupported, "`{path}` takes `self`, which cannot be moved out of `{owner}`")
        })
    }
}

/// The error for a name that none of `types` has, the last being the one behind the others.
#[cold]
pub(crate) fn unknown(types: &[Type], name: &str) -> Error {
    let known = types.iter().flat_map(|&ty| MethodSet::of(ty).iter()).map(Method::name);
    let (hint, name) = (suggest::hint(name, known), excerpt(name));
    let ty = types.last().map_or("", |ty| ty.name());
    error!(NotFound, "`{ty}` has no method `{name}`{hint}")
}
