//! Calls from a script to Rust, and back.

use std::iter::successors;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use rhai::{Array, Dynamic, FnPtr};
use rtype::{
    Args, Error, ErrorKind, Func, Kind, Location, Method, Native, Owned, Passing, Type, Value,
};

use crate::convert::{
    content, content_mut, copy_to_script, from_script, is_none, plain, to_script,
};
use crate::lend::{Lent, Part, Request, lend};
use crate::{Handle, Script};

/// Rhai's own limit starts again in each callback, so it cannot protect the stack.
const DEEPEST_CALLS: usize = 8;

/// Unwinds from a callback that failed, through the method that called it.
struct Failed(Error);

/// A part that a method returned by reference, until the borrow is over and its path can be found.
#[derive(Clone)]
struct Borrowed {
    location: Location,
    is_mutable: bool,
}

/// `this.name(arguments)`.
pub(crate) fn method(
    script: &Rc<Script>,
    this: &Handle,
    name: &str,
    mut arguments: Array,
) -> Result<Dynamic, Error> {
    let found = this.read(|value| {
        let layers = successors(Some(value), |it| it.deref().ok().or_else(|| it.option().ok()?));
        let found = layers.flat_map(|it| it.ty().methods()).find(|method| method.name() == name);
        let innermost = content(value)?.ok_or_else(is_none)?;
        found.map_or_else(|| innermost.method(name).map(|bound| bound.method()), Ok)
    });
    match (found, name, &mut arguments[..]) {
        (Ok(method), ..) => {
            arguments.insert(0, Dynamic::from(this.clone()));
            call(script, method, arguments)
        }
        (_, "len", []) => this.len().map(Dynamic::from),
        (_, "push", [element]) => {
            let ty = this.read(|list| content(list)?.unwrap_or(list).ty().element())?;
            let element = from_script(script, element.take(), ty)?;
            this.write(|list| content_mut(list)?.push(element)).map(Dynamic::from)
        }
        (Err(error), ..) => Err(error),
    }
}

fn call(script: &Rc<Script>, method: Method, arguments: Array) -> Result<Dynamic, Error> {
    let inputs = method.signature().inputs();
    if arguments.len() != inputs.len() {
        let message = format!("`{method}` cannot take {} arguments", arguments.len() - 1);
        return Err(Error::new(ErrorKind::TypeMismatch, message));
    }

    // A handle is lent to a parameter that borrows. All else is converted first.
    let (mut handles, mut values) = (Vec::new(), Vec::new());
    for (position, (argument, input)) in arguments.into_iter().zip(inputs).enumerate() {
        let argument = argument.flatten();
        if argument.is::<Handle>() && input.passing() != Passing::Value {
            handles.push((position, argument.cast::<Handle>(), input.passing() == Passing::Mut));
            values.push(None);
            continue;
        }
        let ty = input.owned_type().unwrap_or(input.ty());
        values.push(Some(from_script(script, argument, ty).map_err(|error| {
            Error::new(error.kind(), format_args!("`{input}` of `{}`: {error}", method.name()))
        })?));
    }
    let mut requests = Vec::new();
    for &(position, ref handle, is_exclusive) in &handles {
        if is_exclusive {
            handle.require_mutable()?;
        }
        requests.push(Request { position, handle, is_exclusive });
    }

    lend(requests, |mut lent| {
        lent.sort_by_key(|(request, _)| request.position);
        let result = {
            let (mut args, mut parts) = (Args::new(), lent.iter_mut());
            for value in &mut values {
                match value.take() {
                    Some(value) => args.push(value),
                    None => match &mut parts.next().expect("each handle is lent").1 {
                        Part::Shared(part) => args.push(*part),
                        Part::Exclusive(part) => args.push(part.reborrow()),
                    },
                }
            }
            let result = catching(script, || method.call(&mut args))?;
            let result = result.into_result().map_err(|error| failure(error.value()))?;
            match result.value().flags().is_exact() {
                true => to_script(result)?,
                false => borrowed(result.value())?,
            }
        };
        with_handles(result, &lent)
    })
}

/// Runs a method, and gives the error of a callback that fails in it.
fn catching<T>(script: &Script, run: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let depth = script.calls.get();
    if depth == DEEPEST_CALLS {
        return Err(Error::new(ErrorKind::TooDeep, "callbacks are nested too deeply"));
    }
    script.calls.set(depth + 1);
    let result = catch_unwind(AssertUnwindSafe(run));
    script.calls.set(depth);
    result.unwrap_or_else(|payload| match payload.downcast::<Failed>() {
        Ok(failed) => Err(failed.0),
        Err(panic) => resume_unwind(panic),
    })
}

