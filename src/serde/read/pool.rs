//! Reading from the entries of a map that several parts share: flattened, embedded or tagged ones.

use alloc::vec::Vec;

use ::serde::de::value::UnitDeserializer;
use ::serde::de::{DeserializeSeed, Deserializer};

use super::adjacent::{Beside, Tag};
use super::body::{Field, Key, embed};
use super::replay::{Fault, Replay};
use super::rest::Rest;
use super::tape::{Nest, Tape};
use super::variants::{Choice, repeated};
use super::{Reader, discreetly, withheld};
use crate::Kind;
use crate::error::error;
use crate::serde::plan::{Detour, Layout, Link, Step};
use crate::value::slot::{Filled, Slot};
use crate::wire::body::{Arrangement, Body};
use crate::wire::draft::{Draft, wrap};
use crate::wire::keys::KeySet;
use crate::wire::variants::{Case, Tagging};
use crate::wire::{Form, SerdeHook};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Free,
    /// A map has it, and another map may have it too.
    Shared,
    Taken,
}

/// Who else reads from a pool.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    /// Nobody, from now on, so the reader answers for every key that is left.
    Whole,
    /// The reader takes its own keys, and leaves the rest.
    Part,
}

pub(super) struct Pool<'t, 'de> {
    pub(super) tape: &'t Tape<'de>,
    /// Where each key is on the tape, and what became of its entry.
    pub(super) entries: Vec<(usize, Mark)>,
    /// Whether the payload of an option is being tried without any of its keys.
    is_probing: bool,
    /// Whether serde code has asked for an option.
    pub(super) is_option: bool,
}

impl<'t, 'de> Pool<'t, 'de> {
    pub(super) fn new(tape: &'t Tape<'de>, keys: impl IntoIterator<Item = usize>) -> Self {
        Self {
            tape,
            entries: keys.into_iter().map(|key| (key, Mark::Free)).collect(),
            is_probing: false,
            is_option: false,
        }
    }

    pub(super) fn of(replay: Replay<'t, 'de>) -> Option<Self> {
        replay.is(Nest::Map).then(|| Self::new(replay.tape, replay.keys()))
    }

    /// Takes, one by one, each entry for whose name `find` has something.
    pub(super) fn take<T>(
        &mut self,
        mut find: impl FnMut(&str) -> Option<T>,
    ) -> impl Iterator<Item = (usize, T)> {
        let tape = self.tape;
        self.entries.iter_mut().filter(|(_, mark)| *mark != Mark::Taken).filter_map(
            move |(key, mark)| {
                let found = find(tape.name(*key)?)?;
                *mark = Mark::Taken;
                Some((*key, found))
            },
        )
    }

    fn take_only(&mut self, name: &str) -> Result<Option<usize>, Fault> {
        let mut keys = self.take(|found| (found == name).then_some(())).map(|(key, ())| key);
        match (keys.next(), keys.next()) {
            (only, None) => Ok(only),
            _ => Err(repeated(name)),
        }
    }

    /// Whether an entry that is not taken yet is a sign of the part that has these `keys`.
    pub(super) fn offers(&self, keys: &KeySet) -> bool {
        self.entries
            .iter()
            .any(|&(key, mark)| mark != Mark::Taken && keys.is_sign(self.tape.name(key), false))
    }

    /// Whether entries are left, and none is a sign of the part that has these `keys`.
    fn has_only_unknown(&self, keys: &KeySet) -> bool {
        self.entries.iter().any(|(_, mark)| *mark != Mark::Taken) && !self.offers(keys)
    }

    fn deny_unused(&self, body: &'static Body) -> Result<(), Fault> {
        match self.entries.iter().find(|(_, mark)| *mark == Mark::Free) {
            Some(&(key, _)) => Err(body.unknown_key(self.tape.name(key).unwrap_or("?")).into()),
            None => Ok(()),
        }
    }
}

