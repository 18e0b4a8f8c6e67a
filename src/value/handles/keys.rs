//! The text of a map's key or a set's member in a path, and the way back from it.
//!
//! `["7"]` is parsed to a key and looked up. `["(1, 2)"]` cannot be parsed, so it is compared with
//! the text of each key.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};

use super::children::{Children, Via};
use crate::descriptor::flag;
use crate::descriptor::shape::Shape;
use crate::error::{error, excerpt};
use crate::types::promotion::behind_pointers;
use crate::value::build::slot::Slot;
use crate::value::place::{Place, Rights, Shared};
use crate::{Error, ErrorKind, Field, Kind, Native, Segment, Style, Type, Value};

impl Place<'_, Shared> {
    /// The step of a path that leads to the entry under this key.
    pub(crate) fn as_segment(self) -> Segment {
        self.spelled().unwrap_or(Segment::SECRET_KEY)
    }

    /// The same, or nothing for a secret.
    pub(super) fn spelled(self) -> Option<Segment> {
        let key = self.peeled().unwrap_or(self);
        let (value, ty) = (Value(key), key.ty());
        if key.tag().has(flag::SECRET) || ty.reaches_secret() {
            return None;
        }
        Some(if ty.kind() == Kind::Option {
            match key.payload().map(Place::spelled) {
                None => Segment::key("None"),
                Some(inner) => match inner? {
                    Segment::Key(text) if reads_as_option(&text) => Segment::key(key.in_full()),
                    other => other,
                },
            }
        } else if let Some(index) = key.scalar().and_then(|scalar| scalar.integer()) {
            Segment::Index(index)
        } else if let Ok(text) = value.native_display() {
            Segment::key(text.to_string())
        } else if let Some(variant) =
            value.variant().ok().filter(|variant| variant.fields().len() == 0)
        {
            Segment::key(variant.name())
        } else if let Some(inner) = key.field_at(0).filter(|_| is_newtype(ty)) {
            inner.spelled()?
        } else {
            Segment::key(key.in_full())
        })
    }

    /// The key as `{:?}` shows it, with nothing left out.
    fn in_full(self) -> String {
        format!("{:?}", Value(self).printer().max_len(usize::MAX).max_parts(usize::MAX))
    }

    /// Whether `text` is what a path has for this key, unless another key has the same.
    fn is_spelled(self, text: &str) -> bool {
        self.spelled().is_some_and(|segment| match segment {
            Segment::Index(index) => text.parse() == Ok(index),
            Segment::Field(own) | Segment::Key(own) => own == text,
        })
    }

    /// Whether `text` is what a path has for this key if another key is spelled the same.
    fn is_in_full(self, text: &str) -> bool {
        may_clash(self.ty()) && self.spelled().is_some() && self.in_full() == text
    }
}

/// Tells apart the keys of one map whose own `Display` gives them the same text.
#[derive(Default)]
pub(crate) struct Spelling {
    clashes: BTreeSet<Segment>,
}

impl Spelling {
    pub(crate) fn of(owner: Place<'_, Shared>) -> Self {
        Self::of_all(&[owner])
    }

    /// One spelling that serves each of several maps.
    pub(crate) fn of_all(owners: &[Place<'_, Shared>]) -> Self {
        let mut clashes = BTreeSet::new();
        for &owner in owners {
            if matches!(owner.shape(), Shape::Map(map) if may_clash(Type(map.key.get()))) {
                let mut seen = BTreeSet::new();
                let all = Children::of(owner).filter_map(|(via, part)| key_of(via, part).spelled());
                clashes.extend(all.filter_map(|segment| seen.replace(segment)));
            }
        }
        Self { clashes }
    }

    pub(crate) fn segment(&self, key: Place<'_, Shared>) -> Segment {
        match key.spelled() {
            Some(segment) if self.clashes.contains(&segment) => Segment::key(key.in_full()),
            usual => usual.unwrap_or(Segment::SECRET_KEY),
        }
    }
}

/// The key of an entry, or else `part` itself.
pub(super) fn key_of<'k>(via: Via<'k>, part: Place<'k, Shared>) -> Place<'k, Shared> {
    if let Via::Key(key) = via { key } else { part }
}

impl<R: Rights> Place<'_, R> {
    #[inline]
    pub(crate) fn has_secret_keys(&self) -> bool {
        let Shape::Map(map) = self.shape() else { return false };
        let key = Type(map.key.get());
        self.tag().has(flag::SECRET) || key.is_secret() || !is_plain(key) && key.reaches_secret()
    }

    /// The value of a map under the key that has this text, or that member of a set.
    pub(crate) fn entry(self, text: &str) -> Result<Self, Error> {
        if R::EXCLUSIVE && self.ty().kind() == Kind::Set {
            return Err(is_member(self.ty()));
        }
        let is_plain = is_plain(self.ty().key()?);
        self.either(
            |map| if is_plain { map.parsed_entry(text) } else { map.spelled_entry(text) }.ok()?,
            |map| map.searched_entry(text),
        )
    }

