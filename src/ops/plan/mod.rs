//! A type as flat lists of like pieces, with nested structs inlined and runs of plain bytes merged.
//!
//! Equality, hashing and cloning run one tight loop for each list, and look at a type's shape only
//! for the pieces that no list is for.

#![allow(unsafe_code)]

mod copy;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::slice;

use super::may_write_skipped;
use crate::descriptor::address::Address;
use crate::descriptor::collection::VecShape;
use crate::descriptor::flag;
use crate::descriptor::shape::{OptionShape, Shape};
use crate::descriptor::table::OnceRef;
use crate::types::cache::TypeCache;
use crate::value::flags::Tag;
use crate::value::place::Place;
use crate::{Error, Kind, Segment, Type, Value};

/// Past so many fields a nested struct keeps to its own plan, since a type can double at each level.
const MOST_INLINE_FIELDS: usize = 1024;

/// An array of floats up to this size is inlined.
const LARGEST_INLINE_ARRAY: usize = 128;

/// Invariant: each entry lies at its offset in every value of `ty`, and together they are all of
/// its reflected fields.
struct FlatLayout {
    ty: Type,
    whole: Whole,
    /// Whether outside code could build `ty`, and each struct inlined in it, from the entries.
    is_open: bool,
    /// Whether it has only runs, floats and strings.
    is_flat: bool,
    /// The size of each float, if floats of one size are all its bytes.
    float_size: Option<usize>,
    /// The offset and length of each run of integers, `bool`s and `char`s. None has padding.
    runs: Vec<(usize, usize)>,
    /// The offset and size of each float.
    floats: Vec<(usize, usize)>,
    strings: Vec<usize>,
    /// Each `Option<String>`, the commonest option, which then needs no call.
    maybe_strings: Vec<usize>,
    options: Vec<Container<OptionShape>>,
    vecs: Vec<Container<VecShape>>,
    others: Vec<Piece>,
}

/// The commonest plans, which need no loop.
#[derive(Clone, Copy)]
enum Whole {
    /// One run of this length.
    Run(usize),
    String,
    Mixed,
}

/// A part of a value, and the fields that lead to it.
pub(super) struct Piece {
    offset: usize,
    ty: Type,
    /// The flags that a value gains on the way.
    flags: u8,
    route: Box<[&'static str]>,
}

impl Piece {
    #[cold]
    pub(super) fn locate(&self, error: Error) -> Error {
        error.within_all(self.route.iter().map(|&name| Segment::field(name)))
    }
}

/// An option or `Vec`. The plan of its content is found on first use, since types can recur.
struct Container<S> {
    piece: Piece,
    shape: S,
    content: Type,
    plan: OnceRef<FlatLayout>,
}

impl<S> Container<S> {
    fn new(piece: Piece, shape: S, content: Type) -> Self {
        Self { piece, shape, content, plan: OnceRef::new() }
    }

    #[inline]
    fn plan(&self) -> &'static FlatLayout {
        self.plan.get_or_init(|| FlatLayout::of(self.content))
    }
}

/// Whether values are equal exactly if their bytes are, all of which are initialised.
fn is_plain(ty: Type) -> bool {
    match *ty.shape() {
        Shape::Scalar | Shape::NonZero => !ty.kind().is_float(),
        Shape::Array { element, .. } => is_plain(Type(element)),
        _ => false,
    }
}

impl FlatLayout {
    #[inline]
    fn of(ty: Type) -> &'static Self {
        static PLANS: TypeCache<FlatLayout> = TypeCache::new();
        PLANS.get_or_insert(ty, || Self::new(ty))
    }

    fn new(ty: Type) -> Self {
        let (runs, floats, strings, maybe_strings, options, vecs, others) = Default::default();
        let (whole, is_open) = (Whole::Mixed, true);
        let mut plan = Self {
            ty,
            whole,
            is_open,
            is_flat: false,
            float_size: None,
            runs,
            floats,
            strings,
            maybe_strings,
            options,
            vecs,
            others,
        };
        plan.add(ty, 0, ty.0.flags, &mut Vec::new(), &mut 0);
        plan.runs.sort_unstable();
        plan.runs.dedup_by(|next, run| {
            let touches = run.0 + run.1 == next.0;
            run.1 += if touches { next.1 } else { 0 };
            touches
        });
        plan.is_flat = plan.options.is_empty() && plan.vecs.is_empty() && plan.others.is_empty();
        plan.float_size = plan.floats.first().map(|float| float.1).filter(|&size| {
            plan.is_flat
                && plan.floats.len() * size == ty.size()
                && plan.floats.iter().all(|float| float.1 == size)
        });
        let plain: usize = plan.runs.iter().map(|run| run.1).sum();
        if plain == ty.size() && plan.is_flat {
            plan.whole = Whole::Run(plain);
        } else if matches!(ty.shape(), Shape::String) {
            plan.whole = Whole::String;
        }
        plan
    }

    fn add(
        &mut self,
        ty: Type,
        offset: usize,
        flags: u8,
        route: &mut Vec<&'static str>,
        inlined: &mut usize,
    ) {
        let piece = || Piece { offset, ty, flags, route: route.as_slice().into() };
        match *ty.shape() {
            _ if is_plain(ty) => self.runs.push((offset, ty.size())),
            Shape::Scalar => self.floats.push((offset, ty.size())),
            Shape::Array { element, len, .. }
                if element.kind.is_float() && ty.size() <= LARGEST_INLINE_ARRAY =>
            {
                let size = Type(element).size();
                self.floats.extend((0..len).map(|index| (offset + index * size, size)));
            }
            Shape::String => self.strings.push(offset),
            Shape::Option(_) if ty.is::<Option<String>>() => self.maybe_strings.push(offset),
            Shape::Option(shape) => {
                self.options.push(Container::new(piece(), shape, Type(shape.inner)));
            }
            Shape::Vec(shape) => {
                self.vecs.push(Container::new(piece(), shape, Type(shape.element.get())));
            }
            Shape::Struct(record)
                if *inlined < MOST_INLINE_FIELDS && !may_write_skipped(ty, &record) =>
            {
                *inlined += record.fields().len();
                self.is_open &= record.clones_by_structure();
                for def in record.fields() {
                    // Nothing here writes, so no field needs to escape a private embedded one.
                    let sticky = if def.is_exported() { 0 } else { flag::STICKY };
                    route.push(def.name);
                    self.add(
                        Type(def.descriptor),
                        offset + def.offset,
                        flags | def.flags | sticky,
                        route,
                        inlined,
                    );
                    route.pop();
                }
            }
            _ => self.others.push(piece()),
        }
    }
}

