//! Objects whose keys are shared out among several readers: flattened parts and tags.
//!
//! One pass notes where each key and value starts. Each reader then takes the keys that it knows
//! and decodes their values from the input itself, so nothing is lost to a buffer.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::failure::{Faults, Outcome, Read};
use super::plan::Link;
use super::{Parser, Source};
use crate::json::op::Room;
use crate::json::serde_code::{self, Wanted};
use crate::value::slot::Slot;
use crate::wire::SerdeHook;
use crate::wire::keys::KeySet;

/// So many entries need no allocation.
const INLINE: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry<'de> {
    /// The key, unless it has escapes.
    plain_key: Option<&'de str>,
    pub(super) key_start: usize,
    pub(super) value_start: usize,
    /// The clock when a reader used it, or 0.
    used_at: usize,
    /// Whether that reader takes any key, and so leaves it for others of its kind.
    is_shared: bool,
}

impl Entry<'_> {
    pub(super) fn is_used(&self) -> bool {
        self.used_at != 0
    }

    fn is_available(&self) -> bool {
        !self.is_used() || self.is_shared
    }
}

/// Room on the stack, which is not touched until it is needed.
pub(super) type FirstEntries<'de> = Option<[Entry<'de>; INLINE]>;

/// The entries of all the objects that are being shared out, the innermost last.
pub(super) struct Entries<'de, 'o> {
    inline: &'o mut FirstEntries<'de>,
    spilled: Vec<Entry<'de>>,
    pub(super) len: usize,
    /// Counts the uses of entries.
    pub(super) clock: usize,
    /// The clock when a flattened option began, which is `None` if it fails before the next use.
    probing_since: Option<usize>,
}

impl<'de, 'o> Entries<'de, 'o> {
    #[inline]
    pub(super) fn new(inline: &'o mut FirstEntries<'de>) -> Self {
        Self { inline, spilled: Vec::new(), len: 0, clock: 0, probing_since: None }
    }

    #[inline]
    fn push(&mut self, entry: Entry<'de>) {
        match self.len.checked_sub(INLINE) {
            None => self.inline.get_or_insert_default()[self.len] = entry,
            Some(kept) => {
                self.spilled.truncate(kept);
                self.spilled.push(entry);
            }
        }
        self.len += 1;
    }

    #[inline]
    pub(super) fn get(&mut self, index: usize) -> &mut Entry<'de> {
        match index.checked_sub(INLINE) {
            None => &mut self.inline.get_or_insert_default()[index],
            Some(later) => &mut self.spilled[later],
        }
    }

    #[inline]
    pub(super) fn take(&mut self, index: usize) -> Entry<'de> {
        self.mark(index, false)
    }

    #[inline]
    fn mark(&mut self, index: usize, is_shared: bool) -> Entry<'de> {
        self.clock += 1;
        let (now, entry) = (self.clock, self.get(index));
        if !entry.is_used() {
            (entry.used_at, entry.is_shared) = (now, is_shared);
        }
        *entry
    }

    /// Undoes the uses of entries from `first` on that came after the clock showed `then`.
    pub(super) fn roll_back(&mut self, first: usize, then: usize) {
        for index in first..self.len {
            let entry = self.get(index);
            if entry.used_at > then {
                entry.used_at = 0;
            }
        }
    }

    pub(super) fn any_used_since(&mut self, first: usize, then: usize) -> bool {
        (first..self.len).any(|index| self.get(index).used_at > then)
    }

    /// The entries from `first` on that no reader has taken.
    pub(super) fn available(&mut self, first: usize) -> Vec<usize> {
        (first..self.len).filter(|&index| self.get(index).is_available()).collect()
    }

    #[inline]
    pub(super) fn is_probing(&self) -> bool {
        self.probing_since == Some(self.clock)
    }
}

