//! The differences between two values, written as a JSON Patch.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::moves::{Gap, Shift, shifts, sources};
use super::object::Object;
use super::overlay::{Content, Overlay, require_depth};
use super::part::{Layer, Part};
use super::row::Row;
use super::text::Text;
use super::{Context, Format};
use crate::depth::require_stack;
use crate::json::{self, DECODER};
use crate::ops::align::Alignment;
use crate::ops::equal::are_anagrams;
use crate::ops::guard_cache::GuardCache;
use crate::ops::order::keeps_order;
use crate::ops::reach::Reach;
use crate::ops::{Identity, deeper, is_shared};
use crate::value::locks::{Wait, retrying};
use crate::{Error, ErrorKind, Kind, Segment, Value};

/// The JSON Patch (RFC 6902) that turns the JSON of `old` into that of `new`.
///
/// Each is a reference to anything reflected, or a [`Value`]. Like all JSON, the patch carries
/// secrets as they are. A set is replaced as a whole. In a map that keeps its order, a key that is
/// out of place is moved onto itself, which puts it at the end. An element of a list that only
/// changes its place is moved if it may hold more than its JSON shows.
///
/// ```
/// let (mut old, new) = (vec![1, 2], vec![0, 1, 2]);
/// let patch = rtype::json::diff(&old, &new)?;
/// assert_eq!(patch, r#"[{"op":"add","path":"/0","value":0}]"#);
/// rtype::json::patch(&mut old, &patch)?;
/// assert_eq!(old, new);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`](json::Encoder).
pub fn diff<'v>(old: impl Into<Value<'v>>, new: impl Into<Value<'v>>) -> Result<String, Error> {
    let (old, new) = (old.into(), new.into());
    let reaches = [old, new].map(|value| Reach::of(value.ty()));
    let has_writer = reaches.iter().any(|reach| reach.has_writer);
    let user_code = match reaches.iter().any(|reach| reach.has_interface) {
        _ if has_writer => UserCode::Known,
        true => UserCode::Possible,
        false => UserCode::None,
    };
    retrying(|| {
        GuardCache::waiting(Wait::IfIdle, |guards| {
            let context = Context { guards, decoder: DECODER, format: Format::Operations };
            let (pointer, operations, compared) = Default::default();
            let mut writer = Writer { context, user_code, pointer, depth: 0, operations, compared };
            let node = |value| Overlay::typed(Part::plain(value), 0);
            writer.nodes(&node(old), &node(new)).map_err(abridged)?;
            let texts =
                writer.operations.iter().map(|(pointer, operation)| operation.text(pointer));
            Ok(format!("[{}]", texts.collect::<Result<Vec<_>, _>>()?.join(",")))
        })
    })
}

/// Cuts the path of a cycle, which repeats itself up to the limit on depth.
fn abridged(mut error: Error) -> Error {
    const SHOWN: usize = 16;
    if error.kind() == ErrorKind::TooDeep && error.path().segments().count() > SHOWN {
        let start = error.path().segments().take(SHOWN).cloned();
        *error.path_mut() = start.chain([Segment::field("…")]).collect();
    }
    error
}

#[derive(Clone)]
enum Operation {
    Add(String),
    Replace(String),
    Remove,
    MoveToEnd,
    /// From this index of the same array.
    MoveFrom(usize),
}

