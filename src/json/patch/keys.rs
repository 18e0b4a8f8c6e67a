//! Sharing the entries of a changed object out among fields, flattened parts, variants and maps.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use super::node::{Entry, Node, Object, in_order};
use super::part::{Keyed, Layer, Part, Record, View, decode_key, encode_key};
use super::text::Text;
use super::update::Update;
use super::{Format, placed};
use crate::json::secrets::hide_if;
use crate::ops::journal::{Action, Step};
use crate::wire::body::{Body, Role};
use crate::wire::variants::{Case, Tagging, Variants};
use crate::wire::{Form, Model, Side};
use crate::{Any, Error, Kind, Segment, Value};

/// The entries that no part has taken yet.
#[derive(Clone)]
struct Pool<'n, 'h> {
    entries: BTreeMap<&'n str, &'n Entry<'h>>,
    /// Whether the current part stands for the whole object, and is not flattened into it.
    is_whole: bool,
    /// The outermost struct, which answers for unknown keys.
    owner: Option<&'static Body>,
    at: Option<usize>,
}

impl<'n, 'h> Pool<'n, 'h> {
    /// The keys that the patch gave a value.
    fn given(&self) -> impl Iterator<Item = (&'n str, &'n Entry<'h>)> {
        let all = self.entries.iter().map(|(&key, &entry)| (key, entry));
        all.filter(|(_, entry)| entry.is_changed() && entry.node.is_some())
    }

    /// Takes the entries that `part` could be read from.
    fn take_for(&mut self, part: Part<'h>) -> Vec<(&'n str, &'n Entry<'h>)> {
        let (is_whole, mut taken) = (self.is_whole, Vec::new());
        self.entries.retain(|&key, &mut entry| {
            let is_taken = is_whole || part_knows(part, key);
            taken.extend(is_taken.then_some((key, entry)));
            !is_taken
        });
        taken
    }

    /// The name under the key of the tag, if the patch changed that.
    fn new_tag(&self, tag: &str) -> Option<Option<String>> {
        let entry = self.entries.get(tag).filter(|entry| entry.is_changed())?;
        Some(entry.node.as_ref().and_then(Node::string))
    }

    /// Whether the patch asks for another variant than `case`.
    fn leaves(&self, variants: &'static Variants, case: &'static Case) -> bool {
        let is_of_another = |key| {
            !case_knows(variants, case, key, 0)
                && (self.is_whole && variants.tagging == Tagging::External && !case.is_untagged
                    || variants.cases.iter().any(|other| case_knows(variants, other, key, 0)))
        };
        match variants.tagging {
            Tagging::Internal(tag) | Tagging::Adjacent { tag, .. } if !case.is_untagged => self
                .new_tag(tag)
                .is_some_and(|new| !case.names().any(|it| Some(it) == new.as_deref())),
            _ => self.given().any(|(key, _)| is_of_another(key)),
        }
    }

    /// Drops the keys of `old` that mean nothing to the variant that a merge patch asks for.
    fn forget(&mut self, variants: &'static Variants, old: &'static Case) {
        let names_new = |case: &&Case| match variants.tagging {
            Tagging::External => self.given().any(|(key, _)| case.names().any(|name| name == key)),
            Tagging::Internal(tag) | Tagging::Adjacent { tag, .. } => {
                self.new_tag(tag).flatten().is_some_and(|new| case.names().any(|name| name == new))
            }
        };
        let Some(new) = variants.tagged().find(names_new) else { return };
        self.entries.retain(|key, entry| {
            entry.is_changed()
                || case_knows(variants, new, key, 0)
                || !case_knows(variants, old, key, 0)
        });
    }
}

