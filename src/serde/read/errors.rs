//! Errors as a format makes them, in the words of serde's derive.

use core::fmt;

use ::serde::de::{self, Expected};

use crate::descriptor::attr::find_attr;
use crate::error::Reason;
use crate::wire::body::{Arrangement, Body};
use crate::wire::{Form, Model, Side};
use crate::{Error, Kind, Type};

#[cold]
pub(in crate::serde) fn fail<E: de::Error>(error: Error) -> E {
    match error.reason() {
        Some(Reason::MissingKey(key)) => E::missing_field(key),
        Some(Reason::RepeatedKey(key)) => E::duplicate_field(key),
        Some(Reason::UnknownKey(key, known)) => E::unknown_field(key, known),
        Some(Reason::UnknownVariant(name, known)) => E::unknown_variant(name, known),
        Some(&Reason::TooFew { expected, found }) => {
            E::invalid_length(found, &&*alloc::format!("{expected} elements"))
        }
        None => E::custom(crate::serde::worded(error)),
    }
}

/// Says that the path of `error` starts at a `ty`, and not at the start of the input.
#[cold]
pub(in crate::serde) fn inside(ty: Type, mut error: Error) -> Error {
    if !error.path().is_empty() {
        let path = core::mem::take(error.path_mut());
        let message = alloc::format!("in `{ty}`, at `{path}`: {}", error.message());
        error.set_message(message);
    }
    error
}

/// The error for a sequence that ends after `found` of the `expected` members of `body`.
#[cold]
pub(super) fn too_few<E: de::Error>(body: &Body, expected: usize, found: usize) -> E {
    let title = Expecting(body.ty, Some(body));
    if body.ty.kind() == Kind::Tuple || find_attr!(body.ty.declared(), Expecting(_)).is_some() {
        return E::invalid_length(found, &title);
    }
    let (title, ending): (&dyn Expected, _) = (&title, if expected == 1 { "" } else { "s" });
    E::invalid_length(found, &&*alloc::format!("{title} with {expected} element{ending}"))
}

/// Says what a visitor for `ty` expects.
pub(super) fn expecting(ty: Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    Expecting(ty, None).fmt(f)
}

/// A type, or one body of it. RON knows the map of a flattened struct by the first word.
pub(super) struct Expecting<'b>(pub(super) Type, pub(super) Option<&'b Body>);

impl Expected for Expecting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Model { ty, name, form, .. } = Model::of(self.0, Side::Read);
        if let Some(text) = find_attr!(ty.declared(), Expecting(_)) {
            return f.write_str(text);
        }
        match (form, self.1) {
            (Form::Struct(body), _) if ty.kind() == Kind::Tuple => match body.members.len() {
                0 => f.write_str("unit"),
                len => write!(f, "a tuple of size {len}"),
            },
            (Form::Struct(body), _) | (_, Some(body)) => match (body.arrangement, body.variant) {
                (Arrangement::Keyed, None) => write!(f, "struct {name}"),
                (Arrangement::Unit, None) => write!(f, "unit struct {name}"),
                (_, None) => write!(f, "tuple struct {name}"),
                (Arrangement::Keyed, Some(it)) => write!(f, "struct variant {name}::{}", it.name()),
                (Arrangement::Unit, Some(it)) => write!(f, "unit variant {name}::{}", it.name()),
                (_, Some(it)) => write!(f, "tuple variant {name}::{}", it.name()),
            },
            (Form::Enum(_), _) => write!(f, "enum {name}"),
            (Form::Array(_, len), _) => write!(f, "an array of length {len}"),
            (Form::Sequence(_), _) => f.write_str("a sequence"),
            (Form::Map { .. }, _) => f.write_str("a map"),
            _ => write!(f, "`{ty}`"),
        }
    }
}