impl<'de> Reader<'_, 'de> {
    fn pooled<'s>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        let (plan, reader) = (link.plan(), self.wrapped::<Fault>()?);
        discreetly(slot, |slot| {
            if let Some(Detour::Serde(hook)) = link.detour {
                return reader.pooled_hook(hook, slot, pool, scope);
            }
            let filled = match &plan.model.form {
                Form::Struct(_) => reader.pooled_body(&plan.layouts[0], slot, pool, scope),
                Form::Enum(variants) => {
                    Choice { reader, plan, variants }.first_pooled_match(slot, pool, scope)
                }
                Form::Option(_) => reader.pooled_option(&plan.inner, slot, pool, scope),
                Form::Weak(_) => Ok(slot.default()?),
                Form::Pointer(target) if target.ty.kind() == Kind::Interface => {
                    return reader.pooled_concrete(link, slot, pool);
                }
                Form::Pointer(_) | Form::Cell(_) | Form::Proxy(_) => {
                    wrap(plan.model, slot, |slot| {
                        self.inside::<Fault>(plan)?.pooled(&plan.inner, slot, pool, scope)
                    })
                }
                Form::Untyped | Form::Raw => Rest { pool, scope }.untyped(&plan.model.form, slot),
                _ => return reader.read(link, slot, Rest { pool, scope }),
            };
            let filled =
                filled.map_err(|fault| if plan.is_secret() { withheld() } else { fault })?;
            Ok(plan.model.checked(filled)?)
        })
    }

    /// Gives `None` only where the payload cannot be read and none of its keys is there.
    fn pooled_option<'s>(
        self,
        inner: &'static Link,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        let keys = inner.plan().model.keys();
        if pool.offers(keys) {
            return slot.some(|slot| self.pooled(inner, slot, pool, scope));
        } else if keys.is_recursive() {
            return Ok(slot.default()?);
        }
        let was_probing = core::mem::replace(&mut pool.is_probing, true);
        let tried = slot.attempt(|slot| slot.some(|slot| self.pooled(inner, slot, pool, scope)));
        pool.is_probing = was_probing;
        Ok(tried.or_else(|(slot, _)| slot.default())?)
    }

    /// The same holds for an option that a user's serde code reads.
    fn pooled_hook<'s>(
        self,
        hook: SerdeHook,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        let before = pool.entries.clone();
        let taken = |entries: &[(usize, Mark)]| {
            entries.iter().filter(|(_, mark)| *mark == Mark::Taken).count()
        };
        pool.is_option = false;
        match slot.attempt(|slot| self.by_hook(hook, slot, Rest { pool, scope })) {
            Err((slot, _)) if pool.is_option && taken(&pool.entries) == taken(&before) => {
                pool.entries = before;
                self.by_hook(hook, slot, UnitDeserializer::new())
            }
            read => read.map_err(|(_, fault)| fault),
        }
    }

    /// Reads a `dyn Trait` from the first key that names a type.
    fn pooled_concrete<'s>(
        self,
        link: &'static Link,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
    ) -> Result<Filled<'s>, Fault> {
        let named = pool.take(|name| self.context.registry?.get(name).ok()).next();
        let mut only = Pool::new(pool.tape, named.map(|(key, _)| key));
        self.read(link, slot, Rest { pool: &mut only, scope: Scope::Whole })
    }

    pub(super) fn pooled_body<'s>(
        self,
        layout: &'static Layout,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        let (body, tape) = (layout.body, pool.tape);
        match body.arrangement {
            Arrangement::Keyed => {
                let (reader, mut draft) = (self.nested::<Fault>()?, Draft::new(slot, body)?);
                for (key, position) in pool.take(|name| layout.names.find(name)) {
                    let field = Field { reader, step: &layout.steps[position], draft: &mut draft };
                    tape.under(key, |value| field.deserialize(value))?;
                }
                if scope == Scope::Whole && layout.parts.is_empty() {
                    reader.pooled_indexes(layout, &mut draft, pool)?;
                }
                self.pooled_parts(layout, draft, pool, scope)
            }
            Arrangement::Newtype | Arrangement::Transparent(_) => {
                let only = &layout.steps[0];
                Draft::of_content(slot, body, |slot| {
                    self.towards(only).pooled(&only.link, slot, pool, scope)
                })
            }
            Arrangement::Unit => {
                if scope == Scope::Whole && body.variant.is_none() {
                    pool.deny_unused(body)?;
                }
                self.fields(layout, slot).empty()
            }
            Arrangement::Positional => {
                let title = body.title();
                Err(error!(
                    Unsupported,
                    "`{title}` has no keys, so it cannot be flattened or stand beside a `tag`"
                )
                .into())
            }
        }
    }

    /// Reads the entries whose keys are not text. As in any struct, those must be indexes.
    fn pooled_indexes(
        self,
        layout: &'static Layout,
        draft: &mut Draft<'_>,
        pool: &mut Pool<'_, 'de>,
    ) -> Result<(), Fault> {
        let tape = pool.tape;
        let free = pool.entries.iter_mut().filter(|(_, mark)| *mark == Mark::Free);
        for (key, mark) in free.filter(|(key, _)| tape.name(*key).is_none()) {
            let found = Replay::new(tape, *key).deserialize_any(Key { layout, expected: 0 })?;
            if let Some(position) = found {
                *mark = Mark::Taken;
                let field = Field { reader: self, step: &layout.steps[position], draft };
                tape.under(*key, |value| field.deserialize(value))?;
            }
        }
        Ok(())
    }

    /// Finishes a draft that has its own keys.
    pub(super) fn pooled_parts<'s>(
        self,
        layout: &'static Layout,
        mut draft: Draft<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        if let Some((tag, _)) = layout.body.tag {
            pool.take(|name| (name == tag).then_some(())).for_each(drop);
        }
        let parts = &layout.parts;
        for (turn, &position) in parts.iter().enumerate() {
            let step = &layout.steps[position];
            let is_last = turn + 1 == parts.len() && step.member.sees_all_keys();
            let scope = if is_last { scope } else { Scope::Part };
            step.fill(&mut draft, |slot| self.towards(step).pooled_part(step, slot, pool, scope))?;
        }
        if scope == Scope::Whole && layout.body.denies_unknown {
            pool.deny_unused(layout.body)?;
        }
        Ok(draft.finish()?)
    }

    fn pooled_part<'s>(
        self,
        step: &'static Step,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        match &step.inlined {
            Some(inlined) => {
                let is_there = pool.offers(inlined.body.keys());
                embed(inlined, is_there, slot, |slot| self.pooled_body(inlined, slot, pool, scope))
            }
            None => self.pooled(&step.link, slot, pool, scope),
        }
    }
}

