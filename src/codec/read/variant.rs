//! Reading enums by the name of their variant.

use alloc::borrow::Cow;
use alloc::string::String;

use super::failure::{Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, Hint, Left, Source};
use crate::codec::plan::EnumPlan;
use crate::error::{Reason, error};
use crate::tokens::{Expected, Width};
use crate::value::build::slot::Slot;
use crate::wire::body::Arrangement;
use crate::wire::draft::Draft;
use crate::wire::variants::{Case, Tagging};
use crate::{Segment, Type};

impl<'de, 'i, F: Dialect> Parser<'de, 'i, F> {
    #[inline]
    pub(in crate::codec) fn variant<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        match plan.attempts[0].is_empty() {
            #[cfg(feature = "serde_json")]
            false if plan.is_json_value && matches!(site, Site::Input) => {
                self.json_value(slot, depth)
            }
            true => self.tagged(plan, slot, site, depth),
            false => self.untagged(plan, slot, site, depth),
        }
    }

    #[inline]
    pub(in crate::codec) fn tagged<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        if !F::SELF_DESCRIBING {
            return self.indexed(plan, slot, depth);
        }
        match (plan.variants.tagging, site, self.input.peek()) {
            (Tagging::External, Site::Entries { first, is_last }, _) => {
                self.external_entry(plan, slot, first, is_last, depth)
            }
            (Tagging::Internal(tag), Site::Entries { first, .. }, _) => {
                self.internal_entries(plan, tag, slot, first, site, depth)
            }
            (Tagging::Adjacent { tag, content }, Site::Entries { first, is_last }, _) => {
                self.adjacent_entries(plan, [tag, content], slot, first, is_last, depth)
            }
            (Tagging::External, Site::Tail(_), _) => {
                Err(self.mismatch("no further elements", slot.ty()))
            }
            (Tagging::External, _, Class::Text) => self.bare_name(plan, slot, site, depth),
            (_, _, Class::Number)
                if plan.variants.is_identifier && !self.input.is_human_readable() =>
            {
                self.bare_name(plan, slot, site, depth)
            }
            _ if plan.variants.is_identifier => Err(self.mismatch("a string", slot.ty())),
            (Tagging::External, ..) => self.external(plan, slot, site, depth),
            (_, Site::Tail(_), _) | (_, _, Class::Array) => {
                self.tagged_array(plan, slot, site, depth)
            }
            (_, _, Class::Object) => self.with_entries(depth, |this, first, depth| {
                this.tagged(plan, slot, Site::Entries { first, is_last: true }, depth)
            }),
            _ => Err(self.mismatch("an object", slot.ty())),
        }
    }

    /// Reads the index of a variant and then its content, with nothing around them.
    fn indexed<'s>(&mut self, plan: &EnumPlan<F>, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        let start = self.input.offset();
        self.input.hint(Hint::Token(Expected::Unsigned(Width::Bits32)));
        self.input.number()?;
        let index = self.named(plan, slot.ty(), None, start)?;
        match &plan.variants.cases[index] {
            case if case.is_unit() => Ok(Draft::new(slot, &case.body)?.finish()?),
            case => self.case_under(case.name, plan, index, slot, self.nested(depth)?),
        }
    }

    /// Reads the content of the variant at `index`.
    #[inline]
    pub(in crate::codec) fn case<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        index: usize,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let (case, body) = (&plan.variants.cases[index], &plan.bodies[index]);
        // As in serde, these struct variants are not read from arrays.
        let needs_object = case.is_untagged
            || matches!(plan.variants.tagging, Tagging::Adjacent { .. })
                && self.input.is_human_readable()
                && !F::IS_TOKENIZED;
        match &case.serde {
            Some(hook) => self.by_serde(hook, plan.borrowing, slot, site, depth),
            None if plan.variants.other == Some(index) => self.other_case(case, slot, site, depth),
            None if needs_object
                && body.body.arrangement == Arrangement::Keyed
                && (site.is_tail() || self.input.peek() == Class::Array) =>
            {
                Err(self.mismatch("an object", slot.ty()))
            }
            None => self.body(body, slot, site, depth),
        }
    }

    /// Passes the content of a variant that is not known, and makes the `other` one.
    #[inline(never)]
    fn other_case<'s>(
        &mut self,
        case: &'static Case,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        self.pass(site, depth)?;
        Ok(Draft::new(slot, &case.body)?.finish()?)
    }

    /// As [`case`](Self::case), where the content is the value of `key`.
    #[inline]
    fn case_under<'s>(
        &mut self,
        key: &'static str,
        plan: &EnumPlan<F>,
        index: usize,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Read<'s> {
        self.input.pad();
        let start = self.input.offset();
        (self.case(plan, index, slot, Site::Input, depth))
            .map_err(|failure| failure.at(start).within(|| Segment::field(key)))
    }

    /// The variant that `name` means, or else the index that stands at `start`.
    #[inline]
    fn named(
        &self,
        plan: &EnumPlan<F>,
        ty: Type,
        name: Option<&str>,
        start: usize,
    ) -> Outcome<usize> {
        let variants = plan.variants;
        let found = match name {
            Some(name) => variants.names.find(name, self.options.ignores_case),
            None => {
                let index = self.input.index_at(start);
                let index = index.ok_or_else(|| {
                    self.fail(start, || {
                        error!(TypeMismatch, "expected the name of a variant of `{ty}`")
                    })
                })?;
                variants.tagged().map(|case| case.variant.index()).find(|&it| it == index)
            }
        };
        let spelling = || name.map(Cow::Borrowed).or_else(|| self.input.spelling_at(start));
        let unknown = || variants.unknown_name(ty, &spelling().unwrap_or(Cow::Borrowed("?")));
        found.or(variants.other).ok_or_else(|| self.fail(start, unknown))
    }

    /// Passes the name of a variant.
    #[inline]
    fn name(&mut self, plan: &EnumPlan<F>, ty: Type) -> Outcome<usize> {
        let is_index = self.input.peek() == Class::Number && !self.input.is_human_readable();
        let start = self.input.offset();
        let name = match self.input.bytes() {
            Some(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned().into()),
            None if is_index => self.input.skip(0).map(|()| None)?,
            None => Some(self.string(ty)?),
        };
        self.named(plan, ty, name.as_deref(), start)
    }

    /// The same, as the value of the key `tag`.
    fn tag_value(&mut self, plan: &EnumPlan<F>, ty: Type, tag: &'static str) -> Outcome<usize> {
        let index = match plan.variants.tagging {
            Tagging::Adjacent { .. } if self.input.peek() == Class::Object => {
                self.name_as_key(plan, ty)
            }
            _ => self.name(plan, ty),
        };
        index.map_err(|failure| failure.within(|| Segment::field(tag)))
    }

    /// As in serde, an adjacent tag is a unit variant, and so may be `{"Name": null}`.
    #[cold]
    fn name_as_key(&mut self, plan: &EnumPlan<F>, ty: Type) -> Outcome<usize> {
        let mut left = Left::default();
        let (name, start, _) = self.open_single(ty, Site::Input, &mut left, Depth::new(1))?;
        let index = self.named(plan, ty, name.as_deref(), start)?;
        self.input.pad();
        if !self.input.null() {
            return Err(self.mismatch("`null`", ty));
        }
        self.close_single(ty, left).map(|()| index)
    }

    #[inline(never)]
    fn bare_name<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let (start, cases) = (self.input.offset(), &plan.variants.cases);
        let takes_any_name = |index: usize| plan.variants.is_identifier && !cases[index].is_unit();
        match self.name(plan, slot.ty()) {
            Ok(index) if cases[index].is_unit() => Ok(Draft::new(slot, &cases[index].body)?.finish()?),
            _ if cases.len().checked_sub(1).is_some_and(takes_any_name) => {
                self.input.seek(start);
                self.case(plan, cases.len() - 1, slot, site, depth)
            }
            Ok(index) => Err(self.fail(start, || {
                let name = cases[index].name;
                error!(TypeMismatch, "expected an object with the content of `{name}` under that key, found only the name")
            })),
            Err(failure) => Err(failure),
        }
    }

    /// Passes the brace and the key of an object that has one, and gives the key, its start and
    /// the depth left inside.
    pub(in crate::codec) fn open_single(
        &mut self,
        ty: Type,
        site: Site,
        left: &mut Left,
        depth: Depth,
    ) -> Outcome<(Option<Cow<'i, str>>, usize, Depth)> {
        if site.is_tail() || self.input.peek() != Class::Object {
            let expected = match ty.kind() {
                crate::Kind::Enum => "a name, or an object with a name as its one key,",
                _ => "an object with the name of a type as its one key,",
            };
            return Err(self.mismatch(expected, ty));
        }
        let (depth, start) = (self.nested(depth)?, self.input.offset());
        if !self.input.open(Bracket::Object, left) {
            return Err(self.fail(start, || {
                error!(TypeMismatch, "expected an object with one key for `{ty}`, found none")
            }));
        }
        let key_start = self.input.offset();
        Ok((self.input.key()?, key_start, depth))
    }

    pub(in crate::codec) fn close_single(&mut self, ty: Type, mut left: Left) -> Outcome {
        if self.input.more(Bracket::Object, &mut left)? {
            self.input.start_key()?;
            return Err(self.fail(self.input.offset(), || {
                error!(TypeMismatch, "expected an object with one key for `{ty}`, found more")
            }));
        }
        Ok(())
    }

    #[inline(never)]
    fn external<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let (ty, mut left) = (slot.ty(), Left::default());
        let (name, start, depth) = self.open_single(ty, site, &mut left, depth)?;
        let index = self.named(plan, ty, name.as_deref(), start)?;
        let filled = self.case_under(plan.variants.cases[index].name, plan, index, slot, depth)?;
        self.close_single(ty, left).map(|()| filled)
    }

    #[inline(never)]
    fn external_entry<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        depth: Depth,
    ) -> Read<'s> {
        let (ty, ignores_case) = (slot.ty(), self.options.ignores_case);
        let Some((index, start)) =
            self.take_entry(first, |key| plan.variants.names.find(key, ignores_case))
        else {
            let has_unknown =
                !self.entries.is_probing() && !self.entries.available(first).is_empty();
            if let Some(other) = plan.variants.other.filter(|_| has_unknown) {
                return self.case(plan, other, slot, Site::Entries { first, is_last }, depth);
            }
            return Err(self.fail(self.input.offset(), || {
                let hint =
                    crate::error::suggest::hint("", plan.variants.tagged().map(|case| case.name));
                error!(MissingField, "`{ty}` needs a key that names a variant{hint}")
            }));
        };
        if is_last {
            self.deny_unused(plan.bodies[index].body, first)?;
        }
        self.at(start, |this| {
            this.case_under(plan.variants.cases[index].name, plan, index, slot, depth)
        })
    }

    /// Reads what follows the content in an object that started with its tag.
    #[cold]
    pub(in crate::codec) fn after_content(
        &mut self,
        plan: &EnumPlan<F>,
        keys: [&'static str; 2],
        index: usize,
        mut left: Left,
        depth: Depth,
    ) -> Outcome {
        while self.input.more(Bracket::Object, &mut left)? {
            let (start, key) = (self.input.offset(), self.input.key()?.unwrap_or_default());
            if keys.iter().any(|known| self.is_key(&key, known)) {
                return Err(self.repeated(&key, start));
            }
            if self.denies_unknown(plan.bodies[index].body) {
                return Err(self.fail(start, || plan.bodies[index].body.unknown_key(&key)));
            }
            self.skip(depth)?;
        }
        Ok(())
    }

    /// Takes the tag among the entries from `first` on, and gives its variant.
    fn tag_entry(
        &mut self,
        plan: &EnumPlan<F>,
        ty: Type,
        tag: &'static str,
        first: usize,
    ) -> Outcome<usize> {
        match self.take_key(first, tag)? {
            Some(start) => self.at(start, |this| this.tag_value(plan, ty, tag)),
            None => Err(self.fail(self.input.offset(), || {
                error!(MissingField, "`{ty}` needs the key `{tag}`, which names its variant")
                    .because(|| Reason::MissingKey(tag))
            })),
        }
    }

    #[inline(never)]
    fn internal_entries<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        tag: &'static str,
        slot: Slot<'s>,
        first: usize,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let index = self.tag_entry(plan, slot.ty(), tag, first)?;
        self.case(plan, index, slot, site, depth)
    }

    #[inline(never)]
    fn adjacent_entries<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        [tag, content]: [&'static str; 2],
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        depth: Depth,
    ) -> Read<'s> {
        let index = self.tag_entry(plan, slot.ty(), tag, first)?;
        let start = self.take_key(first, content)?;
        if is_last && self.denies_unknown(plan.bodies[index].body) {
            self.deny_unused(plan.bodies[index].body, first)?;
        }
        match start {
            Some(start) => {
                self.at(start, |this| this.case_under(content, plan, index, slot, depth))
            }
            None => self.without_content(plan, index, content, slot),
        }
    }

    /// Makes a variant that needs no content: a unit, or a newtype of an option.
    fn without_content<'s>(
        &self,
        plan: &EnumPlan<F>,
        index: usize,
        key: &'static str,
        slot: Slot<'s>,
    ) -> Read<'s> {
        let case = &plan.variants.cases[index];
        if case.is_unit() {
            Ok(Draft::new(slot, &case.body)?.finish()?)
        } else if case.may_lack_content() {
            Ok(Draft::of_nothing(slot, &case.body)?)
        } else {
            Err(self.fail(self.input.offset(), || {
                error!(MissingField, "`{}` needs the key `{key}`", case.body.title())
                    .because(|| Reason::MissingKey(key))
            }))
        }
    }

    /// As in serde, an array whose first element is the name stands for an object with a tag.
    #[inline(never)]
    fn tagged_array<'s>(
        &mut self,
        plan: &EnumPlan<F>,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let (ty, start, mut left) = (slot.ty(), self.input.offset(), Left::default());
        let (true, depth) = self.open_array(ty, site, &mut left, depth)? else {
            return Err(self.fail(start, || {
                error!(TypeMismatch, "expected an object for `{ty}`, found an empty array")
            }));
        };
        let is_binary = F::IS_TOKENIZED || !self.input.is_human_readable();
        let index = match plan.variants.tagging {
            Tagging::Adjacent { tag, .. } if is_binary => self.tag_value(plan, ty, tag),
            _ => self.name(plan, ty),
        }?;
        let Tagging::Adjacent { content, .. } = plan.variants.tagging else {
            return self.case(plan, index, slot, Site::Tail(left), depth);
        };
        if !self.input.more(Bracket::Array, &mut left)? {
            // A binary format has written nothing after the tag of a unit.
            return match is_binary && plan.variants.cases[index].is_unit() {
                true => self.without_content(plan, index, content, slot),
                false => Err(self.too_few(ty, 2, 1, start)),
            };
        }
        let filled = self.case_under(content, plan, index, slot, depth)?;
        if self.input.more(Bracket::Array, &mut left)? {
            Err(self.too_many(ty, 2))
        } else {
            Ok(filled)
        }
    }
}
