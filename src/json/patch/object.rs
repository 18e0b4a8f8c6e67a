//! An object that is being edited. Of a typed map it holds only the entries that a patch names.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::OnceCell;

use super::Context;
use super::overlay::{Overlay, split};
use super::part::{Layer, Part, Presence, decode_key, encode_key};
use crate::descriptor::shape::Shape;
use crate::json::{self, secrets};
use crate::ops::equal::entries;
use crate::ops::reach::Reach;
use crate::ops::{Identity, deeper};
use crate::wire::names::same_letters;
use crate::{Any, Error, Segment, Type, Value};

#[derive(Clone, Default)]
pub(super) struct Object<'h> {
    /// All but those of `maps` that are untouched.
    pub(super) entries: BTreeMap<Cow<'h, str>, Entry<'h>>,
    pub(super) maps: Vec<Map<'h>>,
    /// The key of the field that each name is read as.
    fields: BTreeMap<&'static str, &'static str>,
    ignores_case: bool,
    /// How many entries have been given a place in the order.
    count: usize,
    /// Whether the keys may be secret.
    pub(super) is_secret: bool,
}

#[derive(Clone)]
pub(super) struct Entry<'h> {
    /// `None` once it is removed.
    pub(super) node: Option<Overlay<'h>>,
    pub(super) presence: Presence,
    pub(super) order: usize,
    /// The place in the patch that last named it.
    pub(super) at: Option<usize>,
    /// Where a typed map has it.
    pub(super) stored: Option<Stored<'h>>,
    /// The key as the patch spelled it, if it was not there then. Such an entry comes last.
    pub(super) added_as: Option<Cow<'h, str>>,
}

#[derive(Clone)]
pub(super) struct Stored<'h> {
    pub(super) map: Identity,
    key: Key<'h>,
    pub(super) value: Part<'h>,
}

#[derive(Clone)]
enum Key<'h> {
    Own(Value<'h>),
    /// It equals the map's own.
    Decoded(Rc<Any>),
}

impl Stored<'_> {
    pub(super) fn key(&self) -> Value<'_> {
        match &self.key {
            Key::Own(key) => *key,
            Key::Decoded(key) => key.value(),
        }
    }
}

/// An entry under its key. It is owned if a map has it and nothing has touched it.
pub(super) type Item<'n, 'h> = (Cow<'n, str>, Cow<'n, Entry<'h>>);

impl<'h> Entry<'h> {
    fn new(node: Option<Overlay<'h>>, presence: Presence, at: Option<usize>) -> Self {
        Self { node, presence, order: 0, at, stored: None, added_as: None }
    }

    pub(super) fn visible(&self) -> Option<&Overlay<'h>> {
        self.node.as_ref().filter(|_| self.presence == Presence::Written)
    }

    pub(super) fn is_changed(&self) -> bool {
        !self.node.as_ref().is_some_and(Overlay::is_untouched)
    }
}

#[derive(Clone)]
pub(super) struct Map<'h> {
    pub(super) part: Part<'h>,
    presence: Presence,
    /// The entries by their texts, for keys that cannot be found by reading one.
    index: OnceCell<BTreeMap<Cow<'h, str>, (Value<'h>, Value<'h>)>>,
}

impl<'h> Map<'h> {
    pub(super) fn identity(&self) -> Identity {
        Identity::of(self.part.value)
    }

