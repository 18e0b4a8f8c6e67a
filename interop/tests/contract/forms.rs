//! Formats, numbered enums, base64, descriptions of serde code, and the names of definitions.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use rtype::wire::Like;
use rtype::{Reflect, json};
use serde_json::{Value, json};

use crate::{keys, reading, validator, writing};

fn has_format<T: Reflect + for<'de> rtype::BorrowFrom<'de>>(format: &str, text: &str) {
    let value: T = json::from_str(&json!(text).to_string()).unwrap();
    let written: Value = json::to_string(&value).unwrap().parse().unwrap();
    for schema in [reading::<T>(), writing::<T>()] {
        assert!(schema.to_string().contains(&format!(r#""format":"{format}""#)), "{schema}");
        let validator = validator(&schema);
        assert!(validator.is_valid(&written) && !validator.is_valid(&json!("? ?")), "{schema}");
    }
}

#[test]
fn text_meets_its_format() {
    has_format::<chrono::DateTime<chrono::FixedOffset>>("date-time", "2020-01-02T03:04:05.6+01:00");
    has_format::<jiff::Timestamp>("date-time", "2020-01-02T03:04:05Z");
    has_format::<chrono::NaiveDate>("date", "2020-01-02");
    has_format::<jiff::civil::Date>("date", "2020-01-02");
    has_format::<Option<uuid::Uuid>>("uuid", "67e55044-10b1-426f-9247-bb680e5fe0c8");
    has_format::<url::Url>("uri", "https://example.com/a b");
    has_format::<Ipv4Addr>("ipv4", "192.0.2.1");
    has_format::<Ipv6Addr>("ipv6", "2001:db8::1");
    has_format::<IpAddr>("ipv6", "192.0.2.1");
    // These have no offset, which `time` and `date-time` demand.
    assert_eq!(writing::<chrono::NaiveTime>().get("format"), None);
    assert_eq!(writing::<chrono::NaiveDateTime>().get("format"), None);
    assert_eq!(writing::<BTreeMap<uuid::Uuid, u8>>()["propertyNames"], json!({"format": "uuid"}));
}

#[test]
fn an_enum_of_numbers_lists_them_as_values_and_as_keys() {
    #[derive(Reflect, PartialEq, Eq, PartialOrd, Ord)]
    #[reflect(discriminant)]
    enum Level {
        Low = -1,
        High = 4,
    }
    #[derive(Reflect)]
    #[reflect(discriminant)]
    #[repr(u8)]
    enum Code {
        Known = 1,
        #[serde(other)]
        Unknown,
    }
    type All = (Option<Level>, BTreeMap<Level, bool>, Code);
    let schema = reading::<All>();
    assert_eq!(schema["$defs"]["Level"], json!({"type": "integer", "enum": [-1, 4]}));
    assert_eq!(writing::<Code>()["enum"], json!([1, 2]));
    let validator = validator(&schema);
    for n in [-2, -1, 0, 1, 4, 5, 255, 256] {
        for document in
            [json!([n, {}, 1]), json!([null, {n.to_string(): true}, 1]), json!([4, {}, n])]
        {
            let is_read = json::from_str::<All>(&document.to_string()).is_ok();
            assert_eq!(validator.is_valid(&document), is_read, "{document}");
        }
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Foreign {
    id: u8,
}

#[derive(Reflect)]
struct ForeignShape {
    pub id: u8,
}

#[test]
fn a_description_stands_for_serde_code_and_for_nothing_else() {
    #[derive(Reflect, serde::Serialize, serde::Deserialize)]
    #[reflect(opaque, attr = Like::of::<ForeignShape>())]
    struct Handle(Foreign);
    #[derive(Reflect)]
    struct Described {
        #[reflect(attr = Like::of::<Vec<String>>())]
        pub words: std::collections::LinkedList<serde_json::Value>,
        #[reflect(attr = Like::of::<u8>())]
        pub name: String,
        pub handle: Handle,
        pub unknown: Foreign,
        #[serde(flatten)]
        #[reflect(attr = Like::of::<ForeignShape>())]
        pub rest: Foreign,
    }
    for schema in [reading::<Described>(), writing::<Described>()] {
        let properties = &schema["properties"];
        assert_eq!(properties["words"], json!({"type": "array", "items": {"type": "string"}}));
        assert_eq!(properties["name"], json!({"type": "string"}));
        assert_eq!(properties["unknown"], json!({}));
        assert_eq!(properties["id"]["maximum"], 255);
        assert_eq!(keys(&schema["$defs"]), ["Handle"]);
        assert_eq!(schema["$defs"]["Handle"]["required"], json!(["id"]));
    }
}

#[test]
fn no_stand_in_lends_its_name() {
    pub struct Point {
        pub x: i32,
    }
    #[derive(Reflect)]
    #[reflect(remote = Point)]
    struct PrivatePoint {
        pub x: i32,
    }
    struct Angle;
    #[derive(Reflect)]
    struct PrivateNode {
        pub next: Vec<PrivateNode>,
    }
    #[derive(Reflect)]
    struct PrivateDegrees(pub f32);
    macro_rules! convert {
        ($proxy:ty = $value:expr) => {
            impl From<&Angle> for $proxy {
                fn from(_: &Angle) -> Self {
                    $value
                }
            }
            impl From<$proxy> for Angle {
                fn from(_: $proxy) -> Self {
                    Self
                }
            }
        };
    }
    convert!(PrivateNode = PrivateNode { next: Vec::new() });
    convert!(PrivateDegrees = PrivateDegrees(0.0));
    #[derive(Reflect)]
    struct Pose {
        #[reflect(with = PrivatePoint)]
        pub route: Vec<Point>,
        #[reflect(proxy = PrivateNode)]
        pub tree: Angle,
        #[reflect(proxy = PrivateDegrees)]
        pub heading: Option<Angle>,
        #[reflect(base64)]
        pub photo: Vec<u8>,
    }
    for schema in [reading::<Pose>(), writing::<Pose>()] {
        assert_eq!(keys(&schema["$defs"]), ["Angle", "Angle_2", "Point"], "{schema}");
        assert!(!schema.to_string().contains("Private"), "{schema}");
        let photo = &schema["properties"]["photo"];
        assert_eq!(*photo, json!({"type": "string", "contentEncoding": "base64"}));
        let pose = json!({"route": [{"x": 1}], "tree": {"next": [{"next": []}]}, "heading": 1.5, "photo": ""});
        assert!(validator(&schema).is_valid(&pose));
    }
}
