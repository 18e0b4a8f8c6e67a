//! Sharing the entries of a changed object out among fields, flattened parts, variants and maps.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::elements::{Arrivals, key_step};
use super::keep::{Entries, by_key};
use super::object::{Entry, Item, Object};
use super::overlay::Overlay;
use super::part::{Keyed, Layer, Part, Presence, Record, View, decode_key};
use super::text::Text;
use super::update::Update;
use super::{Context, Format, placed};
use crate::error::error;
use crate::ops::Identity;
use crate::ops::edit::{Edit, Step};
use crate::ops::order::keeps_order;
use crate::wire::body::Body;
use crate::wire::keys::KeySet;
use crate::wire::variants::{Case, Variants};
use crate::wire::{Model, Side};
use crate::{Any, Error, Kind, Segment};

/// The entries that no part has taken yet.
#[derive(Clone)]
struct Pool<'n, 'h> {
    object: &'n Object<'h>,
    /// Without those of the object's maps that are untouched.
    entries: Entries<'n, 'h>,
    /// Whether the current part stands for the whole object, and is not flattened into it.
    is_whole: bool,
    /// The outermost struct, which answers for unknown keys.
    owner: Option<&'static Body>,
    at: Option<usize>,
}

/// A part inside its wrappers.
struct Unwrapped<'n, 'h> {
    part: Part<'h>,
    /// `Whole` if the part is to become another variant.
    layer: Layer<'h>,
    /// For an enum, the pool as it was before the current variant took from it.
    pool: Option<Pool<'n, 'h>>,
}

impl<'n, 'h> Pool<'n, 'h> {
    fn new(object: &'n Object<'h>, at: Option<usize>) -> Self {
        let entries = object.entries.iter().map(|(key, entry)| (&**key, entry)).collect();
        Self { object, entries, is_whole: true, owner: None, at }
    }

    fn enter(&mut self, record: &Record<'h>) {
        (self.is_whole, self.owner) = (false, self.owner.or(record.body));
        record.tag.inspect(|(key, _)| _ = self.entries.remove(key));
    }

    /// Takes the entry of `member`, and gives it if the patch changed it.
    fn take_changed(&mut self, member: &Keyed<'h>) -> Option<&'n Entry<'h>> {
        // A change to what is only written is one to an unknown key.
        if member.names.is_empty() && self.entries.get(member.key)?.is_changed() {
            return None;
        }
        self.entries.remove(member.key).filter(|entry| entry.is_changed())
    }

    /// Fails for a key that no part of `whole` has taken, if its type or the decoder denies those.
    fn require_known(&self, whole: Part<'h>, denies_unknown: bool) -> Result<(), Error> {
        let owner = self.owner.or(whole.variants().map(|(_, case)| &case.body));
        let owner = owner.filter(|body| body.denies_unknown || denies_unknown);
        match owner.zip(self.given().min_by_key(|(_, entry)| entry.order)) {
            Some((body, (key, entry)))
                if self.object.field(key).is_some() && !body.keys().has_name(key, false) =>
            {
                let error = error!(
                    UnknownField,
                    "`{}` writes this key but never reads it, so a patch cannot set it",
                    body.title()
                );
                Err(placed(error.within(self.object.segment(key)), entry.at))
            }
            Some((body, (key, entry))) => Err(placed(body.unknown_key(key), entry.at)),
            None => Ok(()),
        }
    }

    /// The keys that the patch gave a value.
    fn given(&self) -> impl Iterator<Item = (&'n str, &'n Entry<'h>)> {
        let all = self.entries.iter().map(|(&key, &entry)| (key, entry));
        all.filter(|(_, entry)| entry.is_changed() && entry.node.is_some())
    }

    /// Whether `part` could be read from the entry under `key`.
    fn is_for(&self, part: Part<'h>, key: &str) -> bool {
        self.is_whole || keys_of(part).may_take(key)
    }

    /// The entries that `part` could be read from, in order.
    fn items_for(
        &self,
        context: Context<'h, '_>,
        part: Part<'h>,
    ) -> Result<impl Iterator<Item = Result<Item<'n, 'h>, Error>>, Error> {
        let own = (!self.is_whole && !self.object.maps.is_empty())
            .then(|| Object::of(context, part))
            .transpose()?;
        let own = own.map(|object| Vec::from_iter(object.maps.iter().map(|map| map.identity())));
        let items = self
            .object
            .items(move |map| own.as_ref().is_none_or(|own| own.contains(&map.identity())));
        Ok(items.filter(move |item| match item {
            Ok((key, Cow::Borrowed(_))) => {
                self.entries.contains_key(&**key) && self.is_for(part, key)
            }
            _ => true,
        }))
    }