    fn entry(&self, key: Key<'h>, value: Value<'h>) -> Entry<'h> {
        let value = self.part.element(value);
        let stored = Some(Stored { map: self.identity(), key, value });
        Entry { stored, ..Entry::new(Some(Overlay::typed(value, 0)), self.presence, None) }
    }

    /// The text that the key which `name` spells is written as, and its entry if there is one.
    fn find(
        &self,
        context: Context<'h, '_>,
        name: &str,
    ) -> Result<(String, Option<Entry<'h>>), Error> {
        let (map, ty) = (self.part.value.0, self.part.value.ty().key()?);
        if let Ok(found) = map.lookup_str(name) {
            let key = || Key::Decoded(Any::new(String::from(name)).into());
            return Ok((name.into(), found.map(|value| self.entry(key(), Value(value)))));
        }
        let key = decode_key(context.decoder, ty, name);
        let text = key.as_ref().ok().and_then(|key| encode_key(key.value()).ok());
        let text = text.map_or(name.into(), Cow::into_owned);
        match key.and_then(|key| Ok((map.lookup(key.value().0)?, key))) {
            Ok((Some(value), key)) => {
                let (text, key) = match map.stored_key(key.value().0).map(Value) {
                    Some(own) => (encode_key(own)?.into(), Key::Own(own)),
                    None => (text, Key::Decoded(key.into())),
                };
                return Ok((text, Some(self.entry(key, Value(value)))));
            }
            Ok((None, _)) if reads_back(ty) => return Ok((text, None)),
            Err(_) if matches!(ty.shape(), Shape::Scalar | Shape::NonZero) => {
                return Ok((text, None));
            }
            _ => {}
        }
        if self.index.get().is_none() {
            let texts = entries(self.part.value).map(|entry| Ok((encode_key(entry.0)?, entry)));
            _ = self.index.set(texts.collect::<Result<_, Error>>()?);
        }
        Ok(match self.index.get().and_then(|index| index.get(name)) {
            Some(&(key, value)) => (name.into(), Some(self.entry(Key::Own(key), value))),
            None => (text, None),
        })
    }
}

/// Whether the text of a key is sure to read as that key. Variants can overlap, for one.
fn reads_back(key: Type) -> bool {
    let reach = Reach::of(key);
    reach.is_plain_data || !(reach.has_enum || reach.has_skipped || reach.has_interface)
}

impl<'h> Object<'h> {
    /// The keys of a part that is written as an object, or among the keys of one.
    pub(super) fn of(context: Context<'h, '_>, part: Part<'h>) -> Result<Self, Error> {
        let mut object =
            Self { ignores_case: context.decoder.options.ignores_case, ..Self::default() };
        object.gather(context, part, Presence::Written, 0).map(|()| object)
    }

    fn gather(
        &mut self,
        context: Context<'h, '_>,
        part: Part<'h>,
        presence: Presence,
        depth: usize,
    ) -> Result<(), Error> {
        let (depth, guards) = (deeper(depth)?, context.guards);
        let own_text = |text: String| Overlay { home: Some(0), ..Overlay::text(text.into(), None) };
        match part.layer(guards)? {
            Layer::Wrapper(_, inner) => self.gather(context, inner, presence, depth)?,
            Layer::Record(record) => {
                if let Some((key, name)) = record.tag {
                    self.fields.insert(key, key);
                    self.add(key.into(), own_text(json::to_string(name)?), presence, None);
                }
                for member in record.keyed {
                    self.fields.insert(member.key, member.key);
                    member
                        .names
                        .iter()
                        .for_each(|name| _ = self.fields.entry(name).or_insert(member.key));
                    let presence = presence.max(member.part.presence(guards, member.write));
                    self.add(member.key.into(), Overlay::typed(member.part, 0), presence, None);
                }
                for inner in record.flattened {
                    let presence = presence.max(inner.part.presence(guards, inner.write));
                    self.gather(context, inner.part, presence, depth)?;
                }
            }
            Layer::Map => {
                self.is_secret |=
                    part.value.flags().is_secret() || part.value.ty().key()?.reaches_secret();
                self.maps.push(Map { part, presence, index: OnceCell::new() });
            }
            Layer::Elements(_) | Layer::Sequence | Layer::Whole => {
                let (text, is_secret) = (part.encode(guards)?, secrets::are_in(part.value));
                if text.starts_with('{') {
                    for (key, _, node) in split(&text.into(), None)? {
                        self.add(key, Overlay { home: Some(0), is_secret, ..node }, presence, None);
                    }
                } else if let Ok(variant) = json::from_str::<String>(&text) {
                    self.add(variant.into(), own_text("null".into()), presence, None);
                }
            }
        }
        Ok(())
    }

    /// Says whether the key was free.
    pub(super) fn add(
        &mut self,
        key: Cow<'h, str>,
        node: Overlay<'h>,
        presence: Presence,
        at: Option<usize>,
    ) -> bool {
        self.count += 1;
        let entry = Entry { order: self.count, ..Entry::new(Some(node), presence, at) };
        self.entries.entry(key).or_insert(entry).order == self.count
    }

