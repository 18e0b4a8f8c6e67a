//! The `Serializer`.

use alloc::string::{String, ToString};
use core::fmt;

use serde_core::ser::{self, Serialize, Serializer};

use super::{
    Bracket, Fault, Leaf, NUMBER, Null, Opening, Position, Push, RAW_VALUE, Width, too_deep,
};
use crate::{Error, Segment};

/// The place of one value.
pub struct Output<'a> {
    sink: &'a mut dyn Push,
    state: State,
}

#[derive(Clone, Copy)]
struct State {
    /// How much deeper it may nest.
    levels: u32,
    position: Position,
    /// Whether a string is JSON, from one of serde_json's own types.
    is_raw: bool,
    /// The sink's answer.
    is_json: bool,
}

type Outcome<T = ()> = Result<T, Fault>;

impl<'a> Output<'a> {
    #[inline]
    pub(crate) fn new(sink: &'a mut impl Push, position: Position, levels: u32) -> Self {
        Self { state: State { levels, position, is_raw: false, is_json: sink.is_json() }, sink }
    }

    #[inline]
    fn leaf(self, leaf: Leaf<'_>) -> Outcome {
        match (self.state.position, leaf) {
            (Position::Whole, Leaf::Unsigned(value, _)) if self.state.is_json => {
                self.sink.unsigned(value)
            }
            (position, _) => position.leaf(self.sink, leaf)?,
        }
        Ok(())
    }

    /// Starts an array or object, unless this is flattened into one.
    fn open(self, opening: Opening) -> Outcome<Parts<'a>> {
        let Self { sink, state: State { levels, position, is_json, .. } } = self;
        sink.check_stack()?;
        let (levels, closings) = match (position, opening) {
            (Position::Whole, _) => {
                let levels = levels.checked_sub(1).ok_or_else(too_deep)?;
                sink.open(opening);
                (levels, [Some(opening.bracket()), None])
            }
            (Position::Flattened, Opening::Map(None)) => {
                sink.forget_length();
                (levels, [None, None])
            }
            (Position::Flattened, _) if opening.bracket() == Bracket::Object => {
                (levels, [None, None])
            }
            _ => return Err(position.refusal(&"value").into()),
        };
        let state = State { levels, position: Position::Whole, is_raw: false, is_json };
        Ok(Parts { inner: Self { sink, state }, closings, variant: None, count: 0 })
    }

    /// Starts an array or object under the name of a variant.
    fn open_variant(self, index: u32, name: &'static str, opening: Opening) -> Outcome<Parts<'a>> {
        let Parts { inner, closings: [outer, _], .. } = self.open(Opening::Variant(index))?;
        inner.sink.field(name);
        let closings = [Some(opening.bracket()), outer];
        Ok(Parts { closings, variant: Some(name), ..inner.open(opening)? })
    }

    fn wrapping<T: ?Sized + Serialize>(self, inner: &T) -> Outcome {
        self.sink.check_stack()?;
        inner.serialize(self)
    }
}

macro_rules! leaves {
    ($($method:ident($($value:tt: $ty:ty)?) => $leaf:expr;)*) => {$(
        #[inline]
        fn $method(self $(, $value: $ty)?) -> Outcome {
            self.leaf($leaf)
        }
    )*};
}

impl<'a> Serializer for Output<'a> {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    fn is_human_readable(&self) -> bool {
        self.sink.is_human_readable()
    }

