//! `serde_json`'s untyped `Value`, which is written as the JSON that it stands for.

use alloc::string::String;
use alloc::vec::Vec;

use serde_json::{Number, Value};

use crate::descriptor::attr::Attr;
use crate::descriptor::collection::StrLookup;
use crate::descriptor::parts::Own;
use crate::error::error;
use crate::impls::DERIVABLE;
use crate::impls::collections::{DEFAULT, map_with_str_lookup};
use crate::impls::numeral::Numeral;
use crate::tokens::serde_json_keeps_digits;
use crate::{Error, Map};

type Object = serde_json::Map<String, Value>;

rtype_derive::reflect_foreign! {
    "serde_json" as JsonValue #[serde(untagged)] enum Value {
        Null,
        Bool(bool),
        Number(Number),
        String(String),
        Array(Vec<Value>),
        Object(Object),
    }
}

/// Under serde_json's `preserve_order`, `remove` reorders the keys. Then the map has a
/// `shift_remove` of its own, which hides this one.
#[allow(dead_code, reason = "any crate in the build can turn that feature on")]
trait Sorted {
    fn shift_remove(&mut self, key: &str) -> Option<Value>;
}

impl Sorted for Object {
    fn shift_remove(&mut self, key: &str) -> Option<Value> {
        self.remove(key)
    }
}

impl Map for Object {
    type Key = String;
    type Value = Value;

    map_methods!(shift_remove);
}

impl StrLookup for Object {
    type WithStringKeys = Self;

    fn get_by_str<'m>(map: &'m Self, key: &str) -> Option<&'m Value> {
        map.get(key)
    }
}

reflect! {
    impl<> Object = map_with_str_lookup::<Self, Own, Own>(name!("serde_json", "Map", String, Value))
        .implementing(DERIVABLE)
        .implementing(DEFAULT);
}

/// The number that is given, with all its digits if serde_json keeps those.
pub(crate) fn number(numeral: Numeral) -> Result<Number, Error> {
    let integer = |digits: &str| {
        (digits.parse().ok().and_then(Number::from_u128))
            .or_else(|| digits.parse().ok().filter(|&it| it < 0).and_then(Number::from_i128))
    };
    let number = match &numeral {
        Numeral::Integer(digits) | Numeral::Digits(digits) if serde_json_keeps_digits() => {
            digits.parse().ok()
        }
        Numeral::Integer(digits) => integer(digits),
        Numeral::Digits(digits) => {
            integer(digits).or_else(|| Number::from_f64(digits.parse().ok()?))
        }
        Numeral::Float(float) => Number::from_f64(*float),
    };
    number.ok_or_else(|| error!(Overflow, "the number does not fit in a `serde_json::Number`"))
}

opaque! {
    "serde_json" Number [Attr::Number, Attr::serialize::<Self>(), Attr::read_as::<Self, _>(number)];
}
