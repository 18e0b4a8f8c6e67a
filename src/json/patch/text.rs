//! Nodes as text again, with the way back from each piece to the patch.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use super::node::{Content, Entry, Node, in_order};
use super::part::View;
use super::{Context, placed};
use crate::json::{self, report, secrets};
use crate::{Any, Error, Type};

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
    pub(super) fn of<'h>(context: Context<'h, '_>, node: &Node<'h>) -> Result<Self, Error> {
        let mut text = Self::default();
        text.node(context, node).map(|()| text)
    }

    pub(super) fn of_entries<'n, 'h: 'n>(
        context: Context<'h, '_>,
        entries: impl Iterator<Item = (&'n str, &'n Entry<'h>)>,
        at: Option<usize>,
    ) -> Result<Self, Error> {
        let mut text = Self::default();
        text.mark(at, 0);
        text.entries(context, entries).map(|()| text)
    }

    /// A measure of the work that went into it.
    pub(super) fn cost(&self) -> usize {
        self.json.len() + self.entries
    }

    fn mark(&mut self, at: Option<usize>, len: usize) {
        self.marks.extend(at.map(|at| Mark { start: self.json.len(), at, len }));
    }

    fn node<'h>(&mut self, context: Context<'h, '_>, node: &Node<'h>) -> Result<(), Error> {
        let len =
            if let Content::Text(Cow::Borrowed(text)) = node.content { text.len() } else { 0 };
        self.mark(node.at, len);
        self.has_secret |= node.is_secret;
        match &node.content {
            Content::Text(text) => self.json.push_str(text),
            Content::Typed(part) if matches!(part.view, View::Content(_)) => {
                let mut unfolded = node.clone();
                unfolded.unfold_typed(context)?;
                self.node(context, &unfolded)?;
            }
            Content::Typed(part) => {
                self.has_secret = self.has_secret || context.holds.finds_secret(part.value);
                self.json.push_str(&part.encode()?);
            }
            Content::Array(elements) => {
                self.json.push('[');
                for (index, element) in elements.iter().enumerate() {
                    self.json.extend((index > 0).then_some(','));
                    self.node(context, element)?;
                }
                self.json.push(']');
            }
            Content::Object(object) => {
                self.entries += object.entries.len();
                self.entries(context, object.iter())?;
            }
        }
        Ok(())
    }

    fn entries<'n, 'h: 'n>(
        &mut self,
        context: Context<'h, '_>,
        entries: impl Iterator<Item = (&'n str, &'n Entry<'h>)>,
    ) -> Result<(), Error> {
        self.json.push('{');
        for (index, (key, entry, node)) in in_order(entries).into_iter().enumerate() {
            self.json.extend((index > 0).then_some(','));
            self.mark(entry.at, 0);
            self.json.push_str(&json::to_string(key)?);
            self.json.push(':');
            self.node(context, node)?;
        }
        self.json.push('}');
        Ok(())
    }

    /// Reads the text as a `ty`. The position of an error is one in the patch.
    pub(super) fn decode(
        &self,
        context: Context<'_, '_>,
        view: View,
        ty: Type,
    ) -> Result<Any, Error> {
        view.decode(context.decoder, ty, &self.json).map_err(|error| {
            report::map_all(secrets::hide_if(self.has_secret, error), |mut error| {
                let offset = error.position_mut().take().map_or(0, |position| position.offset);
                let mark =
                    self.marks[..self.marks.partition_point(|mark| mark.start <= offset)].last();
                let within = |mark: &Mark| Some(offset - mark.start).filter(|&it| it < mark.len);
                placed(error, mark.map(|mark| mark.at + within(mark).unwrap_or(0)))
            })
        })
    }
}