    /// The key of the field that `name` stands for.
    pub(super) fn field(&self, name: &str) -> Option<&'static str> {
        let in_any_case =
            || self.fields.iter().find(|(known, _)| same_letters(known, name)).map(|(_, key)| key);
        self.fields.get(name).or_else(|| self.ignores_case.then(in_any_case)?).copied()
    }

    /// The step to `name` in the path of an error.
    pub(super) fn segment(&self, name: &str) -> Segment {
        self.field(name).map_or_else(|| Segment::key(String::from(name)), Segment::field)
    }

    /// The entry that is written under exactly this key.
    pub(super) fn get(
        &self,
        context: Context<'h, '_>,
        key: &str,
    ) -> Result<Option<Cow<'_, Entry<'h>>>, Error> {
        if let Some(entry) = self.entries.get(key) {
            return Ok(Some(Cow::Borrowed(entry)));
        }
        for map in &self.maps {
            if let (text, Some(entry)) = map.find(context, key)?
                && text == key
            {
                return Ok(Some(Cow::Owned(entry)));
            }
        }
        Ok(None)
    }

    /// The key that `name` is read as. If a map has it, its entry is in `entries` from now on.
    fn resolve(&mut self, context: Context<'h, '_>, name: &str) -> Result<Cow<'h, str>, Error> {
        let mut key = self.field(name).map_or_else(|| String::from(name).into(), Cow::Borrowed);
        for map in if self.entries.contains_key(&key) { &[][..] } else { &self.maps } {
            match map.find(context, name)? {
                (text, Some(entry)) => {
                    self.entries.entry(text.clone().into()).or_insert(entry);
                    return Ok(text.into());
                }
                // Beside other parts, the key may be one of theirs.
                (text, None) if self.fields.is_empty() && self.maps.len() == 1 => key = text.into(),
                _ => {}
            }
        }
        Ok(key)
    }

    pub(super) fn get_mut(
        &mut self,
        context: Context<'h, '_>,
        name: &str,
    ) -> Result<Option<&mut Entry<'h>>, Error> {
        let key = self.resolve(context, name)?;
        Ok(self.entries.get_mut(&key))
    }

    /// The entry for `name`, which the patch names at `at`. A new one holds nothing yet.
    pub(super) fn name(
        &mut self,
        context: Context<'h, '_>,
        name: Cow<'h, str>,
        at: Option<usize>,
    ) -> Result<&mut Entry<'h>, Error> {
        let key = self.resolve(context, &name)?;
        let entry = self.entries.entry(key).or_insert(Entry::new(None, Presence::Written, at));
        (entry.presence, entry.at) = (Presence::Written, at);
        if entry.node.is_none() {
            self.count += 1;
            (entry.order, entry.added_as) = (self.count, Some(name));
        }
        Ok(entry)
    }

    /// The entries in order, hidden and removed ones too, but of the maps only those that are `wanted`.
    pub(super) fn items<'n>(
        &'n self,
        wanted: impl Fn(&Map<'h>) -> bool + 'n,
    ) -> Box<dyn Iterator<Item = Result<Item<'n, 'h>, Error>> + 'n> {
        let is_in_place = |entry: &Entry<'h>| entry.stored.is_some() && entry.added_as.is_none();
        let mut first =
            Vec::from_iter(self.entries.iter().filter(|(_, entry)| !is_in_place(entry)));
        first.sort_unstable_by_key(|(_, entry)| entry.order);
        let last = first.split_off(first.partition_point(|(_, entry)| entry.added_as.is_none()));
        let own =
            |(key, entry): (&'n Cow<'h, str>, _)| Ok((Cow::Borrowed(&**key), Cow::Borrowed(entry)));
        let of_map = move |map: &'n Map<'h>| {
            entries(map.part.value).filter_map(move |(key, value)| match encode_key(key) {
                Ok(text) => match self.entries.get_key_value(&*text) {
                    Some(touched) => is_in_place(touched.1).then(|| own(touched)),
                    None => Some(Ok((text, Cow::Owned(map.entry(Key::Own(key), value))))),
                },
                Err(error) => Some(Err(error)),
            })
        };
        let of_maps = self.maps.iter().filter(move |map| wanted(map)).flat_map(of_map);
        Box::new(first.into_iter().map(own).chain(of_maps).chain(last.into_iter().map(own)))
    }

    pub(super) fn all_items(&self) -> Result<Vec<Item<'_, 'h>>, Error> {
        self.items(|_| true).collect()
    }
}
