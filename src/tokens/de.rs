//! The `Deserializer`.
//!
//! Each method is compiled again for each visitor, so all that can be is left to [`Pull`].

use alloc::borrow::Cow;
use alloc::boxed::Box;

use serde_core::de::{
    DeserializeSeed, Deserializer, EnumAccess, Expected, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::Expected::{F64, Signed, Unsigned};
use super::pull::{Copying, Single};
use super::{Bracket, Fault, Frame, Key, NUMBER, Pull, RAW_VALUE, Token, Want, Width};
use crate::error::error;

/// The value that comes next. `&mut Input` is a `Deserializer`.
pub struct Input<'a, 'de> {
    source: &'a mut dyn Pull<'de>,
    /// The value, if it is a key. Its text may then spell a number or boolean.
    key: Option<Cow<'de, str>>,
}

#[derive(Clone, Copy)]
enum Number {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

type Names = &'static [&'static str];

impl<'a, 'de> Input<'a, 'de> {
    /// Reads `key` if there is one, and else the next value of `source`.
    pub(crate) fn new(source: &'a mut dyn Pull<'de>, key: Option<Cow<'de, str>>) -> Self {
        Self { source, key }
    }

    /// Has `read` read the same value, of which it gets only copies.
    pub(crate) fn copying<R>(&mut self, read: impl FnOnce(&mut Input<'_, 'static>) -> R) -> R {
        let key = self.key.take().map(|key| key.into_owned().into());
        read(&mut Input::new(&mut Copying(self.source), key))
    }

    #[inline(never)]
    fn token(&mut self, want: Want<'_>) -> Result<Token<'de>, Fault> {
        match self.key {
            None => self.source.token(want).map_err(Fault),
            Some(_) => self.key_token(want),
        }
    }

    #[inline(never)]
    fn key_token(&mut self, want: Want<'_>) -> Result<Token<'de>, Fault> {
        if let Want::Option | Want::Newtype = want {
            return self.source.token(Want::Newtype).map_err(Fault);
        }
        let key = self.key.take().unwrap_or_default();
        let float = || key.parse().ok().map(Token::Float);
        let parsed = match want {
            Want::Raw => return Err(Fault(error!(Unsupported, "a `RawValue` cannot be a key"))),
            Want::Ignored => Some(Token::Null),
            Want::Bool => key.parse().ok().map(Token::Bool),
            Want::F32 => key.parse::<f32>().ok().map(|it| Token::Float(it.into())),
            Want::Number(_) => (key.parse().ok().map(Token::Unsigned))
                .or_else(|| key.parse().ok().map(Token::Signed))
                .or_else(float),
            Want::WideInteger(_) => (key.parse().ok().map(Box::new).map(Token::WideUnsigned))
                .or_else(|| key.parse().ok().map(Box::new).map(Token::WideSigned)),
            _ => None,
        };
        Ok(parsed.unwrap_or(Token::Text(key)))
    }

    /// Has the source give its next value by a short cut, unless that is a key.
    #[inline(always)]
    fn plain<T>(&mut self, pull: impl FnOnce(&mut dyn Pull<'de>) -> Option<T>) -> Option<T> {
        if self.key.is_none() { pull(self.source) } else { None }
    }

    #[inline(always)]
    fn plain_text(&mut self) -> Option<&'de str> {
        match self.key {
            None => self.source.plain_text(),
            Some(Cow::Borrowed(key)) => {
                self.key = None;
                Some(key)
            }
            Some(Cow::Owned(_)) => None,
        }
    }

    #[inline]
    fn number<V: Visitor<'de>>(&mut self, want: Want<'_>, visitor: V) -> Result<V::Value, Fault> {
        let number = match self.plain(|source| source.plain_integer()) {
            Some(integer) => integer.try_into().map_or(Number::Signed(integer), Number::Unsigned),
            None => self.any_number(want, &visitor)?,
        };
        match number {
            Number::Unsigned(value) => visitor.visit_u64(value),
            Number::Signed(value) => visitor.visit_i64(value),
            Number::Float(value) => visitor.visit_f64(value),
        }
    }

    #[inline(never)]
    fn any_number(&mut self, want: Want<'_>, expected: &dyn Expected) -> Result<Number, Fault> {
        match self.token(want)? {
            Token::Unsigned(value) => Ok(Number::Unsigned(value)),
            Token::Signed(value) => Ok(Number::Signed(value)),
            Token::Float(value) => Ok(Number::Float(value)),
            other => Err(mismatch(other, expected)),
        }
    }

    #[inline(never)]
    fn any_text(&mut self, expected: &dyn Expected) -> Result<Cow<'de, str>, Fault> {
        match self.token(Want::Text)? {
            Token::Text(text) => Ok(text),
            other => Err(mismatch(other, expected)),
        }
    }

    #[inline(never)]
    fn boolean(&mut self, expected: &dyn Expected) -> Result<bool, Fault> {
        if let Some(value) = self.plain(|source| source.plain_boolean()) {
            return Ok(value);
        }
        match self.token(Want::Bool)? {
            Token::Bool(value) => Ok(value),
            other => Err(mismatch(other, expected)),
        }
    }

    /// Passes a `null`, if one is next.
    #[inline]
    fn none(&mut self) -> Result<bool, Fault> {
        self.plain(|source| source.plain_none()).map_or_else(|| self.any_none(), Ok)
    }

    #[inline(never)]
    fn any_none(&mut self) -> Result<bool, Fault> {
        self.token(Want::Option).map(|token| matches!(token, Token::Null))
    }

    /// Fails unless `bracket` opens next.
    #[inline]
    fn require(
        &mut self,
        want: Want<'_>,
        bracket: Bracket,
        expected: &dyn Expected,
    ) -> Result<(), Fault> {
        match self.plain(|source| source.plain_opening()) == Some(bracket) {
            true => Ok(()),
            false => self.opening(want, Some(bracket), expected).map(drop),
        }
    }

    /// What opens next. It must be the `only` one, if that is given.
    #[inline(never)]
    fn opening(
        &mut self,
        want: Want<'_>,
        only: Option<Bracket>,
        expected: &dyn Expected,
    ) -> Result<Bracket, Fault> {
        match self.token(want)? {
            Token::Open(bracket) if only.is_none_or(|only| only == bracket) => Ok(bracket),
            other => Err(mismatch(other, expected)),
        }
    }

    fn wide<V: Visitor<'de>>(&mut self, want: Want<'_>, visitor: V) -> Result<V::Value, Fault> {
        match self.token(want)? {
            Token::WideUnsigned(value) => visitor.visit_u128(*value),
            Token::WideSigned(value) => visitor.visit_i128(*value),
            other => Err(mismatch(other, &visitor)),
        }
    }

    fn array<V: Visitor<'de>>(&mut self, want: Want<'_>, visitor: V) -> Result<V::Value, Fault> {
        self.require(want, Bracket::Array, &visitor)?;
        self.elements(visitor)
    }

    fn elements<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let mut parts = Parts::new(self, None);
        let value = visitor.visit_seq(&mut parts)?;
        parts.end(Bracket::Array).map(|()| value)
    }

    fn entries<V: Visitor<'de>>(
        &mut self,
        names: Option<Names>,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let mut parts = Parts::new(self, names);
        let value = visitor.visit_map(&mut parts)?;
        parts.end(Bracket::Object).map(|()| value)
    }
}

