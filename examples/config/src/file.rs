//! The layer that comes from a file.

use std::path::Path;

use rtype::json::{Decoder, Object};
use rtype::{Any, Error, ErrorKind, ValueMut};

const DECODER: Decoder<'static> = Decoder::new().deny_unknown_keys(true).allow_comments(true);

pub fn merge(config: ValueMut<'_>, path: &Path) -> Result<(), Error> {
    let read = || std::fs::read_to_string(path);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("json") => DECODER.merge(config, &read()?),
        Some("toml") => DECODER.merge_value(config, &parse_toml(&read()?)?),
        _ => Err(Error::new(ErrorKind::Unsupported, "expected a name with `.toml` or `.json`")),
    }
}

fn parse_toml(text: &str) -> Result<Any, Error> {
    // The parser's own report quotes the line, which may hold a secret.
    let table = toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.split('\n').count();
        let column = 1 + before.chars().rev().take_while(|&it| it != '\n').count();
        let message = format!("at line {line}, column {column}: {}", error.message());
        Error::new(ErrorKind::Syntax, message)
    })?;
    Ok(untyped(toml::Value::Table(table)))
}

fn untyped(value: toml::Value) -> Any {
    match value {
        toml::Value::Boolean(flag) => Any::new(flag),
        toml::Value::Integer(number) => Any::new(number),
        toml::Value::Float(number) => Any::new(number),
        toml::Value::String(text) => Any::new(text),
        toml::Value::Datetime(time) => Any::new(time.to_string()),
        toml::Value::Array(items) => Any::new(Vec::from_iter(items.into_iter().map(untyped))),
        toml::Value::Table(table) => {
            Any::new(Object::from_iter(table.into_iter().map(|(key, it)| (key, untyped(it)))))
        }
    }
}
