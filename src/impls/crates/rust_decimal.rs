//! `Decimal`, which is written as text and read from text or a number.

use alloc::string::{String, ToString};

use rust_decimal::Decimal;

use crate::impls::numeral::Numeral;
use crate::raw::attr::Attr;
use crate::raw::natives::verdict;
use crate::{Error, Reflect};

#[derive(Reflect)]
#[serde(untagged, rename = "Decimal")]
enum Given {
    Text(String),
    Number(Numeral),
}

fn decimal(given: Given) -> Result<Decimal, Error> {
    verdict(match given {
        Given::Text(text) | Given::Number(Numeral::Digits(text) | Numeral::Integer(text)) => {
            exact(&text)
        }
        // The shortest digits are what the writer meant; the exact binary value is not.
        Given::Number(Numeral::Float(number)) => exact(&number.to_string()),
    })
}

/// Unlike `Decimal`'s own `FromStr`, it never rounds. Only zeros at the end may be dropped.
fn exact(text: &str) -> Result<Decimal, rust_decimal::Error> {
    let (digits, exponent) = text.split_once(['e', 'E']).unzip();
    let digits = digits.unwrap_or(text);
    let read = |digits| match exponent {
        None => Decimal::from_str_exact(digits),
        Some(exponent) => Decimal::from_str_exact(digits)
            .and_then(|_| Decimal::from_scientific(&alloc::format!("{digits}e{exponent}"))),
    };
    read(digits).or_else(|error| match digits.contains('.') {
        true => read(digits.trim_end_matches('0').trim_end_matches('.')),
        false => Err(error),
    })
}

opaque! {
    "rust_decimal" Decimal [
        Attr::write_as(|number: &Self| Ok(number.to_string())),
        Attr::read_as::<Self, _>(decimal),
    ];
}
