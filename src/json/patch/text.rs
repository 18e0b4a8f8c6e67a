//! Nodes as text again, with the way back from each piece to the patch.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::object::Entry;
use super::overlay::{Content, Overlay};
use super::part::{Reading, View};
use super::{Context, placed};
use crate::depth::require_stack;
use crate::json::{self, secrets};
use crate::ops::deeper;
use crate::wire::{Form, Model};
use crate::{Any, Error};

#[derive(Default)]
pub(super) struct Text {
    pub(super) json: String,
    marks: Vec<Mark>,
    pub(super) has_secret: bool,
    /// How many entries it took, removed ones included.
    entries: usize,
}

/// From `start` on, the text stands for the patch at `at`, and `len` bytes are the very same.
struct Mark {
    start: usize,
    at: usize,
    len: usize,
}

impl Text {
    pub(super) fn of<'h>(context: Context<'h, '_>, node: &Overlay<'h>) -> Result<Self, Error> {
        let mut text = Self::default();
        text.node(context, node).map(|()| text)
    }

    /// The text of `node`, as it must be to read in this way.
    pub(super) fn for_reading<'h>(
        context: Context<'h, '_>,
        node: &Overlay<'h>,
        reading: Reading,
    ) -> Result<Self, Error> {
        let text = Self::of(context, node)?;
        let Some(model) = reading.go_model().filter(|_| text.json.contains("null")) else {
            return Ok(text);
        };
        let mut node = if node.is_from_patch() {
            node.clone()
        } else {
            Overlay::text(text.json.into(), node.at)
        };
        fill_nulls(context, model, &mut node, 0)?;
        Ok(Self { has_secret: text.has_secret, ..Self::of(context, &node)? })
    }

    /// An object with the nodes of these entries.
    pub(super) fn of_entries<'n, 'h: 'n>(
        context: Context<'h, '_>,
        entries: impl Iterator<Item = (&'n str, &'n Entry<'h>)>,
        at: Option<usize>,
    ) -> Result<Self, Error> {
        let mut text = Self::default();
        text.mark(at, 0);
        text.json.push('{');
        for (key, entry) in entries {
            text.entry(context, key, entry)?;
        }
        text.json.push('}');
        Ok(text)
    }

    /// A measure of the work that went into it.
    pub(super) fn cost(&self) -> usize {
        self.json.len() + self.entries
    }

    fn mark(&mut self, at: Option<usize>, len: usize) {
        self.marks.extend(at.map(|at| Mark { start: self.json.len(), at, len }));
    }

    fn node<'h>(&mut self, context: Context<'h, '_>, node: &Overlay<'h>) -> Result<(), Error> {
        let len =
            if let Content::Text(Cow::Borrowed(text)) = node.content { text.len() } else { 0 };
        self.mark(node.at, len);
        self.has_secret |= node.is_secret;
        require_stack()?;
        let whole =
            node.origin.filter(|part| !node.is_changed && !matches!(part.view, View::Content(_)));
        match (&node.content, whole) {
            (Content::Text(text), _) => self.json.push_str(text),
            (_, Some(part)) => {
                self.json.push_str(&part.encode(context.guards)?);
                self.has_secret = self.has_secret || secrets::are_in(part.value);
            }
            (Content::Typed(_), _) => self.node(context, &*node.unfolded(context)?)?,
            (Content::Array(elements), _) => {
                self.json.push('[');
                for (index, element) in elements.nodes().enumerate() {
                    self.json.extend((index > 0).then_some(','));
                    self.node(context, &*element?)?;
                }
                self.json.push(']');
            }
            (Content::Object(object), _) => {
                self.json.push('{');
                for item in object.items(|_| true) {
                    let (key, entry) = item?;
                    self.entries += 1;
                    if entry.visible().is_some() {
                        self.entry(context, &key, &entry)?;
                    }
                }
                self.json.push('}');
            }
        }
        Ok(())
    }

    fn entry<'h>(
        &mut self,
        context: Context<'h, '_>,
        key: &str,
        entry: &Entry<'h>,
    ) -> Result<(), Error> {
        let Some(node) = &entry.node else { return Ok(()) };
        self.json.extend((!self.json.ends_with('{')).then_some(','));
        self.mark(entry.at, 0);
        self.json.push_str(&json::to_string(key)?);
        self.json.push(':');
        self.node(context, node)
    }

    /// The position of an error is one in the patch.
    pub(super) fn decode(&self, context: Context<'_, '_>, reading: Reading) -> Result<Any, Error> {
        reading.decode(context.decoder, &self.json).map_err(|error| {
            error.hidden_if(self.has_secret).map_all(|mut error| {
                let offset = error.position_mut().take().map_or(0, |position| position.offset);
                let mark =
                    self.marks[..self.marks.partition_point(|mark| mark.start <= offset)].last();
                let within = |mark: &Mark| Some(offset - mark.start).filter(|&it| it < mark.len);
                placed(error, mark.map(|mark| mark.at + within(mark).unwrap_or(0)))
            })
        })
    }
}

/// Puts an empty array or object for each `null` that reads as one under Go's tag. The decoder is
/// given only a type, and so does not know of the tag.
fn fill_nulls<'h>(
    context: Context<'h, '_>,
    model: &'static Model,
    node: &mut Overlay<'h>,
    depth: usize,
) -> Result<(), Error> {
    let depth = deeper(depth)?;
    let inner = match &model.form {
        _ if !model.is_under_go_tag => return Ok(()),
        form if node.is_null() && model.reads_null_as_empty() => {
            node.content = Content::Text(
                String::from(if matches!(form, Form::Map { .. }) { "{}" } else { "[]" }).into(),
            );
            return Ok(());
        }
        Form::Option(_) if node.is_null() => return Ok(()),
        Form::Option(inner) => return fill_nulls(context, inner.model(), node, depth),
        Form::Sequence(inner) | Form::Array(inner, _) | Form::Map { value: inner, .. } => {
            inner.model()
        }
        _ => {
            return model.wrapped().map_or(Ok(()), |inner| fill_nulls(context, inner, node, depth));
        }
    };
    node.unfold(context)?;
    match &mut node.content {
        Content::Array(row) => {
            (0..row.len()).try_for_each(|at| fill_nulls(context, inner, row.get_mut(at)?, depth))
        }
        Content::Object(object) => {
            let mut nodes = object.entries.values_mut().filter_map(|entry| entry.node.as_mut());
            nodes.try_for_each(|node| fill_nulls(context, inner, node, depth))
        }
        _ => Ok(()),
    }
}
