//! An inspector in the terminal for a live value.

pub mod scene;

use std::fs;
use std::io::{self, BufRead, Write};

use rtype::json::{self, Decoder, Raw};
use rtype::{Any, Args, Error, ErrorKind, Kind, Patch, Path, Recorder, Reflect, Registry};
use rtype::{Segment, Type, Value, ValueMut, Walk};

const HELP: &str = "\
list [PATH]                   show the parts and methods of a value
get [PATH]                    show it whole
set [PATH] = JSON             replace it, or add it to a map
add [PATH] = TYPE             add the default of a registered type to a list
remove PATH[INDEX]            take an element out of a list
call [PATH.]METHOD(JSON, ..)  call one of its methods
layout [PATH]                 show the bytes of its type
diff                          show all changes so far
undo, redo                    take back the last change, or make it again
save FILE, load FILE          write or read the whole value as JSON
quit";

/// The least and the greatest value of a number, as in `#[reflect(attr = Limits(0.0, 1.0))]`.
#[derive(Reflect)]
pub struct Limits(pub f64, pub f64);

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Runs the commands in `input` on `value`, until `quit` or the end. The `registry` has the types
/// that can be added or loaded.
///
/// ```
/// let mut pair = (1, 2);
/// let (value, registry) = (rtype::ValueMut::of(&mut pair), rtype::Registry::new());
/// let mut output = Vec::new();
/// rtype_inspector::inspect(value, &registry, "", &b"set 1 = 5"[..], &mut output)?;
/// assert_eq!((pair, &output[..]), ((1, 5), &b"~ 1: 2 -> 5\n"[..]));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If reading or writing fails. A command that fails prints its error.
pub fn inspect(
    value: ValueMut<'_>,
    registry: &Registry,
    prompt: &str,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut inspector = Inspector { value, registry, done: Vec::new(), undone: Vec::new() };
    let mut lines = input.split(b'\n');
    loop {
        write!(output, "{prompt}")?;
        output.flush()?;
        let Some(line) = lines.next().transpose()? else { return Ok(()) };
        let Ok(line) = String::from_utf8(line) else {
            writeln!(output, "error: the line is not UTF-8")?;
            continue;
        };
        match line.trim_start_matches('\u{feff}').trim() {
            "" => {}
            "quit" => return Ok(()),
            line => match inspector.run(line) {
                Ok(answer) => writeln!(output, "{}", answer.trim_end())?,
                Err(error) => writeln!(output, "error: {error}")?,
            },
        }
    }
}

struct Inspector<'a> {
    value: ValueMut<'a>,
    registry: &'a Registry,
    /// What each command changed, the latest last.
    done: Vec<Patch>,
    undone: Vec<Patch>,
}

impl Inspector<'_> {
    fn run(&mut self, line: &str) -> Result<String> {
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (value, registry) = (self.value.value(), self.registry);
        match (command, rest.trim()) {
            ("help", "") => Ok(HELP.into()),
            ("list", path) => value.with_at(path, list)?,
            ("get", path) => Ok(value.with_at(path, |part| format!("{part:#?}"))?),
            ("layout", path) => Ok(value.with_at(path, |it| it.ty().layout_picture().to_string())?),
            ("set", rest) => {
                let (path, text) = split_after_path(rest, '=', "set PATH = JSON")?;
                self.record(&path, |root| set(root, &path, text, registry))
            }
            ("add", rest) => {
                let (path, name) = split_after_path(rest, '=', "add PATH = TYPE")?;
                let new = registry.get(name)?.default_value()?;
                self.record(&path, |root| root.at(&path)?.push(new))
            }
            ("remove", path) => {
                let mut list: Path = path.parse()?;
                let Some(Segment::Index(index)) = list.pop() else {
                    return Err("expected `remove PATH[INDEX]`".into());
                };
                self.record(&path.parse()?, |root| root.at(&list)?.remove(index))
            }
            ("call", rest) => self.call(rest),
            ("diff", "") => {
                let mut done = self.done.iter().cloned();
                let Some(first) = done.next() else { return Ok("no changes".into()) };
                Ok(show(&done.try_fold(first, Patch::then)?))
            }
            ("undo", "") => take_back(&mut self.value, &mut self.done, &mut self.undone, command),
            ("redo", "") => take_back(&mut self.value, &mut self.undone, &mut self.done, command),
            ("save", file) => {
                Ok(fs::write(file, json::to_string(value)?).map(|()| "saved")?.into())
            }
            ("load", file) => {
                let (root, text) = (Path::new(), fs::read_to_string(file)?);
                self.record(&root, |it| set(it, &root, &text, registry)).map(|_| "loaded".into())
            }
            _ => Err(format!("unknown command `{line}`; try `help`").into()),
        }
    }

    /// Lets `edit` change the part at `path`, given the root, and shows what it changed.
    fn record(
        &mut self,
        path: &Path,
        edit: impl FnOnce(&mut Recorder<'_>) -> Result<(), Error>,
    ) -> Result<String> {
        let patch = self.value.record("", |mut root| {
            edit(&mut root)?;
            root.read(|root| check_limits(root, path))
        })?;
        let shown = show(&patch);
        if !patch.is_empty() {
            self.done.push(patch);
            self.undone.clear();
        }
        Ok(shown)
    }

    fn call(&mut self, expression: &str) -> Result<String> {
        const USAGE: &str = "call PATH.METHOD(JSON, ..)";
        let (mut path, rest) = split_after_path(expression, '(', USAGE)?;
        let (Some(Segment::Field(name)), Some(given)) = (path.pop(), rest.strip_suffix(')')) else {
            return Err(format!("expected `{USAGE}`").into());
        };
        let (mut answer, before) = (String::new(), self.done.len());
        let changes = self.record(&path, |root| {
            root.at(&path)?.change(|part| call(part, &name, given)).map(|it| answer = it)
        })?;
        Ok(if self.done.len() == before { answer } else { answer + &changes })
    }
}

