//! Types whose hand-written impls the bridge runs, and impls that call the bridge.

use rtype::serde::Serde;
use rtype::{Reflect, json};
use serde::de::Error as _;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json_error;

#[derive(Reflect)]
struct Password(pub String);

impl Serialize for Password {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str("***")
    }
}

#[derive(Reflect, Debug, PartialEq)]
struct Percent(pub u8);

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = u8::deserialize(deserializer)?;
        if value > 100 { Err(D::Error::custom("over 100")) } else { Ok(Self(value)) }
    }
}

#[test]
fn the_root_runs_its_own_impls() {
    let password = Password("hunter2".into());
    assert_eq!(serde_json::to_string(&Serde(&password)).unwrap(), r#""***""#);
    assert_eq!(serde_json::to_string(&Serde(password)).unwrap(), r#""***""#);
    assert_eq!(serde_json::from_str::<Serde<Percent>>("7").unwrap().0, Percent(7));
    assert!(json_error::<Percent>("101").contains("over 100"));
}

/// Each pass through an impl shows: it is written one more, and read ten times as much.
#[derive(Reflect, Debug, PartialEq)]
struct Counted {
    pub n: u32,
    pub inner: Vec<Counted>,
}

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut copy = rtype::deep_clone(self).unwrap();
        copy.n += 1;
        Serde(&copy).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Counted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Serde::<Self>::deserialize(deserializer).map(|Serde(it)| Self { n: it.n * 10, ..it })
    }
}

#[test]
fn an_impl_that_calls_the_bridge_runs_once() {
    let tree =
        |outer, inner| Counted { n: outer, inner: vec![Counted { n: inner, inner: vec![] }] };
    let (value, text) = (tree(1, 2), r#"{"n":2,"inner":[{"n":3,"inner":[]}]}"#);
    assert_eq!(serde_json::to_string(&value).unwrap(), text);
    assert_eq!(serde_json::to_string(&Serde(&value)).unwrap(), text);
    assert_eq!(json::to_string(&value).unwrap(), text);
    assert_eq!(serde_json::from_str::<Counted>(text).unwrap(), tree(20, 30));
    assert_eq!(serde_json::from_str::<Serde<Counted>>(text).unwrap().0, tree(20, 30));
    assert_eq!(json::from_str::<Counted>(text).unwrap(), tree(20, 30));
}

/// It stands in an envelope, unless it is zero.
#[derive(Reflect, Debug, PartialEq)]
struct Versioned {
    pub n: u8,
}

impl Serialize for Versioned {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.n == 0 {
            return serializer.serialize_none();
        }
        let mut envelope = serializer.serialize_struct("Envelope", 2)?;
        envelope.serialize_field("v", &1u8)?;
        envelope.serialize_field("data", &Serde(self))?;
        envelope.end()
    }
}

impl<'de> Deserialize<'de> for Versioned {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Envelope {
            v: u8,
            data: Serde<Versioned>,
        }
        let Envelope { v, data } = Envelope::deserialize(deserializer)?;
        assert_eq!(v, 1, "no dry run makes up a version");
        Ok(data.0)
    }
}

#[test]
fn an_impl_may_put_its_structure_in_an_envelope() {
    assert_eq!(serde_json::to_string(&Serde(Versioned { n: 0 })).unwrap(), "null");
    let (value, text) = (Versioned { n: 7 }, r#"{"v":1,"data":{"n":7}}"#);
    assert_eq!(serde_json::to_string(&value).unwrap(), text);
    assert_eq!(json::to_string(&value).unwrap(), text);
    assert_eq!(serde_json::to_string(&Serde([&value])).unwrap(), format!("[{text}]"));
    assert_eq!(serde_json::from_str::<Versioned>(text).unwrap(), value);
    assert_eq!(serde_json::from_str::<Serde<Versioned>>(text).unwrap().0, value);
    assert_eq!(json::from_str::<Versioned>(text).unwrap(), value);
    assert_eq!(postcard::to_allocvec(&value).unwrap(), [1, 7]);
    assert_eq!(postcard::from_bytes::<Versioned>(&[1, 7]).unwrap(), value);
}

/// It goes through untyped data, to add a key and to read an older one.
#[derive(Reflect, Debug, PartialEq)]
struct Migrated {
    pub n: u64,
}

impl Serialize for Migrated {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut data = serde_json::to_value(Serde(self)).unwrap();
        assert!(data.as_object_mut().unwrap().insert("v".into(), 2.into()).is_none());
        data.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Migrated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let old = serde_json::Value::deserialize(deserializer)?;
        let new = serde_json::json!({"n": old["count"]});
        serde_json::from_value(new).map(|Serde(it)| it).map_err(D::Error::custom)
    }
}

#[test]
fn an_impl_may_change_its_structure_as_untyped_data() {
    let value = Migrated { n: 7 };
    assert_eq!(serde_json::to_string(&value).unwrap(), r#"{"n":7,"v":2}"#);
    assert_eq!(serde_json::to_string(&Serde(&value)).unwrap(), r#"{"n":7,"v":2}"#);
    assert_eq!(json::to_string(&value).unwrap(), r#"{"n":7,"v":2}"#);
    assert_eq!(serde_json::from_str::<Migrated>(r#"{"count": 7}"#).unwrap(), value);
    assert_eq!(json::from_str::<Migrated>(r#"{"count": 7}"#).unwrap(), value);
}

#[test]
fn the_formats_own_error_comes_through_serde_code() {
    #[derive(Deserialize, Debug)]
    struct Foreign {
        #[allow(dead_code)]
        x: u8,
    }
    fn reworded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::deserialize(deserializer).map_err(|_| D::Error::custom("no byte"))
    }
    #[derive(Reflect, Deserialize, Debug)]
    struct Holder(#[allow(dead_code)] Foreign, #[serde(deserialize_with = "reworded")] pub u8);

    for text in ["((), 1)", "((x: 1), true)"] {
        let theirs = ron::from_str::<Holder>(text).unwrap_err().code;
        assert_eq!(ron::from_str::<Serde<Holder>>(text).unwrap_err().code, theirs);
    }
}

#[test]
fn serde_code_borrows_from_a_format_that_lends() {
    #[derive(Reflect, Deserialize)]
    struct Packet<'a> {
        pub body: &'a [u8],
    }
    let input = vec![2, 7, 8];
    let rtype::serde::Borrowed(Packet { body }) = postcard::from_bytes(&input).unwrap();
    assert!(std::ptr::eq(body, &input[1..]));
    assert!(postcard::from_bytes::<Serde<Packet<'_>>>(&input).is_err());
}

#[test]
fn an_impl_that_hides_itself_in_a_reflected_wrapper_is_refused() {
    #[derive(Reflect)]
    struct Paired(pub u8);

    impl Serialize for Paired {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Serde((1, self)).serialize(serializer)
        }
    }
    assert!(serde_json::to_string(&Paired(7)).unwrap_err().to_string().contains("contains itself"));
}
