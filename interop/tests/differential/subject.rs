//! One type under test, erased so that each format is compiled once.

use rtype::serde::Seed;
use rtype::{Any, Reflect, Type, json};
use serde::Serialize;
use serde::de::{DeserializeOwned, DeserializeSeed};

use crate::differences;
use crate::formats::{Input, read_json};

pub type Outcome = Result<Any, String>;

/// The two ways in which rtype reads JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    Json,
    Bridge,
}

pub struct Subject {
    pub ty: Type,
    /// Whether every value that is written is read back as it was.
    pub is_lossless: bool,
    pub derived: fn(&Any) -> &dyn erased_serde::Serialize,
    pub read_derived: fn(Input<'_, '_>) -> Outcome,
    pub are_equal: fn(&Any, &Any) -> bool,
}

impl Subject {
    pub fn of<T: Reflect + Serialize + DeserializeOwned + PartialEq + 'static>(
        is_lossless: bool,
    ) -> Self {
        fn typed<T: 'static>(any: &Any) -> &T {
            any.value().downcast().expect("the subject's type")
        }
        Self {
            ty: Type::of::<T>(),
            is_lossless,
            derived: |any| typed::<T>(any),
            read_derived: |input| {
                T::deserialize(input).map(Any::new).map_err(|error| error.to_string())
            },
            are_equal: |a, b| typed::<T>(a) == typed::<T>(b),
        }
    }

    pub fn read_bridged(&self, input: Input<'_, '_>) -> Outcome {
        Seed::new(self.ty).deserialize(input).map_err(|error| error.to_string())
    }

    pub fn read_json(&self, text: &str, reader: Reader) -> Outcome {
        match reader {
            Reader::Json => json::from_str_as(self.ty, text).map_err(|error| error.to_string()),
            Reader::Bridge => read_json(text.as_bytes(), &|input| self.read_bridged(input)),
        }
    }

    /// Whether both refuse, or both give the same value. A NaN is the same as itself.
    pub fn agree(&self, a: &Outcome, b: &Outcome) -> bool {
        match (a, b) {
            (Ok(a), Ok(b)) => {
                (self.are_equal)(a, b)
                    || !(self.are_equal)(a, a) && format!("{a:?}") == format!("{b:?}")
            }
            _ => a.is_err() && b.is_err(),
        }
    }

    /// Fails unless `reader` does with `text` what serde does. Tells whether it is accepted.
    pub fn compare_json(&self, text: &str, reader: Reader) -> Result<bool, String> {
        let (expected, found) =
            (read_json(text.as_bytes(), &self.read_derived), self.read_json(text, reader));
        match self.agree(&expected, &found)
            || differences::in_json(self.ty, text, &expected, &found)
        {
            true => Ok(found.is_ok()),
            false => Err(format!("{text}\n serde: {expected:?}\n rtype: {found:?}")),
        }
    }
}
