//! Instants, civil times and spans, as text.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::raw::attr::Attr;

opaque! {
    "jiff" Timestamp [Attr::Text, Attr::Format("date-time")];
    "jiff" ZonedDateTime [Attr::Text];
    "jiff" Span [Attr::Text];
    "jiff" SignedDuration [Attr::Text];
    "jiff::civil" Date [Attr::Text, Attr::Format("date")];
    "jiff::civil" Time [Attr::Text];
    "jiff::civil" DateTime [Attr::Text];
}
