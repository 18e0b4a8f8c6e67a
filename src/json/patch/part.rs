//! What the wire model says of one part of a typed value.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::overlay::Overlay;
use super::text::Text;
use super::{Context, Format};
use crate::error::error;
use crate::json::{self, Decoder, Encoder};
use crate::ops::edit::{New, Step};
use crate::ops::guard_cache::GuardCache;
use crate::ops::reach::Reach;
use crate::types::promotion::behind_pointers;
use crate::wire::body::{Absence, Arrangement, Body, Member, Role};
use crate::wire::variants::{Case, Placement, Variants};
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
    /// Whether it is, or lies in the containers of, a field with Go's tag.
    pub(super) is_under_go_tag: bool,
    /// Whether a patch has copied it, and so means a value of its own.
    pub(super) is_copy: bool,
    pub(super) is_in_cell: bool,
}

/// How the JSON for a place is read.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) ty: Type,
    view: View,
    is_under_go_tag: bool,
}

/// Whether the encoder writes a member.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    Written,
    /// Not with this value.
    Omitted,
    NeverWritten,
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
    /// An array of fields, with the step to each.
    Elements(Vec<(Step, Part<'h>)>),
    /// An array, slice, list or set.
    Sequence,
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
    /// In the order in which they read.
    pub(super) flattened: Vec<Flattened<'h>>,
}

pub(super) struct Keyed<'h> {
    pub(super) key: &'static str,
    /// The keys that it is read from: none, if it is only written.
    pub(super) names: Vec<&'static str>,
    /// The step to a field and its model. The content of a variant has neither.
    pub(super) field: Option<(Step, &'static Member)>,
    pub(super) part: Part<'h>,
    pub(super) write: Option<&'static Member>,
}

pub(super) struct Flattened<'h> {
    pub(super) step: Option<Step>,
    pub(super) part: Part<'h>,
    pub(super) write: Option<&'static Member>,
    pub(super) is_read: bool,
}

impl<'h> Part<'h> {
    pub(super) fn plain(value: Value<'h>) -> Self {
        Reading::plain(value.ty()).part(value)
    }

    pub(super) fn is_plain(self) -> bool {
        matches!(self.view, View::Plain)
    }

    /// Whether only the encoder and the decoder see into it, and it has something to lose.
    #[inline(never)]
    pub(super) fn is_read_whole(self, guards: GuardCache<'h, '_>) -> Result<bool, Error> {
        let is_blank = self.value.kind() == Kind::Option && self.value.0.payload().is_none()
            || self.value.0.record().is_some_and(|record| record.all.is_empty());
        Ok(!is_blank && matches!(self.layer(guards)?, Layer::Whole))
    }

    /// An element of this collection, or the value of an entry.
    pub(super) fn element(self, value: Value<'h>) -> Self {
        Self { value, view: View::Plain, ..self }
    }

    pub(super) fn reading(self) -> Reading {
        Reading { ty: self.value.ty(), view: self.view, is_under_go_tag: self.is_under_go_tag }
    }

    pub(super) fn element_reading(self) -> Result<Reading, Error> {
        Ok(Reading { ty: self.value.ty().element()?, view: View::Plain, ..self.reading() })
    }

