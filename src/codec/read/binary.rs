//! Reading untyped data from a public format, with all that JSON does not have: bytes, keys of any
//! type, tags and extensions.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use super::failure::{Failure, Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, Exotic, Hint, Left, Number, Source};
use crate::error::error;
use crate::tokens::{Expected, Width};
use crate::untyped::{Binary, Bytes, Extension, Gathering, Pairs, Simple, Tagged};
use crate::value::build::slot::Slot;
use crate::value::scalar::Scalar;
use crate::{Any, Segment, Type};

/// The entries of a map so far.
#[derive(Default)]
struct Entries {
    pairs: Vec<(Any, Any)>,
    /// The hash and the index of each key, where none may come twice.
    seen: BTreeSet<(u64, usize)>,
}

impl Entries {
    /// Notes the key of the next pair, and says whether it came before.
    fn repeats(&mut self, key: &Any) -> Outcome<bool> {
        let hash = key.value().deep_hash()?;
        for &(_, index) in self.seen.range((hash, 0)..=(hash, usize::MAX)) {
            if let Some((earlier, _)) = self.pairs.get(index)
                && earlier.value().deep_eq(key.value())?
            {
                return Ok(true);
            }
        }
        self.seen.insert((hash, self.pairs.len()));
        Ok(false)
    }

    /// An `Object` if all keys are text.
    fn finish(self) -> Outcome<Any> {
        if self.pairs.iter().any(|(key, _)| key.ty() != Type::of::<String>()) {
            return Ok(Any::new(Pairs(self.pairs)));
        }
        let mut object = Gathering::default();
        for (key, value) in self.pairs {
            object.add(key.take()?, value);
        }
        Ok(Any::new(object.finish()))
    }
}