/// What a method's `Err` says.
fn failure(error: Value<'_>) -> Error {
    let text = match content(error).ok().flatten().unwrap_or(error).native_display() {
        Ok(text) if !error.flags().is_secret() => text.to_string(),
        _ => format!("{error:?}"),
    };
    Error::new(ErrorKind::Invalid, text)
}

/// A result that may borrow, with a [`Borrowed`] for each reference to a value with parts.
fn borrowed(value: Value<'_>) -> Result<Dynamic, Error> {
    if let Some(plain) = plain(value)? {
        return Ok(plain);
    }
    match value.kind() {
        Kind::Pointer => {
            // Of the two kinds of reference, only a shared one can be cloned.
            let is_shared = value.ty().has(Native::Clone);
            match value.deref()? {
                slice if slice.kind() == Kind::Slice => {
                    slice.elements()?.map(|it| part(it, !is_shared)).collect()
                }
                target => part(target, !is_shared),
            }
        }
        Kind::Option => value.option()?.map_or(Ok(Dynamic::UNIT), borrowed),
        Kind::List | Kind::Array => value.elements()?.map(borrowed).collect(),
        Kind::Tuple => value.fields()?.map(|(_, it)| borrowed(it)).collect(),
        _ => copy_to_script(value, false),
    }
}

fn part(value: Value<'_>, is_mutable: bool) -> Result<Dynamic, Error> {
    let located = || Dynamic::from(Borrowed { location: value.location(), is_mutable });
    Ok(plain(value)?.unwrap_or_else(located))
}

/// Puts a handle in the place of each [`Borrowed`].
fn with_handles(result: Dynamic, lent: &Lent<'_, '_>) -> Result<Dynamic, Error> {
    if result.is_array() {
        return result.cast::<Array>().into_iter().map(|it| with_handles(it, lent)).collect();
    }
    let Borrowed { location, is_mutable } = match result.try_cast_result() {
        Ok(borrowed) => borrowed,
        Err(other) => return Ok(other),
    };
    let handle = lent.iter().find_map(|(request, part)| {
        let mut handle = Handle { is_mutable, ..request.handle.clone() };
        handle.path.extend(part.value().path_to(location).ok()?.segments().cloned());
        Some(Dynamic::from(handle))
    });
    let message = "the result refers to no part of the arguments; return an owned value";
    handle.ok_or_else(|| Error::new(ErrorKind::NotFound, message))
}

/// A script's closure, as a function with the signature of `ty`.
pub(crate) fn callback(script: &Rc<Script>, closure: FnPtr, ty: Type) -> Result<Func, Error> {
    let script = script.clone();
    Func::dynamic(ty, move |args| match call_back(&script, &closure, ty, args) {
        // Where no call of the script's is there to catch it, the error becomes a panic.
        Err(error) if script.calls.get() > 0 => resume_unwind(Box::new(Failed(error))),
        result => result,
    })
}

fn call_back<'a>(
    script: &Rc<Script>,
    closure: &FnPtr,
    ty: Type,
    mut args: Args<'a>,
) -> Result<Owned<'a>, Error> {
    let signature = ty.signature()?;
    let mut arguments = Array::new();
    for (at, input) in signature.inputs().iter().enumerate() {
        arguments.push(match args.take(at) {
            Some(owned) => to_script(owned)?,
            None => {
                let value = args.get(at).expect("the call checked the count");
                copy_to_script(value, input.passing() == Passing::Mut)?
            }
        });
    }
    exchange(&arguments, &mut args)?;
    let result = closure.call::<Dynamic>(&script.engine, &script.ast, arguments.clone());
    exchange(&arguments, &mut args)?;
    let result = result.map_err(|error| Error::new(ErrorKind::Invalid, error))?;
    from_script(script, result, signature.output()).map(Owned::from)
}

/// Swaps each `&mut` argument with its copy, so that the script changes the real one.
fn exchange(copies: &Array, args: &mut Args<'_>) -> Result<(), Error> {
    for (at, copy) in copies.iter().enumerate() {
        // An owned argument has been taken, and has left `()`.
        if let (Some(copy), Some(mut value)) = (copy.read_lock::<Handle>(), args.get_mut(at))
            && !value.ty().is::<()>()
        {
            value.swap(copy.borrow_mut()?.value_mut())?;
        }
    }
    Ok(())
}
