//! Having a user's serde code read a value, the rest of an array, or the entries that it shares.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, UnitDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::failure::{Failure, Outcome, Read};
use super::{Parser, Site};
use crate::Error;
use crate::codec::depth::Depth;
use crate::codec::format::{Bracket, Format, Source};
use crate::codec::serde_code::{Fault, Hooked};
use crate::value::build::slot::Slot;
use crate::wire::SerdeHook;

impl<'i, F: Format> Parser<'_, 'i, F> {
    /// `hook` must be that of the field, variant or type that `slot` is for.
    #[inline(never)]
    pub(super) fn by_serde<'s>(
        &mut self,
        hook: SerdeHook,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let is_secret = slot.ty().reaches_secret();
        let read = match site {
            Site::Entries { first, is_last } => {
                self.flattened_serde(hook, slot, first, is_last, depth)
            }
            Site::Tail => {
                let start = self.input.offset();
                self.pass(site, depth)?;
                let mut elements = Elements { parser: self, next: Some(start), depth };
                let filled = hook.read(slot, SeqAccessDeserializer::new(&mut elements));
                match elements.advance()? {
                    Some(_) if filled.is_ok() => Err(Fault::of("the array has too many elements")),
                    _ => filled,
                }
                .map_err(Failure::from)
            }
            Site::Key => self.seeded_key(depth, Hooked(hook, slot)).map_err(Failure::from),
            _ => self.seeded(depth, Hooked(hook, slot)).map_err(Failure::from),
        };
        read.map_err(|failure| failure.hidden_if(is_secret))
    }

    /// Has `seed` read the next value.
    fn seeded<S: DeserializeSeed<'i>>(&mut self, depth: Depth, seed: S) -> Result<S::Value, Fault> {
        self.input.peek();
        let start = self.input.offset();
        self.input.skip(depth.levels())?;
        Ok(self.input.deserialize(start, self.input.offset(), seed)?)
    }

    fn seeded_key<S: DeserializeSeed<'i>>(
        &mut self,
        depth: Depth,
        seed: S,
    ) -> Result<S::Value, Fault> {
        match self.input.name_at(self.input.offset()) {
            Some(_) => {
                seed.deserialize(TextKey(self.input.name()?, self.input.is_human_readable()))
            }
            None => self.seeded(depth, seed),
        }
    }

    /// As for any flattened option, one that serde code reads is `None` where the payload cannot
    /// be read and none of its keys is there.
    fn flattened_serde<'s>(
        &mut self,
        hook: SerdeHook,
        slot: Slot<'s>,
        first: usize,
        is_last: bool,
        depth: Depth,
    ) -> Read<'s> {
        let began = self.entries.clock;
        let mut shared =
            Shared { parser: self, first, is_last, depth, is_option: false, has_keys: false };
        match slot.attempt(|slot| hook.read(slot, &mut shared)) {
            Err((slot, _)) if shared.is_option && !shared.has_keys => {
                self.entries.roll_back(first, began);
                self.entries.clock = began;
                Ok(hook.read(slot, UnitDeserializer::<Fault>::new())?)
            }
            read => read.map_err(|(_, fault)| fault.into()),
        }
    }
}

impl From<Fault> for Failure {
    fn from(Fault(error): Fault) -> Self {
        error.into()
    }
}

/// The elements of an array that is checked already, after the one that ends at `next`.
struct Elements<'p, 'de, 'i, F: Format> {
    parser: &'p mut Parser<'de, 'i, F>,
    next: Option<usize>,
    depth: Depth,
}

impl<F: Format> Elements<'_, '_, '_, F> {
    /// Where the next element starts.
    fn advance(&mut self) -> Result<Option<usize>, Error> {
        let Some(mut scout) = self.next.take().map(|at| self.parser.input.at(at)) else {
            return Ok(None);
        };
        let start = scout.more(Bracket::Array)?.then(|| scout.offset());
        self.next = start.map(|_| scout.skip(u32::MAX).map(|()| scout.offset())).transpose()?;
        Ok(start)
    }
}