impl<F: Dialect> Parser<'_, '_, F> {
    /// Reads one of the types that untyped data has for those, as the type of a field.
    #[inline(never)]
    pub(super) fn binary<'s>(
        &mut self,
        binary: Binary,
        slot: Slot<'s>,
        site: Site,
        depth: Depth,
    ) -> Read<'s> {
        let ty = slot.ty();
        let exotic = { self.input }.exotic();
        let data = match (binary, site, exotic) {
            (_, Site::Tail(_), _) => return Err(self.mismatch("no further elements", ty)),
            (Binary::Pairs, ..) => Any::new(Pairs(self.entries_from(site, depth)?.pairs)),
            (_, Site::Entries { .. }, _) => return Err(self.has_no_keys(ty)),
            (Binary::Bytes, ..) => match self.input.bytes() {
                Some(bytes) => Any::new(Bytes(bytes.into())),
                None if self.input.peek() == Class::Array => Any::new(self.listed_bytes(depth)?),
                None => return Err(self.mismatch("bytes", ty)),
            },
            (Binary::Tagged, _, Some(Exotic::Tag(_)))
            | (Binary::Extension, _, Some(Exotic::Extension(..)))
            | (Binary::Simple, _, Some(Exotic::Simple(_))) => self.data(depth)?,
            (Binary::Tagged, ..) => return Err(self.mismatch("a tag", ty)),
            (Binary::Extension, ..) => return Err(self.mismatch("an extension", ty)),
            (Binary::Simple, ..) => return Err(self.mismatch("a simple value", ty)),
        };
        Ok(slot.write_any(data)?)
    }

    /// Reads bytes from an array of numbers, which is how a `Vec<u8>` is written.
    #[cold]
    fn listed_bytes(&mut self, depth: Depth) -> Outcome<Bytes> {
        self.nested(depth)?;
        let (mut bytes, mut left) = (Vec::new(), Left::default());
        let mut more = self.input.open(Bracket::Array, &mut left);
        while more {
            self.input.hint(Hint::Token(Expected::Unsigned(Width::Bits8)));
            let mut ahead = self.input;
            let byte = match ahead.number() {
                Ok(Number::Binary(Scalar::Unsigned(number))) => u8::try_from(number).ok(),
                Ok(Number::Binary(Scalar::Signed(number))) => u8::try_from(number).ok(),
                _ => None,
            };
            let Some(byte) = byte else {
                let failure = self.mismatch("an integer in 0..=255", Type::of::<Bytes>());
                return Err(failure.within(|| Segment::Index(bytes.len())));
            };
            bytes.push(byte);
            self.input = ahead;
            more = self.input.more(Bracket::Array, &mut left)?;
        }
        Ok(Bytes(bytes))
    }

    pub(super) fn data_from(&mut self, site: Site, depth: Depth) -> Outcome<Any> {
        self.input.hint(Hint::Token(Expected::Any));
        match site {
            Site::Entries { .. } => self.entries_from(site, depth)?.finish(),
            _ => self.data(depth),
        }
    }

    fn data(&mut self, depth: Depth) -> Outcome<Any> {
        match self.input.exotic() {
            Some(Exotic::Tag(tag)) => self.tagged_data(tag, depth),
            Some(Exotic::Extension(kind, data)) => {
                Ok(Any::new(Extension { kind, data: data.into() }))
            }
            Some(Exotic::Simple(value)) => Ok(Any::new(Simple(value))),
            None => match self.input.peek() {
                Class::Array => self.data_array(depth),
                Class::Object => self.entries_from(Site::Input, depth).and_then(Entries::finish),
                class => self.data_leaf(class),
            },
        }
    }

    /// A tag is a level, since each takes stack to drop.
    #[inline(never)]
    fn tagged_data(&mut self, tag: u64, depth: Depth) -> Outcome<Any> {
        Ok(Any::new(Tagged { tag, value: self.data(self.nested(depth)?)? }))
    }

    #[inline(never)]
    fn data_leaf(&mut self, class: Class) -> Outcome<Any> {
        let mut ahead = self.input;
        let data = match class {
            Class::Number => match ahead.number() {
                Ok(Number::Binary(Scalar::F32(float))) => Some(Any::new(float)),
                _ => None,
            },
            Class::Other => ahead.bytes().map(|bytes| Any::new(Bytes(bytes.into()))),
            _ => None,
        };
        data.inspect(|_| self.input = ahead).map_or_else(|| self.untyped_scalar(class), Ok)
    }

    #[inline(never)]
    fn data_array(&mut self, depth: Depth) -> Outcome<Any> {
        let (depth, mut elements, mut left) = (self.nested(depth)?, Vec::new(), Left::default());
        let mut more = self.input.open(Bracket::Array, &mut left);
        while more {
            let within = |failure: Failure| failure.within(|| Segment::Index(elements.len()));
            let element = self.data(depth).map_err(within)?;
            elements.push(element);
            more = self.input.more(Bracket::Array, &mut left)?;
        }
        Ok(Any::new(elements))
    }

    #[inline(never)]
    fn entries_from(&mut self, site: Site, depth: Depth) -> Outcome<Entries> {
        let mut entries = Entries::default();
        if let Site::Entries { first, .. } = site {
            self.share_entries(first, |this| this.data_entry(&mut entries, depth))?;
            return Ok(entries);
        }
        if self.input.peek() != Class::Object {
            return Err(self.mismatch("an object", Type::of::<Pairs>()));
        }
        let (depth, mut left) = (self.nested(depth)?, Left::default());
        let mut more = self.input.open(Bracket::Object, &mut left);
        while more {
            self.data_entry(&mut entries, depth)?;
            more = self.input.more(Bracket::Object, &mut left)?;
        }
        Ok(entries)
    }

    fn data_entry(&mut self, entries: &mut Entries, depth: Depth) -> Outcome {
        let start = self.input.offset();
        let key = self.data(depth)?;
        if self.options.denies_repeated_keys && entries.repeats(&key)? {
            return Err(match self.input.spelling_at(start) {
                Some(key) => self.repeated(&key, start),
                None => self.fail(start, || error!(Duplicate, "this key is given twice")),
            });
        }
        let value = self.data(depth).map_err(|failure| self.under_key(failure, start, false))?;
        entries.pairs.push((key, value));
        Ok(())
    }
}
