//! The fast path to write what needs no more than its layout.

use alloc::string::String;
use core::ops::Range;

use ::serde::ser::{
    Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple, SerializeTupleStruct,
    Serializer,
};

use super::plan::{Bridge, Link, Step};
use super::{Listed, Out, fail};
use crate::Kind;
use crate::codec::depth::Depth;
use crate::codec::op::Op;
use crate::codec::part::{self, Primitive, match_op};
use crate::wire::body::Arrangement;

type Part<'a> = part::Part<'a, Bridge>;
type Members<'a> = part::Members<'a, Bridge>;
type Elements<'a> = part::Elements<'a, Bridge>;

/// A part of a value that is not secret.
#[derive(Clone, Copy)]
pub(super) struct Plain<'a>(Part<'a>, Depth);

impl<'a> Plain<'a> {
    #[inline]
    pub(super) fn of(&Out { value, link, depth }: &Out<'a>) -> Option<Self> {
        let is_plain = link.op != Op::Other && !value.flags().is_secret();
        Some(Self(is_plain.then(|| Part::of(value, link))??, depth))
    }

    /// A function of its own keeps the frame of each level small in a debug build.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn primitive<P: Primitive + Serialize, S: Serializer>(
        &self,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        match self.0.get::<P>() {
            Some(value) => value.serialize(serializer),
            None => general(self.0, self.1, serializer),
        }
    }
}

impl Serialize for Plain<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match_op! { self.0.link().op,
            P => self.primitive::<P, S>(serializer),
            _ => Composite(*self).serialize(serializer)
        }
    }
}

/// A part that is known to be no primitive.
struct Composite<'a>(Plain<'a>);

impl Serialize for Composite<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Three words travel in registers, where the struct would not.
        let Plain(part, depth) = self.0;
        match part.link().op {
            Op::Object => record(part, depth, serializer),
            Op::Vec => list(part, depth, serializer),
            Op::Option if part.link().note.is_optional_primitive => {
                optional_primitive(part, depth, serializer)
            }
            Op::Option => option(part, depth, serializer),
            Op::Tuple | Op::Array => other(part, depth, serializer),
            Op::Pointer | Op::Newtype => wrapper(part, depth, serializer),
            Op::Map => map(part, depth, serializer),
            _ => general(part, depth, serializer),
        }
    }
}

#[inline(never)]
fn record<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    Record(part, depth.measured_nested().map_err(fail)?).serialize(serializer)
}

/// A struct, with the depth left inside it.
struct Record<'a>(Part<'a>, Depth);

impl Serialize for Record<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(part, depth) = *self;
        let Some(members) = part.members() else { return general(part, depth, serializer) };
        if !members.body().note.is_plain {
            return sparse_record(name(part), &members, depth, serializer);
        }
        let mut fields = serializer.serialize_struct(name(part), members.body().steps.len())?;
        for (step, part) in members.iter() {
            field(&mut fields, step, part, depth)?;
        }
        fields.end()
    }
}

/// Writes a struct whose fields may be left out. Its plan has at most 128 steps.
#[inline(never)]
fn sparse_record<S: Serializer>(
    name: &'static str,
    members: &Members<'_>,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let steps = &members.body().steps[..];
    let mut due = u128::MAX.unbounded_shr(u128::BITS - steps.len() as u32);
    members.omitted(|first, bits| due &= !(u128::from(bits) << first));
    let (mut fields, mut next) = (serializer.serialize_struct(name, due.count_ones() as usize)?, 0);
    let skip = |fields: &mut S::SerializeStruct, gap: Range<usize>| {
        steps
            .get(gap)
            .unwrap_or_default()
            .iter()
            .try_for_each(|step| fields.skip_field(step.member.key))
    };
    for first in (0..steps.len()).step_by(64) {
        let mut word = (due >> first) as u64;
        while word != 0
            && let index = first + word.trailing_zeros() as usize
            && let Some((step, part)) = members.get(index)
        {
            skip(&mut fields, next..index)?;
            field(&mut fields, step, part, depth)?;
            (word, next) = (word & (word - 1), index + 1);
        }
    }
    skip(&mut fields, next..steps.len())?;
    fields.end()
}

/// Choosing here leaves the format a call that is small enough to inline.
#[cfg_attr(not(debug_assertions), inline(always))]
fn field<K: SerializeStruct>(
    fields: &mut K,
    step: &Step,
    part: Part<'_>,
    depth: Depth,
) -> Result<(), K::Error> {
    match_op! { part.link().op,
        P => if let Some(value) = part.get::<P>() {
            return fields.serialize_field(step.member.key, value);
        },
        // It is the commonest of the options.
        _ => if let Some(text) = part.optional::<String>()
            && part.link().note.is_optional_primitive
            && depth.without_wrappers(1).is_some()
        {
            return fields.serialize_field(step.member.key, text);
        }
    }
    fields.serialize_field(step.member.key, &Composite(Plain(part, depth)))
}

#[inline(always)]
fn name(part: Part<'_>) -> &'static str {
    part.link().plan().model.name
}

#[inline(never)]
fn list<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    let Some(elements) = part.elements() else { return general(part, depth, serializer) };
    let (len, depth) = (elements.len(), depth.measured_nested().map_err(fail)?);
    let mut sequence = serializer.serialize_seq(Some(len))?;
    if len > 0 {
        Run(elements, depth).write(&mut Listed(&mut sequence))?;
    }
    sequence.end()
}

