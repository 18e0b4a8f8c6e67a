//! One type under test, erased so that each format is compiled once.

use rtype::serde::Seed;
use rtype::{Any, Reflect, Type, json};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::differences::{Disagreement, bridge_sides_with_serde};
use crate::formats::{Format, JSON, Maker};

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
    pub read_derived: Maker,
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
            read_derived: Maker::Derive(|input| {
                T::deserialize(input).map(Any::new).map_err(|error| error.to_string())
            }),
            are_equal: |a, b| typed::<T>(a) == typed::<T>(b),
        }
    }

    /// What the bridge makes of `input`.
    pub fn read_as(&self, format: &Format, input: &[u8]) -> Outcome {
        format.read.ok_or("it is only written")?(input, Maker::Bridge(Seed::new(self.ty)))
    }

    pub fn read_json(&self, text: &str, reader: Reader) -> Outcome {
        match reader {
            Reader::Json => json::from_str_as(self.ty, text).map_err(|error| error.to_string()),
            Reader::Bridge => self.read_as(JSON, text.as_bytes()),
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

    /// Fails unless rtype's outcome for `input` is the derive's, or differs on purpose.
    pub fn compare(&self, format: &Format, input: &[u8], rtype: &Outcome) -> Result<(), String> {
        let Some(read) = format.read else { return Ok(()) };
        let serde = &read(input, self.read_derived);
        if self.agree(serde, rtype)
            || (Disagreement { subject: self, format, input, serde, rtype }).is_meant()
        {
            return Ok(());
        }
        let (input, name) = (input.escape_ascii(), format.name);
        Err(format!("{input} in {name}\n serde: {serde:?}\n rtype: {rtype:?}"))
    }

    /// Fails unless both readers do with `text` what serde does, and agree with each other where
    /// they part from it. Tells whether it is accepted.
    pub fn compare_json(&self, text: &str) -> Result<bool, String> {
        let [json, bridge] =
            [Reader::Json, Reader::Bridge].map(|reader| self.read_json(text, reader));
        self.compare(JSON, text.as_bytes(), &json).map_err(|why| format!("json: {why}"))?;
        self.compare(JSON, text.as_bytes(), &bridge).map_err(|why| format!("bridge: {why}"))?;
        match self.agree(&json, &bridge) || bridge_sides_with_serde(text, &json, &bridge) {
            true => Ok(json.is_ok()),
            false => Err(format!("{text}\n json: {json:?}\n bridge: {bridge:?}")),
        }
    }
}
