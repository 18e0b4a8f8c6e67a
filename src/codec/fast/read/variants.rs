//! The interpreter's part for enums that name their variant.

use core::mem;

use super::records::SeenTag;
use super::{Next, unplanned};
use crate::Segment;
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, FastScan, Left, Source};
use crate::codec::op::Op;
use crate::codec::part::match_op;
use crate::codec::plan::{BodyPlan, Content, EnumPlan, Link, Program};
use crate::codec::read::Parser;
use crate::codec::read::failure::{Failure, Outcome};
use crate::descriptor::Role;
use crate::descriptor::shape::Shape;
use crate::value::build::assemble::Prefix;
use crate::wire::variants::Tagging;
use crate::wire::{Form, Model};

/// Where the content of a variant stands.
enum Place {
    /// There is none, and the value ends here.
    Absent(usize),
    /// From here on, as the value of a key.
    Under(&'static str, usize, Left),
    /// Among the keys of the object, whose first starts here.
    Beside(SeenTag, usize, Left),
}

/// Whether it is an enum whose variants are all untagged, with nothing to do around them.
pub(super) fn is_plainly_untagged(model: &Model) -> bool {
    let (Form::Enum(variants), Shape::Enum(_)) = (&model.form, model.ty.shape()) else {
        return false;
    };
    let is_special = model.validates || model.is_secret || model.ty.0.role == Role::JsonValue;
    !is_special
        && !variants.is_identifier
        && variants.other.is_none()
        && variants.tagged().next().is_none()
}

/// The only class of value that a primitive is read from.
fn class_of(op: Op) -> Option<Class> {
    match op {
        Op::String => Some(Class::Text),
        Op::Bool => Some(Class::Other),
        _ => match_op! { op, _Number => Some(Class::Number), _ => None },
    }
}

impl<F: Dialect> Parser<'_, '_, F> {
    /// Reads an untagged enum without a search, if the first variant that could fit holds a
    /// primitive, and does fit.
    ///
    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's model must be plainly untagged.
    #[inline]
    pub(super) unsafe fn untagged_primitive(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: the obligations are the same, and `dst` stays vacant if it gives nothing.
        unsafe {
            self.first_primitive(link, dst, at, depth)
                .unwrap_or_else(|| self.other(link, dst, at, depth))
        }
    }

    /// # Safety
    ///
    /// As for [`untagged_primitive`](Self::untagged_primitive).
    #[inline(never)]
    unsafe fn first_primitive(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        at: usize,
        depth: Depth,
    ) -> Option<Outcome<usize>> {
        let Program::Enum(plan) = &link.plan().program else { return None };
        // The enum and its variant are a wrapper each.
        let (class, depth) = (self.input.at(at).peek(), depth.without_wrappers(2)?);
        for attempt in &plan.attempts[0] {
            let index = attempt.case.filter(|&index| plan.contents[index] == Content::Value)?;
            let only = &plan.bodies[index].steps[0];
            if class_of(only.link.op)? == class {
                let payload = dst.wrapping_add(only.offset);
                // SAFETY: this content says that the payload fits `dst`, and is this one step.
                let end = self
                    .quietly(|this| unsafe { this.any(&only.link, payload, at, depth) })
                    .ok()?;
                // SAFETY: the payload is written, and the constructor takes it.
                let built =
                    unsafe { plan.variants.cases[index].variant.def.construct.call(dst, dst) };
                return Some(built.map(|()| end).map_err(Failure::from));
            }
        }
        None
    }

