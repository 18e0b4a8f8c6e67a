//! JSON that is being edited, and that unfolds from a typed value or a text one level at a time.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::part::{Layer, Part, encode_key};
use super::row::Row;
use super::{Context, placed};
use crate::error::error;
use crate::json::lex::Reader;
use crate::json::{self, secrets};
use crate::ops::deeper;
use crate::{Error, Segment};

/// How many levels of arrays and objects a patch may reach into.
const DEEPEST: usize = 128;

pub(super) fn require_depth(depth: usize) -> Result<(), Error> {
    if depth <= DEEPEST {
        return Ok(());
    }
    Err(error!(TooDeep, "a patch reaches at most {DEEPEST} levels deep; replace a part above this"))
}

#[derive(Clone)]
pub(super) struct Node<'h> {
    pub(super) content: Content<'h>,
    /// The typed part that this started as.
    pub(super) origin: Option<Part<'h>>,
    /// Its position in the target's own array or object, unless a patch put it where it is.
    pub(super) home: Option<usize>,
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
    /// Elements are boxed so that making room for one moves little.
    Array(Row<Box<Node<'h>>>),
    Object(Box<Object<'h>>),
}

#[derive(Clone, Default)]
pub(super) struct Object<'h> {
    pub(super) entries: BTreeMap<Cow<'h, str>, Entry<'h>>,
    /// The key of the field that each name is read as.
    fields: BTreeMap<&'static str, &'static str>,
    ignores_case: bool,
}

#[derive(Clone)]
pub(super) struct Entry<'h> {
    /// `None` once it is removed.
    pub(super) node: Option<Node<'h>>,
    /// Whether the encoder leaves it out.
    pub(super) is_hidden: bool,
    pub(super) order: usize,
    /// The place in the patch that last named it.
    pub(super) at: Option<usize>,
}

impl<'h> Entry<'h> {
    pub(super) fn visible(&self) -> Option<&Node<'h>> {
        self.node.as_ref().filter(|_| !self.is_hidden)
    }

    pub(super) fn is_changed(&self) -> bool {
        !self.node.as_ref().is_some_and(Node::is_untouched)
    }
}

/// The entries that are visible, in the order in which they came.
pub(super) fn in_order<'n, 'h>(
    entries: impl Iterator<Item = (&'n str, &'n Entry<'h>)>,
) -> Vec<(&'n str, &'n Entry<'h>, &'n Node<'h>)> {
    let mut all: Vec<_> =
        entries.filter_map(|(key, entry)| Some((key, entry, entry.visible()?))).collect();
    all.sort_unstable_by_key(|(_, entry, _)| entry.order);
    all
}

impl<'h> Object<'h> {
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Entry<'h>)> {
        self.entries.iter().map(|(key, entry)| (&**key, entry))
    }

    /// The key of the field that `name` stands for.
    fn field(&self, name: &str) -> Option<&'static str> {
        let in_any_case = || {
            let lower = |text: &str| text.to_lowercase();
            self.fields.iter().find(|(known, _)| lower(known) == lower(name)).map(|(_, key)| key)
        };
        self.fields.get(name).or_else(|| self.ignores_case.then(in_any_case)?).copied()
    }

    /// The step to `name` in the path of an error.
    pub(super) fn segment(&self, name: &str) -> Segment {
        self.field(name).map_or_else(|| Segment::key(String::from(name)), Segment::field)
    }

    pub(super) fn get_mut(&mut self, name: &str) -> Option<&mut Entry<'h>> {
        let key = self.field(name).unwrap_or(name);
        self.entries.get_mut(key)
    }

    /// The entry for `name`, which the patch names at `at`. A new one holds nothing yet.
    pub(super) fn name(&mut self, name: Cow<'h, str>, at: Option<usize>) -> &mut Entry<'h> {
        let (key, order) = (self.field(&name).map_or(name, Cow::Borrowed), self.entries.len());
        let entry =
            self.entries.entry(key).or_insert(Entry { node: None, is_hidden: false, order, at });
        (entry.is_hidden, entry.at) = (false, at);
        entry
    }

    /// Says whether the key was free.
    fn add(
        &mut self,
        key: Cow<'h, str>,
        node: Node<'h>,
        is_hidden: bool,
        at: Option<usize>,
    ) -> bool {
        let order = self.entries.len();
        self.entries.entry(key).or_insert(Entry { node: Some(node), is_hidden, order, at });
        self.entries.len() > order
    }
}

