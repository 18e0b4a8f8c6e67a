//! Where the keys of a value go: into a map or struct of its own, or among those of another.

use serde::ser::{self, Serialize, SerializeMap, SerializeStruct, Serializer};

/// The tags that come before a value's own keys, innermost first.
pub(super) type Tags<'t> = Option<&'t OuterTag<'t>>;

pub(super) struct OuterTag<'t> {
    pub(super) key: &'static str,
    pub(super) name: &'static str,
    pub(super) outer: Tags<'t>,
}

fn count(tags: Tags<'_>) -> usize {
    core::iter::successors(tags, |tag| tag.outer).count()
}

impl OuterTag<'_> {
    fn write<K: SerializeStruct>(&self, fields: &mut K) -> Result<(), K::Error> {
        self.outer.map_or(Ok(()), |outer| outer.write(fields))?;
        fields.serialize_field(self.key, self.name)
    }
}

pub(super) trait Host: Sized {
    type Ok;
    type Error: ser::Error;
    type Map: SerializeMap<Ok = Self::Ok, Error = Self::Error>;
    type Struct: SerializeStruct<Ok = Self::Ok, Error = Self::Error>;
    /// The format's own map. Flattened parts write to that, so that the types do not nest forever.
    type Outermost: SerializeMap<Error = Self::Error>;

    /// Whether the fields of a tuple variant are a sequence, as serde has them in a flattened one.
    const LISTS_TUPLES: bool = false;

    fn is_human_readable(&self) -> bool;
    fn open_map(self, len: Option<usize>) -> Result<Self::Map, Self::Error>;
    fn open_struct(self, name: &'static str, len: usize) -> Result<Self::Struct, Self::Error>;
    fn outermost(map: &mut Self::Map) -> &mut Self::Outermost;

    /// Starts a map with `tags` and then `len` entries.
    #[inline]
    fn map(self, len: Option<usize>, tags: Tags<'_>) -> Result<Self::Map, Self::Error> {
        let mut map = self.open_map(len.map(|len| len + count(tags)))?;
        if let Some(tag) = tags {
            // A tag is a string in any format.
            tag.write(&mut FlattenedMap { map: &mut map, is_human_readable: true })?;
        }
        Ok(map)
    }

    /// Starts a struct with `tags` and then `len` fields.
    #[inline]
    fn fields(
        self,
        name: &'static str,
        len: usize,
        tags: Tags<'_>,
    ) -> Result<Self::Struct, Self::Error> {
        let mut fields = self.open_struct(name, len + count(tags))?;
        if let Some(tag) = tags {
            tag.write(&mut fields)?;
        }
        Ok(fields)
    }
}

/// The value has a map or struct of its own.
pub(super) struct Fresh<S>(pub(super) S);

impl<S: Serializer> Host for Fresh<S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type Map = S::SerializeMap;
    type Struct = S::SerializeStruct;
    type Outermost = S::SerializeMap;

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }

    #[inline]
    fn open_map(self, len: Option<usize>) -> Result<Self::Map, S::Error> {
        self.0.serialize_map(len)
    }

    #[inline]
    fn open_struct(self, name: &'static str, len: usize) -> Result<Self::Struct, S::Error> {
        self.0.serialize_struct(name, len)
    }

    fn outermost(map: &mut Self::Map) -> &mut Self::Outermost {
        map
    }
}

/// The value is flattened into a map that is open already.
pub(super) struct FlattenedMap<'m, M> {
    pub(super) map: &'m mut M,
    pub(super) is_human_readable: bool,
}

impl<M: SerializeMap> Host for FlattenedMap<'_, M> {
    type Ok = ();
    type Error = M::Error;
    type Map = Self;
    type Struct = Self;
    type Outermost = M;

    const LISTS_TUPLES: bool = true;

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }

    fn open_map(self, _: Option<usize>) -> Result<Self, M::Error> {
        Ok(self)
    }

    fn open_struct(self, _: &'static str, _: usize) -> Result<Self, M::Error> {
        Ok(self)
    }

    fn outermost(flattened: &mut Self) -> &mut M {
        flattened.map
    }
}

impl<M: SerializeMap> SerializeMap for FlattenedMap<'_, M> {
    type Ok = ();
    type Error = M::Error;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Result<(), M::Error> {
        self.map.serialize_key(key)
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), M::Error> {
        self.map.serialize_value(value)
    }

    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), M::Error>
    where
        K: ?Sized + Serialize,
        V: ?Sized + Serialize,
    {
        self.map.serialize_entry(key, value)
    }

    fn end(self) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<M: SerializeMap> SerializeStruct for FlattenedMap<'_, M> {
    type Ok = ();
    type Error = M::Error;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), M::Error> {
        self.map.serialize_entry(key, value)
    }

    fn end(self) -> Result<(), M::Error> {
        Ok(())
    }
}
