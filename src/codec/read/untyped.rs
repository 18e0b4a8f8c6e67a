//! Reading JSON of no particular type into an [`Any`], a `SendAny` or a `serde_json::Value`.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;

use super::failure::{Failure, Outcome};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, FastScan, Left, Number, Source};
use crate::descriptor::hint::out_of_line;
use crate::error::error;
use crate::untyped::{KeyCache, Object, Raw, SeenKeys, Untyped};
use crate::value::scalar::Scalar;
use crate::{Any, Error, Segment};

/// What holds data of any type.
pub(super) trait Data: Sized {
    fn null() -> Self;
    fn boolean(value: bool) -> Self;
    fn integer(value: i64) -> Self;
    fn text(text: String) -> Self;
    fn array(elements: Vec<Self>) -> Self;

    /// Takes a value for each key from the end of `values`. Of a repeated key the last counts.
    fn object(keys: &[Cow<'_, str>], values: &mut Vec<Self>, cache: &mut KeyCache) -> Self;

    /// A finite float, unless it needs the digits.
    fn float(value: f64) -> Option<Self>;

    /// Any number. An integer `is_exact` if it cannot be a float that was written without a point.
    fn number(number: Number<'_>, is_exact: bool) -> Result<Self, Error>;
}

macro_rules! constructors {
    ($($name:ident($($argument:ident: $ty:ty)?) => $value:expr;)*) => {$(
        #[inline]
        fn $name($($argument: $ty)?) -> Self {
            $value
        }
    )*};
}

impl<U: Untyped> Data for U {
    constructors! {
        null() => Self::new(());
        boolean(value: bool) => Self::new(value);
        integer(value: i64) => Self::new(value);
        text(text: String) => Self::new(text);
        array(elements: Vec<Self>) => Self::of_list(elements);
    }

    #[inline]
    fn float(value: f64) -> Option<Self> {
        Some(Self::new(value))
    }

    fn number(number: Number<'_>, _: bool) -> Result<Self, Error> {
        let narrowest = |digits: &str| {
            (digits.parse::<i64>().map(Self::new))
                .or_else(|_| digits.parse::<u64>().map(Self::new))
                .or_else(|_| digits.parse::<i128>().map(Self::new))
                .or_else(|_| digits.parse::<u128>().map(Self::new))
                .unwrap_or_else(|_| Self::new(Raw(digits.into())))
        };
        Ok(match number {
            Number::Fraction(_, float) if !float.is_finite() => {
                return Err(error!(Overflow, "the number does not fit in `f64`"));
            }
            Number::Fraction(_, float) | Number::Binary(Scalar::F64(float)) => Self::new(float),
            Number::Binary(Scalar::F32(float)) => Self::new(f64::from(float)),
            Number::Integer(digits) => narrowest(digits),
            Number::Binary(integer) => {
                integer.integer::<i64>().map_or_else(|| narrowest(&integer.to_string()), Self::new)
            }
        })
    }

    #[inline]
    fn object(keys: &[Cow<'_, str>], values: &mut Vec<Self>, cache: &mut KeyCache) -> Self {
        Self::of_object(Object::of_keys(keys, values.split_off(values.len() - keys.len()), cache))
    }
}

#[cfg(feature = "serde_json")]
impl Data for serde_json::Value {
    constructors! {
        null() => Self::Null;
        boolean(value: bool) => Self::Bool(value);
        integer(value: i64) => value.into();
        text(text: String) => Self::String(text);
        array(elements: Vec<Self>) => Self::Array(elements);
    }

    #[inline]
    fn float(value: f64) -> Option<Self> {
        (!crate::tokens::serde_json_keeps_digits()).then(|| value.into())
    }

    fn number(number: Number<'_>, is_exact: bool) -> Result<Self, Error> {
        let plain = match number {
            Number::Fraction(_, float) if float.is_finite() => Self::float(float),
            Number::Binary(scalar) => scalar.integer().map(Self::integer),
            _ => None,
        };
        let exact = || crate::impls::crates::serde_json::number(number.numeral(is_exact));
        plain.map_or_else(|| exact().map(Self::Number), Ok)
    }

    #[inline]
    fn object(keys: &[Cow<'_, str>], values: &mut Vec<Self>, _: &mut KeyCache) -> Self {
        let mut object = serde_json::Map::with_capacity(keys.len());
        for (key, value) in keys.iter().zip(values.drain(values.len() - keys.len()..)) {
            object.insert(String::from(&**key), value);
        }
        Self::Object(object)
    }
}

/// The parts of all arrays and objects that are open, so that each is allocated once, at its final
/// size.
struct Pending<'i, D> {
    values: Vec<D>,
    keys: Vec<Cow<'i, str>>,
    cache: KeyCache,
    /// The levels that are left around the whole value.
    levels: u32,
}

impl<D: Data> Pending<'_, D> {
    #[inline]
    fn new(depth: Depth) -> Self {
        let (values, keys, cache) = Default::default();
        Self { values, keys, cache, levels: depth.levels() }
    }

    /// Makes room for a small object at once.
    #[inline(never)]
    fn begin(&mut self) {
        const FEW: usize = 16;
        self.keys = Vec::with_capacity(FEW);
        self.values.reserve(FEW);
    }

    /// Takes the values from `first` on, which end where `depth` is left. They keep their memory if
    /// they fill it well, and either are many or are the last.
    #[inline]
    fn array(&mut self, first: usize, depth: Depth) -> D {
        const MANY: usize = 1024;
        let (len, is_last) = (self.values.len(), depth.levels() == self.levels);
        let is_kept =
            first == 0 && (is_last || len >= MANY) && self.values.capacity() / 2 <= len + 1;
        D::array(if is_kept { mem::take(&mut self.values) } else { self.values.split_off(first) })
    }

    /// Takes the keys from `first` on, and as many values.
    #[inline(never)]
    fn object(&mut self, first: usize) -> D {
        let object = D::object(&self.keys[first..], &mut self.values, &mut self.cache);
        self.keys.truncate(first);
        object
    }
}

impl<'i, F: Dialect> Parser<'_, 'i, F> {
    pub(in crate::codec) fn untyped_from<U: Untyped>(
        &mut self,
        site: Site,
        depth: Depth,
    ) -> Outcome<U> {
        if F::IS_TOKENIZED {
            return self.data_from(site, depth);
        }
        let Site::Entries { first, .. } = site else { return self.untyped(depth) };
        let (mut pending, mut seen) = (Pending::new(depth), None);
        self.share_entries(first, |this| {
            // Errors may be collected, and then the next entry must not meet the parts of this one.
            let len = pending.keys.len();
            this.untyped_entry(&mut pending, 0, &mut seen, depth).inspect_err(|_| {
                pending.keys.truncate(len);
                pending.values.truncate(len);
            })
        })?;
        Ok(pending.object(0))
    }

    #[cfg(feature = "serde_json")]
    #[inline(never)]
    pub(super) fn json_value<'s>(
        &mut self,
        slot: crate::value::build::slot::Slot<'s>,
        depth: Depth,
    ) -> super::failure::Read<'s> {
        Ok(slot.store(self.untyped::<serde_json::Value>(depth)?)?)
    }

