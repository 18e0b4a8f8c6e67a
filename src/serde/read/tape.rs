//! A part of the input, recorded so that it can be read more than once.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::fmt;

use ::serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, Unexpected,
    VariantAccess, Visitor,
};

use super::replay::{Fault, Replay, Spot};
use super::untagged::{Question, Verdict};
use super::{Context, Reader, fail};
use crate::serde::room::Room;

/// One value. Its parts follow it on the tape.
pub(super) enum Node<'de> {
    Unit,
    None,
    Bool(bool),
    Char(char),
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
    Text(Cow<'de, str>),
    Bytes(Cow<'de, [u8]>),
    Nested { nest: Nest, end: usize },
}

impl Node<'_> {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Bytes(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nest {
    Some,
    Newtype,
    Seq,
    /// Keys and values take turns.
    Map,
}

pub(super) struct Tape<'de> {
    pub(super) nodes: Vec<Node<'de>>,
    pub(super) is_human_readable: bool,
    /// The value that a replay last gave out whole. serde's traits hide which deserializer a
    /// visitor is given, so this is how a reader finds its place on the tape again.
    pub(super) passed: Cell<Spot>,
    /// Whether an untagged variant is being tried.
    pub(super) is_trying: Cell<bool>,
    /// What each untagged enum came to, so that none is searched twice.
    pub(super) verdicts: RefCell<BTreeMap<Question, Verdict>>,
}

impl<'de> Tape<'de> {
    pub(super) fn new(is_human_readable: bool) -> Self {
        Self {
            nodes: Vec::new(),
            is_human_readable,
            passed: Cell::default(),
            is_trying: Cell::default(),
            verdicts: RefCell::default(),
        }
    }

    /// A tape whose values are the keys and values of one map, until it is closed.
    pub(super) fn of_open_map(is_human_readable: bool) -> Self {
        Self { nodes: alloc::vec![Node::Unit], ..Self::new(is_human_readable) }
    }

    pub(super) fn close_map(&mut self) {
        self.nodes[0] = Node::Nested { nest: Nest::Map, end: self.nodes.len() };
    }

    /// Forgets the value at `at`, and all after it.
    pub(super) fn truncate(&mut self, at: usize) {
        self.nodes.truncate(at);
    }

    pub(super) fn recorder(&mut self, room: Room) -> Recorder<'_, 'de> {
        Recorder { nodes: &mut self.nodes, room, is_identifier: false, tag: None }
    }

    pub(super) fn key_recorder(&mut self, room: Room) -> Recorder<'_, 'de> {
        Recorder { is_identifier: true, ..self.recorder(room) }
    }

    /// The value at `at`, if it is text.
    pub(super) fn name(&self, at: usize) -> Option<&str> {
        self.nodes[at].name()
    }

    /// Where the value after the one at `at` starts.
    pub(super) fn after(&self, at: usize) -> usize {
        if let Node::Nested { end, .. } = self.nodes[at] { end } else { at + 1 }
    }

    /// The keys of the map that `access` replays, and which is used up by this.
    pub(super) fn replayed_keys<A: MapAccess<'de>>(
        &self,
        mut access: A,
    ) -> Result<Vec<usize>, A::Error> {
        let mut keys = Vec::new();
        while access.next_key::<IgnoredAny>()?.is_some() {
            keys.push(self.passed.get().at);
            access.next_value::<IgnoredAny>()?;
        }
        Ok(keys)
    }
}

impl<'de> Reader<'_, 'de> {
    /// Has `read` read the next value from a tape. Its `tag`, if any, is recorded as a name.
    #[inline(never)]
    pub(super) fn buffered<R, D: Deserializer<'de>>(
        self,
        deserializer: D,
        tag: Option<&'static str>,
        read: impl for<'t> FnOnce(Reader<'t, 'de>, Replay<'t, 'de>) -> Result<R, Fault>,
    ) -> Result<R, D::Error> {
        let mut spare = Tape::new(deserializer.is_human_readable());
        let spot = self.keeper(&mut spare, tag).deserialize(deserializer)?;
        self.replaying_kept(&spare, spot, read)
    }

    /// Keeps a value for [`replaying_kept`](Self::replaying_kept): on `spare`, unless it is on
    /// a tape already.
    pub(super) fn keeper<'k>(
        self,
        spare: &'k mut Tape<'de>,
        tag: Option<&'static str>,
    ) -> Keeper<'k, 'de>
    where
        Self: 'k,
    {
        let recorder = Recorder { tag, ..spare.recorder(self.room) };
        self.context.tape.map_or(Keeper::Recording(recorder), Keeper::Replaying)
    }

    pub(super) fn replaying_kept<R, E: de::Error>(
        self,
        spare: &Tape<'de>,
        spot: Spot,
        read: impl for<'t> FnOnce(Reader<'t, 'de>, Replay<'t, 'de>) -> Result<R, Fault>,
    ) -> Result<R, E> {
        self.replaying(self.context.tape.unwrap_or(spare), |reader, first| {
            read(reader, Replay { spot, ..first })
        })
    }

    /// Has `read` read the first value of `tape`.
    pub(super) fn replaying<R, E: de::Error>(
        self,
        tape: &Tape<'de>,
        read: impl for<'t> FnOnce(Reader<'t, 'de>, Replay<'t, 'de>) -> Result<R, Fault>,
    ) -> Result<R, E> {
        // A replay quotes nothing.
        self.context.is_accepted.set(true);
        let context = Context { tape: Some(tape), ..*self.context };
        read(Reader { context: &context, ..self }, Replay::new(tape, 0)).map_err(Fault::into_error)
    }
}

