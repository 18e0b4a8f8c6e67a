//! Dates and times as text, and `TimeDelta` as seconds and nanoseconds.

use alloc::format;
use alloc::string::String;
use core::convert::Infallible;
use core::str::FromStr;

use chrono::{
    DateTime, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta,
    Utc, Weekday,
};

use crate::descriptor::Descriptor;
use crate::descriptor::attr::Attr;
use crate::descriptor::natives::verdict;
use crate::error::error;
use crate::{__natives, Error};

/// Reads a type whose `Display` is not what it is written as.
const fn parsed<T: FromStr<Err: core::fmt::Display>>() -> Attr {
    Attr::read_as(|Spelling(text)| verdict(text.parse::<T>()))
}

/// Text that is yet to be parsed. Unlike a `String`, it is also read from a TOML date.
struct Spelling(String);

impl FromStr for Spelling {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.into()))
    }
}

/// The whole seconds, rounded down, and the nanoseconds from there.
fn split(delta: &TimeDelta) -> Result<(i64, i32), Error> {
    Ok(match (delta.num_seconds(), delta.subsec_nanos()) {
        (seconds, nanos @ ..0) => (seconds - 1, nanos + 1_000_000_000),
        whole => whole,
    })
}

fn join((seconds, nanos): (i64, i32)) -> Result<TimeDelta, Error> {
    let delta = nanos.try_into().ok().and_then(|nanos| TimeDelta::new(seconds, nanos));
    delta.ok_or_else(|| error!(Overflow, "the seconds and nanoseconds do not fit in a `TimeDelta`"))
}

reflect! {
    impl<> Spelling = Descriptor::opaque::<Self>(name!("rtype", "Spelling"), __natives!(Self))
        .with_attrs(&[Attr::Text, Attr::Expecting("a string")]);
}

opaque! {
    "chrono" NaiveDate [Attr::Text, Attr::Format("date"), Attr::IdOrTime];
    "chrono" NaiveTime [Attr::Text, Attr::IdOrTime];
    "chrono" Weekday [Attr::Text];
    "chrono" NaiveDateTime [
        Attr::write_as(|time: &Self| Ok(format!("{}T{}", time.date(), time.time()))),
        Attr::IdOrTime,
        parsed::<Self>(),
    ];
    "chrono" Month [Attr::write_as(|month: &Self| Ok(month.name())), parsed::<Self>()];
    "chrono" TimeDelta [Attr::write_as::<Self, _>(split), Attr::read_as::<Self, _>(join)];
}

macro_rules! date_times {
    ($($(#[$cfg:meta])* $zone:ty = $name:literal;)*) => {
        reflect! {$(
            $(#[$cfg])*
            impl<> DateTime<$zone> = Descriptor::opaque::<Self>(name!("chrono", $name), __natives!(Self))
                .with_attrs(const { &[
                    Attr::write_as(|time: &Self| Ok(time.to_rfc3339_opts(SecondsFormat::AutoSi, true))),
                    parsed::<Self>(),
                    Attr::Format("date-time"),
                    Attr::IdOrTime,
                ] });
        )*}
    };
}

date_times! {
    Utc = "DateTime<Utc>";
    FixedOffset = "DateTime<FixedOffset>";
    #[cfg(feature = "std")]
    chrono::Local = "DateTime<Local>";
}