/// A sized value with its type's plan. Values of one type give their pieces in the same order.
///
/// Invariant: `data` and `flags` meet the invariants of a shared [`Place`] of the plan's type.
#[derive(Clone, Copy)]
pub(super) struct Pieces<'a> {
    data: *mut u8,
    plan: &'static FlatLayout,
    flags: u8,
    borrow: PhantomData<&'a ()>,
}

/// The flags that all parts of `value` inherit.
#[inline]
fn inherited(value: Value<'_>) -> u8 {
    let tag = value.0.tag();
    tag.bits() | if tag.has(flag::EMBED) { flag::STICKY } else { 0 }
}

impl<'a> Pieces<'a> {
    /// Gives nothing for a type that its plan would only hand back as one of the `others`.
    #[inline]
    pub(super) fn of(value: Value<'a>) -> Option<Self> {
        let ty = value.ty();
        let is_planned = match ty.shape() {
            Shape::Struct(record) => !may_write_skipped(ty, record),
            Shape::Scalar | Shape::NonZero | Shape::String | Shape::Option(_) | Shape::Vec(_) => {
                true
            }
            _ => false,
        };
        (is_planned && ty.is_sized()).then(|| Self {
            data: value.0.address().data,
            plan: FlatLayout::of(ty),
            flags: inherited(value),
            borrow: PhantomData,
        })
    }