    /// Whether this is written, if it is the `member` of something.
    pub(super) fn presence(self, guards: GuardCache<'h, '_>, member: Option<&Member>) -> Presence {
        match member {
            Some(Member { role: Role::Skipped, .. }) => Presence::NeverWritten,
            Some(member) if member.omit.is_possible() => {
                guards.show_to_user(self.value);
                if member.is_omitted(self.value) { Presence::Omitted } else { Presence::Written }
            }
            _ => Presence::Written,
        }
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

    pub(super) fn layer(self, guards: GuardCache<'h, '_>) -> Result<Layer<'h>, Error> {
        let (value, kind) = (self.value, self.value.kind());
        let wrapper = |view| {
            let layer = |inner: Value<'h>| {
                let is_in_cell = self.is_in_cell || kind == Kind::Cell;
                Layer::Wrapper(
                    Some(Step::Inner(inner.ty())),
                    Self { value: inner, view, is_in_cell, ..self },
                )
            };
            Ok(guards.inner(value)?.map_or(Layer::Whole, layer))
        };
        Ok(match (self.view, self.forms()) {
            (View::Coded(_), _) => Layer::Whole,
            (View::Inlined(body), _) if kind == Kind::Struct => self.body(guards, body)?,
            (View::Inlined(_), _) => return wrapper(self.view),
            (View::Content(Both { write, read }), _) => {
                self.body(guards, Both { write: &write.body, read: &read.body })?
            }
            (_, (Form::Struct(write), Form::Struct(read))) => {
                self.body(guards, Both { write, read })?
            }
            (_, (Form::Enum(write), Form::Enum(read))) => self.variant(Both { write, read }),
            (_, (Form::Map { .. }, Form::Map { .. })) => Layer::Map,
            (
                _,
                (
                    Form::Option(_)
                    | Form::Pointer(_)
                    | Form::Weak(_)
                    | Form::Cell(_)
                    | Form::Untyped,
                    _,
                ),
            ) => {
                return wrapper(View::Plain);
            }
            (_, (Form::Sequence(_), _)) if kind == Kind::Pointer => return wrapper(View::Plain),
            (_, (Form::Sequence(_) | Form::Array(..), Form::Sequence(_) | Form::Array(..))) => {
                Layer::Sequence
            }
            _ => Layer::Whole,
        })
    }

    fn variant(self, variants: Both<Variants>) -> Layer<'h> {
        let Some(index) = self.value.0.variant_index() else { return Layer::Whole };
        let (write, read) = (&variants.write.cases[index], &variants.read.cases[index]);
        let part = Self { view: View::Content(Both { write, read }), ..self };
        let tag = write.tag.map(|key| (key, write.name));
        let mut record = Record { body: None, tag, keyed: Vec::new(), flattened: Vec::new() };
        match write.placement {
            _ if write.is_skipped || read.is_skipped || write.is_unit() => return Layer::Whole,
            _ if write.serde.or(read.serde).is_some() => return Layer::Whole,
            Placement::Omitted => return Layer::Whole,
            Placement::Alone => return Layer::Wrapper(None, part),
            Placement::Under(key) => {
                let names = read.content_keys().collect();
                record.keyed.push(Keyed { key, names, field: None, part, write: None });
            }
            Placement::BesideTag => {
                record.flattened.push(Flattened { step: None, part, write: None, is_read: true });
            }
        }
        Layer::Record(record)
    }

    fn body(self, guards: GuardCache<'h, '_>, body: Both<Body>) -> Result<Layer<'h>, Error> {
        let fields = self.value.0.fields().ok_or_else(|| self.value.ty().is_not("a struct"))?;
        let mut fields = fields.map(|(field, place)| {
            let at = field.index();
            let member = Both { write: &body.write.members[at], read: &body.read.members[at] };
            (
                Step::Field(field, body.write.variant),
                self.member(Value(place), member, body.read.content().is_some()),
                member,
            )
        });
        Ok(match body.write.arrangement {
            arrangement if arrangement != body.read.arrangement => Layer::Whole,
            Arrangement::Unit => Layer::Whole,
            Arrangement::Newtype | Arrangement::Transparent(_) => fields
                .find(|(.., member)| member.write.is_own())
                .map_or(Layer::Whole, |(step, part, _)| Layer::Wrapper(Some(step), part)),
            Arrangement::Positional => {
                let written = fields.filter(|(_, part, member)| {
                    part.presence(guards, Some(member.write)) == Presence::Written
                });
                Layer::Elements(written.map(|(step, part, _)| (step, part)).collect())
            }
            Arrangement::Keyed => {
                let (mut keyed, mut flattened) = (Vec::new(), Vec::new());
                for (step, part, Both { write, read }) in fields {
                    let is_read = !matches!(read.role, Role::Skipped);
                    let is_unseen = !is_read && matches!(write.role, Role::Skipped);
                    if write.is_own() || read.is_own() {
                        let key = if write.is_own() { write.key } else { read.key };
                        let names = read.names().filter(|_| is_read).collect();
                        keyed.push(Keyed {
                            key,
                            names,
                            field: Some((step, read)),
                            part,
                            write: Some(write),
                        });
                    } else if !is_unseen {
                        flattened.push(Flattened {
                            step: Some(step),
                            part,
                            write: Some(write),
                            is_read,
                        });
                    }
                }
                flattened.sort_by_cached_key(|it| {
                    let index = it.write.map(|member| member.field.index());
                    body.read.parts_in_turn().position(|member| Some(member.field.index()) == index)
                });
                Layer::Record(Record {
                    body: Some(body.read),
                    tag: body.write.tag,
                    keyed,
                    flattened,
                })
            }
        })
    }

    fn member(
        self,
        value: Value<'h>,
        member @ Both { write, read }: Both<Member>,
        is_only: bool,
    ) -> Self {
        let view = match (&write.role, &read.role) {
            (Role::Inlined(write), Role::Inlined(read)) => View::Inlined(Both { write, read }),
            _ if write.serde.or(read.serde).is_some() || is_quoted(read) => View::Coded(member),
            _ => View::Plain,
        };
        let is_under_go_tag = is_only && self.is_under_go_tag || read.node.model().is_under_go_tag;
        Self { value, view, is_under_go_tag, ..self }
    }

    /// The JSON of this part, which is not the content of a variant.
    pub(super) fn encode(self, guards: GuardCache<'h, '_>) -> Result<String, Error> {
        if !self.is_plain() || Reach::of(self.value.ty()).has_writer {
            guards.show_to_user(self.value);
        }
        let View::Coded(Both { write, .. }) = self.view else { return json::to_string(self.value) };
        let text = match write.serde {
            Some(hook) => return Encoder::new().text_by(hook, self.value),
            None => json::to_string(self.value)?,
        };
        if is_quoted(write) && text != "null" { json::to_string(&text) } else { Ok(text) }
    }
}

