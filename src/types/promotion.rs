//! Go's rules for embedding: the shallowest name wins, and a tie hides the name altogether.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::collections::btree_map::{BTreeMap, Entry};
use alloc::string::String;
use alloc::vec::Vec;

use super::cache::TypeCache;
use super::field::Field;
use super::{Type, TypeKey};
use crate::descriptor::names;
use crate::error::error;
use crate::{Error, Kind};

/// A type that is embedded at some depth, or the root at depth 0.
pub(crate) struct Embedded {
    /// The type behind any pointers and options.
    pub(crate) ty: Type,
    /// The indexes of the embedded fields that lead to it.
    pub(crate) via: Vec<usize>,
    /// A second way of the same length, which makes all of its names ambiguous.
    pub(crate) twin: Option<Vec<usize>>,
}

/// What `ty` embeds, level by level. A type counts only at its least depth, so this ends on
/// recursive types and is linear on diamonds.
pub(crate) fn levels(ty: Type) -> Vec<Vec<Embedded>> {
    let mut seen = BTreeSet::from([TypeKey::from(ty)]);
    let mut levels = Vec::new();
    let mut level = alloc::vec![Embedded { ty, via: Vec::new(), twin: None }];
    while !level.is_empty() {
        let mut next: Vec<Embedded> = Vec::new();
        let mut positions = BTreeMap::new();
        for outer in &level {
            for field in outer.ty.fields().filter(|field| field.is_embedded()) {
                let ty = behind_pointers(field.ty());
                let onward = |via: &Vec<usize>| [via, &[field.index()][..]].concat();
                if seen.insert(ty.into()) {
                    positions.insert(TypeKey::from(ty), next.len());
                    let (via, twin) = (onward(&outer.via), outer.twin.as_ref().map(onward));
                    next.push(Embedded { ty, via, twin });
                } else if let Some(&position) = positions.get(&ty.into()) {
                    next[position].twin.get_or_insert_with(|| onward(&outer.via));
                }
            }
        }
        levels.push(core::mem::replace(&mut level, next));
    }
    levels
}

/// The type that an embedded field promotes from.
pub(crate) fn behind_pointers(mut ty: Type) -> Type {
    while let (Kind::Pointer | Kind::Option, Some(inner)) = (ty.kind(), ty.held()) {
        ty = inner;
    }
    ty
}

/// The dotted names of the fields along `via`, then `last`.
pub(crate) fn spell(mut ty: Type, via: &[usize], last: &str) -> String {
    let mut text = String::new();
    for field in via.iter().map_while(|&index| {
        let field = ty.field(index).ok()?;
        ty = behind_pointers(field.ty());
        Some(field)
    }) {
        text += field.name();
        text.push('.');
    }
    text + last
}

/// Every field name of a struct, at its least depth.
pub(crate) struct Promoted {
    /// In the order of their index paths.
    meanings: Vec<Meaning>,
    table: Box<[u32]>,
}

struct Meaning {
    field: Field,
    via: Vec<usize>,
    /// The way to another field of this name at the same depth.
    rival: Option<Vec<usize>>,
}

pub(crate) fn of(ty: Type) -> &'static Promoted {
    static TABLES: TypeCache<Promoted> = TypeCache::new();
    TABLES.get_or_insert(ty, || Promoted::new(ty))
}

impl Promoted {
    fn new(ty: Type) -> Self {
        let mut by_name = BTreeMap::new();
        for Embedded { ty, via, twin } in levels(ty).into_iter().flatten() {
            for field in ty.fields().filter(|_| via.is_empty() || ty.kind() == Kind::Struct) {
                match by_name.entry(field.name()) {
                    Entry::Vacant(entry) => {
                        entry.insert(Meaning { field, via: via.clone(), rival: twin.clone() });
                    }
                    Entry::Occupied(entry) if entry.get().via.len() == via.len() => {
                        entry.into_mut().rival.get_or_insert_with(|| via.clone());
                    }
                    Entry::Occupied(_) => {}
                }
            }
        }
        let mut meanings: Vec<Meaning> = by_name.into_values().collect();
        meanings
            .sort_by_cached_key(|meaning| [&meaning.via, &[meaning.field.index()][..]].concat());
        let names: Vec<&str> = meanings.iter().map(|meaning| meaning.field.name()).collect();
        Self { table: names::boxed_table(&names), meanings }
    }

    /// Nothing if the name is absent, and an error if it is ambiguous.
    pub(crate) fn find(&'static self, ty: Type, name: &str) -> Option<Result<Field, Error>> {
        let (_, meaning) = names::find(
            &self.table,
            &self.meanings,
            |meaning| meaning.field.name(),
            name.as_bytes(),
        )?;
        Some(match &meaning.rival {
            None => Ok(meaning.promoted()),
            Some(rival) => {
                let (first, second) = (spell(ty, &meaning.via, name), spell(ty, rival, name));
                Err(error!(
                    Ambiguous,
                    "`{name}` is ambiguous in `{ty}`; say `{first}` or `{second}`"
                ))
            }
        })
    }

    pub(crate) fn visible(&'static self) -> impl Iterator<Item = Field> + Clone {
        self.meanings.iter().filter(|meaning| meaning.rival.is_none()).map(Meaning::promoted)
    }

    pub(crate) fn only_promoted(&'static self) -> impl Iterator<Item = Field> {
        self.visible().filter(|field| !field.via.is_empty())
    }
}

impl Meaning {
    fn promoted(&'static self) -> Field {
        let mut field = self.field;
        field.via = &self.via;
        field
    }
}
