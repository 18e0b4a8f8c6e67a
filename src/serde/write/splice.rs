//! Putting the keys that a user's serde code writes beside a tag, or among those of another value.

use serde::ser::{
    self, Impossible, Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple,
    Serializer,
};

use super::host::{Host, Tags};

type View<'v> = &'v dyn erased_serde::Serialize;

pub(super) fn splice<H: Host>(view: View<'_>, host: H, tags: Tags<'_>) -> Result<H::Ok, H::Error> {
    view.serialize(Splice { view, host, tags })
}

fn no_keys<T, E: ser::Error>() -> Result<T, E> {
    Err(E::custom("this value has no keys, so it cannot be flattened or stand beside a `tag`"))
}

/// The methods of a serializer that refuse these calls.
macro_rules! refuse {
    (scalars; $($rest:tt)*) => {
        refuse! {
            serialize_bool(bool) -> Ok; serialize_char(char) -> Ok;
            serialize_i8(i8) -> Ok; serialize_i16(i16) -> Ok; serialize_i32(i32) -> Ok; serialize_i64(i64) -> Ok;
            serialize_u8(u8) -> Ok; serialize_u16(u16) -> Ok; serialize_u32(u32) -> Ok; serialize_u64(u64) -> Ok;
            serialize_f32(f32) -> Ok; serialize_f64(f64) -> Ok;
            serialize_str(&str) -> Ok; serialize_bytes(&[u8]) -> Ok;
            serialize_seq(Option<usize>) -> SerializeSeq;
            serialize_tuple(usize) -> SerializeTuple;
            serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct;
            $($rest)*
        }
    };
    ($($method:ident($($argument:ty),*) -> $output:ident;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self::$output, Self::Error> {
            no_keys()
        }
    )*};
}

/// The types and methods that both serializers here share.
macro_rules! common {
    () => {
        type SerializeSeq = Impossible<Self::Ok, Self::Error>;
        type SerializeTuple = Impossible<Self::Ok, Self::Error>;
        type SerializeTupleStruct = Impossible<Self::Ok, Self::Error>;

        fn serialize_some<T: ?Sized + Serialize>(self, inner: &T) -> Result<Self::Ok, Self::Error> {
            inner.serialize(self)
        }

        fn serialize_newtype_struct<T: ?Sized + Serialize>(
            self,
            _: &'static str,
            inner: &T,
        ) -> Result<Self::Ok, Self::Error> {
            inner.serialize(self)
        }
    };
}

struct Splice<'a, H> {
    view: View<'a>,
    host: H,
    tags: Tags<'a>,
}

impl<H: Host> Splice<'_, H> {
    fn entry<T: ?Sized + Serialize>(self, key: &str, value: &T) -> Result<H::Ok, H::Error> {
        let mut map = self.host.map(Some(1), self.tags)?;
        map.serialize_entry(key, value)?;
        map.end()
    }

    /// A map wants a value whole, and a variant gives its fields one by one. So the view is
    /// run again for them, which needs no buffer.
    fn variant(self, name: &str) -> Result<Finished<H>, H::Error> {
        let fields =
            FieldsOf { view: self.view, lists_tuples: H::LISTS_TUPLES && self.tags.is_none() };
        self.entry(name, &fields).map(Finished)
    }
}

