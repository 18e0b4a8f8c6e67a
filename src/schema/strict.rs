//! The subset of JSON Schema that the structured output of language models takes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

use super::Schema;
use super::generator::MOST_LAYERS;
use super::keys::choice;
use crate::json::{Object, Raw};
use crate::wire::{Body, Form, Model, Side};
use crate::{Any, Error, ErrorKind, Type};

/// Padded base64 whose spare bits are zero.
pub(super) const BASE64: &str =
    "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$";

/// Each flattened enum or option multiplies the objects that are spelled out.
const MOST_COMBINATIONS: usize = 1000;

const DESCRIBE: &str = "`#[reflect(attr = rtype::wire::Like::of::<T>())]`";

pub(super) fn has_format(format: &str) -> bool {
    matches!(format, "date-time" | "date" | "time" | "duration" | "uuid" | "ipv4" | "ipv6")
}

/// What `ty` wraps or stands for, since the root may not be a reference.
pub(super) fn root(ty: Type) -> Type {
    let inner = |model: &&'static Model| model.described_as().or_else(|| model.layers().nth(1));
    let layers = core::iter::successors(Some(Model::of(ty, Side::Read)), inner);
    layers.take(MOST_LAYERS).last().map_or(ty, Model::ty)
}

pub(super) fn as_root(ty: Type, schema: Object) -> Result<Object, Error> {
    match schema.get("properties") {
        Some(_) => Ok(schema),
        None => Err(refusal(
            format_args!("`{ty}` at its root, which must be one object"),
            "make it a field of a struct",
        )),
    }
}

/// An object that has exactly these keys. Of equal keys the first counts.
pub(super) fn object(entries: Vec<(String, Raw)>) -> Object {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for (key, schema) in entries {
        if properties.get(&key).is_none() {
            properties.insert(key.clone(), Any::new(schema));
            required.push(key);
        }
    }
    object! {
        "type": "object", "properties": properties, "required": required, "additionalProperties": false,
    }
}

pub(super) fn any_of(alternatives: Vec<Object>) -> Result<Object, Error> {
    match alternatives.is_empty() {
        true => Err(refusal("an enum with no variant that can be read", "skip the field")),
        false => Ok(choice("anyOf", alternatives)),
    }
}

/// The subset has one schema for all items of an array.
pub(super) fn tuple(body: &Body, mut items: Vec<Object>) -> Result<Object, Error> {
    let texts = items.iter().map(Schema::new).collect::<Result<Vec<_>, _>>()?;
    if texts.iter().any(|text| *text != texts[0]) {
        let what = format!("`{}`, whose fields differ and have no names", body.title());
        return Err(refusal(what, "use named fields"));
    }
    let (len, item) = (items.len(), items.pop().unwrap_or_else(|| object! { "type": "null" }));
    Ok(object! { "type": "array", "items": item, "minItems": len, "maxItems": len })
}

pub(super) fn allow_combinations(count: usize) -> Result<(), Error> {
    match count {
        0..=MOST_COMBINATIONS => Ok(()),
        _ => Err(refusal(
            format_args!("over {MOST_COMBINATIONS} combinations of flattened enums and options"),
            "give some of them a key",
        )),
    }
}

pub(super) fn cannot_express(model: &Model) -> Error {
    let ty = model.ty();
    match model.form() {
        Form::Map { .. } => refusal(
            format_args!("the map `{ty}`"),
            "use a list of structs that have a key and a value",
        ),
        Form::Serde(_) => lacks_description(ty.name()),
        _ => refusal(
            format_args!("`{ty}`, which can hold anything"),
            format_args!("use a struct or enum, or describe the field with {DESCRIBE}"),
        ),
    }
}

pub(super) fn lacks_description(owner: &str) -> Error {
    refusal(
        format_args!("the serde code of `{owner}`"),
        format_args!("describe it with {DESCRIBE}"),
    )
}

pub(super) fn has_open_keys() -> Error {
    refusal(
        "an object with keys that are not known, from a flattened map, untyped data or serde code",
        format_args!("flatten a struct, or describe the part with {DESCRIBE}"),
    )
}

pub(super) fn cannot_state_rule() -> Error {
    refusal("the rule that this field declares", "check it with `#[reflect(validate = ..)]`")
}

fn refusal(what: impl Display, fix: impl Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("a strict schema cannot express {what}; {fix}"))
}
