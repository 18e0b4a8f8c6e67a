//! `Decimal`, which is written as text and read from text or a number.

use alloc::string::{String, ToString};

use rust_decimal::Decimal;

use crate::raw::attr::Attr;
use crate::raw::natives::verdict;
use crate::{Error, Reflect};

#[derive(Reflect)]
#[serde(untagged, rename = "Decimal")]
enum Given {
    Text(String),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

fn decimal(given: Given) -> Result<Decimal, Error> {
    verdict(match given {
        Given::Text(text) => text.parse().or_else(|_| Decimal::from_scientific(&text)),
        Given::Unsigned(number) => Ok(number.into()),
        Given::Signed(number) => Ok(number.into()),
        // The shortest digits are what the writer meant; the exact binary value is not.
        Given::Float(number) => number.to_string().parse(),
    })
}

opaque! {
    "rust_decimal" Decimal [
        Attr::write_as(|number: &Self| Ok(number.to_string())),
        Attr::read_as::<Self, _>(decimal),
    ];
}