impl<'h> Node<'h> {
    pub(super) fn new(content: Content<'h>, at: Option<usize>) -> Self {
        Self {
            content,
            origin: None,
            home: None,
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

    /// Whether it is still the target's own part, in its own place.
    pub(super) fn is_untouched(&self) -> bool {
        self.home.is_some() && !self.is_changed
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
    pub(super) fn discreet(&self, error: Error) -> Error {
        secrets::hide_if(self.is_secret, error)
    }

    /// Unfolds one level, so that only a scalar is left as text.
    pub(super) fn unfold(&mut self, context: Context<'h, '_>) -> Result<(), Error> {
        self.unfold_typed(context)?;
        let Content::Text(text) = &self.content else { return Ok(()) };
        let at = self.at.filter(|_| matches!(text, Cow::Borrowed(_)));
        let home = |index| self.home.map(|_| index);
        if text.starts_with('[') {
            let element = |(index, (_, _, node))| Box::new(Node { home: home(index), ..node });
            self.content =
                Content::Array(split(text, at)?.into_iter().enumerate().map(element).collect());
        } else if text.starts_with('{') {
            let mut object = Object::default();
            for (key, at, node) in split(text, at)? {
                if !object.add(key, Node { home: home(0), ..node }, false, at) {
                    return Err(placed(error!(Duplicate, "this key is given twice"), at));
                }
            }
            self.content = Content::Object(object.into());
        }
        Ok(())
    }

    /// Unfolds one level of a typed part, or encodes it if the wire model cannot see within.
    pub(super) fn unfold_typed(&mut self, context: Context<'h, '_>) -> Result<(), Error> {
        let mut depth = 0;
        while let Content::Typed(part) = self.content {
            depth = deeper(depth)?;
            self.is_secret |= part.value.flags().is_secret();
            self.content = match part.layer(context.holds)? {
                Layer::Wrapper(_, inner) => Content::Typed(inner),
                Layer::Whole => Content::Text(part.encode()?.into()),
                Layer::Elements(all) => {
                    let element = |(index, (_, part))| Box::new(Self::typed(part, index));
                    Content::Array(all.into_iter().enumerate().map(element).collect())
                }
                Layer::Record(_) | Layer::Map => {
                    let ignores_case = context.decoder.ignores_case;
                    let mut object = Object { ignores_case, ..Object::default() };
                    self.gather(context, part, &mut object, false, depth)?;
                    Content::Object(object.into())
                }
            };
        }
        Ok(())
    }

    /// Adds the keys of `part` to `object`.
    fn gather(
        &mut self,
        context: Context<'h, '_>,
        part: Part<'h>,
        object: &mut Object<'h>,
        is_hidden: bool,
        depth: usize,
    ) -> Result<(), Error> {
        let depth = deeper(depth)?;
        let own_text = |text: String| Self { home: Some(0), ..Self::text(text.into(), None) };
        match part.layer(context.holds)? {
            Layer::Wrapper(_, inner) => self.gather(context, inner, object, is_hidden, depth)?,
            Layer::Record(record) => {
                if let Some((key, name)) = record.tag {
                    object.fields.insert(key, key);
                    object.add(key.into(), own_text(json::to_string(name)?), is_hidden, None);
                }
                for member in record.keyed {
                    object.fields.insert(member.key, member.key);
                    member
                        .names
                        .iter()
                        .for_each(|name| _ = object.fields.entry(name).or_insert(member.key));
                    let node = Self::typed(member.part, 0);
                    object.add(member.key.into(), node, is_hidden || !member.is_written, None);
                }
                for inner in record.flattened {
                    self.gather(
                        context,
                        inner.part,
                        object,
                        is_hidden || !inner.is_written,
                        depth,
                    )?;
                }
            }
            Layer::Map => {
                self.is_secret |=
                    part.value.flags().is_secret() || part.value.ty().key()?.reaches_secret();
                for (key, value) in part.value.entries()? {
                    object.add(
                        encode_key(key)?,
                        Self::typed(Part::plain(value), 0),
                        is_hidden,
                        None,
                    );
                }
            }
            Layer::Elements(_) | Layer::Whole => {
                let text = part.encode()?;
                if text.starts_with('{') {
                    for (key, _, node) in split(&text.into(), None)? {
                        let is_secret = part.value.flags().is_secret();
                        object.add(key, Self { home: Some(0), is_secret, ..node }, is_hidden, None);
                    }
                } else if let Ok(variant) = json::from_str::<String>(&text) {
                    object.add(variant.into(), own_text("null".into()), is_hidden, None);
                }
            }
        }
        Ok(())
    }
}

/// A key, which is empty in an array, its place in the patch, and its value.
type Item<'h> = (Cow<'h, str>, Option<usize>, Node<'h>);

/// The items of an array or object that stands at `start` in the patch, if there at all.
fn split<'h>(text: &Cow<'h, str>, start: Option<usize>) -> Result<Vec<Item<'h>>, Error> {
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
            Node::text(piece(first..reader.at), at(first)),
        ));
        more = reader.more(close)?;
    }
    Ok(items)
}
