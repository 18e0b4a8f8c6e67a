//! Which types can be the keys of a run-time map, and their order.

use alloc::string::ToString;
use core::cmp::Ordering;

use crate::descriptor::record::Record;
use crate::descriptor::shape::Shape;
use crate::error::error;
use crate::value::place::{Place, Shared};
use crate::value::scalar::Scalar;
use crate::{Error, Type, Value};

/// That [`compare`] is a total order on the values of `key`, and recurses only so deep.
pub(super) fn require_ordered(key: Type) -> Result<(), Error> {
    match key.reachable().into_iter().find(|&part| !has_order(part)) {
        None => Ok(()),
        Some(part) => Err(error!(
            Unsupported,
            "a `{part}` cannot be in the key of a run-time map; use integers, text, or tuples, structs and enums of them"
        )),
    }
}

/// Whether `ty` has an order, given that its parts have one.
fn has_order(ty: Type) -> bool {
    let skips_nothing = |record: &Record| record.all.len() == record.fields().len();
    match ty.shape() {
        Shape::Scalar => !ty.kind().is_float(),
        Shape::NonZero | Shape::Str | Shape::String | Shape::Array { .. } | Shape::Option(_) => {
            true
        }
        Shape::Struct(record) => skips_nothing(record),
        Shape::Enum(shape) => shape.variants.iter().all(|variant| skips_nothing(&variant.record)),
        // A record behind an indirection could hold itself, to any depth.
        Shape::Slice(_) | Shape::Vec(_) | Shape::Pointer(_) => ty.held().is_some_and(|held| {
            matches!(held.shape(), Shape::Scalar | Shape::Str | Shape::String | Shape::Slice(_))
        }),
        Shape::Opaque => ty.0.natives.display.is_some() && ty.0.natives.parse.is_some(),
        _ => false,
    }
}

/// The order that `#[derive(Ord)]` gives. An opaque value goes by its text.
pub(super) fn compare(a: Place<'_, Shared>, b: Place<'_, Shared>) -> Ordering {
    match a.shape() {
        Shape::Str | Shape::String => a.text().cmp(&b.text()),
        Shape::Scalar | Shape::NonZero => a.scalar().map(rank).cmp(&b.scalar().map(rank)),
        Shape::Struct(_) | Shape::Enum(_) => {
            (a.variant_index().cmp(&b.variant_index())).then_with(|| in_turn(fields(a), fields(b)))
        }
        Shape::Option(_) => in_turn(a.payload(), b.payload()),
        Shape::Pointer(_) => in_turn(a.target(), b.target()),
        Shape::Opaque => {
            let text = |key| Value(key).native_display().ok().map(|text| text.to_string());
            text(a).cmp(&text(b))
        }
        _ => in_turn(a.elements().into_iter().flatten(), b.elements().into_iter().flatten()),
    }
}

fn fields(record: Place<'_, Shared>) -> impl Iterator<Item = Place<'_, Shared>> {
    record.fields().into_iter().flatten().map(|(_, field)| field)
}

/// A number that sorts as the scalar does among those of its type.
fn rank(scalar: Scalar) -> u128 {
    match scalar {
        Scalar::Bool(value) => value.into(),
        Scalar::Char(value) => value.into(),
        Scalar::Signed(value) => value.abs_diff(i128::MIN),
        Scalar::Unsigned(value) => value,
        Scalar::F32(_) | Scalar::F64(_) => unreachable!("floats are refused as keys"),
    }
}

/// The first difference decides, and then the length.
fn in_turn<'a, 'b>(
    a: impl IntoIterator<Item = Place<'a, Shared>>,
    b: impl IntoIterator<Item = Place<'b, Shared>>,
) -> Ordering {
    let mut b = b.into_iter();
    a.into_iter()
        .map(|a| b.next().map_or(Ordering::Greater, |b| compare(a, b)))
        .find(|order| order.is_ne())
        .unwrap_or_else(|| b.next().map_or(Ordering::Equal, |_| Ordering::Less))
}
