//! Reading JSON of no particular type into an [`Any`], a `SendAny` or a `serde_json::Value`.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::failure::{Failure, Outcome};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, FastScan, Left, Number, Source};
use crate::error::error;
use crate::untyped::{Gathering, Raw, Untyped};
use crate::value::scalar::Scalar;
use crate::{Any, Error, Segment};

/// What holds data of any type.
pub(super) trait Data: Sized {
    type Object: Default;

    fn null() -> Self;
    fn boolean(value: bool) -> Self;
    fn integer(value: i64) -> Self;
    fn text(text: String) -> Self;
    fn array(elements: Vec<Self>) -> Self;
    fn object(object: Self::Object) -> Self;

    /// A finite float, unless it needs the digits.
    fn float(value: f64) -> Option<Self>;

    /// Any number. An integer `is_exact` if it cannot be a float that was written without a point.
    fn number(number: Number<'_>, is_exact: bool) -> Result<Self, Error>;

    /// Adds an entry, and says whether it has replaced another.
    fn add(object: &mut Self::Object, key: String, value: Self) -> bool;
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
    type Object = Gathering<U>;

    constructors! {
        null() => Self::new(());
        boolean(value: bool) => Self::new(value);
        integer(value: i64) => Self::new(value);
        text(text: String) => Self::new(text);
        array(elements: Vec<Self>) => Self::of_list(elements);
        object(object: Gathering<U>) => Self::of_object(object.finish());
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
    fn add(object: &mut Gathering<U>, key: String, value: Self) -> bool {
        object.add(key, value).is_some()
    }
}

#[cfg(feature = "serde_json")]
impl Data for serde_json::Value {
    type Object = serde_json::Map<String, Self>;

    constructors! {
        null() => Self::Null;
        boolean(value: bool) => Self::Bool(value);
        integer(value: i64) => value.into();
        text(text: String) => Self::String(text);
        array(elements: Vec<Self>) => Self::Array(elements);
        object(object: <Self as Data>::Object) => Self::Object(object);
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
    fn add(object: &mut <Self as Data>::Object, key: String, value: Self) -> bool {
        object.insert(key, value).is_some()
    }
}

impl<F: Dialect> Parser<'_, '_, F> {
    pub(in crate::codec) fn untyped_from<U: Untyped>(
        &mut self,
        site: Site,
        depth: Depth,
    ) -> Outcome<U> {
        if F::IS_TOKENIZED {
            return self.data_from(site, depth);
        }
        let Site::Entries { first, .. } = site else { return self.untyped(depth) };
        let mut object = Gathering::default();
        self.share_entries(first, |this| this.untyped_entry::<U>(&mut object, depth))?;
        Ok(U::object(object))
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn untyped<D: Data>(&mut self, depth: Depth) -> Outcome<D> {
        match self.input.peek() {
            Class::Array => self.untyped_array(depth),
            Class::Object => self.untyped_object(depth),
            first => self.untyped_scalar(first),
        }
    }

    #[inline]
    pub(super) fn untyped_scalar<D: Data>(&mut self, class: Class) -> Outcome<D> {
        if let Some(bytes) = self.input.bytes() {
            return Ok(D::array(bytes.iter().map(|&byte| D::integer(byte.into())).collect()));
        }
        match class {
            Class::Text => Ok(D::text(self.owned_string()?)),
            Class::Number => match self.scanner.signed::<i64>(self.input.offset()) {
                Some((integer, end)) => {
                    self.input.seek(end);
                    Ok(D::integer(integer))
                }
                None => self.untyped_number(),
            },
            _ if self.input.null() => Ok(D::null()),
            _ => Ok(D::boolean(
                self.input.boolean().ok_or_else(|| self.input.unexpected("a value"))?,
            )),
        }
    }

    #[inline]
    fn owned_string(&mut self) -> Outcome<String> {
        let Some((text, end)) = self.scanner.string(self.input.offset()) else {
            return Ok(self.input.text()?.into_owned());
        };
        self.input.seek(end);
        Ok(text)
    }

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

    /// The text of a key that is a number or boolean.
    #[cold]
    fn scalar_key(&mut self, depth: Depth) -> Outcome<String> {
        let scalar = self.untyped::<Any>(depth)?.value().0.scalar();
        let error = || error!(TypeMismatch, "a key of untyped data must be a string or a scalar");
        Ok(scalar.ok_or_else(error)?.to_string())
    }

    #[inline(never)]
    fn untyped_array<D: Data>(&mut self, depth: Depth) -> Outcome<D> {
        let (depth, mut elements) = (self.nested(depth)?, Vec::new());
        let mut left = Left::default();
        let mut more = self.input.open(Bracket::Array, &mut left);
        while more {
            let within = |failure: Failure| failure.within(|| Segment::Index(elements.len()));
            let element = self.untyped(depth).map_err(within)?;
            elements.push(element);
            more = self.input.more(Bracket::Array, &mut left)?;
        }
        Ok(D::array(elements))
    }

    #[inline(never)]
    fn untyped_object<D: Data>(&mut self, depth: Depth) -> Outcome<D> {
        let (depth, mut object) = (self.nested(depth)?, D::Object::default());
        let mut left = Left::default();
        let mut more = self.input.open(Bracket::Object, &mut left);
        while more {
            self.untyped_entry::<D>(&mut object, depth)?;
            more = self.input.more(Bracket::Object, &mut left)?;
        }
        Ok(D::object(object))
    }

    #[inline]
    fn untyped_entry<D: Data>(&mut self, object: &mut D::Object, depth: Depth) -> Outcome {
        let start = self.input.offset();
        self.input.start_key()?;
        let is_text = self.input.peek() == Class::Text;
        let key = if is_text { self.owned_string() } else { self.scalar_key(depth) }?;
        self.input.end_key()?;
        let value = self.untyped(depth).map_err(|failure| self.under_key(failure, start, false))?;
        match D::add(object, key, value) {
            true if self.options.denies_repeated_keys => Err(self.repeated_map_key(start)),
            _ => Ok(()),
        }
    }
}