    /// Whether the patch changed an entry that `part` could be read from.
    fn changes(&self, part: Part<'h>) -> bool {
        self.entries.iter().any(|(key, entry)| entry.is_changed() && self.is_for(part, key))
    }

    fn take_for(&mut self, part: Part<'h>) {
        let is_whole = self.is_whole;
        self.entries.retain(|key, _| !is_whole && !keys_of(part).may_take(key));
    }

    /// The name under the key of the tag, if the patch changed that.
    fn new_tag(&self, tag: &str) -> Option<Option<String>> {
        let entry = self.entries.get(tag).filter(|entry| entry.is_changed())?;
        Some(entry.node.as_ref().and_then(Overlay::string))
    }

    /// Whether the patch asks for another variant than `case`.
    fn leaves(&self, variants: &'static Variants, case: &'static Case) -> bool {
        let is_of_another = |key| {
            !case.may_take(key)
                && (self.is_whole && case.is_keyed_by_name()
                    || variants.cases.iter().any(|other| other.may_take(key)))
        };
        match case.tag {
            Some(tag) => self
                .new_tag(tag)
                .is_some_and(|new| !case.names().any(|it| Some(it) == new.as_deref())),
            None => self.given().any(|(key, _)| is_of_another(key)),
        }
    }

    /// The variant that the patch names.
    fn named(&self, variants: &'static Variants) -> Option<&'static Case> {
        variants.tagged().find(|case| match case.tag {
            None => self.given().any(|(key, _)| case.names().any(|name| name == key)),
            Some(tag) => {
                self.new_tag(tag).flatten().is_some_and(|new| case.names().any(|name| name == new))
            }
        })
    }
}

impl<'h> Update<'h, '_> {
    pub(super) fn object(
        &mut self,
        part: Part<'h>,
        object: &Object<'h>,
        at: Option<usize>,
    ) -> Result<bool, Error> {
        let mut pool = Pool::new(object, at);
        if !self.keys(&None, part, &mut pool)? {
            return Ok(false);
        }
        pool.require_known(part, self.context.decoder.options.denies_unknown).map(|()| true)
    }

    /// Lets `part`, which `step` leads to, take its entries from `pool`.
    ///
    /// This recurses several times for each level of JSON, so all that can is done in other frames.
    fn keys(
        &mut self,
        step: &Option<Step>,
        part: Part<'h>,
        pool: &mut Pool<'_, 'h>,
    ) -> Result<bool, Error> {
        let mark = self.mark();
        let is_made = match self.unwrap(step, part, pool) {
            Ok(Some(inner)) => self.unwrapped(&inner, pool),
            Ok(None) => Ok(true),
            Err(error) => Err(error),
        };
        self.leave(mark);
        is_made
    }