    #[inline]
    pub(super) fn value(self) -> Value<'a> {
        let tag = Tag::new(self.plan.ty.0, self.flags);
        // SAFETY: by the invariant.
        Value(unsafe { Place::new(Address::thin(self.data), tag) })
    }

    /// `other` with this very plan, if it is of the same type. A loop over both then reads one plan.
    #[inline(always)]
    pub(super) fn beside(self, other: Self) -> Option<Self> {
        let is_same = core::ptr::eq(self.plan, other.plan) || self.plan.ty == other.plan.ty;
        is_same.then_some(Self { plan: self.plan, ..other })
    }

    /// Whether it has no options, lists or others.
    #[inline(always)]
    pub(super) fn is_flat(self) -> bool {
        self.plan.is_flat
    }

    /// The whole value as bytes, if it is one run or a `String`.
    #[inline(always)]
    pub(super) fn bytes(self) -> Option<&'a [u8]> {
        match self.plan.whole {
            // SAFETY: the plan has this run.
            Whole::Run(len) => Some(unsafe { self.run(0, len) }),
            // SAFETY: the plan has this string.
            Whole::String => Some(unsafe { self.string(0) }.as_bytes()),
            Whole::Mixed => None,
        }
    }

    /// # Safety
    ///
    /// The plan must have this run.
    #[inline(always)]
    unsafe fn run(self, offset: usize, len: usize) -> &'a [u8] {
        // SAFETY: by both invariants these bytes are initialised, and borrowed for `'a`.
        unsafe { slice::from_raw_parts(self.data.wrapping_add(offset), len) }
    }

    /// # Safety
    ///
    /// The plan must have a string at `offset`.
    #[inline(always)]
    unsafe fn string(self, offset: usize) -> &'a String {
        // SAFETY: by both invariants it is a `String` that is borrowed for `'a`.
        unsafe { &*self.data.wrapping_add(offset).cast() }
    }

    #[inline]
    pub(super) fn runs(self) -> impl Iterator<Item = &'a [u8]> {
        // SAFETY: the plan has these runs.
        self.plan.runs.iter().map(move |&(offset, len)| unsafe { self.run(offset, len) })
    }

    #[inline]
    pub(super) fn floats(self) -> impl Iterator<Item = f64> {
        self.plan.floats.iter().map(move |&(offset, size)| {
            let float = self.data.wrapping_add(offset);
            match size {
                // SAFETY: by both invariants it is a float, and of this size.
                4 => unsafe { float.cast::<f32>().read() }.into(),
                // SAFETY: likewise.
                _ => unsafe { float.cast::<f64>().read() },
            }
        })
    }

    #[inline]
    pub(super) fn strings(self) -> impl Iterator<Item = &'a [u8]> {
        // SAFETY: the plan has these strings.
        self.plan.strings.iter().map(move |&offset| unsafe { self.string(offset) }.as_bytes())
    }

    #[inline]
    pub(super) fn maybe_strings(self) -> impl Iterator<Item = &'a Option<String>> {
        // SAFETY: by both invariants each is an `Option<String>` that is borrowed for `'a`.
        self.plan
            .maybe_strings
            .iter()
            .map(move |&offset| unsafe { &*self.data.wrapping_add(offset).cast() })
    }

    /// The payload of each other option.
    #[inline]
    pub(super) fn options(self) -> impl Iterator<Item = (Option<Self>, &'static Piece)> {
        self.plan.options.iter().map(move |option| {
            let (piece, flags) = (&option.piece, self.flags | option.piece.flags);
            // SAFETY: by both invariants it is this option.
            let payload = unsafe { option.shape.payload(self.data.wrapping_add(piece.offset)) };
            (payload.map(|data| Self { data, plan: option.plan(), flags, ..self }), piece)
        })
    }

    /// The elements of each `Vec`.
    #[inline]
    pub(super) fn vecs(self) -> impl Iterator<Item = (Row<'a>, &'static Piece)> {
        self.plan.vecs.iter().map(move |vec| {
            let (piece, flags) = (&vec.piece, self.flags | vec.piece.flags);
            // SAFETY: by both invariants it is this `Vec`.
            let parts = unsafe { (vec.shape.parts)(self.data.wrapping_add(piece.offset)) };
            let first = Self { data: parts.data, plan: vec.plan(), flags, ..self };
            (Row { first, len: parts.len }, piece)
        })
    }

    #[inline]
    pub(super) fn others(self) -> impl Iterator<Item = (Value<'a>, &'static Piece)> {
        self.plan.others.iter().map(move |piece| {
            let address = Address::thin(self.data.wrapping_add(piece.offset));
            // SAFETY: by both invariants; the flags are no freer than those of going step by step.
            (Value(unsafe { Place::new(address, self.tag(piece)) }), piece)
        })
    }

    #[inline]
    fn tag(self, piece: &Piece) -> Tag {
        Tag::new(piece.ty.0, self.flags | piece.flags)
    }
}

/// Values that lie one after another.
///
/// Invariant: `first`, moved on by fewer than `len` values, meets its own invariant.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    first: Pieces<'a>,
    len: usize,
}

impl<'a> Row<'a> {
    /// The elements of an array, slice or `Vec`.
    #[inline]
    pub(super) fn of(value: Value<'a>) -> Option<Self> {
        let run = value.0.run()?;
        let (plan, flags) = (FlatLayout::of(Type(run.element)), inherited(value));
        Some(Self {
            first: Pieces { data: run.data, plan, flags, borrow: PhantomData },
            len: run.len,
        })
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.len
    }

    /// All elements as bytes, if each is one run.
    #[inline]
    pub(super) fn bytes(self) -> Option<&'a [u8]> {
        let Whole::Run(size) = self.first.plan.whole else { return None };
        // SAFETY: by the invariant; each element is initialised bytes throughout.
        Some(unsafe { slice::from_raw_parts(self.first.data, size * self.len) })
    }

    /// All elements as floats, if they have nothing else.
    #[inline]
    pub(super) fn floats(self) -> Option<Floats<'a>> {
        let Pieces { data, plan, .. } = self.first;
        let (size, len) = (plan.float_size?, plan.floats.len() * self.len);
        // SAFETY: by the invariant; each element is floats of this size throughout.
        Some(unsafe {
            match size {
                4 => Floats::Single(slice::from_raw_parts(data.cast(), len)),
                _ => Floats::Double(slice::from_raw_parts(data.cast(), len)),
            }
        })
    }

    #[inline]
    pub(super) fn elements(self) -> impl Iterator<Item = Pieces<'a>> {
        let (first, size) = (self.first, self.first.plan.ty.size());
        (0..self.len)
            .map(move |index| Pieces { data: first.data.wrapping_add(index * size), ..first })
    }
}

/// They compare as floats do.
#[derive(PartialEq)]
pub(super) enum Floats<'a> {
    Single(&'a [f32]),
    Double(&'a [f64]),
}

/// The bytes of text, or of a value or sequence that is nothing but integers, `bool`s and `char`s.
pub(super) fn plain_bytes(value: Value<'_>) -> Option<&[u8]> {
    match value.kind() {
        Kind::Str => value.0.text().map(str::as_bytes),
        Kind::Array | Kind::Slice | Kind::List => Row::of(value)?.bytes(),
        _ => Pieces::of(value)?.bytes(),
    }
}
