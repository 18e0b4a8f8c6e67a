//! Reading JSON of no particular type into an [`Any`].

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::failure::{Failure, Outcome};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::format::{Bracket, Class, Format, Number, Scan, Source};
use crate::error::error;
use crate::untyped::{Gathering, Raw};
use crate::value::scalar::Scalar;
use crate::{Any, Segment};

impl<F: Format> Parser<'_, '_, F> {
    pub(in crate::codec) fn untyped_from(&mut self, site: Site, depth: Depth) -> Outcome<Any> {
        let Site::Entries { first, .. } = site else { return self.untyped(depth) };
        let mut object = Gathering::default();
        self.share_entries(first, |this| this.untyped_entry(&mut object, depth))?;
        Ok(Any::new(object.finish()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn untyped(&mut self, depth: Depth) -> Outcome<Any> {
        match self.input.peek() {
            Class::Array => self.untyped_array(depth),
            Class::Object => self.untyped_object(depth),
            first => self.untyped_scalar(first),
        }
    }

    #[inline]
    fn untyped_scalar(&mut self, class: Class) -> Outcome<Any> {
        if let Some(bytes) = self.input.bytes() {
            return Ok(Any::new(Vec::from_iter(
                bytes.iter().map(|&byte| Any::new(i64::from(byte))),
            )));
        }
        match class {
            Class::Text => Ok(Any::new(self.owned_string()?)),
            Class::Number => match self.scanner.signed::<i64>(self.input.offset()) {
                Some((integer, end)) => {
                    self.input.seek(end);
                    Ok(Any::new(integer))
                }
                None => self.untyped_number(),
            },
            _ if self.input.null() => Ok(Any::empty()),
            _ => {
                Ok(Any::new(self.input.boolean().ok_or_else(|| self.input.unexpected("a value"))?))
            }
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

    fn untyped_number(&mut self) -> Outcome<Any> {
        let start = self.input.offset();
        if let Some((float, end)) = self.scanner.fraction(start) {
            self.input.seek(end);
            return Ok(Any::new(float));
        }
        let narrowest = |digits: &str| {
            (digits.parse::<i64>().map(Any::new))
                .or_else(|_| digits.parse::<u64>().map(Any::new))
                .or_else(|_| digits.parse::<i128>().map(Any::new))
                .or_else(|_| digits.parse::<u128>().map(Any::new))
                .unwrap_or_else(|_| Any::new(Raw(digits.into())))
        };
        Ok(match self.input.number()? {
            Number::Fraction(_, float) if !float.is_finite() => {
                return Err(
                    self.fail(start, || error!(Overflow, "the number does not fit in `f64`"))
                );
            }
            Number::Fraction(_, float) | Number::Binary(Scalar::F64(float)) => Any::new(float),
            Number::Binary(Scalar::F32(float)) => Any::new(f64::from(float)),
            Number::Integer(digits) => narrowest(digits),
            Number::Binary(integer) => {
                integer.integer::<i64>().map_or_else(|| narrowest(&integer.to_string()), Any::new)
            }
        })
    }

    /// The text of a key that is a number or boolean.
    #[cold]
    fn scalar_key(&mut self, depth: Depth) -> Outcome<String> {
        let scalar = self.untyped(depth)?.value().0.scalar();
        let error = || error!(TypeMismatch, "a key of untyped data must be a string or a scalar");
        Ok(scalar.ok_or_else(error)?.to_string())
    }

    #[inline(never)]
    fn untyped_array(&mut self, depth: Depth) -> Outcome<Any> {
        let (depth, mut elements) = (self.nested(depth)?, Vec::new());
        let mut more = self.input.open(Bracket::Array);
        while more {
            let within = |failure: Failure| failure.within(|| Segment::Index(elements.len()));
            let element = self.untyped(depth).map_err(within)?;
            elements.push(element);
            more = self.input.more(Bracket::Array)?;
        }
        Ok(Any::new(elements))
    }

    #[inline(never)]
    fn untyped_object(&mut self, depth: Depth) -> Outcome<Any> {
        let (depth, mut object) = (self.nested(depth)?, Gathering::default());
        let mut more = self.input.open(Bracket::Object);
        while more {
            self.untyped_entry(&mut object, depth)?;
            more = self.input.more(Bracket::Object)?;
        }
        Ok(Any::new(object.finish()))
    }

    #[inline]
    fn untyped_entry(&mut self, object: &mut Gathering, depth: Depth) -> Outcome {
        let start = self.input.offset();
        self.input.start_key()?;
        let is_text = self.input.peek() == Class::Text;
        let key = if is_text { self.owned_string() } else { self.scalar_key(depth) }?;
        self.input.end_key()?;
        let value = self.untyped(depth).map_err(|failure| self.under_key(failure, start, false))?;
        match object.add(key, value) {
            Some(_) if self.options.denies_repeated_keys => Err(self.repeated_map_key(start)),
            _ => Ok(()),
        }
    }
}