#[cold]
#[inline(never)]
fn mismatch(found: Token<'_>, expected: &dyn Expected) -> Fault {
    let found = match found {
        Token::Null => "`null`",
        Token::Bool(_) => "a boolean",
        Token::Text(_) => "a string",
        Token::Bytes(_) => "bytes",
        Token::Some => "an option",
        Token::Open(Bracket::Array) => "an array",
        Token::Open(Bracket::Object) => "an object",
        _ => "a number",
    };
    Fault(error!(TypeMismatch, "expected {expected}, found {found}"))
}

/// What to ask for a `T` that takes any value.
#[inline]
#[allow(clippy::extra_unused_type_parameters, reason = "only serde_json's types are special")]
fn anything_for<T>() -> Want<'static> {
    #[cfg(feature = "serde_json")]
    if [typeid::of::<serde_json::Value>(), typeid::of::<serde_json::Number>()]
        .contains(&typeid::of::<T>())
        && super::serde_json_keeps_digits()
    {
        return Want::Exact;
    }
    Want::Any
}

macro_rules! forward {
    ($($($method:ident$(($($argument:ty),*))?),+ => |$this:ident, $visitor:ident| $body:expr;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($(_: $argument,)*)? $visitor: V) -> Result<V::Value, Fault> {
            let $this = self;
            $body
        }
    )+)*};
}

impl<'de> Deserializer<'de> for &mut Input<'_, 'de> {
    type Error = Fault;

    fn is_human_readable(&self) -> bool {
        self.source.is_human_readable()
    }

