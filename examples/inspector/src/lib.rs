//! An inspector in the terminal for a live value.

use std::io::{self, BufRead, Write};

use rtype::json::{self, Raw};
use rtype::{Any, Args, Flags, Kind, Patch, Path, Segment, Value, ValueMut};

const HELP: &str = "\
list [PATH]                   show the parts and methods of a value
get [PATH]                    show it whole
set [PATH] = JSON             replace it, or add it to a map
call [PATH.]METHOD(JSON, ..)  call one of its methods
layout [PATH]                 show the bytes of its type
diff                          show all changes so far
undo                          take back the last change
quit";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Runs the commands in `input` on `value`, until `quit` or the end.
///
/// ```
/// let mut pair = (1, 2);
/// let mut output = Vec::new();
/// rtype_inspector::inspect(rtype::ValueMut::of(&mut pair), "", &b"set 1 = 5"[..], &mut output)?;
/// assert_eq!((pair, &output[..]), ((1, 5), &b"~ 1: 2 -> 5\n"[..]));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If reading or writing fails, or the value cannot be cloned to tell its changes. A command that
/// fails prints its error.
pub fn inspect(
    value: ValueMut<'_>,
    prompt: &str,
    input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let start = value.value().deep_clone().map_err(io::Error::other)?;
    let mut inspector = Inspector { value, start, history: Vec::new() };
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
    start: Any,
    /// What takes back each command that changed something, the latest last.
    history: Vec<Patch>,
}

impl Inspector<'_> {
    fn run(&mut self, line: &str) -> Result<String> {
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let value = self.value.value();
        match (command, rest.trim()) {
            ("help", "") => Ok(HELP.into()),
            ("list", path) => list(value.at(path)?),
            ("get", path) => Ok(format!("{:#?}", value.at(path)?)),
            ("layout", path) => Ok(value.at(path)?.ty().layout_picture().to_string()),
            ("diff", "") => Ok(show(&self.start.value().diff(value)?)),
            ("set", rest) => self.record(|value| set(value, rest)),
            ("call", rest) => self.record(|value| call(value, rest)),
            ("undo", "") => {
                let patch = self.history.last().ok_or("there is nothing to undo")?;
                patch.apply_to(self.value.reborrow())?;
                Ok(self.history.pop().iter().map(show).collect())
            }
            _ => Err(format!("unknown command `{line}`; try `help`").into()),
        }
    }

    /// Runs `command`, and gives what it has to say and then what it changed. A change that
    /// makes a valid value invalid is taken back.
    fn record(&mut self, command: impl FnOnce(ValueMut<'_>) -> Result<String>) -> Result<String> {
        let before = self.value.value().deep_clone()?;
        let answer = command(self.value.reborrow())?;
        let patch = before.value().diff(self.value.value())?;
        if let (Err(error), Ok(())) = (self.value.value().validate(), before.value().validate()) {
            patch.inverted().apply_to(self.value.reborrow())?;
            return Err(error.into());
        }
        if !patch.is_empty() {
            self.history.push(patch.inverted());
        }
        Ok(if patch.is_empty() && !answer.is_empty() { answer } else { answer + &show(&patch) })
    }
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

fn set(mut value: ValueMut<'_>, assignment: &str) -> Result<String> {
    let (mut path, text) = split_after_path(assignment, '=', "set PATH = JSON")?;
    let decode = |ty, place: Flags| {
        json::from_str_as(ty, text).map_err(|error| match place.is_secret() {
            true => format!("expected the JSON of a secret `{ty}`"),
            false => format!("in the JSON: {error}"),
        })
    };
    let absent = match value.reborrow().at(&path) {
        Ok(mut part) => {
            return Ok(part.set(decode(part.ty(), part.flags())?).map(|()| String::new())?);
        }
        Err(error) => error,
    };
    let key = match path.pop() {
        Some(Segment::Key(key) | Segment::Field(key)) => key.into_owned(),
        Some(Segment::Index(key)) => key.to_string(),
        _ => return Err(absent.into()),
    };
    let mut map = value.at(&path).ok().filter(|it| it.kind() == Kind::Map).ok_or(absent)?;
    map.insert_entry(map.ty().key()?.parse(&key)?, decode(map.ty().element()?, map.flags())?)?;
    Ok(String::new())
}

fn call(value: ValueMut<'_>, expression: &str) -> Result<String> {
    const USAGE: &str = "call PATH.METHOD(JSON, ..)";
    let (mut path, rest) = split_after_path(expression, '(', USAGE)?;
    let (Some(Segment::Field(name)), Some(given)) = (path.pop(), rest.strip_suffix(')')) else {
        return Err(format!("expected `{USAGE}`").into());
    };
    let mut bound = value.at(&path)?.method(&name)?;
    let method = bound.method();
    let given: Vec<Raw> =
        json::from_str(&format!("[{given}]")).map_err(|error| format!("in the JSON: {error}"))?;
    if method.signature().is_async() {
        return Err(format!("`{method}` cannot be awaited here").into());
    } else if given.len() != method.parameters().len() {
        return Err(format!("wrong number of arguments for `{method}`").into());
    }
    let mut args = Args::new();
    for (parameter, text) in method.parameters().iter().zip(given) {
        let argument = json::from_str_as(parameter.owned_type()?, text.as_str());
        args.push(argument.map_err(|error| format!("`{parameter}`: {error}"))?);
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
