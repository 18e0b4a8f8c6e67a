//! What schemas promise, held against the `jsonschema` crate and the decoder.

mod components;
mod defaults;
mod forms;
mod rules;
mod strict;

use rtype::schema::{self, Schema};
use rtype::{Reflect, Type};
use serde_json::Value;

fn tree(schema: &Schema) -> Value {
    schema.to_string().parse().unwrap()
}

fn reading<T: Reflect>() -> Value {
    tree(&schema::of::<T>().unwrap())
}

fn writing<T: Reflect>() -> Value {
    tree(&schema::for_writing(Type::of::<T>()).unwrap())
}

fn validator(schema: &Value) -> jsonschema::Validator {
    jsonschema::draft202012::options().should_validate_formats(true).build(schema).unwrap()
}

fn keys(object: &Value) -> Vec<&str> {
    let mut keys = Vec::from_iter(object.as_object().unwrap().keys().map(String::as_str));
    keys.sort_unstable();
    keys
}
