//! What the wire model says of one part of a typed value.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Context, Format};
use crate::error::error;
use crate::json::{self, Decoder, serde_code};
use crate::ops::holds::Holds;
use crate::ops::journal::Step;
use crate::wire::body::{Absence, Arrangement, Body, Member, Role};
use crate::wire::variants::{Case, Tagging, Variants};
use crate::wire::{Form, Model, Side};
use crate::{Any, Error, Kind, Type, Value};

/// One piece of the model, in both directions.
pub(super) struct Both<T: 'static> {
    pub(super) write: &'static T,
    pub(super) read: &'static T,
}

impl<T> Clone for Both<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Both<T> {}

#[derive(Clone, Copy)]
pub(super) struct Part<'h> {
    pub(super) value: Value<'h>,
    pub(super) view: View,
}

#[derive(Clone, Copy)]
pub(super) enum View {
    /// As its type says.
    Plain,
    /// As its field says, which has serde code or is quoted.
    Coded(Both<Member>),
    /// An embedded struct, behind any pointers and options.
    Inlined(Both<Body>),
    /// The content of an enum's variant, which has no type of its own.
    Content(Both<Case>),
}

/// The outermost layer of a part.
pub(super) enum Layer<'h> {
    /// It looks exactly like this other part.
    Wrapper(Option<Step>, Part<'h>),
    /// An array, with the step to each element.
    Elements(Vec<(Step, Part<'h>)>),
    Record(Record<'h>),
    Map,
    /// Only the encoder and the decoder know.
    Whole,
}

/// An object whose keys the type chooses.
pub(super) struct Record<'h> {
    pub(super) body: Option<&'static Body>,
    /// The key and the text of a tag.
    pub(super) tag: Option<(&'static str, &'static str)>,
    pub(super) keyed: Vec<Keyed<'h>>,
    /// Those that take any key come last.
    pub(super) flattened: Vec<Flattened<'h>>,
}

pub(super) struct Keyed<'h> {
    pub(super) key: &'static str,
    /// The keys that it is read from: none, if it is only written.
    pub(super) names: Vec<&'static str>,
    /// The step to a field and its model. The content of a variant has neither.
    pub(super) field: Option<(Step, &'static Member)>,
    pub(super) part: Part<'h>,
    pub(super) is_written: bool,
}

pub(super) struct Flattened<'h> {
    pub(super) step: Option<Step>,
    pub(super) part: Part<'h>,
    pub(super) is_written: bool,
    pub(super) is_read: bool,
}

impl<'h> Part<'h> {
    pub(super) fn plain(value: Value<'h>) -> Self {
        Self { value, view: View::Plain }
    }

    pub(super) fn can_be_replaced(self) -> bool {
        self.value.ty().is_sized() && !matches!(self.view, View::Content(_))
    }

    fn forms(self) -> (&'static Form, &'static Form) {
        let form = |side| &Model::of(self.value.ty(), side).form;
        (form(Side::Write), form(Side::Read))
    }

    /// The variants of an enum as they are read, and its current one.
    pub(super) fn variants(self) -> Option<(&'static Variants, &'static Case)> {
        let (View::Plain, (_, Form::Enum(read))) = (self.view, self.forms()) else { return None };
        Some((read, &read.cases[self.value.0.variant_index()?]))
    }

    pub(super) fn layer(self, holds: Holds<'h, '_>) -> Result<Layer<'h>, Error> {
        let (value, kind) = (self.value, self.value.kind());
        let wrapper = |view| {
            let layer = |inner: Value<'h>| {
                Layer::Wrapper(Some(Step::Inner(inner.ty())), Self { value: inner, view })
            };
            Ok(holds.inner(value)?.map_or(Layer::Whole, layer))
        };
        Ok(match (self.view, self.forms()) {
            (View::Coded(_), _) => Layer::Whole,
            (View::Inlined(body), _) if kind == Kind::Struct => self.body(body)?,
            (View::Inlined(_), _) => return wrapper(self.view),
            (View::Content(Both { write, read }), _) => {
                self.body(Both { write: &write.body, read: &read.body })?
            }
            (_, (Form::Struct(write), Form::Struct(read))) => self.body(Both { write, read })?,
            (_, (Form::Enum(write), Form::Enum(read))) => self.variant(Both { write, read }),
            (_, (Form::Map { .. }, Form::Map { .. })) => Layer::Map,
            (_, (Form::Option(_) | Form::Pointer(_) | Form::Cell(_) | Form::Untyped, _)) => {
                return wrapper(View::Plain);
            }
            (_, (Form::Sequence(_), _)) if kind == Kind::Pointer => return wrapper(View::Plain),
            (_, (Form::Sequence(_) | Form::Array(..), Form::Sequence(_) | Form::Array(..)))
                if kind != Kind::Set =>
            {
                let element = |(at, it)| (Step::Index { before: at, now: at }, Self::plain(it));
                Layer::Elements(value.elements()?.enumerate().map(element).collect())
            }
            _ => Layer::Whole,
        })
    }

    fn variant(self, variants: Both<Variants>) -> Layer<'h> {
        let Some(index) = self.value.0.variant_index() else { return Layer::Whole };
        let (write, read) = (&variants.write.cases[index], &variants.read.cases[index]);
        let part = Self { view: View::Content(Both { write, read }), ..self };
        let mut record = Record { body: None, tag: None, keyed: Vec::new(), flattened: Vec::new() };
        let keyed = |key, names| Keyed { key, names, field: None, part, is_written: true };
        match variants.write.tagging {
            _ if write.is_skipped || read.is_skipped || write.is_unit() => return Layer::Whole,
            _ if write.serde.or(read.serde).is_some() => return Layer::Whole,
            _ if write.is_untagged => return Layer::Wrapper(None, part),
            Tagging::External => record.keyed.push(keyed(write.name, read.names().collect())),
            Tagging::Adjacent { tag, content } => {
                record.tag = Some((tag, write.name));
                record.keyed.push(keyed(content, [content].into()));
            }
            Tagging::Internal(tag) => {
                record.tag = Some((tag, write.name));
                record.flattened.push(Flattened {
                    step: None,
                    part,
                    is_written: true,
                    is_read: true,
                });
            }
        }
        Layer::Record(record)
    }

    fn body(self, body: Both<Body>) -> Result<Layer<'h>, Error> {
        let fields = self.value.0.fields().ok_or_else(|| self.value.ty().is_not("a struct"))?;
        let mut fields = fields.map(|(field, place)| {
            let at = field.index();
            let member = Both { write: &body.write.members[at], read: &body.read.members[at] };
            (Step::Field(field, body.write.variant), Self::member(Value(place), member), member)
        });
        let is_written = |part: Self, member: Both<Member>| {
            !matches!(member.write.role, Role::Skipped) && !member.write.is_omitted(part.value)
        };
        Ok(match body.write.arrangement {
            arrangement if arrangement != body.read.arrangement => Layer::Whole,
            Arrangement::Unit => Layer::Whole,
            Arrangement::Newtype | Arrangement::Transparent(_) => fields
                .find(|(.., member)| member.write.is_own())
                .map_or(Layer::Whole, |(step, part, _)| Layer::Wrapper(Some(step), part)),
            Arrangement::Positional => {
                let written = fields.filter(|&(_, part, member)| is_written(part, member));
                Layer::Elements(written.map(|(step, part, _)| (step, part)).collect())
            }
            Arrangement::Keyed => {
                let (mut keyed, mut flattened, mut last) = (Vec::new(), Vec::new(), Vec::new());
                for (step, part, member @ Both { write, read }) in fields {
                    let is_written = is_written(part, member);
                    let is_read = !matches!(read.role, Role::Skipped);
                    if write.is_own() || read.is_own() {
                        let key = if write.is_own() { write.key } else { read.key };
                        let names = read.names().filter(|_| is_read).collect();
                        keyed.push(Keyed {
                            key,
                            names,
                            field: Some((step, read)),
                            part,
                            is_written,
                        });
                    } else if is_written || is_read {
                        let list = if read.takes_any_key() { &mut last } else { &mut flattened };
                        list.push(Flattened { step: Some(step), part, is_written, is_read });
                    }
                }
                flattened.append(&mut last);
                Layer::Record(Record {
                    body: Some(body.read),
                    tag: body.write.tag,
                    keyed,
                    flattened,
                })
            }
        })
    }

    fn member(value: Value<'h>, member @ Both { write, read }: Both<Member>) -> Self {
        let view = match (&write.role, &read.role) {
            (Role::Inlined(write), Role::Inlined(read)) => View::Inlined(Both { write, read }),
            _ if write.serde.or(read.serde).is_some() || read.is_quoted => View::Coded(member),
            _ => View::Plain,
        };
        Self { value, view }
    }

    /// The JSON of this part, which is not the content of a variant.
    pub(super) fn encode(self) -> Result<String, Error> {
        let View::Coded(Both { write, .. }) = self.view else { return json::to_string(self.value) };
        let text = match write.serde {
            Some(hook) => return serde_code::write(hook, self.value),
            None => json::to_string(self.value)?,
        };
        if write.is_quoted && text != "null" { json::to_string(&text) } else { Ok(text) }
    }
}

