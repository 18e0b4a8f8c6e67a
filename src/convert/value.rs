//! Making a value of one type from a value of another.

use alloc::vec::Vec;
use core::cell::Cell;

use super::number;
use super::rule::Rule;
use crate::descriptor::flag;
use crate::error::error;
use crate::value::build::assemble::wrong_length;
use crate::value::build::slot::{Filled, Slot};
use crate::value::place::Place;
use crate::{Any, Error, Kind, Segment, Type, Value};

/// A conversion recurses once for each level of either type.
const DEEPEST: usize = 256;

impl Value<'_> {
    /// A copy of the value as a `ty`, if nothing is lost but the last digits of a float.
    ///
    /// | from | to | if |
    /// | --- | --- | --- |
    /// | a number | an integer | it is whole and in range |
    /// | an integer | a float | it is exact |
    /// | a float | a float | it is in range |
    /// | a `char` or integer | an integer or `char` | the code is valid and in range |
    /// | text or bytes | text or bytes | text is UTF-8 |
    /// | an array, slice, list or set | the same kinds | the length fits, and members differ |
    /// | a map | a map | |
    /// | a struct or tuple | a struct or tuple | the fields have the same names, and are exported |
    /// | anything | a type that it [is assignable to](Type::is_assignable_to) | it has a [deep clone](Self::deep_clone) |
    ///
    /// Parts convert by the same rules. Pointers, cells and options are put on and taken off as
    /// needed, and validators run. If a secret lands where nothing marks it, all of the result is
    /// secret.
    ///
    /// ```
    /// use rtype::{Type, Value};
    ///
    /// let bytes = Value::of(&vec![1i64, 2]).convert(Type::of::<[u8; 2]>())?;
    /// assert_eq!(bytes.take::<[u8; 2]>()?, [1, 2]);
    ///
    /// let error = Value::of(&[1, 300]).convert(Type::of::<Vec<u8>>()).unwrap_err();
    /// assert_eq!(error.to_string(), "at `[1]`: 300 does not fit in `u8`; use a value in 0..=255");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// With the path of the part: `TypeMismatch` without a rule, `Overflow`, `Invalid`,
    /// `Duplicate`, `ReadOnly` for a private field on either side, or `TooDeep` past 256 levels.
    pub fn convert(self, ty: Type) -> Result<Any, Error> {
        let unmarks_secret = Cell::new(false);
        let conversion = Conversion { depth: 0, unmarks_secret: &unmarks_secret };
        Ok(Any::build(ty, |slot| conversion.part(self, slot))?.secret_if(unmarks_secret.get()))
    }
}

impl Type {
    /// Whether `value` [converts](Value::convert) to this type.
    ///
    /// ```
    /// let byte = rtype::Type::of::<u8>();
    /// assert!(byte.fits(&255) && byte.fits(&2.0));
    /// assert!(!byte.fits(&256) && !byte.fits(&2.5));
    /// ```
    pub fn fits<'v>(self, value: impl Into<Value<'v>>) -> bool {
        value.into().convert(self).is_ok()
    }
}

#[derive(Clone, Copy)]
struct Conversion<'c> {
    depth: usize,
    unmarks_secret: &'c Cell<bool>,
}

type Made<'s> = Result<Filled<'s>, Error>;

impl Conversion<'_> {
    fn part<'s>(mut self, value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
        if self.depth == DEEPEST {
            return Err(error!(TooDeep, "the value nests more than {DEEPEST} levels deep"));
        }
        self.depth += 1;
        value.0.tag().require_writable()?;
        if value.flags().is_secret() && !slot.tag().has(flag::SECRET) {
            self.unmarks_secret.set(true);
        }
        match Rule::between(value.ty(), slot.ty())? {
            Rule::Clone => slot.write(storable(value.deep_clone()?)?),
            Rule::Scalar => scalar(value, slot),
            Rule::Text => text(value, slot),
            Rule::Bytes => self.bytes(value, slot),
            Rule::Concrete | Rule::Unwrap(_) => self.unwrap(value, slot),
            Rule::Wrap(_) => slot.around(|slot| self.part(value, slot)),
            Rule::Payload(..) => match value.option()? {
                Some(payload) => slot.some(|slot| self.part(payload, slot)),
                None => slot.default(),
            },
            Rule::Elements(..) => self.elements(value, slot)?.validated(),
            Rule::Entries => self.entries(value, slot)?.validated(),
            Rule::Fields => self.fields(value, slot)?.validated(),
        }
    }

    fn unwrap<'s>(self, value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
        let is_none = || error!(TypeMismatch, "expected `{}`, found `None`", slot.ty());
        match value.kind() {
            Kind::Cell => self.part(value.borrow()?.value(), slot),
            Kind::Option => self.part(value.option()?.ok_or_else(is_none)?, slot),
            _ => self.part(value.deref()?, slot),
        }
    }

    fn bytes<'s>(self, text: Value<'_>, slot: Slot<'s>) -> Made<'s> {
        let bytes = text.as_bytes()?;
        if slot.ty().is::<Vec<u8>>() {
            return slot.write(bytes.to_vec());
        }
        self.elements(Value(Place::of(bytes).secret_if(text.flags().is_secret())), slot)
    }

    fn elements<'s>(self, value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
        let (ty, len) = (slot.ty(), value.len()?);
        if ty.kind() == Kind::Array && ty.array_len()? != len {
            return Err(value.0.tag().redact(wrong_length(ty, ty.array_len()?, len)));
        }
        let mut sequence = slot.sequence()?;
        sequence.reserve(value.0.run().map_or(0, |run| run.len))?;
        for (index, element) in value.elements()?.enumerate() {
            (sequence.push(|slot| self.part(element, slot)))
                .map_err(|error| error.within(Segment::Index(index)))?;
        }
        require_distinct(sequence.finish()?, len)
    }

    fn entries<'s>(self, value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
        let mut map = slot.default()?;
        for (key, part) in value.entries()? {
            (map.value_mut().0)
                .insert_entry_with(|slot| self.part(key, slot), |slot| self.part(part, slot))
                .map_err(|error| error.within(key.0.as_segment()))?;
        }
        require_distinct(map, value.len()?)
    }

    fn fields<'s>(self, value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
        let fields = slot.ty().fields();
        let mut partial = slot.record()?;
        for field in fields {
            (partial.fill(field.index(), |slot| self.part(value.field(field.name())?, slot)))
                .map_err(|error| error.within(Segment::field(field.name())))?;
        }
        partial.finish()
    }
}

/// `made` in the form to store: an `Any` goes into an `Any` as it is, so it must not hold another.
pub(super) fn storable(made: Any) -> Result<Any, Error> {
    if made.ty().is::<Any>() { made.take() } else { Ok(made) }
}

fn scalar<'s>(value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
    let scalar = value.0.scalar().ok_or_else(|| value.ty().is_not("a number"))?;
    (number::checked(scalar, slot.ty()).and_then(|scalar| slot.scalar(scalar)))
        .map_err(|error| value.0.tag().redact(error))
}

fn text<'s>(value: Value<'_>, slot: Slot<'s>) -> Made<'s> {
    let text = core::str::from_utf8(value.as_bytes()?).map_err(|error| {
        value.0.tag().redact(error!(Invalid, "the bytes are not text: {error}"))
    })?;
    slot.text(text.into())
}

/// That no two of the `len` members or keys became one.
fn require_distinct(collection: Filled<'_>, len: usize) -> Made<'_> {
    let value = collection.value();
    if value.len()? < len {
        return Err(error!(Duplicate, "two members or keys are equal in a `{}`", value.ty()));
    }
    Ok(collection)
}
