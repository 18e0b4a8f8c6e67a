//! `Decimal`, which is written as text and read from text or a number.

use alloc::string::{String, ToString};

use rust_decimal::Decimal;

use crate::descriptor::attr::Attr;
use crate::descriptor::natives::verdict;
use crate::impls::numeral::Numeral;
use crate::{Error, Reflect};

#[derive(Reflect)]
#[serde(untagged, rename = "Decimal", expecting = "expected a number or a string for `Decimal`")]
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
    Decimal::from_str_exact(text).or_else(|error| rescaled(text).ok_or(error))
}

/// Reads a number that has an exponent, or more zeros than fit.
fn rescaled(text: &str) -> Option<Decimal> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = i64::try_from(fraction.len()).ok()? - i64::from(exponent.parse::<i32>().ok()?);
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    let zeros = i64::try_from(digits.len() - significant.len()).ok()?;
    // The zero keeps a number that has no other digit readable.
    let significand =
        [significant, "0"].concat().parse::<i128>().ok().filter(|_| !digits.is_empty())? / 10;
    (0..=scale.clamp(0, 28)).rev().find_map(|kept| {
        let mantissa = match significand {
            0 => 0,
            _ => 10i128
                .checked_pow((zeros + kept - scale).try_into().ok()?)?
                .checked_mul(significand)?,
        };
        Decimal::try_from_i128_with_scale(mantissa, kept as u32).ok()
    })
}

opaque! {
    "rust_decimal" Decimal [
        Attr::write_as(|number: &Self| Ok(number.to_string())),
        Attr::read_as::<Self, _>(decimal),
        Attr::TextOrNumber,
    ];
}
