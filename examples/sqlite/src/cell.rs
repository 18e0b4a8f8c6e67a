//! Between the value of a field and the cell that stores it.

use rtype::{Any, Builder, Error, ErrorKind, Kind, Native, Type, Value};
use rusqlite::types::{Type as Class, Value as Cell};

/// How the values of `ty` are stored.
fn class(ty: Type) -> Result<Class, Error> {
    Ok(match ty.kind() {
        Kind::Option | Kind::Pointer => class(ty.element()?)?,
        kind if kind.is_integer() || kind == Kind::Bool => Class::Integer,
        kind if kind.is_float() => Class::Real,
        Kind::Array | Kind::Slice | Kind::List if ty.element()?.is::<u8>() => Class::Blob,
        Kind::Str => Class::Text,
        _ if has_text_form(ty) => Class::Text,
        Kind::Enum if ty.variants().all(|variant| variant.fields().len() == 0) => Class::Text,
        _ => {
            let message = format!("a `{ty}` fits no column; leave it out with `db = \"-\"`");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    })
}

fn has_text_form(ty: Type) -> bool {
    ty.has(Native::Display) && ty.has(Native::FromStr)
}

/// The SQL type of a column for `ty`.
pub fn declaration(ty: Type) -> Result<String, Error> {
    let constraint = if ty.kind() == Kind::Option { "" } else { " NOT NULL" };
    Ok(class(ty)?.to_string().to_uppercase() + constraint)
}

pub fn write(value: Value<'_>) -> Result<Cell, Error> {
    Ok(match (value.kind(), class(value.ty())?) {
        (Kind::Option, _) => value.option()?.map_or(Ok(Cell::Null), write)?,
        (Kind::Pointer, _) => write(value.deref()?)?,
        (Kind::Bool, _) => value.to_bool()?.into(),
        (_, Class::Integer) => value.to_i64()?.into(),
        (_, Class::Real) if value.to_f64()?.is_nan() => {
            return Err(Error::new(ErrorKind::Invalid, "SQLite would store NaN as NULL"));
        }
        (_, Class::Real) => value.to_f64()?.into(),
        (_, Class::Blob) => value.convert(Type::of::<Vec<u8>>())?.take::<Vec<u8>>()?.into(),
        (Kind::Enum, _) if !has_text_form(value.ty()) => value.variant()?.name().to_owned().into(),
        _ => value.native_display()?.to_string().into(),
    })
}

pub fn read(cell: Cell, ty: Type) -> Result<Any, Error> {
    match (cell, ty.kind()) {
        (Cell::Null, Kind::Option | Kind::Interface) => ty.default_value(),
        (Cell::Null, _) => {
            let message = format!("expected `{ty}`, found NULL; make the field an `Option`");
            Err(Error::new(ErrorKind::TypeMismatch, message))
        }
        (cell, Kind::Option | Kind::Pointer) if ty.element()?.is_sized() => {
            let mut wrapper = Builder::new(ty);
            wrapper.inner()?.set(read(cell, ty.element()?)?)?;
            wrapper.build()
        }
        (Cell::Integer(bit @ (0 | 1)), Kind::Bool) => Ok(Any::new(bit == 1)),
        (Cell::Integer(number), _) => Value::of(&number).convert(ty),
        (Cell::Real(number), _) => Value::of(&number).convert(ty),
        (Cell::Blob(bytes), _) => Value::of(&bytes).convert(ty),
        (Cell::Text(text), _) => ty.parse(&text),
    }
}

/// The type that holds each of `cells`. SQLite's columns have none: only their values do.
pub fn common_type<'c>(cells: impl Iterator<Item = &'c Cell> + Clone) -> Result<Type, Error> {
    let mut types = cells.clone().filter_map(|cell| match cell {
        Cell::Null => None,
        Cell::Integer(_) => Some(Type::of::<i64>()),
        Cell::Real(_) => Some(Type::of::<f64>()),
        Cell::Text(_) => Some(Type::of::<String>()),
        Cell::Blob(_) => Some(Type::of::<Vec<u8>>()),
    });
    match types.next().filter(|&first| types.all(|other| other == first)) {
        None => Ok(Type::of::<Any>()),
        Some(ty) if cells.into_iter().any(|cell| *cell == Cell::Null) => Type::option_of(ty),
        Some(ty) => Ok(ty),
    }
}
