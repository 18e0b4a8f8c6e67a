//! JSON that is being edited, and that unfolds from a typed value or a text one level at a time.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::object::Object;
use super::part::{Layer, Part, Presence};
use super::row::Row;
use super::{Context, placed};
use crate::Error;
use crate::depth::require_stack;
use crate::error::error;
use crate::json::lex::Reader;
use crate::json::{self, secrets};
use crate::ops::deeper;
use crate::ops::reach::Reach;

/// How many levels of arrays and objects a patch may reach into.
const DEEPEST: usize = 128;

pub(super) fn require_depth(depth: usize) -> Result<(), Error> {
    if depth <= DEEPEST {
        return require_stack();
    }
    Err(error!(TooDeep, "a patch reaches at most {DEEPEST} levels deep; replace a part above this"))
}

#[derive(Clone)]
pub(super) struct Overlay<'h> {
    pub(super) content: Content<'h>,
    /// The typed part that this started as.
    pub(super) origin: Option<Part<'h>>,
    /// Its position in the target's own array or object, unless a patch put it where it is.
    pub(super) home: Option<usize>,
    /// The position of the element that a patch replaced by this, while it has not moved since.
    pub(super) replaces: Option<usize>,
    /// The part that a patch set to this, if it may be a shared cell. The two move together.
    pub(super) overwrites: Option<Box<Part<'h>>>,
    /// Whether a patch changed anything within.
    pub(super) is_changed: bool,
    pub(super) is_secret: bool,
    /// The place in the patch that it comes from, or that last changed it.
    pub(super) at: Option<usize>,
    /// No fewer than the levels that a patch has unfolded below it.
    pub(super) height: usize,
}

