//! Reading untyped data that is in memory, straight into place.
//!
//! It takes only what is usual. Any other part, and each that is at fault, is recorded by itself
//! and read by a [`Parser`], so the rules and the errors are those of that. A failure without an
//! error means "not usual" here, and leaves the memory vacant as any other does.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::{mem, ptr};

use super::holder::{Held, Leaf, is_null, unusual};
use super::put;
use super::records::{Numbering, absent_members, builder, finish};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Dialect, Number};
use crate::codec::op::Op;
use crate::codec::part::match_op;
use crate::codec::plan::{BodyPlan, Content, Link, Program, Step};
use crate::codec::read::Parser;
use crate::codec::read::failure::{Failure, Outcome};
use crate::codec::read::primitive::Scanned;
use crate::depth::StackLimit;
use crate::descriptor::address::Address;
use crate::descriptor::collection::Parts;
use crate::descriptor::memory::{Allocation, Scratch};
use crate::descriptor::names;
use crate::descriptor::pointer::PointerShape;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::untyped::Object;
use crate::value::build::assemble::{Buffer, Prefix, Written};
use crate::value::build::slot::{Filled, Slot};
use crate::value::flags::Tag;
use crate::wire::body::Arrangement;
use crate::wire::draft::Draft;
use crate::wire::variants::Tagging;
use crate::{Any, Error, Map, Segment, Value};

/// A key as it is, unless an earlier step takes it.
pub(crate) type Key = Option<Box<str>>;

/// Reads one value, and gives the offset after it.
pub(crate) type Reading<'r, F> = &'r mut dyn FnMut(&mut Parser<'_, '_, F>) -> Result<usize, Error>;

/// Turns any value that lives for `'v` into the input of a parser.
pub(crate) trait Replay<'v> {
    type Dialect: Dialect<Key = Key>;

    /// Fails unless `value` can be recorded.
    fn record(&mut self, value: Value<'v>, depth: Depth) -> Result<(), Error>;

    /// Has `read` read the last recording, which starts at offset zero.
    fn replay(&mut self, read: Reading<'_, Self::Dialect>) -> Result<(), Error>;
}

/// Fills `slot`, which `link` is for, with what the JSON of `value` reads as.
#[inline]
pub(crate) fn read_held<'s, 'v, R: Replay<'v>>(
    replay: R,
    value: Value<'v>,
    link: &Link<R::Dialect>,
    slot: Slot<'s>,
    stack: StackLimit,
    depth: Depth,
) -> Result<Filled<'s>, Error> {
    if !slot.ty().same_values(link.ty) {
        return Err(slot.ty().mismatch(link.ty));
    }
    let holder = value.0.plain::<Any>();
    let (value, mut reader) =
        (holder.map_or(value, Any::value), Reader { replay, values: PhantomData, stack });
    // SAFETY: the link is for the slot's type.
    unsafe { reader.whole(link, slot.as_ptr(), value, holder, depth) }.map_err(loud)?;
    // SAFETY: that wrote it.
    Ok(unsafe { slot.assume_filled() })
}

/// The unsafe methods of this take exclusive, vacant memory at `dst` for the type of their link,
/// plan or step. The caller owns the value if the result is `Ok`, and else nothing is written.
struct Reader<'v, R> {
    replay: R,
    values: PhantomData<Value<'v>>,
    stack: StackLimit,
}