    /// Steps into `part` and through its wrappers. Gives nothing if one of those becomes `None`.
    #[inline(never)]
    fn unwrap<'n>(
        &mut self,
        step: &Option<Step>,
        mut part: Part<'h>,
        pool: &mut Pool<'n, 'h>,
    ) -> Result<Option<Box<Unwrapped<'n, 'h>>>, Error> {
        self.push(step.clone(), None)?;
        loop {
            let variants = part.variants();
            let is_left = variants.is_some_and(|(all, case)| pool.leaves(all, case));
            match if is_left { Layer::Whole } else { part.layer(self.context.guards)? } {
                Layer::Wrapper(..)
                    if part.value.kind() == Kind::Option && self.empties(part, pool)? =>
                {
                    return Ok(None);
                }
                Layer::Wrapper(step, inner) if inner.can_be_replaced() => {
                    self.push(step, None)?;
                    part = inner;
                }
                layer => {
                    return Ok(Some(Box::new(Unwrapped {
                        part,
                        layer,
                        pool: variants.map(|_| pool.clone()),
                    })));
                }
            }
        }
    }

    fn unwrapped<'n>(
        &mut self,
        unwrapped: &Unwrapped<'n, 'h>,
        pool: &mut Pool<'n, 'h>,
    ) -> Result<bool, Error> {
        let is_made = self.attempt(unwrapped.part, |this| match &unwrapped.layer {
            Layer::Wrapper(step, inner) => this.keys(step, *inner, pool),
            Layer::Record(record) => this.record(record, pool),
            Layer::Map => this.map(unwrapped.part, pool).map(|()| true),
            Layer::Elements(_) | Layer::Sequence | Layer::Whole => Ok(false),
        });
        match is_made {
            Ok(true) => Ok(true),
            Ok(false) => {
                unwrapped.pool.iter().for_each(|untouched| pool.clone_from(untouched));
                self.rebuild(unwrapped.part, pool)
            }
            Err(error) => Err(error.hidden_if(unwrapped.part.value.flags().is_secret())),
        }
    }

    /// Makes a flattened option `None` if the patch leaves no sign of it, and says whether it did.
    #[inline(never)]
    fn empties(&mut self, option: Part<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        if pool.is_whole || !pool.changes(option) {
            return Ok(false);
        }
        for item in pool.items_for(self.context, option)? {
            let (key, entry) = item?;
            if entry.visible().is_some()
                && keys_of(option).is_sign(Some(&key), self.context.decoder.options.ignores_case)
            {
                return Ok(false);
            }
        }
        pool.take_for(option);
        if option.value.0.payload().is_some() {
            self.edit(Edit::Replace(option.value.ty().default_value()?.into()), pool.at);
        }
        Ok(true)
    }

    /// Decodes `part` anew from its entries, if any of them changed.
    #[inline(never)]
    fn rebuild(&mut self, part: Part<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        if !part.can_be_replaced() {
            return Ok(false);
        }
        let is_option = part.value.kind() == Kind::Option && !matches!(part.view, View::Coded(_));
        if pool.changes(part) && !(is_option && self.empties(part, pool)?) {
            let rebuilt = self.rebuild_changed(part, pool);
            rebuilt.map_err(|error| error.hidden_if(part.value.flags().is_secret()))?;
        }
        pool.take_for(part);
        Ok(true)
    }

    fn rebuild_changed(&mut self, part: Part<'h>, pool: &Pool<'_, 'h>) -> Result<(), Error> {
        let (value, items) = self.decode_anew(part, pool)?;
        if part.is_read_whole(self.context.guards)? {
            return self.rewrite(part, value, &by_key(&items), pool.at);
        }
        let new = self.grafted(value, part.reading(), |this, guards, new| {
            this.graft_keys(guards, new, &mut by_key(&items))?;
            this.graft_skipped(part.value, new.value, pool.at)
        })?;
        self.put(part.value, new, pool.at)
    }

    /// What the entries for `part` read as, and those entries.
    #[inline(never)]
    fn decode_anew<'n>(
        &mut self,
        part: Part<'h>,
        pool: &Pool<'n, 'h>,
    ) -> Result<(Any, Vec<Item<'n, 'h>>), Error> {
        let mut items = pool.items_for(self.context, part)?.collect::<Result<Vec<_>, _>>()?;
        let switch = part.variants().and_then(|(all, old)| Some((old, pool.named(all)?)));
        let is_for_new = |key: &str| switch.is_some_and(|(_, new)| new.may_take(key));
        // A merge need not remove the keys that mean nothing to the variant that it asks for.
        if let (Some((old, _)), Format::Merge) = (switch, self.context.format) {
            items.retain(|(key, it)| it.is_changed() || is_for_new(key) || !old.may_take(key));
        }
        let shown =
            items.iter().map(|(key, entry)| (&**key, &**entry)).filter(|(key, entry)| match entry
                .presence
            {
                Presence::NeverWritten => is_for_new(key),
                presence => presence == Presence::Written,
            });
        let text = Text::of_entries(self.context, shown, pool.at)?;
        self.sources.moves_secret |= text.has_secret;
        Ok((self.decode_keys(part, &text, pool.is_whole)?, items))
    }

    /// What is written as `null` by itself has no keys where it is flattened.
    #[inline(never)]
    fn decode_keys(&self, part: Part<'h>, text: &Text, is_whole: bool) -> Result<Any, Error> {
        text.decode(self.context, part.reading()).or_else(|error| {
            match !is_whole && text.json == "{}" {
                true => part.reading().decode(self.context.decoder, "null").map_err(|_| error),
                false => Err(error),
            }
        })
    }

    fn record(&mut self, record: &Record<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        pool.enter(record);
        for member in &record.keyed {
            if let Some(entry) = pool.take_changed(member)
                && !self.member(record.body, member, entry)?
            {
                return Ok(false);
            }
        }
        for inner in &record.flattened {
            if inner.is_read && !self.keys(&inner.step, inner.part, pool)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn member(
        &mut self,
        body: Option<&Body>,
        member: &Keyed<'h>,
        entry: &Entry<'h>,
    ) -> Result<bool, Error> {
        let step = member.field.as_ref().map(|(step, _)| step.clone());
        self.enter(step, Some(Segment::field(member.key)), |this| match &entry.node {
            Some(node) => this.node(member.part, node),
            None => this.remove_member(body, member, entry.at),
        })
    }

    #[inline(never)]
    fn remove_member(
        &mut self,
        body: Option<&Body>,
        member: &Keyed<'h>,
        at: Option<usize>,
    ) -> Result<bool, Error> {
        let (Some(body), Some((_, model))) = (body, &member.field) else {
            // A variant cannot do without its key, and a merge patch has no other way to say `null`.
            return match (self.context.format, member.part.layer(self.context.guards)?) {
                (Format::Merge, Layer::Wrapper(step, content)) => {
                    let null = Overlay::text("null".into(), at);
                    Ok(self.enter(step, None, |this| this.replace(content, &null)).unwrap_or(false))
                }
                _ => Ok(false),
            };
        };
        let new = member.part.reading().removed(self.context, body, model);
        self.put_if_changed(member.part, new.map_err(|error| only_at(error, at))?, at)
            .map(|()| true)
    }

    #[inline(never)]
    fn map(&mut self, map: Part<'h>, pool: &mut Pool<'_, 'h>) -> Result<(), Error> {
        let (identity, mut own) = (Identity::of(map.value), Vec::new());
        pool.entries.retain(|&key, &mut entry| {
            let is_own = entry.stored.as_ref().is_none_or(|stored| stored.map == identity);
            own.extend((is_own && entry.is_changed()).then_some((key, entry)));
            !is_own
        });
        own.sort_by_key(|(_, entry)| entry.order);
        let was_removed =
            |(_, entry): &(_, &Entry<'h>)| entry.stored.is_some() && entry.added_as.is_some();
        let minds_order =
            own.iter().any(was_removed) && (map.value.0.len() < Some(2) || keeps_order(map.value));
        let is_new = |key: &str, entry: &Entry<'h>| {
            entry.stored.is_none()
                || entry.added_as.as_ref().is_some_and(|name| minds_order || name != key)
        };
        let inserted = own.iter().filter(|(key, entry)| is_new(key, entry));
        let inserted =
            inserted.filter_map(|&(key, entry)| Some((key, entry, entry.node.as_ref()?)));
        let mut arrivals = Arrivals::new(inserted.clone().map(|(.., node)| node));
        for &(key, entry) in &own {
            let Some(stored) = &entry.stored else { continue };
            let copy = stored.key().shallow_clone().map_err(|error| placed(error, entry.at))?;
            let (step, segment) = key_step(map.value, copy, None);
            match entry.node.as_ref().filter(|_| !is_new(key, entry)) {
                Some(node) => self.enter(Some(step), Some(segment), |this| {
                    this.node(stored.value, node).map(drop)
                }),
                None => self.remove((step, segment), Some(stored.value), &mut arrivals, entry.at),
            }?;
        }
        for (key, entry, node) in inserted {
            let key = decode_key(
                self.context.decoder,
                map.value.ty().key()?,
                entry.added_as.as_deref().unwrap_or(key),
            );
            let steps = key_step(map.value, key.map_err(|error| only_at(error, entry.at))?, None);
            self.insert(steps, map.element_reading()?, node, &arrivals)?;
        }
        Ok(())
    }
}

/// Gives an error from some other text this place in the patch.
fn only_at(mut error: Error, at: Option<usize>) -> Error {
    *error.position_mut() = None;
    placed(error, at)
}

/// The keys that `part` can be read from where it is flattened.
fn keys_of(part: Part<'_>) -> &'static KeySet {
    match part.view {
        View::Inlined(body) => body.read.keys(),
        View::Coded(member) => member.read.keys(),
        View::Plain | View::Content(_) => Model::of(part.value.ty(), Side::Read).keys(),
    }
}