pub(super) enum Keeper<'t, 'de> {
    Recording(Recorder<'t, 'de>),
    Replaying(&'t Tape<'de>),
}

impl<'de> DeserializeSeed<'de> for Keeper<'_, 'de> {
    type Value = Spot;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Spot, D::Error> {
        match self {
            Self::Recording(recorder) => recorder.deserialize(deserializer).map(Spot::whole),
            Self::Replaying(tape) => {
                deserializer.deserialize_ignored_any(IgnoredAny).map(|_| tape.passed.get())
            }
        }
    }
}

/// Adds one value to a tape, and gives its position.
pub(super) struct Recorder<'t, 'de> {
    nodes: &'t mut Vec<Node<'de>>,
    room: Room,
    is_identifier: bool,
    /// The key of a name in this value. Asked for a name, YAML gives `1` as text.
    tag: Option<&'static str>,
}

impl<'de> Recorder<'_, 'de> {
    fn leaf<E>(self, node: Node<'de>) -> Result<usize, E> {
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    fn nested<E: de::Error>(
        self,
        nest: Nest,
        record: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<usize, E> {
        let room = match nest {
            Nest::Seq | Nest::Map if self.is_identifier => {
                return Err(E::invalid_type(Unexpected::Other("a collection"), &"a name"));
            }
            Nest::Seq | Nest::Map => self.room.nested(),
            Nest::Some | Nest::Newtype => self.room.wrapped(),
        };
        let (at, mut inside) =
            (self.nodes.len(), Self { room: room.map_err(fail)?, is_identifier: false, ..self });
        inside.nodes.push(Node::Unit);
        record(&mut inside)?;
        inside.nodes[at] = Node::Nested { nest, end: inside.nodes.len() };
        Ok(at)
    }

    fn next(&mut self) -> Recorder<'_, 'de> {
        Recorder { nodes: self.nodes, tag: None, ..*self }
    }

    fn next_or_name(&mut self, is_identifier: bool) -> Recorder<'_, 'de> {
        Recorder { is_identifier, ..self.next() }
    }
}

impl<'de> DeserializeSeed<'de> for Recorder<'_, 'de> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        match self.is_identifier {
            true => deserializer.deserialize_identifier(self),
            false => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! leaves {
    ($($method:ident($value:ident: $ty:ty) => $node:expr;)*) => {$(
        fn $method<E: de::Error>(self, $value: $ty) -> Result<usize, E> {
            self.leaf($node)
        }
    )*};
}

impl<'de> Visitor<'de> for Recorder<'_, 'de> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    leaves! {
        visit_bool(value: bool) => Node::Bool(value);
        visit_char(value: char) => Node::Char(value);
        visit_i64(value: i64) => Node::Signed(value.into());
        visit_i128(value: i128) => Node::Signed(value);
        visit_u64(value: u64) => Node::Unsigned(value.into());
        visit_u128(value: u128) => Node::Unsigned(value);
        visit_f32(value: f32) => Node::F32(value);
        visit_f64(value: f64) => Node::F64(value);
        visit_str(text: &str) => Node::Text(Cow::Owned(text.into()));
        visit_string(text: String) => Node::Text(Cow::Owned(text));
        visit_borrowed_str(text: &'de str) => Node::Text(Cow::Borrowed(text));
        visit_bytes(bytes: &[u8]) => Node::Bytes(Cow::Owned(bytes.into()));
        visit_byte_buf(bytes: Vec<u8>) => Node::Bytes(Cow::Owned(bytes));
        visit_borrowed_bytes(bytes: &'de [u8]) => Node::Bytes(Cow::Borrowed(bytes));
    }

    fn visit_unit<E: de::Error>(self) -> Result<usize, E> {
        self.leaf(Node::Unit)
    }

    fn visit_none<E: de::Error>(self) -> Result<usize, E> {
        self.leaf(Node::None)
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<usize, D::Error> {
        self.nested(Nest::Some, |inside| inside.next().deserialize(inner).map(drop))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<usize, D::Error> {
        self.nested(Nest::Newtype, |inside| inside.next().deserialize(inner).map(drop))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<usize, A::Error> {
        self.nested(Nest::Seq, |inside| {
            let mut is_tag = inside.tag.is_some();
            while access.next_element_seed(inside.next_or_name(is_tag))?.is_some() {
                is_tag = false;
            }
            Ok(())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<usize, A::Error> {
        self.nested(Nest::Map, |inside| {
            while let Some(key) = access.next_key_seed(inside.next())? {
                let is_tag = inside.tag.is_some_and(|tag| inside.nodes[key].name() == Some(tag));
                access.next_value_seed(inside.next_or_name(is_tag))?;
            }
            Ok(())
        })
    }

    /// A variant that the format marks as one, such as a YAML tag, is a map with one entry.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<usize, A::Error> {
        self.nested(Nest::Map, |inside| {
            let (_, content) = access.variant_seed(inside.next())?;
            content.newtype_variant_seed(inside.next()).map(drop)
        })
    }
}