/// Applies the inverse of the last patch in `from`, and moves that inverse to `to`.
fn take_back(
    value: &mut ValueMut<'_>,
    from: &mut Vec<Patch>,
    to: &mut Vec<Patch>,
    command: &str,
) -> Result<String> {
    let inverse = from.last().ok_or_else(|| format!("there is nothing to {command}"))?.inverted();
    inverse.apply_to(value.reborrow())?;
    let shown = show(&inverse);
    from.pop();
    to.push(inverse);
    Ok(shown)
}

/// Checks the [`Limits`] of the fields on the way to `edited`, and within it.
fn check_limits(root: Value<'_>, edited: &Path) -> Result<(), Error> {
    let mut verdict = Ok(());
    root.walk_fields(|path, field, part| {
        if path.segments().zip(edited.segments()).any(|(a, b)| text_of(a) != text_of(b)) {
            return Walk::Skip;
        }
        if let Some(Limits(least, most)) = field.and_then(|field| field.attr())
            && let Ok(number) = part.to_f64()
            && !(least..=most).contains(&&number)
        {
            let error = invalid(format!("{part:?} is out of its limits; use {least} to {most}"));
            verdict = Err(path.segments().rev().cloned().fold(error, Error::within));
            return Walk::Stop;
        }
        Walk::Continue
    })?;
    verdict
}

/// What a step names, whether it is written as a field, a key or an index.
fn text_of(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Key(text) | Segment::Field(text) => Some(text.to_string()),
        Segment::Index(index) => Some(index.to_string()),
        _ => None,
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn show(patch: &Patch) -> String {
    if patch.is_empty() { "no changes".into() } else { patch.to_string() }
}

fn list(value: Value<'_>) -> Result<String> {
    let mut inner = value;
    while let Some(next) = inner.deref().ok().or_else(|| inner.option().ok()?) {
        inner = next;
    }
    let brief = |part: Value<'_>| format!("{:?}", part.printer().max_depth(1).max_len(8));
    let row = |name: String, part: Value<'_>| format!("{name}: {} = {}\n", part.ty(), brief(part));
    let mut rows: String = match inner.kind() {
        // Even the keys and length of a secret stay hidden.
        _ if inner.flags().is_secret() => row("self".into(), value),
        Kind::Struct | Kind::Tuple | Kind::Enum if inner.fields()?.next().is_some() => {
            inner.fields()?.map(|(field, part)| row(field.name().into(), part)).collect()
        }
        Kind::Array | Kind::Slice | Kind::List if !inner.is_empty()? => {
            inner.elements()?.enumerate().map(|(at, part)| row(format!("[{at}]"), part)).collect()
        }
        Kind::Map if !inner.is_empty()? => {
            inner.entries()?.map(|(key, part)| row(format!("[{key:?}]"), part)).collect()
        }
        _ => row("self".into(), value),
    };
    rows.extend(inner.ty().methods().map(|method| format!("{method}\n")));
    Ok(rows)
}

fn set(root: &mut Recorder<'_>, path: &Path, text: &str, registry: &Registry) -> Result<(), Error> {
    let decode = |ty: Type, place: Value<'_>| -> Result<Any, Error> {
        Decoder::new().registry(registry).decode_as(ty, text).map_err(|error| {
            invalid(match place.flags().is_secret() {
                true => format!("expected the JSON of a secret `{ty}`"),
                false => format!("in the JSON: {error}"),
            })
        })
    };
    let mut part = root.at(path)?;
    let absent = match part.read(|part| Ok(decode(part.ty(), part))) {
        Ok(new) => return part.set(new?),
        Err(error) => error,
    };
    let mut path = path.clone();
    let Some(key) = path.pop().as_ref().and_then(text_of) else { return Err(absent) };
    let mut map = root.at(&path)?;
    let (key, new) = map.read(|map| match map.kind() {
        Kind::Map => Ok((map.ty().key()?.parse(&key)?, decode(map.ty().element()?, map)?)),
        _ => Err(absent),
    })?;
    map.insert_entry(key, new)
}

fn call(receiver: ValueMut<'_>, name: &str, given: &str) -> Result<String, Error> {
    let mut bound = receiver.method(name)?;
    let method = bound.method();
    let given: Vec<Raw> = json::from_str(&format!("[{given}]"))
        .map_err(|error| invalid(format!("in the JSON: {error}")))?;
    if method.signature().is_async() {
        return Err(invalid(format!("`{method}` cannot be awaited here")));
    } else if given.len() != method.parameters().len() {
        return Err(invalid(format!("wrong number of arguments for `{method}`")));
    }
    let mut args = Args::new();
    for (parameter, text) in method.parameters().iter().zip(given) {
        let argument = json::from_str_as(parameter.owned_type()?, text.as_str());
        args.push(argument.map_err(|error| invalid(format!("`{parameter}`: {error}")))?);
    }
    Ok(format!("{:?}\n", bound.call(&mut args)?.value()))
}

/// Splits at the first `mark` that is not in a quoted key.
fn split_after_path<'t>(text: &'t str, mark: char, usage: &str) -> Result<(Path, &'t str)> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_mark = |next| {
        is_quoted ^= next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        next == mark && !is_quoted
    };
    let (path, rest) = text.split_once(is_mark).ok_or_else(|| format!("expected `{usage}`"))?;
    Ok((path.trim().parse()?, rest.trim()))
}