impl<'i, F: Format> de::SeqAccess<'i> for Elements<'_, '_, 'i, F> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'i>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let (start, depth) = (self.advance()?, self.depth);
        start.map(|start| self.parser.at(start, |this| this.seeded(depth, seed))).transpose()
    }
}

/// The entries from `first` on that no reader has taken.
struct Shared<'p, 'de, 'i, F: Format> {
    parser: &'p mut Parser<'de, 'i, F>,
    first: usize,
    is_last: bool,
    depth: Depth,
    /// Whether the code has asked for an option.
    is_option: bool,
    /// Whether it has taken keys by their names.
    has_keys: bool,
}

impl<'de, 'i, F: Format> Shared<'_, 'de, 'i, F> {
    /// Takes up to `most` entries that have one of `names`. The last reader gets all that are left.
    fn pick(&mut self, names: Option<&[&str]>, most: usize) -> Picked<'_, 'de, 'i, F> {
        let (parser, mut starts) = (&mut *self.parser, Vec::new());
        match names.filter(|_| !self.is_last) {
            Some(names) => {
                for index in self.first..parser.entries.len {
                    let is_named =
                        parser.available_key(index).is_some_and(|key| names.contains(&&*key));
                    if is_named && starts.len() < most {
                        starts.push(parser.entries.take(index).key_start);
                    }
                }
                self.has_keys = !starts.is_empty();
            }
            None => {
                let keep = |this: &mut Parser<'de, 'i, F>| -> Outcome {
                    starts.push(this.input.offset());
                    Ok(())
                };
                _ = parser.share_entries(self.first, keep);
            }
        }
        Picked { parser, starts: starts.into_iter(), current: 0, depth: self.depth }
    }
}

impl<'i, F: Format> Deserializer<'i> for &mut Shared<'_, '_, 'i, F> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        self.parser.input.is_human_readable()
    }

    fn deserialize_any<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(self.pick(None, usize::MAX))
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'i>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        seq tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_struct<V: Visitor<'i>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(self.pick(Some(fields), usize::MAX))
    }

    fn deserialize_enum<V: Visitor<'i>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.pick(Some(variants), 1) {
            only if only.starts.len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(only)),
            _ => Err(Fault::of(format_args!("`{name}` needs one key, which names its variant"))),
        }
    }

    fn deserialize_option<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.is_option = true;
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'i>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'i>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }
}

/// The entries whose keys start at these offsets.
struct Picked<'p, 'de, 'i, F: Format> {
    parser: &'p mut Parser<'de, 'i, F>,
    starts: alloc::vec::IntoIter<usize>,
    current: usize,
    depth: Depth,
}

impl<'i, F: Format> de::MapAccess<'i> for Picked<'_, '_, 'i, F> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'i>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(start) = self.starts.next() else { return Ok(None) };
        self.current = start;
        self.parser.at(start, |this| this.seeded_key(self.depth, seed)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'i>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.parser.at(self.current, |this| {
            this.input.key()?;
            this.seeded(self.depth, seed)
        })
    }
}

/// A key, which may spell a number or boolean, and whether its format is human-readable.
pub(crate) struct TextKey<'i>(pub(crate) Cow<'i, str>, pub(crate) bool);

macro_rules! parsed {
    ($($method:ident => $visit:ident;)*) => {$(
        fn $method<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.0.parse() {
                Ok(scalar) => visitor.$visit(scalar),
                Err(_) => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'i> Deserializer<'i> for TextKey<'i> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        self.1
    }

    fn deserialize_any<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0 {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    parsed! {
        deserialize_bool => visit_bool; deserialize_f32 => visit_f32; deserialize_f64 => visit_f64;
        deserialize_i8 => visit_i64; deserialize_i16 => visit_i64; deserialize_i32 => visit_i64;
        deserialize_i64 => visit_i64; deserialize_i128 => visit_i128;
        deserialize_u8 => visit_u64; deserialize_u16 => visit_u64; deserialize_u32 => visit_u64;
        deserialize_u64 => visit_u64; deserialize_u128 => visit_u128;
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'i>>
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }

    fn deserialize_option<V: Visitor<'i>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'i>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'i>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(self.0.into_deserializer())
    }
}
