//! A type's own serde code is never bypassed.

use std::collections::BTreeMap;

use rtype::{Builder, Error, ErrorKind, Reflect, Type, ValueMut, json, schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{reads_as_serde, round_trips, writes_as_serde};

#[derive(Serialize, Reflect, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[reflect(validate = is_lucky)]
struct Percent(u8);

fn is_lucky(percent: &Percent) -> Result<(), &'static str> {
    if percent.0 == 13 { Err("unlucky") } else { Ok(()) }
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Some(u8::deserialize(input)?)
            .filter(|&it| it <= 100)
            .map(Self)
            .ok_or_else(|| D::Error::custom("over 100"))
    }
}

#[derive(Deserialize, Reflect)]
struct Password(#[allow(dead_code)] String);

impl Serialize for Password {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str("***")
    }
}

#[derive(serde_repr::Serialize_repr, serde_repr::Deserialize_repr, Reflect, Debug, PartialEq)]
#[repr(u8)]
enum Level {
    Low = 1,
    High = 4,
}

#[test]
fn a_hand_written_check_runs_wherever_the_type_stands() {
    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    #[serde(untagged)]
    enum Either {
        Share(Percent),
        Count(u8),
    }

    for number in ["100", "101"] {
        let is_read = number == "100";
        assert_eq!(reads_as_serde::<Percent>(number).is_some(), is_read);
        assert_eq!(
            reads_as_serde::<Vec<Option<Box<Percent>>>>(&format!("[{number}]")).is_some(),
            is_read
        );
        assert_eq!(
            reads_as_serde::<BTreeMap<Percent, u8>>(&format!(r#"{{"{number}":0}}"#)).is_some(),
            is_read
        );
        assert_eq!(matches!(round_trips(number), Either::Share(_)), is_read);
    }
    let error = json::from_str::<Vec<Percent>>("[1, 250]").unwrap_err();
    assert_eq!((error.message(), error.path().to_string()), ("over 100", "[1]".into()));
    assert_eq!(error.position().unwrap().offset(), 4);
}

#[test]
fn a_redacting_serialize_keeps_its_password() -> Result<(), Error> {
    let passwords: BTreeMap<u8, Password> = json::from_str(r#"{"1": "hunter2"}"#)?;
    assert_eq!(writes_as_serde(&passwords), r#"{"1":"***"}"#);
    assert_eq!(json::to_string(&json::to_value(&passwords)?)?, r#"{"1":"***"}"#);
    Ok(())
}

#[test]
fn another_derive_keeps_its_form() {
    assert_eq!(round_trips::<Vec<Level>>("[4,1]"), [Level::High, Level::Low]);
    assert_eq!(reads_as_serde::<Level>(r#""High""#), None);
}

#[test]
fn the_half_that_serde_derives_keeps_its_schema() -> Result<(), Error> {
    assert!(schema::for_writing(Type::of::<Percent>())?.to_string().contains("integer"));
    assert!(!schema::for_reading(Type::of::<Percent>())?.to_string().contains("integer"));
    assert!(schema::for_reading(Type::of::<Password>())?.to_string().contains("string"));
    Ok(())
}

#[test]
fn validators_run_after_serde_code_on_the_value_and_its_parts() {
    #[derive(Deserialize, Reflect, Debug)]
    struct Report {
        #[serde(deserialize_with = "Deserialize::deserialize")]
        #[allow(dead_code)]
        shares: Vec<Percent>,
    }

    assert_eq!(json::from_str::<Percent>("13").unwrap_err().message(), "unlucky");
    let error = json::from_str::<Report>(r#"{"shares": [1, 13]}"#).unwrap_err();
    assert_eq!((error.message(), error.path().to_string()), ("unlucky", "shares[1]".into()));
}

#[test]
fn an_attribute_keeps_the_form_that_was_stored_by_structure() -> Result<(), Error> {
    #[derive(
        serde_repr::Serialize_repr, serde_repr::Deserialize_repr, Reflect, Debug, PartialEq,
    )]
    #[reflect(by_structure)]
    #[repr(u8)]
    enum Stored {
        High = 4,
    }

    #[derive(serde_repr::Serialize_repr, serde_repr::Deserialize_repr, Reflect)]
    #[reflect(by_structure(deserialize))]
    #[repr(u8)]
    enum Migrated {
        High = 4,
    }

    assert_eq!(json::from_str::<Stored>(r#""High""#)?, Stored::High);
    assert_eq!(json::to_string(&Stored::High)?, r#""High""#);
    assert_eq!(json::to_string(&json::from_str::<Migrated>(r#""High""#)?)?, "4");
    Ok(())
}

#[test]
fn an_absent_key_is_what_the_types_own_code_makes_of_it() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Maybe(Option<u8>);

    impl<'de> Deserialize<'de> for Maybe {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Option::deserialize(input).map(Self)
        }
    }

    #[derive(Deserialize, Reflect, Debug, PartialEq)]
    struct Pair {
        maybe: Maybe,
        share: Percent,
    }

    assert_eq!(
        reads_as_serde(r#"{"share":1}"#),
        Some(Pair { maybe: Maybe(None), share: Percent(1) })
    );
    assert_eq!(reads_as_serde::<Pair>(r#"{"maybe":1}"#), None);
}

#[test]
fn what_serde_can_build_is_decoded_but_cannot_be_set() {
    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    #[non_exhaustive]
    struct Account {
        id: u8,
        #[serde(default)]
        roles: Vec<String>,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }

    let mut account: Account = round_trips(r#"{"id":1,"roles":["a"],"x":2}"#);
    assert!(reads_as_serde::<Account>(r#"{"id":1}"#).is_some());
    let refusals = [
        ValueMut::of(&mut account).field("id").and_then(|mut id| id.set_int(2)).unwrap_err(),
        json::merge(&mut account, r#"{"id": 2}"#).unwrap_err(),
        json::patch(&mut account, r#"[{"op": "add", "path": "/roles/-", "value": "b"}]"#)
            .unwrap_err(),
        Builder::new(Type::of::<Account>()).field("id").map(drop).unwrap_err(),
    ];
    assert_eq!(refusals.map(|error| error.kind()), [ErrorKind::ReadOnly; 4]);
    assert_eq!((account.id, account.roles.len()), (1, 1));
}

#[test]
fn an_edit_goes_through_the_types_own_code() -> Result<(), Error> {
    #[derive(Serialize, Deserialize, Reflect)]
    struct Settings {
        pub share: Percent,
        pub level: Level,
    }

    let mut settings = Settings { share: Percent(1), level: Level::Low };
    assert_eq!(json::merge(&mut settings, r#"{"share": 101}"#).unwrap_err().message(), "over 100");
    json::merge(&mut settings, r#"{"share": 2, "level": 4}"#)?;
    assert_eq!((settings.share, settings.level), (Percent(2), Level::High));
    Ok(())
}
