//! How the derive tells that serde derives a half: only then does it follow rtype's own attributes.

use rtype::{Reflect, json};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! inside {
    ($name:ident) => {
        #[derive(Serialize, Reflect)]
        struct $name(#[reflect(text)] u8);
    };
}

macro_rules! around {
    ($(#[$attribute:meta])* struct $name:ident;) => {
        $(#[$attribute])*
        struct $name(#[reflect(text)] u8);
    };
}

#[test]
#[rustfmt::skip]
fn the_lists_are_read_however_they_are_written() {
    #[derive(Reflect)] /* ] */ #[doc = "derive(é)"] #[derive(serde::Serialize)]
    struct Later(#[reflect(text)] u8);
    #[derive(::serde::Serialize)]
    /// Between.
    #[derive(Clone, rtype::Reflect)]
    struct Earlier(#[reflect(text)] u8);
    #[cfg_attr(test, derive(Serialize, Reflect))]
    struct Together(#[reflect(text)] u8);
    #[derive(Reflect)]
    #[cfg_attr(test, cfg_attr(not(any()), derive(Serialize)))]
    struct Apart(#[reflect(text)] u8);
    inside!(Inside);
    around!(#[derive(Serialize, Reflect)] struct Around;);

    let all = (Later(1), Earlier(2), Together(3), Apart(4), Inside(5), Around(6));
    assert_eq!(json::to_string(&all).unwrap(), r#"["1","2","3","4","5","6"]"#);
}

#[test]
fn a_derive_under_a_false_condition_does_not_count() {
    #[derive(Reflect)]
    #[cfg_attr(not(test), derive(Serialize))]
    struct Masked(#[allow(dead_code)] u8);

    impl Serialize for Masked {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.serialize_unit()
        }
    }

    assert_eq!(crate::writes_as_serde(&Masked(1)), "null");
}

#[test]
fn functions_that_serde_derives_for_an_impl_do_not_count() {
    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    #[serde(remote = "Self")]
    struct Doubled(u8);

    impl<'de> Deserialize<'de> for Doubled {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Self::deserialize(input).map(|half| Self(2 * half.0))
        }
    }

    assert_eq!(crate::reads_as_serde("2"), Some(Doubled(4)));
}
