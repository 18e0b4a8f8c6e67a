//! What serde's derives compile, `Reflect` beside them compiles.

#![allow(dead_code, reason = "some types only have to compile")]

use std::collections::BTreeMap;
use std::ffi::CString;

use rtype::{Error, ErrorKind, Kind, Reflect, Type, Value, json};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Foreign, reads_as_serde, round_trips, writes_as_serde};

#[derive(Default)]
struct Handle;

#[test]
fn a_field_with_only_serdes_traits_works_in_any_container() -> Result<(), Error> {
    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    pub struct Package {
        pub bare: Foreign,
        pub absent: Option<Foreign>,
        pub nested: BTreeMap<Foreign, Vec<(Foreign, Box<Foreign>)>>,
        #[serde(flatten)]
        pub rest: BTreeMap<String, Foreign>,
    }

    #[derive(Reflect)]
    struct Alone {
        pub list: Vec<Foreign>,
        #[reflect(opaque)]
        pub opaque: Foreign,
        pub name: CString,
    }

    let package: Package = round_trips(r#"{"bare":1,"absent":null,"nested":{"2":[[3,4]]},"x":5}"#);
    assert!(reads_as_serde::<Package>(r#"{"bare":1,"nested":{}}"#).is_some());
    assert_eq!(reads_as_serde::<Package>(r#"{"nested":{}}"#), None);
    assert_eq!(rtype::deep_clone(&package)?, package);
    let bare = Value::of(&package).field("bare")?;
    assert_eq!((bare.kind(), json::to_string(bare)?), (Kind::Opaque, "1".into()));

    let text = r#"{"list":[1],"opaque":2,"name":[97]}"#;
    assert_eq!(json::to_string(&json::from_str::<Alone>(text)?)?, text);
    Ok(())
}

#[test]
fn one_direction_is_enough() -> Result<(), Error> {
    mod only_reads {
        pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
            <u8 as serde::Deserialize>::deserialize(input).map(|it| it + 1)
        }
    }

    fn shown<S: Serializer>(error: &std::io::Error, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(&error.kind())
    }

    #[derive(Serialize)]
    struct Out;

    #[derive(Serialize, Reflect)]
    struct Written<'a> {
        out: Out,
        view: &'a Foreign,
        #[serde(skip_serializing)]
        handle: Handle,
        #[serde(serialize_with = "shown")]
        error: std::io::Error,
        names: Vec<(&'static str, Foreign)>,
    }

    #[derive(Deserialize, Reflect)]
    struct Read {
        rest: IgnoredAny,
        #[serde(with = "only_reads")]
        count: u8,
        #[serde(skip_deserializing)]
        handle: Handle,
    }

    let error = std::io::ErrorKind::NotFound.into();
    writes_as_serde(&Written {
        out: Out,
        view: &Foreign(1),
        handle: Handle,
        error,
        names: vec![("a", Foreign(2))],
    });
    let read: Read = json::from_str(r#"{"rest": [{}], "count": 1}"#)?;
    assert_eq!(read.count, 2);
    assert_eq!(json::to_string(&read).unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn a_with_serves_the_direction_that_serde_does_not_derive() -> Result<(), Error> {
    mod both {
        use serde::{Deserialize, Deserializer, Serializer};

        pub fn serialize<S: Serializer>(value: &u8, output: S) -> Result<S::Ok, S::Error> {
            output.serialize_u8(value + 1)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
            u8::deserialize(input).map(|it| it - 1)
        }
    }

    #[derive(Serialize, Reflect)]
    struct Shifted(#[serde(with = "both")] pub u8);

    assert_eq!(json::from_str::<Shifted>(&writes_as_serde(&Shifted(1)))?.0, 1);
    Ok(())
}

#[test]
fn a_field_with_code_for_one_direction_has_its_own_for_the_other() {
    fn lenient<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Foreign>, D::Error> {
        Ok(Foreign::deserialize(input).ok())
    }

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct Package {
        #[serde(default, deserialize_with = "lenient")]
        least: Option<Foreign>,
    }

    round_trips::<Package>(r#"{"least":1}"#);
    assert_eq!(reads_as_serde(r#"{"least":"x"}"#), Some(Package { least: None }));
}

#[test]
fn a_proxy_need_not_be_reflected() {
    #[derive(Serialize, Deserialize, Reflect, Clone, Debug, PartialEq)]
    #[serde(from = "Foreign", into = "Foreign")]
    struct Wide(u32);

    impl From<Foreign> for Wide {
        fn from(narrow: Foreign) -> Self {
            Self(u32::from(narrow.0) << 8)
        }
    }

    impl From<Wide> for Foreign {
        fn from(wide: Wide) -> Self {
            Self((wide.0 >> 8) as u8)
        }
    }

    assert_eq!(round_trips::<Wide>("1"), Wide(256));
}

#[test]
fn remote_and_packed_types_compile() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Token;

    #[derive(Debug, PartialEq)]
    struct Sealed(Token);

    impl Sealed {
        fn token(&self) -> &Token {
            &self.0
        }
    }

    #[derive(Serialize, Deserialize, Reflect)]
    #[serde(remote = "Sealed")]
    struct SealedDef(#[serde(getter = "Sealed::token")] Token);

    impl From<SealedDef> for Sealed {
        fn from(def: SealedDef) -> Self {
            Self(def.0)
        }
    }

    #[derive(Serialize, Deserialize, Reflect)]
    #[serde(remote = "std::io::ErrorKind")]
    #[non_exhaustive]
    enum KindDef {
        NotFound,
    }

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq, Clone, Copy)]
    #[repr(C, packed)]
    struct Packed {
        #[serde(rename = "A")]
        a: u8,
        b: u32,
    }

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct All(
        #[serde(with = "SealedDef")] Sealed,
        #[serde(with = "KindDef")] std::io::ErrorKind,
        Packed,
    );

    round_trips::<All>(r#"[null,"NotFound",{"A":1,"b":2}]"#);
}

#[test]
fn a_name_for_a_static_reference_is_no_lifetime_error() {
    type Name = &'static str;

    #[derive(Serialize, Reflect)]
    struct Label(Name, Option<Name>);

    assert_eq!(writes_as_serde(&Label("a", None)), r#"["a",null]"#);
}

#[test]
fn a_secret_inside_an_opaque_container_stays_one() {
    #[derive(Serialize, Deserialize, Reflect, Debug)]
    struct Login(#[reflect(secret)] u16);

    #[derive(Serialize, Deserialize, Reflect, Debug)]
    struct Users(BTreeMap<Foreign, Login>);

    assert!(Type::of::<Users>().reaches_secret());
    let users = Users([(Foreign(1), Login(1815))].into());
    assert!(!format!("{:?}", Value::of(&users)).contains("1815"));
    assert!(!json::from_str::<Users>(r#"{"1": 181500}"#).unwrap_err().to_string().contains("1815"));
}

#[test]
fn the_derives_own_constants_move_no_field() {
    const __RTYPE_GATE: u8 = 0;

    #[derive(Reflect, Debug, PartialEq)]
    struct Count(pub u64);

    #[derive(Reflect, Debug, PartialEq)]
    struct Limit(pub u64);

    #[derive(Reflect, Debug, PartialEq)]
    enum Padded {
        Only(#[reflect(skip)] [u64; __RTYPE_GATE as usize], Count, Limit),
    }

    let read: Padded = json::from_str(r#"{"Only":[7,8]}"#).unwrap();
    assert_eq!(read, Padded::Only([], Count(7), Limit(8)));
}
