//! Reading untyped data from a public format, with all that JSON does not have: bytes, keys of any
//! type, tags and extensions.

use alloc::borrow::Cow;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use super::failure::{Failure, Outcome, Read};
use super::{Parser, Site};
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Class, Dialect, Exotic, Hint, Left, Number, Source};
use crate::error::error;
use crate::tokens::{Expected, Width};
use crate::untyped::{Binary, Bytes, Extension, KeyCache, Object, Pairs, Simple, Untyped, is_sent};
use crate::value::build::slot::Slot;
use crate::value::scalar::Scalar;
use crate::{Segment, SendAny, Type};

/// The entries of a map so far.
#[derive(Default)]
struct Entries<U> {
    pairs: Vec<(U, U)>,
    /// The hash and the index of each key, where none may come twice.
    seen: BTreeSet<(u64, usize)>,
}

impl<U: Untyped> Entries<U> {
    /// Notes the key of the next pair, and says whether it came before.
    fn repeats(&mut self, key: &U) -> Outcome<bool> {
        let hash = key.any().value().deep_hash()?;
        for &(_, index) in self.seen.range((hash, 0)..=(hash, usize::MAX)) {
            if let Some((earlier, _)) = self.pairs.get(index)
                && earlier.any().value().deep_eq(key.any().value())?
            {
                return Ok(true);
            }
        }
        self.seen.insert((hash, self.pairs.len()));
        Ok(false)
    }

    /// An `Object` if all keys are text.
    fn finish(self) -> Outcome<U> {
        if self.pairs.iter().any(|(key, _)| key.any().ty() != Type::of::<String>()) {
            return Ok(U::of_pairs(self.pairs));
        }
        let (keys, values): (Vec<U>, Vec<U>) = self.pairs.into_iter().unzip();
        let keys = keys.iter().map(|key| key.any().value().as_str().map(Cow::Borrowed));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        Ok(U::of_object(Object::of_keys(&keys, values, &mut KeyCache::default())))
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
        let data = match is_sent(slot.ty()) {
            true => self.binary_data::<SendAny>(binary, slot.ty(), site, depth)?.into(),
            false => self.binary_data(binary, slot.ty(), site, depth)?,
        };
        Ok(slot.write_any(data)?)
    }

    fn binary_data<U: Untyped>(
        &mut self,
        binary: Binary,
        ty: Type,
        site: Site,
        depth: Depth,
    ) -> Outcome<U> {
        let exotic = { self.input }.exotic();
        Ok(match (binary, site, exotic) {
            (_, Site::Tail(_), _) => return Err(self.mismatch("no further elements", ty)),
            (Binary::Pairs, ..) => U::of_pairs(self.entries_from(site, depth)?.pairs),
            (_, Site::Entries { .. }, _) => return Err(self.has_no_keys(ty)),
            (Binary::Bytes, ..) => match self.input.bytes() {
                Some(bytes) => U::new(Bytes(bytes.into())),
                None if self.input.peek() == Class::Array => U::new(self.listed_bytes(depth)?),
                None => return Err(self.mismatch("bytes", ty)),
            },
            (Binary::Tagged, _, Some(Exotic::Tag(_)))
            | (Binary::Extension, _, Some(Exotic::Extension(..)))
            | (Binary::Simple, _, Some(Exotic::Simple(_))) => self.data(depth)?,
            (Binary::Tagged, ..) => return Err(self.mismatch("a tag", ty)),
            (Binary::Extension, ..) => return Err(self.mismatch("an extension", ty)),
            (Binary::Simple, ..) => return Err(self.mismatch("a simple value", ty)),
        })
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

    pub(super) fn data_from<U: Untyped>(&mut self, site: Site, depth: Depth) -> Outcome<U> {
        self.input.hint(Hint::Token(Expected::Any));
        match site {
            Site::Entries { .. } => self.entries_from(site, depth)?.finish(),
            _ => self.data(depth),
        }
    }

    fn data<U: Untyped>(&mut self, depth: Depth) -> Outcome<U> {
        match self.input.exotic() {
            Some(Exotic::Tag(tag)) => self.tagged_data(tag, depth),
            Some(Exotic::Extension(kind, data)) => {
                Ok(U::new(Extension { kind, data: data.into() }))
            }
            Some(Exotic::Simple(value)) => Ok(U::new(Simple(value))),
            None => match self.input.peek() {
                Class::Array => self.data_array(depth),
                Class::Object => self.entries_from(Site::Input, depth).and_then(Entries::finish),
                class => self.data_leaf(class),
            },
        }
    }

    /// A tag is a level, since each takes stack to drop.
    #[inline(never)]
    fn tagged_data<U: Untyped>(&mut self, tag: u64, depth: Depth) -> Outcome<U> {
        Ok(U::of_tagged(tag, self.data(self.nested(depth)?)?))
    }

    #[inline(never)]
    fn data_leaf<U: Untyped>(&mut self, class: Class) -> Outcome<U> {
        let mut ahead = self.input;
        let data = match class {
            Class::Number => match ahead.number() {
                Ok(Number::Binary(Scalar::F32(float))) => Some(U::new(float)),
                _ => None,
            },
            Class::Other => ahead.bytes().map(|bytes| U::new(Bytes(bytes.into()))),
            _ => None,
        };
        data.inspect(|_| self.input = ahead).map_or_else(|| self.untyped_scalar(class), Ok)
    }

    #[inline(never)]
    fn data_array<U: Untyped>(&mut self, depth: Depth) -> Outcome<U> {
        let (depth, mut elements, mut left) = (self.nested(depth)?, Vec::new(), Left::default());
        let mut more = self.input.open(Bracket::Array, &mut left);
        while more {
            let within = |failure: Failure| failure.within(|| Segment::Index(elements.len()));
            let element = self.data(depth).map_err(within)?;
            elements.push(element);
            more = self.input.more(Bracket::Array, &mut left)?;
        }
        Ok(U::of_list(elements))
    }

    #[inline(never)]
    fn entries_from<U: Untyped>(&mut self, site: Site, depth: Depth) -> Outcome<Entries<U>> {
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

    fn data_entry<U: Untyped>(&mut self, entries: &mut Entries<U>, depth: Depth) -> Outcome {
        let start = self.input.offset();
        let key: U = self.data(depth)?;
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
