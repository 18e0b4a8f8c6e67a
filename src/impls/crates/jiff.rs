//! Instants, civil times and spans, as text.

use core::hash::{Hash, Hasher};

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::__natives;
use crate::descriptor::Descriptor;
use crate::descriptor::attr::Attr;
use crate::descriptor::natives::Compare;

opaque! {
    "jiff" Timestamp [Attr::Text, Attr::Format("date-time"), Attr::IdOrTime];
    "jiff" ZonedDateTime [Attr::Text, Attr::IdOrTime];
    "jiff" SignedDuration [Attr::Text];
    "jiff::civil" Date [Attr::Text, Attr::Format("date"), Attr::IdOrTime];
    "jiff::civil" Time [Attr::Text, Attr::IdOrTime];
    "jiff::civil" DateTime [Attr::Text, Attr::IdOrTime];
}

/// Unit by unit, so an hour is not 60 minutes.
impl Compare for Span {
    fn equals(&self, other: &Self) -> bool {
        self.fieldwise() == other.fieldwise()
    }

    fn feed(&self, mut state: &mut dyn Hasher) {
        self.fieldwise().hash(&mut state);
    }
}

reflect! {
    impl<> Span = Descriptor::opaque::<Self>(name!("jiff", "Span"), __natives!(Self))
        .compared_as::<Self>()
        .with_attrs(&[Attr::Text]);
}