impl<H: Host> Serializer for Splice<'_, H> {
    type Ok = H::Ok;
    type Error = H::Error;
    type SerializeMap = H::Map;
    type SerializeStruct = H::Struct;
    type SerializeTupleVariant = Finished<H>;
    type SerializeStructVariant = Finished<H>;

    common!();
    refuse!(scalars;);

    fn is_human_readable(&self) -> bool {
        self.host.is_human_readable()
    }

    fn serialize_unit(self) -> Result<H::Ok, H::Error> {
        self.host.map(Some(0), self.tags)?.end()
    }

    fn serialize_none(self) -> Result<H::Ok, H::Error> {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<H::Ok, H::Error> {
        self.serialize_unit()
    }

    fn serialize_map(self, len: Option<usize>) -> Result<H::Map, H::Error> {
        self.host.map(len, self.tags)
    }

    fn serialize_struct(self, name: &'static str, len: usize) -> Result<H::Struct, H::Error> {
        self.host.fields(name, len, self.tags)
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
    ) -> Result<H::Ok, H::Error> {
        self.entry(name, &())
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        inner: &T,
    ) -> Result<H::Ok, H::Error> {
        self.entry(name, inner)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Finished<H>, H::Error> {
        self.variant(name)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Finished<H>, H::Error> {
        self.variant(name)
    }
}

/// Passes over the fields of a variant that is written already.
struct Finished<H: Host>(H::Ok);

impl<H: Host> ser::SerializeTupleVariant for Finished<H> {
    type Ok = H::Ok;
    type Error = H::Error;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, _: &T) -> Result<(), H::Error> {
        Ok(())
    }

    fn end(self) -> Result<H::Ok, H::Error> {
        Ok(self.0)
    }
}

impl<H: Host> ser::SerializeStructVariant for Finished<H> {
    type Ok = H::Ok;
    type Error = H::Error;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        _: &'static str,
        _: &T,
    ) -> Result<(), H::Error> {
        Ok(())
    }

    fn end(self) -> Result<H::Ok, H::Error> {
        Ok(self.0)
    }
}

/// The fields of the variant that a view writes, as a tuple or a struct.
struct FieldsOf<'v> {
    view: View<'v>,
    lists_tuples: bool,
}

impl Serialize for FieldsOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.view.serialize(Nameless(serializer, self.lists_tuples))
    }
}

/// Writes a variant without its name, and if so asked a tuple as a sequence.
struct Nameless<S>(S, bool);

impl<S: Serializer> Serializer for Nameless<S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type SerializeMap = Impossible<S::Ok, S::Error>;
    type SerializeStruct = Impossible<S::Ok, S::Error>;
    type SerializeTupleVariant = Elements<S>;
    type SerializeStructVariant = Fields<S::SerializeStruct>;

    common!();
    refuse! {
        scalars;
        serialize_none() -> Ok; serialize_unit() -> Ok; serialize_unit_struct(&'static str) -> Ok;
        serialize_unit_variant(&'static str, u32, &'static str) -> Ok;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&'static str, usize) -> SerializeStruct;
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        inner: &T,
    ) -> Result<S::Ok, S::Error> {
        inner.serialize(self.0)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        len: usize,
    ) -> Result<Self::SerializeTupleVariant, S::Error> {
        match self.1 {
            true => self.0.serialize_seq(Some(len)).map(Elements::Sequence),
            false => self.0.serialize_tuple(len).map(Elements::Tuple),
        }
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Self::SerializeStructVariant, S::Error> {
        self.0.serialize_struct(name, len).map(Fields)
    }
}

enum Elements<S: Serializer> {
    Sequence(S::SerializeSeq),
    Tuple(S::SerializeTuple),
}

impl<S: Serializer> ser::SerializeTupleVariant for Elements<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), S::Error> {
        match self {
            Self::Sequence(elements) => elements.serialize_element(value),
            Self::Tuple(elements) => elements.serialize_element(value),
        }
    }

    fn end(self) -> Result<S::Ok, S::Error> {
        match self {
            Self::Sequence(elements) => elements.end(),
            Self::Tuple(elements) => elements.end(),
        }
    }
}

struct Fields<K>(K);

impl<K: SerializeStruct> ser::SerializeStructVariant for Fields<K> {
    type Ok = K::Ok;
    type Error = K::Error;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), K::Error> {
        self.0.serialize_field(key, value)
    }

    fn skip_field(&mut self, key: &'static str) -> Result<(), K::Error> {
        self.0.skip_field(key)
    }

    fn end(self) -> Result<K::Ok, K::Error> {
        self.0.end()
    }
}