    #[inline(never)]
    fn untyped<D: Data>(&mut self, depth: Depth) -> Outcome<D> {
        self.untyped_part(&mut Pending::new(depth), depth)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn untyped_part<D: Data>(&mut self, pending: &mut Pending<'i, D>, depth: Depth) -> Outcome<D> {
        match self.input.peek() {
            Class::Array => self.untyped_array(pending, depth),
            Class::Object => self.untyped_object(pending, depth),
            first => self.untyped_scalar(first),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn untyped_scalar<D: Data>(&mut self, class: Class) -> Outcome<D> {
        if let Some(bytes) = self.input.bytes() {
            return Ok(D::array(bytes.iter().map(|&byte| D::integer(byte.into())).collect()));
        }
        match class {
            Class::Text => Ok(D::text(self.owned_string()?)),
            Class::Number => match self.usual_number(self.input.offset()) {
                Some((number, end)) => {
                    self.input.seek(end);
                    Ok(number)
                }
                None => self.untyped_number(),
            },
            _ if self.input.null() => Ok(D::null()),
            _ => Ok(D::boolean(
                self.input.boolean().ok_or_else(|| self.input.unexpected("a value"))?,
            )),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn usual_number<D: Data>(&self, at: usize) -> Option<(D, usize)> {
        match self.scanner.has_point(at) {
            true => self.scanner.fraction(at).and_then(|(it, end)| Some((D::float(it)?, end))),
            false => self.scanner.signed(at).map(|(it, end)| (D::integer(it), end)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn owned_string(&mut self) -> Outcome<String> {
        let Some((text, end)) = self.scanner.string(self.input.offset()) else {
            return out_of_line(|| Ok(self.input.text()?.into_owned()));
        };
        self.input.seek(end);
        Ok(text)
    }

    #[inline(never)]
    fn untyped_number<D: Data>(&mut self) -> Outcome<D> {
        let start = self.input.offset();
        if let Some((float, end)) = self.scanner.fraction(start)
            && let Some(data) = D::float(float)
        {
            self.input.seek(end);
            return Ok(data);
        }
        D::number(self.input.number()?, self.options.has_exact_integers)
            .map_err(|error| Failure::from(error).at(start))
    }

    /// Passes a key that the scanner does not find. One that is a number or boolean gives its text.
    #[inline(never)]
    fn other_untyped_key(&mut self, depth: Depth) -> Outcome<Cow<'i, str>> {
        self.input.start_key()?;
        if self.input.peek() == Class::Text {
            return Ok(self.input.name()?);
        }
        let scalar = self.untyped::<Any>(depth)?.value().0.scalar();
        let error = || error!(TypeMismatch, "a key of untyped data must be a string or a scalar");
        Ok(scalar.ok_or_else(error)?.to_string().into())
    }

    /// As [`Source::open`], and quicker over an indentation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_untyped(&mut self, bracket: Bracket, left: &mut Left) -> bool {
        let opened = (!F::IS_TOKENIZED).then(|| self.scanner.open(self.input.offset(), bracket));
        let Some((inside, parts)) = opened.flatten() else { return self.input.open(bracket, left) };
        let at = self.scanner.gap(inside);
        let end = self.scanner.close(at, bracket, parts);
        *left = parts;
        left.take();
        self.input.seek(end.unwrap_or(at));
        end.is_none()
    }

    /// As [`Source::more`], and likewise.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn more_untyped(&mut self, bracket: Bracket, left: &mut Left) -> Result<bool, Error> {
        let at = self.input.offset();
        if F::IS_TOKENIZED {
            return self.input.more(bracket, left);
        } else if let Some(next) = self.scanner.comma(at, left) {
            self.input.seek(self.scanner.gap(next));
            return Ok(true);
        }
        let Some(end) = self.scanner.close(self.scanner.gap(at), bracket, *left) else {
            return self.unusual_more(bracket, left);
        };
        self.input.seek(end);
        Ok(false)
    }

    #[inline(never)]
    fn unusual_more(&mut self, bracket: Bracket, left: &mut Left) -> Result<bool, Error> {
        self.input.more(bracket, left)
    }

    #[inline(never)]
    fn untyped_array<D: Data>(&mut self, pending: &mut Pending<'i, D>, outer: Depth) -> Outcome<D> {
        let (depth, first) = (self.nested(outer)?, pending.values.len());
        let (mut left, mut index) = (Left::default(), 0);
        let mut more = self.open_untyped(Bracket::Array, &mut left);
        if !more {
            return Ok(D::array(Vec::new()));
        }
        while more {
            let within = |failure: Failure| failure.within(move || Segment::Index(index));
            let element = self.untyped_part(pending, depth).map_err(within)?;
            pending.values.push(element);
            (more, index) = (self.more_untyped(Bracket::Array, &mut left)?, index + 1);
        }
        Ok(pending.array(first, outer))
    }

    #[inline(never)]
    fn untyped_object<D: Data>(
        &mut self,
        pending: &mut Pending<'i, D>,
        outer: Depth,
    ) -> Outcome<D> {
        let (depth, first) = (self.nested(outer)?, pending.keys.len());
        let (mut left, mut seen) = (Left::default(), None);
        let mut more = self.open_untyped(Bracket::Object, &mut left);
        if more && pending.keys.capacity() == 0 {
            pending.begin();
        }
        while more {
            self.untyped_entry(pending, first, &mut seen, depth)?;
            more = self.more_untyped(Bracket::Object, &mut left)?;
        }
        Ok(pending.object(first))
    }

    /// Adds an entry to the object whose own are those from `first` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn untyped_entry<D: Data>(
        &mut self,
        pending: &mut Pending<'i, D>,
        first: usize,
        seen: &mut Option<SeenKeys>,
        depth: Depth,
    ) -> Outcome {
        let start = self.input.offset();
        let key = self.untyped_key(depth)?;
        let value = (self.untyped_part(pending, depth))
            .map_err(|failure| self.under_key(failure, start, false))?;
        if self.options.denies_repeated_keys
            && seen.get_or_insert_default().repeats(&pending.keys[first..], &key)
        {
            return Err(self.repeated_map_key(start));
        }
        pending.keys.push(key);
        pending.values.push(value);
        Ok(())
    }

    /// Passes a key, up to its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn untyped_key(&mut self, depth: Depth) -> Outcome<Cow<'i, str>> {
        let start = self.input.offset();
        let text = |(_, end)| Some((self.input.scanned_text(start, end)?, end));
        let key = match self.scanner.name(start).filter(|_| !F::IS_TOKENIZED).and_then(text) {
            Some((key, end)) => {
                self.input.seek(end);
                Cow::Borrowed(key)
            }
            None => self.other_untyped_key(depth)?,
        };
        self.input.end_key()?;
        Ok(key)
    }
}