impl<'de> Choice<'_, 'de> {
    pub(super) fn pooled_tagged<'s>(
        self,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        let tape = pool.tape;
        match self.variants.tagging {
            Tagging::External => match self.variants.other {
                Some(other)
                    if !pool.is_probing && pool.has_only_unknown(self.plan.model.keys()) =>
                {
                    self.pooled_case(&self.variants.cases[other], slot, pool, scope)
                }
                _ => self.tagged(slot, Rest { pool, scope }),
            },
            Tagging::Internal(tag) => {
                let key = pool.take_only(tag)?.ok_or_else(|| self.missing::<Fault>(tag))?;
                let case = tape.under(key, |name| self.name().deserialize(name))?.case;
                self.pooled_case(case, slot, pool, scope)
            }
            Tagging::Adjacent { tag, content } => {
                let key = pool.take_only(tag)?.ok_or_else(|| self.missing::<Fault>(tag))?;
                let case = tape.under(key, |name| Tag(self).deserialize(name))?.case;
                let filled = match pool.take_only(content)? {
                    Some(key) => {
                        tape.under(key, |content| Beside(self, case, slot).deserialize(content))
                    }
                    None => self.content(case, slot).absent(content),
                }?;
                if scope == Scope::Whole && case.body.denies_unknown {
                    pool.deny_unused(&case.body)?;
                }
                Ok(filled)
            }
        }
    }

    pub(super) fn pooled_case<'s>(
        self,
        case: &'static Case,
        slot: Slot<'s>,
        pool: &mut Pool<'_, 'de>,
        scope: Scope,
    ) -> Result<Filled<'s>, Fault> {
        let layout = &self.plan.layouts[case.variant.index()];
        match case.serde {
            Some(hook) => self.reader.pooled_hook(hook, slot, pool, scope),
            None if self.is_other(case) => {
                Rest { pool, scope }.share();
                self.content(case, slot).fields().empty()
            }
            None => self.reader.pooled_body(layout, slot, pool, scope),
        }
    }
}
