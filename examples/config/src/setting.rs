//! Finding the settings of a type, and setting one from text.

use rtype::json::{self, Decoder};
use rtype::{Any, Error, ErrorKind, Field, Kind, Native, Path, Segment, Style, Type, ValueMut};

/// `ty` without the options and pointers around it.
pub fn content(ty: Type) -> Type {
    match ty.kind() {
        Kind::Option | Kind::Pointer => ty.element().map_or(ty, content),
        _ => ty,
    }
}

/// The fields of `ty` that are settings or hold some: none, if it is set as a whole.
fn members(ty: Type) -> impl Iterator<Item = Field> {
    let is_group = ty.style() == Some(Style::Named) && !ty.has(Native::FromStr);
    ty.visible_fields().filter(move |it| is_group && it.is_exported() && !it.is_embedded())
}

/// The settings of the struct `ty`, which lies within those of `outer`.
pub fn all(ty: Type, outer: &[Type]) -> Vec<(Path, Field)> {
    let outer = [outer, &[ty]].concat();
    let settings = |field: Field| {
        let inner = content(field.ty());
        let mut found = if outer.contains(&inner) { Vec::new() } else { all(inner, &outer) };
        if found.is_empty() {
            found.push((Path::new(), field));
        }
        found.into_iter().map(move |(path, it)| (behind(Segment::field(field.name()), &path), it))
    };
    members(ty).flat_map(settings).collect()
}

fn behind(first: Segment, rest: &Path) -> Path {
    [first].into_iter().chain(rest.segments().cloned()).collect()
}

/// The one setting of `ty` that `name`, such as `_DB_POOL_SIZE`, spells.
pub fn for_variable(ty: Type, name: &str) -> Result<Path, Error> {
    match spelled(ty, name).take(2).collect::<Vec<_>>().as_slice() {
        [] => Err(Error::new(ErrorKind::NotFound, "no setting has this name; see `--help`")),
        [path] => Ok(path.clone()),
        [a, b, ..] => {
            let message = format!("it can mean `{a}` or `{b}`; use `--set` or a file");
            Err(Error::new(ErrorKind::Ambiguous, message))
        }
    }
}

/// An `_` may end a name or be part of it, so each is tried against the type.
fn spelled(ty: Type, name: &str) -> Box<dyn Iterator<Item = Path> + '_> {
    let ty = content(ty);
    let Some(name) = name.strip_prefix('_') else {
        let is_whole = ty.kind() != Kind::Map && members(ty).next().is_none();
        return Box::new(is_whole.then(Path::new).into_iter());
    };
    let ends = name.match_indices('_').map(|(end, _)| end).chain([name.len()]);
    Box::new(ends.map(|end| name.split_at(end)).flat_map(move |(word, rest)| {
        let entry = ty.element().ok().filter(|_| ty.kind() == Kind::Map && !word.is_empty());
        members(ty)
            .filter(move |field| field.name().eq_ignore_ascii_case(word))
            .map(|field| (Segment::field(field.name()), field.ty()))
            .chain(entry.map(|ty| (Segment::key(word.to_owned()), ty)))
            .flat_map(move |(step, ty)| spelled(ty, rest).map(move |it| behind(step.clone(), &it)))
    }))
}

/// Splits `PATH=VALUE` at the first `=` that is not in a quoted key.
pub fn split(assignment: &str) -> Result<(Path, &str), Error> {
    let at = |(end, _)| Some((assignment[..end].trim().parse().ok()?, &assignment[end + 1..]));
    // The text may be a secret, so the error does not repeat it.
    assignment.match_indices('=').find_map(at).ok_or_else(|| {
        Error::new(ErrorKind::Syntax, r#"expected PATH=VALUE, as in `db.port=80` or `env["a"]=b`"#)
    })
}

/// Sets what `path` leads to, and fills the options and map entries on the way with defaults.
pub fn assign(config: ValueMut<'_>, path: &Path, text: &str) -> Result<(), Error> {
    assign_below(config, &path.segments().cloned().collect::<Vec<_>>(), text)
}

fn assign_below(mut place: ValueMut<'_>, path: &[Segment], text: &str) -> Result<(), Error> {
    let (ty, is_secret) = (place.ty(), place.flags().is_secret());
    let Some((step, rest)) = path.split_first() else {
        return place.set(parse(ty, text, is_secret)?);
    };
    let key = match (ty.kind(), step) {
        (Kind::Option, _) => return assign_below(place.some_or_default()?, path, text),
        (Kind::Pointer, _) => return assign_below(place.deref()?, path, text),
        (Kind::Map, Segment::Field(key) | Segment::Key(key)) => key.to_string(),
        (Kind::Map, Segment::Index(key)) => key.to_string(),
        _ => {
            let part = place.at(Path::from_iter([step.clone()]))?;
            return assign_below(part, rest, text).map_err(|error| error.within(step.clone()));
        }
    };
    let hides_key = is_secret || ty.key()?.reaches_secret();
    let step = Segment::key(if hides_key { "<secret>".into() } else { key.clone() });
    let mut assign_entry = || {
        let key = parse(ty.key()?, &key, is_secret)?;
        if let Some(entry) = place.reborrow().get(key.value())? {
            return assign_below(entry, rest, text);
        }
        let mut entry = match rest {
            [] => return place.insert_entry(key, parse(ty.element()?, text, is_secret)?).map(drop),
            _ => ty.element()?.default_value()?,
        };
        assign_below(entry.value_mut(), rest, text).map_err(|error| hide_if(is_secret, error))?;
        place.insert_entry(key, entry).map(drop)
    };
    assign_entry().map_err(|error| error.within(step))
}

/// The type decides: digits stay text for a `String`, and what has no text form is JSON.
fn parse(ty: Type, text: &str, is_secret: bool) -> Result<Any, Error> {
    let decode = |text: &str| Decoder::new().deny_unknown_keys(true).decode_as(ty, text);
    let parsed = match content(ty) {
        // A variant is spelled as in a file, so by its name after any renaming.
        inner if inner.kind() == Kind::Enum && !inner.has(Native::FromStr) => {
            if text.starts_with('{') { decode(text) } else { json::from_value_as(ty, text) }
        }
        _ => ty.parse(text).or_else(|error| match error.kind() {
            ErrorKind::Unsupported => decode(text),
            _ => Err(error),
        }),
    };
    parsed.map_err(|error| hide_if(is_secret, error))
}

fn hide_if(is_secret: bool, error: Error) -> Error {
    if is_secret { Error::new(error.kind(), "the secret value does not fit here") } else { error }
}