impl<'de> Parser<'de, '_> {
    /// Has `read` take from the object that starts here. Meanwhile the input stays at its start.
    #[inline]
    pub(super) fn with_entries<'s>(
        &mut self,
        room: Room,
        read: impl FnOnce(&mut Self, Source, Room) -> Read<'s>,
    ) -> Read<'s> {
        let (room, start, first) = (self.nested(room)?, self.input.at, self.entries.len);
        let read = match self.list_entries(room) {
            Ok(()) => {
                self.at(start, |this| read(this, Source::Entries { first, is_last: true }, room))
            }
            Err(failure) => Err(failure),
        };
        self.entries.len = first;
        read
    }

    #[inline(never)]
    fn list_entries(&mut self, room: Room) -> Outcome {
        let mut more = self.input.open(b'}');
        while more {
            let key_start = self.input.at;
            let plain_key = match self.input.key()? {
                Cow::Borrowed(key) => Some(key),
                Cow::Owned(_) => None,
            };
            self.input.peek();
            let value_start = self.input.at;
            self.skip(room).map_err(|failure| self.under_unread_key(failure, key_start))?;
            self.entries.push(Entry { plain_key, key_start, value_start, ..Entry::default() });
            more = self.input.more(b'}')?;
        }
        Ok(())
    }

    /// Has `read` work at `offset`, and comes back.
    #[inline]
    pub(super) fn at<R>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> R) -> R {
        let back = core::mem::replace(&mut self.input.at, offset);
        let read = read(self);
        self.input.at = back;
        read
    }

    /// The key of the entry at `index`, unless a reader has taken it.
    #[inline]
    pub(super) fn available_key(&mut self, index: usize) -> Option<Cow<'de, str>> {
        let entry = *self.entries.get(index);
        let unescaped = || self.input.string_at(entry.key_start);
        entry.is_available().then(|| entry.plain_key.map(Cow::Borrowed).or_else(unescaped))?
    }

    /// Whether an entry that no reader has taken is a sign of the part that has these `keys`.
    pub(super) fn has_sign(&mut self, keys: &KeySet, first: usize) -> bool {
        let ignores_case = self.options.ignores_case;
        (first..self.entries.len).any(|index| {
            self.available_key(index).is_some_and(|key| keys.is_sign(Some(&key), ignores_case))
        })
    }

    /// Takes the first entry whose key `means` something, and gives that and the value's start.
    pub(super) fn take_entry<T>(
        &mut self,
        first: usize,
        means: impl Fn(&str) -> Option<T>,
    ) -> Option<(T, usize)> {
        let (index, meaning) = (first..self.entries.len)
            .find_map(|index| Some((index, means(&self.available_key(index)?)?)))?;
        Some((meaning, self.entries.take(index).value_start))
    }

    /// Takes the entry under `key`, and gives the start of its value.
    pub(super) fn take_key(&mut self, first: usize, key: &str) -> Outcome<Option<usize>> {
        let mut found = None;
        for index in first..self.entries.len {
            if self.available_key(index).is_some_and(|given| self.is_key(&given, key)) {
                let entry = self.entries.take(index);
                if found.replace(entry.value_start).is_some() {
                    return Err(self.repeated(key, entry.key_start));
                }
            }
        }
        Ok(found)
    }

    /// Takes every entry under `key`, whose value nothing reads.
    pub(super) fn pass_key(&mut self, first: usize, key: &str) {
        for index in first..self.entries.len {
            if self.available_key(index).is_some_and(|given| self.is_key(&given, key)) {
                self.entries.take(index);
            }
        }
    }

    /// Has `read` work at the key of each entry that is left.
    pub(super) fn share_entries(
        &mut self,
        first: usize,
        mut read: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let mut faults = Faults::default();
        for index in first..self.entries.len {
            if self.entries.get(index).is_available() {
                let entry = self.entries.mark(index, true);
                self.at(entry.key_start, &mut read)
                    .or_else(|failure| self.collect(&mut faults, failure))?;
            }
        }
        faults.finish()
    }

    /// The entries that are left, as one object.
    pub(super) fn remaining_text(&mut self, first: usize, room: Room) -> Outcome<String> {
        let mut entries = Vec::new();
        self.share_entries(first, |this| {
            let start = this.input.at;
            this.input.key()?;
            this.skip(room).map(|()| entries.push(&this.input.text[start..this.input.at]))
        })?;
        Ok(alloc::format!("{{{}}}", entries.join(",")))
    }

    /// Has serde code read from the entries from `first` on. As for any flattened option, one
    /// that it reads is `None` where the payload cannot be read and none of its keys is there.
    #[inline(never)]
    pub(super) fn flattened_serde<'s>(
        &mut self,
        hook: SerdeHook,
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        room: Room,
    ) -> Read<'s> {
        let (began, mut is_option, mut has_keys) = (self.entries.clock, false, false);
        let mut pick = |wanted| {
            let object = match wanted {
                Wanted::Option => {
                    is_option = true;
                    return None;
                }
                Wanted::Fields(names) if !is_last => {
                    self.named_text(first, names, usize::MAX, room)
                }
                Wanted::Variant(names) if !is_last => self.named_text(first, names, 1, room),
                _ => return self.remaining_text(first, room).ok(),
            };
            has_keys = self.entries.clock != began;
            object.ok()
        };
        match slot.attempt(|slot| serde_code::read_among(hook, &mut pick, slot)) {
            Err((slot, _)) if is_option && !has_keys => {
                self.entries.roll_back(first, began);
                self.entries.clock = began;
                Ok(serde_code::read(hook, "null", slot)?)
            }
            read => read.map_err(|(_, error)| error.into()),
        }
    }

    /// Takes up to `most` entries that have one of `names`, as one object.
    fn named_text(
        &mut self,
        first: usize,
        names: &[&str],
        most: usize,
        room: Room,
    ) -> Outcome<String> {
        let mut entries = Vec::new();
        for index in first..self.entries.len {
            if entries.len() < most
                && self.available_key(index).is_some_and(|key| names.contains(&&*key))
            {
                let Entry { key_start, value_start, .. } = self.entries.take(index);
                let end = self.at(value_start, |this| this.skip(room).map(|()| this.input.at))?;
                entries.push(&self.input.text[key_start..end]);
            }
        }
        Ok(alloc::format!("{{{}}}", entries.join(",")))
    }

    #[inline(never)]
    pub(super) fn flattened_map<'s>(
        &mut self,
        links: [&Link; 2],
        slot: Slot<'s>,
        first: usize,
        room: Room,
    ) -> Read<'s> {
        let mut map = slot.default()?;
        self.share_entries(first, |this| this.map_entry(links, &mut map, room))?;
        Ok(map)
    }

    /// Gives `None` only where the payload cannot be read and none of its keys is there.
    #[inline(never)]
    pub(super) fn flattened_option<'s>(
        &mut self,
        inner: &Link,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let keys = inner.plan().model.keys();
        if matches!(source, Source::Entries { first, .. } if keys.is_recursive() && !self.has_sign(keys, first))
        {
            return Ok(slot.default()?);
        }
        let began = self.entries.clock;
        let outer = self.entries.probing_since.replace(began);
        let read = slot.attempt(|slot| slot.some(|slot| self.read(inner, slot, source, room)));
        self.entries.probing_since = outer;
        read.or_else(|(slot, failure)| match self.entries.clock == began && !failure.is_fatal() {
            true => Ok(slot.default()?),
            false => Err(failure),
        })
    }
}
