//! Values on their way between Rust and a script.

use std::rc::Rc;

use rhai::{Array, Dynamic, FnPtr, Map};
use rtype::{Any, Builder, Error, ErrorKind, Kind, Owned, Type, Value, ValueMut};

use crate::{Handle, Script, call};

/// What a script gets in place of a secret.
#[derive(Clone)]
pub(crate) struct Secret;

/// What pointers, trait objects and options lead to. Nothing for a `None`.
pub(crate) fn content(value: Value<'_>) -> Result<Option<Value<'_>>, Error> {
    match value.kind() {
        Kind::Option => value.option()?.map_or(Ok(None), content),
        Kind::Pointer => content(value.deref()?),
        Kind::Interface => value.deref().map_or(Ok(Some(value)), content),
        _ => Ok(Some(value)),
    }
}

/// What options lead to. Calls and edits see through pointers by themselves.
pub(crate) fn content_mut(value: ValueMut<'_>) -> Result<ValueMut<'_>, Error> {
    match value.kind() {
        Kind::Option => content_mut(value.option()?.ok_or_else(is_none)?),
        _ => Ok(value),
    }
}

pub(crate) fn is_none() -> Error {
    Error::new(ErrorKind::NotFound, "the option is `None`")
}

/// The value as one of Rhai's own, unless it has parts.
pub(crate) fn plain(value: Value<'_>) -> Result<Option<Dynamic>, Error> {
    let inner = content(value)?;
    if inner.unwrap_or(value).flags().is_secret() {
        return Ok(Some(Dynamic::from(Secret)));
    }
    let Some(value) = inner.filter(|it| !it.ty().is::<()>()) else {
        return Ok(Some(Dynamic::UNIT));
    };
    Ok(Some(match value.kind() {
        Kind::Bool => value.to_bool()?.into(),
        Kind::Char => value.to_char()?.into(),
        Kind::Str | Kind::String => value.as_str()?.into(),
        Kind::Enum if value.fields()?.len() == 0 => value.variant()?.name().into(),
        kind if kind.is_integer() => value.to_i64()?.into(),
        kind if kind.is_float() => value.to_f64()?.into(),
        _ => return Ok(None),
    }))
}

/// A value that Rust gives up: a plain one, or the handle of a new root.
pub(crate) fn to_script(value: Owned<'_>) -> Result<Dynamic, Error> {
    match plain(value.value())? {
        Some(plain) => Ok(plain),
        None => Ok(Dynamic::from(Handle::owning(value.into_any()?))),
    }
}

/// A copy of what Rust only lends. It is read-only unless the caller will take the changes back.
pub(crate) fn copy_to_script(value: Value<'_>, is_mutable: bool) -> Result<Dynamic, Error> {
    if let Some(plain) = plain(value)? {
        return Ok(plain);
    }
    if value.kind() == Kind::Slice {
        return value.elements()?.map(|it| copy_to_script(it, false)).collect();
    }
    Ok(Dynamic::from(Handle { is_mutable, ..Handle::owning(value.deep_clone()?) }))
}

/// A script's value as a `ty`.
pub(crate) fn from_script(script: &Rc<Script>, value: Dynamic, ty: Type) -> Result<Any, Error> {
    let (value, kind) = (value.flatten(), ty.kind());
    let is_closure = |ty: Type| ty.kind() == Kind::Func && !ty.is_sized();
    let target = if kind == Kind::Pointer { ty.element()? } else { ty };

    if let Some(handle) = value.read_lock::<Handle>() {
        let copy = handle.read(|it| {
            let found = [Some(it), content(it)?].into_iter().flatten().find(|it| it.ty() == ty);
            found.map(Value::deep_clone).transpose()
        })?;
        if let Some(copy) = copy {
            return Ok(copy);
        }
    }
    if let Some(closure) = value.read_lock::<FnPtr>().filter(|_| is_closure(target)) {
        return call::callback(script, closure.clone(), target)?.into_closure(ty);
    }
    match (value.as_int(), value.as_float()) {
        (Ok(int), _) if kind.is_integer() || kind.is_float() => return Value::of(&int).convert(ty),
        (_, Ok(float)) if kind == Kind::F32 => return Ok(Any::new(float as f32)),
        _ => {}
    }

    let mut builder = Builder::new(ty);
    let give = |part: &mut Builder, value| part.set(from_script(script, value, part.ty())?);
    match kind {
        Kind::F64 if value.is_float() => builder.set(value.cast::<f64>())?,
        Kind::Bool if value.is_bool() => builder.set(value.cast::<bool>())?,
        Kind::Char if value.is_char() => builder.set(value.cast::<char>())?,
        Kind::Option if value.is_unit() => return ty.default_value(),
        Kind::Pointer if target.kind() == Kind::Str && value.is_string() => {
            builder.set_parsed(&value.to_string())?;
        }
        Kind::Option | Kind::Pointer | Kind::Cell if target.is_sized() => {
            give(builder.inner()?, value)?
        }
        Kind::Enum if ty.result_parts().is_some() => give(builder.variant("Ok")?.field(0)?, value)?,
        Kind::Tuple if ty.is::<()>() => return Ok(Any::empty()),
        Kind::String | Kind::Enum | Kind::Opaque if value.is_string() => {
            builder.set_parsed(&value.to_string())?;
        }
        Kind::List | Kind::Array | Kind::Set if value.is_array() => {
            value.cast::<Array>().into_iter().try_for_each(|it| give(builder.push()?, it))?;
        }
        Kind::Struct | Kind::Map if value.is_map() => {
            for (key, value) in value.cast::<Map>() {
                match kind {
                    Kind::Map => give(builder.entry(ty.key()?.parse(&key)?)?, value)?,
                    _ => give(builder.field(key.as_str())?, value)?,
                }
            }
        }
        _ => {
            let found = match value.read_lock::<Handle>() {
                Some(handle) => handle.read(|it| Ok(it.ty().to_string()))?,
                None => script.engine.map_type_name(value.type_name()).to_owned(),
            };
            let message = format!("expected `{ty}`, found `{found}`");
            return Err(Error::new(ErrorKind::TypeMismatch, message));
        }
    }
    builder.build()
}
