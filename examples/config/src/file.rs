//! The layer that comes from a file.

use std::path::Path;

use rtype::json::{Decoder, Object};
use rtype::{Any, Error, ErrorKind, ValueMut};

const STRICT: Decoder<'static> = Decoder::new().deny_unknown_keys(true);

pub fn merge(config: ValueMut<'_>, path: &Path) -> Result<(), Error> {
    let read = || std::fs::read_to_string(path);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("json") => STRICT.merge(config, &read()?),
        Some("toml") => STRICT.merge_value(config, &parse_toml(&read()?)?),
        _ => Err(Error::new(ErrorKind::Unsupported, "expected a name with `.toml` or `.json`")),
    }
}

fn parse_toml(text: &str) -> Result<Any, Error> {
    // The parser's own report quotes the line, which may hold a secret.
    let table = toml::from_str(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        Error::new(ErrorKind::Syntax, format!("at line {line}: {}", error.message()))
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
