//! A derive that has the name of serde's, but comes from another crate's glob.

use other::*;
use rtype::{Reflect, json};

use crate::other;

#[derive(Reflect, Deserialize, Debug)]
struct Even(u8);

impl<'de> serde::Deserialize<'de> for Even {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = <u8 as serde::Deserialize>::deserialize(input)?;
        (number % 2 == 0).then_some(Self(number)).ok_or_else(|| serde::de::Error::custom("odd"))
    }
}

#[test]
fn it_does_not_switch_off_the_types_own_code() {
    assert_eq!(json::from_str::<Even>("2").unwrap().0, 2);
    assert_eq!(json::from_str::<Even>("3").unwrap_err().message(), "odd");
}
