//! Reading enums by the name of their variant.

use alloc::borrow::Cow;

use super::failure::{Outcome, Read};
use super::plan::EnumPlan;
use super::{Parser, Source};
use crate::error::error;
use crate::json::op::Room;
use crate::value::slot::Slot;
use crate::wire::body::Arrangement;
use crate::wire::draft::Draft;
use crate::wire::variants::{Case, Tagging};
use crate::{Segment, Type};

impl<'de> Parser<'de, '_> {
    #[inline]
    pub(super) fn variant<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        match plan.attempts[0].is_empty() {
            true => self.tagged(plan, slot, source, room),
            false => self.untagged(plan, slot, source, room),
        }
    }

    #[inline]
    pub(super) fn tagged<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        match (plan.variants.tagging, source, self.input.peek()) {
            (Tagging::External, Source::Entries { first, is_last }, _) => {
                self.external_entry(plan, slot, first, is_last, room)
            }
            (Tagging::Internal(tag), Source::Entries { first, .. }, _) => {
                self.internal_entries(plan, tag, slot, first, source, room)
            }
            (Tagging::Adjacent { tag, content }, Source::Entries { first, is_last }, _) => {
                self.adjacent_entries(plan, [tag, content], slot, first, is_last, room)
            }
            (Tagging::External, Source::Tail, _) => {
                Err(self.mismatch("no further elements", slot.ty()))
            }
            (Tagging::External, _, b'"') => self.bare_name(plan, slot, source, room),
            _ if plan.variants.is_identifier => Err(self.mismatch("a string", slot.ty())),
            (Tagging::External, ..) => self.external(plan, slot, source, room),
            (_, Source::Tail, _) | (_, _, b'[') => self.tagged_array(plan, slot, source, room),
            (_, _, b'{') => {
                self.with_entries(room, |this, source, room| this.tagged(plan, slot, source, room))
            }
            _ => Err(self.mismatch("an object", slot.ty())),
        }
    }

    /// Reads the content of the variant at `index`.
    #[inline]
    pub(super) fn case<'s>(
        &mut self,
        plan: &EnumPlan,
        index: usize,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let (case, body) = (&plan.variants.cases[index], &plan.bodies[index]);
        // As in serde, these struct variants are not read from arrays.
        let needs_object =
            case.is_untagged || matches!(plan.variants.tagging, Tagging::Adjacent { .. });
        match case.serde {
            Some(hook) => self.by_serde(hook, slot, source, room),
            None if plan.variants.other == Some(index) => self.other_case(case, slot, source, room),
            None if needs_object
                && body.body.arrangement == Arrangement::Keyed
                && self.input.peek() == b'[' =>
            {
                Err(self.mismatch("an object", slot.ty()))
            }
            None => self.body(body, slot, source, room),
        }
    }

    /// Passes the content of a variant that is not known, and makes the `other` one.
    #[inline(never)]
    fn other_case<'s>(
        &mut self,
        case: &'static Case,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        match source {
            Source::Entries { first, .. } => self.share_entries(first, |_| Ok(()))?,
            _ => _ = self.source_text(source, room)?,
        }
        Ok(Draft::new(slot, &case.body)?.finish()?)
    }

    /// As [`case`](Self::case), where the content is the value of `key`.
    #[inline]
    fn case_under<'s>(
        &mut self,
        key: &'static str,
        plan: &EnumPlan,
        index: usize,
        slot: Slot<'s>,
        room: Room,
    ) -> Read<'s> {
        self.input.peek();
        let start = self.input.at;
        (self.case(plan, index, slot, Source::Input, room))
            .map_err(|failure| failure.at(start).within(|| Segment::field(key)))
    }

    /// The variant that `name`, which stands at `start`, means.
    #[inline]
    fn named(&self, plan: &EnumPlan, ty: Type, name: &str, start: usize) -> Outcome<usize> {
        let found =
            plan.variants.names.find(name, self.options.ignores_case).or(plan.variants.other);
        found.ok_or_else(|| self.fail(start, || plan.variants.unknown_name(ty, name)))
    }

    /// Passes the name of a variant.
    #[inline]
    fn name(&mut self, plan: &EnumPlan, ty: Type) -> Outcome<usize> {
        self.input.peek();
        let start = self.input.at;
        let name = self.string(ty)?;
        self.named(plan, ty, &name, start)
    }

    /// The same, as the value of the key `tag`.
    fn tag_value(&mut self, plan: &EnumPlan, ty: Type, tag: &'static str) -> Outcome<usize> {
        let index = match plan.variants.tagging {
            Tagging::Adjacent { .. } if self.input.peek() == b'{' => self.name_as_key(plan, ty),
            _ => self.name(plan, ty),
        };
        index.map_err(|failure| failure.within(|| Segment::field(tag)))
    }

    /// As in serde, an adjacent tag is a unit variant, and so may be `{"Name": null}`.
    #[cold]
    fn name_as_key(&mut self, plan: &EnumPlan, ty: Type) -> Outcome<usize> {
        let (name, start, _) = self.open_single(ty, Source::Input, Room::new(1))?;
        let index = self.named(plan, ty, &name, start)?;
        self.input.peek();
        if !self.input.eat_null() {
            return Err(self.mismatch("`null`", ty));
        }
        self.close_single(ty).map(|()| index)
    }

    #[inline(never)]
    fn bare_name<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let (start, cases) = (self.input.at, &plan.variants.cases);
        let takes_any_name = |index: usize| plan.variants.is_identifier && !cases[index].is_unit();
        match self.name(plan, slot.ty()) {
            Ok(index) if cases[index].is_unit() => Ok(Draft::new(slot, &cases[index].body)?.finish()?),
            _ if cases.len().checked_sub(1).is_some_and(takes_any_name) => {
                self.input.at = start;
                self.case(plan, cases.len() - 1, slot, source, room)
            }
            Ok(index) => Err(self.fail(start, || {
                let name = cases[index].name;
                error!(TypeMismatch, "expected an object with the content of `{name}` under that key, found only the name")
            })),
            Err(failure) => Err(failure),
        }
    }

    /// Passes the brace and the key of an object that has one, and gives the key, its start and
    /// the room inside.
    pub(super) fn open_single(
        &mut self,
        ty: Type,
        source: Source,
        room: Room,
    ) -> Outcome<(Cow<'de, str>, usize, Room)> {
        if source == Source::Tail || self.input.peek() != b'{' {
            return Err(self.mismatch("a name, or an object with a name as its one key,", ty));
        }
        let (room, start) = (self.nested(room)?, self.input.at);
        if !self.input.open(b'}') {
            return Err(self.fail(start, || {
                error!(TypeMismatch, "expected an object with one key for `{ty}`, found none")
            }));
        }
        let key_start = self.input.at;
        Ok((self.input.key()?, key_start, room))
    }

    pub(super) fn close_single(&mut self, ty: Type) -> Outcome {
        if self.input.more(b'}')? {
            self.input.require_key()?;
            return Err(self.fail(self.input.at, || {
                error!(TypeMismatch, "expected an object with one key for `{ty}`, found more")
            }));
        }
        Ok(())
    }

    #[inline(never)]
    fn external<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let ty = slot.ty();
        let (name, start, room) = self.open_single(ty, source, room)?;
        let index = self.named(plan, ty, &name, start)?;
        let filled = self.case_under(plan.variants.cases[index].name, plan, index, slot, room)?;
        self.close_single(ty).map(|()| filled)
    }

    #[inline(never)]
    fn external_entry<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        room: Room,
    ) -> Read<'s> {
        let (ty, ignores_case) = (slot.ty(), self.options.ignores_case);
        let Some((index, start)) =
            self.take_entry(first, |key| plan.variants.names.find(key, ignores_case))
        else {
            let has_unknown =
                !self.entries.is_probing() && !self.entries.available(first).is_empty();
            if let Some(other) = plan.variants.other.filter(|_| has_unknown) {
                return self.case(plan, other, slot, Source::Entries { first, is_last }, room);
            }
            return Err(self.fail(self.input.at, || {
                let hint =
                    crate::error::suggest::hint("", plan.variants.tagged().map(|case| case.name));
                error!(MissingField, "`{ty}` needs a key that names a variant{hint}")
            }));
        };
        if is_last {
            self.deny_unused(plan.bodies[index].body, first)?;
        }
        self.at(start, |this| {
            this.case_under(plan.variants.cases[index].name, plan, index, slot, room)
        })
    }

    /// Reads what follows the content in an object that started with its tag.
    #[cold]
    pub(super) fn after_content(
        &mut self,
        plan: &EnumPlan,
        keys: [&'static str; 2],
        index: usize,
        room: Room,
    ) -> Outcome {
        while self.input.more(b'}')? {
            let (start, key) = (self.input.at, self.input.key()?);
            if keys.iter().any(|known| self.is_key(&key, known)) {
                return Err(self.repeated(&key, start));
            }
            if self.denies_unknown(plan.bodies[index].body) {
                return Err(self.fail(start, || plan.bodies[index].body.unknown_key(&key)));
            }
            self.skip(room)?;
        }
        Ok(())
    }

    /// Takes the tag among the entries from `first` on, and gives its variant.
    fn tag_entry(
        &mut self,
        plan: &EnumPlan,
        ty: Type,
        tag: &'static str,
        first: usize,
    ) -> Outcome<usize> {
        match self.take_key(first, tag)? {
            Some(start) => self.at(start, |this| this.tag_value(plan, ty, tag)),
            None => Err(self.fail(self.input.at, || {
                error!(MissingField, "`{ty}` needs the key `{tag}`, which names its variant")
            })),
        }
    }

    #[inline(never)]
    fn internal_entries<'s>(
        &mut self,
        plan: &EnumPlan,
        tag: &'static str,
        slot: Slot<'s>,
        first: usize,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let index = self.tag_entry(plan, slot.ty(), tag, first)?;
        self.case(plan, index, slot, source, room)
    }

    #[inline(never)]
    fn adjacent_entries<'s>(
        &mut self,
        plan: &EnumPlan,
        [tag, content]: [&'static str; 2],
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        room: Room,
    ) -> Read<'s> {
        let index = self.tag_entry(plan, slot.ty(), tag, first)?;
        let start = self.take_key(first, content)?;
        if is_last && self.denies_unknown(plan.bodies[index].body) {
            self.deny_unused(plan.bodies[index].body, first)?;
        }
        match start {
            Some(start) => self.at(start, |this| this.case_under(content, plan, index, slot, room)),
            None => self.without_content(plan, index, content, slot),
        }
    }

    /// Makes a variant that needs no content: a unit, or a newtype of an option.
    fn without_content<'s>(
        &self,
        plan: &EnumPlan,
        index: usize,
        key: &str,
        slot: Slot<'s>,
    ) -> Read<'s> {
        let case = &plan.variants.cases[index];
        if case.is_unit() {
            Ok(Draft::new(slot, &case.body)?.finish()?)
        } else if case.may_lack_content() {
            Ok(Draft::of_nothing(slot, &case.body)?)
        } else {
            Err(self.fail(self.input.at, || {
                error!(MissingField, "`{}` needs the key `{key}`", case.body.title())
            }))
        }
    }

    /// As in serde, an array whose first element is the name stands for an object with a tag.
    #[inline(never)]
    fn tagged_array<'s>(
        &mut self,
        plan: &EnumPlan,
        slot: Slot<'s>,
        source: Source,
        room: Room,
    ) -> Read<'s> {
        let (ty, start) = (slot.ty(), self.input.at);
        let (true, room) = self.open_array(ty, source, room)? else {
            return Err(self.fail(start, || {
                error!(TypeMismatch, "expected an object for `{ty}`, found an empty array")
            }));
        };
        let index = self.name(plan, ty)?;
        let Tagging::Adjacent { content, .. } = plan.variants.tagging else {
            return self.case(plan, index, slot, Source::Tail, room);
        };
        if !self.input.more(b']')? {
            return Err(self.too_few(ty, 2, 1, start));
        }
        let filled = self.case_under(content, plan, index, slot, room)?;
        if self.input.more(b']')? { Err(self.too_many(ty, 2)) } else { Ok(filled) }
    }
}
