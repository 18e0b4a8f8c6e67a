//! A JSON encoder that knows the model and nothing of rtype's own JSON.

use rtype::wire::{Arrangement, Body, Case, Form, Member, Model, Placement, Role, Side};
use rtype::{Error, ErrorKind, Kind, Value};

pub const NEEDS_SERDE: &str = "only serde code knows";

pub fn to_string(value: Value<'_>) -> Result<String, Error> {
    encode(value, Stands::Alone).map(|json| json.text())
}

enum Json {
    Null,
    /// A number, a `bool` or raw text.
    Bare(String),
    Text(String),
    Array(Vec<Json>),
    Object(Entries),
}

type Entries = Vec<(String, Json)>;

#[derive(Clone, Copy, PartialEq)]
enum Stands {
    Alone,
    AmongKeys,
}

impl Json {
    fn text(&self) -> String {
        let quoted = |text: &String| serde_json::to_string(text).unwrap();
        match self {
            Self::Null => "null".into(),
            Self::Bare(text) => text.clone(),
            Self::Text(text) => quoted(text),
            Self::Array(all) => {
                format!("[{}]", Vec::from_iter(all.iter().map(Self::text)).join(","))
            }
            Self::Object(all) => {
                let entries = all.iter().map(|(key, it)| format!("{}:{}", quoted(key), it.text()));
                format!("{{{}}}", Vec::from_iter(entries).join(","))
            }
        }
    }

    fn into_key(self) -> Result<String, Error> {
        match self {
            Self::Bare(text) | Self::Text(text) => Ok(text),
            _ => Err(unsupported("this is no key")),
        }
    }

    fn into_entries(self) -> Result<Entries, Error> {
        match self {
            Self::Null => Ok(Vec::new()),
            Self::Object(entries) => Ok(entries),
            _ => Err(unsupported("this has no keys")),
        }
    }
}

fn unsupported(why: &str) -> Error {
    Error::new(ErrorKind::Unsupported, why)
}

fn encode(value: Value<'_>, stands: Stands) -> Result<Json, Error> {
    let model = Model::of(value.ty(), Side::Write);
    let alone = |value| encode(value, Stands::Alone);
    Ok(match model.form() {
        Form::Scalar => scalar(value)?,
        Form::Text | Form::Displayed => Json::Text(model.text(value)?.into()),
        Form::Raw if stands == Stands::Alone => Json::Bare(model.text(value)?.into()),
        Form::Option(_)
        | Form::Pointer(_)
        | Form::Weak(_)
        | Form::Cell(_)
        | Form::Proxy(_)
        | Form::Untyped
        | Form::Raw => match model.inner(value)? {
            Some(inner) => encode(inner.value(), stands)?,
            None => Json::Null,
        },
        Form::Sequence(_) | Form::Array(..) => {
            Json::Array(value.elements()?.map(alone).collect::<Result<_, _>>()?)
        }
        Form::Map { .. } => {
            let entry = |(key, value)| Ok((alone(key)?.into_key()?, alone(value)?));
            Json::Object(value.entries()?.map(entry).collect::<Result<_, Error>>()?)
        }
        Form::Struct(body) => fields(body, value, stands)?,
        Form::Enum(variants) => variant(variants.written(value)?, value, stands)?,
        Form::Interface => {
            let (key, concrete) = model.entry(value)?;
            Json::Object(vec![(key.into(), alone(concrete)?)])
        }
        Form::Serde(_) => return Err(unsupported(NEEDS_SERDE)),
        Form::Refused(error) => return Err(error.clone()),
        form => panic!("{form:?} is not written"),
    })
}

fn scalar(value: Value<'_>) -> Result<Json, Error> {
    Ok(Json::Bare(match value.kind() {
        Kind::Char => return Ok(Json::Text(value.to_char()?.into())),
        Kind::Bool => value.to_bool()?.to_string(),
        Kind::F32 => serde_json::to_string(&(value.to_f64()? as f32)).unwrap(),
        Kind::F64 => serde_json::to_string(&value.to_f64()?).unwrap(),
        kind if kind.is_signed() => value.to_i128()?.to_string(),
        _ => value.to_u128()?.to_string(),
    }))
}

fn fields(body: &'static Body, owner: Value<'_>, stands: Stands) -> Result<Json, Error> {
    if stands == Stands::Alone {
        body.verify(owner)?;
    }
    let each = |stands| {
        body.written(owner).map(move |it| it.and_then(|(member, it)| content(member, it, stands)))
    };
    Ok(match body.arrangement() {
        Arrangement::Keyed => {
            let mut entries = tag(body.tag());
            entries.extend(keyed(body, owner)?);
            Json::Object(entries)
        }
        Arrangement::Positional if stands == Stands::AmongKeys => {
            return Err(unsupported("this has no keys"));
        }
        Arrangement::Positional => Json::Array(each(Stands::Alone).collect::<Result<_, _>>()?),
        _ => each(stands).next().unwrap_or(Ok(Json::Null))?,
    })
}

fn tag(tag: Option<(&str, &str)>) -> Entries {
    Vec::from_iter(tag.map(|(key, name)| (key.into(), Json::Text(name.into()))))
}

fn keyed(body: &Body, owner: Value<'_>) -> Result<Entries, Error> {
    let mut entries = Vec::new();
    for entry in body.written(owner) {
        let (member, value) = entry?;
        entries.extend(match member.role() {
            Role::Inlined(embedded) => keyed(embedded, value)?,
            Role::Flattened => content(member, value, Stands::AmongKeys)?.into_entries()?,
            _ => vec![(member.key().into(), content(member, value, Stands::Alone)?)],
        });
    }
    Ok(entries)
}

fn content(member: &Member, value: Value<'_>, stands: Stands) -> Result<Json, Error> {
    if member.has_serde_code() {
        return Err(unsupported(NEEDS_SERDE));
    }
    let is_quoted = member.is_quoted() && member.model().innermost().ty().kind() != Kind::Char;
    Ok(match encode(value, stands)? {
        json @ (Json::Bare(_) | Json::Text(_)) if is_quoted => Json::Text(json.text()),
        json => json,
    })
}

fn variant(case: &'static Case, value: Value<'_>, stands: Stands) -> Result<Json, Error> {
    if case.has_serde_code() {
        return Err(unsupported(NEEDS_SERDE));
    }
    if case.is_bare_name() && stands == Stands::Alone {
        return Ok(Json::Text(case.name().into()));
    }
    let (body, mut entries) = (case.body(), tag(case.tag().map(|key| (key, case.name()))));
    match case.placement() {
        Placement::Alone => return fields(body, value, stands),
        Placement::Under(key) => entries.push((key.into(), fields(body, value, Stands::Alone)?)),
        Placement::BesideTag => {
            if stands == Stands::Alone {
                body.verify(value)?;
            }
            entries.extend(fields(body, value, Stands::AmongKeys)?.into_entries()?);
        }
        _ => {}
    }
    Ok(Json::Object(entries))
}
