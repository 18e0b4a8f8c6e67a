//! Default values, enums as their numbers, and bytes as base64.

use std::collections::BTreeMap;

use rtype::wire::{Form, Model, Side};
use rtype::{Builder, Error, ErrorKind, Reflect, Type, json};

const RETRIES: u8 = 3;

#[derive(Reflect, Debug, PartialEq)]
struct Settings<T> {
    #[reflect(default = 30)]
    pub timeout: u32,
    #[reflect(default = -0.5)]
    pub bias: f32,
    #[reflect(default = "db")]
    pub host: String,
    #[reflect(default = RETRIES)]
    pub retries: u8,
    #[reflect(default = vec![80, 443])]
    pub ports: Vec<u16>,
    #[reflect(default = Some(Level::High))]
    pub level: Option<Level>,
    #[serde(skip)]
    #[reflect(default = Vec::new())]
    pub cache: Vec<T>,
}

#[test]
fn a_default_fills_in_for_an_absent_key_wherever_a_value_is_made() -> Result<(), Error> {
    #[derive(Reflect, Debug, PartialEq)]
    struct NoDefault;

    let defaults = Settings::<NoDefault> {
        timeout: 30,
        bias: -0.5,
        host: "db".into(),
        retries: 3,
        ports: vec![80, 443],
        level: Some(Level::High),
        cache: Vec::new(),
    };
    assert_eq!(json::from_str::<Settings<_>>("{}")?, defaults);
    let built = Builder::new(Type::of::<Settings<NoDefault>>()).build_strict()?;
    assert_eq!(built.take::<Settings<_>>()?, defaults);

    let mut given: Settings<NoDefault> = json::from_str(r#"{"timeout": 1, "level": null}"#)?;
    assert_eq!((given.timeout, given.level), (1, None));
    json::merge(&mut given, r#"{"timeout": null}"#)?;
    assert_eq!(given.timeout, 30);

    let Form::Struct(body) = Model::of(Type::of::<Settings<u8>>(), Side::Read).form() else {
        panic!()
    };
    let constant = body.own().filter(|member| member.has_constant_default());
    assert!(constant.map(|member| member.key()).eq(["timeout", "bias", "host", "retries"]));
    Ok(())
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[reflect(discriminant)]
enum Level {
    Off = -1,
    Low = 1,
    Middle,
    High = 1 << 2,
    #[serde(skip)]
    Internal,
}

#[derive(Reflect, Debug, PartialEq)]
#[reflect(discriminant)]
#[repr(u8)]
enum Status {
    Fine = 200,
    #[serde(other)]
    Unknown = 0,
}

#[test]
fn an_enum_is_its_number_also_as_a_key() -> Result<(), Error> {
    for (level, number) in [(Level::Off, -1), (Level::Low, 1), (Level::Middle, 2), (Level::High, 4)]
    {
        let (map, text) =
            (BTreeMap::from([(level, [level])]), format!(r#"{{"{number}":[{number}]}}"#));
        assert_eq!(json::to_string(&map)?, text);
        assert_eq!(json::from_str::<BTreeMap<Level, [Level; 1]>>(&text)?, map);
    }
    assert_eq!(json::from_str::<[Status; 2]>("[200, 7]")?, [Status::Fine, Status::Unknown]);
    assert!(Model::of(Type::of::<Status>(), Side::Read).takes_any_number());
    Ok(())
}

#[test]
fn a_number_that_is_no_variant_is_refused() {
    for number in [3, 5] {
        let error = json::from_str::<Vec<Level>>(&format!("[1, {number}]")).unwrap_err();
        assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::NotFound, "[1]".into()));
        assert!(error.message().ends_with("expected one of -1, 1, 2, 4"), "{error}");
    }
    assert_eq!(json::from_str::<Level>(r#""Low""#).unwrap_err().kind(), ErrorKind::TypeMismatch);
    assert_eq!(json::to_string(&Level::Internal).unwrap_err().kind(), ErrorKind::Unsupported);

    #[derive(Reflect, Debug)]
    struct Clearance(#[reflect(secret)] pub Level);
    assert!(!json::from_str::<Clearance>("77").unwrap_err().to_string().contains("77"));
}

#[cfg(feature = "base64")]
mod base64 {
    use std::sync::Arc;

    use super::*;

    #[derive(Reflect, Debug, PartialEq)]
    struct Blobs {
        #[reflect(base64)]
        pub list: Vec<u8>,
        #[reflect(base64)]
        pub array: [u8; 2],
        #[reflect(base64)]
        pub nested: BTreeMap<String, Vec<Option<Arc<[u8]>>>>,
        #[reflect(base64)]
        #[tag(json = ",omitempty")]
        pub rare: Vec<u8>,
    }

    fn blobs(bytes: &[u8]) -> Blobs {
        let nested = BTreeMap::from([("a".into(), vec![None, Some(bytes.into())])]);
        Blobs { list: bytes.into(), array: [0xFB, 0xFF], nested, rare: bytes.into() }
    }

    #[test]
    fn bytes_are_padded_text_in_any_container() -> Result<(), Error> {
        // From section 10 of RFC 4648.
        for (len, coded) in ["", "Zg==", "Zm8=", "Zm9v", "Zm9vYg=="].into_iter().enumerate() {
            let value = blobs(&b"foob"[..len]);
            let rare = if len == 0 { String::new() } else { format!(r#","rare":"{coded}""#) };
            let text = format!(
                r#"{{"list":"{coded}","array":"+/8=","nested":{{"a":[null,"{coded}"]}}{rare}}}"#
            );
            assert_eq!(json::to_string(&value)?, text);
            assert_eq!(json::from_str::<Blobs>(&text)?, value);
        }
        Ok(())
    }

    #[test]
    fn line_breaks_are_passed_over_and_other_faults_are_named() {
        let read = |list, array| {
            json::from_str::<Blobs>(&format!(
                r#"{{"list":"{list}","array":"{array}","nested":{{}}}}"#
            ))
        };
        assert_eq!(read(r"Zm9v\r\nYg==", "+/8=").unwrap().list, b"foob");
        for list in ["Zg", "-_8=", "Z g==", "é"] {
            let error = read(list, "+/8=").unwrap_err();
            assert!(
                error.path().to_string() == "list" && error.message().contains("base64"),
                "{error}"
            );
        }
        assert!(read("", "Zg==").unwrap_err().message().contains("expected 2 bytes, found 1"));
    }

    #[test]
    #[cfg(all(feature = "msgpack", feature = "cbor", feature = "serde"))]
    fn binary_formats_have_bytes_and_numbers() -> Result<(), Error> {
        use rtype::{cbor, msgpack};

        #[derive(Reflect, Debug, PartialEq)]
        struct Packet(#[reflect(base64)] pub Vec<u8>, pub Level);

        let packet = Packet(vec![7, 8], Level::High);
        let (packed, concise) = (msgpack::to_vec(&packet)?, cbor::to_vec(&packet)?);
        assert_eq!(
            (&packed[..], &concise[..]),
            (&[0x92, 0xC4, 2, 7, 8, 4][..], &[0x82, 0x42, 7, 8, 4][..])
        );
        assert_eq!(msgpack::from_slice::<Packet>(&packed)?, packet);
        assert_eq!(cbor::from_slice::<Packet>(&concise)?, packet);

        let text = serde_json::to_string(&rtype::serde::Serde(&packet)).unwrap();
        assert_eq!(text, r#"["Bwg=",4]"#);
        assert_eq!(serde_json::from_str::<rtype::serde::Serde<Packet>>(&text).unwrap().0, packet);
        Ok(())
    }
}

#[test]
fn an_optional_primitive_keeps_its_declared_form() {
    #[derive(Reflect)]
    struct Seconds(pub u64);

    impl From<&u64> for Seconds {
        fn from(millis: &u64) -> Self {
            Self(millis / 1000)
        }
    }

    impl From<Seconds> for u64 {
        fn from(seconds: Seconds) -> Self {
            seconds.0 * 1000
        }
    }

    #[derive(Reflect, Debug, PartialEq)]
    struct Job {
        #[reflect(text)]
        pub id: Option<u64>,
        #[reflect(proxy = Seconds)]
        pub millis: Option<u64>,
    }

    let job = json::from_str::<Job>(r#"{"id":"7","millis":2}"#).unwrap();
    assert_eq!(job, Job { id: Some(7), millis: Some(2000) });
    assert_eq!(json::from_str::<Job>(r#"{"id":7}"#).unwrap_err().kind(), ErrorKind::TypeMismatch);
}