impl<'v, F: Dialect<Key = Key>, R: Replay<'v, Dialect = F>> Reader<'v, R> {
    /// # Safety
    ///
    /// As the type says.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn value(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        value: impl Held<'v>,
        depth: Depth,
    ) -> Outcome {
        // SAFETY: `dst` is vacant memory for the link's type, which its op tells. It stays so after
        // a failure.
        unsafe {
            match self.usual(link, dst, value, depth) {
                Err(Failure(None)) => self.replayed(link, None, dst, value.value(), depth),
                read => read,
            }
        }
    }

    /// # Safety
    ///
    /// As the type says.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn usual(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        value: impl Held<'v>,
        depth: Depth,
    ) -> Outcome {
        // SAFETY: `dst` is vacant memory for the link's type, and each arm is for its op.
        unsafe {
            match_op! { link.op,
                P => put(dst, P::scan(&Leaf(value), 0)).map(drop).ok_or_else(unusual),
                _ => match link.op {
                    Op::Option => self.option(link, dst, value.any().ok_or_else(unusual)?, depth),
                    Op::Object => self.object(link, dst, value.usual()?, depth),
                    Op::Vec => self.list(link, dst, value.usual::<Vec<Any>>()?, depth),
                    Op::Array => self.array(link, dst, value.usual::<Vec<Any>>()?, depth),
                    Op::Map => self.map(link, dst, value.usual()?, depth),
                    _ => self.rare(link, dst, value.value(), value.any(), depth),
                }
            }
        }
    }

    /// Has a parser read the value, as the member of `step` if there is one.
    ///
    /// # Safety
    ///
    /// As the type says. With a step, `dst` must be the memory of its body, in which its field is
    /// vacant and exported.
    #[inline(never)]
    unsafe fn replayed(
        &mut self,
        link: &Link<F>,
        step: Option<&Step<F>>,
        dst: *mut u8,
        value: Value<'v>,
        depth: Depth,
    ) -> Outcome {
        self.replay.record(value, depth)?;
        // It drops the value if the recording turns out to go on after it.
        let mut written = None;
        self.replay.replay(&mut |parser| {
            if written.is_some() {
                return Err(loud(unusual()));
            }
            // SAFETY: the caller's obligation, and nothing is written yet. After the read, this
            // owns what that wrote.
            unsafe {
                let end = match step {
                    Some(step) => parser.field(step, dst, 0, depth),
                    None => parser.any(link, dst, 0, depth),
                }
                .map_err(loud)?;
                let place = dst.wrapping_add(step.map_or(0, |step| step.offset));
                written = Some(Prefix::of_one(place, link.ty.0));
                Ok(end)
            }
        })?;
        written.map(mem::forget).ok_or_else(|| loud(unusual()).into())
    }

    /// # Safety
    ///
    /// As the type says, and the link's op must be `Option`.
    #[inline(never)]
    unsafe fn option(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        value: &'v Any,
        depth: Depth,
    ) -> Outcome {
        let (Shape::Option(option), Program::Option(inner)) =
            (link.ty.shape(), &link.plan().program)
        else {
            return Err(unusual());
        };
        let payload = match is_null(value).ok_or_else(unusual)? {
            true => ptr::null_mut(),
            // SAFETY: a link has this op only if the payload fits the option's own memory.
            false => unsafe { self.value(inner, dst, value, depth.wrapped()?) }.map(|()| dst)?,
        };
        // SAFETY: the payload is null or owned.
        unsafe { option.write(dst, payload) };
        Ok(())
    }

    /// # Safety
    ///
    /// As the type says, and the link's op must be `Object`.
    #[inline(never)]
    unsafe fn object(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        object: &'v Object,
        depth: Depth,
    ) -> Outcome {
        let Program::Body(plan) = &link.plan().program else { return Err(unusual()) };
        let depth = self.enter(depth)?;
        let (plan, mut written) = (plan.flat(), Written::new(plan.flat(), dst));
        // SAFETY: a link has this op only if its body has groups and no refusal, and the flat plan
        // is for the same body. Each of the blank fields is read, or else is still `None`.
        unsafe {
            plan.blanks.write(dst);
            self.members(plan, &mut written, object, depth)?;
            written.insert_bits(plan.blanks.fields.word());
            if written.bits() != plan.whole {
                absent_members(plan, &mut written, 0, &|_, _| unusual())?;
            }
        }
        mem::forget(written);
        Ok(())
    }

    /// Reads a struct that has more fields than a word has bits.
    #[inline(never)]
    fn wide_object<'s>(
        &mut self,
        plan: &BodyPlan<F>,
        slot: Slot<'s>,
        value: Value<'v>,
        depth: Depth,
    ) -> Outcome<Filled<'s>> {
        let is_keyed = plan.body.arrangement == Arrangement::Keyed;
        if !is_keyed || !plan.is_flat() || !plan.flat().groups.is_empty() {
            return Err(unusual());
        }
        let (object, depth) = ((value, None).usual()?, self.enter(depth)?);
        let mut draft = Draft::new(slot, plan.body)?;
        // SAFETY: a draft is vacant memory for the body, and has no refusal. Without groups, the
        // steps and the blank fields go by the indexes of its record.
        unsafe {
            let written = draft.fields().written();
            plan.blanks.write(written.base());
            self.members(plan, written, object, depth)?;
            written.insert_all(&plan.blanks.fields);
        }
        if draft.missing().is_some() { Err(unusual()) } else { Ok(draft.finish()?) }
    }

    /// # Safety
    ///
    /// `written` must number the fields of the plan's steps, at exclusive memory for its body,
    /// which has no refusal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn members<L: Numbering<F>>(
        &mut self,
        plan: &BodyPlan<F>,
        written: &mut Written<'_, L>,
        object: &'v Object,
        depth: Depth,
    ) -> Outcome {
        let mut expected = plan.steps.iter();
        for (key, value) in Map::iter(object) {
            let is_next = |step: &Step<F>| {
                step.key.as_ref().is_some_and(|own| names::same(own.as_bytes(), key.as_bytes()))
            };
            if !expected.as_slice().first().is_some_and(is_next) {
                let Some(found) = self.other_key(plan, key, value, depth)? else { continue };
                expected = plan.steps[found..].iter();
            }
            let step = expected.next().filter(|step| !L::has(written, step)).ok_or_else(unusual)?;
            // SAFETY: the field is vacant by its bit, and exported since there is no refusal.
            unsafe {
                self.member(step, written.base(), value, depth)?;
                L::insert(written, step);
            }
        }
        Ok(())
    }

    /// The place of the step for `key`, or nothing if the entry is passed over.
    #[inline(never)]
    fn other_key(
        &mut self,
        plan: &BodyPlan<F>,
        key: &str,
        value: &'v Any,
        depth: Depth,
    ) -> Outcome<Option<usize>> {
        match plan.names.find_exactly(key.as_bytes()) {
            None if plan.body.denies_unknown => Err(unusual()),
            None => Ok(self.replay.record(value.value(), depth).map(|()| None)?),
            found => Ok(found),
        }
    }

    /// # Safety
    ///
    /// `base` must be exclusive memory for the step's body, in which its field is vacant and
    /// exported.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn member(
        &mut self,
        step: &Step<F>,
        base: *mut u8,
        value: &'v Any,
        depth: Depth,
    ) -> Outcome {
        let (link, dst) = (&step.link, base.wrapping_add(step.offset));
        // SAFETY: the step is for the field at its offset, which stays vacant after a failure.
        unsafe {
            let read = match step.op {
                Op::Special => Err(unusual()),
                _ => self.usual(link, dst, value, depth),
            };
            match read {
                Err(Failure(None)) => self.replayed(link, Some(step), base, value.value(), depth),
                read => read.map_err(|failure| failure.in_member(step)),
            }
        }
    }

    /// # Safety
    ///
    /// As the type says, and the link's op must be `Vec`.
    #[inline(never)]
    unsafe fn list(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        all: &'v [Any],
        depth: Depth,
    ) -> Outcome {
        let (Shape::Vec(vec), Program::Sequence(element)) = (link.ty.shape(), &link.plan().program)
        else {
            return Err(unusual());
        };
        let depth = self.enter(depth)?;
        if all.is_empty() {
            // SAFETY: `dst` is vacant memory for this list, and the parts are for its elements.
            unsafe { vec.write(dst, Parts::empty(element.ty.layout())) };
            return Ok(());
        }
        let mut buffer = Buffer::new(Tag::new(element.ty.0, 0));
        buffer.reserve(all.len())?;
        // SAFETY: the buffer has room for all, and owns those that are read. It is of this list's
        // elements.
        unsafe {
            self.elements(element, buffer.parts().data, buffer.len_mut(), all, depth)?;
            vec.write(dst, buffer.into_parts());
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As the type says, and the link's op must be `Array`.
    #[inline(never)]
    unsafe fn array(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        all: &'v [Any],
        depth: Depth,
    ) -> Outcome {
        let depth = self.enter(depth)?;
        let element = match (link.ty.shape(), &link.plan().program) {
            (&Shape::Array { len, .. }, Program::Sequence(element)) if len == all.len() => element,
            _ => return Err(unusual()),
        };
        let mut written = Prefix::new(dst, element.ty.0);
        // SAFETY: the array has room for all, and `written` owns those that are read.
        unsafe { self.elements(element, dst, written.len_mut(), all, depth) }?;
        mem::forget(written);
        Ok(())
    }

    /// # Safety
    ///
    /// `data` must be exclusive, vacant memory for as many values of the link's type as `all` has.
    /// Their owner must know of `len` of them, which starts at zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn elements(
        &mut self,
        link: &Link<F>,
        data: *mut u8,
        len: &mut usize,
        all: &'v [Any],
        depth: Depth,
    ) -> Outcome {
        let size = link.ty.size();
        for (index, element) in all.iter().enumerate() {
            // SAFETY: it is the first vacant element.
            unsafe { self.value(link, data.wrapping_add(index * size), element, depth) }
                .map_err(|failure| failure.within(move || Segment::Index(index)))?;
            *len = index + 1;
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As the type says, and the link's op must be `Map`.
    #[inline(never)]
    unsafe fn map(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        object: &'v Object,
        depth: Depth,
    ) -> Outcome {
        let (Shape::Map(shape), Program::Map { key: keys, value: values }) =
            (link.ty.shape(), &link.plan().program)
        else {
            return Err(unusual());
        };
        let depth = self.enter(depth)?;
        let mut scratch = (Scratch::<32>::new(), Scratch::<192>::new());
        let places = [scratch.0.reserve(keys.ty.layout())?, scratch.1.reserve(values.ty.layout())?];
        // SAFETY: `dst` is vacant memory for this map, and the places for a key and a value. A
        // guard owns each from when it is written until the map or the caller takes it. `insert`
        // gives an old value back in the new one's place.
        unsafe {
            (shape.new)(dst, link.ty.0);
            let map = Prefix::of_one(dst, link.ty.0);
            for (text, value) in Map::iter(object) {
                map_key(keys, places[0], text).ok_or_else(unusual)?;
                let key = Prefix::of_one(places[0], keys.ty.0);
                self.value(values, places[1], value, depth)
                    .map_err(|failure| failure.under(text, keys.ty.kind().is_integer()))?;
                mem::forget(key);
                if (shape.insert)(dst, places[0], places[1]) {
                    values.ty.0.drop_value(places[1]);
                }
            }
            mem::forget(map);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As the type says.
    #[inline(never)]
    unsafe fn rare(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        value: Value<'v>,
        holder: Option<&'v Any>,
        depth: Depth,
    ) -> Outcome {
        let plan = link.plan();
        let is_plain = !plan.model.validates && !plan.model.is_secret && link.rules.is_none();
        // SAFETY: `dst` is as a slot needs it, and the tag is exact only if the type cannot borrow.
        // A link is a `Newtype` only if the field is all that the struct has, a `Tuple` only if it
        // has no refusal, and a `Pointer` only if the target is sized. An allocation that is
        // written is the raw form of a box. A variant whose content is nothing needs no payload.
        unsafe {
            match (link.op, &plan.program, link.ty.shape()) {
                (Op::Newtype, Program::Body(BodyPlan { steps, .. }), _)
                    if steps[0].link.rules.is_none() =>
                {
                    self.inner(
                        &steps[0].link,
                        dst.wrapping_add(steps[0].offset),
                        value,
                        holder,
                        depth,
                    )
                }
                (Op::Tuple, Program::Body(body), _) => self.tuple(body, dst, value, depth),
                (
                    Op::Pointer,
                    Program::Wrapper(target),
                    Shape::Pointer(PointerShape {
                        from_box: Some(from_box), counted: None, ..
                    }),
                ) => {
                    let place = Allocation::new(target.ty.layout())?;
                    self.inner(target, place.as_ptr(), value, holder, depth)?;
                    from_box(dst, Address::thin(place.leak()));
                    Ok(())
                }
                (Op::Enum, Program::Enum(plan), _)
                    if matches!(plan.variants.tagging, Tagging::External) =>
                {
                    let name = value.0.plain::<String>().ok_or_else(unusual)?;
                    let index = plan.variants.names.find_exactly(name.as_bytes());
                    let index = index.filter(|&it| plan.contents[it] == Content::Nothing);
                    let case = &plan.variants.cases[index.ok_or_else(unusual)?];
                    Ok(case.variant.def.construct.call(dst, dst)?)
                }
                (Op::Other, Program::Body(body), _) if is_plain => {
                    let tag = Tag::new(link.ty.0, 0);
                    Slot::run(dst, tag, |slot| self.wide_object(body, slot, value, depth))
                }
                _ => Err(unusual()),
            }
        }
    }

    /// Reads what a value only wraps.
    ///
    /// # Safety
    ///
    /// As the type says.
    #[inline]
    unsafe fn inner(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        value: Value<'v>,
        holder: Option<&'v Any>,
        depth: Depth,
    ) -> Outcome {
        self.stack.check()?;
        // SAFETY: the obligations are the same.
        unsafe { self.whole(link, dst, value, holder, depth.wrapped()?) }
    }

    /// Reads a value that may have no `holder`.
    ///
    /// # Safety
    ///
    /// As the type says.
    #[inline(never)]
    unsafe fn whole(
        &mut self,
        link: &Link<F>,
        dst: *mut u8,
        value: Value<'v>,
        holder: Option<&'v Any>,
        depth: Depth,
    ) -> Outcome {
        // SAFETY: the obligations are the same.
        unsafe { self.value(link, dst, (value, holder), depth) }
    }

    /// # Safety
    ///
    /// As the type says, and the plan's body must have no refusal.
    #[inline(never)]
    unsafe fn tuple(
        &mut self,
        plan: &BodyPlan<F>,
        dst: *mut u8,
        value: Value<'v>,
        depth: Depth,
    ) -> Outcome {
        let (all, depth) = ((value, None).usual::<Vec<Any>>()?, self.enter(depth)?);
        if all.len() != plan.steps.len() {
            return Err(unusual());
        }
        // SAFETY: each step has a field of its own, which is exported since there is no refusal.
        unsafe {
            let mut fields = builder(plan.body, dst);
            for (step, element) in plan.steps.iter().zip(all) {
                self.member(step, dst, element, depth)?;
                fields.written().insert(step.index);
            }
            finish(plan.body, &mut fields, 0)
        }
    }

    /// The depth that is left inside an array or object.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&self, depth: Depth) -> Outcome<Depth> {
        self.stack.check()?;
        Ok(depth.nested()?)
    }
}

/// Writes the key that `text` spells, if it is a string or an integer.
///
/// # Safety
///
/// `dst` must be exclusive, vacant memory for the link's type.
#[inline]
unsafe fn map_key<F: Dialect>(link: &Link<F>, dst: *mut u8, text: &str) -> Option<usize> {
    fn integer<F: Dialect, T: core::str::FromStr>(text: &str) -> Option<(T, usize)> {
        let Number::Integer(digits) = F::parse_number(text)? else { return None };
        Some((digits.parse().ok()?, 0))
    }
    // SAFETY: the op tells the type.
    unsafe {
        match link.op {
            Op::String => put(dst, Some((String::from(text), 0))),
            Op::U32 => put(dst, integer::<F, u32>(text)),
            Op::U64 => put(dst, integer::<F, u64>(text)),
            Op::I32 => put(dst, integer::<F, i32>(text)),
            Op::I64 => put(dst, integer::<F, i64>(text)),
            _ => None,
        }
    }
}

#[cold]
fn loud(failure: Failure) -> Error {
    failure.0.unwrap_or_else(|| error!(Invalid, "the value does not suit its type"))
}