    forward! {
        deserialize_i8 => |this, visitor| this.number(Want::Number(Signed(Width::Bits8)), visitor);
        deserialize_i16 => |this, visitor| this.number(Want::Number(Signed(Width::Bits16)), visitor);
        deserialize_i32 => |this, visitor| this.number(Want::Number(Signed(Width::Bits32)), visitor);
        deserialize_i64 => |this, visitor| this.number(Want::Number(Signed(Width::Bits64)), visitor);
        deserialize_u8 => |this, visitor| this.number(Want::Number(Unsigned(Width::Bits8)), visitor);
        deserialize_u16 => |this, visitor| this.number(Want::Number(Unsigned(Width::Bits16)), visitor);
        deserialize_u32 => |this, visitor| this.number(Want::Number(Unsigned(Width::Bits32)), visitor);
        deserialize_u64 => |this, visitor| this.number(Want::Number(Unsigned(Width::Bits64)), visitor);
        deserialize_f64 => |this, visitor| this.number(Want::Number(F64), visitor);
        deserialize_f32 => |this, visitor| this.number(Want::F32, visitor);
        deserialize_i128 => |this, visitor| this.wide(Want::WideInteger(Signed(Width::Bits128)), visitor);
        deserialize_u128 => |this, visitor| this.wide(Want::WideInteger(Unsigned(Width::Bits128)), visitor);
        deserialize_char, deserialize_string => |this, visitor| this.deserialize_str(visitor);
        deserialize_byte_buf => |this, visitor| this.deserialize_bytes(visitor);
        deserialize_unit_struct(&'static str) => |this, visitor| this.deserialize_unit(visitor);
        deserialize_seq => |this, visitor| this.array(Want::List, visitor);
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if let Some(text) = self.plain_text() {
            return visitor.visit_borrowed_str(text);
        }
        match self.token(anything_for::<V::Value>())? {
            Token::Null => visitor.visit_unit(),
            Token::Some => visitor.visit_some(self),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Unsigned(value) => visitor.visit_u64(value),
            Token::Signed(value) => visitor.visit_i64(value),
            Token::WideUnsigned(value) => visitor.visit_u128(*value),
            Token::WideSigned(value) => visitor.visit_i128(*value),
            Token::Float(value) => visitor.visit_f64(value),
            Token::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Token::Text(Cow::Owned(text)) => visitor.visit_string(text),
            Token::Bytes(Cow::Borrowed(bytes)) => visitor.visit_borrowed_bytes(bytes),
            Token::Bytes(Cow::Owned(bytes)) => visitor.visit_byte_buf(bytes),
            Token::Open(Bracket::Array) => self.elements(visitor),
            Token::Open(Bracket::Object) => self.entries(None, visitor),
            Token::Digits(digits) => {
                Input::new(&mut Single(NUMBER, digits.into()), None).entries(None, visitor)
            }
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let value = self.boolean(&visitor)?;
        visitor.visit_bool(value)
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let borrowed = match self.plain_text() {
            Some(text) => text,
            None => match self.any_text(&visitor)? {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => return visitor.visit_string(text),
            },
        };
        visitor.visit_borrowed_str(borrowed)
    }

    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let borrowed = match self.plain_text() {
            Some(name) => name,
            None => match self.token(Want::Name)? {
                Token::Text(Cow::Borrowed(name)) => name,
                Token::Text(Cow::Owned(name)) => return visitor.visit_string(name),
                Token::Unsigned(index) if self.source.has_indexes() => {
                    return visitor.visit_u64(index);
                }
                other => return Err(mismatch(other, &visitor)),
            },
        };
        visitor.visit_borrowed_str(borrowed)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.token(Want::Bytes)? {
            Token::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_bytes(text.as_bytes()),
            Token::Text(Cow::Owned(text)) => visitor.visit_byte_buf(text.into()),
            Token::Bytes(Cow::Borrowed(bytes)) => visitor.visit_borrowed_bytes(bytes),
            Token::Bytes(Cow::Owned(bytes)) => visitor.visit_byte_buf(bytes),
            Token::Open(Bracket::Array) => self.elements(visitor),
            other => Err(mismatch(other, &visitor)),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.none()? {
            true => visitor.visit_none(),
            false => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.token(Want::Unit)? {
            Token::Null => visitor.visit_unit(),
            other => Err(mismatch(other, &visitor)),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.token(if name == RAW_VALUE { Want::Raw } else { Want::Newtype })? {
            Token::Text(json) if name == RAW_VALUE => {
                Input::new(&mut Single(RAW_VALUE, json), None).entries(None, visitor)
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.array(Want::Tuple(len), visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.array(Want::Tuple(len), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.require(Want::Map, Bracket::Object, &visitor)?;
        self.entries(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let plain = self.plain(|source| source.plain_opening());
        match plain.map_or_else(|| self.opening(Want::Struct(&fields), None, &visitor), Ok)? {
            Bracket::Object => self.entries(Some(fields), visitor),
            Bracket::Array => self.elements(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let token = self.token(Want::Enum(&variants))?;
        let mut parts = Parts::new(self, Some(variants));
        match token {
            Token::Text(name) => (parts.input.key, parts.frame.is_over) = (Some(name), true),
            Token::Open(Bracket::Object) => parts.start_variant()?,
            other => return Err(mismatch(other, &visitor)),
        }
        let value = visitor.visit_enum(&mut parts)?;
        parts.end(Bracket::Object).map(|()| value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.token(Want::Ignored)?;
        visitor.visit_unit()
    }
}

/// The elements of an array, the entries of an object, or the name and content of a variant.
struct Parts<'p, 'a, 'de> {
    input: &'p mut Input<'a, 'de>,
    frame: Frame,
}

impl<'p, 'a, 'de> Parts<'p, 'a, 'de> {
    #[inline]
    fn new(input: &'p mut Input<'a, 'de>, names: Option<Names>) -> Self {
        Self { input, frame: Frame { names, ..Frame::default() } }
    }

    /// Fails if the visitor has left parts unread. A flattened value may.
    #[inline]
    fn end(&mut self, bracket: Bracket) -> Result<(), Fault> {
        if self.frame.is_over { Ok(()) } else { self.end_early(bracket) }
    }

    #[inline(never)]
    fn end_early(&mut self, bracket: Bracket) -> Result<(), Fault> {
        let (count, source) = (self.frame.count, &mut *self.input.source);
        if source.leave(&self.frame) {
            return Ok(());
        }
        let has_more = match bracket {
            Bracket::Array => source.element(&mut self.frame)?,
            Bracket::Object => !matches!(source.key(&mut self.frame)?, Key::End),
        };
        match has_more && self.frame.rest.as_ref().is_none_or(|rest| rest.picked.is_none()) {
            true => Err(Fault(error!(TypeMismatch, "expected {count} parts here, found more"))),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn start_variant(&mut self) -> Result<(), Fault> {
        self.frame.is_enum = true;
        match self.next_key()? {
            true => Ok(()),
            false => Err(Fault(error!(TypeMismatch, "expected a key that names a variant"))),
        }
    }

    /// Moves to the next key, or passes the end and gives false.
    #[inline(never)]
    fn next_key(&mut self) -> Result<bool, Fault> {
        match self.input.source.key(&mut self.frame)? {
            Key::Text(key) => self.input.key = Some(key),
            Key::Other => {}
            Key::End => return Ok(false),
        }
        Ok(true)
    }

    #[cold]
    #[inline(never)]
    fn blame(&mut self, Fault(error): Fault, is_in_key: bool) -> Fault {
        self.input.key = None;
        Fault(self.input.source.blame(&self.frame, error, is_in_key))
    }

    /// Has `read` read the key, and moves to its value.
    #[inline]
    fn key<T>(
        &mut self,
        read: impl FnOnce(&mut Input<'a, 'de>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let is_text = self.input.key.is_some();
        let key = read(self.input);
        self.input.key = None;
        if !is_text {
            self.input.source.value(&self.frame);
        }
        key.map_err(|fault| self.blame(fault, true))
    }

    /// Has `read` read the content of a variant.
    fn content<T>(
        &mut self,
        read: impl FnOnce(&mut Input<'a, 'de>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.frame.is_over {
            return Err(only_a_name());
        }
        read(self.input).map_err(|fault| self.blame(fault, false))
    }
}

#[cold]
fn only_a_name() -> Fault {
    Fault(error!(
        TypeMismatch,
        "expected an object with the variant's content, found only its name"
    ))
}

impl<'de> SeqAccess<'de> for Parts<'_, '_, 'de> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let plain = self.input.source.plain_element(&mut self.frame);
        if !plain.map_or_else(|| self.input.source.element(&mut self.frame), Ok)? {
            return Ok(None);
        }
        seed.deserialize(&mut *self.input).map(Some).map_err(|fault| self.blame(fault, false))
    }
}

impl<'de> MapAccess<'de> for Parts<'_, '_, 'de> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match self.input.source.plain_key(&mut self.frame) {
            Some(key) => self.input.key = Some(key.into()),
            None if self.frame.is_over || !self.next_key()? => return Ok(None),
            None => {}
        }
        self.key(|input| seed.deserialize(input)).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(&mut *self.input).map_err(|fault| self.blame(fault, false))
    }
}

impl<'de> EnumAccess<'de> for &mut Parts<'_, '_, 'de> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((self.key(|input| seed.deserialize(input))?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Parts<'_, '_, 'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        match self.frame.is_over {
            true => Ok(()),
            false => self.content(|input| serde_core::Deserialize::deserialize(input)),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        self.content(|input| seed.deserialize(input))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.content(|input| input.deserialize_tuple(len, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Fault> {
        self.content(|input| input.deserialize_struct("", fields, visitor))
    }
}