    /// # Safety
    ///
    /// As for a [`Routine`](super::Routine), and the link's op must be `Enum`.
    #[inline]
    pub(super) unsafe fn named_variant(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Outcome<usize> {
        let Program::Enum(plan) = &link.plan().program else { return Err(unplanned(link)) };
        // SAFETY: `dst` is vacant memory for the enum of this plan.
        let read = self.find_content(plan, start, depth).and_then(|(index, place)| unsafe {
            Some((index, self.payload(plan, index, &place, dst, start, depth)?, place))
        });
        let Some((index, read, place)) = read else {
            // SAFETY: `payload` wrote nothing, so `dst` is still vacant.
            return unsafe { self.other(link, dst, start, depth) };
        };
        let end = read?;
        // SAFETY: the payload is written, and the constructor takes it.
        unsafe { plan.variants.cases[index].variant.def.construct.call(dst, dst) }?;
        let Place::Under(.., left) = place else { return Ok(end) };
        match self.scanner.close(end, Bracket::Object, left) {
            Some(end) => Ok(end),
            // SAFETY: the enum is written.
            None => unsafe { self.close_variant(link, index, dst, end, left, depth.without(1)) },
        }
    }

    /// The variant that the value at `start` names, and where its content is.
    #[inline]
    fn find_content(
        &mut self,
        plan: &EnumPlan<F>,
        start: usize,
        depth: Depth,
    ) -> Option<(usize, Place)> {
        let (scanner, tagging) = (self.scanner, plan.variants.tagging);
        let name = |at| {
            let (name, end) = scanner.name(at)?;
            Some((plan.variants.names.find_exactly(name)?, end))
        };
        if !F::SELF_DESCRIBING {
            let (index, end) = scanner.unsigned::<u32>(start)?;
            let case = plan.variants.cases.get(index as usize).filter(|case| !case.is_skipped)?;
            return match plan.contents[index as usize] {
                Content::Nothing => Some((index as usize, Place::Absent(end))),
                _ => (depth.levels() > 0)
                    .then_some((index as usize, Place::Under(case.name, end, Left(0)))),
            };
        }
        let Some((first, mut left, inside)) = self.enter(Bracket::Object, start, depth) else {
            let (index, end) = name(start).filter(|_| matches!(tagging, Tagging::External))?;
            return Some((index, Place::Absent(end)));
        };
        left.take().then_some(())?;
        match tagging {
            Tagging::External => {
                let (index, end) = name(first)?;
                Some((
                    index,
                    Place::Under(
                        plan.variants.cases[index].name,
                        scanner.space(scanner.colon(end)?),
                        left,
                    ),
                ))
            }
            Tagging::Adjacent { content, .. } => {
                let (index, end) = name(scanner.space(scanner.key(first, &plan.tag)?))?;
                let after = scanner.gap(end);
                let place = match scanner.close(after, Bracket::Object, left) {
                    Some(end) => Place::Absent(end),
                    None => {
                        let key = scanner.gap(scanner.comma(after, &mut left)?);
                        Place::Under(content, scanner.space(scanner.key(key, &plan.content)?), left)
                    }
                };
                Some((index, place))
            }
            Tagging::Internal(key) => {
                let (start, value) = match scanner.key(first, &plan.tag) {
                    Some(value) => (first, value),
                    None => self.later_tag(plan, first, left, inside)?,
                };
                let (index, end) = name(scanner.space(value))?;
                let close = (start == first)
                    .then(|| scanner.close(scanner.gap(end), Bracket::Object, left));
                Some(match (plan.contents[index], close.flatten()) {
                    (Content::Nothing, Some(end)) => (index, Place::Absent(end)),
                    _ => (index, Place::Beside(SeenTag { key, start, end }, first, left)),
                })
            }
        }
    }

    /// Where the tag's key starts and ends, if it follows the key at `at`.
    #[inline(never)]
    fn later_tag(
        &mut self,
        plan: &EnumPlan<F>,
        mut at: usize,
        mut left: Left,
        depth: Depth,
    ) -> Option<(usize, usize)> {
        loop {
            let (_, end) = self.scanner.name(at)?;
            let value = self.scanner.space(self.scanner.colon(end)?);
            self.input.seek(value);
            let end = match self.scanner.name(value) {
                Some((_, end)) => end,
                None => self.skip(depth).map(|()| self.input.offset()).ok()?,
            };
            at = self.scanner.gap(self.scanner.comma(end, &mut left)?);
            if let Some(end) = self.scanner.key(at, &plan.tag) {
                return Some((at, end));
            }
        }
    }

    /// Writes the payload of the variant at `index`, unless that is one for the general path.
    ///
    /// # Safety
    ///
    /// `dst` must be exclusive, vacant memory for the plan's enum.
    #[inline]
    unsafe fn payload(
        &mut self,
        plan: &EnumPlan<F>,
        index: usize,
        place: &Place,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Option<Outcome<usize>> {
        let body = &plan.bodies[index];
        // SAFETY: any content but `Other` says that the payload fits `dst`, that its body has no
        // refusal, and whether it has groups. A step's op says the same of the struct that is its
        // field.
        unsafe {
            match (place, plan.contents[index]) {
                (&Place::Absent(end), Content::Nothing) => Some(Ok(end)),
                (&Place::Under(key, at, _), content) => {
                    let read = self.keyed_content(body, content, dst, at, depth.without(1))?;
                    Some(read.map_err(|failure| under(failure, key, at)))
                }
                (Place::Beside(tag, first, left), Content::Object) => {
                    Some(self.beside_tag(body, dst, start, (*first, *left), tag, depth.without(1)))
                }
                (Place::Beside(tag, first, left), Content::Value) => {
                    let only = &body.steps[0];
                    let (Op::Object, Program::Body(inner)) = (only.op, &only.link.plan().program)
                    else {
                        return None;
                    };
                    let dst = dst.wrapping_add(only.offset);
                    Some(self.beside_tag(inner, dst, start, (*first, *left), tag, depth.without(1)))
                }
                _ => None,
            }
        }
    }

    /// # Safety
    ///
    /// `content` must be that of `body`, and `dst` exclusive, vacant memory for its enum.
    #[inline]
    unsafe fn keyed_content(
        &mut self,
        body: &BodyPlan<F>,
        content: Content,
        dst: *mut u8,
        start: usize,
        depth: Depth,
    ) -> Option<Outcome<usize>> {
        // SAFETY: each of these contents says that the payload fits `dst` and has no refusal;
        // `Value` that its one step is all of it, and `Object` that it has groups.
        unsafe {
            Some(match content {
                Content::Value => self.any(
                    &body.steps[0].link,
                    dst.wrapping_add(body.steps[0].offset),
                    start,
                    depth,
                ),
                Content::Object => {
                    let Some((at, mut left, depth)) = self.enter_record(start, depth) else {
                        return self.record_in_order(body, dst, start, depth);
                    };
                    let next = self.first(Bracket::Object, at, &mut left);
                    self.rest_of_object(body, dst, start, (next, left), None, depth)
                }
                Content::Tuple => {
                    let inside = self.enter_tuple(body.steps.len(), start, depth)?;
                    self.rest_of_tuple(body, dst, start, inside)
                }
                Content::Nothing | Content::Other => return None,
            })
        }
    }

    /// # Safety
    ///
    /// As for [`rest_of_object`](Self::rest_of_object).
    #[inline]
    unsafe fn beside_tag(
        &mut self,
        body: &BodyPlan<F>,
        dst: *mut u8,
        start: usize,
        (first, mut left): (usize, Left),
        tag: &SeenTag,
        depth: Depth,
    ) -> Outcome<usize> {
        let next = match tag.start == first {
            true => self.after_value(Bracket::Object, tag.end, &mut left)?,
            false => Next::Value(first),
        };
        // SAFETY: the obligations are the same.
        unsafe { self.rest_of_object(body, dst, start, (next, left), Some(tag), depth) }
    }

    /// Reads what follows the content at `at`.
    ///
    /// # Safety
    ///
    /// `dst` must own a value of the link's type. After an error it is vacant.
    #[inline(never)]
    unsafe fn close_variant(
        &mut self,
        link: &Link<F>,
        index: usize,
        dst: *mut u8,
        at: usize,
        left: Left,
        depth: Depth,
    ) -> Outcome<usize> {
        // SAFETY: the enum is written, and the caller owns it only after an `Ok`.
        let written = unsafe { Prefix::of_one(dst, link.ty.0) };
        self.input.seek(at);
        match &link.plan().program {
            Program::Enum(plan) => match plan.variants.tagging {
                Tagging::Adjacent { tag, content } => {
                    self.after_content(plan, [tag, content], index, left, depth)
                }
                _ => self.close_single(link.ty, left),
            },
            _ => Err(unplanned(link)),
        }?;
        mem::forget(written);
        Ok(self.input.offset())
    }
}

#[cold]
fn under(failure: Failure, key: &'static str, start: usize) -> Failure {
    failure.at(start).within(|| Segment::field(key))
}
