//! JSON of no particular type.

use rtype::json::{self, Object, Raw};
use rtype::{Any, ErrorKind, Type};

#[test]
fn integers_stay_exact_and_keys_stay_in_order() {
    let text = format!(
        r#"{{"z":[-1,{},{},{},1{:050}],"a":[1.5,-0.0,"s",true,null,{{}}]}}"#,
        u64::MAX,
        i128::MIN,
        u128::MAX,
        7
    );
    let object: Object = json::from_str(&text).unwrap();
    let numbers = object.get("z").unwrap().value().downcast::<Vec<Any>>().unwrap();
    let expected = [
        Type::of::<i64>(),
        Type::of::<u64>(),
        Type::of::<i128>(),
        Type::of::<u128>(),
        Type::of::<Raw>(),
    ];
    assert_eq!(numbers.iter().map(Any::ty).collect::<Vec<_>>(), expected);
    assert_eq!(json::to_string(&json::from_str::<Any>(&text).unwrap()).unwrap(), text);
}

#[test]
fn the_last_of_a_repeated_key_counts_in_objects_of_any_size() {
    for len in [1, 48, 49, 2000] {
        let entries = |value: u8| {
            (0..len).map(|key| format!(r#""{key}":{value}"#)).collect::<Vec<_>>().join(",")
        };
        let any: Any = json::from_str(&format!("{{{},{}}}", entries(1), entries(2))).unwrap();
        assert_eq!(json::to_string(&any).unwrap(), format!("{{{}}}", entries(2)));
    }
}

/// These keys agree in their length and in most bytes, and objects of one document share them.
#[test]
fn objects_with_like_keys_stay_apart() {
    let mut rng = fastrand::Rng::with_seed(18);
    let (mut given, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..crate::support::scaled(500, 20) {
        let (len, names) = [(rng.usize(..4), 3), (rng.usize(45..55), 1000)][rng.usize(..8) / 7];
        let keys: Vec<_> = (0..len).map(|_| format!("a{:03}-same-z", rng.usize(..names))).collect();
        let members = keys.iter().zip(0..).map(|(key, at)| format!(r#""{key}":{at}"#));
        let text = format!("{{{}}}", members.collect::<Vec<_>>().join(","));
        let object: Object = keys.iter().zip((0..).map(Any::new::<i64>)).collect();
        let strict = json::Decoder::new().deny_repeated_keys(true).decode::<Any>(&text);
        assert_eq!(strict.is_ok(), object.len() == len, "{text}");
        given.push(text);
        expected.push(object);
    }
    let read: Any = json::from_str(&format!("[{}]", given.join(","))).unwrap();
    assert_eq!(json::to_string(&read).unwrap(), json::to_string(&expected).unwrap());

    let mut read: Vec<Object> =
        read.take::<Vec<Any>>().unwrap().into_iter().map(|any| any.take().unwrap()).collect();
    for objects in [&mut read, &mut expected] {
        for object in objects.iter_mut().step_by(2) {
            object.remove("a001-same-z");
            object.insert("new", Any::new(true));
        }
    }
    assert_eq!(json::to_string(&read).unwrap(), json::to_string(&expected).unwrap());
}

#[test]
fn removing_a_key_keeps_the_others_in_order_and_findable() {
    let mut object: Object = (0..100).map(|key| (key.to_string(), Any::new(key))).collect();
    assert_eq!(object.remove("10").unwrap().take::<i32>().unwrap(), 10);
    assert_eq!(object.get("11").unwrap().value().to_i64().unwrap(), 11);
    assert_eq!(object.iter().nth(10).unwrap().0, "11");
    assert!(object.get("10").is_none());
}

#[test]
fn typed_and_untyped_data_convert_both_ways() {
    let any = json::to_value(&vec![(1u8, "a")]).unwrap();
    assert_eq!(json::from_value::<Vec<(u64, String)>>(&any).unwrap(), [(1, "a".to_string())]);
    let error = json::from_value::<Vec<(u8, u8)>>(&any).unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_string(), error.position()),
        (ErrorKind::TypeMismatch, "[0].1".into(), None)
    );
}

#[cfg(all(feature = "cbor", feature = "serde_json"))]
#[test]
fn a_json_value_is_read_from_parts_that_are_not_counted() {
    let read: serde_json::Value =
        rtype::cbor::from_slice(b"\xBF\x61a\x9F\x01\x02\xFF\x61b\x03\xFF").unwrap();
    assert_eq!(read, serde_json::json!({"a": [1, 2], "b": 3}));
}