    /// Looks up what `text` parses to, unless that key is written otherwise: an id that displays in
    /// hex has the text `10` for 16, which parses to 10.
    fn spelled_entry(self, text: &str) -> Result<Option<Self>, Error> {
        if reads_as_option(text) {
            return Ok(None);
        }
        let wanted = self.tag().element(self.ty().key()?.0).for_slot();
        Slot::temporary(
            wanted,
            |slot| slot.parse(text),
            |key| match key.value().0 {
                key if !key.is_spelled(text) && key.spelled().is_some() => Ok(None),
                key if self.ty().kind() == Kind::Set => Ok(self.stored_key(key)),
                key => self.lookup(key),
            },
        )
    }

    fn parsed_entry(self, text: &str) -> Result<Option<Self>, Error> {
        if self.ty().kind() != Kind::Set {
            return self.get_text(text);
        }
        let wanted = self.tag().element(self.ty().key()?.0).for_slot();
        Slot::temporary(wanted, |slot| slot.parse(text), |key| Ok(self.stored_key(key.value().0)))
    }

    #[cold]
    fn searched_entry(self, text: &str) -> Result<Self, Error> {
        let (ty, is_secret) = (self.ty(), self.has_secret_keys());
        let missing = || no_key(ty, is_secret, text);
        if is_plain(ty.key()?) && self.shared().get_text(text)?.is_none() {
            return Err(missing());
        }
        let is_usual =
            Children::of(self.shared()).any(|(via, part)| key_of(via, part).is_spelled(text));
        let is_it = |via: Via<'_>, part: Place<'_, Shared>| match key_of(via, part) {
            key if is_usual => key.is_spelled(text),
            key => key.is_in_full(text),
        };
        let found = Children::of(self.shared()).filter(|&(via, part)| is_it(via, part));
        match found.take(2).count() {
            0 => match self.parsed_entry(text) {
                Err(error) if is_secret || !is_unparsable(&error, ty.key()?) => Err(error),
                parsed => parsed.ok().flatten().ok_or_else(missing),
            },
            1 => (Children::of(self).find(|(via, part)| is_it(*via, part.shared())))
                .map(|(_, part)| part)
                .ok_or_else(missing),
            _ => Err(error!(
                Ambiguous,
                "several keys have the text {:?}; use `get` with the key itself",
                excerpt(text)
            )),
        }
    }
}

/// Whether `error` says only that a text such as `(1, 2)` is not one to parse.
fn is_unparsable(error: &Error, key: Type) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::ReadOnly | ErrorKind::Lifetime)
        || key.kind() == Kind::Enum && !parses_every_key(key)
}

/// Whether a text that does not parse as a `key` is surely that of none.
pub(crate) fn parses_every_key(key: Type) -> bool {
    match key.kind() {
        Kind::Enum => {
            !key.has(Native::Display)
                && !key.has(Native::FromStr)
                && key.variants().all(|variant| variant.fields().len() == 0)
        }
        kind => is_plain(key) && !matches!(kind, Kind::String | Kind::Pointer),
    }
}

/// Whether each value has a text of its own, which parses to it.
fn is_plain(key: Type) -> bool {
    match key.kind() {
        Kind::Pointer => key.held().is_some_and(|target| target.is::<str>()),
        kind => matches!(kind, Kind::Bool | Kind::Char | Kind::String) || kind.is_integer(),
    }
}

fn is_newtype(ty: Type) -> bool {
    ty.style() == Some(Style::Tuple) && ty.fields().len() == 1
}

/// Whether a user's `Display` writes the text, which need not show all of the key.
fn may_clash(key: Type) -> bool {
    let mut ty = behind_pointers(key);
    // A newtype may lead back to itself.
    for _ in 0..8 {
        let inner = match ty.kind() {
            Kind::Option => ty.held(),
            _ if is_newtype(ty) && !ty.has(Native::Display) => ty.fields().next().map(Field::ty),
            _ => None,
        };
        let Some(inner) = inner else { break };
        ty = behind_pointers(inner);
    }
    matches!(ty.kind(), Kind::Struct | Kind::Enum) && ty.has(Native::Display)
}

/// `Some(key)` has the text of `key`, unless that could be taken for another option's.
fn reads_as_option(text: &str) -> bool {
    text == "None" || text.starts_with("Some(")
}

#[cold]
pub(crate) fn no_key(owner: Type, is_secret: bool, text: &str) -> Error {
    let (owner, key) = if owner.kind() == Kind::Set { ("set", "member") } else { ("map", "key") };
    match is_secret {
        true => error!(NotFound, "the {owner} has no such {key}"),
        false => error!(NotFound, "the {owner} has no {key} {:?}", excerpt(text)),
    }
}

#[cold]
fn is_member(set: Type) -> Error {
    error!(
        ReadOnly,
        "the members of a `{set}` cannot change; read one from a `Value`, or replace it with `remove_entry` and `push`"
    )
}