#[derive(Clone)]
pub(super) enum Content<'h> {
    Typed(Part<'h>),
    /// Well-formed JSON without whitespace around it. It is borrowed if it is from the patch.
    Text(Cow<'h, str>),
    Array(Box<Row<'h>>),
    Object(Box<Object<'h>>),
}

impl<'h> Overlay<'h> {
    pub(super) fn new(content: Content<'h>, at: Option<usize>) -> Self {
        Self {
            content,
            origin: None,
            home: None,
            replaces: None,
            overwrites: None,
            is_changed: false,
            is_secret: false,
            at,
            height: 0,
        }
    }

    pub(super) fn text(text: Cow<'h, str>, at: Option<usize>) -> Self {
        Self::new(Content::Text(text), at)
    }

    pub(super) fn typed(part: Part<'h>, home: usize) -> Self {
        let is_secret = part.value.flags().is_secret();
        Self {
            origin: Some(part),
            home: Some(home),
            is_secret,
            ..Self::new(Content::Typed(part), None)
        }
    }

    /// This, as the new value of `old`. What brings cells of its own takes over none.
    pub(super) fn over(mut self, old: &Self) -> Self {
        if self.overwrites.is_none() && self.shared_cells().is_none() {
            self.overwrites = old.shared_cells().map(Box::new).or_else(|| old.overwrites.clone());
        }
        self
    }

    #[inline(never)]
    pub(super) fn without_overwrites(&self) -> Box<Self> {
        Box::new(Self { overwrites: None, ..self.clone() })
    }

    /// The part that this started as, if others may share a cell in it.
    fn shared_cells(&self) -> Option<Part<'h>> {
        self.origin.filter(|part| {
            let reach = Reach::of(part.value.ty());
            !part.is_copy && reach.has_links && reach.may_have_cell()
        })
    }

    /// Whether it is still the target's own part, in its own place.
    pub(super) fn is_untouched(&self) -> bool {
        self.home.is_some() && !self.is_changed
    }

    /// Whether it is text, with no typed part behind it or in it.
    pub(super) fn is_from_patch(&self) -> bool {
        self.origin.is_none() && matches!(self.content, Content::Text(_))
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(&self.content, Content::Text(text) if text == "null")
    }

    /// The string that this is, if it is one that is not typed.
    pub(super) fn string(&self) -> Option<String> {
        let Content::Text(text) = &self.content else { return None };
        json::from_str(text).ok()
    }

    /// Notes that the patch changes something within, at `at`.
    pub(super) fn touch(&mut self, at: Option<usize>) {
        (self.is_changed, self.at) = (true, at);
    }

    /// Hides what `error`, which arose within this, could tell of a secret.
    pub(super) fn redact(&self, error: Error) -> Error {
        error.hidden_if(self.is_secret)
    }

    /// Unfolds one level, so that only a scalar is left as text.
    pub(super) fn unfold(&mut self, context: Context<'h, '_>) -> Result<(), Error> {
        self.unfold_typed(context)?;
        let Content::Text(text) = &self.content else { return Ok(()) };
        let at = self.at.filter(|_| matches!(text, Cow::Borrowed(_)));
        let is_own = self.home.is_some() || self.origin.is_some();
        let child = |index, node| Overlay {
            home: is_own.then_some(index),
            is_secret: self.is_secret,
            ..node
        };
        if text.starts_with('[') {
            let elements = split(text, at)?.into_iter().enumerate();
            self.content =
                Content::Array(Box::new(elements.map(|(index, it)| child(index, it.2)).collect()));
        } else if text.starts_with('{') {
            let mut object = Object::default();
            for (key, at, node) in split(text, at)? {
                if !object.add(key, child(0, node), Presence::Written, at) {
                    return Err(placed(error!(Duplicate, "this key is given twice"), at));
                }
            }
            self.content = Content::Object(object.into());
        }
        Ok(())
    }

    /// A copy of this, with one level of a typed part unfolded.
    #[inline(never)]
    pub(super) fn unfolded(&self, context: Context<'h, '_>) -> Result<Box<Self>, Error> {
        let mut copy = Box::new(self.clone());
        copy.unfold_typed(context).map(|()| copy)
    }

    /// Unfolds one level of a typed part, or encodes it if the wire model cannot see within.
    pub(super) fn unfold_typed(&mut self, context: Context<'h, '_>) -> Result<(), Error> {
        let mut depth = 0;
        while let Content::Typed(part) = self.content {
            depth = deeper(depth)?;
            self.is_secret |= part.value.flags().is_secret();
            self.content = match part.layer(context.guards)? {
                Layer::Wrapper(_, inner) => Content::Typed(inner),
                Layer::Whole => {
                    let text = part.encode(context.guards)?;
                    // Which piece of such a text is the secret is not known.
                    self.is_secret |=
                        text.starts_with(['[', '{', '"']) && secrets::are_in(part.value);
                    Content::Text(text.into())
                }
                Layer::Elements(all) => {
                    let element = |(index, (_, part))| Self::typed(part, index);
                    Content::Array(Box::new(all.into_iter().enumerate().map(element).collect()))
                }
                Layer::Sequence => Content::Array(Row::of(part).into()),
                Layer::Record(_) | Layer::Map => {
                    let object = Object::of(context, part)?;
                    self.is_secret |= object.is_secret;
                    Content::Object(object.into())
                }
            };
        }
        Ok(())
    }
}

/// A key, which is empty in an array, its place in the patch, and its value.
type Item<'h> = (Cow<'h, str>, Option<usize>, Overlay<'h>);

/// The items of an array or object that stands at `start` in the patch, if there at all.
pub(super) fn split<'h>(text: &Cow<'h, str>, start: Option<usize>) -> Result<Vec<Item<'h>>, Error> {
    let piece = |range: Range<usize>| match text {
        Cow::Borrowed(text) => Cow::Borrowed(&text[range]),
        Cow::Owned(text) => Cow::Owned(text[range].into()),
    };
    let at = |offset| start.map(|start| start + offset);
    let (mut reader, mut items) = (Reader::new(text), Vec::new());
    let close = if text.starts_with('[') { b']' } else { b'}' };
    let mut more = reader.open(close);
    while more {
        let key_at = at(reader.at);
        let key = if close == b'}' { reader.key() } else { Ok("".into()) };
        let key = key.map_err(|error| placed(error!(Syntax, "{}", error.message()), key_at))?;
        reader.peek();
        let first = reader.at;
        // The text is checked already, also for its depth.
        reader.skip(u32::MAX)?;
        items.push((
            key.into_owned().into(),
            key_at,
            Overlay::text(piece(first..reader.at), at(first)),
        ));
        more = reader.more(close)?;
    }
    Ok(items)
}
