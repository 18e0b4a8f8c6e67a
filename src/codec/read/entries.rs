//! Objects whose keys are shared out among several readers: flattened parts and tags.
//!
//! One pass notes where each key and value starts. Each reader then takes the keys that it knows
//! and decodes their values from the input itself, so nothing is lost to a buffer.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::failure::{Failure, Faults, Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Dialect, Left, Source};
use crate::codec::plan::Link;
use crate::value::build::slot::Slot;
use crate::wire::keys::KeySet;

/// So many entries need no allocation.
const INLINE: usize = 32;

#[derive(Clone, Copy, Default)]
pub(in crate::codec) struct Entry<'i> {
    /// The key, if the input holds it as it is.
    pub(super) plain_key: Option<&'i str>,
    pub(in crate::codec) key_start: usize,
    pub(in crate::codec) value_start: usize,
    /// The clock when a reader used it, or 0.
    used_at: usize,
    /// Whether that reader takes any key, and so leaves it for others of its kind.
    is_shared: bool,
}

impl Entry<'_> {
    pub(in crate::codec) fn is_used(&self) -> bool {
        self.used_at != 0
    }

    pub(super) fn is_available(&self) -> bool {
        !self.is_used() || self.is_shared
    }
}

/// Room on the stack, which is not touched until it is needed.
pub(in crate::codec) type FirstEntries<'i> = Option<[Entry<'i>; INLINE]>;

/// The entries of all the objects that are being shared out, the innermost last.
pub(in crate::codec) struct Entries<'i> {
    inline: &'i mut FirstEntries<'i>,
    spilled: Vec<Entry<'i>>,
    pub(in crate::codec) len: usize,
    /// Counts the uses of entries.
    pub(in crate::codec) clock: usize,
    /// The clock when a flattened option began, which is `None` if it fails before the next use.
    probing_since: Option<usize>,
}

impl<'i> Entries<'i> {
    #[inline]
    pub(in crate::codec) fn new(inline: &'i mut FirstEntries<'i>) -> Self {
        Self { inline, spilled: Vec::new(), len: 0, clock: 0, probing_since: None }
    }

    #[inline]
    fn push(&mut self, entry: Entry<'i>) {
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
    pub(in crate::codec) fn get(&mut self, index: usize) -> &mut Entry<'i> {
        match index.checked_sub(INLINE) {
            None => &mut self.inline.get_or_insert_default()[index],
            Some(later) => &mut self.spilled[later],
        }
    }

    #[inline]
    pub(in crate::codec) fn take(&mut self, index: usize) -> Entry<'i> {
        self.mark(index, false)
    }

    #[inline]
    fn mark(&mut self, index: usize, is_shared: bool) -> Entry<'i> {
        self.clock += 1;
        let (now, entry) = (self.clock, self.get(index));
        if !entry.is_used() {
            (entry.used_at, entry.is_shared) = (now, is_shared);
        }
        *entry
    }

    /// Undoes the uses of entries from `first` on that came after the clock showed `then`.
    pub(in crate::codec) fn roll_back(&mut self, first: usize, then: usize) {
        for index in first..self.len {
            let entry = self.get(index);
            if entry.used_at > then {
                entry.used_at = 0;
            }
        }
    }

    pub(in crate::codec) fn any_used_since(&mut self, first: usize, then: usize) -> bool {
        (first..self.len).any(|index| self.get(index).used_at > then)
    }

    /// The entries from `first` on that no reader has taken.
    pub(in crate::codec) fn available(&mut self, first: usize) -> Vec<usize> {
        (first..self.len).filter(|&index| self.get(index).is_available()).collect()
    }

    #[inline]
    pub(in crate::codec) fn is_probing(&self) -> bool {
        self.probing_since == Some(self.clock)
    }
}

