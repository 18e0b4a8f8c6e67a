//! The four forms of enums, and the attributes on variants.

use std::collections::BTreeMap;

use super::structs::{Point, Strict, Unit};

both! {
    pub enum External { Unit, Newtype(u8), Tuple(u8, String), Struct { a: u8, b: Option<bool> }, NoElements(), NoFields {} }
    #[serde(rename_all = "snake_case", rename_all_fields = "UPPERCASE", deny_unknown_fields)]
    enum Styled {
        #[serde(rename = "1st", alias = "old", alias = "older")] First,
        SecondOne { some_field: u8 },
        #[serde(rename_all = "kebab-case")] ThirdOne { some_field: u8, #[serde(rename = "o")] other_field: u8 },
        #[serde(rename(serialize = "fourth", deserialize = "Old"), alias = "fourth")] Fourth(bool),
    }
    enum Skipping {
        Kept,
        Fields { #[serde(skip)] never: u8, #[serde(skip_serializing_if = "Option::is_none")] maybe: Option<u8> },
        Elements(u8, #[serde(skip)] u8, bool),
        Emptied(#[serde(skip)] u8),
        #[serde(skip_serializing)] Old(u8),
        #[serde(skip_deserializing)] Unread,
        #[serde(skip)] Never(u8),
    }
    enum SkipsEarly { A, #[serde(skip)] B, C(u8), D }
    enum WithOther { Known, Number(u8), #[serde(other)] Unknown }
    enum Expression { Number(i8), Negated(Box<Expression>), Sum(Vec<Expression>), Named { name: String, body: Option<Box<Expression>> } }

    #[serde(tag = "type")]
    pub enum Internal { Unit, Struct { a: u8, #[serde(default)] b: Vec<u8> }, Newtype(Point), NoFields {} }
    #[serde(tag = "wraps", rename_all = "lowercase")]
    pub enum InternalWrappers { Map(BTreeMap<String, u8>), Boxed(Box<Strict>), Unit(Unit), Nothing(()), Nested(Internal), Outer(External), Beside(Adjacent) }
    #[serde(tag = "type", deny_unknown_fields)]
    pub enum InternalStrict { #[serde(alias = "old")] Unit, Struct { c: u8 }, Newtype(Point), #[serde(other)] Other }
    #[serde(tag = "type")]
    enum InternalWithoutKeys { Fine { a: u8 }, Number(u8), List(Vec<u8>) }
    #[serde(tag = "type")]
    enum InternalNumbers { Keys { by_number: BTreeMap<u8, bool> }, Floats { single: f32, double: f64 }, Letter { letter: char } }
    #[serde(tag = "op")]
    enum InternalTree { Leaf { value: u8 }, Node { children: Vec<InternalTree> } }

    #[serde(tag = "t", content = "c")]
    pub enum Adjacent { Unit, Newtype(u8), Optional(Option<u8>), Tuple(u8, bool), Struct { a: u8, b: Option<u8> }, Nested(External) }
    #[serde(tag = "tag", content = "data", deny_unknown_fields, rename_all = "UPPERCASE")]
    pub enum AdjacentStrict { #[serde(alias = "old")] Unit, Struct { a: u8 }, Inner(Internal), #[serde(other)] Other }

    #[serde(untagged)]
    enum Untagged { Unit, Flag(bool), Number(u8), Text(String), Tuple(u8, u8), Struct { a: u8, b: Option<u8> }, List(Vec<String>) }
    #[serde(untagged)]
    enum Overlapping { Small(u8), Large(i64), Float(f64), Short { a: u8 }, Long { a: u8, b: u8 }, Point(Point), Pair(i8, i8) }
    #[serde(untagged, deny_unknown_fields, expecting = "one or two")]
    pub enum UntaggedStrict { One { p: u8 }, Two { p: u8, q: u8 } }
    #[serde(untagged)]
    pub enum Data { Null, Flag(bool), Number(i32), Text(String), List(Vec<Data>), Map(BTreeMap<String, Data>) }
    #[serde(untagged)]
    enum UntaggedEnums { Internal(Internal), Adjacent(Adjacent), External(External) }
    enum PartlyUntagged { Unit, Newtype(u8), #[serde(untagged)] Number(i16), #[serde(untagged)] Struct { x: bool } }
    #[serde(tag = "type")]
    enum InternalPartlyUntagged { Known { a: u8 }, #[serde(untagged)] Point(Point), #[serde(untagged)] Text(String) }
    #[serde(tag = "t", content = "c")]
    enum AdjacentPartlyUntagged { Known(u8), #[serde(untagged)] Flag(bool) }
    struct HoldsEnums { external: Vec<External>, internal: Option<Internal>, by_name: BTreeMap<String, Adjacent>, untagged: Untagged }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, rtype::Reflect)]
#[serde(variant_identifier)]
enum VariantName {
    First,
    #[serde(alias = "old")]
    Second,
}

#[derive(Debug, PartialEq, serde::Deserialize, rtype::Reflect)]
#[serde(field_identifier, rename_all = "lowercase")]
enum FieldName {
    Known,
    #[serde(skip_serializing)]
    Other(String),
}

// serde's derive writes no identifiers.
impl serde::Serialize for VariantName {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit_variant(
            "VariantName",
            *self as u32,
            ["First", "Second"][*self as usize],
        )
    }
}

impl serde::Serialize for FieldName {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Known => serializer.serialize_unit_variant("FieldName", 0, "known"),
            Self::Other(_) => Err(serde::ser::Error::custom("it is skipped")),
        }
    }
}

subjects! {
    lossless: External, Styled, SkipsEarly, WithOther, Expression, Internal, InternalWrappers, InternalStrict, InternalWithoutKeys,
        InternalNumbers, InternalTree, Adjacent, AdjacentStrict, Untagged, UntaggedStrict, Data, PartlyUntagged,
        InternalPartlyUntagged, AdjacentPartlyUntagged, HoldsEnums, VariantName, FieldName;
    lossy: Skipping, Overlapping, UntaggedEnums;
}