impl View {
    /// Reads a value for a part of type `ty`.
    pub(super) fn decode(self, decoder: &Decoder<'_>, ty: Type, text: &str) -> Result<Any, Error> {
        let Self::Coded(Both { read, .. }) = self else { return decoder.decode_as(ty, text) };
        match read.serde {
            Some(hook) => Any::build(read.field.ty(), |slot| serde_code::read(hook, text, slot)),
            None if read.is_quoted && text != "null" => {
                decoder.decode_as(ty, json::from_str::<String>(text)?)
            }
            None => decoder.decode_as(ty, text),
        }
    }

    /// The value for `member` of `body` when its key is removed.
    pub(super) fn removed(
        self,
        context: Context<'_, '_>,
        body: &Body,
        member: &Member,
    ) -> Result<Any, Error> {
        let (decoder, field) = (context.decoder, member.field);
        let null = || self.decode(decoder, field.ty(), "null");
        // A merge patch has no other way to say `null`.
        if context.format == Format::Merge
            && let Ok(value) = null()
        {
            return Ok(value);
        }
        match body.absence(member) {
            Absence::Required => Err(error!(
                MissingField,
                "`{}` needs the key `{}`, so it cannot be removed",
                body.title(),
                member.key
            )),
            Absence::Null => null(),
            Absence::StructDefault => {
                decoder.decode_as(body.ty, "{}")?.value().field(field.index())?.deep_clone()
            }
            Absence::FieldDefault | Absence::TypeDefault => {
                Any::build(field.ty(), |slot| slot.field_default(field))
            }
        }
    }
}

/// The text that the key of a map is written as.
pub(super) fn encode_key(key: Value<'_>) -> Result<Cow<'_, str>, Error> {
    if let Some(text) = key.0.text() {
        return Ok(text.into());
    }
    let text = json::to_string(key)?;
    Ok(if text.starts_with('"') { json::from_str(&text)? } else { text }.into())
}

/// Reads the key of a map, which holds numbers and booleans inside its quotes.
pub(super) fn decode_key(decoder: &Decoder<'_>, ty: Type, key: &str) -> Result<Any, Error> {
    decoder.decode_as(ty, json::to_string(key)?).or_else(|error| {
        let is_number = key.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        let is_scalar = is_number && key.parse::<f64>().is_ok() || key.parse::<bool>().is_ok();
        if is_scalar && error.kind() == crate::ErrorKind::TypeMismatch {
            return decoder.decode_as(ty, key);
        }
        Err(error)
    })
}
