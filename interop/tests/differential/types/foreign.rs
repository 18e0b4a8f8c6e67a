//! Serde code inside reflected types: `with` and its halves, remote types, and serde's own traits.

use std::fmt::{self, Display};
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::structs::Point;

/// A struct that has only serde's traits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Foreign {
    pub id: u8,
    pub label: String,
}

impl Display for Foreign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.id, self.label)
    }
}

impl FromStr for Foreign {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, label) = text.split_once('/').unwrap_or((text, ""));
        Ok(Self { id: id.parse()?, label: label.into() })
    }
}

/// An enum that has only serde's traits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mood {
    Calm,
    Loud(u8),
    Mixed(u8, bool),
    Moved { by: String },
}

impl Mood {
    pub const COUNT: u8 = 4;
}

impl FromStr for Mood {
    type Err = ParseIntError;

    fn from_str(index: &str) -> Result<Self, Self::Err> {
        let all =
            [Self::Calm, Self::Loud(3), Self::Mixed(1, true), Self::Moved { by: "art".into() }];
        Ok(all[index.parse::<usize>()?].clone())
    }
}

mod as_text {
    use super::*;

    pub fn serialize<S: Serializer>(
        value: &impl Display,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, T, D>(deserializer: D) -> Result<T, D::Error>
    where
        T: FromStr<Err: Display>,
        D: Deserializer<'de>,
    {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

mod as_foreign {
    use super::*;

    pub fn serialize<S: Serializer>(
        id: &u8,
        label: &str,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Foreign { id: *id, label: label.into() }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<(u8, String), D::Error> {
        Foreign::deserialize(deserializer).map(|Foreign { id, label }| (id, label))
    }
}

mod as_zero {
    use super::*;

    pub fn serialize<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
        u8::deserialize(deserializer).map(drop)
    }
}

fn negated<S: Serializer>(flag: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(!flag)
}

fn or_zero<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// What another crate might declare.
mod elsewhere {
    #[derive(Clone, Debug, PartialEq, rtype::Reflect)]
    pub struct Size {
        pub width: u8,
        pub height: u8,
    }

    #[derive(Clone, Debug, PartialEq, rtype::Reflect)]
    #[reflect(open)]
    pub struct Count {
        count: u8,
    }

    impl Count {
        pub fn new(count: u8) -> Self {
            Self { count }
        }

        pub fn get(&self) -> u8 {
            self.count
        }
    }
}

#[derive(Serialize, Deserialize, rtype::Reflect)]
#[serde(remote = "elsewhere::Size", rename_all = "UPPERCASE")]
struct SizeDef {
    pub width: u8,
    pub height: u8,
}

#[derive(Serialize, Deserialize, rtype::Reflect)]
#[serde(remote = "elsewhere::Count")]
struct CountDef {
    #[serde(getter = "elsewhere::Count::get")]
    pub count: u8,
}

impl From<CountDef> for elsewhere::Count {
    fn from(def: CountDef) -> Self {
        Self::new(def.count)
    }
}

both! {
    struct With { #[serde(with = "as_text")] number: u64, #[serde(with = "as_text")] foreign: Foreign, #[serde(with = "as_text", default)] flag: bool }
    struct Halves { #[serde(serialize_with = "negated")] flag: bool, #[serde(deserialize_with = "or_zero")] number: u8 }
    struct WithElements(#[serde(with = "as_text")] u8, #[serde(with = "as_text")] u8);
    #[serde(transparent)]
    struct WithTransparent(#[serde(with = "as_text")] i8);
    struct WithGeneric<T> { #[serde(with = "as_text", bound = "T: Display + FromStr<Err: Display>")] value: T, plain: T }
    struct Remote { #[serde(with = "SizeDef")] size: elsewhere::Size, #[serde(with = "CountDef")] count: elsewhere::Count }

    struct OwnImpls { #[reflect(serde)] foreign: Foreign, #[reflect(serde)] mood: Mood }
    struct OwnOption { #[reflect(serde)] maybe: Option<u8>, #[reflect(serde)] #[serde(serialize_with = "negated")] flag: bool }
    struct FlatOwnImpls { own: u8, #[reflect(serde)] #[serde(flatten)] foreign: Foreign, #[reflect(serde)] #[serde(flatten)] mood: Mood }
    struct Plain { id: u8, label: String }
    struct FlatOwnOption { own: u8, #[reflect(serde)] #[serde(flatten)] maybe: Option<Plain>, #[serde(flatten)] point: Point }
    #[serde(transparent)]
    struct ClearOwn(#[reflect(serde)] Option<u8>);
    struct HoldsOwn { clear: ClearOwn, #[reflect(serde)] boxed: Box<Option<u8>>, #[serde(deserialize_with = "Option::deserialize")] needed: Option<u8> }
    #[serde(tag = "type")]
    enum InternalOwnImpls { Foreign(#[reflect(serde)] Foreign), Mood(#[reflect(serde)] Mood), #[serde(with = "as_foreign")] Fields { id: u8, label: String } }

    enum VariantsWith {
        #[serde(with = "as_zero")] Unit,
        #[serde(with = "as_text")] Newtype(u8),
        #[serde(with = "as_foreign")] Tuple(u8, String),
        #[serde(with = "as_foreign")] Struct { id: u8, label: String },
        Field(#[serde(with = "as_text")] u8),
    }
    #[serde(tag = "t", content = "c")]
    enum AdjacentWith { #[serde(with = "as_text")] Newtype(u8), #[serde(with = "as_foreign")] Tuple(u8, String), Field(#[serde(with = "as_text")] u8), Own(#[reflect(serde)] Option<u8>) }
    #[serde(untagged)]
    enum UntaggedWith { #[serde(with = "as_text")] Number(u8), #[serde(with = "as_foreign")] Pair(u8, String), Flag(#[serde(serialize_with = "negated")] bool) }
}

subjects! {
    lossless: With, WithElements, WithTransparent, WithGeneric<u8>, Remote, OwnImpls, FlatOwnImpls, InternalOwnImpls, VariantsWith, AdjacentWith,
        FlatOwnOption, HoldsOwn;
    lossy: Halves, OwnOption, UntaggedWith;
}
