//! Run-time types and values from the way that the Go cases spell them.

use rtype::{Any, Error, FieldSpec, Kind, TagString, Type, ValueMut};
use serde_json::Value as Json;

/// The type that a case's `type` describes.
pub fn go_type(spelled: &Json) -> Type {
    let made = if let Some(name) = spelled.as_str() {
        Ok(scalar_type(name))
    } else if let Some(element) = spelled.get("array") {
        Type::array_of(go_type(element), number(&spelled["len"]))
    } else if let Some(element) = spelled.get("list") {
        Type::list_of(go_type(element))
    } else if let Some(payload) = spelled.get("option") {
        Type::option_of(go_type(payload))
    } else if let Some(value) = spelled.get("map") {
        Type::map_of(Type::of::<String>(), go_type(value))
    } else {
        let name = spelled["name"].as_str().unwrap_or("Anonymous");
        Type::struct_of(name, list(&spelled["struct"]).iter().map(field))
    };
    made.unwrap_or_else(|error| panic!("{spelled}: {error}"))
}

/// The value of type `ty` that a case's `value` describes.
pub fn go_value(ty: Type, spelled: &Json) -> Any {
    make(ty, spelled).unwrap_or_else(|error| panic!("{spelled} as `{ty}`: {error}"))
}

pub fn scalar_type(name: &str) -> Type {
    macro_rules! named {
        ($($ty:ident)*) => {
            match name {
                "string" => Type::of::<String>(),
                $(stringify!($ty) => Type::of::<$ty>(),)*
                _ => panic!("`{name}` is no scalar"),
            }
        };
    }
    named!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64)
}

pub fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap_or_else(|| panic!("{json} is no array"))
}

pub fn number(json: &Json) -> usize {
    json.as_u64().unwrap_or_else(|| panic!("{json} is no count")).try_into().unwrap()
}

fn field(spelled: &Json) -> FieldSpec {
    let field = FieldSpec::new(spelled["name"].as_str().unwrap(), go_type(&spelled["type"]))
        .tags(TagString::new(spelled["tag"].as_str().unwrap_or("")));
    let field = if spelled["embedded"] == true { field.embedded() } else { field };
    if spelled["private"] == true { field.private() } else { field }
}

fn make(ty: Type, spelled: &Json) -> Result<Any, Error> {
    let mut value = ty.default_value()?;
    fill(value.value_mut(), spelled)?;
    Ok(value)
}

fn fill(mut target: ValueMut<'_>, spelled: &Json) -> Result<(), Error> {
    let bits = |hex: &str| u64::from_str_radix(hex.trim_start_matches("0x"), 16).unwrap();
    let ty = target.ty();
    match (ty.kind(), spelled) {
        (Kind::Option, Json::Null) => Ok(()),
        (Kind::Option, _) => fill(target.some_or_default()?, spelled),
        (Kind::F32, Json::String(hex)) => target.set(f32::from_bits(bits(hex).try_into().unwrap())),
        (Kind::F64, Json::String(hex)) => target.set(f64::from_bits(bits(hex))),
        (_, Json::String(text)) => target.set_parsed(text),
        (_, Json::Bool(value)) => target.set_bool(*value),
        (Kind::List, Json::Array(items)) => {
            items.iter().try_for_each(|item| target.push(make(ty.element()?, item)?))
        }
        (Kind::Array, Json::Array(items)) => {
            target.elements()?.zip(items).try_for_each(|(element, item)| fill(element, item))
        }
        (Kind::Struct, Json::Array(items)) => {
            target.fields()?.zip(items).try_for_each(|((_, field), item)| fill(field, item))
        }
        (Kind::Map, Json::Object(entries)) => entries.iter().try_for_each(|(key, value)| {
            target.insert_entry(key.clone(), make(ty.element()?, value)?).map(drop)
        }),
        _ => panic!("{spelled} does not spell a `{ty}`"),
    }
}
