//! A struct as a flat list of pieces, with nested structs inlined and runs of plain bytes merged.

#![allow(unsafe_code)]

use alloc::string::String;
use alloc::vec::Vec;
use core::slice;

use crate::raw::record::FieldDef;
use crate::raw::shape::Shape;
use crate::types::cache::TypeCache;
use crate::value::place::Place;
use crate::{Error, Segment, Type, Value};

/// Invariant: each entry lies at its offset in every value of the type that the plan is for.
#[derive(Default)]
struct Plan {
    /// The offset and length of each run of integers, `bool`s and `char`s. None has padding.
    runs: Vec<(usize, usize)>,
    strings: Vec<usize>,
    others: Vec<(usize, Route)>,
}

/// The fields that lead from a struct to one of its pieces.
pub(super) struct Route(Vec<&'static FieldDef>);

impl Route {
    #[cold]
    pub(super) fn locate(&self, error: Error) -> Error {
        error.within_all(self.0.iter().map(|def| Segment::field(def.name)))
    }
}

/// Whether values are equal exactly if their bytes are, all of which are initialised.
#[inline]
fn is_plain(ty: Type) -> bool {
    match *ty.shape() {
        Shape::Scalar | Shape::NonZero => !ty.kind().is_float(),
        Shape::Array { element, .. } => is_plain(Type(element)),
        _ => false,
    }
}

impl Plan {
    fn new(ty: Type) -> Self {
        let mut plan = Self::default();
        plan.add(ty, 0, &mut Vec::new());
        plan.runs.sort_unstable();
        plan.runs.dedup_by(|next, run| {
            let touches = run.0 + run.1 == next.0;
            run.1 += if touches { next.1 } else { 0 };
            touches
        });
        plan
    }

    fn add(&mut self, ty: Type, offset: usize, route: &mut Vec<&'static FieldDef>) {
        match ty.shape() {
            _ if is_plain(ty) => self.runs.push((offset, ty.size())),
            Shape::String => self.strings.push(offset),
            Shape::Struct(record) => {
                for def in record.fields() {
                    route.push(def);
                    self.add(Type(def.descriptor), offset + def.offset, route);
                    route.pop();
                }
            }
            _ => self.others.push((offset, Route(route.clone()))),
        }
    }
}

/// A value with its type's plan. Values of one type give their pieces in the same order.
#[derive(Clone, Copy)]
pub(super) struct Pieces<'a>(Value<'a>, &'static Plan);

impl<'a> Pieces<'a> {
    #[inline]
    pub(super) fn of(value: Value<'a>) -> Self {
        static PLANS: TypeCache<Plan> = TypeCache::new();
        Self(value, PLANS.get_or_insert(value.ty(), || Plan::new(value.ty())))
    }

    #[inline]
    pub(super) fn runs(self) -> impl Iterator<Item = &'a [u8]> {
        let base = self.0.0.address();
        // SAFETY: by the plan's invariant these bytes are initialised, and borrowed for `'a`.
        let read = move |&(at, len)| unsafe { slice::from_raw_parts(base.part(at).data, len) };
        self.1.runs.iter().map(read)
    }

    #[inline]
    pub(super) fn strings(self) -> impl Iterator<Item = &'a str> {
        let base = self.0.0.address();
        // SAFETY: by the plan's invariant it is a `String`, which is borrowed for `'a`.
        let read = move |&at| unsafe { &*base.part(at).data.cast::<String>() }.as_str();
        self.1.strings.iter().map(read)
    }

    #[inline]
    pub(super) fn others(self) -> impl Iterator<Item = (Value<'a>, &'static Route)> {
        let Self(Value(place), plan) = self;
        plan.others.iter().map(move |(at, route)| {
            let tag = route.0.iter().fold(place.tag(), |tag, def| tag.field(def));
            // SAFETY: by the plan's invariant; the tag is that of stepping field by field.
            (Value(unsafe { Place::new(place.address().part(*at), tag) }), route)
        })
    }
}

/// The bytes of text, of an integer, `bool` or `char`, or of a contiguous sequence of those three.
#[inline]
pub(super) fn plain_bytes(value: Value<'_>) -> Option<&[u8]> {
    let (data, len) = match value.ty().shape() {
        Shape::Str | Shape::String => return value.0.text().map(str::as_bytes),
        Shape::Scalar | Shape::NonZero if is_plain(value.ty()) => {
            (value.0.address().data, value.ty().size())
        }
        _ => {
            let run = value.0.run().filter(|run| is_plain(Type(run.element)))?;
            (run.data, run.len * run.element.layout.size())
        }
    };
    // SAFETY: plain values have no padding and no cells, and these are borrowed from `value`.
    Some(unsafe { slice::from_raw_parts(data, len) })
}
