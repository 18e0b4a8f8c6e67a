//! Structs, and the attributes on them and their fields.

use std::marker::PhantomData;

fn seven() -> u8 {
    7
}

fn is_even(number: &u8) -> bool {
    number.is_multiple_of(2)
}

macro_rules! styles {
    ($($style:literal $fields:ident $variants:ident;)*) => {
        both! {
            $(
                #[serde(rename_all = $style)]
                struct $fields { two_words: u8, x: u8, v2_of_3: bool, r#type: $variants }
                #[serde(rename_all = $style)]
                enum $variants { TwoWords, X, HTTPServer, V2Of3 }
            )*
        }
    };
}

styles! {
    "lowercase" Lower LowerNames;
    "UPPERCASE" Upper UpperNames;
    "PascalCase" Pascal PascalNames;
    "camelCase" Camel CamelNames;
    "snake_case" Snake SnakeNames;
    "SCREAMING_SNAKE_CASE" Screaming ScreamingNames;
    "kebab-case" Kebab KebabNames;
    "SCREAMING-KEBAB-CASE" ScreamingKebab ScreamingKebabNames;
}

both! {
    pub struct Unit;
    struct Newtype(Option<u8>);
    struct Pair(u8, String);
    struct NoElements();
    struct NoFields {}
    #[derive(Default)]
    pub struct Point { x: i8, y: i8 }

    #[serde(rename = "Other", rename_all = "UPPERCASE", expecting = "a renamed struct", crate = "serde")]
    struct Renamed { #[serde(rename = "a b\"")] odd: u8, plain: u8, #[serde(rename = "")] empty: bool }
    #[serde(rename(serialize = "Out", deserialize = "In"), rename_all(serialize = "UPPERCASE"), default)]
    #[derive(Default)]
    struct Directed { styled: u8, #[serde(rename(serialize = "left", deserialize = "right"))] left: u8, #[serde(rename(deserialize = "LEFT"))] right: u8 }
    struct Aliased { #[serde(alias = "old", alias = "older")] name: String, #[serde(rename = "n", alias = "Old")] number: Option<u8> }
    #[serde(deny_unknown_fields)]
    pub struct Strict { #[serde(alias = "old")] kept: u8, optional: Option<bool> }
    #[serde(deny_unknown_fields)]
    struct StrictWithSkips { kept: u8, #[serde(skip)] old: u8 }

    struct Defaults { #[serde(default)] zero: u8, #[serde(default = "seven")] seven: u8, needed: bool, optional: Option<u8>, wrapped: Newtype, boxed: Box<Option<u8>> }
    #[serde(default)]
    #[derive(Default)]
    struct AllDefault { a: u8, b: Vec<u8>, #[serde(default = "seven")] c: u8 }
    struct DefaultTail(u8, #[serde(default)] u8, #[serde(default = "seven")] u8);

    struct Skips { kept: u8, #[serde(skip)] never: u8, #[serde(skip_serializing, default)] unwritten: u8, #[serde(skip_deserializing, default = "seven")] unread: u8 }
    struct SkipsElements(u8, #[serde(skip)] String, bool);
    struct SkipsSometimes {
        #[serde(skip_serializing_if = "Option::is_none")] optional: Option<u8>,
        #[serde(skip_serializing_if = "Vec::is_empty", default)] list: Vec<u8>,
        last: bool,
    }
    struct SkipsNeeded { #[serde(skip_serializing_if = "is_even")] number: u8 }
    struct SkipsTail(u8, #[serde(skip_serializing_if = "Option::is_none", default)] Option<u8>);

    #[serde(tag = "kind", rename = "stamp")]
    struct Stamped { value: u8 }
    #[serde(tag = "kind", deny_unknown_fields)]
    struct StrictStamped { value: u8 }
    #[serde(transparent)]
    struct Clear(Option<String>);
    #[serde(transparent)]
    struct ClearNamed<T> { marker: PhantomData<T>, inner: Point, #[serde(skip)] cache: u8 }
    struct HoldsClear { clear: Clear, unit: Unit }

    #[serde(bound = "T: serde::Serialize + serde::de::DeserializeOwned")]
    struct Generic<T, const N: usize> { one: T, many: Vec<T> }
    struct Chain { value: u8, next: Option<Box<Chain>>, branches: Vec<Chain> }

    #[serde(from = "(u8, u8)", into = "(u8, u8)")]
    struct Converted { high: u8, low: u8 }
    #[serde(try_from = "u16", into = "u16")]
    struct Checked(u8);
    #[serde(from = "Option<u8>")]
    struct ReadOtherwise(u8);
    struct HoldsConverted { checked: Checked, read: ReadOtherwise }
}

// serde's derive cannot take this attribute from inside a macro.
#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, rtype::Reflect)]
#[reflect(open)]
#[serde(default = "Preset::new")]
struct Preset {
    a: u8,
    b: Option<String>,
    #[serde(default)]
    c: u8,
    #[serde(skip)]
    d: u8,
}

impl Preset {
    fn new() -> Self {
        Self { a: 1, b: Some("preset".into()), c: 3, d: 4 }
    }
}

impl From<(u8, u8)> for Converted {
    fn from((high, low): (u8, u8)) -> Self {
        Self { high, low }
    }
}

impl From<Converted> for (u8, u8) {
    fn from(Converted { high, low }: Converted) -> Self {
        (high, low)
    }
}

impl TryFrom<u16> for Checked {
    type Error = std::num::TryFromIntError;

    fn try_from(number: u16) -> Result<Self, Self::Error> {
        number.try_into().map(Self)
    }
}

impl From<Checked> for u16 {
    fn from(checked: Checked) -> Self {
        checked.0.into()
    }
}

impl From<Option<u8>> for ReadOtherwise {
    fn from(number: Option<u8>) -> Self {
        Self(number.unwrap_or(9))
    }
}

subjects! {
    lossless: Lower, Upper, Pascal, Camel, Snake, Screaming, Kebab, ScreamingKebab, Unit, Newtype, Pair, NoElements, NoFields,
        Renamed, Aliased, Strict, Defaults, AllDefault, DefaultTail, SkipsSometimes, SkipsTail, Stamped, StrictStamped, Clear, HoldsClear,
        Generic<Point, 2>, Chain, Converted, HoldsConverted;
    lossy: Directed, StrictWithSkips, Preset, Skips, SkipsElements, SkipsNeeded, ClearNamed<u8>;
}