/// Whether the member's JSON stands inside a string. A `char` is a string already.
fn is_quoted(member: &Member) -> bool {
    member.is_quoted && behind_pointers(member.field.ty()).kind() != Kind::Char
}

impl Reading {
    pub(super) fn plain(ty: Type) -> Self {
        Self { ty, view: View::Plain, is_under_go_tag: false }
    }

    /// `value`, as a part that is read in this way.
    pub(super) fn part(self, value: Value<'_>) -> Part<'_> {
        Part {
            value,
            view: self.view,
            is_under_go_tag: self.is_under_go_tag,
            is_copy: false,
            is_in_cell: false,
        }
    }

    /// Whether `part` would have the same JSON in this place.
    pub(super) fn is_that_of(self, part: Part<'_>) -> bool {
        self.ty == part.value.ty()
            && match (self.view, part.view) {
                (View::Plain, View::Plain) => true,
                (View::Coded(a), View::Coded(b)) => core::ptr::eq(a.read, b.read),
                _ => false,
            }
    }

    pub(super) fn decode(self, decoder: &Decoder<'_>, text: &str) -> Result<Any, Error> {
        let View::Coded(Both { read, .. }) = self.view else {
            return decoder.decode_as(self.ty, text);
        };
        match read.serde {
            Some(hook) => decoder.decode_by(hook, self.ty, text),
            None if is_quoted(read) && text != "null" => match json::from_str::<String>(text)? {
                inner if inner == "null" || inner.trim() != inner => {
                    Err(error!(TypeMismatch, "expected a `{}` inside this string", self.ty))
                }
                inner => decoder.decode_as(self.ty, inner),
            },
            None => decoder.decode_as(self.ty, text),
        }
    }

    /// The model that it is read by, if Go's tag makes that differ from its type's.
    pub(super) fn go_model(self) -> Option<&'static Model> {
        (self.is_under_go_tag && matches!(self.view, View::Plain))
            .then(|| Model::find(self.ty, Side::Read, true))
    }

    /// The value for `member` of `body` when its key is removed.
    pub(super) fn removed(
        self,
        context: Context<'_, '_>,
        body: &Body,
        member: &Member,
    ) -> Result<New, Error> {
        let (field, is_merge) = (member.field, context.format == Format::Merge);
        let null = || {
            Text::for_reading(context, &Overlay::text("null".into(), None), self)?
                .decode(context, self)
        };
        let is_required = || {
            error!(
                MissingField,
                "`{}` needs the key `{}`, so it cannot be removed",
                body.title(),
                member.key
            )
        };
        Ok(New::from(match body.absence(member) {
            _ if is_merge && self.ty.kind() == Kind::Option => self.ty.default_value()?,
            _ if is_merge && member.is_optional() => null()?,
            // A merge patch has no other way to say `null`.
            Absence::Required => {
                is_merge.then(null).and_then(Result::ok).ok_or_else(is_required)?
            }
            Absence::Null => null()?,
            Absence::StructDefault => {
                let whole = New::from(body.default_value().ok_or_else(is_required)?);
                return Ok(whole.part(&[Step::Field(field, None)]));
            }
            Absence::FieldDefault | Absence::TypeDefault => {
                Any::build(field.ty(), |slot| slot.field_default(field))?
            }
        }))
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