#[inline(never)]
fn option<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    let Some(payload) = part.payload() else { return serializer.serialize_none() };
    serializer.serialize_some(&Plain(payload, depth.measured_wrapped().map_err(fail)?))
}

#[inline(never)]
fn optional_primitive<S: Serializer>(
    part: Part<'_>,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if depth.without_wrappers(1).is_some() {
        match_op! { part.link().plan().inner.op,
            P => if let Some(option) = part.optional::<P>() {
                return option.serialize(serializer);
            },
            _ => {}
        }
    }
    option(part, depth, serializer)
}

/// Writes a pointer, a newtype or a transparent struct.
#[inline(never)]
fn wrapper<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    let (depth, members) = (depth.measured_wrapped().map_err(fail)?, part.members());
    let content = part.target().or_else(|| Some(members?.get(0)?.1));
    let content = Plain(content.ok_or_else(|| fail(part.link().ty.is_not("a wrapper")))?, depth);
    match members.is_some_and(|it| it.body().body.arrangement == Arrangement::Newtype) {
        true => serializer.serialize_newtype_struct(name(part), &content),
        false => content.serialize(serializer),
    }
}

#[inline(never)]
fn map<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    let (len, entries) = part.entries().ok_or_else(|| fail(part.link().ty.is_not("a map")))?;
    let depth = depth.measured_nested().map_err(fail)?;
    let mut map = serializer.serialize_map(Some(len))?;
    for (key, value) in entries {
        map.serialize_entry(&Plain(key, depth), &Plain(value, depth))?;
    }
    map.end()
}

/// Writes a tuple or an array.
#[inline(never)]
fn other<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    let inside = depth.measured_nested().map_err(fail)?;
    if let Some(elements) = part.elements() {
        let mut tuple = serializer.serialize_tuple(elements.len())?;
        Run(elements, inside).write(&mut tuple)?;
        return tuple.end();
    }
    match part.members() {
        Some(members) => tuple(part, &members, inside, serializer),
        None => general(part, depth, serializer),
    }
}

#[inline]
fn tuple<S: Serializer>(
    part: Part<'_>,
    members: &Members<'_>,
    depth: Depth,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let (len, mut fields) =
        (members.body().steps.len(), members.iter().map(|it| Plain(it.1, depth)));
    if part.link().ty.kind() == Kind::Tuple {
        let mut tuple = serializer.serialize_tuple(len)?;
        fields.try_for_each(|field| tuple.serialize_element(&field))?;
        tuple.end()
    } else {
        let mut tuple = serializer.serialize_tuple_struct(name(part), len)?;
        fields.try_for_each(|field| tuple.serialize_field(&field))?;
        tuple.end()
    }
}

/// Goes back to the general path.
#[inline(never)]
fn general<S: Serializer>(part: Part<'_>, depth: Depth, serializer: S) -> Result<S::Ok, S::Error> {
    let link = part.link();
    Out { value: part.value(link.note.is_secret), link, depth }.serialize(serializer)
}

/// Elements that lie one after another.
pub(super) struct Run<'a>(Elements<'a>, Depth);

impl<'a> Run<'a> {
    /// The elements of an array, slice or `Vec`, if `link` is for them.
    #[inline]
    pub(super) fn of(list: &Out<'a>, link: &'static Link) -> Option<Self> {
        let elements =
            Elements::of(list.value, link).filter(|_| !list.value.flags().is_secret())?;
        Some(Self(elements, list.depth))
    }

    #[inline(never)]
    pub(super) fn write<K: SerializeTuple>(self, sink: &mut K) -> Result<(), K::Error> {
        let Self(mut elements, depth) = self;
        match elements.link().op {
            Op::Object if elements.len() > 0 => {
                let depth = depth.measured_nested().map_err(fail)?;
                return elements.try_for_each(|part| sink.serialize_element(&Record(part, depth)));
            }
            Op::Array => {
                if let Some(written) = rows(&elements, depth, sink) {
                    return written;
                }
            }
            op => match_op! { op,
                P => if let Some(all) = elements.as_slice::<P>() {
                    return all.iter().try_for_each(|element| sink.serialize_element(element));
                },
                _ => {}
            },
        }
        elements.try_for_each(|part| sink.serialize_element(&Plain(part, depth)))
    }
}

/// Writes plain arrays, if they have elements and those are primitives.
#[inline(never)]
fn rows<K: SerializeTuple>(
    rows: &Elements<'_>,
    depth: Depth,
    sink: &mut K,
) -> Option<Result<(), K::Error>> {
    let (all, width) = rows.rows().filter(|_| depth.measured_nested().is_ok())?;
    match_op! { all.link().op,
        P => {
            let mut rows = all.as_slice::<P>()?.chunks_exact(width);
            Some(rows.try_for_each(|row| sink.serialize_element(&Row(row))))
        },
        _ => None
    }
}

/// An array of primitives.
struct Row<'a, T>(&'a [T]);

impl<T: Serialize> Serialize for Row<'_, T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|element| tuple.serialize_element(element))?;
        tuple.end()
    }
}
