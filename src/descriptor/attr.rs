//! What attributes leave in a descriptor: tags, docs, and the user's functions, erased.

use alloc::boxed::Box;
use core::any::TypeId;
use core::fmt::Display;
use core::str::FromStr;

pub use super::hooks::{Hook, Predicate};
use super::{Argument, Edge};
use crate::Error;

/// One attribute of a type, field or variant.
#[derive(Clone, Copy)]
pub enum Attr {
    /// `#[tag(key = "value")]`.
    Tag(&'static str, &'static str),
    /// The doc comment.
    Doc(&'static str),
    /// `#[reflect(attr = ..)]`: makes its value, as `value::attrs` keeps it.
    Typed(fn() -> Box<dyn core::any::Any + Send + Sync>),
    /// How the type of a field is written, if that is opaque unless it is `Reflect`.
    Spelling(&'static str),
    /// The hasher of a map or set, which its name leaves out.
    Hasher(fn() -> TypeId),
    /// The key of the type's values as trait objects, in place of its full name.
    Key(&'static str),
    /// A further such key, when reading.
    KeyAlias(&'static str),
    /// Makes the value that stands in for an absent one, from `()`.
    Default(Hook),
    /// That value is the same each time.
    ConstantDefault,
    /// Checks a finished value.
    Validate(Predicate<Result<(), Error>>),
    /// `range`, `len` or `pattern`.
    Rule(&'static super::rule::DeclaredRule),
    /// The name outside the program, when writing.
    WriteAs(&'static str),
    /// The name outside the program, when reading.
    ReadAs(&'static str),
    /// The names were given to this very field, and not by a style for all.
    Renamed,
    /// A further name, when reading.
    Alias(&'static str),
    /// Never written.
    SkipWriting,
    /// Never read.
    SkipReading,
    /// Not written if the function says so.
    SkipIf(Predicate<bool>),
    /// That many fields in a row have a `SkipIf`, from this one on. The function takes their
    /// struct, and gives the answers as bits.
    SkipRun(&'static (u8, Predicate<u64>)),
    /// The field's keys stand among those of its struct.
    Flatten,
    /// Unknown keys are an error.
    DenyUnknown,
    /// The key that holds the name of the variant, or of the struct.
    TagKey(&'static str),
    /// The key that holds the variant's content.
    ContentKey(&'static str),
    /// The enum or variant is written without its name.
    Untagged,
    /// The variant that unknown names stand for.
    Other,
    /// The struct looks like its one field.
    Transparent,
    /// The enum is read from a bare name or index.
    Identifier,
    /// What errors say was expected.
    Expecting(&'static str),
    /// The type is written with its `Display` and read with its `FromStr`.
    Text,
    /// The JSON Schema `format` of that text.
    Format(&'static str),
    /// The values are ids or points in time, so a default may be a fresh one each time.
    IdOrTime,
    /// The sequence of `u8` is a string of bytes. Beside [`Attr::Text`], the type's proxy is such
    /// a string, which formats that are not text have in place of the text.
    Bytes,
    /// The type is written as text, and also read from a number where a format can tell which it has.
    TextOrNumber,
    /// The type holds JSON text that is written as it is.
    RawJson,
    /// The serde code of the type writes a number.
    Number,
    /// The type takes a number with all its digits.
    Numeral,
    /// The value has a part that reflection does not show, and that may hold a secret. It is
    /// [`Argument::Unknown`] for a type parameter that the derive cannot ask.
    Hides(Argument),
    /// The type is written as another, made from a reference to it.
    Into(Conversion),
    /// The type is read as another, and then made from that.
    From(Conversion),
    /// The type or field is written or read by serde code.
    Serde(super::serde_hooks::SerdeHook),
    /// The variants whose discriminant is not one more than the last, by rising index. The flag
    /// says that the numbers are the bits of a `u128`.
    Discriminants(&'static [(u32, i128)], bool),
    /// The enum is declared elsewhere, and its stand-in does not tell the discriminants.
    UnknownDiscriminants,
    /// The enum is written as a number: one of these, by the index of the variant.
    Numbers(&'static [i128]),
    /// The text of the type is base64.
    Base64,
    /// A probe has found nothing.
    Nothing,
}

/// The first attribute in a list that matches a pattern, or its payload.
macro_rules! find_attr {
    ($attrs:expr, $variant:ident) => {
        $attrs.iter().any(|attr| matches!(attr, $crate::descriptor::attr::Attr::$variant))
    };
    ($attrs:expr, $variant:ident(_)) => {
        $attrs.iter().find_map(|attr| match attr {
            $crate::descriptor::attr::Attr::$variant(payload) => Some(*payload),
            _ => None,
        })
    };
}
pub(crate) use find_attr;

/// The way between a type and the proxy that stands in for it outside the program.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub(crate) proxy: Edge,
    pub(crate) hook: Hook,
}

impl Attr {
    /// Whether it checks a finished value, as a validator or a declared rule does.
    #[inline]
    pub(crate) fn is_check(&self) -> bool {
        matches!(self, Self::Validate(_) | Self::Rule(_))
    }

    /// Whether a probe has found something.
    pub const fn is_found(self) -> bool {
        !matches!(self, Self::Nothing)
    }

    /// `self`, or `other` if that is nothing.
    pub const fn or(self, other: Self) -> Self {
        if self.is_found() { self } else { other }
    }

    /// `self` if it `applies`, and else nothing.
    pub const fn only_if(self, applies: bool) -> Self {
        if applies { self } else { Self::Nothing }
    }

    /// A compile error that says `why`, if a probe has found something.
    pub const fn refused(self, why: &str) -> Self {
        assert!(!self.is_found(), "{}", why);
        self
    }

    /// `attrs` without the nothings at their end. An empty list takes no room in a program.
    pub(crate) const fn trimmed(mut attrs: &'static [Self]) -> &'static [Self] {
        while let [rest @ .., Self::Nothing] = attrs {
            attrs = rest;
        }
        if attrs.is_empty() { &[] } else { attrs }
    }

    /// [`Attr::Text`], which compiles only if `T` has a text form.
    pub const fn text<T: Display + FromStr<Err: Display>>() -> Self {
        Self::Text
    }

    /// [`Attr::Hides`] for a type that is `Reflect`, or else could show in a print.
    pub const fn hides(ty: Argument, may_show: bool) -> Self {
        match ty {
            Argument::Unknown if !may_show => Self::Nothing,
            _ => Self::Hides(ty),
        }
    }
}