    leaves! {
        serialize_unit() => Leaf::Null(Null::Unit);
        serialize_none() => Leaf::Null(Null::None);
        serialize_unit_struct(_: &'static str) => Leaf::Null(Null::UnitStruct);
        serialize_bool(value: bool) => Leaf::Bool(value);
        serialize_i8(value: i8) => Leaf::Signed(value.into(), Width::Bits8);
        serialize_i16(value: i16) => Leaf::Signed(value.into(), Width::Bits16);
        serialize_i32(value: i32) => Leaf::Signed(value.into(), Width::Bits32);
        serialize_i64(value: i64) => Leaf::Signed(value, Width::Bits64);
        serialize_i128(value: i128) => Leaf::WideSigned(&value);
        serialize_u8(value: u8) => Leaf::Unsigned(value.into(), Width::Bits8);
        serialize_u16(value: u16) => Leaf::Unsigned(value.into(), Width::Bits16);
        serialize_u32(value: u32) => Leaf::Unsigned(value.into(), Width::Bits32);
        serialize_u64(value: u64) => Leaf::Unsigned(value, Width::Bits64);
        serialize_u128(value: u128) => Leaf::WideUnsigned(&value);
        serialize_f32(value: f32) => Leaf::F32(value);
        serialize_f64(value: f64) => Leaf::F64(value);
        serialize_char(value: char) => Leaf::Text(value.encode_utf8(&mut [0; 4]));
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Outcome {
        match self.state {
            State { is_raw: true, position: Position::Whole, .. } => {
                Ok(self.sink.verbatim(text)?)
            }
            State { is_raw: true, .. } => self.leaf(Leaf::Json(text)),
            State { position: Position::Whole, .. } => {
                self.sink.text(text);
                Ok(())
            }
            _ => self.leaf(Leaf::Text(text)),
        }
    }

    fn collect_str<T: ?Sized + fmt::Display>(self, value: &T) -> Outcome {
        self.leaf(Leaf::Shown(&value))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        if self.state.is_json { self.collect_seq(bytes) } else { self.leaf(Leaf::Bytes(bytes)) }
    }

    #[inline]
    fn serialize_some<T: ?Sized + Serialize>(self, inner: &T) -> Outcome {
        if !self.state.is_json && self.state.position == Position::Whole {
            self.sink.some();
        }
        self.wrapping(inner)
    }

    #[inline]
    fn serialize_newtype_struct<T: ?Sized + Serialize>(
        self,
        _: &'static str,
        inner: &T,
    ) -> Outcome {
        self.wrapping(inner)
    }

    fn serialize_unit_variant(self, _: &'static str, index: u32, name: &'static str) -> Outcome {
        match self.state.position {
            Position::Flattened => self.serialize_newtype_variant("", index, name, &()),
            _ if self.state.is_json => self.serialize_str(name),
            _ => self.leaf(Leaf::Variant(index, name)),
        }
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        content: &T,
    ) -> Outcome {
        let mut object = self.open(Opening::Variant(index))?;
        object.field(name, content)?;
        object.close()
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Outcome<Parts<'a>> {
        self.open(Opening::List(len))
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Outcome<Parts<'a>> {
        self.open(Opening::Tuple(len))
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Outcome<Parts<'a>> {
        self.open(Opening::Tuple(len))
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Outcome<Parts<'a>> {
        self.open(Opening::Map(len))
    }

    #[inline]
    fn serialize_struct(mut self, name: &'static str, len: usize) -> Outcome<Parts<'a>> {
        self.state.is_raw = name == RAW_VALUE || name == NUMBER;
        match self.state.is_raw {
            true => Ok(Parts { inner: self, closings: [None; 2], variant: None, count: 0 }),
            false => self.open(Opening::Record(len)),
        }
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        len: usize,
    ) -> Outcome<Parts<'a>> {
        self.open_variant(index, name, Opening::Tuple(len))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        len: usize,
    ) -> Outcome<Parts<'a>> {
        self.open_variant(index, name, Opening::Record(len))
    }
}

/// The elements of an array, or the entries of an object.
pub struct Parts<'a> {
    inner: Output<'a>,
    /// What is to be closed, innermost first.
    closings: [Option<Bracket>; 2],
    /// The key that it stands under, if it is the content of a variant.
    variant: Option<&'static str>,
    count: usize,
}