impl<'h> Update<'h, '_> {
    pub(super) fn object(
        &mut self,
        part: Part<'h>,
        object: &Object<'h>,
        at: Option<usize>,
    ) -> Result<bool, Error> {
        let mut pool = Pool { entries: object.iter().collect(), is_whole: true, owner: None, at };
        let is_made = self.keys(part, &mut pool)?;
        let denies = |body: &&Body| body.denies_unknown || self.context.decoder.denies_unknown;
        let owner = pool.owner.or(part.variants().map(|(_, case)| &case.body)).filter(denies);
        match (owner, pool.given().min_by_key(|(_, entry)| entry.order)) {
            (Some(body), Some((key, entry))) if is_made => {
                Err(placed(body.unknown_key(key), entry.at))
            }
            _ => Ok(is_made),
        }
    }

    /// Lets `part` take its entries from `pool`.
    fn keys(&mut self, part: Part<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        let variants = part.variants();
        if let Some((variants, case)) = variants.filter(|(all, case)| pool.leaves(all, case)) {
            if self.context.format == Format::Merge {
                pool.forget(variants, case);
            }
            return self.rebuild(part, pool);
        }
        let untouched = variants.map(|_| pool.clone());
        let is_made = self.attempt(part, |this| match part.layer(this.context.holds)? {
            Layer::Wrapper(..)
                if part.value.kind() == Kind::Option && this.empties(part, pool)? =>
            {
                Ok(true)
            }
            Layer::Wrapper(step, inner) => this.through(part, step, |this| this.keys(inner, pool)),
            Layer::Record(record) => this.record(record, pool),
            Layer::Map => this.map(part.value, pool).map(|()| true),
            Layer::Elements(_) | Layer::Whole => Ok(false),
        });
        if is_made.map_err(|error| hide_if(part.value.flags().is_secret(), error))? {
            return Ok(true);
        }
        if let Some(untouched) = untouched {
            *pool = untouched;
        }
        self.rebuild(part, pool)
    }

    /// Makes a flattened option `None` if the patch removes all its keys, and says whether it did.
    fn empties(&mut self, option: Part<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        let own = || pool.entries.iter().filter(|(key, _)| part_knows(option, key)).map(|it| it.1);
        let is_emptied = !pool.is_whole
            && own().all(|it| it.visible().is_none())
            && own().any(|it| it.is_changed());
        if is_emptied {
            pool.take_for(option);
            self.edit(Action::Replace(option.value.ty().default_value()?), pool.at);
        }
        Ok(is_emptied)
    }

    /// Decodes `part` anew from its entries, if any of them changed.
    fn rebuild(&mut self, part: Part<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        if !part.can_be_replaced() {
            return Ok(false);
        }
        let entries = pool.take_for(part);
        let is_none = part.value.kind() == Kind::Option;
        if entries.iter().any(|(_, it)| it.is_changed() && !(is_none && it.node.is_none())) {
            let text = Text::of_entries(self.context, entries.into_iter(), pool.at)?;
            let value = text.decode(self.context, part.view, part.value.ty());
            let value = value.map_err(|error| hide_if(part.value.flags().is_secret(), error))?;
            self.edit(Action::Replace(value), pool.at);
        }
        Ok(true)
    }

    fn record(&mut self, record: Record<'h>, pool: &mut Pool<'_, 'h>) -> Result<bool, Error> {
        (pool.is_whole, pool.owner) = (false, pool.owner.or(record.body));
        record.tag.inspect(|(key, _)| _ = pool.entries.remove(key));
        for member in record.keyed {
            // A change to what is only written is one to an unknown key.
            let is_its_own = |entry: &&Entry<'_>| !member.names.is_empty() || !entry.is_changed();
            let Some(entry) = pool.entries.get(member.key).copied().filter(is_its_own) else {
                continue;
            };
            pool.entries.remove(member.key);
            if entry.is_changed() && !self.member(record.body, member, entry)? {
                return Ok(false);
            }
        }
        for inner in record.flattened.into_iter().filter(|inner| inner.is_read) {
            if !self.enter(inner.step, None, |this| this.keys(inner.part, pool))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn member(
        &mut self,
        body: Option<&Body>,
        member: Keyed<'h>,
        entry: &Entry<'h>,
    ) -> Result<bool, Error> {
        let (step, model) = member.field.unzip();
        self.enter(step, Some(Segment::field(member.key)), |this| {
            match (&entry.node, body.zip(model)) {
                (Some(node), _) => this.node(member.part, node),
                (None, Some((body, model))) => {
                    let value = member.part.view.removed(this.context, body, model);
                    this.edit(
                        Action::Replace(value.map_err(|error| only_at(error, entry.at))?),
                        entry.at,
                    );
                    Ok(true)
                }
                (None, None) => Ok(false),
            }
        })
    }

    fn map(&mut self, map: Value<'h>, pool: &mut Pool<'_, 'h>) -> Result<(), Error> {
        let (key_type, value_type) = (map.ty().key()?, map.ty().element()?);
        let is_secret = map.flags().is_secret();
        let steps = |key: Any| {
            let key = key.secret_if(is_secret);
            let segment = key.value().0.as_segment().abridged();
            (Some(Step::Key(Some(Rc::new(key)), segment.clone().into())), Some(segment))
        };
        for (key, value) in map.entries()? {
            let entry = pool.entries.remove(&*encode_key(key)?);
            let Some(entry) = entry.filter(|entry| entry.is_changed()) else { continue };
            let (step, segment) = steps(key.deep_clone().map_err(|error| placed(error, entry.at))?);
            self.enter(step, segment, |this| match &entry.node {
                Some(node) => this.node(Part::plain(value), node).map(drop),
                None => {
                    this.edit(Action::Remove, entry.at);
                    Ok(())
                }
            })?;
        }
        for (key, entry, node) in in_order(pool.given()) {
            let key = decode_key(self.context.decoder, key_type, key);
            let (step, segment) = steps(key.map_err(|error| only_at(error, entry.at))?);
            self.enter(step, segment, |this| this.insert(value_type, node))?;
        }
        pool.entries.clear();
        Ok(())
    }
}

/// Gives an error from some other text this place in the patch.
fn only_at(mut error: Error, at: Option<usize>) -> Error {
    *error.position_mut() = None;
    placed(error, at)
}

/// Types that are flattened into themselves are followed no further than this.
const DEEPEST_FLATTENING: usize = 8;

/// Whether a flattened `part` can be read from `key`.
fn part_knows(part: Part<'_>, key: &str) -> bool {
    match part.view {
        View::Inlined(body) => body_knows(body.read, key, 0),
        View::Coded(_) => true,
        View::Plain | View::Content(_) => {
            model_knows(Model::of(part.value.ty(), Side::Read), key, 0)
        }
    }
}

fn model_knows(model: &'static Model, key: &str, depth: usize) -> bool {
    match &model.innermost().form {
        _ if depth > DEEPEST_FLATTENING => false,
        Form::Struct(body) => body_knows(body, key, depth),
        Form::Enum(all) => all.cases.iter().any(|case| case_knows(all, case, key, depth)),
        Form::Map { .. } | Form::Untyped | Form::Raw | Form::Serde(_) | Form::Interface => true,
        _ => false,
    }
}

fn body_knows(body: &'static Body, key: &str, depth: usize) -> bool {
    body.tag.is_some_and(|(tag, _)| tag == key)
        || body.members.iter().any(|member| match &member.role {
            Role::Own if body.content().is_none() => member.names().any(|name| name == key),
            Role::Own | Role::Flattened => {
                member.serde.is_some() || model_knows(member.node.model(), key, depth + 1)
            }
            Role::Inlined(inner) => body_knows(inner, key, depth),
            Role::Skipped => false,
        })
}

fn case_knows(variants: &Variants, case: &'static Case, key: &str, depth: usize) -> bool {
    let in_content = || case.serde.is_some() || body_knows(&case.body, key, depth);
    match variants.tagging {
        _ if case.is_skipped => false,
        _ if case.is_untagged => in_content(),
        Tagging::External => case.names().any(|name| name == key),
        Tagging::Internal(tag) => key == tag || in_content(),
        Tagging::Adjacent { tag, content } => key == tag || key == content && !case.is_unit(),
    }
}