impl<'de, 'i, F: Dialect> Parser<'de, 'i, F> {
    /// Has `read` take from the object that starts here. It gets the index of the first entry.
    /// Meanwhile the input stays at the start of the object.
    #[inline]
    pub(in crate::codec) fn with_entries<'s>(
        &mut self,
        depth: Depth,
        read: impl FnOnce(&mut Self, usize, Depth) -> Read<'s>,
    ) -> Read<'s> {
        let (depth, start, first) = (self.nested(depth)?, self.input.offset(), self.entries.len);
        let read = match self.list_entries(depth, |_, _| Ok(false)) {
            Ok(()) => self.at(start, |this| read(this, first, depth)),
            Err(failure) => Err(failure),
        };
        self.entries.len = first;
        read
    }

    /// Passes the object that starts here, and notes its entries. `take` may instead pass the value
    /// of an entry at once, and then gives true.
    #[inline(never)]
    pub(super) fn list_entries(
        &mut self,
        depth: Depth,
        mut take: impl FnMut(&mut Self, Entry<'i>) -> Outcome<bool>,
    ) -> Outcome {
        let mut left = Left::default();
        let mut more = self.input.open(Bracket::Object, &mut left);
        while more {
            let key_start = self.input.offset();
            let plain_key = match self.input.key()? {
                Some(Cow::Borrowed(key)) => Some(key),
                _ => None,
            };
            self.input.pad();
            let value_start = self.input.offset();
            let entry = Entry { plain_key, key_start, value_start, ..Entry::default() };
            if !take(self, entry)? {
                self.skip(depth).map_err(|failure| self.under_unread_key(failure, key_start))?;
                self.entries.push(entry);
            }
            more = self.input.more(Bracket::Object, &mut left)?;
        }
        Ok(())
    }

    /// Has `read` work at `offset`, and comes back.
    #[inline]
    pub(in crate::codec) fn at<R>(
        &mut self,
        offset: usize,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let back = self.input.offset();
        self.input.seek(offset);
        let read = read(self);
        self.input.seek(back);
        read
    }

    /// The key of the entry at `index`, if it is text and no reader has taken it.
    #[inline]
    pub(in crate::codec) fn available_key(&mut self, index: usize) -> Option<Cow<'i, str>> {
        let entry = *self.entries.get(index);
        let unescaped = || self.input.name_at(entry.key_start);
        entry.is_available().then(|| entry.plain_key.map(Cow::Borrowed).or_else(unescaped))?
    }

    /// Whether an entry that no reader has taken is a sign of the part that has these `keys`.
    pub(in crate::codec) fn has_sign(&mut self, keys: &KeySet, first: usize) -> bool {
        let ignores_case = self.options.ignores_case;
        (first..self.entries.len).any(|index| {
            self.entries.get(index).is_available()
                && keys.is_sign(self.available_key(index).as_deref(), ignores_case)
        })
    }

    /// Takes the first entry whose key `means` something, and gives that and the value's start.
    pub(in crate::codec) fn take_entry<T>(
        &mut self,
        first: usize,
        means: impl Fn(&str) -> Option<T>,
    ) -> Option<(T, usize)> {
        let (index, meaning) = (first..self.entries.len)
            .find_map(|index| Some((index, means(&self.available_key(index)?)?)))?;
        Some((meaning, self.entries.take(index).value_start))
    }

    /// Takes the entry under `key`, and gives the start of its value.
    pub(in crate::codec) fn take_key(
        &mut self,
        first: usize,
        key: &'static str,
    ) -> Outcome<Option<usize>> {
        let mut found = None;
        for index in first..self.entries.len {
            if self.available_key(index).is_some_and(|given| self.is_key(&given, key)) {
                let entry = self.entries.take(index);
                if found.replace(entry.value_start).is_some() {
                    return Err(self.repeated_member(key, entry.key_start));
                }
            }
        }
        Ok(found)
    }

    /// Takes every entry under `key`, whose value nothing reads.
    pub(in crate::codec) fn pass_key(&mut self, first: usize, key: &str) {
        for index in first..self.entries.len {
            if self.available_key(index).is_some_and(|given| self.is_key(&given, key)) {
                self.entries.take(index);
            }
        }
    }

    /// Has `read` work at the key of each entry that is left.
    pub(in crate::codec) fn share_entries(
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

    #[inline(never)]
    pub(in crate::codec) fn flattened_map<'s>(
        &mut self,
        links: [&Link<F>; 2],
        slot: Slot<'s>,
        first: usize,
        depth: Depth,
    ) -> Read<'s> {
        let mut map = slot.default()?;
        self.share_entries(first, |this| this.map_entry(links, &mut map, depth))?;
        Ok(map)
    }

    /// Gives `None` only where the payload cannot be read and none of its keys is there.
    #[inline(never)]
    pub(in crate::codec) fn flattened_option<'s>(
        &mut self,
        inner: &Link<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let keys = inner.plan().model.keys();
        let has_sign = matches!(site, Site::Entries { first, .. } if self.has_sign(keys, first));
        match has_sign && !keys.is_sign(None, false) {
            true => slot.some(|slot| self.inner(inner, slot, site, depth)),
            false if keys.is_recursive() && !has_sign => slot.default().map_err(Failure::from),
            false => self.probe(inner, slot, site, depth),
        }
    }

    /// Tries the payload of an option, which is `None` if that fails before it uses a key.
    fn probe<'s>(&mut self, inner: &Link<F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        let began = self.entries.clock;
        let outer = self.entries.probing_since.replace(began);
        let read = slot.attempt(|slot| slot.some(|slot| self.inner(inner, slot, site, depth)));
        self.entries.probing_since = outer;
        read.or_else(|(slot, failure)| match self.entries.clock == began && !failure.is_fatal() {
            true => Ok(slot.default()?),
            false => Err(failure),
        })
    }
}