impl Parts<'_> {
    #[inline]
    fn part(&mut self) -> Output<'_> {
        Output { sink: self.inner.sink, state: self.inner.state }
    }

    #[inline]
    fn element<T: ?Sized + Serialize>(&mut self, element: &T) -> Outcome {
        self.inner.sink.element();
        self.count += 1;
        element.serialize(self.part()).map_err(|fault| self.blame(fault, None))
    }

    #[inline]
    fn field<T: ?Sized + Serialize>(&mut self, key: &'static str, value: &T) -> Outcome {
        if !self.inner.state.is_raw {
            self.inner.sink.field(key);
        }
        value.serialize(self.part()).map_err(|fault| self.blame(fault, Some(key)))
    }

    #[inline]
    fn close(self) -> Outcome {
        self.closings.into_iter().flatten().for_each(|bracket| self.inner.sink.close(bracket));
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn blame(&self, Fault(error): Fault, key: Option<&'static str>) -> Fault {
        let own = key.map_or_else(|| Segment::Index(self.count - 1), Segment::field);
        Fault(error.within_all(self.variant.map(Segment::field).into_iter().chain([own])))
    }
}

macro_rules! collections {
    ($($name:ident::$method:ident($($key:ident)?) => $by:ident;)*) => {$(
        impl ser::$name for Parts<'_> {
            type Ok = ();
            type Error = Fault;

            #[inline]
            fn $method<T: ?Sized + Serialize>(&mut self, $($key: &'static str,)? value: &T) -> Outcome {
                self.$by($($key,)? value)
            }

            $(
                #[inline]
                fn skip_field(&mut self, $key: &'static str) -> Outcome {
                    if !self.inner.state.is_json {
                        self.inner.sink.skip_field($key);
                    }
                    Ok(())
                }
            )?

            #[inline]
            fn end(self) -> Outcome {
                self.close()
            }
        }
    )*};
}

collections! {
    SerializeSeq::serialize_element() => element;
    SerializeTuple::serialize_element() => element;
    SerializeTupleStruct::serialize_field() => element;
    SerializeTupleVariant::serialize_field() => element;
    SerializeStruct::serialize_field(key) => field;
    SerializeStructVariant::serialize_field(key) => field;
}

impl ser::SerializeMap for Parts<'_> {
    type Ok = ();
    type Error = Fault;

    #[inline]
    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Outcome {
        let mut place = self.part();
        let is_json = place.state.is_json;
        match is_json {
            true => place.state.position = Position::Key,
            false => place.sink.start_key(),
        }
        key.serialize(place)?;
        if !is_json {
            self.inner.sink.end_key();
        }
        Ok(())
    }

    #[inline]
    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Outcome {
        value.serialize(self.part())
    }

    #[inline]
    fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Outcome
    where
        K: ?Sized + Serialize,
        V: ?Sized + Serialize,
    {
        self.serialize_key(key)?;
        self.serialize_value(value)
            .map_err(|fault| under_key(fault, &|output| key.serialize(output)))
    }

    #[inline]
    fn end(self) -> Outcome {
        self.close()
    }
}

/// Says that `fault` arose under the key that `write` writes.
#[cold]
#[inline(never)]
fn under_key(Fault(error): Fault, write: &dyn Fn(Output<'_>) -> Outcome) -> Fault {
    let mut key = KeyText(String::new());
    _ = write(Output::new(&mut key, Position::Key, 0));
    Fault(error.within(Segment::key(key.0)))
}

/// Keeps a key as text. Nothing else comes to it.
struct KeyText(String);

impl Push for KeyText {
    fn key(&mut self, leaf: Leaf<'_>) -> Result<(), Error> {
        self.0 = leaf.to_string();
        Ok(())
    }

    fn value(&mut self, _: Leaf<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn entries(&mut self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn check_stack(&self) -> Result<(), Error> {
        Ok(())
    }

    fn text(&mut self, _: &str) {}
    fn open(&mut self, _: Opening) {}
    fn close(&mut self, _: Bracket) {}
    fn element(&mut self) {}
    fn field(&mut self, _: &str) {}
}