impl Operation {
    fn text(&self, pointer: &str) -> Result<String, Error> {
        let path = json::to_string(pointer)?;
        Ok(match self {
            Self::Add(value) => format!(r#"{{"op":"add","path":{path},"value":{value}}}"#),
            Self::Replace(value) => format!(r#"{{"op":"replace","path":{path},"value":{value}}}"#),
            Self::Remove => format!(r#"{{"op":"remove","path":{path}}}"#),
            Self::MoveToEnd => format!(r#"{{"op":"move","from":{path},"path":{path}}}"#),
            Self::MoveFrom(index) => {
                let array = pointer.rsplit_once('/').map_or("", |(array, _)| array);
                let from = json::to_string(&format!("{array}/{index}"))?;
                format!(r#"{{"op":"move","from":{from},"path":{path}}}"#)
            }
        })
    }
}

/// Whether a user's code, which may take locks by itself, has a part in writing the two values.
#[derive(Clone, Copy)]
enum UserCode {
    None,
    /// In what an interface holds.
    Possible,
    Known,
}

impl UserCode {
    /// Whether the locks in `value` must be released as soon as it is compared.
    fn needs_release(self, value: Value<'_>) -> bool {
        let reach = Reach::of(value.ty());
        match self {
            Self::None => false,
            Self::Possible => !reach.locks.is_empty(),
            Self::Known => !reach.locks.is_empty() || reach.has_interface,
        }
    }
}

struct Writer<'h, 'outer> {
    context: Context<'h, 'outer>,
    user_code: UserCode,
    pointer: String,
    depth: usize,
    operations: Vec<(String, Operation)>,
    /// For two shared targets at some depth: their operations, and how long the pointer was then.
    compared: BTreeMap<(Identity, Identity, usize), (Range<usize>, usize)>,
}

impl<'h> Writer<'h, '_> {
    fn write(&mut self, operation: Operation) {
        self.operations.push((self.pointer.clone(), operation));
    }

    fn text(&self, node: &Overlay<'h>) -> Result<String, Error> {
        Text::of(self.context, node).map(|text| text.json)
    }

    fn nodes(&mut self, old: &Overlay<'h>, new: &Overlay<'h>) -> Result<(), Error> {
        let needs_release = |part: Part<'h>| self.user_code.needs_release(part.value);
        match old.origin.is_some_and(needs_release) || new.origin.is_some_and(needs_release) {
            true => self.compare_and_release(old, new),
            false => self.compare(old, new),
        }
    }

    /// Like an encoder, this runs a user's code only under the locks that lie around its part.
    #[inline(never)]
    fn compare_and_release(&mut self, old: &Overlay<'h>, new: &Overlay<'h>) -> Result<(), Error> {
        let [old_text, new_text] =
            [old, new].map(|node| node.origin.map_or_else(|| self.text(node), |_| Ok("".into())));
        let (old, new) = ((old.origin, old_text?), (new.origin, new_text?));
        GuardCache::waiting(Wait::IfIdle, |guards| {
            let node = |(part, text): (Option<Part<'h>>, String)| match part {
                Some(part) => Overlay::typed(part, 0),
                None => Overlay::text(text.into(), None),
            };
            let mut inner = Writer {
                context: Context { guards, decoder: DECODER, format: Format::Operations },
                user_code: self.user_code,
                pointer: self.pointer.clone(),
                depth: self.depth,
                operations: Vec::new(),
                compared: BTreeMap::new(),
            };
            inner.compare(&node(old), &node(new))?;
            self.operations.append(&mut inner.operations);
            Ok(())
        })
    }

    fn compare(&mut self, old: &Overlay<'h>, new: &Overlay<'h>) -> Result<(), Error> {
        let parts =
            old.origin.zip(new.origin).filter(|(old, new)| old.is_plain() && new.is_plain());
        if parts.is_some_and(|(old, new)| {
            Reach::of(old.value.ty()).is_plain_data
                && self.context.guards.are_same(old.value, new.value).unwrap_or(false)
        }) {
            return Ok(());
        }
        require_stack()?;
        let targets =
            parts.and_then(|(old, new)| Some((self.shared(old)?, self.shared(new)?, self.depth)));
        let start = self.operations.len();
        match targets.and_then(|targets| self.compared.get(&targets)).cloned() {
            Some((earlier, len)) => self.repeat(earlier, len),
            None => self.unfolded(old, new)?,
        }
        self.compared
            .extend(targets.map(|it| (it, (start..self.operations.len(), self.pointer.len()))));
        Ok(())
    }

    /// The shared target that `part` looks exactly like, if there is one.
    #[inline(never)]
    fn shared(&self, mut part: Part<'h>) -> Option<Identity> {
        let (reach, mut depth) = (Reach::of(part.value.ty()), 0);
        while (reach.has_links || reach.has_interface)
            && let Ok(Layer::Wrapper(_, inner)) = part.layer(self.context.guards)
        {
            if is_shared(part.value) {
                return Some(Identity::of(inner.value));
            }
            (part, depth) = (inner, deeper(depth).ok()?);
        }
        None
    }

    /// Writes the `earlier` operations again, with the current pointer for their first `len` bytes.
    #[inline(never)]
    fn repeat(&mut self, earlier: Range<usize>, len: usize) {
        for at in earlier {
            let (pointer, operation) = &self.operations[at];
            self.operations.push(([&self.pointer, &pointer[len..]].concat(), operation.clone()));
        }
    }

    fn unfolded(&mut self, old: &Overlay<'h>, new: &Overlay<'h>) -> Result<(), Error> {
        let (mut old, mut new) = (old.clone(), new.clone());
        if require_depth(self.depth + 1).is_ok() {
            // Serde code goes first, while the other side has no lock yet.
            if new.origin.is_some_and(|part| !part.is_plain()) {
                new.unfold_typed(self.context)?;
            }
            old.unfold_typed(self.context)?;
            new.unfold_typed(self.context)?;
        }
        let is_set = |row: &Row<'h>| row.sequence.is_some_and(|it| it.value.kind() == Kind::Set);
        match (&old.content, &new.content) {
            (Content::Object(old), Content::Object(new)) => self.objects(old, new),
            (Content::Array(old), Content::Array(new)) if !is_set(old) && !is_set(new) => {
                let hides = |list: &Part<'h>| !Reach::of(list.value.ty()).is_plain_data;
                match old.sequence.filter(hides).zip(new.sequence) {
                    Some((old, new)) => self.lists(old, new),
                    None => self.arrays(old, new),
                }
            }
            _ => self.wholes(&old, &new),
        }
        .map_err(|error| old.redact(new.redact(error)))
    }

    #[inline(never)]
    fn wholes(&mut self, old: &Overlay<'h>, new: &Overlay<'h>) -> Result<(), Error> {
        let (before, after) = (self.text(old)?, self.text(new)?);
        let differ_as_hash_tables = |(old, new): (Part<'h>, Part<'h>)| {
            before.starts_with(['[', '{'])
                && are_anagrams(&before, &after)
                && self.context.guards.are_same(old.value, new.value).unwrap_or(false)
        };
        if before != after && !old.origin.zip(new.origin).is_some_and(differ_as_hash_tables) {
            self.write(Operation::Replace(after));
        }
        Ok(())
    }

    /// Runs `then` with the pointer one `token` further on.
    fn enter(
        &mut self,
        token: &str,
        then: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let len = self.pointer.len();
        self.pointer.extend(["/", &token.replace('~', "~0").replace('/', "~1")]);
        self.depth += 1;
        then(self)?;
        self.depth -= 1;
        self.pointer.truncate(len);
        Ok(())
    }

    /// Compares, adds or removes the part that `token` leads to.
    fn step(
        &mut self,
        token: &str,
        old: Option<&Overlay<'h>>,
        new: Option<&Overlay<'h>>,
    ) -> Result<(), Error> {
        self.enter(token, |this| match (old, new) {
            (Some(old), Some(new)) => this.nodes(old, new),
            (None, Some(new)) => this.text(new).map(|text| this.write(Operation::Add(text))),
            (_, None) => {
                this.write(Operation::Remove);
                Ok(())
            }
        })
    }

    fn objects(&mut self, old: &Object<'h>, new: &Object<'h>) -> Result<(), Error> {
        for item in old.items(|_| true) {
            let (key, entry) = item?;
            if let Some(node) = entry.visible() {
                let other = new.get(self.context, &key)?;
                let other = other.as_ref().and_then(|entry| entry.visible());
                self.step(&key, Some(node), other)
                    .map_err(|error| error.within(old.segment(&key)))?;
            }
        }
        self.additions(old, new)
    }

    /// Adds the keys that only `new` has. Since that appends them, every later key of a map that
    /// keeps its order is moved to the end, and so is each from the first that is out of place.
    #[inline(never)]
    fn additions(&mut self, old: &Object<'h>, new: &Object<'h>) -> Result<(), Error> {
        // A map of the user's shows that it keeps an order only with two entries or more.
        let shows_order =
            |ty| new.maps.iter().any(|it| it.part.value.ty() == ty && keeps_order(it.part.value));
        let ordered = old
            .maps
            .iter()
            .filter(|map| keeps_order(map.part.value) || shows_order(map.part.value.ty()));
        let ordered = Vec::from_iter(ordered.map(|map| map.identity()));
        let mut in_place = Some(old.items(|map| ordered.contains(&map.identity())));
        for item in new.items(|_| true) {
            let (key, entry) = item?;
            let Some(node) = entry.visible() else { continue };
            let had = old.get(self.context, &key)?.filter(|entry| entry.visible().is_some());
            let Some(had) = had else {
                if matches!(entry, Cow::Owned(_)) || old.entries.is_empty() {
                    in_place = None;
                }
                self.step(&key, None, Some(node))
                    .map_err(|error| error.within(new.segment(&key)))?;
                continue;
            };
            if had.stored.as_ref().is_some_and(|stored| ordered.contains(&stored.map))
                && !in_place
                    .as_mut()
                    .is_some_and(|rest| rest.flatten().any(|(other, _)| other == key))
            {
                in_place = None;
                self.enter(&key, |this| {
                    this.write(Operation::MoveToEnd);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn arrays(&mut self, old: &Row<'h>, new: &Row<'h>) -> Result<(), Error> {
        let Some((old, new)) = old.sequence.zip(new.sequence) else {
            return Alignment::default().pairs(old.nodes(), new.nodes()).try_for_each(
                |(at, a, b)| {
                    self.element(at.now, a.transpose()?.as_deref(), b.transpose()?.as_deref())
                },
            );
        };
        let pairs = self.align(old, new).pairs(old.value.elements()?, new.value.elements()?);
        for (at, a, b) in pairs {
            if !a.zip(b).is_some_and(|(a, b)| self.are_same(a, b)) {
                self.parts(at.now, a.map(|it| old.element(it)), b.map(|it| new.element(it)))?;
            }
        }
        Ok(())
    }

    /// Compares sequences whose elements may have more than their JSON, which only a `move` keeps.
    /// The changes within elements come first, at their old positions.
    #[inline(never)]
    fn lists(&mut self, old: Part<'h>, new: Part<'h>) -> Result<(), Error> {
        let mut gaps = Vec::new();
        for (at, a, b) in self.align(old, new).pairs(old.value.elements()?, new.value.elements()?) {
            let is_same = a.zip(b).is_some_and(|(a, b)| self.are_same(a, b));
            let (old, new) = (a.map(|it| old.element(it)), b.map(|it| new.element(it)));
            match is_same {
                true => self.parts(at.before, old, new)?,
                false => gaps.push(Gap { at, old, new }),
            }
        }
        for shift in shifts(&gaps, &sources(self.context.guards, &gaps)) {
            match shift {
                Shift::Step(index, old, new) => self.parts(index, old, new)?,
                Shift::Move { from, to } => self.enter(&format!("{to}"), |this| {
                    this.write(Operation::MoveFrom(from));
                    Ok(())
                })?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn align(&self, old: Part<'h>, new: Part<'h>) -> Alignment {
        let (old, new) = (old.value, new.value);
        match self.user_code.needs_release(old) || self.user_code.needs_release(new) {
            true => GuardCache::waiting(Wait::IfIdle, |guards| Alignment::of(guards, old, new)),
            false => Alignment::of(self.context.guards, old, new),
        }
    }

    #[inline(never)]
    fn are_same(&self, old: Value<'h>, new: Value<'h>) -> bool {
        match self.user_code.needs_release(old) || self.user_code.needs_release(new) {
            true => GuardCache::waiting(Wait::IfIdle, |guards| guards.are_same(old, new)),
            false => self.context.guards.are_same(old, new),
        }
        .unwrap_or(false)
    }

    fn parts(
        &mut self,
        index: usize,
        old: Option<Part<'h>>,
        new: Option<Part<'h>>,
    ) -> Result<(), Error> {
        let node = |part| Box::new(Overlay::typed(part, 0));
        self.element(index, old.map(node).as_deref(), new.map(node).as_deref())
    }

    fn element(
        &mut self,
        index: usize,
        old: Option<&Overlay<'h>>,
        new: Option<&Overlay<'h>>,
    ) -> Result<(), Error> {
        self.step(&format!("{index}"), old, new)
            .map_err(|error| error.within(Segment::Index(index)))
    }
}
