//! The keys that stand for a type where its values are trait objects.
//!
//! A key is the full name, in which each type that has a `name` goes by that. With
//! `name = "Lamp", alias = "old::Light"` on `app::Light`, an `app::Slot<app::Light>` is written as
//! `app::Slot<Lamp>`, and is also read from its full name and from `app::Slot<old::Light>`.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::Type;
use crate::descriptor::Argument;
use crate::descriptor::attr::{Attr, find_attr};
use crate::types::cache::TypeCache;

/// A stretch of a key.
enum Piece {
    /// Any of these texts. The first is the one to write.
    Text(Vec<String>),
    Argument(Type),
}

impl Type {
    /// The key that the type's values are written under.
    pub(crate) fn object_key(self) -> &'static str {
        static KEYS: TypeCache<String> = TypeCache::new();
        KEYS.get_or_insert(self, || {
            let written = pieces(self).iter().map(|piece| match piece {
                Piece::Text(texts) => &*texts[0],
                Piece::Argument(ty) => ty.object_key(),
            });
            written.collect()
        })
    }
}

/// Whether `key` is one that `ty` is read from.
pub(super) fn is_of(ty: Type, key: &str) -> bool {
    rests(ty, key).contains(&"")
}

/// What is left of `text` after each key of `ty` that it starts with.
fn rests(ty: Type, text: &str) -> Vec<&str> {
    pieces(ty).iter().fold([text].into(), |before: Vec<&str>, piece| {
        let mut after = Vec::new();
        for text in before {
            match piece {
                Piece::Text(texts) => {
                    after.extend(texts.iter().filter_map(|it| text.strip_prefix(it)))
                }
                Piece::Argument(ty) => after.extend(rests(*ty, text)),
            }
        }
        after.sort_unstable_by_key(|rest| rest.len());
        after.dedup();
        after
    })
}

/// The start of a key, before any argument.
pub(super) fn stem(key: &str) -> &str {
    key.split(['<', '(', '[', '&', '*']).next().unwrap_or(key)
}

/// The stems of the keys of `ty`, unless its full name is the only key.
pub(super) fn stems(ty: Type) -> impl Iterator<Item = &'static str> {
    let keys = declared(ty).chain([ty.full_name()]);
    has_declared(ty).then_some(keys).into_iter().flatten().map(stem)
}

fn declared(ty: Type) -> impl Iterator<Item = &'static str> {
    ty.declared().iter().filter_map(|attr| match *attr {
        Attr::Key(key) | Attr::KeyAlias(key) => Some(key),
        _ => None,
    })
}

fn has_declared(ty: Type) -> bool {
    declared(ty).next().is_some() || ty.arguments().any(has_declared)
}

fn pieces(ty: Type) -> &'static [Piece] {
    static PIECES: TypeCache<Vec<Piece>> = TypeCache::new();
    PIECES.get_or_insert(ty, || split(ty))
}

fn split(ty: Type) -> Vec<Piece> {
    let (name, full_name) = (&ty.0.name, ty.full_name());
    let text = |text: &str| Piece::Text([text.into()].into());
    let mut arguments = name.arguments.iter().map(|argument| match argument {
        Argument::Type(edge) => Piece::Argument(Type(edge.get())),
        Argument::Const(value) => text(&value.to_string()),
        Argument::Unknown => text("_"),
    });
    if !has_declared(ty) {
        return [text(full_name)].into();
    }
    if name.is_pattern {
        let pairs = name.text.split("{}").map(|literal| [Some(text(literal)), arguments.next()]);
        return pairs.flatten().flatten().collect();
    }
    let path = full_name.split_once('<').map_or(full_name, |(path, _)| path);
    let heads = find_attr!(ty.declared(), Key(_)).into_iter().chain([path]).chain(declared(ty));
    let mut pieces = Vec::from([Piece::Text(heads.map(String::from).collect())]);
    for (position, argument) in arguments.enumerate() {
        pieces.extend([text(if position == 0 { "<" } else { ", " }), argument]);
    }
    pieces.extend((!name.arguments.is_empty()).then(|| text(">")));
    pieces
}
